// A recording's events as a virtual table. One INSERT ... SELECT from it is faster than batches of
// bound VALUES.
#include "store/records.h"
#include "store/statement.h"

#include "embedded.h"

EMBEDDED(store_recorded_events_sql);

// As recorded_events.sql declares them.
typedef enum Column {
    COLUMN_SEQ,
    COLUMN_TIME,
    COLUMN_KIND,
    COLUMN_INTERNAL,
    COLUMN_TASK,
    COLUMN_ACTOR,
    COLUMN_SITE,
    COLUMN_CAUSE,
    COLUMN_HIDDEN_CAUSE,
    COLUMN_END,
    COLUMN_COROUTINE,
    COLUMN_REASON,
    COLUMN_DETAIL,
    COLUMN_RECORDING,
} Column;

typedef struct Cursor {
    sqlite3_vtab_cursor base;
    Recording *recording;
    SpoolReader events;
    SpoolReader details;
    Seq seq;
    EventRecord record;
    const char *detail; // NULL past the last event
} Cursor;

static int connect_table(sqlite3 *connection, void *context G_GNUC_UNUSED, int count G_GNUC_UNUSED,
                         const char *const *arguments G_GNUC_UNUSED, sqlite3_vtab **table,
                         char **message G_GNUC_UNUSED) {
    int status = sqlite3_declare_vtab(connection, embedded_store_recorded_events_sql);
    if (status == SQLITE_OK)
        *table = g_new0(sqlite3_vtab, 1);
    return status;
}

static int disconnect_table(sqlite3_vtab *table) {
    g_free(table);
    return SQLITE_OK;
}

static int plan(sqlite3_vtab *table G_GNUC_UNUSED, sqlite3_index_info *info) {
    for (int i = 0; i < info->nConstraint; i++) {
        if (info->aConstraint[i].iColumn == COLUMN_RECORDING && info->aConstraint[i].usable) {
            info->aConstraintUsage[i].argvIndex = 1;
            info->aConstraintUsage[i].omit = 1;
            return SQLITE_OK;
        }
    }
    return SQLITE_CONSTRAINT;
}

static int open_cursor(sqlite3_vtab *table G_GNUC_UNUSED, sqlite3_vtab_cursor **cursor) {
    *cursor = (sqlite3_vtab_cursor *)g_new0(Cursor, 1);
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base) {
    Cursor *cursor = (Cursor *)base;
    spool_reader_clear(&cursor->events);
    spool_reader_clear(&cursor->details);
    g_free(cursor);
    return SQLITE_OK;
}

static int next_row(sqlite3_vtab_cursor *base) {
    Cursor *cursor = (Cursor *)base;
    bool has_record = spool_copy_next(&cursor->events, &cursor->record, sizeof cursor->record);
    cursor->detail = has_record ? spool_next(&cursor->details, cursor->record.detail_bytes) : NULL;
    cursor->seq++;
    return SQLITE_OK;
}

static int first_row(sqlite3_vtab_cursor *base, int plan_number G_GNUC_UNUSED,
                     const char *plan_text G_GNUC_UNUSED, int count G_GNUC_UNUSED,
                     sqlite3_value **arguments) {
    Cursor *cursor = (Cursor *)base;
    cursor->recording = sqlite3_value_pointer(arguments[0], "Recording");
    if (!cursor->recording)
        return SQLITE_MISUSE;
    cursor->events.spool = &cursor->recording->spools[SPOOL_EVENTS];
    cursor->details.spool = &cursor->recording->spools[SPOOL_DETAILS];
    return next_row(base);
}

static int is_past_end(sqlite3_vtab_cursor *base) {
    const Cursor *cursor = (Cursor *)base;
    return !cursor->detail || !recording_keeps(cursor->recording, cursor->seq);
}

static void give_id(sqlite3_context *context, uint32_t id) {
    if (id)
        sqlite3_result_int64(context, id);
}

static void give_word(sqlite3_context *context, const char *word) {
    if (word)
        sqlite3_result_text(context, word, -1, NULL);
}

static int give_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
    const Cursor *cursor = (Cursor *)base;
    const EventRecord *record = &cursor->record;
    switch ((Column)column) {
    case COLUMN_SEQ:
        give_id(context, cursor->seq);
        break;
    case COLUMN_TIME:
        sqlite3_result_int64(context, record->time_ns);
        break;
    case COLUMN_KIND:
        give_word(context, event_info[record->kind].name);
        break;
    case COLUMN_INTERNAL:
        sqlite3_result_int(context, record->internal);
        break;
    case COLUMN_TASK:
        give_id(context, record->task);
        break;
    case COLUMN_ACTOR:
        give_id(context, record->actor);
        break;
    case COLUMN_SITE:
        give_id(context, record->site);
        break;
    case COLUMN_CAUSE:
        give_id(context, record->cause);
        break;
    case COLUMN_HIDDEN_CAUSE:
        give_id(context, record->direct_cause == record->cause ? 0 : record->direct_cause);
        break;
    case COLUMN_END:
        give_id(context, record->end);
        break;
    case COLUMN_COROUTINE:
        give_word(context, cursor->recording->function_names[record->coroutine]);
        break;
    case COLUMN_REASON:
        give_word(context, reason_words[record->reason]);
        break;
    case COLUMN_DETAIL:
        if (record->detail_bytes > 0 || record->kind == EVENT_LOG)
            sqlite3_result_text64(context, cursor->detail, record->detail_bytes, NULL, SQLITE_UTF8);
        break;
    case COLUMN_RECORDING:
        break;
    }
    return SQLITE_OK;
}

static int give_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
    *rowid = ((Cursor *)base)->seq;
    return SQLITE_OK;
}

int recorded_events_register(sqlite3 *connection) {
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
    return sqlite3_create_module(connection, "recorded_events", &module, NULL);
}
