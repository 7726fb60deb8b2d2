#include "api/event_text.h"

#include "vm/objects/objects.h"

#include <string.h>

#define ELLIPSIS "..."

enum {
    MAX_KEPT_DETAIL_BYTES = 2000,
    MAX_MESSAGE_BYTES = 200,
};

CancelsimPlace place_of_site(const Program *program, SiteId site) {
    if (!site)
        return (CancelsimPlace){.file = ""};
    const Site *at = &program->sites[site];
    return (CancelsimPlace){program_text(program, at->file), at->line, at->column};
}

bool places_are_equal(CancelsimPlace left, CancelsimPlace right) {
    return left.line == right.line && left.column == right.column &&
           strcmp(left.file, right.file) == 0;
}

// Appends the name with its terminator, and returns where it starts.
static size_t append_name(Machine *machine, const Task *task, GString *buffer) {
    size_t start = buffer->len;
    if (task)
        task_write_name(machine, task, buffer);
    g_string_append_c(buffer, '\0');
    return start;
}

CancelsimEvent event_as_text(Machine *machine, const Event *event, GString *buffer) {
    const Program *program = machine->program;
    g_string_truncate(buffer, 0);
    size_t task = append_name(machine, event->task, buffer);
    size_t actor = append_name(machine, event->actor, buffer);
    size_t message = buffer->len;
    if (event->kind == EVENT_RAISED && is_exception(event->subject))
        exception_write_message(machine, event->subject, buffer);
    g_string_truncate(buffer, MIN(buffer->len, message + MAX_MESSAGE_BYTES));
    g_string_append_c(buffer, '\0');
    size_t detail = buffer->len;
    event_write_detail(machine, event, buffer);
    return (CancelsimEvent){
        .seq = event->seq,
        .cause_seq = event->cause,
        .time_ns = machine->state.now,
        .kind = event_info[event->kind].name,
        .task = buffer->str + task,
        .actor = buffer->str + actor,
        .coroutine =
            program_text(program, program->functions[event_coroutine(machine, event)].name),
        .detail = buffer->str + detail,
        .detail_length = buffer->len - detail,
        .place = place_of_site(program, event->site),
        .internal = event->internal,
        .message = buffer->str + message,
    };
}

CancelsimEvent event_kept(const CancelsimEvent *event, GStringChunk *chunk) {
    CancelsimEvent kept = *event;
    kept.task = g_string_chunk_insert(chunk, event->task);
    kept.actor = g_string_chunk_insert(chunk, event->actor);
    kept.coroutine = g_string_chunk_insert(chunk, event->coroutine);
    kept.message = g_string_chunk_insert(chunk, event->message);
    bool is_long = event->detail_length > MAX_KEPT_DETAIL_BYTES;
    char *detail = g_string_chunk_insert_len(
        chunk, event->detail, (gssize)MIN(event->detail_length, MAX_KEPT_DETAIL_BYTES));
    if (is_long) {
        char *end = g_utf8_prev_char(detail + MAX_KEPT_DETAIL_BYTES - strlen(ELLIPSIS));
        kept.detail_length = (size_t)(g_stpcpy(end, ELLIPSIS) - detail);
    }
    kept.detail = detail;
    kept.place.file = g_string_chunk_insert(chunk, event->place.file);
    return kept;
}
