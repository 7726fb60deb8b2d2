// A scan's findings in the database and as witness files.
#include "cli/scan.h"

#include "store/searches.h"

static Recording *record_witness(const Invocation *invocation, CancelsimSimulator *simulator,
                                 const ScanFinding *found, CancelsimError **error) {
    CancelsimLimits limits = {.file_bytes = MAX_BYTES, .nesting = MAX_NESTING};
    Scenario *witness = cancelsim_load_text(found->finding->place.file, found->witness,
                                            strlen(found->witness), &limits, error);
    Recording *recording = NULL;
    CancelsimOptions options = {.trace_all = invocation->options.trace_all};
    RunExtras extras = {.recording = &recording, .skip_evidence = true};
    if (witness)
        cancelsim_result_free(simulator_run(simulator, witness, &options, &extras, error));
    cancelsim_scenario_free(witness);
    return recording;
}

static char *failure_of(const ScanFinding *found) {
    const CancelsimFinding *finding = found->finding;
    return g_strdup_printf("%s: %s at %s:%u",
                           finding->severity == CANCELSIM_FAILURE ? "error" : "warning",
                           finding->name, finding->place.file, finding->place.line);
}

static char *key_of(const ScanFinding *found) {
    const CancelsimFinding *finding = found->finding;
    Json json = {.out = g_string_new(NULL)};
    json_begin_object(&json, NULL);
    json_string(&json, "name", finding->name);
    json_string(&json, "severity", severity_name(finding->severity));
    json_place_fields(&json, finding->place);
    json_string(&json, "function", found->function);
    json_string(&json, "message", finding->message);
    json_end_object(&json);
    return g_string_free(json.out, FALSE);
}

static void write_scanned_file(Json *json, const ScannedFile *file) {
    json_begin_object(json, NULL);
    json_string(json, "file", file->path);
    json_string(json, "error", file->error ? file->error->cause : NULL);
    json_integer(json, "coroutines", file->coroutine_count);
    json_begin_array(json, "awaits");
    for (uint32_t i = 0; file->awaits && i < file->awaits->len; i++) {
        const ScanAwait *await = &g_array_index(file->awaits, ScanAwait, i);
        json_begin_array(json, NULL);
        json_integer(json, NULL, await->line);
        json_integer(json, NULL, await->column);
        json_integer(json, NULL, await->reached);
        json_end_array(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static char *coverage_of(const ScanReport *report) {
    Json json = {.out = g_string_new(NULL)};
    json_begin_object(&json, NULL);
    json_begin_object(&json, "totals");
    json_scan_totals_fields(&json, &report->totals);
    json_end_object(&json);
    json_string(&json, "unfinished", "a scan is no proof");
    json_begin_array(&json, "files");
    for (uint32_t i = 0; i < report->result->files->len; i++)
        write_scanned_file(&json, &g_array_index(report->result->files, ScannedFile, i));
    json_end_array(&json);
    json_end_object(&json);
    return g_string_free(json.out, FALSE);
}

static char *bounds_of(const Invocation *invocation) {
    Json json = {.out = g_string_new(NULL)};
    json_begin_object(&json, NULL);
    json_begin_array(&json, "scan");
    for (char **operand = invocation->operands; *operand; operand++)
        json_string(&json, NULL, *operand);
    json_end_array(&json);
    json_end_object(&json);
    return g_string_free(json.out, FALSE);
}

static CancelsimError *add_search(const Invocation *invocation, Store *store,
                                  const ScanReport *report, GArray *runs) {
    g_autofree char *bounds = bounds_of(invocation);
    g_autofree char *coverage = coverage_of(report);
    g_autofree char *identity = g_compute_checksum_for_string(G_CHECKSUM_SHA256, bounds, -1);
    StoredSearch search = {.scenario = invocation->operands[0],
                           .runtime = "",
                           .identity = identity,
                           .shard = 1,
                           .shard_count = 1,
                           .verdict = report->totals.failures ? "fails" : "undecided",
                           .bounds = bounds,
                           .coverage = coverage};
    GError *problem = NULL;
    return store_add_search(store, &search, (FoundRun *)(void *)runs->data, runs->len, &problem)
               ? NULL
               : error_from_glib(problem);
}

bool scan_store(const Invocation *invocation, Store *store, ScanReport *report) {
    g_autoptr(GArray) runs = found_runs_new();
    CancelsimError *error = NULL;
    CancelsimSimulator *simulator = cancelsim_simulator_new(&invocation->limits, &error);
    for (uint32_t i = 0; !error && i < report->listed->len; i++) {
        const ScanFinding *found = g_array_index(report->listed, ListedFinding, i).found;
        FoundRun run = {.recording = record_witness(invocation, simulator, found, &error),
                        .failure = failure_of(found),
                        .key = key_of(found),
                        .cost = i};
        g_array_append_val(runs, run);
    }
    cancelsim_simulator_free(simulator);
    if (!error)
        error = add_search(invocation, store, report, runs);
    if (error) {
        cli_fail(error);
        return false;
    }
    for (uint32_t i = 0; i < runs->len; i++)
        g_array_index(report->listed, ListedFinding, i).run_id =
            g_array_index(runs, FoundRun, i).run_id;
    return true;
}

// "redis.asyncio.lock-120-leaked-resource.json", with a number after it if that is taken.
static char *witness_name(const CancelsimFinding *finding, GHashTable *taken) {
    g_autofree char *stem = g_strdup(finding->place.file + (*finding->place.file == '/'));
    if (g_str_has_suffix(stem, ".py"))
        *strrchr(stem, '.') = '\0';
    g_strcanon(g_strdelimit(stem, "/", '.'), G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "._", '_');
    enum {
        MAX_STEM = 160
    };
    const char *tail = stem + MAX(strlen(stem), MAX_STEM) - MAX_STEM;
    char *name =
        g_strdup_printf("%s-%u-%s", tail + strspn(tail, "."), finding->place.line, finding->name);
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(taken, name)) + 1;
    char *file =
        number > 1 ? g_strdup_printf("%s-%u.json", name, number) : g_strconcat(name, ".json", NULL);
    g_hash_table_insert(taken, name, GUINT_TO_POINTER(number));
    return file;
}

bool scan_write_witnesses(const char *folder, ScanReport *report) {
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t i = 0; i < report->listed->len; i++) {
        ListedFinding *listed = &g_array_index(report->listed, ListedFinding, i);
        g_autofree char *name = witness_name(listed->found->finding, taken);
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (!cli_write_file(path, listed->found->witness))
            return false;
        listed->witness_path = g_steal_pointer(&path);
    }
    return true;
}
