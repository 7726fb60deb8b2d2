// The two ways to go through a space of runs.
#pragma once

#include "search/core/pass.h"

// Follows every state, the cheapest first.
void cover_space(Pass *pass);

// Follows so many runs at random.
void sample_space(Pass *pass);
