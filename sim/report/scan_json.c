#include "report/scan.h"

static void json_listed(Json *json, const ListedFinding *listed) {
    const ScanFinding *found = listed->found;
    json_begin_object(json, NULL);
    json_finding_fields(json, found->finding);
    json_string(json, "function", found->function);
    json_string(json, "entry", found->entry);
    json_string(json, "runtime", found->runtime);
    json_place(json, "cancelled_at", found->cancelled_at);
    json_count(json, "run_id", listed->run_id);
    json_string(json, "witness", listed->witness_path);
    json_end_object(json);
}

static void json_errors(Json *json, const GArray *files) {
    json_begin_array(json, "errors");
    for (uint32_t i = 0; i < files->len; i++)
        if (g_array_index(files, ScannedFile, i).error)
            json_error(json, NULL, g_array_index(files, ScannedFile, i).error);
    json_end_array(json);
}

static void json_unreached(Json *json, const GArray *files) {
    json_begin_array(json, "unreached");
    for (uint32_t i = 0; i < files->len; i++) {
        const ScannedFile *file = &g_array_index(files, ScannedFile, i);
        for (uint32_t j = 0; file->awaits && j < file->awaits->len; j++) {
            const ScanAwait *await = &g_array_index(file->awaits, ScanAwait, j);
            if (!await->reached)
                json_place(json, NULL, (CancelsimPlace){file->path, await->line, await->column});
        }
    }
    json_end_array(json);
}

void json_scan_totals_fields(Json *json, const ScanTotals *totals) {
#define X(name) json_integer(json, #name, (int64_t)totals->name);
    SCAN_TOTALS(X)
#undef X
    json_number(json, "seconds", totals->seconds);
}

void json_scan(Json *json, const ScanReport *report) {
    json_begin_object(json, NULL);
    json_begin_array(json, "findings");
    for (uint32_t i = 0; i < report->listed->len; i++)
        json_listed(json, &g_array_index(report->listed, ListedFinding, i));
    json_end_array(json);
    json_errors(json, report->result->files);
    json_unreached(json, report->result->files);
    json_begin_object(json, "totals");
    json_scan_totals_fields(json, &report->totals);
    json_end_object(json);
    json_boolean(json, "interrupted", report->result->was_interrupted);
    json_end_object(json);
}
