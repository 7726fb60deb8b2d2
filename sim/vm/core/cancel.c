#include "vm/core/cancel.h"

#include "vm/objects/objects.h"

Cancel *cancel_by_call(Machine *machine, Value message) {
    // A cancel from a handler or a finally is brought about by the exception that it runs for.
    Value handled = exception_being_handled(machine);
    Seq cause =
        handled == UNBOUND ? 0 : ((const Exception *)object_of(machine, handled))->last_event;
    Cancel *cancel = cancel_new(machine, ORIGIN_CALL, machine->task, machine_site(machine), cause);
    if (!is_absent(message))
        cancel->message = payload_of(sequence_new(machine, TYPE_TUPLE, &message, 1));
    return cancel;
}

Cancel *cancel_handed_down(Machine *machine, Cancel *parent) {
    Cancel *cancel = cancel_new(machine, ORIGIN_HANDED_DOWN, NULL, parent->site, parent->requested);
    cancel->parent = ref_of(machine, parent);
    cancel->message = parent->message;
    Waitable *waiter = heap_at_or_null(machine, parent->target);
    cancel->requester =
        waiter && waiter->object.type == TYPE_TASK ? parent->target : parent->requester;
    return cancel;
}

// Several cancels may come out as one CancelledError, which is put down to the weightiest.
enum {
    WEIGHT_OF_SIGNAL,
    WEIGHT_OF_OWN,
    WEIGHT_OF_SELF_MADE,
    WEIGHT_OF_FOREIGN,
};

static int weight(const Cancel *cancel) {
    if (cancel->object.state == ORIGIN_SIGNAL)
        return WEIGHT_OF_SIGNAL;
    if (cancel_is_own(cancel))
        return WEIGHT_OF_OWN;
    return cancel->object.flags & CANCEL_SELF_MADE ? WEIGHT_OF_SELF_MADE : WEIGHT_OF_FOREIGN;
}

static Seq emit_request(Machine *machine, EventKind kind, const Cancel *cancel, Task *task) {
    bool internal = task->internal || cancel->object.state == ORIGIN_SIGNAL;
    return event_emit(machine, (Event){.kind = kind,
                                       .reason = cancel->object.state,
                                       .task = task,
                                       .actor = heap_at_or_null(machine, cancel->requester),
                                       .site = cancel->site,
                                       .cause = cancel->requested,
                                       .subject = value_of(machine, cancel),
                                       .internal = internal});
}

Cancel *cancel_request(Machine *machine, Cancel *cancel, Task *task) {
    if (cancel->target)
        cancel = cancel_handed_down(machine, cancel);
    cancel->target = ref_of(machine, task);
    const Task *requester = machine->task;
    if (cancel->object.state == ORIGIN_CALL &&
        (!requester || requester == task || requester->creator == cancel->target))
        cancel->object.flags |= CANCEL_SELF_MADE;
    cancel->requested = emit_request(machine, EVENT_CANCEL_REQUESTED, cancel, task);
    int new_weight = weight(cancel);
    int old_weight = task->cancel_pending ? weight(heap_at(machine, task->waitable.cancel)) : -1;
    if (new_weight > old_weight || (new_weight == old_weight && new_weight <= WEIGHT_OF_OWN))
        task->waitable.cancel = ref_of(machine, cancel);
    task->cancel_pending = true;
    task->ever_cancelled |= new_weight > WEIGHT_OF_OWN;
    return cancel;
}

APART void cancel_ignore(Machine *machine, const Cancel *cancel, Task *task) {
    if (!cancel->target && cancel->object.state <= ORIGIN_OUTSIDE)
        emit_request(machine, EVENT_CANCEL_IGNORED, cancel, task);
}

static bool has_come_due(const Task *task) {
    return task->cancel_pending && !(task->waitable.object.flags & TASK_CANCEL_ARMED);
}

void cancel_deliver(Machine *machine, Task *task, Value error, Delivery where) {
    Exception *exception = object_of(machine, error);
    Event delivered = {.kind = EVENT_CANCEL_DELIVERED,
                       .reason = where,
                       .task = task,
                       .site = machine_site(machine),
                       .cause = exception->last_event,
                       .subject = error,
                       .other = NONE,
                       .internal = task->internal};
    if (has_come_due(task)) {
        Cancel *cancel = heap_at(machine, task->waitable.cancel);
        task->cancel_pending = false;

        cancel->landed_at = delivered.site;
        exception->cancel = task->waitable.cancel;
        delivered.cause = cancel->requested;
        delivered.other = value_of(machine, cancel);
    }
    if (where == DELIVERY_BEFORE_START)
        delivered.site = task->site;
    exception->seen_by = ref_of(machine, task);
    exception->site = delivered.site;
    exception->last_event = event_emit(machine, delivered);
}

APART static void absorb(Machine *machine, Task *task, Value instead) {
    const Cancel *cancel = heap_at(machine, task->waitable.cancel);
    task->cancel_pending = false;
    bool plumbing = cancel->object.state == ORIGIN_SIGNAL ||
                    (cancel->object.state == ORIGIN_GROUP && cancel_is_own(cancel));
    event_emit(machine, (Event){.kind = EVENT_CANCEL_ABSORBED,
                                .task = task,
                                .site = machine_site(machine),
                                .cause = cancel->requested,
                                .subject = value_of(machine, cancel),
                                .other = instead,
                                .internal = task->internal || plumbing});
}

void cancel_settle(Machine *machine, Value outcome) {
    Task *task = machine->task;
    if (outcome == RAISED && is_cancellation(machine, machine->exception)) {
        Exception *exception = object_of(machine, machine->exception);
        if (exception->seen_by != ref_of(machine, task)) {
            cancel_deliver(machine, task, machine->exception, DELIVERY_AT_AWAIT);
        } else if (has_come_due(task)) {
            // asyncio has folded this cancel into one that was already on its way out.
            task->cancel_pending = false;
            exception->cancel = task->waitable.cancel;
        }
    } else if (has_come_due(task)) {
        absorb(machine, task, outcome == RAISED ? machine->exception : NONE);
    }
}

void cancel_outlive(Machine *machine, Task *task, Value exception) {
    if (task->cancel_pending)
        absorb(machine, task, exception);
    const Cancel *cancel = heap_at(machine, task->waitable.cancel);
    if (cancel->object.state == ORIGIN_HANDED_DOWN && cancel->parent && !task->internal)
        ((Cancel *)heap_at(machine, cancel->parent))->object.flags |= CANCEL_REFUSED;
}

void cancel_withdraw(Machine *machine, Task *task, const void *scope) {
    const Cancel *cancel = heap_at_or_null(machine, task->waitable.cancel);
    if (!cancel || cancel->scope != ref_of(machine, scope))
        return;
    if (has_come_due(task))
        absorb(machine, task, UNBOUND);
    if (!task->cancel_pending)
        task->waitable.cancel = 0;
}

Cancel *cancel_passed_on(Machine *machine, Value error, CancelOrigin origin) {
    const Exception *exception = object_of(machine, error);
    Cancel *cancel =
        cancel_new(machine, origin, machine->task, exception->site, exception->last_event);
    if (!is_cancellation(machine, error))
        return cancel;
    // Where the error has not come out yet, the task's own account knows best whose it is.
    bool is_owed = machine->task && has_come_due(machine->task);
    cancel->parent = is_owed ? machine->task->waitable.cancel : exception->cancel;
    const Cancel *parent = heap_at_or_null(machine, cancel->parent);
    if (parent) {
        cancel->site = parent->site;
        cancel->requested = is_owed ? parent->requested : cancel->requested;
    }
    return cancel;
}
