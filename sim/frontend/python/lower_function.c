// Functions, lambdas, decorators and comprehensions.
#include "frontend/python/lower.h"

Draft *function_begin(Env env, const char *name, BuildContext *outer) {
    Builder *builder = builder_of(env);
    *outer = builder->context;
    Draft *draft = draft_new(builder, name, outer->draft);
    draft->function.is_model = in_model(env);
    draft_enter(builder, draft);
    return draft;
}

const Node *function_value(Env env, const Draft *draft) {
    return node_indexed(builder_of(env), NODE_FUNCTION, draft->id);
}

Draft *top_level_function(Env env, const char *name) {
    Name *entry = intern(builder_of(env), name);
    if (!entry->function)
        entry->function = draft_new(builder_of(env), name, NULL);
    return entry->function;
}

bool is_hoisted(const Variable *variable) {
    const Importer *importer = variable->scope->module->importer;
    const Definition *definition = variable_definition(variable);
    if (!definition || definition->scope != importer->main->scope ||
        importer->main->keeps_variables)
        return false;
    // A use that may come before the `def` must be able to fail, and what is defined on some
    // runtimes only, or under a test, stays there.
    const Syntax *node = definition->node;
    if (node->kind != AST_FunctionDef || node->decorators || node->column != 1 ||
        variable->is_read_early || node->line > importer->reach->first_run_line ||
        supported_runtimes(importer) & ~(RuntimeSet)facts_of(definition->scope, node)->needed)
        return false;
    SYNTAX_EACH (parameter, node->items)
        if (parameter->value &&
            (!syntax_is_constant(parameter->value) || parameter->value->kind > AST_Str ||
             g_str_has_suffix(parameter->value->name, "inf")))
            return false;
    return true;
}

void declare_variables(Env env) {
    LIST_EACH (const Variable, variable, env.scope->own)
        node_variable(builder_of(env), variable_spelling(variable), ACCESS_WRITE);
}

// The defaults belong to the scope around the function. None, if no parameter has one.
static Nodes lower_defaults(Env env, const Syntax *node) {
    Nodes defaults = NO_NODES;
    bool has_any = false;
    SYNTAX_EACH (parameter, node->items) {
        has_any |= parameter->value != NULL;
        if (parameter->number != PARAMETER_REST && parameter->number != PARAMETER_KEYWORDS)
            nodes_push(builder_of(env), &defaults, lower_expression(env, parameter->value));
    }
    return has_any ? defaults : NO_NODES;
}

// Locals begin with the named parameters, then *rest, then **keywords.
static void declare_parameters(Env inside, Function *function) {
    for (int pass = 0; pass < 2; pass++) {
        SYNTAX_EACH (parameter, inside.scope->node->items) {
            bool is_starred =
                parameter->number == PARAMETER_REST || parameter->number == PARAMETER_KEYWORDS;
            if (is_starred != pass)
                continue;
            node_variable(builder_of(inside),
                          variable_spelling(scope_own(inside.scope, parameter->name)),
                          ACCESS_PARAMETER);
            function->positional_count += parameter->number <= PARAMETER_POSITIONAL;
            function->keyword_only_count += parameter->number == PARAMETER_KEYWORD_ONLY;
            function->takes_rest |= parameter->number == PARAMETER_REST;
            function->takes_keywords |= parameter->number == PARAMETER_KEYWORDS;
        }
    }
}

// `draft` has been entered.
static void lower_function_body(Env env, const Syntax *node, Draft *draft) {
    Builder *builder = builder_of(env);
    Env inside = env_in(env, scope_opened_by(env.scope, node));
    Name *name = intern(builder, node->name);
    inside.is_in_try = false;
    // On MicroPython any function may await.
    draft->is_async =
        node->is_async || (!(env.live & ON_CPYTHON) && syntax_list_has(node->body, HAS_AWAIT));
    name->names_coroutine |= draft->is_async;
    name->names_task = true;
    draft->function.qualified_name = intern(builder, scope_qualified_name(inside.scope))->symbol;
    declare_parameters(inside, &draft->function);
    declare_variables(inside);
    draft->function.body =
        node->kind == AST_Lambda
            ? NODES(builder,
                    node_with(builder, NODE_RETURN, lower_expression(inside, node->value), NULL))
            : lower_block(inside, node->body);
}

static const Node *lower_undecorated(Env env, const Syntax *node) {
    Nodes defaults = lower_defaults(env, node);
    BuildContext outer =
        node->kind == AST_Lambda ? enter_node(env, node) : enter_statement(env, node);
    BuildContext around;
    Draft *draft = function_begin(env, node->name, &around);
    draft->function.defaults = defaults;
    lower_function_body(env, node, draft);
    builder_of(env)->context = around;
    return leave(env, outer, function_value(env, draft));
}

static bool is_dispatcher(Env env, const Syntax *decorator) {
    const Scope *generic = syntax_is_named(decorator, AST_Attribute, "register")
                               ? meaning_definition(env, decorator->value)
                               : NULL;
    return generic && generic->node->decorators &&
           g_str_has_prefix(
               outside_name_of(env_in(env, generic->parent), generic->node->decorators),
               "functools.singledispatch");
}

const Syntax *dispatched_type(Env env, const Syntax *function) {
    SYNTAX_EACH (parameter,
                 function->kind == AST_FunctionDef && is_dispatcher(env, function->decorators)
                     ? function->items
                     : NULL)
        if (parameter->annotation)
            return parameter->annotation;
    return NULL;
}

const char *context_decorator_model(Env env, const Syntax *decorator) {
    const Scope *maker =
        syntax_callee(decorator) ? meaning_definition(env, decorator->value) : NULL;
    const char *kind = maker && maker->node->decorators
                           ? outside_name_of(env_in(env, maker->parent), maker->node->decorators)
                           : "";
    return same_text(kind, "contextlib.contextmanager")        ? "functions.within_context"
           : same_text(kind, "contextlib.asynccontextmanager") ? "functions.within_async_context"
                                                               : NULL;
}

// Each call of the function needs a manager of its own, so the model is given what makes one.
static const Node *lower_context_decorator(Env env, const Syntax *decorator) {
    Nodes arguments = NODES(builder_of(env), lower_expression(env, decorator->value));
    nodes_extend(builder_of(env), &arguments, lower_arguments(env, decorator));
    return node_apply(builder_of(env), lower_model(env, context_decorator_model(env, decorator)),
                      arguments);
}

// An unknown decorator is handed the function, and gives it back.
static const Node *lower_decorators(Env env, const Syntax *node, const Syntax *decorators,
                                    const Node *value) {
    if (!decorators)
        return value;
    Builder *builder = builder_of(env);
    value = lower_decorators(env, node, decorators->next, value);
    Meaning meaning = meaning_of(env, decorators);
    if (meaning_is(meaning, TREAT_IDENTITY) || is_type_only(env, decorators))
        return value;
    if (context_decorator_model(env, decorators))
        return node_apply(builder, lower_context_decorator(env, decorators), NODES(builder, value));
    bool is_doubtful = may_be_unknown(env, decorators);
    if (is_doubtful) {
        const char *label =
            label_of(env.importer, syntax_callee(decorators) ? decorators->value : decorators);
        import_assume(env, decorators, "the unknown decorator %s gives back what it decorates",
                      label);
        import_warn(
            env.importer, env.scope->module->file, decorators,
            "the unknown decorator %s changes nothing here, though it may add a timeout or retry",
            label);
    }
    const Node *decorator = lower_expression(env, decorators);
    if (decorators == node->decorators && dispatched_type(env, node))
        decorator = node_apply(builder, decorator,
                               NODES(builder, lower_expression(env, dispatched_type(env, node))));
    return is_doubtful || (env.scope->module->is_forgiven && !meaning_is(meaning, TREAT_BUILTIN))
               ? call_builtin(env, BUILTIN_DECORATE, NODES(builder, decorator, value))
               : node_apply(builder, decorator, NODES(builder, value));
}

const Node *lower_definition(Env env, const Syntax *node) {
    if (has_fact(env.scope, node, FACT_CUT))
        return unknown_value(env, scope_qualified_name(scope_opened_by(env.scope, node)));
    return lower_decorators(env, node, node->decorators, lower_undecorated(env, node));
}

void bind_decorated(Env env, const Syntax *node, const Node *value, Nodes *block) {
    Builder *builder = builder_of(env);
    const Node *target = lower_store(env, node->target);
    if (!node->decorators || !is_forgiving(env)) {
        nodes_push(builder, block,
                   assignment(env, target, lower_decorators(env, node, node->decorators, value)));
        return;
    }
    const Node *plain = node_variable(builder, "<undecorated>", ACCESS_WRITE);
    nodes_push(builder, block, assignment(env, plain, value));
    nodes_push(
        builder, block,
        attempt(env,
                NODES(builder, assignment(env, target,
                                          lower_decorators(env, node, node->decorators, plain))),
                NODES(builder, assignment(env, target, plain))));
}

void lower_function_statement(Env env, const Syntax *node, Nodes *block) {
    Builder *builder = builder_of(env);
    if (has_fact(env.scope, node, FACT_CUT)) {
        nodes_push(builder, block,
                   assignment(env, lower_store(env, node->target), lower_definition(env, node)));
    } else if (is_hoisted(scope_find(env.scope, node->target))) {
        Draft *draft = top_level_function(env, node->name);
        draft->function.site = builder->context.site;
        draft->function.defaults = lower_defaults(env, node);
        BuildContext outer = builder->context;
        draft_enter(builder, draft);
        lower_function_body(env, node, draft);
        builder->context = outer;
    } else {
        bind_decorated(env, node, lower_undecorated(env, node), block);
    }
}

// What a comprehension does with each element. `items` is NULL for a generator.
static const Node *lower_element(Env env, const Syntax *node, const Node *items) {
    Builder *builder = builder_of(env);
    const Node *element = lower_item(env, node->value);
    if (node->kind == AST_DictComp)
        return node_method(
            builder, items, "update",
            NODES(builder, node_listing(builder, NODE_DICT, NODES(builder, element))));
    bool is_starred = element->kind == NODE_STARRED;
    const Node *one = is_starred ? node_variable(builder, "<item>", ACCESS_WRITE) : element;
    const Node *step =
        items ? node_method(builder, items, node->kind == AST_SetComp ? "add" : "append",
                            NODES(builder, one))
              : node_with(builder, NODE_YIELD, one, NULL);
    if (!is_starred)
        return step;
    Node *loop = node_with(builder, NODE_FOR, element->first, one);
    loop->body = NODES(builder, step);
    return loop;
}

static void lower_clauses(Env env, const Syntax *node, const Node *items, Nodes *block) {
    Builder *builder = builder_of(env);
    SYNTAX_EACH (clause, node->items) {
        Node *inner =
            lower_for(env, clause,
                      clause == node->items ? node_variable(builder, "<source>", ACCESS_READ)
                                            : lower_expression(env, clause->value));
        nodes_push(builder, block, inner);
        SYNTAX_EACH (test, clause->items) {
            Node *filter = node_if(builder, lower_test(env, test), NO_NODES, NO_NODES);
            nodes_push(builder, &inner->body, filter);
            inner = filter;
        }
        block = &inner->body;
    }
    nodes_push(builder, block, lower_element(env, node, items));
}

static bool comprehension_awaits(const Syntax *node) {
    const Syntax *first = node->items;
    return first->is_async || syntax_has(node->value, HAS_AWAIT) ||
           syntax_list_has(first->items, HAS_AWAIT) || syntax_list_has(first->next, HAS_AWAIT);
}

// A function of its first iterable, called at once.
const Node *lower_comprehension(Env env, const Syntax *node) {
    Builder *builder = builder_of(env);
    bool is_lazy = node->kind == AST_GeneratorExp;
    bool awaits = comprehension_awaits(node);
    if (awaits && !is_lazy && !can_await(env))
        return lower_invalid(env, node,
                             "asynchronous comprehension outside of an asynchronous function");
    const Node *source = lower_expression(env, node->items->value);
    Env inside = env_in(env, scope_opened_by(env.scope, node));
    BuildContext outer;
    Draft *draft = function_begin(env, is_lazy ? "<genexpr>" : "<comprehension>", &outer);
    // One that awaits has the name of the coroutine that it is in, which is what events then show.
    if (awaits && !is_lazy)
        draft->function.name = outer.draft->function.name;
    draft->function.qualified_name = outer.draft->function.qualified_name;
    draft->is_async = awaits;
    draft->yields = is_lazy;
    draft->function.positional_count = 1;
    node_variable(builder, "<source>", ACCESS_PARAMETER);
    declare_variables(inside);
    Nodes *body = &draft->function.body;
    const Node *items = is_lazy ? NULL : node_variable(builder, "<items>", ACCESS_WRITE);
    if (items)
        nodes_push(builder, body,
                   assignment(env, items,
                              node_new(builder, node->kind == AST_ListComp  ? NODE_LIST
                                                : node->kind == AST_SetComp ? NODE_SET
                                                                            : NODE_DICT)));
    lower_clauses(inside, node, items, body);
    if (items)
        nodes_push(builder, body, node_with(builder, NODE_RETURN, items, NULL));
    builder->context = outer;
    const Node *call = node_apply(builder, function_value(env, draft), NODES(builder, source));
    return awaits && !is_lazy ? node_with(builder, NODE_AWAIT, call, NULL) : call;
}
