// The yardstick for storing a trace. `inserts FROM TO` reads every row of a database into memory,
// then times putting them in the same tables of a new one: one transaction, 100 rows a statement,
// no secondary index.
#include "bench/stopwatch.h"

#include <sqlite3.h>
#include <stdlib.h>

enum {
    BATCH_ROWS = 100
};

typedef struct Cell {
    int type;
    int length;
    union {
        int64_t integer;
        double real;
        const char *text;
    };
} Cell;

typedef struct Table {
    const char *name;
    const char *definition;
    guint columns;
    GArray *cells;
} Table;

static GStringChunk *texts;

static void require(sqlite3 *database, bool succeeded) {
    if (!succeeded) {
        fprintf(stderr, "inserts: %s\n", sqlite3_errmsg(database));
        exit(1);
    }
}

static sqlite3_stmt *prepare(sqlite3 *database, const char *sql) {
    sqlite3_stmt *statement;
    require(database, sqlite3_prepare_v2(database, sql, -1, &statement, NULL) == SQLITE_OK);
    return statement;
}

static void execute(sqlite3 *database, const char *sql) {
    require(database, sqlite3_exec(database, sql, NULL, NULL, NULL) == SQLITE_OK);
}

static Cell read_cell(sqlite3_stmt *row, int column) {
    Cell cell = {.type = sqlite3_column_type(row, column)};
    if (cell.type == SQLITE_INTEGER) {
        cell.integer = sqlite3_column_int64(row, column);
    } else if (cell.type == SQLITE_FLOAT) {
        cell.real = sqlite3_column_double(row, column);
    } else if (cell.type != SQLITE_NULL) {
        const char *text = (const char *)sqlite3_column_text(row, column);
        cell.length = sqlite3_column_bytes(row, column);
        cell.text = g_string_chunk_insert_len(texts, text, cell.length);
    }
    return cell;
}

static Table read_table(sqlite3 *database, const char *name, const char *definition) {
    g_autofree char *sql = g_strdup_printf("SELECT * FROM %s", name);
    sqlite3_stmt *rows = prepare(database, sql);
    int columns = sqlite3_column_count(rows);
    Table table = {name, definition, (guint)columns, g_array_new(false, false, sizeof(Cell))};
    while (sqlite3_step(rows) == SQLITE_ROW) {
        for (int column = 0; column < columns; column++) {
            Cell cell = read_cell(rows, column);
            g_array_append_val(table.cells, cell);
        }
    }
    sqlite3_finalize(rows);
    return table;
}

static sqlite3_stmt *prepare_insert(sqlite3 *database, const Table *table, guint rows) {
    g_autoptr(GString) sql = g_string_new(NULL);
    g_string_printf(sql, "INSERT INTO %s VALUES (?", table->name);
    for (guint cell = 1; cell < rows * table->columns; cell++)
        g_string_append(sql, cell % table->columns ? ",?" : "),(?");
    return prepare(database, g_string_append_c(sql, ')')->str);
}

static void bind_cell(sqlite3_stmt *insert, int place, const Cell *cell) {
    if (cell->type == SQLITE_INTEGER)
        sqlite3_bind_int64(insert, place, cell->integer);
    else if (cell->type == SQLITE_FLOAT)
        sqlite3_bind_double(insert, place, cell->real);
    else
        sqlite3_bind_text(insert, place, cell->text, cell->length, SQLITE_STATIC);
}

// Inserts whole batches from the cell `next` on, and returns the first cell left over.
static guint insert_batches(sqlite3 *database, const Table *table, guint next, guint rows) {
    sqlite3_stmt *insert = prepare_insert(database, table, rows);
    guint cells = rows * table->columns;
    while (next + cells <= table->cells->len) {
        for (int place = 1; place <= (int)cells; place++)
            bind_cell(insert, place, &g_array_index(table->cells, Cell, next++));
        require(database, sqlite3_step(insert) == SQLITE_DONE);
        sqlite3_reset(insert);
    }
    sqlite3_finalize(insert);
    return next;
}

static GArray *read_tables(const char *path) {
    sqlite3 *database;
    sqlite3_open_v2(path, &database, SQLITE_OPEN_READONLY, NULL);
    GArray *tables = g_array_new(false, false, sizeof(Table));
    sqlite3_stmt *schema = prepare(database, "SELECT name, sql FROM sqlite_schema WHERE type = "
                                             "'table' AND name NOT LIKE 'sqlite%'");
    while (sqlite3_step(schema) == SQLITE_ROW) {
        Table table = read_table(database, read_cell(schema, 0).text, read_cell(schema, 1).text);
        g_array_append_val(tables, table);
    }
    sqlite3_finalize(schema);
    sqlite3_close(database);
    return tables;
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    texts = g_string_chunk_new(1 << 20);
    GArray *tables = read_tables(argv[1]);
    remove(argv[2]);

    Stopwatch stopwatch = stopwatch_start();
    sqlite3 *database;
    sqlite3_open_v2(argv[2], &database,
                    SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, NULL);
    execute(database, "BEGIN");
    guint rows = 0;
    for (guint i = 0; i < tables->len; i++) {
        const Table *table = &g_array_index(tables, Table, i);
        execute(database, table->definition);
        insert_batches(database, table, insert_batches(database, table, 0, BATCH_ROWS), 1);
        rows += table->cells->len / table->columns;
    }
    execute(database, "COMMIT");
    sqlite3_close(database);
    printf("%u ", rows);
    stopwatch_print(stopwatch);
    return remove(argv[2]);
}
