// CPython 3.10 to 3.15, as the machine sees them.
#include "runtime/cpython/context.h"
#include "runtime/cpython/locks.h"
#include "runtime/runtime.h"
#include "vm/core/run.h"

// Until the program makes a loop, a closed one is selected.
static void prepare(Machine *machine) {
    machine->state.scheduler = ref_of(machine, heap_new(machine, TYPE_ASYNCIO_LOOP, sizeof(Loop)));
}

static bool step(Machine *machine) {
    bool ran = loop_step(machine);
    if (loop_of(machine)->shared.unretrieved && machine->state.outcome == OUTCOME_PENDING)
        loop_report_unretrieved(machine);
    return ran;
}

HOT static void run_without_handler(Machine *machine) {
    machine_step_to_outcome(machine, loop_step);
}

static void run_to_outcome(Machine *machine) {
    if (program_uses(machine, USES_EXCEPTION_HANDLER))
        machine_step_to_outcome(machine, step);
    else
        run_without_handler(machine);
}

HOT static NATIVE(await_sleep) {
    return task_sleep(machine, args[0], SECOND_NS);
}

HOT static NATIVE(await_sleep_ms) {
    return task_sleep(machine, args[0], MILLISECOND_NS);
}

static void cancel(Machine *machine, Task *task, Cancel *request) {
    future_cancel(machine, &task->waitable, request);
}

static Value exception_leaving_run(const Machine *machine) {
    const Loop *loop = loop_of(machine);
    return loop->object.state > PHASE_MAIN && loop->main_raised ? loop->outcome : UNBOUND;
}

static void close_later(Machine *machine, Value aclose) {
    if (loop_of(machine)->object.state != PHASE_CLOSED)
        loop_call_soon(machine, CALLBACK_SPAWN, object_of(machine, aclose), NULL);
}

static const Type *const types[] = {
    &asyncio_task_type,         &asyncio_wait_for_type,
    &asyncio_context_type.type, &asyncio_waiters_type.type,
#define X(id, type) &asyncio_##type,
    CPYTHON_TYPES(X) NULL,
#undef X
};

static Native *const functions[ASYNCIO_BUILTIN_COUNT] = {
    [BUILTIN_RUN] = asyncio_run,
    [BUILTIN_RUNNER] = asyncio_runner,
    [BUILTIN_TASK] = asyncio_task,
    [BUILTIN_IS_FUTURE] = asyncio_is_future,
    [BUILTIN_TIMEOUT_CLASS] = asyncio_timeout_at,
    [BUILTIN_HANDLE] = asyncio_handle,
    [BUILTIN_TIMER_HANDLE] = asyncio_timer_handle,
    [BUILTIN_RUNNING_LOOP_OR_NONE] = asyncio_running_loop_or_none,
    [BUILTIN_EXTEND_LOOP] = asyncio_extend_loop,
    [BUILTIN_CONTEXT_VAR] = contextvars_variable,
    [BUILTIN_CONTEXT] = contextvars_context,
    [BUILTIN_CONTEXT_TOKEN] = contextvars_token,
    [BUILTIN_COPY_CONTEXT] = contextvars_copy_context,
    [BUILTIN_AS_COROUTINE] = asyncio_as_coroutine,
    [BUILTIN_SLEEP] = asyncio_sleep,
    [BUILTIN_SLEEP_MS] = asyncio_sleep_ms,
    [BUILTIN_GATHER] = asyncio_gather,
    [BUILTIN_CREATE_TASK] = asyncio_create_task,
    [BUILTIN_ENSURE_FUTURE] = asyncio_ensure_future,
    [BUILTIN_CURRENT_TASK] = asyncio_current_task,
    [BUILTIN_ALL_TASKS] = asyncio_all_tasks,
    [BUILTIN_SHIELD] = asyncio_shield,
    [BUILTIN_WAIT] = asyncio_wait,
    [BUILTIN_AS_COMPLETED] = asyncio_as_completed,
    [BUILTIN_TIMEOUT] = asyncio_timeout,
    [BUILTIN_TIMEOUT_AT] = asyncio_timeout_at,
    [BUILTIN_TASK_GROUP] = asyncio_task_group,
    [BUILTIN_FUTURE] = asyncio_future,
    [BUILTIN_EVENT] = asyncio_event,
    [BUILTIN_LOCK] = asyncio_lock,
    [BUILTIN_CONDITION] = asyncio_condition,
    [BUILTIN_SEMAPHORE] = asyncio_semaphore,
    [BUILTIN_BOUNDED_SEMAPHORE] = asyncio_bounded_semaphore,
    [BUILTIN_BARRIER] = asyncio_barrier,
    [BUILTIN_QUEUE] = asyncio_queue,
    [BUILTIN_LIFO_QUEUE] = asyncio_lifo_queue,
    [BUILTIN_PRIORITY_QUEUE] = asyncio_priority_queue,
    [BUILTIN_GET_RUNNING_LOOP] = asyncio_get_running_loop,
    [BUILTIN_GET_EVENT_LOOP] = asyncio_get_event_loop,
    [BUILTIN_NEW_EVENT_LOOP] = asyncio_new_event_loop,
    [BUILTIN_SET_EVENT_LOOP] = asyncio_set_event_loop,
    [BUILTIN_EAGER_TASK_FACTORY] = asyncio_eager_task_factory,
};

const Runtime cpython_runtime = {
    .types = types,
    .functions = functions,
    .gives_tracebacks = true,
    .stack_cost = 1,
    .exception_leaving_run = exception_leaving_run,
    .find_uses = asyncio_find_uses,
    .prepare = prepare,
    .run = runner_run,
    .step = step,
    .run_to_outcome = run_to_outcome,
    .is_idle = loop_is_idle,
    .break_out = runner_break_out,
    .await_sleep = await_sleep,
    .await_sleep_ms = await_sleep_ms,
    .take_yield = task_take_yield,
    .cancel = cancel,
    .interrupt = runner_interrupt,
    .close_later = close_later,
    .describe_wait = asyncio_describe_wait,
};
