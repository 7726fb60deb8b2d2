// What the replay of a witness shows, in terms that outlast a change to the source.
#pragma once

#include "api/library.h"

// The tables of a Plan in regression/running.py. X(id, its name there, whether values are lists)
#define STUB_TABLES(X)                                                                             \
    X(DURATIONS, "durations", true)                                                                \
    X(ANSWERS, "answers", true)                                                                    \
    X(ATTRIBUTES, "attributes", false)                                                             \
    X(INSTALLED, "installed", false)                                                               \
    X(RESULTS, "results", true)                                                                    \
    X(ERRORS, "errors", true)

typedef enum StubTable {
#define X(id, name, has_lists) STUB_##id,
    STUB_TABLES(X)
#undef X
    STUB_TABLE_COUNT
} StubTable;

// One use of an unknown.
typedef struct StubUse {
    StubTable table;
    const char *name;  // the last in its label
    const char *value; // as Python
    bool is_ordinary;  // it is what a stub does unless it is told otherwise
} StubUse;

typedef struct Counterexample {
    CancelsimResult *result;
    const CancelsimFinding *failure;
    const char *function; // that holds the failure's place, without its class
    const char *awaited;  // a name in the await of that function that was cancelled, or NULL
    const char *file;     // that starts the program
    const char *entry;    // the coroutine that is run, if that file starts no loop; or NULL
    int64_t timed_out_ns; // when the last deadline passed, or NO_TIME
    GArray *uses;         // of StubUse, in order
    GStringChunk *strings;
} Counterexample;

// NULL and an error if the witness does not fail.
Counterexample *counterexample_replay(CancelsimSimulator *simulator, const Scenario *witness,
                                      const CancelsimOptions *options, CancelsimError **error);
void counterexample_free(Counterexample *counterexample);
