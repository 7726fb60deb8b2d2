// wait_for sleeps while a helper task awaits the work. The helper ends that sleep with a
// CancelledError whose arguments are (True, the result) or (the exception, None).
#include "runtime/micropython/loop.h"

// `object.flags` is 1 once it awaits.
typedef struct WaitForRunner {
    Coroutine coroutine;
    Ref waiter;
    Ref work;
} WaitForRunner;

HOT static Value resume_runner(Machine *machine, Coroutine *self, Value sent) {
    const WaitForRunner *runner = (WaitForRunner *)self;
    if (!self->object.flags++)
        sent = await_value(machine, value_at(machine, runner->work));
    if (sent == SUSPENDED)
        return SUSPENDED;
    machine->task->cancel_pending = false;
    Value report[] = {sent == RAISED ? machine->exception : VALUE_TRUE,
                      sent == RAISED ? NONE : sent};
    MicroTask *waiter = heap_at(machine, runner->waiter);
    if (waiter->data != DATA_NONE)
        return NONE;
    const Task *work = heap_at(machine, runner->work);
    Cancel *signal = cancel_new(machine, ORIGIN_SIGNAL, NULL, machine->task->site, work->milestone);
    if (micro_cancel(machine, waiter, signal) == VALUE_TRUE)
        ((Exception *)object_of(machine, waiter->task.waitable.result))->args =
            sequence_new(machine, TYPE_TUPLE, report, 2);
    return NONE;
}

const Type micro_runner_type = {
    .id = TYPE_MICRO_RUNNER,
    COROUTINE_TYPE("wait_for's helper", resume_runner),
    .fixed = {.size = sizeof(WaitForRunner),
              .refs = COROUTINE_REFS | FIELD(WaitForRunner, waiter) | FIELD(WaitForRunner, work)},
};

typedef enum BoardWaitStage {
    STAGE_START,
    STAGE_UNTIMED,
    STAGE_SLEEPING,
    STAGE_AFTER_DEADLINE,
} BoardWaitStage;

static Value start(Machine *machine, WaitFor *call) {
    MicroTask *work = micro_promote(machine, call->work);
    if (!work)
        return RAISED;
    call->work = value_of(machine, work);
    if (call->held == NONE) {
        call->coroutine.object.flags = STAGE_UNTIMED;
        return await_value(machine, call->work);
    }
    WaitForRunner *runner = heap_new(machine, TYPE_MICRO_RUNNER, sizeof *runner);
    runner->waiter = ref_of(machine, micro_current(machine));
    runner->work = ref_of(machine, work);
    call->helper =
        ref_of(machine, micro_create_task(machine, value_of(machine, runner), UNBOUND, true));
    call->coroutine.object.flags = STAGE_SLEEPING;
    if (micro_sleep(machine, call->held, wait_for_unit_ns(call)) == RAISED)
        return RAISED;
    call->last_event =
        timeout_note_start(machine, machine->task, call->site, call->held, call->unit, 0);
    call->held = NONE;
    return SUSPENDED;
}

static Value wake_early(Machine *machine, const WaitFor *call) {
    Value error = machine->exception;
    Value arguments = ((const Exception *)object_of(machine, error))->args;
    if (arguments == UNBOUND) {
        if (micro_cancel(machine, heap_at(machine, call->helper),
                         cancel_passed_on(machine, error, ORIGIN_HANDED_DOWN)) == RAISED)
            return RAISED;
        micro_leave_behind(machine, object_of(machine, call->work), error);
        return raise_value(machine, error);
    }
    Task *task = machine->task;
    if (((const Cancel *)heap_at(machine, task->waitable.cancel))->object.state == ORIGIN_SIGNAL) {
        task->cancel_pending = false;
        task->waitable.cancel = 0;
    }
    if (micro_is_done(object_of(machine, call->work)))
        task_note(machine, EVENT_RETRIEVED, object_of(machine, call->work));
    const Value *report = values_in(machine, sequence_items(machine, arguments));
    return report[0] == VALUE_TRUE ? report[1] : raise_value(machine, report[0]);
}

static Value time_out(Machine *machine, const WaitFor *call, Value sent) {
    // The helper has dropped whatever the work gave. It is cancelled only if it had not begun.
    if (sent == RAISED)
        return timeout_note_exit(machine, call->site, call->last_event, NULL, RAISED);
    timeout_translate(machine, call->site, call->last_event, UNBOUND);
    Value error = machine->exception;
    micro_leave_behind(machine, object_of(machine, call->work), error);
    return raise_value(machine, error);
}

static Value reach_deadline(Machine *machine, WaitFor *call) {
    call->last_event = timeout_note_firing(machine, machine->task, call->site, call->last_event);
    Cancel *cancel =
        cancel_new(machine, ORIGIN_TIMEOUT, machine->task, call->site, call->last_event);
    cancel->scope = ref_of(machine, call);
    cancel->object.flags = CANCEL_FINAL;
    call->coroutine.object.flags = STAGE_AFTER_DEADLINE;
    if (micro_cancel(machine, heap_at(machine, call->helper), cancel) == RAISED)
        return RAISED;
    Value outcome = await_value(machine, value_at(machine, call->helper));
    return outcome == SUSPENDED ? SUSPENDED : time_out(machine, call, outcome);
}

HOT static Value resume_wait_for(Machine *machine, Coroutine *self, Value sent) {
    WaitFor *call = (WaitFor *)self;
    switch ((BoardWaitStage)self->object.flags) {
    case STAGE_START:
        return start(machine, call);
    case STAGE_UNTIMED:
        return sent;
    case STAGE_SLEEPING:
        if (sent != RAISED)
            return reach_deadline(machine, call);
        return timeout_note_exit(machine, call->site, call->last_event, NULL,
                                 wake_early(machine, call));
    default:
        return time_out(machine, call, sent);
    }
}

const Type micro_wait_for_type = WAIT_FOR_TYPE(resume_wait_for);
