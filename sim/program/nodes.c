#include "program/builder.h"

Node *node_new(Builder *builder, NodeKind kind) {
    Node *node = NEW_KEPT(builder, Node, 1);
    node->kind = kind;
    node->site = builder->context.site;
    return node;
}

Node *node_with(Builder *builder, NodeKind kind, const Node *first, const Node *second) {
    Node *node = node_new(builder, kind);
    node->first = first;
    node->second = second;
    return node;
}

Node *node_indexed(Builder *builder, NodeKind kind, uint32_t index) {
    Node *node = node_new(builder, kind);
    node->index = index;
    return node;
}

Node *node_named(Builder *builder, NodeKind kind, const char *name, const Node *first) {
    Node *node = node_with(builder, kind, first, NULL);
    node->symbol = intern(builder, name)->symbol;
    return node;
}

Node *node_listing(Builder *builder, NodeKind kind, Nodes items) {
    Node *node = node_new(builder, kind);
    node->items = items;
    return node;
}

Node *node_integer(Builder *builder, int64_t integer) {
    Node *node = node_new(builder, NODE_INTEGER);
    node->integer = integer;
    return node;
}

Node *node_boolean(Builder *builder, bool truth) {
    Node *node = node_integer(builder, truth);
    node->kind = NODE_BOOLEAN;
    return node;
}

Node *node_string(Builder *builder, const char *text) {
    return node_named(builder, NODE_STRING, text, NULL);
}

Node *node_float(Builder *builder, double number) {
    uint32_t *count = &builder->scenario->program.float_count;
    builder->floats = with_room(builder, builder->floats, *count, sizeof number);
    builder->floats[*count] = number;
    return node_indexed(builder, NODE_FLOAT, (*count)++);
}

Node *node_builtin(Builder *builder, BuiltinId id) {
    need(builder, builtin_info[id].runtimes, builtin_info[id].name);
    return node_indexed(builder, NODE_BUILTIN, id);
}

Node *node_binary(Builder *builder, const Node *left, Operator op, const Node *right) {
    Node *node = node_with(builder, NODE_BINARY, left, right);
    node->index = op;
    return node;
}

Node *node_conditional(Builder *builder, const Node *test, const Node *then,
                       const Node *otherwise) {
    Node *node = node_with(builder, NODE_CONDITIONAL, test, then);
    node->third = otherwise;
    return node;
}

Node *node_if(Builder *builder, const Node *test, Nodes then, Nodes otherwise) {
    Node *node = node_with(builder, NODE_IF, test, NULL);
    node->body = then;
    node->otherwise = otherwise;
    return node;
}

// Halving means the same as a chain, and keeps the tree shallow however long the list is.
const Node *node_chain(Builder *builder, NodeKind kind, Nodes operands) {
    uint32_t half = (operands.count + 1) / 2;
    if (operands.count == 1)
        return operands.at[0];
    return node_with(builder, kind, node_chain(builder, kind, (Nodes){operands.at, half}),
                     node_chain(builder, kind, (Nodes){operands.at + half, operands.count - half}));
}

Node *node_apply(Builder *builder, const Node *callee, Nodes arguments) {
    Node *call = node_listing(builder, NODE_CALL, arguments);
    call->first = callee;
    return call;
}

Node *node_call(Builder *builder, const Node *callee, uint32_t room) {
    return node_apply(builder, callee, nodes_new(builder, room));
}

Node *node_method(Builder *builder, const Node *receiver, const char *name, Nodes arguments) {
    return node_apply(builder, node_named(builder, NODE_ATTRIBUTE, name, receiver), arguments);
}

const Node *node_after(Builder *builder, Nodes effects, const Node *value) {
    if (!effects.count)
        return value;
    nodes_push(builder, &effects, value);
    return node_with(builder, NODE_INDEX, node_listing(builder, NODE_TUPLE, effects),
                     node_integer(builder, -1));
}

Nodes nodes_new(Builder *builder, uint32_t room) {
    return (Nodes){NEW_KEPT(builder, const Node *, room), 0};
}

// The room is the least power of two that holds the count.
void nodes_push(Builder *builder, Nodes *nodes, const Node *node) {
    if ((nodes->count & (nodes->count - 1)) == 0) {
        Nodes longer = nodes_new(builder, MAX(2 * nodes->count, 1));
        while (longer.count < nodes->count)
            nodes_add(&longer, nodes->at[longer.count]);
        *nodes = longer;
    }
    nodes_add(nodes, node);
}

void nodes_extend(Builder *builder, Nodes *nodes, Nodes more) {
    for (uint32_t index = 0; index < more.count; index++)
        nodes_push(builder, nodes, more.at[index]);
}

Nodes nodes_copy(Builder *builder, const Node *const *items, size_t count) {
    Nodes nodes = NO_NODES;
    for (size_t index = 0; index < count; index++)
        nodes_push(builder, &nodes, items[index]);
    return nodes;
}
