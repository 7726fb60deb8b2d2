// One run's trace, kept until the run is over so that it is stored whole or not at all. It takes
// constant memory, spilling to a temporary file, and touches no database, so each thread may make
// its own. To abandon a run, free its recording.
#pragma once

#include "program/scenario.h"
#include "vm/core/machine.h"

typedef struct Recording Recording;

enum {
    DEFAULT_MAX_EVENTS = 25000000,
    // A run that was stopped at a limit is stored only if it is this short, so that it ends
    // quickly.
    MAX_RUNAWAY_EVENTS = 1000000,
};

// Call it between machine_load and machine_start, once trace_all is set and before hazards_watch.
// At more than `max_events` it stops the machine with the outcome `limit`.
Recording *recording_start(Machine *machine, const Scenario *scenario, uint32_t max_events);
// Call it once the run has an outcome other than OUTCOME_REFUSED. From then on the recording needs
// neither the machine nor the scenario.
void recording_finish(Recording *recording, Machine *machine);
void recording_free(Recording *recording);

// Leaves out the events after `last`. Only for a private database that is read for a picture.
void recording_cut(Recording *recording, Seq last);

// Whether it is a runaway too long to store. Such a recording is passed over, with the run_id 0.
bool recording_is_too_long(const Recording *recording);
