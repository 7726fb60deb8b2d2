// The attributes of the user's functions, coroutines and generators.
#include "vm/objects/generators/generator.h"

enum {
    FLAGS_OF_ANY = 3,
    FLAG_TAKES_REST = 4,
    FLAG_TAKES_KEYWORDS = 8,
    FLAG_IS_NESTED = 16,
};

static void set_number(Machine *machine, Value code, const char *name, uint32_t number) {
    attribute_set_named(machine, code, string_named(machine, name), integer_value(number));
}

// What decorators read of __code__: the parameters.
static Value code_new(Machine *machine, const Function *function) {
    uint32_t count = function->positional_count + function->keyword_only_count +
                     function->takes_rest + function->takes_keywords;
    Value names = sequence_new(machine, TYPE_TUPLE, NULL, 0);
    uint32_t positional_only = 0;
    for (uint32_t i = 0; i < count; i++) {
        const char *name = program_text(machine->program, function->locals[i]);
        // The import ends the name of a positional-only one with a slash.
        size_t start = machine->scratch->len;
        g_string_append_len(machine->scratch, name, (gssize)strcspn(name, "/"));
        positional_only += strchr(name, '/') != NULL;
        sequence_push(machine, names, string_from_scratch(machine, start));
    }
    if (function->local_count > count)
        sequence_push(machine, names, opaque_new(machine, "a function's other variables", NONE));
    Value code = builtin_unknown(machine, (Value[]){string_named(machine, "__code__")}, 1);
    attribute_set_named(machine, code, string_named(machine, "co_varnames"), names);
    set_number(machine, code, "co_argcount", function->positional_count);
    set_number(machine, code, "co_posonlyargcount", positional_only);
    set_number(machine, code, "co_kwonlyargcount", function->keyword_only_count);
    static const uint32_t kinds[] = {[FUNCTION_GENERATOR] = 0x20,
                                     [FUNCTION_COROUTINE] = 0x80,
                                     [FUNCTION_ASYNC_GENERATOR] = 0x200};
    set_number(machine, code, "co_flags",
               FLAGS_OF_ANY | (function->parent ? FLAG_IS_NESTED : 0) | kinds[function->kind] |
                   function->takes_rest * FLAG_TAKES_REST |
                   function->takes_keywords * FLAG_TAKES_KEYWORDS);
    return code;
}

// __defaults__, or __kwdefaults__.
static Value defaults_of(Machine *machine, Value self, const Function *function, bool are_named) {
    const Closure *closure = has_type(self, TYPE_CLOSURE) ? object_of(machine, self) : NULL;
    Value found = are_named ? dict_new(machine) : sequence_new(machine, TYPE_TUPLE, NULL, 0);
    bool has_any = false;
    for (uint32_t i = 0; i < function->defaults.count; i++) {
        Value value = parameter_default(machine, function, closure, i);
        if (value == UNBOUND || are_named != (i >= function->positional_count))
            continue;
        has_any = true;
        if (are_named)
            table_set(machine, found, symbol_value(function->locals[i]), value);
        else
            sequence_push(machine, found, value);
    }
    return has_any ? found : NONE;
}

static FunctionId function_behind(const Machine *machine, Value value) {
    if (is_function(value))
        return function_of(machine, value);
    if (on_micropython(machine))
        return 0;
    if (has_type(value, TYPE_GENERATOR) || has_type(value, TYPE_ASYNC_GENERATOR))
        return frame_function(machine, frame_inside(machine, value));
    return has_type(value, TYPE_FRAME) ? frame_function(machine, object_of(machine, value)) : 0;
}

Value function_attribute(Machine *machine, Value self, Value name) {
    FunctionId id = function_behind(machine, self);
    if (!id)
        return DECLINED;
    const Function *function = &machine->program->functions[id];
    if (string_is(machine, name, "__name__"))
        return symbol_value(function->name);
    if (on_micropython(machine))
        return DECLINED;
    if (string_is(machine, name, "__code__") && is_function(self))
        return code_new(machine, function);
    if (is_function(self) && lists_word("__defaults__ __kwdefaults__", string_text(machine, name)))
        return defaults_of(machine, self, function, !string_is(machine, name, "__defaults__"));
    if (lists_word("__qualname__ __module__ __doc__", string_text(machine, name)))
        return opaque_new(machine, "a function's __qualname__, __module__ or __doc__", NONE);
    return DECLINED;
}
