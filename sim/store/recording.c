#include "store/records.h"
#include "vm/core/task.h"
#include "vm/objects/objects.h"

#include <string.h>

enum {
    // Enough of a line to know it by, also where a whole file is one line.
    SOURCE_CHARACTERS = 160,
    STRETCH_GAP_EVENTS = 1000,
    // So that a runaway that logs long lines cannot fill the disk. It grows with the limit on
    // events.
    MAX_TEXT_MIB = 1024,
    MAX_RUNAWAY_TEXT_BYTES = 64 << 20,
};

static uint64_t offset_of_event(Seq seq) {
    return (uint64_t)(seq - 1) * sizeof(EventRecord);
}

static EventRecord read_event(Recording *recording, Seq seq) {
    EventRecord record;
    spool_read(&recording->spools[SPOOL_EVENTS], offset_of_event(seq), &record, sizeof record);
    return record;
}

static void set_end(Recording *recording, Seq opener, Seq end) {
    spool_overwrite(&recording->spools[SPOOL_EVENTS],
                    offset_of_event(opener) + offsetof(EventRecord, end), &end, sizeof end);
}

// The kinds of event that one of this kind ends, when such an event is its cause.
static EventSet kinds_ended_by(EventKind kind) {
    switch (kind) {
    case EVENT_CANCEL_DELIVERED:
    case EVENT_CANCEL_ABSORBED:
        return event_bit(EVENT_CANCEL_REQUESTED);
    case EVENT_FINALLY_EXITED:
        return event_bit(EVENT_FINALLY_ENTERED);
    case EVENT_TIMEOUT_STARTED:
    case EVENT_TIMEOUT_FIRED:
        return event_bit(EVENT_TIMEOUT_STARTED);
    case EVENT_TIMEOUT_TRANSLATED:
    case EVENT_TIMEOUT_EXITED:
        return event_bit(EVENT_TIMEOUT_STARTED) | event_bit(EVENT_TIMEOUT_FIRED);
    case EVENT_IO_FINISHED:
        return event_bit(EVENT_IO_STARTED);
    default:
        return 0;
    }
}

static void end_opener(Recording *recording, const Event *event, uint32_t task) {
    EventSet openers = kinds_ended_by(event->kind);
    if (event->kind == EVENT_TASK_FINISHED) {
        set_end(recording, event->task->milestone, event->seq);
    } else if (openers && event->cause) {
        EventRecord cause = read_event(recording, event->cause);
        // A CancelledError travels on to other tasks, which is not the delivery that was asked for.
        bool is_astray = cause.kind == EVENT_CANCEL_REQUESTED && cause.task != task;
        if ((openers & event_bit(cause.kind)) && !cause.end && !is_astray)
            set_end(recording, event->cause, event->seq);
    }
}

// The event itself or, if it is internal, its nearest cause that is not.
static Seq visible_event(Recording *recording, Seq seq) {
    if (!seq || !recording->has_internal)
        return seq;
    EventRecord record = read_event(recording, seq);
    return record.internal ? record.cause : seq;
}

// What may lie outside every stretch.
static bool is_routine(const Event *event) {
    EventSet routine = event_bit(EVENT_LOG) | event_bit(EVENT_SUSPENDED) |
                       event_bit(EVENT_RESUMED) | event_bit(EVENT_TASK_CREATED) |
                       event_bit(EVENT_TASK_FINISHED) | event_bit(EVENT_IO_STARTED) |
                       event_bit(EVENT_IO_FINISHED) | event_bit(EVENT_OPENED) |
                       event_bit(EVENT_CLOSED) | event_bit(EVENT_MARKED);
    return event->internal ||
           ((routine & event_bit(event->kind)) && event->reason != ENDING_EXCEPTION);
}

static void add_to_stretch(GArray *stretches, Seq seq) {
    SeqRange *last =
        stretches->len ? &g_array_index(stretches, SeqRange, stretches->len - 1) : NULL;
    if (last && seq - last->last <= STRETCH_GAP_EVENTS)
        last->last = seq;
    else
        g_array_append_vals(stretches, &(SeqRange){seq, seq}, 1);
}

static uint32_t serial_of(const Task *task) {
    return task ? task->serial : 0;
}

static void add_with_text(Recording *recording, int spool, const void *record, size_t size) {
    spool_append(&recording->spools[spool], record, size);
    spool_append(&recording->spools[spool], recording->text->str, recording->text->len);
}

static void add_task(Recording *recording, Machine *machine, const Event *event) {
    task_write_name(machine, event->task, g_string_truncate(recording->text, 0));
    TaskRecord record = {.task = event->task->serial,
                         .parent = serial_of(event->actor),
                         .created = event->seq,
                         .name_bytes = (uint32_t)recording->text->len};
    Spool *depths = &recording->spools[SPOOL_DEPTHS];
    if (record.parent) {
        spool_read(depths, (record.parent - 1) * sizeof record.depth, &record.depth,
                   sizeof record.depth);
        record.depth++;
    }
    spool_append(depths, &record.depth, sizeof record.depth);
    add_with_text(recording, SPOOL_TASKS, &record, sizeof record);
}

static void add_hazard(Recording *recording, const Event *event) {
    HazardRecord record = {.hazard = (HazardId)event->reason,
                           .found_at = visible_event(recording, event->cause),
                           .task = serial_of(event->task),
                           .site = event->site,
                           .teardown = event->teardown,
                           .message_bytes = (uint32_t)recording->text->len};
    add_with_text(recording, SPOOL_HAZARDS, &record, sizeof record);
}

static void add_event(Recording *recording, Machine *machine, const Event *event) {
    EventRecord record = {.time_ns = machine->state.now,
                          .task = serial_of(event->task),
                          .actor = serial_of(event->actor),
                          .site = event->site,
                          .coroutine = event_coroutine(machine, event),
                          .cause = visible_event(recording, event->cause),
                          .direct_cause = event->cause,
                          .detail_bytes = (uint32_t)recording->text->len,
                          .kind = (uint8_t)event->kind,
                          .reason = reason_of_event(machine, event),
                          .internal = event->internal};
    spool_append(&recording->spools[SPOOL_EVENTS], &record, sizeof record);
    spool_append(&recording->spools[SPOOL_DETAILS], recording->text->str, recording->text->len);
    recording->last_seq = event->seq;
    recording->has_internal |= event->internal;
    end_opener(recording, event, record.task);
    if (!is_routine(event))
        add_to_stretch(recording->stretches, event->seq);
    if (event->kind == EVENT_TASK_CREATED)
        add_task(recording, machine, event);
}

static void notice(Observer *observer, Machine *machine, const Event *event) {
    Recording *recording = (Recording *)observer;
    // An earlier observer stopped the run in the middle of an event, so the trace ends there.
    if (event->cause > recording->last_seq || event->seq > recording->last_seq + 1)
        return;
    if (event->seq > recording->max_events)
        machine_stop(machine, OUTCOME_LIMIT,
                     "more than %u events to store; raise --max-events, or use --no-db",
                     recording->max_events);
    event_write_detail(machine, event, g_string_truncate(recording->text, 0));
    recording->text_bytes_left -= (int64_t)recording->text->len;
    if (recording->text_bytes_left < 0)
        machine_stop(machine, OUTCOME_LIMIT,
                     "too much text to store; raise --max-events, or use --no-db");
    recording->site_is_used[event->site] = true;
    if (event->kind == EVENT_HAZARD)
        add_hazard(recording, event);
    else
        add_event(recording, machine, event);
}

Recording *recording_start(Machine *machine, const Scenario *scenario, uint32_t max_events) {
    Recording *recording = g_new0(Recording, 1);
    recording->observer.notice = notice;
    recording->observer.kinds = event_bit(EVENT_HAZARD);
    for (EventKind kind = 0; kind < EVENT_KIND_COUNT; kind++)
        if (event_info[kind].tier != TIER_NOTE)
            recording->observer.kinds |= event_bit(kind);
    recording->scenario = scenario;
    recording->max_events = max_events;
    recording->text_bytes_left = ((int64_t)MAX_TEXT_MIB << 20) *
                                 MAX(max_events, (uint32_t)DEFAULT_MAX_EVENTS) / DEFAULT_MAX_EVENTS;
    recording->site_is_used = g_new0(bool, scenario->program.site_count);
    recording->text = g_string_new(NULL);
    recording->strings = g_string_chunk_new(1024);
    recording->stretches = g_array_new(FALSE, FALSE, sizeof(SeqRange));
    recording->sites = g_array_new(FALSE, FALSE, sizeof(SiteRecord));
    recording->files = g_array_new(FALSE, FALSE, sizeof(FileRecord));
    machine_observe(machine, &recording->observer);
    return recording;
}

static const char *keep_text(Recording *recording, const char *bytes, size_t length) {
    return g_string_chunk_insert_len(recording->strings, bytes, (gssize)length);
}

static const char *keep_symbol(Recording *recording, Symbol symbol) {
    const Program *program = &recording->scenario->program;
    return g_string_chunk_insert_const(recording->strings, program_text(program, symbol));
}

static const char *skip_characters(const char *start, const char *end, uint32_t count) {
    for (; count > 0 && start < end; count--)
        start = g_utf8_next_char(start);
    return MIN(start, end);
}

static const char *keep_source(Recording *recording, SiteId site, uint32_t column) {
    Chars line = scenario_source_line(recording->scenario, site);
    if (line.length == 0)
        return NULL;
    const char *start = line.bytes;
    const char *end = start + line.length;
    if (column > 0 && skip_characters(start, end, SOURCE_CHARACTERS) < end)
        start = skip_characters(start, end, column - 1);
    end = skip_characters(start, end, SOURCE_CHARACTERS);
    return g_strstrip(g_string_chunk_insert_len(recording->strings, start, end - start));
}

static void keep_sites(Recording *recording) {
    const Program *program = &recording->scenario->program;
    for (SiteId id = 1; id < program->site_count; id++) {
        if (!recording->site_is_used[id])
            continue;
        const Site *site = &program->sites[id];
        SiteRecord record = {.site = id,
                             .file = keep_symbol(recording, site->file),
                             .line = site->line,
                             .column = site->column,
                             .source = keep_source(recording, id, site->column),
                             .assumed = site->assumed};
        g_array_append_val(recording->sites, record);
    }
}

static void keep_program(Recording *recording) {
    const Scenario *scenario = recording->scenario;
    const Program *program = &scenario->program;
    recording->path = keep_text(recording, scenario->path, strlen(scenario->path));
    recording->function_names = g_new0(const char *, program->function_count);
    for (FunctionId id = 1; id < program->function_count; id++)
        recording->function_names[id] = keep_symbol(recording, program->functions[id].name);
    for (uint32_t i = 0; i < scenario->source_count; i++) {
        Chars text = scenario->sources[i].lines.text;
        FileRecord record = {keep_symbol(recording, scenario->sources[i].file),
                             {keep_text(recording, text.bytes, text.length), text.length}};
        g_array_append_val(recording->files, record);
    }
    keep_sites(recording);
}

void recording_finish(Recording *recording, Machine *machine) {
    recording->runtime = machine->runtime_id;
    recording->outcome = (Outcome)machine->state.outcome;
    recording->end_ns = machine->state.now;
    recording->trace_all = machine->trace_all;
    if (recording->outcome == OUTCOME_RAISED) {
        const char *name = type_name_of(machine, machine->state.result);
        recording->exception = keep_text(recording, name, strlen(name));
    }
    if (machine->reason->len > 0)
        recording->reason = keep_text(recording, machine->reason->str, machine->reason->len);
    keep_program(recording);
    recording->scenario = NULL;
}

void recording_cut(Recording *recording, Seq last) {
    recording->cut_after = last;
}

bool recording_is_too_long(const Recording *recording) {
    return !recording->cut_after && recording->outcome == OUTCOME_LIMIT &&
           (recording->last_seq > MAX_RUNAWAY_EVENTS ||
            spool_size(&recording->spools[SPOOL_DETAILS]) > MAX_RUNAWAY_TEXT_BYTES);
}

void recording_free(Recording *recording) {
    if (!recording)
        return;
    for (int i = 0; i < SPOOL_COUNT; i++)
        spool_clear(&recording->spools[i]);
    g_free(recording->site_is_used);
    g_string_free(recording->text, TRUE);
    g_string_chunk_free(recording->strings);
    g_free((void *)recording->function_names);
    g_array_unref(recording->stretches);
    g_array_unref(recording->sites);
    g_array_unref(recording->files);
    g_free(recording);
}
