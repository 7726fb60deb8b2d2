// The cells of a recording's events and tasks.
#include "store/recorded_table.h"

typedef enum EventColumn {
    COLUMN_RECORDING,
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
} EventColumn;

typedef enum TaskColumn {
    TASK_COLUMN_RECORDING,
    TASK_COLUMN_ID,
    TASK_COLUMN_NAME,
    TASK_COLUMN_PARENT,
    TASK_COLUMN_DEPTH,
    TASK_COLUMN_CREATED,
} TaskColumn;

static void give_id(sqlite3_context *context, uint32_t id) {
    if (id)
        sqlite3_result_int64(context, id);
}

static void give_word(sqlite3_context *context, const char *word) {
    if (word)
        sqlite3_result_text(context, word, -1, NULL);
}

static bool read_event(RecordedCursor *cursor) {
    EventRecord *record = &cursor->event;
    return recording_keeps(cursor->recording, cursor->row) &&
           spool_copy_next(&cursor->readers[SPOOL_EVENTS], record, sizeof *record) &&
           (cursor->text = spool_next(&cursor->readers[SPOOL_DETAILS], record->detail_bytes));
}

static int give_event_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
    const RecordedCursor *cursor = (RecordedCursor *)base;
    const EventRecord *record = &cursor->event;
    switch ((EventColumn)column) {
    case COLUMN_SEQ:
        give_id(context, cursor->row);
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
            sqlite3_result_text64(context, cursor->text, record->detail_bytes, NULL, SQLITE_UTF8);
        break;
    case COLUMN_RECORDING:
        break;
    }
    return SQLITE_OK;
}

const RecordedTable recorded_events = {
    "recorded_events",
    "CREATE TABLE x (recording HIDDEN, seq, time_ns, kind, internal, task_id, actor_id, site_id, "
    "cause_seq, hidden_cause_seq, end_seq, coroutine, reason, detail)",
    read_event, give_event_column};

static bool read_task(RecordedCursor *cursor) {
    SpoolReader *reader = &cursor->readers[SPOOL_TASKS];
    TaskRecord *record = &cursor->task;
    return spool_copy_next(reader, record, sizeof *record) &&
           recording_keeps(cursor->recording, record->created) &&
           (cursor->text = spool_next(reader, record->name_bytes));
}

static int give_task_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
    const RecordedCursor *cursor = (RecordedCursor *)base;
    const TaskRecord *record = &cursor->task;
    switch ((TaskColumn)column) {
    case TASK_COLUMN_ID:
        sqlite3_result_int64(context, record->task);
        break;
    case TASK_COLUMN_NAME:
        sqlite3_result_text64(context, cursor->text, record->name_bytes, NULL, SQLITE_UTF8);
        break;
    case TASK_COLUMN_PARENT:
        give_id(context, record->parent);
        break;
    case TASK_COLUMN_DEPTH:
        sqlite3_result_int64(context, record->depth);
        break;
    case TASK_COLUMN_CREATED:
        sqlite3_result_int64(context, record->created);
        break;
    case TASK_COLUMN_RECORDING:
        break;
    }
    return SQLITE_OK;
}

const RecordedTable recorded_tasks = {
    "recorded_tasks",
    "CREATE TABLE x (recording HIDDEN, task_id, name, parent_id, depth, created_seq)", read_task,
    give_task_column};
