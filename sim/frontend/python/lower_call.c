// Calls, and those of Python's own functions that need more than the machine has.
#include "frontend/python/lower.h"

enum {
    MAX_RANDOM_CHOICES = 16
};

static bool is_call_of(Env env, const Syntax *node, const char *name) {
    return syntax_callee(node) && !directives_applied(env.importer, node) &&
           same_text(outside_name_of(env, node->value), name);
}

// The ends of a random duration's range, or none for any other node.
static Nodes lower_random_range(Env env, const Syntax *node, bool in_milliseconds) {
    Builder *builder = builder_of(env);
    if ((is_call_of(env, node, "random.uniform") ||
         (in_milliseconds && is_call_of(env, node, "random.randint"))) &&
        syntax_count(node->items) == 2)
        return lower_each(env, node->items);
    if (is_call_of(env, node, "random.random"))
        return NODES(builder, node_integer(builder, 0), node_integer(builder, 1));
    if (node->kind != AST_BinOp || node->op != OPERATOR_MULTIPLY)
        return NO_NODES;
    const Syntax *factor = is_call_of(env, node->value, "random.random")    ? node->second
                           : is_call_of(env, node->second, "random.random") ? node->value
                                                                            : NULL;
    return factor ? NODES(builder, node_integer(builder, 0), lower_expression(env, factor))
                  : NO_NODES;
}

static const Node *lower_duration(Env env, const Syntax *node, bool in_milliseconds) {
    Nodes range = lower_random_range(env, node, in_milliseconds);
    if (range.count) {
        import_assume(env, node, "a random duration is any in its range");
        BuildContext outer = enter_assumed(env);
        return leave(env, outer, call_builtin(env, BUILTIN_BETWEEN, range));
    }
    if (may_be_unknown(env, node))
        import_assume(env, node, "an unknown duration is 1 ms or any time longer");
    return lower_expression(env, node);
}

// The argument of a builtin that is a duration, or NULL.
static const Syntax *duration_among(const Syntax *call, BuiltinId id) {
    const Syntax *duration = NULL;
    if (id == BUILTIN_SLEEP || id == BUILTIN_SLEEP_MS || id == BUILTIN_BUSY ||
        id == BUILTIN_TIMEOUT)
        duration = call->items;
    else if ((id == BUILTIN_WAIT_FOR || id == BUILTIN_WAIT_FOR_MS) && call->items)
        duration = call->items->next ? call->items->next : syntax_keyword(call, "timeout");
    return syntax_is(duration, AST_Starred) ? NULL : duration;
}

static bool is_standard_output(Env env, const Syntax *node) {
    return same_text(outside_name_of(env, node), "sys.stdout");
}

// The `loop` that asyncio took before 3.10 would end each run of open code that still passes it.
static bool is_left_out(Env env, const Syntax *call, const Syntax *keyword, BuiltinId id) {
    if (id == BUILTIN_PRINT)
        return same_text(keyword->name, "file");
    return env.importer->open && !in_model(env) && same_text(keyword->name, "loop") &&
           !syntax_has(keyword, HAS_EFFECTS) &&
           g_str_has_prefix(outside_name_of(env, call->value), "asyncio.");
}

Nodes lower_arguments(Env env, const Syntax *call) {
    Builder *builder = builder_of(env);
    Meaning callee = meaning_of(env, call->value);
    BuiltinId id = meaning_is(callee, TREAT_BUILTIN) ? callee.outside.id : BUILTIN_COUNT;
    const Syntax *duration = duration_among(call, id);
    bool in_milliseconds = id == BUILTIN_SLEEP_MS || id == BUILTIN_WAIT_FOR_MS;
    Nodes arguments = NO_NODES;
    SYNTAX_EACH (item, call->items)
        nodes_push(builder, &arguments,
                   item == duration ? lower_duration(env, item, in_milliseconds)
                                    : lower_item(env, item));
    SYNTAX_EACH (keyword, call->keywords)
        if (keyword->value == duration)
            nodes_push(builder, &arguments,
                       node_named(builder, NODE_KEYWORD, keyword->name,
                                  lower_duration(env, duration, in_milliseconds)));
        else if (!is_left_out(env, call, keyword, id))
            nodes_push(builder, &arguments, lower_item(env, keyword));
    return arguments;
}

// These return NULL for a call that needs nothing special.

static const Node *lower_print(Env env, const Syntax *call) {
    const Syntax *file = syntax_keyword(call, "file");
    if (!file || is_standard_output(env, file))
        return NULL;
    import_assume(env, call, "what is printed to %s is a marker in the trace, and no log line",
                  label_of(env.importer, file));
    return node_after(builder_of(env), lower_each(env, call->items),
                      call_with_text(env, BUILTIN_MARK, "print"));
}

static const Node *lower_super(Env env, const Syntax *call) {
    const Scope *method = env.scope;
    while (method->kind == SCOPE_COMPREHENSION)
        method = method->parent;
    const Syntax *self = method->kind == SCOPE_FUNCTION ? method->node->items : NULL;
    if (call->items)
        return NULL;
    if (!self || self->number > PARAMETER_POSITIONAL)
        return lower_failure(env, CLASS_RUNTIME_ERROR, "super(): no arguments");
    return call_builtin(env, BUILTIN_SUPER,
                        NODES(builder_of(env), lower_own_class(env, call),
                              lower_variable(env, scope_own(method, self->name))));
}

// NULL unless it is one of typing's.
static const Node *test_abstract_class(Env env, const Syntax *class, const Node *object) {
    static const struct {
        const char *name;
        BuiltinId test;
    } abstract[] = {{"Awaitable", BUILTIN_IS_AWAITABLE},
                    {"Coroutine", BUILTIN_IS_COROUTINE},
                    {"Callable", BUILTIN_CALLABLE}};
    for (size_t i = 0; i < G_N_ELEMENTS(abstract); i++)
        if (same_text(last_component(outside_name_of(env, class)), abstract[i].name) &&
            !(supported_runtimes(env.importer) & ~builtin_info[abstract[i].test].runtimes))
            return call_builtin(env, abstract[i].test, NODES(builder_of(env), object));
    return is_type_only(env, class)
               ? lower_unmodelled(env, class,
                                  TEXT(env, "isinstance with %s", label_of(env.importer, class)))
               : NULL;
}

static const Node *lower_isinstance(Env env, const Syntax *call) {
    Builder *builder = builder_of(env);
    const Syntax *classes = syntax_count(call->items) == 2 && call->items->kind != AST_Starred
                                ? call->items->next
                                : NULL;
    if (may_be_unknown(env, classes))
        import_assume(env, call, "nothing known is an instance of an unknown class");
    classes = syntax_is(classes, AST_Tuple) ? classes->items : classes;
    bool has_abstract = false;
    SYNTAX_EACH (class, classes)
        has_abstract |= is_type_only(env, class) ||
                        g_str_has_suffix(outside_name_of(env, class), ".Awaitable") ||
                        g_str_has_suffix(outside_name_of(env, class), ".Coroutine");
    if (!has_abstract || syntax_find(classes, AST_Starred))
        return NULL;
    const char *kept = temporary_new(env);
    Nodes tests = NO_NODES;
    SYNTAX_EACH (class, classes) {
        const Node *object = node_variable(builder, kept, ACCESS_READ);
        const Node *test = test_abstract_class(env, class, object);
        nodes_push(builder, &tests,
                   test ? test
                        : call_builtin(env, BUILTIN_ISINSTANCE,
                                       NODES(builder, object, lower_expression(env, class))));
    }
    return node_after(builder,
                      NODES(builder, bind_temporary(env, kept, lower_expression(env, call->items))),
                      node_chain(builder, NODE_OR, tests));
}

// getattr(asyncio, "timeout", None) asks what the runtime has.
const Syntax *attribute_asked_for(Env env, const Syntax *call) {
    const Syntax *owner = call->items;
    if (!syntax_is_named(call->value, AST_Name, "getattr") || !owner ||
        !syntax_string(owner->next) || !same_text(outside_name_of(env, call->value), "getattr"))
        return NULL;
    const Syntax *attribute = syntax_of_attribute(env.importer, owner, owner->next->name);
    Meaning meaning = meaning_of(env, attribute);
    bool is_known = meaning.kind == MEANS_OUTSIDE ? name_has_own_row(meaning.name)
                                                  : meaning.variable || meaning.module;
    return is_known ? attribute : NULL;
}

static const Node *lower_getattr(Env env, const Syntax *call) {
    const Syntax *attribute = attribute_asked_for(env, call);
    if (!attribute)
        return NULL;
    Meaning meaning = meaning_of(env, attribute);
    const Syntax *otherwise = call->items->next->next;
    if (!otherwise || meaning.kind != MEANS_OUTSIDE)
        return lower_reference(env, attribute);
    RuntimeSet runtimes = meaning.outside.runtimes;
    return node_conditional(builder_of(env), runs_on(env, runtimes),
                            lower_reference(env_on(env, runtimes), attribute),
                            lower_expression(env, otherwise));
}

// A task is named after its coroutine, and so after the unknown that stands for one.
static const Node *lower_create_task(Env env, const Syntax *call) {
    Builder *builder = builder_of(env);
    const Syntax *callee = syntax_callee(call->items);
    if (!*syntax_last_name(callee) || call->items->next || call->keywords ||
        !(is_surely_unknown(env, callee) || directives_applied(env.importer, call->items)))
        return NULL;
    intern(builder, callee->name)->names_task = true;
    return call_builtin(
        env, BUILTIN_CREATE_TASK,
        NODES(builder, lower_expression(env, call->items),
              node_named(builder, NODE_KEYWORD, "name", node_string(builder, callee->name))));
}

// A few random integers are each tried.
static const Node *lower_random_integer(Env env, const Syntax *call) {
    const Syntax *low = call->items;
    if (!syntax_is(low, AST_Int) || !syntax_is(low->next, AST_Int))
        return NULL;
    int64_t first = g_ascii_strtoll(low->name, NULL, 10);
    int64_t last = g_ascii_strtoll(low->next->name, NULL, 10);
    if (first < 0 || last < first || last - first >= MAX_RANDOM_CHOICES)
        return NULL;
    import_assume(env, call, "a random integer is any in its range");
    BuildContext outer = enter_assumed(env);
    Nodes choices = NO_NODES;
    for (int64_t i = first; i <= last; i++)
        nodes_push(builder_of(env), &choices, node_integer(builder_of(env), i));
    return leave(env, outer, node_listing(builder_of(env), NODE_CHOOSE, choices));
}

static const Node *lower_run(Env env, const Syntax *call) {
    if (!call->items || call->items->next || call->items->kind == AST_Starred || call->keywords)
        return NULL;
    return node_with(builder_of(env), NODE_RUN, lower_expression(env, call->items), NULL);
}

static const struct {
    const char *name;
    const Node *(*lower)(Env env, const Syntax *call);
} special_calls[] = {
    {"print", lower_print},           {"super", lower_super},
    {"isinstance", lower_isinstance}, {"getattr", lower_getattr},
    {"globals", lower_namespace},     {"locals", lower_namespace},
    {"vars", lower_namespace},        {"asyncio.create_task", lower_create_task},
    {"asyncio.run", lower_run},       {"random.randint", lower_random_integer},
};

// A few of typing's names can be called, as the containers that they stand for.
static const Node *lower_call_of_type(Env env, const Syntax *call) {
    static const struct {
        const char *name;
        BuiltinId id;
    } containers[] = {{"typing.Deque", BUILTIN_DEQUE},
                      {"typing.OrderedDict", BUILTIN_ORDERED_DICT},
                      {"typing.DefaultDict", BUILTIN_DEFAULT_DICT}};
    const char *name = outside_name_of(env, without_type_arguments(call->value));
    for (size_t i = 0; i < G_N_ELEMENTS(containers); i++)
        if (same_text(name, containers[i].name) && !(env.live & ON_MICROPYTHON))
            return call_builtin(env, containers[i].id, lower_arguments(env, call));
    return unknown_value(env, label_of(env.importer, call));
}

const Node *lower_call_expression(Env env, const Syntax *call) {
    call = with_owner_resolved(env, call);
    const Syntax *callee = call->value;
    Meaning meaning = meaning_of(env, callee);
    bool is_assumed = directives_applied(env.importer, call);
    if (meaning_is(meaning, TREAT_IDENTITY) && call->items &&
        !syntax_find(call->items, AST_Starred))
        return lower_expression(env, syntax_last(call->items));
    if (is_type_only(env, callee))
        return lower_call_of_type(env, call);
    const Node *value = NULL;
    for (size_t i = 0; meaning.name && !is_assumed && i < G_N_ELEMENTS(special_calls); i++)
        if (same_text(meaning.name, special_calls[i].name))
            value = special_calls[i].lower(env, call);
    if (value || (value = lower_unknown_call(env, call)))
        return value;
    const Node *function = lower_expression(env, callee);
    return node_apply(builder_of(env), function, lower_arguments(env, call));
}
