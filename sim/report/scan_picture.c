#include "report/scan_picture.h"

int64_t store_latest_scan(Store *store, bool only_if_last) {
    int64_t search_id = statement_run(store, "latest_scan", "");
    bool fits = !only_if_last || statement_run(store, "is_last_stored", "i", search_id);
    return fits ? search_id : 0;
}

static const char *kept_column(const ScanPicture *scan, sqlite3_stmt *row, int column) {
    Chars text = statement_text(row, column);
    return g_string_chunk_insert_len(scan->strings, text.bytes, text.length);
}

static void finding_clear(void *finding) {
    g_clear_pointer(&((PicturedFinding *)finding)->picture, picture_free);
}

static void read_files(ScanPicture *scan, Store *store, int64_t search_id) {
    sqlite3_stmt *row = statement_start(store, "scanned_files", "i", search_id);
    while (statement_next(store, row)) {
        PicturedFile file = {.path = kept_column(scan, row, 0),
                             .error = kept_column(scan, row, 1),
                             .awaits = g_array_new(FALSE, FALSE, sizeof(PicturedAwait)),
                             .findings = g_array_new(FALSE, FALSE, sizeof(PicturedFinding))};
        g_array_set_clear_func(file.findings, finding_clear);
        sqlite3_stmt *each = statement_start(store, "scanned_awaits", "t", statement_text(row, 2));
        while (statement_next(store, each)) {
            PicturedAwait await = {(uint32_t)sqlite3_column_int64(each, 0),
                                   sqlite3_column_int(each, 1)};
            g_array_append_val(file.awaits, await);
        }
        g_array_append_val(scan->files, file);
    }
}

static PicturedFile *file_named(const ScanPicture *scan, const char *path) {
    for (guint i = 0; i < scan->files->len; i++)
        if (g_str_equal(g_array_index(scan->files, PicturedFile, i).path, path))
            return &g_array_index(scan->files, PicturedFile, i);
    return NULL;
}

static void read_findings(ScanPicture *scan, Store *store, int64_t search_id) {
    sqlite3_stmt *row = statement_start(store, "scan_findings", "i", search_id);
    for (uint32_t rank = 0; statement_next(store, row); rank++) {
        PicturedFile *file = file_named(scan, statement_text(row, 1).bytes);
        if (!file)
            continue;
        PicturedFinding finding = {.run_id = sqlite3_column_int64(row, 0),
                                   .line = (uint32_t)sqlite3_column_int64(row, 2),
                                   .name = kept_column(scan, row, 3),
                                   .function = kept_column(scan, row, 4),
                                   .rank = rank,
                                   .fails = sqlite3_column_int(row, 5)};
        g_array_append_val(file->findings, finding);
    }
}

// A finding's run holds the text that was scanned. That of any other file is on the disk alone.
static void read_text(const ScanPicture *scan, Store *store, PicturedFile *file) {
    if (file->findings->len) {
        int64_t run_id = g_array_index(file->findings, PicturedFinding, 0).run_id;
        sqlite3_stmt *row = statement_start(store, "source_of_run", "is", run_id, file->path);
        file->text = statement_next(store, row) ? kept_column(scan, row, 0) : NULL;
    }
    g_autofree char *text = NULL;
    if (!file->text && file->awaits->len && g_str_has_suffix(file->path, ".py") &&
        g_file_test(file->path, G_FILE_TEST_IS_REGULAR) &&
        g_file_get_contents(file->path, &text, NULL, NULL))
        file->text = g_string_chunk_insert(scan->strings, text);
}

static bool draw_findings(Store *store, const PicturedFile *file, Seq last, GError **error) {
    for (guint i = 0; i < file->findings->len; i++) {
        PicturedFinding *finding = &g_array_index(file->findings, PicturedFinding, i);
        finding->picture = picture_read(store, finding->run_id, 1, last, error);
        if (!finding->picture)
            return false;
    }
    return true;
}

ScanPicture *scan_picture_read(Store *store, int64_t search_id, Seq last, GError **error) {
    ScanPicture *scan = g_new(ScanPicture, 1);
    *scan =
        (ScanPicture){g_array_new(FALSE, FALSE, sizeof(PicturedFile)), g_string_chunk_new(1024)};
    read_files(scan, store, search_id);
    read_findings(scan, store, search_id);
    for (guint i = 0; i < scan->files->len; i++)
        read_text(scan, store, &g_array_index(scan->files, PicturedFile, i));
    bool is_read = store_settle(store, error);
    for (guint i = 0; is_read && i < scan->files->len; i++)
        is_read = draw_findings(store, &g_array_index(scan->files, PicturedFile, i), last, error);
    if (!is_read)
        g_clear_pointer(&scan, scan_picture_free);
    return scan;
}

void scan_picture_free(ScanPicture *scan) {
    for (guint i = 0; i < scan->files->len; i++) {
        g_array_unref(g_array_index(scan->files, PicturedFile, i).awaits);
        g_array_unref(g_array_index(scan->files, PicturedFile, i).findings);
    }
    g_array_unref(scan->files);
    g_string_chunk_free(scan->strings);
    g_free(scan);
}
