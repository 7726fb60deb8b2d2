#include "store/searches.h"

#include "store/statement.h"

// Binds each row that `reading` gives for a run to `writing`. A `new_id` other than 0 replaces the
// first column. Returns whether there were any.
static bool copy_rows(Store *store, const FoundRun *run, const char *reading, const char *writing,
                      int64_t new_id) {
    bool has_rows = false;
    sqlite3_stmt *row = statement_start(run->source, reading, "i", run->run_id);
    while (statement_next(run->source, row)) {
        sqlite3_stmt *insert = statement_start(store, writing, new_id ? "i" : "", new_id);
        for (int i = new_id ? 1 : 0; insert && i < sqlite3_column_count(row); i++)
            store_note(store, sqlite3_bind_value(insert, i + 1, sqlite3_column_value(row, i)));
        statement_next(store, insert);
        has_rows = true;
    }
    return has_rows;
}

static int64_t copy_run(Store *store, FoundRun *run) {
    // Our own transaction would lock a second connection out of the same file.
    if (g_str_equal(sqlite3_db_filename(run->source->connection, "main"),
                    sqlite3_db_filename(store->connection, "main")))
        run->source = store;
    if (!copy_rows(store, run, "run_to_copy", "add_run", 0))
        store_fail(run->source, "there is no run %" G_GINT64_FORMAT, run->run_id);
    int64_t new_id = sqlite3_last_insert_rowid(store->connection);
    sqlite3_stmt *file = statement_start(run->source, "files_to_copy", "i", run->run_id);
    while (statement_next(run->source, file))
        store_insert_file(store, new_id, (uint32_t)sqlite3_column_int64(file, 0),
                          statement_text(file, 1).bytes, statement_text(file, 2));
    copy_rows(store, run, "sites_to_copy", "add_site", new_id);
    copy_rows(store, run, "tasks_to_copy", "add_copied_task", new_id);
    copy_rows(store, run, "events_to_copy", "add_copied_event", new_id);
    copy_rows(store, run, "stretches_to_copy", "add_stretch", new_id);
    copy_rows(store, run, "hazards_to_copy", "add_hazard", new_id);
    if (run->source != store)
        store_settle(run->source, store->failure ? NULL : &store->failure);
    return new_id;
}

bool store_add_search(Store *store, StoredSearch *search, FoundRun *runs, size_t count,
                      GError **error) {
    store_begin(store);
    statement_run(store, "add_search", "ssssssuu", search->scenario, search->runtime,
                  search->verdict, search->bounds, search->coverage, search->identity,
                  search->shard, search->shard_count);
    search->search_id = sqlite3_last_insert_rowid(store->connection);
    for (FoundRun *run = runs; run < runs + count && !store->failure; run++) {
        run->run_id =
            run->recording ? store_insert_run(store, run->recording) : copy_run(store, run);
        statement_run(store, "mark_found", "iissi", run->run_id, search->search_id, run->failure,
                      run->key, run->cost);
    }
    return store_commit(store, error);
}

static void clear_search(void *item) {
    StoredSearch *search = item;
    g_free(search->scenario);
    g_free(search->runtime);
    g_free(search->identity);
    g_free(search->verdict);
    g_free(search->bounds);
    g_free(search->coverage);
}

GArray *store_read_searches(Store *store, GError **error) {
    g_autoptr(GArray) searches = g_array_new(FALSE, FALSE, sizeof(StoredSearch));
    g_array_set_clear_func(searches, clear_search);
    sqlite3_stmt *row = statement_start(store, "searches", "");
    while (statement_next(store, row)) {
        StoredSearch search = {.search_id = sqlite3_column_int64(row, 0),
                               .scenario = statement_copy_text(row, 1),
                               .runtime = statement_copy_text(row, 2),
                               .identity = statement_copy_text(row, 3),
                               .shard = (uint32_t)sqlite3_column_int64(row, 4),
                               .shard_count = (uint32_t)sqlite3_column_int64(row, 5),
                               .verdict = statement_copy_text(row, 6),
                               .bounds = statement_copy_text(row, 7),
                               .coverage = statement_copy_text(row, 8)};
        g_array_append_val(searches, search);
    }
    return store_settle(store, error) ? g_steal_pointer(&searches) : NULL;
}

static void clear_found_run(void *item) {
    FoundRun *run = item;
    g_free(run->failure);
    g_free(run->key);
    g_free(run->witness);
    g_clear_pointer(&run->recording, recording_free);
}

GArray *found_runs_new(void) {
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(FoundRun));
    g_array_set_clear_func(runs, clear_found_run);
    return runs;
}

GArray *store_read_found_runs(Store *store, int64_t search_id, GError **error) {
    g_autoptr(GArray) runs = found_runs_new();
    sqlite3_stmt *row = statement_start(store, "found_runs", "i", search_id);
    while (statement_next(store, row)) {
        FoundRun run = {.source = store,
                        .run_id = sqlite3_column_int64(row, 0),
                        .failure = statement_copy_text(row, 1),
                        .key = statement_copy_text(row, 2),
                        .cost = sqlite3_column_int64(row, 3),
                        .witness = statement_copy_text(row, 4)};
        g_array_append_val(runs, run);
    }
    return store_settle(store, error) ? g_steal_pointer(&runs) : NULL;
}
