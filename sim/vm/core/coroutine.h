// Coroutines: the user's, which are frames, and the library's, which are state machines in C.
// Those that await one another form a chain through `caller`, and a task holds its innermost.
#pragma once

#include "vm/core/memory/heap.h"

typedef enum CoroutineState {
    COROUTINE_FRESH,
    COROUTINE_ACTIVE,
    COROUTINE_YIELDED, // a generator's frame, between items
    COROUTINE_FINISHED,
} CoroutineState;

// The first member of an object whose type has `resume`. Its `object.state` is a CoroutineState,
// and a state machine keeps its place in `object.flags`, which starts at 0.
//
// `resume` is first sent NONE; an exception thrown in before that ends it unrun. It returns its
// result or RAISED to finish, or passes on SUSPENDED or ENTERED from an await, and is then sent
// that await's value or RAISED.
struct Coroutine {
    Object object;
    Ref caller;
};

#define COROUTINE_REFS FIELD(Coroutine, caller)

extern const Method coroutine_methods[];

// The members of a Type that make it a coroutine.
#define COROUTINE_TYPE(function_name, resume_function)                                             \
    .name = (function_name), .resume = (resume_function), .methods = coroutine_methods,            \
    .unmodelled = "throw pend_throw cr_frame cr_code cr_running cr_await cr_suspended cr_origin"

// One call of a function of the user's: its locals, then its operands.
struct Frame {
    Coroutine coroutine;
    uint32_t pc;    // the instruction that is running, or waiting
    Ref outer;      // the call that a nested function can see
    uint32_t depth; // of calls, for the limit on recursion
    Extent extent;
    Value slots[];
};

// `await value` in the running coroutine: the value, RAISED, SUSPENDED or ENTERED.
Value await_value(Machine *machine, Value awaitable);

// Makes `inner` the running coroutine, to be sent `sent` (a value or RAISED), and returns ENTERED.
// It may be fresh or a frame that has yielded. The present one is sent whatever it returns, raises
// or yields; a frame's state then tells a yield from a return.
Value coroutine_enter(Machine *machine, Coroutine *inner, Value sent);

// Runs a generator's frame until it yields or ends, and gives that value or RAISED.
Value frame_send(Machine *machine, Frame *frame, Value sent);

// A coroutine that only awaits this, so that a task can run it.
Value coroutine_awaiting(Machine *machine, Value awaitable);
extern const Type awaiting_type;

// value.close(), as asyncio calls it on what should be a coroutine.
Value coroutine_close(Machine *machine, Value value);

// Whether asyncio would take it for a coroutine.
bool is_coroutine(const Machine *machine, Value value);

FunctionId frame_function(const Machine *machine, const Frame *frame);
