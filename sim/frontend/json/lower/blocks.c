// The statements that hold others.
#include "frontend/json/lower/lower.h"

static Nodes lower_block(Builder *builder, const FormUse *use, const char *key) {
    return lower_steps(builder, json_member(use->json, key));
}

Node *lower_if(Builder *builder, const FormUse *use) {
    Node *node = node_with(builder, NODE_IF, lower_value(builder, use->head), NULL);
    RuntimeSet outer = builder->context.runtimes;
    builder->context.runtimes = outer & runtimes_where(builder, node->first, true);
    node->body = lower_block(builder, use, "then");
    builder->context.runtimes = outer & runtimes_where(builder, node->first, false);
    node->otherwise = lower_block(builder, use, "else");
    return node;
}

static Node *lower_loop_over(Builder *builder, const FormUse *use, const Node *first) {
    Node *loop = node_with(builder, use->form->detail, first,
                           lower_target(builder, json_member(use->json, "as")));
    bool in_outer_loop = builder->context.in_loop;
    builder->context.in_loop = true;
    loop->body = lower_block(builder, use, "do");
    builder->context.in_loop = in_outer_loop;
    loop->otherwise = lower_block(builder, use, "else");
    return loop;
}

Node *lower_loop(Builder *builder, const FormUse *use) {
    if (use->form->detail == NODE_ASYNC_FOR)
        check_can_await(builder, use->head);
    return lower_loop_over(builder, use, lower_value(builder, use->head));
}

Node *lower_repeat(Builder *builder, const FormUse *use) {
    Node *range = node_call(builder, node_builtin(builder, BUILTIN_RANGE), 1);
    nodes_add(&range->items, lower_value(builder, use->head));
    return lower_loop_over(builder, use, range);
}

Node *lower_jump(Builder *builder, const FormUse *use) {
    if (!builder->context.in_loop)
        reject(builder, use->head->key_place, "\"%s\" %s", use->head->key,
               builder->context.in_star_clause ? "cannot leave an except* clause"
                                               : "is outside a loop");
    return node_new(builder, use->form->detail);
}

static Node *lower_clause(Builder *builder, const Json *json, bool is_star, bool is_last) {
    static const Field fields[] = {OPTIONAL("type", CLASSES), OPTIONAL("as", NAME),
                                   REQUIRED("do", STEPS), END_OF_FIELDS};
    BuildContext outer = builder->context;
    check_fields(builder, json, "an except clause", fields, annotation_fields);
    const Json *type = json_member(json, "type");
    const Json *as = json_member(json, "as");
    enter_site(builder, json, type ? type->key_place : json->place);
    if (!type && (is_star || as || !is_last))
        reject(
            builder, json->place,
            "this clause needs a \"type\": only a last \"except\" with no \"as\" can do without");
    Node *classes = lower_operand(builder, type, SHAPE_CLASSES);
    Node *clause = node_with(builder, NODE_HANDLER, classes, lower_target(builder, as));
    if (is_star) {
        builder->context.in_star_clause = true;
        builder->context.in_loop = false;
    }
    clause->body = lower_steps(builder, json_member(json, "do"));
    builder->context = outer;
    return clause;
}

static Node *lower_finally(Builder *builder, const FormUse *use, const Json *steps) {
    const Json *source = json_member(use->json, "finally_source");
    if (source)
        builder->context.origin = read_source(builder, source);
    enter_site(builder, NULL, steps->key_place);
    Node *finally = node_new(builder, NODE_FINALLY);
    finally->body = lower_steps(builder, steps);
    return finally;
}

Node *lower_try(Builder *builder, const FormUse *use) {
    const Json *plain = json_member(use->json, "except");
    const Json *star = json_member(use->json, "except_star");
    const Json *otherwise = json_member(use->json, "else");
    const Json *finally = json_member(use->json, "finally");
    const Json *clauses = star ? star : plain;
    uint32_t count = clauses ? clauses->count : 0;
    if (plain && star)
        reject(builder, star->key_place,
               "one \"try\" cannot have both \"except\" and \"except_star\"");
    if (count == 0 && !finally)
        reject(builder, use->head->key_place,
               "\"try\" needs an \"except\" clause or a \"finally\" in the same object");
    if (count == 0 && otherwise)
        reject(builder, otherwise->key_place,
               "the \"else\" of a \"try\" needs an \"except\" clause");

    Node *node = node_new(builder, star && count ? NODE_TRY_STAR : NODE_TRY);
    node->body = lower_steps(builder, use->head);
    if (star && count) {
        enter_site(builder, NULL, star->key_place);
        need(builder, SINCE_3_11, "except*");
    }
    node->items = nodes_new(builder, count);
    for (uint32_t index = 0; index < count; index++)
        nodes_add(&node->items,
                  lower_clause(builder, &clauses->items[index], star, index == count - 1));
    node->otherwise = lower_steps(builder, otherwise);
    node->third = finally ? lower_finally(builder, use, finally) : NULL;
    return node;
}

static Node *lower_with_block(Builder *builder, const FormUse *use, NodeKind kind,
                              const Node *manager, const Node *target) {
    if (kind == NODE_ASYNC_WITH)
        check_can_await(builder, use->head);
    Node *with = node_with(builder, kind, manager, target);
    with->body = lower_block(builder, use, "do");
    return with;
}

Node *lower_with(Builder *builder, const FormUse *use) {
    Node *manager = lower_value(builder, use->head);
    return lower_with_block(builder, use, use->form->detail, manager,
                            lower_target(builder, json_member(use->json, "as")));
}

Node *lower_with_timeout(Builder *builder, const FormUse *use) {
    Node *timeout = node_call(builder, node_builtin(builder, use->form->detail), 1);
    nodes_add(&timeout->items, lower_option(builder, use, use->head->key));
    return lower_with_block(builder, use, NODE_ASYNC_WITH, timeout,
                            lower_target(builder, json_member(use->json, "as")));
}

Node *lower_task_group(Builder *builder, const FormUse *use) {
    Node *group = node_call(builder, node_builtin(builder, BUILTIN_TASK_GROUP), 0);
    Name *name = intern_name(builder, use->head->text, use->head->place);
    return lower_with_block(builder, use, NODE_ASYNC_WITH, group,
                            mention(builder, name, ACCESS_GROUP, use->head->place));
}
