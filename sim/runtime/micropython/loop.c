// run_until_complete, and sleeping.
#include "runtime/micropython/loop.h"
#include "vm/compiler/code.h"

static void make_ready(Machine *machine, MicroTask *task, Instant since) {
    WaitLine *ready = &micro_loop(machine)->ready;
    task->ready_since_ns = since;
    line_insert(machine, ready, task, ready->last);
}

void micro_schedule(Machine *machine, MicroTask *task) {
    micro_set_data(task, DATA_NONE, UNBOUND);
    make_ready(machine, task, machine->state.now);
}

HOT void micro_clock_moved(Machine *machine) {
    Instant deadline = 0;
    for (uint32_t taken = 0;; taken++) {
        Timed *task = timers_take_due(machine, false, taken, taken, &deadline);
        if (!task)
            break;
        make_ready(machine, (MicroTask *)task, deadline);
    }
}

// A sleep that was made before some blocking work goes ahead of those that are due later.
APART static void schedule_overdue(Machine *machine, MicroTask *task, Instant deadline) {
    WaitLine *ready = &micro_loop(machine)->ready;
    Ref ahead = ready->last;
    if (machine->chooser && ahead && deadline != machine->state.now)
        machine_refuse(machine,
                       "a sleep that is awaited after its time has passed cannot be explored");
    while (!machine->chooser && ahead &&
           ((const MicroTask *)heap_at(machine, ahead))->ready_since_ns > deadline)
        ahead = ((const MicroTask *)heap_at(machine, ahead))->ahead;
    task->ready_since_ns = deadline;
    line_insert(machine, ready, task, ahead);
}

Value micro_await_sleep(Machine *machine) {
    MicroLoop *loop = micro_loop(machine);
    if (!loop->sleep_is_set)
        return NONE;
    MicroTask *task = micro_current(machine);
    Instant deadline = loop->sleep_deadline;
    loop->sleep_is_set = false;
    loop->sleep_deadline = 0;
    task->suspension = IN_SLEEP;
    micro_set_data(task, DATA_NONE, UNBOUND);
    if (clock_is_future(machine, deadline))
        timer_start(machine, task, deadline);
    else
        schedule_overdue(machine, task, deadline);
    return SUSPENDED;
}

static Value set_sleep(Machine *machine, Value duration, int64_t unit_ns) {
    Instant deadline = 0;
    if (is_string(duration) && unit_ns == SECOND_NS)
        machine_refuse(
            machine,
            "MicroPython's sleep repeats a string a thousand times, which is not modelled");
    if (is_integer(duration) && integer_of(duration) > INTEGER_MAX / 2 / (unit_ns / MILLISECOND_NS))
        return raise_message(machine, CLASS_OVERFLOW_ERROR, "ticks interval overflow");
    Value positive = clock_deadline(machine, duration, unit_ns, &deadline);
    if (positive == RAISED || (positive == VALUE_FALSE && polling_count(machine) == RAISED))
        return RAISED;
    if (positive == VALUE_FALSE)
        deadline = machine->state.now;
    MicroLoop *loop = micro_loop(machine);
    loop->sleep_is_set = true;
    loop->sleep_deadline = deadline;
    return value_at(machine, loop->sleep);
}

Value micro_sleep(Machine *machine, Value duration, int64_t unit_ns) {
    return set_sleep(machine, duration, unit_ns) == RAISED ? RAISED : micro_await_sleep(machine);
}

NATIVE(micro_asyncio_sleep) {
    return set_sleep(machine, args[0], SECOND_NS);
}

NATIVE(micro_asyncio_sleep_ms) {
    return set_sleep(machine, args[0], MILLISECOND_NS);
}

static Value await_sleep(Machine *machine, G_GNUC_UNUSED Value self) {
    return micro_await_sleep(machine);
}

const Type micro_sleep_type = {.id = TYPE_MICRO_SLEEP,
                               .name = "SingletonGenerator",
                               .fixed = {.size = sizeof(Object)},
                               .await = await_sleep};

static void leave(Machine *machine, Value outcome) {
    MicroLoop *loop = micro_loop(machine);
    loop->main = loop->last_run = 0;
    machine_leave_run(machine, outcome);
}

void micro_break_out(Machine *machine) {
    leave(machine, RAISED);
}

Value micro_run(Machine *machine, Value coroutine) {
    return micro_run_until_complete(machine, micro_create_task(machine, coroutine, UNBOUND, false));
}

Value micro_run_until_complete(Machine *machine, const MicroTask *main) {
    if (!main)
        return RAISED;
    if (micro_is_done(main))
        machine_refuse(machine, "running the loop for a finished task is not modelled");
    micro_loop(machine)->main = ref_of(machine, main);
    tasks_mark_entry(machine, main->task.internal ? NULL : &main->task);
    return machine_enter_run(machine);
}

// Tells those who wait for a task that has ended. Returns whether anybody did, or RAISED.
static Value tell_waiters(Machine *machine, MicroTask *task, Value outcome, bool raised) {
    Waitable *waitable = &task->task.waitable;
    TaskState state = waitable->object.state;
    void *waiter = heap_at_or_null(machine, waitable->waiter);
    if (state == TASK_GATHERED && micro_gather_on_done(machine, waiter, outcome, raised) == RAISED)
        return RAISED;
    bool awaited = state == TASK_GATHERED;
    while (state == TASK_AWAITED && line_wake_first(machine, waiter))
        awaited = true;
    waitable->waiter = 0;
    waitable->object.state = state == TASK_ALONE ? TASK_DONE_UNSEEN : TASK_DONE_SEEN;
    return boolean_value(awaited);
}

static void finish(Machine *machine, MicroTask *task, Value outcome) {
    bool raised = outcome == RAISED;
    bool is_main = ref_of(machine, task) == micro_loop(machine)->main;
    outcome = raised ? machine->exception : outcome;
    bool cancelled = raised && is_cancellation(machine, outcome);
    task_finish(machine, &task->task, outcome, raised);
    if (raised && (is_main || !(cancelled || exception_is_a(machine, outcome, CLASS_EXCEPTION)))) {
        task->task.waitable.object.state = TASK_DONE_SEEN;
        machine->task = NULL;
        task_note(machine, EVENT_RETRIEVED, &task->task);
        leave(machine, raise_value(machine, outcome));
        return;
    }
    Value awaited = tell_waiters(machine, task, outcome, raised);
    // It comes round once more, to have its exception printed if nobody has taken it by then.
    if (awaited == VALUE_FALSE && raised && !cancelled)
        micro_schedule(machine, task);
    micro_set_data(task, raised ? DATA_EXCEPTION : DATA_RESULT, outcome);
    if (awaited == RAISED || is_main)
        leave(machine, awaited == RAISED ? RAISED : outcome);
}

// What the await that the task is in gives now, or SUSPENDED if it waits on.
static Value go_on(Machine *machine, MicroTask *task) {
    Suspension suspension = task->suspension;
    MicroTask *awaited = heap_at_or_null(machine, task->task.awaited);
    task->suspension = IN_YIELD;
    task->task.awaited = 0;
    if (task->data == DATA_EXCEPTION) {
        Value error = task->task.waitable.result;
        micro_set_data(task, DATA_NONE, UNBOUND);
        if (awaited && !task->task.internal)
            micro_leave_behind(machine, awaited, error);
        return raise_value(machine, error);
    }
    if (suspension == IN_SLEEP)
        return micro_await_sleep(machine);
    return suspension == IN_TASK ? micro_poll_task(machine, awaited) : NONE;
}

static void run_task(Machine *machine, MicroTask *task) {
    if (machine->code->cancels_outside_coroutines)
        micro_loop(machine)->last_run = ref_of(machine, task);
    if (micro_is_done(task)) {
        // The loop clears the data to throw it, and puts it back only if nobody has awaited the
        // task.
        if (task->task.waitable.object.state == TASK_DONE_SEEN)
            micro_set_data(task, DATA_NONE, UNBOUND);
        else if (micro_report(machine, task) == RAISED)
            leave(machine, RAISED);
        return;
    }
    machine->task = &task->task;
    machine->running = heap_at(machine, task->task.innermost);
    Value outcome = go_on(machine, task);
    if (outcome != SUSPENDED)
        outcome = task_resume(machine, &task->task, outcome);
    if (outcome != SUSPENDED)
        finish(machine, (MicroTask *)machine->task, outcome);
    machine->task = NULL;
    machine->running = NULL;
}

bool micro_is_idle(Machine *machine) {
    bool is_idle = !micro_loop(machine)->ready.first && !poller_has_set_flag(machine);
    if (is_idle)
        polling_end(machine);
    return is_idle;
}

HOT bool micro_step(Machine *machine) {
    MicroLoop *loop = micro_loop(machine);
    if (loop->polled && loop->main)
        poller_wake(machine);
    if (!loop->ready.first || !loop->main) {
        polling_end(machine);
        return false;
    }
    MicroTask *task = heap_at(machine, loop->ready.first);
    line_remove(machine, &loop->ready, task);
    machine_count_callback(machine);
    run_task(machine, task);
    return true;
}
