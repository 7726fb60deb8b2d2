// Parts of Python's library that the machine lacks are written in the Python that it has, in
// sim/stdlib. They are never run by Python. They are imported as the user's own modules are, and
// so only what a program uses becomes part of its scenario.
//
// A value in them may be unknown, and so may the answer to any question about it. They write
// `... is True` where that must not become a choice for the search.
#include "frontend/python/importer.h"

static Module *module_of(Importer *importer, const ModelFile *file) {
    Module *module = g_hash_table_lookup(importer->modules, file->module);
    if (module || !importer->reads_files)
        return module;
    Syntax *dump = parse_python(importer, "<models>", "text", file->text);
    if (!dump)
        return NULL;
    module = module_new(importer, file->module, "<models>", dump);
    module->file->built_in = true;
    module->keeps_methods = true;
    liveness_analyse(module->scope);
    return module;
}

Module *model_module(Importer *importer, const char *name) {
    for (const ModelFile *file = model_files; file->module; file++)
        if (strcmp(file->module, name) == 0)
            return module_of(importer, file);
    return NULL;
}

Variable *model_named(Importer *importer, const char *dotted) {
    const char *member = strrchr(dotted, '.');
    const Module *module = model_module(
        importer, importer_text(importer, MODELS_PACKAGE "%.*s", (int)(member - dotted), dotted));
    return module ? scope_own(module->scope, member + 1) : NULL;
}

GPtrArray *models_in_use(Importer *importer) {
    GPtrArray *modules = importer_list(importer);
    for (const ModelFile *file = model_files; file->module; file++)
        if (g_hash_table_lookup(importer->modules, file->module))
            g_ptr_array_add(modules, g_hash_table_lookup(importer->modules, file->module));
    return modules;
}
