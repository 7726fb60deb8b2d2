// Parts of Python's library that the machine lacks are written in the Python that it has, in
// python/models. They are never run by Python. They are imported as the user's own modules are, and
// so only what a program uses becomes part of its scenario.
//
// A value in them may be unknown, and so may the answer to any question about it. They write
// `... is True` where that must not become a choice for the search.
#include "base/embedded.h"
#include "frontend/python/importer.h"

// A file comes after those whose classes it inherits from.
#define MODEL_FILES(X)                                                                             \
    X(abstract)                                                                                    \
    X(containers)                                                                                  \
    X(copies)                                                                                      \
    X(enums)                                                                                       \
    X(functions) X(iterators) X(ordering) X(patterns) X(records) X(system) X(tuples) X(weak)

#define X(name) EMBEDDED(stdlib_##name##_py);
MODEL_FILES(X)
#undef X

typedef struct ModelFile {
    const char *module;
    const char *text;
} ModelFile;

static const ModelFile files[] = {
#define X(name) {MODELS_PACKAGE #name, embedded_stdlib_##name##_py},
    MODEL_FILES(X)
#undef X
};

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

Variable *model_named(Importer *importer, const char *dotted) {
    const char *member = strchr(dotted, '.');
    const char *name =
        importer_text(importer, MODELS_PACKAGE "%.*s", (int)(member - dotted), dotted);
    for (const ModelFile *file = files; file < files + G_N_ELEMENTS(files); file++) {
        const Module *module = strcmp(file->module, name) == 0 ? module_of(importer, file) : NULL;
        if (module)
            return scope_own(module->scope, member + 1);
    }
    return NULL;
}

GPtrArray *models_in_use(Importer *importer) {
    GPtrArray *modules = importer_list(importer);
    for (const ModelFile *file = files; file < files + G_N_ELEMENTS(files); file++)
        if (g_hash_table_lookup(importer->modules, file->module))
            g_ptr_array_add(modules, g_hash_table_lookup(importer->modules, file->module));
    return modules;
}
