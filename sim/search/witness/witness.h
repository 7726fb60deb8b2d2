// Turns the way to a candidate into a scenario that goes that way, with numbers for its times.
#pragma once

#include "search/core/pass.h"

// The witness is loaded and replayed as any file would be. False if it then does something else,
// which floating point can bring about where a program compares readings of the clock.
bool witness_make(Walker *walker, const Candidate *candidate, Execution *execution);
// The same for the plain run, if the program is Python and dies in it. `execution` must be zeroed.
bool witness_of_death(const Plan *plan, Execution *execution);
