// What symmetry.c, which writes a relaxed state, shares with bags.c, which says what has no order.
#pragma once

#include "search/core/canon.h"
#include "search/reduce/relaxed.h"

typedef enum BagKind {
    BAG_TASKS,
    BAG_TIMERS,
    BAG_READY,
    BAG_FIELD, // one that its Layout calls unordered
    BAG_CHAIN,
    BAG_ITEMS,
} BagKind;

typedef struct BagMember {
    uint32_t kind;
    uint32_t owner; // an object's number
    uint64_t detail;
    Ref refs[2];
} BagMember;

typedef struct HiddenValue {
    Value *slot;
    Value value;
} HiddenValue;

struct Symmetry {
    Walker *walker;
    Canon *canon;
    GArray *members;
    GArray *member_notes;
    GArray *object_notes;
    uint32_t round;
    GArray *parts;
    GArray *order;      // of uint32_t: the parts, by their hashes
    GArray *objects;    // of Ref: those of each part
    GArray *lists;      // of Ref: those that were written as bags
    GArray *attributes; // of Ref: the entries of those of each instance so far
    GArray *hidden;
    uint32_t written;
    bool forgets_order;
};

static inline bool is_gathering(const Machine *machine, const Object *object) {
    return is_on_cpython(machine) && object->type == TYPE_ASYNCIO_GATHERING;
}

// The tasks, the timers and the callbacks.
void bags_add_roots(Symmetry *symmetry);
// Puts what is unordered in the object in bags, and returns the fields that are then not to be
// written. Some of its values read as unbound until they are put back.
uint64_t bags_take_from(Symmetry *symmetry, Object *object);
void bags_put_back(Symmetry *symmetry);
