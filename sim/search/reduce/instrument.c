// The search's own copy of the code calls a wrapper in place of each native that only
// computes. It hands on the samples of forgotten values, and forgets the result.
#include "search/reduce/forgotten.h"
#include "search/reduce/liveness.h"
#include "vm/core/frame.h"
#include "vm/core/operations.h"
#include "vm/core/steps.h"
#include "vm/objects/objects.h"

enum {
    MAX_OPERANDS = 16
};

static Native *wrapped_native(const Machine *machine) {
    return forgetting_of(machine)->wrapped[((const Frame *)machine->running)->pc];
}

static bool is_display(Value value) {
    return has_type(value, TYPE_LIST) || has_type(value, TYPE_TUPLE);
}

// Also within a list or tuple, as the parts of an f-string and the operands of `%` come.
static Value sampled(Machine *machine, Value value, ValueSource *source, bool *found) {
    bool is_many = is_display(value);
    uint32_t count = is_many ? vector_length(machine, sequence_items(machine, value)) : 1;
    const Value *parts = is_many ? values_in(machine, sequence_items(machine, value)) : &value;
    bool has_abstract = false;
    for (uint32_t i = 0; i < count; i++)
        has_abstract |= is_abstract(parts[i]);
    if (!has_abstract)
        return value;
    *found = true;
    *source = MAX(*source, source_of_all(machine, parts, count));
    if (!is_many)
        return sample_of(machine, value);
    Value copy = sequence_new(machine, type_of(value), parts, count);
    for (uint32_t i = 0; i < count; i++) {
        Value *part = &values_in(machine, sequence_items(machine, copy))[i];
        *part = sample_of(machine, *part);
    }
    return copy;
}

// Whether the native, given values of these types, fails either always or never.
typedef bool Domain(const Machine *machine, const Value *args, const Value *samples,
                    uint32_t count);

static Value compute(Machine *machine, Native *native, Domain *is_total, const Value *args,
                     uint32_t count) {
    Value samples[MAX_OPERANDS];
    ValueSource source = SOURCE_CLOCK;
    bool found = false;
    for (uint32_t i = 0; count <= MAX_OPERANDS && i < count; i++)
        samples[i] = sampled(machine, args[i], &source, &found);
    if (!found || !is_total(machine, args, samples, count))
        return native(machine, args, count);
    Value result = native(machine, samples, count);
    if (result == RAISED || is_unknown(result))
        return result;
    return source == SOURCE_CLOCK ? forgotten_from_clock(machine, result)
                                  : forgotten_new(machine, source, result);
}

static bool are_plain_numbers(const Machine *machine, const Value *args, const Value *samples,
                              uint32_t count) {
    (void)args;
    for (uint32_t i = 0; i < count; i++)
        if (samples[i] != UNBOUND && !number_of(machine, samples[i], &(double){0}))
            return false;
    return true;
}

// Among spans of time, min() and max() can be exact.
static bool are_alike(const Machine *machine, const Value *args, const Value *samples,
                      uint32_t count) {
    bool has_span = false;
    bool has_forgotten = false;
    for (uint32_t i = 0; i < count; i++) {
        has_span |= has_type(args[i], TYPE_SPAN);
        has_forgotten |= is_forgotten(args[i]);
    }
    return has_forgotten && !has_span && are_plain_numbers(machine, args, samples, count);
}

static bool is_any_text(const Machine *machine, const Value *args, const Value *samples,
                        uint32_t count) {
    (void)machine, (void)samples, (void)count;
    // A format that is itself forgotten might not suit its value.
    return count < 3 || !is_abstract(args[count - 1]);
}

static bool has_known_template(const Machine *machine, const Value *args, const Value *samples,
                               uint32_t count) {
    (void)machine, (void)samples, (void)count;
    return has_type(args[0], TYPE_CONSTANT_STRING);
}

static NATIVE(compute_number) {
    return compute(machine, wrapped_native(machine), are_plain_numbers, args, count);
}

static NATIVE(compute_extreme) {
    return compute(machine, wrapped_native(machine), are_alike, args, count);
}

static NATIVE(compute_text) {
    return compute(machine, wrapped_native(machine), is_any_text, args, count);
}

static NATIVE(compute_template) {
    return compute(machine, wrapped_native(machine), has_known_template, args, count);
}

static NATIVE(apply_modulo) {
    return operator_apply(machine, OPERATOR_MODULO, args[0], args[1]);
}

static Native *wrapper_for(const Code *code, Native *native) {
    static const struct {
        BuiltinId id;
        Native *wrapper;
    } builtins[] = {
        {BUILTIN_INT, compute_number},   {BUILTIN_FLOAT, compute_number},
        {BUILTIN_ROUND, compute_number}, {BUILTIN_ABS, compute_number},
        {BUILTIN_FLOOR, compute_number}, {BUILTIN_CEIL, compute_number},
        {BUILTIN_MIN, compute_extreme},  {BUILTIN_MAX, compute_extreme},
        {BUILTIN_STR, compute_text},     {BUILTIN_REPR, compute_text},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(builtins); i++)
        if (native == builtin_native(code->runtime, builtins[i].id))
            return builtins[i].wrapper;
    return native == operation_field || native == operation_join ? compute_text : NULL;
}

// `"...".format(...)`: the method was looked up by the last step to leave a value in its slot.
static bool calls_format(const Code *code, const Instruction *call) {
    if (call->native != operation_call_found)
        return false;
    const Instruction *find = call - 1;
    while (find->top != call->top + 1)
        find--;
    return find->opcode == OP_NATIVE && find->native == operation_find_method &&
           strcmp(program_text(code->program, payload_of(find[-1].constant)), "format") == 0;
}

void instrument_natives(Forgetting *forgetting) {
    Code *code = forgetting->code;
    forgetting->wrapped = g_new0(Native *, code_length(code));
    forgetting->prints = g_new0(bool, code_length(code));
    for (uint32_t pc = 0; pc < code_length(code); pc++) {
        Instruction *step = &code->instructions[pc];
        Native *wrapper = NULL;
        forgetting->prints[pc] = step->opcode == OP_NATIVE && step->native == builtin_print;
        if (step->opcode == OP_BINARY && step->index == OPERATOR_MODULO && !step->kept) {
            step->opcode = OP_NATIVE;
            step->count = 2;
            step->native = apply_modulo;
            wrapper = compute_template;
        } else if (step->opcode == OP_NATIVE) {
            wrapper = calls_format(code, step) ? compute_template : wrapper_for(code, step->native);
        }
        if (wrapper) {
            forgetting->wrapped[pc] = step->native;
            step->native = wrapper;
        }
    }
}
