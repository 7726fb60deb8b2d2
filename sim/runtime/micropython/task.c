// The Task type, which MicroPython has in C.
#include "runtime/micropython/loop.h"

HOT MicroTask *micro_create_task(Machine *machine, Value coroutine, Value name, bool internal) {
    if (!is_coroutine(machine, coroutine) && acts_as_coroutine(machine, coroutine))
        coroutine = coroutine_awaiting(machine, coroutine);
    if (generator_frame(machine, coroutine))
        coroutine = value_of(machine, generator_as_coroutine(machine, coroutine));
    if (!is_coroutine(machine, coroutine)) {
        raise_message(machine, CLASS_TYPE_ERROR, "coroutine expected");
        return NULL;
    }
    MicroTask *task = heap_new(machine, TYPE_TASK, sizeof *task);
    task->task.internal = internal;
    task_begin(machine, &task->task, object_of(machine, coroutine),
               task_name_for(machine, object_of(machine, coroutine), name));
    micro_schedule(machine, task);
    return task;
}

MicroTask *micro_promote(Machine *machine, Value awaitable) {
    if (has_type(awaitable, TYPE_TASK)) {
        task_note(machine, EVENT_CHILD_ADOPTED, object_of(machine, awaitable));
        return object_of(machine, awaitable);
    }
    MicroTask *task = micro_create_task(machine, awaitable, UNBOUND, false);
    if (task)
        task->task.implicit = true;
    return task;
}

NATIVE(micro_asyncio_create_task) {
    MicroTask *task = micro_create_task(machine, args[0], args[1], false);
    return task ? value_of(machine, task) : RAISED;
}

static Task *current_task(const Machine *machine) {
    return machine->task ? machine->task : heap_at_or_null(machine, micro_loop(machine)->last_run);
}

NATIVE(micro_asyncio_current_task) {
    const Task *task = current_task(machine);
    return task ? value_of(machine, task)
                : raise_message(machine, CLASS_RUNTIME_ERROR, "no running event loop");
}

// Follows the chain of awaited tasks to its end, which is the one that gets the CancelledError.
static MicroTask *hand_down(Machine *machine, MicroTask *task, Cancel **cancel) {
    for (uint32_t links = 0;; links++) {
        if (links > machine->state.tasks_alive)
            machine_stop(machine, OUTCOME_RUNTIME_FAULT,
                         "cancel() spins for ever, because a task waits on itself");
        bool is_last = task->data != DATA_TASK;
        // wait_for's helper only passes a cancel on, and the trace shows it going straight through.
        if ((is_last || !task->task.internal) && links < machine->state.tasks_alive)
            *cancel = cancel_request(machine, *cancel, &task->task);
        if (is_last)
            return task;
        task = object_of(machine, task->task.waitable.result);
    }
}

static void leave_line(Machine *machine, MicroTask *task) {
    if (task->data == DATA_LINE)
        line_remove(machine, object_of(machine, task->task.waitable.result), task);
    else if (task->data == DATA_POLL)
        poller_forget(machine, task);
}

// A task has links for only one line, so it cannot join another until it has left this.
void micro_leave_wait(Machine *machine) {
    MicroTask *task = micro_current(machine);
    WaitLine *ready = &micro_loop(machine)->ready;
    if (task->data == DATA_TASK)
        line_remove(machine,
                    heap_at(machine, ((Waitable *)heap_at(machine, task->task.awaited))->waiter),
                    task);
    else if (task->data > DATA_TASK)
        leave_line(machine, task);
    else if (task->ahead || ready->first == ref_of(machine, task))
        line_remove(machine, ready, task);
    timer_stop(machine, task);
    micro_set_data(task, DATA_NONE, UNBOUND);
}

APART Value micro_cancel(Machine *machine, MicroTask *task, Cancel *cancel) {
    if (micro_is_done(task)) {
        cancel_ignore(machine, cancel, &task->task);
        return VALUE_FALSE;
    }
    if (&task->task == current_task(machine) && cancel->object.state != ORIGIN_OUTSIDE)
        return raise_message(machine, CLASS_RUNTIME_ERROR, "can't cancel self");
    task = hand_down(machine, task, &cancel);
    leave_line(machine, task);
    if (task->data >= DATA_LINE || task->task.waitable.timer) {
        timer_stop(machine, task);
        micro_schedule(machine, task);
    }
    micro_set_data(task, DATA_EXCEPTION, cancel_error(machine, cancel, false));
    return VALUE_TRUE;
}

APART Value micro_poll_task(Machine *machine, MicroTask *task) {
    if (!micro_is_done(task)) {
        MicroTask *waiter = micro_current(machine);
        line_wait(machine, heap_at(machine, task->task.waitable.waiter));
        micro_set_data(waiter, DATA_TASK, value_of(machine, task));
        waiter->suspension = IN_TASK;
        waiter->task.awaited = ref_of(machine, task);
        return SUSPENDED;
    }
    if (task->data == DATA_NONE)
        machine_stop(machine, OUTCOME_RUNTIME_FAULT,
                     "segmentation fault: the awaited task lost its exception when it was awaited "
                     "just after it failed");
    Value outcome = task->task.waitable.result;
    if (!micro_current(machine)->task.internal)
        task_note(machine, EVENT_RETRIEVED, &task->task);
    if (task->data == DATA_RESULT)
        return outcome;
    ((Exception *)object_of(machine, outcome))->seen_by = 0;
    return raise_value(machine, outcome);
}

static Value await_task(Machine *machine, Value self) {
    MicroTask *task = object_of(machine, self);
    Waitable *waitable = &task->task.waitable;
    if (waitable->object.state == TASK_GATHERED)
        return raise_message(machine, CLASS_RUNTIME_ERROR, "can't wait");
    if (waitable->object.state == TASK_ALONE)
        waitable->waiter = ref_of(machine, heap_new(machine, TYPE_MICRO_LINE, sizeof(WaitLine)));
    waitable->object.state = micro_is_done(task) ? TASK_DONE_SEEN : TASK_AWAITED;
    if (!micro_current(machine)->task.internal)
        task_note(machine, EVENT_CHILD_ADOPTED, &task->task);
    return micro_poll_task(machine, task);
}

void micro_leave_behind(Machine *machine, MicroTask *child, Value why) {
    if (child->task.internal ||
        (micro_is_done(child) && (child->data == DATA_NONE || child->task.waitable.result == why)))
        return;
    bool done = micro_is_done(child);
    task_leave_behind(machine, &child->task, done ? child->task.waitable.result : UNBOUND,
                      done && child->data == DATA_EXCEPTION, why);
}

static NATIVE(cancel_task) {
    return micro_cancel(machine, object_of(machine, args[0]), cancel_by_call(machine, NONE));
}

static NATIVE(task_is_done) {
    return boolean_value(micro_is_done(object_of(machine, args[0])));
}

const Type micro_task_type = {
    .id = TYPE_TASK,
    .name = "Task",
    .fixed = {.size = sizeof(MicroTask),
              .refs = TASK_REFS | FIELD(MicroTask, ahead) | FIELD(MicroTask, behind),
              .values = FIELD(Waitable, result),
              .trace = TASK_TRACE | WIDE_FIELD(MicroTask, ready_since_ns)},
    .methods = (const Method[]){{"cancel", cancel_task, "", ON_MICROPYTHON},
                                {"done", task_is_done, "", ON_MICROPYTHON},
                                {0}},
    .unmodelled = "coro data state ph_key",
    .await = await_task,
};
