// Threads that do numbered jobs together, each with a walker of its own.
#pragma once

#include "search/core/walker.h"

typedef struct Crew Crew;

typedef void Job(Walker *walker, uint32_t index, void *context);

// NULL if not even one machine's memory can be reserved. Threads start once there is work for them.
Crew *crew_new(const Plan *plan);
void crew_free(Crew *crew);

// The walker of the calling thread.
Walker *crew_leader(const Crew *crew);

// Returns once every job below `count` is done. Each walker does its jobs in rising order.
void crew_run(Crew *crew, uint32_t count, Job *job, void *context);
