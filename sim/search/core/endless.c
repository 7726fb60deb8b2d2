#include "search/core/endless.h"

enum {
    MAX_TRANSITIONS = 100000
};

static bool holds(const GArray *warnings, const Warning *wanted) {
    for (uint32_t i = 0; i < warnings->len; i++)
        if (warning_identity(&g_array_index(warnings, Warning, i)) == warning_identity(wanted))
            return true;
    return false;
}

// The hazards that the run would have if it were stopped here, or NULL for none. It ends the run.
static GArray *hazards_if_stopped(Walker *walker) {
    walker->is_stopping = true;
    machine_end(walker->machine, OUTCOME_RUNNING, "it is looked at as if it were stopped");
    walker->is_stopping = false;
    return g_steal_pointer(&walker->at_stop);
}

static void keep_those_still_open(Walker *walker, GArray *open) {
    g_autofree Snapshot *here = walker_save(walker);
    g_autoptr(GArray) still = hazards_if_stopped(walker);
    for (uint32_t i = open->len; i-- > 0;)
        if (!still || !holds(still, &g_array_index(open, Warning, i)))
            g_array_remove_index(open, i);
    walker_restore(walker, here);
}

// Whether the run comes back to a state, with what is left in `open` having been so all the way.
static bool comes_round(Walker *walker, GArray *open) {
    Spin watch = {0};
    for (uint32_t i = 0; i < MAX_TRANSITIONS && open->len > 0; i++) {
        decisions_begin(&walker->decisions, (Picks){0});
        if (walker_go(walker) != ARRIVED)
            return false;
        if (walker->course.phase != WALKER_IDLE)
            continue;
        Fingerprint state = fingerprint_with_bounds(walker->fingerprint, walker_bounds(walker));
        keep_those_still_open(walker, open);
        if (spin_has_come_round(&watch, state))
            return true;
    }
    // It counts, or the like, and following it again would be no use.
    for (uint32_t i = 0; i < open->len; i++)
        g_hash_table_add(walker->given_up, warning_identity(&g_array_index(open, Warning, i)));
    return false;
}

static void report(Walker *walker, const Warning *warning) {
    if (!warning->is_forbidden) {
        walker_warn(walker, warning->hazard, warning->site, warning->message);
        return;
    }
    g_hash_table_add(walker->given_up, warning_identity(warning));
    GString *text = g_string_new("a run that never ends has ");
    g_string_append(text, hazard_info[warning->hazard].name);
    write_site(text, " at ", &walker->plan->scenario->program, warning->site);
    g_string_append(text, ", which is judged only at the end; --until gives a counterexample");
    walker_doubt(walker, g_string_free(text, false));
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

void endless_look_ahead(Walker *walker, Snapshot *snapshot) {
    const Plan *plan = walker->plan;
    size_t followed = walker->decisions.picks->len == 0 ? snapshot->followed_hazards : 0;
    snapshot->followed_hazards = followed;
    if (snapshot->course.phase != WALKER_IDLE || plan->until_ns != NO_TIME || plan->options->all)
        return;
    g_autoptr(GArray) open = hazards_if_stopped(walker);
    snapshot->followed_hazards = open ? keep_unsettled(walker, open) : 0;
    if (snapshot->followed_hazards == 0 || snapshot->followed_hazards == followed)
        return;
    walker_restore(walker, snapshot);
    walker_begin_looking_ahead(walker);
    bool is_endless = comes_round(walker, open);
    walker_end_looking_ahead(walker);
    for (uint32_t i = 0; is_endless && i < open->len; i++)
        report(walker, &g_array_index(open, Warning, i));
}

bool endless_has_open(Walker *walker) {
    g_autoptr(GArray) open = hazards_if_stopped(walker);
    return open;
}
