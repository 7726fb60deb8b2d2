// Finds what the running task would have undone, but for the cancel that is being delivered to it.
#pragma once

#include "vm/core/machine.h"

// Adds an Obligation for each.
void compare_with_uncancelled(Machine *machine, const Event *delivery);
