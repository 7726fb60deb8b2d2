// Which files `check` takes, and where their golden traces lie.
#include "base/paths.h"
#include "cli/check.h"
#include "cli/searching.h"
#include "frontend/python/import.h"

#define SIDE_FILE_ENDING ".cancelsim.json"

static void job_free(void *job) {
    job_clear(job);
    g_free(((CheckedFile *)job)->path);
    g_free(((CheckedFile *)job)->test);
    g_free(((CheckedFile *)job)->golden);
    g_free(job);
}

static CheckedFile *add_job(GPtrArray *jobs, const char *path, uint32_t depth) {
    CheckedFile *job = g_new0(CheckedFile, 1);
    job->path = g_strdup(path);
    job->depth = depth;
    g_ptr_array_add(jobs, job);
    return job;
}

// A library may well allow a hazard, for a scan.
static bool has_own_directive(const Syntax *tree) {
    SYNTAX_EACH (directive, tree->items)
        SYNTAX_EACH (pair, directive->items)
            if (g_strcmp0(pair->value->name, "allow") != 0)
                return true;
    return false;
}

// Most Python in a folder is a library, with nothing to start. What cannot be read or parsed is
// taken, so that it is reported, unless it has nothing to do with asyncio.
static bool is_program(const char *path, const CancelsimLimits *limits) {
    g_autofree char *stem = g_strndup(path, strlen(path) - strlen(".py"));
    g_autofree char *side_file = g_strconcat(stem, SIDE_FILE_ENDING, NULL);
    if (g_file_test(side_file, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(Project) project = project_new(limits->file_bytes);
    const SourceFile *file = project_file(project, path);
    // The fixtures of a conftest.py may start loops.
    if (file->tree)
        return (source_is_program(file) && !g_str_has_suffix(path, "/conftest.py")) ||
               has_own_directive(file->tree);
    g_autofree char *text = NULL;
    size_t length = 0;
    return !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
           !g_file_get_contents(path, &text, &length, NULL) || strlen(text) < length ||
           g_regex_match_simple("async|await|cancelsim", text, G_REGEX_RAW, 0);
}

static bool is_scenario(const char *path, const CancelsimLimits *limits) {
    if (import_is_python(path))
        return is_program(path, limits);
    const char *ending = strrchr(path, '.');
    return ending && g_ascii_strcasecmp(ending, ".json") == 0 &&
           !g_str_has_suffix(path, SIDE_FILE_ENDING) && !g_str_has_suffix(path, ".schema.json");
}

// A scenario with a slip in it must not pass for something else, so the text need not be valid.
bool is_plainly_no_scenario(const char *path) {
    g_autofree char *text = NULL;
    size_t length = 0;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(path, &text, &length, NULL) || !length || strlen(text) < length)
        return false;
    g_autoptr(GRegex) key = g_regex_new("(\\w+)[\"']?\\s*:\\s*[[{]", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(key, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        Suggestion suggestion = {.written = name};
        suggestion_offer(&suggestion, "coroutines");
        if (suggestion.nearest)
            return false;
    }
    return !g_regex_match_simple("\"(main|script)\"\\s*:\\s*\\[\\s*\\{|scenario\\.schema\\.json",
                                 text, G_REGEX_RAW, 0) &&
           strpbrk(text, "]}");
}

typedef struct JobFinder {
    GPtrArray *jobs;
    const Invocation *invocation;
} JobFinder;

// False if the file has no test.
static bool add_tests(const JobFinder *finder, const char *path, uint32_t depth, bool is_named) {
    g_auto(GStrv) tests = cli_tests_in(finder->invocation, path);
    for (char **test = tests; test && *test; test++) {
        CheckedFile *job = add_job(finder->jobs, path, depth);
        job->test = g_strdup(*test);
        job->is_named = is_named;
    }
    return tests != NULL;
}

static bool visit(const char *path, bool is_folder, unsigned depth, void *context) {
    const JobFinder *finder = context;
    if (!is_folder && !add_tests(finder, path, depth, false) &&
        is_scenario(path, &finder->invocation->limits))
        add_job(finder->jobs, path, depth);
    return true;
}

static bool add_operand(GPtrArray *jobs, const char *operand, const Invocation *invocation) {
    JobFinder finder = {jobs, invocation};
    if (!g_file_test(operand, G_FILE_TEST_IS_DIR)) {
        if (!add_tests(&finder, operand, 1, true))
            add_job(jobs, operand, 1)->is_named = true;
        return true;
    }
    uint32_t before = jobs->len;
    GError *error = NULL;
    if (!folder_walk(operand, visit, &finder, &error)) {
        cli_fail_glib(error);
        return false;
    }
    if (jobs->len == before)
        cli_fail_with("no scenario in %s: it has no .json file, and no .py file that starts "
                      "a loop or has a \"# cancelsim:\" comment",
                      operand);
    return jobs->len > before;
}

GPtrArray *check_find_files(const Invocation *invocation) {
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func(job_free);
    for (uint32_t i = 0; i < invocation->operand_count; i++)
        if (!add_operand(jobs, invocation->operands[i], invocation))
            return NULL;
    return g_steal_pointer(&jobs);
}

// The last `depth` parts of an absolute path, or all of them.
static const char *path_tail(const char *path, uint32_t depth) {
    const char *tail = path + strlen(path);
    while (tail > path && depth)
        depth -= *--tail == '/';
    return tail + 1;
}

// Lengthens the names that two different files share. False if there were none.
static bool part_namesakes(GPtrArray *jobs, char **paths) {
    g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) shared = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < jobs->len; i++) {
        char *name = (char *)path_tail(paths[i], ((CheckedFile *)jobs->pdata[i])->depth);
        const char *owner = g_hash_table_lookup(owners, name);
        if (owner && strcmp(owner, paths[i]) != 0)
            g_hash_table_add(shared, name);
        g_hash_table_insert(owners, name, paths[i]);
    }
    for (uint32_t i = 0; i < jobs->len; i++) {
        CheckedFile *job = jobs->pdata[i];
        job->depth += g_hash_table_contains(shared, path_tail(paths[i], job->depth)) != 0;
    }
    return g_hash_table_size(shared) > 0;
}

static char *golden_path(const char *folder, const char *name) {
    g_autofree char *file = g_strconcat(name, ".txt", NULL);
    return g_build_filename(folder, file, NULL);
}

// A golden trace is named after the scenario's path within the folder that was given. One that was
// written by checking a folder further up has a longer name, and is the scenario's all the same.
void check_name_goldens(GPtrArray *jobs, const char *folder) {
    g_auto(GStrv) paths = g_new0(char *, jobs->len + 1);
    for (uint32_t i = 0; i < jobs->len; i++)
        paths[i] = g_canonicalize_filename(((CheckedFile *)jobs->pdata[i])->path, NULL);
    for (uint32_t i = 0; i < jobs->len; i++) {
        CheckedFile *job = jobs->pdata[i];
        for (uint32_t depth = job->depth; path_tail(paths[i], depth++) > paths[i] + 1;) {
            g_autofree char *longer = golden_path(folder, path_tail(paths[i], depth));
            if (g_file_test(longer, G_FILE_TEST_EXISTS))
                job->depth = depth;
        }
    }
    while (part_namesakes(jobs, paths))
        continue;
    for (uint32_t i = 0; i < jobs->len; i++) {
        CheckedFile *job = jobs->pdata[i];
        g_autofree char *test = job->test ? g_uri_escape_string(job->test, "[]", TRUE) : NULL;
        g_autofree char *name = g_strjoin(".", path_tail(paths[i], job->depth), test, NULL);
        job->golden = golden_path(folder, name);
    }
}
