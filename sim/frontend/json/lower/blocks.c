// The statements that hold others.
#include "frontend/json/lower/lower.h"

static Nodes lower_block(Loader *loader, const Use *use, const char *key) {
    return lower_steps(loader, json_member(use->json, key));
}

Node *lower_if(Loader *loader, const Use *use) {
    Node *node = node_with(loader, NODE_IF, lower_value(loader, use->head), NULL);
    RuntimeSet outer = loader->context.runtimes;
    loader->context.runtimes = outer & runtimes_where(loader, node->first, true);
    node->body = lower_block(loader, use, "then");
    loader->context.runtimes = outer & runtimes_where(loader, node->first, false);
    node->otherwise = lower_block(loader, use, "else");
    return node;
}

static Node *lower_loop_over(Loader *loader, const Use *use, const Node *first) {
    Node *loop = node_with(loader, use->form->detail, first,
                           lower_target(loader, json_member(use->json, "as")));
    bool in_outer_loop = loader->context.in_loop;
    loader->context.in_loop = true;
    loop->body = lower_block(loader, use, "do");
    loader->context.in_loop = in_outer_loop;
    loop->otherwise = lower_block(loader, use, "else");
    return loop;
}

Node *lower_loop(Loader *loader, const Use *use) {
    if (use->form->detail == NODE_ASYNC_FOR)
        check_can_await(loader, use->head);
    return lower_loop_over(loader, use, lower_value(loader, use->head));
}

Node *lower_repeat(Loader *loader, const Use *use) {
    Node *range = node_call(loader, node_builtin(loader, BUILTIN_RANGE), 1);
    nodes_add(&range->items, lower_value(loader, use->head));
    return lower_loop_over(loader, use, range);
}

Node *lower_jump(Loader *loader, const Use *use) {
    if (!loader->context.in_loop)
        reject(loader, use->head->key_place, "\"%s\" %s", use->head->key,
               loader->context.in_star_clause ? "cannot leave an except* clause"
                                              : "is outside a loop");
    return node_new(loader, use->form->detail);
}

static Node *lower_clause(Loader *loader, const Json *json, bool is_star, bool is_last) {
    static const Field fields[] = {OPTIONAL("type", CLASSES), OPTIONAL("as", NAME),
                                   REQUIRED("do", STEPS), END_OF_FIELDS};
    Context outer = loader->context;
    check_fields(loader, json, "an except clause", fields, annotation_fields);
    const Json *type = json_member(json, "type");
    const Json *as = json_member(json, "as");
    enter_site(loader, json, type ? type->key_place : json->place);
    if (!type && (is_star || as || !is_last))
        reject(
            loader, json->place,
            "this clause needs a \"type\": only a last \"except\" with no \"as\" can do without");
    Node *classes = lower_operand(loader, type, SHAPE_CLASSES);
    Node *clause = node_with(loader, NODE_HANDLER, classes, lower_target(loader, as));
    if (is_star) {
        loader->context.in_star_clause = true;
        loader->context.in_loop = false;
    }
    clause->body = lower_steps(loader, json_member(json, "do"));
    loader->context = outer;
    return clause;
}

static Node *lower_finally(Loader *loader, const Use *use, const Json *steps) {
    const Json *source = json_member(use->json, "finally_source");
    if (source)
        loader->context.origin = read_source(loader, source);
    enter_site(loader, NULL, steps->key_place);
    Node *finally = node_new(loader, NODE_FINALLY);
    finally->body = lower_steps(loader, steps);
    return finally;
}

Node *lower_try(Loader *loader, const Use *use) {
    const Json *plain = json_member(use->json, "except");
    const Json *star = json_member(use->json, "except_star");
    const Json *otherwise = json_member(use->json, "else");
    const Json *finally = json_member(use->json, "finally");
    const Json *clauses = star ? star : plain;
    uint32_t count = clauses ? clauses->count : 0;
    if (plain && star)
        reject(loader, star->key_place,
               "one \"try\" cannot have both \"except\" and \"except_star\"");
    if (count == 0 && !finally)
        reject(loader, use->head->key_place,
               "\"try\" needs an \"except\" clause or a \"finally\" in the same object");
    if (count == 0 && otherwise)
        reject(loader, otherwise->key_place,
               "the \"else\" of a \"try\" needs an \"except\" clause");

    Node *node = node_new(loader, star && count ? NODE_TRY_STAR : NODE_TRY);
    node->body = lower_steps(loader, use->head);
    if (star && count) {
        enter_site(loader, NULL, star->key_place);
        need(loader, SINCE_3_11, "except*");
    }
    node->items = nodes_new(loader, count);
    for (uint32_t index = 0; index < count; index++)
        nodes_add(&node->items,
                  lower_clause(loader, &clauses->items[index], star, index == count - 1));
    node->otherwise = lower_steps(loader, otherwise);
    node->third = finally ? lower_finally(loader, use, finally) : NULL;
    return node;
}

static Node *lower_with_block(Loader *loader, const Use *use, NodeKind kind, const Node *manager,
                              const Node *target) {
    if (kind == NODE_ASYNC_WITH)
        check_can_await(loader, use->head);
    Node *with = node_with(loader, kind, manager, target);
    with->body = lower_block(loader, use, "do");
    return with;
}

Node *lower_with(Loader *loader, const Use *use) {
    Node *manager = lower_value(loader, use->head);
    return lower_with_block(loader, use, use->form->detail, manager,
                            lower_target(loader, json_member(use->json, "as")));
}

Node *lower_with_timeout(Loader *loader, const Use *use) {
    Node *timeout = node_call(loader, node_builtin(loader, use->form->detail), 1);
    nodes_add(&timeout->items, lower_option(loader, use, use->head->key));
    return lower_with_block(loader, use, NODE_ASYNC_WITH, timeout,
                            lower_target(loader, json_member(use->json, "as")));
}

Node *lower_task_group(Loader *loader, const Use *use) {
    Node *group = node_call(loader, node_builtin(loader, BUILTIN_TASK_GROUP), 0);
    Name *name = intern_name(loader, use->head->text, use->head->place);
    return lower_with_block(loader, use, NODE_ASYNC_WITH, group,
                            mention(loader, name, ACCESS_GROUP, use->head->place));
}
