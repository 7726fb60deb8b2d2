// The machine's side of the models of threads, signals, boards and cancel scopes in sim/stdlib.
#pragma once

#include "vm/core/machine.h"

typedef enum Hook {
    HOOK_SLEEP,     // stands in for time.sleep; it gets the duration, and whether that is in ms
    HOOK_RUN,       // the loop has begun to run
    HOOK_EXIT,      // the top level has ended
    HOOK_INTERRUPT, // Ctrl-C, which the program handles itself
    HOOK_COUNT,
} Hook;

// Gives DECLINED if no function is set.
Value world_call_hook(Machine *machine, Hook hook, const Value *args, uint32_t count);

// time.sleep by its hook, which returns True to have the thread parked. Or DECLINED.
Value world_sleep(Machine *machine, Value duration, bool in_milliseconds);
