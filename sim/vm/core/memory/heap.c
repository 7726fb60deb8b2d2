#include "vm/core/memory/heap.h"

RARE _Noreturn void heap_stop_full(Machine *machine) {
    enum {
        MEBIBYTE = 1 << 20
    };
    machine_stop(machine, OUTCOME_LIMIT, "the program needs more than %u MiB of memory",
                 machine->heap_limit / MEBIBYTE);
}

void *heap_new_with_items(Machine *machine, TypeId type, size_t capacity) {
    const Type *description = machine->types[type];
    if (capacity > machine->heap_limit)
        heap_stop_full(machine);
    void *object =
        heap_new(machine, type, description->fixed.size + capacity * description->item.size);
    object_extent(description, object)->capacity = (uint32_t)capacity;
    return object;
}

void heap_plan_collection(Machine *machine, bool is_growing) {
    enum {
        LEAST_GROWTH = 2 << 20,
        SMALL_GROWTH = 24 << 20,
        GROWING_GROWTH = 128 << 20,
        GROWTH_FACTOR = 12,
    };
    uint32_t top = machine->state.heap_top;
    uint32_t room = machine->heap_limit - top;
    // A small heap may grow manyfold, which costs little memory and saves most of the work. So may
    // one in which the last collection found little to free.
    uint64_t manyfold = CLAMP((uint64_t)top * GROWTH_FACTOR, LEAST_GROWTH,
                              is_growing ? GROWING_GROWTH : SMALL_GROWTH);
    uint32_t wanted = MAX(top / 4, (uint32_t)manyfold);
    // Near the limit, collections would come ever closer together and free nothing.
    uint32_t growth = room < top / 8 ? room : MIN(wanted, room / 2);
    machine->collect_at = machine->collect_always ? 0 : top + growth;
}
