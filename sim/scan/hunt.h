// Chooses the runs of one entry. It begins with the plain run, and each run suggests others: with
// one more question answered another way, or with the caller cancelled at one more point. What has
// not been tried goes first, so that every branch and await is reached before any is tried twice.
#pragma once

#include "frontend/python/open/open.h"
#include "scan/probe.h"

// A hazard, and the simplest run found that has it.
typedef struct Suspect {
    ProbedHazard found;
    ProbePlan plan;
} Suspect;

// Appends a Suspect for each hazard that a cancel or a timeout brings about. The budget is counted
// in runs and steps, so that every machine finds the same. Returns how many runs it made.
uint32_t hunt_entry(Probe *probe, uint32_t index, const OpenEntry *entry, bool is_second_look,
                    GArray *suspects);
