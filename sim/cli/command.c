// Bad input, and what a command needs before it can run.
#include "cli/command.h"

#include <stdio.h>

ExitStatus cli_fail(CancelsimError *error) {
    fflush(stdout);
    fputs(error->message, stderr);
    cancelsim_error_free(error);
    return STATUS_BAD_INPUT;
}

ExitStatus cli_fail_glib(GError *error) {
    return cli_fail(error_from_glib(error));
}

ExitStatus cli_fail_with(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return cli_fail(error_new("%s", text));
}

static void print_warning(const CancelsimError *warning, void *stream) {
    fputs(warning->message, stream);
}

Scenario *cli_load_quietly(const Invocation *invocation, const char *path, CancelsimError **error) {
    CancelsimLoadOptions options = {&invocation->limits, invocation->entry, print_warning, stderr};
    return library_load(path, &options, invocation->runtimes, error);
}

Scenario *cli_load(const Invocation *invocation, const char *path) {
    CancelsimError *error = NULL;
    Scenario *scenario = cli_load_quietly(invocation, path, &error);
    if (!scenario)
        cli_fail(error);
    return scenario;
}

CancelsimSimulator *cli_simulator(const Invocation *invocation) {
    CancelsimError *error = NULL;
    CancelsimSimulator *simulator = cancelsim_simulator_new(&invocation->limits, &error);
    if (!simulator)
        cli_fail(error);
    return simulator;
}
