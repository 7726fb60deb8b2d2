// What a program may ask of asyncio. The model keeps these things only for a program that can look
// at them, since they cost time, or would keep a search from meeting a state again.
#pragma once

#include "vm/compiler/code.h"

typedef enum Use {
    USES_NAMES = 1,
    USES_DEADLINES = 2,        // when() of a timeout or a handle
    USES_UNFINISHED_ITEMS = 4, // a queue's count
    USES_COROUTINES = 8,       // a task's, after it has finished
    USES_BINDINGS = 16,        // the loop that a lock, event or queue first waited on
    USES_EXCEPTION_HANDLER = 32,
    USES_CONTEXTS = 64, // of exceptions
} Use;

static inline bool program_uses(const Machine *machine, Use use) {
    return machine->code->uses & use;
}

uint32_t asyncio_find_uses(const Code *code);
