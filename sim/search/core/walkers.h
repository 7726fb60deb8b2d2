// A walker for each thread of a search.
#pragma once

#include "search/core/walker.h"

typedef struct Walkers Walkers;

typedef void WalkerJob(Walker *walker, uint32_t index, void *context);

// NULL if not even one machine's memory can be reserved. Threads start once there is work for them.
Walkers *walkers_new(const Plan *plan);
void walkers_free(Walkers *walkers);

// The walker of the calling thread.
Walker *walkers_own(const Walkers *walkers);

uint32_t walkers_count(const Walkers *walkers);
Walker *walkers_at(const Walkers *walkers, uint32_t index);

// Returns once every job below `count` is done. Each walker does its jobs in rising order.
void walkers_run(Walkers *walkers, uint32_t count, WalkerJob *job, void *context);

// Adds the site of each expectation that checker_never_triggered for every walker.
void walkers_list_unmatched(const Walkers *walkers, GArray *sites);
