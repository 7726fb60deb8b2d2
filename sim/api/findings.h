// Turns what went wrong in a run into a CancelsimResult.
#pragma once

#include "api/evidence.h"
#include "api/library.h"

// A finding that is being put together.
typedef struct FindingDraft {
    CancelsimFinding finding;
    Failure failure;
    bool is_forbidden; // a hazard that fails the run
    uint32_t task;     // of a hazard: the name that its task shares with its repeats
    GString *message;
    const Expectation *expectation; // the one that failed, or NULL
    uint32_t matched;               // events that had counted towards it
    Inquiry *shown;                 // its events, unless the explanation picks others
    Inquiry *nearest;               // the event that was wanted, at whatever time
    Inquiry *earlier;               // the event that was wanted, before its turn
    Inquiry *alike;                 // events of the kind that was wanted
} FindingDraft;

// Watches a run for hazards, failed asserts and failed expectations.
typedef struct Findings Findings;

// Call it between run_load and run_play.
Findings *findings_watch(const Run *run);
// For one that is judged outside the checker. `found` is what came instead.
void findings_add_failed(Findings *findings, const Expectation *expectation, const char *found);
// Call it after checker_finish. For evidence, it plays the run again.
CancelsimResult *findings_conclude(Findings *findings, const RunExtras *extras);
void findings_free(Findings *findings);

// These tell a failed expectation. The first is called as it fails, with what a condition gave; the
// second when the run has ended; and the third once the inquiries have their answers.
void explain_on_failure(FindingDraft *draft, Machine *machine, Value value);
void explain_inquire(FindingDraft *draft, const Run *run, GPtrArray *inquiries);
void explain_finish(FindingDraft *draft, const CancelsimResult *result);

// Has any finding show the last few events up to this one.
void explain_by_context(FindingDraft *draft, GPtrArray *inquiries, Seq seq);
