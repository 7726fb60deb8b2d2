#include "runtime/cpython/future.h"

void future_add_callback(Machine *machine, Waitable *future, CallbackKind kind,
                         const void *target) {
    if (future_is_done(future)) {
        loop_call_soon(machine, kind, target, future);
        return;
    }
    if (future->object.type == TYPE_TASK)
        task_note(machine, EVENT_CHILD_ADOPTED, (Task *)future);
    if (!future->waiter) {
        future->waiter = ref_of(machine, target);
        future->detail = kind;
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
    if (future->waiter == unwanted && future->detail == kind) {
        future->waiter = count ? others->target : 0;
        future->detail = count ? others->kind : 0;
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

void future_settle(Machine *machine, Waitable *future, FutureState state, Value result) {
    future->object.state = (uint8_t)state;
    future->result = result;
    if (!future->waiter)
        return;
    loop_call_soon(machine, future->detail, heap_at(machine, future->waiter), future);
    const Callback *others = vector_items(machine, future->waiters, sizeof(Callback));
    for (uint32_t i = 0; i < vector_length(machine, future->waiters); i++)
        loop_call_soon(machine, others[i].kind, heap_at(machine, others[i].target), future);
    future->waiter = future->waiters = future->detail = 0;
}

CALLBACK(future_on_release) {
    future_release(machine, target, NONE);
    return NONE;
}

APART Value future_cancel(Machine *machine, Waitable *future, Cancel *cancel) {
    if (future->object.type == TYPE_TASK)
        return task_cancel(machine, (CPythonTask *)future, cancel);
    if (future_is_done(future))
        return VALUE_FALSE;
    if (!cancel->target)
        cancel->target = ref_of(machine, future);
    if (future->object.type == TYPE_ASYNCIO_GATHERING)
        return gather_cancel(machine, future, cancel);
    if (future->object.type == TYPE_ASYNCIO_SHIELD)
        shield_note_cancel(machine, future, cancel);
    future_settle(machine, future, FUTURE_CANCELLED, value_of(machine, cancel));
    return VALUE_TRUE;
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

Value future_await(Machine *machine, Waitable *future) {
    Task *task = machine->task;
    if (future_is_done(future))
        return future_result(machine, future);
    if (!task)
        machine_refuse(machine, "an await outside any task is not modelled");
    if (future->object.type == TYPE_TASK && future->object.flags & TASK_AWAITED_ITSELF)
        return raise_message(machine, CLASS_RUNTIME_ERROR, "await wasn't used with future");
    if (future == &task->waitable) {
        future->object.flags |= TASK_AWAITED_ITSELF;
        raise_unworded(machine, CLASS_RUNTIME_ERROR, "Task cannot await on itself");
        loop_call_soon(machine, CALLBACK_STEP, task, object_of(machine, machine->exception));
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

Waitable *future_from(Machine *machine, Value awaitable) {
    if (is_future(awaitable))
        return object_of(machine, awaitable);
    if (!is_coroutine(machine, awaitable)) {
        const Type *type = machine_type(machine, awaitable);
        if (!type->await &&
            (!type->get_attribute || attribute_get(machine, awaitable, SYMBOL_AWAIT) == RAISED)) {
            raise_message(machine, CLASS_TYPE_ERROR,
                          "An asyncio.Future, a coroutine or an awaitable is required");
            return NULL;
        }
        awaitable = coroutine_awaiting(machine, awaitable);
    }
    Value task = task_create(machine, awaitable, UNBOUND, UNBOUND);
    if (task == RAISED)
        return NULL;
    ((Task *)object_of(machine, task))->implicit = true;
    return object_of(machine, task);
}

NATIVE(asyncio_ensure_future) {
    Waitable *future = future_from(machine, args[0]);
    if (future && future->object.type == TYPE_TASK)
        ((Task *)future)->implicit = false;
    return future ? value_of(machine, future) : RAISED;
}
