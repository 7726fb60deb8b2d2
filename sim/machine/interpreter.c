#include "machine/call.h"
#include "machine/cancel.h"
#include "machine/frame.h"
#include "machine/operations.h"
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

// One round of `yield from` in a generator that is iterated: yields, or gives the final value.
static Value delegate(Machine *machine, Frame *frame, Value *source, Value sent) {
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

// Lets go of a finished call's operands, and of its locals unless a closure may need them.
static Value finish_frame(Machine *machine, Frame *frame, Value outcome) {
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

// Stops a runaway, or collects the heap. Returns the running frame, which may have moved.
static Frame *pause_in_loop(Machine *machine) {
    machine_charge(machine, 0);
    if (!machine->nesting)
        heap_collect(machine);
    return (Frame *)machine->running;
}

// Runs from the frame's instruction until it returns, yields, waits or raises. The frame's `pc` and
// `extent.end` are written before anything is called that could look at them.
static inline Value execute(Machine *machine, Frame *frame) {
    const Instruction *const instructions = machine->code->instructions;
    const Instruction *next = instructions + frame->pc;
    Value *top = frame->slots + frame->extent.end; // just past the last operand

#define SAVE()                                                                                     \
    (frame->pc = (uint32_t)(now - instructions), frame->extent.end = (uint32_t)(top - frame->slots))
    for (;;) {
        const Instruction *now = next++;
        Value result = UNBOUND;
        switch ((Opcode)now->opcode) {
        case OP_CONSTANT:
            *top++ = now->constant;
            continue;
        case OP_LOAD_LOCAL:
            result = frame->slots[now->index];
            if (result == UNBOUND)
                break;
            *top++ = result;
            continue;
        case OP_STORE_LOCAL:
            frame->slots[now->index] = *--top;
            continue;
        case OP_LOAD_GLOBAL:
            result = values_in(machine, machine->state.globals)[now->index];
            break;
        case OP_STORE_GLOBAL:
            values_in(machine, machine->state.globals)[now->index] = *--top;
            continue;
        case OP_LOAD_OUTER:
            result = *outer_slot(machine, frame, now);
            break;
        case OP_STORE_OUTER:
            *outer_slot(machine, frame, now) = *--top;
            continue;
        case OP_POP:
            top--;
            continue;
        case OP_COPY:
            *top = top[-1 - now->count];
            top++;
            continue;
        case OP_SINK:
            result = top[-1];
            for (int i = 1; i <= now->count; i++)
                top[-i] = top[-i - 1];
            top[-1 - now->count] = result;
            continue;
        case OP_DROP_UNDER:
            top -= now->count;
            top[-1] = top[now->count - 1];
            continue;
        case OP_BINARY:
        case OP_BINARY_WITH: {
            Value right = now->opcode == OP_BINARY ? *--top : now->constant;
            result = is_integer(top[-1] & right)
                         ? apply_to_integers(now->index, integer_of(top[-1]), integer_of(right))
                         : DECLINED;
            if (result != DECLINED) {
                top[-1] = result;
                continue;
            }
            SAVE();
            result = operator_apply(machine, now->index, *--top, right);
            break;
        }
        case OP_NATIVE:
            SAVE();
            result = now->native(machine, top - now->count, now->count);
            top -= now->count - now->kept;
            break;
        case OP_AWAIT:
            top -= now->count - now->kept;
            SAVE();
            result = now->native(machine, top - now->kept, now->count);
            if (result == SUSPENDED || result == ENTERED)
                return result;
            cancel_observe_await(machine, result);
            break;
        case OP_CALL_FUNCTION:
            SAVE();
            top -= now->count;
            result = call_function(machine, now, top);
            break;
        case OP_CALL_METHOD:
            SAVE();
            top -= now->count + 1;
            result = call_method(machine, top[0], now->index, top + 1, now->count, UNBOUND);
            break;
        case OP_JUMP:
            next = instructions + now->index;
            continue;
        case OP_LOOP:
            next = instructions + now->index;
            machine->state.steps_left -= now - next + 1;
            if (machine->state.steps_left < 0 || heap_is_due(machine)) {
                SAVE();
                frame = pause_in_loop(machine);
                top = frame->slots + frame->extent.end;
            }
            continue;
        case OP_JUMP_UNLESS:
            result = top[-1];
            if (!has_type(result, TYPE_BOOLEAN)) {
                SAVE();
                result = truth_of(machine, result);
            }
            if (result == RAISED)
                return RAISED;
            top--;
            next = result == VALUE_TRUE ? next : instructions + now->index;
            continue;
        case OP_JUMP_TABLE:
            next += integer_of(*--top);
            continue;
        case OP_NEXT:
            if (has_type(top[-1], TYPE_RANGE_ITERATOR)) {
                result = next_in_range(object_of(machine, top[-1]));
            } else {
                SAVE();
                result = iterator_next(machine, top[-1]);
            }
            if (result != EXHAUSTED)
                break;
            next = instructions + now->index;
            continue;
        case OP_YIELD:
            result = *--top;
            SAVE();
            if (frame->coroutine.object.flags & FRAME_AWAITED)
                return await_bare_yield(machine, result);
            frame->coroutine.object.state = COROUTINE_YIELDED;
            return result;
        case OP_DELEGATE:
            SAVE();
            if (frame->coroutine.object.flags & FRAME_AWAITED) {
                frame->extent.end--;
                result = await_iterable(machine, top[-1]);
            } else {
                result = delegate(machine, frame, top - 1, NONE);
            }
            if (result == SUSPENDED || result == ENTERED ||
                frame->coroutine.object.state == COROUTINE_YIELDED)
                return result;
            top--;
            break;
        case OP_CONTINUE:
            result = *--top;
            SAVE();
            if (continuation_ending(result) == ENDING_EXCEPTION)
                return raise_value(machine, top[-1]);
            next = instructions + continuation_pc(result);
            continue;
        case OP_RETURN:
            SAVE();
            return finish_frame(machine, frame, top[-1]);
        default:
            __builtin_unreachable();
        }
        // A call suspends only where the top level runs the loop.
        if (G_UNLIKELY(is_signal(result) | (result == UNBOUND))) {
            SAVE();
            return result == UNBOUND ? raise_unbound(machine, now) : result;
        }
        *top++ = result;
    }
#undef SAVE
}

Value frame_resume(Machine *machine, Coroutine *self, Value sent) {
    Frame *frame = (Frame *)self;
    CoroutineState state = self->object.state;
    self->object.state = COROUTINE_ACTIVE;
    if (state == COROUTINE_FRESH && sent == RAISED)
        return finish_frame(machine, frame, RAISED);
    if (state == COROUTINE_ACTIVE) {
        cancel_observe_await(machine, sent);
    } else if (state == COROUTINE_YIELDED &&
               machine->code->instructions[frame->pc].opcode == OP_DELEGATE) {
        sent = delegate(machine, frame, &frame->slots[frame->extent.end - 1], sent);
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
            return finish_frame(machine, frame, RAISED);
        sent = execute(machine, frame);
        if (sent != RAISED)
            return sent;
        frame = (Frame *)machine->running;
    }
}
