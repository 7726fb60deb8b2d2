#include "search/core/pass.h"

#include "search/core/cover.h"
#include "search/witness/witness.h"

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
    result->uncaught = array_new(sizeof(Warning), warning_clear);
    return result;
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

SearchResult *pass_run(Plan *plan) {
    Tally tally = {.plan = plan,
                   .crew = crew_new(plan),
                   .result = result_new(),
                   .least_failure_cost = UNBOUNDED};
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
    if (plan->until_is_free && tally.least_failure_cost != UNBOUNDED)
        tally_leave_unfinished(&tally, "a run fails, perhaps only under another `until`");
    else if (plan->anchored || !tally.result->refusal)
        make_witnesses(&tally);
    // The other shards may make no further pass, and so could not deal in the same way again.
    if (tally.dealt)
        plan->shard_count = 1;
    crew_free(tally.crew);
    visited_free(tally.visited);
    g_hash_table_unref(tally.sightings);
    return tally.result;
}
