// Finds which form an object is, checks its keys, and hands it to that form's lowering.
#include "frontend/json/lower/lower.h"

// clang-format off
#define HEAD(key, shape, runtimes) {key, SHAPE_##shape, PRESENCE_REQUIRED, runtimes}
#define KEYWORD(key, shape, runtimes) {key, SHAPE_##shape, PRESENCE_KEYWORD, runtimes}
#define FORM(role, lowering, detail, python, ...) \
    {ROLE_##role, lower_##lowering, detail, python, {__VA_ARGS__}},
#define BUILTIN(role, key, shape, id, python, ...) \
    FORM(role, builtin_call, BUILTIN_##id, python, HEAD(key, shape, ON_ALL), __VA_ARGS__)
#define METHOD(role, key, python, runtimes, ...) \
    FORM(role, method, 0, python, HEAD(key, OBJECT, runtimes), __VA_ARGS__)
#define BINARY(key, id) FORM(VALUE, binary, OPERATOR_##id, "A " key " B", HEAD(key, PAIR, ON_ALL))
#define UNARY(key, id, python) FORM(VALUE, unary, OPERATOR_##id, python, HEAD(key, VALUE, ON_ALL))
// clang-format on

const Form forms[] = {
#include "frontend/json/lower/forms.def"
};
const uint32_t form_count = G_N_ELEMENTS(forms);

const Field step_value_fields[] = {OPTIONAL("as", TARGET), ANNOTATION_FIELDS, END_OF_FIELDS};

static void *index_forms(void *unused) {
    (void)unused;
    GHashTable *table = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t index = 0; index < form_count; index++)
        g_hash_table_insert(table, (char *)forms[index].fields[0].key, (Form *)&forms[index]);
    return table;
}

static const Form *form_named(const char *key) {
    static GOnce once = G_ONCE_INIT;
    return g_hash_table_lookup(g_once(&once, index_forms, NULL), key);
}

// The first form that has such a key, or NULL.
static const Form *form_with_option(const char *key) {
    for (uint32_t index = 0; index < form_count; index++)
        if (field_named(forms[index].fields, key))
            return &forms[index];
    return NULL;
}

static _Noreturn void reject_headless(Builder *builder, const Json *json, const char *what) {
    const Json *option = NULL;
    for (uint32_t index = 0; index < json->count; index++) {
        const Json *member = &json->items[index];
        if (field_named(step_value_fields, member->key))
            continue;
        if (form_with_option(member->key)) {
            option = option ? option : member;
            continue;
        }
        Suggestion suggestion = {.written = member->key};
        for (uint32_t form = 0; form < form_count; form++)
            suggestion_offer(&suggestion, forms[form].fields[0].key);
        reject_unknown(builder, member->key_place, what, &suggestion);
    }
    if (!option)
        reject(builder, json->place, "this object has no key that says which %s it is", what);
    reject(builder, option->key_place,
           "\"%s\" is no %s of its own: it goes in one object with a key such as \"%s\"",
           option->key, what, form_with_option(option->key)->fields[0].key);
}

static FormUse find_use(Builder *builder, const Json *json, const char *what) {
    FormUse use = {.json = json};
    for (uint32_t index = 0; index < json->count; index++) {
        const Json *member = &json->items[index];
        const Form *form = form_named(member->key);
        if (form && use.form)
            reject(builder, member->key_place,
                   "\"%s\" and \"%s\" are two %ss: give each its own object", use.head->key,
                   member->key, what);
        if (form)
            use = (FormUse){form, json, member};
    }
    if (!use.form)
        reject_headless(builder, json, what);
    return use;
}

// A plain function's call is the one awaitable form that gives nothing to await.
static bool is_awaited(Builder *builder, const FormUse *use) {
    if (use->form->lower != lower_call || use->head->kind != JSON_TEXT)
        return use->form->role == ROLE_AWAITABLE;
    const Draft *callee = intern(builder, use->head->text)->function;
    return callee && callee->is_async;
}

// The caller restores the context.
static Node *lower_use(Builder *builder, const FormUse *use, const Field *more) {
    const Form *form = use->form;
    enter_site(builder, use->json, use->head->key_place);
    check_fields(builder, use->json, use->head->key, form->fields, more);
    if (builder->context.in_condition && (form->role == ROLE_ACTION || is_awaited(builder, use)))
        reject(builder, use->head->key_place, "an expectation only looks on: it cannot use \"%s\"",
               use->head->key);
    need(builder, form->fields[0].runtimes, form->python);
    return form->lower(builder, use);
}

static void check_is_whole(Builder *builder, const FormUse *use) {
    if (use->form->role == ROLE_PART)
        reject(builder, use->head->key_place, "\"%s\" can stand only %s", use->head->key,
               use->form->python);
}

static Node *lower_inner(Builder *builder, const FormUse *use) {
    BuildContext outer = builder->context;
    Node *node = lower_use(builder, use, annotation_fields);
    builder->context = outer;
    return node;
}

Node *lower_value_form(Builder *builder, const Json *json) {
    FormUse use = find_use(builder, json, "value");
    check_is_whole(builder, &use);
    if (use.form->role == ROLE_STATEMENT)
        reject(builder, use.head->key_place, "\"%s\" is a step, and has no value", use.head->key);
    const Json *as = json_member(json, "as");
    if (as)
        reject(builder, as->key_place,
               "\"as\" keeps the result of a step, and this \"%s\" is a value inside one",
               use.head->key);
    return lower_inner(builder, &use);
}

Node *lower_part(Builder *builder, const Json *json, const char *head) {
    if (json->kind != JSON_OBJECT || !json_member(json, head))
        return NULL;
    FormUse use = find_use(builder, json, "value");
    return lower_inner(builder, &use);
}

Node *lower_step_form(Builder *builder, const Json *json) {
    FormUse use = find_use(builder, json, "step");
    check_is_whole(builder, &use);
    FormRole role = use.form->role;
    bool has_value = role_has_result(role);
    BuildContext outer = builder->context;
    builder->consumed = json;
    Node *node = lower_use(builder, &use, has_value ? step_value_fields : annotation_fields);
    if (is_awaited(builder, &use)) {
        check_can_await(builder, use.head);
        node = node_with(builder, NODE_AWAIT, node, NULL);
    }
    const Json *target = role == ROLE_DEFINITION ? use.head
                         : has_value             ? json_member(json, "as")
                                                 : NULL;
    if (target)
        node = node_with(builder, NODE_ASSIGN, lower_target(builder, target), node);
    builder->context = outer;
    return node;
}
