// One run of open code, with numbers for its times. It answers every question in the plain way but
// for a few that its plan names, and may cancel the caller once.
#pragma once

#include "program/scenario.h"
#include "vm/core/chooser.h"

enum {
    MAX_OVERRIDES = 22
};

// A question is known by where it is asked, so an override means the same on any path to it.
typedef struct Override {
    uint64_t question;
    uint32_t option;
} Override;

typedef struct ProbePlan {
    uint32_t entry;
    uint32_t cancel_point; // counted from 1 among those that the run comes to; 0 for no cancel
    uint32_t override_count;
    // Up to its last override it repeats another run, in which so many comparisons came to nothing.
    uint32_t idle_comparisons;
    bool is_escape; // its last override is to get past a guard
    Override overrides[MAX_OVERRIDES];
} ProbePlan;

typedef struct AskedQuestion {
    uint64_t id;    // its place, the calls that led there, and how often it has been asked
    uint64_t place; // the instruction alone
    uint64_t scene; // of a choice of the callers': where each task waits by then
    uint32_t option_count;
    uint32_t option;
    uint32_t depth;            // in calls of the user's
    uint32_t idle_comparisons; // as in a ProbePlan that overrides it
    bool is_about_state;       // as against what unknown work does
    bool is_guess;
    bool follows_cancel;
    bool is_callers; // the task that may be cancelled asks it
} AskedQuestion;

// A moment at which the caller could be cancelled.
typedef struct CancelPoint {
    SiteId await;     // the entry's own
    uint64_t wait;    // the same where the caller is in the same case
    uint64_t company; // the same where others have been told to do the same
    bool is_woken;
    uint32_t turn; // 0 while the loop is idle; else callbacks since it was
} CancelPoint;

typedef struct ProbedHazard {
    HazardId hazard;
    SiteId site;
    uint32_t line;
    bool is_risk;
    bool was_cancelled;  // its task
    bool is_permit_left; // by an entry that took it, and that the cancel has ended
    bool is_in_turn_of_cancel;
} ProbedHazard;

// What the latest run came to.
typedef struct ProbeRecord {
    GArray *questions;        // of Question
    GArray *cancel_points;    // of CancelPoint
    GArray *hazards;          // of ProbedHazard
    SiteId cancelled_at;      // where a cancel first came out in the user's code, or 0
    bool had_cancel;          // of any origin but the loop's end
    bool had_doubtful_cancel; // the real program may not pass it on to those who wait
    bool has_no_end;          // it met a limit, or what is not modelled
    bool had_error;           // an unknown raised one
    SiteId tripped_at;        // where the code raised an error that nobody caught, or 0
    uint32_t tripped_after;   // so many questions
    uint64_t steps;
} ProbeRecord;

typedef struct Probe Probe;

// Runs the program's top level, once for all entries. `machine` is the probe's until it is freed.
// `watcher` sees every run. NULL if the top level does not come to the loop; `stuck_at` is then the
// statement at which it ran out of steps or memory, or 0.
Probe *probe_new(Machine *machine, const Code *code, Observer *watcher, SiteId *stuck_at);
void probe_free(Probe *probe);
// From now on the caller is cancelled only while it is at one of these, by SiteId.
void probe_confine(Probe *probe, const bool *awaits);

// The record lasts until the next run.
const ProbeRecord *probe_run(Probe *probe, const ProbePlan *plan);
// The same, for one more observer to see.
void probe_run_watched(Probe *probe, const ProbePlan *plan, Observer *observer);
// The same, for a witness. Gives whether each function was called, for the caller to free.
bool *probe_run_for_witness(Probe *probe, const ProbePlan *plan);
// The latest run as a witness's `replay` block. The caller frees it.
char *probe_replay_block(const Probe *probe);
