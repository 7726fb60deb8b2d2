// Definitions that are left out until the program names them.
#include "frontend/python/class_traits.h"
#include "frontend/python/reach.h"

void reach_all_methods(Module *module) {
    Reach *reach = module->importer->reach;
    if (module->keeps_methods)
        return;
    module->keeps_methods = true;
    GHashTableIter names;
    gpointer list = NULL;
    g_hash_table_iter_init(&names, reach->waiting);
    while (g_hash_table_iter_next(&names, NULL, &list))
        for (guint i = 0; i < ((GArray *)list)->len; i++)
            if (g_array_index((GArray *)list, Found, i).place.scope->module == module)
                g_array_append_val(reach->work, g_array_index((GArray *)list, Found, i));
}

// Whether it calls the user's own code or asyncio, as making a task or filling a registry does.
static bool calls_known_code(Place place, const Syntax *node, bool is_called) {
    Meaning meaning = is_called ? meaning_of(place, node) : (Meaning){.kind = MEANS_NOTHING};
    if (meaning.kind == MEANS_OUTSIDE)
        return g_str_has_prefix(meaning.name, "asyncio.") || strcmp(meaning.name, "print") == 0;
    if (meaning.kind == MEANS_VARIABLE)
        return true;
    if (!node || syntax_kind(node) == AST_Lambda)
        return false;
    for (const Syntax *child = node->child; child; child = child->next) {
        bool is_callee = child == syntax_field(node, "func") ||
                         (is_called && child == syntax_field(node, "value"));
        if (child->child && calls_known_code(place, child, is_callee))
            return true;
    }
    return false;
}

static bool has_known_decorator(Place place, const Syntax *statement) {
    SYNTAX_EACH (decorator, statement, "decorator_list")
        if (calls_known_code(place, decorator, true))
            return true;
    return false;
}

static bool body_calls_known_code(Place place, Syntax *node) {
    Place inside = place_in(place, scope_opened_by(place.scope, node));
    SYNTAX_EACH (statement, node, "body")
        if (!syntax_is_function(statement) && calls_known_code(inside, statement, false))
            return true;
    return false;
}

bool waits_to_be_named(Place place, Syntax *statement) {
    const Module *module = place.scope->module;
    SyntaxKind kind = syntax_kind(statement);
    if (kind == AST_ClassDef && module->whole &&
        (class_is_watched(place, statement) || body_calls_known_code(place, statement)))
        return false;
    if (kind == AST_ClassDef || syntax_is_function(statement))
        return !module->whole || !(has_known_decorator(place, statement) ||
                                   calls_known_code(place, syntax_field(statement, "args"), false));
    const Syntax *target =
        kind == AST_Assign ? syntax_first(statement, "targets") : syntax_field(statement, "target");
    if ((kind != AST_Assign && kind != AST_AnnAssign) || syntax_kind(target) != AST_Name ||
        syntax_count(statement, "targets") > 1)
        return false;
    const Syntax *value = syntax_field(statement, "value");
    return is_type_only(place, value) ||
           (module != place.importer->main &&
            !(module->whole && calls_known_code(place, value, false)));
}

bool waits_to_be_called(Place place, Syntax *method) {
    Reach *reach = place.importer->reach;
    const Module *module = place.scope->module;
    const char *name = syntax_text(method, "name");
    if (!syntax_is_function(method))
        return false;
    // The machine refuses a __del__ that is kept. One that only warns, or is a library's, is not.
    if (strcmp(name, "__del__") == 0 && !(module->whole && body_calls_known_code(place, method))) {
        import_assume(place, method, "__del__ is never called");
        return true;
    }
    if (is_decorated_with(place, method, "abc.abstractmethod")) {
        g_hash_table_add(reach->required_methods, (char *)name);
        return false;
    }
    if (g_str_has_suffix(name, "__") || module->keeps_methods ||
        g_hash_table_contains(reach->attributes, name) ||
        (module->whole && has_known_decorator(place, method)))
        return false;
    if (!g_hash_table_contains(reach->waiting, name))
        g_hash_table_insert(reach->waiting, (char *)name,
                            importer_array(place.importer, sizeof(Found)));
    g_array_append_vals(g_hash_table_lookup(reach->waiting, name), &(Found){place, method}, 1);
    return true;
}
