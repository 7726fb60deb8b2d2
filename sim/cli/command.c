#include "cli/command.h"

#include "report/terminal.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <sys/stat.h>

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

Scenario *cli_load(const Invocation *invocation, const char *path) {
    CancelsimLoadOptions options = {&invocation->limits, invocation->entry, print_warning, stderr};
    CancelsimError *error = NULL;
    Scenario *scenario = cancelsim_load(path, &options, &error);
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

RuntimeSet cli_choose_runtimes(const Invocation *invocation, const Scenario *scenario,
                               CancelsimError **error) {
    RuntimeSet named = invocation->runtimes;
    if (invocation->runtimes_loose && named & scenario_runtimes(scenario))
        return named & scenario_runtimes(scenario);
    if (invocation->runtimes_loose && named & scenario->supported)
        named &= scenario->supported;
    for (RuntimeId id = RUNTIME_COUNT; id-- > 0;) {
        Diagnostic *lack = named & runtime_bit(id) ? scenario_check_runtime(scenario, id) : NULL;
        if (lack) {
            *error = error_from_diagnostic(lack);
            return 0;
        }
    }
    return named;
}

RuntimeSet cli_runtimes(const Invocation *invocation, const Scenario *scenario,
                        RuntimeSet fallback) {
    if (!invocation->runtimes)
        return fallback;
    CancelsimError *error = NULL;
    RuntimeSet runtimes = cli_choose_runtimes(invocation, scenario, &error);
    if (error)
        cli_fail(error);
    return runtimes;
}

bool cli_one_runtime(const Invocation *invocation, const Scenario *scenario, RuntimeId *runtime) {
    RuntimeSet runtimes =
        cli_runtimes(invocation, scenario, runtime_bit(scenario_default_runtime(scenario)));
    if (!runtimes)
        return false;
    if (runtimes & (runtimes - 1) && invocation->runtimes != ON_CPYTHON) {
        cli_fail_with("this command takes one runtime at a time");
        return false;
    }
    *runtime = leading_runtime(runtimes);
    return true;
}

// GLib counts every core of the machine, even under taskset or in a container.
uint32_t cli_core_count(void) {
    cpu_set_t usable;
    return sched_getaffinity(0, sizeof usable, &usable) == 0 ? (uint32_t)CPU_COUNT(&usable)
                                                             : g_get_num_processors();
}

// A rename would replace a device or a pipe, such as /dev/stdout, so those are written in place.
static bool write_in_place(const char *path, const GString *text) {
    fflush(stdout);
    FILE *file = fopen(path, "a");
    bool was_written = file && fwrite(text->str, 1, text->len, file) == text->len;
    return file && fclose(file) == 0 && was_written;
}

bool write_file_whole(const char *path, const GString *text, CancelsimError **error) {
    struct stat old;
    bool exists = stat(path, &old) == 0;
    bool is_stream = exists && (!S_ISREG(old.st_mode) || g_str_has_prefix(path, "/dev/std"));
    g_autofree char *target = realpath(path, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GError) problem = NULL;
    if (is_stream ? write_in_place(path, text)
                  : g_mkdir_with_parents(folder, 0777) == 0 &&
                        g_file_set_contents_full(
                            target ? target : path, text->str, (gssize)text->len,
                            G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                            exists ? (int)(old.st_mode & 0777) : 0666, &problem))
        return true;
    *error = error_new("cannot write %s: %s", path, problem ? problem->message : g_strerror(errno));
    return false;
}

bool cli_write_file(const char *path, const GString *text) {
    CancelsimError *error = NULL;
    bool was_written = write_file_whole(path, text, &error);
    if (!was_written)
        cli_fail(error);
    return was_written;
}

static int first_write_error;

void cli_print(GString *text) {
    if (fwrite(text->str, 1, text->len, stdout) < text->len && !first_write_error)
        first_write_error = errno;
    g_string_truncate(text, 0);
}

bool cli_flush(void) {
    if ((fflush(stdout) != 0 || ferror(stdout)) && !first_write_error)
        first_write_error = errno ? errno : EIO;
    // A reader that has gone wanted no more.
    if (!first_write_error || first_write_error == EPIPE)
        return true;
    cli_fail_with("cannot write the output: %s", g_strerror(first_write_error));
    return false;
}
