#include "search/core/tally.h"

#include <inttypes.h>

static Sighting *haul_sight(Haul *haul, const Walker *walker, Fingerprint key) {
    if (!haul->sightings)
        haul->sightings = g_array_new(false, false, sizeof(Sighting));
    Sighting sighting = {.key = key, .cost = walker_cost(walker)};
    g_array_append_val(haul->sightings, sighting);
    return &g_array_index(haul->sightings, Sighting, haul->sightings->len - 1);
}

void haul_warnings(Haul *haul, Walker *walker) {
    if (!haul->doubt)
        haul->doubt = g_steal_pointer(&walker->doubt);
    g_clear_pointer(&walker->doubt, g_free);
    if (walker->warnings->len == 0)
        return;
    gsize count = 0;
    g_autofree Warning *warnings = g_array_steal(walker->warnings, &count);
    if (!haul->warnings) {
        haul->warnings = g_array_new(false, false, sizeof(Warning));
        g_array_set_clear_func(haul->warnings, warning_clear);
    }
    g_array_append_vals(haul->warnings, warnings, (guint)count);
}

uint32_t haul_stretch(Haul *haul, Walker *walker, Arrival arrival) {
    Machine *machine = walker->machine;
    const SearchOptions *options = walker->plan->options;
    haul->coverage.branches++;
    haul->decisions += walker->decisions.position;
    haul->coverage.cancels += walker->cancelled;
    haul->coverage.endings += arrival == ARRIVED_AT_END;
    haul->coverage.at_until += machine->state.outcome == OUTCOME_RUNNING;
    haul->too_wide |= arrival == ARRIVED_TOO_WIDE;
    haul_warnings(haul, walker);
    if (arrival == ARRIVED_REFUSED && !haul->refusal)
        haul->refusal =
            scenario_diagnose(walker->plan->scenario, machine->reason_site, "%s (on %s)",
                              machine->reason->str, runtime_name(options->runtime));
    if (arrival == ARRIVED_REFUSED || arrival == ARRIVED_TOO_WIDE)
        return 0;

    uint32_t count;
    const Failure *failures = walker_new_failures(walker, &count);
    for (uint32_t i = 0; i < count; i++) {
        Sighting *sighting =
            haul_sight(haul, walker,
                       fingerprint_extend((Fingerprint){0}, &failures[i], offsetof(Failure, seq)));
        sighting->is_failure = true;
        sighting->failure = failures[i];
        haul->ran_away |= machine->state.outcome == OUTCOME_LIMIT && !options->all;
    }
    if (arrival != ARRIVED_AT_END || !options->all)
        return count;
    haul_sight(haul, walker, fingerprint_ending(machine, walker->course.log));
    return count + 1;
}

void haul_clear(Haul *haul) {
    g_clear_pointer(&haul->sightings, g_array_unref);
    g_clear_pointer(&haul->warnings, g_array_unref);
    g_clear_pointer(&haul->refusal, diagnostic_free);
    g_clear_pointer(&haul->doubt, g_free);
}

Sighting *tally_sight(Tally *tally, const Sighting *sighting) {
    Sighting *kept = g_hash_table_lookup(tally->sightings, sighting);
    if (kept && kept->cost <= sighting->cost)
        return NULL;
    uint64_t max_runs = tally->plan->options->max_runs;
    if (!kept && !sighting->is_failure && tally->ending_count++ >= max_runs) {
        tally_leave_unfinished(tally, "there are more than %" PRIu64 " distinct runs (--max-runs)",
                               max_runs);
        return NULL;
    }
    if (kept) {
        *kept = *sighting;
    } else {
        kept = g_memdup2(sighting, sizeof *sighting);
        g_hash_table_add(tally->sightings, kept);
    }
    kept->rank = tally->sighted++;
    if (kept->is_failure && tally->least_failure_cost == UNBOUNDED)
        tally->branches_at_failure = tally->result->coverage.branches;
    if (kept->is_failure)
        tally->least_failure_cost = MIN(tally->least_failure_cost, kept->cost);
    return kept;
}

static void add_warning(GArray *warnings, Warning *warning) {
    for (uint32_t i = 0; i < warnings->len; i++) {
        const Warning *known = &g_array_index(warnings, Warning, i);
        if (warning_identity(known) == warning_identity(warning))
            return;
    }
    g_array_append_vals(warnings, warning, 1);
    warning->message = NULL;
}

void tally_add(Tally *tally, Haul *haul) {
    SearchResult *result = tally->result;
    coverage_add(&result->coverage, &haul->coverage);
    for (uint32_t i = 0; haul->warnings && i < haul->warnings->len; i++) {
        Warning *warning = &g_array_index(haul->warnings, Warning, i);
        add_warning(warning->hazard == HAZARD_COUNT ? result->uncaught : result->warnings, warning);
    }
    if (!result->refusal)
        result->refusal = g_steal_pointer(&haul->refusal);
    if (!result->doubt)
        result->doubt = g_steal_pointer(&haul->doubt);
    if (haul->too_wide)
        tally_leave_unfinished(tally, "in some run more varies at one time than a search can keep");
    tally->ran_away |= haul->ran_away;
    haul_clear(haul);
}

static double seconds_spent(const Tally *tally) {
    return (double)(g_get_monotonic_time() - tally->plan->began_us) / G_USEC_PER_SEC;
}

static bool is_interrupted(const Tally *tally) {
    const atomic_bool *interrupted = tally->plan->options->interrupted;
    return interrupted && atomic_load(interrupted);
}

bool tally_is_cut_off(const Tally *tally) {
    return is_interrupted(tally) || seconds_spent(tally) >= tally->plan->options->max_seconds;
}

static void show_progress(Tally *tally) {
    int64_t now_us = g_get_monotonic_time();
    if (now_us - MAX(tally->shown_us, tally->plan->began_us) < G_USEC_PER_SEC)
        return;
    tally->shown_us = now_us;
    tally->result->coverage.seconds = seconds_spent(tally);
    tally->plan->options->show_progress(&tally->result->coverage);
}

bool tally_may_go_on(Tally *tally, uint64_t other_bytes) {
    const SearchOptions *options = tally->plan->options;
    if (options->show_progress)
        show_progress(tally);
    if (is_interrupted(tally))
        tally_leave_unfinished(tally, "it was interrupted");
    else if (tally_is_cut_off(tally))
        tally_leave_unfinished(tally, "its %g seconds ran out (--search-time)",
                               options->max_seconds);
    else if (visited_bytes(tally->visited) + other_bytes > options->max_bytes)
        tally_leave_unfinished(tally, "its %" PRIu64 " MiB ran out (--search-memory)",
                               options->max_bytes >> 20);
    else if (tally->result->coverage.states >= options->max_states)
        tally_leave_unfinished(tally, "it reached %" PRIu64 " states (--max-states)",
                               options->max_states);
    else if (tally->ran_away)
        tally_leave_unfinished(tally, "it stops at a runaway");
    else
        return !tally->result->refusal && tally->ending_count <= options->max_runs;
    return false;
}

void tally_leave_unfinished(Tally *tally, const char *format, ...) {
    if (tally->result->unfinished)
        return;
    va_list values;
    va_start(values, format);
    tally->result->unfinished = g_strdup_vprintf(format, values);
    va_end(values);
}
