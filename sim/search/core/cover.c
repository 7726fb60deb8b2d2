// A wave of waypoints is followed by all threads at once, while the visited states stay as they
// are. What it reached is then added in the wave's own order. Nothing here depends on the threads.
#include "search/core/cover.h"

#include "search/core/endless.h"
#include "search/core/frontier.h"

// Effort is counted in branches.
enum {
    // A waypoint with more than this goes to the back of its queue for the rest.
    BRANCHES_PER_TURN = 64,
    BYTES_PER_TURN = 1 << 22,
    // The cheapest states may never run out, so after a while dearer ones get a share.
    HEAD_START = 50000,
    CHEAPEST_PER_DEARER = 4,
    // After a failure: how long to look for other failures, and for a simpler one.
    GRACE_FOR_OTHERS = 50000,
    GRACE_FOR_SIMPLER = 2000000,
    // Every shard does the same until there is enough to deal out.
    WAYPOINTS_PER_SHARD = 16,
    MAX_SHARED_BRANCHES = 20000,
};

typedef struct Reached {
    Fingerprint fingerprint;
    Snapshot *snapshot; // NULL if the stretch only led to sightings
    uint32_t sighting_count;
    uint32_t pick_count;
} Reached;

// What following one waypoint gave.
typedef struct Turn {
    Haul haul;
    GArray *reached;
    GArray *picks; // of each of those in order, then of the stretch to resume with
    bool is_over;
} Turn;

typedef struct Cover {
    Tally *tally;
    Frontier frontier;
    GArray *wave;
    GArray *turns;
    atomic_uint first_runaway; // the turns after it do not count
    uint64_t dearer_branches;
    uint32_t dearer_waves;
} Cover;

static void add_picks(Turn *turn, const Walker *walker) {
    Picks picks = decisions_picks(&walker->decisions);
    g_array_append_vals(turn->picks, picks.at, picks.count);
}

// NULL if the walker's state is covered. What it has met lately will have been added before this.
static Snapshot *save_if_new(const Cover *cover, Walker *walker) {
    if (walker->spin.suspicion == SPIN_SUSPECTED)
        return walker_save(walker);
    Bounds bounds = walker_bounds(walker);
    if (visited_covers(cover->tally->visited, walker->fingerprint, bounds))
        return NULL;
    Fingerprint exact = fingerprint_with_bounds(walker->fingerprint, bounds);
    Fingerprint *met = &walker->met[exact.high % RECENTLY_MET];
    if (fingerprint_equals(*met, exact))
        return NULL;
    Snapshot *snapshot = walker_save(walker);
    walker_look_ahead(walker, snapshot);
    endless_look_ahead(walker, snapshot);
    if (snapshot->spin.suspicion != SPIN_SUSPECTED)
        *met = exact;
    return snapshot;
}

static void follow_stretch(const Cover *cover, Walker *walker, Turn *turn) {
    Arrival arrival = walker_go(walker);
    Reached reached = {.fingerprint = walker->fingerprint,
                       .sighting_count = haul_stretch(&turn->haul, walker, arrival),
                       .pick_count = walker->decisions.picks->len};
    if (arrival == ARRIVED) {
        reached.snapshot = save_if_new(cover, walker);
        turn->haul.coverage.rejoined += !reached.snapshot;
        haul_warnings(&turn->haul, walker);
    }
    if (reached.snapshot || reached.sighting_count > 0) {
        g_array_append_val(turn->reached, reached);
        add_picks(turn, walker);
    }
}

static void note_runaway(Cover *cover, uint32_t index) {
    unsigned first = atomic_load(&cover->first_runaway);
    while (index < first && !atomic_compare_exchange_weak(&cover->first_runaway, &first, index))
        continue;
}

static void take_turn(Walker *walker, uint32_t index, void *context) {
    Cover *cover = context;
    Waypoint *waypoint = &g_array_index(cover->wave, Waypoint, index);
    Turn *turn = &g_array_index(cover->turns, Turn, index);
    decisions_begin(&walker->decisions,
                    waypoint->resume ? trail_picks(waypoint->resume) : (Picks){0});
    uint64_t most_branches = CLAMP(BYTES_PER_TURN / waypoint->snapshot->size, 1, BRANCHES_PER_TURN);
    while (!turn->is_over && turn->haul.coverage.branches < most_branches &&
           index < atomic_load(&cover->first_runaway) && !tally_is_cut_off(cover->tally)) {
        walker_restore(walker, waypoint->snapshot);
        follow_stretch(cover, walker, turn);
        turn->is_over = !decisions_advance(&walker->decisions);
        if (turn->haul.ran_away)
            note_runaway(cover, index);
    }
    if (turn->is_over)
        g_clear_pointer(&waypoint->snapshot, g_free);
    else
        add_picks(turn, walker);
}

static void add_state(Cover *cover, const Reached *reached, const Trail *before, Picks picks) {
    Tally *tally = cover->tally;
    Waypoint waypoint = {.snapshot = reached->snapshot};
    bool may_spin = reached->snapshot->spin.suspicion == SPIN_SUSPECTED;
    if (!may_spin)
        waypoint.visit =
            visited_add(tally->visited, reached->fingerprint,
                        (Bounds){reached->snapshot->bounds, reached->snapshot->bound_count});
    if (!may_spin && !waypoint.visit) {
        tally->result->coverage.rejoined++;
        g_free(reached->snapshot);
        return;
    }
    tally->result->coverage.states++;
    waypoint.trail = visited_add_trail(tally->visited, before, picks);
    frontier_add(&cover->frontier, waypoint);
}

static void add_turn(Cover *cover, Waypoint waypoint, Turn *turn) {
    Tally *tally = cover->tally;
    uint32_t pick = 0;
    uint32_t sighting = 0;
    for (uint32_t i = 0; i < turn->reached->len; i++) {
        const Reached *reached = &g_array_index(turn->reached, Reached, i);
        Picks picks = {&g_array_index(turn->picks, Pick, pick), reached->pick_count};
        pick += reached->pick_count;
        for (uint32_t j = 0; j < reached->sighting_count; j++) {
            Sighting *kept =
                tally_sight(tally, &g_array_index(turn->haul.sightings, Sighting, sighting++));
            if (kept)
                kept->trail = visited_add_trail(tally->visited, waypoint.trail, picks);
        }
        if (reached->snapshot)
            add_state(cover, reached, waypoint.trail, picks);
    }
    tally_add(tally, &turn->haul);
    if (!turn->is_over) {
        Picks rest = {&g_array_index(turn->picks, Pick, pick), turn->picks->len - pick};
        waypoint.resume = visited_add_trail(tally->visited, NULL, rest);
        frontier_add(&cover->frontier, waypoint);
    }
}

static void drop_turn(Cover *cover, Waypoint waypoint, Turn *turn) {
    for (uint32_t i = 0; i < turn->reached->len; i++)
        g_free(g_array_index(turn->reached, Reached, i).snapshot);
    haul_clear(&turn->haul);
    g_free(waypoint.snapshot);
    tally_leave_unfinished(cover->tally, "it stops at a runaway");
}

static void turn_clear(void *turn) {
    g_array_unref(((Turn *)turn)->reached);
    g_array_unref(((Turn *)turn)->picks);
}

static void follow_wave(Cover *cover, uint32_t queue) {
    frontier_take(&cover->frontier, queue, g_array_set_size(cover->wave, 0));
    while (cover->turns->len < cover->wave->len) {
        Turn turn = {.reached = g_array_new(false, false, sizeof(Reached)),
                     .picks = g_array_sized_new(false, false, sizeof(Pick), 1)};
        g_array_append_val(cover->turns, turn);
    }
    crew_run(cover->tally->crew, cover->wave->len, take_turn, cover);
    for (uint32_t index = 0; index < cover->wave->len; index++) {
        Waypoint waypoint = g_array_index(cover->wave, Waypoint, index);
        Turn *turn = &g_array_index(cover->turns, Turn, index);
        if (index <= atomic_load(&cover->first_runaway))
            add_turn(cover, waypoint, turn);
        else
            drop_turn(cover, waypoint, turn);
        *turn = (Turn){.reached = g_array_set_size(turn->reached, 0),
                       .picks = g_array_set_size(turn->picks, 0)};
    }
    cover->tally->result->coverage.waiting = cover->frontier.count;
}

static bool has_failed(const Tally *tally) {
    return tally->least_failure_cost != UNBOUNDED && !tally->plan->options->all;
}

static bool has_looked_enough(Cover *cover) {
    Tally *tally = cover->tally;
    if (has_failed(tally) && tally->plan->until_is_free)
        return true;
    uint64_t since_failure = tally->result->coverage.branches - tally->branches_at_failure;
    if (!has_failed(tally) || since_failure < GRACE_FOR_OTHERS)
        return false;
    if (frontier_cost(&cover->frontier, 0) >= tally->least_failure_cost)
        tally_leave_unfinished(tally, "it stops soon after a failure; --all goes on");
    else if (since_failure >= GRACE_FOR_SIMPLER)
        tally_leave_unfinished(tally, "it gave up on finding a simpler failure; --all goes on");
    else
        return false;
    return true;
}

// Until then nothing may depend on the computer that the shard runs on.
static bool awaits_dealing(const Tally *tally) {
    return tally->plan->shard_count > 1 && !tally->dealt;
}

static uint32_t choose_queue(Cover *cover) {
    const Tally *tally = cover->tally;
    uint32_t dearer_count = cover->frontier.queues->len - 1;
    if (dearer_count == 0 || has_failed(tally))
        return 0;
    // The dearest have the least left to vary, so following them frees memory.
    if (cover->frontier.bytes > tally->plan->options->max_bytes / 4 && !awaits_dealing(tally))
        return dearer_count;
    if (tally->result->coverage.branches >
        HEAD_START + cover->dearer_branches * (CHEAPEST_PER_DEARER + 1))
        return 1 + cover->dearer_waves++ % dearer_count;
    return 0;
}

static bool is_ready_to_deal(const Cover *cover) {
    return frontier_length(&cover->frontier, 0) / WAYPOINTS_PER_SHARD >=
               cover->tally->plan->shard_count ||
           cover->tally->result->coverage.branches >= MAX_SHARED_BRANCHES;
}

void cover_space(Tally *tally) {
    Cover cover = {.tally = tally,
                   .wave = g_array_new(false, false, sizeof(Waypoint)),
                   .turns = g_array_new(false, false, sizeof(Turn)),
                   .first_runaway = UINT32_MAX};
    g_array_set_clear_func(cover.turns, turn_clear);
    frontier_init(&cover.frontier);
    const Snapshot *start = crew_leader(tally->crew)->start;
    frontier_add(&cover.frontier, (Waypoint){.snapshot = g_memdup2(start, start->size)});

    const Coverage *coverage = &tally->result->coverage;
    while (cover.frontier.count > 0 && tally_may_go_on(tally, cover.frontier.bytes) &&
           !has_looked_enough(&cover)) {
        if (awaits_dealing(tally) && is_ready_to_deal(&cover)) {
            frontier_keep_shard(&cover.frontier, tally->plan->options->shard,
                                tally->plan->shard_count);
            tally->dealt = true;
            tally->result->coverage.waiting = cover.frontier.count;
            continue;
        }
        uint32_t queue = choose_queue(&cover);
        uint64_t branches_before = coverage->branches;
        follow_wave(&cover, queue);
        cover.dearer_branches += queue > 0 ? coverage->branches - branches_before : 0;
    }
    frontier_clear(&cover.frontier);
    g_array_unref(cover.wave);
    g_array_unref(cover.turns);
}
