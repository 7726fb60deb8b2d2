// One HTML file: page.html with its styles, its scripts and the pictures as JSON put into it.
#include "report/json.h"
#include "report/scan_picture.h"
#include "report/terminal.h"

#include "base/embedded.h"

#include <string.h>

EMBEDDED(report_page_page_html);
EMBEDDED(report_page_page_css);
EMBEDDED(report_page_model_js);
EMBEDDED(report_page_drawing_js);
EMBEDDED(report_page_details_js);
EMBEDDED(report_page_compare_js);
EMBEDDED(report_page_search_js);
EMBEDDED(report_page_scan_js);
EMBEDDED(report_page_page_js);

typedef struct PageWriter {
    Json json;
    GString *text;
    const Picture *picture;
} PageWriter;

// Control characters and marks that reorder text are shown, not obeyed.
static void put_text(PageWriter *writer, const char *key, const char *text) {
    write_printable(g_string_truncate(writer->text, 0), text, strlen(text));
    json_string(&writer->json, key, writer->text->str);
}

// A time as text, since JavaScript's numbers cannot hold every one exactly.
static void put_time(PageWriter *writer, const char *key, int64_t time_ns) {
    write_seconds(g_string_truncate(writer->text, 0), time_ns);
    json_string(&writer->json, key, writer->text->str);
}

static void put_index(PageWriter *writer, const char *key, uint32_t index) {
    json_integer(&writer->json, key, index == NOT_DRAWN ? -1 : (int64_t)index);
}

static void put_index_of(PageWriter *writer, const char *key, uint64_t seq) {
    put_index(writer, key, picture_index(writer->picture, seq));
}

// Events are many, so each is an array, in the order of EVENT_FIELDS in model.js.
static void put_event(PageWriter *writer, const StoredEvent *stored, Placing placing) {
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
    json_integer(json, NULL, picture_is_observed(stored));
    json_end_array(json);
}

static void put_place(PageWriter *writer, const char *key, CancelsimPlace place, const char *source,
                      bool assumed) {
    json_begin_object(&writer->json, key);
    put_text(writer, "file", place.file);
    json_integer(&writer->json, "line", place.line);
    put_text(writer, "source", source);
    json_boolean(&writer->json, "assumed", assumed);
    json_end_object(&writer->json);
}

static void put_events(PageWriter *writer) {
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

static void put_lanes(PageWriter *writer) {
    const Picture *picture = writer->picture;
    Json *json = &writer->json;
    json_begin_array(json, "lanes");
    for (uint32_t i = 0; i < picture->lanes->len; i++)
        put_text(writer, NULL, g_array_index(picture->lanes, Lane, i).name);
    json_end_array(json);
    json_begin_array(json, "spans");
    for (uint32_t i = 0; i < picture->spans->len; i++) {
        const LaneSpan *span = &g_array_index(picture->spans, LaneSpan, i);
        json_begin_array(json, NULL);
        json_string(json, NULL, span_names[span->kind]);
        put_index(writer, NULL, span->lane);
        put_index(writer, NULL, span->from);
        put_index(writer, NULL, span->to);
        json_end_array(json);
    }
    json_end_array(json);
}

static void put_lines(PageWriter *writer, const char *key, const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    json_begin_array(&writer->json, key);
    for (char **line = lines; *line; line++)
        put_text(writer, NULL, *line);
    json_end_array(&writer->json);
}

static void put_findings(PageWriter *writer) {
    const Picture *picture = writer->picture;
    Json *json = &writer->json;
    json_begin_array(json, "findings");
    for (uint32_t i = 0; i < picture->failures->len; i++) {
        const ShownFailure *failure = &g_array_index(picture->failures, ShownFailure, i);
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

static void put_source_line(PageWriter *writer, const char *line) {
    g_autoptr(GString) text = g_string_new(line);
    g_string_replace(text, "\t", "    ", 0);
    put_text(writer, NULL, text->str);
}

static void put_excerpts(PageWriter *writer) {
    const GArray *excerpts = writer->picture->excerpts;
    json_begin_array(&writer->json, "excerpts");
    for (uint32_t i = 0; i < excerpts->len; i++) {
        const Excerpt *excerpt = &g_array_index(excerpts, Excerpt, i);
        json_begin_array(&writer->json, NULL);
        put_text(writer, NULL, excerpt->file);
        json_integer(&writer->json, NULL, excerpt->line);
        put_source_line(writer, excerpt->text);
        json_end_array(&writer->json);
    }
    json_end_array(&writer->json);
}

// All but the runtime's name, so that runs that went the same way have the same text.
static char *describe_run(const Picture *picture) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) outcome = g_string_new(NULL);
    PageWriter writer = {{.out = g_string_new(NULL)}, text, picture};
    Json *json = &writer.json;
    const Trace *trace = &picture->trace;
    trace_write_outcome(trace, outcome);
    json_begin_object(json, NULL);
    put_text(&writer, "scenario", trace->scenario);
    put_text(&writer, "outcome", outcome->str);
    put_time(&writer, "end", trace->end_ns);
    json_boolean(json, "isCounterexample", picture->is_counterexample);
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

// Runs that are drawn the same, as one panel.
typedef struct Panel {
    const Picture *picture;
    char *run;
    RuntimeSet runtimes;
    guint behaviour; // the first panel that behaves alike
    guint nearest;   // of the earlier behaviours, the one with which it shares the most
    int64_t shared;  // observed events; -1 if it has no nearest
} Panel;

static void compare_with_earlier(Panel *panels, guint index) {
    Panel *panel = &panels[index];
    for (guint i = 0; i < index; i++) {
        if (panels[i].behaviour != i)
            continue;
        int64_t shared = pictures_part_at(panels[i].picture, panel->picture);
        if (shared < 0 &&
            g_str_equal(panels[i].picture->trace.scenario, panel->picture->trace.scenario)) {
            panel->behaviour = i;
            return;
        }
        if (shared >= panel->shared) {
            panel->nearest = i;
            panel->shared = shared;
        }
    }
}

static guint make_panels(Panel *panels, const GPtrArray *pictures) {
    guint count = 0;
    for (guint i = 0; i < pictures->len; i++) {
        const Picture *picture = pictures->pdata[i];
        g_autofree char *run = describe_run(picture);
        guint same = 0;
        while (same < count && !g_str_equal(panels[same].run, run))
            same++;
        if (same == count) {
            panels[count] =
                (Panel){picture, g_steal_pointer(&run), .behaviour = count, .shared = -1};
            compare_with_earlier(panels, count++);
        }
        panels[same].runtimes |= runtime_set_named(picture->trace.runtime);
    }
    return count;
}

static void put_runtimes(Json *json, const char *key, RuntimeSet runtimes) {
    g_autoptr(GString) names = g_string_new(NULL);
    write_runtimes(names, runtimes);
    json_string(json, key, names->str);
}

static void put_panels(Json *json, const char *key, const GPtrArray *pictures) {
    g_autofree Panel *panels = g_new0(Panel, pictures->len);
    guint count = make_panels(panels, pictures);
    json_begin_array(json, key);
    for (Panel *panel = panels; panel < panels + count; panel++) {
        RuntimeSet alike = 0;
        for (guint i = 0; i < count; i++)
            alike |= panels[i].behaviour == panel->behaviour ? panels[i].runtimes : 0;
        json_begin_object(json, NULL);
        put_runtimes(json, "runtimes", panel->runtimes);
        put_runtimes(json, "alike", alike);
        json_integer(json, "behaviour", panel->behaviour);
        json_integer(json, "nearest", panels[panel->behaviour].nearest);
        json_integer(json, "shared", panels[panel->behaviour].shared);
        json_raw(json, "run", panel->run);
        json_end_object(json);
        g_free(panel->run);
    }
    json_end_array(json);
}

static void put_scan_finding(PageWriter *writer, const PicturedFinding *finding) {
    Json *json = &writer->json;
    json_begin_object(json, NULL);
    put_text(writer, "name", finding->name);
    put_text(writer, "function", finding->function);
    json_integer(json, "line", finding->line);
    json_integer(json, "rank", finding->rank);
    json_boolean(json, "fails", finding->fails);
    put_panels(json, "panels", &(GPtrArray){(void *[]){finding->picture}, 1});
    json_end_object(json);
}

static void put_source(PageWriter *writer, const char *text) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    text += g_str_has_prefix(text, byte_order_mark) ? strlen(byte_order_mark) : 0;
    json_begin_array(&writer->json, "lines");
    while (*text) {
        g_autofree char *line = line_taken_from(&text);
        put_source_line(writer, line);
    }
    json_end_array(&writer->json);
}

static void put_scanned_file(PageWriter *writer, const PicturedFile *file) {
    Json *json = &writer->json;
    json_begin_object(json, NULL);
    put_text(writer, "path", file->path);
    put_text(writer, "error", file->error);
    put_source(writer, file->text ? file->text : "");
    json_begin_array(json, "awaits");
    for (guint i = 0; i < file->awaits->len; i++) {
        json_begin_array(json, NULL);
        json_integer(json, NULL, g_array_index(file->awaits, PicturedAwait, i).line);
        json_integer(json, NULL, g_array_index(file->awaits, PicturedAwait, i).is_reached);
        json_end_array(json);
    }
    json_end_array(json);
    json_begin_array(json, "findings");
    for (guint i = 0; i < file->findings->len; i++)
        put_scan_finding(writer, &g_array_index(file->findings, PicturedFinding, i));
    json_end_array(json);
    json_end_object(json);
}

// Copies the page up to a marker, and returns what follows the marker.
static const char *copy_until(GString *out, const char *page, const char *marker) {
    const char *found = strstr(page, marker);
    g_string_append_len(out, page, found - page);
    return found + strlen(marker);
}

static void write_page(GString *out, const GString *data) {
    const char *const scripts[] = {
        embedded_report_page_model_js,   embedded_report_page_drawing_js,
        embedded_report_page_details_js, embedded_report_page_compare_js,
        embedded_report_page_search_js,  embedded_report_page_scan_js,
        embedded_report_page_page_js,
    };
    const char *page = copy_until(out, embedded_report_page_page_html, "/*STYLES*/");
    g_string_append(out, embedded_report_page_page_css);
    page = copy_until(out, page, "/*DATA*/");
    g_string_append_len(out, data->str, (gssize)data->len);
    page = copy_until(out, page, "/*SCRIPTS*/");
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++)
        g_string_append(out, scripts[i]);
    g_string_append(out, page);
}

void html_write(GString *out, const GPtrArray *pictures) {
    g_autoptr(GString) data = g_string_new(NULL);
    put_panels(&(Json){.out = data}, NULL, pictures);
    write_page(out, data);
}

void html_write_scan(GString *out, const ScanPicture *scan) {
    g_autoptr(GString) data = g_string_new(NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    PageWriter writer = {{.out = data}, text, NULL};
    json_begin_object(&writer.json, NULL);
    json_begin_array(&writer.json, "files");
    for (guint i = 0; i < scan->files->len; i++)
        put_scanned_file(&writer, &g_array_index(scan->files, PicturedFile, i));
    json_end_array(&writer.json);
    json_end_object(&writer.json);
    write_page(out, data);
}
