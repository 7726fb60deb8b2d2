// One HTML file: page.html with its styles, its scripts and the pictures as JSON put into it.
#include "report/json.h"
#include "report/picture.h"
#include "report/terminal.h"

#include "base/embedded.h"

#include <string.h>

EMBEDDED(report_page_page_html);
EMBEDDED(report_page_page_css);
EMBEDDED(report_page_model_js);
EMBEDDED(report_page_drawing_js);
EMBEDDED(report_page_details_js);
EMBEDDED(report_page_page_js);

typedef struct Writer {
    Json json;
    GString *text;
    const Picture *picture;
} Writer;

// Control characters and marks that reorder text are shown, not obeyed.
static void put_text(Writer *writer, const char *key, const char *text) {
    write_printable(g_string_truncate(writer->text, 0), text, strlen(text));
    json_string(&writer->json, key, writer->text->str);
}

// A time as text, since JavaScript's numbers cannot hold every one exactly.
static void put_time(Writer *writer, const char *key, int64_t time_ns) {
    write_seconds(g_string_truncate(writer->text, 0), time_ns);
    json_string(&writer->json, key, writer->text->str);
}

static void put_index(Writer *writer, const char *key, uint32_t index) {
    json_integer(&writer->json, key, index == NOT_DRAWN ? -1 : (int64_t)index);
}

static void put_index_of(Writer *writer, const char *key, uint64_t seq) {
    put_index(writer, key, picture_index(writer->picture, seq));
}

// Events are many, so each is an array, in the order of EVENT_FIELDS in model.js.
static void put_event(Writer *writer, const StoredEvent *stored, Placing placing) {
    Json *json = &writer->json;
    const CancelsimEvent *event = &stored->event;
    json_begin_array(json, NULL);
    json_integer(json, NULL, (int64_t)event->seq);
    put_time(writer, NULL, event->time_ns);
    json_string(json, NULL, event->kind);
    json_string(json, NULL, stored->reason);
    terminal_what_happened((Terminal){.out = g_string_truncate(writer->text, 0)}, event);
    json_string(json, NULL, writer->text->str);
    put_index(writer, NULL, placing.lane);
    put_index(writer, NULL, placing.task_lane);
    put_text(writer, NULL, event->coroutine);
    json_integer(json, NULL, (int64_t)event->cause_seq);
    put_index_of(writer, NULL, stored->end_seq);
    json_integer(json, NULL, stored->site_id);
    json_end_array(json);
}

static void put_place(Writer *writer, const char *key, CancelsimPlace place, const char *source,
                      bool assumed) {
    json_begin_object(&writer->json, key);
    put_text(writer, "file", place.file);
    json_integer(&writer->json, "line", place.line);
    put_text(writer, "source", source);
    json_boolean(&writer->json, "assumed", assumed);
    json_end_object(&writer->json);
}

static void put_events(Writer *writer) {
    const Picture *picture = writer->picture;
    json_begin_array(&writer->json, "events");
    for (uint32_t i = 0; i < picture->events->len; i++)
        put_event(writer, picture_event(picture, i), g_array_index(picture->placings, Placing, i));
    json_end_array(&writer->json);

    g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL);
    json_begin_object(&writer->json, "places");
    for (uint32_t i = 0; i < picture->events->len; i++) {
        const StoredEvent *stored = picture_event(picture, i);
        if (stored->site_id && g_hash_table_add(written, GUINT_TO_POINTER(stored->site_id))) {
            g_autofree char *key = g_strdup_printf("%u", stored->site_id);
            put_place(writer, key, stored->event.place, stored->source, stored->assumed);
        }
    }
    json_end_object(&writer->json);
}

static void put_lanes(Writer *writer) {
    const Picture *picture = writer->picture;
    Json *json = &writer->json;
    json_begin_array(json, "lanes");
    for (uint32_t i = 0; i < picture->lanes->len; i++)
        put_text(writer, NULL, g_array_index(picture->lanes, Lane, i).name);
    json_end_array(json);
    json_begin_array(json, "spans");
    for (uint32_t i = 0; i < picture->spans->len; i++) {
        const Span *span = &g_array_index(picture->spans, Span, i);
        json_begin_array(json, NULL);
        json_string(json, NULL, span_names[span->kind]);
        put_index(writer, NULL, span->lane);
        put_index(writer, NULL, span->from);
        put_index(writer, NULL, span->to);
        json_end_array(json);
    }
    json_end_array(json);
}

static void put_lines(Writer *writer, const char *key, const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    json_begin_array(&writer->json, key);
    for (char **line = lines; *line; line++)
        put_text(writer, NULL, *line);
    json_end_array(&writer->json);
}

static void put_findings(Writer *writer) {
    const Picture *picture = writer->picture;
    Json *json = &writer->json;
    json_begin_array(json, "findings");
    for (uint32_t i = 0; i < picture->failures->len; i++) {
        const Failure *failure = &g_array_index(picture->failures, Failure, i);
        json_begin_object(json, NULL);
        json_boolean(json, "fails", true);
        put_text(writer, "name", failure->name);
        put_lines(writer, "message", failure->message);
        put_index_of(writer, "index", failure->seq);
        put_place(writer, "place", failure->place, "", false);
        json_end_object(json);
    }
    for (uint32_t i = 0; i < picture->hazards->len; i++) {
        const StoredHazard *hazard = &g_array_index(picture->hazards, StoredHazard, i);
        json_begin_object(json, NULL);
        json_boolean(json, "fails", hazard->fails);
        put_text(writer, "name", hazard->name);
        put_lines(writer, "message", hazard->message);
        put_text(writer, "task", hazard->task);
        put_text(writer, "mend", hazard->mend);
        json_boolean(json, "teardown", hazard->teardown);
        put_index_of(writer, "index", hazard->seq);
        put_place(writer, "place", hazard->place, hazard->source, false);
        json_end_object(json);
    }
    json_end_array(json);
    json_boolean(json, "hasMoreHazards", picture->has_more_hazards);
}

static void put_excerpts(Writer *writer) {
    const GArray *excerpts = writer->picture->excerpts;
    json_begin_array(&writer->json, "excerpts");
    for (uint32_t i = 0; i < excerpts->len; i++) {
        const Excerpt *excerpt = &g_array_index(excerpts, Excerpt, i);
        g_autoptr(GString) text = g_string_new(excerpt->text);
        g_string_replace(text, "\t", "    ", 0);
        json_begin_array(&writer->json, NULL);
        put_text(writer, NULL, excerpt->file);
        json_integer(&writer->json, NULL, excerpt->line);
        put_text(writer, NULL, text->str);
        json_end_array(&writer->json);
    }
    json_end_array(&writer->json);
}

// All but the runtime's name, so that runs that went the same way have the same text.
static char *describe_run(const Picture *picture) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) outcome = g_string_new(NULL);
    Writer writer = {{.out = g_string_new(NULL)}, text, picture};
    Json *json = &writer.json;
    const Trace *trace = &picture->trace;
    trace_write_outcome(trace, outcome);
    json_begin_object(json, NULL);
    put_text(&writer, "scenario", trace->scenario);
    put_text(&writer, "outcome", outcome->str);
    put_time(&writer, "end", trace->end_ns);
    json_boolean(json, "traceAll", trace->trace_all);
    json_integer(json, "firstSeq", picture->first_seq);
    json_integer(json, "lastSeq", picture->last_seq);
    json_integer(json, "totalSeq", trace->last_seq);
    put_lanes(&writer);
    put_events(&writer);
    put_findings(&writer);
    put_excerpts(&writer);
    json_end_object(json);
    return g_string_free(json->out, FALSE);
}

static void write_data(GString *out, const GPtrArray *pictures) {
    g_autoptr(GPtrArray) distinct = g_ptr_array_new_with_free_func(g_free);
    RuntimeSet *runtimes = g_new0(RuntimeSet, pictures->len);
    for (guint i = 0; i < pictures->len; i++) {
        const Picture *picture = pictures->pdata[i];
        g_autofree char *run = describe_run(picture);
        guint same = distinct->len;
        if (!g_ptr_array_find_with_equal_func(distinct, run, g_str_equal, &same))
            g_ptr_array_add(distinct, g_steal_pointer(&run));
        runtimes[same] |= runtime_set_named(picture->trace.runtime);
    }
    Json json = {.out = out};
    json_begin_array(&json, NULL);
    for (guint i = 0; i < distinct->len; i++) {
        g_autoptr(GString) names = g_string_new(NULL);
        write_runtimes(names, runtimes[i]);
        json_begin_object(&json, NULL);
        json_string(&json, "runtimes", names->str);
        json_raw(&json, "run", distinct->pdata[i]);
        json_end_object(&json);
    }
    json_end_array(&json);
    g_free(runtimes);
}

// Copies the page up to a marker, and returns what follows the marker.
static const char *copy_until(GString *out, const char *page, const char *marker) {
    const char *found = strstr(page, marker);
    g_string_append_len(out, page, found - page);
    return found + strlen(marker);
}

void html_write(GString *out, const GPtrArray *pictures) {
    const char *page = copy_until(out, embedded_report_page_page_html, "/*STYLES*/");
    g_string_append(out, embedded_report_page_page_css);
    page = copy_until(out, page, "/*DATA*/");
    write_data(out, pictures);
    page = copy_until(out, page, "/*SCRIPTS*/");
    g_string_append(out, embedded_report_page_model_js);
    g_string_append(out, embedded_report_page_drawing_js);
    g_string_append(out, embedded_report_page_details_js);
    g_string_append(out, embedded_report_page_page_js);
    g_string_append(out, page);
}
