#include "machine/call.h"
#include "machine/cancel.h"
#include "machine/frame.h"
#include "machine/scheduler.h"
#include "objects/objects.h"

static Value raise_unbound(Machine *machine, const Instruction *load) {
    const char *name = program_text(machine->program, payload_of(load->constant));
    if (load->opcode == OP_LOAD_LOCAL &&
        machine_is_on(machine, exception_info[CLASS_UNBOUND_LOCAL_ERROR].runtimes))
        return raise_worded(
            machine, CLASS_UNBOUND_LOCAL_ERROR, SINCE_3_11,
            "cannot access local variable '%s' where it is not associated with a value", name);
    return raise_worded(machine, CLASS_NAME_ERROR, load->opcode == OP_LOAD_GLOBAL ? ON_CPYTHON : 0,
                        "name '%s' is not defined", name);
}

static Value *outer_slot(const Machine *machine, Frame *frame, const Instruction *access) {
    for (uint32_t level = 0; level < access->count; level++)
        frame = heap_at(machine, frame->outer);
    return &frame->slots[access->index];
}

// The everyday cases of two integers; DECLINED for the rest.
static inline Value apply_to_integers(Operator op, int64_t left, int64_t right) {
    int64_t result = 0;
    switch (op) {
    case OPERATOR_ADD:
        result = left + right;
        break;
    case OPERATOR_SUBTRACT:
        result = left - right;
        break;
    case OPERATOR_MULTIPLY:
        if (__builtin_mul_overflow(left, right, &result))
            return DECLINED;
        break;
    case OPERATOR_MODULO:
        return left >= 0 && right > 0 ? integer_value(left % right) : DECLINED;
    case OPERATOR_EQUAL:
        return boolean_value(left == right);
    case OPERATOR_LESS:
        return boolean_value(left < right);
    case OPERATOR_GREATER:
        return boolean_value(left > right);
    default:
        return DECLINED;
    }
    return result >= INTEGER_MIN && result <= INTEGER_MAX ? integer_value(result) : DECLINED;
}

static inline Value next_in_range(RangeIterator *range) {
    if (range->left <= 0)
        return EXHAUSTED;
    range->left--;
    range->next += range->step;
    return integer_value(range->next - range->step);
}

static inline Value call_function(Machine *machine, const Instruction *call, const Value *args) {
    Frame *frame = frame_new(machine, call->index);
    for (uint32_t i = 0; i < call->count; i++)
        frame->slots[i] = args[i];
    bool is_coroutine_call = machine->code->routines[call->index].kind == FUNCTION_COROUTINE;
    return is_coroutine_call ? value_of(machine, frame) : frame_call(machine, frame);
}

// The interpreter's registers. Its functions are all inlined, so this never lies in memory.
typedef struct Cursor {
    Machine *machine;
    Frame *frame;
    const Instruction *start;
    const Instruction *now;
    const Instruction *next;
    Value *top; // just past the last operand
} Cursor;

#define INLINED __attribute__((always_inline)) static inline

// Before anything is called that could look at the frame.
INLINED void save(const Cursor *at) {
    at->frame->pc = (uint32_t)(at->now - at->start);
    at->frame->extent.end = (uint32_t)(at->top - at->frame->slots);
}

// Each instruction gives DECLINED to go on, or else what the frame gives its caller.
INLINED Value push(Cursor *at, Value value) {
    if (G_UNLIKELY(is_signal(value))) {
        save(at);
        return value;
    }
    *at->top++ = value;
    return DECLINED;
}

INLINED Value load(Cursor *at, Value variable) {
    if (G_UNLIKELY(variable == UNBOUND)) {
        save(at);
        return raise_unbound(at->machine, at->now);
    }
    *at->top++ = variable;
    return DECLINED;
}

INLINED Value store(Cursor *at, Value *variable) {
    *variable = *--at->top;
    return DECLINED;
}

INLINED Value jump(Cursor *at, uint32_t pc) {
    at->next = at->start + pc;
    return DECLINED;
}

INLINED Value sink(Cursor *at, int count) {
    Value value = at->top[-1];
    for (int i = 1; i <= count; i++)
        at->top[-i] = at->top[-i - 1];
    at->top[-1 - count] = value;
    return DECLINED;
}

INLINED Value apply(Cursor *at, Value right) {
    Value left = at->top[-1];
    Value result = is_integer(left & right)
                       ? apply_to_integers(at->now->index, integer_of(left), integer_of(right))
                       : DECLINED;
    if (result != DECLINED) {
        at->top[-1] = result;
        return DECLINED;
    }
    save(at);
    at->top--;
    return push(at, operator_apply(at->machine, at->now->index, left, right));
}

// Pops a call's operands, which stay where they are while it runs, and returns them.
INLINED const Value *take_operands(Cursor *at, uint32_t count, uint32_t kept) {
    save(at);
    at->top -= count - kept;
    return at->top - kept;
}

INLINED Value call_native(Cursor *at) {
    const Instruction *now = at->now;
    return now->native(at->machine, take_operands(at, now->count, now->kept), now->count);
}

INLINED Value await_native(Cursor *at) {
    Value outcome = call_native(at);
    if (outcome != SUSPENDED && outcome != ENTERED)
        cancel_observe_await(at->machine, outcome);
    return push(at, outcome);
}

INLINED Value call_named(Cursor *at) {
    const Value *operands = take_operands(at, at->now->count + 1U, 0);
    return push(at, call_method(at->machine, operands[0], at->now->index, operands + 1,
                                at->now->count, UNBOUND));
}

// Here a runaway is stopped, and the heap collected.
INLINED Value loop(Cursor *at) {
    Machine *machine = at->machine;
    jump(at, at->now->index);
    machine->state.steps_left -= at->now - at->next + 1;
    if (machine->state.steps_left < 0 || (heap_is_due(machine) && !machine->nesting)) {
        save(at);
        machine_charge(machine, 0);
        heap_collect(machine);
        at->frame = (Frame *)machine->running;
        at->top = at->frame->slots + at->frame->extent.end;
    }
    return DECLINED;
}

INLINED Value jump_unless(Cursor *at) {
    Value truth = at->top[-1];
    if (!has_type(truth, TYPE_BOOLEAN)) {
        save(at);
        truth = truth_of(at->machine, truth);
    }
    at->top--;
    return truth == RAISED ? RAISED : truth == VALUE_TRUE ? DECLINED : jump(at, at->now->index);
}

INLINED Value next_item(Cursor *at) {
    Value iterator = at->top[-1];
    bool is_range = has_type(iterator, TYPE_RANGE_ITERATOR);
    if (!is_range)
        save(at);
    Value item = is_range ? next_in_range(object_of(at->machine, iterator))
                          : iterator_next(at->machine, iterator);
    return item == EXHAUSTED ? jump(at, at->now->index) : push(at, item);
}

INLINED Value yield(Cursor *at) {
    Value item = *--at->top;
    save(at);
    if (at->frame->coroutine.object.flags & FRAME_AWAITED)
        return await_bare_yield(at->machine, item);
    at->frame->coroutine.object.state = COROUTINE_YIELDED;
    return item;
}

INLINED Value yield_from(Cursor *at) {
    const Object *frame = &at->frame->coroutine.object;
    Value *source = (Value *)take_operands(at, 1, 0);
    if (frame->flags & FRAME_AWAITED)
        return push(at, await_iterable(at->machine, *source));
    Value outcome = frame_delegate(at->machine, at->frame, source, NONE);
    return frame->state == COROUTINE_YIELDED ? outcome : push(at, outcome);
}

INLINED Value continue_after_cleanup(Cursor *at) {
    Value continuation = *--at->top;
    if (continuation_ending(continuation) != ENDING_EXCEPTION)
        return jump(at, continuation_pc(continuation));
    return push(at, raise_value(at->machine, at->top[-1]));
}

INLINED Value perform(Cursor *at) {
    Machine *machine = at->machine;
    const Instruction *now = at->now;
    switch ((Opcode)now->opcode) {
    case OP_CONSTANT:
        *at->top++ = now->constant;
        return DECLINED;
    case OP_LOAD_LOCAL:
        return load(at, at->frame->slots[now->index]);
    case OP_STORE_LOCAL:
        return store(at, &at->frame->slots[now->index]);
    case OP_LOAD_GLOBAL:
        return load(at, values_in(machine, machine->state.globals)[now->index]);
    case OP_STORE_GLOBAL:
        return store(at, &values_in(machine, machine->state.globals)[now->index]);
    case OP_LOAD_OUTER:
        return load(at, *outer_slot(machine, at->frame, now));
    case OP_STORE_OUTER:
        return store(at, outer_slot(machine, at->frame, now));
    case OP_POP:
        at->top--;
        return DECLINED;
    case OP_COPY:
        return push(at, at->top[-1 - now->count]);
    case OP_SINK:
        return sink(at, now->count);
    case OP_DROP_UNDER:
        at->top -= now->count + 1;
        return push(at, at->top[now->count]);
    case OP_BINARY:
        return apply(at, *--at->top);
    case OP_BINARY_WITH:
        return apply(at, now->constant);
    case OP_NATIVE:
        return push(at, call_native(at));
    case OP_AWAIT:
        return await_native(at);
    case OP_CALL_FUNCTION:
        return push(at, call_function(machine, now, take_operands(at, now->count, 0)));
    case OP_CALL_METHOD:
        return call_named(at);
    case OP_JUMP:
        return jump(at, now->index);
    case OP_LOOP:
        return loop(at);
    case OP_JUMP_UNLESS:
        return jump_unless(at);
    case OP_JUMP_TABLE:
        at->next += integer_of(*--at->top);
        return DECLINED;
    case OP_NEXT:
        return next_item(at);
    case OP_YIELD:
        return yield(at);
    case OP_DELEGATE:
        return yield_from(at);
    case OP_CONTINUE:
        return continue_after_cleanup(at);
    case OP_RETURN:
        save(at);
        return frame_finish(machine, at->frame, at->top[-1]);
    default:
        __builtin_unreachable();
    }
}

// Runs from the frame's instruction until it returns, yields, waits or raises.
static inline Value execute(Machine *machine, Frame *frame) {
    const Instruction *start = machine->code->instructions;
    Cursor at = {machine, frame, start, NULL, start + frame->pc, frame->slots + frame->extent.end};
    Value outcome = DECLINED;
    while (outcome == DECLINED) {
        at.now = at.next++;
        outcome = perform(&at);
    }
    return outcome;
}

Value frame_resume(Machine *machine, Coroutine *self, Value sent) {
    Frame *frame = (Frame *)self;
    CoroutineState state = self->object.state;
    self->object.state = COROUTINE_ACTIVE;
    machine->outermost_depth = MIN(machine->outermost_depth, frame->depth);
    if (state == COROUTINE_FRESH && sent == RAISED)
        return frame_finish(machine, frame, RAISED);
    if (state == COROUTINE_ACTIVE) {
        cancel_observe_await(machine, sent);
    } else if (state == COROUTINE_YIELDED &&
               machine->code->instructions[frame->pc].opcode == OP_DELEGATE) {
        sent = frame_delegate(machine, frame, &frame->slots[frame->extent.end - 1], sent);
        if (self->object.state == COROUTINE_YIELDED)
            return sent;
        frame->extent.end--;
    }
    if (state != COROUTINE_FRESH && sent != RAISED) {
        frame->slots[frame->extent.end++] = sent;
        frame->pc++;
    }
    for (;;) {
        if (sent == RAISED && !frame_unwind(machine, frame))
            return frame_finish(machine, frame, RAISED);
        sent = execute(machine, frame);
        if (sent != RAISED)
            return sent;
        frame = (Frame *)machine->running;
    }
}
