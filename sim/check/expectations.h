// Judges a run as it goes: its expectations, asserts, outcome and denied hazards. All that it
// remembers is in the machine's heap, so it is part of a snapshot and of a state, and its size
// does not grow with the run. `sql` expectations need the stored trace, and are not judged here.
#pragma once

#include "program/scenario.h"
#include "vm/core/machine.h"

typedef enum FailureKind {
    FAILURE_EXPECTATION, // `index` is its place in the list
    FAILURE_ASSERTION,   // at `site`
    FAILURE_OUTCOME,     // `index` is a bad Outcome that no expectation names
    FAILURE_HAZARD,      // `index` is a HazardId that is forbidden or did harm, at `site`
} FailureKind;

// The first three fields are its identity, which is the same in every run, thread and process. A
// run has each failure once.
typedef struct Failure {
    uint32_t kind; // a FailureKind
    uint32_t index;
    SiteId site; // 0 but for an assertion, a hazard, a death or a deadlock
    Seq seq;     // the event at or after which it was found
} Failure;

static inline bool failure_equals(const Failure *left, const Failure *right) {
    return left->kind == right->kind && left->index == right->index && left->site == right->site;
}

// For one thread. It holds nothing of a run, so it serves any number of runs and snapshots.
typedef struct Checker Checker;

// Those that are not `on` the runtime are passed over. The scenario must outlive the checker.
Checker *checker_new(Expectations expectations, RuntimeId runtime, HazardSet denied);
// For a search and its witnesses: harm fails too, unless the block or `allowed` allows it. An
// expectation about a hazard overrides both.
Checker *checker_for_search(const Exploration *exploration, RuntimeId runtime, HazardSet denied,
                            HazardSet allowed);
// From now on a run fails if it ends in an error or a CancelledError that no expectation names.
void checker_forbid_death(Checker *checker);
void checker_free(Checker *checker);

// Call it between machine_load and machine_start, before hazards_watch and recording_start. It
// turns trace_all on if a pattern names a suspend or a resume.
void checker_watch(Checker *checker, Machine *machine);

// Call the first after every callback and outside event, and the second whenever nothing is ready,
// before the clock moves. Under a chooser, a `whenever` with `within` may ask its `is_future` here
// and at an event, about an instant from its `add`: `within` and one nanosecond after the event.
void checker_after_callback(Checker *checker, Machine *machine);
void checker_when_idle(Checker *checker, Machine *machine);
// False if a plain run may leave those two out, and use machine_run.
bool checker_needs_steps(const Checker *checker);
// Call it once, when the run has an outcome other than OUTCOME_REFUSED.
void checker_finish(Checker *checker, Machine *machine);

// The failures so far, in the order found; good until the machine next runs. None is ever taken
// back, so a run has already failed if `count` is above 0.
const Failure *checker_failures(const Machine *machine, uint32_t *count);

// How many events have counted towards an expectation: the steps of an `order`, or lines of `logs`.
uint32_t checker_matched(const Machine *machine, uint32_t index);
bool checker_expects_outcome(const Checker *checker, Outcome outcome);
// Whether the outcome of a run that has ended fails it, unless it is expected.
bool checker_is_bad_ending(const Checker *checker, const Machine *machine);
// Whether this EVENT_HAZARD fails its run.
bool checker_forbids(const Checker *checker, const Event *hazard);
// Whether it is a `whenever` or an `order` whose first pattern no run of this checker's has
// matched.
bool checker_never_triggered(const Checker *checker, uint32_t index);
// The hazards that fail even as a risk, by a `no_hazard` or `denied`.
HazardSet checker_forbidden_hazards(const Checker *checker);
// The hazards that `hazard` expectations ask for. `denied` does not apply to them.
HazardSet checker_expected_hazards(const Checker *checker);

// Is told of each failure as it is found. `value` is what a condition gave, or else UNBOUND.
typedef void FailureHandler(Machine *machine, const Failure *failure, Value value, void *context);
void checker_on_failure(Checker *checker, FailureHandler *handler, void *context);

// These append text that is safe for a terminal. The second appends nothing for site 0.
void write_on_one_line(GString *out, Chars json);
void write_site(GString *out, const char *before, const Program *program, SiteId site);
// Appends a few words that tell a failure from others, such as "assert failed at app.py:12".
void failure_write(const Scenario *scenario, Expectations expectations, const Failure *failure,
                   GString *out);
