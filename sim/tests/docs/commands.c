// Runs the commands of the README and the manual, each page in a folder of its own. By a fenced
// block's opening line:
// - sh: each command exits 0, or N if it ends with "# exits N".
// - console: the lines under each "$ " command appear in its output, in order; "..." is any text.
// - file=NAME: the block is written to that file.
#include "tests/support/support.h"

#include <criterion/parameterized.h>
#include <glob.h>

enum {
    MAX_PAGES = 64
};

typedef struct Page {
    char path[64];
} Page;

// The first group of the first match, or NULL.
static const char *captured(const char *pattern, const char *text) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? keep(g_match_info_fetch(match, 1)) : NULL;
}

static void for_each_match(const char *pattern, const char *text, const char *page,
                           void (*visit)(const char *, const char *, const char *)) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        visit(page, keep(g_match_info_fetch(match, 1)), keep(g_match_info_fetch(match, 2)));
}

// Building and installing have tests of their own, so here a target need only exist.
static bool is_setup(const char *page, const char *command) {
    const char *target = captured("^(?:sudo )?make ([a-z][\\w-]*)", command);
    if (target)
        cr_expect_eq(
            run_shell("grep -q '^%s:' <(make -C '%s' -pq FORCE)", target, repository_path("."))
                .status,
            0, "%s: no such target: %s", page, command);
    return captured("^(make|sudo|git clone|cd|man|\\.ci/run)\\b", command) != NULL;
}

static Finished run_as_printed(const char *command) {
    return run_shell("exec 2>&1; set +o pipefail; %s", command);
}

static void run_command(const char *page, const char *command, G_GNUC_UNUSED const char *rest) {
    if (is_setup(page, command))
        return;
    const char *stated = captured("# exits (\\d)", command);
    Finished finished = run_as_printed(command);
    cr_expect_eq(finished.status, stated ? stated[0] - '0' : 0, "%s: %s\nexits %d:\n%s", page,
                 command, finished.status, finished.out);
}

static void run_and_compare(const char *page, const char *command, const char *shown) {
    if (is_setup(page, command))
        return;
    Finished finished = run_as_printed(command);
    cr_expect(finished.status < 2 || (finished.status < 4 && *shown), "%s: %s\nexits %d:\n%s", page,
              command, finished.status, finished.out);
    g_auto(GStrv) pieces = g_regex_split_simple("\\s*(?:\\n|\\.\\.\\.)\\s*", shown, 0, 0);
    const char *rest = finished.out;
    for (char **piece = pieces; *piece && rest; piece++) {
        rest = strstr(rest, *piece);
        cr_expect_not_null(rest, "%s: %s\ndoes not print \"%s\" there:\n%s", page, command, *piece,
                           finished.out);
        if (rest)
            rest += strlen(*piece);
    }
}

// A command goes on past a line's end after a backslash, or inside quotes.
#define COMMAND "((?:[^\\n'\"\\\\#]|\\\\[\\s\\S]|'[^']*'|\"(?:[^\"\\\\]|\\\\[\\s\\S])*\"|#.*)+)"

static void run_block(const char *page, const char *opening, const char *body) {
    const char *file = captured("\\bfile=(\\S+)", opening);
    if (file)
        scratch_file(file, body);
    else if (captured("^(sh|bash|shell)\\b", opening))
        for_each_match("^" COMMAND "(\\n)", body, page, run_command);
    else if (captured("^(console)\\b", opening))
        for_each_match("^\\$ " COMMAND "\\n((?:(?!\\$ ).*\\n)*)", body, page, run_and_compare);
}

static void follow_link(const char *page, const char *file, G_GNUC_UNUSED const char *anchor) {
    const char *folder = keep(g_path_get_dirname(page));
    cr_expect(g_file_test(formatted("%s/%s", folder, file), G_FILE_TEST_EXISTS),
              "%s: the link to %s leads nowhere", page, file);
}

ParameterizedTestParameters(docs, page_works_as_printed) {
    static Page pages[MAX_PAGES];
    glob_t found;
    glob("{README,docs/*}.md", GLOB_BRACE, NULL, &found);
    g_assert_true(found.gl_pathc > 0 && found.gl_pathc <= MAX_PAGES);
    size_t count = found.gl_pathc;
    for (size_t i = 0; i < count; i++)
        g_strlcpy(pages[i].path, found.gl_pathv[i], sizeof pages[i].path);
    globfree(&found);
    return cr_make_param_array(Page, pages, count);
}

ParameterizedTest(Page *page, docs, page_works_as_printed) {
    const char *text = file_text(page->path);
    assert_status(run_shell("tar -C '%s' -c --exclude '*.db*' scenarios traces | tar -x && "
                            "mkdir build && ln -s '%s' build/cancelsim",
                            repository_path("."), sanitized_program()),
                  0);
    for_each_match("^```(.*)\\n((?:.*\\n)*?)```$", text, page->path, run_block);
    for_each_match("\\]\\(([\\w./-]+)(#[\\w-]*|)\\)", text, page->path, follow_link);
}
