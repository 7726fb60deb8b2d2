// Where unknown values may flow, and which calls are awaited. Attributes and functions are told
// apart by name alone: this decides what is listed and how it is labelled, while the machine itself
// knows an unknown value wherever it turns up.
#include "frontend/python/lower.h"

enum {
    MAX_ROUNDS = 16,
    MAX_NAMESAKES = 16,
    MAX_VARIABLES_FOLLOWED = 200,
};

static void mark_awaited(Env env, const Syntax *node, uint32_t depth) {
    if (!node)
        return;
    Variable *variable = syntax_is(node, AST_Name) ? meaning_of(env, node).variable : NULL;
    if (variable && !variable->is_awaited && depth < MAX_VARIABLES_FOLLOWED) {
        variable->is_awaited = true;
        DEFINITIONS (definition, variable)
            if (!definition->is_part || !syntax_callee(definition->value))
                mark_awaited(env_in(env, definition->scope), definition->value, depth + 1);
    } else if (syntax_callee(node)) {
        add_facts(env.scope, node, FACT_AWAITED);
    } else if (syntax_is_comprehension(node)) {
        mark_awaited(env_in(env, scope_opened_by(env.scope, node)), node->value, depth);
    } else if (syntax_is(node, AST_Starred) || syntax_is(node, AST_Pair) ||
               syntax_is(node, AST_IfExp)) {
        mark_awaited(env, node->value, depth);
        mark_awaited(env, node->kind == AST_IfExp ? node->second : NULL, depth);
    } else if (syntax_is_sequence(node)) {
        SYNTAX_EACH (item, node->items)
            mark_awaited(env, item, depth);
    }
}

void flow_mark_awaited(Env env, const Syntax *node) {
    mark_awaited(env, node, 0);
}

static void note_call(Env env, const Syntax *call) {
    static const char *const awaiters[] = {
        "as_completed", "create_task", "ensure_future", "gather",      "run",
        "shield",       "wait",        "wait_for",      "wait_for_ms", NULL};
    const char *name = outside_name_of(env, call->value);
    if (!(g_str_has_prefix(name, "asyncio.") && g_strv_contains(awaiters, last_component(name))) &&
        !syntax_is_named(call->value, AST_Attribute, "create_task") &&
        !syntax_is_named(call->value, AST_Attribute, "run_until_complete"))
        return;
    SYNTAX_EACH (argument, call->items)
        if (argument == call->items || same_text(name, "asyncio.gather"))
            flow_mark_awaited(env, argument);
}

void flow_note(Env env, const Syntax *node) {
    if (node->kind == AST_Await || node->kind == AST_YieldFrom ||
        (node->kind == AST_Yield &&
         g_str_has_prefix(syntax_last_name(syntax_callee(node->value)), "queue_")))
        flow_mark_awaited(env, node->value);
    if (env.importer->open)
        return;
    if (node->kind == AST_Call)
        note_call(env, node);
    if (node->kind == AST_Call || node->kind == AST_Return || node->kind == AST_Assign)
        found_add(&env.importer->reach->flows, env, node);
}

static bool is_unknown_name(Env env, const Syntax *node, Meaning meaning) {
    if (!meaning_is(meaning, TREAT_UNKNOWN) || directives_applied(env.importer, node) ||
        g_hash_table_contains(env.importer->reach->error_names, meaning.name) ||
        g_str_has_prefix(meaning.name, "__") || is_namespace_function(meaning.name))
        return false;
    Truth truth = settle_truth(env, node);
    return !truth.holds && !truth.fails;
}

// Those of the event loop's dealings with the world outside that have no model.
static bool is_loop_edge(Env env, const Syntax *node) {
    static const char edges[] =
        " connect_read_pipe connect_write_pipe getaddrinfo getnameinfo start_tls subprocess_exec"
        " subprocess_shell ";
    const char *listed = node->kind == AST_Attribute ? strstr(edges, node->name) : NULL;
    bool is_edge = listed && listed[-1] == ' ' && listed[strlen(node->name)] == ' ';
    return (is_edge || (node->kind == AST_Attribute && g_str_has_prefix(node->name, "sock_"))) &&
           !g_hash_table_contains(env.importer->reach->functions, node->name) &&
           strstr(label_of(env.importer, node->value), "loop");
}

static bool any_may_be_unknown(Env env, const Syntax *list) {
    SYNTAX_EACH (item, list)
        if (may_be_unknown(env, item))
            return true;
    return false;
}

static bool call_may_be_unknown(Env env, const Syntax *call) {
    static const char *const passers[] = {"abs",
                                          "bool",
                                          "bytes",
                                          "float",
                                          "getattr",
                                          "int",
                                          "len",
                                          "max",
                                          "min",
                                          "next",
                                          "range",
                                          "round",
                                          "sum",
                                          "asyncio.wait_for",
                                          "asyncio.wait_for_ms",
                                          "asyncio.shield",
                                          NULL};
    const Assumed *assumed = directives_applied(env.importer, call);
    if (assumed)
        return !assumed->returns;
    if (g_strv_contains(passers, outside_name_of(env, call->value)))
        return any_may_be_unknown(env, call->items);
    return may_be_unknown(env, call->value) ||
           g_hash_table_contains(env.importer->reach->unknown_results,
                                 syntax_last_name(call->value));
}

static bool reference_may_be_unknown(Env env, const Syntax *node) {
    Meanings meanings = meanings_of(env, node);
    for (const Meaning *meaning = meanings.at; meaning < meanings.at + meanings.count; meaning++) {
        if (meaning->variable ? meaning->variable->may_be_unknown
                              : is_unknown_name(env, node, *meaning))
            return true;
        if (meaning->kind == MEANS_VALUE &&
            (g_hash_table_contains(env.importer->reach->unknown_attributes, node->name) ||
             may_be_unknown(env, node->value)))
            return true;
    }
    return false;
}

bool may_be_unknown(Env env, const Syntax *node) {
    switch (node && !env.importer->open ? node->kind : AST_Pass) {
    case AST_Name:
    case AST_Attribute:
        return is_loop_edge(env, node) || reference_may_be_unknown(env, node);
    case AST_Call:
        return call_may_be_unknown(env, node);
    case AST_Unmodelled:
        return true;
    case AST_Await:
    case AST_Subscript:
    case AST_NamedExpr:
    case AST_Comparison:
    case AST_UnaryOp:
        return node->op != OPERATOR_NOT && may_be_unknown(env, node->value);
    case AST_BinOp:
    case AST_IfExp:
        return may_be_unknown(env, node->value) || may_be_unknown(env, node->second);
    case AST_Compare:
    case AST_And:
    case AST_Or:
        return may_be_unknown(env, node->value) || any_may_be_unknown(env, node->items);
    default:
        return false;
    }
}

static bool surely(Env env, const Syntax *node, uint32_t depth);

static bool variable_is_surely_unknown(Env env, Variable *variable, uint32_t depth) {
    if (variable->is_surely_unknown || !variable->may_be_unknown || depth > MAX_VARIABLES_FOLLOWED)
        return variable->is_surely_unknown == ANSWER_YES;
    variable->is_surely_unknown = ANSWER_NO;
    DEFINITIONS (definition, variable)
        if (definition->statement || !variable->starts_unknown
                ? !surely(env_in(env, definition->scope), definition->value, depth + 1)
                : variable->may_be_known)
            return false;
    bool is_patched = g_hash_table_contains(env.importer->patched, variable->name);
    variable->is_surely_unknown = is_patched ? ANSWER_NO : ANSWER_YES;
    return !is_patched;
}

static bool surely(Env env, const Syntax *node, uint32_t depth) {
    if (!node)
        return false;
    const Assumed *assumed = syntax_callee(node) ? directives_applied(env.importer, node) : NULL;
    if (syntax_is(node, AST_Await) || syntax_callee(node))
        return assumed ? !assumed->returns : surely(env, node->value, depth + 1);
    if (!syntax_is_reference(node))
        return false;
    Meanings meanings = meanings_of(env, node);
    if (meanings.count != 1)
        return false;
    Meaning meaning = meanings.at[0];
    if (meaning.variable)
        return variable_is_surely_unknown(env, meaning.variable, depth);
    // The program may have put something of its own on an unknown object.
    for (const Syntax *part = node; part->kind == AST_Attribute; part = part->value)
        if (g_hash_table_contains(env.importer->stored, part->name))
            return false;
    return is_unknown_name(env, node, meaning) || is_loop_edge(env, node) ||
           (meaning.kind == MEANS_VALUE && surely(env, node->value, depth + 1));
}

bool is_surely_unknown(Env env, const Syntax *node) {
    return !env.importer->open && surely(env, node, 0);
}

// These return whether they have learnt something.
static bool pass_argument(Env env, const Syntax *argument, Variable *parameter) {
    if (parameter && parameter->is_awaited)
        flow_mark_awaited(env, argument);
    if (!parameter || parameter->may_be_unknown || !may_be_unknown(env, argument))
        return false;
    parameter->may_be_unknown = true;
    return true;
}

static bool flow_into_function(Env env, const Syntax *call, const Scope *function) {
    const Syntax *parameter = function->node->items;
    if (function->parent->kind == SCOPE_CLASS && parameter &&
        (same_text(parameter->name, "self") || same_text(parameter->name, "cls")))
        parameter = parameter->next;
    bool learnt = false;
    for (const Syntax *argument = call->items;
         argument && parameter && parameter->number <= PARAMETER_POSITIONAL;
         argument = argument->next, parameter = parameter->next)
        learnt |= pass_argument(env, argument, scope_own(function, parameter->name));
    SYNTAX_EACH (keyword, call->keywords)
        learnt |= pass_argument(env, keyword->value, scope_own(function, keyword->name));
    return learnt;
}

static bool flow_through_call(Env env, const Syntax *call) {
    const Syntax *callee = call->value;
    if (syntax_is_named(callee, AST_Attribute, "append") ||
        syntax_is_named(callee, AST_Attribute, "add")) {
        const Variable *list = meaning_of(env, callee->value).variable;
        if (list && list->is_awaited)
            flow_mark_awaited(env, call->items);
    }
    const List *functions =
        g_hash_table_lookup(env.importer->reach->functions, syntax_last_name(callee));
    if (!functions || meaning_of(env, callee).kind == MEANS_OUTSIDE)
        return false;
    const Scope *named = meaning_definition(env, callee);
    if (named && named->kind == SCOPE_FUNCTION)
        return flow_into_function(env, call, named);
    bool learnt = false;
    for (uint32_t i = 0; i < MIN(functions->count, MAX_NAMESAKES); i++)
        learnt |= flow_into_function(env, call, functions->at[i]);
    return learnt;
}

static bool flow_through(Env env, const Syntax *node) {
    Reach *reach = env.importer->reach;
    if (node->kind == AST_Call)
        return flow_through_call(env, node);
    const Syntax *target = node->target;
    bool is_member = syntax_is(target, AST_Attribute) || env.scope->kind == SCOPE_CLASS;
    if (in_model(env) || (target && !is_member && !target->items) ||
        !may_be_unknown(env, node->value))
        return false;
    if (!target)
        return g_hash_table_add(reach->unknown_results, (char *)env.scope->node->name);
    bool learnt = is_member && g_hash_table_add(reach->unknown_attributes, (char *)target->name);
    SYNTAX_EACH (part, target->items)
        if (part->kind == AST_Attribute)
            learnt |= g_hash_table_add(reach->unknown_attributes, (char *)part->name);
    return learnt;
}

static bool flow_into_variable(Importer *importer, Variable *variable) {
    if (variable->may_be_unknown)
        return false;
    bool may = variable->starts_unknown;
    DEFINITIONS (definition, variable) {
        Env env = env_on(env_of(definition->scope),
                         definition_live(definition) & supported_runtimes(importer));
        may = may || may_be_unknown(env, definition->value) ||
              (definition->node->kind == AST_Alias &&
               import_is_optional(env.scope, definition->statement, definition->node));
    }
    return variable->may_be_unknown = may;
}

void flow_solve(Importer *importer) {
    bool learnt = !importer->open;
    for (int round = 0; learnt && round < MAX_ROUNDS; round++) {
        learnt = false;
        LIST_EACH (Variable, variable, importer->reach->variables)
            learnt |= flow_into_variable(importer, variable);
        LIST_EACH (const Found, flow, importer->reach->flows)
            learnt |= flow_through(env_on(flow->env, supported_runtimes(importer)), flow->node);
    }
}

// The class that a node is, makes or holds an instance of, as far as names tell; or NULL.
static Scope *class_of(Env env, const Syntax *node, uint32_t depth) {
    if (!node || depth > MAX_ROUNDS)
        return NULL;
    if (syntax_is_named(node, AST_Name, "self"))
        return scope_class(env.scope);
    if (node->kind == AST_Keyword || node->kind == AST_Lambda)
        return class_of(node->kind == AST_Lambda ? env_in(env, scope_opened_by(env.scope, node))
                                                 : env,
                        node->value, depth + 1);
    Scope *class = meaning_definition(env, node->kind == AST_Call ? node->value : node);
    const Definition *definition = variable_definition(meaning_of(env, node).variable);
    if (class || !definition)
        return class && class->kind == SCOPE_CLASS ? class : NULL;
    return class_of(env_in(env, definition->scope), definition->value, depth + 1);
}

static void keep_methods(Scope *class, uint32_t depth) {
    if (!class || class->kind != SCOPE_CLASS || class->keeps_methods || depth > MAX_ROUNDS)
        return;
    class->keeps_methods = true;
    LIST_EACH (Found, method, class->module->waiting_methods)
        if (method->env.scope == class && *method->node->name != '_')
            list_add(method->env.importer, &method->env.importer->reach->work, method);
    SYNTAX_EACH (base, class->node->items)
        keep_methods(meaning_definition(env_of(class->parent), base), depth + 1);
}

bool flow_reach_handlers(Importer *importer) {
    LIST_EACH (const Found, flow, importer->reach->flows) {
        const Syntax *node = flow->node;
        bool is_call = node->kind == AST_Call;
        const Syntax *receiver = is_call                                  ? node->value
                                 : syntax_is(node->target, AST_Attribute) ? node->target->value
                                                                          : NULL;
        if (in_model(flow->env) || !flow->env.scope->module->is_whole ||
            !may_be_unknown(flow->env, receiver))
            continue;
        SYNTAX_CHILDREN (part, node)
            if (is_call != (part == node->value))
                keep_methods(class_of(flow->env, part, 0), 0);
    }
    return importer->reach->work.count > 0;
}
