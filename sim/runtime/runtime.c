#include "runtime/runtime.h"

Code *runtime_compile(const Program *program, RuntimeId id) {
    return code_compile(program,
                        id == RUNTIME_MICROPYTHON ? &micropython_runtime : &cpython_runtime, id);
}
