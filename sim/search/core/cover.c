// A wave of open states is followed by all threads at once, while the visited states stay as they
// are. What it reached is then added in the wave's own order. Nothing here depends on the threads.
#include "search/core/cover.h"

#include "search/core/endless.h"
#include "search/core/frontier.h"
#include "search/reduce/relaxed.h"

// Effort is counted in branches.
enum {
    // An open state with more than this goes to the back of its queue for the rest.
    BRANCHES_PER_EXPANSION = 64,
    BYTES_PER_EXPANSION = 1 << 22,
    // The cheapest states may never run out, so after a while dearer ones get a share.
    HEAD_START = 50000,
    CHEAPEST_PER_DEARER = 4,
    // After a failure: how long to look for other failures, and for a simpler one.
    GRACE_FOR_OTHERS = 50000,
    GRACE_FOR_SIMPLER = 2000000,
    // Every shard does the same until there is enough to deal out.
    STATES_PER_SHARD = 16,
    MAX_SHARED_BRANCHES = 20000,
    GRACE_OF_A_SCOUT = 5000,
    SMALLEST_WAVE = 8,
    BRANCHES_PER_STATE_OF_A_WAVE = 128,
};

typedef struct Reached {
    Fingerprint fingerprint;
    Snapshot *snapshot; // NULL if the transition only led to candidates
    uint32_t candidate_count;
    uint32_t pick_count;
} Reached;

// What following one open state gave.
typedef struct Expansion {
    Observations observations;
    GArray *reached;
    GArray *picks; // of each of those in order, then of the transition to resume with
    bool is_over;
} Expansion;

struct Cover {
    Pass *pass;
    Frontier frontier;
    GArray *wave;
    GArray *expansions;
    atomic_uint first_runaway; // the expansions after it do not count
    uint64_t branches;
    uint64_t dearer_branches;
    uint32_t dearer_waves;
};

static void add_picks(Expansion *expansion, const Walker *walker) {
    Picks picks = decisions_picks(&walker->decisions);
    g_array_append_vals(expansion->picks, picks.at, picks.count);
}

// NULL if the walker's state is covered. What it has met lately will have been added before this.
static Snapshot *save_if_new(const Cover *cover, Walker *walker, bool *fails_for_ever) {
    if (walker->spin.status == SPIN_SUSPECTED)
        return walker_save(walker);
    Bounds bounds = walker_bounds(walker);
    if (visited_covers(cover->pass->visited, walker->fingerprint, bounds))
        return NULL;
    Fingerprint exact = fingerprint_with_bounds(walker->fingerprint, bounds);
    Fingerprint *met = &walker->met[exact.high % RECENTLY_MET];
    if (fingerprint_equals(*met, exact))
        return NULL;
    Snapshot *snapshot = walker_save(walker);
    if (walker->relaxed) {
        relaxed_note_new_state(walker);
    } else if (!walker->plan->is_scouting) {
        walker_look_ahead(walker, snapshot);
        *fails_for_ever = endless_look_ahead(walker, snapshot);
    }
    if (snapshot->spin.status != SPIN_SUSPECTED)
        *met = exact;
    return snapshot;
}

static void follow_transition(const Cover *cover, Walker *walker, Expansion *expansion) {
    Arrival arrival = walker_go(walker);
    Reached reached = {.fingerprint = walker->fingerprint,
                       .candidate_count =
                           observe_transition(&expansion->observations, walker, arrival),
                       .pick_count = walker->decisions.picks->len};
    if (arrival == ARRIVED) {
        bool fails_for_ever = false;
        reached.snapshot = save_if_new(cover, walker, &fails_for_ever);
        if (fails_for_ever)
            reached.candidate_count += observe_failures(&expansion->observations, walker);
        expansion->observations.coverage.rejoined += !reached.snapshot;
        observe_warnings(&expansion->observations, walker);
    }
    if (reached.snapshot || reached.candidate_count > 0) {
        g_array_append_val(expansion->reached, reached);
        add_picks(expansion, walker);
    }
}

static void note_runaway(Cover *cover, uint32_t index) {
    unsigned first = atomic_load(&cover->first_runaway);
    while (index < first && !atomic_compare_exchange_weak(&cover->first_runaway, &first, index))
        continue;
}

static void expand(Walker *walker, uint32_t index, void *context) {
    Cover *cover = context;
    OpenState *state = &g_array_index(cover->wave, OpenState, index);
    Expansion *expansion = &g_array_index(cover->expansions, Expansion, index);
    decisions_begin(&walker->decisions, state->resume ? trail_picks(state->resume) : (Picks){0});
    uint64_t most_branches =
        CLAMP(BYTES_PER_EXPANSION / state->snapshot->size, 1, BRANCHES_PER_EXPANSION);
    while (!expansion->is_over && expansion->observations.coverage.branches < most_branches &&
           index < atomic_load(&cover->first_runaway) && !pass_is_cut_off(cover->pass)) {
        walker_restore(walker, state->snapshot);
        follow_transition(cover, walker, expansion);
        expansion->is_over = !decisions_advance(
            &walker->decisions, walker->plan->is_scouting ? walker->plan->most_picks : UINT32_MAX);
        if (expansion->observations.ran_away)
            note_runaway(cover, index);
    }
    if (expansion->is_over)
        g_clear_pointer(&state->snapshot, g_free);
    else
        add_picks(expansion, walker);
}

static void add_state(Cover *cover, const Reached *reached, const Trail *before, Picks picks) {
    Pass *pass = cover->pass;
    OpenState state = {.snapshot = reached->snapshot};
    bool may_spin = reached->snapshot->spin.status == SPIN_SUSPECTED;
    if (!may_spin)
        state.visit = visited_add(pass->visited, reached->fingerprint,
                                  snapshot_bounds(walkers_own(pass->walkers), reached->snapshot));
    if (!may_spin && !state.visit) {
        pass->result->coverage.rejoined++;
        g_free(reached->snapshot);
        return;
    }
    pass->result->coverage.states++;
    state.trail = visited_add_trail(pass->visited, before, picks);
    frontier_add(&cover->frontier, state);
}

static void add_expansion(Cover *cover, OpenState state, Expansion *expansion) {
    Pass *pass = cover->pass;
    uint32_t pick = 0;
    uint32_t candidate = 0;
    for (uint32_t i = 0; i < expansion->reached->len; i++) {
        const Reached *reached = &g_array_index(expansion->reached, Reached, i);
        Picks picks = {&g_array_index(expansion->picks, Pick, pick), reached->pick_count};
        pick += reached->pick_count;
        for (uint32_t j = 0; j < reached->candidate_count; j++) {
            Candidate *kept = pass_add_candidate(
                pass, &g_array_index(expansion->observations.candidates, Candidate, candidate++));
            if (kept)
                kept->trail = visited_add_trail(pass->visited, state.trail, picks);
        }
        if (reached->snapshot)
            add_state(cover, reached, state.trail, picks);
    }
    pass_add(pass, &expansion->observations);
    if (!expansion->is_over) {
        Picks rest = {&g_array_index(expansion->picks, Pick, pick), expansion->picks->len - pick};
        state.resume = visited_add_trail(pass->visited, NULL, rest);
        frontier_add(&cover->frontier, state);
    }
}

static void drop_expansion(Cover *cover, OpenState state, Expansion *expansion) {
    for (uint32_t i = 0; i < expansion->reached->len; i++)
        g_free(g_array_index(expansion->reached, Reached, i).snapshot);
    observations_clear(&expansion->observations);
    g_free(state.snapshot);
    pass_leave_unfinished(cover->pass, "it stops at a runaway");
}

static void expansion_clear(void *expansion) {
    g_array_unref(((Expansion *)expansion)->reached);
    g_array_unref(((Expansion *)expansion)->picks);
}

// Until then nothing may depend on the computer that the shard runs on.
static bool awaits_dealing(const Pass *pass) {
    return pass->plan->shard_count > 1 && !pass->dealt;
}

// Waves grow with the search, so that whatever takes turns with it gets its share early. All that
// one reaches must fit in memory at once.
static uint64_t wave_length(const Cover *cover) {
    uint64_t length = MAX(cover->branches / BRANCHES_PER_STATE_OF_A_WAVE, SMALLEST_WAVE);
    uint64_t state_bytes = cover->frontier.bytes / cover->frontier.count;
    uint64_t reached_bytes =
        MIN(state_bytes * BRANCHES_PER_EXPANSION, MAX(state_bytes, BYTES_PER_EXPANSION));
    return awaits_dealing(cover->pass)
               ? length
               : CLAMP(cover->pass->plan->options->max_bytes / reached_bytes, 1, length);
}

static void follow_wave(Cover *cover, uint32_t queue) {
    frontier_take(&cover->frontier, queue, wave_length(cover), g_array_set_size(cover->wave, 0));
    while (cover->expansions->len < cover->wave->len) {
        Expansion expansion = {.reached = g_array_new(false, false, sizeof(Reached)),
                               .picks = g_array_sized_new(false, false, sizeof(Pick), 1)};
        g_array_append_val(cover->expansions, expansion);
    }
    walkers_run(cover->pass->walkers, cover->wave->len, expand, cover);
    for (uint32_t index = 0; index < cover->wave->len; index++) {
        OpenState state = g_array_index(cover->wave, OpenState, index);
        Expansion *expansion = &g_array_index(cover->expansions, Expansion, index);
        if (index <= atomic_load(&cover->first_runaway))
            add_expansion(cover, state, expansion);
        else
            drop_expansion(cover, state, expansion);
        *expansion = (Expansion){.reached = g_array_set_size(expansion->reached, 0),
                                 .picks = g_array_set_size(expansion->picks, 0)};
    }
    cover->pass->result->coverage.waiting = cover->frontier.count;
}

static bool has_failed(const Pass *pass) {
    return pass->least_failure_cost != UNBOUNDED && !pass->plan->options->all;
}

static bool has_looked_enough(Cover *cover) {
    Pass *pass = cover->pass;
    if (has_failed(pass) && pass->plan->until_is_free)
        return true;
    uint64_t since_failure = pass->result->coverage.branches - pass->branches_at_failure;
    if (!has_failed(pass) ||
        since_failure < (pass->plan->is_scouting ? GRACE_OF_A_SCOUT : GRACE_FOR_OTHERS))
        return false;
    if (frontier_cost(&cover->frontier, 0) >= pass->least_failure_cost)
        pass_leave_unfinished(pass, "it stops soon after a failure; --all goes on");
    else if (since_failure >= GRACE_FOR_SIMPLER || pass->result->failed_in_probe ||
             pass->plan->is_scouting)
        pass_leave_unfinished(pass, "it gave up on finding a simpler failure; --all goes on");
    else
        return false;
    return true;
}

static uint32_t choose_queue(Cover *cover) {
    const Pass *pass = cover->pass;
    uint32_t dearer_count = cover->frontier.queues->len - 1;
    if (dearer_count == 0 || has_failed(pass))
        return 0;
    // The dearest have the least left to vary, so following them frees memory.
    if (cover->frontier.bytes > pass->plan->options->max_bytes / 4 && !awaits_dealing(pass))
        return dearer_count;
    if (cover->branches > HEAD_START + cover->dearer_branches * (CHEAPEST_PER_DEARER + 1))
        return 1 + cover->dearer_waves++ % dearer_count;
    return 0;
}

static bool is_ready_to_deal(const Cover *cover) {
    return frontier_length(&cover->frontier, 0) / STATES_PER_SHARD >=
               cover->pass->plan->shard_count ||
           cover->branches >= MAX_SHARED_BRANCHES;
}

Cover *cover_new(Pass *pass) {
    Cover *cover = g_new(Cover, 1);
    *cover = (Cover){.pass = pass,
                     .wave = g_array_new(false, false, sizeof(OpenState)),
                     .expansions = g_array_new(false, false, sizeof(Expansion)),
                     .first_runaway = UINT32_MAX};
    g_array_set_clear_func(cover->expansions, expansion_clear);
    frontier_init(&cover->frontier);
    const Snapshot *start = walkers_own(pass->walkers)->start;
    frontier_add(&cover->frontier, (OpenState){.snapshot = g_memdup2(start, start->size)});
    return cover;
}

void cover_free(Cover *cover) {
    frontier_clear(&cover->frontier);
    g_array_unref(cover->wave);
    g_array_unref(cover->expansions);
    g_free(cover);
}

uint64_t cover_branches(const Cover *cover) {
    return cover->branches;
}

bool cover_advance(Cover *cover) {
    Pass *pass = cover->pass;
    if (cover->frontier.count == 0 || !pass_may_go_on(pass, cover->frontier.bytes) ||
        has_looked_enough(cover))
        return false;
    if (awaits_dealing(pass) && is_ready_to_deal(cover)) {
        frontier_keep_shard(&cover->frontier, pass->plan->options->shard, pass->plan->shard_count);
        pass->dealt = true;
        pass->result->coverage.waiting = cover->frontier.count;
        return true;
    }
    uint32_t queue = choose_queue(cover);
    uint64_t before = pass->result->coverage.branches;
    follow_wave(cover, queue);
    uint64_t added = pass->result->coverage.branches - before;
    cover->branches += added;
    cover->dearer_branches += queue > 0 ? added : 0;
    return true;
}
