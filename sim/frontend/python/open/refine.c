// An unknown is taken for the real thing where its name says so.
#include "base/wording.h"
#include "frontend/python/open/open.h"
#include "frontend/python/open/recipes.h"
#include "program/verbs.h"

bool names_loop(const char *name) {
    return lists_word("loop _loop __loop event_loop _event_loop", name);
}

static bool awaits_wait(const Syntax *function) {
    SYNTAX_WITHIN (node, function)
        if (node->kind == AST_Await &&
            same_text(syntax_last_name(syntax_callee(node->value)), "wait"))
            return true;
    return false;
}

static bool makes_event(Env env, const Syntax *node) {
    return lists_word("Event create_event", syntax_last_name(syntax_callee(node))) &&
           !node->items && !g_str_has_prefix(outside_name_of(env, node->value), "asyncio.") &&
           syntax_is_coroutine(env.scope->node) && awaits_wait(env.scope->node);
}

static bool makes_lock(Env env, const Syntax *node) {
    return same_text(syntax_last_name(syntax_callee(node)), "Lock") &&
           same_text(outside_name_of(env, node->value), "asyncio.Lock");
}

// An attribute that is read from a variable other than `self`, and has such a word in its name.
static bool is_field(const Syntax *node, const char *words) {
    return syntax_is(node, AST_Attribute) && !node->is_stored && node->value->kind == AST_Name &&
           !lists_word("self cls asyncio", node->value->name) && name_has_word(node->name, words);
}

bool is_future_name(const Syntax *node) {
    return syntax_is(node, AST_Attribute) && name_has_word(node->name, "fut future waiter") &&
           !name_has_word(node->name, "create ensure wrap") &&
           g_ascii_islower(node->name[node->name[0] == '_']);
}

bool is_future_field(const Syntax *node) {
    return is_field(node, "fut future waiter") && is_future_name(node);
}

// The `work` of `job.NAME = create_task(self.work())` anywhere in the module, or NULL.
static const char *method_kept_in(const Module *module, const char *name) {
    SYNTAX_WITHIN (node, module->file->tree)
        if (node->kind == AST_Assign && syntax_is_named(node->target, AST_Attribute, name) &&
            call_makes_task(node->value) && is_own_attribute(node->value->items->value, "self"))
            return node->value->items->value->name;
    return NULL;
}

static bool is_async_timeout(Env env, const Syntax *node) {
    return syntax_is_reference(node) && same_text(node->name, "timeout") &&
           env.scope->module == env.importer->subject &&
           imports_library(env.scope->module, "async_timeout") &&
           same_text(outside_name_of(env, node), "async_timeout.timeout");
}

const Node *refine_receiver(Env env, Exposures exposures, const Node *method) {
    Builder *builder = builder_of(env);
    if (!exposures || method->kind != NODE_ATTRIBUTE)
        return method;
    Node *refined = node_new(builder, NODE_ATTRIBUTE);
    *refined = *method;
    refined->first =
        call_maker(env, "as_request",
                   NODES(builder, method->first, node_integer(builder, (int64_t)exposures)));
    return refined;
}

// `if BLOCKING: ... else:` at a top level, where only the second branch has coroutines.
static bool hides_coroutines(Env env, const Syntax *test) {
    const Syntax *choice = &test[-1];
    if (env.scope->kind != SCOPE_MODULE || choice->kind != AST_If || choice->test != test)
        return false;
    SYNTAX_EACH (statement, choice->body)
        if (has_open_entries(statement))
            return false;
    SYNTAX_EACH (statement, choice->orelse)
        if (has_open_entries(statement))
            return true;
    return false;
}

const Node *refine_unknown(Env env, const Syntax *node, const Node *value) {
    Builder *builder = builder_of(env);
    if (is_in_module(env.scope, node) && hides_coroutines(env, node))
        return call_maker(env, "as_false", NODES(builder, value));
    if (is_async_timeout(env, node))
        return lower_model(env, ANY_ASYNC_TIMEOUT);
    const char *method =
        is_field(node, "task") ? method_kept_in(env.scope->module, node->name) : NULL;
    if (method || is_future_field(node))
        return call_maker(
            env, method ? "as_task" : "as_future",
            NODES(builder, value, node_string(builder, method ? method : node->name)));
    const char *maker = makes_lock(env, node)                                   ? "known_lock"
                        : makes_event(env, node)                                ? "as_event"
                        : node->kind == AST_Attribute && names_loop(node->name) ? "as_loop"
                                                                                : NULL;
    return maker ? call_maker(env, maker, NODES(builder, value)) : value;
}
