#include "cancelsim.h"
#include "store/records.h"
#include "store/statement.h"

#include <xxhash.h>

void store_insert_file(Store *store, int64_t run_id, uint32_t file_id, const char *path,
                       Chars text) {
    int64_t hash = (int64_t)XXH3_64bits(text.bytes, text.length);
    int64_t text_id = statement_run(store, "find_text", "it", hash, text);
    if (!text_id) {
        statement_run(store, "add_text", "it", hash, text);
        text_id = sqlite3_last_insert_rowid(store->connection);
    }
    statement_run(store, "add_file", "iusi", run_id, file_id, path, text_id);
}

static void insert_program(Store *store, int64_t run_id, const Recording *recording) {
    for (uint32_t i = 0; i < recording->files->len; i++) {
        const FileRecord *file = &g_array_index(recording->files, FileRecord, i);
        store_insert_file(store, run_id, i, file->path, file->text);
    }
    for (uint32_t i = 0; i < recording->sites->len; i++) {
        const SiteRecord *site = &g_array_index(recording->sites, SiteRecord, i);
        statement_run(store, "add_site", "iusuusu", run_id, site->site, site->file, site->line,
                      site->column, site->source, (uint32_t)site->assumed);
    }
}

static void insert_hazards(Store *store, int64_t run_id, Recording *recording) {
    SpoolReader reader = {.spool = &recording->spools[SPOOL_HAZARDS]};
    HazardRecord found;
    for (uint32_t id = 1; !store->failure && spool_copy_next(&reader, &found, sizeof found); id++) {
        Chars message = {spool_next(&reader, found.message_bytes), found.message_bytes};
        const HazardInfo *info = &hazard_info[found.hazard];
        statement_run(store, "add_hazard", "iunsnnuts", run_id, id, found.found_at, info->name,
                      found.task, found.site, found.teardown, message, info->mend);
    }
    spool_reader_clear(&reader);
}

static void check_spools(Store *store, const Recording *recording) {
    for (int i = 0; i < SPOOL_COUNT; i++)
        if (recording->spools[i].error)
            store_fail(store, "%s", recording->spools[i].error->message);
}

int64_t store_insert_run(Store *store, Recording *recording) {
    if (recording_is_too_long(recording))
        return 0;
    check_spools(store, recording);
    statement_run(store, "add_run", "sssssiuus", recording->path, runtime_name(recording->runtime),
                  outcome_info[recording->outcome].name, recording->exception, recording->reason,
                  recording->end_ns, recording->last_seq, (uint32_t)recording->trace_all,
                  CANCELSIM_VERSION);
    int64_t run_id = sqlite3_last_insert_rowid(store->connection);
    insert_program(store, run_id, recording);
    statement_run(store, "add_tasks", "ip", run_id, recording);
    insert_hazards(store, run_id, recording);
    for (uint32_t i = 0; i < recording->stretches->len; i++) {
        SeqRange stretch = g_array_index(recording->stretches, SeqRange, i);
        statement_run(store, "add_stretch", "iuu", run_id, stretch.first, stretch.last);
    }
    statement_run(store, "add_events", "ip", run_id, recording);
    check_spools(store, recording);
    return run_id;
}

bool store_add_runs(Store *store, Recording *const *recordings, size_t count, int64_t *run_ids,
                    GError **error) {
    store_begin(store);
    for (size_t i = 0; i < count; i++) {
        int64_t run_id = store_insert_run(store, recordings[i]);
        if (run_ids)
            run_ids[i] = run_id;
    }
    return store_commit(store, error);
}
