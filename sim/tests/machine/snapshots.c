// Every catalogue file, on every runtime that it supports, must give one trace however the
// machine's memory is moved about. That finds a reference which a type's Layout leaves out.
#include "check/hazards.h"
#include "tests/machine/fixture.h"
#include "tests/support/support.h"
#include "vm/core/memory/heap.h"

#include <glob.h>

typedef struct Recorder {
    Observer observer;
    GString *text;
} Recorder;

static void record(Observer *self, Machine *machine, const Event *event) {
    GString *text = ((Recorder *)self)->text;
    g_string_append_printf(text, "%u %u %" G_GINT64_FORMAT " %s %u ", event->seq, event->cause,
                           machine->state.now, event_info[event->kind].name, event->site);
    if (event->task)
        task_write_name(machine, event->task, text);
    if (event->seq || event->kind == EVENT_HAZARD)
        event_write_detail(machine, event, text);
    g_string_append_c(text, '\n');
}

static MachineFixture watched(const char *json, RuntimeId runtime, Recorder *recorder) {
    MachineFixture fixture = machine_fixture_new(json, runtime);
    machine_observe(fixture.machine, &recorder->observer);
    hazards_watch(fixture.machine);
    return fixture;
}

static const char *plain_trace(const char *json, RuntimeId runtime) {
    Recorder recorder = {{~(EventSet)0, record}, g_string_new(NULL)};
    MachineFixture fixture = watched(json, runtime, &recorder);
    machine_start(fixture.machine);
    machine_run(fixture.machine);
    machine_fixture_free(fixture);
    return keep(g_string_free(recorder.text, false));
}

// Collects after each callback, and goes on in the other of two machines.
static const char *hopping_trace(const char *json, RuntimeId runtime) {
    Recorder recorder = {{~(EventSet)0, record}, g_string_new(NULL)};
    MachineFixture fixtures[] = {watched(json, runtime, &recorder),
                                 watched(json, runtime, &recorder)};
    machine_start(fixtures[0].machine);
    for (size_t turn = 0; fixtures[turn % 2].machine->state.outcome == OUTCOME_PENDING; turn++) {
        Machine *machine = fixtures[turn % 2].machine;
        if (machine_step(machine) == PROGRESS_IDLE)
            machine_wait(machine);
        uint32_t old_top = machine->state.heap_top;
        heap_collect(machine);
        machine_restore(fixtures[1 - turn % 2].machine, &machine->state,
                        machine_snapshot_size(machine));
        memset(machine + 1, 0xff, old_top - sizeof *machine);
    }
    machine_fixture_free(fixtures[0]);
    machine_fixture_free(fixtures[1]);
    return keep(g_string_free(recorder.text, false));
}

Test(machine_snapshots, a_run_that_moves_between_machines_gives_the_same_trace) {
    glob_t files;
    cr_assert_eq(glob("scenarios/*/*.json", 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *json = file_text(files.gl_pathv[i]);
        MachineFixture fixture = machine_fixture_new(json, RUNTIME_CPYTHON_3_15);
        for (RuntimeId runtime = 0; runtime < RUNTIME_COUNT; runtime++)
            if (fixture.scenario->supported & runtime_bit(runtime))
                cr_expect_str_eq(hopping_trace(json, runtime), plain_trace(json, runtime),
                                 "%s on %s", files.gl_pathv[i], runtime_name(runtime));
        machine_fixture_free(fixture);
    }
    globfree(&files);
}
