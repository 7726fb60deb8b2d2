// How much a search went through, and what it made of that.
#pragma once

#include "report/json.h"
#include "report/terminal.h"

#define COVERAGE_COUNTS(X)                                                                         \
    X(states)   /* distinct, and not within one seen before */                                     \
    X(branches) /* stretches of a run that were simulated */                                       \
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
typedef enum Verdict {
    VERDICT_HOLDS,
    VERDICT_UNDECIDED,
    VERDICT_FAILS,
} Verdict;

const char *verdict_name(Verdict verdict);

void coverage_add(Coverage *total, const Coverage *part);

// "12 states in 40 branches: ..."
void write_coverage(GString *out, const Coverage *coverage);
// "holds", "FAILS" or "UNDECIDED", and a colon.
void terminal_verdict_label(Terminal terminal, Verdict verdict);

// `unfinished` is why part of the space was left, or NULL.
void json_coverage(Json *json, const char *key, const Coverage *coverage, const char *unfinished);
// Reads that back. The caller frees `unfinished`.
Coverage coverage_from_json(const char *text, char **unfinished);
