#include "runtime/cpython/loop.h"
#include "vm/core/operations.h"

static bool may_make_loop(const Instruction *instruction) {
    if (instruction->opcode == OP_NATIVE || instruction->opcode == OP_AWAIT)
        return instruction->native == operation_run || instruction->native == asyncio_run ||
               instruction->native == asyncio_runner ||
               instruction->native == asyncio_new_event_loop;
    return instruction->opcode == OP_CONSTANT &&
           (instruction->constant == VALUE_OF(TYPE_BUILTIN, BUILTIN_RUN) ||
            instruction->constant == VALUE_OF(TYPE_BUILTIN, BUILTIN_RUNNER) ||
            instruction->constant == VALUE_OF(TYPE_BUILTIN, BUILTIN_NEW_EVENT_LOOP));
}

static bool runs_once(const Code *code, uint32_t pc) {
    for (uint32_t at = code->places[pc].region; at; at = code->regions[at].parent)
        if (code->regions[at].kind <= REGION_FOR)
            return false;
    return code->places[pc].function == code->program->script &&
           code->instructions[pc].opcode != OP_CONSTANT;
}

static bool may_make_several_loops(const Code *code) {
    const Routine *last = &code->routines[code->program->function_count - 1];
    uint32_t loops = program_mentions(code->program, "run_until_complete");
    for (uint32_t pc = 0; pc < last->entry + last->length; pc++)
        if (may_make_loop(&code->instructions[pc]))
            loops += runs_once(code, pc) ? 1 : 2;
    return loops > 1;
}

uint32_t asyncio_find_uses(const Code *code) {
    static const struct {
        const char *name;
        Use use;
    } signs[] = {
        {"get_name", USES_NAMES},
        {"when", USES_DEADLINES},
        {"_when", USES_DEADLINES},
        {"join", USES_UNFINISHED_ITEMS},
        {"task_done", USES_UNFINISHED_ITEMS},
        {"_unfinished_tasks", USES_UNFINISHED_ITEMS},
        {"get_coro", USES_COROUTINES},
        {"_coro", USES_COROUTINES},
        {"_waiters", USES_BINDINGS},
        {"_get_loop", USES_BINDINGS},
        {"_loop", USES_BINDINGS},
        {"set_exception_handler", USES_EXCEPTION_HANDLER},
        {"__context__", USES_CONTEXTS},
        {"_log_traceback", USES_EXCEPTION_HANDLER},
    };
    uint32_t uses = may_make_several_loops(code) ? USES_BINDINGS : 0;
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (program_mentions(code->program, signs[i].name))
            uses |= signs[i].use;
    return uses;
}
