// Programs that are not meant to end.
#pragma once

#include "vm/core/task.h"

// Where a run began to go round. Whatever has been open since then stays so for ever.
typedef struct Lap {
    Seq seq;
    uint64_t callbacks;
} Lap;

static inline Lap lap_begin(const Machine *machine) {
    return (Lap){machine->state.last_seq, machine->state.callbacks};
}

// The run is known to go round for ever from this idle wait. If it is stopped a whole lap later,
// what has been open all that while is judged as it would be at an end: a leak, an error that
// nobody has seen, a task that is stuck, a `whenever` with no answer.
void endless_begin_last_lap(Machine *machine);
// NULL unless that was called.
const Lap *endless_last_lap(const Machine *machine);

// Whether the main task is in a loop with no end in sight, or only waits for tasks that are.
bool program_goes_round(const Machine *machine);
bool program_runs_for_ever(const Machine *machine);

// Whether the task waits on something that it made for nobody to wake, as `await Future()` does.
bool task_waits_for_good(const Machine *machine, const Task *task);

// Of a run in which every task waits: whether that is how it serves until it is stopped.
bool program_serves(const Machine *machine, bool has_outside_events);

// Lets a plain run with no `until` end as OUTCOME_RUNNING once it is seen only to go round. Call it
// after hazards_watch.
void endless_stop_by_itself(Machine *machine);
void endless_on_idle(Machine *machine, const Event *event);
