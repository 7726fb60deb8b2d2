// The states that a search has come to, and the ways there. A state is a fingerprint and some
// bounds, and is covered by one with the same fingerprint and no lesser bound. Once covered, it
// stays so. Any number of threads may ask while none adds.
#pragma once

#include "search/core/fingerprint.h"

typedef struct Bounds {
    const int64_t *at;
    uint32_t count;
} Bounds;

Fingerprint fingerprint_with_bounds(Fingerprint fingerprint, Bounds bounds);

typedef struct VisitedState VisitedState;
struct VisitedState {
    VisitedState *next;
    bool superseded; // by one that covers it, so it need not be followed
    int64_t bounds[];
};

typedef struct Visited Visited;

Visited *visited_new(void);
void visited_free(Visited *visited);
uint64_t visited_bytes(const Visited *visited);

bool visited_covers(const Visited *visited, Fingerprint fingerprint, Bounds bounds);
// NULL if it is covered already.
const VisitedState *visited_add(Visited *visited, Fingerprint fingerprint, Bounds bounds);

// It lasts as long as `visited`.
const Trail *visited_add_trail(Visited *visited, const Trail *before, Picks picks);
