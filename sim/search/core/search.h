// Covers every run that a scenario's `explore` block allows, on one runtime.
#pragma once

#include "program/scenario.h"
#include "search/core/coverage.h"
#include "search/witness/deviation.h"
#include "vm/core/machine.h"

#include <stdatomic.h>

#define DEFAULT_SEARCH_SECONDS 60
#define DEFAULT_SEARCH_GIB 4 // or half of what the computer has
#define DEFAULT_SEARCH_RUNS 100000

// Only tests choose any but the first.
typedef enum Reduction {
    REDUCE_AS_NEEDED,
    REDUCE_NOTHING,
    REDUCE_AT_ONCE,      // however small the search
    REDUCE_RELAXED_ONLY, // it never fails, and its warnings may be of runs that cannot happen
} Reduction;

typedef struct SearchOptions {
    RuntimeId runtime;
    Limits limits;     // of each run
    int64_t until_ns;  // NO_TIME takes the scenario's
    HazardSet denied;  // these fail a run, whatever is expected
    HazardSet allowed; // these do not, though they do harm
    bool all;          // also find one run for each distinct outcome and log
    uint32_t jobs;     // threads; they change nothing but the speed
    uint32_t shard;    // from 1
    uint32_t shard_count;
    uint64_t random_runs; // if not 0, sample this many runs and prove nothing
    uint32_t seed;
    Reduction reduction;
    bool excuses_death; // of the plain run, which the answers about unknowns may have brought about

    double max_seconds;
    uint64_t max_bytes;
    uint64_t max_states;
    uint64_t max_branches; // or 0. One state may have any number, where much is unknown.
    uint64_t max_runs;     // distinct ones, under `all`

    Observer *observer;                      // also watches every run, on any thread; may be NULL
    const atomic_bool *interrupted;          // may be NULL
    void (*show_progress)(const Coverage *); // called about once a second; may be NULL
} SearchOptions;

// What makes one of two equally short counterexamples harder to follow.
typedef enum Subtlety {
    SUBTLE_PLACING = 1 << 0,  // an outside event that is not in an idle wait
    SUBTLE_DURATION = 1 << 1, // a duration above the low end of its range
    EVERY_SUBTLETY = (1 << 2) - 1,
} Subtlety;

// One run that the search picked out. It has been replayed, and did the same again.
typedef struct Execution {
    char *key;     // "FAILURE/ENDING", each equal for runs that share it; the first may be empty
    char *failure; // what is wrong, in one line; NULL for a passing run under `all`
    Outcome bad_ending; // if that is what is wrong, and else OUTCOME_PENDING
    int64_t cost;       // the simplest has the least; its low bits are of Subtlety
    uint64_t steps;     // a limit that is enough for it, and stops a runaway soon
    Seq failed_at;      // the event
    int64_t run_id;     // once it is stored
    GArray *deviations; // of Deviation, in order
    bool *assumed;      // for each of the scenario's assumptions, whether the run rests on it
    char *witness;      // the scenario's text with a `replay` block
} Execution;

void execution_clear(void *data);
// Its witness, under the path of the scenario that was searched. The caller frees it.
Scenario *execution_load(const Execution *execution, const Scenario *searched,
                         Diagnostic **diagnostic);
// Each adds its part of the key to a set of strings that it owns, and says whether that was new.
bool execution_has_new_failure(GHashTable *seen, const char *key);
bool execution_has_new_ending(GHashTable *seen, const char *key);

// A hazard that some run has and nothing forbids; or, with HAZARD_COUNT, the name of an error that
// ends some run.
typedef struct Warning {
    HazardId hazard;
    SiteId site;
    char *message;
    bool is_forbidden; // only among a walker's `at_stop`
} Warning;

// What is only a risk in one run may do harm in another, so those are two.
static inline gpointer warning_identity(const Warning *warning) {
    return GSIZE_TO_POINTER(((size_t)warning->site * (HAZARD_COUNT + 1) + warning->hazard) * 2 +
                            warning->is_forbidden);
}

void warning_clear(void *warning);
bool warnings_have(const GArray *warnings, const Warning *wanted);
// If it is new, which takes its message over.
void warnings_add(GArray *warnings, Warning *warning);

typedef struct SearchResult {
    SearchVerdict verdict;
    Diagnostic *refusal;   // if not NULL, the model cannot be exact and there is no verdict
    char *unfinished;      // why part of the space was left, or NULL
    char *doubt;           // why it would prove nothing if no run failed, or NULL
    bool holds_past_until; // and under any other
    bool holds_if_relaxed; // and with any durations, and any order of like tasks
    bool has_unreplayed_failure;
    bool failed_in_probe;
    Coverage coverage;
    GArray *failures; // of Execution: each distinct one, the simplest first
    GArray *runs; // of Execution: under `all`, each distinct outcome and log that no failure has
    GArray *uncaught;  // of Warning: a program that dies early may hold for that reason alone
    GArray *warnings;  // of Warning
    GArray *unmatched; // of SiteId: each `whenever` or `order` whose first pattern no run matched
    // Only from search_for_proof.
    GArray *reached;    // of ReachPoint
    GArray *gaps;       // of Assumption: what the runs met that is not modelled
    Exploration bounds; // the scenario's, or higher
} SearchResult;

// All cores, the default budgets and the whole space.
SearchOptions search_default_options(RuntimeId runtime);

static inline int64_t search_until_ns(const Scenario *scenario, const SearchOptions *options) {
    return options->until_ns != NO_TIME ? options->until_ns : scenario->until_ns;
}

// Any thread may search.
SearchResult *search_run(const Scenario *scenario, const SearchOptions *wanted);
void search_result_free(SearchResult *result);
