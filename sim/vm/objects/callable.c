// Callables that stand around another: bound methods, decorated functions and partials.
#include "vm/objects/generators/generator.h"

// For a native method, `function` is UNBOUND, and `object.state` is the type whose row it is.
typedef struct BoundMethod {
    Object object;
    Symbol name;
    Value function;
    Value self; // UNBOUND if a native method takes it as its first argument
} BoundMethod;

typedef struct Partial {
    Object object;
    Value function;
    Value args;     // a tuple
    Value keywords; // a dict or UNBOUND
} Partial;

Value bound_method_new(Machine *machine, Value function, Value self) {
    BoundMethod *method = heap_new(machine, TYPE_BOUND_METHOD, sizeof *method);
    method->function = function;
    method->self = self;
    return value_of(machine, method);
}

Value bound_native_new(Machine *machine, TypeId owner, Symbol name, Value self) {
    BoundMethod *method = object_of(machine, bound_method_new(machine, UNBOUND, self));
    method->object.state = owner;
    method->name = name;
    return value_of(machine, method);
}

Value bound_method_self(const Machine *machine, Value method) {
    return ((const BoundMethod *)object_of(machine, method))->self;
}

// What an unbound native method takes for that receiver, or UNBOUND. __new__ checks its own.
static Value receiver_for(const Machine *machine, const CachedMethod *row, Value given) {
    if (row->method->function == instance_method_new || row->method->function == type_method_new)
        return given;
    if (row->type == TYPE_INSTANCE)
        return user_class_of(machine, given) || has_type(given, TYPE_INSTANCE) ? given : UNBOUND;
    Value native = native_of(machine, given);
    if (row->type == TYPE_PROTOCOL &&
        !type_has_protocol(machine, type_of(native), row->method->name))
        return UNBOUND;
    if (row->type == TYPE_PROTOCOL)
        return strcmp(row->method->name, "__getitem__") == 0 ? given : native;
    for (const Method *own = machine_type(machine, native)->methods; own && own->name; own++)
        if (own->function == row->method->function)
            return native;
    return UNBOUND;
}

static Value bound_method_call(Machine *machine, Value self, const Value *args, uint32_t count,
                               Value keywords) {
    const BoundMethod *method = object_of(machine, self);
    if (is_function(method->function))
        return call_bound(machine, method->function, method->self, args, count, keywords);
    if (method->function != UNBOUND) {
        nest(machine);
        return unnest(machine,
                      call_bound(machine, method->function, method->self, args, count, keywords));
    }
    const CachedMethod *row = method_find(machine, method->object.state, method->name);
    if (method->self != UNBOUND)
        return method_call(machine, row, method->self, args, count, keywords);
    Value receiver = count ? receiver_for(machine, row, args[0]) : UNBOUND;
    if (receiver == UNBOUND)
        return wrong_type(machine, count ? args[0] : NONE, "a receiver of the method's type");
    return method_call(machine, row, receiver, args + 1, count - 1, keywords);
}

static Value bound_method_operate(Machine *machine, Operator op, Value left, Value right) {
    if (!is_equality(op) || type_of(left) != type_of(right))
        return DECLINED;
    const BoundMethod *first = object_of(machine, left);
    const BoundMethod *second = object_of(machine, right);
    return equality_of(op, boolean_value(first->self == second->self &&
                                         first->function == second->function &&
                                         first->name == second->name));
}

static Value bound_method_get(Machine *machine, Value self, Value name) {
    const BoundMethod *method = object_of(machine, self);
    if (string_is(machine, name, "__self__") && method->self != UNBOUND && !on_micropython(machine))
        return method->self;
    if (method->function != UNBOUND && string_is(machine, name, "__func__") &&
        !on_micropython(machine))
        return method->function;
    if (method->function != UNBOUND)
        return attribute_named(machine, method->function, name);
    return string_is(machine, name, "__name__") ? symbol_value(method->name)
                                                : raise_no_attribute(machine, self, name);
}

const PythonType bound_method_type = {
    .type = {.id = TYPE_BOUND_METHOD,
             .name = "method",
             .fixed = {.size = sizeof(BoundMethod),
                       .values = FIELD(BoundMethod, function) | FIELD(BoundMethod, self)},
             .call = bound_method_call,
             .operate = bound_method_operate},
    .get_named = bound_method_get,
};

static Value wrapper_new(Machine *machine, WrapperKind kind, Value function, Value wrapped) {
    Wrapper *wrapper = heap_new(machine, TYPE_WRAPPER, sizeof *wrapper);
    wrapper->object.state = (uint8_t)kind;
    wrapper->function = function;
    wrapper->wrapped = wrapped;
    return value_of(machine, wrapper);
}

// As in `__str__ = int.__repr__`.
static bool is_unbound_native(const Machine *machine, Value value) {
    return has_type(value, TYPE_BOUND_METHOD) && bound_method_self(machine, value) == UNBOUND;
}

NATIVE(function_method_get) {
    return member_bind(machine, args[0], args[1] == NONE ? UNBOUND : args[1],
                       is_absent(args[2]) ? class_of_value(machine, args[1]) : args[2]);
}

Value member_bind(Machine *machine, Value member, Value self, Value class) {
    if (has_type(member, TYPE_WRAPPER)) {
        const Wrapper *wrapper = object_of(machine, member);
        if (wrapper->object.state == WRAPPER_STATIC_METHOD)
            return wrapper->function;
        if (wrapper->object.state == WRAPPER_CLASS_METHOD)
            return bound_method_new(machine, wrapper->function, class);
    } else if (!is_function(member) && !is_unbound_native(machine, member)) {
        return has_type(member, TYPE_INSTANCE) ? descriptor_get(machine, member, self, class)
                                               : member;
    }
    return self == UNBOUND ? member : bound_method_new(machine, member, self);
}

static Value wrapper_call(Machine *machine, Value self, const Value *args, uint32_t count,
                          Value keywords) {
    const Wrapper *wrapper = object_of(machine, self);
    WrapperKind kind = wrapper->object.state;
    if (kind == WRAPPER_CLASS_METHOD || (kind == WRAPPER_RENAMING && count != 1))
        return raise_unworded(machine, CLASS_TYPE_ERROR, "this object cannot be called so");
    if (kind == WRAPPER_RENAMING)
        return wrapper_new(machine, WRAPPER_RENAMED, args[0], wrapper->wrapped);
    nest(machine);
    Value result = unnest(machine, call_value(machine, wrapper->function, args, count, keywords));
    if (result == RAISED || kind < WRAPPER_CONTEXT_MANAGER)
        return result;
    return generator_context_new(machine, result, kind == WRAPPER_ASYNC_CONTEXT_MANAGER);
}

static Value wrapper_get(Machine *machine, Value self, Value name) {
    Value wrapped = ((const Wrapper *)object_of(machine, self))->wrapped;
    Value assigned = assigned_attribute(machine, self, name);
    if (assigned != DECLINED)
        return assigned;
    if (string_is(machine, name, "__wrapped__") || string_is(machine, name, "__func__"))
        return wrapped;
    if (string_is(machine, name, "__get__"))
        return protocol_attribute(machine, self, name);
    nest(machine);
    return unnest(machine, attribute_named(machine, wrapped, name));
}

const PythonType wrapper_type = {
    .type = {.id = TYPE_WRAPPER,
             .name = "function",
             .fixed = {.size = sizeof(Wrapper),
                       .values = FIELD(Wrapper, function) | FIELD(Wrapper, wrapped)},
             .call = wrapper_call},
    .get_named = wrapper_get,
};

NATIVE(builtin_static_method) {
    return wrapper_new(machine, WRAPPER_STATIC_METHOD, args[0], args[0]);
}

NATIVE(builtin_class_method) {
    return wrapper_new(machine, WRAPPER_CLASS_METHOD, args[0], args[0]);
}

NATIVE(builtin_wraps) {
    return wrapper_new(machine, WRAPPER_RENAMING, UNBOUND, args[0]);
}

NATIVE(builtin_context_manager) {
    return wrapper_new(machine, WRAPPER_CONTEXT_MANAGER, args[0], args[0]);
}

NATIVE(builtin_async_context_manager) {
    return wrapper_new(machine, WRAPPER_ASYNC_CONTEXT_MANAGER, args[0], args[0]);
}

NATIVE(builtin_partial) {
    if (count < 2)
        return raise_unworded(machine, CLASS_TYPE_ERROR, "a function to call is needed");
    Partial *partial = heap_new(machine, TYPE_PARTIAL, sizeof *partial);
    partial->function = args[0];
    partial->args = sequence_new(machine, TYPE_TUPLE, args + 1, count - 2);
    partial->keywords = args[count - 1];
    return value_of(machine, partial);
}

static Value partial_call(Machine *machine, Value self, const Value *args, uint32_t count,
                          Value keywords) {
    const Partial *partial = object_of(machine, self);
    Value all = sequence_copy(machine, TYPE_LIST, partial->args);
    sequence_push_all(machine, all, args, count);
    if (partial->keywords != UNBOUND) {
        Value merged = table_copy(machine, TYPE_DICT, partial->keywords);
        if (keywords != UNBOUND)
            dict_merge(machine, merged, keywords, false);
        keywords = merged;
    }
    nest(machine);
    return unnest(machine, call_value(machine, partial->function, sequence_values(machine, all),
                                      sequence_count(machine, all), keywords));
}

static NATIVE(partial_function) {
    return ((const Partial *)object_of(machine, args[0]))->function;
}

static NATIVE(partial_args) {
    return ((const Partial *)object_of(machine, args[0]))->args;
}

static NATIVE(partial_keywords) {
    Partial *partial = object_of(machine, args[0]);
    if (partial->keywords == UNBOUND)
        partial->keywords = dict_new(machine);
    return partial->keywords;
}

static const Method partial_methods[] = {
    {"keywords", partial_keywords, NULL, ON_ALL},
    {"func", partial_function, NULL, ON_ALL},
    {"args", partial_args, NULL, ON_ALL},
    {0},
};

const PythonType partial_type = {
    .type = {.id = TYPE_PARTIAL,
             .name = "partial",
             .fixed = {.size = sizeof(Partial),
                       .values = FIELD(Partial, function) | FIELD(Partial, args) |
                                 FIELD(Partial, keywords)},
             .methods = partial_methods,
             .call = partial_call}};

NATIVE(builtin_callable) {
    Value value = args[0];
    if (is_unknown(value))
        return unknown_answer(machine, value, OPERATOR_IS, BUILTIN_VALUE(CALLABLE));
    if (has_type(value, TYPE_INSTANCE) || is_exception(value))
        return boolean_value(special_find(machine, value, "__call__") != UNBOUND ||
                             (native_of(machine, value) != value &&
                              machine_type(machine, native_of(machine, value))->call));
    if (has_type(value, TYPE_BUILTIN))
        return boolean_value(value != BUILTIN_VALUE(NOT_IMPLEMENTED) &&
                             value != BUILTIN_VALUE(ELLIPSIS));
    return boolean_value(is_function(value) || machine_type(machine, value)->call);
}

Value innermost_callable(const Machine *machine, Value callable) {
    for (;;) {
        const Object *object = is_object(callable) ? object_of(machine, callable) : NULL;
        Value inner = UNBOUND;
        if (has_type(callable, TYPE_BOUND_METHOD))
            inner = ((const BoundMethod *)object)->function;
        else if (has_type(callable, TYPE_PARTIAL))
            inner = ((const Partial *)object)->function;
        else if (has_type(callable, TYPE_WRAPPER) && object->state == WRAPPER_RENAMED)
            inner = ((const Wrapper *)object)->function;
        if (inner == UNBOUND)
            return callable;
        callable = inner;
    }
}

// By a mock's class, or by inspect.markcoroutinefunction.
static bool is_marked_as_coroutine_function(Machine *machine, Value value) {
    Value mark = string_named(machine, "_is_coroutine_function_");
    if (!has_type(value, TYPE_INSTANCE))
        return assigned_attribute(machine, value, mark) != DECLINED;
    return special_find(machine, value, "_is_coroutine_function_") != UNBOUND ||
           table_get(machine, ((const Instance *)object_of(machine, value))->attributes, mark) !=
               UNBOUND;
}

NATIVE(builtin_is_coroutine_function) {
    Value function = innermost_callable(machine, args[0]);
    if (is_unknown(function))
        return unknown_answer(machine, function, OPERATOR_IS, BUILTIN_VALUE(IS_COROUTINE_FUNCTION));
    if (is_marked_as_coroutine_function(machine, args[0]) ||
        is_marked_as_coroutine_function(machine, function))
        return VALUE_TRUE;
    if (has_type(function, TYPE_BUILTIN))
        return boolean_value(lists_word("asyncio.sleep asyncio.wait asyncio.wait_for",
                                        builtin_info[payload_of(function)].name));
    if (has_type(function, TYPE_BOUND_METHOD)) {
        const BoundMethod *method = object_of(machine, function);
        return boolean_value(is_asyncios(method->self) &&
                             method->object.state < FIRST_RUNTIME_CONTAINER_TYPE &&
                             strcmp(type_name_of(machine, method->self), "ContextVar") != 0 &&
                             lists_word("abort acquire get join put reset wait wait_for",
                                        program_text(machine->program, method->name)));
    }
    return boolean_value(is_function(function) &&
                         machine->program->functions[function_of(machine, function)].kind ==
                             FUNCTION_COROUTINE);
}
