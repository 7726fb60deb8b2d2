#include "search/core/endless.h"

#include "check/endless.h"
#include "vm/core/memory/vector.h"

enum {
    MAX_TRANSITIONS = 100000,
    // A run that counts never comes back to a state. If its loops have no end in sight, this many
    // waits stand for a lap.
    WAITS_IN_COUNTING_LAP = 256,
    // Most runs end sooner, and that is quicker to see than what they have open on the way.
    WAITS_BEFORE_ASKING = 64,
};

static void add_open_expectations(Walker *walker) {
    uint32_t count;
    const Failure *failures = checker_failures(walker->machine, &count);
    for (uint32_t i = 0; i < count; i++)
        if (failures[i].kind == FAILURE_EXPECTATION)
            walker_note_open(walker, &(Warning){.hazard = HAZARD_COUNT,
                                                .site = UINT32_MAX - failures[i].index,
                                                .is_forbidden = true});
}

// Ends a run that has gone a lap, and returns what it leaves open for ever, or NULL for nothing.
static GArray *end_lap(Walker *walker) {
    walker->is_stopping = true;
    machine_end(walker->machine, OUTCOME_RUNNING, "%s", "");
    checker_finish(walker->checker, walker->machine);
    add_open_expectations(walker);
    walker->is_stopping = false;
    return g_steal_pointer(&walker->at_stop);
}

GArray *endless_open_questions(Walker *walker) {
    endless_begin_last_lap(walker->machine);
    return end_lap(walker);
}

static void keep_those_still_open(Walker *walker, GArray *open) {
    g_autofree Snapshot *here = walker_save(walker);
    g_autoptr(GArray) still = endless_open_questions(walker);
    for (uint32_t i = open->len; i-- > 0;)
        if (!still || !warnings_have(still, &g_array_index(open, Warning, i)))
            g_array_remove_index(open, i);
    walker_restore(walker, here);
}

// Goes on to the next idle wait with nothing more from outside. False if the run ends or fails.
static bool go_to_idle(Walker *walker, uint32_t *transitions) {
    do {
        decisions_begin(&walker->decisions, (Picks){0});
        if (++*transitions > MAX_TRANSITIONS || walker_go(walker) != ARRIVED)
            return false;
    } while (walker->course.phase != WALKER_IDLE);
    return true;
}

// Follows the run until it goes round, and returns how many waits a lap has. It gives up, with 0,
// if the run ends, or once nothing is left of `open`, which may be NULL.
static uint32_t find_lap(Walker *walker, GArray *open, uint32_t *transitions) {
    const Plan *plan = walker->plan;
    Fingerprint mark = {0};
    for (uint32_t waits = 1, marked_at = 0; go_to_idle(walker, transitions); waits++) {
        Fingerprint state = fingerprint_with_bounds(walker->fingerprint, walker_bounds(walker));
        if (open && fingerprint_equals(walker->harmless[state.high % RECENTLY_MET], state))
            return 0;
        if (open)
            g_array_append_val(walker->passed, state);
        if (open && waits > WAITS_BEFORE_ASKING)
            keep_those_still_open(walker, open);
        if (open && open->len == 0)
            return 0;
        if (marked_at && fingerprint_equals(mark, state))
            return waits - marked_at;
        if (waits & (waits - 1))
            continue;
        // It may come back to a state once its counts and old readings are forgotten.
        if (open && waits >= WAITS_IN_COUNTING_LAP && plan->forgetting->could_help &&
            plan->options->reduction != REDUCE_NOTHING) {
            forgetting_ask(plan->forgetting);
            return 0;
        }
        if (waits >= WAITS_IN_COUNTING_LAP && program_goes_round(walker->machine))
            return waits;
        mark = state;
        marked_at = waits;
    }
    return 0;
}

// Unknown work may take any time, but not for ever: a lap in which it never ends shows nothing.
static bool has_timer_from_before(const Machine *machine, uint32_t timers_made) {
    const Timer *timers = vector_items(machine, machine->state.timers, sizeof(Timer));
    for (uint32_t i = 0; i < vector_length(machine, machine->state.timers); i++)
        if (timers[i].order <= timers_made && timers[i].deadline != NEVER)
            return true;
    return false;
}

// Leaves the walker at the end of a lap, or returns false.
static bool go_round(Walker *walker, GArray *open, uint32_t *transitions) {
    uint32_t waits = find_lap(walker, open, transitions);
    if (!waits)
        return false;
    uint32_t timers_made = walker->machine->state.timers_made;
    endless_begin_last_lap(walker->machine);
    while (waits-- > 0)
        if (!go_to_idle(walker, transitions))
            return false;
    return !has_timer_from_before(walker->machine, timers_made);
}

bool endless_retrace(Walker *walker) {
    return go_round(walker, NULL, &(uint32_t){0});
}

// Leaves out what is settled already, and returns a digest of the rest.
static size_t keep_unsettled(const Walker *walker, GArray *open) {
    size_t digest = 0;
    for (uint32_t i = open->len; i-- > 0;) {
        gpointer identity = warning_identity(&g_array_index(open, Warning, i));
        if (g_hash_table_contains(walker->warned, identity) ||
            g_hash_table_contains(walker->given_up, identity))
            g_array_remove_index(open, i);
        else
            digest = digest * 31 + GPOINTER_TO_SIZE(identity) + 1;
    }
    return digest;
}

static void give_up(Walker *walker, const GArray *open) {
    for (uint32_t i = 0; i < open->len; i++)
        g_hash_table_add(walker->given_up, warning_identity(&g_array_index(open, Warning, i)));
}

static bool judge_lap(Walker *walker) {
    g_autoptr(GArray) standing = end_lap(walker);
    bool fails = false;
    for (uint32_t i = 0; standing && i < standing->len; i++) {
        const Warning *warning = &g_array_index(standing, Warning, i);
        fails |= warning->is_forbidden;
        if (!warning->is_forbidden)
            walker_warn(walker, warning->hazard, warning->site, warning->message);
    }
    return fails;
}

bool endless_look_ahead(Walker *walker, Snapshot *snapshot) {
    const Plan *plan = walker->plan;
    size_t followed = walker->decisions.picks->len == 0 ? snapshot->followed_hazards : 0;
    snapshot->followed_hazards = followed;
    if (snapshot->course.phase != WALKER_IDLE || plan->until_ns != NO_TIME || plan->options->all)
        return false;
    g_autoptr(GArray) open = endless_open_questions(walker);
    snapshot->followed_hazards = open ? keep_unsettled(walker, open) : 0;
    if (snapshot->followed_hazards == 0 || snapshot->followed_hazards == followed)
        return false;
    walker_restore(walker, snapshot);
    walker_begin_looking_ahead(walker);
    uint32_t transitions = 0;
    g_array_set_size(walker->passed, 0);
    bool is_endless = go_round(walker, open, &transitions);
    walker_end_looking_ahead(walker);
    if (transitions > MAX_TRANSITIONS)
        give_up(walker, open);
    bool fails = is_endless && judge_lap(walker);
    // Another run that comes to one of these states has nothing more to show.
    for (uint32_t i = 0; !fails && open->len > 0 && i < walker->passed->len; i++) {
        Fingerprint state = g_array_index(walker->passed, Fingerprint, i);
        walker->harmless[state.high % RECENTLY_MET] = state;
    }
    return fails;
}
