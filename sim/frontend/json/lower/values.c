// Operands of each shape, and the forms that are Python's expressions.
#include "frontend/json/lower/lower.h"

static Node *lower_sequence(Loader *loader, NodeKind kind, const Json *list, Shape shape) {
    Node *sequence = node_new(loader, kind);
    sequence->items = lower_items(loader, list, shape);
    return sequence;
}

Node *lower_value(Loader *loader, const Json *json) {
    switch (json->kind) {
    case JSON_OBJECT:
        return lower_value_form(loader, json);
    case JSON_VARIABLE:
        return mention(loader, intern(loader, json->text + 1), ACCESS_READ, json->place);
    case JSON_TEXT:
        return node_named(loader, NODE_STRING, json->text + (*json->text == '$'), NULL);
    case JSON_LIST:
        return lower_sequence(loader, NODE_LIST, json, SHAPE_VALUE);
    default:
        return node_literal(loader, json);
    }
}

Nodes lower_items(Loader *loader, const Json *list, Shape shape) {
    Nodes items = nodes_new(loader, list->count);
    for (uint32_t index = 0; index < list->count; index++) {
        Node *starred = lower_part(loader, &list->items[index], "star");
        nodes_add(&items, starred ? starred : lower_operand(loader, &list->items[index], shape));
    }
    return items;
}

// The shapes in which a bare string is a name.
static Node *lower_text(Loader *loader, const Json *json, Shape shape) {
    static const char *const return_when[] = {"ALL_COMPLETED", "FIRST_COMPLETED",
                                              "FIRST_EXCEPTION"};
    switch (shape) {
    case SHAPE_AWAITABLE:
        note_task_name(loader, json, json->text);
        return lower_call_by_name(loader, json, NULL);
    case SHAPE_CALLABLE:
        return lower_callable_name(loader, json);
    case SHAPE_CLASS:
    case SHAPE_CLASSES:
        return lower_class_name(loader, json);
    case SHAPE_RETURN_WHEN:
        read_choice(loader, json, "return_when", return_when, G_N_ELEMENTS(return_when));
        return lower_value(loader, json);
    default:
        return lower_value(loader, json);
    }
}

static Node *lower_list(Loader *loader, const Json *json, Shape shape) {
    switch (shape) {
    case SHAPE_AWAITABLES:
        return lower_sequence(loader, NODE_LIST, json, SHAPE_AWAITABLE);
    case SHAPE_TASKS:
        return lower_sequence(loader, NODE_LIST, json, SHAPE_OBJECT);
    case SHAPE_CLASS_LIST:
        return lower_sequence(loader, NODE_LIST, json, SHAPE_CLASS);
    case SHAPE_CLASSES:
        return lower_sequence(loader, NODE_TUPLE, json, SHAPE_CLASS);
    default:
        return lower_value(loader, json);
    }
}

Node *lower_operand(Loader *loader, const Json *json, Shape shape) {
    if (!json)
        return NULL;
    check_shape(loader, json, shape);
    if (json->kind == JSON_TEXT)
        return lower_text(loader, json, shape);
    if (json->kind == JSON_LIST)
        return lower_list(loader, json, shape);
    Node *part = NULL;
    if (shape == SHAPE_DURATION || shape == SHAPE_DURATION_OR_NULL)
        part = lower_part(loader, json, "between");
    else if (shape == SHAPE_SUBSCRIPT)
        part = lower_part(loader, json, "slice");
    return part ? part : lower_value(loader, json);
}

Node *lower_option(Loader *loader, const Use *use, const char *key) {
    return lower_operand(loader, json_member(use->json, key),
                         field_named(use->form->fields, key)->shape);
}

Node *lower_eval(Loader *loader, const Use *use) {
    return lower_value(loader, use->head);
}

Node *lower_wrapped(Loader *loader, const Use *use) {
    return node_with(loader, use->form->detail, lower_value(loader, use->head), NULL);
}

Node *lower_unary(Loader *loader, const Use *use) {
    Node *node = node_indexed(loader, NODE_UNARY, use->form->detail);
    node->first = lower_value(loader, use->head);
    return node;
}

Node *lower_binary(Loader *loader, const Use *use) {
    check_length(loader, use->head, 2, 2);
    Node *node = node_indexed(loader, NODE_BINARY, use->form->detail);
    node->first = lower_value(loader, &use->head->items[0]);
    node->second = lower_value(loader, &use->head->items[1]);
    return node;
}

RuntimeSet runtimes_where(const Loader *loader, const Node *test, bool truth) {
    if (!loader->tests_runtimes)
        return ON_ALL;
    if (test->kind == NODE_RUNS_ON)
        return truth ? test->index : ON_ALL & ~test->index;
    if (test->kind == NODE_UNARY && test->index == OPERATOR_NOT)
        return runtimes_where(loader, test->first, !truth);
    if (test->kind != NODE_AND && test->kind != NODE_OR)
        return ON_ALL;
    RuntimeSet first = runtimes_where(loader, test->first, truth);
    RuntimeSet second = runtimes_where(loader, test->second, truth);
    return (test->kind == NODE_AND) == truth ? first & second : first | second;
}

// A value that is reached only if `test` comes out so.
static Node *lower_value_where(Loader *loader, const Json *json, const Node *test, bool truth) {
    RuntimeSet outer = loader->context.runtimes;
    loader->context.runtimes &= runtimes_where(loader, test, truth);
    Node *node = lower_value(loader, json);
    loader->context.runtimes = outer;
    return node;
}

// Halving means the same as a chain, and keeps the tree shallow however long the list is.
static Node *lower_operands(Loader *loader, NodeKind kind, const Json *items, uint32_t count) {
    if (count == 1)
        return lower_value(loader, items);
    uint32_t half = (count + 1) / 2;
    Node *node = node_with(loader, kind, lower_operands(loader, kind, items, half), NULL);
    RuntimeSet outer = loader->context.runtimes;
    loader->context.runtimes &= runtimes_where(loader, node->first, kind == NODE_AND);
    node->second = lower_operands(loader, kind, items + half, count - half);
    loader->context.runtimes = outer;
    return node;
}

Node *lower_logic(Loader *loader, const Use *use) {
    check_length(loader, use->head, 2, UNLIMITED);
    return lower_operands(loader, use->form->detail, use->head->items, use->head->count);
}

Node *lower_conditional(Loader *loader, const Use *use) {
    Node *node = node_with(loader, NODE_CONDITIONAL, lower_value(loader, use->head), NULL);
    node->second = lower_value_where(loader, json_member(use->json, "then"), node->first, true);
    node->third = lower_value_where(loader, json_member(use->json, "else"), node->first, false);
    return node;
}

Node *lower_runs_on(Loader *loader, const Use *use) {
    loader->tests_runtimes = true;
    return node_indexed(loader, NODE_RUNS_ON, read_runtimes(loader, use->head));
}

Node *lower_attribute(Loader *loader, const Use *use) {
    note_task_name(loader, NULL, use->head->text);
    loader->computes_task_names |= same_text(use->head->text, "set_name");
    return node_named(loader, NODE_ATTRIBUTE, use->head->text, lower_option(loader, use, "of"));
}

Node *lower_index(Loader *loader, const Use *use) {
    Node *container = lower_value(loader, use->head);
    return node_with(loader, NODE_INDEX, container, lower_option(loader, use, "at"));
}

Node *lower_slice(Loader *loader, const Use *use) {
    check_length(loader, use->head, 2, 3);
    Node *slice = node_new(loader, NODE_SLICE);
    const Node **bounds[] = {&slice->first, &slice->second, &slice->third};
    for (uint32_t index = 0; index < G_N_ELEMENTS(bounds); index++)
        if (index < use->head->count && use->head->items[index].kind != JSON_NULL)
            *bounds[index] = lower_value(loader, &use->head->items[index]);
    return slice;
}

Node *lower_await(Loader *loader, const Use *use) {
    check_can_await(loader, use->head);
    loader->consumed = use->head;
    return node_with(loader, NODE_AWAIT, lower_operand(loader, use->head, SHAPE_AWAITABLE), NULL);
}

Node *lower_bind(Loader *loader, const Use *use) {
    Node *value = lower_option(loader, use, "value");
    return node_with(loader, NODE_BIND, lower_target(loader, use->head), value);
}
