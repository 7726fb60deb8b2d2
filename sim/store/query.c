#include "store/query.h"

#include "store/statement.h"

static const char *const describing_pragmas[] = {
    "table_info", "table_xinfo", "table_list", "index_list", "index_info", NULL,
};
static const char *const unsafe_functions[] = {"load_extension", "fts3_tokenizer", NULL};

static bool is_among(const char *const *names, const char *name) {
    for (; *names; names++)
        if (g_ascii_strcasecmp(*names, name) == 0)
            return true;
    return false;
}

static int authorize(void *context G_GNUC_UNUSED, int action, const char *first, const char *second,
                     const char *database G_GNUC_UNUSED, const char *view G_GNUC_UNUSED) {
    switch (action) {
    case SQLITE_SELECT:
    case SQLITE_READ:
    case SQLITE_RECURSIVE:
        return SQLITE_OK;
    case SQLITE_FUNCTION:
        return is_among(unsafe_functions, second) ? SQLITE_DENY : SQLITE_OK;
    case SQLITE_PRAGMA:
        return is_among(describing_pragmas, first) ? SQLITE_OK : SQLITE_DENY;
    case SQLITE_UPDATE:
        // SQLite asks this as it sets up json_each and its like, though it writes nothing.
        return g_str_equal(first, "sqlite_master") ? SQLITE_OK : SQLITE_DENY;
    default:
        return SQLITE_DENY;
    }
}

void store_guard(Store *store) {
    statement_run(store, "forbid_writes", "");
    sqlite3_limit(store->connection, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_set_authorizer(store->connection, authorize, NULL);
}

bool query_prepare(Store *store, const char **text, sqlite3_stmt **statement, GString *why) {
    const char *rest = *text;
    int status = SQLITE_OK;
    *statement = NULL;
    // Comments and stray semicolons give no statement.
    while (status == SQLITE_OK && !*statement && *rest) {
        *text = rest;
        status = sqlite3_prepare_v2(store->connection, *text, -1, statement, &rest);
    }
    if (status == SQLITE_OK && sqlite3_stmt_readonly(*statement)) {
        *text = rest;
        return true;
    }
    bool would_write = status == SQLITE_OK || status == SQLITE_AUTH;
    g_string_append(why, would_write ? "a query may only read" : sqlite3_errmsg(store->connection));
#if SQLITE_VERSION_NUMBER >= 3038000 // before, an error is placed at the start of its statement
    *text += MAX(sqlite3_error_offset(store->connection), 0);
#endif
    while (g_ascii_isspace(**text))
        ++*text;
    sqlite3_finalize(g_steal_pointer(statement));
    return false;
}

bool query_bind_run(sqlite3_stmt *statement, int64_t run_id, GString *why) {
    for (int i = 1; i <= sqlite3_bind_parameter_count(statement); i++) {
        if (g_strcmp0(sqlite3_bind_parameter_name(statement, i), ":run") != 0) {
            g_string_assign(why, "the only parameter that has a value is :run");
            return false;
        }
        sqlite3_bind_int64(statement, i, run_id);
    }
    return true;
}

Store *store_open_run(Recording *recording, GError **error) {
    Store *store = store_open(NULL, STORE_WRITE, error);
    if (!store)
        return NULL;
    if (recording_is_too_long(recording))
        store_fail(store, "the run was stopped at a limit, and is too long to be queried");
    // So the limit on memory also bounds what a query would spill to the disk.
    statement_run(store, "sort_in_memory", "");
    if (!store_add_runs(store, &recording, 1, NULL, error)) {
        store_close(store);
        return NULL;
    }
    store_guard(store);
    return store;
}

void write_sql_value(GString *out, sqlite3_value *value) {
    if (sqlite3_value_type(value) == SQLITE_BLOB) {
        const unsigned char *bytes = sqlite3_value_blob(value);
        for (int i = 0; i < sqlite3_value_bytes(value); i++)
            g_string_append_printf(out, "%02x", bytes[i]);
    } else if (sqlite3_value_text(value)) {
        g_string_append_len(out, (const char *)sqlite3_value_text(value),
                            sqlite3_value_bytes(value));
    }
}

void json_sql_value(Json *json, const char *key, sqlite3_value *value) {
    int type = sqlite3_value_type(value);
    if (type == SQLITE_NULL) {
        json_string(json, key, NULL);
    } else if (type == SQLITE_INTEGER) {
        json_integer(json, key, sqlite3_value_int64(value));
    } else if (type == SQLITE_FLOAT) {
        json_number(json, key, sqlite3_value_double(value));
    } else {
        g_autoptr(GString) text = g_string_new(NULL);
        write_sql_value(text, value);
        json_bytes(json, key, text->str, text->len);
    }
}
