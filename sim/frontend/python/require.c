// Which runtimes can run the program. It is left out of those on which it could only fail.
#include "frontend/python/directives.h"
#include "frontend/python/forms.h"
#include "frontend/python/reach.h"

static bool narrow(Place place, const Syntax *node, RuntimeSet runtimes, const char *feature) {
    Importer *importer = place.importer;
    RuntimeSet able = ON_ALL & (runtimes | ~place.live);
    if (!(importer->supported & able))
        return false;
    if (!(importer->supported & ~able))
        return true;
    importer->supported &= able;
    cJSON *step = form_with_name(form_new("requires", form_runtimes(able)), "feature", feature);
    form_push(importer->requirements,
              form_with_name(step, "source", source_file_site(importer, place_file(place), node)));
    return true;
}

void require_runtimes(Place place, const Syntax *node, RuntimeSet runtimes, const char *feature) {
    if (!place_file(place)->built_in && !narrow(place, node, runtimes, feature) &&
        place.scope->module->whole)
        import_warn(place.importer, place_file(place), node,
                    "no runtime has both %s and the rest of this program", feature);
}

static bool has_item(const Syntax *node, const char *field, SyntaxKind kind) {
    SYNTAX_EACH (item, node, field)
        if (syntax_kind(item) == kind)
            return true;
    return false;
}

static void require_for_call(Place place, const Syntax *call) {
    static const char *const only_cpython[][2] = {
        {"asyncio.create_task", "name"}, {"asyncio.create_task", "context"},
        {"asyncio.sleep", "result"},     {"asyncio.sleep", "delay"},
        {"asyncio.run", "debug"},        {"asyncio.wait_for", "fut"},
    };
    const Syntax *callee = syntax_field(call, "func");
    const char *name = outside_name_of(place, callee);
    for (size_t i = 0; i < G_N_ELEMENTS(only_cpython); i++)
        if (strcmp(name, only_cpython[i][0]) == 0 && syntax_keyword(call, only_cpython[i][1]))
            require_runtimes(place, call, ON_CPYTHON,
                             importer_text(place.importer, "%s(%s=...)", name, only_cpython[i][1]));
    if (strcmp(name, "asyncio.sleep") == 0 && syntax_count(call, "args") > 1)
        require_runtimes(place, call, ON_CPYTHON, "a result for asyncio.sleep");
    if (syntax_keyword(call, "eager_start"))
        require_runtimes(place, call, SINCE_3_14, "eager_start=");
    if (syntax_is(callee, "attr", "create_task") && syntax_keyword(call, "name"))
        require_runtimes(place, call, ON_CPYTHON, "create_task(name=...)");
}

// The syntax that MicroPython cannot compile, or NULL.
static const char *cpython_syntax(const Syntax *node) {
    switch (syntax_kind(node)) {
    case AST_Match:
        return "match";
    case AST_List:
    case AST_Tuple:
    case AST_Set:
        return has_item(node, "elts", AST_Starred) && !syntax_is(node, "ctx", "Store")
                   ? "* in a list, tuple or set"
                   : NULL;
    case AST_Dict:
        return has_item(node, "keys", AST_OTHER) ? "** in a dict" : NULL;
    case AST_AsyncFunctionDef:
        return syntax_contains(syntax_field(node, "body"), AST_Yield) ? "an asynchronous generator"
                                                                      : NULL;
    default:
        SYNTAX_EACH (generator, node, "generators")
            if (syntax_integer(generator, "is_async"))
                return "async for in a comprehension";
        return syntax_first(node, "posonlyargs") ? "a positional-only parameter" : NULL;
    }
}

void require_for_node(Place place, const Syntax *node) {
    const char *feature = cpython_syntax(node);
    if (feature)
        require_runtimes(place, syntax_line(node) ? node : syntax_first(node, "posonlyargs"),
                         ON_CPYTHON, feature);
    else if (syntax_kind(node) == AST_TryStar)
        require_runtimes(place, node, SINCE_3_11, "except*");
    else if (syntax_kind(node) == AST_Call)
        require_for_call(place, node);
}

static const char *module_of(Place place, const Syntax *statement, const Syntax *alias) {
    return syntax_kind(statement) == AST_ImportFrom
               ? module_imported_from(place.scope->module, statement)
               : syntax_text(alias, "name");
}

static void require_alias(Place place, const Syntax *statement, const Syntax *alias) {
    const char *module = module_of(place, statement, alias);
    RuntimeSet runtimes = import_runtimes(place.scope->module, statement, alias);
    bool is_module = runtimes == name_module_runtimes(module);
    require_runtimes(
        place, statement, runtimes,
        is_module ? module
                  : importer_text(place.importer, "%s.%s", module, syntax_text(alias, "name")));
}

void require_for_import(Place place, Syntax *statement) {
    if (place_file(place)->built_in)
        return;
    SYNTAX_EACH (alias, statement, "names") {
        const char *module = module_of(place, statement, alias);
        if (import_is_absent(place.scope->module, statement, alias))
            import_assume(place, statement, "the optional module %s is not installed", module);
        if (syntax_has(statement, FACT_GUARDS_IMPORT))
            continue;
        if (name_module_runtimes(module) != ON_CPYTHON || module_exists(place.importer, module))
            require_alias(place, statement, alias);
        else
            g_array_append_vals(place.importer->reach->preferences,
                                &(Preference){place, statement, module}, 1);
    }
}

// A board may have `logging` or `typing` installed, if the program or its user says that it is one.
void require_preferences(Importer *importer) {
    const GArray *settings = importer->directives->settings;
    for (guint i = 0; i < settings->len; i++)
        if (strcmp(g_array_index(settings, Setting, i).key, "runtimes") == 0)
            return;
    const GArray *imports = importer->reach->preferences;
    for (guint i = 0; i < imports->len; i++) {
        Preference import = g_array_index(imports, Preference, i);
        narrow(import.place, import.statement, ON_CPYTHON, import.module);
    }
}
