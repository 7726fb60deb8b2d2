// A cancel ends the wait for a thread, and not the thread. What that goes on to take, nobody has.
#pragma once

#include "vm/core/machine.h"

// As a cancel is delivered.
void note_thread_that_takes(Machine *machine, const Event *delivery);
