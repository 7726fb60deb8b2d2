#include "search/reduce/proof.h"

#include "search/core/cover.h"
#include "search/reduce/cycles.h"

enum {
    CENSUS_TRANSITIONS = 200,
    // Two tasks have few orders, and precision is worth more.
    SMALLEST_CROWD = 3,
};

struct Proof {
    SearchOptions options;
    Relaxation relaxation;
    Plan plan;
    Pass pass;
    Cover *cover;        // NULL once it is settled
    bool durations_vary; // in the plain run
    ProofStatus status;
    uint64_t earlier_branches; // of the attempts that forgot too much
};

bool proof_is_possible(const Plan *plan) {
    Expectations expectations = plan->scenario->explore.expectations;
    for (uint32_t i = 0; i < expectations.count; i++)
        if (expectations.at[i].kind == EXPECT_WHENEVER && expectations.at[i].within_ns != NO_TIME)
            return false;
    // These show a program the loop's own queues, or whether a sleep has ended.
    static const char *const internals[] = {"_fut_waiter", "_must_cancel", "_scheduled"};
    for (size_t i = 0; i < G_N_ELEMENTS(internals); i++)
        if (program_mentions(&plan->scenario->program, internals[i]))
            return false;
    return plan->scenario->interrupt_ns == NO_TIME;
}

static Family *find_family(GArray *families, Family wanted) {
    for (uint32_t i = 0; i < families->len; i++) {
        Family *family = &g_array_index(families, Family, i);
        if (family->site == wanted.site && family->name == wanted.name)
            return family;
    }
    return &g_array_index(g_array_append_val(families, wanted), Family, families->len - 1);
}

static void count_families(const Machine *machine, GArray *families) {
    g_autoptr(GArray) alive = g_array_new(false, false, sizeof(Family));
    for (const Task *task = heap_at_or_null(machine, machine->state.first_task); task;
         task = heap_at_or_null(machine, task->next)) {
        uint32_t size = ++find_family(alive, family_of(machine, task))->size;
        Family *family = find_family(families, family_of(machine, task));
        family->size = MAX(family->size, size);
    }
}

// Any choice of families is sound. These are the ones that the plain run shows to be worth it.
static GArray *find_families(Walker *walker, uint32_t smallest_crowd) {
    GArray *families = g_array_new(false, false, sizeof(Family));
    walker_restore(walker, walker->start);
    walker_begin_looking_ahead(walker);
    for (uint32_t i = 0; i < CENSUS_TRANSITIONS && walker_go(walker) == ARRIVED; i++) {
        count_families(walker->machine, families);
        decisions_begin(&walker->decisions, (Picks){0});
    }
    walker_end_looking_ahead(walker);
    uint32_t largest = 0;
    for (uint32_t i = families->len; i-- > 0;) {
        largest = MAX(largest, g_array_index(families, Family, i).size);
        if (g_array_index(families, Family, i).size < 2)
            g_array_remove_index(families, i);
    }
    return g_array_set_size(families, largest < smallest_crowd ? 0 : families->len);
}

static void begin_attempt(Proof *proof) {
    const Forgetting *forgetting = proof->plan.forgetting;
    if (proof->relaxation.blindness.locals)
        order_blindness_clear(&proof->relaxation.blindness);
    proof->relaxation.blindness =
        order_blindness_find(forgetting->code, forgetting->dead_locals, forgets_order(forgetting));
    proof->relaxation.has_chosen_order = false;
    if (pass_begin(&proof->pass, &proof->plan))
        proof->cover = cover_new(&proof->pass);
    else
        proof->status = PROOF_ABANDONED;
}

Proof *proof_new(Pass *exact) {
    Proof *proof = g_new0(Proof, 1);
    proof->options = *exact->plan->options;
    proof->options.show_progress = NULL;
    proof->options.max_bytes /= 2;
    proof->plan = *exact->plan;
    proof->plan.options = &proof->options;
    proof->plan.relaxation = &proof->relaxation;
    proof->plan.guesses_times = true;
    Forgetting *forgetting = proof->plan.forgetting = forgetting_new(proof->plan.code);
    forgetting_begin(forgetting, true);
    walkers_own(exact->walkers)->has_varied_duration = false;
    proof->relaxation.families =
        find_families(walkers_own(exact->walkers),
                      proof->options.reduction == REDUCE_AS_NEEDED ? SMALLEST_CROWD : 0);
    proof->durations_vary = walkers_own(exact->walkers)->has_varied_duration;
    begin_attempt(proof);
    return proof;
}

void proof_free(Proof *proof) {
    g_clear_pointer(&proof->cover, cover_free);
    search_result_free(pass_end(&proof->pass));
    forgetting_free(proof->plan.forgetting);
    g_array_unref(proof->relaxation.families);
    order_blindness_clear(&proof->relaxation.blindness);
    g_free(proof);
}

void proof_begin_scouting(Proof *proof, const Plan *exact) {
    search_result_free(pass_end(&proof->pass));
    proof->plan.is_scouting = true;
    proof->plan.guesses_times = exact->guesses_times;
    proof->status = PROOF_OPEN;
    proof->earlier_branches = 0;
    begin_attempt(proof);
}

bool proof_has_crowd(const Proof *proof) {
    return proof->relaxation.families->len > 0;
}

ProofProspect proof_prospect(const Proof *proof) {
    if (!proof->durations_vary && !proof->plan.scenario->explore.ties)
        return PROSPECT_HOPELESS;
    if (!proof_has_crowd(proof))
        return PROSPECT_POOR;
    return proof->durations_vary && !forgetting_keeps_items(proof->plan.forgetting) ? PROSPECT_GOOD
                                                                                    : PROSPECT_FAIR;
}

SearchResult *proof_result(const Proof *proof) {
    return proof->pass.result;
}

static bool may_go_on_for_ever(const Walkers *walkers) {
    Relaxed *own = walkers_own(walkers)->relaxed;
    for (uint32_t i = 1; i < walkers_count(walkers); i++) {
        const Relaxed *other = walkers_at(walkers, i)->relaxed;
        g_array_append_vals(own->edges, other->edges->data, other->edges->len);
        g_array_append_vals(own->clear_states, other->clear_states->data, other->clear_states->len);
        g_array_append_vals(own->open_states, other->open_states->data, other->open_states->len);
    }
    return has_suspect_cycle(own->edges, own->clear_states, own->open_states);
}

static bool has_flaw(const Pass *pass) {
    const SearchResult *result = pass->result;
    return pass->least_failure_cost != UNBOUNDED || result->unfinished || result->refusal ||
           result->doubt;
}

static void end_attempt(Proof *proof) {
    proof->earlier_branches += cover_branches(proof->cover);
    g_clear_pointer(&proof->cover, cover_free);
    Forgetting *forgetting = proof->plan.forgetting;
    bool is_complete = !proof->plan.is_scouting && !forgetting->was_wrong &&
                       !has_flaw(&proof->pass) && !may_go_on_for_ever(proof->pass.walkers);
    // The program may be sound only because first come is first served.
    if (!is_complete && !forgetting->was_wrong && proof->relaxation.has_chosen_order &&
        !pass_is_cut_off(&proof->pass))
        forgetting_keep(forgetting, SOURCE_CROWD_ORDER);
    if (forgetting_learn(forgetting)) {
        // Tasks that can be told apart have more subsets than places in one line.
        if (forgetting_keeps_items(forgetting))
            forgetting->kept[SOURCE_CROWD_ORDER] = forgetting->looked_at[SOURCE_CROWD_ORDER] = true;
        search_result_free(pass_end(&proof->pass));
        begin_attempt(proof);
        return;
    }
    proof->status = is_complete ? PROOF_COMPLETE : PROOF_ABANDONED;
    if (proof->plan.is_scouting)
        pass_make_witnesses(&proof->pass);
    if (proof->pass.result->failures->len > 0)
        proof->status = PROOF_REFUTED;
    g_clear_pointer(&proof->pass.walkers, walkers_free);
}

ProofStatus proof_advance(Proof *proof, uint64_t branches) {
    while (proof->status == PROOF_OPEN &&
           proof->earlier_branches + cover_branches(proof->cover) < branches)
        if (!cover_advance(proof->cover) || (!proof->plan.is_scouting && has_flaw(&proof->pass)))
            end_attempt(proof);
    return proof->status;
}
