// Imports. The names that they bind are followed before the run, so what is left for it is to run
// each module's top level once.
#include "frontend/python/lower.h"
#include "frontend/python/models.h"

static Draft *function_of(Env env, const Module *module) {
    return top_level_function(env, joined(env.importer, "<import ", module->name, ">", NULL));
}

// A package's `__init__` runs before its member that has the entry, and may well import it.
bool module_is_imported(const Module *module) {
    return module != module->importer->main ||
           (strchr(module->name, '.') && !syntax_has(module->scope->node, HAS_AWAIT));
}

static void add_import(Env env, const Module *module, Nodes *block) {
    if (!module || !module->is_reached || !module_is_imported(module))
        return;
    const Node *function = function_value(env, function_of(env, module));
    for (uint32_t i = 0; i < block->count; i++)
        if (block->at[i]->kind == NODE_CALL && block->at[i]->first->kind == NODE_FUNCTION &&
            block->at[i]->first->index == function->index)
            return;
    nodes_push(builder_of(env), block, node_apply(builder_of(env), function, NO_NODES));
}

void lower_importing(Env env, const char *name, Nodes *block) {
    for (const char *dot = name; (dot = strchr(dot, '.')); dot++)
        add_import(env,
                   g_hash_table_lookup(env.importer->modules, text_before(env.importer, name, dot)),
                   block);
    add_import(env, g_hash_table_lookup(env.importer->modules, name), block);
}

// The module that defines a name may be reached where those that hand it on are not.
static void add_homes(Env env, Meanings meanings, Nodes *block) {
    for (uint32_t i = 0; i < meanings.count; i++)
        add_import(env,
                   meanings.at[i].variable ? meanings.at[i].variable->scope->module
                                           : meanings.at[i].module,
                   block);
}

// A name that is also bound in other ways is a variable, which the import assigns.
static void add_binding(Env env, const Syntax *node, const Syntax *alias, Nodes *block) {
    Builder *builder = builder_of(env);
    const Variable *variable = alias->target ? scope_find(env.scope, alias->target) : NULL;
    Env here = env_on(env, !variable                              ? 0
                           : variable->scope->kind == SCOPE_CLASS ? ON_ALL
                                                                  : variable->needed);
    here.live &= live_at(env.scope, alias);
    if (!here.live)
        return;
    Meanings meanings = meanings_of_import(here, node, alias);
    add_homes(env, meanings, block);
    const Node *binding =
        assignment(env, lower_variable(env, variable), lower_meanings(here, alias, meanings));
    nodes_push(builder, block,
               here.live == env.live
                   ? binding
                   : node_if(builder, runs_on(env, here.live), NODES(builder, binding), NO_NODES));
}

void lower_import_statement(Env env, const Syntax *node, Nodes *block) {
    Builder *builder = builder_of(env);
    SYNTAX_EACH (alias, node->items) {
        const char *module = module_imported(env.scope->module, node, alias);
        RuntimeSet failing = env.live & ~live_at(env.scope, alias);
        if (failing) {
            const Node *error =
                exception_value(env,
                                env.live & ON_MICROPYTHON || module_exists(env.importer, module)
                                    ? CLASS_IMPORT_ERROR
                                    : CLASS_MODULE_NOT_FOUND_ERROR,
                                TEXT(env, "cannot import from '%s'", module));
            nodes_push(builder, block,
                       node_if(builder, runs_on(env, failing),
                               NODES(builder, node_with(builder, NODE_RAISE, error, NULL)),
                               NO_NODES));
        } else if (import_is_optional(env.scope, node, alias) &&
                   (node->kind == AST_Import || alias == node->items)) {
            import_assume(env, node, "the optional module %s may be installed or not", module);
            nodes_push(builder, block, call_with_text(env, BUILTIN_OPTIONAL, module));
        }
        lower_importing(env,
                        node->kind == AST_Import || !*module
                            ? alias->name
                            : joined(env.importer, module, ".", alias->name, NULL),
                        block);
        add_binding(env, node, alias, block);
    }
}

// A package that loads its members lazily has no import statement for them.
static bool loads_lazily(const Module *package) {
    SYNTAX_EACH (statement, package->scope->node->body)
        SYNTAX_EACH (argument, syntax_callee(statement->value) ? statement->value->items : NULL)
            if (syntax_is_named(syntax_callee(argument), AST_Name, "globals"))
                return true;
    return scope_own(package->scope, "__getattr__") != NULL;
}

static void add_lazy_members(Env env, const Module *package, Nodes *block) {
    LIST_EACH (const Module, module, env.importer->parsed)
        if (module != package && g_str_has_prefix(module->name, package->name) &&
            module->name[strlen(package->name)] == '.')
            add_import(env, module, block);
}

static void lower_module(Env env, const Module *module) {
    Builder *builder = builder_of(env);
    Name *begun = intern(builder, joined(env.importer, "<imported ", module->name, ">", NULL));
    nodes_push(builder, &env.importer->prelude,
               assignment(env, node_global(builder, begun), node_boolean(builder, false)));
    env = env_in(env, module->scope);
    BuildContext outer = enter_node(env, module->scope->node);
    Draft *draft = function_of(env, module);
    draft->function.site = builder->context.site;
    draft->function.is_model = in_model(env);
    draft_enter(builder, draft);
    Nodes *body = &draft->function.body;
    *body = NODES(builder,
                  node_if(builder, node_global(builder, begun),
                          NODES(builder, node_new(builder, NODE_RETURN)), NO_NODES),
                  assignment(env, node_global(builder, begun), node_boolean(builder, true)));
    lower_statements(env, module->scope->node->body, body);
    if (module->is_package && loads_lazily(module))
        add_lazy_members(env, module, body);
    builder->context = outer;
}

void lower_modules(Env env) {
    Importer *importer = env.importer;
    LIST_EACH (const Module, module, importer->parsed)
        if (module->is_reached && module_is_imported(module))
            lower_module(env, module);
    // A fragment's `global running` names a variable that the code around it has set.
    LIST_EACH (const Variable, variable, importer->main->scope->own)
        if (variable->starts_unknown)
            nodes_push(
                importer->builder, &importer->prelude,
                assignment(env, lower_variable(env, variable), unknown_value(env, variable->name)));
    for (const ModelFile *file = model_files; file->module; file++)
        add_import(env, g_hash_table_lookup(importer->modules, file->module), &importer->prelude);
}
