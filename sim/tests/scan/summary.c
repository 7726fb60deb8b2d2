#include "tests/scan/summary.h"

#include <cJSON.h>

const char *scan_summary(const char *source) {
    scratch_file("library.py", source);
    Finished scanned = CANCELSIM("scan", "library.py", "--no-db", "--format", "json");
    cJSON *report = cJSON_Parse(scanned.out);
    cr_assert(report, "%s", scanned.err);
    GString *summary = g_string_new(NULL);
    const cJSON *finding = NULL;
    cJSON_ArrayForEach (finding, cJSON_GetObjectItem(report, "findings")) {
        if (g_str_equal(cJSON_GetObjectItem(finding, "severity")->valuestring, "failure"))
            g_string_append_printf(summary, "%s:%d ",
                                   cJSON_GetObjectItem(finding, "name")->valuestring,
                                   cJSON_GetObjectItem(finding, "line")->valueint);
    }
    assert_status(scanned, summary->len ? 1 : 0);
    const cJSON *totals = cJSON_GetObjectItem(report, "totals");
    g_string_append_printf(summary, "%d/%d",
                           cJSON_GetObjectItem(totals, "awaits_reached")->valueint,
                           cJSON_GetObjectItem(totals, "awaits")->valueint);
    cJSON_Delete(report);
    return keep(g_string_free(summary, false));
}
