// Runs a witness: a scenario whose `replay` block fixes every choice.
#pragma once

#include "machine/machine.h"
#include "scenario/scenario.h"

// Stands in for machine_start and machine_run on a loaded machine that has no chooser. A block that
// does not fit the program ends the run with OUTCOME_REFUSED, and the machine's reason says why.
void replay_run(Machine *machine, const Replay *replay);
