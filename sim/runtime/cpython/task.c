// Stepping and cancelling a task.
#include "runtime/cpython/future.h"

// Passes a cancel to what the task waits for. Returns VALUE_TRUE, VALUE_FALSE or RAISED.
static Value cancel_wait(Machine *machine, Task *task, Cancel *cancel) {
    if (!task->awaited)
        return boolean_value(task_end_sleep(machine, task, cancel));
    machine_nest(machine);
    task->waitable.object.flags |= TASK_CANCELLING;
    Value accepted = future_cancel(machine, heap_at(machine, task->awaited), cancel);
    task->waitable.object.flags &= (uint16_t)~TASK_CANCELLING;
    machine->nesting--;
    return accepted;
}

// Tasks that await one another in a ring hand a cancel round until the stack runs out. One more
// round stands for all the others, whose number depends on the build.
RARE static Value go_round_again(Machine *machine, CPythonTask *task) {
    Loop *loop = loop_of(machine);
    if (loop->ring == ref_of(machine, task)) {
        loop->ring = 0;
        return raise_unworded(machine, CLASS_RECURSION_ERROR, "maximum recursion depth exceeded");
    }
    if (!loop->ring)
        loop->ring = ref_of(machine, task);
    task->cancelling = UNCOUNTED_CANCELS * 2U;
    return NONE;
}

HOT Value task_cancel_natively(Machine *machine, CPythonTask *task, Cancel *cancel) {
    Waitable *future = &task->task.waitable;
    if (future_is_done(future)) {
        cancel_ignore(machine, cancel, &task->task);
        return VALUE_FALSE;
    }
    if (future->object.flags & TASK_CANCELLING || loop_of(machine)->ring) {
        if (go_round_again(machine, task) == RAISED)
            return RAISED;
    } else {
        task->cancelling++;
        cancel = cancel_request(machine, cancel, &task->task);
    }
    Value accepted = cancel_wait(machine, &task->task, cancel);
    if (accepted != VALUE_FALSE)
        return accepted;
    future->object.flags |= TASK_MUST_CANCEL;
    task->armed = ref_of(machine, cancel);
    return VALUE_TRUE;
}

// Returns the Cancel that was armed.
static Cancel *disarm(Machine *machine, CPythonTask *task) {
    Cancel *cancel = heap_at_or_null(machine, task->armed);
    task->task.waitable.object.flags &= (uint16_t)~TASK_MUST_CANCEL;
    // A message outlives its cancel, and a cancelled gather can bring it out again.
    if (cancel && !cancel->message)
        task->armed = 0;
    return cancel;
}

uint32_t task_uncancel(Machine *machine, CPythonTask *task) {
    if (task->cancelling && --task->cancelling == 0 && behaves(machine, UNCANCEL_DISARMS))
        disarm(machine, task);
    return task->cancelling;
}

static bool must_cancel(const CPythonTask *task) {
    return task->task.waitable.object.flags & TASK_MUST_CANCEL;
}

static Value finish(Machine *machine, CPythonTask *task, Value outcome) {
    Waitable *future = &task->task.waitable;
    FutureState state = FUTURE_RETURNED;
    if (outcome == RAISED) {
        outcome = machine->exception;
        state = is_cancellation(machine, outcome) ? FUTURE_CANCELLED : FUTURE_RAISED;
        if (state == FUTURE_CANCELLED && behaves(machine, TASK_KEEPS_ITS_CANCELLED_ERROR))
            future->object.flags |= TASK_ERROR_UNTAKEN;
    } else if (must_cancel(task)) {
        outcome = cancel_error(machine, disarm(machine, task), true);
        state = FUTURE_CANCELLED;
        future->object.flags |= TASK_KEEPS_MESSAGE;
    }
    task_finish(machine, &task->task, outcome, state != FUTURE_RETURNED);
    future_settle(machine, future, state, outcome);
    return state == FUTURE_RAISED && ends_the_loop(machine, outcome) ? raise_value(machine, outcome)
                                                                     : NONE;
}

// `woken_by` is the future whose outcome is sent, if any. Leaves the task as the machine's.
static inline Value run_step(Machine *machine, CPythonTask *task, Value sent, Waitable *woken_by) {
    task->task.awaited = 0;
    bool displaced = false;
    if (must_cancel(task)) {
        Cancel *cancel = disarm(machine, task);
        displaced = sent != RAISED || !is_cancellation(machine, machine->exception);
        if (displaced)
            sent = raise_value(machine, cancel_error(machine, cancel, true));
        if (woken_by && woken_by->object.type == TYPE_ASYNCIO_SHIELD)
            shield_note_cancel(machine, woken_by,
                               heap_at_or_null(machine, task->task.waitable.cancel));
    }
    if (woken_by && sent == RAISED &&
        (displaced || woken_by->object.type == TYPE_ASYNCIO_GATHERING)) {
        machine->running = heap_at(machine, task->task.innermost);
        future_leave_behind(machine, woken_by, machine->exception);
    }
    Value outcome = task_resume(machine, &task->task, sent);
    task = (CPythonTask *)machine->task;
    if (outcome != SUSPENDED)
        return finish(machine, task, outcome);
    if (must_cancel(task) &&
        cancel_wait(machine, &task->task, heap_at(machine, task->armed)) == VALUE_TRUE)
        disarm(machine, task);
    return NONE;
}

// What a future that is done sends to the task that it wakes.
static Value outcome_of(Machine *machine, CPythonTask *task, Waitable *future) {
    machine->task = &task->task;
    future_mark_retrieved(future);
    // An outcome that a cancel is about to displace is not taken.
    bool is_taken =
        !must_cancel(task) || future_is_cancelled(future) ||
        (future->object.state == FUTURE_RAISED && is_cancellation(machine, future->result));
    return is_taken ? future_result(machine, future) : NONE;
}

Value task_take_turn(Machine *machine, CallbackKind kind, CPythonTask *task, void *argument) {
    Value sent = NONE;
    if (kind == CALLBACK_WAKE_SLEEPER) {
        loop_cancel_timer(machine, task);
        if (argument)
            sent = raise_value(machine, cancel_error(machine, argument, true));
    } else if (kind == CALLBACK_WAKE) {
        sent = outcome_of(machine, task, argument);
    } else if (argument) {
        sent = raise_value(machine, value_of(machine, argument));
    }
    Value outcome = run_step(machine, task, sent, kind == CALLBACK_WAKE ? argument : NULL);
    machine->task = NULL;
    machine->running = NULL;
    return outcome;
}

bool task_end_sleep(Machine *machine, Task *task, const Cancel *cancel) {
    if (!(task->waitable.object.flags & TASK_SLEEPING))
        return false;
    task->waitable.object.flags &= (uint16_t)~TASK_SLEEPING;
    loop_push(machine, future_loop(machine, &task->waitable), CALLBACK_WAKE_SLEEPER, task, cancel);
    return true;
}

APART Value task_give_way(Machine *machine) {
    if (machine->hand_step && hand_takes_yield(machine, NONE))
        return SUSPENDED;
    if (!machine->task)
        machine_refuse(machine, "an await outside any task is not modelled");
    if (polling_count(machine) == RAISED)
        return RAISED;
    loop_call_soon(machine, CALLBACK_STEP, machine->task, NULL);
    return SUSPENDED;
}

Value task_sleep(Machine *machine, Value duration, int64_t unit_ns) {
    Instant deadline = 0;
    Value positive = clock_deadline(machine, duration, unit_ns, &deadline);
    if (positive != VALUE_TRUE || !machine->task)
        return positive == RAISED ? RAISED : task_give_way(machine);
    machine->task->waitable.object.flags |= TASK_SLEEPING;
    timer_start(machine, machine->task, deadline);
    return SUSPENDED;
}

APART Value task_start_eagerly(Machine *machine, CPythonTask *task) {
    Task *outer = machine->task;
    Coroutine *running = machine->running;
    uint32_t outermost_depth = machine->outermost_depth;
    if (outer)
        outer->innermost = ref_of(machine, running);
    machine_nest(machine);
    task->task.is_inside_creator = true;
    Value outcome = run_step(machine, task, NONE, NULL);
    task->task.is_inside_creator = false;
    machine->nesting--;
    machine->task = outer;
    machine->running = running;
    machine->outermost_depth = outermost_depth;
    return outcome;
}
