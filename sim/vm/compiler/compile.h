// A program as instructions for one runtime. Code is never changed, so threads may share it.
#pragma once

#include "vm/core/machine.h"

// The program must outlive the code.
Code *code_compile(const Program *program, const Runtime *runtime, RuntimeId runtime_id);
// The same again, with every sum and every item of a `for` passed through `filter`.
Code *code_compile_filtered(const Code *plain, Native *filter);
void code_free(Code *code);
