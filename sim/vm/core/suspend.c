#include "vm/core/suspend.h"
#include "vm/core/frame.h"
#include "vm/core/operations.h"
#include "vm/core/run.h"
#include "vm/objects/generators/generator.h"

// What a call does with the result of the frame or native inside it.
typedef enum Handling {
    HANDLING_OTHER,
    HANDLING_RETURNS,
    HANDLING_CONSTRUCTS, // gives the instance in place of what __init__ returns
    // These step a generator: in a `for`, by next(), and at the two ends of a `with`.
    HANDLING_LOOPS,
    HANDLING_STEPS,
    HANDLING_ENTERS,
    HANDLING_EXITS,
} Handling;

// Stands between a suspended frame and its caller, for the C function that was to handle its
// result. `object.flags` is the Handling.
typedef struct Handover {
    Coroutine coroutine;
    Ref inner;
    Value subject;  // the instance or the generator
    Value fallback; // of next()
} Handover;

// The instruction runs again, and now finds its generator finished.
static Value repeat_instruction(Machine *machine, const Handover *handover) {
    Frame *frame = heap_at(machine, handover->coroutine.caller);
    frame->coroutine.object.state = COROUTINE_FRESH;
    return NONE;
}

static Value resume_handover(Machine *machine, Coroutine *self, Value sent) {
    const Handover *handover = (Handover *)self;
    Object *inner = heap_at(machine, handover->inner);
    Handling handling = self->object.flags;
    bool has_ended = inner->state == COROUTINE_FINISHED;
    inner->flags &= (uint16_t)~FRAME_SUSPENDED;
    if (handling == HANDLING_LOOPS || handling == HANDLING_STEPS)
        generator_watch(machine, handover->subject);
    if (sent == RAISED || handling == HANDLING_CONSTRUCTS)
        return sent == RAISED ? RAISED : handover->subject;
    if (handling == HANDLING_EXITS)
        return has_ended ? VALUE_TRUE
                         : raise_unworded(machine, CLASS_RUNTIME_ERROR, "generator didn't stop");
    if (!has_ended)
        return sent;
    if (handling == HANDLING_ENTERS)
        return raise_message(machine, CLASS_RUNTIME_ERROR, "generator didn't yield");
    if (handling == HANDLING_LOOPS)
        return repeat_instruction(machine, handover);
    if (handover->fallback != UNBOUND)
        return handover->fallback;
    return sent == NONE ? raise_class(machine, CLASS_STOP_ITERATION)
                        : raise_with(machine, CLASS_STOP_ITERATION, sent);
}

const Type handover_type = {
    .id = TYPE_HANDOVER,
    COROUTINE_TYPE("call", resume_handover),
    .fixed = {.size = sizeof(Handover),
              .refs = COROUTINE_REFS | FIELD(Handover, inner),
              .values = FIELD(Handover, subject) | FIELD(Handover, fallback)},
};

static const char *name_of(const Machine *machine, const Frame *frame) {
    return program_text(machine->program,
                        machine->program->functions[frame_function(machine, frame)].name);
}

static Handling returns_if(bool condition) {
    return condition ? HANDLING_RETURNS : HANDLING_OTHER;
}

// `inner` is the frame that the call has led to, or NULL if that is the suspending native.
static Handling handling_by(const Machine *machine, Value callee, const Frame *inner) {
    if (has_type(callee, TYPE_CLASS))
        return inner && strcmp(name_of(machine, inner), "__init__") == 0 ? HANDLING_CONSTRUCTS
                                                                         : HANDLING_OTHER;
    if (has_type(callee, TYPE_BUILTIN))
        return returns_if(!inner && strchr(builtin_info[payload_of(callee)].name, '.'));
    if (has_type(callee, TYPE_BOUND_METHOD)) {
        Value self = bound_method_self(machine, callee);
        return returns_if(user_class_of(machine, self) || is_class(self) ||
                          (!inner && is_asyncios(self)));
    }
    return HANDLING_RETURNS;
}

static Handling handling_by_method(Machine *machine, Value self, Symbol name, const Frame *inner) {
    // The look-up itself may be what led to the inner frame.
    Value member = special_find(machine, self, program_text(machine->program, name));
    if (has_type(member, TYPE_PROPERTY) ||
        (inner && g_str_has_prefix(name_of(machine, inner), "__get")))
        return HANDLING_OTHER;
    return handling_by(machine, attribute_get(machine, self, name), inner);
}

static Handling handling_by_native(Machine *machine, Native *native, const Value *operands,
                                   const Frame *inner) {
    if (native == operation_call || native == operation_call_spread)
        return handling_by(machine, operands[0], inner);
    if (native == operation_call_found || native == operation_call_found_spread)
        return has_type(operands[1], TYPE_CONSTANT_STRING)
                   ? handling_by_method(machine, operands[0], payload_of(operands[1]), inner)
                   : handling_by(machine, operands[1], inner);
    if (native == operation_enter || native == operation_exit)
        return returns_if(!inner || user_class_of(machine, operands[0]));
    if (native == operation_get_attribute || native == operation_get_item)
        return HANDLING_RETURNS;
        // Of Python's own builtins, those that call a function go on to use its result.
#define X(id, function, name, runtimes, signature)                                                 \
    if (native == (function))                                                                      \
        return returns_if(!inner && strchr(name, '.'));
#include "program/builtins.def"
#undef X
    return returns_if(!inner);
}

static const Instruction *instruction_of(const Machine *machine, const Frame *frame) {
    return &machine->code->instructions[frame->pc];
}

static const Value *operands_of(const Machine *machine, const Frame *frame) {
    const Instruction *call = instruction_of(machine, frame);
    return &frame->slots[call->top - (call->opcode == OP_NEXT ? 1 : call->kept)];
}

static FunctionKind kind_of(const Machine *machine, const Frame *frame) {
    return machine->code->routines[frame_function(machine, frame)].kind;
}

static Handling handling_of_generator(const Machine *machine, const Instruction *call,
                                      Value operand, const Frame *inner) {
    Native *native = call->opcode == OP_NATIVE ? call->native : NULL;
    if (generator_frame(machine, operand) == inner)
        return call->opcode == OP_NEXT  ? HANDLING_LOOPS
               : native == builtin_next ? HANDLING_STEPS
                                        : HANDLING_OTHER;
    if (!has_type(operand, TYPE_GENERATOR_CONTEXT))
        return HANDLING_OTHER;
    return native == operation_enter  ? HANDLING_ENTERS
           : native == operation_exit ? HANDLING_EXITS
                                      : HANDLING_OTHER;
}

static Handling handling_in(Machine *machine, const Frame *frame, const Frame *inner) {
    const Instruction *call = instruction_of(machine, frame);
    const Value *operands = operands_of(machine, frame);
    if (kind_of(machine, frame) != FUNCTION_PLAIN && kind_of(machine, frame) != FUNCTION_GENERATOR)
        return HANDLING_OTHER;
    if (inner && kind_of(machine, inner) == FUNCTION_GENERATOR)
        return handling_of_generator(machine, call, operands[0], inner);
    if (call->opcode == OP_CALL_METHOD)
        return handling_by_method(machine, operands[0], call->index, inner);
    if (call->opcode == OP_NATIVE || call->opcode == OP_AWAIT)
        return handling_by_native(machine, call->native, operands, inner);
    return returns_if(call->opcode == OP_CALL_FUNCTION);
}

static void interpose(Machine *machine, Handling handling, Frame *inner, const Value *operands) {
    Handover *handover = heap_new(machine, TYPE_HANDOVER, sizeof *handover);
    handover->coroutine.object.state = COROUTINE_ACTIVE;
    handover->coroutine.object.flags = (uint16_t)handling;
    handover->coroutine.caller = inner->coroutine.caller;
    handover->inner = ref_of(machine, inner);
    handover->subject = handling == HANDLING_CONSTRUCTS ? inner->slots[0] : operands[0];
    handover->fallback = handling == HANDLING_STEPS ? operands[1] : UNBOUND;
    inner->coroutine.caller = ref_of(machine, handover);
}

// Leaves each frame that is on the C stack as if its instruction had returned SUSPENDED.
static void detach_frames(Machine *machine, const char *doing) {
    Frame *inner = NULL;
    for (Coroutine *outer = machine->running; outer;) {
        Frame *frame = (Frame *)outer;
        if (outer->object.type != TYPE_FRAME)
            machine_refuse(machine, "%s here is not modelled", doing);
        Handling handling = handling_in(machine, frame, inner);
        if (handling == HANDLING_OTHER)
            machine_refuse(machine, "%s from a function that a builtin calls is not modelled",
                           doing);
        if (inner && handling != HANDLING_RETURNS)
            interpose(machine, handling, inner, operands_of(machine, frame));
        frame->extent.end = instruction_of(machine, frame)->top;
        // The frames around one that was suspended before are off the stack already.
        if (outer->object.flags & FRAME_SUSPENDED)
            return;
        outer->object.flags |= FRAME_SUSPENDED;
        inner = frame;
        outer = heap_at_or_null(machine, outer->caller);
    }
}

Value calls_suspend(Machine *machine, const char *doing) {
    if (!machine->nesting && machine->running->object.type == TYPE_FRAME &&
        machine->code->instructions[((Frame *)machine->running)->pc].opcode == OP_AWAIT)
        return SUSPENDED;
    detach_frames(machine, doing);
    _longjmp(*machine->stop, 1);
}

static void run(Machine *machine, void *sent) {
    *(Value *)sent = coroutines_run(machine, NULL, *(Value *)sent);
}

Value calls_run(Machine *machine, Value sent) {
    if (machine_attempt(machine, run, &sent))
        return sent;
    if (machine->state.outcome != OUTCOME_PENDING)
        _longjmp(*machine->stop, 1);
    return SUSPENDED;
}
