#include "tests/support/support.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

static GPtrArray *kept;
static const char *scratch_folder;

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *position) {
    return remove(path);
}

static void release_all(void) {
    if (scratch_folder)
        nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    g_ptr_array_unref(kept);
}

void *keep(void *memory) {
    if (!kept) {
        kept = g_ptr_array_new_with_free_func(g_free);
        atexit(release_all);
    }
    g_ptr_array_add(kept, memory);
    return memory;
}

const char *formatted(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return keep(text);
}

const char *repository_path(const char *relative) {
    return keep(g_canonicalize_filename(relative, NULL));
}

const char *scratch_path(const char *relative) {
    if (!scratch_folder)
        scratch_folder = keep(g_dir_make_tmp("cancelsim-test-XXXXXX", NULL));
    cr_assert_not_null(scratch_folder, "cannot make a temporary folder");
    return keep(g_canonicalize_filename(relative, scratch_folder));
}

const char *scratch_file(const char *relative, const char *text) {
    const char *path = scratch_path(relative);
    g_mkdir_with_parents(keep(g_path_get_dirname(path)), 0755);
    cr_assert(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0644, NULL),
              "cannot write %s", path);
    return path;
}

const char *file_text(const char *path) {
    char *text = NULL;
    cr_assert(g_file_get_contents(path, &text, NULL, NULL), "cannot read %s", path);
    return keep(text);
}

const char *double_quoted(const char *text) {
    return keep(g_strdelimit(g_strdup(text), "'", '"'));
}

// The tests are BUILD/tests/PART.
static const char *build_path(const char *relative) {
    const char *tests = keep(g_path_get_dirname(keep(g_file_read_link("/proc/self/exe", NULL))));
    return keep(g_canonicalize_filename(formatted("../%s", relative), tests));
}

const char *sanitized_program(void) {
    return build_path("sanitized/cancelsim");
}

const char *release_program(void) {
    return build_path("cancelsim");
}

Finished run_program(const char *const *arguments) {
    char *out = NULL;
    char *err = NULL;
    int status = 0;
    GError *error = NULL;
    bool started = g_spawn_sync(scratch_path("."), (char **)arguments, NULL, G_SPAWN_SEARCH_PATH,
                                NULL, NULL, &out, &err, &status, &error);
    cr_assert(started, "%s", error ? error->message : "");
    cr_assert(WIFEXITED(status), "%s died of signal %d:\n%s", arguments[0], WTERMSIG(status), err);
    return (Finished){WEXITSTATUS(status), keep(out), keep(err)};
}

Finished run_shell(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *command = keep(g_strdup_vprintf(format, arguments));
    va_end(arguments);
    const char *path = formatted("PATH=%s:%s", build_path("sanitized"), g_getenv("PATH"));
    return run_program(
        (const char *const[]){"env", path, "bash", "-o", "pipefail", "-c", command, NULL});
}

void assert_status_at(const char *file, int line, Finished finished, int wanted) {
    cr_assert_eq(finished.status, wanted, "%s:%d: exit status %d, wanted %d\n%s%s", file, line,
                 finished.status, wanted, finished.out, finished.err);
}

void assert_holds_at(const char *file, int line, const char *text, const char *part, bool wanted) {
    cr_assert_eq(strstr(text, part) != NULL, wanted, "%s:%d: \"%s\" is %s:\n%s", file, line, part,
                 wanted ? "missing from" : "not wanted in", text);
}
