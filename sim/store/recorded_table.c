#include "store/recorded_table.h"

typedef struct Connected {
    sqlite3_vtab base;
    const RecordedTable *table;
} Connected;

static int connect_table(sqlite3 *connection, void *table, int count G_GNUC_UNUSED,
                         const char *const *arguments G_GNUC_UNUSED, sqlite3_vtab **connected,
                         char **message G_GNUC_UNUSED) {
    int status = sqlite3_declare_vtab(connection, ((const RecordedTable *)table)->declaration);
    if (status == SQLITE_OK)
        *connected = g_memdup2(&(Connected){.table = table}, sizeof(Connected));
    return status;
}

static int disconnect_table(sqlite3_vtab *table) {
    g_free(table);
    return SQLITE_OK;
}

static int plan(sqlite3_vtab *table G_GNUC_UNUSED, sqlite3_index_info *info) {
    for (int i = 0; i < info->nConstraint; i++) {
        if (info->aConstraint[i].iColumn == 0 && info->aConstraint[i].usable) {
            info->aConstraintUsage[i].argvIndex = 1;
            info->aConstraintUsage[i].omit = 1;
            return SQLITE_OK;
        }
    }
    return SQLITE_CONSTRAINT;
}

static int open_cursor(sqlite3_vtab *connected, sqlite3_vtab_cursor **base) {
    RecordedCursor *cursor = g_new0(RecordedCursor, 1);
    cursor->table = ((Connected *)connected)->table;
    *base = &cursor->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base) {
    RecordedCursor *cursor = (RecordedCursor *)base;
    for (int i = 0; i < SPOOL_COUNT; i++)
        spool_reader_clear(&cursor->readers[i]);
    g_free(cursor);
    return SQLITE_OK;
}

static int next_row(sqlite3_vtab_cursor *base) {
    RecordedCursor *cursor = (RecordedCursor *)base;
    cursor->row++;
    cursor->is_past_end = !cursor->table->read_row(cursor);
    return SQLITE_OK;
}

static int first_row(sqlite3_vtab_cursor *base, int plan_number G_GNUC_UNUSED,
                     const char *plan_text G_GNUC_UNUSED, int count G_GNUC_UNUSED,
                     sqlite3_value **arguments) {
    RecordedCursor *cursor = (RecordedCursor *)base;
    cursor->recording = sqlite3_value_pointer(arguments[0], "Recording");
    if (!cursor->recording)
        return SQLITE_MISUSE;
    for (int i = 0; i < SPOOL_COUNT; i++)
        cursor->readers[i].spool = &cursor->recording->spools[i];
    return next_row(base);
}

static int is_past_end(sqlite3_vtab_cursor *base) {
    return ((RecordedCursor *)base)->is_past_end;
}

static int give_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
    return ((RecordedCursor *)base)->table->give_column(base, context, column);
}

static int give_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
    *rowid = ((RecordedCursor *)base)->row;
    return SQLITE_OK;
}

int recorded_table_register(sqlite3 *connection, const RecordedTable *table) {
    static const sqlite3_module module = {
        .xConnect = connect_table,
        .xBestIndex = plan,
        .xDisconnect = disconnect_table,
        .xOpen = open_cursor,
        .xClose = close_cursor,
        .xFilter = first_row,
        .xNext = next_row,
        .xEof = is_past_end,
        .xColumn = give_column,
        .xRowid = give_rowid,
    };
    return sqlite3_create_module(connection, table->name, &module, (void *)table);
}
