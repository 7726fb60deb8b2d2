#include "runtime/cpython/describe.h"
#include "vm/objects/classes/class.h"

static CallbackKind first_kind(const Waitable *future) {
    return (future->object.flags & FUTURE_KIND_BITS) >> FUTURE_KIND_SHIFT;
}

static void set_first_callback(Waitable *future, CallbackKind kind, Ref target) {
    future->waiter = target;
    future->object.flags = (uint16_t)((future->object.flags & ~(unsigned)FUTURE_KIND_BITS) |
                                      kind << FUTURE_KIND_SHIFT);
}

Callback future_callback_at(const Machine *machine, const Waitable *future, uint32_t place) {
    const Callback *others = vector_items(machine, future->waiters, sizeof(Callback));
    return place ? others[place - 1]
                 : (Callback){.kind = first_kind(future), .target = future->waiter};
}

void future_add_callback(Machine *machine, Waitable *future, CallbackKind kind,
                         const void *target) {
    if (future_is_done(future)) {
        loop_push(machine, future_loop(machine, future), kind, target, future);
        return;
    }
    if (future->object.type == TYPE_TASK)
        task_note(machine, EVENT_CHILD_ADOPTED, (Task *)future);
    if (!future->waiter) {
        set_first_callback(future, kind, ref_of(machine, target));
    } else {
        *(Callback *)vector_push(machine, &future->waiters, TYPE_ASYNCIO_CALLBACKS,
                                 sizeof(Callback)) =
            (Callback){.kind = kind, .target = ref_of(machine, target)};
    }
}

void future_remove_callback(Machine *machine, Waitable *future, CallbackKind kind,
                            const void *target) {
    Ref unwanted = ref_of(machine, target);
    const Callback *others = vector_items(machine, future->waiters, sizeof(Callback));
    uint32_t count = vector_length(machine, future->waiters);
    if (future->waiter == unwanted && first_kind(future) == kind) {
        set_first_callback(future, count ? others->kind : 0, count ? others->target : 0);
        if (count)
            vector_drop_first(machine, future->waiters);
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (others[i].target == unwanted && others[i].kind == kind) {
            machine_charge(machine, i / 4);
            vector_remove(machine, future->waiters, i);
            return;
        }
    }
}

RARE static void watch_exception(Machine *machine, Waitable *future) {
    future->object.flags |= FUTURE_UNRETRIEVED;
    values_push(machine, &loop_of(machine)->shared.unretrieved, value_of(machine, future));
}

void future_settle(Machine *machine, Waitable *future, FutureState state, Value result) {
    future->object.state = (uint8_t)state;
    future->result = result;
    if (state == FUTURE_RAISED && program_uses(machine, USES_EXCEPTION_HANDLER))
        watch_exception(machine, future);
    if (!future->waiter)
        return;
    Loop *loop = future_loop(machine, future);
    loop_push(machine, loop, first_kind(future), heap_at(machine, future->waiter), future);
    const Callback *others = vector_items(machine, future->waiters, sizeof(Callback));
    for (uint32_t i = 0; i < vector_length(machine, future->waiters); i++)
        loop_push(machine, loop, others[i].kind, heap_at(machine, others[i].target), future);
    future->waiters = 0;
    set_first_callback(future, 0, 0);
}

CALLBACK(future_on_release) {
    // One that stands for an unknown has its result from the start.
    future_release(machine, target, or_none(((const Waitable *)target)->result));
    return NONE;
}

Value future_cancel_natively(Machine *machine, Waitable *future, Cancel *cancel) {
    future_mark_retrieved(future);
    if (future->object.type == TYPE_TASK)
        return task_cancel_natively(machine, (CPythonTask *)future, cancel);
    if (future_is_done(future))
        return VALUE_FALSE;
    if (future->object.type == TYPE_ASYNCIO_NAP)
        return nap_cancel(machine, future, cancel);
    if (!cancel->target)
        cancel->target = ref_of(machine, future);
    if (future->object.type == TYPE_ASYNCIO_GATHERING)
        return gather_cancel(machine, future, cancel);
    if (future->object.type == TYPE_ASYNCIO_SHIELD)
        shield_note_cancel(machine, future, cancel);
    future_settle(machine, future, FUTURE_CANCELLED, value_of(machine, cancel));
    return VALUE_TRUE;
}

APART Value future_cancel(Machine *machine, Waitable *future, Cancel *cancel) {
    Value accepted = G_UNLIKELY(future->object.flags & FUTURE_SUBCLASSED)
                         ? future_cancel_by_override(machine, future, cancel)
                         : DECLINED;
    return accepted == DECLINED ? future_cancel_natively(machine, future, cancel) : accepted;
}

Value future_cancelled_error(Machine *machine, Waitable *future) {
    if (!future_is_cancelled(future) && future->object.type == TYPE_TASK)
        return cancel_error(machine, heap_at_or_null(machine, ((const CPythonTask *)future)->armed),
                            true);
    if (!future_is_cancelled(future) || future->result == NONE)
        return cancel_error(machine, NULL, false);
    if (!is_exception(future->result))
        return cancel_error(machine, object_of(machine, future->result), true);
    Exception *ended_it = object_of(machine, future->result);
    if (future->object.flags & TASK_ERROR_UNTAKEN) {
        future->object.flags &= (uint16_t)~TASK_ERROR_UNTAKEN;
        return future->result;
    }
    Exception *error = exception_new(machine, CLASS_CANCELLED_ERROR);
    error->cancel = ended_it->cancel;
    error->last_event = ((const Task *)future)->milestone;
    if (future->object.flags & TASK_KEEPS_MESSAGE)
        error->args = ended_it->args;
    return value_of(machine, error);
}

Value future_take(Machine *machine, Waitable *future) {
    future_mark_retrieved(future);
    if (future->object.type == TYPE_TASK)
        task_note(machine, EVENT_RETRIEVED, (Task *)future);
    return future->result;
}

Value future_result(Machine *machine, Waitable *future) {
    if (future->object.state == FUTURE_RETURNED)
        return future_take(machine, future);
    if (!future_is_done(future))
        return raise_message(machine, CLASS_INVALID_STATE_ERROR, "Result is not set.");
    Value error = future_is_cancelled(future) ? future_cancelled_error(machine, future)
                                              : future_take(machine, future);
    ((Exception *)object_of(machine, error))->seen_by = 0;
    return raise_value(machine, error);
}

// The task finds the fault once the await has yielded, and throws the error in at its next step.
RARE static void reject_await(Machine *machine, Task *task, Waitable *future) {
    if (future == &task->waitable) {
        future->object.flags |= TASK_AWAITED_ITSELF;
        raise_about(machine, CLASS_RUNTIME_ERROR,
                    "Task cannot await on itself: ", value_of(machine, task), "");
    } else {
        size_t start = machine->scratch->len;
        describe_field(machine, "Task ", value_of(machine, task), machine->scratch);
        describe_field(machine, " got Future ", value_of(machine, future), machine->scratch);
        g_string_append(machine->scratch, " attached to a different loop");
        raise_with(machine, CLASS_RUNTIME_ERROR, string_from_scratch(machine, start));
    }
    loop_call_soon(machine, CALLBACK_STEP, task, object_of(machine, machine->exception));
}

Value future_await(Machine *machine, Waitable *future) {
    Task *task = machine->task;
    if (future_is_done(future))
        return future_result(machine, future);
    if (!task)
        machine_refuse(machine, "an await outside any task is not modelled");
    if (future->object.type == TYPE_TASK && future->object.flags & TASK_AWAITED_ITSELF)
        return raise_message(machine, CLASS_RUNTIME_ERROR, "await wasn't used with future");
    if (future == &task->waitable || future->loop != task->waitable.loop) {
        reject_await(machine, task, future);
    } else {
        future_add_callback(machine, future, CALLBACK_WAKE, task);
        task->awaited = ref_of(machine, future);
    }
    return SUSPENDED;
}

Value future_await_value(Machine *machine, Value future) {
    return future_await(machine, object_of(machine, future));
}

APART void future_leave_behind(Machine *machine, Waitable *future, Value why) {
    if (future->object.type == TYPE_ASYNCIO_GATHERING) {
        uint32_t count = 0;
        const Ref *children = gather_children(future, &count);
        machine_nest(machine);
        for (uint32_t i = 0; i < count; i++)
            if (!future_is_cancelled(heap_at(machine, children[i])))
                future_leave_behind(machine, heap_at(machine, children[i]), why);
        machine->nesting--;
    } else if (future->object.type == TYPE_TASK && future->result != why &&
               (!future_is_done(future) || is_cancellation(machine, why))) {
        task_leave_behind(machine, (Task *)future, future->result,
                          future->object.state > FUTURE_RETURNED, why);
    }
}

bool asyncio_takes_for_coroutine(const Machine *machine, Value value) {
    return is_coroutine(machine, value) ||
           (behaves(machine, GENERATORS_ARE_COROUTINES) && generator_frame(machine, value));
}

RARE Value coroutine_for(Machine *machine, Value awaitable) {
    if (asyncio_takes_for_coroutine(machine, awaitable))
        return awaitable;
    if (builtin_is_awaitable(machine, &awaitable, 1) == VALUE_FALSE)
        return raise_message(machine, CLASS_TYPE_ERROR,
                             "An asyncio.Future, a coroutine or an awaitable is required");
    return coroutine_awaiting(machine, awaitable);
}

static Waitable *task_for(Machine *machine, Value awaitable) {
    if (!is_coroutine(machine, awaitable))
        awaitable = coroutine_for(machine, awaitable);
    Value task = awaitable == RAISED ? RAISED : task_create(machine, awaitable, &(TaskOptions){0});
    if (task == RAISED)
        return NULL;
    Waitable *future = future_in(machine, task);
    ((Task *)future)->implicit = true;
    return future;
}

APART Waitable *future_on_loop(Machine *machine, Value awaitable, Loop *loop) {
    if (holds_future(machine, awaitable)) {
        Waitable *future = future_in(machine, awaitable);
        if (future_loop(machine, future) == loop)
            return future;
        raise_message(machine, CLASS_VALUE_ERROR,
                      "The future belongs to a different loop than the one specified as the loop "
                      "argument");
        return NULL;
    }
    Loop *outer = loop_select(machine, loop);
    Waitable *task = task_for(machine, awaitable);
    loop_resume(machine, outer);
    return task;
}

Waitable *future_from(Machine *machine, Value awaitable) {
    if (holds_future(machine, awaitable))
        return future_in(machine, awaitable);
    if (G_LIKELY(loop_is_running(machine)))
        return task_for(machine, awaitable);
    Value coroutine = coroutine_for(machine, awaitable);
    Loop *loop = coroutine == RAISED ? NULL : loop_given(machine, NONE);
    return loop ? future_on_loop(machine, coroutine, loop) : NULL;
}

NATIVE(asyncio_ensure_future) {
    Waitable *future = is_absent(args[1]) || is_unknown(args[1])
                           ? future_from(machine, args[0])
                           : future_on_loop(machine, args[0], loop_given(machine, args[1]));
    if (future && future->object.type == TYPE_TASK)
        ((Task *)future)->implicit = false;
    return future ? future_value(machine, future) : RAISED;
}

NATIVE(asyncio_is_future) {
    if (is_unknown(args[0]))
        return unknown_answer(machine, args[0], OPERATOR_IS,
                              VALUE_OF(TYPE_BUILTIN, BUILTIN_FUTURE));
    return boolean_value(holds_future(machine, args[0]) ||
                         special_find(machine, args[0], "_asyncio_future_blocking") != UNBOUND);
}
