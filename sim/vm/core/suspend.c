#include "vm/core/suspend.h"
#include "vm/core/frame.h"
#include "vm/core/operations.h"
#include "vm/core/run.h"
#include "vm/objects/classes/class.h"

// Stands between a suspended __init__ and its caller, which wants the instance.
typedef struct Construction {
    Coroutine coroutine;
    Value instance;
} Construction;

static Value resume_construction(G_GNUC_UNUSED Machine *machine, Coroutine *self, Value sent) {
    return sent == RAISED ? RAISED : ((const Construction *)self)->instance;
}

const Type construction_type = {
    .id = TYPE_CONSTRUCTION,
    COROUTINE_TYPE("__init__", resume_construction),
    .fixed = {.size = sizeof(Construction),
              .refs = COROUTINE_REFS,
              .values = FIELD(Construction, instance)},
};

// What a call does with the result of the frame or native inside it.
typedef enum Handling {
    HANDLING_OTHER,
    HANDLING_RETURNS,
    HANDLING_CONSTRUCTS,
} Handling;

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

static Handling handling_in(Machine *machine, const Frame *frame, const Frame *inner) {
    const Instruction *call = &machine->code->instructions[frame->pc];
    const Value *operands = &frame->slots[call->top - call->kept];
    if (machine->code->routines[frame_function(machine, frame)].kind != FUNCTION_PLAIN)
        return HANDLING_OTHER;
    if (call->opcode == OP_CALL_METHOD)
        return handling_by_method(machine, operands[0], call->index, inner);
    if (call->opcode == OP_NATIVE || call->opcode == OP_AWAIT)
        return handling_by_native(machine, call->native, operands, inner);
    return returns_if(call->opcode == OP_CALL_FUNCTION);
}

static void interpose_construction(Machine *machine, Frame *initialiser) {
    Construction *construction = heap_new(machine, TYPE_CONSTRUCTION, sizeof *construction);
    construction->coroutine.object.state = COROUTINE_ACTIVE;
    construction->coroutine.caller = initialiser->coroutine.caller;
    construction->instance = initialiser->slots[0];
    initialiser->coroutine.caller = ref_of(machine, construction);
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
            machine_refuse(machine,
                           "%s from a generator, or from a function that a builtin calls, is not "
                           "modelled",
                           doing);
        if (handling == HANDLING_CONSTRUCTS)
            interpose_construction(machine, inner);
        frame->extent.end = machine->code->instructions[frame->pc].top;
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
