// What libFuzzer drives. The tests replay the inputs in findings/ through the same targets.
#pragma once

#include "program/scenario.h"

typedef struct FuzzTarget {
    // Aborts on a fault. Returns whether the input was accepted.
    bool (*run)(const char *bytes, size_t length);
    // A cheap test that a mutant is worth running, or NULL to take any.
    bool (*admits)(const char *bytes, size_t length);
    bool is_python;
    int byte_mutation_percent; // the other mutations keep the input JSON, or move lines of Python
} FuzzTarget;

extern const FuzzTarget fuzz_loader, fuzz_lowering, fuzz_engine;

// NULL for bad input, whose message must be fit to print.
Scenario *fuzz_load(const char *bytes, size_t length);
// Checks that it is fit to print, and frees it.
void fuzz_check_diagnostic(Diagnostic *diagnostic);

// Changes one place in a JSON text, mostly to something that has a like place in `donor`. Returns
// new text, to be freed, or NULL if either is not JSON.
char *fuzz_mutate_json(GRand *random, Chars text, Chars donor);
// The same for Python: a line or a word of `donor` takes the place of one.
char *fuzz_mutate_python(GRand *random, Chars text, Chars donor);
