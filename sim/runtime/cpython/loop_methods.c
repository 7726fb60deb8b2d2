// The loop as a program sees it.
#include "runtime/cpython/future.h"
#include "runtime/cpython/handle.h"

NATIVE(asyncio_get_running_loop) {
    return loop_require_running(machine) == RAISED ? RAISED : value_of(machine, loop_of(machine));
}

NATIVE(asyncio_new_event_loop) {
    Loop *loop = loop_of(machine);
    if (loop->was_made)
        machine_refuse(machine, "a second loop is not modelled");
    loop->was_made = true;
    loop->object.state = PHASE_OPEN;
    return value_of(machine, loop);
}

NATIVE(asyncio_set_event_loop) {
    loop_of(machine)->is_current = args[0] != NONE;
    return NONE;
}

NATIVE(asyncio_get_event_loop) {
    Loop *loop = loop_of(machine);
    if (loop_is_running(machine) || loop->is_current)
        return value_of(machine, loop);
    if (behaves(machine, GET_EVENT_LOOP_MAKES_NO_LOOP) || loop->was_run)
        return raise_message(machine, CLASS_RUNTIME_ERROR,
                             "There is no current event loop in thread 'MainThread'.");
    loop->is_current = true;
    return asyncio_new_event_loop(machine, NULL, 0);
}

// The function is args[first], and the rest are its arguments. NULL if it raised.
static Handle *handle_for(Machine *machine, const Value *args, uint32_t count, uint32_t first) {
    if (count > first)
        return handle_new(machine, args[first], args + first + 1, count - first - 1);
    raise_unworded(machine, CLASS_TYPE_ERROR, "missing a required argument: 'callback'");
    return NULL;
}

static NATIVE(call_soon) {
    Handle *handle = handle_for(machine, args, count, 1);
    if (!handle)
        return RAISED;
    loop_make_due(machine, handle);
    return value_of(machine, handle);
}

static NATIVE(call_later) {
    Handle *handle = handle_for(machine, args, count, 2);
    return handle && loop_call_later(machine, handle, args[1]) != RAISED ? value_of(machine, handle)
                                                                         : RAISED;
}

static NATIVE(call_at) {
    Handle *handle = handle_for(machine, args, count, 2);
    Instant deadline = 0;
    if (!handle || clock_instant_at(machine, args[1], &deadline) == RAISED)
        return RAISED;
    timer_start(machine, handle, deadline);
    return value_of(machine, handle);
}

static NATIVE(loop_time) {
    return clock_read(machine, SECOND_NS);
}

static NATIVE(create_task) {
    return task_create(machine, args[1], args[2], args[3]);
}

static NATIVE(set_task_factory) {
    if (args[1] != NONE && args[1] != VALUE_OF(TYPE_BUILTIN, BUILTIN_EAGER_TASK_FACTORY))
        machine_refuse(machine, "of task factories, only asyncio.eager_task_factory is modelled");
    loop_of(machine)->starts_tasks_eagerly = args[1] != NONE;
    return NONE;
}

static NATIVE(is_running) {
    return boolean_value(loop_is_running(machine));
}

static NATIVE(is_closed) {
    return boolean_value(loop_of(machine)->object.state == PHASE_CLOSED);
}

static NATIVE(get_debug) {
    return VALUE_FALSE;
}

static const Method loop_methods[] = {
    {"call_soon", call_soon, "*", ON_CPYTHON},
    {"call_soon_threadsafe", call_soon, "*", ON_CPYTHON},
    {"call_later", call_later, "*", ON_CPYTHON},
    {"call_at", call_at, "*", ON_CPYTHON},
    {"time", loop_time, "", ON_CPYTHON},
    {"create_task", create_task, "coro ; name= eager_start=", ON_CPYTHON},
    {"create_future", asyncio_future, "", ON_CPYTHON},
    {"set_task_factory", set_task_factory, "factory", ON_CPYTHON},
    {"run_until_complete", runner_run_until_complete, "future", ON_CPYTHON},
    {"run_forever", runner_run_forever, "", ON_CPYTHON},
    {"stop", runner_stop, "", ON_CPYTHON},
    {"close", runner_close, "", ON_CPYTHON},
    {"is_running", is_running, "", ON_CPYTHON},
    {"is_closed", is_closed, "", ON_CPYTHON},
    {"get_debug", get_debug, "", ON_CPYTHON},
    {0},
};

const Type asyncio_loop_type = {
    .id = TYPE_ASYNCIO_LOOP,
    .name = "EventLoop",
    .fixed = {.size = sizeof(Loop),
              .refs = FIELD(Loop, ready) | FIELD(Loop, awaited) | FIELD(Loop, unnumbered),
              .values = FIELD(Loop, outcome),
              .trace = FIELD(Loop, unnumbered)},
    .methods = loop_methods,
    .unmodelled =
        "add_reader add_signal_handler add_writer call_exception_handler "
        "connect_accepted_socket connect_read_pipe connect_write_pipe create_connection "
        "create_datagram_endpoint create_server create_unix_connection create_unix_server "
        "default_exception_handler get_exception_handler get_task_factory getaddrinfo getnameinfo "
        "remove_reader remove_signal_handler remove_writer run_in_executor "
        "sendfile set_debug set_default_executor set_exception_handler "
        "shutdown_asyncgens shutdown_default_executor slow_callback_duration sock_accept "
        "sock_connect sock_recv sock_recv_into sock_recvfrom sock_recvfrom_into sock_sendall "
        "sock_sendfile sock_sendto start_tls subprocess_exec subprocess_shell",
};
