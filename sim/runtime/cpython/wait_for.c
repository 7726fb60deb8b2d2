#include "runtime/cpython/timeout.h"

typedef enum Stage {
    STAGE_START,
    STAGE_UNTIMED,        // awaiting the work itself
    STAGE_UNDER_TIMEOUT,  // the same, inside a timeout
    STAGE_WAITING,        // for the work's task or the deadline
    STAGE_AFTER_DEADLINE, // for the task that it cancelled
    STAGE_AFTER_CANCEL,   // the same, with its own CancelledError to raise
} Stage;

static Value finish(Machine *machine, const WaitFor *call, Value outcome) {
    if (call->helper)
        loop_cancel_timer(machine, heap_at(machine, call->helper));
    return timeout_note_exit(machine, call->site, call->last_event, NULL, outcome);
}

APART static Value cancel_and_wait(Machine *machine, WaitFor *call, Cancel *cancel, Stage stage) {
    Waitable *work = object_of(machine, call->work);
    Waitable *waiter = future_new(machine);
    call->coroutine.object.flags = (uint16_t)stage;
    call->waiter = ref_of(machine, waiter);
    future_add_callback(machine, work, CALLBACK_RELEASE, waiter);
    if (future_cancel(machine, work, cancel) != RAISED)
        return future_await(machine, waiter);
    future_remove_callback(machine, work, CALLBACK_RELEASE, waiter);
    return finish(machine, call, RAISED);
}

static Value cancel_at_deadline(Machine *machine, WaitFor *call) {
    Cancel *cancel =
        cancel_new(machine, ORIGIN_TIMEOUT, machine->task, call->site, call->last_event);
    cancel->scope = ref_of(machine, call);
    return cancel_and_wait(machine, call, cancel, STAGE_AFTER_DEADLINE);
}

// Makes the work a future. NULL if that raised.
static Waitable *launch(Machine *machine, WaitFor *call) {
    Waitable *work = future_from(machine, call->work);
    if (work)
        call->work = value_of(machine, work);
    return work;
}

static Value start_without_time(Machine *machine, WaitFor *call) {
    Waitable *work = launch(machine, call);
    if (!work || future_is_done(work))
        return finish(machine, call, work ? future_result(machine, work) : RAISED);
    call->last_event = timeout_note_firing(machine, machine->task, call->site, call->last_event);
    return cancel_at_deadline(machine, call);
}

static Value start_task(Machine *machine, WaitFor *call, Timeout *timeout) {
    Waitable *waiter = future_new(machine);
    call->waiter = timeout->waiter = ref_of(machine, waiter);
    Waitable *work = launch(machine, call);
    // This is before the `try`, so the timer runs on.
    if (!work)
        return timeout_note_exit(machine, call->site, call->last_event, NULL, RAISED);
    call->coroutine.object.flags = STAGE_WAITING;
    future_add_callback(machine, work, CALLBACK_RELEASE, waiter);
    return future_await(machine, waiter);
}

APART static Value start(Machine *machine, WaitFor *call) {
    if (call->held == NONE) {
        call->coroutine.object.flags = STAGE_UNTIMED;
        return await_value(machine, call->work);
    }
    Instant deadline = 0;
    Value positive = clock_deadline(machine, call->held, wait_for_unit_ns(call), &deadline);
    if (positive == RAISED)
        return RAISED;
    call->last_event =
        timeout_note_start(machine, machine->task, call->site, call->held, call->unit, 0);
    call->held = NONE;
    if (positive == VALUE_FALSE)
        return start_without_time(machine, call);

    Timeout *timeout = timeout_begin(machine, call, call->site, deadline);
    timeout->last_event = call->last_event;
    call->helper = ref_of(machine, timeout);
    if (!behaves(machine, WAIT_FOR_USES_TIMEOUT))
        return start_task(machine, call, timeout);
    call->coroutine.object.flags = STAGE_UNDER_TIMEOUT;
    Value outcome = await_value(machine, call->work);
    return outcome == SUSPENDED || outcome == ENTERED ? outcome
                                                      : timeout_end(machine, timeout, outcome);
}

static Value wake(Machine *machine, WaitFor *call, Value sent) {
    Waitable *work = object_of(machine, call->work);
    call->last_event = ((const Timeout *)heap_at(machine, call->helper))->last_event;
    // Even where the caller was cancelled: that cancel is lost.
    if (future_is_done(work))
        return finish(machine, call, future_result(machine, work));
    future_remove_callback(machine, work, CALLBACK_RELEASE, heap_at(machine, call->waiter));
    if (sent != RAISED)
        return cancel_at_deadline(machine, call);
    call->held = machine->exception;
    return cancel_and_wait(machine, call, cancel_passed_on(machine, call->held, ORIGIN_HANDED_DOWN),
                           STAGE_AFTER_CANCEL);
}

static Value finish_cancelling(Machine *machine, WaitFor *call, Value sent) {
    Waitable *work = object_of(machine, call->work);
    future_remove_callback(machine, work, CALLBACK_RELEASE, heap_at(machine, call->waiter));
    if (sent == RAISED || call->coroutine.object.flags == STAGE_AFTER_CANCEL) {
        Value error = sent == RAISED ? machine->exception : call->held;
        future_leave_behind(machine, work, error);
        return finish(machine, call, raise_value(machine, error));
    }
    Value outcome = future_result(machine, work);
    if (outcome != RAISED || !is_cancellation(machine, machine->exception))
        return finish(machine, call, outcome);
    future_leave_behind(machine, work, machine->exception);
    if (call->helper)
        loop_cancel_timer(machine, heap_at(machine, call->helper));
    return timeout_translate(machine, call->site, call->last_event, machine->exception);
}

HOT static Value resume_wait_for(Machine *machine, Coroutine *self, Value sent) {
    WaitFor *call = (WaitFor *)self;
    switch ((Stage)self->object.flags) {
    case STAGE_START:
        return start(machine, call);
    case STAGE_UNTIMED:
        return sent;
    case STAGE_UNDER_TIMEOUT:
        return timeout_end(machine, heap_at(machine, call->helper), sent);
    case STAGE_WAITING:
        return wake(machine, call, sent);
    default:
        return finish_cancelling(machine, call, sent);
    }
}

const Type asyncio_wait_for_type = WAIT_FOR_TYPE(resume_wait_for);

const Waitable *wait_for_work(const Machine *machine, const Coroutine *call) {
    Value work = ((const WaitFor *)call)->work;
    return is_future(work) ? object_of(machine, work) : NULL;
}
