// Covers every run that a scenario's `explore` block allows, on one runtime.
#pragma once

#include "machine/machine.h"
#include "scenario/scenario.h"

#include <stdatomic.h>

typedef struct Coverage {
    uint64_t states;   // distinct, and not within one seen before
    uint64_t branches; // stretches of a run that were simulated
    uint64_t endings;  // branches that ran to an outcome
    uint64_t at_until; // those of them that were stopped at `until`
    uint64_t rejoined; // branches that came to a state seen before
    uint64_t cancels;  // branches with an outside cancel
    uint64_t waiting;  // states not yet followed
    double seconds;
} Coverage;

typedef struct SearchOptions {
    RuntimeId runtime;
    Limits limits;    // of each run
    int64_t until_ns; // NO_TIME takes the scenario's
    bool all;         // also find one run for each distinct outcome and log
    uint32_t jobs;    // threads; they change nothing but the speed
    uint32_t shard;   // from 1
    uint32_t shard_count;
    uint64_t random_runs; // if not 0, sample this many runs and prove nothing
    uint32_t seed;

    double max_seconds;
    uint64_t max_bytes;
    uint64_t max_states;

    const atomic_bool *interrupted;          // may be NULL
    void (*show_progress)(const Coverage *); // called about once a second; may be NULL
} SearchOptions;

// X(id, name, exit status)
#define VERDICTS(X)                                                                                \
    X(HOLDS, "holds", 0)                                                                           \
    X(FAILS, "fails", 1)                                                                           \
    X(UNDECIDED, "undecided", 3)

typedef enum Verdict {
#define X(id, name, status) VERDICT_##id,
    VERDICTS(X)
#undef X
    VERDICT_COUNT
} Verdict;

// One run that the search picked out. It has been replayed, and did the same again.
typedef struct Finding {
    char *key;     // equal for runs that show the same thing
    char *failure; // what is wrong, in one line; NULL for a passing run under `all`
    SiteId site;   // of the failure, or 0
    int64_t cost;  // the simplest has the least
    char *story;   // how it departs from the plain run, a line each; safe for a terminal
    char *witness; // the scenario's text with a `replay` block
} Finding;

// A hazard that some run has and no expectation forbids.
typedef struct Warning {
    HazardId hazard;
    SiteId site;
    char *message;
} Warning;

typedef struct SearchResult {
    Verdict verdict;
    Diagnostic *refusal; // if not NULL, the model cannot be exact and there is no verdict
    char *unfinished;    // why part of the space was left, or NULL
    Coverage coverage;
    GArray *failures; // of Finding: each distinct one, the simplest first
    GArray *runs;     // of Finding: under `all`, each distinct outcome and log
    GArray *warnings; // of Warning
} SearchResult;

// All cores, the default budgets and the whole space.
SearchOptions search_default_options(RuntimeId runtime);

// Any thread may search.
SearchResult *search_run(const Scenario *scenario, const SearchOptions *options);
void search_result_free(SearchResult *result);
