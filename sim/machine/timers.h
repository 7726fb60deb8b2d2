// The timers that are running, by deadline and then by creation.
#pragma once

#include "machine/clock.h"
#include "machine/vector.h"

// How whatever a timer wakes begins. It has one timer at most.
typedef struct Timed {
    Object object;
    uint32_t timer;
} Timed;

void timer_start(Machine *machine, void *owner, Instant deadline);

void timer_remove(Machine *machine, Timed *owner);

static inline void timer_stop(Machine *machine, void *owner) {
    if (((Timed *)owner)->timer)
        timer_remove(machine, owner);
}

void timers_clear(Machine *machine);

// False if there is no timer.
bool timers_earliest(Machine *machine, Instant *deadline);

// Stops the next timer that is due and returns its owner, or NULL. For the arguments see
// Chooser.next_due.
Timed *timers_take_next(Machine *machine, bool ties_are_free, uint32_t ready_count, uint32_t taken);

static inline bool timers_may_be_due(const Machine *machine) {
    Ref timers = machine->state.timers;
    return vector_length(machine, timers) &&
           (machine->chooser ||
            ((const Timer *)vector_items(machine, timers, sizeof(Timer)))->deadline <=
                machine->state.now);
}
