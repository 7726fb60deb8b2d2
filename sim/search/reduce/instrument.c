// The search's own copy of the code calls a wrapper in place of each native that only
// computes. It hands on the samples of forgotten values, and forgets the result.
#include "search/reduce/forgotten.h"
#include "search/reduce/liveness.h"
#include "vm/core/frame.h"
#include "vm/core/operations.h"
#include "vm/core/steps.h"
#include "vm/objects/text/text.h"

enum {
    MAX_OPERANDS = 16
};

static Native *wrapped_native(const Machine *machine) {
    return forgetting_of(machine)->wrapped[((const Frame *)machine->running)->pc];
}

static bool is_display(Value value) {
    return has_type(value, TYPE_LIST) || has_type(value, TYPE_TUPLE);
}

// The parts of an f-string and the operands of `%` come in a list or tuple.
static const Value *parts_of(const Machine *machine, const Value *value, uint32_t *count) {
    Ref items = is_display(*value) ? sequence_items(machine, *value) : 0;
    *count = is_display(*value) ? vector_length(machine, items) : 1;
    return is_display(*value) ? values_in(machine, items) : value;
}

typedef struct Operands {
    ValueSource source;
    bool has_abstract;
    bool has_unknown;
} Operands;

static Operands survey_operands(const Machine *machine, const Value *args, uint32_t count) {
    Operands found = {.source = SOURCE_CLOCK};
    for (uint32_t i = 0, part_count; i < count; i++) {
        const Value *parts = parts_of(machine, &args[i], &part_count);
        found.source = MAX(found.source, source_of_all(machine, parts, part_count));
        for (uint32_t j = 0; j < part_count; j++) {
            found.has_abstract |= is_abstract(parts[j]);
            found.has_unknown |= is_unknown(parts[j]);
        }
    }
    return found;
}

// An unknown remembers each text that is made with it, so that must not depend on a sample.
static Value stand_in_for(Machine *machine, Value value, bool is_beside_unknown) {
    return is_beside_unknown ? constant_like(machine, value) : sample_of(machine, value);
}

static Value sampled(Machine *machine, Value value, bool is_beside_unknown) {
    if (!is_display(value) || !survey_operands(machine, &value, 1).has_abstract)
        return stand_in_for(machine, value, is_beside_unknown);
    uint32_t count;
    const Value *parts = parts_of(machine, &value, &count);
    Value copy = sequence_new(machine, type_of(value), parts, count);
    for (uint32_t i = 0; i < count; i++) {
        Value *part = &values_in(machine, sequence_items(machine, copy))[i];
        *part = stand_in_for(machine, *part, is_beside_unknown);
    }
    return copy;
}

// Whether the native, given values of these types, fails either always or never.
typedef bool Domain(const Machine *machine, const Value *args, const Value *samples,
                    uint32_t count);

static Value compute(Machine *machine, Native *native, Domain *is_total, const Value *args,
                     uint32_t count) {
    Operands operands = survey_operands(machine, args, count);
    if (!operands.has_abstract || count > MAX_OPERANDS)
        return native(machine, args, count);
    Value samples[MAX_OPERANDS];
    for (uint32_t i = 0; i < count; i++)
        samples[i] = sampled(machine, args[i], operands.has_unknown);
    if (!is_total(machine, args, samples, count))
        return native(machine, args, count);
    Value result = native(machine, samples, count);
    if (result == RAISED || (is_unknown(result) && operands.source == SOURCE_CLOCK))
        return result;
    return operands.source == SOURCE_CLOCK ? forgotten_from_clock(machine, result)
                                           : forgotten_new(machine, operands.source, result);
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
    (void)samples, (void)count;
    if (!has_type(args[0], TYPE_CONSTANT_STRING) && !has_type(args[0], TYPE_BYTES))
        return false;
    // Not every number is a character.
    Chars template = text_chars(machine, args[0]);
    return !memmem(template.bytes, template.length, "%c", 2);
}

static bool is_bounded_function(const Machine *machine, const Value *args, const Value *samples,
                                uint32_t count) {
    return has_type(args[0], TYPE_CONSTANT_STRING) &&
           NAME_IS_ONE_OF(program_text(machine->program, payload_of(args[0])), "sin", "cos", "atan",
                          "tanh") &&
           are_plain_numbers(machine, args + 1, samples + 1, count - 1);
}

static bool has_default_encoding(const Machine *machine, const Value *args, const Value *samples,
                                 uint32_t count) {
    (void)machine, (void)count;
    return is_string(samples[0]) && args[1] == UNBOUND;
}

static NATIVE(encode_exactly) {
    Value text = forgotten_look(machine, args[0]);
    return is_string(text) ? string_encode(machine, (Value[]){text, args[1], args[2]}, count)
                           : NONE;
}

static NATIVE(encode) {
    return compute(machine, encode_exactly, has_default_encoding, args, count);
}

const Method forgotten_methods[] = {{"encode", encode, "/m encoding= errors=", ON_ALL}, {0}};

static NATIVE(compute_function) {
    return compute(machine, wrapped_native(machine), is_bounded_function, args, count);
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
        {BUILTIN_INT, compute_number},    {BUILTIN_FLOAT, compute_number},
        {BUILTIN_ROUND, compute_number},  {BUILTIN_ABS, compute_number},
        {BUILTIN_FLOOR, compute_number},  {BUILTIN_CEIL, compute_number},
        {BUILTIN_MIN, compute_extreme},   {BUILTIN_MAX, compute_extreme},
        {BUILTIN_HEX, compute_number},    {BUILTIN_BIN, compute_number},
        {BUILTIN_LIBM, compute_function}, {BUILTIN_STR, compute_text},
        {BUILTIN_REPR, compute_text},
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
