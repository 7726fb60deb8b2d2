// What a program can do with a future.
#include "runtime/cpython/context.h"
#include "runtime/cpython/describe.h"
#include "runtime/cpython/handle.h"
#include "vm/core/call.h"
#include "vm/objects/classes/class.h"

// Also loop.create_future(), whose receiver is the loop.
NATIVE(asyncio_future) {
    const Loop *loop = loop_given(machine, args[0]);
    if (!loop)
        return RAISED;
    Waitable *future = future_new(machine);
    future->loop = ref_of(machine, loop);
    return value_of(machine, future);
}

static Waitable *self_of(const Machine *machine, const Value *args) {
    return object_of(machine, args[0]);
}

// Something that has scheduled callbacks fails if the future's loop can take none.
static Value unless_closed(Machine *machine, const Waitable *future, bool scheduled,
                           Value outcome) {
    return scheduled && loop_require_open(machine, future_loop(machine, future)) == RAISED
               ? RAISED
               : outcome;
}

NATIVE(future_method_cancel) {
    Waitable *future = object_of(machine, args[0]);
    Cancel *cancel = cancel_by_call(machine, args[1]);
    if (!has_type(args[0], TYPE_TASK) && !future_is_done(future))
        cancel->requested = event_emit(machine, (Event){.kind = EVENT_FUTURE_CANCELLED,
                                                        .task = machine->task,
                                                        .site = cancel->site,
                                                        .cause = cancel->requested});
    bool wakes = has_type(args[0], TYPE_TASK)
                     ? ((const Task *)future)->awaited || future->object.flags & TASK_SLEEPING
                     : future->waiter;
    return unless_closed(machine, future, wakes, future_cancel_natively(machine, future, cancel));
}

void future_adopt(Machine *machine, Value self, Value instance) {
    Waitable *future = object_of(machine, self);
    if (override_of(machine, instance, "add_done_callback") != UNBOUND)
        machine_refuse(machine, "a future with its own add_done_callback is not modelled");
    future->object.flags |= FUTURE_SUBCLASSED;
    *(has_type(self, TYPE_TASK) ? &task_extra(machine, (CPythonTask *)future)->instance
                                : &future->cancel) = payload_of(instance);
}

RARE Value future_cancel_by_override(Machine *machine, const Waitable *future,
                                     const Cancel *cancel) {
    Value method = override_of(machine, future_value(machine, future), "cancel");
    if (method == UNBOUND)
        return DECLINED;
    // A task or a gather that passes a cancel on always gives its message.
    Value keywords = dict_new(machine);
    if (cancel->target)
        item_set(machine, keywords, string_named(machine, "msg"),
                 cancel->message ? sequence_values(machine, value_at(machine, cancel->message))[0]
                                 : NONE);
    Value accepted = call_value(machine, method, NULL, 0, keywords);
    return accepted == RAISED ? RAISED : truth_of(machine, accepted);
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
    Waitable *future = self_of(machine, args);
    future_add_callback(machine, future, CALLBACK_USER,
                        handle_new(machine, TYPE_ASYNCIO_HANDLE, future_loop(machine, future),
                                   args[1], UNBOUND, args[2]));
    return unless_closed(machine, future, future_is_done(future), NONE);
}

NATIVE(future_method_remove_done_callback) {
    Waitable *future = object_of(machine, args[0]);
    int64_t removed = 0;
    for (uint32_t place = future_callback_count(machine, future); place-- > 0;) {
        Callback callback = future_callback_at(machine, future, place);
        const Handle *handle = heap_at(machine, callback.target);
        if (callback.kind == CALLBACK_USER &&
            operator_apply(machine, OPERATOR_EQUAL, handle->function, args[1]) == VALUE_TRUE) {
            future_remove_callback(machine, future, CALLBACK_USER, handle);
            removed++;
        }
    }
    return integer_value(removed);
}

NATIVE(future_method_get_loop) {
    return value_at(machine, self_of(machine, args)->loop);
}

NATIVE(future_method_make_cancelled_error) {
    return future_cancelled_error(machine, self_of(machine, args));
}

NATIVE(future_property_loop) {
    return future_method_get_loop(machine, args, count);
}

NATIVE(future_property_state) {
    const Waitable *future = self_of(machine, args);
    return string_named(machine, future_is_cancelled(future) ? "CANCELLED"
                                 : future_is_done(future)    ? "FINISHED"
                                                             : "PENDING");
}

NATIVE(future_property_result) {
    const Waitable *future = self_of(machine, args);
    return future->object.state == FUTURE_RETURNED ? future->result : NONE;
}

NATIVE(future_property_exception) {
    const Waitable *future = self_of(machine, args);
    return future->object.state == FUTURE_RAISED ? future->result : NONE;
}

// Pairs of a callback and its context. One of asyncio's own is unknown.
NATIVE(future_property_callbacks) {
    const Waitable *future = self_of(machine, args);
    Value pairs = future->waiter ? list_new(machine) : NONE;
    for (uint32_t place = 0; place < future_callback_count(machine, future); place++) {
        Callback callback = future_callback_at(machine, future, place);
        Handle *handle = heap_at(machine, callback.target);
        Value pair[2] = {unknown_labelled(machine, "callback"),
                         contextvars_context(machine, NULL, 0)};
        if (callback.kind == CALLBACK_USER) {
            pair[0] = handle->function;
            pair[1] = context_in(machine, &handle->context);
        }
        sequence_push(machine, pairs, sequence_new(machine, TYPE_TUPLE, pair, 2));
    }
    return pairs;
}

NATIVE(future_property_cancel_message) {
    const Waitable *future = self_of(machine, args);
    Ref cancel = has_type(args[0], TYPE_TASK)            ? ((const CPythonTask *)future)->armed
                 : has_type(future->result, TYPE_CANCEL) ? payload_of(future->result)
                                                         : 0;
    Ref message = cancel ? ((const Cancel *)heap_at(machine, cancel))->message : 0;
    return message ? sequence_values(machine, value_at(machine, message))[0] : NONE;
}

NATIVE(future_property_log_traceback) {
    return boolean_value(self_of(machine, args)->object.flags & FUTURE_UNRETRIEVED);
}

NATIVE(future_property_source_traceback) {
    return future_loop(machine, self_of(machine, args))->debug
               ? unknown_labelled(machine, "Future._source_traceback")
               : NONE;
}

NATIVE(future_property_blocking) {
    return boolean_value(loop_of(machine)->shared.blocking == payload_of(args[0]));
}

Value future_set_attribute(Machine *machine, Value self, Symbol name, Value value) {
    const char *text = program_text(machine->program, name);
    if (strcmp(text, "_asyncio_future_blocking") == 0)
        loop_of(machine)->shared.blocking = value == VALUE_TRUE ? payload_of(self) : 0;
    if (strcmp(text, "_log_traceback") == 0)
        future_mark_retrieved(object_of(machine, self));
    return lists_word("_log_traceback _log_destroy_pending _asyncio_future_blocking", text)
               ? NONE
               : DECLINED;
}

// What set_exception() keeps of its argument, or RAISED.
static Value exception_to_keep(Machine *machine, Value given) {
    if (!is_exception(given) && !is_class(given) && !is_unknown(given))
        return raise_message(machine, CLASS_TYPE_ERROR, "invalid exception object");
    Value exception = exception_from(machine, given, UNBOUND);
    if (exception == RAISED || !exception_is_a(machine, exception, CLASS_STOP_ITERATION))
        return exception;
    raise_message(
        machine, machine_is_on(machine, SINCE_3_12) ? CLASS_RUNTIME_ERROR : CLASS_TYPE_ERROR,
        "StopIteration interacts badly with generators and cannot be raised into a Future");
    return machine_is_on(machine, SINCE_3_12)
               ? exception_from(machine, machine->exception, exception)
               : RAISED;
}

static Value settle(Machine *machine, Waitable *future, FutureState state, Value result) {
    if (future_is_cancelled(future))
        event_emit(machine, (Event){.kind = EVENT_RESOLVED_LATE,
                                    .task = machine->task,
                                    .site = machine_site(machine),
                                    .subject = future->result});
    if (future_is_done(future))
        return raise_message(machine, CLASS_INVALID_STATE_ERROR, "invalid state");
    if (future->object.type == TYPE_ASYNCIO_NAP)
        machine_refuse(machine, "settling the future of a task's sleep is not modelled");
    if (state == FUTURE_RAISED)
        TRY(result = exception_to_keep(machine, result));
    bool wakes = future->waiter;
    future_settle(machine, future, state, result);
    return unless_closed(machine, future, wakes, NONE);
}

static NATIVE(set_result) {
    return settle(machine, self_of(machine, args), FUTURE_RETURNED, args[1]);
}

static NATIVE(set_exception) {
    return settle(machine, self_of(machine, args), FUTURE_RAISED, args[1]);
}

const Method future_methods[] = {
    {"set_result", set_result, "/ result", ON_CPYTHON},
    {"set_exception", set_exception, "/ exception", ON_CPYTHON},
    SHARED_FUTURE_METHODS(FUTURE_METHOD_ROW){0},
};

const Type asyncio_future_type = {.id = TYPE_ASYNCIO_FUTURE,
                                  FUTURE_TYPE("Future", future_methods),
                                  .fixed = FUTURE_LAYOUT(Waitable, 0)};
