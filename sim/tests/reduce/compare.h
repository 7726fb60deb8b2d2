// Searches one random program with and without the reductions.
#pragma once

#include "search/core/search.h"

typedef struct ReductionTotals {
    uint32_t compared;
    uint32_t failing;
    uint32_t proved;     // by relaxed runs alone
    uint32_t skipped;    // too large without the reductions, or refused
    uint64_t findings;   // failures and warnings
    uint32_t unreplayed; // searches that found a failure and could not replay it
    uint32_t faults;
} ReductionTotals;

// The caller frees the text.
char *reduction_program(uint32_t seed);
RuntimeId reduction_runtime(uint32_t seed);

// What differs, or NULL. The caller frees it.
char *compare_reductions(uint32_t seed, uint64_t max_states, ReductionTotals *totals);
