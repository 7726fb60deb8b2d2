#include "vm/compiler/compiler.h"
#include "vm/core/operations.h"
#include "vm/core/steps.h"
#include "vm/objects/objects.h"

Value literal_value(const Node *node) {
    switch (node->kind) {
    case NODE_NONE:
        return NONE;
    case NODE_BOOLEAN:
        return boolean_value(node->integer != 0);
    case NODE_INTEGER:
        return integer_value(node->integer);
    case NODE_FLOAT:
        return VALUE_OF(TYPE_CONSTANT_FLOAT, node->index);
    case NODE_STRING:
        return VALUE_OF(TYPE_CONSTANT_STRING, node->symbol);
    default:
        return UNBOUND;
    }
}

static void emit_name(Compiler *compiler, const Node *node) {
    emit_constant(compiler, VALUE_OF(TYPE_CONSTANT_STRING, node->symbol));
}

static void compile_optional(Compiler *compiler, const Node *node, Value otherwise) {
    if (node)
        compile_expression(compiler, node);
    else
        emit_constant(compiler, otherwise);
}

static void compile_variable(Compiler *compiler, const Node *node, bool store) {
    Opcode load = node->kind == NODE_GLOBAL ? OP_LOAD_GLOBAL
                  : node->depth             ? OP_LOAD_OUTER
                                            : OP_LOAD_LOCAL;
    Instruction access = {.opcode = (uint8_t)(load + store),
                          .count = (uint16_t)node->depth,
                          .index = node->index,
                          .constant = VALUE_OF(TYPE_CONSTANT_STRING, node->symbol)};
    emit(compiler, access, store ? -1 : 1);
}

// Leaves the items up to the next starred one, as many as fit, as a list. Returns how many.
static uint32_t compile_plain_items(Compiler *compiler, const Node **items, uint32_t count) {
    uint32_t taken = 0;
    while (taken < count && taken < MAX_DIRECT_OPERANDS &&
           !(items[taken] && items[taken]->kind == NODE_STARRED))
        compile_optional(compiler, items[taken++], UNBOUND);
    emit_native(compiler, operation_list, taken, 0);
    return taken;
}

void compile_list(Compiler *compiler, const Node **items, uint32_t count) {
    uint32_t done = compile_plain_items(compiler, items, count);
    while (done < count) {
        if (items[done] && items[done]->kind == NODE_STARRED)
            compile_expression(compiler, items[done++]->first);
        else
            done += compile_plain_items(compiler, items + done, count - done);
        emit_native(compiler, operation_extend, 2, 0);
    }
}

void compile_dict(Compiler *compiler, const Node **items, uint32_t count, bool for_call) {
    emit_constant(compiler, integer_value(count));
    emit_native(compiler, operation_dict, 1, 0);
    for (uint32_t i = 0; i < count; i++) {
        const Node *item = items[i];
        if (item->kind == NODE_KEYWORD)
            emit_name(compiler, item);
        // MicroPython works out a value before its key.
        bool is_swapped =
            item->kind == NODE_PAIR && compiler->code->runtime_id == RUNTIME_MICROPYTHON;
        compile_expression(compiler, is_swapped ? item->second : item->first);
        if (item->kind == NODE_PAIR)
            compile_expression(compiler, is_swapped ? item->first : item->second);
        if (is_swapped)
            emit(compiler, (Instruction){.opcode = OP_SINK, .count = 1}, 0);
        if (item->kind == NODE_KEYWORDS)
            emit_constant(compiler, boolean_value(for_call));
        emit_native(compiler, item->kind == NODE_KEYWORDS ? operation_merge : operation_put, 3, 0);
    }
}

static void compile_function_value(Compiler *compiler, const Node *node) {
    const Function *function = &compiler->program->functions[node->index];
    emit_constant(compiler, VALUE_OF(TYPE_FUNCTION, node->index));
    if (function->parent) {
        compile_list(compiler, function->defaults.at, function->defaults.count);
        emit_native(compiler, operation_closure, 2, 0);
    }
}

static void compile_logical(Compiler *compiler, const Node *node) {
    compile_expression(compiler, node->first);
    uint32_t height = compiler->height;
    emit_copy(compiler, 0);
    uint32_t settled = emit_jump(compiler, OP_JUMP_UNLESS, 0);
    if (node->kind == NODE_OR) {
        uint32_t untrue = settled;
        settled = emit_jump(compiler, OP_JUMP, 0);
        land(compiler, untrue, height);
    }
    emit_pop(compiler);
    compile_expression(compiler, node->second);
    land(compiler, settled, height);
}

static void compile_conditional(Compiler *compiler, const Node *node) {
    uint32_t height = compiler->height;
    compile_expression(compiler, node->first);
    uint32_t untrue = emit_jump(compiler, OP_JUMP_UNLESS, 0);
    compile_expression(compiler, node->second);
    uint32_t end = emit_jump(compiler, OP_JUMP, 0);
    land(compiler, untrue, height);
    compile_expression(compiler, node->third);
    land(compiler, end, height + 1);
}

static void compile_choose(Compiler *compiler, const Node *node) {
    uint32_t height = compiler->height;
    emit_constant(compiler, integer_value(node->items.count));
    emit_native(compiler, builtin_native(compiler->code->runtime, BUILTIN_CHOOSE), 1, 0);
    emit(compiler, (Instruction){.opcode = OP_JUMP_TABLE}, -1);
    uint32_t table = next_pc(compiler);
    for (uint32_t i = 0; i < node->items.count; i++)
        emit_jump(compiler, OP_JUMP, 0);
    uint32_t end = 0;
    for (uint32_t i = 0; i < node->items.count; i++) {
        land(compiler, table + i + 1, height);
        compile_expression(compiler, node->items.at[i]);
        end = emit_jump(compiler, OP_JUMP, end);
    }
    land(compiler, end, height + 1);
}

static void compile_collection(Compiler *compiler, const Node *node) {
    compile_list(compiler, node->items.at, node->items.count);
    if (node->kind == NODE_TUPLE || node->kind == NODE_CLASS)
        emit_native(compiler, operation_to_tuple, 1, 0);
    else if (node->kind == NODE_SET)
        emit_native(compiler, operation_to_set, 1, 0);
    else if (node->kind == NODE_FORMAT)
        emit_native(compiler, operation_join, 1, 0);
}

void compile_right_operand(Compiler *compiler, const Node *node) {
    Instruction apply = {.opcode = OP_BINARY_WITH,
                         .kept = node->kind == NODE_UPDATE,
                         .index = node->index,
                         .constant = literal_value(node->second)};
    if (apply.constant == UNBOUND) {
        compile_expression(compiler, node->second);
        apply.opcode = OP_BINARY;
    }
    emit(compiler, apply, apply.opcode == OP_BINARY ? -1 : 0);
    if (node->index == OPERATOR_ADD || node->index == OPERATOR_SUBTRACT)
        emit_filter(compiler);
}

// Nodes that evaluate `first`, and then do one thing with it.
static void compile_application(Compiler *compiler, const Node *node) {
    compile_optional(compiler, node->first, NONE);
    switch (node->kind) {
    case NODE_ATTRIBUTE:
        emit_name(compiler, node);
        emit_native(compiler, operation_get_attribute, 2, 0);
        break;
    case NODE_INDEX:
        compile_expression(compiler, node->second);
        emit_native(compiler, operation_get_item, 2, 0);
        break;
    case NODE_SLICE:
        compile_optional(compiler, node->second, NONE);
        compile_optional(compiler, node->third, NONE);
        emit_native(compiler, operation_slice, 3, 0);
        break;
    case NODE_UNARY:
        emit_constant(compiler, integer_value(node->index));
        emit_native(compiler, operation_unary, 2, 0);
        break;
    case NODE_BINARY:
        compile_right_operand(compiler, node);
        break;
    case NODE_FIELD:
        emit_constant(compiler, integer_value(node->index));
        compile_optional(compiler, node->second, UNBOUND);
        emit_native(compiler, operation_field, 3, 0);
        break;
    case NODE_YIELD:
        emit(compiler, (Instruction){.opcode = OP_YIELD}, 0);
        break;
    case NODE_YIELD_FROM:
        emit(compiler, (Instruction){.opcode = OP_DELEGATE}, 0);
        break;
    case NODE_RUN:
        emit_await(compiler, operation_run, 1, 0);
        break;
    default:
        g_assert_not_reached();
    }
}

static void compile_node(Compiler *compiler, const Node *node) {
    RuntimeId runtime = compiler->code->runtime_id;
    switch (node->kind) {
    case NODE_RUNS_ON:
        emit_constant(compiler, boolean_value(node->index & runtime_bit(runtime)));
        break;
    case NODE_BUILTIN:
        emit_constant(compiler, VALUE_OF(TYPE_BUILTIN, node->index));
        break;
    case NODE_EXCEPTION:
        emit_constant(compiler,
                      VALUE_OF(TYPE_EXCEPTION_CLASS, exception_class_on(runtime, node->index)));
        break;
    case NODE_BYTES:
        emit_name(compiler, node);
        emit_native(compiler, operation_bytes, 1, 0);
        break;
    case NODE_LOCAL:
    case NODE_GLOBAL:
        compile_variable(compiler, node, false);
        break;
    case NODE_FUNCTION:
        compile_function_value(compiler, node);
        break;
    case NODE_CLASS:
        emit_name(compiler, node);
        compile_collection(compiler, node);
        compile_dict(compiler, node->body.at, node->body.count, false);
        emit_native(compiler, operation_class, 3, 0);
        break;
    case NODE_LIST:
    case NODE_TUPLE:
    case NODE_SET:
    case NODE_FORMAT:
        compile_collection(compiler, node);
        break;
    case NODE_DICT:
        compile_dict(compiler, node->items.at, node->items.count, false);
        break;
    case NODE_CALL:
        compile_call(compiler, node);
        break;
    case NODE_AND:
    case NODE_OR:
        compile_logical(compiler, node);
        break;
    case NODE_CONDITIONAL:
        compile_conditional(compiler, node);
        break;
    case NODE_BIND:
        compile_expression(compiler, node->second);
        emit_copy(compiler, 0);
        compile_store(compiler, node->first);
        break;
    case NODE_CHOOSE:
        compile_choose(compiler, node);
        break;
    case NODE_AWAIT:
        compile_await(compiler, node);
        break;
    default:
        compile_application(compiler, node);
    }
}

void compile_expression(Compiler *compiler, const Node *node) {
    SiteId outer = compiler->site;
    const Node *around = compiler->expression;
    compiler->site = node->site ? node->site : outer;
    compiler->expression = node;
    if (node->kind == NODE_CALL)
        note_call(compiler, node);
    Value literal = literal_value(node);
    if (literal != UNBOUND)
        emit_constant(compiler, literal);
    else
        compile_node(compiler, node);
    compiler->expression = around;
    note_result(compiler, node);
    compiler->site = outer;
}

static void compile_unpack(Compiler *compiler, Nodes targets) {
    int64_t starred = -1;
    for (uint32_t i = 0; i < targets.count; i++)
        if (targets.at[i]->kind == NODE_STARRED)
            starred = i;
    emit_constant(compiler, integer_value(targets.count));
    emit_constant(compiler, integer_value(starred));
    emit_native(compiler, operation_unpack, 3, 0);
    for (uint32_t i = 0; i < targets.count; i++) {
        emit_constant(compiler, integer_value(i));
        emit_native(compiler, operation_get_item, 2, 1);
        compile_store(compiler, i == starred ? targets.at[i]->first : targets.at[i]);
    }
}

void compile_store(Compiler *compiler, const Node *target) {
    if (target->kind == NODE_LOCAL || target->kind == NODE_GLOBAL) {
        emit_store_effect(compiler, target);
        compile_variable(compiler, target, true);
        return;
    }
    if (target->kind == NODE_ATTRIBUTE) {
        compile_expression(compiler, target->first);
        emit_name(compiler, target);
        emit_store_effect(compiler, target);
        emit_native(compiler, operation_set_attribute, 3, 0);
    } else if (target->kind == NODE_INDEX) {
        compile_expression(compiler, target->first);
        compile_expression(compiler, target->second);
        emit_store_effect(compiler, target);
        emit_native(compiler, operation_set_item, 3, 0);
    } else {
        compile_unpack(compiler, target->items);
    }
    emit_pop(compiler);
}
