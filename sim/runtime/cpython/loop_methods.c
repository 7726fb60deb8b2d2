// The loop as a program sees it.
#include "runtime/cpython/future.h"
#include "runtime/cpython/handle.h"
#include "vm/objects/classes/class.h"

static Loop *self_of(const Machine *machine, const Value *args) {
    return object_of(machine, args[0]);
}

// Debug mode finds a wrong callback as it is given.
static Value check_callback(Machine *machine, Value callback, const char *method) {
    if (is_unknown(callback))
        return NONE;
    if (is_coroutine(machine, callback) ||
        (is_function(callback) &&
         builtin_is_coroutine_function(machine, &callback, 1) == VALUE_TRUE))
        return raise_message(machine, CLASS_TYPE_ERROR, "coroutines cannot be used with %s()",
                             method);
    if (builtin_callable(machine, &callback, 1) == VALUE_FALSE)
        return raise_unworded(machine, CLASS_TYPE_ERROR, "a callable object was expected by %s()",
                              method);
    return NONE;
}

// The arguments of call_soon and its kin. The time and the callback may come by keyword.
typedef struct Scheduling {
    Value time;
    Value callback;
    const Value *rest;
    uint32_t rest_count;
    Value context;
} Scheduling;

// After the receiver come the positional ones, then the time if `is_timed`, callback and context.
static Scheduling scheduling_from(const Value *args, uint32_t count, bool is_timed) {
    Scheduling call = {
        .rest = args + 1, .rest_count = count - 3 - is_timed, .context = args[count - 1]};
    Value *const fields[] = {&call.time, &call.callback};
    for (uint32_t i = !is_timed; i < G_N_ELEMENTS(fields); i++) {
        *fields[i] = call.rest_count ? *call.rest++ : args[count - 3 + i];
        call.rest_count -= call.rest_count > 0;
    }
    return call;
}

// NULL if it raised.
static Handle *handle_for(Machine *machine, const Loop *loop, const Scheduling *call, TypeId type) {
    bool is_timed = type == TYPE_ASYNCIO_TIMER_HANDLE;
    if (call->callback == UNBOUND || (is_timed && call->time == UNBOUND)) {
        raise_unworded(machine, CLASS_TYPE_ERROR, "missing a required argument");
        return NULL;
    }
    if (loop_require_open(machine, loop) == RAISED ||
        (loop->debug &&
         check_callback(machine, call->callback, is_timed ? "call_at" : "call_soon") == RAISED))
        return NULL;
    event_emit(machine,
               (Event){.kind = EVENT_SCHEDULED, .task = machine->task, .subject = call->callback});
    return handle_new(machine, type, loop, call->callback,
                      sequence_new(machine, TYPE_TUPLE, call->rest, call->rest_count),
                      call->context);
}

static NATIVE(call_soon) {
    Scheduling call = scheduling_from(args, count, false);
    Handle *handle = handle_for(machine, self_of(machine, args), &call, TYPE_ASYNCIO_HANDLE);
    if (!handle || (!machine->task && loop_is_running(machine) && polling_count(machine) == RAISED))
        return RAISED;
    handle->timed.object.flags |= TIMER_DUE;
    loop_push(machine, self_of(machine, args), CALLBACK_TIMER, handle, NULL);
    return value_of(machine, handle);
}

static Value start_at(Machine *machine, void *handle, Value reading) {
    Instant deadline = 0;
    if (clock_instant_at(machine, reading, &deadline) == RAISED)
        return RAISED;
    timer_start(machine, handle, deadline);
    return NONE;
}

static Value call_timed(Machine *machine, const Value *args, uint32_t count, bool is_relative) {
    Scheduling call = scheduling_from(args, count, true);
    Handle *handle = handle_for(machine, self_of(machine, args), &call, TYPE_ASYNCIO_TIMER_HANDLE);
    if (!handle)
        return RAISED;
    if (call.time == NONE)
        return raise_worded(machine, CLASS_TYPE_ERROR, SINCE_3_11,
                            is_relative ? "delay must not be None" : "when cannot be None");
    Loop *outer = loop_select(machine, self_of(machine, args));
    Value outcome = (is_relative ? loop_call_later : start_at)(machine, handle, call.time);
    loop_resume(machine, outer);
    if (outcome == RAISED)
        return RAISED;
    if (program_uses(machine, USES_DEADLINES))
        handle->when = is_relative ? clock_reading_after(machine, call.time) : call.time;
    return value_of(machine, handle);
}

static NATIVE(call_later) {
    return call_timed(machine, args, count, true);
}

static NATIVE(call_at) {
    return call_timed(machine, args, count, false);
}

static NATIVE(loop_time) {
    return clock_read(machine, SECOND_NS);
}

static NATIVE(set_task_factory) {
    if (args[1] != NONE && builtin_callable(machine, &args[1], 1) == VALUE_FALSE)
        return raise_message(machine, CLASS_TYPE_ERROR, "task factory must be a callable or None");
    // Unknown code that makes tasks is taken to make ordinary ones.
    self_of(machine, args)->task_factory =
        args[1] == NONE || is_unknown(args[1]) ? UNBOUND : args[1];
    return NONE;
}

static NATIVE(get_task_factory) {
    return or_none(self_of(machine, args)->task_factory);
}

static NATIVE(get_exception_handler) {
    return or_none(self_of(machine, args)->exception_handler);
}

static NATIVE(stop) {
    self_of(machine, args)->stopping = true;
    return NONE;
}

static NATIVE(is_running) {
    return boolean_value(self_of(machine, args)->object.state > PHASE_OPEN);
}

static NATIVE(is_closed) {
    return boolean_value(self_of(machine, args)->object.state == PHASE_CLOSED);
}

static NATIVE(is_stopping) {
    return boolean_value(self_of(machine, args)->stopping);
}

static NATIVE(check_closed) {
    return loop_require_open(machine, self_of(machine, args));
}

static NATIVE(get_debug) {
    return boolean_value(self_of(machine, args)->debug);
}

static NATIVE(set_debug) {
    Value truth = is_unknown(args[1]) ? VALUE_FALSE : truth_of(machine, args[1]);
    self_of(machine, args)->debug = truth == VALUE_TRUE;
    return truth == RAISED ? RAISED : NONE;
}

static NATIVE(slow_callback_duration) {
    const double usual_seconds = 0.1;
    Value given = self_of(machine, args)->slow_callback_duration;
    return given == UNBOUND ? float_new(machine, usual_seconds) : given;
}

static Value set_attribute(Machine *machine, Value self, Symbol name, Value value) {
    if (!string_is(machine, symbol_value(name), "slow_callback_duration"))
        return DECLINED;
    self_of(machine, &self)->slow_callback_duration = value;
    return NONE;
}

static Value describe(Machine *machine, Value self, GString *out) {
    const Loop *loop = object_of(machine, self);
    g_string_append_printf(out, "<_UnixSelectorEventLoop running=%s closed=%s debug=%s>",
                           loop->object.state > PHASE_OPEN ? "True" : "False",
                           loop->object.state == PHASE_CLOSED ? "True" : "False",
                           loop->debug ? "True" : "False");
    return NONE;
}

// The methods that reach outside the loop. Their models are in stdlib/.
// clang-format off
#define OUTWARD_METHODS(X) \
    X(add_reader) X(remove_reader) X(add_writer) X(remove_writer) \
    X(add_signal_handler) X(remove_signal_handler) \
    X(run_in_executor) X(set_default_executor) X(getaddrinfo) X(getnameinfo) \
    X(create_connection) X(create_unix_connection) X(create_server) X(create_unix_server) \
    X(create_datagram_endpoint) X(connect_accepted_socket) X(start_tls) X(sendfile) \
    X(connect_read_pipe) X(connect_write_pipe) X(subprocess_exec) X(subprocess_shell) \
    X(sock_accept) X(sock_connect) X(sock_recv) X(sock_recv_into) X(sock_sendall) X(sock_sendfile)
#define OUTWARD_METHODS_SINCE_3_11(X) X(sock_recvfrom) X(sock_recvfrom_into) X(sock_sendto)
// clang-format on

static Value outward_method(Machine *machine, Value self, const char *name) {
    Value function = loop_extension(machine, name);
    return function == UNBOUND ? unknown_member(machine, self, "loop", string_named(machine, name))
                               : bound_method_new(machine, function, self);
}

#define X(name)                                                                                    \
    static NATIVE(outward_##name) {                                                                \
        return outward_method(machine, args[0], #name);                                            \
    }
OUTWARD_METHODS(X)
OUTWARD_METHODS_SINCE_3_11(X)
#undef X

#define ROW(name) {#name, outward_##name, NULL, ON_CPYTHON},
#define ROW_SINCE_3_11(name) {#name, outward_##name, NULL, SINCE_3_11},

static const Method loop_methods[] = {
    {"call_soon", call_soon, "* callback= context=", ON_CPYTHON},
    {"call_soon_threadsafe", call_soon, "* callback= context=", ON_CPYTHON},
    {"call_later", call_later, "* delay= callback= context=", ON_CPYTHON},
    {"call_at", call_at, "* when= callback= context=", ON_CPYTHON},
    {"time", loop_time, "", ON_CPYTHON},
    {"create_task", loop_create_task, CREATE_TASK_SIGNATURE, ON_CPYTHON},
    {"create_future", asyncio_future, "", ON_CPYTHON},
    {"set_task_factory", set_task_factory, "factory", ON_CPYTHON},
    {"get_task_factory", get_task_factory, "", ON_CPYTHON},
    {"set_exception_handler", loop_set_exception_handler, "handler", ON_CPYTHON},
    {"get_exception_handler", get_exception_handler, "", ON_CPYTHON},
    {"call_exception_handler", loop_call_exception_handler, "context", ON_CPYTHON},
    // It writes to the log, which is not modelled.
    {"default_exception_handler", method_none, "context", ON_CPYTHON},
    {"run_until_complete", runner_run_until_complete, "future", ON_CPYTHON},
    {"run_forever", runner_run_forever, "", ON_CPYTHON},
    {"shutdown_asyncgens", runner_shutdown_generators, "", ON_CPYTHON},
    {"shutdown_default_executor", runner_shutdown_executor, "timeout=", SINCE_3_12},
    {"shutdown_default_executor", runner_shutdown_executor, "", ON_CPYTHON},
    {"stop", stop, "", ON_CPYTHON},
    {"close", runner_close, "", ON_CPYTHON},
    {"is_running", is_running, "", ON_CPYTHON},
    {"is_closed", is_closed, "", ON_CPYTHON},
    {"get_debug", get_debug, "", ON_CPYTHON},
    {"set_debug", set_debug, "enabled", ON_CPYTHON},
    {"slow_callback_duration", slow_callback_duration, NULL, ON_CPYTHON},
    {"_check_closed", check_closed, "", ON_CPYTHON},
    {"_closed", is_closed, NULL, ON_CPYTHON},
    {"_debug", get_debug, NULL, ON_CPYTHON},
    {"_stopping", is_stopping, NULL, ON_CPYTHON},
    {"_exception_handler", get_exception_handler, NULL, ON_CPYTHON},
    {"_task_factory", get_task_factory, NULL, ON_CPYTHON},
    OUTWARD_METHODS(ROW) OUTWARD_METHODS_SINCE_3_11(ROW_SINCE_3_11){0},
};

const Type asyncio_loop_type = {
    .id = TYPE_ASYNCIO_LOOP,
    .name = "_UnixSelectorEventLoop",
    .fixed = {.size = sizeof(Loop),
              .refs = FIELD(Loop, ready) | FIELD(Loop, awaited) | FIELD(Loop, timers) |
                      FIELD(Loop, wheel) | FIELD(Loop, shared.current) |
                      FIELD(Loop, shared.context) | FIELD(Loop, shared.unretrieved) |
                      FIELD(Loop, shared.extensions) | FIELD(Loop, shared.blocking),
              .values = FIELD(Loop, outcome) | FIELD(Loop, task_factory) |
                        FIELD(Loop, exception_handler) | FIELD(Loop, slow_callback_duration),
              .trace = FIELD(Loop, shared.tasks_numbered)},
    .methods = loop_methods,
    .set_attribute = set_attribute,
    .describe = describe,
};
