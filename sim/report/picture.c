#include "report/picture.h"

#include "verify/transcript.h"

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

char *line_taken_from(const char **text) {
    char *line = g_strndup(*text, strcspn(*text, "\r\n"));
    *text += strlen(line);
    *text += **text == '\r';
    *text += **text == '\n';
    return line;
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
    for (uint32_t i = 0; i < picture->failures->len; i++)
        want_lines(wanted, file, g_array_index(picture->failures, ShownFailure, i).place);
    for (uint32_t line = 1; *text; line++) {
        g_autofree char *copy = line_taken_from(&text);
        if (strlen(copy) <= MAX_LINE_BYTES &&
            g_hash_table_contains(wanted, GUINT_TO_POINTER(line))) {
            Excerpt excerpt = {file, line, g_string_chunk_insert(strings, copy)};
            g_array_append_val(picture->excerpts, excerpt);
        }
    }
}

// Of those with this name, at `place` unless it is NULL. Says whether there was one.
static bool fail_hazards(Picture *picture, const char *name, const CancelsimPlace *place) {
    bool has_any = false;
    for (guint i = 0; i < picture->hazards->len; i++) {
        StoredHazard *hazard = &g_array_index(picture->hazards, StoredHazard, i);
        if (g_str_equal(hazard->name, name) && (!place || hazard->place.line == place->line))
            has_any = hazard->fails = true;
    }
    return has_any;
}

// The last event at the place, or else the last in which a task failed or was stuck, or 0.
static Seq last_sign_of(const Picture *picture, CancelsimPlace place) {
    for (uint32_t i = picture->events->len; i-- > 0;) {
        const StoredEvent *stored = picture_event(picture, i);
        bool is_there = stored->event.place.line == place.line &&
                        g_str_equal(stored->event.place.file, place.file);
        if (place.line ? is_there : stored->kind == EVENT_BLOCKED || stored->kind == EVENT_RAISED)
            return (Seq)stored->event.seq;
    }
    return 0;
}

// A search stores what failed as "[SEVERITY: ]NAME[ at FILE:LINE]".
static void add_stored_failure(Picture *picture) {
    const char *text = picture->trace.failure;
    g_auto(GStrv) parts =
        g_regex_split_simple("^(?:error: |(warning): )?(.*?)(?: at (.*):(\\d+))?$", text, 0, 0);
    guint count = g_strv_length(parts);
    if (count < 3 || *parts[1])
        return;
    GStringChunk *strings = picture->trace.strings;
    CancelsimPlace place = {.file = g_string_chunk_insert(strings, count > 4 ? parts[3] : ""),
                            .line = count > 4 ? (uint32_t)g_ascii_strtoull(parts[4], NULL, 10) : 0};
    picture->is_counterexample = true;
    if (fail_hazards(picture, parts[2], place.line ? &place : NULL))
        return;
    ShownFailure failure = {g_string_chunk_insert(strings, parts[2]), text, place,
                            last_sign_of(picture, place)};
    g_array_append_val(picture->failures, failure);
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
    picture->failures = g_array_new(FALSE, FALSE, sizeof(ShownFailure));
    if (*trace->failure)
        add_stored_failure(picture);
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
    ShownFailure failure = {.name = g_string_chunk_insert(strings, finding->name),
                            .message = g_string_chunk_insert(strings, finding->message),
                            .place = finding->place,
                            .seq = shown ? (Seq)finding->events[shown - 1].seq : 0};
    failure.place.file = g_string_chunk_insert(strings, finding->place.file);
    g_array_append_val(picture->failures, failure);
}

void picture_add_failures(Picture *picture, const CancelsimResult *result) {
    for (size_t i = 0; i < result->finding_count; i++) {
        const CancelsimFinding *finding = &result->findings[i];
        if (finding->severity != CANCELSIM_FAILURE)
            continue;
        if (finding->kind == CANCELSIM_HAZARD)
            fail_hazards(picture, finding->name, &finding->place);
        else
            add_failure(picture, finding);
    }
}

bool picture_is_observed(const StoredEvent *stored) {
    if (stored->kind == EVENT_CANCEL_DELIVERED)
        return g_str_equal(stored->reason, "at_await");
    return stored->kind < EVENT_KIND_COUNT && observed_kinds() & event_bit(stored->kind);
}

static char *transcript_of(const Picture *picture, bool has_places) {
    GString *text = g_string_new(NULL);
    for (uint32_t i = 0; i < picture->events->len; i++) {
        const StoredEvent *stored = picture_event(picture, i);
        const CancelsimEvent *event = &stored->event;
        bool has_detail = stored->kind == EVENT_LOG || stored->kind == EVENT_CAUGHT;
        Observation line = {
            .time_ns = event->time_ns,
            .site = has_places ? stored->site_id : 0,
            .kind = {event->kind, 0},
            .detail = {event->detail, has_detail ? (uint32_t)event->detail_length : 0}};
        if (picture_is_observed(stored))
            observation_write(&line, text);
    }
    const Trace *trace = &picture->trace;
    g_string_append_printf(text, "1 %" G_GINT64_FORMAT " 0 0 outcome %s %s\n", trace->end_ns,
                           trace->outcome, trace->exception);
    return g_string_free(text, FALSE);
}

int64_t pictures_part_at(const Picture *one, const Picture *other) {
    bool has_places = g_str_equal(one->trace.scenario, other->trace.scenario);
    g_autofree char *first = transcript_of(one, has_places);
    g_autofree char *second = transcript_of(other, has_places);
    return transcripts_part_at(first, second, SAME_TO_THE_PROGRAM);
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
