// The two ways to go through a space of runs.
#pragma once

#include "search/core/tally.h"

// Follows every state, the cheapest first.
void cover_space(Tally *tally);

// Follows so many runs at random.
void sample_space(Tally *tally);
