// Parsers and validators are most of a library. They cannot bear on a cancel, and they raise at
// nearly every value that is made up, so a scan takes their results as unknown.
#include "frontend/python/open/recipes.h"

static bool speaks_of_concurrency(const char *name) {
    static const char *const stems[] = {"async",   "await", "cancel", "close", "coro",
                                        "event",   "fut",   "lock",   "loop",  "queue",
                                        "release", "set_",  "task",   "wait"};
    g_autofree char *lower = g_ascii_strdown(name, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(stems); i++)
        if (strstr(lower, stems[i]))
            return true;
    return false;
}

bool assigns_variable(const Syntax *function, const char *name) {
    SYNTAX_WITHIN (node, function)
        if (node->is_stored && syntax_is_named(node, AST_Name, name))
            return true;
    return false;
}

static bool may_matter(const Syntax *function, const char *self, const Syntax *node) {
    if (node->kind == AST_FunctionDef || node->kind == AST_ClassDef)
        return node != function;
    if (node->is_stored && node->kind != AST_Name)
        return node->value->kind != AST_Name || !assigns_variable(function, node->value->name);
    return (self && syntax_is_named(node, AST_Name, self)) ||
           (syntax_is_reference(node) && speaks_of_concurrency(node->name));
}

bool only_computes(const Scope *scope) {
    const Syntax *function = scope->node;
    if (function->is_async || scope->parent->kind > SCOPE_CLASS ||
        syntax_list_has(function->body, HAS_YIELD | HAS_DECLARATION) ||
        g_str_has_suffix(function->name, "__") || speaks_of_concurrency(function->name))
        return false;
    const char *self = self_name(scope);
    bool may_trip = false;
    bool gives_result = false;
    SYNTAX_WITHIN (node, function) {
        if (may_matter(function, self, node))
            return false;
        may_trip |= node->kind == AST_Raise || node->kind == AST_For || node->kind == AST_While;
        gives_result |= node->kind == AST_Return && node->value;
    }
    return may_trip && gives_result;
}
