// A recording's rows as table-valued functions. One INSERT ... SELECT from such a table is faster
// than batches of bound VALUES.
#pragma once

#include "store/records.h"

#include <sqlite3.h>

typedef struct RecordedTable RecordedTable;

typedef struct RecordedCursor {
    sqlite3_vtab_cursor base;
    const RecordedTable *table;
    Recording *recording;
    SpoolReader readers[SPOOL_COUNT];
    uint32_t row; // from 1
    bool is_past_end;
    union {
        EventRecord event;
        TaskRecord task;
    };
    const char *text; // the event's detail, or the task's name
} RecordedCursor;

struct RecordedTable {
    const char *name;
    const char *declaration; // the first column is the hidden argument, a Recording
    bool (*read_row)(RecordedCursor *cursor);
    int (*give_column)(sqlite3_vtab_cursor *cursor, sqlite3_context *context, int column);
};

// Each has the columns of its stored table after run_id.
extern const RecordedTable recorded_events, recorded_tasks;

int recorded_table_register(sqlite3 *connection, const RecordedTable *table);
