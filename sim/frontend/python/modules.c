// Finds the user's modules as Python would, and reads them only when they are asked for.
//
// Parts of Python's library that the machine lacks are written in the Python that it has, in
// sim/stdlib. Those models are imported as the user's own modules are, and so only what a program
// uses becomes part of its scenario.
#include "frontend/python/lower.h"
#include "frontend/python/models.h"
#include "frontend/python/parser.h"

enum {
    MAX_PROJECT_DEPTH = 8
};

// The tree of a folder that has no __init__.py, and of the script that imports open code.
static const Syntax empty_tree = {
    .kind = AST_Module, .size = 1, .line = 1, .column = 1, .name = ""};
static const SourceFile empty_file = {
    .path = "", .lines = {.text = {"", 0}}, .tree = &empty_tree, .is_model = true};

static const char *path_in(Importer *importer, const char *folder, const char *name) {
    if (!*folder || strcmp(folder, ".") == 0)
        return name;
    return joined(importer, folder, g_str_has_suffix(folder, "/") ? "" : "/", name, NULL);
}

static const char *owned(Importer *importer, char *text) {
    return builder_own(importer->builder, text, g_free);
}

static bool is_file(Importer *importer, const char *path) {
    return project_path_kind(importer->project, path) == PATH_FILE;
}

static bool is_package(Importer *importer, const char *folder) {
    return is_file(importer, path_in(importer, folder, "__init__.py"));
}

static const char *parent_name(Importer *importer, const char *name) {
    return text_before(importer, name, strrchr(name, '.'));
}

static const char *dotted_name(Importer *importer, const char *package, const char *name) {
    return joined(importer, package, *package && *name ? "." : "", name, NULL);
}

// It stays relative, as messages then are.
static const char *folder_above(Importer *importer, const char *folder) {
    const char *last = owned(importer, g_path_get_basename(folder));
    return same_text(last, ".") || same_text(last, "..")
               ? path_in(importer, folder, "..")
               : owned(importer, g_path_get_dirname(folder));
}

// A file inside a package may import it absolutely or relatively, as under `python -m`. Returns the
// package's name.
static const char *find_package(Importer *importer, const char *folder, const char **above) {
    const char *package = "";
    const char *root = owned(importer, g_canonicalize_filename(folder, NULL));
    for (; strlen(root) > 1 && is_package(importer, root);
         root = owned(importer, g_path_get_dirname(root))) {
        package = dotted_name(importer, owned(importer, g_path_get_basename(root)), package);
        folder = folder_above(importer, folder);
    }
    *above = folder;
    return package;
}

static void add_usual_roots(Importer *importer, const char *folder) {
    list_add(importer, &importer->roots, importer->package_root);
    if (folder != importer->package_root)
        list_add(importer, &importer->roots, folder);
    list_add(importer, &importer->roots, path_in(importer, folder, "lib"));
    const char *listed = g_getenv("PYTHONPATH");
    for (const char *at = listed ? listed : "", *end = NULL; *at; at = end + (*end == ':')) {
        end = strchrnul(at, ':');
        list_add(importer, &importer->installed, text_before(importer, at, end));
    }
}

static Module *module_new(Importer *importer, const char *name, const SourceFile *file,
                          bool is_package) {
    Module *module = IMPORTER_NEW(importer, Module);
    *module = (Module){
        .importer = importer,
        .name = name,
        .package = is_package ? name : parent_name(importer, name),
        .is_package = is_package,
        .file = file,
        .facts = NEW_SCRATCH(importer->builder, NodeFacts, file->tree->size),
        .is_whole = !is_package && !strchr(name, '.') && !importer->open,
        .is_forgiven = importer->open && !file->is_model,
        .keeps_methods = file->is_model,
    };
    g_hash_table_insert(importer->modules, (char *)name, module);
    list_add(importer, &importer->parsed, module);
    scope_collect_module(module);
    return module;
}

static _Noreturn void fail_as(Importer *importer, const SourceFile *file) {
    reject_with(importer->builder, diagnostic_copy(file->error));
}

void modules_begin(Importer *importer, const char *path, const char *const *roots) {
    const SourceFile *file = project_file(importer->project, path);
    if (file->error)
        fail_as(importer, file);
    site_in_file(importer, file, file->tree);
    const char *folder = owned(importer, g_path_get_dirname(path));
    const char *stem = parent_name(importer, owned(importer, g_path_get_basename(path)));
    bool opens_package = strcmp(stem, "__init__") == 0;
    const char *name =
        dotted_name(importer, find_package(importer, folder, &importer->package_root),
                    opens_package ? "" : stem);
    name = importer->open && importer->open->module ? importer->open->module : name;
    for (const char *const *root = roots; root && *root; root++)
        list_add(importer, &importer->roots, *root);
    if (!roots)
        add_usual_roots(importer, folder);
    if (importer->open)
        importer->main = module_new(importer, "__main__", &empty_file, false);
    importer->subject = module_new(importer, name, file, opens_package);
    importer->subject->is_whole = !importer->open;
    importer->subject->keeps_methods = importer->open;
    importer->main = importer->open ? importer->main : importer->subject;
    g_hash_table_insert(importer->modules, "__main__", importer->main);
    directives_read(importer->subject, path);
}

static bool is_project_root(Importer *importer, const char *folder) {
    static const char *const marks[] = {"pyproject.toml", "setup.py", "setup.cfg",
                                        "pytest.ini",     "tox.ini",  ".git"};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (project_path_kind(importer->project, path_in(importer, folder, marks[i])))
            return true;
    return false;
}

static void add_conftest(Importer *importer, const char *folder) {
    const char *path = path_in(importer, folder, "conftest.py");
    if (!is_file(importer, path))
        return;
    const SourceFile *file = project_file(importer->project, path);
    if (file->error)
        fail_as(importer, file);
    const char *root = NULL;
    const char *name = dotted_name(importer, find_package(importer, folder, &root), "conftest");
    while (g_hash_table_lookup(importer->modules, name))
        name = joined(importer, name, "'", NULL);
    list_add(importer, &importer->roots, root);
    Module *module = module_new(importer, name, file, false);
    module->is_whole = false;
    module->is_forgiven = true;
    list_add(importer, &importer->conftests, module);
    directives_read(module, path);
}

// Where no folder is marked as the project's, it is the one above the tests.
void modules_add_project_roots(Importer *importer) {
    const char *folder = owned(importer, g_path_get_dirname(importer->subject->file->path));
    const char *root = folder;
    uint32_t height = 0;
    for (; height < MAX_PROJECT_DEPTH && !is_project_root(importer, root); height++)
        root = folder_above(importer, root);
    if (height == MAX_PROJECT_DEPTH) {
        height =
            g_str_has_prefix(owned(importer, g_path_get_basename(owned(
                                                 importer, g_canonicalize_filename(folder, NULL)))),
                             "test")
                ? 1
                : 0;
        root = height ? folder_above(importer, folder) : folder;
    }
    list_add(importer, &importer->roots, root);
    list_add(importer, &importer->roots, path_in(importer, root, "src"));
    for (uint32_t i = 0; i <= height; i++, folder = folder_above(importer, folder))
        add_conftest(importer, folder);
}

void modules_rename_script(Importer *importer) {
    Module *script = importer->main;
    g_hash_table_remove(importer->modules, script->name);
    script->name = "__main__";
}

// A model stands in for an installed package, but not for the one that is being checked. A file
// stands in for a model only beside the script, and for a module of Python's also in a `lib`.
static bool may_lie_in(Importer *importer, const char *root, const char *name) {
    size_t length = strcspn(name, ".");
    const char *own = importer->subject->package;
    if (strcspn(own, ".") == length && strncmp(own, name, length) == 0)
        return true;
    // Python's own library is modelled or unknown, even where its tests lie within it.
    if (is_file(importer, path_in(importer, root, "os.py")) &&
        is_package(importer, path_in(importer, root, "encodings")))
        return false;
    if (name_is_modelled_module(name))
        return root == importer->package_root && !importer->open && !strchr(name, '.') &&
               !is_package(importer, path_in(importer, root, name));
    return !name_is_listed_module(name) || root == importer->package_root ||
           g_str_has_suffix(root, "lib");
}

// The module's file, or for a package that has none its folder.
static const char *find_among(Importer *importer, List roots, const char *name) {
    if (!*name || strchr(name, '/') || name_is_reserved_module(name))
        return NULL;
    const char *relative = g_strdelimit((char *)joined(importer, name, NULL), ".", '/');
    const char *bare_folder = NULL;
    LIST_EACH (const char, root, roots) {
        const char *stem = path_in(importer, root, relative);
        if (!may_lie_in(importer, root, name))
            continue;
        bool is_folder = project_path_kind(importer->project, stem) == PATH_FOLDER;
        if (is_folder && is_package(importer, stem))
            return path_in(importer, stem, "__init__.py");
        const char *file = joined(importer, stem, ".py", NULL);
        if (is_file(importer, file))
            return file;
        if (!bare_folder && is_folder && !name_is_listed_module(name))
            bare_folder = stem;
    }
    return bare_folder;
}

static const char *find_module(Importer *importer, const char *name, bool *is_installed) {
    const char *path = find_among(importer, importer->roots, name);
    *is_installed = !path;
    return path ? path : find_among(importer, importer->installed, name);
}

// Each is decoded once for the whole process.
static const SourceFile *model_file(const char *name) {
    static GMutex lock;
    static GHashTable *decoded;
    const ModelFile *row = model_files;
    while (row->module && strcmp(row->module, name) != 0)
        row++;
    if (!row->module)
        return NULL;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    decoded = decoded ? decoded : g_hash_table_new(NULL, NULL);
    SourceFile *file = g_hash_table_lookup(decoded, row);
    if (!file) {
        file = g_memdup2(&(SourceFile){.path = row->module, .is_model = true}, sizeof *file);
        reply_decode((const Reply *)(const void *)row->reply, file);
        g_hash_table_insert(decoded, (ModelFile *)row, file);
    }
    return file;
}

static const SourceFile *file_of_module(Importer *importer, const char *name, const char *path,
                                        bool is_installed) {
    const OpenCode *open = importer->open;
    if (!path)
        return g_str_has_prefix(name, MODELS_PACKAGE) ? model_file(name) : NULL;
    if (!is_file(importer, path))
        return &empty_file;
    if (open && (open->leaves_imports_unknown ||
                 (open->max_modules && ++importer->read_count > open->max_modules)))
        return NULL;
    const SourceFile *file = project_file(importer->project, path);
    if (file->error && !open && !is_installed)
        fail_as(importer, file);
    return file->error ? NULL : file;
}

bool module_exists(Importer *importer, const char *name) {
    gpointer module = NULL;
    if (g_hash_table_lookup_extended(importer->modules, name, NULL, &module))
        return module != NULL;
    return g_str_has_prefix(name, MODELS_PACKAGE)
               ? model_file(name) != NULL
               : find_module(importer, name, &(bool){false}) != NULL;
}

Module *module_named(Importer *importer, const char *name) {
    gpointer known = NULL;
    if (g_hash_table_lookup_extended(importer->modules, name, NULL, &known))
        return known;
    bool is_installed = false;
    const char *path = find_module(importer, name, &is_installed);
    const SourceFile *file = file_of_module(importer, name, path, is_installed);
    if (!file) {
        g_hash_table_insert(importer->modules, (char *)name, NULL);
        return NULL;
    }
    Module *module = module_new(importer, name, file,
                                file == &empty_file || g_str_has_suffix(file->path, "__init__.py"));
    if (is_installed && !file->is_model) {
        module->is_whole = false;
        module->is_forgiven = true;
    }
    if (!file->is_model)
        directives_read(module, path);
    liveness_analyse(module->scope);
    return module;
}

const char *module_imported(const Module *module, const Syntax *statement, const Syntax *alias) {
    if (statement->kind == AST_Import || !statement->number)
        return (statement->kind == AST_Import ? alias : statement)->name;
    const char *package = module->package;
    for (uint32_t level = 1; level < statement->number && *package; level++)
        package = parent_name(module->importer, package);
    return dotted_name(module->importer, package, statement->name);
}

Variable *model_named(Importer *importer, const char *dotted) {
    const Module *module = module_named(
        importer, joined(importer, MODELS_PACKAGE, parent_name(importer, dotted), NULL));
    return module ? scope_own(module->scope, last_component(dotted)) : NULL;
}
