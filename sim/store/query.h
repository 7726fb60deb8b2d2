// Queries that somebody else wrote. They can only read.
#pragma once

#include "base/json_writer.h"
#include "store/store.h"

#include <sqlite3.h>

// From then on the store can do nothing but read.
void store_guard(Store *store);
// Prepares the first statement of `*text` on a guarded store, and moves `*text` past it. At the end
// of the text `*statement` is NULL. On failure it appends why, and moves `*text` to the fault.
bool query_prepare(Store *store, const char **text, sqlite3_stmt **statement, GString *why);
// Gives :run its value. Any other parameter would be NULL in silence, and so is a fault.
bool query_bind_run(sqlite3_stmt *statement, int64_t run_id, GString *why);

typedef enum SqlVerdict {
    SQL_HOLDS,
    SQL_DIFFERS, // it gave other rows
    SQL_INVALID, // bad input: it is no query, does more than read, or passed a limit
} SqlVerdict;

// A private database with this finished run alone, as run 1, whatever else is or is not stored.
Store *store_open_run(Recording *recording, GError **error);

// Judges an EXPECT_SQL on such a database, within limits on its time and memory. For SQL_DIFFERS it
// appends the first rows that came, one JSON array a line; for SQL_INVALID, why.
SqlVerdict store_check_expectation(Store *store, const Scenario *scenario,
                                   const Expectation *expectation, GString *found);

// In both, a blob becomes hexadecimal digits. As text, NULL is nothing.
void write_sql_value(GString *out, sqlite3_value *value);
void json_sql_value(Json *json, const char *key, sqlite3_value *value);
