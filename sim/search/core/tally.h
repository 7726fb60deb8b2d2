// What a search, whole or sampled, has met so far. Walkers each fill in a haul of their own, and
// the hauls are added to the tally in a fixed order, so that threads make no difference to it.
#pragma once

#include "search/core/crew.h"
#include "search/core/visited.h"

// A failure, or under `all` an outcome with its log, and the simplest way to it so far.
typedef struct Sighting {
    Fingerprint key;
    bool is_failure;
    Failure failure;
    int64_t cost;
    uint64_t rank; // among those of one cost, the earliest has the least
    const Trail *trail;
} Sighting;

typedef struct Haul {
    Coverage coverage;
    GArray *sightings; // NULL for none, as are the next two
    GArray *warnings;
    Diagnostic *refusal;
    char *doubt;
    uint32_t decisions;
    bool too_wide;
    bool ran_away; // a run failed at a limit, which may take seconds each time
} Haul;

typedef struct Tally {
    const Plan *plan;
    Crew *crew;
    Visited *visited;
    SearchResult *result;
    GHashTable *sightings;
    uint64_t sighted;
    uint64_t ending_count;
    int64_t least_failure_cost; // UNBOUNDED until there is one
    uint64_t branches_at_failure;
    bool ran_away;
    bool dealt; // the shards have parted

    int64_t shown_us;
} Tally;

// Counts the walker's latest stretch and notes what it met, but for the trail to it. Returns how
// many sightings that added.
uint32_t haul_stretch(Haul *haul, Walker *walker, Arrival arrival);
// Takes the warnings and the doubt that the walker has come upon since it was last asked.
void haul_warnings(Haul *haul, Walker *walker);
void haul_clear(Haul *haul);

// Returns the tally's own copy if it is the simplest so far, for the caller to give it a trail.
Sighting *tally_sight(Tally *tally, const Sighting *sighting);
// Adds all but the sightings, and clears the haul.
void tally_add(Tally *tally, Haul *haul);

// Any thread may ask whether the time is up or Ctrl-C has come.
bool tally_is_cut_off(const Tally *tally);
// Shows progress when it is due. False, with the reason noted, if the search must stop.
bool tally_may_go_on(Tally *tally, uint64_t other_bytes);
// Only the first reason is kept.
G_GNUC_PRINTF(2, 3) void tally_leave_unfinished(Tally *tally, const char *format, ...);
