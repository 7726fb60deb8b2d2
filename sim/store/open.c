#include "store/recorded_table.h"
#include "store/statement.h"

#include "base/embedded.h"

#include <errno.h>
#include <string.h>

EMBEDDED(schema_sql);

// As schema.sql sets them.
enum {
    APPLICATION_ID = 0x4353494D,
    SCHEMA_VERSION = 1,
};

// The start of an SQLite file, in 32-bit big-endian words.
enum {
    HEADER_WORDS = 25,
    HEADER_VERSION = 15,
    HEADER_APPLICATION = 17,
};

enum {
    WAIT_STEP_US = 2000,
    WAIT_NOTICE_STEPS = 5 * G_USEC_PER_SEC / WAIT_STEP_US,
    WAIT_LIMIT_STEPS = 600 * G_USEC_PER_SEC / WAIT_STEP_US,
};

static int wait_for_lock(void *context, int steps) {
    Store *store = context;
    if (steps == WAIT_NOTICE_STEPS && !store->said_waiting) {
        g_autoptr(GString) name = g_string_new(NULL);
        write_printable(name, store->name, strlen(store->name));
        g_printerr("cancelsim: waiting for another process to finish with %s\n", name->str);
        store->said_waiting = true;
    }
    g_usleep(WAIT_STEP_US);
    return steps < WAIT_LIMIT_STEPS;
}

static void check_identity(Store *store, int64_t application, int64_t version) {
    if (application != APPLICATION_ID || version < 1)
        store_fail(store, "not a cancelsim trace database; it was left untouched");
    else if (version > SCHEMA_VERSION)
        store_fail(store,
                   "this trace database is of version %" G_GINT64_FORMAT
                   ", which needs a newer cancelsim; it was left untouched",
                   version);
}

// A query would roll back another program's journal or checkpoint its log, so the file is judged
// first by its bytes. Opening it a second time would drop this process's locks on it.
static void check_header(Store *store) {
    sqlite3_file *file = NULL;
    uint32_t header[HEADER_WORDS] = {0};
    sqlite3_file_control(store->connection, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    // SQLite gives the size of a file of one byte as 0, so emptiness is found by reading.
    if (file->pMethods->xRead(file, header, 1, 0) == SQLITE_IOERR_SHORT_READ)
        return;
    file->pMethods->xRead(file, header, sizeof header, 0);
    check_identity(store, GUINT32_FROM_BE(header[HEADER_APPLICATION]),
                   GUINT32_FROM_BE(header[HEADER_VERSION]));
}

// False for a file with nothing in it yet.
static bool has_schema(Store *store) {
    if (statement_run(store, "schema_changes", "") == 0)
        return false;
    check_identity(store, statement_run(store, "application", ""),
                   statement_run(store, "version", ""));
    return true;
}

// It has a small transaction of its own, so that the header is the first thing in the file.
static void create_schema(Store *store) {
    // There is nothing to lose yet, and the first run's commit makes it durable.
    statement_run(store, "sync_never", "");
    store_begin(store);
    if (!has_schema(store) && !store->failure)
        store_note(store, sqlite3_exec(store->connection, embedded_schema_sql, NULL, NULL, NULL));
    statement_run(store, "commit", "");
}

static void make_folders(Store *store, const char *path) {
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        store_fail(store, "cannot make the folder %s: %s", folder, g_strerror(errno));
}

static void connect(Store *store, const char *path, StoreMode mode) {
    // A reader asks to write too, since only then can it undo what a killed writer left. SQLite
    // settles for reading where the file allows no more.
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    if (mode == STORE_WRITE)
        flags |= SQLITE_OPEN_CREATE;
    // An absolute path is never taken for a URI or for ":memory:".
    g_autofree char *folder = g_get_current_dir();
    g_autofree char *file =
        !path || g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(folder, path, NULL);
    if (!store_note(store, sqlite3_open_v2(file ? file : "", &store->connection, flags, NULL)))
        return;
    sqlite3_busy_handler(store->connection, wait_for_lock, store);
    sqlite3_db_config(store->connection, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(store->connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    if (path)
        check_header(store);
}

static void check_path(Store *store, const char *path, StoreMode mode) {
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return;
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        store_fail(store, "a trace database must be a plain file");
    else if (mode == STORE_WRITE)
        make_folders(store, path);
    else
        store_fail(store, "no such trace database; `cancelsim run` makes one");
}

static void prepare_to_write(Store *store) {
    if (sqlite3_db_readonly(store->connection, "main"))
        store_fail(store, "this trace database cannot be written; choose --db PATH or --no-db");
    store_note(store, recorded_table_register(store->connection, &recorded_events));
    store_note(store, recorded_table_register(store->connection, &recorded_tasks));
    if (!has_schema(store))
        create_schema(store);
    statement_run(store, "sync_on_commit", "");
}

static void finalize(void *statement) {
    sqlite3_finalize(statement);
}

Store *store_open(const char *path, StoreMode mode, GError **error) {
    Store *store = g_atomic_rc_box_new0(Store);
    store->name = g_strdup(path ? path : "the temporary database");
    store->statements = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, finalize);
    if (path)
        check_path(store, path, mode);
    if (!store->failure)
        connect(store, path, mode);
    if (!store->failure && mode == STORE_WRITE)
        prepare_to_write(store);
    else if (!has_schema(store))
        store_fail(store, "this trace database is empty");
    if (!store->connection)
        g_propagate_error(error, g_steal_pointer(&store->failure));
    else if (store_settle(store, error))
        return store;
    store_close(store);
    return NULL;
}

static void clear_store(void *memory) {
    Store *store = memory;
    g_hash_table_unref(store->statements);
    sqlite3_close(store->connection);
    g_clear_error(&store->failure);
    g_free(store->name);
}

void store_close(Store *store) {
    if (store)
        g_atomic_rc_box_release_full(store, clear_store);
}
