#include "cli/command.h"

#include "cli/backlog.h"
#include "report/table.h"
#include "store/query.h"
#include "store/trace.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static char *format_name;
static gint64 wanted_run;

static const GOptionEntry options[] = {
    {"format", 0, 0, G_OPTION_ARG_FILENAME, (void *)&format_name,
     "table (the default), csv or json", "FORMAT"},
    {"run", 0, 0, G_OPTION_ARG_INT64, &wanted_run, "The value of :run (default: the latest run)",
     "ID"},
    G_OPTION_ENTRY_NULL,
};

typedef struct Script {
    const char *name;
    const char *text;
    TableFormat format;
    int64_t run_id;
} Script;

static bool read_format(TableFormat *format) {
    if (!format_name || g_str_equal(format_name, "table") || g_str_equal(format_name, "text"))
        *format = TABLE_TEXT;
    else if (g_str_equal(format_name, "csv"))
        *format = TABLE_CSV;
    else if (g_str_equal(format_name, "json"))
        *format = TABLE_JSON;
    else
        return false;
    return true;
}

static ExitStatus fail_at(const Script *script, const char *place, const char *cause) {
    uint32_t line;
    uint32_t column;
    const char *start = locate_byte(script->text, place, &line, &column);
    Chars text = {start, (uint32_t)strcspn(start, "\r\n")};
    backlog_finish();
    return cli_fail(error_from_diagnostic(diagnostic_new(script->name, line, column, text, cause)));
}

// CSV keeps every byte, which a terminal would obey.
static void print_harmlessly(GString *text) {
    g_autoptr(GString) printable = g_string_new(NULL);
    const char *end = text->str + text->len;
    for (const char *line = text->str; line < end;) {
        const char *newline = memchr(line, '\n', (size_t)(end - line));
        write_printable(printable, line, (size_t)((newline ? newline : end) - line));
        g_string_append(printable, newline ? "\n" : "");
        line = newline ? newline + 1 : end;
    }
    g_string_truncate(text, 0);
    backlog_print(printable);
}

static bool print_rows(const Script *script, sqlite3_stmt *statement, bool is_first, GString *why) {
    if (!query_bind_run(statement, script->run_id, why))
        return false;
    g_autoptr(GString) out = g_string_new(is_first || script->format == TABLE_JSON ? "" : "\n");
    void (*print)(GString *) =
        script->format == TABLE_CSV && isatty(STDOUT_FILENO) ? print_harmlessly : backlog_print;
    Terminal terminal = {out, terminal_has_colour()};
    if (table_write(statement, script->format, terminal, print) != SQLITE_DONE) {
        g_string_assign(why, sqlite3_errmsg(sqlite3_db_handle(statement)));
        return false;
    }
    print(out);
    return true;
}

static ExitStatus run_script(Store *store, const Script *script) {
    g_autoptr(GString) why = g_string_new(NULL);
    const char *rest = script->text;
    for (bool is_first = true;; is_first = false) {
        const char *start = rest + strspn(rest, " \t\r\n");
        sqlite3_stmt *statement = NULL;
        if (!query_prepare(store, &rest, &statement, why))
            return fail_at(script, rest, why->str);
        if (!statement)
            return is_first ? cli_fail_with("%s holds no query", script->name) : STATUS_HOLDS;
        bool printed = print_rows(script, statement, is_first, why);
        sqlite3_finalize(statement);
        if (!printed)
            return fail_at(script, start, why->str);
    }
}

static ExitStatus query_database(const Invocation *invocation, Script *script) {
    g_autoptr(GError) error = NULL;
    Store *store = store_open(invocation->database, STORE_READ, &error);
    if (!store)
        return cli_fail_glib(g_steal_pointer(&error));
    // A database with no run yet can still be queried.
    RunChoice choice = {.run_id = wanted_run};
    script->run_id = store_find_run(store, &choice, wanted_run ? &error : NULL);
    store_guard(store);
    ExitStatus status = error ? cli_fail_glib(g_steal_pointer(&error)) : run_script(store, script);
    store_close(store);
    return backlog_finish() ? status : STATUS_BAD_INPUT;
}

static bool names_file(const char *operand) {
    bool is_one_word = !strpbrk(operand, " \t\n");
    return g_file_test(operand, G_FILE_TEST_EXISTS) ||
           (is_one_word && g_str_has_suffix(operand, ".sql"));
}

static ExitStatus run(const Invocation *invocation) {
    Script script = {.name = "query", .text = invocation->operands[0]};
    if (!read_format(&script.format))
        return cli_fail_with("--format must be table, csv or json, not \"%s\"", format_name);
    const char *path = g_str_equal(script.text, "-") ? "/dev/stdin" : script.text;
    g_autofree char *contents = NULL;
    if (names_file(path)) {
        GError *error = NULL;
        size_t length = 0;
        if (!g_file_get_contents(path, &contents, &length, &error))
            return cli_fail_glib(error);
        if (!g_utf8_validate_len(contents, length, NULL))
            return cli_fail_with("%s is not UTF-8 text; a database goes after --db", path);
        script.name = path;
        script.text = contents;
    }
    return query_database(invocation, &script);
}

const Command command_sql = {
    .name = "sql",
    .operands = "QUERY_OR_FILE",
    .summary = "query the trace database",
    .description = "Runs a query, or those in a file (- is standard input). It can only read.\n"
                   "The parameter :run is the latest run, or the one that --run names.\n"
                   "\n"
                   "Tables and views: runs, events, hazards, tasks, task_tree, cancellations,\n"
                   "cleanups, timeouts, cause_chains, sources, searches, all_events.\n"
                   "\n"
                   "Examples:\n"
                   "  cancelsim sql 'SELECT * FROM cancellations WHERE run_id = :run'\n"
                   "  cancelsim sql 'PRAGMA table_info(timeouts)'\n"
                   "  cancelsim sql traces/timeline.sql --run 3 --format csv",
    .min_operands = 1,
    .max_operands = 1,
    .shared_options = OPTION_DB,
    .options = options,
    .run = run,
};
