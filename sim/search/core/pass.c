#include "search/core/pass.h"

#include "search/core/sample.h"
#include "search/reduce/strategy.h"
#include "search/witness/witness.h"

static GArray *array_new(guint item_size, GDestroyNotify clear) {
    GArray *array = g_array_new(false, true, item_size);
    g_array_set_clear_func(array, clear);
    return array;
}

static SearchResult *result_new(void) {
    SearchResult *result = g_new0(SearchResult, 1);
    result->failures = array_new(sizeof(Execution), execution_clear);
    result->runs = array_new(sizeof(Execution), execution_clear);
    result->warnings = array_new(sizeof(Warning), warning_clear);
    result->unmatched = array_new(sizeof(SiteId), NULL);
    result->uncaught = array_new(sizeof(Warning), warning_clear);
    return result;
}

static int compare_candidates(const void *left, const void *right) {
    const Candidate *first = *(const Candidate *const *)left;
    const Candidate *second = *(const Candidate *const *)right;
    if (first->is_failure != second->is_failure)
        return first->is_failure ? -1 : 1;
    if (first->cost != second->cost)
        return first->cost < second->cost ? -1 : 1;
    return (first->rank > second->rank) - (first->rank < second->rank);
}

typedef struct Witnesses {
    const Candidate **candidates;
    Execution *executions;
} Witnesses;

static void make_witness(Walker *walker, uint32_t index, void *context) {
    Witnesses *witnesses = context;
    witness_make(walker, witnesses->candidates[index], &witnesses->executions[index]);
}

// One run may be the simplest for several failures.
static void add_failure(GArray *failures, Execution *execution) {
    for (uint32_t i = 0; i < failures->len; i++) {
        Execution *known = &g_array_index(failures, Execution, i);
        if (strcmp(known->witness, execution->witness) == 0) {
            g_autofree char *first = known->failure;
            known->failure = g_strconcat(first, "; ", execution->failure, NULL);
            execution_clear(execution);
            return;
        }
    }
    g_array_append_vals(failures, execution, 1);
}

static gboolean is_unreal(void *key, G_GNUC_UNUSED void *value, void *context) {
    Pass *pass = context;
    Candidate *candidate = key;
    Execution execution = {0};
    if (candidate->is_failure && !candidate->is_confirmed)
        candidate->is_confirmed = witness_make(walkers_own(pass->walkers), candidate, &execution);
    execution_clear(&execution);
    if (candidate->is_confirmed)
        pass->least_failure_cost = MIN(pass->least_failure_cost, candidate->cost);
    pass->unreplayed_count += candidate->is_failure && !candidate->is_confirmed;
    return candidate->is_failure && !candidate->is_confirmed;
}

void pass_confirm_failures(Pass *pass) {
    enum {
        MOST_TO_DROP = 50
    };
    if (pass->least_failure_cost == UNBOUNDED || pass->unreplayed_count >= MOST_TO_DROP ||
        pass->ran_away)
        return;
    pass->least_failure_cost = UNBOUNDED;
    g_hash_table_foreach_remove(pass->candidates, is_unreal, pass);
}

static void note_unreplayed(Pass *pass, bool is_failure) {
    pass->result->has_unreplayed_failure |= is_failure;
    pass_leave_unfinished(pass,
                          "a %s that it found did not happen again with numbers for its times",
                          is_failure ? "failure" : "run");
}

void pass_make_witnesses(Pass *pass) {
    guint count = 0;
    g_autofree const Candidate **candidates =
        (void *)g_hash_table_get_keys_as_array(pass->candidates, &count);
    qsort(candidates, count, sizeof(const Candidate *), compare_candidates);
    g_autofree Execution *executions = g_new0(Execution, count);
    walkers_run(pass->walkers, count, make_witness, &(Witnesses){candidates, executions});
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < count; i++) {
        bool is_failure = candidates[i]->is_failure;
        if (!executions[i].witness)
            note_unreplayed(pass, is_failure);
        else if (!execution_has_new_ending(seen, executions[i].key) && !is_failure)
            execution_clear(&executions[i]);
        else if (is_failure)
            add_failure(pass->result->failures, &executions[i]);
        else
            g_array_append_val(pass->result->runs, executions[i]);
    }
}

bool pass_begin(Pass *pass, const Plan *plan) {
    *pass = (Pass){.plan = plan,
                   .walkers = walkers_new(plan),
                   .visited = visited_new(),
                   .result = result_new(),
                   .candidates = fingerprint_set_new(g_free),
                   .least_failure_cost = UNBOUNDED};
    if (!pass->walkers)
        pass_leave_unfinished(pass, "the memory for a run could not be reserved");
    return pass->walkers;
}

SearchResult *pass_end(Pass *pass) {
    if (pass->walkers && !pass->is_proved)
        walkers_list_unmatched(pass->walkers, pass->result->unmatched);
    g_clear_pointer(&pass->walkers, walkers_free);
    visited_free(pass->visited);
    g_hash_table_unref(pass->candidates);
    return pass->result;
}

static void conclude(Pass *pass) {
    const Plan *plan = pass->plan;
    if (plan->until_is_free && pass->least_failure_cost != UNBOUNDED)
        pass_leave_unfinished(pass, "a run fails, perhaps only under another `until`");
    else if (plan->anchored || !pass->result->refusal)
        pass_make_witnesses(pass);
    if (pass->unreplayed_count > 0 && !pass->is_proved && pass->result->failures->len == 0)
        note_unreplayed(pass, true);
}

SearchResult *pass_run(Plan *plan) {
    for (;;) {
        Pass pass;
        if (!pass_begin(&pass, plan))
            return pass_end(&pass);
        if (plan->options->random_runs)
            sample_space(&pass);
        else
            strategy_cover(&pass);
        // The other shards may make no further pass, and so could not deal in the same way again.
        if (pass.dealt)
            plan->shard_count = 1;
        if (!forgetting_learn(plan->forgetting)) {
            conclude(&pass);
            return pass_end(&pass);
        }
        search_result_free(pass_end(&pass));
    }
}
