// try and with, and the jumps that leave them. A clean-up is compiled once, and entered with a
// value and a continuation on top: where to go next, or that the value is an exception to raise.
#include "vm/compiler/compiler.h"
#include "vm/core/operations.h"

// Runs a scope's clean-up, and comes back here with the value that was on top.
static void call_cleanup(Compiler *compiler, Scope *scope, Ending ending) {
    emit_constant(compiler, continuation_value(ending, next_pc(compiler) + 2));
    scope->exits = emit_jump(compiler, OP_JUMP, scope->exits);
    compiler->height -= scope_region(compiler, scope)->kind == REGION_WITH ? 2 : 1;
}

// Ends a scope's body and begins its clean-up. Returns the jump that goes on past the statement.
static uint32_t begin_cleanup(Compiler *compiler, Scope *scope) {
    scope_close(compiler);
    emit_constant(compiler, NONE);
    call_cleanup(compiler, scope, ENDING_NORMAL);
    emit_pop(compiler);
    uint32_t end = emit_jump(compiler, OP_JUMP, 0);
    scope_catch_here(compiler, scope);
    emit_constant(compiler, continuation_value(ENDING_EXCEPTION, 0));
    land(compiler, scope->exits, compiler->height);
    return end;
}

static void unbind(Compiler *compiler, const Node *handler) {
    if (handler->second) {
        emit_constant(compiler, UNBOUND);
        compile_store(compiler, handler->second);
    }
}

static void leave_scope(Compiler *compiler, Scope *scope, Ending ending) {
    const Instruction swap = {.opcode = OP_SINK, .count = 1};
    switch (scope_region(compiler, scope)->kind) {
    case REGION_FOR:
    case REGION_HANDLER:
        emit(compiler, swap, 0);
        emit_native(compiler,
                    scope->node->kind == NODE_HANDLER ? operation_end_handler : operation_release,
                    1, 0);
        emit_pop(compiler);
        break;
    case REGION_NAMED:
        unbind(compiler, scope->node);
        break;
    case REGION_PROTECTED:
    case REGION_WITH:
        call_cleanup(compiler, scope, ending);
        break;
    case REGION_FINALLY:
        emit_constant(compiler, integer_value(ending));
        emit_native(compiler, operation_quit_finally, 5, 0);
        break;
    default:
        break;
    }
}

void compile_leave(Compiler *compiler, const Scope *stop, Ending ending) {
    Scope *innermost = compiler->scope;
    SiteId site = compiler->site;
    while (compiler->scope != stop) {
        Scope *scope = compiler->scope;
        scope_close(compiler);
        compiler->site = scope->node->site;
        leave_scope(compiler, scope, ending);
    }
    compiler->site = site;
    compiler->scope = innermost;
}

static bool ends_by_raising(Nodes body) {
    return body.count && body.at[body.count - 1]->kind == NODE_RAISE &&
           !body.at[body.count - 1]->first;
}

// Runs a handler for the exception on top, pops it, and adds a jump to `end`.
static uint32_t compile_handler(Compiler *compiler, const Node *handler, uint32_t end) {
    Scope handling;
    Scope named;
    emit_native(compiler, operation_catch, 1, 0);
    scope_open(compiler, &handling, REGION_HANDLER, handler);
    scope_region(compiler, &handling)->ends_by_raising = ends_by_raising(handler->body);
    if (handler->second) {
        emit_copy(compiler, 0);
        compile_store(compiler, handler->second);
        scope_open(compiler, &named, REGION_NAMED, handler);
    }
    compile_block(compiler, handler->body);
    if (handler->second)
        scope_close(compiler);
    unbind(compiler, handler);
    emit_native(compiler, operation_end_handler, 1, 0);
    emit_pop(compiler);
    end = emit_jump(compiler, OP_JUMP, end);
    if (handler->second) {
        scope_catch_here(compiler, &named);
        unbind(compiler, handler);
        emit_native(compiler, operation_propagate, 1, 0);
    }
    scope_close(compiler);
    return end;
}

static uint32_t compile_handlers(Compiler *compiler, Nodes handlers, uint32_t end) {
    uint32_t height = compiler->height;
    for (uint32_t i = 0; i < handlers.count; i++) {
        const Node *handler = handlers.at[i];
        compiler->site = handler->site;
        uint32_t no_match = 0;
        if (handler->first) {
            compile_expression(compiler, handler->first);
            emit_native(compiler, operation_matches, 2, 1);
            no_match = emit_jump(compiler, OP_JUMP_UNLESS, 0);
        }
        end = compile_handler(compiler, handler, end);
        land(compiler, no_match, height);
    }
    emit_native(compiler, operation_propagate, 1, 0);
    return end;
}

// Every clause may run. Above the exception lies a list of what they raise, and what is left.
static void compile_star_handlers(Compiler *compiler, Nodes handlers) {
    emit_native(compiler, operation_list, 1, 1);
    uint32_t height = compiler->height;
    for (uint32_t i = 0; i < handlers.count; i++) {
        const Node *handler = handlers.at[i];
        compiler->site = handler->site;
        compile_expression(compiler, handler->first);
        emit_native(compiler, operation_star_take, 2, 1);
        emit_copy(compiler, 0);
        emit_constant(compiler, NONE);
        emit(compiler, (Instruction){.opcode = OP_BINARY, .index = OPERATOR_IS_NOT}, -1);
        uint32_t none_taken = emit_jump(compiler, OP_JUMP_UNLESS, 0);

        Scope clause;
        scope_open(compiler, &clause, REGION_CATCH, handler);
        scope_region(compiler, &clause)->height = height;
        uint32_t next = compile_handler(compiler, handler, 0);
        scope_close(compiler);
        scope_catch_here(compiler, &clause);
        emit_native(compiler, operation_star_note, 2, 1);
        land(compiler, none_taken, height + 1);
        emit_pop(compiler);
        land(compiler, next, height);
    }
    emit_native(compiler, operation_star_end, 2, 0);
    emit_pop(compiler);
}

static void compile_try_except(Compiler *compiler, const Node *node) {
    if (!node->items.count) {
        compile_block(compiler, node->body);
        compile_block(compiler, node->otherwise);
        return;
    }
    uint32_t height = compiler->height;
    Scope body;
    scope_open(compiler, &body, REGION_CATCH, node);
    compile_block(compiler, node->body);
    scope_close(compiler);
    compile_block(compiler, node->otherwise);
    uint32_t end = emit_jump(compiler, OP_JUMP, 0);
    scope_catch_here(compiler, &body);
    if (node->kind == NODE_TRY_STAR)
        compile_star_handlers(compiler, node->items);
    else
        end = compile_handlers(compiler, node->items, end);
    land(compiler, end, height);
}

void compile_try(Compiler *compiler, const Node *node) {
    if (!node->third) {
        compile_try_except(compiler, node);
        return;
    }
    uint32_t height = compiler->height;
    Scope scope;
    scope_open(compiler, &scope, REGION_PROTECTED, node->third);
    compile_try_except(compiler, node);
    compiler->site = node->third->site;
    uint32_t end = begin_cleanup(compiler, &scope);
    emit_native(compiler, operation_enter_finally, 2, 2);
    scope_open(compiler, &scope, REGION_FINALLY, node->third);
    compile_block(compiler, node->third->body);
    scope_close(compiler);
    emit_native(compiler, operation_end_finally, 3, 1);
    emit(compiler, (Instruction){.opcode = OP_CONTINUE}, -1);
    land(compiler, end, height);
}

void compile_with(Compiler *compiler, const Node *node) {
    uint32_t height = compiler->height;
    bool is_async = node->kind == NODE_ASYNC_WITH;
    compile_expression(compiler, node->first);
    if (is_async)
        emit_await(compiler, operation_async_enter, 1, 1);
    else
        emit_native(compiler, operation_enter, 1, 1);
    Scope scope;
    scope_open(compiler, &scope, REGION_WITH, node);
    scope_region(compiler, &scope)->height = height + 1;
    if (node->second)
        compile_store(compiler, node->second);
    else
        emit_pop(compiler);
    compile_block(compiler, node->body);
    uint32_t end = begin_cleanup(compiler, &scope);

    scope_open(compiler, &scope, REGION_EXIT, node);
    if (is_async)
        emit_await(compiler, operation_async_exit, 3, 3);
    else
        emit_native(compiler, operation_exit, 3, 3);
    scope_close(compiler);
    emit_native(compiler, operation_suppress, 4, 3);
    uint32_t goes_on = emit_jump(compiler, OP_JUMP_UNLESS, 0);
    emit_drop_under(compiler, 2);
    emit_pop(compiler);
    end = emit_jump(compiler, OP_JUMP, end);
    land(compiler, goes_on, height + 3);
    emit(compiler, (Instruction){.opcode = OP_SINK, .count = 2}, 0);
    emit_drop_under(compiler, 1);
    emit(compiler, (Instruction){.opcode = OP_SINK, .count = 1}, 0);
    emit(compiler, (Instruction){.opcode = OP_CONTINUE}, -1);
    land(compiler, end, height);
}
