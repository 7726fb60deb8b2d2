// Which runtimes can run the program. It is left out of those on which it could only fail.
#include "frontend/python/reach.h"

static bool narrow(Env env, const Syntax *node, RuntimeSet runtimes, const char *feature) {
    Builder *builder = env.importer->builder;
    RuntimeSet able = ON_ALL & (runtimes | ~env.live);
    RuntimeSet supported = supported_runtimes(env.importer);
    if (supported & able && supported & ~able) {
        BuildContext outer = builder->context;
        builder->context.site = add_site(builder, site_of(env, node));
        builder->context.runtimes = supported;
        need(builder, able, keep_chars(builder, feature).bytes);
        builder->context = outer;
    }
    return supported & able;
}

void require_runtimes(Env env, const Syntax *node, RuntimeSet runtimes, const char *feature) {
    if (has_fact(env.scope, node, FACT_OFF_LINUX))
        return;
    if (!env.scope->module->is_whole && node->kind != AST_TryStar)
        runtimes |= env.importer->wanted;
    if (runtimes != ON_ALL && !in_model(env) && !narrow(env, node, runtimes, feature) &&
        env.scope->module->is_whole)
        import_warn(env.importer, env.scope->module->file, node,
                    "no runtime has both %s and the rest of this program", feature);
}

static void require_for_call(Env env, const Syntax *call) {
    static const char *const only_cpython[][2] = {
        {"asyncio.create_task", "name"}, {"asyncio.create_task", "context"},
        {"asyncio.sleep", "result"},     {"asyncio.sleep", "delay"},
        {"asyncio.run", "debug"},        {"asyncio.wait_for", "fut"},
    };
    const char *name = outside_name_of(env, call->value);
    for (size_t i = 0; i < G_N_ELEMENTS(only_cpython); i++)
        if (same_text(name, only_cpython[i][0]) && syntax_keyword(call, only_cpython[i][1]))
            require_runtimes(env, call, ON_CPYTHON,
                             TEXT(env, "%s(%s=...)", name, only_cpython[i][1]));
    if (same_text(name, "asyncio.sleep") && syntax_count(call->items) > 1)
        require_runtimes(env, call, ON_CPYTHON, "a result for asyncio.sleep");
    if (syntax_keyword(call, "eager_start") &&
        same_text(syntax_last_name(call->value), "create_task"))
        require_runtimes(env, call, SINCE_3_14, "eager_start=");
    if (syntax_is_named(call->value, AST_Attribute, "create_task") && syntax_keyword(call, "name"))
        require_runtimes(env, call, ON_CPYTHON, "create_task(name=...)");
}

void require_for_node(Env env, const Syntax *node) {
    for (const Syntax *feature = node + 1;
         feature < node + node->size && feature->kind == AST_Feature; feature++)
        require_runtimes(env, node, ON_CPYTHON & ~(runtime_bit(feature->number - 10) - 1),
                         feature->name);
    if (node->kind == AST_Call && (node->keywords || (node->items && node->items->next)))
        require_for_call(env, node);
    if (syntax_is_coroutine(node) && syntax_list_has(node->body, HAS_YIELD))
        found_add(&env.importer->reach->yielding_coroutines, env, node);
}

void require_for_import(Env env, const Syntax *statement) {
    SYNTAX_EACH (alias, in_model(env) || has_fact(env.scope, statement, FACT_GUARDS_IMPORT)
                            ? NULL
                            : statement->items) {
        const char *module = module_imported(env.scope->module, statement, alias);
        RuntimeSet of_module = name_module_runtimes(module);
        RuntimeSet runtimes =
            statement->number ? ON_ALL : import_runtimes(env.scope->module, statement, alias);
        if (runtimes != ON_ALL && !(of_module & ON_MICROPYTHON)) {
            found_add(&env.importer->reach->preferences, env,
                      statement->kind == AST_Import ? alias : statement);
            runtimes |= ON_MICROPYTHON;
            of_module |= ON_MICROPYTHON;
        }
        require_runtimes(
            env, statement, runtimes,
            runtimes == of_module ? module : joined(env.importer, module, ".", alias->name, NULL));
    }
}

// A board may have `logging` or `typing` installed, if the program or its user says that it is one.
void require_preferences(Importer *importer) {
    if (importer->wanted & ON_MICROPYTHON)
        return;
    LIST_EACH (const Found, import, importer->reach->preferences)
        narrow(import->env, import->node, ON_CPYTHON, import->node->name);
}

// CPython compiles no file in which a plain function awaits, whether it is reached or not. A
// coroutine that yields is CPython's asynchronous generator, unless the program is MicroPython's.
void require_dialect(Importer *importer) {
    LIST_EACH (const Module, module, importer->parsed) {
        if (!module->is_reached || module->file->is_model || !module->file->micropython_syntax)
            continue;
        const Syntax *node = module->file->micropython_syntax;
        const char *what = node->kind == AST_YieldFrom ? "'yield from' inside async function"
                                                       : "'await' outside async function";
        bool is_in_doubt =
            supported_runtimes(importer) & ON_CPYTHON && importer->wanted != ON_MICROPYTHON;
        if (!narrow(env_of(module->scope), node, ON_MICROPYTHON, what) && !module->is_forgiven)
            import_fail(importer, module->file, node, "SyntaxError: %s", what);
        if (is_in_doubt && !module->is_forgiven)
            import_warn(importer, module->file, node, "only MicroPython allows %s", what);
    }
    LIST_EACH (const Found, coroutine, importer->reach->yielding_coroutines)
        if (!in_model(coroutine->env))
            narrow(coroutine->env, coroutine->node, ON_CPYTHON, "an asynchronous generator");
}
