// Which functions are called when a task is done.
#include "base/wording.h"
#include "frontend/python/open/recipes.h"
#include "program/verbs.h"

// `on_done(task)` is one even where another module registers it.
static bool reads_as_done_callback(const Module *module, const Syntax *function,
                                   const Syntax *parameter) {
    const Syntax *type = parameter->annotation;
    type = syntax_is(type, AST_Subscript) ? type->value : type;
    return (lists_word("Future Task", syntax_last_name(type)) ||
            name_has_word(parameter->name, "task")) &&
           (name_has_word(function->name, "callback cb done on") ||
            (!function->is_async && is_given_to(module, function, "") &&
             !calls_function(module->file->tree, function)));
}

static bool registers(const Syntax *registrar, const Syntax *callback) {
    SYNTAX_WITHIN (node, registrar) {
        if (is_call_of(node, "add_done_callback") && node->items &&
            mentions_name(node->items, callback->name))
            return true;
        SYNTAX_EACH (decorator, node == callback ? node->decorators : NULL)
            if (same_text(syntax_last_name(decorator), "add_done_callback"))
                return true;
    }
    return false;
}

static bool deals_in_tasks(const Syntax *function) {
    SYNTAX_WITHIN (node, function)
        if (syntax_is_reference(node) &&
            name_has_word(node->name, "task tasks cancel coroutine ensure gather spawn"))
            return true;
    return false;
}

bool hears_of_task(const Module *module, const Syntax *function, const Syntax *parameter) {
    if (!registers(module->file->tree, function))
        return reads_as_done_callback(module, function, parameter);
    SYNTAX_WITHIN (registrar, module->file->tree)
        if (registrar->kind == AST_FunctionDef && registers(registrar, function) &&
            deals_in_tasks(registrar))
            return true;
    return false;
}
