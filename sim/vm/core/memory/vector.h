// A growable run of items in the heap, which is also a queue. Growing moves it, so it is held
// through one Ref, and a Ref of 0 is an empty vector.
#pragma once

#include "vm/core/memory/heap.h"

typedef struct Vector {
    Object object;
    Extent extent;
} Vector;

// Defines a vector type; the arguments after the item's C type are the rest of its Layout.
#define VECTOR_TYPE(type_id, item_type, ...)                                                       \
    {                                                                                              \
        .id = (type_id), .name = "vector", .fixed = {.size = sizeof(Vector)}, .item = {            \
            .size = sizeof(item_type),                                                             \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }

static inline uint32_t vector_length(const Machine *machine, Ref ref) {
    if (!ref)
        return 0;
    const Vector *vector = heap_at(machine, ref);
    return vector->extent.end - vector->extent.first;
}

// The items in use, good until the vector next grows.
static inline void *vector_items(const Machine *machine, Ref ref, size_t item_size) {
    Vector *vector = heap_at(machine, ref);
    return ref ? (char *)(vector + 1) + vector->extent.first * item_size : NULL;
}

// Makes room for `count` more items at the end.
void vector_reserve(Machine *machine, Ref *ref, TypeId type, size_t count);

// The same for one, returning the vector.
Vector *vector_grow(Machine *machine, Ref *ref, TypeId type, size_t item_size);

// Adds an item at the end, for the caller to fill in whole.
static inline void *vector_push(Machine *machine, Ref *ref, TypeId type, size_t item_size) {
    Vector *vector = heap_at(machine, *ref);
    if (G_UNLIKELY(!*ref || vector->extent.end == vector->extent.capacity))
        vector = vector_grow(machine, ref, type, item_size);
    return (char *)(vector + 1) + vector->extent.end++ * item_size;
}

static inline void vector_drop_first(Machine *machine, Ref ref) {
    Extent *extent = &((Vector *)heap_at(machine, ref))->extent;
    if (++extent->first == extent->end)
        extent->first = extent->end = 0;
}

static inline void vector_truncate(Machine *machine, Ref ref, uint32_t length) {
    if (ref) {
        Extent *extent = &((Vector *)heap_at(machine, ref))->extent;
        extent->end = extent->first + length;
    }
}

// Both keep the order, and move the shorter side.
void vector_remove(Machine *machine, Ref ref, uint32_t index);
void *vector_insert(Machine *machine, Ref *ref, TypeId type, uint32_t index);

static inline Value *values_in(const Machine *machine, Ref ref) {
    return vector_items(machine, ref, sizeof(Value));
}

static inline void values_push(Machine *machine, Ref *ref, Value value) {
    *(Value *)vector_push(machine, ref, TYPE_VALUES, sizeof(Value)) = value;
}

static inline Ref *refs_in(const Machine *machine, Ref ref) {
    return vector_items(machine, ref, sizeof(Ref));
}

static inline void refs_push(Machine *machine, Ref *ref, const void *object) {
    *(Ref *)vector_push(machine, ref, TYPE_REFS, sizeof(Ref)) = ref_of(machine, object);
}

// Removes an object that is there once at most, and says whether it was.
bool refs_remove(Machine *machine, Ref ref, const void *object);
