// Imports. The names that they bind are followed before the run, so what is left for it is to run
// each module's top level once.
#include "frontend/python/translate.h"

static const char *function_of(Writer writer, const Module *module) {
    return TEXT(writer, "<import %s>", module->name);
}

cJSON *step_importing(Writer writer, const Module *module) {
    return module && module->reached ? form_named("apply", function_of(writer, module)) : NULL;
}

// Importing a.b.c imports a and a.b first.
static void add_imports(Writer writer, const Syntax *node, const char *name, GHashTable *done,
                        cJSON *steps) {
    for (size_t end = 1; end <= strlen(name); end++) {
        if (name[end] && name[end] != '.')
            continue;
        Module *module = g_hash_table_lookup(writer.place.importer->modules,
                                             TEXT(writer, "%.*s", (int)end, name));
        if (module && module->reached && module != writer.place.importer->main &&
            g_hash_table_add(done, module))
            add_step(writer, node, step_importing(writer, module), steps);
    }
}

// A name that is also bound in other ways is a variable, which the import assigns.
static void add_binding(Writer writer, Syntax *node, Syntax *alias, cJSON *steps) {
    const char *name = syntax_text(alias, syntax_field(alias, "asname") ? "asname" : "name");
    Variable *variable =
        variable_named(writer, TEXT(writer, "%.*s", (int)strcspn(name, "."), name));
    Writer here = writer_on(writer, !variable                              ? 0
                                    : variable->scope->kind == SCOPE_CLASS ? ON_ALL
                                                                           : variable->needed);
    here.place.live &= syntax_live(alias);
    if (!here.place.live)
        return;
    Definition definition = {writer.place.scope, node, alias, NULL, false};
    cJSON *value = translate_meanings(here, alias, meanings_of_import(here.place, &definition));
    cJSON *step = form_let(translate_store(writer, variable), value);
    add_step(writer, node,
             here.place.live == writer.place.live
                 ? step
                 : form_if(form_runs_on(here.place.live), FORM_LIST(step), NULL),
             steps);
}

static void add_failure(Writer writer, const Syntax *node, const char *module, RuntimeSet failing,
                        cJSON *steps) {
    cJSON *error = form_builtin_call(
        "ImportError", FORM_LIST(form_string(TEXT(writer, "cannot import from '%s'", module))));
    add_step(writer, node,
             form_if(form_runs_on(failing), FORM_LIST(form_new("raise", error)), NULL), steps);
}

void translate_import(Writer writer, Syntax *node, cJSON *steps) {
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    bool is_from = syntax_kind(node) == AST_ImportFrom;
    SYNTAX_EACH (alias, node, "names") {
        const char *name = syntax_text(alias, "name");
        const char *module =
            is_from ? module_imported_from(writer.place.scope->module, node) : name;
        if (writer.place.live & ~syntax_live(alias))
            add_failure(writer, node, module, writer.place.live & ~syntax_live(alias), steps);
        add_imports(writer, node,
                    is_from ? TEXT(writer, "%s%s%s", module, *module ? "." : "", name) : name, done,
                    steps);
        add_binding(writer, node, alias, steps);
    }
}

// A package that loads its members lazily has no import statement for them.
static void add_lazy_members(Writer writer, const Module *package, cJSON *steps) {
    const GPtrArray *modules = writer.place.importer->parsed;
    for (guint i = 0; i < modules->len; i++) {
        const Module *module = modules->pdata[i];
        if (module != package && strcmp(module->package, package->name) == 0)
            form_push(steps, step_importing(writer, module));
    }
}

void translate_module(Writer writer, Module *module) {
    const char *begun = TEXT(writer, "<imported %s>", module->name);
    Body body = body_new(NULL, function_of(writer, module));
    writer = writer_in(writer, module->scope);
    writer.body = &body;
    form_push(writer.translation->prelude,
              form_let(cJSON_CreateString(begun), cJSON_CreateFalse()));
    form_push(body.globals, cJSON_CreateString(begun));
    cJSON *steps =
        FORM_LIST(form_if(form_variable(begun), FORM_LIST(cJSON_CreateString("return")), NULL),
                  form_let(cJSON_CreateString(begun), cJSON_CreateTrue()));
    translate_statements(writer, module->scope->node, "body", steps);
    if (module->folder && scope_own(module->scope, "__getattr__"))
        add_lazy_members(writer, module, steps);
    cJSON *function =
        module->first_use ? form_named("source", module->first_use) : cJSON_CreateObject();
    form_with(writer.translation->functions, body.name, body_finish(body, function, steps));
}
