// MicroPython, as the machine sees it.
#include "runtime/micropython/loop.h"
#include "runtime/runtime.h"
#include "vm/core/call.h"
#include "vm/core/run.h"
#include "vm/objects/classes/class.h"

static void prepare(Machine *machine) {
    MicroLoop *loop = heap_new(machine, TYPE_MICRO_LOOP, sizeof *loop);
    loop->sleep = ref_of(machine, heap_new(machine, TYPE_MICRO_SLEEP, sizeof(Object)));
    machine->state.scheduler = ref_of(machine, loop);
}

// Whoever yields to this loop must have arranged to be woken.
static Value take_yield(G_GNUC_UNUSED Machine *machine, G_GNUC_UNUSED Value yielded) {
    return SUSPENDED;
}

static void cancel(Machine *machine, Task *task, Cancel *request) {
    micro_cancel(machine, (MicroTask *)task, request);
}

static Value interrupt(Machine *machine, G_GNUC_UNUSED Seq cause) {
    return raise_class(machine, CLASS_KEYBOARD_INTERRUPT);
}

static bool waits_for_outside(const Machine *machine) {
    return vector_length(machine, micro_loop(machine)->polled);
}

static void describe_gather(Machine *machine, const Coroutine *gather, GString *out) {
    enum {
        MOST_NAMED = 8
    };
    Ref children = micro_gather_children(machine, gather);
    for (uint32_t i = 0, named = 0; i < vector_length(machine, children) && named <= MOST_NAMED;
         i++) {
        const Task *child = object_of(machine, values_in(machine, children)[i]);
        if (child->finished)
            continue;
        g_string_append(out, named++ ? ", " : "");
        if (named > MOST_NAMED)
            g_string_append(out, "and more");
        else
            task_write_name(machine, child, out);
    }
}

static void describe_wait(Machine *machine, const Task *task, GString *out) {
    const Coroutine *inner = heap_at(machine, task->innermost);
    const Task *awaited = heap_at_or_null(machine, task->awaited);
    g_string_append(out, "waits for ");
    if (awaited) {
        task_write_name(machine,
                        awaited->internal && awaited->awaited ? heap_at(machine, awaited->awaited)
                                                              : awaited,
                        out);
    } else if (inner->object.type == TYPE_MICRO_GATHER) {
        describe_gather(machine, inner, out);
    } else if (inner->object.type == TYPE_MICRO_LOCK_ACQUIRE) {
        g_string_append(out, "a Lock held by ");
        task_write_name(machine, micro_lock_holder(machine, inner), out);
    } else if (inner->object.type == TYPE_MICRO_EVENT_WAIT) {
        g_string_append(out, "an Event");
    } else {
        g_string_append(out, inner->object.type == TYPE_MICRO_FLAG_WAIT
                                 ? "a ThreadSafeFlag"
                                 : "a wake-up that never comes");
    }
}

static NATIVE(get_event_loop) {
    return value_of(machine, micro_loop(machine));
}

static NATIVE(run) {
    return micro_run(machine, args[0]);
}

static NATIVE(spawn) {
    MicroTask *task = micro_create_task(machine, args[0], UNBOUND, true);
    if (!task)
        return RAISED;
    line_remove(machine, &micro_loop(machine)->ready, task);
    line_insert(machine, &micro_loop(machine)->ready, task, 0);
    return value_of(machine, task);
}

static NATIVE(task_class) {
    machine_refuse(machine, "a task that is made by calling its class is not modelled");
}

static NATIVE(create_task) {
    return micro_asyncio_create_task(machine, (Value[]){args[1], UNBOUND}, 2);
}

// Firmware calls it after asyncio.run, to forget the tasks that are left. It empties the queues, so
// those in them never run again; one that waits for an event can still be woken.
static NATIVE(new_event_loop) {
    MicroLoop *loop = micro_loop(machine);
    for (MicroTask *task = heap_at_or_null(machine, loop->ready.first), *next; task; task = next) {
        next = heap_at_or_null(machine, task->behind);
        if (!task->task.internal)
            line_remove(machine, &loop->ready, task);
    }
    for (Task *task = heap_at_or_null(machine, machine->state.first_task); task;
         task = heap_at_or_null(machine, task->next))
        if (!task->internal)
            timer_stop(machine, task);
    while (vector_length(machine, loop->polled)) {
        const Flag *flag = heap_at(
            machine, refs_in(machine, loop->polled)[vector_length(machine, loop->polled) - 1]);
        poller_forget(machine, heap_at(machine, flag->waiter));
    }
    loop->poller_has_grown = false;
    return value_of(machine, loop);
}

static NATIVE(run_until_complete) {
    return micro_run_until_complete(machine, micro_promote(machine, args[1]));
}

static NATIVE(run_forever) {
    MicroLoop *loop = micro_loop(machine);
    MicroTask *stopper = micro_create_task(
        machine, coroutine_awaiting(machine, sequence_new(machine, TYPE_LIST, NULL, 0)), UNBOUND,
        true);
    line_remove(machine, &loop->ready, stopper);
    loop->stopper = ref_of(machine, stopper);
    return micro_run_until_complete(machine, stopper);
}

static NATIVE(stop) {
    MicroLoop *loop = micro_loop(machine);
    if (loop->stopper)
        micro_schedule(machine, heap_at(machine, loop->stopper));
    loop->stopper = 0;
    return NONE;
}

static NATIVE(close_loop) {
    return NONE;
}

static NATIVE(set_exception_handler) {
    micro_loop(machine)->exception_handler = args[1] == NONE ? UNBOUND : args[1];
    return NONE;
}

static NATIVE(get_exception_handler) {
    return or_none(micro_loop(machine)->exception_handler);
}

// The default handler writes to standard error, which is not modelled.
static NATIVE(call_exception_handler) {
    Value handler = micro_loop(machine)->exception_handler;
    return handler != UNBOUND && call_value(machine, handler, args, 2, UNBOUND) == RAISED ? RAISED
                                                                                          : NONE;
}

RARE Value micro_report(Machine *machine, MicroTask *task) {
    if (micro_loop(machine)->exception_handler == UNBOUND)
        return NONE;
    Value report = dict_display(machine, 3);
    item_set(machine, report, string_named(machine, "message"),
             string_named(machine, "Task exception wasn't retrieved"));
    item_set(machine, report, string_named(machine, "exception"), task->task.waitable.result);
    item_set(machine, report, string_named(machine, "future"), value_of(machine, task));
    return call_exception_handler(machine, (Value[]){get_event_loop(machine, NULL, 0), report}, 2);
}

static const Method loop_methods[] = {
    {"set_exception_handler", set_exception_handler, "handler", ON_MICROPYTHON},
    {"get_exception_handler", get_exception_handler, "", ON_MICROPYTHON},
    {"call_exception_handler", call_exception_handler, "context", ON_MICROPYTHON},
    {"default_exception_handler", method_none, "loop context", ON_MICROPYTHON},
    {"create_task", create_task, "coro", ON_MICROPYTHON},
    {"run_until_complete", run_until_complete, "aw", ON_MICROPYTHON},
    {"run_forever", run_forever, "", ON_MICROPYTHON},
    {"stop", stop, "", ON_MICROPYTHON},
    {"close", close_loop, "", ON_MICROPYTHON},
    {0},
};

const Type micro_loop_type = {
    .id = TYPE_MICRO_LOOP,
    .name = "Loop",
    .fixed = {.size = sizeof(MicroLoop),
              .refs = LINE_REFS | FIELD(MicroLoop, main) | FIELD(MicroLoop, last_run) |
                      FIELD(MicroLoop, polled) | FIELD(MicroLoop, sleep) |
                      FIELD(MicroLoop, stopper),
              .values = FIELD(MicroLoop, exception_handler),
              .instants = FIELD(MicroLoop, sleep_deadline)},
    .methods = loop_methods,
};

static const Type *const types[] = {
    &micro_task_type,
    &micro_wait_for_type,
#define X(id, type) &micro_##type,
    MICROPYTHON_TYPES(X) NULL,
#undef X
};

static Native *const functions[ASYNCIO_BUILTIN_COUNT] = {
    [BUILTIN_RUN] = run,
    [BUILTIN_TASK] = task_class,
    [BUILTIN_SLEEP] = micro_asyncio_sleep,
    [BUILTIN_SLEEP_MS] = micro_asyncio_sleep_ms,
    [BUILTIN_GATHER] = micro_asyncio_gather,
    [BUILTIN_CREATE_TASK] = micro_asyncio_create_task,
    [BUILTIN_CURRENT_TASK] = micro_asyncio_current_task,
    [BUILTIN_EVENT] = micro_asyncio_event,
    [BUILTIN_LOCK] = micro_asyncio_lock,
    [BUILTIN_THREAD_SAFE_FLAG] = micro_asyncio_flag,
    [BUILTIN_SPAWN] = spawn,
    [BUILTIN_GET_EVENT_LOOP] = get_event_loop,
    [BUILTIN_NEW_EVENT_LOOP] = new_event_loop,
};

// A scenario can name a task on any runtime.
static const char *const signatures[ASYNCIO_BUILTIN_COUNT] = {
    [BUILTIN_RUN] = "coro",
    [BUILTIN_SLEEP] = "t",
    [BUILTIN_WAIT_FOR] = "aw timeout",
    [BUILTIN_CREATE_TASK] = "coro ; name=",
    [BUILTIN_CURRENT_TASK] = "",
    [BUILTIN_GET_EVENT_LOOP] = "runq_len= waitq_len=",
};

HOT static void run_to_outcome(Machine *machine) {
    machine_step_to_outcome(machine, micro_step);
}

HOT static NATIVE(await_sleep) {
    return micro_sleep(machine, args[0], SECOND_NS);
}

HOT static NATIVE(await_sleep_ms) {
    return micro_sleep(machine, args[0], MILLISECOND_NS);
}

const Runtime micropython_runtime = {
    .types = types,
    .functions = functions,
    .signatures = signatures,
    .stack_cost = 6, // its Unix build has room for 173 plain calls
    .whole_milliseconds = true,
    .counts_ranges = true,
    .awaits_by_iterating = true,
    .prepare = prepare,
    .run = micro_run,
    .step = micro_step,
    .run_to_outcome = run_to_outcome,
    .is_idle = micro_is_idle,
    .waits_for_outside = waits_for_outside,
    .clock_moved = micro_clock_moved,
    .break_out = micro_break_out,
    .await_sleep = await_sleep,
    .await_sleep_ms = await_sleep_ms,
    .take_yield = take_yield,
    .cancel = cancel,
    .leave_wait = micro_leave_wait,
    .interrupt = interrupt,
    .describe_wait = describe_wait,
};
