// Puts a chain of causes into a question and one sentence that answers it.
#include "report/why.h"

#include <string.h>

void append_printable(GString *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    write_printable(out, text, strlen(text));
}

static void write_when(GString *out, const StoredEvent *link) {
    g_string_append(out, " at ");
    write_seconds(out, link->event.time_ns);
}

static void write_where(GString *out, CancelsimPlace place) {
    if (place.line)
        append_printable(out, " (%s:%u)", place.file, place.line);
}

static const char *name_or(const char *name, const char *otherwise) {
    return *name ? name : otherwise;
}

void write_task_ending(Trace *trace, uint32_t task_id, const char *name, GString *out) {
    Seq seq = (Seq)statement_run(trace->store, "task_finished", "iu", trace->run_id, task_id);
    StoredEvent end;
    if (!trace_event(trace, seq, &end)) {
        append_printable(out, "%s had not finished when the run ended", name);
        return;
    }
    if (g_str_equal(end.reason, "cancelled"))
        append_printable(out, "%s ended as cancelled", name);
    else
        append_printable(out, "%s %s", name, name_or(end.event.detail, end.reason));
    write_when(out, &end);
}

static void write_who(GString *out, const CancelsimEvent *event) {
    append_printable(out, "%s", name_or(event->task, "a callback"));
    if (*event->coroutine && !g_str_has_prefix(event->task, event->coroutine))
        append_printable(out, ", in %s,", event->coroutine);
}

static void write_question(GString *out, const StoredEvent *last) {
    const CancelsimEvent *event = &last->event;
    switch (last->kind) {
    case EVENT_CANCEL_DELIVERED:
        g_string_append(out, "Why was ");
        write_who(out, event);
        g_string_append(out, " cancelled");
        break;
    case EVENT_CANCEL_REQUESTED:
    case EVENT_CANCEL_ABSORBED:
        append_printable(out, "Why was %s asked to stop", event->task);
        break;
    case EVENT_TIMEOUT_TRANSLATED:
    case EVENT_RAISED:
        g_string_append(out, "Why did ");
        write_who(out, event);
        append_printable(out, " get the %s", event->detail);
        break;
    case EVENT_TASK_FINISHED:
        append_printable(out, "Why did %s end", event->task);
        break;
    case EVENT_BLOCKED:
        append_printable(out, "Why was %s stuck", event->task);
        break;
    default:
        append_printable(out, "What led to event %" G_GUINT64_FORMAT " (%s)", event->seq,
                         event->kind);
    }
    write_when(out, last);
    g_string_append_c(out, '?');
}

static void write_request(GString *out, const StoredEvent *request) {
    const CancelsimEvent *event = &request->event;
    if (g_str_equal(request->reason, "call"))
        append_printable(out, "%s called cancel() on %s", name_or(event->actor, "a callback"),
                         event->task);
    else if (g_str_equal(request->reason, "outside"))
        append_printable(out, "%s was cancelled from outside", event->task);
    else
        append_printable(out, "%s was cancelled (%s)", event->task, event->detail);
}

static void write_first_cause(GString *out, const StoredEvent *first) {
    const CancelsimEvent *event = &first->event;
    if (first->kind == EVENT_CANCEL_REQUESTED) {
        write_request(out, first);
    } else if (first->kind == EVENT_TIMEOUT_STARTED) {
        append_printable(out, "%s set a timeout of %s", event->task, event->detail);
    } else if (first->kind == EVENT_RAISED) {
        append_printable(out, "%s raised %s", name_or(event->task, "a callback"), event->detail);
    } else if (first->kind == EVENT_INTERRUPTED) {
        g_string_append(out, "Ctrl-C arrived");
    } else if (first->kind == EVENT_TASK_FINISHED || first->kind == EVENT_BLOCKED) {
        append_printable(out, "%s %s", event->task, event->detail);
    } else {
        append_printable(out, "%s%s", event->task, *event->task ? " " : "");
        terminal_what_happened((Terminal){.out = out}, event);
    }
    write_when(out, first);
    write_where(out, event->place);
}

// The last cancel after the first cause that somebody decided on, rather than passed along.
static void write_last_decision(GString *out, const StoredEvent *first, const StoredEvent *last) {
    for (const StoredEvent *link = last; link > first; link--) {
        if (link->kind != EVENT_CANCEL_REQUESTED)
            continue;
        if (g_str_equal(link->reason, "teardown")) {
            g_string_append(out, ", so asyncio.run cancelled the tasks that were left");
        } else if (g_str_equal(link->reason, "group")) {
            append_printable(out, ", so a TaskGroup cancelled %s", link->event.task);
        } else if (g_str_equal(link->reason, "call")) {
            g_string_append(out, ", and then ");
            write_request(out, link);
        } else {
            continue;
        }
        write_where(out, link->event.place);
        return;
    }
}

static void write_because(GString *out, const GArray *chain) {
    const StoredEvent *first = &g_array_index(chain, StoredEvent, 0);
    const StoredEvent *last = first + chain->len - 1;
    // The deadline that counts is the last that it was moved to.
    while (first < last && first[1].kind == EVENT_TIMEOUT_STARTED)
        first++;
    g_string_append(out, "Because ");
    write_first_cause(out, first);
    if (first < last && first[1].kind == EVENT_TIMEOUT_FIRED) {
        g_string_append(out, ", which ran out");
        write_when(out, first + 1);
    }
    write_last_decision(out, first, last);
    g_string_append_c(out, '.');
}

void answer_word_event(Trace *trace, WhyAnswer *answer) {
    const StoredEvent *last = &g_array_index(answer->chain, StoredEvent, answer->chain->len - 1);
    write_question(answer->question, last);
    write_because(answer->because, answer->chain);
    if (last->kind == EVENT_CANCEL_ABSORBED)
        g_string_append(answer->afterwards, "asyncio itself dropped this cancel. ");
    else if (last->kind == EVENT_CANCEL_REQUESTED && !last->end_seq)
        g_string_append(answer->afterwards, "This request had no delivery of its own. ");
    if (last->task_id && last->kind != EVENT_TASK_FINISHED) {
        g_string_append(answer->afterwards, "In the end, ");
        write_task_ending(trace, last->task_id, last->event.task, answer->afterwards);
        g_string_append_c(answer->afterwards, '.');
    }
}

void answer_word_hazard(const StoredHazard *hazard, WhyAnswer *answer) {
    append_printable(answer->question, "Why is there a hazard %s", hazard->name);
    write_where(answer->question, hazard->place);
    g_string_append_c(answer->question, '?');
    append_printable(answer->because, "Because %s.", hazard->message);
    append_printable(answer->afterwards, "The usual fix: %s.", hazard->mend);
}
