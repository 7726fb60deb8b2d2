// contextvars. A task or a handle holds its context by a Ref, in which 0 stands for an empty one of
// its own. So a program that sets no variable pays nothing.
#pragma once

#include "runtime/cpython/future.h"
#include "vm/objects/model.h"

extern const PythonType asyncio_context_type;

// The context to keep for a `context=`: if that is absent or unknown, a copy of the present one.
Ref context_given(Machine *machine, Value given);

static inline bool context_is_empty(const Machine *machine) {
    return machine->task ? !((const CPythonTask *)machine->task)->extra
                         : !loop_of(machine)->shared.context;
}

// The context as an object, which is made now if there is none yet.
Value context_in(Machine *machine, Ref *context);

// context.run(function, ...)
Value context_call(Machine *machine, Ref *context, Value function, const Value *args,
                   uint32_t count, Value keywords);
