// How a pass shares its effort between the exact search, probes and a relaxed proof.
#pragma once

#include "search/core/pass.h"

// Returns once the pass has its answer or must stop, or must begin again to forget more or less.
void strategy_cover(Pass *pass);
