#include "tests/objects/running.h"

#include "frontend/python/import.h"
#include "runtime/runtime.h"
#include "vm/objects/objects.h"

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
