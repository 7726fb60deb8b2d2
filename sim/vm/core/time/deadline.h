// What the timeouts of every runtime have in common: their events, and a call of wait_for.
#pragma once

#include "vm/core/cancel.h"
#include "vm/core/chooser.h"

typedef enum TimeoutUnit {
    TIMEOUT_SECONDS,
    TIMEOUT_MILLISECONDS,
    TIMEOUT_AT,
} TimeoutUnit;

// `site` is where the deadline was set. These two return their event.
static inline Seq timeout_note_start(Machine *machine, Task *task, SiteId site, Value time,
                                     TimeoutUnit unit, Seq cause) {
    return event_emit(machine, (Event){.kind = EVENT_TIMEOUT_STARTED,
                                       .reason = unit,
                                       .task = task,
                                       .site = site,
                                       .cause = cause,
                                       .subject = time});
}

static inline Seq timeout_note_firing(Machine *machine, Task *task, SiteId site, Seq started) {
    return event_emit(
        machine,
        (Event){.kind = EVENT_TIMEOUT_FIRED, .task = task, .site = site, .cause = started});
}

// Raises the TimeoutError. `from` is its __cause__, or UNBOUND.
Value timeout_translate(Machine *machine, SiteId site, Seq fired, Value from);

// Passes on an outcome that is not the timeout's own TimeoutError. `cancel` is the one that it
// sent, or NULL.
Value timeout_note_exit(Machine *machine, SiteId site, Seq last_event, const Cancel *cancel,
                        Value outcome);

// The runtime defines its Type, and keeps its stage in `object.flags`.
typedef struct WaitFor {
    Coroutine coroutine;
    Value work;
    Value held; // the duration at first
    Ref helper; // what watches the deadline or the work for it
    Ref waiter;
    SiteId site;
    Seq last_event;
    TimeoutUnit unit;
} WaitFor;

#define WAIT_FOR_TYPE(resume_function)                                                             \
    {                                                                                              \
        .id = TYPE_WAIT_FOR, COROUTINE_TYPE("wait_for", resume_function), .fixed = {               \
            .size = sizeof(WaitFor),                                                               \
            .refs = COROUTINE_REFS | FIELD(WaitFor, helper) | FIELD(WaitFor, waiter),              \
            .values = FIELD(WaitFor, work) | FIELD(WaitFor, held),                                 \
            .trace = FIELD(WaitFor, last_event)                                                    \
        }                                                                                          \
    }

Native wait_for_seconds, wait_for_milliseconds;

static inline int64_t wait_for_unit_ns(const WaitFor *call) {
    return call->unit == TIMEOUT_SECONDS ? SECOND_NS : MILLISECOND_NS;
}
