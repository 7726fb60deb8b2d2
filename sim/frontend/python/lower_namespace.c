// globals(), locals() and modules, as mappings of names to functions that read and assign the
// variables.
#include "frontend/python/lower.h"

bool is_namespace_function(const char *name) {
    return same_text(name, "globals") || same_text(name, "locals");
}

// A library's variables are left out until they are named, so it has no namespace to give.
Scope *namespace_of(Env env, const Syntax *call) {
    if (call->items || call->keywords || call->value->kind != AST_Name)
        return NULL;
    const char *name = outside_name_of(env, call->value);
    Scope *scope = same_text(name, "globals")                             ? env.scope->module->scope
                   : same_text(name, "locals") || same_text(name, "vars") ? env.scope
                                                                          : NULL;
    return scope && (scope->kind == SCOPE_FUNCTION ||
                     (scope->kind == SCOPE_MODULE && scope->module->is_whole))
               ? scope
               : NULL;
}

const char *namespace_model(const Scope *scope) {
    return scope->kind == SCOPE_MODULE ? "namespaces.Globals" : "namespaces.snapshot";
}

static const Node *accessor(Env env, const Variable *variable, bool assigns) {
    Builder *builder = builder_of(env);
    BuildContext outer;
    Draft *draft = function_begin(env, "<lambda>", &outer);
    draft->function.positional_count = assigns;
    const Node *value = assigns ? node_variable(builder, "<value>", ACCESS_PARAMETER) : NULL;
    const Node *place = lower_variable(env, variable);
    draft->function.body = NODES(builder, assigns ? assignment(env, place, value)
                                                  : node_with(builder, NODE_RETURN, place, NULL));
    builder->context = outer;
    return function_value(env, draft);
}

static const Node *accessors(Env env, List variables, bool assign) {
    Builder *builder = builder_of(env);
    Nodes pairs = NO_NODES;
    LIST_EACH (const Variable, variable, variables)
        if (variable->needed || variable->replaces)
            nodes_push(builder, &pairs,
                       node_with(builder, NODE_PAIR,
                                 node_string(builder, last_component(variable->name)),
                                 accessor(env, variable, assign)));
    return node_listing(builder, NODE_DICT, pairs);
}

const Node *lower_namespace(Env env, const Syntax *call) {
    const Scope *scope = namespace_of(env, call);
    if (!scope)
        return is_namespace_function(outside_name_of(env, call->value))
                   ? lower_unmodelled(env, call, label_of(env.importer, call))
                   : NULL;
    Nodes arguments = NODES(builder_of(env), accessors(env, scope->own, false));
    if (scope->kind == SCOPE_MODULE) {
        nodes_push(builder_of(env), &arguments, accessors(env, scope->own, true));
        nodes_push(builder_of(env), &arguments,
                   lower_expression(env, syntax_of_path(env.importer, call, "__name__", false)));
    }
    return node_apply(builder_of(env), lower_model(env, namespace_model(scope)), arguments);
}

const Node *lower_module_value(Env env, const char *name) {
    return node_global(builder_of(env),
                       intern(builder_of(env), joined(env.importer, "<module ", name, ">", NULL)));
}

static void make_module_value(Env env, const char *name, List variables) {
    Builder *builder = builder_of(env);
    Nodes arguments = NODES(builder, node_string(builder, name), accessors(env, variables, false),
                            accessors(env, variables, true));
    nodes_push(builder, &env.importer->prelude,
               assignment(env, lower_module_value(env, name),
                          node_apply(builder, lower_model(env, "namespaces.Module"), arguments)));
}

void lower_module_values(Env env) {
    Importer *importer = env.importer;
    LIST_EACH (const Module, module, importer->parsed)
        if (module->is_value)
            make_module_value(env, module->name, module->scope->own);
    LIST_EACH (const Variable, variable, importer->main->scope->own) {
        if (!variable->replaces)
            continue;
        Meaning original = *variable->replaces;
        original.on = original.outside.runtimes;
        const Node *start =
            assignment(env, lower_variable(env, variable),
                       lower_meanings(env, variable->definitions->node, (Meanings){{original}, 1}));
        nodes_push(importer->builder, &importer->prelude,
                   node_if(importer->builder, runs_on(env, original.on),
                           NODES(importer->builder, start), NO_NODES));
        const char *owner = text_before(importer, original.name, strrchr(original.name, '.'));
        const List *siblings = list_named(importer, importer->replaced, owner);
        if (siblings->at[0] == variable)
            make_module_value(env, owner, *siblings);
    }
}
