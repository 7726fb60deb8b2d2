// Compares the simulator with the real interpreters on random programs.
#include "tests/conformance/compare.h"
#include "tests/conformance/generate.h"

#include <stdio.h>
#include <string.h>

enum {
    BATCH = 500,
    FEWEST_STEPS = 8,
    MOST_STEPS = 32,
};

static int count = 100000;
static int first_seed = 1;
static int most_shown = 3;
static int features = EVERY_FEATURE;
static char *runtime_option;

static const GOptionEntry entries[] = {
    {"count", 0, 0, G_OPTION_ARG_INT, &count, "Programs to compare on each runtime (100000)", "N"},
    {"seed", 0, 0, G_OPTION_ARG_INT, &first_seed, "The first program's; the others count on (1)",
     "S"},
    {"runtime", 0, 0, G_OPTION_ARG_STRING, &runtime_option, "Only this one, or `cpython`", "R"},
    {"features", 0, 0, G_OPTION_ARG_INT, &features, "A mask of generate.h's features (all)",
     "MASK"},
    {"show", 0, 0, G_OPTION_ARG_INT, &most_shown, "Kinds of mismatch to shrink on each runtime (3)",
     "N"},
    {0},
};

typedef struct Mismatch {
    const Interpreter *interpreter;
    uint32_t seed;
    bool is_runaway;
    size_t length;
} Mismatch;

typedef struct Tally {
    uint32_t verdicts[VERDICT_COUNT];
    uint32_t outcomes[OUTCOME_COUNT];
    uint64_t observations;
    GHashTable *refusals;   // each reason, to how often it was given
    GHashTable *mismatches; // each kind, to its shortest Mismatch
} Tally;

static char *program_of(const Interpreter *interpreter, uint32_t seed) {
    uint32_t steps = FEWEST_STEPS + seed % (MOST_STEPS - FEWEST_STEPS);
    return generate_scenario(seed, (Profile){interpreter->runtime, steps, (uint32_t)features});
}

static void find_differing(const GPtrArray *candidates, bool *differs, void *context) {
    const Mismatch *mismatch = context;
    g_autoptr(GArray) comparisons =
        compare_scenarios(mismatch->interpreter, candidates, mismatch->is_runaway);
    for (uint32_t i = 0; i < comparisons->len; i++)
        differs[i] = g_array_index(comparisons, Comparison, i).verdict == VERDICT_DIFFERS;
}

static void show_mismatch(Mismatch *mismatch) {
    printf("MISMATCH --runtime %s --features %d --seed %u --count 1\n",
           runtime_name(mismatch->interpreter->runtime), features, mismatch->seed);
    fflush(stdout);
    g_autofree char *text = program_of(mismatch->interpreter, mismatch->seed);
    g_autofree char *shrunk = shrink_in_batches(text, find_differing, mismatch);
    g_autoptr(GArray) comparisons =
        compare_scenarios(mismatch->interpreter, &(GPtrArray){(void **)&shrunk, 1}, true);
    const Comparison *comparison = &g_array_index(comparisons, Comparison, 0);
    printf("%s\nsimulated (callbacks, nanoseconds, task, site, event):\n%sreal:\n%s\n", shrunk,
           comparison->simulated, comparison->real);
    fflush(stdout);
}

// Mismatches are of one kind if they part at the same kinds of event.
static void note_mismatch(Tally *tally, const Comparison *comparison, Mismatch mismatch) {
    const char *texts[] = {comparison->simulated, comparison->real};
    Observation divergence[2] = {0};
    const char *lines[2] = {0};
    for (int64_t shared = transcripts_part_at(texts[0], texts[1], SAME_CALLBACKS); shared >= 0;
         shared--)
        for (int side = 0; side < 2; side++) {
            lines[side] = texts[side];
            observation_read(&texts[side], &divergence[side]);
        }
    g_autofree char *kind =
        g_strdup_printf("%.*s %.*s", (int)divergence[0].kind.length, divergence[0].kind.bytes,
                        (int)divergence[1].kind.length, divergence[1].kind.bytes);
    printf("seed %u: simulated %.*s, real %.*s", mismatch.seed, (int)(texts[0] - lines[0] - 1),
           lines[0], (int)(texts[1] - lines[1]), lines[1]);
    fflush(stdout);
    const Mismatch *known = g_hash_table_lookup(tally->mismatches, kind);
    if (!known || mismatch.length < known->length)
        g_hash_table_insert(tally->mismatches, g_strdup(kind),
                            g_memdup2(&mismatch, sizeof mismatch));
}

static void show_mismatches(const Tally *tally) {
    g_autoptr(GList) mismatches = g_hash_table_get_values(tally->mismatches);
    int shown = 0;
    for (const GList *link = mismatches; link && shown++ < most_shown; link = link->next)
        show_mismatch(link->data);
}

static void add_to_tally(Tally *tally, const Comparison *comparison) {
    tally->verdicts[comparison->verdict]++;
    if (!comparison->real) {
        uint32_t times =
            GPOINTER_TO_UINT(g_hash_table_lookup(tally->refusals, comparison->simulated));
        g_hash_table_insert(tally->refusals, g_strdup(comparison->simulated),
                            GUINT_TO_POINTER(times + 1));
        return;
    }
    tally->outcomes[comparison->outcome]++;
    for (const char *at = comparison->real; (at = strchr(at, '\n')); at++)
        tally->observations++;
}

static void print_refusal(void *reason, void *times, void *unused) {
    (void)unused;
    printf("  not compared: %u where %s\n", GPOINTER_TO_UINT(times), (const char *)reason);
}

static void print_tally(const Interpreter *interpreter, const Tally *tally, uint32_t end_seed) {
    printf("%s (%s): %u agree, %u differ; %" G_GUINT64_FORMAT " events; seeds %d to %u\n ",
           runtime_name(interpreter->runtime), interpreter->release,
           tally->verdicts[VERDICT_AGREES], tally->verdicts[VERDICT_DIFFERS], tally->observations,
           first_seed, end_seed - 1);
    for (Outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        printf(" %u %s%s", tally->outcomes[outcome], outcome_info[outcome].name,
               outcome + 1 < OUTCOME_COUNT ? "," : "\n");
    g_hash_table_foreach(tally->refusals, print_refusal, NULL);
    fflush(stdout);
}

// A model that refused every program would never differ, so more than one in fifty is a failure.
static bool refuses_too_many(const Tally *tally) {
    return tally->verdicts[VERDICT_REFUSED] > 10 + (uint32_t)count / 50;
}

static bool conforms(Interpreter *interpreter) {
    g_autoptr(GHashTable) refusals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) mismatches =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Tally tally = {.refusals = refusals, .mismatches = mismatches};
    uint32_t seed = (uint32_t)first_seed;
    for (uint32_t compared = 0; compared < (uint32_t)count && !refuses_too_many(&tally) &&
                                tally.verdicts[VERDICT_INVALID] < BATCH;) {
        g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
        for (uint32_t next = seed; texts->len < MIN(BATCH, (uint32_t)count - compared); next++)
            g_ptr_array_add(texts, program_of(interpreter, next));
        g_autoptr(GArray) comparisons = compare_scenarios(interpreter, texts, true);
        for (uint32_t i = 0; i < texts->len; i++, seed++) {
            const Comparison *comparison = &g_array_index(comparisons, Comparison, i);
            add_to_tally(&tally, comparison);
            if (comparison->verdict == VERDICT_DIFFERS)
                note_mismatch(&tally, comparison,
                              (Mismatch){interpreter, seed, comparison->outcome == OUTCOME_LIMIT,
                                         strlen(texts->pdata[i])});
        }
        compared = tally.verdicts[VERDICT_AGREES] + tally.verdicts[VERDICT_DIFFERS];
    }
    print_tally(interpreter, &tally, seed);
    show_mismatches(&tally);
    return !tally.verdicts[VERDICT_DIFFERS] && !tally.verdicts[VERDICT_INVALID] &&
           !refuses_too_many(&tally);
}

int main(int argument_count, char **arguments) {
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_add_main_entries(context, entries, NULL);
    bool is_parsed = g_option_context_parse(context, &argument_count, &arguments, NULL);
    RuntimeSet runtimes = runtime_option ? runtime_set_named(runtime_option) : ON_ALL;
    if (!is_parsed || argument_count > 1 || !runtimes || count < 1) {
        fprintf(stderr, "conformance: bad usage; see --help\n");
        return 2;
    }
    bool all_conform = true;
    for (RuntimeId runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        if (!(runtimes & runtime_bit(runtime)))
            continue;
        g_autofree char *path = interpreter_installed_path(runtime);
        CancelsimError *error = NULL;
        Interpreter *interpreter = interpreter_open(path, &error);
        if (!interpreter) {
            fputs(error->message, stderr);
            return 2;
        }
        all_conform = conforms(interpreter) && all_conform;
        interpreter_close(interpreter);
    }
    return !all_conform;
}
