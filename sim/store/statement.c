#include "store/statement.h"

#include "base/embedded.h"

#include <string.h>

EMBEDDED(store_write_sql);
EMBEDDED(store_read_sql);

void store_fail(Store *store, const char *format, ...) {
    if (store->failure)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_set_error(&store->failure, G_FILE_ERROR, G_FILE_ERROR_FAILED, "%s: %s", store->name, cause);
}

bool store_note(Store *store, int status) {
    if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE)
        return !store->failure;
    int system_error = sqlite3_system_errno(store->connection);
    if (sqlite3_extended_errcode(store->connection) == SQLITE_READONLY_ROLLBACK)
        store_fail(store,
                   "a writer was killed, and its unfinished run can be undone only with "
                   "permission to write; open it as its owner, or copy it with its -journal file");
    else if (system_error && (status == SQLITE_CANTOPEN || status == SQLITE_IOERR))
        store_fail(store, "%s: %s", sqlite3_errmsg(store->connection), g_strerror(system_error));
    else
        store_fail(store, "%s", sqlite3_errmsg(store->connection));
    return false;
}

// A statement that is left in the middle of its rows keeps other processes from writing.
static void reset_statements(Store *store) {
    GHashTableIter iterator;
    void *statement = NULL;
    g_hash_table_iter_init(&iterator, store->statements);
    while (g_hash_table_iter_next(&iterator, NULL, &statement))
        sqlite3_reset(statement);
}

bool store_settle(Store *store, GError **error) {
    reset_statements(store);
    if (!store->failure)
        return true;
    GError *failure = g_steal_pointer(&store->failure);
    if (!sqlite3_get_autocommit(store->connection)) {
        statement_run(store, "roll_back", "");
        g_clear_error(&store->failure);
    }
    g_propagate_error(error, failure);
    return false;
}

void store_begin(Store *store) {
    statement_run(store, "begin", "");
}

bool store_commit(Store *store, GError **error) {
    statement_run(store, "commit", "");
    return store_settle(store, error);
}

static sqlite3_stmt *prepare(Store *store, const char *name) {
    sqlite3_stmt *statement = g_hash_table_lookup(store->statements, name);
    if (statement) {
        sqlite3_reset(statement);
        return statement;
    }
    g_autofree char *heading = g_strdup_printf("-- name: %s\n", name);
    const char *text = strstr(embedded_store_write_sql, heading);
    text = text ? text : strstr(embedded_store_read_sql, heading);
    g_assert(text);
    if (store_note(store, sqlite3_prepare_v2(store->connection, text, -1, &statement, NULL)))
        g_hash_table_insert(store->statements, (void *)name, statement);
    return statement;
}

static int bind(sqlite3_stmt *statement, int index, char type, va_list *arguments) {
    if (type == 'i')
        return sqlite3_bind_int64(statement, index, va_arg(*arguments, int64_t));
    if (type == 's')
        return sqlite3_bind_text(statement, index, va_arg(*arguments, const char *), -1, NULL);
    if (type == 'p')
        return sqlite3_bind_pointer(statement, index, va_arg(*arguments, Recording *), "Recording",
                                    NULL);
    if (type == 't') {
        Chars text = va_arg(*arguments, Chars);
        return sqlite3_bind_text64(statement, index, text.bytes, text.length, NULL, SQLITE_UTF8);
    }
    uint32_t number = va_arg(*arguments, uint32_t);
    return type == 'n' && number == 0 ? sqlite3_bind_null(statement, index)
                                      : sqlite3_bind_int64(statement, index, number);
}

static sqlite3_stmt *start(Store *store, const char *name, const char *types, va_list *arguments) {
    sqlite3_stmt *statement = store->failure ? NULL : prepare(store, name);
    for (int i = 0; statement && types[i]; i++)
        if (!store_note(store, bind(statement, i + 1, types[i], arguments)))
            return NULL;
    return statement;
}

sqlite3_stmt *statement_start(Store *store, const char *name, const char *types, ...) {
    va_list arguments;
    va_start(arguments, types);
    sqlite3_stmt *statement = start(store, name, types, &arguments);
    va_end(arguments);
    return statement;
}

bool statement_next(Store *store, sqlite3_stmt *statement) {
    if (store->failure)
        return false;
    int status = sqlite3_step(statement);
    return store_note(store, status) && status == SQLITE_ROW;
}

int64_t statement_run(Store *store, const char *name, const char *types, ...) {
    va_list arguments;
    va_start(arguments, types);
    sqlite3_stmt *statement = start(store, name, types, &arguments);
    va_end(arguments);
    int64_t value = statement_next(store, statement) ? sqlite3_column_int64(statement, 0) : 0;
    sqlite3_reset(statement);
    return value;
}

Chars statement_text(sqlite3_stmt *statement, int column) {
    const char *text = (const char *)sqlite3_column_text(statement, column);
    return (Chars){text ? text : "", (uint32_t)sqlite3_column_bytes(statement, column)};
}

char *statement_copy_text(sqlite3_stmt *statement, int column) {
    return g_strdup((const char *)sqlite3_column_text(statement, column));
}
