#include "store/trace.h"

static void fail_to_find(Store *store, const RunChoice *choice) {
    g_autoptr(GString) wanted = g_string_new("there is no stored run");
    if (choice->run_id)
        g_string_append_printf(wanted, " %" G_GINT64_FORMAT, choice->run_id);
    if (choice->scenario)
        g_string_append_printf(wanted, " of %s", choice->scenario);
    if (choice->runtimes)
        g_string_append(wanted, " on that runtime");
    store_fail(store, "%s; `cancelsim sql 'SELECT * FROM runs'` lists those there are",
               wanted->str);
}

int64_t store_find_run(Store *store, const RunChoice *choice, GError **error) {
    int64_t run_id = 0;
    sqlite3_stmt *row = statement_start(store, "find_runs", "is", choice->run_id, choice->scenario);
    while (!run_id && statement_next(store, row))
        if (!choice->runtimes || choice->runtimes & runtime_set_named(statement_text(row, 1).bytes))
            run_id = sqlite3_column_int64(row, 0);
    if (!run_id)
        fail_to_find(store, choice);
    else if (!choice->run_id)
        run_id = statement_run(store, "simplest_of_search", "i", run_id);
    return store_settle(store, error) ? run_id : 0;
}

// Takes a row's columns in turn.
typedef struct Columns {
    Trace *trace;
    sqlite3_stmt *row;
    int next;
} Columns;

static int64_t take_integer(Columns *columns) {
    return sqlite3_column_int64(columns->row, columns->next++);
}

static uint32_t take_id(Columns *columns) {
    return (uint32_t)take_integer(columns);
}

static const char *take_text(Columns *columns) {
    Chars text = statement_text(columns->row, columns->next++);
    return g_string_chunk_insert_len(columns->trace->strings, text.bytes, text.length);
}

static CancelsimPlace take_place(Columns *columns) {
    CancelsimPlace place = {.file = take_text(columns)};
    place.line = take_id(columns);
    place.column = take_id(columns);
    return place;
}

Trace trace_open(Store *store, int64_t run_id) {
    Trace trace = {.store = store, .strings = g_string_chunk_new(1 << 16), .run_id = run_id};
    Columns columns = {&trace, statement_start(store, "run", "i", run_id), 0};
    statement_next(store, columns.row);
    trace.scenario = take_text(&columns);
    trace.runtime = take_text(&columns);
    trace.outcome = take_text(&columns);
    trace.exception = take_text(&columns);
    trace.reason = take_text(&columns);
    trace.failure = take_text(&columns);
    trace.end_ns = take_integer(&columns);
    trace.last_seq = take_id(&columns);
    trace.trace_all = take_integer(&columns);
    return trace;
}

void trace_close(Trace *trace) {
    g_string_chunk_free(trace->strings);
}

static EventKind kind_named(const char *name) {
    EventKind kind = 0;
    while (kind < EVENT_KIND_COUNT && !g_str_equal(event_info[kind].name, name))
        kind++;
    return kind;
}

static StoredEvent take_event(Columns *columns) {
    StoredEvent stored = {0};
    CancelsimEvent *event = &stored.event;
    event->seq = take_id(columns);
    event->cause_seq = take_id(columns);
    event->time_ns = take_integer(columns);
    event->kind = take_text(columns);
    event->task = take_text(columns);
    event->actor = take_text(columns);
    event->coroutine = take_text(columns);
    event->detail_length = statement_text(columns->row, columns->next).length;
    event->detail = take_text(columns);
    event->place = take_place(columns);
    stored.kind = kind_named(event->kind);
    stored.reason = take_text(columns);
    stored.source = take_text(columns);
    stored.end_seq = take_id(columns);
    stored.task_id = take_id(columns);
    stored.actor_id = take_id(columns);
    stored.site_id = take_id(columns);
    stored.assumed = take_integer(columns);
    return stored;
}

GArray *trace_events(Trace *trace, Seq first, Seq last) {
    GArray *events = g_array_new(FALSE, FALSE, sizeof(StoredEvent));
    sqlite3_stmt *row = statement_start(trace->store, "events", "iuu", trace->run_id, first, last);
    while (statement_next(trace->store, row)) {
        StoredEvent event = take_event(&(Columns){trace, row, 0});
        g_array_append_val(events, event);
    }
    return events;
}

bool trace_event(Trace *trace, Seq seq, StoredEvent *event) {
    g_autoptr(GArray) events = trace_events(trace, seq, seq);
    if (events->len == 0)
        return false;
    *event = g_array_index(events, StoredEvent, 0);
    return true;
}

GArray *trace_hazards(Trace *trace, const char *name, uint32_t count) {
    GArray *hazards = g_array_new(FALSE, FALSE, sizeof(StoredHazard));
    sqlite3_stmt *row = statement_start(trace->store, "hazards", "isu", trace->run_id, name, count);
    while (statement_next(trace->store, row)) {
        Columns columns = {trace, row, 0};
        StoredHazard hazard = {.seq = take_id(&columns)};
        hazard.name = take_text(&columns);
        hazard.task = take_text(&columns);
        hazard.message = take_text(&columns);
        hazard.mend = take_text(&columns);
        hazard.source = take_text(&columns);
        hazard.place = take_place(&columns);
        hazard.teardown = take_integer(&columns);
        g_array_append_val(hazards, hazard);
    }
    return hazards;
}

void trace_write_outcome(const Trace *trace, GString *out) {
    g_string_append(out, trace->outcome);
    if (*trace->exception)
        g_string_append_printf(out, " %s", trace->exception);
    if (*trace->reason)
        g_string_append_printf(out, ": %s", trace->reason);
}
