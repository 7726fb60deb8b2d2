// Generators, and the context managers that are built on them.
#pragma once

#include "vm/objects/classes/class.h"

// Plain or asynchronous. `object.state` is 1 while it is watched, and `object.flags` if a context
// manager holds it.
typedef struct Generator {
    Object object;
    Ref frame;
} Generator;

#define GENERATOR_LAYOUT                                                                           \
    { .size = sizeof(Generator), .refs = FIELD(Generator, frame) }

static inline Frame *frame_inside(const Machine *machine, Value generator) {
    return heap_at(machine, ((const Generator *)object_of(machine, generator))->frame);
}

static inline CoroutineState generator_state(const Machine *machine, Value generator) {
    return frame_inside(machine, generator)->coroutine.object.state;
}

// Whether an await has yet to give its outcome.
static inline bool is_pending(Value outcome) {
    return outcome == SUSPENDED || outcome == ENTERED;
}

// Sends a value or RAISED. Gives what is yielded or returned, which the state tells apart.
Value generator_send(Machine *machine, Value generator, Value sent);
Value generator_close(Machine *machine, Value generator);
// Keeps track of whether it must be closed once it is let go.
void generator_watch(Machine *machine, Value generator);
// The exception that throw(value) or throw(type, value, traceback) stands for.
Value exception_to_throw(Machine *machine, const Value *args);

typedef enum StepKind {
    STEP_SEND,
    STEP_THROW,
    STEP_CLOSE,
    STEP_AWAIT, // of any awaitable; a value that is given stands for StopAsyncIteration
} StepKind;

// The awaitable of asend(value), athrow(value) or aclose().
Value async_step_new(Machine *machine, Value generator, StepKind kind, Value value);

// The classes of a contextlib.suppress, or UNBOUND for any other manager.
Value suppressed_by(const Machine *machine, Value manager);

// What contextmanager and asynccontextmanager make of a call's generator.
Value generator_context_new(Machine *machine, Value generator, bool asynchronous);

// A coroutine that calls a manager's async_enter slot or, given an exception or None, async_exit.
Value context_step_new(Machine *machine, Value manager, Value exception_or_unbound);
// Entering and leaving any manager. The asynchronous kind gives an awaitable.
Value context_enter(Machine *machine, Value manager, bool asynchronous);
Value context_exit(Machine *machine, Value manager, bool asynchronous, Value exception_or_none);
// __aenter__ and __aexit__ by context_step_new.
Native context_method_async_enter, context_method_async_exit;

#define WITH_METHODS(enter, exit)                                                                  \
    {"__enter__", enter, "", ON_ALL}, {                                                            \
        "__exit__", exit, "exc_type exc tb", ON_ALL                                                \
    }
#define ASYNC_WITH_METHODS(enter, exit)                                                            \
    {"__aenter__", enter, "", ON_ALL}, {                                                           \
        "__aexit__", exit, "exc_type exc tb", ON_ALL                                               \
    }
