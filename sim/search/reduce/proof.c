#include "search/reduce/proof.h"

#include "search/core/cover.h"
#include "search/reduce/cycles.h"

struct Proof {
    SearchOptions options;
    Relaxation relaxation;
    Plan plan;
    Pass pass;
    Cover *cover;        // NULL once it is settled
    bool durations_vary; // in the plain run
    ProofStatus status;
    uint32_t scouts_sent;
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

static bool may_see_timeouts_fire(const Scenario *scenario) {
    Expectations expectations = scenario->explore.expectations;
    for (uint32_t i = 0; i < expectations.count; i++)
        if (expectations.at[i].kind == EXPECT_ORDER || expectations.at[i].kind == EXPECT_WHENEVER)
            return true;
    return program_mentions(&scenario->program, "cancelling") ||
           program_mentions(&scenario->program, "expired");
}

// MicroPython awaits by iterating.
static bool has_awaitable_classes(const Program *program) {
    for (FunctionId id = 1; id < program->function_count; id++)
        if (g_str_has_suffix(program_text(program, program->functions[id].name), "__await__") ||
            g_str_has_suffix(program_text(program, program->functions[id].name), "__iter__"))
            return true;
    return false;
}

static void begin_attempt(Proof *proof) {
    const Forgetting *forgetting = proof->plan.forgetting;
    if (proof->relaxation.blindness.locals)
        order_blindness_clear(&proof->relaxation.blindness);
    proof->relaxation.blindness =
        order_blindness_find(forgetting->code, forgetting->dead_locals, forgets_order(forgetting));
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
    const Program *program = &exact->plan->scenario->program;
    proof->relaxation.has_awaitable_classes = has_awaitable_classes(program);
    proof->relaxation.resolves_futures =
        program_mentions(program, "set_result") || program_mentions(program, "set_exception");
    proof->relaxation.may_hasten_timeouts = !may_see_timeouts_fire(exact->plan->scenario);
    Forgetting *forgetting = proof->plan.forgetting = forgetting_new(proof->plan.code);
    forgetting_begin(forgetting, true);
    walkers_own(exact->walkers)->has_varied_duration = false;
    proof->relaxation.families =
        families_find(walkers_own(exact->walkers),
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

static bool has_crowd(const Proof *proof) {
    return proof->relaxation.families->len > 0;
}

bool proof_begin_scouting(Proof *proof, const Plan *exact) {
    // Two picks are enough for a timer and an event, and not for every set of timers that tie.
    // With the shortest durations, like tasks all come to each place at once.
    static const struct {
        uint32_t most_picks;
        uint32_t ruled_out;
    } scouts[] = {{2, 0}, {2, SUBTLE_DURATION}, {3, 0}, {4, 0}};
    if (!has_crowd(proof) || proof->scouts_sent == G_N_ELEMENTS(scouts))
        return false;
    search_result_free(pass_end(&proof->pass));
    proof->plan.is_scouting = true;
    proof->plan.most_picks = scouts[proof->scouts_sent].most_picks;
    proof->plan.ruled_out = scouts[proof->scouts_sent++].ruled_out;
    proof->plan.guesses_times = exact->guesses_times;
    proof->status = PROOF_OPEN;
    proof->earlier_branches = 0;
    begin_attempt(proof);
    return true;
}

ProofProspect proof_prospect(const Proof *proof) {
    if (proof->scouts_sent > 1)
        return PROSPECT_FAIR;
    if (!proof->durations_vary && !proof->plan.scenario->explore.ties)
        return PROSPECT_HOPELESS;
    if (!has_crowd(proof))
        return PROSPECT_POOR;
    return proof->durations_vary && !forgetting_keeps_items(proof->plan.forgetting) ? PROSPECT_GOOD
                                                                                    : PROSPECT_FAIR;
}

SearchResult *proof_result(const Proof *proof) {
    return proof->pass.result;
}

static bool has_open_warnings(const Walkers *walkers) {
    for (uint32_t i = 0; i < walkers_count(walkers); i++)
        if (walkers_at(walkers, i)->relaxed->open_warnings->len > 0)
            return true;
    return false;
}

static void warn_of_all_that_was_open(const Pass *pass) {
    for (uint32_t i = 0; i < walkers_count(pass->walkers); i++) {
        GArray *open = walkers_at(pass->walkers, i)->relaxed->open_warnings;
        for (uint32_t j = 0; j < open->len; j++)
            warnings_add(pass->result->warnings, &g_array_index(open, Warning, j));
    }
}

static bool may_fail_for_ever(const Pass *pass) {
    const Walkers *walkers = pass->walkers;
    Relaxed *own = walkers_own(walkers)->relaxed;
    for (uint32_t i = 1; i < walkers_count(walkers); i++) {
        const Relaxed *other = walkers_at(walkers, i)->relaxed;
        g_array_append_vals(own->edges, other->edges->data, other->edges->len);
        g_array_append_vals(own->clear_states, other->clear_states->data, other->clear_states->len);
        g_array_append_vals(own->open_states, other->open_states->data, other->open_states->len);
    }
    if (has_open_warnings(walkers) && has_any_cycle(own->edges))
        warn_of_all_that_was_open(pass);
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
                       !has_flaw(&proof->pass) && !may_fail_for_ever(&proof->pass);
    if (!is_complete && !forgetting->was_wrong && !pass_is_cut_off(&proof->pass))
        forgetting_keep_guessed(forgetting);
    if (forgetting_learn(forgetting)) {
        // Tasks that can be told apart have more subsets than places in one line.
        if (forgetting_keeps_items(forgetting)) {
            forgetting->kept[SOURCE_CROWD_ORDER] = true;
            forgetting->looked_at[SOURCE_CROWD_ORDER] = true;
        }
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
