// The scheduler for each runtime that a scenario can name.
#pragma once

#include "vm/compiler/compile.h"

extern const Runtime cpython_runtime;
extern const Runtime micropython_runtime;

// Free the result with code_free.
Code *runtime_compile(const Program *program, RuntimeId id);
