// One pass of a search, under one plan. Each job makes observations of its own, and they are added
// to the pass in a fixed order, so that threads make no difference to it.
#pragma once

#include "search/core/visited.h"
#include "search/core/walkers.h"

// A failure, or under `all` an outcome with its log, and the simplest way to it so far.
typedef struct Candidate {
    Fingerprint key;
    bool is_failure;
    Failure failure;
    int64_t cost;
    bool is_confirmed;
    uint64_t rank; // among those of one cost, the earliest has the least
    const Trail *trail;
} Candidate;

typedef struct Observations {
    Coverage coverage;
    GArray *candidates; // NULL for none, as are the next two
    GArray *warnings;
    Diagnostic *refusal;
    char *doubt;
    uint32_t decisions;
    bool too_wide;
    bool ran_away; // a run failed at a limit, which may take seconds each time
} Observations;

typedef struct Pass {
    const Plan *plan;
    Walkers *walkers;
    Visited *visited;
    SearchResult *result;
    GHashTable *candidates;
    uint64_t candidates_kept;
    uint64_t ending_count;
    int64_t least_failure_cost; // UNBOUNDED until there is one
    uint64_t branches_at_failure;
    bool ran_away;
    bool is_proved; // by relaxed runs, so its own walkers have not met all that can happen
    uint32_t unreplayed_count;
    bool dealt; // the shards have parted

    int64_t shown_us;
} Pass;

// Counts the walker's latest transition and notes what it met, but for the trail to it. Returns how
// many candidates that added.
uint32_t observe_transition(Observations *observations, Walker *walker, Arrival arrival);
// Takes the warnings and the doubt that the walker has come upon since it was last asked.
// Only the failures that the walker has just met.
uint32_t observe_failures(Observations *observations, const Walker *walker);
void observe_warnings(Observations *observations, Walker *walker);
void observations_clear(Observations *observations);

// Returns the pass's own copy if it is the simplest so far, for the caller to give it a trail.
Candidate *pass_add_candidate(Pass *pass, const Candidate *candidate);
// Adds all but the candidates, and clears the observations.
void pass_add(Pass *pass, Observations *observations);

// Any thread may ask whether the time is up or Ctrl-C has come.
bool plan_is_cut_off(const Plan *plan);

static inline bool pass_is_cut_off(const Pass *pass) {
    return plan_is_cut_off(pass->plan);
}

// Shows progress when it is due. False, with the reason noted, if the search must stop.
bool pass_may_go_on(Pass *pass, uint64_t other_bytes);
// Only the first reason is kept.
G_GNUC_PRINTF(2, 3) void pass_leave_unfinished(Pass *pass, const char *format, ...);

// False if it has no walker. End it either way.
bool pass_begin(Pass *pass, const Plan *plan);
// Drops the failures that do not happen with numbers for their times, so that the pass goes on to
// look for other ways to them.
void pass_confirm_failures(Pass *pass);
// Gives each candidate that can be replayed its place in the result.
void pass_make_witnesses(Pass *pass);
// The caller frees the result.
SearchResult *pass_end(Pass *pass);

// The result has its witnesses, but no verdict yet. It leaves the plan fit for another pass.
SearchResult *pass_run(Plan *plan);
