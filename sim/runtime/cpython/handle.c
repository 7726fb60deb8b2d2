#include "runtime/cpython/handle.h"
#include "runtime/cpython/future.h"
#include "vm/core/call.h"

APART Handle *handle_new(Machine *machine, Value function, const Value *arguments, uint32_t count) {
    Handle *handle = heap_new(machine, TYPE_ASYNCIO_HANDLE, sizeof *handle);
    handle->function = function;
    handle->arguments = sequence_new(machine, TYPE_TUPLE, arguments, count);
    return handle;
}

APART Value handle_fire(Machine *machine, void *owner) {
    const Handle *handle = owner;
    if (has_type(handle->function, TYPE_ASYNCIO_TIMEOUT))
        return timeout_fire(machine, object_of(machine, handle->function));
    Ref arguments = sequence_items(machine, handle->arguments);
    return call_value(machine, handle->function, values_in(machine, arguments),
                      vector_length(machine, arguments), UNBOUND);
}

CALLBACK(handle_on_done) {
    Value future = value_of(machine, argument);
    return call_value(machine, ((const Handle *)target)->function, &future, 1, UNBOUND);
}

static NATIVE(cancel_handle) {
    Handle *handle = object_of(machine, args[0]);
    handle->timed.object.state = true;
    loop_cancel_timer(machine, handle);
    return NONE;
}

static NATIVE(handle_cancelled) {
    return boolean_value(((const Object *)object_of(machine, args[0]))->state);
}

const Type asyncio_handle_type = {
    .id = TYPE_ASYNCIO_HANDLE,
    .name = "Handle",
    .fixed = {.size = sizeof(Handle),
              .values = FIELD(Handle, function) | FIELD(Handle, arguments),
              .trace = FIELD(Timed, timer)},
    .methods = (const Method[]){{"cancel", cancel_handle, "", ON_CPYTHON},
                                {"cancelled", handle_cancelled, "", ON_CPYTHON},
                                {0}},
    .unmodelled = "when get_context",
};
