// The tests of `inspect` by which a decorator chooses its wrapper.
#include "vm/objects/classes/class.h"

static Value answer(Machine *machine, Value value, BuiltinId test, bool holds) {
    return is_unknown(value)
               ? unknown_answer(machine, value, OPERATOR_IS, VALUE_OF(TYPE_BUILTIN, test))
               : boolean_value(holds);
}

static Value is_function_of_kind(Machine *machine, Value value, BuiltinId test, FunctionKind kind) {
    Value inner = innermost_callable(machine, value);
    return answer(machine, inner, test,
                  is_function(inner) &&
                      machine->program->functions[function_of(machine, inner)].kind == kind);
}

NATIVE(builtin_is_generator_function) {
    return is_function_of_kind(machine, args[0], BUILTIN_IS_GENERATOR_FUNCTION, FUNCTION_GENERATOR);
}

NATIVE(builtin_is_async_generator_function) {
    return is_function_of_kind(machine, args[0], BUILTIN_IS_ASYNC_GENERATOR_FUNCTION,
                               FUNCTION_ASYNC_GENERATOR);
}

NATIVE(builtin_is_generator) {
    return answer(machine, args[0], BUILTIN_IS_GENERATOR, has_type(args[0], TYPE_GENERATOR));
}

NATIVE(builtin_is_async_generator) {
    return answer(machine, args[0], BUILTIN_IS_ASYNC_GENERATOR,
                  has_type(args[0], TYPE_ASYNC_GENERATOR));
}

NATIVE(builtin_inspect_class) {
    return answer(machine, args[0], BUILTIN_IS_CLASS, is_class(args[0]));
}

// Whether asyncio's own are written in Python depends on the version.
static Value is_written_in_python(Machine *machine, Value value, BuiltinId test, bool is_bound) {
    bool is_method = has_type(value, TYPE_BOUND_METHOD);
    if (has_type(value, TYPE_BUILTIN) ||
        (is_method && has_type(innermost_callable(machine, value), TYPE_BOUND_METHOD)))
        return unmodelled(machine, "%s of a built-in is not modelled", builtin_info[test].name);
    bool is_wrapped = has_type(value, TYPE_WRAPPER) &&
                      ((const Object *)object_of(machine, value))->state > WRAPPER_CLASS_METHOD;
    return answer(machine, value, test, is_bound ? is_method : is_function(value) || is_wrapped);
}

NATIVE(builtin_is_function) {
    return is_written_in_python(machine, args[0], BUILTIN_IS_FUNCTION, false);
}

NATIVE(builtin_is_method) {
    return is_written_in_python(machine, args[0], BUILTIN_IS_METHOD, true);
}
