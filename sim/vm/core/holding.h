// Whether CPython would still have an object. The machine's list of tasks does not count, for
// asyncio's is weak.
#pragma once

#include "vm/core/task.h"

// It walks the whole heap.
bool program_holds(Machine *machine, const void *object);
