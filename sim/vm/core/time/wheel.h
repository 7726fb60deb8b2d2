// The timers of a run whose time is a number: a hierarchical timing wheel. A timer lies in the
// bucket for the highest byte in which its deadline differs from the wheel's base, so the lowest
// bucket in use holds the earliest. Starting and stopping take constant time, and ties keep their
// order of creation with no comparison.
#pragma once

#include "vm/core/memory/vector.h"
#include "vm/core/time/clock.h"

// How whatever a timer wakes begins. It has one timer at most, and `timer` is 0 without one.
typedef struct Timed {
    Object object;
    uint32_t timer;
} Timed;

extern const Type wheel_type;
extern const Type wheel_nodes_type;

void wheel_start(Machine *machine, Timed *owner, Instant deadline);
void wheel_stop(Machine *machine, Timed *owner);
void wheel_clear(Machine *machine);
// False if there is no timer. The clock is about to move there, or to `horizon` if that is sooner;
// then the deadline may be given as NEVER.
bool wheel_earliest(Machine *machine, Instant horizon, Instant *deadline);
// The last deadline short of NEVER, or the present time. It looks at every timer.
Instant wheel_latest(const Machine *machine);
// Stops the next timer that is due, and returns its owner; or NULL.
Timed *wheel_take_due(Machine *machine, Instant *deadline);
