// An `sql` expectation. One SQL function can run for minutes without heeding an interrupt, so the
// query has a thread of its own, which is left behind if it will not stop.
#include "store/query.h"
#include "store/statement.h"

#include <string.h>

enum {
    QUERY_SECONDS = 5,
    QUERY_MEMORY_MIB = 512,
    GRACE_US = 500000,
    SHOWN_ROWS = 10,
    SHOWN_BYTES = 200,
};

typedef struct QueryJob {
    Store *store;
    char *sql;
    uint32_t max_rows;
    GPtrArray *rows; // each a GPtrArray of sqlite3_value
    GString *fault;
    GAsyncQueue *done;
} QueryJob;

// SQLite has one limit for the whole process, so it is lowered only while some query runs.
static void count_running_query(int change) {
    static GMutex mutex;
    static int running;
    static int64_t usual_hard_limit;
    static int64_t usual_soft_limit;
    g_mutex_lock(&mutex);
    if (running == 0) {
        usual_soft_limit = sqlite3_soft_heap_limit64(-1);
        usual_hard_limit =
            sqlite3_hard_heap_limit64(sqlite3_memory_used() + ((int64_t)QUERY_MEMORY_MIB << 20));
    }
    running += change;
    if (running == 0) {
        sqlite3_hard_heap_limit64(usual_hard_limit);
        sqlite3_soft_heap_limit64(usual_soft_limit);
    }
    g_mutex_unlock(&mutex);
}

static void free_value(void *value) {
    sqlite3_value_free(value);
}

static void free_row(void *row) {
    g_ptr_array_unref(row);
}

static int collect_rows(QueryJob *job, sqlite3_stmt *statement) {
    int status = SQLITE_ROW;
    while (job->rows->len < job->max_rows && (status = sqlite3_step(statement)) == SQLITE_ROW) {
        GPtrArray *row = g_ptr_array_new_with_free_func(free_value);
        g_ptr_array_add(job->rows, row);
        for (int i = 0; i < sqlite3_column_count(statement); i++) {
            sqlite3_value *value = sqlite3_value_dup(sqlite3_column_value(statement, i));
            if (!value)
                return SQLITE_NOMEM;
            g_ptr_array_add(row, value);
        }
    }
    return status;
}

static void run_statement(QueryJob *job, sqlite3_stmt *statement) {
    if (!query_bind_run(statement, 1, job->fault))
        return;
    int status = collect_rows(job, statement);
    if (status == SQLITE_NOMEM)
        g_string_printf(job->fault, "the query needs more than %d MiB", QUERY_MEMORY_MIB);
    else if (status != SQLITE_ROW && status != SQLITE_DONE)
        g_string_assign(job->fault, sqlite3_errmsg(job->store->connection));
}

static void run_query(QueryJob *job) {
    const char *text = job->sql;
    sqlite3_stmt *statement = NULL;
    sqlite3_stmt *second = NULL;
    if (query_prepare(job->store, &text, &statement, job->fault) &&
        query_prepare(job->store, &text, &second, job->fault)) {
        if (statement && !second)
            run_statement(job, statement);
        else
            g_string_assign(job->fault, "there must be exactly one query");
    }
    sqlite3_finalize(statement);
    sqlite3_finalize(second);
}

static void clear_job(void *memory) {
    QueryJob *job = memory;
    g_ptr_array_unref(job->rows);
    g_string_free(job->fault, TRUE);
    g_async_queue_unref(job->done);
    g_free(job->sql);
    store_close(job->store);
}

static void *work(void *memory) {
    QueryJob *job = memory;
    count_running_query(1);
    run_query(job);
    count_running_query(-1);
    g_async_queue_push(job->done, job);
    g_atomic_rc_box_release_full(job, clear_job);
    return NULL;
}

static bool finishes_in_time(QueryJob *job) {
    GThread *thread = g_thread_new("sql", work, g_atomic_rc_box_acquire(job));
    bool in_time = g_async_queue_timeout_pop(job->done, (guint64)QUERY_SECONDS * G_USEC_PER_SEC);
    if (!in_time) {
        sqlite3_interrupt(job->store->connection);
        job->store->is_stuck = !g_async_queue_timeout_pop(job->done, GRACE_US);
    }
    if (job->store->is_stuck)
        g_thread_unref(thread);
    else
        g_thread_join(thread);
    return in_time;
}

// Numbers are equal by value, and a boolean is SQL's 0 or 1.
static bool value_matches(const Program *program, const Node *wanted, sqlite3_value *value) {
    int type = sqlite3_value_type(value);
    bool is_number = type == SQLITE_INTEGER || type == SQLITE_FLOAT;
    switch (wanted->kind) {
    case NODE_NONE:
        return type == SQLITE_NULL;
    case NODE_FLOAT:
        return is_number && sqlite3_value_double(value) == program->floats[wanted->index];
    case NODE_STRING: {
        Chars text = program->strings[wanted->symbol];
        return type == SQLITE_TEXT && (uint32_t)sqlite3_value_bytes(value) == text.length &&
               memcmp(sqlite3_value_text(value), text.bytes, text.length) == 0;
    }
    default:
        return type == SQLITE_INTEGER
                   ? sqlite3_value_int64(value) == wanted->integer
                   : is_number && sqlite3_value_double(value) == (double)wanted->integer;
    }
}

static bool rows_match(const Program *program, Nodes wanted, const GPtrArray *rows) {
    if (rows->len != wanted.count)
        return false;
    for (uint32_t i = 0; i < rows->len; i++) {
        const GPtrArray *row = rows->pdata[i];
        Nodes cells = wanted.at[i]->items;
        if (row->len != cells.count)
            return false;
        for (uint32_t j = 0; j < row->len; j++)
            if (!value_matches(program, cells.at[j], row->pdata[j]))
                return false;
    }
    return true;
}

static void write_rows(const GPtrArray *rows, bool has_more, GString *out) {
    for (uint32_t i = 0; i < rows->len; i++) {
        const GPtrArray *row = rows->pdata[i];
        Json json = {.out = out};
        size_t start = out->len;
        json_begin_array(&json, NULL);
        for (uint32_t j = 0; j < row->len && out->len - start <= SHOWN_BYTES; j++)
            json_sql_value(&json, NULL, row->pdata[j]);
        json_end_array(&json);
        if (out->len - start > SHOWN_BYTES) {
            const char *cut = g_utf8_prev_char(out->str + start + SHOWN_BYTES);
            g_string_append(g_string_truncate(out, (size_t)(cut - out->str)), "...");
        }
        if (out->str[out->len - 1] != '\n')
            g_string_append_c(out, '\n');
    }
    if (has_more)
        g_string_append(out, "...\n");
}

SqlVerdict store_check_expectation(Store *store, const Scenario *scenario,
                                   const Expectation *expectation, GString *found) {
    if (store->is_stuck) {
        g_string_append(found, "an earlier query has not stopped");
        return SQL_INVALID;
    }
    QueryJob *job = g_atomic_rc_box_new(QueryJob);
    *job = (QueryJob){.store = g_atomic_rc_box_acquire(store),
                      .sql = g_strdup(expectation->sql),
                      .max_rows = expectation->rows.count + SHOWN_ROWS,
                      .rows = g_ptr_array_new_with_free_func(free_row),
                      .fault = g_string_new(NULL),
                      .done = g_async_queue_new()};
    SqlVerdict verdict = SQL_INVALID;
    if (!finishes_in_time(job)) {
        g_string_append_printf(found, "the query did not finish within %d seconds", QUERY_SECONDS);
    } else if (job->fault->len > 0) {
        g_string_append(found, job->fault->str);
    } else if (rows_match(&scenario->program, expectation->rows, job->rows)) {
        verdict = SQL_HOLDS;
    } else {
        write_rows(job->rows, job->rows->len == job->max_rows, found);
        verdict = SQL_DIFFERS;
    }
    g_atomic_rc_box_release_full(job, clear_job);
    return verdict;
}
