#include "tests/reduce/compare.h"

#include "tests/conformance/generate.h"
#include "tests/reduce/crowds.h"

RuntimeId reduction_runtime(uint32_t seed) {
    uint32_t turn = seed / 5 % (RUNTIME_COUNT + 2);
    return turn < RUNTIME_COUNT ? (RuntimeId)turn : RUNTIME_MICROPYTHON;
}

// One in five is of the conformance run's kind, which has few like tasks but every feature.
char *reduction_program(uint32_t seed) {
    RuntimeId runtime = reduction_runtime(seed);
    if (seed % 5)
        return generate_crowd(seed, runtime);
    g_autofree char *program =
        generate_scenario(seed, (Profile){runtime, 8, EVERY_FEATURE & ~FEATURE_MISUSE});
    return g_strconcat("{\"explore\": {\"ties\": 1, \"expect\": []},\n", program + 1, NULL);
}

static void add_warnings(GHashTable *findings, const GArray *warnings) {
    for (uint32_t i = 0; i < warnings->len; i++) {
        const Warning *warning = &g_array_index(warnings, Warning, i);
        g_hash_table_add(findings, g_strdup_printf("%s at site %u",
                                                   warning->hazard == HAZARD_COUNT
                                                       ? "an uncaught error"
                                                       : hazard_info[warning->hazard].name,
                                                   warning->site));
    }
}

static GHashTable *findings_of(const SearchResult *result) {
    GHashTable *findings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    add_warnings(findings, result->warnings);
    add_warnings(findings, result->uncaught);
    for (uint32_t i = 0; i < result->failures->len; i++) {
        g_auto(GStrv) parts =
            g_strsplit(g_array_index(result->failures, Execution, i).failure, "; ", 0);
        for (char **part = parts; *part; part++)
            g_hash_table_add(findings, g_strdup(*part));
    }
    return findings;
}

static void note_missing(GString *out, const char *how, const SearchResult *has,
                         const SearchResult *lacks) {
    g_autoptr(GHashTable) wanted = findings_of(has);
    g_autoptr(GHashTable) found = findings_of(lacks);
    GHashTableIter each;
    g_hash_table_iter_init(&each, wanted);
    for (void *finding; g_hash_table_iter_next(&each, &finding, NULL);)
        if (!g_hash_table_contains(found, finding))
            g_string_append_printf(out, "%s %s; ", how, (char *)finding);
}

static SearchResult *search_with(const Scenario *scenario, SearchOptions options,
                                 Reduction reduction) {
    options.reduction = reduction;
    options.max_states *= reduction == REDUCE_NOTHING ? 1 : 4;
    return search_run(scenario, &options);
}

static void compare_results(const Scenario *scenario, SearchOptions options,
                            const SearchResult *plain, ReductionTotals *totals, GString *out) {
    SearchResult *reduced = search_with(scenario, options, REDUCE_AT_ONCE);
    if (reduced->verdict != plain->verdict)
        g_string_append_printf(out, "%s becomes %s; ", verdict_name(plain->verdict),
                               verdict_name(reduced->verdict));
    note_missing(out, "loses", plain, reduced);
    note_missing(out, "invents", reduced, plain);
    search_result_free(reduced);

    // A proof must allow for every warning, or the search would stop looking too soon.
    SearchResult *relaxed = search_with(scenario, options, REDUCE_RELAXED_ONLY);
    if (relaxed->verdict == VERDICT_HOLDS) {
        totals->proved++;
        note_missing(out, "the relaxed runs lack", plain, relaxed);
    }
    search_result_free(relaxed);
}

char *compare_reductions(uint32_t seed, uint64_t max_states, ReductionTotals *totals) {
    g_autofree char *text = reduction_program(seed);
    Diagnostic *diagnostic = NULL;
    Scenario *scenario =
        scenario_load("random.json", text, strlen(text), &default_load_limits, &diagnostic);
    if (!scenario) {
        char *cause = g_strdup(diagnostic->cause);
        diagnostic_free(diagnostic);
        totals->faults++;
        return cause;
    }
    SearchOptions options = search_default_options(reduction_runtime(seed));
    options.jobs = 1;
    options.max_states = max_states;
    options.max_seconds = G_MAXDOUBLE;
    options.limits.steps = 1000000;
    // A run stops at its first failure, and a warning leaves more to compare.
    options.allowed = seed % 4 ? ~(HazardSet)0 : 0;
    SearchResult *plain = search_with(scenario, options, REDUCE_NOTHING);
    GString *out = g_string_new(NULL);
    totals->unreplayed += plain->has_unreplayed_failure;
    if (plain->unfinished || plain->refusal) {
        totals->skipped++;
    } else {
        g_autoptr(GHashTable) findings = findings_of(plain);
        totals->compared++;
        totals->failing += plain->verdict == VERDICT_FAILS;
        totals->findings += g_hash_table_size(findings);
        compare_results(scenario, options, plain, totals, out);
    }
    search_result_free(plain);
    scenario_free(scenario);
    totals->faults += out->len > 0;
    return g_string_free(out, out->len == 0);
}
