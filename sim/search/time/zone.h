// A set of values for some whole-number variables, kept as the tightest bound on each difference
// of two. It is never empty.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define UNBOUNDED INT64_MAX

typedef struct Zone {
    uint32_t count;  // of variables
    uint32_t stride; // and room for as many
    int64_t *bounds;
} Zone;

// The most that `left - right` can be.
static inline int64_t *zone_bound(const Zone *zone, uint32_t left, uint32_t right) {
    return &zone->bounds[left * zone->stride + right];
}

static inline int64_t bound_sum(int64_t left, int64_t right) {
    int64_t sum;
    if (left == UNBOUNDED || right == UNBOUNDED)
        return UNBOUNDED;
    if (__builtin_add_overflow(left, right, &sum))
        return left > 0 ? UNBOUNDED : -UNBOUNDED;
    return sum;
}

// Whether the two always differ by the same amount.
static inline bool zone_is_rigid(const Zone *zone, uint32_t left, uint32_t right) {
    return bound_sum(*zone_bound(zone, left, right), *zone_bound(zone, right, left)) == 0;
}

void zone_clear(Zone *zone);
// Keeps the bounds of the variables that stay. Those of new ones are for the caller to set.
void zone_resize(Zone *zone, uint32_t count);

// A new variable that is between `low` and `high` above `base`.
uint32_t zone_add(Zone *zone, uint32_t base, int64_t low, int64_t high);
// Keeps the values for which `left - right` is at most `bound`. There must be some.
void zone_restrict(Zone *zone, uint32_t left, uint32_t right, int64_t bound);
