#include "frontend/json/lower/lower.h"

Node *node_new(Loader *loader, NodeKind kind) {
    Node *node = NEW_KEPT(loader, Node, 1);
    node->kind = kind;
    node->site = loader->context.site;
    return node;
}

Node *node_with(Loader *loader, NodeKind kind, const Node *first, const Node *second) {
    Node *node = node_new(loader, kind);
    node->first = first;
    node->second = second;
    return node;
}

Node *node_indexed(Loader *loader, NodeKind kind, uint32_t index) {
    Node *node = node_new(loader, kind);
    node->index = index;
    return node;
}

Node *node_named(Loader *loader, NodeKind kind, const char *name, const Node *first) {
    Node *node = node_with(loader, kind, first, NULL);
    node->symbol = intern(loader, name)->symbol;
    return node;
}

Node *node_float(Loader *loader, double number) {
    uint32_t *count = &loader->scenario->program.float_count;
    loader->floats = with_room(loader, loader->floats, *count, sizeof number);
    loader->floats[*count] = number;
    return node_indexed(loader, NODE_FLOAT, (*count)++);
}

Node *node_builtin(Loader *loader, BuiltinId id) {
    need(loader, builtin_info[id].runtimes, builtin_info[id].name);
    return node_indexed(loader, NODE_BUILTIN, id);
}

Node *node_call(Loader *loader, const Node *callee, uint32_t room) {
    Node *call = node_with(loader, NODE_CALL, callee, NULL);
    call->items = nodes_new(loader, room);
    return call;
}

Node *node_literal(Loader *loader, const Json *json) {
    if (json->kind & JSON_STRING)
        return node_named(loader, NODE_STRING, json->text, NULL);
    if (json->kind == JSON_FLOAT)
        return node_float(loader, json->number);
    if (json->kind == JSON_NULL)
        return node_new(loader, NODE_NONE);
    Node *node = node_new(loader, json->kind == JSON_BOOLEAN ? NODE_BOOLEAN : NODE_INTEGER);
    node->integer = json->kind == JSON_BOOLEAN ? json->truth : json->integer;
    return node;
}

Nodes nodes_new(Loader *loader, uint32_t room) {
    return (Nodes){NEW_KEPT(loader, const Node *, room), 0};
}

Nodes nodes_of(Loader *loader, const Node *only) {
    Nodes nodes = nodes_new(loader, 1);
    nodes_add(&nodes, only);
    return nodes;
}
