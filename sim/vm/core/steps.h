// The builtins that mean the same on every runtime.
#pragma once

#include "vm/core/chooser.h"

extern const Type io_type;
Native step_io;
// The io that stands for an awaited call of an unknown.
Value io_for_call(Machine *machine, Value label, Value callee, Value result);

// Asks the chooser, and says in the trace what it took.
uint32_t choose_aloud(Machine *machine, ChoiceKind kind, uint32_t count);

// What a call of a builtin runs, or NULL if the runtime lacks it.
Native *builtin_native(const Runtime *runtime, BuiltinId id);
