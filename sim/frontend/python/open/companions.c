// Which calls belong with a coroutine, going by how its module uses it and its object.
#include "base/wording.h"
#include "frontend/python/open/calls.h"
#include "program/verbs.h"

enum {
    MAX_LEFT = 32,
    CALLS_FOLLOWED = 2,
};

// The attributes in which a method may leave something for others.
typedef struct Left {
    const char *names[MAX_LEFT];
    uint32_t count;
    bool sends;
    bool has_tasks;
    bool awaits_variable;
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

// The attribute of `self` that an expression such as `self.waiters[key].queue` starts from, or
// NULL.
static const Syntax *own_attribute_in(const Syntax *node, const char *self) {
    while (node && !is_own_attribute(node, self))
        node = node->kind == AST_Attribute || node->kind == AST_Subscript ? node->value : NULL;
    return node;
}

static bool holds(const Left *left, const char *name) {
    for (uint32_t i = 0; i < left->count; i++)
        if (strcmp(left->names[i], name) == 0)
            return true;
    return false;
}

static void note_left(Left *left, const Syntax *node, const char *self) {
    const Syntax *attribute = is_future_field(node) ? node : own_attribute_in(node, self);
    if (attribute && left->count < MAX_LEFT && !holds(left, attribute->name))
        left->names[left->count++] = attribute->name;
}

static void find_left(const Scope *class, const Syntax *method, uint32_t depth, Left *left) {
    const char *self = first_parameter(method);
    SYNTAX_WITHIN (node, method) {
        bool hands_on =
            node->kind == AST_Await || (node->kind == AST_Return && is_future_name(node->value));
        if (node->is_stored || hands_on || is_future_field(node))
            note_left(left, hands_on ? node->value : node, self);
        else if (call_adds_item(node))
            note_left(left, node->value->value, self);
        left->sends |= is_call_of(node, "send") || is_call_of(node, "write");
        left->awaits_variable |= node->kind == AST_Await && node->value->kind != AST_Call;
        left->has_tasks |= call_makes_task(node);
        const Syntax *callee = method_called(class, node, self);
        // What it hands to a helper, the helper may fill; and a wait may have a deadline around it.
        SYNTAX_EACH (argument, callee || is_call_of(node, "wait_for") ? node->items : NULL)
            note_left(left, argument, self);
        if (callee && depth)
            find_left(class, callee, depth - 1, left);
    }
}

// `self.future.set_result`, which may be handed to the loop as well as called.
static bool is_own_setter(const Syntax *node) {
    return syntax_is(node, AST_Attribute) && lists_word("set_result set_exception", node->name) &&
           is_own_attribute(node->value, "self");
}

static bool settles(const Syntax *node) {
    const char *name = syntax_last_name(syntax_callee(node));
    return is_own_setter(node) || strstr(name, "set_result") || strstr(name, "set_exception") ||
           (syntax_is_named(syntax_callee(node), AST_Attribute, "set") && !node->items);
}

bool asks_if_done(const Syntax *function) {
    SYNTAX_WITHIN (node, function)
        if (is_call_of(node, "done") || is_call_of(node, "cancelled"))
            return true;
    return false;
}

bool settles_without_asking(const Syntax *function) {
    SYNTAX_WITHIN (node, function)
        if (is_own_setter(node) || is_call_of(node, "set_result") ||
            is_call_of(node, "set_exception"))
            return !asks_if_done(function);
    return false;
}

static bool cancels(const Syntax *node) {
    return strstr(syntax_last_name(syntax_callee(node)), "cancel");
}

// Whether the method, or one that it comes to call, does so.
static bool comes_to_do(const Scope *class, const Syntax *method, bool (*does)(const Syntax *),
                        uint32_t depth) {
    SYNTAX_WITHIN (node, method) {
        const Syntax *callee = depth ? method_called(class, node, first_parameter(method)) : NULL;
        if (does(node) || (callee && comes_to_do(class, callee, does, depth - 1)))
            return true;
    }
    return false;
}

// Whether it takes hold of what is left, and then does so itself or hands it to a helper that does.
static bool does_to_left(const Scope *class, const Syntax *method, const Left *left,
                         bool (*does)(const Syntax *)) {
    const char *self = first_parameter(method);
    bool touches = false;
    bool is_done = false;
    SYNTAX_WITHIN (node, method) {
        const Syntax *callee = method_called(class, node, self);
        touches |=
            (is_own_attribute(node, self) || is_future_field(node)) && holds(left, node->name);
        is_done |= does(node) || (callee && node->items && comes_to_do(class, callee, does, 0));
    }
    return touches && is_done;
}

// A link is set up once.
static bool is_called_once(const Syntax *method) {
    return runs_its_object(method) || strstr(method->name, "handshake") ||
           same_text(method->name, "__aenter__") || same_text(method->name, "on_connect");
}

// It changes the object, as `release` does, and then has a helper wake whoever may go on.
static bool wakes_through_helper(const Scope *class, const Syntax *method, const Left *left) {
    bool stores = false;
    SYNTAX_WITHIN (node, method) {
        const Syntax *callee = method_called(class, node, first_parameter(method));
        stores |= node->is_stored && is_own_attribute(node, first_parameter(method));
        if (stores && callee && !node->items && settles_without_asking(callee) &&
            does_to_left(class, callee, left, settles))
            return true;
    }
    return false;
}

// Only a caller that has to wait for the lock can be cancelled before it has it.
static bool acquires_in_try(const Syntax *method) {
    SYNTAX_WITHIN (node, method)
        if (node->kind == AST_Try && node->second && syntax_is(node->body, AST_Expr) &&
            syntax_is(node->body->value, AST_Await) &&
            is_call_of(node->body->value->value, "acquire"))
            return true;
    return false;
}

bool leaves_anything(const Scope *class, const Syntax *method) {
    Left left = {0};
    find_left(class, method, CALLS_FOLLOWED, &left);
    return left.count || left.sends || left.awaits_variable || acquires_in_try(method);
}

uint32_t find_companions(const Scope *class, const Syntax *method, Companion *found,
                         uint32_t room) {
    Left left = {0};
    uint32_t count = 0;
    find_left(class, method, CALLS_FOLLOWED, &left);
    if ((left.count || left.sends) && !is_called_once(method))
        found[count++] = (Companion){method, false};
    // Those that may trip over a cancelled future go first, since there is room for few.
    for (int wants_hasty = 1; wants_hasty >= 0; wants_hasty--)
        SYNTAX_EACH (other, class->node->body) {
            if (count == room || other->kind != AST_FunctionDef || other == method ||
                strcmp(other->name, "__init__") == 0 || syntax_list_has(other->body, HAS_YIELD) ||
                settles_without_asking(other) != wants_hasty)
                continue;
            bool wakes = does_to_left(class, other, &left, settles) ||
                         wakes_through_helper(class, other, &left);
            if (wakes || (left.has_tasks && does_to_left(class, other, &left, cancels) &&
                          !comes_to_do(class, other, call_makes_task, 1)))
                found[count++] = (Companion){other, wakes};
        }
    return count;
}

// As `release_read` does for `acquire_read`, and `__aexit__` for `__aenter__`.
static bool gives_back_for(const char *release, const char *take) {
    if (strcmp(take, "__aenter__") == 0)
        return strcmp(release, "__aexit__") == 0;
    return g_str_has_prefix(take, "acquire") && g_str_has_prefix(release, "release") &&
           strcmp(release + strlen("release"), take + strlen("acquire")) == 0;
}

const Syntax *find_release(const Scope *scope, const Syntax *method) {
    SYNTAX_EACH (other, scope->kind == SCOPE_CLASS ? scope->node->body : NULL)
        if (other->kind == AST_FunctionDef && gives_back_for(other->name, method->name))
            return other;
    return NULL;
}

static bool returns_variable(const Syntax *function, const char *name) {
    SYNTAX_WITHIN (node, function)
        if (node->kind == AST_Return && syntax_is_named(node->value, AST_Name, name))
            return true;
    return false;
}

bool hands_out_future(const Syntax *function) {
    SYNTAX_WITHIN (node, function)
        if (node->kind == AST_Return
                ? (is_decorated(function, "property") ? is_future_field
                                                      : is_future_name)(node->value)
                : node->kind == AST_Assign && call_makes_future(node->value) &&
                      node->target->kind == AST_Name &&
                      returns_variable(function, node->target->name))
            return true;
    return false;
}

static bool names_own_attribute(const Syntax *test, const char *self) {
    SYNTAX_WITHIN (node, test)
        if (is_own_attribute(node, self))
            return true;
    return false;
}

static bool forgets_waiter(const Syntax *node) {
    return node->kind == AST_Assign && is_own_attribute(node->target, "self") &&
           syntax_is(node->value, AST_NoneValue) && name_has_word(node->target->name, "waiter");
}

bool keeps_one_future(const Scope *class, const Syntax *method) {
    if (class->kind == SCOPE_CLASS && comes_to_do(class, method, forgets_waiter, 1))
        return true;
    SYNTAX_EACH (statement, method->body) {
        if (statement->kind == AST_Assign && call_makes_future(statement->value) &&
            is_own_attribute(statement->target, first_parameter(method)))
            return true;
        if (statement->kind == AST_If && syntax_has(statement, HAS_AWAIT) &&
            names_own_attribute(statement->test, first_parameter(method)))
            return false;
    }
    return false;
}

bool fills_what_is_shared(const Syntax *function) {
    SYNTAX_WITHIN (node, function) {
        const Syntax *table = node->is_stored && node->kind == AST_Subscript ? node->value : NULL;
        while (syntax_is(table, AST_Attribute))
            table = table->value;
        if (syntax_is(table, AST_Name) && !assigns_variable(function, table->name))
            return true;
    }
    return false;
}

bool answers_for_link(const Syntax *function) {
    SYNTAX_WITHIN (attempt, function) {
        bool sends = false;
        bool closes = false;
        if (attempt->kind != AST_Try)
            continue;
        SYNTAX_WITHIN (node, attempt) {
            sends |= is_call_of(node, "send") || is_call_of(node, "write");
            closes |= is_call_of(node, "close") || is_call_of(node, "abort");
        }
        if (sends && closes)
            return true;
    }
    return false;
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

uint32_t find_hosts(const Scope *scope, const Syntax *method, const Syntax **found, uint32_t room) {
    uint32_t count = 0;
    if (scope->kind == SCOPE_CLASS && comes_to_do(scope, method, cancels, 1))
        SYNTAX_EACH (other, scope->node->body)
            if (count < room && syntax_is_coroutine(other) && other != method &&
                comes_to(scope, other, method, CALLS_FOLLOWED))
                found[count++] = other;
    return count;
}
