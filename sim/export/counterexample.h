// What the replay of a witness shows, in terms that outlast a change to the source.
#pragma once

#include "api/library.h"
#include "export/made_up.h"
#include "export/questions.h"
#include "export/stub_uses.h"

typedef struct Counterexample {
    CancelsimResult *result;
    const CancelsimFinding *failure;
    const char *function; // that holds the failure's place, without its class
    const char *awaited;  // a name in the await of that function that was cancelled, or NULL
    const char *file;     // that starts the program
    const char *entry;    // the coroutine that is run, if that file starts no loop; or NULL
    int64_t timed_out_ns; // when the last deadline passed, or NO_TIME
    const char *library;  // whose cancel scope sent a cancel, or NULL
    GString *stubbed;     // as Python: the project's functions that were called as unknowns
    StubUses *uses;
    Questions *questions;
    MadeUp *made_up;
    GStringChunk *strings;
} Counterexample;

// NULL and an error if the witness does not fail.
Counterexample *counterexample_replay(CancelsimSimulator *simulator, const Scenario *witness,
                                      const CancelsimOptions *options, CancelsimError **error);
void counterexample_free(Counterexample *counterexample);
