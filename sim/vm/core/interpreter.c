#include "vm/core/call.h"
#include "vm/core/cancel.h"
#include "vm/core/frame.h"
#include "vm/core/integers.h"
#include "vm/core/scheduler.h"
#include "vm/objects/objects.h"

RARE static Value raise_unbound(Machine *machine, const Instruction *load) {
    const char *name = program_text(machine->program, payload_of(load->constant));
    if ((load->opcode == OP_LOAD_LOCAL || load->opcode == OP_LOCAL_WITH) &&
        machine_is_on(machine, exception_info[CLASS_UNBOUND_LOCAL_ERROR].runtimes))
        return raise_worded(
            machine, CLASS_UNBOUND_LOCAL_ERROR, SINCE_3_11,
            "cannot access local variable '%s' where it is not associated with a value", name);
    return raise_worded(machine, CLASS_NAME_ERROR, load->opcode == OP_LOAD_GLOBAL ? ON_CPYTHON : 0,
                        "name '%s' is not defined", name);
}

// The interpreter's registers. Its functions are all inlined, so this never lies in memory.
typedef struct Cursor {
    Machine *machine;
    Frame *frame;
    const Instruction *now;
    Value outcome; // of the frame, once an instruction says that it stops
} Cursor;

// Each instruction's function says whether the frame goes on.
#define INLINED __attribute__((always_inline)) static inline

INLINED bool go_to(Cursor *at, const Instruction *instruction) {
    at->now = instruction;
    return true;
}

INLINED bool go_on(Cursor *at) {
    return go_to(at, at->now->next);
}

INLINED bool stop(Cursor *at, Value outcome) {
    at->outcome = outcome;
    return false;
}

// Just past the instruction's last operand.
INLINED Value *top(const Cursor *at) {
    return at->frame->slots + at->now->height;
}

// Before anything is called that could look at the frame.
INLINED void save(const Cursor *at) {
    at->frame->pc = at->now->pc;
    at->frame->extent.end = at->now->height;
}

INLINED bool give(Cursor *at, Value result) {
    at->frame->slots[at->now->target] = result;
    return go_on(at);
}

// The same for what a call returned. A frame that waits no longer holds the call's operands.
INLINED bool give_outcome(Cursor *at, Value outcome) {
    if (!is_signal(outcome))
        return give(at, outcome);
    at->frame->extent.end = at->now->top;
    return stop(at, outcome);
}

INLINED bool load_constant(Cursor *at) {
    return give(at, at->now->constant);
}

INLINED bool load(Cursor *at, Value variable) {
    if (G_LIKELY(variable != UNBOUND))
        return give(at, variable);
    save(at);
    return stop(at, raise_unbound(at->machine, at->now));
}

INLINED bool store(Cursor *at, Value *variable) {
    *variable = top(at)[-1];
    return go_on(at);
}

INLINED Value *local_slot(const Cursor *at) {
    return &at->frame->slots[at->now->index];
}

INLINED Value *global_slot(const Cursor *at) {
    return &values_in(at->machine, at->machine->state.globals)[at->now->index];
}

INLINED Value *outer_slot(const Cursor *at) {
    Frame *frame = at->frame;
    for (uint32_t level = 0; level < at->now->count; level++)
        frame = heap_at(at->machine, frame->outer);
    return &frame->slots[at->now->index];
}

#define ACCESSORS(scope)                                                                           \
    INLINED bool load_##scope(Cursor *at) {                                                        \
        return load(at, *scope##_slot(at));                                                        \
    }                                                                                              \
    INLINED bool store_##scope(Cursor *at) {                                                       \
        return store(at, scope##_slot(at));                                                        \
    }

ACCESSORS(local)
ACCESSORS(global)
ACCESSORS(outer)

INLINED bool copy(Cursor *at) {
    return give(at, top(at)[-1 - at->now->count]);
}

INLINED bool sink(Cursor *at) {
    for (Value *slot = top(at) - 1, *end = slot - at->now->count; slot != end; slot--) {
        Value sinking = slot[0];
        slot[0] = slot[-1];
        slot[-1] = sinking;
    }
    return go_on(at);
}

INLINED bool drop_under(Cursor *at) {
    return give(at, top(at)[-1]);
}

INLINED bool apply(Cursor *at, Value right) {
    const Instruction *now = at->now;
    Value left = at->frame->slots[now->top];
    Value result = apply_to_integers(now->index, left, right);
    if (G_LIKELY(result != DECLINED))
        return give(at, result);
    save(at);
    return give_outcome(at, (now->kept ? operator_apply_in_place
                                       : operator_apply)(at->machine, now->index, left, right));
}

INLINED bool apply_binary(Cursor *at) {
    return apply(at, top(at)[-1]);
}

INLINED bool apply_with(Cursor *at) {
    return apply(at, at->now->constant);
}

INLINED bool apply_local_with(Cursor *at) {
    const Instruction *with = at->now + 1;
    Value result = apply_to_integers(with->index, *local_slot(at), with->constant);
    return G_LIKELY(result != DECLINED) ? go_to(at, with) && give(at, result) : load_local(at);
}

INLINED Value run_native(const Cursor *at) {
    save(at);
    return at->now->native(at->machine, top(at) - at->now->count, at->now->count);
}

INLINED bool call_native(Cursor *at) {
    return give_outcome(at, run_native(at));
}

APART static void settle_cancel(Machine *machine, Value outcome) {
    cancel_settle(machine, outcome);
}

INLINED void observe_await(Machine *machine, Value outcome) {
    if (cancel_bears_on_await(machine, outcome))
        settle_cancel(machine, outcome);
}

RARE static void tell_await(Machine *machine, const Instruction *await) {
    event_emit(machine, (Event){.kind = EVENT_AWAIT_BEGAN,
                                .task = machine->task,
                                .site = machine->code->places[await->pc].site});
}

INLINED void begin_await(const Cursor *at, const Instruction *await) {
    if (G_UNLIKELY(at->machine->observed & event_bit(EVENT_AWAIT_BEGAN)))
        tell_await(at->machine, await);
}

INLINED bool await_native(Cursor *at) {
    begin_await(at, at->now);
    Value outcome = run_native(at);
    if (G_UNLIKELY(outcome != SUSPENDED && outcome != ENTERED))
        observe_await(at->machine, outcome);
    return give_outcome(at, outcome);
}

INLINED Frame *new_callee(const Cursor *at) {
    save(at);
    return frame_with(at->machine, at->now->index, &at->frame->slots[at->now->top], at->now->count);
}

INLINED bool call_function(Cursor *at) {
    Frame *callee = new_callee(at);
    if (at->machine->code->routines[at->now->index].kind == FUNCTION_COROUTINE)
        return give(at, VALUE_OF(TYPE_FRAME, ref_of(at->machine, callee)));
    return give_outcome(at, frame_call(at->machine, callee));
}

INLINED bool await_call(Cursor *at) {
    begin_await(at, at->now + 1);
    Frame *callee = new_callee(at);
    at->frame->pc++;
    at->frame->extent.end = at->now->top;
    frame_enter(at->machine, callee, at->frame->depth + 1);
    callee->coroutine.object.state = COROUTINE_ACTIVE;
    callee->coroutine.object.flags |= FRAME_CALLED;
    at->frame = callee;
    return go_to(at, &at->machine->code->instructions[callee->pc]);
}

INLINED bool call_named(Cursor *at) {
    save(at);
    return give_outcome(at, call_method_in_place(at->machine, at->now->index,
                                                 &at->frame->slots[at->now->top], at->now->count));
}

// Here a runaway is stopped, and the heap collected.
INLINED bool loop(Cursor *at) {
    Machine *machine = at->machine;
    machine->state.steps_left -= at->now->pc - at->now->index + 1;
    if (G_UNLIKELY(machine->state.steps_left < 0 || (heap_is_due(machine) && !machine->nesting))) {
        save(at);
        machine_charge(machine, 0);
        heap_collect(machine);
        at->frame = (Frame *)machine->running;
    }
    return go_on(at);
}

INLINED bool jump_unless(Cursor *at) {
    Value truth = top(at)[-1];
    if (G_UNLIKELY(!has_type(truth, TYPE_BOOLEAN))) {
        save(at);
        truth = truth_of(at->machine, truth);
        if (truth == RAISED)
            return stop(at, RAISED);
    }
    return truth == VALUE_TRUE ? go_on(at) : go_to(at, at->now->otherwise);
}

INLINED bool jump_by_table(Cursor *at) {
    return go_to(at, at->now + 1 + integer_of(top(at)[-1]));
}

INLINED bool next_item(Cursor *at) {
    Value iterator = top(at)[-1];
    if (has_type(iterator, TYPE_RANGE_ITERATOR)) {
        RangeIterator *range = object_of(at->machine, iterator);
        if (range->left <= 0)
            return go_to(at, at->now->otherwise);
        range->left--;
        range->next += range->step;
        return give(at, integer_value(range->next - range->step));
    }
    save(at);
    Value item = iterator_next(at->machine, iterator);
    return item == EXHAUSTED ? go_to(at, at->now->otherwise) : give_outcome(at, item);
}

INLINED bool yield(Cursor *at) {
    Value item = top(at)[-1];
    save(at);
    at->frame->extent.end--;
    if (at->frame->coroutine.object.flags & FRAME_AWAITED)
        return stop(at, await_bare_yield(at->machine, item));
    at->frame->coroutine.object.state = COROUTINE_YIELDED;
    return stop(at, item);
}

INLINED bool yield_from(Cursor *at) {
    const Object *frame = &at->frame->coroutine.object;
    save(at);
    if (frame->flags & FRAME_AWAITED)
        return give_outcome(at, await_iterable(at->machine, top(at)[-1]));
    Value outcome = frame_delegate(at->machine, at->frame, top(at) - 1, NONE);
    return frame->state == COROUTINE_YIELDED ? stop(at, outcome) : give_outcome(at, outcome);
}

INLINED bool leave_cleanup(Cursor *at) {
    Value continuation = top(at)[-1];
    if (continuation_ending(continuation) != ENDING_EXCEPTION)
        return go_to(at, &at->machine->code->instructions[continuation_pc(continuation)]);
    save(at);
    at->frame->extent.end--;
    return stop(at, raise_value(at->machine, top(at)[-2]));
}

INLINED bool leave_frame(Cursor *at) {
    save(at);
    Machine *machine = at->machine;
    Value result = frame_finish(machine, at->frame, top(at)[-1]);
    if (!(at->frame->coroutine.object.flags & FRAME_CALLED))
        return stop(at, result);
    at->frame = heap_at(machine, coroutine_leave(&at->frame->coroutine));
    at->now = &machine->code->instructions[at->frame->pc];
    machine->running = &at->frame->coroutine;
    machine->outermost_depth = MIN(machine->outermost_depth, at->frame->depth);
    observe_await(machine, result);
    return give(at, result);
}

// Each instruction ends in a jump of its own, which the processor predicts far better than a
// switch.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpedantic"
APART Value frame_execute(Machine *machine, Frame *frame, const Instruction *first) {
    static const void *const labels[] = {
#define X(id, function) &&on_##id,
        OPCODES(X)
#undef X
    };
    Cursor at = {machine, frame, first, UNBOUND};
    goto *labels[at.now->opcode];
#define X(id, function)                                                                            \
    on_##id : if (!function(&at)) return at.outcome;                                               \
    goto *labels[at.now->opcode];
    OPCODES(X)
#undef X
}
#pragma GCC diagnostic pop
