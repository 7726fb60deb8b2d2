#include "scan/telling.h"
#include "api/event_text.h"
#include "check/pattern.h"
#include "frontend/python/open/open.h"
#include "scan/witness.h"
#include "vm/objects/objects.h"

enum {
    // A timeline shows so many events before the cancel, and so many from there on.
    EVENTS_BEFORE = 5,
    EVENTS_AFTER = 8,
};

typedef struct Telling {
    Observer observer;
    const ProbedHazard *wanted;
    CancelsimFinding *finding;
    CancelsimPlace wait; // that the driver's own waiter stands for, if any
    GStringChunk *strings;
    GString *buffer;
    GArray *events; // of CancelsimEvent
    Seq cause;      // the event that the hazard comes of
    bool is_over;   // what follows is the end of asyncio.run
} Telling;

static bool is_kind(const CancelsimEvent *event, EventKind kind) {
    return strcmp(event->kind, event_info[kind].name) == 0;
}

static void take_hazard(Telling *telling, Machine *machine, const Event *event) {
    const ProbedHazard *wanted = telling->wanted;
    if (telling->finding->message || event->teardown || event->reason != wanted->hazard ||
        event->site != wanted->site || (event->is_risk && !wanted->is_risk))
        return;
    telling->cause = event->cause;
    telling->finding->message =
        g_string_chunk_insert(telling->strings, string_chars(machine, event->subject).bytes);
    g_string_truncate(telling->buffer, 0);
    if (event->task)
        task_write_name(machine, event->task, telling->buffer);
    telling->finding->task = g_string_chunk_insert_const(telling->strings, telling->buffer->str);
}

static void take_event(Telling *telling, Machine *machine, const Event *event) {
    bool is_users = site_is_users(&machine->program->sites[event->site]);
    bool is_stand_in = !is_users && event->kind == EVENT_CANCEL_DELIVERED && telling->wait.line;
    telling->is_over |= event->kind == EVENT_TEARDOWN;
    if (telling->is_over || event->internal || event->kind == EVENT_CHOSE ||
        !(is_users || is_stand_in || event->kind == EVENT_CANCEL_REQUESTED))
        return;
    CancelsimEvent text = event_as_text(machine, event, telling->buffer);
    if (is_stand_in)
        text.place = telling->wait;
    if (strcmp(text.coroutine, DRIVER_FUNCTION) == 0)
        text.coroutine = "";
    // An unknown that is called and then awaited is one step to a reader.
    GArray *events = telling->events;
    const CancelsimEvent *last =
        events->len ? &g_array_index(events, CancelsimEvent, events->len - 1) : NULL;
    if (last && is_kind(last, EVENT_MARKED) && event->kind == EVENT_IO_STARTED &&
        strcmp(last->detail, text.detail) == 0)
        g_array_set_size(events, events->len - 1);
    CancelsimEvent kept = event_kept(&text, telling->strings);
    g_array_append_val(events, kept);
}

static void notice(Observer *self, Machine *machine, const Event *event) {
    (event->kind == EVENT_HAZARD ? take_hazard : take_event)((Telling *)self, machine, event);
}

// The last delivery up to the hazard's cause, or else the first after it.
static guint find_cancel(const GArray *events, Seq cause) {
    guint found = events->len;
    for (guint i = 0; i < events->len; i++) {
        const CancelsimEvent *event = &g_array_index(events, CancelsimEvent, i);
        if (is_kind(event, EVENT_CANCEL_DELIVERED) && (found == events->len || event->seq <= cause))
            found = i;
    }
    return found;
}

static CancelsimPlace cut_around_cancel(GArray *events, Seq cause) {
    guint cancel = find_cancel(events, cause);
    CancelsimPlace place = cancel < events->len
                               ? g_array_index(events, CancelsimEvent, cancel).place
                               : (CancelsimPlace){"", 0, 0};
    g_array_set_size(events, MIN(events->len, cancel + EVENTS_AFTER));
    if (cancel > EVENTS_BEFORE)
        g_array_remove_range(events, 0, cancel - EVENTS_BEFORE);
    return place;
}

static CancelsimFinding *finding_new(const Scanner *scanner, const Scenario *scenario,
                                     const ProbedHazard *found, GStringChunk *strings) {
    CancelsimPlace place = place_of_site(&scenario->program, found->site);
    Chars source = scenario_source_line(scenario, found->site);
    place.file = g_string_chunk_insert_const(strings, scanned_path(scanner, place.file));
    // A lost cancel is the interpreter's fault, which no change to the line would mend.
    bool is_warning = found->is_risk || found->hazard == HAZARD_LOST_CANCEL;
    CancelsimFinding finding = {.kind = CANCELSIM_HAZARD,
                                .severity = is_warning ? CANCELSIM_WARNING : CANCELSIM_FAILURE,
                                .name = hazard_info[found->hazard].name,
                                .place = place,
                                .source =
                                    g_string_chunk_insert_len(strings, source.bytes, source.length),
                                .mend = hazard_info[found->hazard].mend,
                                .count = 1,
                                .events_title = "how it came about"};
    return g_memdup2(&finding, sizeof finding);
}

void tell_suspect(const Scanner *scanner, const Scenario *scenario, Probe *probe,
                  const Suspect *suspect, GStringChunk *strings, ScanFinding *finding) {
    const Program *program = &scenario->program;
    g_autoptr(GString) buffer = g_string_new(NULL);
    Telling telling = {.observer = {events_up_to(TIER_STANDARD) | event_bit(EVENT_HAZARD), notice},
                       .wanted = &suspect->found,
                       .finding = finding_new(scanner, scenario, &suspect->found, strings),
                       .wait = finding->cancelled_at,
                       .strings = strings,
                       .buffer = buffer,
                       .events = g_array_new(false, false, sizeof(CancelsimEvent))};
    probe_run_watched(probe, &suspect->plan, &telling.observer);
    g_assert(telling.finding->message);
    finding->cancelled_at = cut_around_cancel(telling.events, telling.cause);
    telling.finding->event_count = telling.events->len;
    telling.finding->events = (void *)g_array_free(telling.events, false);
    finding->finding = telling.finding;
    finding->runtime = runtime_name(scanner->machine->runtime_id);
    Symbol function =
        program->functions[program->sites[suspect->found.site].function].qualified_name;
    finding->function = g_string_chunk_insert(strings, program_text(program, function));
    if (scanner->options->keeps_witnesses)
        finding->witness = witness_of_suspect(scenario, probe, suspect);
}

void scan_finding_clear(void *finding) {
    ScanFinding *found = finding;
    g_free((void *)found->finding->events);
    g_free((void *)found->finding);
    g_free((void *)found->witness);
}
