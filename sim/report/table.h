// The rows of a query, as a table for people, CSV or JSON.
#pragma once

#include "report/json.h"
#include "report/terminal.h"

#include <sqlite3.h>

typedef enum TableFormat {
    TABLE_TEXT,
    TABLE_CSV,
    TABLE_JSON,
} TableFormat;

// Steps through the rows, appending to `terminal.out` and calling `flush` to empty it as it grows.
// Returns SQLite's last status, which is SQLITE_DONE if all went well.
int table_write(sqlite3_stmt *statement, TableFormat format, Terminal terminal,
                void (*flush)(GString *text));
