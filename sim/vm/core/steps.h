// The builtins that mean the same on every runtime.
#pragma once

#include "vm/core/machine.h"

extern const Type io_type;
Native step_io;

// What a call of a builtin runs, or NULL if the runtime lacks it.
Native *builtin_native(const Runtime *runtime, BuiltinId id);
