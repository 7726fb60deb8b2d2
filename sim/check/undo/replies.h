// A request that has gone out, and whose reply the cancelled task was to read.
#pragma once

#include "check/undo/counterfactual.h"

// The Effect, counted from 1, that was to read it; or 0 if there is no such request.
uint32_t read_of_reply(const Machine *machine, const Counterfactual *returned);
// Adds an Obligation, unless the cancelled task closes something.
void weigh_reply(Machine *machine, const Event *delivery, uint32_t read_effect,
                 const Counterfactual *cancelled);
