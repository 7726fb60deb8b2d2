#include "machine/heap.h"

_Noreturn void heap_stop_full(Machine *machine) {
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

size_t object_size(const Machine *machine, const Object *object) {
    return type_object_size(machine->types[object->type], object);
}

void heap_plan_collection(Machine *machine) {
    // A small heap may grow manyfold, since that costs little memory and saves most of the work.
    enum {
        LEAST_GROWTH = 2 << 20,
        SMALL_HEAP_GROWTH = 24 << 20,
        SMALL_HEAP_FACTOR = 12
    };
    uint32_t top = machine->state.heap_top;
    uint32_t room = machine->heap_limit - top;
    uint32_t wanted = MAX(top / 4, (uint32_t)CLAMP((uint64_t)top * SMALL_HEAP_FACTOR, LEAST_GROWTH,
                                                   SMALL_HEAP_GROWTH));
    // Near the limit, collections would come ever closer together and free nothing.
    uint32_t growth = room < top / 8 ? room : MIN(wanted, room / 2);
    machine->collect_at = machine->collect_always ? 0 : top + growth;
}
