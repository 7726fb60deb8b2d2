#include "vm/compiler/compiler.h"
#include "vm/core/operations.h"
#include "vm/core/scheduler.h"

// Notes what each test in the condition, whose code begins at `start`, must find for it to be
// `wanted`.
static void note_wanted(Compiler *compiler, uint32_t start, const Node *node, bool wanted) {
    bool is_operation = node->kind == NODE_UNARY || node->kind == NODE_BINARY;
    bool negates = is_operation && (node->index == OPERATOR_NOT || node->index == OPERATOR_IS_NOT ||
                                    node->index == OPERATOR_NOT_IN);
    bool is_logical = node->kind == NODE_AND || node->kind == NODE_OR;
    bool needs_both = is_logical && (node->kind == NODE_AND) == wanted;
    for (uint32_t pc = start; (is_operation || needs_both) && pc < next_pc(compiler); pc++)
        if (compiler->code->places[pc].node == node)
            compiler->code->places[pc].likely = boolean_value(wanted != negates);
    if (needs_both || (node->kind == NODE_UNARY && negates))
        note_wanted(compiler, start, node->first, wanted != negates);
    if (is_logical)
        note_wanted(compiler, start, node->second, wanted);
}

// Returns the jump that is taken if it is false. `likely` is its ordinary truth, or UNBOUND.
static uint32_t compile_condition(Compiler *compiler, const Node *node, Value likely) {
    uint32_t start = next_pc(compiler);
    compile_expression(compiler, node);
    if (likely != UNBOUND)
        note_wanted(compiler, start, node, likely == VALUE_TRUE);
    uint32_t untrue = emit_jump(compiler, OP_JUMP_UNLESS, 0);
    compiler->code->places[next_pc(compiler) - 1].likely = likely;
    return untrue;
}

static bool ends_in_error(Nodes block) {
    return block.count && block.at[block.count - 1]->kind == NODE_RAISE;
}

static void compile_if(Compiler *compiler, const Node *node) {
    uint32_t height = compiler->height;
    bool is_guard = ends_in_error(node->body) != ends_in_error(node->otherwise);
    uint32_t untrue = compile_condition(
        compiler, node->first, is_guard ? boolean_value(!ends_in_error(node->body)) : UNBOUND);
    compile_block(compiler, node->body);
    uint32_t end = node->otherwise.count ? emit_jump(compiler, OP_JUMP, 0) : 0;
    land(compiler, untrue, height);
    compile_block(compiler, node->otherwise);
    land(compiler, end, height);
}

static void emit_loop(Compiler *compiler, uint32_t top) {
    emit(compiler, (Instruction){.opcode = OP_LOOP, .index = top}, 0);
}

// Pushes the next item, and returns the chain of jumps taken when there is none.
static uint32_t compile_async_next(Compiler *compiler, const Node *node) {
    Scope waiting;
    scope_open(compiler, &waiting, REGION_CATCH, node);
    emit_await(compiler, operation_async_next, 1, 1);
    scope_close(compiler);
    uint32_t height = compiler->height;
    uint32_t has_item = emit_jump(compiler, OP_JUMP, 0);

    scope_catch_here(compiler, &waiting);
    emit_constant(compiler, VALUE_OF(TYPE_EXCEPTION_CLASS, CLASS_STOP_ASYNC_ITERATION));
    emit_native(compiler, operation_matches, 2, 1);
    uint32_t failed = emit_jump(compiler, OP_JUMP_UNLESS, 0);
    emit_pop(compiler);
    uint32_t exhausted = emit_jump(compiler, OP_JUMP, 0);
    land(compiler, failed, height);
    emit_native(compiler, operation_propagate, 1, 0);
    land(compiler, has_item, height);
    return exhausted;
}

// Begins one round, and returns the chain of jumps taken when the loop is over.
static uint32_t compile_loop_test(Compiler *compiler, const Node *node) {
    if (node->kind == NODE_WHILE) {
        if (literal_value(node->first) == VALUE_TRUE)
            return 0;
        compile_expression(compiler, node->first);
        return emit_jump(compiler, OP_JUMP_UNLESS, 0);
    }
    uint32_t over = node->kind == NODE_FOR ? emit_jump(compiler, OP_NEXT, 0)
                                           : compile_async_next(compiler, node);
    emit_filter(compiler);
    if (node->second)
        compile_store(compiler, node->second);
    else
        emit_pop(compiler);
    return over;
}

// MicroPython turns `for name in range(...)` into a counter and a comparison, so floats pass.
static void compile_iterable(Compiler *compiler, const Node *loop) {
    const Node *call = loop->first;
    bool is_counted =
        compiler->code->runtime->counts_ranges && loop->kind == NODE_FOR &&
        call->kind == NODE_CALL && call->first->kind == NODE_BUILTIN &&
        call->first->index == BUILTIN_RANGE && call->items.count - 1 < 3 &&
        (!loop->second || loop->second->kind == NODE_LOCAL || loop->second->kind == NODE_GLOBAL);
    for (uint32_t i = 0; is_counted && i < call->items.count; i++)
        is_counted = call->items.at[i]->kind != NODE_STARRED &&
                     call->items.at[i]->kind != NODE_KEYWORD &&
                     call->items.at[i]->kind != NODE_KEYWORDS;
    if (!is_counted) {
        compile_expression(compiler, call);
        return;
    }
    for (uint32_t i = 0; i < call->items.count; i++)
        compile_expression(compiler, call->items.at[i]);
    emit_native(compiler, operation_count, call->items.count, 0);
}

static void compile_loop(Compiler *compiler, const Node *node) {
    uint32_t height = compiler->height;
    RegionKind kind = node->kind == NODE_WHILE ? REGION_LOOP : REGION_FOR;
    if (kind != REGION_LOOP) {
        compile_iterable(compiler, node);
        emit_native(compiler, node->kind == NODE_FOR ? operation_iterate : operation_async_iterate,
                    1, 0);
    }
    uint32_t inside = compiler->height;
    Scope loop;
    scope_open(compiler, &loop, kind, node);
    loop.loop_top = next_pc(compiler);
    uint32_t over = compile_loop_test(compiler, node);
    compile_block(compiler, node->body);
    emit_loop(compiler, loop.loop_top);
    scope_close(compiler);
    if (kind == REGION_FOR) {
        scope_catch_here(compiler, &loop);
        emit(compiler, (Instruction){.opcode = OP_SINK, .count = 1}, 0);
        emit_native(compiler, operation_release, 1, 0);
        emit_pop(compiler);
        emit_native(compiler, operation_propagate, 1, 0);
    }
    land(compiler, over, inside);
    scope_region(compiler, &loop)->exit = next_pc(compiler);
    if (kind != REGION_LOOP)
        emit_pop(compiler);
    compile_block(compiler, node->otherwise);
    land(compiler, loop.exits, height);
}

static void compile_loop_jump(Compiler *compiler, const Node *node) {
    uint32_t height = compiler->height;
    Scope *loop = compiler->scope;
    while (scope_region(compiler, loop)->kind > REGION_FOR)
        loop = loop->outer;
    emit_constant(compiler, NONE);
    if (node->kind == NODE_BREAK) {
        compile_leave(compiler, loop->outer, ENDING_BREAK);
        emit_pop(compiler);
        loop->exits = emit_jump(compiler, OP_JUMP, loop->exits);
    } else {
        compile_leave(compiler, loop, ENDING_CONTINUE);
        emit_pop(compiler);
        emit_loop(compiler, loop->loop_top);
    }
    compiler->height = height;
}

static void compile_return(Compiler *compiler, const Node *node) {
    uint32_t height = compiler->height;
    if (node->first)
        compile_expression(compiler, node->first);
    else
        emit_constant(compiler, NONE);
    compile_leave(compiler, NULL, ENDING_RETURN);
    emit(compiler, (Instruction){.opcode = OP_RETURN}, -1);
    compiler->height = height;
}

static void compile_raise(Compiler *compiler, const Node *node) {
    if (!node->first) {
        emit_native(compiler, operation_reraise, 0, 0);
    } else {
        const Node *class = node->first->kind == NODE_CALL ? node->first->first : node->first;
        if (class->kind != NODE_EXCEPTION || class->index == CLASS_CANCELLED_ERROR)
            compiler->code->routines[compiler->function].may_settle_cancel = true;
        compile_expression(compiler, node->first);
        if (node->second)
            compile_expression(compiler, node->second);
        else
            emit_constant(compiler, UNBOUND);
        emit_native(compiler, operation_raise, 2, 0);
    }
    compiler->height--;
}

static void compile_assert(Compiler *compiler, const Node *node) {
    uint32_t height = compiler->height;
    uint32_t start = next_pc(compiler);
    uint32_t untrue = compile_condition(compiler, node->first, VALUE_TRUE);
    for (uint32_t pc = start; pc < next_pc(compiler); pc++)
        compiler->code->places[pc].is_asserted = true;
    uint32_t end = emit_jump(compiler, OP_JUMP, 0);
    land(compiler, untrue, height);
    if (node->second)
        compile_expression(compiler, node->second);
    emit_native(compiler, operation_fail_assert, node->second ? 1 : 0, 0);
    land(compiler, end, height);
}

// The target's object and key are evaluated once.
static void compile_update(Compiler *compiler, const Node *node) {
    const Node *target = node->first;
    bool is_attribute = target->kind == NODE_ATTRIBUTE;
    bool is_variable = !is_attribute && target->kind != NODE_INDEX;
    compile_expression(compiler, is_variable ? target : target->first);
    if (is_attribute)
        emit_constant(compiler, VALUE_OF(TYPE_CONSTANT_STRING, target->symbol));
    else if (!is_variable)
        compile_expression(compiler, target->second);
    if (!is_variable)
        emit_native(compiler, is_attribute ? operation_get_attribute : operation_get_item, 2, 2);
    compile_right_operand(compiler, node);
    if (is_variable) {
        compile_store(compiler, target);
        return;
    }
    emit(compiler, (Instruction){.opcode = OP_SINK, .count = 2}, 0);
    emit_store_effect(compiler, target);
    emit_native(compiler, is_attribute ? operation_set_attribute : operation_set_item, 3, 0);
    emit_pop(compiler);
}

static void compile_delete(Compiler *compiler, const Node *target) {
    if (target->kind == NODE_LIST || target->kind == NODE_TUPLE) {
        for (uint32_t i = 0; i < target->items.count; i++)
            compile_delete(compiler, target->items.at[i]);
        return;
    }
    // Deleting an unbound name raises what reading it does.
    if (target->kind == NODE_LOCAL || target->kind == NODE_GLOBAL) {
        compile_expression(compiler, target);
        emit_pop(compiler);
    }
    emit_constant(compiler, UNBOUND);
    compile_store(compiler, target);
}

static void compile_statement(Compiler *compiler, const Node *node) {
    compiler->statement = node;
    switch (node->kind) {
    case NODE_ASSIGN:
        compile_expression(compiler, node->second);
        compile_store(compiler, node->first);
        break;
    case NODE_UPDATE:
        compile_update(compiler, node);
        break;
    case NODE_DELETE:
        compile_delete(compiler, node->first);
        break;
    case NODE_IF:
        compile_if(compiler, node);
        break;
    case NODE_WHILE:
    case NODE_FOR:
    case NODE_ASYNC_FOR:
        compile_loop(compiler, node);
        break;
    case NODE_TRY:
    case NODE_TRY_STAR:
        compile_try(compiler, node);
        break;
    case NODE_WITH:
    case NODE_ASYNC_WITH:
        compile_with(compiler, node);
        break;
    case NODE_RAISE:
        compile_raise(compiler, node);
        break;
    case NODE_RETURN:
        compile_return(compiler, node);
        break;
    case NODE_BREAK:
    case NODE_CONTINUE:
        compile_loop_jump(compiler, node);
        break;
    case NODE_ASSERT:
        compile_assert(compiler, node);
        break;
    default:
        compile_expression(compiler, node);
        emit_pop(compiler);
    }
}

// Whether it is one of the usual ways to let go of an object.
static bool lets_go(const Program *program, const Node *node) {
    const char *name = call_name(program, node);
    return node->kind == NODE_DELETE ||
           (node->kind == NODE_ASSIGN && node->second->kind == NODE_NONE) ||
           strcmp(name, "clear") == 0 || strcmp(name, "collect") == 0;
}

// CPython finalizes an object as soon as nothing holds it. Finding that out takes a walk of the
// heap.
static void release_dropped(Compiler *compiler, const Node *node) {
    bool may_drop = node->kind <= NODE_DELETE && program_mentions(compiler->program, "__del__");
    bool drops = lets_go(compiler->program, node);
    if (compiler->code->runtime_id == RUNTIME_MICROPYTHON || (!may_drop && !drops))
        return;
    emit_constant(compiler, boolean_value(drops));
    emit_native(compiler, operation_release_dropped, 1, 0);
    emit_pop(compiler);
}

void compile_block(Compiler *compiler, Nodes block) {
    SiteId outer = compiler->site;
    for (uint32_t i = 0; i < block.count; i++) {
        compiler->site = block.at[i]->site ? block.at[i]->site : outer;
        compiler->next_statement = i + 1 < block.count ? block.at[i + 1] : NULL;
        compile_statement(compiler, block.at[i]);
        release_dropped(compiler, block.at[i]);
    }
    compiler->site = outer;
}
