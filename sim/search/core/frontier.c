#include "search/core/frontier.h"

enum {
    WAVE_BYTES = 1 << 22,
    WAVE_STATES = 2048,
};

typedef struct CostQueue {
    int64_t cost;
    GArray *states;
    uint32_t first; // those before it have been taken
} CostQueue;

static CostQueue *queue_at(const Frontier *frontier, uint32_t index) {
    return &g_array_index(frontier->queues, CostQueue, index);
}

static void queue_clear(void *data) {
    CostQueue *queue = data;
    for (uint32_t i = queue->first; i < queue->states->len; i++)
        g_free(g_array_index(queue->states, OpenState, i).snapshot);
    g_array_unref(queue->states);
}

void frontier_init(Frontier *frontier) {
    *frontier = (Frontier){.queues = g_array_new(false, false, sizeof(CostQueue))};
    g_array_set_clear_func(frontier->queues, queue_clear);
}

void frontier_clear(Frontier *frontier) {
    g_array_unref(frontier->queues);
}

static CostQueue *queue_for(Frontier *frontier, int64_t cost) {
    uint32_t index = 0;
    while (index < frontier->queues->len && queue_at(frontier, index)->cost < cost)
        index++;
    if (index == frontier->queues->len || queue_at(frontier, index)->cost != cost) {
        CostQueue queue = {cost, g_array_new(false, false, sizeof(OpenState)), 0};
        g_array_insert_val(frontier->queues, index, queue);
    }
    return queue_at(frontier, index);
}

static uint64_t bytes_of(OpenState state) {
    return sizeof state + state.snapshot->size;
}

void frontier_add(Frontier *frontier, OpenState state) {
    int64_t cost = -state.snapshot->bounds[ALLOWED_SIMPLICITY];
    g_array_append_val(queue_for(frontier, cost)->states, state);
    frontier->count++;
    frontier->bytes += bytes_of(state);
}

int64_t frontier_cost(const Frontier *frontier, uint32_t queue) {
    return queue_at(frontier, queue)->cost;
}

uint32_t frontier_length(const Frontier *frontier, uint32_t queue) {
    return queue_at(frontier, queue)->states->len - queue_at(frontier, queue)->first;
}

void frontier_take(Frontier *frontier, uint32_t queue, uint64_t most, GArray *wave) {
    CostQueue *taken = queue_at(frontier, queue);
    GArray *states = taken->states;
    uint64_t bytes_before = frontier->bytes;
    while (taken->first < states->len && wave->len < MIN(most, WAVE_STATES) &&
           bytes_before - frontier->bytes < WAVE_BYTES) {
        OpenState state = g_array_index(states, OpenState, taken->first++);
        frontier->count--;
        frontier->bytes -= bytes_of(state);
        if (state.visit && state.visit->superseded)
            g_free(state.snapshot);
        else
            g_array_append_val(wave, state);
    }
    if (taken->first == states->len) {
        g_array_remove_index(frontier->queues, queue);
    } else if (taken->first > states->len / 2) {
        g_array_remove_range(states, 0, taken->first);
        taken->first = 0;
    }
}

void frontier_keep_shard(Frontier *frontier, uint32_t shard, uint32_t shard_count) {
    Frontier whole = *frontier;
    frontier_init(frontier);
    uint64_t dealt = 0;
    for (uint32_t index = 0; index < whole.queues->len; index++) {
        const CostQueue *queue = queue_at(&whole, index);
        for (uint32_t i = queue->first; i < queue->states->len; i++) {
            OpenState *state = &g_array_index(queue->states, OpenState, i);
            if (dealt++ % shard_count == shard - 1) {
                frontier_add(frontier, *state);
                state->snapshot = NULL;
            }
        }
    }
    frontier_clear(&whole);
}
