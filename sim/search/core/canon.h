// The canonical form as it is written, for the two ways of walking a heap: fingerprint.c's, and
// that of reduce/symmetry.c.
#pragma once

#include "search/core/fingerprint.h"
#include "vm/core/memory/heap.h"

typedef struct Born {
    uint32_t serial;
    uint32_t number;
} Born;

enum {
    SMALL_BYTES = 112
};

typedef uint64_t Lane __attribute__((vector_size(16), aligned(1), may_alias));

// What is done to each small object of one type, worked out when the first is met.
typedef struct Stencil {
    Lane kept[SMALL_BYTES / sizeof(Lane)]; // all but the fields of the trace
    Layout rest;
} Stencil;

struct Canon {
    Machine *machine;
    Names *names;
    const uint64_t *dead_locals; // see liveness.h; NULL keeps them all
    size_t room;                 // bytes of heap that the arrays below can serve

    char *text; // the canonical form
    char *end;
    uint32_t *numbers; // by an object's place in the heap; 0 until it is reached
    Ref *reached;      // by an object's number, less one
    uint32_t reached_count;
    Instant **instants; // in the machine
    uint32_t instant_count;
    Born *tasks;
    uint32_t task_count;
    bool has_finished_task;
    Stencil stencils[TYPE_COUNT];
};

static inline uint32_t *number_at(const Canon *canon, Ref ref) {
    return &canon->numbers[ref / OBJECT_ALIGNMENT];
}

void canon_begin(Canon *canon, Machine *machine, Names *names);
// The object's number. One that is new gets the next, and is then due to be written.
uint32_t canon_number(Canon *canon, Ref ref);
void canon_write_bytes(Canon *canon, const void *bytes, size_t size);
void canon_write_fields(Canon *canon, const Layout *layout, void *start);
// Follows the object's fields.
void canon_write_items(Canon *canon, Object *object);
// Unbinds those that no run reads again, and whose being there no check can notice.
void canon_clear_dead_locals(const Canon *canon, Frame *frame);
// Takes back the numbers past `count`.
void canon_unnumber(Canon *canon, uint32_t count);
Fingerprint canon_finish(Canon *canon);
