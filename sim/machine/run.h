// What the parts of a run's driver share.
#pragma once

#include "machine/machine.h"

typedef void Action(Machine *machine, void *context);

// Does something that machine_stop may cut short, and says whether it completed.
bool machine_attempt(Machine *machine, Action *action, void *context);
// The same unless the run is over, and finishes a run that was stopped.
void machine_guard(Machine *machine, Action *action, void *context);

void machine_finish(Machine *machine, Outcome outcome);
void machine_finish_stopped(Machine *machine);

// machine_wait, for a caller that is guarded.
Action machine_wait_for_deadline;
