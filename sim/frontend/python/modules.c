// Finds the user's modules as Python would, and reads them only when they are asked for.
#include "frontend/python/directives.h"
#include "frontend/python/names.h"

#include <errno.h>
#include <glib/gstdio.h>

enum {
    SCENARIO_BYTES_PER_SOURCE_BYTE = 8
};

static const char *path_in(Importer *importer, const char *folder, const char *name) {
    return strcmp(folder, ".") == 0
               ? importer_text(importer, "%s", name)
               : importer_own(importer, g_build_filename(folder, name, NULL), g_free);
}

static const char *folder_of(Importer *importer, const char *path) {
    return importer_own(importer, g_path_get_dirname(path), g_free);
}

static bool is_package(Importer *importer, const char *folder) {
    return g_file_test(path_in(importer, folder, "__init__.py"), G_FILE_TEST_IS_REGULAR);
}

static const char *parent_name(Importer *importer, const char *name) {
    const char *dot = strrchr(name, '.');
    return importer_text(importer, "%.*s", dot ? (int)(dot - name) : 0, name);
}

// A script inside a package may import it absolutely or relatively, as under `python -m`.
static void place_main(Importer *importer, Module *main) {
    const char *folder = folder_of(importer, main->file->path);
    g_ptr_array_add(importer->roots, (char *)folder);
    g_ptr_array_add(importer->roots, (char *)path_in(importer, folder, "lib"));
    const char *root = importer_own(importer, g_canonicalize_filename(folder, NULL), g_free);
    while (strlen(root) > 1 && is_package(importer, root)) {
        g_autofree char *name = g_path_get_basename(root);
        main->package =
            importer_text(importer, "%s%s%s", name, *main->package ? "." : "", main->package);
        root = folder_of(importer, root);
    }
    if (*main->package)
        g_ptr_array_add(importer->roots, (char *)root);
    const char *listed = g_getenv("PYTHONPATH");
    g_auto(GStrv) folders = g_strsplit(listed ? listed : "", ":", 0);
    for (char **more = folders; *more; more++)
        g_ptr_array_add(importer->roots, (char *)importer_text(importer, "%s", *more));
}

Module *module_new(Importer *importer, const char *name, const char *path, Syntax *dump) {
    Module *module = importer_allocate(importer, sizeof *module);
    bool opens_package = importer->main && g_str_has_suffix(path, "__init__.py");
    syntax_prepare(dump);
    rewrite_runners(dump);
    if (!g_str_has_prefix(name, MODELS_PACKAGE))
        importer->has_private_names |= rewrite_private_names(dump, importer->private_names);
    *module = (Module){
        .importer = importer,
        .name = name,
        .package = opens_package ? name : parent_name(importer, name),
        .folder = opens_package ? folder_of(importer, path) : NULL,
        .file = source_file_new(importer, path, syntax_text(dump, "text")),
        .dump = dump,
        .stars = importer_array(importer, sizeof(Definition)),
        .whole = !opens_package && !strchr(name, '.'),
    };
    g_hash_table_insert(importer->modules, (char *)name, module);
    g_ptr_array_add(importer->parsed, module);
    if (!importer->main) {
        importer->main = module;
        if (importer->reads_files)
            place_main(importer, module);
    }
    directives_read(module);
    scope_collect_module(module);
    return module;
}

static Syntax *parse_file(Importer *importer, const char *path, const char *mode) {
    GStatBuf status;
    const char *fault =
        g_stat(path, &status) != 0 ? g_strerror(errno)
        : !S_ISREG(status.st_mode) ? "it is not a file"
        : (uint64_t)status.st_size > importer->max_source_bytes
            ? "it is larger than an eighth of the limit on a file's size (--max-file-size)"
            : NULL;
    if (fault && !importer->error)
        importer->error = diagnostic_new(path, 0, 0, (Chars){"", 0},
                                         importer_text(importer, "cannot read it: %s", fault));
    return parse_python(importer, path, mode, "");
}

Module *module_read_main(Importer *importer, const char *path, uint64_t file_bytes) {
    importer->max_source_bytes = file_bytes / SCENARIO_BYTES_PER_SOURCE_BYTE;
    importer->reads_files = true;
    Syntax *dump = parse_file(importer, path, "script");
    return dump ? module_new(importer, "__main__", path, dump) : NULL;
}

// A model stands in for an installed package, but not for the one that is being checked.
static bool is_replaced_by_model(Importer *importer, const char *name) {
    size_t length = strcspn(name, ".");
    const char *own = importer->main->package;
    return name_is_modelled_module(name) &&
           (strcspn(own, ".") != length || strncmp(own, name, length) != 0);
}

// The module's file, or for a package that has none its folder.
static const char *find_module(Importer *importer, const char *name) {
    if (!importer->reads_files || !*name || strchr(name, '/') || name_is_reserved_module(name))
        return NULL;
    g_autofree char *relative = g_strdelimit(g_strdup(name), ".", '/');
    if (is_replaced_by_model(importer, name)) {
        const char *stub =
            path_in(importer, importer->roots->pdata[0], importer_text(importer, "%s.py", name));
        return g_file_test(stub, G_FILE_TEST_IS_REGULAR) ? stub : NULL;
    }
    const char *bare_folder = NULL;
    for (guint i = 0; i < importer->roots->len; i++) {
        const char *stem = path_in(importer, importer->roots->pdata[i], relative);
        if (is_package(importer, stem))
            return path_in(importer, stem, "__init__.py");
        const char *file = importer_text(importer, "%s.py", stem);
        if (g_file_test(file, G_FILE_TEST_IS_REGULAR))
            return file;
        if (!bare_folder && g_file_test(stem, G_FILE_TEST_IS_DIR) && !name_is_listed_module(name))
            bare_folder = stem;
    }
    return bare_folder;
}

bool module_exists(Importer *importer, const char *name) {
    gpointer module = NULL;
    if (g_hash_table_lookup_extended(importer->modules, name, NULL, &module))
        return module != NULL;
    if (model_module(importer, name) || find_module(importer, name))
        return true;
    g_hash_table_insert(importer->modules, (char *)importer_text(importer, "%s", name), NULL);
    return false;
}

Module *module_named(Importer *importer, const char *name) {
    if (!module_exists(importer, name))
        return NULL;
    Module *module = g_hash_table_lookup(importer->modules, name);
    const char *path = module ? NULL : find_module(importer, name);
    if (!path)
        return module;
    bool is_bare = g_file_test(path, G_FILE_TEST_IS_DIR);
    Syntax *dump =
        is_bare ? importer_tree(importer, cJSON_CreateObject()) : parse_file(importer, path, "");
    if (!dump)
        return NULL;
    module = module_new(importer, importer_text(importer, "%s", name),
                        is_bare ? path_in(importer, path, "__init__.py") : path, dump);
    liveness_analyse(module->scope);
    return module;
}

const char *module_imported_from(const Module *module, const Syntax *statement) {
    Importer *importer = module->importer;
    const char *name = syntax_text(statement, "module");
    int level = syntax_integer(statement, "level");
    if (level <= 0)
        return name;
    const char *package = module->package;
    while (--level > 0 && *package)
        package = parent_name(importer, package);
    return importer_text(importer, "%s%s%s", package, *package && *name ? "." : "", name);
}
