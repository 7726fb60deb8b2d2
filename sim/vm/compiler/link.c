// The last pass of the compiler. Every instruction stays where it is and can be entered, but each
// is pointed past those that it makes needless.
#include "vm/compiler/compiler.h"
#include "vm/core/operations.h"

static bool does_nothing(const Instruction *instruction) {
    return instruction->opcode == OP_POP || instruction->opcode == OP_JUMP;
}

// Where work goes on from a later instruction, which is linked already.
static const Instruction *first_working(const Instruction *instruction) {
    return does_nothing(instruction) ? instruction->next : instruction;
}

static bool gives_result(const Instruction *instruction) {
    switch ((Opcode)instruction->opcode) {
    case OP_STORE_LOCAL:
    case OP_STORE_GLOBAL:
    case OP_STORE_OUTER:
    case OP_POP:
    case OP_SINK:
    case OP_JUMP_UNLESS:
    case OP_JUMP_TABLE:
    case OP_CONTINUE:
        return false;
    default:
        return true;
    }
}

static void link_onward(const Code *code, Instruction *now) {
    const Instruction *after = now + 1;
    const Instruction *next = now->next = first_working(after);
    if (gives_result(now) && next->opcode == OP_STORE_LOCAL && next->height - 1 == now->top) {
        now->target = next->index;
        now->next = next->next;
    }
    if (now->opcode == OP_JUMP_UNLESS || now->opcode == OP_NEXT)
        now->otherwise = first_working(&code->instructions[now->index]);
    else if (now->opcode == OP_LOAD_LOCAL && after->opcode == OP_BINARY_WITH)
        now->opcode = OP_LOCAL_WITH;
    else if (now->opcode == OP_CALL_FUNCTION && after->opcode == OP_AWAIT &&
             after->native == operation_await &&
             code->routines[now->index].kind == FUNCTION_COROUTINE)
        now->opcode = OP_AWAIT_CALL;
}

void link_instructions(Code *code, uint32_t length) {
    for (uint32_t pc = length; pc-- > 0;) {
        Instruction *now = &code->instructions[pc];
        if (now->opcode == OP_JUMP || now->opcode == OP_LOOP) {
            const Instruction *to = &code->instructions[now->index];
            g_assert(to->height == now->height);
            now->next = now->opcode == OP_LOOP ? to : first_working(to);
        } else if (now->opcode != OP_RETURN) {
            link_onward(code, now);
        }
    }
}
