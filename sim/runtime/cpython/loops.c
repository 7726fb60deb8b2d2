// Which loop a call means.
#include "runtime/cpython/loop.h"
#include "vm/core/call.h"
#include "vm/core/frame.h"
#include "vm/objects/classes/class.h"

Loop *loop_new(Machine *machine) {
    Loop *loop = heap_new(machine, TYPE_ASYNCIO_LOOP, sizeof *loop);
    loop->object.state = PHASE_OPEN;
    return loop;
}

APART Loop *loop_select(Machine *machine, Loop *loop) {
    Loop *outer = loop_of(machine);
    if (outer == loop)
        return outer;
    State *state = &machine->state;
    loop->shared = outer->shared;
    memset(&outer->shared, 0, sizeof outer->shared);
    outer->timers = state->timers;
    outer->wheel = state->wheel;
    state->timers = loop->timers;
    state->wheel = loop->wheel;
    loop->timers = loop->wheel = 0;
    state->scheduler = ref_of(machine, loop);
    return outer;
}

void loop_resume(Machine *machine, Loop *outer) {
    if (outer->object.state > PHASE_OPEN && outer != loop_of(machine))
        loop_select(machine, outer);
}

// A thread has no loop. The models that it calls stand for the loop's side too.
static bool is_in_users_thread(const Machine *machine) {
    const Frame *frame = machine->is_in_thread ? frame_around(machine, machine->running) : NULL;
    return frame && !machine->program->functions[frame_function(machine, frame)].is_model;
}

Value loop_require_running(Machine *machine) {
    if (loop_is_running(machine) && !is_in_users_thread(machine))
        return NONE;
    return raise_message(machine, CLASS_RUNTIME_ERROR, "no running event loop");
}

void refuse_loop_in_thread(Machine *machine) {
    if (machine->is_in_thread)
        machine_refuse(machine, "running a loop in another thread is not modelled");
}

Value loop_require_open(Machine *machine, const Loop *loop) {
    if (loop->object.state != PHASE_CLOSED)
        return NONE;
    return raise_message(machine, CLASS_RUNTIME_ERROR, "Event loop is closed");
}

static Loop *current_loop(Machine *machine) {
    Shared *shared = &loop_of(machine)->shared;
    if (!shared->current_was_set && !behaves(machine, GET_EVENT_LOOP_MAKES_NO_LOOP)) {
        shared->current = ref_of(machine, loop_new(machine));
        shared->current_was_set = true;
    }
    if (!shared->current)
        raise_message(machine, CLASS_RUNTIME_ERROR,
                      "There is no current event loop in thread 'MainThread'.");
    return heap_at_or_null(machine, shared->current);
}

Loop *loop_given(Machine *machine, Value given) {
    if (has_type(given, TYPE_ASYNCIO_LOOP))
        return object_of(machine, given);
    if (!is_absent(given) && !is_unknown(given))
        machine_refuse(machine, "a %s as a loop is not modelled", type_name_of(machine, given));
    if (is_absent(given) && is_in_users_thread(machine)) {
        raise_unworded(machine, CLASS_RUNTIME_ERROR,
                       "There is no current event loop in this thread.");
        return NULL;
    }
    if (loop_is_running(machine))
        return loop_of(machine);
    // One that unknown code made, such as uvloop's, is taken to behave as asyncio's does.
    return is_unknown(given) && !loop_of(machine)->shared.current ? loop_new(machine)
                                                                  : current_loop(machine);
}

NATIVE(asyncio_get_running_loop) {
    return loop_require_running(machine) == RAISED ? RAISED : value_of(machine, loop_of(machine));
}

NATIVE(asyncio_running_loop_or_none) {
    return loop_is_running(machine) && !is_in_users_thread(machine)
               ? value_of(machine, loop_of(machine))
               : NONE;
}

NATIVE(asyncio_new_event_loop) {
    return value_of(machine, loop_new(machine));
}

NATIVE(asyncio_get_event_loop) {
    const Loop *loop = loop_given(machine, NONE);
    return loop ? value_of(machine, loop) : RAISED;
}

NATIVE(asyncio_set_event_loop) {
    refuse_loop_in_thread(machine);
    Shared *shared = &loop_of(machine)->shared;
    if (args[0] != NONE && !has_type(args[0], TYPE_ASYNCIO_LOOP) && !is_unknown(args[0]) &&
        !has_type(args[0], TYPE_INSTANCE))
        return machine_is_on(machine, SINCE_3_11)
                   ? raise_message(
                         machine, CLASS_TYPE_ERROR,
                         "loop must be an instance of AbstractEventLoop or None, not '%s'",
                         type_name_of(machine, args[0]))
                   : raise_class(machine, CLASS_ASSERTION_ERROR);
    shared->current = args[0] == NONE ? 0 : ref_of(machine, loop_given(machine, args[0]));
    shared->current_was_set = true;
    return NONE;
}

NATIVE(asyncio_extend_loop) {
    Shared *shared = &loop_of(machine)->shared;
    if (!shared->extensions)
        shared->extensions = payload_of(dict_new(machine));
    return item_set(machine, value_at(machine, shared->extensions), args[0], args[1]);
}

Value loop_extension(Machine *machine, const char *name) {
    Ref extensions = loop_of(machine)->shared.extensions;
    return extensions
               ? dict_get(machine, value_at(machine, extensions), string_named(machine, name))
               : UNBOUND;
}

Value keyword_since(Machine *machine, Value argument, RuntimeSet versions, const char *name) {
    if (argument == UNBOUND || machine_is_on(machine, versions))
        return NONE;
    return raise_unworded(machine, CLASS_TYPE_ERROR, "got an unexpected keyword argument '%s'",
                          name);
}

RARE Value call_by_name(Machine *machine, Value self, const char *name, const Value *args,
                        uint32_t count) {
    Value native = native_of(machine, self);
    bool is_overridden = native != self && override_of(machine, self, name) != UNBOUND;
    for (const Method *row = machine_type(machine, native)->methods;
         !is_overridden && row && row->name; row++) {
        if (strcmp(row->name, name) == 0 && machine_is_on(machine, row->runtimes)) {
            Signature signature = signature_parse(row->signature);
            return native_call(machine, row->function, &signature, name,
                               &(Arguments){native, args, count, UNBOUND});
        }
    }
    return method_call_named(machine, self, name, args, count);
}
