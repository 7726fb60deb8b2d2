#include "tests/objects/running.h"

#include "frontend/python/import.h"
#include "runtime/runtime.h"
#include "vm/objects/objects.h"

#include <cJSON.h>

typedef struct Listener {
    Observer observer;
    GString *logs;
    GString *gaps;
} Listener;

static void notice(Observer *self, Machine *machine, const Event *event) {
    if (event->kind == EVENT_MARKED && event->reason != MARK_OF_GAP)
        return;
    GString *logs = event->kind == EVENT_LOG ? ((Listener *)self)->logs : ((Listener *)self)->gaps;
    write_logged(machine, event->subject, logs);
    g_string_append_c(logs, '\n');
}

Scenario *objects_import(const char *path) {
    Diagnostic *diagnostic = NULL;
    g_autoptr(Project) project = project_new(default_load_limits.file_bytes);
    Scenario *scenario = import_file(project, path, &(ImportOptions){0}, NULL, &diagnostic);
    cr_assert(scenario, "%s: %s", path, diagnostic ? diagnostic->cause : "");
    return scenario;
}

Ran objects_run(const Scenario *scenario, RuntimeId runtime, bool collect_always) {
    Code *code = runtime_compile(&scenario->program, runtime);
    Machine *machine = machine_new(&default_limits);
    Listener listener = {{event_bit(EVENT_LOG) | event_bit(EVENT_MARKED), notice},
                         g_string_new(NULL),
                         g_string_new(NULL)};
    machine_load(machine, code);
    machine->collect_always = collect_always;
    machine_observe(machine, &listener.observer);
    machine_start(machine);
    machine_run(machine);
    Ran ran = {machine->state.outcome, keep(g_string_free(listener.logs, false)),
               formatted("%s", machine->reason->str), keep(g_string_free(listener.gaps, false)),
               default_limits.steps - (uint64_t)machine->state.steps_left};
    machine_free(machine);
    code_free(code);
    return ran;
}

Ran objects_run_body(const char *body, RuntimeId runtime) {
    Scenario *scenario = objects_import(scratch_file(
        "body.py",
        formatted("import asyncio\nasync def main():\n%s\nasyncio.run(main())\n", body)));
    Ran ran = objects_run(scenario, runtime, false);
    scenario_free(scenario);
    return ran;
}

static void check_recording(const Scenario *scenario, const cJSON *recording) {
    GString *wanted = g_string_new(NULL);
    const cJSON *item;
    cJSON_ArrayForEach (item, cJSON_GetObjectItem(recording, "prints"))
        g_string_append_printf(wanted, "%s\n", item->valuestring);
    cJSON_ArrayForEach (item, cJSON_GetObjectItem(recording, "runtimes")) {
        RuntimeId runtime = (RuntimeId)g_bit_nth_lsf(runtime_set_named(item->valuestring), -1);
        for (int collect_always = 0; collect_always <= 1; collect_always++) {
            Ran ran = objects_run(scenario, runtime, collect_always);
            cr_assert_eq(ran.outcome, OUTCOME_RETURNED, "on %s: %s\n%s", item->valuestring,
                         ran.reason, ran.logs);
            cr_assert_str_empty(ran.gaps, "on %s: %s", item->valuestring, ran.gaps);
            cr_assert_str_eq(ran.logs, wanted->str, "on %s it logs:\n%s", item->valuestring,
                             ran.logs);
        }
    }
    g_string_free(wanted, true);
}

void objects_check_script(const char *path) {
    const char *stem = repository_path(path);
    Scenario *scenario = objects_import(formatted("%s.py", stem));
    cJSON *recordings = cJSON_Parse(file_text(formatted("%s.real", stem)));
    cr_assert_gt(cJSON_GetArraySize(recordings), 0);
    const cJSON *recording;
    cJSON_ArrayForEach (recording, recordings)
        check_recording(scenario, recording);
    cJSON_Delete(recordings);
    scenario_free(scenario);
}
