// Functions that may trip over a cancel in a task that some other function waits for.
#include "base/wording.h"
#include "frontend/python/open/recipes.h"
#include "program/verbs.h"

static const Syntax *receiver_of(const Syntax *node, const char *methods) {
    const Syntax *callee = syntax_callee(node);
    return syntax_is(callee, AST_Attribute) && lists_word(methods, callee->name) ? callee->value
                                                                                 : NULL;
}

static bool calls_on(const Syntax *function, const char *variable, const char *methods) {
    SYNTAX_WITHIN (node, function)
        if (syntax_is_named(receiver_of(node, methods), AST_Name, variable))
            return true;
    return false;
}

// A future that only stands for a reply may have nobody to cancel it.
static bool is_added_to_task(const Module *module, const Syntax *callback) {
    SYNTAX_WITHIN (adder, module->file->tree) {
        if (adder->kind != AST_FunctionDef ||
            !is_given_to(module, adder, callback, "add_done_callback"))
            continue;
        SYNTAX_WITHIN (node, adder)
            if (call_makes_task(node) || receiver_of(node, "cancel run_coroutine_threadsafe"))
                return true;
    }
    return false;
}

const char *task_asked_unguarded(const Module *module, const Syntax *function) {
    SYNTAX_EACH (parameter, function->is_async ? NULL : function->items)
        if (calls_on(function, parameter->name, "exception result") &&
            !calls_on(function, parameter->name, "cancelled") &&
            (is_added_to_task(module, function) ||
             (name_has_word(function->name, "callback done") &&
              name_has_word(parameter->name, "task"))))
            return parameter->name;
    return NULL;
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
