// Lists of steps, targets, and the statements that hold no others.
#include "frontend/json/lower/lower.h"

void check_can_await(Loader *loader, const Json *head) {
    if (!loader->context.scope->is_async)
        reject(loader, head->key_place, "\"%s\" awaits, and only a coroutine can", head->key);
}

// "break" is short for {"break": null}.
static Node *lower_word(Loader *loader, const Json *json) {
    static const char *const words[] = {"raise", "return", "break", "continue", "pass", NULL};
    if (intern(loader, json->text)->function && !g_strv_contains(words, json->text))
        reject(loader, json->place, "a name alone is no step; did you mean {\"call\": %s}?",
               quoted(loader, json->text));
    const char *word = words[read_choice(loader, json, "step", words, G_N_ELEMENTS(words) - 1)];
    if (same_text(word, "pass"))
        return NULL;
    Json *longhand = NEW_SCRATCH(loader, Json, 2);
    longhand[0] =
        (Json){.kind = JSON_OBJECT, .count = 1, .place = json->place, .items = &longhand[1]};
    longhand[1] =
        (Json){.kind = JSON_NULL, .place = json->place, .key_place = json->place, .key = word};
    return lower_step_form(loader, longhand);
}

Nodes lower_steps(Loader *loader, const Json *list) {
    if (!list)
        return (Nodes){0};
    Site origin = loader->context.origin;
    drop_annotations(loader);
    Nodes steps = nodes_new(loader, list->count);
    for (uint32_t index = 0; index < list->count; index++) {
        const Json *json = check_shape(loader, &list->items[index], SHAPE_STEP);
        Node *step =
            json->kind == JSON_OBJECT ? lower_step_form(loader, json) : lower_word(loader, json);
        if (step)
            nodes_add(&steps, step);
    }
    loader->context.origin = origin;
    return steps;
}

static Node *lower_unpacking(Loader *loader, const Json *list) {
    static const Field star_fields[] = {REQUIRED("star", TARGET), END_OF_FIELDS};
    Node *targets = node_new(loader, NODE_TUPLE);
    targets->items = nodes_new(loader, list->count);
    uint32_t star_count = 0;
    for (uint32_t index = 0; index < list->count; index++) {
        const Json *item = &list->items[index];
        const Json *star = item->kind == JSON_OBJECT ? json_member(item, "star") : NULL;
        if (star)
            check_fields(loader, item, "star", star_fields, annotation_fields);
        if (star && ++star_count > 1)
            reject(loader, item->place, "only one of a list's targets can be starred");
        Node *target = lower_target(loader, star ? star : item);
        nodes_add(&targets->items, star ? node_with(loader, NODE_STARRED, target, NULL) : target);
    }
    return targets;
}

Node *lower_target(Loader *loader, const Json *json) {
    if (!json)
        return NULL;
    check_shape(loader, json, SHAPE_TARGET);
    if (json->kind == JSON_TEXT)
        return mention(loader, intern_name(loader, json->text, json->place), ACCESS_WRITE,
                       json->place);
    if (json->kind == JSON_LIST)
        return lower_unpacking(loader, json);
    Node *target = lower_value(loader, json);
    if (target->kind != NODE_ATTRIBUTE && target->kind != NODE_INDEX)
        reject(loader, json->place,
               "only a name, an \"attribute\", an \"index\" or a list of them can be assigned");
    return target;
}

Node *lower_let(Loader *loader, const Use *use) {
    Node *value = lower_option(loader, use, "value");
    return node_with(loader, NODE_ASSIGN, lower_target(loader, use->head), value);
}

Node *lower_update(Loader *loader, const Use *use) {
    // The operators that have an augmented form come before the comparisons.
    Node *update = node_indexed(loader, NODE_UPDATE,
                                read_choice(loader, json_member(use->json, "operator"), "operator",
                                            operator_spellings, OPERATOR_EQUAL));
    if (use->head->kind == JSON_LIST)
        reject(loader, use->head->place, "a list of targets cannot be updated");
    update->first = lower_target(loader, use->head);
    update->second = lower_option(loader, use, "value");
    return update;
}

static bool has_star(const Node *target) {
    for (uint32_t index = 0; target->kind == NODE_TUPLE && index < target->items.count; index++)
        if (has_star(target->items.at[index]))
            return true;
    return target->kind == NODE_STARRED;
}

Node *lower_delete(Loader *loader, const Use *use) {
    Node *target = lower_target(loader, use->head);
    if (has_star(target))
        reject(loader, use->head->place, "a starred target cannot be deleted");
    return node_with(loader, NODE_DELETE, target, NULL);
}

void mention_names(Loader *loader, const Json *list, Access access) {
    for (uint32_t index = 0; list && index < list->count; index++) {
        const Json *name = check_shape(loader, &list->items[index], SHAPE_NAME);
        mention(loader, intern_name(loader, name->text, name->place), access, name->place);
    }
}

Node *lower_declare(Loader *loader, const Use *use) {
    mention_names(loader, use->head, ACCESS_WRITE);
    return NULL;
}

Node *lower_requires(Loader *loader, const Use *use) {
    need(loader, read_runtimes(loader, use->head),
         intern(loader, json_member(use->json, "feature")->text)->chars.bytes);
    return NULL;
}

Node *lower_raise(Loader *loader, const Use *use) {
    if (use->head->kind != JSON_NULL) {
        Node *exception = lower_exception(loader, use, use->head);
        return node_with(loader, NODE_RAISE, exception, lower_option(loader, use, "from"));
    }
    if (json_member(use->json, "message") || json_member(use->json, "from"))
        reject(loader, use->head->place, "a bare raise takes no \"message\" and no \"from\"");
    return node_new(loader, NODE_RAISE);
}

Node *lower_assert(Loader *loader, const Use *use) {
    Node *test = lower_value(loader, use->head);
    return node_with(loader, NODE_ASSERT, test, lower_option(loader, use, "message"));
}

Node *lower_run(Loader *loader, const Use *use) {
    if (loader->context.scope != loader->script)
        reject(loader, use->head->key_place,
               "\"run\" is asyncio.run, and can stand only directly in the \"script\"");
    return node_with(loader, NODE_RUN, lower_operand(loader, use->head, SHAPE_AWAITABLE), NULL);
}
