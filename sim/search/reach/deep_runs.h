// Single runs that go far deeper than a search can, to look for code that none has reached.
#pragma once

#include "search/core/search.h"
#include "search/reach/reach.h"

typedef struct DeepFind {
    uint32_t point; // its index in `wanted`
    uint32_t guesses;
    DoubtSet doubts;
} DeepFind;

// `wanted` has a ReachPoint for each that reach_points gives, and it looks for those that are not
// reached. Says whether a run got to one, and if so what that took.
bool deep_runs_find(const Scenario *scenario, const SearchOptions *options, const Code *code,
                    const GArray *wanted, DeepFind *find);
