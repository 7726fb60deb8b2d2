#include "report/table.h"

#include "store/query.h"

#include <string.h>

enum {
    FLUSH_BYTES = 1 << 16,
    // A table's columns are sized by this many rows, so that any number can follow in a stream.
    MEASURED_ROWS = 1000,
    // A longer cell is written whole, but does not widen its column.
    MAX_COLUMN_WIDTH = 100,
};

typedef struct TableWriter {
    sqlite3_stmt *statement;
    int column_count;
    int status;
    Terminal terminal;
    void (*flush)(GString *text);
    GString *cell;
} TableWriter;

static bool next_row(TableWriter *table) {
    if (table->terminal.out->len > FLUSH_BYTES)
        table->flush(table->terminal.out);
    if (table->status == SQLITE_ROW)
        table->status = sqlite3_step(table->statement);
    return table->status == SQLITE_ROW;
}

// Puts a value, or the column's name, in `table->cell`. Returns its SQLite type.
static int read_cell(TableWriter *table, int column, bool is_heading) {
    if (is_heading) {
        g_string_assign(table->cell, sqlite3_column_name(table->statement, column));
        return SQLITE_TEXT;
    }
    int type = sqlite3_column_type(table->statement, column);
    write_sql_value(g_string_truncate(table->cell, 0),
                    sqlite3_column_value(table->statement, column));
    return type;
}

// A query may give two columns one name, where an object would keep only the last.
static GPtrArray *distinct_names(const TableWriter *table) {
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < table->column_count; i++) {
        const char *given = sqlite3_column_name(table->statement, i);
        char *name = g_strdup(given);
        for (int n = 2; g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL); n++) {
            g_free(name);
            name = g_strdup_printf("%s:%d", given, n);
        }
        g_ptr_array_add(names, name);
    }
    return names;
}

static void write_json(TableWriter *table) {
    g_autoptr(GPtrArray) names = distinct_names(table);
    Json json = {.out = table->terminal.out, .line_depth = 1};
    json_begin_array(&json, NULL);
    while (next_row(table)) {
        json_begin_object(&json, NULL);
        for (int i = 0; i < table->column_count; i++)
            json_sql_value(&json, names->pdata[i], sqlite3_column_value(table->statement, i));
        json_end_object(&json);
    }
    json_end_array(&json);
}

// A spreadsheet would run it. A plain number, such as a log of -1, is no formula.
static bool is_formula(const char *text) {
    char *end = NULL;
    (void)g_ascii_strtod(text, &end);
    return text[0] != '\0' && strchr("=+-@\t\r", text[0]) && *end != '\0';
}

static void write_csv_text(GString *out, const GString *cell) {
    bool needs_quotes = cell->len == 0 || strcspn(cell->str, "\",\r\n") < cell->len;
    if (needs_quotes)
        g_string_append_c(out, '"');
    if (is_formula(cell->str))
        g_string_append_c(out, '\'');
    for (size_t i = 0; i < cell->len; i++) {
        if (cell->str[i] == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, cell->str[i]);
    }
    if (needs_quotes)
        g_string_append_c(out, '"');
}

static void write_csv(TableWriter *table) {
    GString *out = table->terminal.out;
    for (bool is_heading = true; is_heading || next_row(table); is_heading = false) {
        for (int i = 0; i < table->column_count; i++) {
            if (i > 0)
                g_string_append_c(out, ',');
            if (read_cell(table, i, is_heading) == SQLITE_TEXT)
                write_csv_text(out, table->cell);
            else
                g_string_append(out, table->cell->str);
        }
        g_string_append_c(out, '\n');
    }
}

typedef struct ColumnShape {
    size_t width;
    bool has_text; // otherwise it is aligned to the right
} ColumnShape;

// Adds the printable text of each cell, and fits `shapes` to it unless that is NULL.
static void hold_row(TableWriter *table, GPtrArray *held, ColumnShape *shapes, bool is_heading) {
    for (int i = 0; i < table->column_count; i++) {
        int type = read_cell(table, i, is_heading);
        GString *text = g_string_new(NULL);
        write_printable(text, table->cell->str, table->cell->len);
        size_t width = terminal_width(text->str, text->len);
        if (shapes) {
            shapes[i].width =
                width > MAX_COLUMN_WIDTH ? shapes[i].width : MAX(shapes[i].width, width);
            shapes[i].has_text |= !is_heading && type == SQLITE_TEXT;
        }
        g_ptr_array_add(held, g_string_free(text, FALSE));
    }
}

static void write_text_row(TableWriter *table, char *const *cells, const ColumnShape *shapes,
                           Style style) {
    GString *line = g_string_truncate(table->cell, 0);
    size_t owed = 0; // spaces, written only if something follows
    for (int i = 0; i < table->column_count; i++) {
        size_t width = terminal_width(cells[i], strlen(cells[i]));
        size_t padding = shapes[i].width - MIN(width, shapes[i].width);
        owed += shapes[i].has_text ? 0 : padding;
        for (; owed > 0 && cells[i][0] != '\0'; owed--)
            g_string_append_c(line, ' ');
        g_string_append(line, cells[i]);
        owed += 2 + (shapes[i].has_text ? padding : 0);
    }
    terminal_say(table->terminal, style, "%s", line->str);
    g_string_append_c(table->terminal.out, '\n');
}

static void write_text(TableWriter *table) {
    g_autofree ColumnShape *shapes = g_new0(ColumnShape, (size_t)table->column_count);
    g_autoptr(GPtrArray) held = g_ptr_array_new_with_free_func(g_free);
    hold_row(table, held, shapes, true);
    for (int i = 0; i < MEASURED_ROWS && next_row(table); i++)
        hold_row(table, held, shapes, false);
    for (guint i = 0; i < held->len; i += (guint)table->column_count)
        write_text_row(table, (char **)held->pdata + i, shapes, i == 0 ? STYLE_BOLD : STYLE_PLAIN);
    while (next_row(table)) {
        g_ptr_array_set_size(held, 0);
        hold_row(table, held, NULL, false);
        write_text_row(table, (char **)held->pdata, shapes, STYLE_PLAIN);
    }
}

int table_write(sqlite3_stmt *statement, TableFormat format, Terminal terminal,
                void (*flush)(GString *text)) {
    g_autoptr(GString) cell = g_string_new(NULL);
    TableWriter table = {statement, sqlite3_column_count(statement), SQLITE_ROW, terminal, flush,
                         cell};
    if (format == TABLE_JSON)
        write_json(&table);
    else if (format == TABLE_CSV)
        write_csv(&table);
    else
        write_text(&table);
    return table.status;
}
