// Only the exact search is sure to give an answer, and a small one gives the simplest failure. The
// others join in as it grows. All shares are counted in branches, so that no result depends on the
// computer or the threads.
#include "search/reduce/strategy.h"

#include "search/core/cover.h"
#include "search/core/sample.h"
#include "search/reduce/proof.h"

enum {
    STATES_BEFORE_FORGETTING = 200,
    BRANCHES_BEFORE_PROOF = 100,
    BRANCHES_BEFORE_SCOUTING = 5000,
    BRANCHES_BEFORE_PROBES = 10000,
    // For each branch of the exact search, a promising proof takes this many, and probes the
    // inverse.
    SHARE = 8,
    // The inverse for probes that have long found nothing. A hopeless proof has a quarter of it.
    SMALLEST_SHARE = 64,
    // An exact search that has gone on so long may well never end.
    LONG_SEARCH_BRANCHES = 200000,
    FIRST_PROBE_BRANCHES = 5000,
    // Probes have as much as the exact search for this long after a relaxed run has failed.
    BRANCHES_TO_FIND_FAILURE = 200000,
    // How long to look for the warnings that a complete proof says may come.
    BRANCHES_TO_CONFIRM = 20000,
};

typedef struct Strategy {
    Pass *pass;
    Cover *exact;
    Proof *proof;
    ProofStatus status;
    uint64_t proved_at; // the exact search's branches by then
    bool is_scouting;
    Sample *probes;
    uint64_t probe_branches;
} Strategy;

static bool has_all(const GArray *found, const GArray *possible) {
    for (uint32_t i = 0; i < possible->len; i++)
        if (!warnings_have(found, &g_array_index(possible, Warning, i)))
            return false;
    return true;
}

static bool has_failed(const Strategy *strategy) {
    return strategy->pass->least_failure_cost != UNBOUNDED;
}

static uint64_t share_of_proof(const Strategy *strategy, uint64_t branches) {
    switch (proof_prospect(strategy->proof)) {
    case PROSPECT_GOOD:
        return branches * SHARE;
    case PROSPECT_FAIR:
        return branches;
    case PROSPECT_POOR:
        return branches < BRANCHES_BEFORE_PROBES
                   ? 0
                   : branches / (branches < LONG_SEARCH_BRANCHES ? 2 * SHARE : 2);
    default:
        return branches < BRANCHES_BEFORE_PROBES ? 0 : branches / (4 * (uint64_t)SMALLEST_SHARE);
    }
}

static void advance_proof(Strategy *strategy, uint64_t branches) {
    const Plan *plan = strategy->pass->plan;
    bool is_eager = plan->options->reduction != REDUCE_AS_NEEDED;
    if (strategy->status == PROOF_ABANDONED && branches >= BRANCHES_BEFORE_SCOUTING &&
        proof_begin_scouting(strategy->proof, plan)) {
        strategy->is_scouting = true;
        strategy->status = PROOF_OPEN;
    }
    if (strategy->status != PROOF_OPEN || (branches < BRANCHES_BEFORE_PROOF && !is_eager) ||
        !proof_is_possible(plan))
        return;
    if (!strategy->proof)
        strategy->proof = proof_new(strategy->pass);
    strategy->status = proof_advance(strategy->proof, is_eager || branches == UINT64_MAX
                                                          ? UINT64_MAX
                                                          : share_of_proof(strategy, branches));
    strategy->proved_at = cover_branches(strategy->exact);
}

static void advance_probes(Strategy *strategy, uint64_t branches) {
    bool is_eager = strategy->pass->plan->options->reduction != REDUCE_AS_NEEDED;
    // A proof needs the plain run too, of which more is asked than of any other.
    uint64_t start =
        strategy->status == PROOF_OPEN ? LONG_SEARCH_BRANCHES / 2 : BRANCHES_BEFORE_PROBES;
    if (!strategy->probes && (branches >= start || is_eager || strategy->status == PROOF_COMPLETE))
        strategy->probes = probes_new(strategy->pass);
    bool has_lead = !strategy->is_scouting && strategy->status != PROOF_OPEN &&
                    branches < strategy->proved_at + BRANCHES_TO_FIND_FAILURE;
    uint64_t share = has_lead
                         ? branches
                         : MIN(branches / SHARE, FIRST_PROBE_BRANCHES + branches / SMALLEST_SHARE);
    while (strategy->probes && strategy->probe_branches < share && !has_failed(strategy) &&
           !pass_is_cut_off(strategy->pass))
        strategy->probe_branches = probes_advance(strategy->probes);
}

static bool is_proved(const Strategy *strategy) {
    const SearchResult *result = strategy->pass->result;
    return strategy->status == PROOF_COMPLETE && !has_failed(strategy) && !result->refusal;
}

static bool has_confirmed_warnings(const Strategy *strategy, uint64_t branches) {
    const SearchResult *found = strategy->pass->result;
    const SearchResult *possible = proof_result(strategy->proof);
    return branches >= strategy->proved_at + BRANCHES_TO_CONFIRM ||
           (has_all(found->warnings, possible->warnings) &&
            has_all(found->uncaught, possible->uncaught));
}

static void accept_proof(const Strategy *strategy) {
    SearchResult *result = strategy->pass->result;
    g_clear_pointer(&result->unfinished, g_free);
    coverage_add(&result->coverage, &proof_result(strategy->proof)->coverage);
    result->coverage.waiting = 0;
    result->holds_if_relaxed = true;
    strategy->pass->is_proved = true;
    result->holds_past_until = strategy->pass->plan->until_ns != NO_TIME;
}

static void swap_arrays(GArray **left, GArray **right) {
    GArray *first = *left;
    *left = *right;
    *right = first;
}

static void accept_refutation(const Strategy *strategy) {
    SearchResult *result = strategy->pass->result;
    SearchResult *scouted = proof_result(strategy->proof);
    swap_arrays(&result->failures, &scouted->failures);
    coverage_add(&result->coverage, &scouted->coverage);
    result->failed_in_probe = true;
    pass_leave_unfinished(strategy->pass, "it stops soon after a failure; --all goes on");
}

static void prove_only(Strategy *strategy) {
    SearchResult *result = strategy->pass->result;
    advance_proof(strategy, UINT64_MAX);
    if (strategy->status != PROOF_COMPLETE) {
        pass_leave_unfinished(strategy->pass, "a relaxed run fails or gives up");
        return;
    }
    accept_proof(strategy);
    swap_arrays(&result->warnings, &proof_result(strategy->proof)->warnings);
    swap_arrays(&result->uncaught, &proof_result(strategy->proof)->uncaught);
}

// It costs a new start, and a small search is better off with the values that it has.
static void forget_if_needed(const Pass *pass) {
    Forgetting *forgetting = pass->plan->forgetting;
    if (forgetting->could_help && pass->result->coverage.states >= STATES_BEFORE_FORGETTING &&
        pass->least_failure_cost == UNBOUNDED && !pass->dealt) {
        forgetting_ask(forgetting);
    }
}

static void take_turns(Strategy *strategy) {
    Pass *pass = strategy->pass;
    const Plan *plan = pass->plan;
    bool reduces = plan->options->reduction != REDUCE_NOTHING && !plan->options->all;
    bool has_helpers =
        reduces && plan->options->shard_count == 1 && !plan->ruled_out && !plan->until_is_free;
    while (cover_advance(strategy->exact)) {
        uint64_t branches = cover_branches(strategy->exact);
        if ((plan->anchored || plan->guesses_times) && !plan->forgetting->was_wrong)
            pass_confirm_failures(pass);
        if (reduces)
            forget_if_needed(pass);
        bool is_going_on = pass->result->coverage.waiting > 0 && !plan->forgetting->was_wrong &&
                           !pass->result->refusal;
        if (!has_helpers || !is_going_on || has_failed(strategy))
            continue;
        advance_proof(strategy, branches);
        if (strategy->status == PROOF_REFUTED) {
            accept_refutation(strategy);
            break;
        }
        advance_probes(strategy, branches);
        if (is_proved(strategy) && has_confirmed_warnings(strategy, branches))
            break;
    }
    if (is_proved(strategy) && pass->result->coverage.waiting > 0)
        accept_proof(strategy);
}

void strategy_cover(Pass *pass) {
    Strategy strategy = {.pass = pass, .exact = cover_new(pass)};
    if (pass->plan->options->reduction == REDUCE_RELAXED_ONLY)
        prove_only(&strategy);
    else
        take_turns(&strategy);
    cover_free(strategy.exact);
    g_clear_pointer(&strategy.proof, proof_free);
    g_free(strategy.probes);
}
