// What the parts of a run's driver share.
#pragma once

#include "vm/core/memory/heap.h"

typedef void Action(Machine *machine, void *context);

// Does something that machine_stop may cut short, and says whether it completed.
bool machine_attempt(Machine *machine, Action *action, void *context);
// The same unless the run is over, and finishes a run that was stopped.
void machine_guard(Machine *machine, Action *action, void *context);

void machine_finish(Machine *machine, Outcome outcome);
void machine_finish_stopped(Machine *machine);

// machine_wait, for a caller that is guarded.
Action machine_wait_for_deadline;

// A runtime's `run_to_outcome`, which is compiled as one loop with its `step`.
__attribute__((always_inline)) static inline void
machine_step_to_outcome(Machine *machine, bool step(Machine *machine)) {
    for (;;) {
        if (G_UNLIKELY(heap_is_due(machine)))
            heap_collect(machine);
        if (step(machine))
            continue;
        if (machine->state.outcome != OUTCOME_PENDING)
            return;
        machine_wait_for_deadline(machine, NULL);
        if (machine->state.outcome != OUTCOME_PENDING)
            return;
    }
}
