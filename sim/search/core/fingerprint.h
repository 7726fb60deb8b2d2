// A hash of all in a machine that bears on what it does next. Objects are numbered as they are
// reached, and whatever only the trace depends on is left out, so that the way to a state does not
// show in it.
#pragma once

#include "search/core/names.h"
#include "search/time/timing.h"

typedef struct Fingerprint {
    uint64_t low;
    uint64_t high;
} Fingerprint;

static inline bool fingerprint_equals(Fingerprint left, Fingerprint right) {
    return left.low == right.low && left.high == right.high;
}

// The fingerprint of some bytes that follow those of `before`.
Fingerprint fingerprint_extend(Fingerprint before, const void *bytes, size_t size);

// Room to work in, for one thread.
typedef struct Canon Canon;

// `dead_locals` is as in reduce/liveness.h, or NULL.
Canon *canon_new(const uint64_t *dead_locals);
void canon_free(Canon *canon);

// Normalises the machine's instants. The bounds of the zone are no part of the result.
Fingerprint fingerprint_machine(Canon *canon, Machine *machine, Timing *timing, Names *names);

// A set of pointers to anything that begins with a Fingerprint.
GHashTable *fingerprint_set_new(GDestroyNotify free_member);
