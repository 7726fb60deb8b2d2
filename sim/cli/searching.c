#include "cli/searching.h"

SearchOptions cli_search_options(const Invocation *invocation, RuntimeId runtime) {
    SearchOptions options = search_default_options(runtime);
    options.limits = limits_for_machine(&invocation->limits);
    options.until_ns = invocation->options.has_until ? invocation->options.until_ns : NO_TIME;
    options.denied = invocation->denied;
    options.jobs = invocation->jobs;
    return options;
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
