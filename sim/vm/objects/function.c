// The attributes of the user's functions, coroutines and generators.
#include "vm/objects/generators/generator.h"

// What decorators read of __code__: the names of the parameters.
static Value code_new(Machine *machine, const Function *function) {
    uint32_t count = function->positional_count + function->keyword_only_count +
                     function->takes_rest + function->takes_keywords;
    Value names = sequence_new(machine, TYPE_TUPLE, NULL, 0);
    for (uint32_t i = 0; i < count; i++)
        sequence_push(machine, names, symbol_value(function->locals[i]));
    if (function->local_count > count)
        sequence_push(machine, names, opaque_new(machine, "a function's other variables", NONE));
    Value code = builtin_unknown(machine, (Value[]){string_named(machine, "__code__")}, 1);
    attribute_set_named(machine, code, string_named(machine, "co_varnames"), names);
    attribute_set_named(machine, code, string_named(machine, "co_argcount"),
                        integer_value(function->positional_count));
    return code;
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
    if (lists_word("__qualname__ __module__ __doc__", string_text(machine, name)))
        return opaque_new(machine, "a function's __qualname__, __module__ or __doc__", NONE);
    return DECLINED;
}
