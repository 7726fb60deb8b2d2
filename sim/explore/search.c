#include "explore/search.h"

#include "explore/cover.h"
#include "explore/witness.h"
#include "runtime/runtime.h"

#include <sys/resource.h>
#include <unistd.h>

// A search must end with its report, and not with an allocation that fails.
static uint64_t default_bytes(void) {
    uint64_t available = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE) / 2;
    struct rlimit cap;
    if (getrlimit(RLIMIT_AS, &cap) == 0)
        available = MIN(available, cap.rlim_cur / 8);
    return MIN(available, (uint64_t)DEFAULT_SEARCH_GIB << 30);
}

SearchOptions search_default_options(RuntimeId runtime) {
    return (SearchOptions){.runtime = runtime,
                           .limits = default_limits,
                           .until_ns = NO_TIME,
                           .jobs = g_get_num_processors(),
                           .shard = 1,
                           .shard_count = 1,
                           .max_seconds = DEFAULT_SEARCH_SECONDS,
                           .max_bytes = default_bytes(),
                           .max_states = UINT64_MAX,
                           .max_runs = DEFAULT_SEARCH_RUNS};
}

void finding_clear(void *data) {
    Finding *finding = data;
    g_clear_pointer(&finding->key, g_free);
    g_clear_pointer(&finding->failure, g_free);
    g_clear_pointer(&finding->story, g_free);
    g_clear_pointer(&finding->assumptions, g_free);
    g_clear_pointer(&finding->witness, g_free);
}

Scenario *finding_load(const Finding *finding, const Scenario *searched, Diagnostic **diagnostic) {
    const LoadLimits limits = {UINT32_MAX - 1, MAX_NESTING};
    return scenario_load(searched->path, finding->witness, strlen(finding->witness), &limits,
                         diagnostic);
}

bool finding_has_new_failure(GHashTable *seen, const char *key) {
    size_t length = strcspn(key, "/");
    return length > 0 && g_hash_table_add(seen, g_strndup(key, length));
}

bool finding_has_new_ending(GHashTable *seen, const char *key) {
    return g_hash_table_add(seen, g_strdup(key + strcspn(key, "/")));
}

static GArray *array_new(guint item_size, GDestroyNotify clear) {
    GArray *array = g_array_new(false, true, item_size);
    g_array_set_clear_func(array, clear);
    return array;
}

static SearchResult *result_new(void) {
    SearchResult *result = g_new0(SearchResult, 1);
    result->failures = array_new(sizeof(Finding), finding_clear);
    result->runs = array_new(sizeof(Finding), finding_clear);
    result->warnings = array_new(sizeof(Warning), warning_clear);
    return result;
}

void search_result_free(SearchResult *result) {
    if (!result)
        return;
    g_clear_pointer(&result->refusal, diagnostic_free);
    g_free(result->unfinished);
    g_array_unref(result->failures);
    g_array_unref(result->runs);
    g_array_unref(result->warnings);
    g_free(result);
}

static int compare_sightings(const void *left, const void *right) {
    const Sighting *first = *(const Sighting *const *)left;
    const Sighting *second = *(const Sighting *const *)right;
    if (first->is_failure != second->is_failure)
        return first->is_failure ? -1 : 1;
    if (first->cost != second->cost)
        return first->cost < second->cost ? -1 : 1;
    return (first->rank > second->rank) - (first->rank < second->rank);
}

typedef struct Witnesses {
    const Sighting **sightings;
    Finding *findings;
} Witnesses;

static void make_witness(Walker *walker, uint32_t index, void *context) {
    Witnesses *witnesses = context;
    witness_make(walker, witnesses->sightings[index], &witnesses->findings[index]);
}

// One run may be the simplest for several failures.
static void add_failure(GArray *failures, Finding *finding) {
    for (uint32_t i = 0; i < failures->len; i++) {
        Finding *known = &g_array_index(failures, Finding, i);
        if (strcmp(known->witness, finding->witness) == 0) {
            g_autofree char *first = known->failure;
            known->failure = g_strconcat(first, "; ", finding->failure, NULL);
            finding_clear(finding);
            return;
        }
    }
    g_array_append_vals(failures, finding, 1);
}

static void make_witnesses(Tally *tally) {
    guint count = 0;
    g_autofree const Sighting **sightings =
        (void *)g_hash_table_get_keys_as_array(tally->sightings, &count);
    qsort(sightings, count, sizeof(const Sighting *), compare_sightings);
    g_autofree Finding *findings = g_new0(Finding, count);
    crew_run(tally->crew, count, make_witness, &(Witnesses){sightings, findings});
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < count; i++) {
        bool is_failure = sightings[i]->is_failure;
        if (!findings[i].witness)
            tally_leave_unfinished(
                tally, "a %s that it found did not happen again with numbers for its times",
                is_failure ? "failure" : "run");
        else if (!finding_has_new_ending(seen, findings[i].key) && !is_failure)
            finding_clear(&findings[i]);
        else if (is_failure)
            add_failure(tally->result->failures, &findings[i]);
        else
            g_array_append_val(tally->result->runs, findings[i]);
    }
}

// Says through `dealt` whether it had begun on its own shard.
static SearchResult *attempt(const Plan *plan, int64_t began_us, bool *dealt) {
    Tally tally = {.plan = plan,
                   .crew = crew_new(plan),
                   .result = result_new(),
                   .least_failure_cost = UNBOUNDED,
                   .began_us = began_us};
    if (!tally.crew) {
        tally_leave_unfinished(&tally, "the memory for a run could not be reserved");
        return tally.result;
    }
    tally.visited = visited_new();
    tally.sightings = fingerprint_set_new(g_free);
    if (plan->options->random_runs)
        sample_space(&tally);
    else
        cover_space(&tally);
    if (plan->anchored || !tally.result->refusal)
        make_witnesses(&tally);
    *dealt = tally.dealt;
    crew_free(tally.crew);
    visited_free(tally.visited);
    g_hash_table_unref(tally.sightings);
    return tally.result;
}

// A counterexample stands, whatever else could not be modelled.
static void conclude(SearchResult *result) {
    if (result->refusal && result->failures->len > 0) {
        g_free(result->unfinished);
        result->unfinished = g_strconcat("another run was refused: ", result->refusal->cause, NULL);
        g_clear_pointer(&result->refusal, diagnostic_free);
    }
    result->verdict = result->failures->len > 0               ? VERDICT_FAILS
                      : result->unfinished || result->refusal ? VERDICT_UNDECIDED
                                                              : VERDICT_HOLDS;
}

SearchResult *search_run(const Scenario *scenario, const SearchOptions *options) {
    int64_t began_us = g_get_monotonic_time();
    Code *code = runtime_compile(&scenario->program, options->runtime);
    Plan plan = {.scenario = scenario,
                 .options = options,
                 .code = code,
                 .until_ns = search_until_ns(scenario, options),
                 .shard_count = options->shard_count};
    plan.anchored = plan.until_ns != NO_TIME || scenario->interrupt_ns != NO_TIME;
    bool dealt = false;
    SearchResult *result = attempt(&plan, began_us, &dealt);
    if (result->refusal && !plan.anchored) {
        search_result_free(result);
        plan.anchored = true;
        // The other shards may never come to start again, and would then deal differently.
        if (dealt)
            plan.shard_count = 1;
        result = attempt(&plan, began_us, &dealt);
    }
    code_free(code);
    conclude(result);
    result->coverage.seconds = (double)(g_get_monotonic_time() - began_us) / G_USEC_PER_SEC;
    return result;
}
