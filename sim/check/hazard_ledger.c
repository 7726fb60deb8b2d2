#include "check/hazard_ledger.h"
#include "check/source.h"
#include "vm/objects/objects.h"

static const Type ledger_type = {
    .id = TYPE_LEDGER,
    .name = "ledger",
    .fixed = {.size = sizeof(Ledger),
              .refs = FIELD(Ledger, first) | FIELD(Ledger, last) | FIELD(Ledger, orphans) |
                      FIELD(Ledger, opened) | FIELD(Ledger, obligations) |
                      FIELD(Ledger, forked_at) | FIELD(Ledger, left_behind) | FIELD(Ledger, debts),
              .trace = ((uint64_t)1 << sizeof(Ledger) / 4) - FIELD(Ledger, idle_count),
              .unordered = FIELD(Ledger, first) | FIELD(Ledger, last) | FIELD(Ledger, orphans) |
                           FIELD(Ledger, left_behind)}};
static const Type suspicion_type = {
    .id = TYPE_SUSPICION,
    .name = "suspicion",
    .fixed = {.size = sizeof(Suspicion),
              .refs = FIELD(Suspicion, previous) | FIELD(Suspicion, next) | FIELD(Suspicion, task) |
                      FIELD(Suspicion, related) | FIELD(Suspicion, heir),
              .values = FIELD(Suspicion, subject),
              .trace = FIELD(Suspicion, seq) | FIELD(Suspicion, since),
              .unordered = FIELD(Suspicion, previous) | FIELD(Suspicion, next)}};
static const Type watch_type = {
    .id = TYPE_WATCH,
    .name = "watch",
    .fixed = {.size = sizeof(Watch),
              .refs = FIELD(Watch, swallowed) | FIELD(Watch, lost) | FIELD(Watch, orphaned) |
                      FIELD(Watch, left_behind) | FIELD(Watch, outcome) | FIELD(Watch, holds) |
                      FIELD(Watch, changes),
              .values = FIELD(Watch, item) | FIELD(Watch, slip)}};
static const Type holds_type = {.id = TYPE_HOLDS,
                                .name = "holds",
                                .fixed = {.size = sizeof(Holds), .refs = FIELD(Holds, suspicions)}};
static const Type debt_type = {.id = TYPE_DEBT,
                               .name = "debt",
                               .fixed = {.size = sizeof(Debt),
                                         .values = FIELD(Debt, subject),
                                         .trace = FIELD(Debt, seq) | FIELD(Debt, since)}};

const Type *const hazard_types[] = {&ledger_type, &suspicion_type, &watch_type,
                                    &holds_type,  &debt_type,      NULL};

Ledger *ledger_of(Machine *machine) {
    if (!machine->state.hazards)
        machine->state.hazards = ref_of(machine, heap_new(machine, TYPE_LEDGER, sizeof(Ledger)));
    return heap_at(machine, machine->state.hazards);
}

Watch *watch_of(Machine *machine, Task *task) {
    if (!task->watch)
        task->watch = ref_of(machine, heap_new(machine, TYPE_WATCH, sizeof(Watch)));
    return heap_at(machine, task->watch);
}

// A message is the task's name, this text, and where there is a subject, it and the second text.
static const char *const messages[HAZARD_COUNT][2] = {
    [HAZARD_SWALLOWED_CANCEL] = {" caught its cancel and went on to await more"},
    [HAZARD_LOST_CANCEL] =
        {" was cancelled, but asyncio absorbed the cancel and the task carried on"},
    [HAZARD_STRAY_CANCEL] = {" was ended by a CancelledError, though nobody cancelled it"},
    [HAZARD_COLLATERAL_CANCEL] =
        {" is shared, and was killed by the timeout of a task that only awaited it"},
    [HAZARD_DEFEATED_TIMEOUT] = {" did not stop when its deadline fired"},
    [HAZARD_INTERRUPTED_CLEANUP] = {" was cancelled in the middle of its clean-up"},
    [HAZARD_SKIPPED_CLEANUP] = {" never finished this clean-up before the program ended"},
    [HAZARD_ORPHANED_TASK] = {" was left running when its caller moved on"},
    [HAZARD_MASKED_EXCEPTION] = {" raised ", ", which a cancel or timeout hid"},
    [HAZARD_UNRETRIEVED_EXCEPTION] = {" failed with ", ", and nobody looked"},
    [HAZARD_DROPPED_RESULT] =
        {" had taken an item or a resource, and a cancel or timeout threw its result away"},
    [HAZARD_LEAKED_RESOURCE] = {" took ", " and ended, and it was never given back"},
};

static void write_culprit(Machine *machine, const Task *task, GString *out) {
    if (task)
        task_write_name(machine, task, out);
    else
        g_string_append(out, "a callback");
}

const char *task_name(Machine *machine, const Task *task) {
    size_t start = machine->scratch->len;
    write_culprit(machine, task, machine->scratch);
    return string_chars(machine, string_from_scratch(machine, start)).bytes;
}

const char *exception_text(Machine *machine, Value exception) {
    size_t start = machine->scratch->len;
    exception_write_briefly(machine, exception, machine->scratch);
    return string_chars(machine, string_from_scratch(machine, start)).bytes;
}

static void write_usual_message(Machine *machine, const Finding *finding, GString *out) {
    write_culprit(machine, finding->task, out);
    if (finding->hazard == HAZARD_SWALLOWED_CANCEL && has_type(finding->subject, TYPE_TASK)) {
        g_string_append(out, " went on to await more, because its cancel was handed down to ");
        task_write_name(machine, object_of(machine, finding->subject), out);
        g_string_append(out, ", which caught it");
        return;
    }
    if (finding->hazard == HAZARD_SWALLOWED_CANCEL && is_exception(finding->subject)) {
        g_string_append_printf(out, " turned its cancel into %s, and went on to await more",
                               type_name_of(machine, finding->subject));
        return;
    }
    g_string_append(out, messages[finding->hazard][0]);
    FunctionId function = machine->program->sites[finding->site].function;
    if (finding->hazard == HAZARD_SWALLOWED_CANCEL &&
        routine_calls(machine, &machine->code->routines[function], "cancel"))
        g_string_append(out, "; to catch only the cancel of another task, raise again if "
                             "current_task().cancelling()");
    if (messages[finding->hazard][1]) {
        if (is_exception(finding->subject))
            exception_write_briefly(machine, finding->subject, out);
        else if (is_string(finding->subject))
            write_logged(machine, finding->subject, out);
        else
            g_string_append_printf(out, "a %s", type_name_of(machine, finding->subject));
        g_string_append(out, messages[finding->hazard][1]);
    }
}

static bool is_wanted(const Machine *machine, const Finding *finding) {
    return machine->observed & event_bit(EVENT_HAZARD) &&
           !(machine->program->sites[finding->site].allowed & 1U << finding->hazard);
}

// The message is what the scratch text holds from `start`.
static void emit_finding(Machine *machine, const Finding *finding, size_t start) {
    event_emit(machine, (Event){.kind = EVENT_HAZARD,
                                .reason = finding->hazard,
                                .task = finding->task,
                                .site = finding->site,
                                .cause = finding->seq,
                                .subject = string_from_scratch(machine, start),
                                .teardown = finding->teardown,
                                .is_risk = finding->is_risk});
}

RARE void hazard_report(Machine *machine, const Finding *finding) {
    if (!is_wanted(machine, finding))
        return;
    size_t start = machine->scratch->len;
    write_usual_message(machine, finding, machine->scratch);
    emit_finding(machine, finding, start);
}

RARE void hazard_report_as(Machine *machine, const Finding *finding, const char *format, ...) {
    if (!is_wanted(machine, finding))
        return;
    size_t start = machine->scratch->len;
    bool names_task = *format == '@';
    if (names_task)
        write_culprit(machine, finding->task, machine->scratch);
    size_t mark = machine->scratch->len;
    va_list values;
    va_start(values, format);
    g_string_append_vprintf(machine->scratch, format, values);
    va_end(values);
    g_string_erase(machine->scratch, (gssize)mark, names_task);
    emit_finding(machine, finding, start);
}

Suspicion *suspicion_new(Machine *machine, const Finding *finding) {
    Ledger *ledger = ledger_of(machine);
    Suspicion *suspicion = heap_new(machine, TYPE_SUSPICION, sizeof *suspicion);
    suspicion->object.state = (uint8_t)finding->hazard;
    suspicion->task = ref_or_zero(machine, finding->task);
    suspicion->site = finding->site;
    suspicion->seq = finding->seq;
    suspicion->subject = finding->subject;
    suspicion->teardown = finding->teardown;
    suspicion->is_risk = finding->is_risk;
    suspicion->since = (uint32_t)machine->state.callbacks;
    suspicion->previous = ledger->last;
    *(ledger->last ? &((Suspicion *)heap_at(machine, ledger->last))->next : &ledger->first) =
        ref_of(machine, suspicion);
    ledger->last = ref_of(machine, suspicion);
    ledger->dropped_count += finding->hazard == HAZARD_DROPPED_RESULT;
    ledger->output_count += finding->hazard == HAZARD_OUTPUT_LEFT_ON;
    return suspicion;
}

void suspicion_clear(Machine *machine, Ref *slot) {
    if (!*slot)
        return;
    Ledger *ledger = ledger_of(machine);
    Suspicion *suspicion = heap_at(machine, *slot);
    *(suspicion->previous ? &((Suspicion *)heap_at(machine, suspicion->previous))->next
                          : &ledger->first) = suspicion->next;
    *(suspicion->next ? &((Suspicion *)heap_at(machine, suspicion->next))->previous
                      : &ledger->last) = suspicion->previous;
    ledger->dropped_count -= suspicion->object.state == HAZARD_DROPPED_RESULT;
    ledger->output_count -= suspicion->object.state == HAZARD_OUTPUT_LEFT_ON;
    suspicion->previous = suspicion->next = *slot = 0;
}

RARE void suspicion_report(Machine *machine, const Suspicion *suspicion) {
    hazard_report(machine,
                  &(Finding){suspicion->object.state, heap_at_or_null(machine, suspicion->task),
                             suspicion->site, suspicion->seq, suspicion->subject,
                             suspicion->teardown, suspicion->is_risk});
}

void suspicion_confirm(Machine *machine, Ref *slot) {
    if (*slot)
        suspicion_report(machine, heap_at(machine, *slot));
    suspicion_clear(machine, slot);
}

bool is_teardown(const Machine *machine, Ref cancel) {
    return cancel &&
           cancel_root(machine, heap_at(machine, cancel))->object.state == ORIGIN_TEARDOWN;
}
