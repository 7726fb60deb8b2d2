// A test or an entry is run with made-up values in the place of what cannot be read. If its plain
// run fails once those have had a say, the failure may be theirs alone, and so is no verdict.
#pragma once

#include "program/scenario.h"
#include "vm/compiler/compile.h"
#include "vm/core/machine.h"

// Why the plain run cannot be judged, for the caller to free. NULL if it does not fail, or fails
// whatever the unknowns do. It leaves the machine to be loaded again.
char *reliance_of_failure(Machine *machine, const Scenario *scenario, const Code *code,
                          int64_t until_ns);
