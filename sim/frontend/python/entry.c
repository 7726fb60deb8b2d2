#include "frontend/python/entry.h"

List required_parameters(const Scope *function) {
    List required = {0};
    const Syntax *first = function ? function->node->items : NULL;
    if (first && function->parent->kind == SCOPE_CLASS &&
        !is_decorated_with(env_of(function->parent), function->node, "staticmethod"))
        first = first->next;
    SYNTAX_EACH (parameter, first)
        if (!parameter->value && parameter->number != PARAMETER_REST &&
            parameter->number != PARAMETER_KEYWORDS)
            list_add(function->module->importer, &required, parameter);
    return required;
}

// That of its last definition of this kind.
static Scope *opened_by(const Variable *variable, SyntaxKind kind) {
    Scope *scope = NULL;
    for (const Definition *each = variable ? variable->definitions : NULL; each; each = each->next)
        if (each->node->kind == kind)
            scope = scope_opened_by(each->scope, each->node);
    return scope;
}

Scope *method_of(const Scope *class, const char *name) {
    List classes = class_lineage(class);
    LIST_EACH (const Scope, each, classes) {
        Scope *method = opened_by(scope_own(each, name), AST_FunctionDef);
        if (method)
            return method;
    }
    return NULL;
}

static void add_lineage(const Scope *class, List *classes) {
    enum {
        MAX_CLASSES = 32
    };
    list_add(class->module->importer, classes, class);
    SYNTAX_EACH (base, classes->count < MAX_CLASSES ? class->node->items : NULL) {
        const Scope *parent =
            meaning_definition(env_of(class->parent), without_type_arguments(base));
        if (parent && parent->kind == SCOPE_CLASS)
            add_lineage(parent, classes);
    }
}

List class_lineage(const Scope *class) {
    List classes = {0};
    add_lineage(class, &classes);
    return classes;
}

bool takes_unlisted_arguments(const Scope *class) {
    const Scope *constructor = method_of(class, "__init__");
    return !constructor && (class->node->decorators || class->node->items);
}

static bool could_be_entry(Scope *module, const Syntax *statement) {
    return statement->kind == AST_FunctionDef &&
           function_uses_loop(scope_opened_by(module, statement));
}

// Lists the functions that could be named, and returns the only one that no other code uses.
static const char *list_candidates(Importer *importer, const char **list) {
    const Syntax *body = importer->main->scope->node->body;
    GHashTable *used = importer_table(importer);
    SYNTAX_EACH (statement, body)
        SYNTAX_WITHIN (node, statement)
            if (node->kind == AST_Name && statement->body && statement->target &&
                !same_text(node->name, statement->name))
                g_hash_table_add(used, (char *)node->name);
    const char *unused = NULL;
    uint32_t count = 0;
    SYNTAX_EACH (statement, body) {
        SYNTAX_EACH (method, statement->kind == AST_ClassDef ? statement->body : NULL)
            if (syntax_is_coroutine(method) && *method->name != '_' && strlen(*list) < 400)
                *list = joined(importer, *list, ", ", statement->name, ".", method->name, NULL);
        if (!could_be_entry(importer->main->scope, statement))
            continue;
        if (strlen(*list) < 400)
            *list = joined(importer, *list, ", ", statement->name, NULL);
        if (!g_hash_table_contains(used, statement->name)) {
            unused = statement->name;
            count++;
        }
    }
    // A class that nothing uses may be what the file is for.
    SYNTAX_EACH (class, body)
        SYNTAX_EACH (method,
                     class->kind == AST_ClassDef && !g_hash_table_contains(used, class->name)
                         ? class->body
                         : NULL)
            count += 2U * (syntax_is_coroutine(method) && *method->name != '_');
    return count == 1 ? unused : NULL;
}

static Entry find_entry(Importer *importer, const char *name) {
    const char *dot = strchr(name, '.');
    Entry entry = {.variable = scope_own(importer->main->scope,
                                         dot ? text_before(importer, name, dot) : name)};
    Scope *owner = dot ? opened_by(entry.variable, AST_ClassDef) : NULL;
    entry.class = owner;
    entry.function =
        owner ? method_of(owner, dot + 1) : opened_by(dot ? NULL : entry.variable, AST_FunctionDef);
    entry.constructor = owner ? method_of(owner, "__init__") : NULL;
    return entry.function && function_uses_loop(entry.function) ? entry : (Entry){0};
}

static void make_parameters_unknown(const Scope *function, bool is_also_called) {
    List required = required_parameters(function);
    LIST_EACH (const Syntax, parameter, required) {
        Variable *variable = scope_own(function, parameter->name);
        variable->starts_unknown = true;
        variable->may_be_known = is_also_called;
    }
}

// A fragment's `global running` names a variable that the code around it has set.
static void make_unset_globals_unknown(const Scope *module) {
    LIST_EACH (Variable, variable, module->own) {
        variable->starts_unknown = variable->needed && variable->definitions;
        DEFINITIONS (definition, variable)
            variable->starts_unknown &=
                definition->scope != module || !facts_of(module, definition->statement)->needed;
        variable->starts_unknown &=
            !variable->definitions || variable->definitions->node->kind != AST_Alias;
    }
}

// An ASGI application, such as FastAPI's, is started by a server that enters its `lifespan=`.
static const char *lifespan_in(const Syntax *body) {
    SYNTAX_EACH (statement, body)
        SYNTAX_WITHIN (node, statement)
            if (node->kind == AST_Keyword && node->name && same_text(node->name, "lifespan") &&
                node->value->kind == AST_Name)
                return node->value->name;
    return NULL;
}

Entry entry_reach(Importer *importer, const char *name) {
    const char *candidates = "";
    const char *only = list_candidates(importer, &candidates);
    Entry entry = find_entry(importer, name ? name : "main");
    const char *lifespan = lifespan_in(importer->main->scope->node->body);
    if (!entry.function && !name && lifespan)
        entry = find_entry(importer, lifespan);
    if (!entry.function && !name && only)
        entry = find_entry(importer, only);
    if (!entry.function && importer->main->file->micropython_syntax) {
        require_preferences(importer);
        require_dialect(importer);
    }
    if (!entry.function)
        import_fail(importer, importer->main->file, NULL, "%s%s%s",
                    name ? phrase(importer->builder, "there is no coroutine \"%s\" to run", name)
                         : "its top level does not call asyncio.run",
                    *candidates ? "; name one of these with --entry:"
                                : ", and it defines no coroutine",
                    candidates + (*candidates != '\0'));
    reach_variable(entry.variable, ON_ALL);
    reach_attribute(importer, entry.function->node->name);
    reach_finish(importer);
    make_parameters_unknown(entry.function, entry.class || entry.variable->is_named);
    make_parameters_unknown(entry.constructor, true);
    make_unset_globals_unknown(importer->main->scope);
    if (entry.class)
        entry.class->is_fragment = !entry.constructor && !entry.class->node->items;
    return entry;
}

static const Node *presumed_default(Env env, const Syntax *parameter) {
    Builder *builder = builder_of(env);
    import_assume(env, parameter, "the argument %s is ordinarily left out", parameter->name);
    Nodes parts =
        NODES(builder, node_string(builder, doubt_names[DOUBT_VALUES]),
              node_string(builder, parameter->name), lower_expression(env, parameter->value));
    return node_named(builder, NODE_KEYWORD, parameter->name,
                      call_builtin(env, BUILTIN_PRESUMED, parts));
}

static const Node *unknown_keywords(Env env) {
    return node_with(builder_of(env), NODE_KEYWORDS, unknown_value(env, "arguments"), NULL);
}

static Nodes unknown_arguments(Env env, const Scope *function) {
    Builder *builder = builder_of(env);
    Nodes arguments = NO_NODES;
    env = function ? env_in(env, function->module->scope) : env;
    List required = required_parameters(function);
    LIST_EACH (const Syntax, parameter, required) {
        const Node *value = unknown_value(env, parameter->name);
        import_assume(env, parameter, "the argument %s is unknown", parameter->name);
        nodes_push(builder, &arguments,
                   parameter->number == PARAMETER_KEYWORD_ONLY
                       ? node_named(builder, NODE_KEYWORD, parameter->name, value)
                       : value);
    }
    bool takes_more = false;
    // The wrapper that a decorator of the program's puts around it may take no keywords.
    const Syntax *decorator = function ? function->node->decorators : NULL;
    bool is_wrapped = decorator && !*outside_name_of(env, decorator);
    SYNTAX_EACH (parameter, function && !is_wrapped ? function->node->items : NULL) {
        takes_more |= parameter->number == PARAMETER_KEYWORDS;
        if (parameter->value && syntax_is_constant(parameter->value) &&
            parameter->number != PARAMETER_POSITIONAL_ONLY)
            nodes_push(builder, &arguments, presumed_default(env, parameter));
    }
    if (takes_more)
        nodes_push(builder, &arguments, unknown_keywords(env));
    return arguments;
}

// Whoever names a method of an abstract class wants it run, and has no subclass to give.
static const Node *made_concrete(Env env, Entry entry, const Node *class) {
    Builder *builder = builder_of(env);
    import_assume(env, entry.class->node, "%s can be made, even if it is abstract",
                  entry.variable->name);
    Nodes arguments = NODES(builder, class, node_string(builder, "__abstractmethods__"),
                            node_new(builder, NODE_LIST));
    return node_after(builder, NODES(builder, call_builtin(env, BUILTIN_SETATTR, arguments)),
                      class);
}

static const Node *lower_entry_call(Env env, Entry entry) {
    Builder *builder = builder_of(env);
    const Node *callee = lower_variable(env, entry.variable);
    if (!entry.class)
        return node_apply(builder, callee, unknown_arguments(env, entry.function));
    if (g_hash_table_size(env.importer->reach->required_methods) > 0)
        callee = made_concrete(env, entry, callee);
    Env inside = env_in(env, entry.function->parent);
    Nodes arguments = unknown_arguments(env, entry.constructor);
    if (takes_unlisted_arguments(entry.class))
        nodes_push(builder, &arguments, unknown_keywords(env));
    bool needs_object = !is_decorated_with(inside, entry.function->node, "staticmethod") &&
                        !is_decorated_with(inside, entry.function->node, "classmethod");
    return node_method(builder, needs_object ? node_apply(builder, callee, arguments) : callee,
                       spelled_name(inside, entry.function->node->name),
                       unknown_arguments(env, entry.function));
}

// A context manager is entered around an unknown await, and each item of a generator is handed to
// one.
static const Node *lower_use(Env env, Entry entry, const Node *call) {
    Builder *builder = builder_of(env);
    const Syntax *node = entry.function->node;
    if (!syntax_list_has(node->body, HAS_YIELD))
        return node_with(builder, NODE_RETURN, node_with(builder, NODE_AWAIT, call, NULL), NULL);
    const Node *work = node_apply(
        builder, call_builtin(env, BUILTIN_AWAITED, NODES(builder, unknown_value(env, "work"))),
        NO_NODES);
    bool is_manager = is_decorated_with(env_in(env, entry.function->parent), node,
                                        "contextlib.asynccontextmanager");
    Node *use = node_with(builder, is_manager ? NODE_ASYNC_WITH : NODE_ASYNC_FOR, call, NULL);
    use->body = NODES(builder, node_with(builder, NODE_AWAIT, work, NULL));
    import_assume(env, node, "whoever uses %s awaits unknown work %s", node->name,
                  is_manager ? "inside it" : "after each item");
    return use;
}

const Node *lower_entry(Env env, Entry entry) {
    Builder *builder = builder_of(env);
    BuildContext outer = enter_node(env, entry.function->node);
    if (!entry.function->node->is_async)
        return leave(env, outer, lower_entry_call(env, entry));
    const Node *coroutine = NULL;
    if (entry.class || syntax_list_has(entry.function->node->body, HAS_YIELD)) {
        // An object is made within the loop, as its constructor may make tasks.
        BuildContext around;
        Draft *main = function_begin(env, "main", &around);
        main->is_async = true;
        intern(builder, "main")->names_entry = intern(builder, "main")->names_coroutine = true;
        main->function.body = NODES(builder, lower_use(env, entry, lower_entry_call(env, entry)));
        builder->context = around;
        coroutine = node_apply(builder, function_value(env, main), NO_NODES);
    } else {
        coroutine = lower_entry_call(env, entry);
    }
    return leave(env, outer, node_with(builder, NODE_RUN, coroutine, NULL));
}
