// Which calls belong with a coroutine, going by how its module uses it and its object.
#include "frontend/python/open/recipes.h"

enum {
    MAX_LEFT = 16,
    CALLS_FOLLOWED = 2,
};

// The attributes in which a method may leave something for others.
typedef struct Left {
    const char *names[MAX_LEFT];
    uint32_t count;
    bool sends;
} Left;

static const char *first_parameter(const Syntax *method) {
    return method->items ? method->items->name : NULL;
}

static const Syntax *method_called(const Scope *class, const Syntax *node, const char *self) {
    if (is_own_attribute(syntax_callee(node), self))
        SYNTAX_EACH (method, class->node->body)
            if (syntax_is_named(method, AST_FunctionDef, node->value->name))
                return method;
    return NULL;
}

static bool is_call_of(const Syntax *node, const char *prefix) {
    return syntax_is(syntax_callee(node), AST_Attribute) &&
           g_str_has_prefix(node->value->name, prefix);
}

// The attribute that a node fills, or NULL.
static const Syntax *attribute_filled(const Syntax *node) {
    if (node->is_stored)
        return node->kind == AST_Subscript ? node->value : node;
    bool adds = is_call_of(node, "append") || is_call_of(node, "add") || is_call_of(node, "put");
    return adds ? node->value->value : NULL;
}

static void find_left(const Scope *class, const Syntax *method, uint32_t depth, Left *left) {
    const char *self = first_parameter(method);
    SYNTAX_WITHIN (node, method) {
        const Syntax *filled = node->kind == AST_Await ? node->value : attribute_filled(node);
        if (is_own_attribute(filled, self) && left->count < MAX_LEFT)
            left->names[left->count++] = filled->name;
        left->sends |= is_call_of(node, "send") || is_call_of(node, "write");
        const Syntax *callee = depth ? method_called(class, node, self) : NULL;
        if (callee)
            find_left(class, callee, depth - 1, left);
    }
}

static bool settles_what_is_left(const Syntax *method, const Left *left) {
    bool settles = false;
    bool touches = false;
    SYNTAX_WITHIN (node, method) {
        settles |= is_call_of(node, "set_result") || is_call_of(node, "set_exception");
        for (uint32_t i = 0; is_own_attribute(node, first_parameter(method)) && i < left->count;
             i++)
            touches |= strcmp(node->name, left->names[i]) == 0;
    }
    return settles && touches;
}

uint32_t find_companions(const Scope *class, const Syntax *method, const Syntax **found,
                         uint32_t room) {
    Left left = {0};
    uint32_t count = 0;
    find_left(class, method, CALLS_FOLLOWED, &left);
    if (left.count || left.sends)
        found[count++] = method;
    SYNTAX_EACH (other, class->node->body)
        if (count < room && other->kind == AST_FunctionDef && other != method &&
            !syntax_list_has(other->body, HAS_YIELD) && settles_what_is_left(other, &left))
            found[count++] = other;
    return count;
}

const Syntax *find_release(const Scope *scope, const Syntax *method) {
    if (scope->kind == SCOPE_CLASS && g_str_has_prefix(method->name, "acquire"))
        SYNTAX_EACH (other, scope->node->body)
            if (other->kind == AST_FunctionDef && g_str_has_prefix(other->name, "release") &&
                strcmp(other->name + strlen("release"), method->name + strlen("acquire")) == 0)
                return other;
    return NULL;
}

static bool assigns(const Syntax *function, const char *name) {
    SYNTAX_WITHIN (node, function)
        if (node->is_stored && syntax_is_named(node, AST_Name, name))
            return true;
    return false;
}

bool fills_what_is_shared(const Syntax *function) {
    SYNTAX_WITHIN (node, function)
        if (node->is_stored && node->kind == AST_Subscript && node->value->kind == AST_Name &&
            !assigns(function, node->value->name))
            return true;
    return false;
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

bool is_only_spawned(const Module *module, const Syntax *coroutine) {
    bool is_spawned = false;
    const Syntax *awaited = NULL;
    SYNTAX_WITHIN (node, module->file->tree) {
        awaited = node->kind == AST_Await ? node->value : awaited;
        if (!syntax_is_reference(node) || node->is_stored ||
            strcmp(node->name, coroutine->name) != 0)
            continue;
        if (syntax_callee(awaited) == node)
            return false;
        is_spawned = true;
    }
    // Another module starts it.
    return is_spawned || (serves_in_loop(coroutine) && !gives_result(coroutine));
}

static bool comes_to(const Scope *class, const Syntax *from, const Syntax *method, uint32_t depth) {
    SYNTAX_WITHIN (node, from) {
        const Syntax *callee = node->kind == AST_Await
                                   ? method_called(class, node->value, first_parameter(from))
                                   : NULL;
        if (callee && (callee == method || (depth && comes_to(class, callee, method, depth - 1))))
            return true;
    }
    return false;
}

static bool cancels(const Scope *class, const Syntax *method, uint32_t depth) {
    SYNTAX_WITHIN (node, method) {
        const Syntax *callee = depth ? method_called(class, node, first_parameter(method)) : NULL;
        if (is_call_of(node, "cancel") ||
            (callee && !callee->is_async && cancels(class, callee, depth - 1)))
            return true;
    }
    return false;
}

uint32_t find_hosts(const Scope *scope, const Syntax *method, const Syntax **found, uint32_t room) {
    uint32_t count = 0;
    if (scope->kind == SCOPE_CLASS && cancels(scope, method, 1))
        SYNTAX_EACH (other, scope->node->body)
            if (count < room && syntax_is_coroutine(other) && other != method &&
                comes_to(scope, other, method, CALLS_FOLLOWED))
                found[count++] = other;
    return count;
}
