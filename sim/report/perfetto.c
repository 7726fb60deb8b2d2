// Chrome's trace format, which Perfetto opens: a process for each run and a thread for each task.
#include "report/json.h"
#include "report/picture.h"
#include "report/terminal.h"

// Events of one instant would hide each other, so each begins at least a step after the last.
enum {
    EVENT_US = 1,
    STEP_US = 2,
};

typedef struct PerfettoWriter {
    Json *json;
    const Picture *picture;
    uint32_t process;
    int64_t *starts_us; // of each event
    int64_t end_us;
    uint32_t last_id;
} PerfettoWriter;

// The caller may add members, and ends the object.
static void begin_entry(PerfettoWriter *writer, const char *phase, const char *category,
                        const char *name, uint32_t lane, int64_t time_us) {
    Json *json = writer->json;
    json_begin_object(json, NULL);
    json_string(json, "ph", phase);
    json_string(json, "cat", category);
    json_string(json, "name", name);
    json_integer(json, "pid", writer->process);
    // Perfetto takes a thread's number to be unique among all processes.
    json_integer(json, "tid", (int64_t)writer->process * 10000000 + lane + 1);
    json_integer(json, "ts", time_us);
}

static void put_name(PerfettoWriter *writer, const char *what, uint32_t lane, const char *name) {
    begin_entry(writer, "M", "names", what, lane, 0);
    json_begin_object(writer->json, "args");
    json_string(writer->json, "name", name);
    json_end_object(writer->json);
    json_end_object(writer->json);
}

// One end of an arrow, or of a span that need not nest.
static void put_end(PerfettoWriter *writer, const char *phase, const char *category,
                    const char *name, uint32_t lane, int64_t time_us) {
    begin_entry(writer, phase, category, name, lane, time_us);
    json_integer(writer->json, "id", writer->last_id);
    if (g_str_equal(phase, "f"))
        json_string(writer->json, "bp", "e");
    json_end_object(writer->json);
}

static void put_span(PerfettoWriter *writer, const LaneSpan *span) {
    const char *kind = span_names[span->kind];
    int64_t from_us = writer->starts_us[span->from == NOT_DRAWN ? 0 : span->from];
    int64_t to_us = span->to == NOT_DRAWN ? writer->end_us : writer->starts_us[span->to] + EVENT_US;
    if (span->kind == SPAN_WAITING || span->kind == SPAN_RUNNING) {
        begin_entry(writer, "X", kind, span->kind == SPAN_WAITING ? "alive" : kind, span->lane,
                    from_us);
        json_integer(writer->json, "dur", to_us - from_us);
        json_end_object(writer->json);
        return;
    }
    g_autofree char *name = g_strdup_printf(
        "%s: %s", g_array_index(writer->picture->lanes, Lane, span->lane).name, kind);
    writer->last_id++;
    put_end(writer, "b", kind, name, span->lane, from_us);
    put_end(writer, "e", kind, name, span->lane, to_us);
}

static uint32_t lane_at(const PerfettoWriter *writer, uint32_t index) {
    return g_array_index(writer->picture->placings, Placing, index).lane;
}

static void put_event(PerfettoWriter *writer, uint32_t index) {
    const StoredEvent *stored = picture_event(writer->picture, index);
    if (stored->kind == EVENT_SUSPENDED || stored->kind == EVENT_RESUMED)
        return;
    g_autoptr(GString) phrase = g_string_new(NULL);
    terminal_what_happened((Terminal){.out = phrase}, &stored->event);
    uint32_t lane = lane_at(writer, index);
    begin_entry(writer, "X", stored->event.kind, phrase->str, lane, writer->starts_us[index]);
    json_integer(writer->json, "dur", EVENT_US);
    json_event(writer->json, "args", &stored->event);
    json_end_object(writer->json);
}

// Perfetto binds each end to the innermost slice that has begun, and takes entries of one time in
// the order written. So arrows are written after every slice.
static void put_arrow(PerfettoWriter *writer, uint32_t index) {
    const StoredEvent *stored = picture_event(writer->picture, index);
    uint32_t answer = picture_index(writer->picture, stored->end_seq);
    if (stored->kind != EVENT_CANCEL_REQUESTED || answer == NOT_DRAWN)
        return;
    writer->last_id++;
    put_end(writer, "s", "cancel", "cancel", lane_at(writer, index), writer->starts_us[index]);
    put_end(writer, "f", "cancel", "cancel", lane_at(writer, answer), writer->starts_us[answer]);
}

static void put_hazard(PerfettoWriter *writer, const StoredHazard *hazard) {
    uint32_t index = picture_index(writer->picture, hazard->seq);
    bool is_drawn = index != NOT_DRAWN;
    begin_entry(writer, "i", "hazard", hazard->name, is_drawn ? lane_at(writer, index) : 0,
                is_drawn ? writer->starts_us[index] : writer->end_us);
    json_string(writer->json, "s", "p");
    json_begin_object(writer->json, "args");
    json_string(writer->json, "message", hazard->message);
    json_string(writer->json, "mend", hazard->mend);
    json_string(writer->json, "file", hazard->place.file);
    json_integer(writer->json, "line", hazard->place.line);
    json_end_object(writer->json);
    json_end_object(writer->json);
}

static void put_picture(PerfettoWriter *writer) {
    const Picture *picture = writer->picture;
    g_autofree int64_t *starts_us = g_new(int64_t, picture->events->len);
    int64_t free_us = 0;
    for (uint32_t i = 0; i < picture->events->len; i++) {
        starts_us[i] = MAX(free_us, picture_event(picture, i)->event.time_ns / 1000);
        free_us = starts_us[i] + STEP_US;
    }
    bool is_cut = picture->last_seq < picture->trace.last_seq;
    writer->starts_us = starts_us;
    writer->end_us = is_cut ? free_us : MAX(free_us, picture->trace.end_ns / 1000);

    g_autofree char *title = g_strdup_printf("%s on %s%s", picture->trace.scenario,
                                             picture->trace.runtime, is_cut ? " (a part)" : "");
    put_name(writer, "process_name", 0, title);
    for (uint32_t i = 0; i < picture->lanes->len; i++)
        put_name(writer, "thread_name", i, g_array_index(picture->lanes, Lane, i).name);
    for (uint32_t i = 0; i < picture->spans->len; i++)
        put_span(writer, &g_array_index(picture->spans, LaneSpan, i));
    for (uint32_t i = 0; i < picture->events->len; i++)
        put_event(writer, i);
    for (uint32_t i = 0; i < picture->events->len; i++)
        put_arrow(writer, i);
    for (uint32_t i = 0; i < picture->hazards->len; i++)
        put_hazard(writer, &g_array_index(picture->hazards, StoredHazard, i));
    writer->starts_us = NULL;
}

void perfetto_write(GString *out, const GPtrArray *pictures) {
    Json json = {.out = out, .line_depth = 2};
    PerfettoWriter writer = {.json = &json};
    json_begin_object(&json, NULL);
    json_string(&json, "displayTimeUnit", "ms");
    json_begin_array(&json, "traceEvents");
    for (guint i = 0; i < pictures->len; i++) {
        writer.picture = pictures->pdata[i];
        writer.process = i + 1;
        put_picture(&writer);
    }
    json_end_array(&json);
    json_end_object(&json);
}
