// Criterion's main(), with the settings without which it passes on a leak or on no test at all.
#include <criterion/criterion.h>
#include <criterion/hooks.h>
#include <criterion/options.h>
#include <glib.h>
#include <stdio.h>

static size_t tests_run;

ReportHook(POST_ALL)(struct criterion_global_stats *stats) {
    tests_run = stats->tests_passed + stats->tests_failed;
}

// Each test, and each program that it starts, is a new process that inherits these.
static void set_environment(void) {
    g_setenv("ASAN_OPTIONS", "abort_on_error=1:detect_leaks=1", true);
    g_setenv("UBSAN_OPTIONS", "abort_on_error=1:print_stacktrace=1", true);
    g_setenv("G_SLICE", "always-malloc", true);
    g_setenv("G_DEBUG", "fatal-criticals", true);
    const char *const inherited[] = {"GITHUB_ACTIONS", "NO_COLOR", "MAKEFLAGS", "MAKELEVEL"};
    for (size_t i = 0; i < G_N_ELEMENTS(inherited); i++)
        g_unsetenv(inherited[i]);
}

int main(int argc, char **argv) {
    set_environment();
    struct criterion_test_set *tests = criterion_initialize();
    bool passed = true;
    if (criterion_handle_args(argc, argv, true)) {
        passed = criterion_run_all_tests(tests) && tests_run > 0;
        if (tests_run == 0)
            fputs("no test matches the filter\n", stderr);
    }
    criterion_finalize(tests);
    return passed ? 0 : 1;
}
