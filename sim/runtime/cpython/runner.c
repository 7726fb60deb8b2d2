// asyncio.run: it runs the loop for the main task, then for the tasks that it cancels, and then for
// two tasks of its own. Each time, whatever else is ready or due runs as well.
#include "runtime/cpython/future.h"
#include "vm/compiler/code.h"

static void run_until_complete(Machine *machine, Phase phase, Waitable *future) {
    Loop *loop = loop_of(machine);
    loop->object.state = (uint8_t)phase;
    loop->awaited = ref_of(machine, future);
    if (phase <= PHASE_MAIN)
        tasks_mark_entry(machine, future->object.type == TYPE_TASK ? (Task *)future : NULL);
    future_add_callback(machine, future, CALLBACK_STOP, loop);
}

CALLBACK(runner_on_done) {
    const Waitable *future = argument;
    if (future->object.state != FUTURE_RAISED || !ends_the_loop(machine, future->result))
        ((Loop *)target)->stopping = true;
    return NONE;
}

Value runner_run(Machine *machine, Value coroutine) {
    if (!is_coroutine(machine, coroutine))
        machine_refuse(machine, "asyncio.run is modelled for a coroutine, not a %s",
                       type_name_of(machine, coroutine));
    Loop *loop = loop_of(machine);
    if (machine->state.first_task || loop->object.state == PHASE_OPEN)
        machine_refuse(machine, "asyncio.run beside another loop, or its tasks, is not modelled");
    loop->was_made = loop->was_run = true;
    loop->is_current = false;
    loop->object.state = PHASE_MAIN;
    loop->interrupted = loop->starts_tasks_eagerly = false;
    run_until_complete(machine, PHASE_MAIN, future_from(machine, coroutine));
    return machine_enter_run(machine);
}

// Returns NONE or RAISED.
static Value require_open(Machine *machine) {
    Phase phase = loop_of(machine)->object.state;
    if (phase != PHASE_OPEN)
        return raise_message(machine, CLASS_RUNTIME_ERROR,
                             phase == PHASE_CLOSED ? "Event loop is closed"
                                                   : "This event loop is already running");
    return NONE;
}

NATIVE(runner_run_until_complete) {
    Waitable *future = require_open(machine) == RAISED ? NULL : future_from(machine, args[1]);
    if (future)
        run_until_complete(machine, PHASE_BY_HAND, future);
    return future ? machine_enter_run(machine) : RAISED;
}

NATIVE(runner_run_forever) {
    if (require_open(machine) == RAISED)
        return RAISED;
    loop_of(machine)->object.state = PHASE_BY_HAND;
    tasks_mark_entry(machine, NULL);
    return machine_enter_run(machine);
}

NATIVE(runner_stop) {
    if (!loop_is_running(machine))
        machine_refuse(machine, "stopping a loop that is not running is not modelled");
    loop_of(machine)->stopping = true;
    return NONE;
}

static void discard_work(Machine *machine) {
    Loop *loop = loop_of(machine);
    loop->object.state = PHASE_CLOSED;
    loop->ready = loop->awaited = 0;
    timers_clear(machine);
}

NATIVE(runner_close) {
    if (loop_is_running(machine))
        return raise_message(machine, CLASS_RUNTIME_ERROR, "Cannot close a running event loop");
    discard_work(machine);
    return NONE;
}

static void close_loop(Machine *machine, Value outcome) {
    discard_work(machine);
    machine_leave_run(machine, outcome);
}

static Value resume_shutdown(Machine *machine, Coroutine *self, Value sent) {
    if (self->object.flags++ || loop_of(machine)->object.state != PHASE_GENERATORS ||
        !machine->code->has_generators_to_close)
        return sent == RAISED ? RAISED : NONE;
    Ref closings = sequence_items(machine, async_generators_close_all(machine));
    return vector_length(machine, closings)
               ? future_await(machine, gather_quietly(machine, closings))
               : NONE;
}

const Type asyncio_shutdown_type = {
    .id = TYPE_ASYNCIO_SHUTDOWN,
    COROUTINE_TYPE("asyncio.run", resume_shutdown),
    .fixed = {.size = sizeof(Coroutine), .refs = COROUTINE_REFS},
};

static void run_shutdown(Machine *machine, Phase phase) {
    run_until_complete(
        machine, phase,
        task_create_internal(machine, heap_new(machine, TYPE_ASYNCIO_SHUTDOWN, sizeof(Coroutine))));
}

static void cancel_all_tasks(Machine *machine, Seq cause) {
    Ref tasks = tasks_unfinished(machine);
    uint32_t count = vector_length(machine, tasks);
    if (!count) {
        run_shutdown(machine, PHASE_GENERATORS);
        return;
    }
    cause = event_emit(machine, (Event){.kind = EVENT_TEARDOWN, .cause = cause});
    members_in_walk_order(machine, values_in(machine, tasks), count);
    for (uint32_t i = 0; i < count; i++) {
        if (task_cancel(machine, object_of(machine, values_in(machine, tasks)[i]),
                        cancel_new(machine, ORIGIN_TEARDOWN, NULL, 0, cause)) == RAISED) {
            close_loop(machine, RAISED);
            return;
        }
    }
    run_until_complete(machine, PHASE_CANCELLING, gather_quietly(machine, tasks));
}

static void end_main(Machine *machine, CPythonTask *main, Value outcome) {
    Loop *loop = loop_of(machine);
    if (outcome == RAISED && loop->interrupted && is_cancellation(machine, machine->exception) &&
        task_uncancel(machine, main) == 0) {
        raise_class(machine, CLASS_KEYBOARD_INTERRUPT);
        ((Exception *)object_of(machine, machine->exception))->last_event = main->task.milestone;
    }
    loop->main_raised = outcome == RAISED;
    loop->outcome = loop->main_raised ? machine->exception : outcome;
    Seq cause = loop->main_raised
                    ? ((const Exception *)object_of(machine, loop->outcome))->last_event
                    : main->task.milestone;
    cancel_all_tasks(machine, cause);
}

// run_until_complete has returned this, or RAISED.
static void end_phase(Machine *machine, Value outcome) {
    Loop *loop = loop_of(machine);
    Waitable *future = heap_at_or_null(machine, loop->awaited);
    loop->stopping = false;
    loop->left_in_iteration = loop->awaited = 0;
    if (future)
        future_remove_callback(machine, future, CALLBACK_STOP, loop);
    if (loop->object.state == PHASE_BY_HAND) {
        loop->object.state = PHASE_OPEN;
        machine_leave_run(machine, outcome);
        return;
    }
    if (loop->object.state == PHASE_MAIN)
        end_main(machine, (CPythonTask *)future, outcome);
    else if (outcome == RAISED)
        close_loop(machine, RAISED);
    else if (loop->object.state != PHASE_EXECUTOR)
        run_shutdown(machine, loop->object.state + 1U);
    else
        close_loop(machine,
                   loop->main_raised ? raise_value(machine, loop->outcome) : loop->outcome);
}

RARE void runner_on_stop(Machine *machine) {
    Waitable *future = heap_at_or_null(machine, loop_of(machine)->awaited);
    if (future && !future_is_done(future))
        end_phase(machine, raise_message(machine, CLASS_RUNTIME_ERROR,
                                         "Event loop stopped before Future completed."));
    else
        end_phase(machine, future ? future_result(machine, future) : NONE);
}

RARE void runner_break_out(Machine *machine) {
    end_phase(machine, RAISED);
}

Value runner_interrupt(Machine *machine, Seq cause) {
    Loop *loop = loop_of(machine);
    if (!behaves(machine, CTRL_C_CANCELS_MAIN) || loop->object.state != PHASE_MAIN)
        return raise_class(machine, CLASS_KEYBOARD_INTERRUPT);
    CPythonTask *main = heap_at(machine, loop->awaited);
    bool again = loop->interrupted;
    loop->interrupted = true;
    if (again || main->task.finished)
        return raise_class(machine, CLASS_KEYBOARD_INTERRUPT);
    if (task_cancel(machine, main, cancel_new(machine, ORIGIN_INTERRUPT, NULL, 0, cause)) == RAISED)
        return RAISED;
    loop_call_soon(machine, CALLBACK_NOTHING, loop, NULL);
    return NONE;
}
