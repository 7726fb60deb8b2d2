#include "search/core/frontier.h"

enum {
    WAVE_BYTES = 1 << 22,
    WAVE_WAYPOINTS = 2048,
};

typedef struct Queue {
    int64_t cost;
    GArray *waypoints;
    uint32_t first; // those before it have been taken
} Queue;

static Queue *queue_at(const Frontier *frontier, uint32_t index) {
    return &g_array_index(frontier->queues, Queue, index);
}

static void queue_clear(void *data) {
    Queue *queue = data;
    for (uint32_t i = queue->first; i < queue->waypoints->len; i++)
        g_free(g_array_index(queue->waypoints, Waypoint, i).snapshot);
    g_array_unref(queue->waypoints);
}

void frontier_init(Frontier *frontier) {
    *frontier = (Frontier){.queues = g_array_new(false, false, sizeof(Queue))};
    g_array_set_clear_func(frontier->queues, queue_clear);
}

void frontier_clear(Frontier *frontier) {
    g_array_unref(frontier->queues);
}

static Queue *queue_for(Frontier *frontier, int64_t cost) {
    uint32_t index = 0;
    while (index < frontier->queues->len && queue_at(frontier, index)->cost < cost)
        index++;
    if (index == frontier->queues->len || queue_at(frontier, index)->cost != cost) {
        Queue queue = {cost, g_array_new(false, false, sizeof(Waypoint)), 0};
        g_array_insert_val(frontier->queues, index, queue);
    }
    return queue_at(frontier, index);
}

static uint64_t bytes_of(Waypoint waypoint) {
    return sizeof waypoint + waypoint.snapshot->size;
}

void frontier_add(Frontier *frontier, Waypoint waypoint) {
    int64_t cost = -waypoint.snapshot->bounds[ALLOWED_SIMPLICITY];
    g_array_append_val(queue_for(frontier, cost)->waypoints, waypoint);
    frontier->count++;
    frontier->bytes += bytes_of(waypoint);
}

int64_t frontier_cost(const Frontier *frontier, uint32_t queue) {
    return queue_at(frontier, queue)->cost;
}

uint32_t frontier_length(const Frontier *frontier, uint32_t queue) {
    return queue_at(frontier, queue)->waypoints->len - queue_at(frontier, queue)->first;
}

void frontier_take(Frontier *frontier, uint32_t queue, GArray *wave) {
    Queue *taken = queue_at(frontier, queue);
    GArray *waypoints = taken->waypoints;
    uint64_t bytes_before = frontier->bytes;
    while (taken->first < waypoints->len && wave->len < WAVE_WAYPOINTS &&
           bytes_before - frontier->bytes < WAVE_BYTES) {
        Waypoint waypoint = g_array_index(waypoints, Waypoint, taken->first++);
        frontier->count--;
        frontier->bytes -= bytes_of(waypoint);
        if (waypoint.visit && waypoint.visit->superseded)
            g_free(waypoint.snapshot);
        else
            g_array_append_val(wave, waypoint);
    }
    if (taken->first == waypoints->len) {
        g_array_remove_index(frontier->queues, queue);
    } else if (taken->first > waypoints->len / 2) {
        g_array_remove_range(waypoints, 0, taken->first);
        taken->first = 0;
    }
}

void frontier_keep_shard(Frontier *frontier, uint32_t shard, uint32_t shard_count) {
    Frontier whole = *frontier;
    frontier_init(frontier);
    uint64_t dealt = 0;
    for (uint32_t index = 0; index < whole.queues->len; index++) {
        const Queue *queue = queue_at(&whole, index);
        for (uint32_t i = queue->first; i < queue->waypoints->len; i++) {
            Waypoint *waypoint = &g_array_index(queue->waypoints, Waypoint, i);
            if (dealt++ % shard_count == shard - 1) {
                frontier_add(frontier, *waypoint);
                waypoint->snapshot = NULL;
            }
        }
    }
    frontier_clear(&whole);
}
