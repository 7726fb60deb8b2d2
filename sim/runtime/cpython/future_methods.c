// What a program can do with a future.
#include "runtime/cpython/future.h"
#include "runtime/cpython/handle.h"

NATIVE(asyncio_future) {
    if (loop_of(machine)->object.state == PHASE_CLOSED)
        machine_refuse(machine,
                       "a Future that is made outside asyncio.run belongs to another loop");
    return value_of(machine, future_new(machine));
}

NATIVE(future_method_cancel) {
    Waitable *future = object_of(machine, args[0]);
    Cancel *cancel = cancel_by_call(machine, args[1]);
    if (!has_type(args[0], TYPE_TASK) && !future_is_done(future))
        cancel->requested = event_emit(machine, (Event){.kind = EVENT_FUTURE_CANCELLED,
                                                        .task = machine->task,
                                                        .site = cancel->site,
                                                        .cause = cancel->requested});
    return future_cancel(machine, future, cancel);
}

NATIVE(future_method_done) {
    return boolean_value(future_is_done(object_of(machine, args[0])));
}

NATIVE(future_method_cancelled) {
    return boolean_value(future_is_cancelled(object_of(machine, args[0])));
}

NATIVE(future_method_result) {
    return future_result(machine, object_of(machine, args[0]));
}

NATIVE(future_method_exception) {
    Waitable *future = object_of(machine, args[0]);
    if (future->object.state == FUTURE_RETURNED)
        return NONE;
    if (!future_is_done(future))
        return raise_message(machine, CLASS_INVALID_STATE_ERROR, "Exception is not set.");
    return future_is_cancelled(future) ? future_method_result(machine, args, count)
                                       : future_take(machine, future);
}

NATIVE(future_method_add_done_callback) {
    future_add_callback(machine, object_of(machine, args[0]), CALLBACK_USER,
                        handle_new(machine, args[1], NULL, 0));
    return NONE;
}

NATIVE(future_method_remove_done_callback) {
    Waitable *future = object_of(machine, args[0]);
    int64_t removed = 0;
    for (uint32_t place = vector_length(machine, future->waiters) + (future->waiter != 0);
         place-- > 0;) {
        Callback callback = {.kind = future->detail, .target = future->waiter};
        if (place)
            callback = ((const Callback *)vector_items(machine, future->waiters,
                                                       sizeof(Callback)))[place - 1];
        const Handle *handle = heap_at(machine, callback.target);
        if (callback.kind == CALLBACK_USER &&
            operator_apply(machine, OPERATOR_EQUAL, handle->function, args[1]) == VALUE_TRUE) {
            future_remove_callback(machine, future, CALLBACK_USER, handle);
            removed++;
        }
    }
    return integer_value(removed);
}

static Value settle(Machine *machine, Value self, FutureState state, Value result) {
    if (future_is_done(object_of(machine, self)))
        return raise_message(machine, CLASS_INVALID_STATE_ERROR, "invalid state");
    if (state == FUTURE_RAISED) {
        result = exception_from(machine, result, UNBOUND);
        if (result == RAISED)
            return RAISED;
        if (exception_is_a(machine, result, CLASS_STOP_ITERATION))
            machine_refuse(machine, "a StopIteration in a Future is not modelled");
    }
    future_settle(machine, object_of(machine, self), state, result);
    return NONE;
}

static NATIVE(set_result) {
    return settle(machine, args[0], FUTURE_RETURNED, args[1]);
}

static NATIVE(set_exception) {
    return settle(machine, args[0], FUTURE_RAISED, args[1]);
}

const Method future_methods[] = {
    SHARED_FUTURE_METHODS,
    {"set_result", set_result, "result", ON_CPYTHON},
    {"set_exception", set_exception, "exception", ON_CPYTHON},
    {0},
};

const Type asyncio_future_type = {
    .id = TYPE_ASYNCIO_FUTURE, FUTURE_TYPE("Future"), .fixed = FUTURE_LAYOUT(Waitable, 0)};
