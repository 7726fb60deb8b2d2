// A native that meets a gap raises, so that whatever called it tidies up as it does for any error.
// The nearest frame then goes on with an unknown.
#include "vm/objects/unknown/gap.h"
#include "vm/core/operations.h"
#include "vm/core/run.h"
#include "vm/objects/unknown/unknown.h"

Value unmodelled(Machine *machine, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Value reason = string_formatted(machine, format, arguments);
    va_end(arguments);
    // The loop and asyncio's own coroutines have no use for an unknown.
    if (!machine->running || machine->running->object.type != TYPE_FRAME)
        machine_refuse(machine, "%s", string_text(machine, reason));
    raise_with(machine, CLASS_BASE_EXCEPTION, reason);
    ((Object *)object_of(machine, machine->exception))->state = EXCEPTION_OF_GAP;
    return RAISED;
}

// Where the result has a shape that the next instruction relies on: how far below the top the
// operand lies that is to be unknown instead. Else 0.
static uint32_t operand_to_blur(const Instruction *now) {
    if (now->opcode == OP_JUMP_UNLESS || now->opcode == OP_NEXT)
        return 1;
    if (now->opcode != OP_NATIVE)
        return 0;
    if (now->native == operation_iterate || now->native == operation_enter ||
        now->native == operation_extend)
        return 1;
    if (now->native == operation_merge || now->native == operation_put ||
        now->native == operation_raise)
        return 2;
    return now->native == operation_unpack ? 3 : 0;
}

static bool can_wait(const Instruction *now) {
    return now->opcode == OP_AWAIT || now->opcode == OP_DELEGATE || now->opcode == OP_YIELD;
}

// The operand that is this value, or the argument of a spread call that is; or NULL.
static Value *operand_holding(const Machine *machine, Frame *frame, const Instruction *now,
                              Value value) {
    bool is_native = now->opcode == OP_NATIVE || now->opcode == OP_AWAIT;
    for (uint32_t i = now->height; i-- > (is_native ? now->height - now->count : now->top);)
        if (frame->slots[i] == value)
            return &frame->slots[i];
    if (!is_native ||
        (now->native != operation_call_spread && now->native != operation_call_found_spread))
        return NULL;
    Value keywords = frame->slots[now->height - 1];
    Ref parts[] = {sequence_items(machine, frame->slots[now->height - 2]),
                   keywords == UNBOUND ? 0 : table_of(machine, keywords)->entries};
    for (size_t part = 0; part < G_N_ELEMENTS(parts); part++)
        for (uint32_t i = 0; i < vector_length(machine, parts[part]); i++)
            if (values_in(machine, parts[part])[i] == value)
                return &values_in(machine, parts[part])[i];
    return NULL;
}

// Natives check their arguments before they do anything, so the instruction can simply run again.
static const Instruction *retry_with_plain_form(Machine *machine, Frame *frame,
                                                const Instruction *now) {
    Value error = machine->exception;
    Value instance = exception_extra(machine, error)->whole;
    ((Object *)object_of(machine, error))->state = EXCEPTION_OF_PROGRAM;
    exception_extra(machine, error)->whole = UNBOUND;
    Value *operand = operand_holding(machine, frame, now, instance);
    if (!operand) {
        unmodelled(machine, "this use of a %s in place of a built-in value is not modelled",
                   type_name_of(machine, instance));
        return gap_bridge_over(machine, frame);
    }
    frame->extent.end = now->height;
    Value plain = plain_form_of(machine, instance);
    if (plain == RAISED)
        return NULL;
    if (has_type(plain, TYPE_INSTANCE)) {
        machine->exception = error;
        return NULL;
    }
    *operand = plain;
    return now;
}

const Instruction *gap_bridge_over(Machine *machine, Frame *frame) {
    const Instruction *now = &machine->code->instructions[frame->pc];
    if (!is_gap(machine, RAISED))
        return retry_with_plain_form(machine, frame, now);
    Value reason = sequence_values(machine, exception_args(machine, machine->exception))[0];
    uint32_t below = operand_to_blur(now);
    if (can_wait(now) || (below && is_unknown(frame->slots[now->height - below])))
        machine_refuse(machine, "%s", string_text(machine, reason));
    Value unknown = gap_note(machine, reason);
    if (below) {
        frame->slots[now->height - below] = unknown;
        return now;
    }
    frame->slots[now->target] = unknown;
    return now->next;
}

typedef struct Attempt {
    Frame *frame;
    const Instruction *first;
    Value outcome;
} Attempt;

static void attempt_execution(Machine *machine, void *context) {
    Attempt *attempt = context;
    attempt->outcome = frame_execute(machine, attempt->frame, attempt->first);
}

Value execute_forgivingly(Machine *machine, Frame *frame, const Instruction *first) {
    Attempt attempt = {frame, first, UNBOUND};
    uint32_t serial = machine->task ? machine->task->serial : 0;
    if (machine_attempt(machine, attempt_execution, &attempt))
        return attempt.outcome;
    frame = (Frame *)machine->running;
    if (machine->state.outcome != OUTCOME_REFUSED || !frame ||
        frame->coroutine.object.type != TYPE_FRAME ||
        serial != (machine->task ? machine->task->serial : 0) ||
        can_wait(&machine->code->instructions[frame->pc]))
        _longjmp(*machine->stop, 1);
    machine->state.outcome = OUTCOME_PENDING;
    return unmodelled(machine, "%s", machine->reason->str);
}

NATIVE(builtin_forgive) {
    return NONE;
}

Value gap_note(Machine *machine, Value reason) {
    event_emit(machine, (Event){.kind = EVENT_MARKED,
                                .reason = MARK_OF_GAP,
                                .task = machine->task,
                                .site = machine_site(machine),
                                .subject = reason});
    return builtin_unknown(machine, &(Value){UNBOUND}, 1);
}

void become_unknown(Machine *machine, Value known) {
    Value unknown = unknown_labelled(machine, type_name_of(machine, known));
    unknown_of(machine, unknown)->object.flags = UNKNOWN_IS_SOMETHING;
    fact_keep(machine, unknown, QUESTION_INSTANCE, class_of_value(machine, known), VALUE_TRUE);
    for (Object *object = object_after(machine, NULL); object;
         object = object_after(machine, object)) {
        const Type *type = machine->types[object->type];
        // Variables, items and attributes all lie in these. A field elsewhere expects its type.
        if (object->type == TYPE_VALUES || object->type == TYPE_FRAME) {
            Value *items = (Value *)((char *)object + type->fixed.size);
            const Extent *extent = object_extent(type, object);
            for (uint32_t i = extent->first; i < extent->end; i++)
                items[i] = items[i] == known ? unknown : items[i];
        }
    }
}

Value unmodelled_change(Machine *machine, Value known, const char *what) {
    Value outcome = unmodelled(machine, "%s is not modelled, so the %s is unknown from here on",
                               what, type_name_of(machine, known));
    become_unknown(machine, known);
    return outcome;
}

NATIVE(builtin_unmodelled) {
    return gap_note(machine, is_string(args[0]) ? args[0] : symbol_value(SYMBOL_EMPTY));
}
