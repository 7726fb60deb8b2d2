// Running a loop. asyncio.run runs it for the main task, then for the tasks that it cancels, and
// then for two tasks of its own. Each time, whatever else is ready or due runs as well. A Runner
// does the first of those in run(), and the rest in close().
#include "runtime/cpython/context.h"
#include "runtime/cpython/describe.h"
#include "vm/core/call.h"
#include "vm/objects/classes/class.h"

// `future` is NULL to run for ever.
static void begin_phase(Machine *machine, Phase phase, Waitable *future) {
    Loop *loop = loop_of(machine);
    loop->object.state = (uint8_t)phase;
    loop->awaited = ref_or_zero(machine, future);
    if (phase <= PHASE_MAIN)
        tasks_mark_entry(machine,
                         future && future->object.type == TYPE_TASK ? (Task *)future : NULL);
    if (future)
        future_add_callback(machine, future, CALLBACK_STOP, loop);
    // A loop that was stopped beforehand still goes round once.
    if (loop->stopping)
        loop_begin_iteration(machine);
}

CALLBACK(runner_on_done) {
    const Waitable *future = argument;
    if (future->object.state != FUTURE_RAISED || !ends_the_loop(machine, future->result))
        ((Loop *)target)->stopping = true;
    return NONE;
}

// Selects the loop, if it can run. Returns NONE or RAISED.
static Value prepare_to_run(Machine *machine, Loop *loop) {
    if (loop_require_open(machine, loop) == RAISED)
        return RAISED;
    if (loop->object.state == PHASE_OPEN)
        refuse_loop_in_thread(machine);
    if (loop_is_running(machine))
        return raise_message(machine, CLASS_RUNTIME_ERROR,
                             loop == loop_of(machine)
                                 ? "This event loop is already running"
                                 : "Cannot run the event loop while another loop is running");
    loop_select(machine, loop);
    return NONE;
}

NATIVE(runner_run_until_complete) {
    TRY(prepare_to_run(machine, object_of(machine, args[0])));
    Waitable *future = future_on_loop(machine, args[1], loop_of(machine));
    if (!future)
        return RAISED;
    begin_phase(machine, PHASE_BY_HAND, future);
    return machine_enter_run(machine);
}

NATIVE(runner_run_forever) {
    TRY(prepare_to_run(machine, object_of(machine, args[0])));
    begin_phase(machine, PHASE_BY_HAND, NULL);
    return machine_enter_run(machine);
}

// Of the selected loop.
static void discard_work(Machine *machine) {
    Loop *loop = loop_of(machine);
    Value on_close = loop_extension(machine, "_on_close");
    loop->object.state = PHASE_CLOSED;
    if (on_close != UNBOUND)
        call_value(machine, on_close, &(Value){value_of(machine, loop)}, 1, UNBOUND);
    loop->ready = loop->awaited = 0;
    timers_clear(machine);
}

NATIVE(runner_close) {
    Loop *loop = object_of(machine, args[0]);
    if (loop->object.state > PHASE_OPEN)
        return raise_message(machine, CLASS_RUNTIME_ERROR, "Cannot close a running event loop");
    if (loop->object.state == PHASE_CLOSED)
        return NONE;
    Loop *outer = loop_select(machine, loop);
    discard_work(machine);
    loop_resume(machine, outer);
    return NONE;
}

// Closes the loop of asyncio.run or a Runner, and passes the outcome on.
static Value close_after_run(Machine *machine, Value outcome) {
    Loop *loop = loop_of(machine);
    Value exception = machine->exception;
    if (loop->was_made_current)
        loop->shared.current = 0;
    discard_work(machine);
    loop->outcome = UNBOUND;
    machine->exception = exception;
    return outcome;
}

typedef struct Shutdown {
    Coroutine coroutine;
    Phase phase; // PHASE_GENERATORS or PHASE_EXECUTOR
} Shutdown;

static Value shut_down_executor(Machine *machine) {
    Value method = loop_extension(machine, "shutdown_default_executor");
    Value loop = value_of(machine, loop_of(machine));
    return method == UNBOUND ? NONE
                             : await_value(machine, call_value(machine, method, &loop, 1, UNBOUND));
}

static Value resume_shutdown(Machine *machine, Coroutine *self, Value sent) {
    if (self->object.flags++)
        return sent == RAISED ? RAISED : NONE;
    if (((const Shutdown *)self)->phase == PHASE_EXECUTOR)
        return shut_down_executor(machine);
    if (!machine->code->has_generators_to_close)
        return NONE;
    Ref closings = sequence_items(machine, async_generators_close_all(machine));
    return vector_length(machine, closings)
               ? future_await(machine, gather_quietly(machine, closings))
               : NONE;
}

const Type asyncio_shutdown_type = {
    .id = TYPE_ASYNCIO_SHUTDOWN,
    COROUTINE_TYPE("asyncio.run", resume_shutdown),
    .fixed = {.size = sizeof(Shutdown), .refs = COROUTINE_REFS},
};

static Coroutine *shutdown_new(Machine *machine, Phase phase) {
    Shutdown *shutdown = heap_new(machine, TYPE_ASYNCIO_SHUTDOWN, sizeof *shutdown);
    shutdown->phase = phase;
    return &shutdown->coroutine;
}

NATIVE(runner_shutdown_generators) {
    return value_of(machine, shutdown_new(machine, PHASE_GENERATORS));
}

NATIVE(runner_shutdown_executor) {
    return value_of(machine, shutdown_new(machine, PHASE_EXECUTOR));
}

// These three return NONE or RAISED.
static Value begin_shutdown(Machine *machine, Phase phase) {
    Waitable *task = task_create_internal(machine, shutdown_new(machine, phase));
    if (task)
        begin_phase(machine, phase, task);
    return task ? NONE : RAISED;
}

static Value cancel_all_tasks(Machine *machine, Seq cause) {
    Ref tasks = tasks_unfinished(machine, loop_of(machine));
    uint32_t count = vector_length(machine, tasks);
    if (!count)
        return begin_shutdown(machine, PHASE_GENERATORS);
    cause = event_emit(machine, (Event){.kind = EVENT_TEARDOWN, .cause = cause});
    members_in_walk_order(machine, values_in(machine, tasks), count);
    for (uint32_t i = 0; i < count; i++)
        TRY(future_cancel(machine, object_of(machine, values_in(machine, tasks)[i]),
                          cancel_new(machine, ORIGIN_TEARDOWN, NULL, 0, cause)));
    begin_phase(machine, PHASE_CANCELLING, gather_quietly(machine, tasks));
    return NONE;
}

static Value report_failed_tasks(Machine *machine, const Waitable *gathering) {
    uint32_t count = 0;
    const Ref *tasks = gather_children(gathering, &count);
    for (uint32_t i = 0; i < count; i++) {
        Waitable *task = heap_at(machine, tasks[i]);
        if (task->object.state != FUTURE_RAISED)
            continue;
        future_mark_retrieved(task);
        TRY(loop_report(machine, loop_of(machine),
                        string_named(machine, "unhandled exception during asyncio.run() shutdown"),
                        task->result, "task", value_of(machine, task)));
    }
    return NONE;
}

static Value translate_interrupt(Machine *machine, CPythonTask *main, Value outcome) {
    if (outcome == RAISED && loop_of(machine)->interrupted &&
        is_cancellation(machine, machine->exception) && task_uncancel(machine, main) == 0) {
        raise_class(machine, CLASS_KEYBOARD_INTERRUPT);
        ((Exception *)object_of(machine, machine->exception))->last_event = main->task.milestone;
    }
    return outcome;
}

// Keeps what asyncio.run is to give in the end. Returns NONE or RAISED.
static Value begin_closing(Machine *machine, Value outcome, Seq cause) {
    Loop *loop = loop_of(machine);
    loop->main_raised = outcome == RAISED;
    loop->outcome = loop->main_raised ? machine->exception : outcome;
    if (loop->main_raised)
        cause = ((const Exception *)object_of(machine, loop->outcome))->last_event;
    return cancel_all_tasks(machine, cause);
}

// Given what run_until_complete gave in one phase. Returns what the top level gets, or SUSPENDED.
static Value next_phase(Machine *machine, Phase phase, Waitable *future, Value outcome) {
    Loop *loop = loop_of(machine);
    if (phase == PHASE_MAIN)
        outcome = translate_interrupt(machine, (CPythonTask *)future, outcome);
    if (phase == PHASE_BY_HAND || (phase == PHASE_MAIN && !loop->closes_after_main))
        return outcome;
    if (phase == PHASE_CANCELLING && outcome != RAISED)
        outcome = report_failed_tasks(machine, future);
    if (phase == PHASE_MAIN)
        outcome = begin_closing(machine, outcome, ((const Task *)future)->milestone);
    else if (outcome != RAISED && phase != PHASE_EXECUTOR)
        outcome = begin_shutdown(machine, phase + 1U);
    else if (outcome != RAISED)
        return close_after_run(machine, loop->main_raised ? raise_value(machine, loop->outcome)
                                                          : loop->outcome);
    return outcome == RAISED ? close_after_run(machine, RAISED) : SUSPENDED;
}

static void end_phase(Machine *machine, Value outcome) {
    Loop *loop = loop_of(machine);
    Phase phase = loop->object.state;
    Waitable *future = heap_at_or_null(machine, loop->awaited);
    loop->object.state = PHASE_OPEN;
    loop->stopping = false;
    loop->left_in_iteration = loop->awaited = 0;
    if (future) {
        future_remove_callback(machine, future, CALLBACK_STOP, loop);
        future_mark_retrieved(future);
    }
    outcome = next_phase(machine, phase, future, outcome);
    if (outcome != SUSPENDED)
        machine_leave_run(machine, outcome);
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
    Waitable *main = heap_at(machine, loop->awaited);
    bool again = loop->interrupted;
    loop->interrupted = true;
    if (again || future_is_done(main))
        return raise_class(machine, CLASS_KEYBOARD_INTERRUPT);
    TRY(future_cancel(machine, main, cancel_new(machine, ORIGIN_INTERRUPT, NULL, 0, cause)));
    loop_call_soon(machine, CALLBACK_NOTHING, loop, NULL);
    return NONE;
}

// The loop of asyncio.run or a Runner. NULL if it raised.
static Loop *make_loop(Machine *machine, Value debug, Value factory) {
    bool by_factory = !is_absent(factory) && !is_unknown(factory);
    Value made = by_factory ? call_value(machine, factory, NULL, 0, UNBOUND) : UNBOUND;
    if (made == RAISED)
        return NULL;
    Loop *loop = by_factory && !is_unknown(made) ? loop_given(machine, made) : loop_new(machine);
    if (!loop)
        return NULL;
    if (is_absent(factory)) {
        loop->was_made_current = true;
        asyncio_set_event_loop(machine, &(Value){value_of(machine, loop)}, 1);
    }
    if (!is_absent(debug) && !is_unknown(debug))
        loop->debug = truth_of(machine, debug) == VALUE_TRUE;
    return loop;
}

// The coroutine to run, or RAISED.
static Value main_coroutine(Machine *machine, Value main, const char *caller) {
    refuse_loop_in_thread(machine);
    if (loop_is_running(machine))
        return raise_message(machine, CLASS_RUNTIME_ERROR,
                             "%s() cannot be called from a running event loop", caller);
    if (asyncio_takes_for_coroutine(machine, main) || acts_as_coroutine(machine, main))
        return main;
    if (behaves(machine, RUN_TAKES_ANY_AWAITABLE))
        return coroutine_for(machine, main);
    return raise_about(machine, CLASS_VALUE_ERROR, "a coroutine was expected, got ", main, "");
}

static Value run_main(Machine *machine, Loop *loop, Value coroutine, Value context) {
    TRY(prepare_to_run(machine, loop));
    Value task = task_create(machine, coroutine, &(TaskOptions){.context = context});
    TRY(task);
    ((Task *)future_in(machine, task))->implicit = true;
    loop->interrupted = false;
    begin_phase(machine, PHASE_MAIN, future_in(machine, task));
    return machine_enter_run(machine);
}

NATIVE(asyncio_run) {
    TRY(keyword_since(machine, args[2], SINCE_3_12, "loop_factory"));
    Value coroutine = main_coroutine(machine, args[0], "asyncio.run");
    Loop *loop = coroutine == RAISED ? NULL : make_loop(machine, args[1], args[2]);
    if (!loop)
        return RAISED;
    loop->closes_after_main = true;
    return run_main(machine, loop, coroutine, UNBOUND);
}

Value runner_run(Machine *machine, Value coroutine) {
    return asyncio_run(machine, (Value[]){coroutine, UNBOUND, UNBOUND}, 3);
}

// `object.state` is 1 once it is closed.
typedef struct Runner {
    Object object;
    Ref loop; // from its first use until then
    Ref context;
    Value debug;
    Value factory;
} Runner;

NATIVE(asyncio_runner) {
    Runner *runner = heap_new(machine, TYPE_ASYNCIO_RUNNER, sizeof *runner);
    runner->debug = args[0];
    runner->factory = args[1];
    return value_of(machine, runner);
}

static NATIVE(get_loop) {
    Runner *runner = object_of(machine, args[0]);
    if (runner->object.state)
        return raise_message(machine, CLASS_RUNTIME_ERROR, "Runner is closed");
    if (!runner->loop) {
        runner->loop = ref_or_zero(machine, make_loop(machine, runner->debug, runner->factory));
        runner->context = context_given(machine, NONE);
    }
    return runner->loop ? value_at(machine, runner->loop) : RAISED;
}

static NATIVE(enter) {
    return get_loop(machine, args, count) == RAISED ? RAISED : args[0];
}

static NATIVE(run) {
    Runner *runner = object_of(machine, args[0]);
    Value coroutine = main_coroutine(machine, args[1], "Runner.run");
    TRY(coroutine);
    TRY(get_loop(machine, args, count));
    return run_main(machine, heap_at(machine, runner->loop), coroutine,
                    is_absent(args[2]) ? context_in(machine, &runner->context) : args[2]);
}

static NATIVE(close_runner) {
    Runner *runner = object_of(machine, args[0]);
    Loop *loop = heap_at_or_null(machine, runner->loop);
    if (!loop)
        return NONE;
    runner->loop = 0;
    runner->object.state = true;
    TRY(prepare_to_run(machine, loop));
    if (begin_closing(machine, NONE, 0) == RAISED)
        return close_after_run(machine, RAISED);
    return machine_enter_run(machine);
}

static const Method runner_methods[] = {
    {"run", run, "coro ; context=", ON_CPYTHON},
    {"close", close_runner, "", ON_CPYTHON},
    {"get_loop", get_loop, "", ON_CPYTHON},
    {"__enter__", enter, "", ON_CPYTHON},
    {"__exit__", close_runner, "exc_type exc_val exc_tb", ON_CPYTHON},
    {0},
};

const Type asyncio_runner_type = {
    .id = TYPE_ASYNCIO_RUNNER,
    .name = "Runner",
    .fixed = {.size = sizeof(Runner),
              .refs = FIELD(Runner, loop) | FIELD(Runner, context),
              .values = FIELD(Runner, debug) | FIELD(Runner, factory)},
    .methods = runner_methods,
};
