// Compares the simulator with a real interpreter on many scenarios at a time.
#pragma once

#include "verify/verify.h"

typedef enum Verdict {
    VERDICT_AGREES,
    VERDICT_DIFFERS,
    VERDICT_REFUSED, // the model gives no answer
    VERDICT_INVALID, // it does not load
    VERDICT_COUNT,
} Verdict;

typedef struct Comparison {
    Verdict verdict;
    Outcome outcome;
    char *simulated; // a transcript's text, or why there is none
    char *real;      // or NULL
} Comparison;

// A Comparison for each JSON text. Ends the process if the interpreter cannot be run.
// Runaways are slow on it, so they can be left out, as if refused.
GArray *compare_scenarios(const Interpreter *interpreter, const GPtrArray *texts,
                          bool with_runaways);
