#include "runtime/runtime.h"
#include "vm/compiler/code.h"
#include "vm/core/scheduler.h"

Code *runtime_compile(const Program *program, RuntimeId id) {
    const Runtime *runtime = id == RUNTIME_MICROPYTHON ? &micropython_runtime : &cpython_runtime;
    Code *code = code_compile(program, runtime, id);
    code->uses = runtime->find_uses ? runtime->find_uses(code) : 0;
    return code;
}
