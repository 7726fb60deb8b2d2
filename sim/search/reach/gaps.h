// The places where runs came to something that is not modelled, and went on with an unknown.
#pragma once

#include "program/scenario.h"
#include "vm/core/machine.h"

// Start it with gaps_init. Its observer may watch machines on any threads.
typedef struct Gaps {
    Observer observer;
    GMutex lock;
    GArray *found; // of Assumption, which it owns: one for each site, in their order
} Gaps;

void gaps_init(Gaps *gaps);
void gaps_clear(Gaps *gaps);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Gaps, gaps_clear)
