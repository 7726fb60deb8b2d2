// The files of a scan, spread over the threads, and what they come to together.
#include "base/pool.h"
#include "frontend/python/open/open.h"
#include "scan/ranking.h"
#include "scan/telling.h"

enum {
    STRING_CHUNK_BYTES = 4096,
    // A run of open code is short, so one that needs more is a runaway.
    MAX_RUN_BYTES = 256 << 20,
};

typedef struct Scan {
    const ScanFile *files;
    uint32_t file_count;
    ScanResult *result;
    Scanner *scanners;     // by worker
    FileOutcome *outcomes; // by file
    GMutex progress;
    uint32_t files_done;
    atomic_bool lacks_python;
} Scan;

static int compare_awaits(const void *left, const void *right) {
    const ScanAwait *first = left;
    const ScanAwait *second = right;
    return first->line != second->line ? (int)first->line - (int)second->line
                                       : (int)first->column - (int)second->column;
}

static void list_awaits(const Syntax *tree, ScannedFile *scanned) {
    SYNTAX_WITHIN (node, tree) {
        scanned->coroutine_count += syntax_is_coroutine(node);
        if (syntax_is_await(node))
            g_array_append_vals(scanned->awaits, &(ScanAwait){node->line, node->column, false}, 1);
    }
    g_array_sort(scanned->awaits, compare_awaits);
}

static void scan_one(uint32_t worker, uint32_t index, void *context) {
    Scan *scan = context;
    Scanner *scanner = &scan->scanners[worker];
    const ScanOptions *options = scanner->options;
    ScannedFile *scanned = &g_array_index(scan->result->files, ScannedFile, index);
    if ((options->interrupted && *options->interrupted) || scan->lacks_python)
        return;
    const SourceFile *source = project_file(scanner->project, scanned->path);
    scan->lacks_python |= source->lacks_python;
    if (source->tree)
        list_awaits(source->tree, scanned);
    else
        scan->outcomes[index].error = error_about(source->error);
    if (source->tree && has_open_entries(source->tree))
        scan_file(scanner, &scan->files[index], &scan->outcomes[index]);
    g_mutex_lock(&scan->progress);
    if (options->show_progress)
        options->show_progress(++scan->files_done, scan->file_count);
    g_mutex_unlock(&scan->progress);
}

// The items of an `async with` are awaits of its own line or later, so each counts for the last
// that begins at or before it.
static void mark_reached(const Scan *scan, CancelsimPlace place) {
    size_t index = GPOINTER_TO_SIZE(g_hash_table_lookup(scan->scanners->scanned, place.file)) - 1;
    GArray *awaits = g_array_index(scan->result->files, ScannedFile, index).awaits;
    ScanAwait wanted = {place.line, place.column, true};
    guint low = 0;
    for (guint high = awaits->len; low < high;) {
        guint middle = (low + high) / 2;
        if (compare_awaits(&g_array_index(awaits, ScanAwait, middle), &wanted) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (low)
        g_array_index(awaits, ScanAwait, low - 1).reached = true;
}

static void gather(Scan *scan) {
    ScanResult *result = scan->result;
    for (uint32_t i = 0; i < scan->file_count; i++) {
        FileOutcome *outcome = &scan->outcomes[i];
        g_array_index(result->files, ScannedFile, i).error = outcome->error;
        result->run_count += outcome->run_count;
        g_array_append_vals(result->findings, outcome->findings->data, outcome->findings->len);
        for (guint j = 0; j < outcome->reached->len; j++)
            mark_reached(scan, g_array_index(outcome->reached, CancelsimPlace, j));
        g_ptr_array_add(result->strings, outcome->strings);
        g_array_unref(outcome->findings);
        g_array_unref(outcome->reached);
    }
    findings_rank(result->findings);
}

static void scanned_file_clear(void *file) {
    ScannedFile *scanned = file;
    cancelsim_error_free(scanned->error);
    g_array_unref(scanned->awaits);
}

static ScanResult *result_new(void) {
    ScanResult *result = g_new0(ScanResult, 1);
    result->findings = g_array_new(false, false, sizeof(ScanFinding));
    result->files = g_array_new(false, false, sizeof(ScannedFile));
    result->strings = g_ptr_array_new_with_free_func((GDestroyNotify)g_string_chunk_free);
    g_array_set_clear_func(result->findings, scan_finding_clear);
    g_array_set_clear_func(result->files, scanned_file_clear);
    return result;
}

static void add_file(Scan *scan, uint32_t index, GHashTable *scanned) {
    FileOutcome *outcome = &scan->outcomes[index];
    *outcome = (FileOutcome){.findings = g_array_new(false, false, sizeof(ScanFinding)),
                             .reached = g_array_new(false, false, sizeof(CancelsimPlace)),
                             .strings = g_string_chunk_new(STRING_CHUNK_BYTES)};
    ScannedFile file = {.path = g_string_chunk_insert(outcome->strings, scan->files[index].path),
                        .awaits = g_array_new(false, false, sizeof(ScanAwait))};
    g_array_append_val(scan->result->files, file);
    g_hash_table_insert(scanned, (char *)file.path, GSIZE_TO_POINTER(index + 1));
}

static bool equip(Scanner *scanner, CancelsimError **error) {
    CancelsimLimits limits = limits_filled(scanner->options->limits);
    limits.memory_bytes = MIN(limits.memory_bytes, MAX_RUN_BYTES);
    scanner->simulator = cancelsim_simulator_new(&limits, error);
    scanner->machine = scanner->simulator ? simulator_machine(scanner->simulator) : NULL;
    return scanner->machine;
}

ScanResult *scan_run(const ScanFile *files, uint32_t file_count, const ScanOptions *options,
                     CancelsimError **error) {
    uint32_t worker_count =
        MAX(1, MIN(options->jobs ? options->jobs : g_get_num_processors(), file_count));
    g_autoptr(Project) project = project_new(limits_for_loading(options->limits).file_bytes);
    g_autoptr(GHashTable) scanned = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree Scanner *scanners = g_new0(Scanner, worker_count);
    g_autofree FileOutcome *outcomes = g_new0(FileOutcome, file_count);
    Scan scan = {.files = files,
                 .file_count = file_count,
                 .result = result_new(),
                 .scanners = scanners,
                 .outcomes = outcomes};
    for (uint32_t i = 0; i < file_count; i++)
        add_file(&scan, i, scanned);
    bool is_ready = true;
    for (uint32_t i = 0; is_ready && i < worker_count; i++) {
        scanners[i] = (Scanner){.project = project, .options = options, .scanned = scanned};
        is_ready = equip(&scanners[i], error);
    }
    Pool *pool = pool_new(worker_count);
    pool_run(pool, is_ready ? file_count : 0, scan_one, &scan);
    pool_free(pool);
    gather(&scan);
    for (uint32_t i = 0; i < worker_count; i++)
        cancelsim_simulator_free(scanners[i].simulator);
    for (uint32_t i = 0; scan.lacks_python && !*error && i < file_count; i++)
        *error = g_steal_pointer(&g_array_index(scan.result->files, ScannedFile, i).error);
    scan.result->was_interrupted = options->interrupted && *options->interrupted;
    if (!is_ready || scan.lacks_python)
        g_clear_pointer(&scan.result, scan_result_free);
    return scan.result;
}

void scan_result_free(ScanResult *result) {
    g_array_unref(result->findings);
    g_array_unref(result->files);
    g_ptr_array_unref(result->strings);
    g_free(result);
}
