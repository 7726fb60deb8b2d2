// Finds hazards in a run's events, and emits each as an EVENT_HAZARD unless its line allows it.
// All its memory is in the machine's heap, so it is part of a snapshot and of a state.
#pragma once

#include "vm/core/machine.h"

// Call it last of all that observe, between machine_load and machine_start.
void hazards_watch(Machine *machine);
// The same findings for less work, in a run that nothing will cancel or interrupt from outside.
void hazards_watch_alone(Machine *machine);
