#include "vm/core/time/polling.h"
#include "vm/core/frame.h"
#include "vm/core/scheduler.h"
#include "vm/core/time/timers.h"

enum {
    // About what a round of CPython's loop takes.
    POLLS_PER_MILLISECOND = 100,
    // After this many, each takes a millisecond, so that hours can pass within the limit on steps.
    MANY_POLLS = 2000000,
    SEARCH_STRIDE_MS = 10,
};

// The clock moves only where something could tell.
static Value pass_plain_time(Machine *machine) {
    const State *state = &machine->state;
    if (state->polls <= FREE_POLLS ||
        (state->polls % POLLS_PER_MILLISECOND && state->polls < MANY_POLLS))
        return NONE;
    Instant deadline = NEVER;
    bool is_noticed =
        state->polls_clock || machine->until_ns >= 0 || machine_expects_interrupt(machine);
    if (!timers_earliest(machine, state->now, &deadline) && !is_noticed)
        return NONE;
    return deadline > state->now ? machine_block_until(machine, state->now + MILLISECOND_NS) : NONE;
}

// A `for` loop comes to an end by itself, however often it gives way.
static bool is_in_while_loop(const Machine *machine) {
    for (Block block = {0}; block_next(machine, machine->running, &block);)
        if (block.region && block.region->kind == REGION_LOOP)
            return true;
    return false;
}

// Each poll is a state, so a search counts few of them, and then goes straight to the next
// deadline. Only a task that watches the clock needs it to move by steps.
static Value pass_searched_time(Machine *machine) {
    State *state = &machine->state;
    if ((machine->task && !is_in_while_loop(machine)) ||
        ++state->polls <= FREE_POLLS_IN_A_SEARCH * MAX(state->tasks_alive, 1))
        return NONE;
    Instant end = NEVER;
    if (state->polls_clock || !timers_earliest(machine, NEVER, &end))
        clock_deadline(machine, integer_value(SEARCH_STRIDE_MS), MILLISECOND_NS, &end);
    polling_end(machine);
    return end != NEVER && clock_is_future(machine, end) ? machine_block_until(machine, end) : NONE;
}

RARE Value polling_pass_time(Machine *machine) {
    return machine->chooser ? pass_searched_time(machine) : pass_plain_time(machine);
}
