// What the running task would do next, had its await ended in another way. The task goes on alone
// in a fork of the run: every later await returns at once, and nothing else runs.
#pragma once

#include "check/undo/changes.h"

typedef enum Supposition {
    SUPPOSE_RETURN,
    SUPPOSE_ERROR, // a plain Exception, so that only a handler for any error takes it
    SUPPOSE_TIMEOUT,
    SUPPOSE_LATER_ERROR, // this await returns, and the next one that a handler is around raises
    SUPPOSE_CANCEL,
} Supposition;

// A store or call that undid a change, or a release of something that no change names. Objects that
// were made in the fork are UNBOUND here; the others have the same place in the real run.
typedef struct Undo {
    Act act;
    Ref change;            // or 0
    Ref frame;             // the innermost that was there at the fork: whoever can mend it
    SiteId site;           // that frame's statement
    SiteId handler;        // the `except` of that frame that it is in, or 0
    const Region *finally; // that it is in, or NULL
    Supposition supposition;
    bool is_raised_on; // that handler does not keep the error to itself
    uint32_t group;    // shared with what a release does within it
} Undo;

typedef struct Counterfactual {
    GArray *undos; // of Undo
    bool asked_truth;
    uint32_t first_exchange; // the Effect that first sent or received, counted from 1
} Counterfactual;

// Whether an `except` or a `with` is around the running task.
bool has_handlers(const Machine *machine);

// A copy of a run in the middle of a callback, as a cancel comes out of an await.
typedef struct Fork Fork;

Fork *fork_new(Machine *machine, Value cancellation);
void fork_free(Fork *fork);

// Appends to `result`, and leaves the run as it was. Each unknown that the task tests is `truth`.
void counterfactual_run(Fork *fork, Supposition supposition, bool truth, Counterfactual *result);
