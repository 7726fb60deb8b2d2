// Runs that take their decisions at random.
#pragma once

#include "search/core/pass.h"

// Follows as many as the options ask for.
void sample_space(Pass *pass);

// Probes: a few deep runs beside a full search, to come upon a failure that lies far from the
// start.
typedef struct Sample Sample;

// It follows the plain run at once. Free it with g_free.
Sample *probes_new(Pass *pass);
// Follows some more, and returns how many branches all have taken.
uint64_t probes_advance(Sample *probes);
