// Following each cancel from its request to where it comes out, or is lost. The runtimes decide
// what happens; this only keeps the account that the trace and the hazards read.
#pragma once

#include "vm/core/exception.h"
#include "vm/core/scheduler.h"

// A cancel that is not yet aimed. Until it is requested, `requested` holds its cause.
static inline Cancel *cancel_new(Machine *machine, CancelOrigin origin, const Task *requester,
                                 SiteId site, Seq cause) {
    Cancel *cancel = heap_new(machine, TYPE_CANCEL, sizeof *cancel);
    cancel->object.state = (uint8_t)origin;
    cancel->requester = ref_or_zero(machine, requester);
    cancel->site = site;
    cancel->requested = cause;
    return cancel;
}

// The one that a program's own call of cancel() makes.
Cancel *cancel_by_call(Machine *machine, Value message);

// A cancel passed on to what its target was waiting for.
Cancel *cancel_handed_down(Machine *machine, Cancel *parent);

// One that asyncio makes, with no message, because this exception has come to the running task.
Cancel *cancel_passed_on(Machine *machine, Value error, CancelOrigin origin);

// cancel() has returned True for this unfinished task. If the cancel was aimed at something else
// already, the task gets one handed down from it. Returns the task's.
Cancel *cancel_request(Machine *machine, Cancel *cancel, Task *task);
void cancel_ignore(Machine *machine, const Cancel *cancel, Task *task);

// A new CancelledError that carries out this cancel, which may be NULL.
static inline Value cancel_error(Machine *machine, const Cancel *cancel, bool with_message) {
    Exception *error = exception_new(machine, CLASS_CANCELLED_ERROR);
    if (cancel) {
        error->cancel = ref_of(machine, cancel);
        error->last_event = cancel->requested;
        if (cancel->message && with_message)
            error->args = value_at(machine, cancel->message);
    }
    return value_of(machine, error);
}

void cancel_deliver(Machine *machine, Task *task, Value error, Delivery where);

// The task ends, and not cancelled. `exception` is NONE if it returns.
void cancel_outlive(Machine *machine, Task *task, Value exception);

// A timeout or group that cancelled its own task is over, and so is that cancel.
void cancel_withdraw(Machine *machine, Task *task, const void *scope);

// An await of the user's has given a value or RAISED. If a cancel may bear on that, settle it.
static inline bool cancel_bears_on_await(const Machine *machine, Value outcome) {
    return machine->task && (outcome == RAISED || machine->task->cancel_pending);
}

void cancel_settle(Machine *machine, Value outcome);

// The cancel that was first asked for, of which this one may be a hand-me-down.
static inline Cancel *cancel_root(const Machine *machine, Cancel *cancel) {
    while (cancel->parent)
        cancel = heap_at(machine, cancel->parent);
    return cancel;
}

// Whether a task's own timeout or group aimed it at that task.
static inline bool cancel_is_own(const Cancel *cancel) {
    return cancel->scope && cancel->target == cancel->requester;
}
