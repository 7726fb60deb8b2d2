// Finds the events that explain a finding by playing the run again, so that no run has to keep its
// events in case they are wanted.
#pragma once

#include "api/run.h"
#include "cancelsim.h"

// Asks for some of the events from `first` to `last`, none of them the runtime's own plumbing.
typedef struct Inquiry {
    Seq first;
    Seq last;
    Pattern pattern;
    uint32_t skip; // matches to pass over
    uint32_t most; // matches to keep
    bool counts;   // go on counting past those
    // In place of all that: `last`, its cause, the cause of that and so on.
    bool follows_causes;

    GArray *events; // of CancelsimEvent, in order
    uint64_t total; // matches seen
    bool is_complete;
    GArray *chain; // of Seq: those still to come, the latest first
} Inquiry;

extern const Pattern any_event;

// Adds a copy to `inquiries`, which frees with inquiry_free, and returns the copy.
Inquiry *inquire(GPtrArray *inquiries, Inquiry inquiry);
void inquiry_free(void *inquiry);

// Answers them, with their text in `chunk`. The machine holds the run as it ended, and loses it.
// After a runaway, what lies far into the run is left unanswered.
void evidence_gather(const Run *run, GPtrArray *inquiries, GStringChunk *chunk);
