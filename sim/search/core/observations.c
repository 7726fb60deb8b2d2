#include "search/core/pass.h"

#include <inttypes.h>

static Candidate *observe_candidate(Observations *observations, const Walker *walker,
                                    Fingerprint key) {
    if (!observations->candidates)
        observations->candidates = g_array_new(false, false, sizeof(Candidate));
    Candidate candidate = {.key = key, .cost = walker_cost(walker)};
    g_array_append_val(observations->candidates, candidate);
    return &g_array_index(observations->candidates, Candidate, observations->candidates->len - 1);
}

void observe_warnings(Observations *observations, Walker *walker) {
    if (!observations->doubt)
        observations->doubt = g_steal_pointer(&walker->doubt);
    g_clear_pointer(&walker->doubt, g_free);
    if (walker->warnings->len == 0)
        return;
    gsize count = 0;
    g_autofree Warning *warnings = g_array_steal(walker->warnings, &count);
    if (!observations->warnings) {
        observations->warnings = g_array_new(false, false, sizeof(Warning));
        g_array_set_clear_func(observations->warnings, warning_clear);
    }
    g_array_append_vals(observations->warnings, warnings, (guint)count);
}

uint32_t observe_failures(Observations *observations, const Walker *walker) {
    uint32_t count;
    const Failure *failures = walker_new_failures(walker, &count);
    for (uint32_t i = 0; i < count; i++) {
        Candidate *candidate = observe_candidate(
            observations, walker,
            fingerprint_extend((Fingerprint){0}, &failures[i], offsetof(Failure, seq)));
        candidate->is_failure = true;
        candidate->failure = failures[i];
        observations->ran_away |=
            walker->machine->state.outcome == OUTCOME_LIMIT && !walker->plan->options->all;
    }
    return count;
}

uint32_t observe_transition(Observations *observations, Walker *walker, Arrival arrival) {
    Machine *machine = walker->machine;
    const SearchOptions *options = walker->plan->options;
    observations->coverage.branches++;
    observations->decisions += walker->decisions.position;
    observations->coverage.cancels += walker->cancelled;
    observations->coverage.endings += arrival == ARRIVED_AT_END;
    observations->coverage.at_until += machine->state.outcome == OUTCOME_RUNNING;
    observations->too_wide |= arrival == ARRIVED_TOO_WIDE;
    observe_warnings(observations, walker);
    if (arrival == ARRIVED_REFUSED && !observations->refusal)
        observations->refusal =
            scenario_diagnose(walker->plan->scenario, machine->reason_site, "%s (on %s)",
                              machine->reason->str, runtime_name(options->runtime));
    if (arrival == ARRIVED_REFUSED || arrival == ARRIVED_TOO_WIDE)
        return 0;

    uint32_t count = observe_failures(observations, walker);
    if (arrival != ARRIVED_AT_END || !options->all)
        return count;
    observe_candidate(observations, walker, fingerprint_ending(machine, walker->course.log));
    return count + 1;
}

void observations_clear(Observations *observations) {
    g_clear_pointer(&observations->candidates, g_array_unref);
    g_clear_pointer(&observations->warnings, g_array_unref);
    g_clear_pointer(&observations->refusal, diagnostic_free);
    g_clear_pointer(&observations->doubt, g_free);
}

Candidate *pass_add_candidate(Pass *pass, const Candidate *candidate) {
    Candidate *kept = g_hash_table_lookup(pass->candidates, candidate);
    if (kept && kept->cost <= candidate->cost)
        return NULL;
    uint64_t max_runs = pass->plan->options->max_runs;
    if (!kept && !candidate->is_failure && pass->ending_count++ >= max_runs) {
        pass_leave_unfinished(pass, "there are more than %" PRIu64 " distinct runs (--max-runs)",
                              max_runs);
        return NULL;
    }
    if (kept) {
        *kept = *candidate;
    } else {
        kept = g_memdup2(candidate, sizeof *candidate);
        g_hash_table_add(pass->candidates, kept);
    }
    kept->rank = pass->candidates_kept++;
    if (kept->is_failure && pass->least_failure_cost == UNBOUNDED)
        pass->branches_at_failure = pass->result->coverage.branches;
    if (kept->is_failure)
        pass->least_failure_cost = MIN(pass->least_failure_cost, kept->cost);
    return kept;
}

void pass_add(Pass *pass, Observations *observations) {
    SearchResult *result = pass->result;
    coverage_add(&result->coverage, &observations->coverage);
    for (uint32_t i = 0; observations->warnings && i < observations->warnings->len; i++) {
        Warning *warning = &g_array_index(observations->warnings, Warning, i);
        warnings_add(warning->hazard == HAZARD_COUNT ? result->uncaught : result->warnings,
                     warning);
    }
    if (!result->refusal)
        result->refusal = g_steal_pointer(&observations->refusal);
    if (!result->doubt)
        result->doubt = g_steal_pointer(&observations->doubt);
    if (observations->too_wide)
        pass_leave_unfinished(pass, "in some run more varies at one time than a search can keep");
    pass->ran_away |= observations->ran_away;
    observations_clear(observations);
}

static double seconds_spent(const Plan *plan) {
    return (double)(g_get_monotonic_time() - plan->began_us) / G_USEC_PER_SEC;
}

static bool is_interrupted(const Plan *plan) {
    const atomic_bool *interrupted = plan->options->interrupted;
    return interrupted && atomic_load(interrupted);
}

bool plan_is_cut_off(const Plan *plan) {
    return is_interrupted(plan) || seconds_spent(plan) >= plan->options->max_seconds;
}

static void show_progress(Pass *pass) {
    int64_t now_us = g_get_monotonic_time();
    if (now_us - MAX(pass->shown_us, pass->plan->began_us) < G_USEC_PER_SEC)
        return;
    pass->shown_us = now_us;
    pass->result->coverage.seconds = seconds_spent(pass->plan);
    pass->plan->options->show_progress(&pass->result->coverage);
}

bool pass_may_go_on(Pass *pass, uint64_t other_bytes) {
    const SearchOptions *options = pass->plan->options;
    if (options->show_progress)
        show_progress(pass);
    if (is_interrupted(pass->plan))
        pass_leave_unfinished(pass, "it was interrupted");
    else if (pass_is_cut_off(pass))
        pass_leave_unfinished(pass, "its %g seconds ran out (--search-time)", options->max_seconds);
    else if (visited_bytes(pass->visited) + other_bytes > options->max_bytes)
        pass_leave_unfinished(pass, "its %" PRIu64 " MiB ran out (--search-memory)",
                              options->max_bytes >> 20);
    else if (pass->result->coverage.states >= options->max_states ||
             (options->max_branches && pass->result->coverage.branches >= options->max_branches))
        pass_leave_unfinished(pass, "it reached %" PRIu64 " states (--max-states)",
                              options->max_states);
    else if (pass->ran_away)
        pass_leave_unfinished(pass, "it stops at a runaway");
    else
        return !pass->result->refusal && !pass->plan->forgetting->was_wrong &&
               pass->ending_count <= options->max_runs;
    return false;
}

void pass_leave_unfinished(Pass *pass, const char *format, ...) {
    if (pass->result->unfinished)
        return;
    va_list values;
    va_start(values, format);
    pass->result->unfinished = g_strdup_vprintf(format, values);
    va_end(values);
}
