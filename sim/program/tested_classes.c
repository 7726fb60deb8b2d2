// Finds Program.tested_classes.
#include "program/builder.h"

static bool is_same_path(const Node *left, const Node *right) {
    return left->kind == right->kind &&
           (left->kind == NODE_ATTRIBUTE
                ? left->symbol == right->symbol && is_same_path(left->first, right->first)
                : left->index == right->index);
}

static bool is_path(const Node *node) {
    return node->kind == NODE_ATTRIBUTE ? is_path(node->first) : node->kind == NODE_GLOBAL;
}

static void add_tested(Builder *builder, Nodes *found, const Node *node) {
    if (!node)
        return;
    for (uint32_t i = 0; node->kind == NODE_TUPLE && i < node->items.count; i++)
        add_tested(builder, found, node->items.at[i]);
    if (node->kind == NODE_CONDITIONAL) {
        add_tested(builder, found, node->second);
        add_tested(builder, found, node->third);
    }
    if (node->kind != NODE_EXCEPTION && !is_path(node))
        return;
    for (uint32_t i = 0; i < found->count; i++)
        if (is_same_path(found->at[i], node))
            return;
    nodes_push(builder, found, node);
}

static bool tests_class(const Node *node) {
    return node->kind == NODE_CALL && node->first->kind == NODE_BUILTIN && node->items.count == 2 &&
           (node->first->index == BUILTIN_ISINSTANCE || node->first->index == BUILTIN_ISSUBCLASS);
}

static bool compares_with_class(const Node *node) {
    return node->kind == NODE_BINARY && node->index >= OPERATOR_EQUAL &&
           (node->second->kind == NODE_EXCEPTION || node->second->kind == NODE_TUPLE ||
            node->second->kind == NODE_GLOBAL);
}

static void visit_each(Builder *builder, Nodes *found, Nodes nodes);

static void visit(Builder *builder, Nodes *found, const Node *node) {
    for (; node; node = node->first) {
        add_tested(builder, found,
                   node->kind == NODE_HANDLER  ? node->first
                   : tests_class(node)         ? node->items.at[1]
                   : compares_with_class(node) ? node->second
                                               : NULL);
        visit(builder, found, node->second);
        visit(builder, found, node->third);
        visit_each(builder, found, node->items);
        visit_each(builder, found, node->body);
        visit_each(builder, found, node->otherwise);
    }
}

static void visit_each(Builder *builder, Nodes *found, Nodes nodes) {
    for (uint32_t i = 0; i < nodes.count; i++)
        visit(builder, found, nodes.at[i]);
}

void find_tested_classes(Builder *builder) {
    Program *program = &builder->scenario->program;
    program->tested_classes = NO_NODES;
    for (FunctionId id = 1; id < program->function_count; id++)
        if (!program->functions[id].is_model)
            visit_each(builder, &program->tested_classes, program->functions[id].body);
}
