// Functions, their parameters, and classes.
#include "frontend/json/lower/lower.h"

static const char *parameter_text(Builder *builder, const Json *json) {
    static const Field fields[] = {REQUIRED("name", NAME), OPTIONAL("default", VALUE),
                                   END_OF_FIELDS};
    if (json->kind != JSON_OBJECT)
        return check_shape(builder, json, SHAPE_NAME)->text;
    check_fields(builder, json, "a parameter", fields, NULL);
    return json_member(json, "name")->text;
}

static const Node *lower_default(Builder *builder, const Function *function,
                                 const Json *parameter) {
    const Json *value = parameter->kind == JSON_OBJECT ? json_member(parameter, "default") : NULL;
    if (value && !function->parent && value->kind & (JSON_COMPUTED | JSON_LIST))
        reject(builder, value->place,
               "at the top level, a default is null, a boolean, a number or a string");
    return value ? lower_value(builder, value) : NULL;
}

// Counts the parameters and lowers their defaults, which belong to the scope around the function.
static void count_parameters(Builder *builder, Function *function, const Json *list) {
    Nodes defaults = nodes_new(builder, list->count);
    bool after_star = false;
    bool has_defaults = false;
    for (uint32_t index = 0; index < list->count; index++) {
        const Json *parameter = &list->items[index];
        const char *text = parameter_text(builder, parameter);
        size_t stars = strspn(text, "*");
        const Node *value = lower_default(builder, function, parameter);
        if (function->takes_keywords || (stars == 1 && after_star) || (stars && value) ||
            (!stars && !value && has_defaults && !after_star))
            reject(builder, parameter->place,
                   "parameters go in Python's order: plain, with defaults, \"*rest\", "
                   "keyword-only, \"**keywords\"");
        if (stars == 0) {
            nodes_add(&defaults, value);
            has_defaults |= value != NULL;
            ++*(after_star ? &function->keyword_only_count : &function->positional_count);
        }
        function->takes_rest |= stars == 1 && text[1];
        function->takes_keywords = stars > 1;
        after_star |= stars == 1;
    }
    if (has_defaults)
        function->defaults = defaults;
}

// Locals begin with the named parameters, then *rest, then **keywords.
static void mention_parameters(Builder *builder, const Json *list) {
    for (size_t stars = 0; stars <= 2; stars++) {
        for (uint32_t index = 0; index < list->count; index++) {
            const Json *parameter = &list->items[index];
            const char *text = parameter_text(builder, parameter);
            if (MIN(strspn(text, "*"), 2) == stars && !same_text(text, "*"))
                mention(builder, intern_name(builder, text + stars, parameter->place),
                        ACCESS_PARAMETER, parameter->place);
        }
    }
}

void read_signature(Builder *builder, Draft *draft, const Json *json) {
    const Json *parameters = json_member(json, "params");
    const Json *qualified = json_member(json, "qualified_name");
    if (qualified)
        draft->function.qualified_name = intern(builder, qualified->text)->symbol;
    draft->function.is_model = read_boolean(json_member(json, "is_model"), false);
    if (parameters)
        count_parameters(builder, &draft->function, parameters);
    Draft *outer = builder->context.draft;
    builder->context.draft = draft;
    if (parameters)
        mention_parameters(builder, parameters);
    mention_names(builder, json_member(json, "global"), ACCESS_GLOBAL);
    mention_names(builder, json_member(json, "nonlocal"), ACCESS_NONLOCAL);
    builder->context.draft = outer;
}

void check_argument_count(Builder *builder, const Name *callee, uint32_t given, JsonPlace place) {
    const Function *function = &callee->function->function;
    uint32_t most = function->positional_count;
    uint32_t least = most;
    while (least > 0 && function->defaults.count && function->defaults.at[least - 1])
        least--;
    if (given >= least && (given <= most || function->takes_rest))
        return;
    uint32_t bound = given < least ? least : most;
    bool is_exact = least == most && !function->takes_rest;
    reject(builder, place, "%s takes %s%u argument%s, but is called with %u%s",
           quoted(builder, callee->chars.bytes),
           is_exact        ? ""
           : given < least ? "at least "
                           : "at most ",
           bound, bound == 1 ? "" : "s", given,
           given ? "" : "; give them as {\"call\": ..., \"args\": [...]}");
}

void lower_body(Builder *builder, Draft *draft, const Json *steps) {
    BuildContext outer = builder->context;
    draft_enter(builder, draft);
    draft->function.body = lower_steps(builder, steps);
    builder->context = outer;
}

void lower_returned(Builder *builder, Draft *draft, const Json *value) {
    BuildContext outer = builder->context;
    draft_enter(builder, draft);
    draft->function.body =
        NODES(builder, node_with(builder, NODE_RETURN, lower_value(builder, value), NULL));
    builder->context = outer;
}

Node *lower_def(Builder *builder, const FormUse *use) {
    Name *name = intern_name(builder, use->head->text, use->head->place);
    Draft *draft = draft_new(builder, use->head->text, builder->context.draft);
    draft->is_async = read_boolean(json_member(use->json, "async"), false);
    name->names_coroutine |= draft->is_async;
    name->names_task = true;
    read_signature(builder, draft, use->json);
    lower_body(builder, draft, json_member(use->json, "do"));
    return node_indexed(builder, NODE_FUNCTION, draft->id);
}

Node *lower_lambda(Builder *builder, const FormUse *use) {
    Draft *draft = draft_new(builder, "<lambda>", builder->context.draft);
    read_signature(builder, draft, use->json);
    lower_returned(builder, draft, use->head);
    return node_indexed(builder, NODE_FUNCTION, draft->id);
}

Node *lower_class(Builder *builder, const FormUse *use) {
    intern_name(builder, use->head->text, use->head->place)->names_class = true;
    Node *class = node_named(builder, NODE_CLASS, use->head->text, NULL);
    const Node *bases = lower_option(builder, use, "bases");
    if (bases)
        class->items = bases->items;
    const Json *members = json_member(use->json, "members");
    class->body = nodes_new(builder, members ? members->count : 0);
    for (uint32_t index = 0; members && index < members->count; index++) {
        const Json *member = &members->items[index];
        nodes_add(&class->body,
                  node_named(builder, NODE_KEYWORD, member->key, lower_value(builder, member)));
    }
    return class;
}

static Node *lower_leaving(Builder *builder, const FormUse *use, NodeKind kind) {
    const Draft *draft = builder->context.draft;
    if (draft == builder->script || draft->id == builder->scenario->program.set_globals)
        reject(builder, use->head->key_place, "\"%s\" is outside a function", use->head->key);
    bool is_bare = use->head->kind == JSON_NULL && kind != NODE_YIELD_FROM;
    return node_with(builder, kind, is_bare ? NULL : lower_value(builder, use->head), NULL);
}

Node *lower_yield(Builder *builder, const FormUse *use) {
    Draft *draft = builder->context.draft;
    draft->yields = true;
    if (draft->is_async && use->form->detail == NODE_YIELD_FROM)
        reject(builder, use->head->key_place, "\"yield_from\" cannot stand in a coroutine");
    if (draft->is_async)
        need(builder, ON_CPYTHON, "asynchronous generators");
    return lower_leaving(builder, use, use->form->detail);
}

Node *lower_return(Builder *builder, const FormUse *use) {
    Draft *draft = builder->context.draft;
    if (builder->context.in_star_clause)
        reject(builder, use->head->key_place, "\"return\" cannot leave an except* clause");
    if (use->head->kind != JSON_NULL)
        draft->valued_return = locate(builder, use->head->key_place);
    return lower_leaving(builder, use, NODE_RETURN);
}
