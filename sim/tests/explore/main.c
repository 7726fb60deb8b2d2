// Compares `explore --all` with brute force on a real interpreter, over seeded random programs.
// Whatever brute force finds the search must have, and the search's witnesses must replay there.
#include "export/export.h"
#include "search/core/search.h"
#include "tests/conformance/generate.h"
#include "verify/verify.h"

#include <math.h>
#include <stdio.h>

enum {
    PROGRAM_STEPS = 6,
    PROGRAMS_PER_PROCESS = 20,
    PROGRAMS_PER_LINE = 100,
    // Those that brute force did not find go first, since only they can have been invented.
    WITNESSES_PER_PROGRAM = 12,
    MOST_STATES = 30000,
    MOST_DISTINCT_RUNS = 500,
};

static const Patience patience = {.callbacks = 2000, .spin_ms = 2000};

static int program_count = 1000;
static int first_seed = 1;
static int most_runs = 200;
static char **runtime_names;

typedef struct Totals {
    uint32_t compared;
    uint32_t exhausted; // by brute force
    uint32_t skipped;
    uint64_t real_runs;
    uint64_t real_endings;
    uint64_t found_endings;
    uint64_t replayed;
    uint32_t faults;
} Totals;

typedef struct Case {
    uint32_t seed;
    char *text;
    Scenario *scenario;
    SearchResult *result;
    GHashTable *endings; // each of the search's, to its Execution
} Case;

typedef struct Bench {
    Interpreter *interpreter;
    CancelsimSimulator *simulator;
    char *brute_force;
    Totals totals;
} Bench;

_Noreturn static void give_up(const CancelsimError *error) {
    fputs(error->message, stderr);
    exit(2);
}

static char *with_explore_block(const char *program, uint32_t seed, bool cancels_children) {
    static const char *const ties[] = {"2", "false", "1", "true"};
    g_autoptr(GString) targets = g_string_new("\"main\"");
    for (int child = 1; cancels_children && child <= 2; child++) {
        g_autofree char *definition = g_strdup_printf("\"c%d\"", child);
        if (strstr(program, definition))
            g_string_append_printf(targets, ", \"c%d#*\"", child);
    }
    return g_strdup_printf("{\"explore\": {\"cancel\": [%s], \"max_cancels\": %u, \"ties\": %s, "
                           "\"interrupt\": %s},\n%s",
                           targets->str,
                           seed % 5 == 0  ? 0
                           : seed % 5 < 4 ? 1
                                          : 2,
                           ties[seed / 5 % 4], seed % 7 == 0 ? "true" : "false", program + 1);
}

static void load_case(Case *test, RuntimeId runtime) {
    // Readings of the clock are mostly logged, which a search refuses once time varies.
    uint32_t features = EVERY_FEATURE & ~(FEATURE_CLOCK | FEATURE_MISUSE);
    g_autofree char *program =
        generate_scenario(test->seed, (Profile){runtime, PROGRAM_STEPS, features});
    for (int children = test->seed % 3 != 0; !test->scenario && children >= 0; children--) {
        Diagnostic *diagnostic = NULL;
        g_free(test->text);
        test->text = with_explore_block(program, test->seed, children);
        test->scenario = scenario_load("random.json", test->text, strlen(test->text),
                                       &default_load_limits, &diagnostic);
        if (diagnostic && !children)
            give_up(error_from_diagnostic(diagnostic));
        g_clear_pointer(&diagnostic, diagnostic_free);
    }
}

static Transcript *simulate(const Bench *bench, const Scenario *witness) {
    CancelsimError *error = NULL;
    Transcript *transcript =
        transcript_simulate(bench->simulator, witness, &(CancelsimOptions){0}, &error);
    if (!transcript)
        give_up(error);
    return transcript;
}

static bool is_kind(const Observation *observation, const char *kind) {
    return observation->kind.length == strlen(kind) &&
           memcmp(observation->kind.bytes, kind, strlen(kind)) == 0;
}

// The log and the outcome, as brute_force.py writes them.
static char *ending_of(const char *transcript) {
    GString *ending = g_string_new(NULL);
    for (Observation observation; observation_read(&transcript, &observation);)
        if (is_kind(&observation, "log") || is_kind(&observation, "outcome"))
            g_string_append_printf(ending, "%.*s%s", (int)observation.detail.length,
                                   observation.detail.bytes,
                                   is_kind(&observation, "log") ? "|" : "");
    return g_string_free(ending, false);
}

// False if some run would not end on the real interpreter.
static bool add_endings(const Bench *bench, Case *test, GArray *executions) {
    bool all_end = true;
    for (uint32_t i = 0; all_end && i < executions->len; i++) {
        Execution *execution = &g_array_index(executions, Execution, i);
        if (execution->failure &&
            (strstr(execution->failure, "limit") || strstr(execution->failure, "runtime_fault")))
            return false;
        Scenario *witness = execution_load(execution, test->scenario, &(Diagnostic *){NULL});
        Transcript *transcript = simulate(bench, witness);
        all_end =
            transcript->outcome != OUTCOME_LIMIT && transcript->outcome != OUTCOME_RUNTIME_FAULT;
        g_hash_table_insert(test->endings, ending_of(transcript->text->str), execution);
        transcript_free(transcript);
        scenario_free(witness);
    }
    return all_end;
}

static void report_fault(Bench *bench, const Case *test, const char *fault, const char *detail,
                         const char *text) {
    bench->totals.faults++;
    printf("%s, seed %u: %s\n%s\n%s\n\n", runtime_name(bench->interpreter->runtime), test->seed,
           fault, detail, text);
}

static bool search_case(Bench *bench, Case *test) {
    SearchOptions options = search_default_options(bench->interpreter->runtime);
    options.all = true;
    options.max_seconds = INFINITY;
    options.max_states = MOST_STATES;
    options.max_runs = MOST_DISTINCT_RUNS;
    options.limits.steps = 100 * patience.callbacks;
    load_case(test, options.runtime);
    test->result = search_run(test->scenario, &options);
    test->endings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const char *unfinished = test->result->unfinished;
    if (unfinished && strstr(unfinished, "did not happen again"))
        report_fault(bench, test, "a witness does not replay", unfinished, test->text);
    return !unfinished && !test->result->refusal &&
           add_endings(bench, test, test->result->failures) &&
           add_endings(bench, test, test->result->runs);
}

static void case_clear(void *data) {
    Case *test = data;
    g_hash_table_unref(test->endings);
    search_result_free(test->result);
    scenario_free(test->scenario);
    g_free(test->text);
}

static char *brute_force_program(const Bench *bench, const Scenario *scenario) {
    const Exploration *exploration = &scenario->explore;
    g_autoptr(GString) source = g_string_new(NULL);
    export_recorded(scenario, bench->interpreter->runtime, scenario->until_ns, source);
    g_autofree char *literal = g_strescape(source->str, NULL);
    GString *program = g_string_new(bench->brute_force);
    g_string_append_printf(program, "\nbrute_force(_R, b\"%s\", {'targets': [", literal);
    for (uint32_t i = 0; i < exploration->cancel_count; i++)
        g_string_append_printf(program, "'%.*s', ", (int)exploration->cancel[i].name.length,
                               exploration->cancel[i].name.bytes);
    g_string_append_printf(program, "], 'cancels': %u, 'interrupts': %d, 'ties': %u}, %d)\n",
                           exploration->max_cancels, exploration->interrupt,
                           MIN(exploration->ties, 1000), most_runs);
    return g_string_free(program, false);
}

static GPtrArray *run_programs(const Bench *bench, const GPtrArray *programs) {
    CancelsimError *error = NULL;
    GPtrArray *transcripts = interpreter_run(bench->interpreter, programs, patience, &error);
    if (!transcripts)
        give_up(error);
    return transcripts;
}

// Returns the search's executions that brute force has too.
static GHashTable *check_none_missed(Bench *bench, const Case *test, const char *transcript) {
    GHashTable *shared = g_hash_table_new(NULL, NULL);
    const char *rest = transcript;
    uint64_t runs = 0;
    for (Observation observation; observation_read(&rest, &observation);) {
        g_autofree char *detail = g_strndup(observation.detail.bytes, observation.detail.length);
        if (is_kind(&observation, "runs")) {
            runs = g_ascii_strtoull(detail, NULL, 10);
            bench->totals.exhausted += g_str_has_suffix(detail, " 1") ? 1 : 0;
        } else if (is_kind(&observation, "ending")) {
            bench->totals.real_endings++;
            if (!g_hash_table_contains(test->endings, detail))
                report_fault(bench, test, "the search missed a run", detail, test->text);
            g_hash_table_add(shared, g_hash_table_lookup(test->endings, detail));
        }
    }
    if (runs == 0)
        report_fault(bench, test, "brute force did not finish", transcript, test->text);
    bench->totals.real_runs += runs;
    bench->totals.found_endings += g_hash_table_size(test->endings);
    return shared;
}

typedef struct Replayed {
    const Case *test;
    const Execution *execution;
    Transcript *simulated;
} Replayed;

static void sample_witnesses(const Bench *bench, const Case *test, GHashTable *shared,
                             GArray *replays, GPtrArray *programs) {
    g_autoptr(GList) executions = g_hash_table_get_values(test->endings);
    uint32_t count = 0;
    for (int wants_shared = 0; wants_shared <= 1; wants_shared++)
        for (const GList *item = executions; item && count < WITNESSES_PER_PROGRAM;
             item = item->next) {
            if (g_hash_table_contains(shared, item->data) != wants_shared)
                continue;
            Scenario *witness = execution_load(item->data, test->scenario, &(Diagnostic *){NULL});
            Replayed replayed = {test, item->data, simulate(bench, witness)};
            GString *program = g_string_new(NULL);
            export_recorded(witness, bench->interpreter->runtime, witness->until_ns, program);
            g_array_append_val(replays, replayed);
            g_ptr_array_add(programs, g_string_free(program, false));
            scenario_free(witness);
            count++;
        }
}

static void check_none_invented(Bench *bench, const GArray *replays, const GPtrArray *programs) {
    g_autoptr(GPtrArray) transcripts = run_programs(bench, programs);
    for (uint32_t i = 0; i < replays->len; i++) {
        const Replayed *replayed = &g_array_index(replays, Replayed, i);
        const char *simulated = replayed->simulated->text->str;
        int64_t shared = transcripts_part_at(simulated, transcripts->pdata[i], false);
        if (shared >= 0) {
            g_auto(GStrv) ours = g_strsplit(simulated, "\n", -1);
            g_auto(GStrv) real = g_strsplit(transcripts->pdata[i], "\n", -1);
            g_autofree char *both =
                g_strdup_printf("simulated: %s; really: %s", ours[shared], real[shared]);
            report_fault(bench, replayed->test, "a witness goes another way", both,
                         replayed->execution->witness);
        }
        transcript_free(replayed->simulated);
    }
    bench->totals.replayed += replays->len;
}

static void compare_batch(Bench *bench, uint32_t *seed) {
    g_autoptr(GArray) cases = g_array_new(false, false, sizeof(Case));
    g_array_set_clear_func(cases, case_clear);
    g_autoptr(GPtrArray) programs = g_ptr_array_new_with_free_func(g_free);
    while (cases->len < PROGRAMS_PER_PROCESS && bench->totals.compared < (uint32_t)program_count) {
        Case test = {.seed = (*seed)++};
        if (search_case(bench, &test)) {
            g_array_append_val(cases, test);
            g_ptr_array_add(programs, brute_force_program(bench, test.scenario));
            bench->totals.compared++;
        } else {
            case_clear(&test);
            bench->totals.skipped++;
        }
    }
    g_autoptr(GPtrArray) transcripts = run_programs(bench, programs);
    g_autoptr(GArray) replays = g_array_new(false, false, sizeof(Replayed));
    g_ptr_array_set_size(programs, 0);
    for (uint32_t i = 0; i < cases->len; i++) {
        const Case *test = &g_array_index(cases, Case, i);
        g_autoptr(GHashTable) shared = check_none_missed(bench, test, transcripts->pdata[i]);
        sample_witnesses(bench, test, shared, replays, programs);
    }
    check_none_invented(bench, replays, programs);
    fflush(stdout);
}

static void print_totals(const char *name, const Totals *totals) {
    printf("%s: %u programs (%u more skipped), %u of them exhausted by brute force; its %" PRIu64
           " runs gave %" PRIu64 " distinct, and the search %" PRIu64 "; %" PRIu64
           " witnesses replayed; %u faults\n",
           name, totals->compared, totals->skipped, totals->exhausted, totals->real_runs,
           totals->real_endings, totals->found_endings, totals->replayed, totals->faults);
    fflush(stdout);
}

static bool compare_on(Bench *bench, const char *name) {
    CancelsimError *error = NULL;
    RuntimeId runtime = 0;
    if (!runtime_named(name, &runtime, &error))
        give_up(error);
    g_autofree char *path = interpreter_installed_path(runtime);
    bench->interpreter = interpreter_open(path, &error);
    if (!bench->interpreter)
        give_up(error);
    bench->totals = (Totals){0};
    const Totals *totals = &bench->totals;
    for (uint32_t seed = (uint32_t)first_seed; totals->compared < (uint32_t)program_count;) {
        compare_batch(bench, &seed);
        if (totals->compared % PROGRAMS_PER_LINE == 0 ||
            totals->compared == (uint32_t)program_count)
            print_totals(name, totals);
    }
    interpreter_close(bench->interpreter);
    return totals->faults == 0;
}

int main(int argc, char **argv) {
    const GOptionEntry entries[] = {
        {"count", 0, 0, G_OPTION_ARG_INT, &program_count, "Programs on each runtime (default 1000)",
         "N"},
        {"seed", 0, 0, G_OPTION_ARG_INT, &first_seed, "The first program's seed (default 1)", "S"},
        {"runs", 0, 0, G_OPTION_ARG_INT, &most_runs,
         "The most that brute force tries of one (default 200)", "N"},
        {"runtime", 0, 0, G_OPTION_ARG_STRING_ARRAY, &runtime_names,
         "May be repeated (default cpython-3.13 and micropython)", "R"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_add_main_entries(context, entries, NULL);
    GError *problem = NULL;
    CancelsimError *error = NULL;
    Bench bench = {.simulator = cancelsim_simulator_new(NULL, &error)};
    if (!g_option_context_parse(context, &argc, &argv, &problem) ||
        !g_file_get_contents("sim/tests/explore/brute_force.py", &bench.brute_force, NULL,
                             &problem))
        error = error_from_glib(problem);
    if (error)
        give_up(error);
    char *usual[] = {"cpython-3.13", "micropython", NULL};
    bool agrees = true;
    for (char **name = runtime_names ? runtime_names : usual; *name; name++)
        agrees &= compare_on(&bench, *name);
    return !agrees;
}
