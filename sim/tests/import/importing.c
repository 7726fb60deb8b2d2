#include "tests/import/importing.h"

CancelsimScenario *imported_scenario(const char *path, const char *entry) {
    CancelsimError *error = NULL;
    CancelsimScenario *scenario =
        cancelsim_load(path, &(CancelsimLoadOptions){.entry = entry}, &error);
    cr_assert_not_null(scenario, "%s", error ? error->message : "");
    return scenario;
}

static bool collect_log(const CancelsimEvent *event, void *logs) {
    if (strcmp(event->kind, "log") == 0)
        g_string_append_printf(logs, "%s\n", event->detail);
    return true;
}

const char *logs_on(const CancelsimScenario *scenario, const char *runtime) {
    CancelsimError *error = NULL;
    GString *logs = g_string_new(NULL);
    CancelsimSimulator *simulator = cancelsim_simulator_new(NULL, &error);
    CancelsimOptions options = {.runtime = runtime, .on_event = collect_log, .context = logs};
    CancelsimResult *result = cancelsim_run(simulator, scenario, &options, &error);
    cr_assert_not_null(result, "%s", error ? error->message : "");
    if (strcmp(result->outcome, "raised") == 0 && strcmp(result->exception, "SystemExit") != 0)
        g_string_append_printf(logs, "raised %s\n", result->exception);
    cancelsim_result_free(result);
    cancelsim_simulator_free(simulator);
    return keep(g_string_free(logs, false));
}

Finished cancelsim_on(const char *command, const char *source) {
    scratch_file("app.py", source);
    return run_shell("cancelsim %s app.py %s", command,
                     g_str_has_prefix(command, "import") ? "" : "--no-db");
}
