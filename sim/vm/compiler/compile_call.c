// Calls. Where the callee is known, its arguments are bound here, once.
#include "vm/compiler/compiler.h"
#include "vm/core/call.h"
#include "vm/core/operations.h"
#include "vm/core/scheduler.h"
#include "vm/core/steps.h"

static uint32_t count_positional(Nodes arguments) {
    uint32_t count = 0;
    while (count < arguments.count && arguments.at[count]->kind != NODE_KEYWORD &&
           arguments.at[count]->kind != NODE_KEYWORDS)
        count++;
    return count;
}

static bool has_spread(Nodes arguments) {
    for (uint32_t i = 0; i < arguments.count; i++)
        if (arguments.at[i]->kind == NODE_STARRED || arguments.at[i]->kind == NODE_KEYWORDS)
            return true;
    return arguments.count > MAX_DIRECT_OPERANDS;
}

// Fills `bound` with each named parameter's argument. False unless they fit, and in an order that
// evaluates them as written.
static bool bind_statically(const Compiler *compiler, const Signature *signature, Nodes arguments,
                            const Node **bound) {
    uint32_t positional = count_positional(arguments);
    int next = signature->takes_rest ? 0 : (int)positional;
    if (has_spread(arguments) || signature->takes_keywords || next > signature->positional ||
        (signature->positional_on && positional < arguments.count))
        return false;
    for (int i = 0; i < next; i++)
        bound[i] = arguments.at[i];
    for (uint32_t i = positional; i < arguments.count; i++) {
        int place = signature_find(signature, compiler->program->strings[arguments.at[i]->symbol]);
        if (place < next)
            return false;
        bound[place] = arguments.at[i]->first;
        next = place + 1;
    }
    for (int i = 0; i < signature->required; i++)
        if (!bound[i])
            return false;
    return true;
}

static bool compile_builtin_call(Compiler *compiler, const Node *node) {
    BuiltinId id = node->first->index;
    Signature signature = signature_parse(builtin_signature(compiler->code->runtime, id));
    const Node *bound[MAX_NAMED_PARAMETERS] = {0};
    if (!(builtin_info[id].runtimes & runtime_bit(compiler->code->runtime_id)) ||
        !bind_statically(compiler, &signature, node->items, bound))
        return false;
    uint32_t rest = signature.takes_rest ? count_positional(node->items) : 0;
    for (uint32_t i = 0; i < rest; i++)
        compile_expression(compiler, node->items.at[i]);
    for (uint32_t i = 0; i < signature.named; i++) {
        if (bound[i])
            compile_expression(compiler, bound[i]);
        else
            emit_constant(compiler, UNBOUND);
    }
    compiler->code->forgives |= id == BUILTIN_FORGIVE;
    emit_native(compiler, builtin_native(compiler->code->runtime, id), rest + signature.named, 0);
    return true;
}

static bool fits_exactly(const Compiler *compiler, const Node *callee, uint32_t count) {
    if (callee->kind != NODE_FUNCTION)
        return false;
    const Function *function = &compiler->program->functions[callee->index];
    return !function->parent && takes_exactly(function, count);
}

static void compile_spread_call(Compiler *compiler, const Node *node, bool is_method) {
    uint32_t positional = count_positional(node->items);
    compile_list(compiler, node->items.at, positional);
    if (positional < node->items.count)
        compile_dict(compiler, node->items.at + positional, node->items.count - positional, true);
    else
        emit_constant(compiler, UNBOUND);
    emit_call_effect(compiler, node, is_method ? 2 : 1, true);
    emit_native(compiler, is_method ? operation_call_found_spread : operation_call_spread,
                is_method ? 4 : 3, 0);
}

// Whether evaluating them can neither fail nor be noticed.
static bool are_inert(const Compiler *compiler, Nodes arguments) {
    for (uint32_t i = 0; i < arguments.count; i++) {
        const Node *node = arguments.at[i];
        bool makes_coroutine =
            node->kind == NODE_CALL && fits_exactly(compiler, node->first, node->items.count) &&
            compiler->program->functions[node->first->index].kind == FUNCTION_COROUTINE;
        if (makes_coroutine ? !are_inert(compiler, node->items) : literal_value(node) == UNBOUND)
            return false;
    }
    return true;
}

static void note_method(Compiler *compiler, const char *name) {
    Routine *routine = &compiler->code->routines[compiler->function];
    if (strcmp(name, "uncancel") == 0)
        routine->may_settle_cancel = true;
    if (strcmp(name, "cancel") == 0 && routine->kind == FUNCTION_PLAIN)
        compiler->code->cancels_outside_coroutines = true;
}

void compile_call(Compiler *compiler, const Node *node) {
    const Node *callee = node->first;
    if (callee->kind == NODE_BUILTIN && compile_builtin_call(compiler, node))
        return;
    uint32_t count = node->items.count;
    bool is_plain = !has_spread(node->items) && count_positional(node->items) == count;
    bool is_method = callee->kind == NODE_ATTRIBUTE;
    bool is_known = is_plain && fits_exactly(compiler, callee, count);
    if (is_method)
        note_method(compiler, program_text(compiler->program, callee->symbol));
    if (!is_known)
        compile_expression(compiler, is_method ? callee->first : callee);
    // Python looks a method up before it evaluates the arguments.
    bool finds_first = is_method && !(is_plain && are_inert(compiler, node->items));
    if (finds_first) {
        emit_constant(compiler, VALUE_OF(TYPE_CONSTANT_STRING, callee->symbol));
        emit_native(compiler, operation_find_method, 2, 1);
    }
    if (!is_plain) {
        compile_spread_call(compiler, node, is_method);
        return;
    }
    for (uint32_t i = 0; i < count; i++)
        compile_expression(compiler, node->items.at[i]);
    emit_call_effect(compiler, node, is_known ? 0 : finds_first ? 2 : 1, false);
    if (is_known)
        emit(compiler,
             (Instruction){
                 .opcode = OP_CALL_FUNCTION, .count = (uint16_t)count, .index = callee->index},
             1 - (int)count);
    else if (finds_first)
        emit_native(compiler, operation_call_found, count + 2, 0);
    else if (is_method)
        emit(compiler,
             (Instruction){
                 .opcode = OP_CALL_METHOD, .count = (uint16_t)count, .index = callee->symbol},
             -(int)count);
    else
        emit_native(compiler, operation_call, count + 1, 0);
}

// A sleep that is awaited where it is made needs no object.
static Native *direct_sleep(const Runtime *runtime, const Node *call) {
    if (call->kind != NODE_CALL || call->first->kind != NODE_BUILTIN || call->items.count != 1 ||
        count_positional(call->items) != 1 || has_spread(call->items))
        return NULL;
    if (call->first->index == BUILTIN_SLEEP)
        return runtime->await_sleep;
    return call->first->index == BUILTIN_SLEEP_MS ? runtime->await_sleep_ms : NULL;
}

void compile_await(Compiler *compiler, const Node *node) {
    Native *sleep = direct_sleep(compiler->code->runtime, node->first);
    compile_expression(compiler, sleep ? node->first->items.at[0] : node->first);
    emit_await(compiler, sleep ? sleep : operation_await, 1, 0);
}
