// Saying what a blocked task waits for.
#include "runtime/cpython/locks.h"

enum {
    MOST_NAMED = 8
};

static const char *const causes[TYPE_COUNT] = {
    [TYPE_ASYNCIO_EVENT_WAIT] = "an Event",
    [TYPE_ASYNCIO_LOCK_ACQUIRE] = "a Lock",
    [TYPE_ASYNCIO_SEMAPHORE_ACQUIRE] = "a Semaphore",
    [TYPE_ASYNCIO_CONDITION_WAIT] = "a Condition",
    [TYPE_ASYNCIO_BARRIER_WAIT] = "a Barrier",
    [TYPE_ASYNCIO_QUEUE_GET] = "an item from a Queue",
    [TYPE_ASYNCIO_QUEUE_PUT] = "room in a Queue",
    [TYPE_ASYNCIO_QUEUE_JOIN] = "a Queue's items to be done",
    [TYPE_ASYNCIO_NEXT_COMPLETION] = "the next of as_completed",
};

static void describe_future(Machine *machine, const Waitable *future, uint32_t *named,
                            GString *out) {
    if (future_is_done(future) || *named > MOST_NAMED)
        return;
    if (future->object.type == TYPE_ASYNCIO_SHIELD ||
        future->object.type == TYPE_ASYNCIO_GATHERING) {
        uint32_t count = 1;
        const Ref *children = future->object.type == TYPE_ASYNCIO_SHIELD
                                  ? shield_inner(future)
                                  : gather_children(future, &count);
        machine_nest(machine);
        for (uint32_t i = 0; i < count; i++)
            describe_future(machine, heap_at(machine, children[i]), named, out);
        machine->nesting--;
        return;
    }
    g_string_append(out, (*named)++ ? ", " : "");
    if (*named > MOST_NAMED)
        g_string_append(out, "and more");
    else if (future->object.type == TYPE_TASK)
        task_write_name(machine, (const Task *)future, out);
    else
        g_string_append(out, "a Future");
}

static void describe_futures(Machine *machine, const Task *task, const Coroutine *inner,
                             GString *out) {
    uint32_t named = 0;
    if (inner->object.type == TYPE_ASYNCIO_GROUP_EXIT) {
        Ref tasks = group_exit_tasks(machine, inner);
        for (uint32_t i = 0; i < vector_length(machine, tasks); i++)
            describe_future(machine, heap_at(machine, refs_in(machine, tasks)[i]), &named, out);
    } else if (inner->object.type == TYPE_ASYNCIO_WAIT) {
        Ref futures = wait_futures(machine, inner);
        for (uint32_t i = 0; i < vector_length(machine, futures); i++)
            describe_future(machine, object_of(machine, values_in(machine, futures)[i]), &named,
                            out);
    } else {
        const Waitable *work =
            inner->object.type == TYPE_WAIT_FOR ? wait_for_work(machine, inner) : NULL;
        describe_future(machine, work ? work : heap_at(machine, task->awaited), &named, out);
    }
}

void asyncio_describe_wait(Machine *machine, const Task *task, GString *out) {
    const Coroutine *inner = heap_at(machine, task->innermost);
    const Coroutine *caller = heap_at_or_null(machine, inner->caller);
    const char *cause = caller && causes[caller->object.type] ? causes[caller->object.type]
                                                              : causes[inner->object.type];
    g_string_append(out, "waits for ");
    if (cause || !task->awaited)
        g_string_append(out, cause ? cause : "a sleep that never ends");
    else
        describe_futures(machine, task, inner, out);
    const Lock *lock = inner->object.type == TYPE_ASYNCIO_LOCK_ACQUIRE
                           ? heap_at(machine, ((const Waiting *)inner)->owner)
                           : NULL;
    if (lock && lock->holder) {
        g_string_append(out, " held by ");
        task_write_name(machine, heap_at(machine, lock->holder), out);
    }
}
