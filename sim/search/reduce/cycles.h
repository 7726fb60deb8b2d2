// Whether a relaxed run can go on for ever in a way that a real one would fail for.
#pragma once

#include "search/reduce/relaxed.h"

// Whether the edges have a cycle that takes no time, or one that misses all of `clear_states`
// and may pass through one of `open_states`. A run is judged only where it is idle.
bool has_suspect_cycle(const GArray *edges, const GArray *clear_states, const GArray *open_states);
// It sorts the edges.
bool has_any_cycle(GArray *edges);
