// Lists of steps, targets, and the statements that hold no others.
#include "frontend/json/lower/lower.h"

void check_can_await(Builder *builder, const Json *head) {
    if (!builder->context.draft->is_async)
        reject(builder, head->key_place, "\"%s\" awaits, and only a coroutine can", head->key);
}

// "break" is short for {"break": null}.
static Node *lower_word(Builder *builder, const Json *json) {
    static const char *const words[] = {"raise", "return", "break", "continue", "pass", NULL};
    if (intern(builder, json->text)->function && !g_strv_contains(words, json->text))
        reject(builder, json->place, "a name alone is no step; did you mean {\"call\": %s}?",
               quoted(builder, json->text));
    const char *word = words[read_choice(builder, json, "step", words, G_N_ELEMENTS(words) - 1)];
    if (same_text(word, "pass"))
        return NULL;
    Json *longhand = NEW_SCRATCH(builder, Json, 2);
    longhand[0] =
        (Json){.kind = JSON_OBJECT, .count = 1, .place = json->place, .items = &longhand[1]};
    longhand[1] =
        (Json){.kind = JSON_NULL, .place = json->place, .key_place = json->place, .key = word};
    return lower_step_form(builder, longhand);
}

Nodes lower_steps(Builder *builder, const Json *list) {
    if (!list)
        return (Nodes){0};
    Site origin = builder->context.origin;
    drop_annotations(builder);
    Nodes steps = nodes_new(builder, list->count);
    for (uint32_t index = 0; index < list->count; index++) {
        const Json *json = check_shape(builder, &list->items[index], SHAPE_STEP);
        Node *step =
            json->kind == JSON_OBJECT ? lower_step_form(builder, json) : lower_word(builder, json);
        if (step)
            nodes_add(&steps, step);
    }
    builder->context.origin = origin;
    return steps;
}

static Node *lower_unpacking(Builder *builder, const Json *list) {
    static const Field star_fields[] = {REQUIRED("star", TARGET), END_OF_FIELDS};
    Node *targets = node_new(builder, NODE_TUPLE);
    targets->items = nodes_new(builder, list->count);
    uint32_t star_count = 0;
    for (uint32_t index = 0; index < list->count; index++) {
        const Json *item = &list->items[index];
        const Json *star = item->kind == JSON_OBJECT ? json_member(item, "star") : NULL;
        if (star)
            check_fields(builder, item, "star", star_fields, annotation_fields);
        if (star && ++star_count > 1)
            reject(builder, item->place, "only one of a list's targets can be starred");
        Node *target = lower_target(builder, star ? star : item);
        nodes_add(&targets->items, star ? node_with(builder, NODE_STARRED, target, NULL) : target);
    }
    return targets;
}

Node *lower_target(Builder *builder, const Json *json) {
    if (!json)
        return NULL;
    check_shape(builder, json, SHAPE_TARGET);
    if (json->kind == JSON_TEXT)
        return mention(builder, intern_name(builder, json->text, json->place), ACCESS_WRITE,
                       json->place);
    if (json->kind == JSON_LIST)
        return lower_unpacking(builder, json);
    Node *target = lower_value(builder, json);
    if (target->kind != NODE_ATTRIBUTE && target->kind != NODE_INDEX)
        reject(builder, json->place,
               "only a name, an \"attribute\", an \"index\" or a list of them can be assigned");
    return target;
}

Node *lower_let(Builder *builder, const FormUse *use) {
    Node *value = lower_option(builder, use, "value");
    return node_with(builder, NODE_ASSIGN, lower_target(builder, use->head), value);
}

Node *lower_update(Builder *builder, const FormUse *use) {
    // The operators that have an augmented form come before the comparisons.
    Node *update = node_indexed(builder, NODE_UPDATE,
                                read_choice(builder, json_member(use->json, "operator"), "operator",
                                            operator_spellings, OPERATOR_EQUAL));
    if (use->head->kind == JSON_LIST)
        reject(builder, use->head->place, "a list of targets cannot be updated");
    update->first = lower_target(builder, use->head);
    update->second = lower_option(builder, use, "value");
    return update;
}

static bool has_star(const Node *target) {
    for (uint32_t index = 0; target->kind == NODE_TUPLE && index < target->items.count; index++)
        if (has_star(target->items.at[index]))
            return true;
    return target->kind == NODE_STARRED;
}

Node *lower_delete(Builder *builder, const FormUse *use) {
    Node *target = lower_target(builder, use->head);
    if (has_star(target))
        reject(builder, use->head->place, "a starred target cannot be deleted");
    return node_with(builder, NODE_DELETE, target, NULL);
}

void mention_names(Builder *builder, const Json *list, Access access) {
    for (uint32_t index = 0; list && index < list->count; index++) {
        const Json *name = check_shape(builder, &list->items[index], SHAPE_NAME);
        mention(builder, intern_name(builder, name->text, name->place), access, name->place);
    }
}

Node *lower_declare(Builder *builder, const FormUse *use) {
    mention_names(builder, use->head, ACCESS_WRITE);
    return NULL;
}

Node *lower_requires(Builder *builder, const FormUse *use) {
    need(builder, read_runtimes(builder, use->head),
         intern(builder, json_member(use->json, "feature")->text)->chars.bytes);
    return NULL;
}

Node *lower_raise(Builder *builder, const FormUse *use) {
    if (use->head->kind != JSON_NULL) {
        Node *exception = lower_exception(builder, use, use->head);
        return node_with(builder, NODE_RAISE, exception, lower_option(builder, use, "from"));
    }
    if (json_member(use->json, "message") || json_member(use->json, "from"))
        reject(builder, use->head->place, "a bare raise takes no \"message\" and no \"from\"");
    return node_new(builder, NODE_RAISE);
}

Node *lower_assert(Builder *builder, const FormUse *use) {
    Node *test = lower_value(builder, use->head);
    return node_with(builder, NODE_ASSERT, test, lower_option(builder, use, "message"));
}

Node *lower_run(Builder *builder, const FormUse *use) {
    return node_with(builder, NODE_RUN, lower_operand(builder, use->head, SHAPE_AWAITABLE), NULL);
}
