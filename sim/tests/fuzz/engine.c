// Runs a scenario on every runtime that it supports. On one of them it also demands that collecting
// the heap at every chance changes no event, judges the run, and searches a little.
#include "cancelsim.h"
#include "check/hazards.h"
#include "runtime/runtime.h"
#include "search/core/search.h"
#include "tests/fuzz/fuzz.h"

static const Limits limits = {.steps = 2000, .memory_bytes = 1 << 20, .tasks = 50, .recursion = 30};

typedef struct Transcript {
    Observer observer;
    GString *text;
} Transcript;

static void transcribe(Observer *self, Machine *machine, const Event *event) {
    GString *text = ((Transcript *)self)->text;
    const char numbers[] = {(char)event->kind, (char)event->cause, (char)event->site,
                            (char)event_coroutine(machine, event), (char)machine->state.now};
    g_string_append_len(text, numbers, sizeof numbers);
    if (event->task)
        task_write_name(machine, event->task, text);
    event_write_detail(machine, event, text);
}

static GString *transcript_of(Machine *machine, const Scenario *scenario, const Code *code,
                              bool collect_always) {
    const EventSet all_but_notes = (event_bit(EVENT_HAZARD) << 1) - 1;
    Transcript transcript = {{all_but_notes, transcribe}, g_string_new(NULL)};
    machine_load(machine, code);
    machine->until_ns = scenario->until_ns;
    machine->interrupt_ns = scenario->interrupt_ns;
    machine->trace_all = true;
    machine->collect_always = collect_always;
    machine_observe(machine, &transcript.observer);
    hazards_watch(machine);
    machine_start(machine);
    machine_run(machine);
    return transcript.text;
}

static void simulate(Machine *machine, const Scenario *scenario, RuntimeId runtime, bool twice) {
    Code *code = runtime_compile(&scenario->program, runtime);
    g_autoptr(GString) plain = transcript_of(machine, scenario, code, false);
    // A runaway is slow to collect, and may reach a limit at another step.
    if (twice && machine->state.outcome != OUTCOME_LIMIT) {
        g_autoptr(GString) collected = transcript_of(machine, scenario, code, true);
        g_assert_true(g_string_equal(plain, collected));
    }
    code_free(code);
}

static void judge(const Scenario *scenario, RuntimeId runtime) {
    const CancelsimLimits small = {.steps = limits.steps,
                                   .memory_bytes = limits.memory_bytes,
                                   .tasks = limits.tasks,
                                   .recursion = limits.recursion};
    CancelsimError *error = NULL;
    CancelsimSimulator *simulator = cancelsim_simulator_new(&small, &error);
    const CancelsimOptions options = {.runtime = runtime_name(runtime)};
    CancelsimResult *result = cancelsim_run(simulator, scenario, &options, &error);
    g_assert_true(!result != !error);
    cancelsim_result_free(result);
    cancelsim_error_free(error);
    cancelsim_simulator_free(simulator);
}

static void search(const Scenario *scenario, RuntimeId runtime) {
    SearchOptions options = search_default_options(runtime);
    options.limits = limits;
    options.jobs = 1;
    options.max_states = 15;
    search_result_free(search_run(scenario, &options));
}

static bool run(const char *bytes, size_t length) {
    Scenario *scenario = fuzz_load(bytes, length);
    if (!scenario)
        return false;
    RuntimeId chosen = (RuntimeId)(length % RUNTIME_COUNT);
    if (!(scenario_runtimes(scenario) & runtime_bit(chosen)))
        chosen = scenario_default_runtime(scenario);
    Machine *machine = machine_new(&limits);
    for (RuntimeId runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        if (scenario->supported & runtime_bit(runtime))
            simulate(machine, scenario, runtime, runtime == chosen);
    }
    machine_free(machine);
    judge(scenario, chosen);
    if (scenario->explore.declared)
        search(scenario, chosen);
    scenario_free(scenario);
    return true;
}

static bool loads(const char *bytes, size_t length) {
    Scenario *scenario = fuzz_load(bytes, length);
    bool loaded = scenario != NULL;
    if (loaded)
        scenario_free(scenario);
    return loaded;
}

const FuzzTarget fuzz_engine = {.run = run, .admits = loads, .byte_mutation_percent = 5};
