#include "vm/core/time/timers.h"

static Timer *listed(const Machine *machine) {
    return vector_items(machine, machine->state.timers, sizeof(Timer));
}

APART void timer_list_start(Machine *machine, Timed *owner, Instant deadline) {
    owner->timer = true;
    *(Timer *)vector_push(machine, &machine->state.timers, TYPE_TIMERS, sizeof(Timer)) =
        (Timer){.deadline = deadline,
                .order = ++machine->state.timers_made,
                .owner = ref_of(machine, owner)};
}

static Timed *remove_listed(Machine *machine, uint32_t index) {
    Timed *owner = heap_at(machine, listed(machine)[index].owner);
    vector_remove(machine, machine->state.timers, index);
    owner->timer = 0;
    return owner;
}

APART void timer_list_stop(Machine *machine, Timed *owner) {
    uint32_t index = 0;
    while (listed(machine)[index].owner != ref_of(machine, owner))
        index++;
    remove_listed(machine, index);
}

APART Timed *timer_list_take_due(Machine *machine, bool ties_are_free, uint32_t ready_count,
                                 uint32_t taken) {
    if (!vector_length(machine, machine->state.timers))
        return NULL;
    int64_t index =
        machine->chooser->next_due(machine->chooser, machine, ties_are_free, ready_count, taken);
    return index < 0 ? NULL : remove_listed(machine, (uint32_t)index);
}

void timers_clear(Machine *machine) {
    while (vector_length(machine, machine->state.timers))
        remove_listed(machine, 0);
    wheel_clear(machine);
}
