// Matching arguments to parameters, for natives and for the user's functions.
#include "vm/core/call.h"
#include "vm/core/frame.h"
#include "vm/objects/unknown/unknown.h"

Signature signature_parse(const char *text) {
    Signature signature = {0};
    if (text && *text == '/') {
        signature.positional_on = text[1] == 'm' ? ON_MICROPYTHON : ON_ALL;
        text += strcspn(text, " ");
        text += *text == ' ';
    }
    signature.text = text;
    bool by_keyword = false;
    while (text && *text) {
        size_t length = strcspn(text, " ");
        if (*text == ';') {
            by_keyword = true;
        } else if (*text != '*') {
            signature.named++;
            signature.positional += !by_keyword;
            if (text[length - 1] != '=')
                signature.required++;
        } else if (length == 1) {
            signature.takes_rest = true;
        } else {
            signature.takes_keywords = true;
        }
        text += length + (text[length] == ' ');
    }
    g_assert(signature.named <= MAX_NAMED_PARAMETERS);
    return signature;
}

int signature_find(const Signature *signature, Chars name) {
    int place = 0;
    for (const char *text = signature->text; text && *text;) {
        size_t length = strcspn(text, "= ");
        if (*text != '*' && length == name.length && memcmp(text, name.bytes, length) == 0)
            return place;
        place += *text != '*' && *text != ';';
        text += length + strspn(text + length, "= ");
    }
    return -1;
}

static Value mismatch(Machine *machine, const char *name, const char *problem) {
    return raise_unworded(machine, CLASS_TYPE_ERROR, "%s() %s", name, problem);
}

// Puts one keyword argument in its parameter's slot or, if it has none, among the `others`.
static Value bind_keyword(Machine *machine, const char *name, Value *slot, Value *others,
                          const Value pair[2]) {
    if (slot && *slot != UNBOUND)
        return mismatch(machine, name, "got multiple values for an argument");
    if (slot) {
        *slot = pair[1];
        return NONE;
    }
    if (!others)
        return mismatch(machine, name, "got an unexpected keyword argument");
    if (*others == UNBOUND)
        *others = dict_new(machine);
    return item_set(machine, *others, pair[0], pair[1]);
}

static uint32_t keyword_count(const Machine *machine, const Arguments *arguments) {
    return arguments->keywords == UNBOUND ? 0 : dict_length(machine, arguments->keywords);
}

APART Value native_call(Machine *machine, Native *native, const Signature *signature,
                        const char *name, const Arguments *arguments) {
    enum {
        SMALL = MAX_NAMED_PARAMETERS + 4
    };
    uint32_t first = arguments->self != UNBOUND;
    uint32_t rest = signature->takes_rest ? arguments->count : 0;
    bool is_open =
        arguments->keywords != UNBOUND && keywords_are_open(machine, arguments->keywords);
    uint32_t given = MIN(arguments->count, rest + signature->positional);
    uint32_t total = first + rest + signature->named + signature->takes_keywords;
    if (given < arguments->count && !is_open)
        return mismatch(machine, name, "was given too many arguments");
    if (keyword_count(machine, arguments) && machine_is_on(machine, signature->positional_on))
        return mismatch(machine, name, "takes no keyword arguments");
    Value small[SMALL] = {0};
    Value *bound = total <= SMALL
                       ? small
                       : (Value *)((Vector *)heap_new_with_items(machine, TYPE_VALUES, total) + 1);
    bound[0] = arguments->self;
    for (uint32_t i = 0; i < given; i++)
        bound[first + i] = arguments->values[i];

    Value *named = bound + first + rest;
    for (uint32_t i = 0; i < keyword_count(machine, arguments); i++) {
        Value pair[2];
        dict_entry(machine, arguments->keywords, i, &pair[0], &pair[1]);
        int place =
            is_string(pair[0]) ? signature_find(signature, string_chars(machine, pair[0])) : -1;
        Value *others = signature->takes_keywords ? &bound[total - 1] : NULL;
        if (bind_keyword(machine, name, place < 0 ? NULL : &named[place], others, pair) == RAISED)
            return RAISED;
    }
    for (uint32_t i = 0; i < signature->required; i++) {
        if (named[i] == UNBOUND && !is_open)
            return mismatch(machine, name, "is missing a required argument");
        if (named[i] == UNBOUND)
            named[i] = unknown_labelled(machine, "argument");
    }
    return native(machine, bound, total);
}

static Value *parameter_slot(Machine *machine, const Function *function, Frame *frame, Value key) {
    if (!is_string(key))
        return NULL;
    Chars name = string_chars(machine, key);
    Symbol symbol = program_find_symbol(machine->program, name.bytes, name.length);
    for (uint32_t i = 0; i < function->positional_count + function->keyword_only_count; i++)
        if (function->locals[i] == symbol)
            return &frame->slots[i];
    return NULL;
}

static Value bind_positional(Machine *machine, const Function *function, Frame *frame,
                             const Arguments *arguments) {
    Value *rest = &frame->slots[function->positional_count + function->keyword_only_count];
    if (function->takes_rest)
        *rest = sequence_new(machine, TYPE_TUPLE, NULL, 0);
    uint32_t first = arguments->self != UNBOUND;
    for (uint32_t i = 0; i < first + arguments->count; i++) {
        Value value = i < first ? arguments->self : arguments->values[i - first];
        if (i < function->positional_count) {
            frame->slots[i] = value;
        } else if (function->takes_rest) {
            values_push(machine, &((Sequence *)object_of(machine, *rest))->items, value);
        } else if (!keywords_are_open(machine, arguments->keywords)) {
            return mismatch(machine, program_text(machine->program, function->name),
                            "was given too many arguments");
        }
    }
    return NONE;
}

Value parameter_default(Machine *machine, const Function *function, const Closure *closure,
                        uint32_t place) {
    if (place >= function->defaults.count || !function->defaults.at[place])
        return UNBOUND;
    return closure ? values_in(machine, closure->defaults)[place]
                   : literal_value(function->defaults.at[place]);
}

APART static Frame *bind_by_the_rules(Machine *machine, Value callee, const Arguments *arguments) {
    const Closure *closure = has_type(callee, TYPE_CLOSURE) ? object_of(machine, callee) : NULL;
    FunctionId id = function_of(machine, callee);
    const Function *function = &machine->program->functions[id];
    const char *name = program_text(machine->program, function->name);
    uint32_t parameter_count = function->positional_count + function->keyword_only_count;
    Frame *frame = frame_new(machine, id);
    frame->outer = closure ? closure->outer : 0;
    if (bind_positional(machine, function, frame, arguments) == RAISED)
        return NULL;

    Value *others =
        function->takes_keywords ? &frame->slots[parameter_count + function->takes_rest] : NULL;
    bool is_open = keywords_are_open(machine, arguments->keywords);
    if (others)
        *others = is_open ? keywords_opened(machine, UNBOUND) : dict_new(machine);
    for (uint32_t i = 0; i < keyword_count(machine, arguments); i++) {
        Value pair[2];
        dict_entry(machine, arguments->keywords, i, &pair[0], &pair[1]);
        if (bind_keyword(machine, name, parameter_slot(machine, function, frame, pair[0]), others,
                         pair) == RAISED)
            return NULL;
    }
    for (uint32_t i = 0; i < parameter_count; i++) {
        if (frame->slots[i] != UNBOUND)
            continue;
        frame->slots[i] = parameter_default(machine, function, closure, i);
        if (is_open)
            frame->slots[i] = guess_argument(
                machine, program_text(machine->program, function->locals[i]), frame->slots[i]);
        if (frame->slots[i] == UNBOUND) {
            mismatch(machine, name, "is missing a required argument");
            return NULL;
        }
    }
    return frame;
}

Frame *frame_bind(Machine *machine, Value callee, const Arguments *arguments) {
    FunctionId id = function_of(machine, callee);
    uint32_t first = arguments->self != UNBOUND;
    if (arguments->keywords != UNBOUND ||
        !takes_exactly(&machine->program->functions[id], first + arguments->count))
        return bind_by_the_rules(machine, callee, arguments);
    Frame *frame = frame_with(machine, id, &arguments->self, first);
    for (uint32_t i = 0; i < arguments->count; i++)
        frame->slots[first + i] = arguments->values[i];
    if (has_type(callee, TYPE_CLOSURE))
        frame->outer = ((const Closure *)object_of(machine, callee))->outer;
    return frame;
}
