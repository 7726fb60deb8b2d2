// One whole run: the machine, the checks, the caller's events and the stored trace.
#include "api/event_text.h"
#include "api/findings.h"
#include "api/library.h"
#include "check/pattern.h"
#include "runtime/runtime.h"
#include "store/query.h"
#include "vm/compiler/code.h"

struct CancelsimSimulator {
    Machine *machine;
    Code *code;      // of the last run
    uint64_t serial; // of its scenario, which may have been freed since
    uint32_t max_events;
    GString *buffer;
};

// Hands events to the caller as text.
typedef struct Relay {
    Observer observer;
    const CancelsimOptions *options;
    GString *buffer;
} Relay;

CancelsimSimulator *cancelsim_simulator_new(const CancelsimLimits *limits, CancelsimError **error) {
    Limits machine_limits = limits_for_machine(limits);
    Machine *machine = machine_new(&machine_limits);
    if (!machine) {
        *error = error_new("cannot reserve %" PRIu64 " MiB for a run; lower the limit on memory",
                           machine_limits.memory_bytes >> 20);
        return NULL;
    }
    CancelsimSimulator *simulator = g_new0(CancelsimSimulator, 1);
    simulator->machine = machine;
    simulator->max_events = (uint32_t)limits_filled(limits).events;
    simulator->buffer = g_string_new(NULL);
    return simulator;
}

void cancelsim_simulator_free(CancelsimSimulator *simulator) {
    if (!simulator)
        return;
    machine_free(simulator->machine);
    g_clear_pointer(&simulator->code, code_free);
    g_string_free(simulator->buffer, TRUE);
    g_free(simulator);
}

Machine *simulator_machine(CancelsimSimulator *simulator) {
    return simulator->machine;
}

static void relay_event(Observer *self, Machine *machine, const Event *event) {
    Relay *relay = (Relay *)self;
    CancelsimEvent text = event_as_text(machine, event, relay->buffer);
    if (relay->options->on_event(&text, relay->options->context))
        return;
    self->kinds = machine->observed = 0;
    for (uint32_t i = 0; i < machine->observer_count; i++)
        machine->observed |= machine->observers[i]->kinds;
}

static bool is_query(const Run *run, uint32_t index) {
    const Expectation *expectation = &run->expectations.at[index];
    return expectation->kind == EXPECT_SQL && expectation->on & runtime_bit(run->runtime);
}

static bool has_queries(const Run *run) {
    for (uint32_t i = 0; i < run->expectations.count; i++)
        if (is_query(run, i))
            return true;
    return false;
}

static CancelsimError *judge_query(const Run *run, Store *trace, const Expectation *expectation,
                                   Findings *findings) {
    g_autoptr(GString) found = g_string_new(NULL);
    SqlVerdict verdict = store_check_expectation(trace, run->scenario, expectation, found);
    if (verdict == SQL_INVALID)
        return error_from_diagnostic(
            scenario_diagnose(run->scenario, expectation->site, "%s", found->str));
    if (verdict == SQL_DIFFERS) {
        g_autofree char *message =
            g_strconcat("wanted other rows, but the query gave ", found->len ? "these:\n" : "none",
                        g_strchomp(found->str), NULL);
        findings_add_failed(findings, expectation, message);
    }
    return NULL;
}

static CancelsimError *judge_queries(const Run *run, Recording *recording, Findings *findings) {
    GError *problem = NULL;
    Store *trace = NULL;
    CancelsimError *error = NULL;
    for (uint32_t i = 0; !error && i < run->expectations.count; i++) {
        if (!is_query(run, i))
            continue;
        if (recording_is_too_long(recording))
            findings_add_failed(findings, &run->expectations.at[i],
                                "the trace of this runaway is too long to query");
        else if (trace || (trace = store_open_run(recording, &problem)))
            error = judge_query(run, trace, &run->expectations.at[i], findings);
        else
            error = error_from_glib(problem);
    }
    cancelsim_database_close(trace);
    return error;
}

// Ends the checks and the recording of a run that has been played.
static CancelsimError *finish(const Run *run, Recording *recording, Findings *findings) {
    Machine *machine = run->machine;
    if (machine->state.outcome != OUTCOME_REFUSED)
        checker_finish(run->checker, machine);
    // An `at_end` condition may be refused too.
    if (machine->state.outcome == OUTCOME_REFUSED)
        return error_from_diagnostic(scenario_diagnose(run->scenario, machine->reason_site,
                                                       "%s (on %s)", machine->reason->str,
                                                       runtime_name(run->runtime)));
    if (!recording)
        return NULL;
    recording_finish(recording, machine);
    return judge_queries(run, recording, findings);
}

static CancelsimResult *play(CancelsimSimulator *simulator, const Run *run,
                             const CancelsimOptions *options, const RunExtras *extras,
                             CancelsimError **error) {
    Machine *machine = run->machine;
    run_load(run);
    Relay relay = {{0, relay_event}, options, simulator->buffer};
    if (options->on_event) {
        relay.observer.kinds = events_up_to(options->trace_all ? TIER_DETAIL : TIER_STANDARD);
        machine_observe(machine, &relay.observer);
    }
    if (extras->observer)
        machine_observe(machine, extras->observer);
    Findings *findings = findings_watch(run);
    Recording *recording = NULL;
    if (options->database || extras->recording || has_queries(run))
        recording = recording_start(machine, run->scenario, simulator->max_events);
    run_play(run);

    CancelsimError *failed = finish(run, recording, findings);
    int64_t run_id = 0;
    GError *problem = NULL;
    if (!failed && options->database &&
        !store_add_runs(options->database, &recording, 1, &run_id, &problem))
        failed = error_from_glib(problem);
    CancelsimResult *result = NULL;
    if (failed) {
        *error = failed;
    } else {
        result = findings_conclude(findings, extras);
        result->run_id = run_id;
        if (extras->recording)
            *extras->recording = g_steal_pointer(&recording);
    }
    g_clear_pointer(&recording, recording_free);
    findings_free(findings);
    return result;
}

bool runtime_for(const Scenario *scenario, const char *name, RuntimeId *runtime,
                 CancelsimError **error) {
    *runtime = scenario_default_runtime(scenario);
    if (name && !runtime_named(name, runtime, error))
        return false;
    Diagnostic *lack = scenario_check_runtime(scenario, *runtime);
    if (lack)
        *error = error_from_diagnostic(lack);
    return !lack;
}

static const Code *code_for(CancelsimSimulator *simulator, const Scenario *scenario,
                            RuntimeId runtime) {
    if (simulator->serial != scenario->serial || simulator->code->runtime_id != runtime) {
        code_free(simulator->code);
        simulator->code = runtime_compile(&scenario->program, runtime);
        simulator->serial = scenario->serial;
    }
    return simulator->code;
}

CancelsimResult *simulator_run(CancelsimSimulator *simulator, const Scenario *scenario,
                               const CancelsimOptions *options, const RunExtras *extras,
                               CancelsimError **error) {
    static const CancelsimOptions plain;
    static const RunExtras nothing;
    options = options ? options : &plain;
    Run run = {
        .machine = simulator->machine,
        .scenario = scenario,
        .expectations = scenario->replay ? scenario->explore.expectations : scenario->expectations,
        .until_ns = options->has_until ? options->until_ns : scenario->until_ns,
        .trace_all = options->trace_all,
    };
    if (options->has_until && options->until_ns < 0) {
        *error = error_new("until_ns is below zero");
        return NULL;
    }
    HazardSet denied;
    HazardSet allowed;
    if (!runtime_for(scenario, options->runtime, &run.runtime, error) ||
        !hazards_named(options->deny, &denied, error) ||
        !hazards_named(options->allow, &allowed, error))
        return NULL;
    run.code = code_for(simulator, scenario, run.runtime);
    run.checker = scenario->replay
                      ? checker_for_search(&scenario->explore, run.runtime, denied, allowed)
                      : checker_new(run.expectations, run.runtime, denied);
    CancelsimResult *result = play(simulator, &run, options, extras ? extras : &nothing, error);
    checker_free(run.checker);
    return result;
}

CancelsimResult *cancelsim_run(CancelsimSimulator *simulator, const CancelsimScenario *scenario,
                               const CancelsimOptions *options, CancelsimError **error) {
    return simulator_run(simulator, scenario, options, NULL, error);
}
