// select.poll keeps what it watches in a hash table, by address, and reports in the table's order.
// Addresses are multiples of 16, so while the table has four slots at most they all hash alike, and
// a flag takes the first free slot. Once it has grown, any order is possible.
#include "runtime/micropython/loop.h"

enum {
    SLOTS_THAT_HASH_ALIKE = 4
};

// The length, if no slot holds it.
static uint32_t slot_holding(const Machine *machine, Ref polled, Ref flag) {
    uint32_t slot = 0;
    while (slot < vector_length(machine, polled) && refs_in(machine, polled)[slot] != flag)
        slot++;
    return slot;
}

void poller_register(Machine *machine, const Flag *flag) {
    MicroLoop *loop = micro_loop(machine);
    uint32_t slot = slot_holding(machine, loop->polled, 0);
    if (slot < vector_length(machine, loop->polled))
        refs_in(machine, loop->polled)[slot] = ref_of(machine, flag);
    else
        refs_push(machine, &loop->polled, flag);
    loop->poller_has_grown |= slot >= SLOTS_THAT_HASH_ALIKE;
}

// Free slots at the end are dropped, so that a search sees one state for one table.
static void trim(Machine *machine, Ref polled) {
    uint32_t length = vector_length(machine, polled);
    while (length && !refs_in(machine, polled)[length - 1])
        length--;
    vector_truncate(machine, polled, length);
}

void poller_forget(Machine *machine, const MicroTask *task) {
    Flag *flag = object_of(machine, task->task.waitable.result);
    if (flag->waiter != ref_of(machine, task))
        return;
    Ref polled = micro_loop(machine)->polled;
    flag->waiter = 0;
    refs_in(machine, polled)[slot_holding(machine, polled, ref_of(machine, flag))] = 0;
    trim(machine, polled);
}

static Flag *flag_if_set(const Machine *machine, Ref slot) {
    Flag *flag = heap_at_or_null(machine, slot);
    return flag && flag->object.state ? flag : NULL;
}

bool poller_has_set_flag(const Machine *machine) {
    Ref polled = micro_loop(machine)->polled;
    for (uint32_t i = 0; i < vector_length(machine, polled); i++)
        if (flag_if_set(machine, refs_in(machine, polled)[i]))
            return true;
    return false;
}

APART void poller_wake(Machine *machine) {
    const MicroLoop *loop = micro_loop(machine);
    Ref *slots = refs_in(machine, loop->polled);
    Ref woken = 0;
    for (uint32_t i = 0; i < vector_length(machine, loop->polled); i++) {
        Flag *flag = flag_if_set(machine, slots[i]);
        if (flag) {
            values_push(machine, &woken, value_at(machine, flag->waiter));
            slots[i] = flag->waiter = 0;
        }
    }
    trim(machine, loop->polled);
    uint32_t count = vector_length(machine, woken);
    if (count > 1 && loop->poller_has_grown && machine->chooser)
        machine->chooser->order_set(machine->chooser, machine, values_in(machine, woken), count);
    for (uint32_t i = 0; i < count; i++)
        micro_schedule(machine, object_of(machine, values_in(machine, woken)[i]));
}
