// Each run has dice of its own, so it is the same whichever thread or shard follows it.
#include "search/core/cover.h"

enum {
    RUNS_PER_WAVE = 256,
    MAX_STRETCHES = 10000, // an endless program is followed this far
    MAX_SIMPLIFICATIONS = 200,
};

typedef struct Sample {
    Tally *tally;
    uint32_t plain_decisions; // how many the plainest run makes
    uint64_t first_run;       // of this wave
    Haul hauls[RUNS_PER_WAVE];
} Sample;

// The picks of each stretch of a run, as arrays of Pick.
static GPtrArray *route_new(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
}

// Follows the route, and then adds to it what the walker's decisions take. It stops early at
// `wanted`, if that is not NULL, and then returns its cost; otherwise UNBOUNDED.
static int64_t follow(const Tally *tally, Walker *walker, GPtrArray *route, Haul *haul,
                      const Sighting *wanted) {
    walker_restore(walker, walker->start);
    Arrival arrival = ARRIVED;
    for (uint32_t i = 0; i < MAX_STRETCHES && arrival == ARRIVED; i++) {
        const GArray *given = route && i < route->len ? route->pdata[i] : NULL;
        decisions_begin(&walker->decisions,
                        given ? (Picks){(void *)given->data, given->len} : (Picks){0});
        arrival = walker_go(walker);
        if (route && !given)
            g_ptr_array_add(route, g_array_copy(walker->decisions.picks));
        for (uint32_t added = haul_stretch(haul, walker, arrival); wanted && added > 0; added--)
            if (fingerprint_equals(
                    g_array_index(haul->sightings, Sighting, haul->sightings->len - added).key,
                    wanted->key)) {
                g_ptr_array_set_size(route, (int)i + 1);
                return walker_cost(walker);
            }
        if (!wanted && tally_is_cut_off(tally))
            break;
    }
    return UNBOUNDED;
}

// Events and departures are few, so to spread them over a run they must be about as rare as it is
// long. How rare varies from run to run.
static GRand *load_dice(const Sample *sample, Walker *walker, uint64_t run) {
    const guint32 seed[] = {sample->tally->plan->options->seed, (guint32)run, (guint32)(run >> 32)};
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
                           Haul *haul, const Sighting *wanted) {
    GRand *dice = load_dice(sample, walker, run);
    int64_t cost = follow(sample->tally, walker, route, haul, wanted);
    walker->decisions.dice = NULL;
    g_rand_free(dice);
    return cost;
}

static void sample_run(Walker *walker, uint32_t index, void *context) {
    Sample *sample = context;
    const Plan *plan = sample->tally->plan;
    uint64_t run = sample->first_run + index;
    if (run % plan->shard_count == (plan->options->shard - 1) % plan->shard_count &&
        !tally_is_cut_off(sample->tally)) {
        follow_dice(sample, walker, run, NULL, &sample->hauls[index], NULL);
        sample->hauls[index].coverage.sampled = 1;
    }
}

static void *copy_picks(const void *picks, G_GNUC_UNUSED void *context) {
    return g_array_copy((GArray *)picks);
}

// Leaves out each pick in turn, and keeps the change if the run still gets there.
static void simplify(const Tally *tally, GPtrArray **route, Sighting *sighting, Haul *haul) {
    uint32_t attempts = 0;
    for (uint32_t i = (*route)->len; i-- > 0;)
        for (uint32_t j = i < (*route)->len ? ((GArray *)(*route)->pdata[i])->len : 0;
             j-- > 0 && i < (*route)->len;) {
            if (attempts++ == MAX_SIMPLIFICATIONS)
                return;
            GPtrArray *simpler = g_ptr_array_copy(*route, copy_picks, NULL);
            g_array_remove_index(simpler->pdata[i], j);
            int64_t cost = follow(tally, crew_leader(tally->crew), simpler, haul, sighting);
            bool is_better = cost <= sighting->cost;
            g_ptr_array_unref(is_better ? *route : simpler);
            *route = is_better ? simpler : *route;
            sighting->cost = MIN(sighting->cost, cost);
        }
}

// Only now that it is known to be worth keeping is the run followed with its picks written down.
static void retrace(Sample *sample, uint64_t run, Sighting *sighting) {
    Tally *tally = sample->tally;
    GPtrArray *route = route_new();
    Haul haul = {0};
    follow_dice(sample, crew_leader(tally->crew), run, route, &haul, sighting);
    if (sighting->is_failure && !haul.ran_away)
        simplify(tally, &route, sighting, &haul);
    sighting->trail = NULL;
    for (uint32_t i = 0; i < route->len; i++) {
        const GArray *picks = route->pdata[i];
        sighting->trail = visited_add_trail(tally->visited, sighting->trail,
                                            (Picks){(void *)picks->data, picks->len});
    }
    g_ptr_array_unref(route);
    // The runs that were tried on the way are no part of the sample.
    g_hash_table_remove_all(crew_leader(tally->crew)->warned);
    haul_clear(&haul);
}

static void add_haul(Sample *sample, uint32_t index) {
    Haul *haul = &sample->hauls[index];
    for (uint32_t i = 0; haul->sightings && i < haul->sightings->len; i++) {
        Sighting *kept = tally_sight(sample->tally, &g_array_index(haul->sightings, Sighting, i));
        if (kept)
            retrace(sample, sample->first_run + index, kept);
    }
    tally_add(sample->tally, haul);
    *haul = (Haul){0};
}

void sample_space(Tally *tally) {
    const SearchOptions *options = tally->plan->options;
    g_autofree Sample *sample = g_new0(Sample, 1);
    sample->tally = tally;
    Haul plain = {0};
    follow(tally, crew_leader(tally->crew), NULL, &plain, NULL);
    g_hash_table_remove_all(crew_leader(tally->crew)->warned);
    sample->plain_decisions = plain.decisions;
    uint32_t most_per_wave = plain.ran_away ? 1 : RUNS_PER_WAVE;
    haul_clear(&plain);

    while (sample->first_run < options->random_runs && tally_may_go_on(tally, 0) &&
           (options->all || tally->least_failure_cost == UNBOUNDED)) {
        uint32_t count = (uint32_t)MIN(options->random_runs - sample->first_run, most_per_wave);
        crew_run(tally->crew, count, sample_run, sample);
        for (uint32_t index = 0; index < count; index++)
            add_haul(sample, index);
        sample->first_run += count;
    }
    tally_leave_unfinished(tally, "random runs prove nothing about the others");
}
