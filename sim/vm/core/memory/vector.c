#include "vm/core/memory/vector.h"

enum {
    LEAST_CAPACITY = 4
};

static char *item_at(const Machine *machine, Vector *vector, uint32_t place) {
    return (char *)(vector + 1) + (size_t)place * machine->types[vector->object.type]->item.size;
}

static void move_items(const Machine *machine, Vector *to, uint32_t place, Vector *from,
                       uint32_t first, uint32_t end) {
    char *start = item_at(machine, from, first);
    memmove(item_at(machine, to, place), start, (size_t)(item_at(machine, from, end) - start));
}

// Puts the items at `first` in a vector of this capacity, which may be the same one.
static void rehouse(Machine *machine, Ref *ref, TypeId type, size_t capacity, uint32_t first) {
    Vector *old = heap_at_or_null(machine, *ref);
    uint32_t length = vector_length(machine, *ref);
    Vector *vector = old && old->extent.capacity >= capacity
                         ? old
                         : heap_new_with_items(machine, type, capacity);
    if (old)
        move_items(machine, vector, first, old, old->extent.first, old->extent.end);
    vector->extent.first = first;
    vector->extent.end = first + length;
    *ref = ref_of(machine, vector);
}

APART void vector_reserve(Machine *machine, Ref *ref, TypeId type, size_t count) {
    const Vector *vector = heap_at_or_null(machine, *ref);
    if (vector && vector->extent.capacity - vector->extent.end >= count)
        return;
    size_t length = vector_length(machine, *ref);
    size_t capacity =
        vector || count <= 1 ? MAX(length + MAX(count, length / 2), LEAST_CAPACITY) : count;
    rehouse(machine, ref, type, capacity, 0);
}

APART Vector *vector_grow(Machine *machine, Ref *ref, TypeId type, size_t item_size) {
    if (*ref) {
        vector_reserve(machine, ref, type, 1);
        return heap_at(machine, *ref);
    }
    Vector *vector = heap_take(machine, heap_rounded(sizeof *vector + LEAST_CAPACITY * item_size));
    *vector = (Vector){.object.type = type, .extent.capacity = LEAST_CAPACITY};
    *ref = ref_of(machine, vector);
    return vector;
}

void vector_remove(Machine *machine, Ref ref, uint32_t index) {
    Vector *vector = heap_at(machine, ref);
    Extent *extent = &vector->extent;
    uint32_t place = extent->first + index;
    if (index == 0) {
        vector_drop_first(machine, ref);
    } else if (index < extent->end - place) {
        move_items(machine, vector, extent->first + 1, vector, extent->first, place);
        vector_drop_first(machine, ref);
    } else {
        move_items(machine, vector, place, vector, place + 1, extent->end--);
    }
}

void *vector_insert(Machine *machine, Ref *ref, TypeId type, uint32_t index) {
    uint32_t length = vector_length(machine, *ref);
    if (index >= length / 2) {
        vector_reserve(machine, ref, type, 1);
        Vector *vector = heap_at(machine, *ref);
        uint32_t place = vector->extent.first + index;
        move_items(machine, vector, place + 1, vector, place, vector->extent.end++);
        return item_at(machine, vector, place);
    }
    if (((Vector *)heap_at(machine, *ref))->extent.first == 0)
        rehouse(machine, ref, type, (size_t)length * 2, length / 2);
    Vector *vector = heap_at(machine, *ref);
    uint32_t first = vector->extent.first--;
    move_items(machine, vector, first - 1, vector, first, first + index);
    return item_at(machine, vector, first - 1 + index);
}

bool refs_remove(Machine *machine, Ref ref, const void *object) {
    const Ref *refs = refs_in(machine, ref);
    uint32_t length = vector_length(machine, ref);
    Ref wanted = ref_of(machine, object);
    // Waiters mostly leave from the front, or in the reverse order.
    for (uint32_t near = 0; near < (length + 1) / 2; near++) {
        uint32_t index = refs[near] == wanted ? near : length - 1 - near;
        if (refs[index] == wanted) {
            vector_remove(machine, ref, index);
            return true;
        }
    }
    return false;
}
