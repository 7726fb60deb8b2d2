// The timers of a run whose time is a number: a hierarchical timing wheel. A timer lies in the
// bucket for the highest byte in which its deadline differs from the wheel's base, so the lowest
// bucket in use holds the earliest. Starting and stopping take constant time, and ties keep their
// order of creation with no comparison.
#pragma once

#include "machine/clock.h"
#include "machine/vector.h"

// How whatever a timer wakes begins. It has one timer at most, and `timer` is 0 without one.
typedef struct Timed {
    Object object;
    uint32_t timer;
} Timed;

enum {
    WHEEL_DIGIT_BITS = 8,
    WHEEL_DIGITS = 1 << WHEEL_DIGIT_BITS,
    WHEEL_BUCKETS = WHEEL_DIGITS * 64 / WHEEL_DIGIT_BITS,
    WHEEL_WORDS = WHEEL_BUCKETS / 64,
};

typedef struct Buckets {
    uint64_t words_in_use;
    uint64_t in_use[WHEEL_WORDS];
    uint32_t first[WHEEL_BUCKETS]; // of a ring of nodes, or 0
} Buckets;

typedef struct Wheel {
    Object object;
    Ref nodes; // TYPE_WHEEL_NODES; node 0 is none
    Instant base;
    Instant none_before;
    uint32_t first_free;
    bool lowest_is_one_tie; // every timer in the lowest bucket is due at `none_before`
    uint32_t padding;
    Extent extent;
    Buckets buckets; // its one item
} Wheel;

extern const Type wheel_type;
extern const Type wheel_nodes_type;

void wheel_start(Machine *machine, Timed *owner, Instant deadline);
void wheel_stop(Machine *machine, Timed *owner);
void wheel_clear(Machine *machine);
// False if there is no timer.
bool wheel_earliest(Machine *machine, Instant *deadline);
// Stops the next timer that is due, and returns its owner; or NULL.
Timed *wheel_take_due(Machine *machine, Instant *deadline);
