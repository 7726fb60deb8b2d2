#include "runtime/cpython/handle.h"
#include "runtime/cpython/context.h"
#include "runtime/cpython/describe.h"
#include "vm/objects/classes/class.h"

APART Handle *handle_new(Machine *machine, TypeId type, const Loop *loop, Value function,
                         Value arguments, Value context) {
    Handle *handle = heap_new(machine, type, sizeof *handle);
    handle->function = function;
    handle->arguments = arguments;
    handle->loop = ref_of(machine, loop);
    handle->context = context_given(machine, context);
    return handle;
}

static Value construct(Machine *machine, TypeId type, const Value *args, Value when) {
    const Loop *loop = loop_given(machine, args[2]);
    Value arguments = loop ? sequence_from(machine, TYPE_TUPLE, args[1]) : RAISED;
    if (arguments == RAISED)
        return RAISED;
    Handle *handle = handle_new(machine, type, loop, args[0], arguments, args[3]);
    handle->when = when;
    return value_of(machine, handle);
}

NATIVE(asyncio_handle) {
    return construct(machine, TYPE_ASYNCIO_HANDLE, args, UNBOUND);
}

NATIVE(asyncio_timer_handle) {
    return construct(machine, TYPE_ASYNCIO_TIMER_HANDLE, args + 1, args[0]);
}

RARE static Value report_error(Machine *machine, Handle *handle, Value function, Value arguments) {
    Loop *loop = heap_at(machine, handle->loop);
    Value error = machine->exception;
    event_emit(machine, (Event){.kind = EVENT_CALLBACK_FAILED, .subject = error});
    if (loop->exception_handler == UNBOUND || ends_the_loop(machine, error))
        return RAISED;
    size_t start = machine->scratch->len;
    g_string_append(machine->scratch, "Exception in callback ");
    describe_call(machine, function, arguments, machine->scratch);
    return loop_report(machine, loop, string_from_scratch(machine, start), error, "handle",
                       value_of(machine, handle));
}

static Value run(Machine *machine, Handle *handle, Value arguments) {
    Value function = handle->function;
    Value outcome =
        context_call(machine, &handle->context, function, sequence_values(machine, arguments),
                     sequence_count(machine, arguments), UNBOUND);
    return outcome == RAISED ? report_error(machine, handle, function, arguments) : NONE;
}

APART Value handle_fire(Machine *machine, void *owner) {
    Handle *handle = owner;
    if (has_type(handle->function, TYPE_ASYNCIO_TIMEOUT))
        return timeout_fire(machine, object_of(machine, handle->function));
    return run(machine, handle, handle->arguments);
}

CALLBACK(handle_on_done) {
    return run(machine, target,
               sequence_new(machine, TYPE_TUPLE, &(Value){future_value(machine, argument)}, 1));
}

static Handle *self_of(const Machine *machine, const Value *args) {
    return object_of(machine, args[0]);
}

static NATIVE(cancel_handle) {
    Handle *handle = self_of(machine, args);
    handle->timed.object.state = true;
    handle->function = handle->arguments = NONE;
    Loop *outer = loop_select(machine, heap_at(machine, handle->loop));
    loop_cancel_timer(machine, handle);
    loop_resume(machine, outer);
    return NONE;
}

static NATIVE(is_cancelled) {
    return boolean_value(self_of(machine, args)->timed.object.state);
}

static NATIVE(is_scheduled) {
    return boolean_value(self_of(machine, args)->timed.timer);
}

static NATIVE(get_context) {
    return context_in(machine, &self_of(machine, args)->context);
}

static NATIVE(when) {
    return self_of(machine, args)->when;
}

static NATIVE(callback) {
    return self_of(machine, args)->function;
}

static NATIVE(arguments) {
    return self_of(machine, args)->arguments;
}

static NATIVE(get_loop) {
    return value_at(machine, self_of(machine, args)->loop);
}

static NATIVE(run_now) {
    Handle *handle = self_of(machine, args);
    if (handle->timed.object.state)
        return NONE;
    return handle_fire(machine, handle) == RAISED && ends_the_loop(machine, machine->exception)
               ? RAISED
               : NONE;
}

static Value describe(Machine *machine, Value self, GString *out) {
    const Handle *handle = object_of(machine, self);
    bool cancelled = handle->timed.object.state;
    g_string_append_printf(out, "<%s%s", type_name_of(machine, self),
                           cancelled ? " cancelled" : "");
    if (has_type(self, TYPE_ASYNCIO_TIMER_HANDLE))
        describe_field(machine, " when=", handle->when, out);
    if (!cancelled)
        describe_call(machine, handle->function, handle->arguments, g_string_append_c(out, ' '));
    g_string_append_c(out, '>');
    return NONE;
}

static Value compare_deadlines(Machine *machine, Operator op, Value left, Value right) {
    if (!is_comparison(op) || is_equality(op) || !has_type(left, TYPE_ASYNCIO_TIMER_HANDLE) ||
        !has_type(right, TYPE_ASYNCIO_TIMER_HANDLE))
        return DECLINED;
    if (when(machine, &left, 1) == UNBOUND)
        return unmodelled(machine,
                          "the order of timer handles is not modelled; compare their when()");
    return operator_apply(machine, op, when(machine, &left, 1), when(machine, &right, 1));
}

// A plain Handle has those from the fourth on.
static const Method timer_handle_methods[] = {
    {"when", when, "", ON_CPYTHON},
    {"_when", when, NULL, ON_CPYTHON},
    {"_scheduled", is_scheduled, NULL, ON_CPYTHON},
    {"cancel", cancel_handle, "", ON_CPYTHON},
    {"cancelled", is_cancelled, "", ON_CPYTHON},
    {"get_context", get_context, "", SINCE_3_12},
    {"_context", get_context, NULL, ON_CPYTHON},
    {"_cancelled", is_cancelled, NULL, ON_CPYTHON},
    {"_callback", callback, NULL, ON_CPYTHON},
    {"_args", arguments, NULL, ON_CPYTHON},
    {"_loop", get_loop, NULL, ON_CPYTHON},
    {"_run", run_now, "", ON_CPYTHON},
    {0},
};

#define HANDLE_TYPE(type_id, class_name, rows)                                                     \
    {                                                                                              \
        .id = (type_id), .name = (class_name), .methods = (rows), .operate = compare_deadlines,    \
        .describe = describe, .fixed = {                                                           \
            .size = sizeof(Handle),                                                                \
            .refs = FIELD(Handle, loop) | FIELD(Handle, context),                                  \
            .values = FIELD(Handle, function) | FIELD(Handle, arguments) | FIELD(Handle, when),    \
            .trace = FIELD(Timed, timer)                                                           \
        }                                                                                          \
    }

const Type asyncio_handle_type =
    HANDLE_TYPE(TYPE_ASYNCIO_HANDLE, "Handle", timer_handle_methods + 3);
const Type asyncio_timer_handle_type =
    HANDLE_TYPE(TYPE_ASYNCIO_TIMER_HANDLE, "TimerHandle", timer_handle_methods);
