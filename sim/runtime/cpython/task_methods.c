// What a program can do with a task, and sleeps that are objects.
#include "runtime/cpython/context.h"
#include "vm/core/call.h"
#include "vm/objects/classes/class.h"

// The loop of current_task and all_tasks; NULL if it raised.
static const Loop *loop_asked_about(Machine *machine, Value given) {
    return is_absent(given) && loop_require_running(machine) == RAISED ? NULL
                                                                       : loop_given(machine, given);
}

NATIVE(asyncio_current_task) {
    const Loop *loop = loop_asked_about(machine, args[0]);
    if (!loop)
        return RAISED;
    return machine->task && future_loop(machine, &machine->task->waitable) == loop
               ? future_value(machine, &machine->task->waitable)
               : NONE;
}

Ref tasks_unfinished(Machine *machine, const Loop *loop) {
    Ref tasks = 0;
    machine_charge(machine, machine->state.tasks_alive);
    for (const Task *task = heap_at_or_null(machine, machine->state.first_task); task;
         task = heap_at_or_null(machine, task->next))
        if (future_loop(machine, &task->waitable) == loop)
            values_push(machine, &tasks, value_of(machine, task));
    return tasks;
}

NATIVE(asyncio_all_tasks) {
    const Loop *loop = loop_asked_about(machine, args[0]);
    if (!loop)
        return RAISED;
    Ref tasks = tasks_unfinished(machine, loop);
    Value members = list_new(machine);
    for (uint32_t i = 0; i < vector_length(machine, tasks); i++)
        sequence_push(machine, members,
                      future_value(machine, object_of(machine, values_in(machine, tasks)[i])));
    return set_from(machine, members);
}

static CPythonTask *self_of(const Machine *machine, const Value *args) {
    return object_of(machine, args[0]);
}

static NATIVE(cancelling) {
    uint32_t cancels = ((const CPythonTask *)object_of(machine, args[0]))->cancelling;
    if (cancels > UNCOUNTED_CANCELS)
        machine_refuse(machine, "a cancel went round a ring of tasks, and how often depends on the "
                                "interpreter's stack");
    return integer_value(cancels);
}

static NATIVE(uncancel) {
    CPythonTask *task = object_of(machine, args[0]);
    bool was_armed = task->task.waitable.object.flags & TASK_MUST_CANCEL;
    task_uncancel(machine, task);
    if (was_armed && !(task->task.waitable.object.flags & TASK_MUST_CANCEL))
        task->task.cancel_pending = false;
    // With others still to take back, it is not an outside cancel that this one answers.
    Cancel *cancel = heap_at_or_null(machine, task->task.waitable.cancel);
    if (cancel &&
        (!task->cancelling || cancel->object.flags & CANCEL_SELF_MADE || cancel_is_own(cancel)))
        cancel->object.flags |= CANCEL_TAKEN_BACK;
    event_emit(machine, (Event){.kind = EVENT_UNCANCELLED,
                                .task = &task->task,
                                .actor = machine->task,
                                .site = machine_site(machine)});
    return cancelling(machine, args, count);
}

static NATIVE(set_result) {
    return raise_message(machine, CLASS_RUNTIME_ERROR,
                         "Task does not support set_result operation");
}

static NATIVE(set_exception) {
    return raise_message(machine, CLASS_RUNTIME_ERROR,
                         "Task does not support set_exception operation");
}

// Only a name that was given is Python's too; the others are Task-1, Task-2 and so on.
NATIVE(task_method_get_name) {
    CPythonTask *task = self_of(machine, args);
    if (task->extra && task_extra(machine, task)->name != UNBOUND)
        return task_extra(machine, task)->name;
    bool is_named = task->task.waitable.object.flags & TASK_NAMED;
    // A search takes states that differ only in these numbers for the same.
    if (!is_named && machine->chooser)
        return task_extra(machine, task)->name = unknown_labelled(machine, "Task.get_name()");
    size_t start = machine->scratch->len;
    if (is_named)
        task_write_name(machine, &(Task){.name = task->task.name}, machine->scratch);
    else
        g_string_append_printf(machine->scratch, "Task-%u", task->number);
    return string_from_scratch(machine, start);
}

NATIVE(task_method_set_name) {
    Value name = call_value(machine, VALUE_OF(TYPE_BUILTIN, BUILTIN_STR), &args[1], 1, UNBOUND);
    TRY(name);
    task_extra(machine, self_of(machine, args))->name = name;
    return NONE;
}

static NATIVE(get_context) {
    return context_in(machine, &task_extra(machine, self_of(machine, args))->context);
}

static NATIVE(get_coroutine) {
    return or_none(task_extra(machine, self_of(machine, args))->coroutine);
}

// Frames are not modelled, and only a task that has ended without an error has none.
static NATIVE(get_stack) {
    const Waitable *task = object_of(machine, args[0]);
    Value frames = list_new(machine);
    if (!future_is_done(task) || task->object.state == FUTURE_RAISED)
        sequence_push(machine, frames, unknown_labelled(machine, "Task.frame"));
    return frames;
}

static NATIVE(print_stack) {
    Value print = unknown_labelled(machine, "Task.print_stack");
    return call_value(machine, print, NULL, 0, UNBOUND) == RAISED ? RAISED : NONE;
}

static NATIVE(must_cancel) {
    return boolean_value(self_of(machine, args)->task.waitable.object.flags & TASK_MUST_CANCEL);
}

static NATIVE(logs_destruction) {
    return VALUE_TRUE;
}

// The future of a task's sleep, as it is at the moment of asking.
typedef struct Nap {
    Waitable future;
    Ref task;
} Nap;

const Type asyncio_nap_type = {.id = TYPE_ASYNCIO_NAP,
                               FUTURE_TYPE("Future", future_methods),
                               .fixed = FUTURE_LAYOUT(Nap, FIELD(Nap, task))};

Value nap_cancel(Machine *machine, Waitable *nap, Cancel *cancel) {
    future_settle(machine, nap, FUTURE_CANCELLED, value_of(machine, cancel));
    return boolean_value(task_end_sleep(machine, heap_at(machine, ((Nap *)nap)->task), cancel));
}

// The callback that is ready to end the task's sleep, or NULL.
static const Callback *wake_up_of(Machine *machine, const CPythonTask *task) {
    Ref ready = future_loop(machine, &task->task.waitable)->ready;
    const Callback *callbacks = vector_items(machine, ready, sizeof(Callback));
    machine_charge(machine, vector_length(machine, ready));
    for (uint32_t i = 0; i < vector_length(machine, ready); i++)
        if (callbacks[i].kind == CALLBACK_WAKE_SLEEPER &&
            callbacks[i].target == ref_of(machine, task))
            return &callbacks[i];
    return NULL;
}

Value task_awaited_future(Machine *machine, CPythonTask *task) {
    const Callback *wake_up = wake_up_of(machine, task);
    if (!wake_up && !(task->task.waitable.object.flags & TASK_SLEEPING))
        return value_or_none(machine, task->task.awaited);
    Nap *nap = future_of_type(machine, TYPE_ASYNCIO_NAP, sizeof *nap);
    nap->task = ref_of(machine, task);
    if (wake_up)
        future_settle(machine, &nap->future, wake_up->argument ? FUTURE_CANCELLED : FUTURE_RETURNED,
                      value_or_none(machine, wake_up->argument));
    else
        future_add_callback(machine, &nap->future, CALLBACK_NOTHING, nap);
    return value_of(machine, nap);
}

static NATIVE(awaited_future) {
    return task_awaited_future(machine, self_of(machine, args));
}

static const Method task_methods[] = {
    {"cancelling", cancelling, "", SINCE_3_11},
    {"uncancel", uncancel, "", SINCE_3_11},
    {"set_result", set_result, "/ result", ON_CPYTHON},
    {"set_exception", set_exception, "/ exception", ON_CPYTHON},
    {"get_name", task_method_get_name, "", ON_CPYTHON},
    {"set_name", task_method_set_name, "/ value", ON_CPYTHON},
    {"get_context", get_context, "", SINCE_3_12},
    {"get_coro", get_coroutine, "", ON_CPYTHON},
    {"get_stack", get_stack, "; limit=", ON_CPYTHON},
    {"print_stack", print_stack, "; limit= file=", ON_CPYTHON},
    {"_coro", get_coroutine, NULL, ON_CPYTHON},
    {"_must_cancel", must_cancel, NULL, ON_CPYTHON},
    {"_fut_waiter", awaited_future, NULL, ON_CPYTHON},
    {"_log_destroy_pending", logs_destruction, NULL, ON_CPYTHON},
    SHARED_FUTURE_METHODS(FUTURE_METHOD_ROW){0},
};

const Type asyncio_task_type = {
    .id = TYPE_TASK,
    FUTURE_TYPE("Task", task_methods),
    .fixed = {.size = sizeof(CPythonTask),
              .refs = TASK_REFS | FIELD(CPythonTask, armed) | FIELD(CPythonTask, extra),
              .values = FIELD(Waitable, result),
              .trace = TASK_TRACE | FIELD(CPythonTask, number)},
};

// `object.flags` is 1 once it sleeps.
typedef struct Sleep {
    Coroutine coroutine;
    Value duration;
    Value result;
    int64_t unit_ns;
} Sleep;

static Value sleep_new(Machine *machine, Value duration, int64_t unit_ns, Value result) {
    Sleep *sleep = heap_new(machine, TYPE_ASYNCIO_SLEEP, sizeof *sleep);
    sleep->duration = duration;
    sleep->unit_ns = unit_ns;
    sleep->result = result == UNBOUND ? NONE : result;
    return value_of(machine, sleep);
}

NATIVE(asyncio_sleep) {
    return sleep_new(machine, args[0], SECOND_NS, args[1]);
}

NATIVE(asyncio_sleep_ms) {
    return sleep_new(machine, args[0], MILLISECOND_NS, NONE);
}

static Value resume_sleep(Machine *machine, Coroutine *self, Value sent) {
    const Sleep *sleep = (Sleep *)self;
    if (!self->object.flags++)
        return task_sleep(machine, sleep->duration, sleep->unit_ns);
    return sent == RAISED ? RAISED : sleep->result;
}

const Type asyncio_sleep_type = {
    .id = TYPE_ASYNCIO_SLEEP,
    COROUTINE_TYPE("sleep", resume_sleep),
    .fixed = {.size = sizeof(Sleep),
              .refs = COROUTINE_REFS,
              .values = FIELD(Sleep, duration) | FIELD(Sleep, result)},
};
