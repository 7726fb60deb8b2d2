// Where a program starts its event loop.
#include "frontend/python/directives.h"
#include "frontend/python/reach.h"

enum {
    MAX_CALLS_FOLLOWED = 8
};

static bool is_starter(const char *dotted) {
    static const char *const starters[] = {"asyncio.run", "asyncio.Runner", "uvloop.run",
                                           "anyio.run", NULL};
    return g_strv_contains(starters, dotted);
}

static bool is_loop_method(const Syntax *callee) {
    return syntax_is_named(callee, AST_Attribute, "run_until_complete") ||
           syntax_is_named(callee, AST_Attribute, "run_forever");
}

// The first method of that name in the classes at a module's top level, or NULL.
static Scope *method_named(const Module *module, const char *name) {
    SYNTAX_EACH (class, module->scope->node->body)
        SYNTAX_EACH (member, class->kind == AST_ClassDef ? class->body : NULL)
            if (syntax_is_named(member, AST_FunctionDef, name))
                return scope_opened_by(scope_opened_by(module->scope, class), member);
    return NULL;
}

// `await other.run_forever()` is no loop's.
bool is_loop_start(Env env, const Syntax *node) {
    const Syntax *callee = syntax_callee(node);
    if (is_loop_method(callee))
        return !has_fact(env.scope, node, FACT_AWAITED) && !syntax_is_coroutine(env.scope->node) &&
               !method_named(env.scope->module, callee->name);
    // An older runtime may have it from a backport.
    Meanings meanings = syntax_is_reference(callee) ? meanings_of(env, callee) : (Meanings){0};
    for (uint32_t i = 0; i < meanings.count; i++)
        if (meanings.at[i].kind == MEANS_OUTSIDE && is_starter(meanings.at[i].name))
            return true;
    return false;
}

static bool starts_within(Env env, const Syntax *node, uint32_t depth);

static bool function_starts(Env env, Scope *function, uint32_t depth) {
    if (function && function->kind == SCOPE_CLASS) {
        const Definition *constructor = variable_definition(scope_own(function, "__init__"));
        function = constructor && constructor->node->kind == AST_FunctionDef
                       ? scope_opened_by(function, constructor->node)
                       : NULL;
    }
    if (!function || function->node->is_async || function->module->file->is_model)
        return false;
    if (!function->starts_loop && depth < MAX_CALLS_FOLLOWED) {
        function->starts_loop = ANSWER_NO;
        SYNTAX_EACH (statement, function->node->body)
            if (starts_within(env_in(env, function), statement, depth + 1))
                function->starts_loop = ANSWER_YES;
    }
    return function->starts_loop == ANSWER_YES;
}

// In a library only the module's own names are followed, so that no other is read for this.
static Scope *function_called(Env env, const Syntax *callee) {
    const Module *module = env.scope->module;
    const Variable *named = callee->kind == AST_Name ? scope_find(env.scope, callee) : NULL;
    if (!module->is_whole &&
        !(named && named->definitions && named->definitions->node->kind != AST_Alias))
        return NULL;
    bool is_method = callee->kind == AST_Attribute && meaning_of(env, callee).kind == MEANS_VALUE;
    return is_method ? method_named(module, callee->name) : meaning_definition(env, callee);
}

static bool starts_within(Env env, const Syntax *node, uint32_t depth) {
    if (!syntax_has(node, HAS_CALL) || node->kind == AST_FunctionDef || node->kind == AST_ClassDef)
        return false;
    const char *last = syntax_last_name(syntax_callee(node));
    bool may_start =
        env.scope->module->is_whole || g_str_has_prefix(last, "run") || same_text(last, "Runner");
    if (*last && ((may_start && is_loop_start(env, node)) ||
                  function_starts(env, function_called(env, node->value), depth)))
        return true;
    SYNTAX_CHILDREN (child, node)
        if (starts_within(env, child, depth))
            return true;
    return false;
}

bool starts_loop(Env env, const Syntax *node) {
    return starts_within(env, node, 0);
}

bool function_uses_loop(Scope *function) {
    return function->node->is_async || function_starts(env_of(function), function, 0);
}

// Of a `try`, `if` or `with` around such a statement, nothing is kept.
void skip_loop_starts(Module *module) {
    SYNTAX_EACH (statement, module->scope->node->body) {
        bool is_endless = statement->kind == AST_While && syntax_is_constant(statement->test);
        bool is_idle = statement->kind == AST_If && !live_at(module->scope, statement->body) &&
                       !statement->orelse;
        bool runs_tests =
            same_text(outside_name_of(env_of(module->scope),
                                      module->is_whole ? syntax_callee(statement->value) : NULL),
                      "unittest.main");
        if (runs_tests ||
            (module->is_forgiven && (is_endless || syntax_has(statement, HAS_AWAIT))) ||
            (!is_idle && starts_loop(env_of(module->scope), statement)))
            add_facts(module->scope, statement, FACT_SKIPPED);
    }
}

// Whether a callee means a starter of loops, by one name of an import statement.
static bool is_imported_starter(const Syntax *callee, const Syntax *statement,
                                const Syntax *alias) {
    bool is_from = statement->kind == AST_ImportFrom;
    const Syntax *root = is_from ? callee : callee->value;
    if (!syntax_is(root, AST_Name) ||
        (alias->target && !same_text(alias->target->name, root->name)))
        return false;
    g_autofree char *dotted = g_strconcat(name_of_module((is_from ? statement : alias)->name), ".",
                                          (is_from && alias->target ? alias : callee)->name, NULL);
    return is_starter(dotted);
}

static bool looks_like_start(const Syntax *call, const GPtrArray *imports) {
    const Syntax *callee = call->value;
    if (is_loop_method(callee))
        return call[-1].kind != AST_Await;
    if (syntax_is_named(callee, AST_Attribute, "run") &&
        g_str_has_suffix(syntax_last_name(callee->value), "asyncio"))
        return true;
    for (guint i = 0; syntax_is_reference(callee) && i < imports->len; i++)
        SYNTAX_EACH (alias, ((const Syntax *)imports->pdata[i])->items)
            if (is_imported_starter(callee, imports->pdata[i], alias))
                return true;
    return false;
}

bool source_is_program(const SourceFile *file) {
    const Syntax *tree = file->tree;
    if (!tree || syntax_has(tree, HAS_AWAIT))
        return true;
    SYNTAX_EACH (directive, tree->items)
        SYNTAX_EACH (pair, directive->items)
            if (is_about_whole_run(pair->value->name))
                return true;
    g_autoptr(GPtrArray) imports = g_ptr_array_new();
    SYNTAX_WITHIN (node, tree)
        if (node->kind == AST_Import || node->kind == AST_ImportFrom)
            g_ptr_array_add(imports, (Syntax *)node);
    SYNTAX_WITHIN (node, tree)
        if (node->kind == AST_Call && looks_like_start(node, imports))
            return true;
    return false;
}
