// How much a search went through, and what it made of that.
#pragma once

#include <stdint.h>

#define COVERAGE_COUNTS(X)                                                                         \
    X(states)   /* distinct, and not within one seen before */                                     \
    X(branches) /* transitions of a run that were simulated */                                     \
    X(endings)  /* branches that came to an outcome */                                             \
    X(at_until) /* those of them that were stopped at `until` */                                   \
    X(rejoined) /* branches that came to a state seen before */                                    \
    X(cancels)  /* branches with an outside cancel */                                              \
    X(waiting)  /* states not yet followed */                                                      \
    X(sampled)  /* random runs */

typedef struct Coverage {
#define X(name) uint64_t name;
    COVERAGE_COUNTS(X)
#undef X
    double seconds;
} Coverage;

// The worst is the greatest.
typedef enum SearchVerdict {
    VERDICT_HOLDS,
    VERDICT_UNDECIDED,
    VERDICT_FAILS,
} SearchVerdict;

const char *verdict_name(SearchVerdict verdict);

void coverage_add(Coverage *total, const Coverage *part);
