// Running our own SQL. A store remembers its first failure and then does nothing more, so a series
// of calls needs one check, at its end.
#pragma once

#include "store/store.h"

#include <sqlite3.h>

// It is counted, for the sake of a query that outlives its time limit.
struct Store {
    sqlite3 *connection;
    char *name;             // for messages
    GHashTable *statements; // by name
    GError *failure;
    bool said_waiting;
    bool is_stuck; // a query that would not stop still has the connection
};

// Records what SQLite last reported, unless `status` is a success. Returns whether all is well.
bool store_note(Store *store, int status);
G_GNUC_PRINTF(2, 3) void store_fail(Store *store, const char *format, ...);
// Ends a series of calls: resets every statement, and hands over the failure if there was one.
bool store_settle(Store *store, GError **error);

// Between these two the file is locked for writing. store_commit settles, and after a failure rolls
// back.
void store_begin(Store *store);
bool store_commit(Store *store, GError **error);

// The statement that follows the line "-- name: NAME" in one of the store's .sql files, bound and
// ready; NULL after a failure. `name` is a literal, and `types` has a letter for each argument:
//   i  int64_t        n  uint32_t, where 0 is NULL       u  uint32_t
//   s  string or NULL t  Chars                           p  Recording *
sqlite3_stmt *statement_start(Store *store, const char *name, const char *types, ...);
// Whether there is another row.
bool statement_next(Store *store, sqlite3_stmt *statement);
// Runs one, and gives the first value of its first row, or 0.
int64_t statement_run(Store *store, const char *name, const char *types, ...);

// A column as text, empty if it is NULL.
Chars statement_text(sqlite3_stmt *statement, int column);
// A copy for the caller to free, or NULL if it is NULL.
char *statement_copy_text(sqlite3_stmt *statement, int column);

// Within a transaction. Returns the run_id.
int64_t store_insert_run(Store *store, Recording *recording);
void store_insert_file(Store *store, int64_t run_id, uint32_t file_id, const char *path,
                       Chars text);
