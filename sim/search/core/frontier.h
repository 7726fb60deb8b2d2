// The states that a search has yet to follow, in a queue for each cost.
#pragma once

#include "search/core/visited.h"
#include "search/core/walker.h"

typedef struct OpenState {
    Snapshot *snapshot;
    const Trail *trail;        // NULL at the start
    const VisitedState *visit; // or NULL
    const Trail
        *resume; // the picks of the first transition still to be tried; NULL for the very first
} OpenState;

typedef struct Frontier {
    GArray *queues; // the cheapest first
    uint64_t count;
    uint64_t bytes;
} Frontier;

void frontier_init(Frontier *frontier);
void frontier_clear(Frontier *frontier);

// Takes over the snapshot.
void frontier_add(Frontier *frontier, OpenState state);

// Queues are numbered from 0, the cheapest, and none is empty.
int64_t frontier_cost(const Frontier *frontier, uint32_t queue);
uint32_t frontier_length(const Frontier *frontier, uint32_t queue);
// Moves a few megabytes of open states from the head of a queue to `wave`.
void frontier_take(Frontier *frontier, uint32_t queue, uint64_t most, GArray *wave);

// Keeps one open state in every `shard_count`. Each is kept by exactly one shard.
void frontier_keep_shard(Frontier *frontier, uint32_t shard, uint32_t shard_count);
