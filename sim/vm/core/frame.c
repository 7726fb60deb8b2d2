// How a frame is resumed, how it delegates and how it ends.
#include "vm/core/frame.h"
#include "vm/core/cancel.h"
#include "vm/core/operations.h"
#include "vm/core/scheduler.h"
#include "vm/objects/unknown/gap.h"

APART Value frame_delegate(Machine *machine, Frame *frame, Value *source, Value sent) {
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
RARE static void release_locals(Machine *machine, Frame *frame, uint32_t count, Value outcome) {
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

// A generator that yielded in a `yield from` goes on with that.
RARE static Value resume_delegation(Machine *machine, Frame *frame, Value sent) {
    if (machine->code->instructions[frame->pc].opcode != OP_DELEGATE)
        return sent;
    sent = frame_delegate(machine, frame, &frame->slots[frame->extent.end - 1], sent);
    if (frame->coroutine.object.state != COROUTINE_YIELDED)
        frame->extent.end--;
    return sent;
}

static inline Value execute(Machine *machine, Frame *frame, const Instruction *first) {
    return G_UNLIKELY(machine->code->forgives) ? execute_forgivingly(machine, frame, first)
                                               : frame_execute(machine, frame, first);
}

// Each frame that a throw comes back through gives it what that frame is handling as a context.
RARE static void chain_if_thrown(Machine *machine, const Frame *frame) {
    if (frame->depth >= machine->outermost_depth)
        return;
    machine->outermost_depth = frame->depth;
    if (exception_to_reraise(machine) != UNBOUND)
        exception_chain(machine, machine->exception, true);
}

Value frame_resume(Machine *machine, Coroutine *self, Value sent) {
    Frame *frame = (Frame *)self;
    CoroutineState state = self->object.state;
    self->object.state = COROUTINE_ACTIVE;
    if (sent == RAISED && G_UNLIKELY(machine->code->reads_contexts))
        chain_if_thrown(machine, frame);
    machine->outermost_depth = MIN(machine->outermost_depth, frame->depth);
    if (G_LIKELY(state == COROUTINE_ACTIVE)) {
        if (cancel_bears_on_await(machine, sent))
            cancel_settle(machine, sent);
    } else if (state == COROUTINE_YIELDED) {
        sent = resume_delegation(machine, frame, sent);
        if (self->object.state == COROUTINE_YIELDED)
            return sent;
    } else if (sent == RAISED) {
        return frame_finish(machine, frame, RAISED);
    }
    if (sent != RAISED) {
        const Instruction *now = &machine->code->instructions[frame->pc];
        if (state != COROUTINE_FRESH) {
            frame->slots[now->target] = sent;
            now = now->next;
        }
        sent = execute(machine, frame, now);
    }
    while (sent == RAISED) {
        frame = (Frame *)machine->running;
        const Instruction *onward = gap_bridge(machine, frame);
        if (onward) {
            sent = execute(machine, frame, onward);
            continue;
        }
        if (!frame_unwind(machine, frame))
            return frame_finish(machine, frame, RAISED);
        sent = execute(machine, frame, &machine->code->instructions[frame->pc]);
    }
    return sent;
}
