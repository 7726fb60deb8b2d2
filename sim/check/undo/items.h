// What a call has taken out of a shared queue or list, or has opened, and was to hand on, is lost
// with the call.
#pragma once

#include "vm/core/machine.h"

// As a cancel is delivered. Putting the item back, or closing it, meets the obligation.
void note_items_in_hand(Machine *machine, const Event *delivery);
