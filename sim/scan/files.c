#include "scan/files.h"

#include "base/paths.h"

#include <errno.h>
#include <sys/stat.h>

typedef struct FileSearch {
    const Config *config;
    GPtrArray *paths;
    GHashTable *taken;   // real paths, since a link may give a file twice
    GHashTable *ignored; // by git
} FileSearch;

// Outside a repository, git ignores nothing. A repository's own settings could name a monitor,
// which git would run.
static void note_ignored(FileSearch *search, const char *folder) {
    g_autofree char *quoted = g_shell_quote(folder);
    g_autofree char *command = g_strdup_printf(
        "git -C %s -c core.fsmonitor=false -c core.quotePath=false ls-files --others --ignored "
        "--exclude-standard --directory",
        quoted);
    g_autofree char *output = NULL;
    g_autofree char *complaint = NULL;
    if (!g_spawn_command_line_sync(command, &output, &complaint, NULL, NULL))
        return;
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    for (char **line = lines; *line; line++)
        g_hash_table_add(search->ignored, g_canonicalize_filename(*line, folder));
}

// Libraries have modules such as test_utils.py, which define no test.
static bool is_test_file(const char *path, const char *name) {
    if (strcmp(name, "conftest.py") == 0)
        return true;
    g_autofree char *text = NULL;
    return g_regex_match_simple("^tests?(_.*)?\\.py$|_tests?\\.py$", name, G_REGEX_RAW, 0) &&
           g_file_get_contents(path, &text, NULL, NULL) && strstr(text, "def test");
}

static void take(FileSearch *search, const char *path) {
    char *real = realpath(path, NULL);
    if (!config_excludes(search->config, path) &&
        g_hash_table_add(search->taken, g_strdup(real ? real : path)))
        g_ptr_array_add(search->paths, g_strdup(path));
    free(real);
}

static bool visit(const char *path, bool is_folder, G_GNUC_UNUSED unsigned depth, void *context) {
    FileSearch *search = context;
    const char *name = strrchr(path, '/') + 1;
    if (g_hash_table_contains(search->ignored, path))
        return false;
    if (!is_folder) {
        if (g_str_has_suffix(name, ".py") && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
            !is_test_file(path, name))
            take(search, path);
        return false;
    }
    if (strcmp(name, "test") == 0 || strcmp(name, "tests") == 0 ||
        g_file_test(path, G_FILE_TEST_IS_SYMLINK) || config_excludes(search->config, path))
        return false;
    if (folder_has(path, ".git"))
        note_ignored(search, path);
    return true;
}

static CancelsimError *add_folder(FileSearch *search, const char *path) {
    note_ignored(search, path);
    GError *problem = NULL;
    return folder_walk(path, visit, search, &problem) ? NULL : error_from_glib(problem);
}

static CancelsimError *add_operand(FileSearch *search, const char *operand) {
    g_autofree char *path = g_canonicalize_filename(operand, NULL);
    struct stat status;
    if (stat(operand, &status) != 0)
        return error_new("cannot read %s: %s", operand, g_strerror(errno));
    if (S_ISDIR(status.st_mode))
        return add_folder(search, path);
    if (g_str_has_suffix(path, ".json"))
        return error_new("%s: scan takes Python source; cancelsim explore takes a scenario",
                         operand);
    take(search, path);
    return NULL;
}

GPtrArray *scan_find_files(char *const *operands, const Config *config, CancelsimError **error) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) ignored = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FileSearch search = {config, paths, taken, ignored};
    const char *folder = NULL;
    for (char *const *operand = operands; *operand; operand++) {
        *error = add_operand(&search, *operand);
        if (*error)
            return NULL;
        if (g_file_test(*operand, G_FILE_TEST_IS_DIR))
            folder = *operand;
    }
    // A hook may well name only files that are excluded.
    if (!paths->len && folder) {
        *error = error_new("no Python to scan in %s; tests, virtual environments and what is "
                           "excluded or ignored by git are left out",
                           folder);
        return NULL;
    }
    return g_steal_pointer(&paths);
}
