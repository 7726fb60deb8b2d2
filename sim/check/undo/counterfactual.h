// What the running task would do next, had its await ended in another way. The task goes on alone
// in a fork of the run: every later await returns at once, and nothing else runs.
#pragma once

#include "check/undo/changes.h"

typedef enum Supposition {
    SUPPOSE_RETURN,
    SUPPOSE_ERROR, // a plain Exception, so that only a handler for any error takes it
    SUPPOSE_TIMEOUT,
    SUPPOSE_NAMED_ERROR, // of the class that the nearest handler which tidies up and raises names
    SUPPOSE_LATER_ERROR, // this await returns, and the next one that a handler is around raises
    SUPPOSE_CANCEL,
} Supposition;

// A store or call that undid a change, or a release of something that no change names. Objects that
// were made in the fork are UNBOUND here; the others have the same place in the real run.
typedef struct Undo {
    Act act;
    Supposition supposition;
    Ref change;        // or 0
    Ref frame;         // the innermost that was there at the fork: whoever can fix it
    uint32_t pc;       // of that frame
    uint32_t group;    // shared with what a release does within it
    bool is_direct;    // that frame did it itself
    bool is_by_caller; // it comes after that frame, the outermost, has returned
    bool is_on_container;
    bool is_on_asyncios;
    bool follows_inner_catch; // a function that the frame called has kept the error from it
    bool is_raised_on;        // the handler that it is in does not keep the error to itself
} Undo;

typedef struct Counterfactual {
    GArray *undos; // of Undo
    GArray *left;  // of Ref: the changes that a task which met no error ended with
    bool asked_truth;
    uint32_t first_exchange; // the Effect that first sent or received, counted from 1
    uint32_t caught_at;      // the pc of the interrupted frame's handler that took an error, or 0
} Counterfactual;

bool closes_link(const Machine *machine, const Counterfactual *counterfactual);

// Whether an `except` or a `with` is around the running task.
bool has_handlers(const Machine *machine);

bool has_tidying_handler(const Machine *machine);

// A copy of a run in the middle of a callback, as a cancel comes out of an await.
typedef struct Fork Fork;

Fork *fork_new(Machine *machine, Value cancellation, bool only_changes_matter);
void fork_free(Fork *fork);

// Appends to `result`, and leaves the run as it was. Each unknown that the task tests is `truth`.
void counterfactual_run(Fork *fork, Supposition supposition, bool truth, Counterfactual *result);
