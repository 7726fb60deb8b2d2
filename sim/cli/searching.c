#include "cli/searching.h"

#include "frontend/python/import.h"
#include "search/reach/proof.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum {
    FIRST_PROGRESS_US = G_USEC_PER_SEC,
    TERMINAL_PROGRESS_US = G_USEC_PER_SEC / 5,
    LOG_PROGRESS_US = 10 * G_USEC_PER_SEC,
};

static atomic_bool interrupted;

static struct {
    int64_t began_us;
    int64_t shown_us; // or 0
} progress;

static void note_interrupt(G_GNUC_UNUSED int number) {
    atomic_store(&interrupted, true);
}

const atomic_bool *cli_catch_interrupt(void) {
    if (progress.began_us)
        return &interrupted;
    progress.began_us = g_get_monotonic_time();
    sigaction(SIGINT,
              &(struct sigaction){.sa_handler = note_interrupt,
                                  .sa_flags = (int)(SA_RESETHAND | SA_RESTART)},
              NULL);
    return &interrupted;
}

void cli_show_progress(const char *format, ...) {
    bool rewrites = isatty(STDERR_FILENO);
    int64_t now_us = g_get_monotonic_time();
    if (now_us - progress.began_us < (rewrites ? FIRST_PROGRESS_US : 2 * FIRST_PROGRESS_US) ||
        (progress.shown_us &&
         now_us - progress.shown_us < (rewrites ? TERMINAL_PROGRESS_US : LOG_PROGRESS_US)))
        return;
    progress.shown_us = now_us;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s, %" PRId64 "s%s", text, (now_us - progress.began_us) / G_USEC_PER_SEC,
            rewrites ? "\033[K\r" : "\n");
}

void cli_end_progress(void) {
    if (progress.shown_us && isatty(STDERR_FILENO))
        fputs("\033[K", stderr);
}

Summary cli_summary_new(const Invocation *invocation) {
    SearchOptions options = search_default_options(0);
    options.limits = limits_for_machine(&invocation->limits);
    options.until_ns = invocation->options.has_until ? invocation->options.until_ns : NO_TIME;
    options.denied = invocation->denied;
    options.allowed = invocation->allowed;
    options.jobs = invocation->jobs;
    if (invocation->search_seconds > 0)
        options.max_seconds = invocation->search_seconds;
    if (invocation->search_bytes)
        options.max_bytes = invocation->search_bytes;
    if (invocation->search_states)
        options.max_states = invocation->search_states;
    return (Summary){.options = options,
                     .run_options = invocation->options,
                     .lists_assumptions = invocation->verbose};
}

void cli_summary_clear(Summary *summary) {
    FOR_EACH_RUNTIME (id, ON_ALL)
        g_clear_pointer(&summary->results[id], search_result_free);
}

GStrv cli_tests_in(const Invocation *invocation, const char *path) {
    if (!import_is_python(path))
        return NULL;
    g_autoptr(Project) project = project_new(invocation->limits.file_bytes);
    const SourceFile *file = project_file(project, path);
    g_auto(GStrv) names =
        file->tree && source_has_tests(file) ? import_test_names(project, path) : NULL;
    if (!names || !*names)
        return NULL;
    if (!invocation->entry)
        return g_steal_pointer(&names);
    return g_strv_contains((const char *const *)names, invocation->entry)
               ? g_strdupv((char *[]){(char *)invocation->entry, NULL})
               : NULL;
}

bool cli_search(Summary *summary, RuntimeSet runtimes, CancelsimError **error) {
    enum {
        SHARE_ONCE_OUT_OF_TIME = 10
    };
    SearchOptions options = summary->options;
    for (RuntimeSet left = runtimes; left; left &= ~runtime_bit(options.runtime)) {
        options.runtime = leading_runtime(left);
        SearchResult *result =
            (summary->test ? search_test_for_proof : search_for_proof)(summary->scenario, &options);
        if (result->refusal) {
            *error = error_about(result->refusal);
            search_result_free(result);
            return false;
        }
        summary->results[options.runtime] = result;
        // There can be no pass now, and the other runtimes would each take as long again.
        if (result->verdict != VERDICT_HOLDS &&
            result->coverage.seconds >= summary->options.max_seconds)
            options.max_seconds = summary->options.max_seconds / SHARE_ONCE_OUT_OF_TIME;
    }
    return true;
}

ExitStatus cli_verdict_status(SearchVerdict verdict) {
    return verdict == VERDICT_HOLDS   ? STATUS_HOLDS
           : verdict == VERDICT_FAILS ? STATUS_FAILED
                                      : STATUS_UNDECIDED;
}

static const char *witness_path_fault(const char *path) {
    g_autofree char *folder = g_path_get_dirname(path);
    if (!*path || !g_file_test(folder, G_FILE_TEST_IS_DIR))
        return "there is no such folder";
    if (g_str_has_suffix(path, ".py"))
        return "a witness is JSON, so its name cannot end in .py";
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return "it is not an ordinary file";
    return NULL;
}

bool cli_check_witness_path(const Invocation *invocation, const char *path) {
    if (!path)
        return true;
    const char *fault = witness_path_fault(path);
    if (fault)
        cli_fail_with("cannot write the witness to %s: %s", path, fault);
    return !fault && cli_check_output(invocation, path);
}
