// How a frame delegates and how it ends.
#include "machine/frame.h"
#include "machine/operations.h"
#include "machine/scheduler.h"
#include "objects/objects.h"

Value frame_delegate(Machine *machine, Frame *frame, Value *source, Value sent) {
    Frame *inner = generator_frame(machine, *source);
    if (inner && inner->coroutine.object.state == COROUTINE_FINISHED)
        return sent == RAISED ? RAISED : NONE;
    if (!inner && sent != RAISED)
        *source = iterator_of(machine, *source);
    if (*source == RAISED || (!inner && sent == RAISED)) {
        *source = NONE;
        return RAISED;
    }
    Value item = inner ? frame_send(machine, inner, sent) : iterator_next(machine, *source);
    if (inner ? inner->coroutine.object.state == COROUTINE_YIELDED : !is_signal(item))
        frame->coroutine.object.state = COROUTINE_YIELDED;
    return item == EXHAUSTED ? NONE : item;
}

// CPython closes a generator as soon as nothing holds it.
static void release_locals(Machine *machine, Frame *frame, uint32_t count, Value outcome) {
    for (uint32_t i = 0; i < count; i++) {
        if (outcome == RAISED)
            generator_held_by_traceback(machine, frame->slots[i]);
        else if (frame->slots[i] != outcome && is_object(frame->slots[i]))
            operation_release(machine, &frame->slots[i], 1);
    }
}

Value frame_finish(Machine *machine, Frame *frame, Value outcome) {
    const Routine *routine = &machine->code->routines[frame_function(machine, frame)];
    frame->extent.end = routine->is_seen_by_closures ? routine->local_count : 0;
    if (machine->code->has_generators_to_close && !routine->is_seen_by_closures)
        release_locals(machine, frame, routine->local_count, outcome);
    if (outcome != RAISED || routine->kind == FUNCTION_PLAIN ||
        is_cancellation(machine, machine->exception) ||
        !exception_is_a(machine, machine->exception, CLASS_STOP_ITERATION))
        return outcome;
    if (routine->kind == FUNCTION_GENERATOR || machine->runtime->awaits_by_iterating)
        return raise_leaked_stop(machine, "generator");
    return raise_leaked_stop(machine,
                             routine->kind == FUNCTION_COROUTINE ? "coroutine" : "async generator");
}
