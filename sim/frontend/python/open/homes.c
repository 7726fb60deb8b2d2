// A future's home is the attribute that keeps it, alone or in a container; or the variable of a
// function around. It ties whoever resolves the future to whoever waits for it.
#include "base/wording.h"
#include "frontend/python/open/calls.h"
#include "program/verbs.h"

enum {
    VARIABLES_FOLLOWED = 3
};

static const char *home_of(const Scope *scope, const Syntax *node, uint32_t depth);

static const char *home_of_variable(const Scope *scope, const Syntax *name, uint32_t depth) {
    const Variable *variable = scope_find(scope, name);
    if (!variable || variable->scope->kind != SCOPE_FUNCTION || !depth)
        return NULL;
    DEFINITIONS (definition, variable) {
        const char *home = variable->scope != scope && call_makes_future(definition->value)
                               ? variable->name
                               : home_of(definition->scope, definition->value, depth - 1);
        if (home)
            return home;
    }
    return NULL;
}

static const char *home_of(const Scope *scope, const Syntax *node, uint32_t depth) {
    const Syntax *callee = syntax_callee(node);
    if (syntax_is(callee, AST_Attribute) &&
        lists_word("copy get get_nowait items pop popitem popleft values", callee->name))
        return home_of(scope, callee->value, depth);
    if (syntax_is(callee, AST_Name) && lists_word("list reversed sorted tuple zip", callee->name))
        return home_of(scope, node->items, depth);
    if (syntax_is(node, AST_Await) || syntax_is(node, AST_Subscript))
        return home_of(scope, node->value, depth);
    if (syntax_is(node, AST_Name))
        return home_of_variable(scope, node, depth);
    return syntax_is(node, AST_Attribute) ? node->name : NULL;
}

static bool lies_in(const Syntax *place, const char *home) {
    while (syntax_is(place, AST_Subscript))
        place = place->value;
    return syntax_is_named(place, AST_Attribute, home);
}

static bool is_or_holds(const Syntax *value, const char *variable) {
    const Syntax *parts = syntax_is_sequence(value) || syntax_callee(value) ? value->items : NULL;
    SYNTAX_EACH (part, parts)
        if (syntax_is_named(part, AST_Name, variable))
            return true;
    return syntax_is_named(value, AST_Name, variable);
}

// `self.HOME[key] = future`, `future = self.HOME = Future()` or `self.HOME.append((key, future))`.
static bool puts_in(const Syntax *node, const char *variable, const char *home) {
    if (call_adds_item(node))
        return lies_in(node->value->value, home) && is_or_holds(syntax_last(node->items), variable);
    bool is_home = false;
    bool is_variable = node->kind == AST_Assign && is_or_holds(node->value, variable);
    SYNTAX_EACH (target, node->kind == AST_Assign ? node->target : NULL) {
        is_home |= lies_in(target, home);
        is_variable |= syntax_is_named(target, AST_Name, variable);
    }
    return is_home && is_variable;
}

static bool keeps_in(const Syntax *function, const char *variable, const char *home) {
    SYNTAX_WITHIN (node, function)
        if (puts_in(node, variable, home))
            return !same_text(variable, "self");
    return false;
}

// A caller may await what it is given, though a property is as often read for `asyncio.wait`.
static const Syntax *awaited_bare(const Syntax *function, const Syntax *node) {
    if (node->kind == AST_Await ||
        (node->kind == AST_Return && !is_decorated(function, "property")))
        return node->value;
    const char *callee = syntax_last_name(syntax_callee(node));
    return same_text(callee, "wait_for") || name_has_word(callee, "timeout") ? node->items : NULL;
}

static const Syntax *wait_in(const Syntax *function, const char *home, const Syntax *resolver) {
    bool is_around = resolver > function && resolver < function + function->size;
    SYNTAX_WITHIN (node, function) {
        const Syntax *future = awaited_bare(function, node);
        if (syntax_is(future, AST_Name) ? (is_around && same_text(future->name, home)) ||
                                              keeps_in(function, future->name, home)
                                        : lies_in(future, home))
            return node;
    }
    return NULL;
}

// The cancel of a waiter then cancels the future. That of the main task ends the program too.
static const Syntax *bare_wait(const Module *module, const char *home, const Syntax *resolver) {
    SYNTAX_WITHIN (function, module->file->tree) {
        const Syntax *wait = function->kind == AST_FunctionDef && function != resolver
                                 ? wait_in(function, home, resolver)
                                 : NULL;
        if (wait && !is_main(module, function))
            return wait;
    }
    return NULL;
}

static bool calls_function(const Syntax *caller, const Syntax *function) {
    SYNTAX_WITHIN (node, caller)
        if (same_text(syntax_last_name(syntax_callee(node)), function->name))
            return true;
    return false;
}

static bool has_caller_that_asks(const Module *module, const Syntax *function) {
    SYNTAX_WITHIN (caller, module->file->tree)
        if (caller->kind == AST_FunctionDef && caller != function &&
            calls_function(caller, function) && asks_if_done(caller))
            return true;
    return false;
}

static const Syntax *future_resolved_by(const Syntax *node) {
    const Syntax *callee = syntax_callee(node);
    return syntax_is(callee, AST_Attribute) && lists_word("set_result set_exception", callee->name)
               ? callee->value
               : NULL;
}

static bool resolves_variable(const Syntax *function, const char *name) {
    SYNTAX_WITHIN (node, function)
        if (syntax_is_named(future_resolved_by(node), AST_Name, name))
            return true;
    return false;
}

const char *home_looked_up(const Scope *scope, const Syntax *node, bool *is_iterated) {
    if (scope->kind != SCOPE_FUNCTION || (node->kind != AST_Call && node->kind != AST_Subscript))
        return NULL;
    LIST_EACH (const Variable, variable, scope->own)
        DEFINITIONS (definition, variable) {
            const Syntax *statement = definition->statement;
            if (definition->value != node || !statement || statement->target != definition->node)
                continue;
            *is_iterated = statement->kind == AST_For;
            return resolves_variable(scope->node, variable->name)
                       ? home_of(scope, node, VARIABLES_FOLLOWED)
                       : NULL;
        }
    return NULL;
}

const char *home_settled_by(const Scope *function, const Syntax **wait) {
    SYNTAX_WITHIN (node, function->node) {
        if (node != function->node && node->kind == AST_FunctionDef) {
            node += node->size - 1;
            continue;
        }
        const char *home = home_of(function, future_resolved_by(node), VARIABLES_FOLLOWED);
        *wait = home ? bare_wait(function->module, home, function->node) : NULL;
        if (*wait && !has_caller_that_asks(function->module, function->node))
            return home;
    }
    return NULL;
}
