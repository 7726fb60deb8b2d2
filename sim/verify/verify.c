#include "verify/verify.h"

#include "base/embedded.h"
#include "export/export.h"

#include <glib/gstdio.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

EMBEDDED(export_harness_identify_py);
EMBEDDED(verify_shim_clock_so);

static const char *const files[] = {"recorder.py", "clock.so", "programs"};
enum {
    FILE_RECORDER,
    FILE_SHIM,
    FILE_PROGRAMS
};

static char *path_of(const Interpreter *interpreter, int file) {
    return g_build_filename(interpreter->folder, files[file], NULL);
}

static bool write_file(const Interpreter *interpreter, int file, const char *bytes, size_t length,
                       GError **error) {
    g_autofree char *path = path_of(interpreter, file);
    return g_file_set_contents_full(path, bytes, (gssize)length, G_FILE_SET_CONTENTS_NONE, 0700,
                                    error);
}

// What a process wrote, and how it ended.
typedef struct Output {
    char *out;
    char *err;
    int status;
} Output;

static void output_clear(Output *output) {
    g_free(output->out);
    g_free(output->err);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Output, output_clear)

static bool spawn(const char **arguments, char **environment, Output *output,
                  CancelsimError **error) {
    GError *failure = NULL;
    if (g_spawn_sync(NULL, (char **)arguments, environment, G_SPAWN_SEARCH_PATH, NULL, NULL,
                     &output->out, &output->err, &output->status, &failure))
        return true;
    *error = error_from_glib(failure);
    return false;
}

static bool identify(Interpreter *interpreter, CancelsimError **error) {
    g_auto(Output) output = {0};
    if (!spawn((const char *[]){interpreter->path, "-c", embedded_export_harness_identify_py, NULL},
               NULL, &output, error))
        return false;
    g_auto(GStrv) words = g_strsplit(g_strstrip(output.out), " ", 2);
    if (output.status || g_strv_length(words) != 2 || !strchr(words[1], '.')) {
        *error = error_new("%s is no Python interpreter that cancelsim knows", interpreter->path);
        return false;
    }
    interpreter->release = g_strdup(words[1]);
    *strrchr(words[1], '.') = '\0';
    g_autofree char *name =
        strcmp(words[0], "micropython") == 0 ? g_strdup(words[0]) : g_strjoinv("-", words);
    for (interpreter->runtime = 0; interpreter->runtime < RUNTIME_COUNT; interpreter->runtime++)
        if (strcmp(name, runtime_name(interpreter->runtime)) == 0)
            return true;
    *error = error_new("%s is %s, and the runtimes are %s to %s and micropython", interpreter->path,
                       name, runtime_name(0), runtime_name(RUNTIME_MICROPYTHON - 1));
    return false;
}

static bool write_harness(Interpreter *interpreter, GError **error) {
    g_autoptr(GString) recorder = g_string_new(NULL);
    export_recorder(interpreter->runtime, recorder);
    interpreter->folder = g_dir_make_tmp("cancelsim-XXXXXX", error);
    return interpreter->folder &&
           write_file(interpreter, FILE_RECORDER, recorder->str, recorder->len, error) &&
           write_file(interpreter, FILE_SHIM, embedded_verify_shim_clock_so,
                      embedded_verify_shim_clock_so_size, error);
}

Interpreter *interpreter_open(const char *path, CancelsimError **error) {
    Interpreter *interpreter = g_new0(Interpreter, 1);
    interpreter->path = g_strdup(path);
    GError *failure = NULL;
    if (identify(interpreter, error) && write_harness(interpreter, &failure))
        return interpreter;
    if (failure)
        *error = error_from_glib(failure);
    interpreter_close(interpreter);
    return NULL;
}

void interpreter_close(Interpreter *interpreter) {
    if (!interpreter)
        return;
    for (int file = 0; interpreter->folder && file < (int)G_N_ELEMENTS(files); file++) {
        g_autofree char *path = path_of(interpreter, file);
        g_unlink(path);
    }
    if (interpreter->folder)
        g_rmdir(interpreter->folder);
    g_free(interpreter->folder);
    g_free(interpreter->release);
    g_free(interpreter->path);
    g_free(interpreter);
}

char *interpreter_installed_path(RuntimeId runtime) {
    return g_build_filename(g_get_user_cache_dir(), "cancelsim", "interpreters",
                            runtime_name(runtime), "bin",
                            runtime == RUNTIME_MICROPYTHON ? "micropython" : "python", NULL);
}

static bool run_recorder(const Interpreter *interpreter, size_t offset, Patience patience,
                         Output *output, CancelsimError **error) {
    g_autofree char *recorder = path_of(interpreter, FILE_RECORDER);
    g_autofree char *programs = path_of(interpreter, FILE_PROGRAMS);
    g_autofree char *shim = path_of(interpreter, FILE_SHIM);
    g_autofree char *start = g_strdup_printf("%zu", offset);
    g_autofree char *limit = g_strdup_printf("%" PRIu64, patience.callbacks);
    g_autofree char *spin_ms = g_strdup_printf("%u", patience.spin_ms);
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "CANCELSIM_SPIN_MS", spin_ms, true);
    if (interpreter->runtime != RUNTIME_MICROPYTHON)
        return spawn(
            (const char *[]){interpreter->path, "-ISXutf8", recorder, programs, start, limit, NULL},
            environment, output, error);
    // The recorder keeps every task. A heap much larger than it needs only slows the collector.
    g_autofree char *heap =
        g_strdup_printf("heapsize=%" PRIu64 "M", MIN(4 + patience.callbacks / 1000, 2000));
    environment = g_environ_setenv(environment, "LD_PRELOAD", shim, true);
    return spawn(
        (const char *[]){interpreter->path, "-X", heap, recorder, programs, start, limit, NULL},
        environment, output, error);
}

// Adds each whole transcript, and returns what is left.
static const char *take_transcripts(const char *text, GPtrArray *transcripts) {
    Observation observation;
    for (const char *at = text; observation_read(&at, &observation);)
        if (observation_is_outcome(&observation)) {
            g_ptr_array_add(transcripts, g_strndup(text, (size_t)(at - text)));
            text = at;
        }
    return text;
}

// Runs programs from the first that has no transcript, for as long as the process lives.
static bool run_some(const Interpreter *interpreter, size_t offset, Patience patience,
                     GPtrArray *transcripts, CancelsimError **error) {
    g_auto(Output) output = {0};
    if (!run_recorder(interpreter, offset, patience, &output, error))
        return false;
    uint32_t before = transcripts->len;
    const char *rest = take_transcripts(output.out, transcripts);
    // A death is blamed on a program only when none ran before it in that process.
    if (transcripts->len > before)
        return true;
    int death = WIFSIGNALED(output.status) ? WTERMSIG(output.status) : 0;
    if (death != SIGVTALRM && death != SIGSEGV && death != SIGABRT && death != SIGBUS) {
        *error = error_new("%s failed to run the script: %s", interpreter->path,
                           death ? g_strsignal(death) : g_strchomp(output.err));
        return false;
    }
    const char *last_end = strrchr(rest, '\n');
    g_ptr_array_add(transcripts, g_strdup_printf("%.*s0 0 0 0 outcome %s\n",
                                                 last_end ? (int)(last_end + 1 - rest) : 0, rest,
                                                 death == SIGVTALRM ? "spin" : "crash"));
    return true;
}

GPtrArray *interpreter_run(const Interpreter *interpreter, const GPtrArray *programs,
                           Patience patience, CancelsimError **error) {
    g_autoptr(GString) batch = g_string_new(NULL);
    g_autofree size_t *offsets = g_new(size_t, programs->len);
    for (uint32_t i = 0; i < programs->len; i++) {
        offsets[i] = batch->len;
        g_string_append_printf(batch, "%zu\n%s", strlen(programs->pdata[i]),
                               (const char *)programs->pdata[i]);
    }
    GError *failure = NULL;
    if (!write_file(interpreter, FILE_PROGRAMS, batch->str, batch->len, &failure)) {
        *error = error_from_glib(failure);
        return NULL;
    }
    g_autoptr(GPtrArray) transcripts = g_ptr_array_new_with_free_func(g_free);
    while (transcripts->len < programs->len)
        if (!run_some(interpreter, offsets[transcripts->len], patience, transcripts, error))
            return NULL;
    return g_steal_pointer(&transcripts);
}
