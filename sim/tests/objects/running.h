// Runs Python on the machine, for the tests of the data model.
#pragma once

#include "program/scenario.h"
#include "tests/support/support.h"

typedef struct Ran {
    Outcome outcome;
    const char *logs; // each with its newline
    const char *reason;
    const char *gaps; // in the model, each with its newline
    uint64_t steps;
} Ran;

// The caller frees it. A file that is refused fails the test.
Scenario *objects_import(const char *path);
Ran objects_run(const Scenario *scenario, RuntimeId runtime, bool collect_always);
// Runs these lines, already indented, as the body of main.
Ran objects_run_body(const char *body, RuntimeId runtime);
// PATH.py must log what is recorded in PATH.real, also when the heap is collected at every chance.
void objects_check_script(const char *path);
