// A plain run gives each question about an unknown an answer that is made up. If the program
// rejects those answers, that is no fault of the program's, and the run takes others.
#pragma once

#include "program/scenario.h"
#include "vm/compiler/compile.h"
#include "vm/core/machine.h"

// The fewest turns by which the plain run escapes such a death. None if it does not die so, or
// there is no way out. It leaves the machine to be loaded again.
Turns turns_find(Machine *machine, const Scenario *scenario, const Code *code, int64_t until_ns);
// Of a run that has ended: it passed, or goes on for ever.
bool run_has_lived(const Machine *machine);
