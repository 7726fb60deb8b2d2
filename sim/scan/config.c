#include "scan/config.h"

#include "base/embedded.h"
#include "base/paths.h"
#include "frontend/python/project.h"

#include <cJSON.h>
#include <fnmatch.h>

EMBEDDED(scan_config_py);

struct ConfigReader {
    GHashTable *by_folder; // of Config
};

// A pyproject.toml that is being read.
typedef struct ProjectFile {
    const char *folder;
    const char *path;
    const char *text;
    CancelsimError *error;
} ProjectFile;

static void config_free(void *data) {
    Config *config = data;
    g_free(config->folder);
    g_strfreev(config->excluded);
    g_strfreev(config->roots);
    g_free(config->baseline);
    g_free(config->allow);
    g_free(config);
}

ConfigReader *config_reader_new(void) {
    ConfigReader *reader = g_new(ConfigReader, 1);
    reader->by_folder = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, config_free);
    return reader;
}

void config_reader_free(ConfigReader *reader) {
    g_hash_table_unref(reader->by_folder);
    g_free(reader);
}

static void fail_on_line(ProjectFile *file, uint32_t line, const char *cause) {
    if (file->error)
        return;
    Chars text = {file->text, (uint32_t)strlen(file->text)};
    g_autofree LineMark *marks = g_new(LineMark, lines_most_marks(text));
    Lines lines = lines_of(text, marks);
    g_autofree char *shown = path_for_user(file->path);
    file->error =
        error_from_diagnostic(diagnostic_new(shown, line, line > 0, lines_at(&lines, line), cause));
}

// tomllib keeps no places, so this is the first mention of the key after the table's name.
static void fail_at_key(ProjectFile *file, const char *key, const char *cause) {
    const char *table = strstr(file->text, "tool.cancelsim");
    const char *at = strstr(table ? table : file->text, key);
    uint32_t line = 0;
    uint32_t column;
    if (at)
        locate_byte(file->text, at, &line, &column);
    g_autofree char *whole = g_strconcat("in [tool.cancelsim]: ", cause, NULL);
    fail_on_line(file, line, whole);
}

static void fail_with(ProjectFile *file, const cJSON *setting, CancelsimError *error) {
    fail_at_key(file, setting->string, error->cause);
    cancelsim_error_free(error);
}

// A lone string does for a list of one.
static GStrv strings_of(ProjectFile *file, const cJSON *setting) {
    g_autoptr(GStrvBuilder) strings = g_strv_builder_new();
    bool is_list = cJSON_IsArray(setting);
    for (const cJSON *item = is_list ? setting->child : setting; item;
         item = is_list ? item->next : NULL) {
        if (cJSON_IsString(item))
            g_strv_builder_add(strings, item->valuestring);
        else
            fail_with(file, setting, error_new("%s takes a list of strings", setting->string));
    }
    return g_strv_builder_end(strings);
}

static void read_exclude(ProjectFile *file, const cJSON *setting, Config *config) {
    config->excluded = strings_of(file, setting);
}

static void read_path(ProjectFile *file, const cJSON *setting, Config *config) {
    config->roots = strings_of(file, setting);
    for (char **root = config->roots; *root; root++) {
        g_autofree char *written = *root;
        *root = g_canonicalize_filename(written, file->folder);
        if (!g_file_test(*root, G_FILE_TEST_IS_DIR))
            fail_with(file, setting, error_new("there is no folder \"%s\"", written));
    }
}

static void read_baseline(ProjectFile *file, const cJSON *setting, Config *config) {
    if (cJSON_IsString(setting))
        config->baseline = g_canonicalize_filename(setting->valuestring, file->folder);
    else
        fail_at_key(file, setting->string, "baseline takes a path");
}

static void read_allow(ProjectFile *file, const cJSON *setting, Config *config) {
    g_auto(GStrv) names = strings_of(file, setting);
    config->allow = *names ? g_strjoinv(",", names) : NULL;
    CancelsimError *error = NULL;
    if (!hazards_named(config->allow, &config->allowed, &error))
        fail_with(file, setting, error);
}

static void read_runtimes(ProjectFile *file, const cJSON *setting, Config *config) {
    g_auto(GStrv) names = strings_of(file, setting);
    for (char **name = names; *name; name++) {
        if (!runtime_set_named(*name))
            fail_with(file, setting, error_unknown_runtime(*name));
        config->runtimes |= runtime_set_named(*name);
    }
}

static void read_setting(ProjectFile *file, const cJSON *setting, Config *config) {
    static const struct {
        const char *key;
        void (*read)(ProjectFile *, const cJSON *, Config *);
    } readers[] = {{"allow", read_allow},
                   {"baseline", read_baseline},
                   {"exclude", read_exclude},
                   {"path", read_path},
                   {"runtimes", read_runtimes}};
    Suggestion suggestion = {.written = setting->string};
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++) {
        if (strcmp(setting->string, readers[i].key) == 0) {
            readers[i].read(file, setting, config);
            return;
        }
        suggestion_offer(&suggestion, readers[i].key);
    }
    fail_with(file, setting, error_unknown("key", &suggestion));
}

// "3.12", "3.12.4" or "cpython@3.12", as pyenv and uv write them.
static RuntimeSet runtimes_in(const char *text) {
    RuntimeSet runtimes = 0;
    for (RuntimeId id = 0; runtime_bit(id) & ON_CPYTHON; id++) {
        g_autofree char *pattern =
            g_strdup_printf("^[^#\\d\\n]*3\\.%s(?!\\d)", strrchr(runtime_name(id), '.') + 1);
        if (g_regex_match_simple(pattern, text, G_REGEX_MULTILINE | G_REGEX_RAW, 0))
            runtimes |= runtime_bit(id);
    }
    return runtimes;
}

static cJSON *parse_toml(const ProjectFile *file) {
    const char *python = python_program();
    if (!python)
        return NULL;
    const char *arguments[] = {python, "-I", "-S", "-c", embedded_scan_config_py, file->path, NULL};
    g_autofree char *output = NULL;
    g_spawn_sync(NULL, (char **)arguments, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL,
                 NULL, NULL, &output, NULL, NULL, NULL);
    return cJSON_Parse(output);
}

// A file that cannot be read declares no versions, and then all are searched. That is safe; to lose
// our own settings is not.
static void report_unreadable(ProjectFile *file, const cJSON *parsed) {
    const cJSON *fault = cJSON_GetObjectItem(parsed, "error");
    const cJSON *line = cJSON_GetObjectItem(parsed, "line");
    if (!strstr(file->text, "tool.cancelsim"))
        return;
    if (!parsed)
        fail_on_line(file, 0,
                     "reading it needs Python 3.11 or later; set CANCELSIM_PYTHON to its path");
    else if (fault)
        fail_on_line(file, line ? (uint32_t)line->valueint : 0, fault->valuestring);
}

static void read_project_file(ProjectFile *file, Config *config) {
    cJSON *parsed = parse_toml(file);
    report_unreadable(file, parsed);
    const cJSON *item;
    cJSON_ArrayForEach (item, cJSON_GetObjectItem(parsed, "versions")) {
        g_autofree char *name = g_strconcat("cpython-", item->valuestring, NULL);
        config->declared |= runtime_set_named(name);
    }
    const cJSON *settings = cJSON_GetObjectItem(parsed, "settings");
    if (cJSON_IsObject(settings)) {
        config->folder = g_strdup(file->folder);
        cJSON_ArrayForEach (item, settings)
            read_setting(file, item, config);
    } else if (settings && !cJSON_IsNull(settings)) {
        fail_at_key(file, "cancelsim", "it must be a table");
    }
    cJSON_Delete(parsed);
}

static char *text_of(const char *path) {
    char *text = NULL;
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        g_file_get_contents(path, &text, NULL, NULL);
    return text;
}

// What this one folder says.
static Config *read_folder(const char *folder, CancelsimError **error) {
    Config *config = g_new0(Config, 1);
    g_autofree char *pin_path = g_build_filename(folder, ".python-version", NULL);
    g_autofree char *pin = text_of(pin_path);
    config->declared = pin ? runtimes_in(pin) : 0;
    g_autofree char *path = g_build_filename(folder, "pyproject.toml", NULL);
    g_autofree char *text = text_of(path);
    ProjectFile file = {folder, path, text, NULL};
    if (text)
        read_project_file(&file, config);
    if (!file.error)
        return config;
    *error = file.error;
    config_free(config);
    return NULL;
}

static void inherit(Config *config, const Config *above) {
    RuntimeSet declared = config->declared ? config->declared : above->declared;
    if (!config->folder)
        *config = (Config){.folder = g_strdup(above->folder),
                           .excluded = g_strdupv(above->excluded),
                           .roots = g_strdupv(above->roots),
                           .baseline = g_strdup(above->baseline),
                           .allow = g_strdup(above->allow),
                           .allowed = above->allowed,
                           .runtimes = above->runtimes};
    config->declared = declared;
}

static const Config *config_of_folder(ConfigReader *reader, const char *folder,
                                      CancelsimError **error) {
    Config *config = g_hash_table_lookup(reader->by_folder, folder);
    if (config)
        return config;
    config = read_folder(folder, error);
    if (!config)
        return NULL;
    if (strcmp(folder, "/") != 0 && !folder_has(folder, ".git")) {
        g_autofree char *parent = g_path_get_dirname(folder);
        const Config *above = config_of_folder(reader, parent, error);
        if (!above) {
            config_free(config);
            return NULL;
        }
        inherit(config, above);
    }
    g_hash_table_insert(reader->by_folder, g_strdup(folder), config);
    return config;
}

const Config *config_for(ConfigReader *reader, const char *path, CancelsimError **error) {
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *folder =
        g_file_test(whole, G_FILE_TEST_IS_DIR) ? g_strdup(whole) : g_path_get_dirname(whole);
    return config_of_folder(reader, folder, error);
}

// As in .gitignore: a pattern with no slash inside it matches at any depth, and `**/` any folders.
static bool pattern_matches(const char *pattern, const char *path) {
    const char *any = strstr(pattern, "**/");
    if (!any)
        return fnmatch(pattern, path, FNM_PATHNAME | FNM_LEADING_DIR) == 0;
    g_autofree char *shallow = g_strdup_printf("%.*s%s", (int)(any - pattern), pattern, any + 3);
    g_autoptr(GString) deeper = g_string_new(shallow);
    for (const char *slash = path; slash; slash = strchr(slash + 1, '/')) {
        if (pattern_matches(deeper->str, path))
            return true;
        g_string_insert(deeper, any - pattern, "*/");
    }
    return false;
}

bool config_excludes(const Config *config, const char *path) {
    const char *within = config->excluded ? path_within(config->folder, path) : NULL;
    for (char **written = config->excluded; within && *written; written++) {
        g_autofree char *bare = g_strdup(*written);
        if (g_str_has_suffix(bare, "/"))
            bare[strlen(bare) - 1] = '\0';
        size_t anchor = g_str_has_prefix(bare, "./") ? 2 : *bare == '/';
        g_autofree char *pattern = g_strconcat(strchr(bare, '/') ? "" : "**/", bare + anchor, NULL);
        if (pattern_matches(pattern, within))
            return true;
    }
    return false;
}
