#include "report/why.h"

#include <string.h>

enum {
    // Of a longer chain, the text shows this many events at each end.
    SHOWN_AT_EACH_END = 20,
    MAX_TASK_WIDTH = 32,
};

typedef struct Widths {
    size_t time;
    size_t task;
} Widths;

static bool is_left_out(const GArray *chain, guint index) {
    return index >= SHOWN_AT_EACH_END && index + SHOWN_AT_EACH_END < chain->len;
}

static Widths measure(const GArray *chain) {
    Widths widths = {0};
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < chain->len; i++) {
        const CancelsimEvent *event = &g_array_index(chain, StoredEvent, i).event;
        write_seconds(g_string_truncate(text, 0), event->time_ns);
        widths.time = MAX(widths.time, text->len);
        append_printable(g_string_truncate(text, 0), "%s", event->task);
        widths.task = MAX(widths.task, MIN(terminal_width(text->str, text->len), MAX_TASK_WIDTH));
    }
    return widths;
}

static void write_link(const StoredEvent *link, Widths widths, Terminal terminal) {
    const CancelsimEvent *event = &link->event;
    g_autoptr(GString) text = g_string_new(NULL);
    write_seconds(text, event->time_ns);
    terminal_say(terminal, STYLE_DIM, "  %*s  ", (int)widths.time, text->str);
    append_printable(g_string_truncate(text, 0), "%s", event->task);
    size_t padding = widths.task - MIN(terminal_width(text->str, text->len), widths.task);
    terminal_say(terminal, STYLE_PLAIN, "%s%*s  ", text->str, (int)padding, "");
    terminal_what_happened(terminal, event);
    g_string_append_c(terminal.out, '\n');
}

static void write_source(const StoredEvent *link, Widths widths, Terminal terminal) {
    const CancelsimEvent *event = &link->event;
    g_autoptr(GString) text = g_string_new(NULL);
    append_printable(text, "%s:%u: %s%s", event->place.file, event->place.line, link->source,
                     link->assumed ? "  (assumed)" : "");
    terminal_say(terminal, STYLE_DIM, "%*s%s", (int)(widths.time + widths.task + 8), "", text->str);
    g_string_append_c(terminal.out, '\n');
}

static void write_chain(const GArray *chain, Terminal terminal) {
    Widths widths = measure(chain);
    SiteId shown_site = 0;
    for (guint i = 0; i < chain->len; i++) {
        const StoredEvent *link = &g_array_index(chain, StoredEvent, i);
        if (!is_left_out(chain, i)) {
            write_link(link, widths, terminal);
            if (link->site_id && link->site_id != shown_site)
                write_source(link, widths, terminal);
            shown_site = link->site_id;
        } else if (i == SHOWN_AT_EACH_END) {
            terminal_say(terminal, STYLE_DIM, "  ... %u more, which --format json has\n",
                         chain->len - 2 * SHOWN_AT_EACH_END);
        }
    }
}

static void write_answer(const WhyAnswer *answer, Terminal terminal) {
    terminal_say(terminal, STYLE_BOLD, "\n%s", answer->question->str);
    terminal_say(terminal, STYLE_PLAIN, "\n%s\n", answer->because->str);
    write_chain(answer->chain, terminal);
    if (answer->afterwards->len > 0)
        terminal_say(terminal, STYLE_PLAIN, "%s\n", answer->afterwards->str);
}

void why_write_text(const Trace *trace, const WhyAnswers *answers, Terminal terminal) {
    g_autoptr(GString) outcome = g_string_new(NULL);
    trace_write_outcome(trace, outcome);
    append_printable(terminal.out, "Run %" G_GINT64_FORMAT ": %s on %s, %s", trace->run_id,
                     trace->scenario, trace->runtime, outcome->str);
    g_string_append_c(terminal.out, '\n');
    for (guint i = 0; i < answers->list->len; i++)
        write_answer(&g_array_index(answers->list, WhyAnswer, i), terminal);
    if (answers->list->len == 0)
        terminal_say(terminal, STYLE_PLAIN, "\n%s.\n", answers->nothing->str);
    if (answers->has_more)
        terminal_say(terminal, STYLE_DIM, "\nThere are more: name a task, or raise --limit.\n");
}

static void write_json_answer(const WhyAnswer *answer, Json *json) {
    json_begin_object(json, NULL);
    json_string(json, "question", answer->question->str);
    json_string(json, "because", answer->because->str);
    json_string(json, "afterwards", answer->afterwards->str);
    json_begin_array(json, "chain");
    for (guint i = 0; i < answer->chain->len; i++) {
        const StoredEvent *link = &g_array_index(answer->chain, StoredEvent, i);
        json_begin_object(json, NULL);
        json_event(json, "event", &link->event);
        json_string(json, "source", link->source);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

void why_write_json(const Trace *trace, const WhyAnswers *answers, Json *json) {
    json_begin_object(json, NULL);
    json_integer(json, "run_id", trace->run_id);
    json_string(json, "scenario", trace->scenario);
    json_string(json, "runtime", trace->runtime);
    json_string(json, "outcome", trace->outcome);
    json_begin_array(json, "answers");
    for (guint i = 0; i < answers->list->len; i++)
        write_json_answer(&g_array_index(answers->list, WhyAnswer, i), json);
    json_end_array(json);
    json_boolean(json, "has_more", answers->has_more);
    json_end_object(json);
}
