// Runs a witness: a scenario whose `replay` block fixes every choice.
#pragma once

#include "check/expectations.h"

// Stands in for machine_start and machine_run on a loaded machine that has no chooser, and calls
// the checker between callbacks; checker_finish is left to the caller. A block that does not fit
// the program ends the run with OUTCOME_REFUSED, and the machine's reason says why.
void replay_run(Machine *machine, const Replay *replay, Checker *checker);
