// The timers that are running, by deadline and then by creation. They are a wheel or, with a
// chooser, a plain list, for only the chooser can order their deadlines.
#pragma once

#include "vm/core/time/wheel.h"

void timer_list_start(Machine *machine, Timed *owner, Instant deadline);
void timer_list_stop(Machine *machine, Timed *owner);
Timed *timer_list_take_due(Machine *machine, bool ties_are_free, uint32_t ready_count,
                           uint32_t taken);

static inline void timer_start(Machine *machine, void *owner, Instant deadline) {
    if (machine->chooser)
        timer_list_start(machine, owner, deadline);
    else
        wheel_start(machine, owner, deadline);
}

static inline void timer_stop(Machine *machine, void *owner) {
    if (!((Timed *)owner)->timer)
        return;
    if (machine->chooser)
        timer_list_stop(machine, owner);
    else
        wheel_stop(machine, owner);
}

void timers_clear(Machine *machine);

// As wheel_earliest.
static inline bool timers_earliest(Machine *machine, int64_t horizon_ns, Instant *deadline) {
    if (!machine->chooser)
        return wheel_earliest(machine, horizon_ns, deadline);
    if (!vector_length(machine, machine->state.timers))
        return false;
    *deadline = machine->chooser->earliest(machine->chooser, machine);
    return true;
}

// Stops the next timer that is due and returns its owner, or NULL. Without a chooser it also sets
// `deadline`. For the other arguments see Chooser.next_due.
static inline Timed *timers_take_due(Machine *machine, bool ties_are_free, uint32_t ready_count,
                                     uint32_t taken, Instant *deadline) {
    if (machine->chooser)
        return timer_list_take_due(machine, ties_are_free, ready_count, taken);
    return wheel_take_due(machine, deadline);
}
