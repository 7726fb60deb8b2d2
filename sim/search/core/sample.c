// Each run has dice of its own, so it is the same whichever thread or shard follows it.
#include "search/core/sample.h"

enum {
    RUNS_PER_WAVE = 256,
    MAX_TRANSITIONS = 10000, // an endless program is followed this far
    PROBES_PER_WAVE = 16,
    MAX_PROBE_TRANSITIONS = 300,
    MAX_SIMPLIFICATIONS = 200,
};

struct Sample {
    Pass *pass;
    bool is_probing;
    uint32_t most_transitions; // of a run
    uint32_t most_per_wave;
    uint64_t branches;
    uint32_t plain_decisions; // how many the plainest run makes
    uint64_t first_run;       // of this wave
    Observations observations[RUNS_PER_WAVE];
};

// The picks of each transition of a run, as arrays of Pick.
static GPtrArray *route_new(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
}

// Follows the route, and then adds to it what the walker's decisions take. It stops early at
// `wanted`, if that is not NULL, and then returns its cost; otherwise UNBOUNDED.
static int64_t follow(const Sample *sample, Walker *walker, GPtrArray *route,
                      Observations *observations, const Candidate *wanted) {
    walker_restore(walker, walker->start);
    Arrival arrival = ARRIVED;
    for (uint32_t i = 0; i < sample->most_transitions && arrival == ARRIVED; i++) {
        const GArray *given = route && i < route->len ? route->pdata[i] : NULL;
        decisions_begin(&walker->decisions,
                        given ? (Picks){(void *)given->data, given->len} : (Picks){0});
        arrival = walker_go(walker);
        if (route && !given)
            g_ptr_array_add(route, g_array_copy(walker->decisions.picks));
        for (uint32_t added = observe_transition(observations, walker, arrival);
             wanted && added > 0; added--)
            if (fingerprint_equals(g_array_index(observations->candidates, Candidate,
                                                 observations->candidates->len - added)
                                       .key,
                                   wanted->key)) {
                g_ptr_array_set_size(route, (int)i + 1);
                return walker_cost(walker);
            }
        if (!wanted && pass_is_cut_off(sample->pass))
            break;
    }
    return UNBOUNDED;
}

// Events and departures are few, so to spread them over a run they must be about as rare as it is
// long. How rare varies from run to run.
static GRand *load_dice(const Sample *sample, Walker *walker, uint64_t run) {
    const guint32 seed[] = {sample->pass->plan->options->seed, (guint32)run, (guint32)(run >> 32)};
    GRand *dice = g_rand_new_with_seed_array(seed, G_N_ELEMENTS(seed));
    for (uint32_t kind = 0; kind < DECISION_KIND_COUNT; kind++) {
        uint32_t rarest = kind == DECISION_FREE ? 8 : sample->plain_decisions + 1;
        uint32_t halvings = g_rand_int(dice) % 4;
        walker->decisions.odds[kind] = MAX(rarest >> halvings, 1);
    }
    walker->decisions.dice = dice;
    return dice;
}

static int64_t follow_dice(const Sample *sample, Walker *walker, uint64_t run, GPtrArray *route,
                           Observations *observations, const Candidate *wanted) {
    if (sample->is_probing && run == 0)
        return follow(sample, walker, route, observations, wanted);
    GRand *dice = load_dice(sample, walker, run);
    int64_t cost = follow(sample, walker, route, observations, wanted);
    walker->decisions.dice = NULL;
    g_rand_free(dice);
    return cost;
}

static void sample_run(Walker *walker, uint32_t index, void *context) {
    Sample *sample = context;
    const Plan *plan = sample->pass->plan;
    uint64_t run = sample->first_run + index;
    if (run % plan->shard_count == (plan->options->shard - 1) % plan->shard_count &&
        !pass_is_cut_off(sample->pass)) {
        follow_dice(sample, walker, run, NULL, &sample->observations[index], NULL);
        sample->observations[index].coverage.sampled = !sample->is_probing;
    }
}

static void *copy_picks(const void *picks, G_GNUC_UNUSED void *context) {
    return g_array_copy((GArray *)picks);
}

static uint32_t picks_at(const GPtrArray *route, uint32_t transition) {
    const GArray *picks = transition < route->len ? route->pdata[transition] : NULL;
    return picks ? picks->len : 0;
}

// Leaves out each pick in turn, and keeps the change if the run still gets there.
static void simplify(const Sample *sample, GPtrArray **route, Candidate *candidate,
                     Observations *observations) {
    g_assert(*route);
    uint32_t attempts = 0;
    for (uint32_t i = (*route)->len; i-- > 0;)
        for (uint32_t j = picks_at(*route, i); j-- > 0 && i < (*route)->len;) {
            if (attempts++ == MAX_SIMPLIFICATIONS)
                return;
            GPtrArray *simpler = g_ptr_array_copy(*route, copy_picks, NULL);
            g_array_remove_index(simpler->pdata[i], j);
            int64_t cost = follow(sample, walkers_own(sample->pass->walkers), simpler, observations,
                                  candidate);
            bool is_better = cost <= candidate->cost;
            g_ptr_array_unref(is_better ? *route : simpler);
            *route = is_better ? simpler : *route;
            candidate->cost = MIN(candidate->cost, cost);
        }
}

// Only now that it is known to be worth keeping is the run followed with its picks written down.
static void retrace(Sample *sample, uint64_t run, Candidate *candidate) {
    Pass *pass = sample->pass;
    GPtrArray *route = route_new();
    Observations observations = {0};
    follow_dice(sample, walkers_own(pass->walkers), run, route, &observations, candidate);
    if (candidate->is_failure && !observations.ran_away)
        simplify(sample, &route, candidate, &observations);
    candidate->trail = NULL;
    for (uint32_t i = 0; i < route->len; i++) {
        const GArray *picks = route->pdata[i];
        candidate->trail = visited_add_trail(pass->visited, candidate->trail,
                                             (Picks){(void *)picks->data, picks->len});
    }
    g_ptr_array_unref(route);
    // The runs that were tried on the way are no part of the sample.
    g_hash_table_remove_all(walkers_own(pass->walkers)->warned);
    observations_clear(&observations);
}

static void add_observations(Sample *sample, uint32_t index) {
    Observations *observations = &sample->observations[index];
    for (uint32_t i = 0; observations->candidates && i < observations->candidates->len; i++) {
        Candidate *kept = pass_add_candidate(
            sample->pass, &g_array_index(observations->candidates, Candidate, i));
        if (kept)
            retrace(sample, sample->first_run + index, kept);
    }
    sample->branches += observations->coverage.branches;
    sample->pass->result->failed_in_probe |= sample->is_probing && observations->candidates;
    pass_add(sample->pass, observations);
    *observations = (Observations){0};
}

static Sample *sample_new(Pass *pass) {
    Sample *sample = g_new0(Sample, 1);
    sample->pass = pass;
    sample->most_transitions = MAX_TRANSITIONS;
    Observations plain = {0};
    follow(sample, walkers_own(pass->walkers), NULL, &plain, NULL);
    g_hash_table_remove_all(walkers_own(pass->walkers)->warned);
    sample->plain_decisions = plain.decisions;
    sample->most_per_wave = plain.ran_away ? 1 : RUNS_PER_WAVE;
    observations_clear(&plain);
    return sample;
}

static void follow_runs(Sample *sample, uint64_t wanted) {
    uint32_t count = (uint32_t)MIN(wanted, sample->most_per_wave);
    walkers_run(sample->pass->walkers, count, sample_run, sample);
    for (uint32_t index = 0; index < count; index++)
        add_observations(sample, index);
    sample->first_run += count;
}

void sample_space(Pass *pass) {
    const SearchOptions *options = pass->plan->options;
    g_autofree Sample *sample = sample_new(pass);
    while (sample->first_run < options->random_runs && pass_may_go_on(pass, 0) &&
           (options->all || pass->least_failure_cost == UNBOUNDED))
        follow_runs(sample, options->random_runs - sample->first_run);
    pass_leave_unfinished(pass, "random runs prove nothing about the others");
}

Sample *probes_new(Pass *pass) {
    Sample *probes = sample_new(pass);
    probes->is_probing = true;
    follow_runs(probes, 1);
    // An endless plain run has made far more decisions than a probe will.
    uint64_t plain_transitions = MAX(probes->branches, MAX_PROBE_TRANSITIONS);
    probes->plain_decisions =
        (uint32_t)(probes->plain_decisions * (uint64_t)MAX_PROBE_TRANSITIONS / plain_transitions);
    probes->most_transitions = MAX_PROBE_TRANSITIONS;
    return probes;
}

uint64_t probes_advance(Sample *probes) {
    follow_runs(probes, PROBES_PER_WAVE);
    return probes->branches;
}
