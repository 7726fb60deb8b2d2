// The textbook backward analysis, on instructions as they were emitted: what linking skips is still
// there.
#include "search/reduce/liveness.h"

uint32_t code_length(const Code *code) {
    const Routine *last = &code->routines[code->program->function_count - 1];
    return last->entry + last->length;
}

// The locals that a nested function can get at, at any time.
static uint64_t *find_captured(const Code *code) {
    const Function *functions = code->program->functions;
    uint64_t *captured = g_new0(uint64_t, code->program->function_count);
    for (uint32_t pc = 0; pc < code_length(code); pc++) {
        const Instruction *load = &code->instructions[pc];
        if (load->opcode != OP_LOAD_OUTER && load->opcode != OP_STORE_OUTER)
            continue;
        FunctionId owner = code->places[pc].function;
        for (uint32_t level = 0; level < load->count; level++)
            owner = functions[owner].parent;
        captured[owner] |= local_bit(load->index);
    }
    return captured;
}

static uint64_t live_in_handlers(const Code *code, const uint64_t *live, uint32_t pc) {
    uint64_t found = 0;
    for (uint32_t id = code->places[pc].region; id; id = code->regions[id].parent)
        found |= code->regions[id].catch ? live[code->regions[id].catch] : 0;
    return found;
}

// `after_jumps` stands for wherever a table or the end of a clean-up may lead: each such place
// follows a jump, or is the first of the table's.
static uint64_t live_before(const Instruction *now, const uint64_t *live, uint64_t after_jumps) {
    switch (now->opcode) {
    case OP_RETURN:
        return 0;
    case OP_JUMP:
    case OP_LOOP:
        return live[now->index];
    case OP_JUMP_UNLESS:
    case OP_NEXT:
        return live[now->index] | live[now->pc + 1];
    case OP_JUMP_TABLE:
    case OP_CONTINUE:
        return after_jumps | live[now->pc + 1];
    case OP_LOAD_LOCAL:
    case OP_LOCAL_WITH:
        return live[now->pc + 1] | local_bit(now->index);
    case OP_STORE_LOCAL:
        return live[now->pc + 1] & ~local_bit(now->index);
    default:
        return live[now->pc + 1];
    }
}

static void analyse(const Code *code, const Routine *routine, uint64_t *live) {
    uint64_t after_jumps = 0;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t pc = routine->entry + routine->length; pc-- > routine->entry;) {
            uint64_t found = live_before(&code->instructions[pc], live, after_jumps) |
                             live_in_handlers(code, live, pc);
            changed |= found != live[pc];
            live[pc] = found;
            if (pc > routine->entry && code->instructions[pc - 1].opcode == OP_JUMP)
                after_jumps |= found;
        }
    }
}

uint64_t *liveness_dead_locals(const Code *code) {
    g_autofree uint64_t *captured = find_captured(code);
    uint64_t *found = g_new0(uint64_t, code_length(code));
    for (FunctionId id = 1; id < code->program->function_count; id++) {
        const Routine *routine = &code->routines[id];
        analyse(code, routine, found);
        uint64_t locals = local_bit(routine->local_count) - 1;
        for (uint32_t pc = routine->entry; pc < routine->entry + routine->length; pc++)
            found[pc] = locals & ~(found[pc] | captured[id]);
    }
    return found;
}
