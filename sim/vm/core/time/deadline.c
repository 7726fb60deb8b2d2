#include "vm/core/time/deadline.h"
#include "vm/compiler/code.h"
#include "vm/core/time/clock.h"
#include "vm/objects/objects.h"

Value timeout_translate(Machine *machine, SiteId site, Seq fired, Value from) {
    Exception *error = exception_new(machine, CLASS_TIMEOUT_ERROR);
    if (machine->code->reads_causes)
        exception_from(machine, value_of(machine, error), from);
    error->site = site;
    error->last_event = event_emit(machine, (Event){.kind = EVENT_TIMEOUT_TRANSLATED,
                                                    .task = machine->task,
                                                    .site = site,
                                                    .cause = fired,
                                                    .subject = value_of(machine, error)});
    return raise_value(machine, value_of(machine, error));
}

Value timeout_note_exit(Machine *machine, SiteId site, Seq last_event, const Cancel *cancel,
                        Value outcome) {
    bool raised = outcome == RAISED;
    event_emit(machine, (Event){.kind = EVENT_TIMEOUT_EXITED,
                                .reason = raised ? ENDING_EXCEPTION : ENDING_NORMAL,
                                .task = machine->task,
                                .site = site,
                                .cause = last_event,
                                .subject = raised ? machine->exception : NONE,
                                .other = cancel ? value_of(machine, cancel) : NONE});
    return outcome;
}

static Value wait_for_new(Machine *machine, const Value *args, TimeoutUnit unit) {
    WaitFor *call = heap_new(machine, TYPE_WAIT_FOR, sizeof *call);
    call->work = args[0];
    call->unit = unit;
    call->held = clock_timeout(machine, args[1], wait_for_unit_ns(call));
    call->site = machine_site(machine);
    return value_of(machine, call);
}

NATIVE(wait_for_seconds) {
    return wait_for_new(machine, args, TIMEOUT_SECONDS);
}

NATIVE(wait_for_milliseconds) {
    return wait_for_new(machine, args, TIMEOUT_MILLISECONDS);
}
