// Operands of each shape, and the forms that are Python's expressions.
#include "frontend/json/lower/lower.h"

static Node *lower_sequence(Builder *builder, NodeKind kind, const Json *list, Shape shape) {
    return node_listing(builder, kind, lower_items(builder, list, shape));
}

Node *node_literal(Builder *builder, const Json *json) {
    if (json->kind & JSON_STRING)
        return node_string(builder, json->text);
    if (json->kind == JSON_FLOAT)
        return node_float(builder, json->number);
    if (json->kind == JSON_NULL)
        return node_new(builder, NODE_NONE);
    return json->kind == JSON_BOOLEAN ? node_boolean(builder, json->truth)
                                      : node_integer(builder, json->integer);
}

Node *lower_value(Builder *builder, const Json *json) {
    switch (json->kind) {
    case JSON_OBJECT:
        return lower_value_form(builder, json);
    case JSON_VARIABLE:
        return mention(builder, intern(builder, json->text + 1), ACCESS_READ, json->place);
    case JSON_TEXT:
        return node_named(builder, NODE_STRING, json->text + (*json->text == '$'), NULL);
    case JSON_LIST:
        return lower_sequence(builder, NODE_LIST, json, SHAPE_VALUE);
    default:
        return node_literal(builder, json);
    }
}

Nodes lower_items(Builder *builder, const Json *list, Shape shape) {
    Nodes items = nodes_new(builder, list->count);
    for (uint32_t index = 0; index < list->count; index++) {
        Node *starred = lower_part(builder, &list->items[index], "star");
        nodes_add(&items, starred ? starred : lower_operand(builder, &list->items[index], shape));
    }
    return items;
}

// The shapes in which a bare string is a name.
static Node *lower_text(Builder *builder, const Json *json, Shape shape) {
    static const char *const return_when[] = {"ALL_COMPLETED", "FIRST_COMPLETED",
                                              "FIRST_EXCEPTION"};
    switch (shape) {
    case SHAPE_AWAITABLE:
        note_task_name(builder, json, json->text);
        return lower_call_by_name(builder, json, NULL);
    case SHAPE_CALLABLE:
        return lower_callable_name(builder, json);
    case SHAPE_CLASS:
    case SHAPE_CLASSES:
        return lower_class_name(builder, json);
    case SHAPE_RETURN_WHEN:
        read_choice(builder, json, "return_when", return_when, G_N_ELEMENTS(return_when));
        return lower_value(builder, json);
    default:
        return lower_value(builder, json);
    }
}

static Node *lower_list(Builder *builder, const Json *json, Shape shape) {
    switch (shape) {
    case SHAPE_AWAITABLES:
        return lower_sequence(builder, NODE_LIST, json, SHAPE_AWAITABLE);
    case SHAPE_TASKS:
        return lower_sequence(builder, NODE_LIST, json, SHAPE_OBJECT);
    case SHAPE_CLASS_LIST:
        return lower_sequence(builder, NODE_LIST, json, SHAPE_CLASS);
    case SHAPE_CLASSES:
        return lower_sequence(builder, NODE_TUPLE, json, SHAPE_CLASS);
    default:
        return lower_value(builder, json);
    }
}

Node *lower_operand(Builder *builder, const Json *json, Shape shape) {
    if (!json)
        return NULL;
    check_shape(builder, json, shape);
    if (json->kind == JSON_TEXT)
        return lower_text(builder, json, shape);
    if (json->kind == JSON_LIST)
        return lower_list(builder, json, shape);
    Node *part = NULL;
    if (shape == SHAPE_DURATION || shape == SHAPE_DURATION_OR_NULL)
        part = lower_part(builder, json, "between");
    else if (shape == SHAPE_SUBSCRIPT)
        part = lower_part(builder, json, "slice");
    return part ? part : lower_value(builder, json);
}

Node *lower_option(Builder *builder, const FormUse *use, const char *key) {
    return lower_operand(builder, json_member(use->json, key),
                         field_named(use->form->fields, key)->shape);
}

Node *lower_eval(Builder *builder, const FormUse *use) {
    return lower_value(builder, use->head);
}

Node *lower_wrapped(Builder *builder, const FormUse *use) {
    return node_with(builder, use->form->detail, lower_value(builder, use->head), NULL);
}

Node *lower_unary(Builder *builder, const FormUse *use) {
    Node *node = node_indexed(builder, NODE_UNARY, use->form->detail);
    node->first = lower_value(builder, use->head);
    return node;
}

Node *lower_binary(Builder *builder, const FormUse *use) {
    check_length(builder, use->head, 2, 2);
    Node *node = node_indexed(builder, NODE_BINARY, use->form->detail);
    node->first = lower_value(builder, &use->head->items[0]);
    node->second = lower_value(builder, &use->head->items[1]);
    return node;
}

RuntimeSet runtimes_where(const Builder *builder, const Node *test, bool truth) {
    if (!builder->tests_runtimes)
        return ON_ALL;
    if (test->kind == NODE_RUNS_ON)
        return truth ? test->index : ON_ALL & ~test->index;
    if (test->kind == NODE_UNARY && test->index == OPERATOR_NOT)
        return runtimes_where(builder, test->first, !truth);
    if (test->kind != NODE_AND && test->kind != NODE_OR)
        return ON_ALL;
    RuntimeSet first = runtimes_where(builder, test->first, truth);
    RuntimeSet second = runtimes_where(builder, test->second, truth);
    return (test->kind == NODE_AND) == truth ? first & second : first | second;
}

// A value that is reached only if `test` comes out so.
static Node *lower_value_where(Builder *builder, const Json *json, const Node *test, bool truth) {
    RuntimeSet outer = builder->context.runtimes;
    builder->context.runtimes &= runtimes_where(builder, test, truth);
    Node *node = lower_value(builder, json);
    builder->context.runtimes = outer;
    return node;
}

// Halving means the same as a chain, and keeps the tree shallow however long the list is.
static Node *lower_operands(Builder *builder, NodeKind kind, const Json *items, uint32_t count) {
    if (count == 1)
        return lower_value(builder, items);
    uint32_t half = (count + 1) / 2;
    Node *node = node_with(builder, kind, lower_operands(builder, kind, items, half), NULL);
    RuntimeSet outer = builder->context.runtimes;
    builder->context.runtimes &= runtimes_where(builder, node->first, kind == NODE_AND);
    node->second = lower_operands(builder, kind, items + half, count - half);
    builder->context.runtimes = outer;
    return node;
}

Node *lower_logic(Builder *builder, const FormUse *use) {
    check_length(builder, use->head, 2, UNLIMITED);
    return lower_operands(builder, use->form->detail, use->head->items, use->head->count);
}

Node *lower_conditional(Builder *builder, const FormUse *use) {
    Node *node = node_with(builder, NODE_CONDITIONAL, lower_value(builder, use->head), NULL);
    node->second = lower_value_where(builder, json_member(use->json, "then"), node->first, true);
    node->third = lower_value_where(builder, json_member(use->json, "else"), node->first, false);
    return node;
}

Node *lower_runs_on(Builder *builder, const FormUse *use) {
    builder->tests_runtimes = true;
    return node_indexed(builder, NODE_RUNS_ON, read_runtimes(builder, use->head));
}

Node *lower_attribute(Builder *builder, const FormUse *use) {
    note_task_name(builder, NULL, use->head->text);
    builder->computes_task_names |= same_text(use->head->text, "set_name");
    return node_named(builder, NODE_ATTRIBUTE, use->head->text, lower_option(builder, use, "of"));
}

Node *lower_index(Builder *builder, const FormUse *use) {
    Node *container = lower_value(builder, use->head);
    return node_with(builder, NODE_INDEX, container, lower_option(builder, use, "at"));
}

Node *lower_slice(Builder *builder, const FormUse *use) {
    check_length(builder, use->head, 2, 3);
    Node *slice = node_new(builder, NODE_SLICE);
    const Node **bounds[] = {&slice->first, &slice->second, &slice->third};
    for (uint32_t index = 0; index < G_N_ELEMENTS(bounds); index++)
        if (index < use->head->count && use->head->items[index].kind != JSON_NULL)
            *bounds[index] = lower_value(builder, &use->head->items[index]);
    return slice;
}

Node *lower_await(Builder *builder, const FormUse *use) {
    check_can_await(builder, use->head);
    builder->consumed = use->head;
    return node_with(builder, NODE_AWAIT, lower_operand(builder, use->head, SHAPE_AWAITABLE), NULL);
}

Node *lower_bind(Builder *builder, const FormUse *use) {
    Node *value = lower_option(builder, use, "value");
    return node_with(builder, NODE_BIND, lower_target(builder, use->head), value);
}
