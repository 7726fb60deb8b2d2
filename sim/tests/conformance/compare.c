#include "tests/conformance/compare.h"

#include "export/export.h"

#include <string.h>

static const CancelsimLimits limits = {.steps = 200000, .memory_bytes = 8 << 20};
static const CancelsimLimits generous = {.steps = 10000000, .memory_bytes = 64 << 20};
// A hasty watchdog makes real spins cheap. It can mistake a pause for one, so it has no last word.
static const Patience hasty = {.callbacks = 5000, .spin_ms = 15};
static const Patience patient = {.callbacks = 5000, .spin_ms = 200};

static void comparison_clear(void *comparison) {
    g_free(((Comparison *)comparison)->simulated);
    g_free(((Comparison *)comparison)->real);
}

// Returns the program for the real interpreter, or NULL if there is nothing to compare.
static char *simulate(CancelsimSimulator *simulator, RuntimeId runtime, const char *text,
                      Comparison *comparison) {
    CancelsimError *error = NULL;
    Scenario *scenario = cancelsim_load_text("random.json", text, strlen(text), NULL, &error);
    CancelsimOptions options = {.runtime = runtime_name(runtime)};
    Transcript *transcript =
        scenario ? transcript_simulate(simulator, scenario, &options, &error) : NULL;
    if (transcript && transcript->obstacle) {
        error = error_new("%s", transcript->obstacle);
        g_clear_pointer(&transcript, transcript_free);
    }
    GString *program = transcript ? g_string_new(NULL) : NULL;
    if (transcript) {
        comparison->outcome = transcript->outcome;
        comparison->simulated = g_strdup(transcript->text->str);
        export_recorded(scenario, runtime, scenario->until_ns, program);
    } else {
        bool can_run = scenario && (scenario->supported & runtime_bit(runtime));
        comparison->verdict = can_run ? VERDICT_REFUSED : VERDICT_INVALID;
        comparison->simulated = g_strdup(error->cause);
    }
    transcript_free(transcript);
    cancelsim_error_free(error);
    scenario_free(scenario);
    return program ? g_string_free(program, false) : NULL;
}

static GPtrArray *run_or_die(const Interpreter *interpreter, const GPtrArray *programs,
                             Patience patience) {
    CancelsimError *error = NULL;
    GPtrArray *transcripts = interpreter_run(interpreter, programs, patience, &error);
    if (!transcripts)
        g_error("%s", error->message);
    return transcripts;
}

static void judge(Comparison *comparison, const char *real) {
    g_free(comparison->real);
    comparison->real = g_strdup(real);
    bool agrees = transcripts_part_at(comparison->simulated, real, SAME_CALLBACKS) < 0;
    comparison->verdict = agrees ? VERDICT_AGREES : VERDICT_DIFFERS;
}

// A long program can use up the simulator's steps and yet end within the interpreter's callbacks.
static void simulate_for_longer(RuntimeId runtime, const char *text, Comparison *comparison) {
    CancelsimError *error = NULL;
    CancelsimSimulator *simulator = cancelsim_simulator_new(&generous, &error);
    g_assert(simulator);
    g_free(comparison->simulated);
    g_free(simulate(simulator, runtime, text, comparison));
    cancelsim_simulator_free(simulator);
}

GArray *compare_scenarios(const Interpreter *interpreter, const GPtrArray *texts,
                          bool with_runaways) {
    CancelsimError *error = NULL;
    CancelsimSimulator *simulator = cancelsim_simulator_new(&limits, &error);
    g_assert(simulator);
    GArray *comparisons = g_array_new(false, true, sizeof(Comparison));
    g_array_set_clear_func(comparisons, comparison_clear);
    Comparison *all = (Comparison *)g_array_set_size(comparisons, texts->len)->data;
    g_autoptr(GPtrArray) programs = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t i = 0; i < texts->len; i++) {
        char *program = simulate(simulator, interpreter->runtime, texts->pdata[i], &all[i]);
        if (program && !with_runaways && all[i].outcome == OUTCOME_LIMIT) {
            all[i].verdict = VERDICT_REFUSED;
            g_free(program);
        } else if (program) {
            g_ptr_array_add(programs, program);
        }
    }
    cancelsim_simulator_free(simulator);

    bool spins = interpreter->runtime == RUNTIME_MICROPYTHON;
    g_autoptr(GPtrArray) transcripts = run_or_die(interpreter, programs, spins ? hasty : patient);
    for (uint32_t i = 0, ran = 0; i < texts->len; i++) {
        if (all[i].verdict != VERDICT_AGREES)
            continue;
        if (all[i].outcome == OUTCOME_LIMIT &&
            !g_str_has_suffix(transcripts->pdata[ran], " outcome limit\n"))
            simulate_for_longer(interpreter->runtime, texts->pdata[i], &all[i]);
        judge(&all[i], transcripts->pdata[ran]);
        if (all[i].verdict == VERDICT_DIFFERS && g_str_has_suffix(all[i].real, " outcome spin\n")) {
            g_autoptr(GPtrArray) again =
                run_or_die(interpreter, &(GPtrArray){programs->pdata + ran, 1}, patient);
            judge(&all[i], again->pdata[0]);
        }
        ran++;
    }
    return comparisons;
}
