// Computing takes no time in the model, so a task that polls with a sleep of zero would hold the
// clock still for ever. Past a number of polls that no ordinary yielding comes to, they take time.
#pragma once

#include "vm/core/machine.h"

enum {
    // These are for each task that is alive.
    FREE_POLLS = 1000,
    FREE_POLLS_IN_A_SEARCH = 16,
};

Value polling_pass_time(Machine *machine);

// A task gives way, or a callback schedules another. Returns NONE, or RAISED by a Ctrl-C.
static inline Value polling_count(Machine *machine) {
    State *state = &machine->state;
    if (!machine->chooser && ++state->polls <= (uint64_t)FREE_POLLS * state->tasks_alive)
        return NONE;
    return polling_pass_time(machine);
}

// The loop has nothing to run.
static inline void polling_end(Machine *machine) {
    machine->state.polls = 0;
    machine->state.polls_clock = false;
}
