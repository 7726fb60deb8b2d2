// Objects: allocated by moving the heap's top, and freed by sliding the live ones together.
#pragma once

#include "vm/core/machine.h"

#include <string.h>

enum {
    OBJECT_ALIGNMENT = 8
};

static inline void *heap_at(const Machine *machine, Ref ref) {
    return (char *)machine + ref;
}

static inline void *heap_at_or_null(const Machine *machine, Ref ref) {
    return ref ? heap_at(machine, ref) : NULL;
}

static inline Ref ref_of(const Machine *machine, const void *object) {
    return (Ref)((const char *)object - (const char *)machine);
}

static inline Ref ref_or_zero(const Machine *machine, const void *object) {
    return object ? ref_of(machine, object) : 0;
}

static inline void *object_of(const Machine *machine, Value value) {
    return heap_at(machine, payload_of(value));
}

static inline Value value_of(const Machine *machine, const void *object) {
    return VALUE_OF(((const Object *)object)->type, ref_of(machine, object));
}

static inline Value value_at(const Machine *machine, Ref ref) {
    return value_of(machine, heap_at(machine, ref));
}

static inline size_t heap_rounded(size_t size) {
    return (size + OBJECT_ALIGNMENT - 1) & ~(size_t)(OBJECT_ALIGNMENT - 1);
}

_Noreturn void heap_stop_full(Machine *machine);

// Room for an object, holding whatever was there. `size` is a multiple of the alignment.
static inline void *heap_take(Machine *machine, size_t size) {
    size_t top = machine->state.heap_top;
    if (G_UNLIKELY(top + size > machine->heap_limit))
        heap_stop_full(machine);
    machine->state.heap_top = (uint32_t)(top + size);
    return (char *)machine + top;
}

// Zeroed but for its type. `size` is the type's fixed size, and that of its items.
static inline void *heap_new(Machine *machine, TypeId type, size_t size) {
    // Stores that straddle fields, or a string instruction for a whole task, would stall the reads
    // that follow.
    struct {
        Object object;
        uint32_t rest;
    } first = {.object.type = type};
    enum {
        PLAIN_STORES = 64
    };
    size_t rest = heap_rounded(size) - sizeof first;
    size_t near = __builtin_constant_p(rest) ? MIN(rest, PLAIN_STORES) : 0;
    char *object = heap_take(machine, heap_rounded(size));
    memcpy(object, &first, sizeof first);
    memset(object + sizeof first, 0, near);
    memset(object + sizeof first + near, 0, rest - near);
    return object;
}

static inline Extent *object_extent(const Type *type, const void *object) {
    return (Extent *)((const char *)object + type->fixed.size) - 1;
}

// For a type with items: room for `capacity`, none in use.
void *heap_new_with_items(Machine *machine, TypeId type, size_t capacity);

static inline size_t type_object_size(const Type *type, const Object *object) {
    size_t items =
        type->item.size ? (size_t)object_extent(type, object)->capacity * type->item.size : 0;
    return heap_rounded(type->fixed.size + items);
}

// Frees what the state cannot reach. Every pointer and Ref held outside the heap goes stale.
void heap_collect(Machine *machine);

// Whether the program or its runtime can still get at each of the objects. It walks the whole heap.
bool heap_reaches_all(Machine *machine, const Value *objects, uint32_t count);

static inline bool heap_reaches(Machine *machine, const void *object) {
    return heap_reaches_all(machine, &(Value){value_of(machine, object)}, 1);
}

static inline bool heap_is_due(const Machine *machine) {
    return machine->state.heap_top > machine->collect_at;
}

// Sets when the next collection is due, from how much the heap holds now.
void heap_plan_collection(Machine *machine, bool is_growing);
