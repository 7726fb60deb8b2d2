#include "cli/searching.h"

#include <sys/stat.h>

SearchOptions cli_search_options(const Invocation *invocation, RuntimeId runtime) {
    SearchOptions options = search_default_options(runtime);
    options.limits = limits_for_machine(&invocation->limits);
    options.until_ns = invocation->options.has_until ? invocation->options.until_ns : NO_TIME;
    options.denied = invocation->denied;
    options.jobs = invocation->jobs;
    return options;
}

ExitStatus cli_verdict_status(Verdict verdict) {
    return verdict == VERDICT_HOLDS   ? STATUS_HOLDS
           : verdict == VERDICT_FAILS ? STATUS_FAILED
                                      : STATUS_UNDECIDED;
}

static bool is_same_file(const struct stat *file, const char *path) {
    struct stat other;
    return path && stat(path, &other) == 0 && other.st_dev == file->st_dev &&
           other.st_ino == file->st_ino;
}

static const char *witness_path_fault(const Invocation *invocation, const char *path) {
    g_autofree char *folder = g_path_get_dirname(path);
    struct stat file;
    if (!*path || !g_file_test(folder, G_FILE_TEST_IS_DIR))
        return "there is no such folder";
    if (g_str_has_suffix(path, ".py"))
        return "a witness is JSON, so its name cannot end in .py";
    if (g_strcmp0(path, invocation->database) == 0)
        return "it is the database";
    if (stat(path, &file) != 0)
        return NULL;
    for (uint32_t i = 0; i < invocation->operand_count; i++)
        if (is_same_file(&file, invocation->operands[i]))
            return "it would replace the input";
    if (is_same_file(&file, invocation->database))
        return "it is the database";
    return S_ISREG(file.st_mode) ? NULL : "it is not an ordinary file";
}

bool cli_check_witness_path(const Invocation *invocation, const char *path) {
    const char *fault = path ? witness_path_fault(invocation, path) : NULL;
    if (fault)
        cli_fail_with("cannot write the witness to %s: %s", path, fault);
    return !fault;
}

bool cli_write_witness(const char *path, const char *witness) {
    GError *error = NULL;
    if (g_file_set_contents(path, witness, -1, &error))
        return true;
    cli_fail_glib(error);
    return false;
}
