// SARIF 2.1.0, as code scanning services and editors read it.
#include "report/scan.h"

#include "base/paths.h"
#include "scan/baseline.h"

static const char *const hazard_descriptions[] = {
#define X(id, name, found_when, ...) found_when,
#include "program/hazards.def"
#undef X
};

// Braces stand for arguments, and brackets for links.
static void sarif_message(Json *json, const char *key, const char *text) {
    g_autoptr(GString) escaped = g_string_new(NULL);
    for (const char *at = text; *at; at++) {
        if (strchr("{}[]", *at))
            g_string_append_c(escaped, strchr("{}", *at) ? *at : '\\');
        g_string_append_c(escaped, *at);
    }
    json_begin_object(json, key);
    json_string(json, "text", escaped->str);
    json_end_object(json);
}

static void sarif_physical_location(Json *json, CancelsimPlace place) {
    g_autofree char *path = path_in_checkout(place.file);
    g_autofree char *uri = g_path_is_absolute(path) ? g_filename_to_uri(path, NULL, NULL)
                                                    : g_uri_escape_string(path, "/", FALSE);
    json_begin_object(json, "physicalLocation");
    json_begin_object(json, "artifactLocation");
    json_string(json, "uri", uri);
    json_end_object(json);
    if (place.line) {
        json_begin_object(json, "region");
        json_integer(json, "startLine", place.line);
        json_integer(json, "startColumn", MAX(place.column, 1));
        json_end_object(json);
    }
    json_end_object(json);
}

static void sarif_location(Json *json, const char *key, CancelsimPlace place, const char *message) {
    json_begin_object(json, key);
    sarif_physical_location(json, place);
    if (message)
        sarif_message(json, "message", message);
    json_end_object(json);
}

static void sarif_step(Json *json, CancelsimPlace place, const char *message) {
    json_begin_object(json, NULL);
    sarif_location(json, "location", place, message);
    json_end_object(json);
}

// One flow for all tasks, since one thread runs them in turn. It ends at the finding.
static void sarif_code_flows(Json *json, const CancelsimFinding *finding) {
    json_begin_array(json, "codeFlows");
    json_begin_object(json, NULL);
    json_begin_array(json, "threadFlows");
    json_begin_object(json, NULL);
    json_begin_array(json, "locations");
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < finding->event_count; i++) {
        const CancelsimEvent *event = &finding->events[i];
        Terminal plain = {g_string_truncate(text, 0), false};
        terminal_who(plain, event);
        g_string_append(text, ": ");
        terminal_what_happened(plain, event);
        sarif_step(json, event->place.line ? event->place : finding->place, text->str);
    }
    sarif_step(json, finding->place, finding->message);
    json_end_array(json);
    json_end_object(json);
    json_end_array(json);
    json_end_object(json);
    json_end_array(json);
}

static void sarif_result(Json *json, const ScanFinding *found) {
    const CancelsimFinding *finding = found->finding;
    json_begin_object(json, NULL);
    json_string(json, "ruleId", finding->name);
    json_string(json, "level", finding->severity == CANCELSIM_FAILURE ? "error" : "warning");
    g_autofree char *message =
        g_strconcat(found->function, *found->function ? ": " : "", finding->message,
                    *finding->mend ? "\nFix: " : "", finding->mend, NULL);
    sarif_message(json, "message", message);
    json_begin_array(json, "locations");
    sarif_location(json, NULL, finding->place, NULL);
    json_end_array(json);
    if (found->cancelled_at.line) {
        json_begin_array(json, "relatedLocations");
        sarif_location(json, NULL, found->cancelled_at, "the cancel lands here");
        json_end_array(json);
    }
    sarif_code_flows(json, finding);
    g_autofree char *fingerprint = scan_finding_fingerprint(found);
    json_begin_object(json, "partialFingerprints");
    json_string(json, "cancelsim/v1", fingerprint);
    json_end_object(json);
    json_end_object(json);
}

static void sarif_tool(Json *json) {
    json_begin_object(json, "tool");
    json_begin_object(json, "driver");
    json_string(json, "name", "cancelsim");
    json_string(json, "version", CANCELSIM_VERSION);
    json_begin_array(json, "rules");
    for (HazardId id = 0; id < HAZARD_COUNT; id++) {
        json_begin_object(json, NULL);
        json_string(json, "id", hazard_info[id].name);
        sarif_message(json, "shortDescription", hazard_info[id].name);
        sarif_message(json, "fullDescription", hazard_descriptions[id]);
        sarif_message(json, "help", hazard_info[id].mend);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
    json_end_object(json);
}

static void sarif_unparsed(Json *json, const ScannedFile *file) {
    const CancelsimError *error = file->error;
    json_begin_object(json, NULL);
    json_string(json, "level", "error");
    sarif_message(json, "message", error->cause);
    json_begin_array(json, "locations");
    sarif_location(
        json, NULL,
        (CancelsimPlace){error->file ? error->file : file->path, error->line, error->column}, NULL);
    json_end_array(json);
    json_end_object(json);
}

static void sarif_invocations(Json *json, const ScanReport *report) {
    const ScanResult *result = report->result;
    json_begin_array(json, "invocations");
    json_begin_object(json, NULL);
    json_boolean(json, "executionSuccessful",
                 !report->totals.unparsed_files && !result->was_interrupted);
    json_begin_array(json, "toolExecutionNotifications");
    for (uint32_t i = 0; i < result->files->len; i++)
        if (g_array_index(result->files, ScannedFile, i).error)
            sarif_unparsed(json, &g_array_index(result->files, ScannedFile, i));
    json_end_array(json);
    json_end_object(json);
    json_end_array(json);
}

void sarif_scan(Json *json, const ScanReport *report) {
    json_begin_object(json, NULL);
    json_string(json, "$schema",
                "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
                "sarif-schema-2.1.0.json");
    json_string(json, "version", "2.1.0");
    json_begin_array(json, "runs");
    json_begin_object(json, NULL);
    sarif_tool(json);
    sarif_invocations(json, report);
    json_string(json, "columnKind", "unicodeCodePoints");
    json_begin_array(json, "results");
    for (uint32_t i = 0; i < report->listed->len; i++)
        sarif_result(json, g_array_index(report->listed, ListedFinding, i).found);
    json_end_array(json);
    json_end_object(json);
    json_end_array(json);
    json_end_object(json);
}
