// Functions, their parameters, and classes.
#include "frontend/json/lower/lower.h"

static const char *parameter_text(Loader *loader, const Json *json) {
    static const Field fields[] = {REQUIRED("name", NAME), OPTIONAL("default", VALUE),
                                   END_OF_FIELDS};
    if (json->kind != JSON_OBJECT)
        return check_shape(loader, json, SHAPE_NAME)->text;
    check_fields(loader, json, "a parameter", fields, NULL);
    return json_member(json, "name")->text;
}

static const Node *lower_default(Loader *loader, const Function *function, const Json *parameter) {
    const Json *value = parameter->kind == JSON_OBJECT ? json_member(parameter, "default") : NULL;
    if (value && !function->parent && value->kind & (JSON_COMPUTED | JSON_LIST))
        reject(loader, value->place,
               "at the top level, a default is null, a boolean, a number or a string");
    return value ? lower_value(loader, value) : NULL;
}

// Counts the parameters and lowers their defaults, which belong to the scope around the function.
static void count_parameters(Loader *loader, Function *function, const Json *list) {
    Nodes defaults = nodes_new(loader, list->count);
    bool after_star = false;
    bool has_defaults = false;
    for (uint32_t index = 0; index < list->count; index++) {
        const Json *parameter = &list->items[index];
        const char *text = parameter_text(loader, parameter);
        size_t stars = strspn(text, "*");
        const Node *value = lower_default(loader, function, parameter);
        if (function->takes_keywords || (stars == 1 && after_star) || (stars && value) ||
            (!stars && !value && has_defaults && !after_star))
            reject(loader, parameter->place,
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
static void mention_parameters(Loader *loader, const Json *list) {
    for (size_t stars = 0; stars <= 2; stars++) {
        for (uint32_t index = 0; index < list->count; index++) {
            const Json *parameter = &list->items[index];
            const char *text = parameter_text(loader, parameter);
            if (MIN(strspn(text, "*"), 2) == stars && !same_text(text, "*"))
                mention(loader, intern_name(loader, text + stars, parameter->place),
                        ACCESS_PARAMETER, parameter->place);
        }
    }
}

void read_signature(Loader *loader, Scope *scope, const Json *json) {
    const Json *parameters = json_member(json, "params");
    if (parameters)
        count_parameters(loader, &scope->function, parameters);
    Scope *outer = loader->context.scope;
    loader->context.scope = scope;
    if (parameters)
        mention_parameters(loader, parameters);
    mention_names(loader, json_member(json, "global"), ACCESS_GLOBAL);
    mention_names(loader, json_member(json, "nonlocal"), ACCESS_NONLOCAL);
    loader->context.scope = outer;
}

void check_argument_count(Loader *loader, const Name *callee, uint32_t given, Place place) {
    const Function *function = &callee->function->function;
    uint32_t most = function->positional_count;
    uint32_t least = most;
    while (least > 0 && function->defaults.count && function->defaults.at[least - 1])
        least--;
    if (given >= least && (given <= most || function->takes_rest))
        return;
    uint32_t bound = given < least ? least : most;
    bool is_exact = least == most && !function->takes_rest;
    reject(loader, place, "%s takes %s%u argument%s, but is called with %u%s",
           quoted(loader, callee->chars.bytes),
           is_exact        ? ""
           : given < least ? "at least "
                           : "at most ",
           bound, bound == 1 ? "" : "s", given,
           given ? "" : "; give them as {\"call\": ..., \"args\": [...]}");
}

static void settle_kind(Loader *loader, Scope *scope) {
    static const FunctionKind kinds[2][2] = {{FUNCTION_PLAIN, FUNCTION_GENERATOR},
                                             {FUNCTION_COROUTINE, FUNCTION_ASYNC_GENERATOR}};
    scope->function.kind = kinds[scope->is_async][scope->yields];
    if (scope->function.kind == FUNCTION_ASYNC_GENERATOR && scope->valued_return.line)
        reject_at(loader, scope->valued_return, "an asynchronous generator cannot return a value");
}

void lower_body(Loader *loader, Scope *scope, const Json *steps) {
    Context outer = loader->context;
    scope_enter(loader, scope);
    scope->function.body = lower_steps(loader, steps);
    settle_kind(loader, scope);
    loader->context = outer;
}

void lower_returned(Loader *loader, Scope *scope, const Json *value) {
    Context outer = loader->context;
    scope_enter(loader, scope);
    scope->function.body =
        nodes_of(loader, node_with(loader, NODE_RETURN, lower_value(loader, value), NULL));
    settle_kind(loader, scope);
    loader->context = outer;
}

Node *lower_def(Loader *loader, const Use *use) {
    Name *name = intern_name(loader, use->head->text, use->head->place);
    Scope *scope = scope_new(loader, use->head->text, loader->context.scope);
    scope->is_async = read_boolean(json_member(use->json, "async"), false);
    name->names_coroutine |= scope->is_async;
    name->names_task = true;
    read_signature(loader, scope, use->json);
    lower_body(loader, scope, json_member(use->json, "do"));
    return node_indexed(loader, NODE_FUNCTION, scope->id);
}

Node *lower_lambda(Loader *loader, const Use *use) {
    Scope *scope = scope_new(loader, "<lambda>", loader->context.scope);
    read_signature(loader, scope, use->json);
    lower_returned(loader, scope, use->head);
    return node_indexed(loader, NODE_FUNCTION, scope->id);
}

Node *lower_class(Loader *loader, const Use *use) {
    intern_name(loader, use->head->text, use->head->place)->names_class = true;
    Node *class = node_named(loader, NODE_CLASS, use->head->text, NULL);
    const Node *bases = lower_option(loader, use, "bases");
    if (bases)
        class->items = bases->items;
    const Json *members = json_member(use->json, "members");
    class->body = nodes_new(loader, members ? members->count : 0);
    for (uint32_t index = 0; members && index < members->count; index++) {
        const Json *member = &members->items[index];
        nodes_add(&class->body,
                  node_named(loader, NODE_KEYWORD, member->key, lower_value(loader, member)));
    }
    return class;
}

static Node *lower_leaving(Loader *loader, const Use *use, NodeKind kind) {
    const Scope *scope = loader->context.scope;
    if (scope == loader->script || scope->id == loader->scenario->program.set_globals)
        reject(loader, use->head->key_place, "\"%s\" is outside a function", use->head->key);
    bool is_bare = use->head->kind == JSON_NULL && kind != NODE_YIELD_FROM;
    return node_with(loader, kind, is_bare ? NULL : lower_value(loader, use->head), NULL);
}

Node *lower_yield(Loader *loader, const Use *use) {
    Scope *scope = loader->context.scope;
    scope->yields = true;
    if (scope->is_async && use->form->detail == NODE_YIELD_FROM)
        reject(loader, use->head->key_place, "\"yield_from\" cannot stand in a coroutine");
    if (scope->is_async)
        need(loader, ON_CPYTHON, "asynchronous generators");
    return lower_leaving(loader, use, use->form->detail);
}

Node *lower_return(Loader *loader, const Use *use) {
    Scope *scope = loader->context.scope;
    if (loader->context.in_star_clause)
        reject(loader, use->head->key_place, "\"return\" cannot leave an except* clause");
    if (use->head->kind != JSON_NULL)
        scope->valued_return = locate(loader, use->head->key_place);
    return lower_leaving(loader, use, NODE_RETURN);
}
