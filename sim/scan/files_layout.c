// Nothing is installed, so a file's source root has to be told from the folders around it. Above
// the last __init__.py that is open to doubt:
//
//   backend/app/db.py         is app.db, if the package says `from app.models import ...`
//   acme/plugins/tts/talk.py  is acme.plugins.tts.talk, if it says `from acme.core import ...`
//
// So each folder that could be the root is tried, and the one under which most of the package's own
// imports exist is taken.
#include "scan/files.h"

#include "base/paths.h"

enum {
    PROJECT_DEPTH = 3 // how far below the repository's top other projects are looked for
};

struct ImportLayout {
    const Config *config;
    GStringChunk *strings;
    GHashTable *roots_by_folder; // of GPtrArray, as ScanFile has them
    GHashTable *projects_by_top; // of GPtrArray: the source root of each project in a repository
    GRegex *import;
};

// What the files of one folder import.
typedef struct Imports {
    GPtrArray *paths; // "redis/asyncio" for redis.asyncio
    bool has_relative;
} Imports;

ImportLayout *import_layout_new(const Config *config) {
    ImportLayout *layout = g_new(ImportLayout, 1);
    GDestroyNotify free_list = (GDestroyNotify)g_ptr_array_unref;
    *layout = (ImportLayout){
        config, g_string_chunk_new(4096),
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_list),
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_list),
        g_regex_new(
            "^[ \\t]*(?|from[ \\t]+([\\w.]+)[ \\t]+import[ \\t(]+(\\w*)|import[ \\t]+([\\w.]+))",
            G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL)};
    return layout;
}

void import_layout_free(ImportLayout *layout) {
    g_hash_table_unref(layout->roots_by_folder);
    g_hash_table_unref(layout->projects_by_top);
    g_string_chunk_free(layout->strings);
    g_regex_unref(layout->import);
    g_free(layout);
}

// Takes the text over.
static char *kept(ImportLayout *layout, char *text) {
    char *copy = g_string_chunk_insert_const(layout->strings, text);
    g_free(text);
    return copy;
}

static char *parent_of(ImportLayout *layout, const char *path) {
    return kept(layout, g_path_get_dirname(path));
}

static bool is_package(const char *folder) {
    return folder_has(folder, "__init__.py");
}

static bool is_project(const char *folder) {
    return !is_package(folder) &&
           (folder_has(folder, "pyproject.toml") || folder_has(folder, "setup.py") ||
            folder_has(folder, "setup.cfg"));
}

static bool is_source_folder(const char *folder) {
    return (g_str_has_suffix(folder, "/src") || g_str_has_suffix(folder, "/lib")) &&
           !is_package(folder);
}

// No import starts above it.
static bool is_boundary(const char *folder) {
    return is_project(folder) || is_source_folder(folder) || folder_has(folder, ".git");
}

static bool is_importable(const char *folder) {
    return g_regex_match_simple("/[^\\W\\d]\\w*$", folder, G_REGEX_RAW, 0);
}

static void read_imports_of_file(const ImportLayout *layout, const char *path, Imports *imports) {
    g_autofree char *text = NULL;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &text, NULL, NULL))
        return;
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(layout->import, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *module = g_match_info_fetch(match, 1);
        g_autofree char *member = g_match_info_fetch(match, 2);
        if (*module == '.') {
            imports->has_relative = true;
            continue;
        }
        g_ptr_array_add(imports->paths, g_strdup(g_strdelimit(module, ".", '/')));
        if (member && *member)
            g_ptr_array_add(imports->paths, g_build_filename(module, member, NULL));
    }
}

static void read_imports(const ImportLayout *layout, const char *folder, Imports *imports) {
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_str_has_suffix(name, ".py"))
            read_imports_of_file(layout, path, imports);
    }
}

// The package's bare name does not count: a plugin is often named after the library that it wraps.
static uint32_t count_found(const Imports *imports, const char *root, const char *package) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < imports->paths->len; i++) {
        g_autofree char *stem = g_build_filename(root, imports->paths->pdata[i], NULL);
        g_autofree char *file = g_strconcat(stem, ".py", NULL);
        count += strcmp(stem, package) != 0 &&
                 (is_package(stem) || g_file_test(file, G_FILE_TEST_IS_REGULAR));
    }
    return count;
}

// Appends the folders that could be the root, the innermost first. Returns the one to take if no
// import tells them apart.
static const char *list_candidates(ImportLayout *layout, const char *unit, bool is_in_package,
                                   GPtrArray *candidates) {
    const char *fallback = NULL;
    bool needs_name = is_in_package;
    for (char *folder = (char *)unit;; folder = parent_of(layout, folder)) {
        bool is_last = is_boundary(folder) || !is_importable(folder);
        if (is_package(folder) && !is_last) {
            fallback = NULL;
            needs_name = true;
            continue;
        }
        g_ptr_array_add(candidates, folder);
        if (!fallback && (folder != unit || !needs_name || is_last))
            fallback = folder;
        if (is_last)
            return needs_name && is_boundary(folder) ? folder : fallback;
    }
}

static const char *root_of(ImportLayout *layout, const char *folder) {
    const char *unit = folder;
    while (is_package(unit) && is_importable(unit) && is_package(parent_of(layout, unit)))
        unit = parent_of(layout, unit);
    if (is_package(unit) && is_importable(unit) && folder_has(unit, ".git"))
        return parent_of(layout, unit);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    Imports imports = {paths, false};
    read_imports(layout, unit, &imports);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    const char *best = list_candidates(layout, unit, imports.has_relative, candidates);
    uint32_t most = count_found(&imports, best, unit);
    for (uint32_t i = 0; i < candidates->len; i++) {
        uint32_t count = count_found(&imports, candidates->pdata[i], unit);
        best = count > most ? candidates->pdata[i] : best;
        most = MAX(most, count);
    }
    return best;
}

static void add_project(GPtrArray *roots, const char *folder) {
    char *sources = g_build_filename(folder, "src", NULL);
    if (g_file_test(sources, G_FILE_TEST_IS_DIR) && !is_package(sources))
        g_ptr_array_add(roots, g_strdup(sources));
    else
        g_ptr_array_add(roots, g_strdup(folder));
    g_free(sources);
}

static bool visit_project(const char *path, bool is_folder, unsigned depth, void *roots) {
    if (!is_folder || is_package(path) || g_file_test(path, G_FILE_TEST_IS_SYMLINK))
        return false;
    if (is_project(path))
        add_project(roots, path);
    return depth < PROJECT_DEPTH;
}

// The top of its git repository; else the current folder or the outermost project that holds it.
static const char *top_above(ImportLayout *layout, const char *root) {
    const char *here = kept(layout, g_canonicalize_filename(".", NULL));
    const char *top = NULL;
    for (const char *folder = root; strcmp(folder, "/") != 0; folder = parent_of(layout, folder)) {
        if (folder_has(folder, ".git"))
            return folder;
        if (is_project(folder) || (top && strcmp(folder, here) == 0))
            top = folder;
    }
    return top;
}

static const GPtrArray *projects_under(ImportLayout *layout, const char *top) {
    GPtrArray *roots = g_hash_table_lookup(layout->projects_by_top, top);
    if (roots)
        return roots;
    roots = g_ptr_array_new_with_free_func(g_free);
    add_project(roots, top);
    folder_walk(top, visit_project, roots, NULL);
    g_hash_table_insert(layout->projects_by_top, (char *)top, roots);
    return roots;
}

static void add_root(ImportLayout *layout, GPtrArray *roots, const char *folder) {
    char *shown = kept(layout, path_for_user(folder));
    if (g_file_test(folder, G_FILE_TEST_IS_DIR) && !g_ptr_array_find(roots, shown, NULL))
        g_ptr_array_add(roots, shown);
}

static GPtrArray *roots_for(ImportLayout *layout, const char *folder) {
    const char *root = root_of(layout, folder);
    GPtrArray *roots = g_ptr_array_new();
    add_root(layout, roots, root);
    for (char **more = layout->config->roots; more && *more; more++)
        add_root(layout, roots, *more);
    // A script sees its neighbours, and a board sees `lib`.
    if (!is_package(folder))
        add_root(layout, roots, folder);
    const char *libraries = kept(layout, g_build_filename(root, "lib", NULL));
    if (!is_package(libraries))
        add_root(layout, roots, libraries);
    const char *top = top_above(layout, root);
    const GPtrArray *projects = top ? projects_under(layout, top) : NULL;
    for (uint32_t i = 0; projects && i < projects->len; i++)
        add_root(layout, roots, projects->pdata[i]);
    g_ptr_array_add(roots, NULL);
    return roots;
}

static char *module_name(const char *root, const char *path) {
    char *name = path_relative(root, path);
    if (g_str_has_suffix(name, "/__init__.py"))
        *strrchr(name, '/') = '\0';
    else if (g_str_has_suffix(name, ".py"))
        *strrchr(name, '.') = '\0';
    return g_strdelimit(g_strdelimit(name, ".", '_'), "/", '.');
}

ScanFile import_layout_place(ImportLayout *layout, const char *path) {
    char *folder = parent_of(layout, path);
    GPtrArray *roots = g_hash_table_lookup(layout->roots_by_folder, folder);
    if (!roots) {
        roots = roots_for(layout, folder);
        g_hash_table_insert(layout->roots_by_folder, folder, roots);
    }
    return (ScanFile){.path = kept(layout, path_for_user(path)),
                      .module = kept(layout, module_name(roots->pdata[0], path)),
                      .roots = (const char *const *)roots->pdata};
}
