#include "scan/baseline.h"

#include "base/json_writer.h"
#include "base/paths.h"

#include <cJSON.h>

enum {
    BASELINE_VERSION = 1
};

typedef enum BaselineField {
    BASELINE_FILE, // from the baseline's own folder
    BASELINE_FUNCTION,
    BASELINE_NAME,
    BASELINE_SOURCE,
    BASELINE_FIELD_COUNT,
} BaselineField;

static const char *const field_keys[] = {"file", "function", "name", "source"};

typedef struct BaselineEntry {
    const char *fields[BASELINE_FIELD_COUNT];
    bool is_matched;
} BaselineEntry;

struct Baseline {
    const char *path;
    const char *folder;
    GArray *entries;
    GStringChunk *strings;
};

Baseline *baseline_new(const char *path) {
    Baseline *baseline = g_new(Baseline, 1);
    g_autofree char *folder = g_path_get_dirname(path);
    baseline->strings = g_string_chunk_new(4096);
    baseline->path = g_string_chunk_insert(baseline->strings, path);
    baseline->folder = g_string_chunk_insert(baseline->strings, folder);
    baseline->entries = g_array_new(FALSE, FALSE, sizeof(BaselineEntry));
    return baseline;
}

void baseline_free(Baseline *baseline) {
    g_array_unref(baseline->entries);
    g_string_chunk_free(baseline->strings);
    g_free(baseline);
}

// Equal texts get one address.
static const char *interned(Baseline *baseline, const char *text) {
    return g_string_chunk_insert_const(baseline->strings, text);
}

// What a formatter or a comment changes is left out.
static char *essence_of(const char *source) {
    GString *essence = g_string_new(NULL);
    const char *comment = strstr(source, " # ");
    for (const char *at = source; *at && at != comment; at++)
        if (!g_ascii_isspace(*at))
            g_string_append_c(essence, *at == '\'' ? '"' : *at);
        else if (essence->len && g_ascii_isalnum(essence->str[essence->len - 1]) &&
                 g_ascii_isalpha(at[1]))
            g_string_append_c(essence, ' ');
    return g_string_free(essence, FALSE);
}

// As JSON would give it back.
static const char *file_field(Baseline *baseline, const char *path) {
    g_autofree char *relative = path_relative(baseline->folder, path);
    g_autofree char *valid = g_utf8_make_valid(relative, -1);
    return interned(baseline, valid);
}

static BaselineEntry entry_for(Baseline *baseline, const ScanFinding *found) {
    g_autofree char *source = essence_of(found->finding->source);
    return (BaselineEntry){{file_field(baseline, found->finding->place.file),
                            interned(baseline, found->function),
                            interned(baseline, found->finding->name), interned(baseline, source)},
                           false};
}

char *scan_finding_fingerprint(const ScanFinding *found) {
    g_autofree char *source = essence_of(found->finding->source);
    g_autofree char *text = g_strjoin("\n", found->finding->place.file, found->function,
                                      found->finding->name, source, NULL);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

static bool read_entries(Baseline *baseline, const cJSON *document) {
    const cJSON *findings = cJSON_GetObjectItem(document, "findings");
    if (cJSON_GetNumberValue(cJSON_GetObjectItem(document, "cancelsim_baseline")) !=
            BASELINE_VERSION ||
        !cJSON_IsArray(findings))
        return false;
    const cJSON *item;
    cJSON_ArrayForEach (item, findings) {
        BaselineEntry entry = {0};
        for (BaselineField field = 0; field < BASELINE_FIELD_COUNT; field++) {
            const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(item, field_keys[field]));
            if (!text)
                return false;
            entry.fields[field] = interned(baseline, text);
        }
        g_array_append_val(baseline->entries, entry);
    }
    return true;
}

static CancelsimError *syntax_error(const Baseline *baseline, const char *text, const char *at) {
    uint32_t line;
    uint32_t column;
    const char *start = locate_byte(text, at, &line, &column);
    return error_from_diagnostic(diagnostic_new(baseline->path, line, column,
                                                (Chars){start, (uint32_t)strcspn(start, "\r\n")},
                                                "the baseline is not valid JSON"));
}

bool baseline_read(Baseline *baseline, CancelsimError **error) {
    g_autofree char *text = NULL;
    g_autoptr(GError) problem = NULL;
    if (!g_file_get_contents(baseline->path, &text, NULL, &problem)) {
        *error = g_error_matches(problem, G_FILE_ERROR, G_FILE_ERROR_NOENT)
                     ? error_new("there is no baseline %s; --update writes it", baseline->path)
                     : error_new("cannot read the baseline: %s", problem->message);
        return false;
    }
    const char *end = text;
    cJSON *document = cJSON_ParseWithOpts(text, &end, true);
    bool is_good = document && read_entries(baseline, document);
    if (!is_good)
        *error = document ? error_new("%s is no baseline of cancelsim scan", baseline->path)
                          : syntax_error(baseline, text, end);
    cJSON_Delete(document);
    return is_good;
}

static bool file_is_gone(const Baseline *baseline, const BaselineEntry *entry) {
    return !folder_has(baseline->folder, entry->fields[BASELINE_FILE]);
}

// `changed` is the one field that may differ, or BASELINE_FIELD_COUNT. Code that is also still in
// its old file was copied, and the copy is new.
static bool match_one(Baseline *baseline, const BaselineEntry *wanted, BaselineField changed) {
    for (uint32_t i = 0; i < baseline->entries->len; i++) {
        BaselineEntry *entry = &g_array_index(baseline->entries, BaselineEntry, i);
        bool is_same = !entry->is_matched;
        for (BaselineField field = 0; field < BASELINE_FIELD_COUNT; field++)
            is_same &= field == changed || entry->fields[field] == wanted->fields[field];
        if (is_same && (changed != BASELINE_FILE || file_is_gone(baseline, entry))) {
            entry->is_matched = true;
            return true;
        }
    }
    return false;
}

static GHashTable *scanned_files(Baseline *baseline, const ScanResult *result) {
    GHashTable *files = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < result->files->len; i++) {
        const ScannedFile *file = &g_array_index(result->files, ScannedFile, i);
        if (!file->error)
            g_hash_table_add(files, (char *)file_field(baseline, file->path));
    }
    return files;
}

uint32_t baseline_match(Baseline *baseline, const ScanResult *result, bool *is_known) {
    // Exact matches come first; then a function that was renamed, or a file that was moved.
    static const BaselineField changes[] = {BASELINE_FIELD_COUNT, BASELINE_FUNCTION, BASELINE_FILE};
    for (size_t pass = 0; pass < G_N_ELEMENTS(changes); pass++) {
        for (uint32_t i = 0; i < result->findings->len; i++) {
            BaselineEntry wanted =
                entry_for(baseline, &g_array_index(result->findings, ScanFinding, i));
            is_known[i] = (pass && is_known[i]) || match_one(baseline, &wanted, changes[pass]);
        }
    }
    g_autoptr(GHashTable) scanned = scanned_files(baseline, result);
    uint32_t gone = 0;
    for (uint32_t i = 0; i < baseline->entries->len; i++) {
        const BaselineEntry *entry = &g_array_index(baseline->entries, BaselineEntry, i);
        gone += !entry->is_matched && g_hash_table_contains(scanned, entry->fields[BASELINE_FILE]);
    }
    return gone;
}

static int by_fields(const void *left, const void *right) {
    int order = 0;
    for (BaselineField field = 0; !order && field < BASELINE_FIELD_COUNT; field++)
        order = strcmp(((const BaselineEntry *)left)->fields[field],
                       ((const BaselineEntry *)right)->fields[field]);
    return order;
}

static char *text_of(GArray *entries) {
    g_array_sort(entries, by_fields);
    Json json = {.out = g_string_new(NULL), .line_depth = 2};
    json_begin_object(&json, NULL);
    json_integer(&json, "cancelsim_baseline", BASELINE_VERSION);
    json_begin_array(&json, "findings");
    for (uint32_t i = 0; i < entries->len; i++) {
        json_begin_object(&json, NULL);
        for (BaselineField field = 0; field < BASELINE_FIELD_COUNT; field++)
            json_string(&json, field_keys[field],
                        g_array_index(entries, BaselineEntry, i).fields[field]);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_end_object(&json);
    return g_string_free(g_string_append_c(json.out, '\n'), FALSE);
}

char *baseline_updated(Baseline *baseline, const ScanResult *result) {
    g_autofree bool *is_known = g_new0(bool, result->findings->len);
    baseline_match(baseline, result, is_known);
    g_autoptr(GHashTable) scanned = scanned_files(baseline, result);
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(BaselineEntry));
    for (uint32_t i = 0; i < baseline->entries->len; i++) {
        const BaselineEntry *entry = &g_array_index(baseline->entries, BaselineEntry, i);
        if (!entry->is_matched && !file_is_gone(baseline, entry) &&
            !g_hash_table_contains(scanned, entry->fields[BASELINE_FILE]))
            g_array_append_vals(entries, entry, 1);
    }
    for (uint32_t i = 0; i < result->findings->len; i++) {
        BaselineEntry entry = entry_for(baseline, &g_array_index(result->findings, ScanFinding, i));
        g_array_append_val(entries, entry);
    }
    return text_of(entries);
}
