#include "report/picture.h"

#include <string.h>

enum {
    MAX_HAZARDS = 1000,
    CONTEXT_LINES = 3,
    MAX_LINE_BYTES = 400, // of a longer line, the event's own `source` is shown
};

uint32_t picture_index(const Picture *picture, uint64_t seq) {
    uint32_t low = 0;
    uint32_t high = picture->events->len;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (picture_event(picture, middle)->event.seq < seq)
            low = middle + 1;
        else
            high = middle;
    }
    bool is_there = low < picture->events->len && picture_event(picture, low)->event.seq == seq;
    return is_there ? low : NOT_DRAWN;
}

static void want_lines(GHashTable *wanted, const char *file, CancelsimPlace place) {
    if (place.line == 0 || !g_str_equal(place.file, file))
        return;
    uint32_t first = place.line - MIN(place.line - 1, (uint32_t)CONTEXT_LINES);
    for (uint32_t line = first; line <= place.line + CONTEXT_LINES; line++)
        g_hash_table_add(wanted, GUINT_TO_POINTER(line));
}

// Only lines near an event go into a picture, which may be passed on where the source may not.
static void add_excerpts(Picture *picture, const char *path, const char *text) {
    GStringChunk *strings = picture->trace.strings;
    const char *file = g_string_chunk_insert(strings, path);
    g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < picture->events->len; i++)
        want_lines(wanted, file, picture_event(picture, i)->event.place);
    for (uint32_t i = 0; i < picture->hazards->len; i++)
        want_lines(wanted, file, g_array_index(picture->hazards, StoredHazard, i).place);
    for (uint32_t line = 1; *text; line++) {
        size_t length = strcspn(text, "\r\n");
        if (length <= MAX_LINE_BYTES && g_hash_table_contains(wanted, GUINT_TO_POINTER(line))) {
            Excerpt excerpt = {file, line,
                               g_string_chunk_insert_len(strings, text, (gssize)length)};
            g_array_append_val(picture->excerpts, excerpt);
        }
        text += length;
        text += *text == '\r';
        text += *text == '\n';
    }
}

Picture *picture_read(Store *store, int64_t run_id, Seq first, Seq last, GError **error) {
    Picture *picture = g_new0(Picture, 1);
    Trace *trace = &picture->trace;
    *trace = trace_open(store, run_id);
    picture->first_seq = first;
    picture->last_seq = MIN(last, trace->last_seq);
    picture->events = trace_events(trace, first, last);
    picture->hazards = trace_hazards(trace, NULL, MAX_HAZARDS + 1);
    picture->has_more_hazards = picture->hazards->len > MAX_HAZARDS;
    g_array_set_size(picture->hazards, MIN(picture->hazards->len, (guint)MAX_HAZARDS));
    picture->failures = g_array_new(FALSE, FALSE, sizeof(Failure));
    if (*trace->failure) {
        Failure failure = {"counterexample", trace->failure, {.file = ""}, 0};
        g_array_append_val(picture->failures, failure);
    }
    picture->excerpts = g_array_new(FALSE, FALSE, sizeof(Excerpt));
    sqlite3_stmt *row = statement_start(store, "sources", "i", run_id);
    while (statement_next(store, row))
        add_excerpts(picture, statement_text(row, 0).bytes, statement_text(row, 1).bytes);
    picture_lay_out(picture);
    trace->store = NULL;
    if (store_settle(store, error))
        return picture;
    picture_free(picture);
    return NULL;
}

static void add_failure(Picture *picture, const CancelsimFinding *finding) {
    GStringChunk *strings = picture->trace.strings;
    size_t shown = finding->event_count;
    Failure failure = {.name = g_string_chunk_insert(strings, finding->name),
                       .message = g_string_chunk_insert(strings, finding->message),
                       .place = finding->place,
                       .seq = shown ? (Seq)finding->events[shown - 1].seq : 0};
    failure.place.file = g_string_chunk_insert(strings, finding->place.file);
    g_array_append_val(picture->failures, failure);
}

static void fail_hazards(Picture *picture, const char *name) {
    for (guint i = 0; i < picture->hazards->len; i++) {
        StoredHazard *hazard = &g_array_index(picture->hazards, StoredHazard, i);
        hazard->fails |= g_str_equal(hazard->name, name);
    }
}

void picture_add_failures(Picture *picture, const CancelsimResult *result) {
    for (size_t i = 0; i < result->finding_count; i++) {
        const CancelsimFinding *finding = &result->findings[i];
        if (finding->severity != CANCELSIM_FAILURE)
            continue;
        if (finding->kind == CANCELSIM_HAZARD)
            fail_hazards(picture, finding->name);
        else
            add_failure(picture, finding);
    }
}

void picture_free(Picture *picture) {
    g_array_unref(picture->events);
    g_array_unref(picture->placings);
    g_array_unref(picture->lanes);
    g_array_unref(picture->spans);
    g_array_unref(picture->hazards);
    g_array_unref(picture->failures);
    g_array_unref(picture->excerpts);
    trace_close(&picture->trace);
    g_free(picture);
}
