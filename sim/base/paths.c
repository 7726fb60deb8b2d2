#include "base/paths.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

const char *path_within(const char *folder, const char *path) {
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    if (strncmp(folder, path, length) != 0 || (path[length] && path[length] != '/'))
        return NULL;
    return path + length + (path[length] == '/');
}

char *path_relative(const char *folder, const char *path) {
    g_autofree char *from = g_canonicalize_filename(folder, NULL);
    g_autofree char *to = g_canonicalize_filename(path, NULL);
    GString *way = g_string_new(NULL);
    for (; !path_within(from, to); g_string_append(way, "../"))
        *strrchr(from, '/') = '\0';
    g_string_append(way, path_within(from, to));
    return g_string_free(way->len ? way : g_string_assign(way, "."), FALSE);
}

static char *path_seen_from(const char *folder, const char *path) {
    g_autofree char *here = g_canonicalize_filename(folder, NULL);
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    const char *below = path_within(here, whole);
    return g_strdup(!below ? whole : *below ? below : ".");
}

char *path_for_user(const char *path) {
    return path_seen_from(".", path);
}

char *path_in_checkout(const char *path) {
    const char *workspace = g_getenv("GITHUB_WORKSPACE");
    char *shown = path_seen_from(workspace ? workspace : ".", path);
    if (!g_path_is_absolute(shown))
        return shown;
    g_free(shown);
    return path_for_user(path);
}

bool folder_has(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

// The folders that a walk is in, the innermost first.
typedef struct OpenFolder {
    const struct OpenFolder *outer;
    struct stat status;
    unsigned depth;
} OpenFolder;

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

static int by_bytes(const struct dirent **left, const struct dirent **right) {
    return strcmp((*left)->d_name, (*right)->d_name);
}

static bool is_open_already(const OpenFolder *folder) {
    for (const OpenFolder *outer = folder->outer; outer; outer = outer->outer)
        if (outer->status.st_ino == folder->status.st_ino &&
            outer->status.st_dev == folder->status.st_dev)
            return true;
    return false;
}

static bool holds_installed_packages(const char *path, const char *name) {
    static const char *const names[] = {"node_modules", "site-packages", "__pypackages__", NULL};
    return g_strv_contains(names, name) || folder_has(path, "pyvenv.cfg") ||
           folder_has(path, "conda-meta");
}

static bool walk_within(const char *folder, const OpenFolder *outer, FolderVisitor *visit,
                        void *context, GError **error) {
    OpenFolder open = {.outer = outer, .depth = outer ? outer->depth + 1 : 1};
    if (stat(folder, &open.status) == 0 && is_open_already(&open))
        return true;
    struct dirent **entries;
    int count = scandir(folder, &entries, is_visible, by_bytes);
    if (count < 0) {
        g_set_error(error, G_FILE_ERROR, (int)g_file_error_from_errno(errno),
                    "cannot read the folder %s: %s", folder, g_strerror(errno));
        return false;
    }
    bool is_good = true;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (entries[i]->d_type == DT_REG || !g_file_test(path, G_FILE_TEST_IS_DIR))
            visit(path, false, open.depth, context);
        else if (!holds_installed_packages(path, name) && visit(path, true, open.depth, context))
            is_good &= walk_within(path, &open, visit, context, is_good ? error : NULL);
        free(entries[i]);
    }
    free(entries);
    return is_good;
}

bool folder_walk(const char *folder, FolderVisitor *visit, void *context, GError **error) {
    return walk_within(folder, NULL, visit, context, error);
}
