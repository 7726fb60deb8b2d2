// Running the user's functions, and seeing where in them a task is.
#pragma once

#include "vm/compiler/code.h"
#include "vm/core/task.h"

// In a frame's `object.flags`.
enum {
    FRAME_AWAITED = 1,   // a generator that is being awaited, so its yields go to the loop
    FRAME_CALLED = 2,    // by OP_AWAIT_CALL, so the interpreter can go straight back to its caller
    FRAME_SUSPENDED = 4, // a plain call that was taken off the C stack; see suspend.h
    FRAME_ITERABLE = 8,  // a generator that types.coroutine has made a coroutine
    FRAME_MODEL = 16,    // its function is a model's
};

// `args` are its first `count` locals.
static inline Frame *frame_with(Machine *machine, FunctionId function, const Value *args,
                                uint32_t count) {
    const Routine *routine = &machine->code->routines[function];
    machine_charge(machine, routine->length);
    if (G_UNLIKELY(machine->is_called))
        machine->is_called[function] = true;
    Frame *frame = heap_take(machine, sizeof *frame + routine->slot_count * sizeof(Value));
    *frame = (Frame){.coroutine.object = routine->frame_header,
                     .pc = routine->entry,
                     .extent = {.capacity = routine->slot_count, .end = routine->local_count}};
    for (uint32_t i = 0; i < routine->local_count; i++)
        frame->slots[i] = i < count ? args[i] : UNBOUND;
    return frame;
}

static inline Frame *frame_new(Machine *machine, FunctionId function) {
    return frame_with(machine, function, NULL, 0);
}

static inline const Place *frame_place(const Machine *machine, const Frame *frame) {
    return &machine->code->places[frame->pc];
}

// The first frame from this coroutine outwards, or NULL.
static inline Frame *frame_around(const Machine *machine, const Coroutine *coroutine) {
    while (coroutine && coroutine->object.type != TYPE_FRAME)
        coroutine = heap_at_or_null(machine, coroutine->caller);
    return (Frame *)coroutine;
}

static inline bool frame_is_model(const Frame *frame) {
    return frame->coroutine.object.flags & FRAME_MODEL;
}

// The same, but past the frames of models.
static inline Frame *user_frame_around(const Machine *machine, const Coroutine *coroutine) {
    while (coroutine && (coroutine->object.type != TYPE_FRAME ||
                         G_UNLIKELY(frame_is_model((const Frame *)coroutine))))
        coroutine = heap_at_or_null(machine, coroutine->caller);
    return (Frame *)coroutine;
}

// What calling its function gives: a coroutine, a generator, or a plain function's result.
Value frame_call(Machine *machine, Frame *frame);

// It has yielded or ended. Returns its caller, or 0.
static inline Ref coroutine_leave(Coroutine *coroutine) {
    if (coroutine->object.state != COROUTINE_YIELDED)
        coroutine->object.state = COROUTINE_FINISHED;
    Ref caller = coroutine->caller;
    coroutine->caller = 0;
    return caller;
}

// Makes it the running coroutine, inside the present one.
void frame_enter(Machine *machine, Frame *frame, uint32_t depth);

// The interpreter. Runs the running frame from this instruction, and the calls that it awaits,
// until the one that is then running returns, yields, waits or raises.
Value frame_execute(Machine *machine, Frame *frame, const Instruction *first);

// The `resume` of the running frame.
Value frame_resume(Machine *machine, Coroutine *self, Value sent);

// One round of `yield from` in a generator that is iterated: yields, or gives the final value.
Value frame_delegate(Machine *machine, Frame *frame, Value *source, Value sent);

// Lets go of a finished call's operands, and of its locals unless a closure may need them. Returns
// the call's outcome.
Value frame_finish(Machine *machine, Frame *frame, Value outcome);

// Sends to the running coroutine, and passes results outwards until the chain waits or `last`
// (NULL for the outermost) gives one.
Value coroutines_run(Machine *machine, const Coroutine *last, Value sent);

// The exception in flight was raised at the frame's instruction. Moves the frame to the code that
// takes it, or returns false.
bool frame_unwind(Machine *machine, Frame *frame);

// One of the things that a task is in the middle of, from the innermost outwards.
typedef struct Block {
    const Coroutine *coroutine;
    const Region *region;   // NULL for a coroutine of the library's
    bool has_frames_inside; // of the user's
    bool sees_models;       // set it to be given the regions of models too
} Block;

// The innermost coroutine of a task, running or not.
const Coroutine *task_innermost(const Machine *machine, const Task *task);

// Start from a zeroed Block. Returns false after the outermost.
bool block_next(const Machine *machine, const Coroutine *innermost, Block *block);
// The exception that a handler, finally or exit is running for, or UNBOUND.
Value block_exception(const Block *block);
// The manager of a with, or the library's coroutine; else UNBOUND.
Value block_owner(const Machine *machine, const Block *block);

// `yield from` and `yield` in a generator that is being awaited.
Value await_iterable(Machine *machine, Value iterable);
Value await_bare_yield(Machine *machine, Value yielded);
