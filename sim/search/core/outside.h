// The events that may come from outside a walker's program: cancels, Ctrl-C and external handlers.
#pragma once

#include "search/core/walker.h"

// Whether the run may have any more.
bool outside_remains(const Walker *walker);

// Lets any number come now, between two callbacks. Returns how many decisions have been made if the
// last of them was to have no more, and otherwise 0. After many it sets `is_mid_burst`.
uint32_t outside_offer(Walker *walker, bool after_timers);

// Waits for the next deadline, or lets one come at any instant until then. Says whether
// there is still a place for more at the instant that it ends in.
bool outside_wait(Walker *walker);

// Option 0 is that nothing comes, and each of the others is an event.
uint32_t outside_count_options(Walker *walker);
// The task that the event cancels, or NULL.
Task *outside_target(Walker *walker, uint32_t option);
void outside_happen(Walker *walker, uint32_t option, bool after_timers);
