// What a program can do with a task, and sleeps that are objects.
#include "runtime/cpython/future.h"

NATIVE(asyncio_create_task) {
    return loop_require_running(machine) == RAISED
               ? RAISED
               : task_create(machine, args[0], args[1], args[2]);
}

NATIVE(asyncio_eager_task_factory) {
    machine_refuse(machine, "eager_task_factory is modelled only as the loop's task factory");
}

NATIVE(asyncio_current_task) {
    if (machine->task)
        return value_of(machine, machine->task);
    return is_absent(args[0]) ? loop_require_running(machine) : NONE;
}

Ref tasks_unfinished(Machine *machine) {
    Ref tasks = 0;
    machine_charge(machine, machine->state.tasks_alive);
    for (const Task *task = heap_at_or_null(machine, machine->state.first_task); task;
         task = heap_at_or_null(machine, task->next))
        values_push(machine, &tasks, value_of(machine, task));
    return tasks;
}

NATIVE(asyncio_all_tasks) {
    if (is_absent(args[0]) && loop_require_running(machine) == RAISED)
        return RAISED;
    Ref tasks = tasks_unfinished(machine);
    return set_from(machine, sequence_new(machine, TYPE_LIST, values_in(machine, tasks),
                                          vector_length(machine, tasks)));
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
    if (task->task.waitable.cancel)
        ((Object *)heap_at(machine, task->task.waitable.cancel))->flags |= CANCEL_TAKEN_BACK;
    event_emit(machine, (Event){.kind = EVENT_UNCANCELLED,
                                .task = &task->task,
                                .actor = machine->task,
                                .site = machine_site(machine)});
    return cancelling(machine, args, count);
}

static NATIVE(refuse_to_settle) {
    return raise_unworded(machine, CLASS_RUNTIME_ERROR, "Task does not support this operation");
}

RARE void task_note_name(Machine *machine, CPythonTask *task) {
    task->task.waitable.object.flags |= TASK_NAMED;
    if (loop_of(machine)->reads_names && behaves(machine, NAMED_TASKS_TAKE_NO_NUMBER))
        *(uint32_t *)vector_push(machine, &loop_of(machine)->unnumbered, TYPE_COUNTERS,
                                 sizeof(uint32_t)) = task->task.serial;
}

static uint32_t default_number(Machine *machine, const Task *task) {
    if (machine->chooser)
        machine_refuse(
            machine,
            "a search cannot follow the number in a task's default name; give the task a name");
    Ref unnumbered = loop_of(machine)->unnumbered;
    const uint32_t *serials = vector_items(machine, unnumbered, sizeof(uint32_t));
    uint32_t before = 0;
    while (before < vector_length(machine, unnumbered) && serials[before] < task->serial)
        before++;
    machine_charge(machine, before);
    return task->serial - before;
}

// Only a name that was given is Python's too; the others are Task-1, Task-2 and so on.
static NATIVE(get_name) {
    const Task *task = object_of(machine, args[0]);
    size_t start = machine->scratch->len;
    if (task->waitable.object.flags & TASK_NAMED)
        task_write_name(machine, &(Task){.name = task->name}, machine->scratch);
    else
        g_string_append_printf(machine->scratch, "Task-%u", default_number(machine, task));
    return string_from_scratch(machine, start);
}

static const Method task_methods[] = {
    SHARED_FUTURE_METHODS,
    {"cancelling", cancelling, "", SINCE_3_11},
    {"uncancel", uncancel, "", SINCE_3_11},
    {"set_result", refuse_to_settle, "result", ON_CPYTHON},
    {"set_exception", refuse_to_settle, "exception", ON_CPYTHON},
    {"get_name", get_name, "", ON_CPYTHON},
    {0},
};

const Type asyncio_task_type = {
    .id = TYPE_TASK,
    .name = "Task",
    .fixed = {.size = sizeof(CPythonTask),
              .refs = TASK_REFS | FIELD(CPythonTask, armed),
              .values = FIELD(Waitable, result),
              .trace = TASK_TRACE},
    .methods = task_methods,
    .unmodelled = "get_context get_coro get_loop get_stack print_stack set_name",
    .await = future_await_value,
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
