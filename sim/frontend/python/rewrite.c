#include "frontend/python/rewrite.h"

static bool mangle(Syntax *name, const char *class_name) {
    const char *text = cJSON_GetStringValue(name);
    if (!text || !g_str_has_prefix(text, "__") || g_str_has_suffix(text, "__"))
        return false;
    g_autofree char *mangled = g_strconcat("_", class_name, text, NULL);
    return cJSON_SetValuestring(name, mangled) != NULL;
}

static bool mangle_within(Syntax *node, const char *class_name) {
    static const char *const fields[] = {"id", "attr", "name", "arg", NULL};
    SyntaxKind kind = syntax_kind(node);
    const Syntax *members = kind == AST_ClassDef ? syntax_field(node, "body") : NULL;
    const char *own_name = members ? syntax_text(node, "name") : "";
    bool holds_names = *class_name && kind != AST_keyword && kind != AST_alias;
    bool any = false;
    if (holds_names && syntax_is_function(node))
        cJSON_AddStringToObject(node, "written_name", syntax_text(node, "name"));
    for (Syntax *child = node->child; child; child = child->next)
        if (child->child)
            any |= mangle_within(child,
                                 child == members ? own_name + strspn(own_name, "_") : class_name);
    for (Syntax *child = node->child; child && holds_names; child = child->next)
        if (cJSON_IsString(child) && (!child->string || g_strv_contains(fields, child->string)))
            any |= mangle(child, class_name);
    return any;
}

// A new statement, at the place of another.
static Syntax *test_for_micropython(const Syntax *statement) {
    Syntax *test =
        cJSON_Parse("{\"_\": \"If\", \"body\": [], \"orelse\": [], \"test\": {\"_\": \"Compare\", "
                    "\"ops\": [\"Eq\"], \"comparators\": [{\"_\": \"Constant\", "
                    "\"type\": \"str\", \"value\": \"micropython\"}]}}");
    syntax_prepare(test);
    cJSON_AddItemToObject(syntax_field(test, "test"), "left",
                          syntax_from_dotted("sys.implementation.name"));
    cJSON_AddItemToObject(test, "at", cJSON_Duplicate(syntax_field(statement, "at"), true));
    return test;
}

bool rewrite_private_names(Syntax *tree, PrivateNames treatment) {
    if (treatment != PRIVATE_NAMES_BY_RUNTIME)
        return treatment == PRIVATE_NAMES_MANGLED && mangle_within(tree, "");
    bool any = false;
    for (Syntax *child = tree->child; child; child = child->next) {
        if (syntax_kind(child) != AST_ClassDef || !cJSON_IsArray(tree)) {
            any |= rewrite_private_names(child, treatment);
            continue;
        }
        Syntax *mangled = cJSON_Duplicate(child, true);
        if (!mangle_within(mangled, "")) {
            cJSON_Delete(mangled);
            continue;
        }
        Syntax *both = test_for_micropython(child);
        cJSON_AddItemToArray(syntax_field(both, "body"), cJSON_Duplicate(child, true));
        cJSON_AddItemToArray(syntax_field(both, "orelse"), mangled);
        cJSON_ReplaceItemViaPointer(tree, child, both);
        child = both;
        any = true;
    }
    return any;
}

// The call of `run` that is all that a `with ...Runner() as name:` does, or NULL.
static Syntax *only_run_of(const Syntax *with, bool is_imported) {
    const Syntax *item = syntax_first(with, "items");
    const Syntax *class = syntax_field(syntax_field(item, "context_expr"), "func");
    Syntax *call = syntax_field(syntax_first(with, "body"), "value");
    const Syntax *callee = syntax_field(call, "func");
    const char *name = syntax_text(syntax_field(item, "optional_vars"), "id");
    bool is_runner =
        strcmp(syntax_last_name(class), "Runner") == 0 &&
        (syntax_kind(class) == AST_Name ? is_imported
                                        : syntax_is(syntax_field(class, "value"), "id", "asyncio"));
    bool runs_once = syntax_count(with, "items") == 1 && syntax_count(with, "body") == 1 && *name &&
                     syntax_is(callee, "attr", "run") &&
                     syntax_is(syntax_field(callee, "value"), "id", name) &&
                     !syntax_first(call, "keywords");
    return syntax_kind(with) == AST_With && is_runner && runs_once ? call : NULL;
}

static void rewrite_runners_within(Syntax *node, bool *is_imported) {
    if (syntax_kind(node) == AST_ImportFrom && syntax_is(node, "module", "asyncio"))
        SYNTAX_EACH (alias, node, "names")
            *is_imported |= syntax_is(alias, "name", "Runner");
    for (Syntax *child = node->child; child; child = child->next) {
        Syntax *call = cJSON_IsArray(node) ? only_run_of(child, *is_imported) : NULL;
        if (!call) {
            rewrite_runners_within(child, is_imported);
            continue;
        }
        Syntax *making = syntax_field(syntax_first(child, "items"), "context_expr");
        cJSON_ReplaceItemInObjectCaseSensitive(syntax_field(call, "func"), "value",
                                               cJSON_Duplicate(syntax_field(making, "func"), true));
        if (syntax_first(making, "keywords") && syntax_field(call, "keywords"))
            cJSON_ReplaceItemInObjectCaseSensitive(
                call, "keywords", cJSON_Duplicate(syntax_field(making, "keywords"), true));
        Syntax *statement = cJSON_Duplicate(syntax_first(child, "body"), true);
        cJSON_ReplaceItemViaPointer(node, child, statement);
        child = statement;
    }
}

void rewrite_runners(Syntax *tree) {
    rewrite_runners_within(tree, &(bool){false});
}
