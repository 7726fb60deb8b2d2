// Definitions that are left out until the program names them.
#include "frontend/python/class_traits.h"
#include "frontend/python/reach.h"

void reach_all_methods(Module *module) {
    if (module->keeps_methods)
        return;
    module->keeps_methods = true;
    LIST_EACH (Found, method, module->waiting_methods)
        list_add(module->importer, &module->importer->reach->work, method);
}

// Whether it calls the user's own code or asyncio, as making a task or filling a registry does.
static bool calls_known_code(Env env, const Syntax *node, bool is_called) {
    Meaning meaning = meaning_of(env, is_called ? node : NULL);
    if (meaning.kind == MEANS_OUTSIDE)
        return g_str_has_prefix(meaning.name, "asyncio.") || same_text(meaning.name, "print");
    if (meaning.kind == MEANS_VARIABLE)
        return true;
    if (!node || (!is_called && !syntax_has(node, HAS_CALL)))
        return false;
    SYNTAX_CHILDREN (child, node)
        if (calls_known_code(env, child,
                             child == node->value && (is_called || node->kind == AST_Call)))
            return true;
    return false;
}

static bool any_calls_known_code(Env env, const Syntax *list, bool are_called) {
    SYNTAX_EACH (node, list)
        if (node->kind != AST_FunctionDef && calls_known_code(env, node, are_called))
            return true;
    return false;
}

static bool body_calls_known_code(Env env, const Syntax *node) {
    return any_calls_known_code(env_in(env, scope_opened_by(env.scope, node)), node->body, false);
}

// An unknown decorator may call what it is handed, as a framework calls its handlers.
static bool has_effects_of_its_own(Env env, const Syntax *definition) {
    if (definition->kind == AST_ClassDef &&
        (class_is_watched(env, definition) || body_calls_known_code(env, definition)))
        return true;
    SYNTAX_EACH (decorator, definition->kind == AST_FunctionDef ? definition->decorators : NULL)
        if (meaning_is(meaning_of(env, syntax_callee(decorator) ? decorator->value : decorator),
                       TREAT_UNKNOWN))
            return true;
    return any_calls_known_code(env, definition->decorators, true) ||
           (definition->kind == AST_FunctionDef &&
            any_calls_known_code(env, definition->items, false));
}

bool waits_to_be_named(Env env, const Syntax *statement) {
    const Module *module = env.scope->module;
    // What a library registers with a generic function has no name that anything would use.
    const Syntax *decorator = statement->decorators;
    if (statement->kind == AST_FunctionDef && !env.importer->open &&
        same_text(syntax_last_name(syntax_callee(decorator) ? decorator->value : decorator),
                  "register"))
        return false;
    if (statement->kind == AST_ClassDef || statement->kind == AST_FunctionDef)
        return module->is_whole ? !has_effects_of_its_own(env, statement)
                                : module != env.importer->subject;
    if (statement->kind != AST_Assign || statement->target->kind != AST_Name ||
        statement->target->next)
        return false;
    return module == env.importer->main || module->is_whole
               ? is_type_only(env, statement->value) ||
                     (module != env.importer->main &&
                      !calls_known_code(env, statement->value, false))
               : true;
}

bool waits_to_be_called(Env env, const Syntax *method) {
    Reach *reach = env.importer->reach;
    Module *module = env.scope->module;
    const char *name = method->name;
    if (method->kind != AST_FunctionDef)
        return false;
    // A __del__ that only warns, or is open code's, is left out.
    if (same_text(name, "__del__") &&
        !(!module->is_forgiven && body_calls_known_code(env, method))) {
        import_assume(env, method, "__del__ is never called");
        return true;
    }
    if (is_decorated_with(env, method, "abc.abstractmethod")) {
        g_hash_table_add(reach->required_methods, (char *)name);
        return false;
    }
    if (g_str_has_suffix(name, "_") || module->keeps_methods || env.scope->keeps_methods ||
        g_hash_table_contains(reach->attributes, name) ||
        (module->is_whole && any_calls_known_code(env, method->decorators, true)))
        return false;
    found_add(&module->waiting_methods, env, method);
    list_add(env.importer, list_named(env.importer, reach->waiting, name),
             module->waiting_methods.at[module->waiting_methods.count - 1]);
    return true;
}
