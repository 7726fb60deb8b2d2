// The scheduler for each runtime that a scenario can name.
#pragma once

#include "machine/compile.h"

// Free the result with code_free.
Code *runtime_compile(const Program *program, RuntimeId id);
