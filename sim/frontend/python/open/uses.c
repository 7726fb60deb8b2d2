// How a module uses one of its coroutines: as a task's own, as the main one, or always shielded.
#include "frontend/python/open/recipes.h"
#include "program/verbs.h"

static bool is_method(const Syntax *function) {
    return syntax_is_named(function->items, AST_Parameter, "self");
}

bool runs_its_object(const Syntax *method) {
    static const char *const names[] = {"main",  "run",           "run_forever",
                                        "serve", "serve_forever", NULL};
    // One that needs arguments runs a job.
    SYNTAX_EACH (parameter, is_method(method) ? method->items->next : NULL)
        if (!parameter->value && parameter->number <= PARAMETER_POSITIONAL &&
            same_text(method->name, "run"))
            return false;
    return g_strv_contains(names, method->name);
}

// Its body is a loop that goes on until something stops it, perhaps inside a `try`.
static bool serves_in_loop(const Syntax *statement) {
    SYNTAX_EACH (inner, statement->body)
        if (inner->kind == AST_While ? syntax_list_has(inner->body, HAS_AWAIT)
                                     : inner->kind == AST_Try && serves_in_loop(inner))
            return true;
    return false;
}

static bool gives_result(const Syntax *coroutine) {
    SYNTAX_WITHIN (node, coroutine)
        if (node->kind == AST_Return && node->value)
            return true;
    return syntax_list_has(coroutine->body, HAS_YIELD);
}

// `other.NAME`, where `other` is imported, is no function of this module's.
static bool may_name(const Module *module, const Syntax *node, const Syntax *function) {
    if (!syntax_is_reference(node) || node->is_stored || strcmp(node->name, function->name) != 0 ||
        (node->kind == AST_Name && is_method(function)))
        return false;
    const Variable *owner =
        syntax_is(node->value, AST_Name) ? scope_own(module->scope, node->value->name) : NULL;
    const Syntax *defined = owner && owner->definitions ? owner->definitions->statement : NULL;
    return !syntax_is(defined, AST_Import) && !syntax_is(defined, AST_ImportFrom);
}

static bool names_own(const Module *module, const Syntax *node, const Syntax *function) {
    return may_name(module, node, function) &&
           (node->kind == AST_Name || is_own_attribute(node, "self"));
}

// Whether the call is given the function, or a call of it.
static bool is_given(const Module *module, const Syntax *call, const Syntax *function) {
    if (!syntax_is(call, AST_Call))
        return false;
    SYNTAX_CHILDREN (argument, call) {
        const Syntax *given = argument->kind == AST_Keyword ? argument->value : argument;
        if (argument != call->value &&
            (given->kind == AST_Call ? may_name(module, given->value, function)
                                     : names_own(module, given, function)))
            return true;
    }
    return false;
}

bool is_given_to(const Module *module, const Syntax *function, const char *prefix) {
    SYNTAX_WITHIN (node, module->file->tree)
        if (is_call_of(node, prefix) && is_given(module, node, function))
            return true;
    return false;
}

bool is_only_scheduled(const Module *module, const Syntax *function) {
    SYNTAX_WITHIN (node, module->file->tree)
        if (may_name(module, syntax_callee(node), function))
            return false;
    return is_given_to(module, function, "call_soon");
}

static bool is_command_line(const Syntax *function) {
    SYNTAX_EACH (decorator, function->decorators)
        if (mentions_variable(decorator, "click") || mentions_variable(decorator, "typer"))
            return true;
    return false;
}

bool is_main(const Module *module, const Syntax *coroutine) {
    const char *task = NULL;
    if (is_command_line(coroutine))
        return true;
    // Others may await a method that its class also runs to completion.
    if (is_method(coroutine) && coroutine->name[0] != '_' && !runs_its_object(coroutine))
        return false;
    SYNTAX_WITHIN (node, module->file->tree) {
        if (node->kind == AST_Assign && is_given(module, node->value, coroutine))
            task = node->target->name;
        bool runs_loop = (same_text(syntax_last_name(syntax_callee(node)), "run") ||
                          is_call_of(node, "run_until_complete")) &&
                         node[-1].kind != AST_Await;
        if (runs_loop &&
            (is_given(module, node, coroutine) ||
             (task && syntax_is_reference(node->items) && same_text(node->items->name, task))))
            return true;
    }
    return false;
}

// `await function(*args)`, as in a decorator's inner function, which is called however the
// decorated one is.
static bool wraps_any_call(const Syntax *function) {
    if (!function->items || function->items->number != PARAMETER_REST)
        return false;
    SYNTAX_WITHIN (node, function)
        if (syntax_is(syntax_callee(node), AST_Name) && syntax_find(node->items, AST_Starred) &&
            !same_text(node->value->name, "gather"))
            return true;
    return false;
}

// `call_periodically(self.beat)` awaits the coroutine, and then goes on.
static bool repeats_its_callback(const Syntax *call) {
    return !syntax_find(call->items, AST_Call) &&
           name_has_word(syntax_last_name(call->value), "loop periodic periodically repeat retry");
}

bool is_only_spawned(const Module *module, const Syntax *coroutine) {
    if (wraps_any_call(coroutine))
        return false;
    bool is_spawned = false;
    SYNTAX_WITHIN (node, module->file->tree) {
        const Syntax *awaited = node->kind == AST_Await ? node->value : NULL;
        if (may_name(module, syntax_callee(awaited), coroutine) ||
            (is_given(module, awaited, coroutine) && is_call_of(awaited, "wait_for")))
            return false;
        is_spawned |=
            (is_given(module, node, coroutine) && !repeats_its_callback(node)) ||
            (node->kind == AST_Return && names_own(module, node->value, coroutine)) ||
            (node->kind == AST_Assign && names_own(module, syntax_callee(node->value), coroutine));
    }
    // Users await these, whatever the module itself does.
    static const char *const closers[] = {"aclose",   "close", "disconnect",
                                          "shutdown", "stop",  NULL};
    // Another module starts one that serves.
    return (is_spawned && !g_strv_contains(closers, coroutine->name)) ||
           (serves_in_loop(coroutine) && !gives_result(coroutine));
}

// `shield(self._close())`, or `task = create_task(self._close())` and then `shield(task)`.
static bool is_shielded_in(const Syntax *function, const Syntax *use) {
    const char *task = NULL;
    SYNTAX_WITHIN (node, function) {
        bool is_around = use > node && use < node + node->size;
        if (is_around && node->kind == AST_Assign && call_makes_task(node->value))
            task = node->target->name;
        if (same_text(syntax_last_name(syntax_callee(node)), "shield") &&
            (is_around || (task && syntax_is_named(node->items, AST_Name, task))))
            return true;
    }
    return false;
}

bool is_only_shielded(const Module *module, const Syntax *coroutine) {
    const Syntax *function = NULL;
    bool is_used = false;
    SYNTAX_WITHIN (node, module->file->tree) {
        function = node->kind == AST_FunctionDef && !(function && node < function + function->size)
                       ? node
                       : function;
        if (!may_name(module, node, coroutine))
            continue;
        if (coroutine->name[0] != '_' || !function || !is_shielded_in(function, node))
            return false;
        is_used = true;
    }
    return is_used;
}

bool imports_library(const Module *module, const char *name) {
    SYNTAX_EACH (statement, module->file->tree->body) {
        const Syntax *named = statement->kind == AST_Import ? statement->items : statement;
        if ((statement->kind == AST_Import || statement->kind == AST_ImportFrom) &&
            same_text(named->name, name))
            return true;
    }
    return false;
}
