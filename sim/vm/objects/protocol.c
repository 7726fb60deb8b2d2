// The special methods of native objects, for a program that calls one by name, and the builtins
// that ask which protocols a value follows.
#include "vm/objects/generators/generator.h"

// `yield from` and await take a future itself in place of its iterator.
static NATIVE(protocol_await) {
    return is_coroutine(machine, args[0]) ? async_step_new(machine, args[0], STEP_AWAIT, UNBOUND)
                                          : args[0];
}

static NATIVE(protocol_iter) {
    return machine_type(machine, args[0])->iterate ? iterator_of(machine, args[0]) : args[0];
}

static NATIVE(protocol_next) {
    return builtin_next(machine, (Value[]){args[0], UNBOUND}, 2);
}

static NATIVE(protocol_get_item) {
    return (has_type(args[0], TYPE_INSTANCE) ? inherited_get_item : item_get)(machine, args[0],
                                                                              args[1]);
}

static NATIVE(protocol_contains) {
    return operator_apply(machine, OPERATOR_IN, args[1], args[0]);
}

static NATIVE(protocol_set_item) {
    TRY(item_set(machine, args[0], args[1], count > 2 ? args[2] : UNBOUND));
    return NONE;
}

static NATIVE(protocol_str) {
    return text_of_field(machine, args[0], 's', UNBOUND);
}

static NATIVE(protocol_call) {
    return call_value(machine, args[0], args + 1, count - 2, args[count - 1]);
}

static Value operate(Machine *machine, Operator op, Value left, Value right) {
    Value result =
        machine_type(machine, left)->operate(machine, op, left, native_of(machine, right));
    return result == DECLINED ? BUILTIN_VALUE(NOT_IMPLEMENTED) : result;
}

// X(the method's word, its Operator)
// clang-format off
#define BINARY_METHODS(X)                                                                          \
    X(eq, EQUAL)                                                                                   \
    X(ne, NOT_EQUAL) X(lt, LESS) X(le, LESS_EQUAL) X(gt, GREATER) X(ge, GREATER_EQUAL) X(add, ADD) \
    X(sub, SUBTRACT) X(mul, MULTIPLY) X(mod, MODULO) X(and, BIT_AND) X(or, BIT_OR)             \
    X(xor, BIT_XOR)
// clang-format on

#define X(word, op)                                                                                \
    static NATIVE(protocol_##word) {                                                               \
        return operate(machine, OPERATOR_##op, args[0], args[1]);                                  \
    }
BINARY_METHODS(X)
#undef X

static const Method protocol_methods[] = {
    ASYNC_WITH_METHODS(context_method_async_enter, context_method_async_exit),
    {"__await__", protocol_await, "", ON_CPYTHON},
    {"__call__", protocol_call, "* **", ON_CPYTHON},
    {"__contains__", protocol_contains, "item", ON_CPYTHON},
    {"__delitem__", protocol_set_item, "key", ON_ALL},
    {"__format__", builtin_format, "format_spec", ON_CPYTHON},
    {"__get__", function_method_get, "instance owner=", ON_CPYTHON},
    {"__getitem__", protocol_get_item, "key", ON_ALL},
    {"__hash__", builtin_hash, "", ON_CPYTHON},
    {"__iter__", protocol_iter, "", ON_CPYTHON},
    {"__len__", builtin_len, "", ON_CPYTHON},
    {"__next__", protocol_next, "", ON_ALL},
    {"__repr__", builtin_repr, "", ON_CPYTHON},
    {"__setitem__", protocol_set_item, "key value", ON_ALL},
    {"__str__", protocol_str, "", ON_CPYTHON},
#define X(word, op) {"__" #word "__", protocol_##word, "other", ON_CPYTHON},
    BINARY_METHODS(X)
#undef X
        {0},
};

const PythonType protocol_type = {
    .type = {.id = TYPE_PROTOCOL, .name = "protocol", .methods = protocol_methods}};

bool is_protocol_name(const char *name) {
    return g_str_has_prefix(name, "__") &&
           lists_word(
               "__aenter__ __aexit__ __aiter__ __anext__ __await__ __contains__ __delete__ "
               "__delitem__ __enter__ __exit__ __get__ __getitem__ __iter__ __len__ __next__ "
               "__set__ __set_name__ __setitem__",
               name);
}

static bool has_operator(const Type *type, const char *name) {
    bool is_number = type->operate == number_operate;
    if (!type->operate || type->id == TYPE_INSTANCE || type->id == TYPE_EXCEPTION)
        return false;
    if (lists_word("__eq__ __ne__ __lt__ __le__ __gt__ __ge__", name))
        return true;
    if (lists_word("__sub__ __and__ __or__ __xor__", name))
        return is_number || type->operate == set_operate;
    return lists_word("__add__ __mul__ __mod__", name) &&
           (is_number || type->operate == text_operate || type->operate == sequence_operate);
}

bool type_has_protocol(const Machine *machine, TypeId id, const char *name) {
    const Type *type = machine->types[id];
    const PythonType *python = python_type_by_id(machine, id);
    bool is_native = id != TYPE_INSTANCE && id != TYPE_EXCEPTION && id != TYPE_CLASS;
    const struct {
        const char *names;
        bool is_there;
    } protocols[] = {
        {"__aenter__ __aexit__", type->async_enter},
        {"__await__", type->await || type->resume},
        {"__call__", type->call},
        {"__contains__ __len__", python->length},
        {"__delitem__ __setitem__", python->set_item},
        {"__format__", type->operate == number_operate || type->operate == text_operate},
        {"__get__", id == TYPE_FUNCTION || id == TYPE_CLOSURE || id == TYPE_WRAPPER},
        {"__getitem__", python->get_item},
        {"__hash__", type->operate && is_immutable_type(machine, id)},
        {"__iter__", type->iterate || type->await},
        {"__next__", type->next},
        {"__repr__", type->describe},
        {"__str__", type->operate == text_operate},
    };
    for (size_t i = 0; is_native && i < G_N_ELEMENTS(protocols); i++)
        if (lists_word(protocols[i].names, name))
            return protocols[i].is_there;
    return is_native && has_operator(type, name);
}

Value protocol_attribute(Machine *machine, Value self, Value name) {
    return g_str_has_prefix(string_text(machine, name), "__") &&
                   type_has_protocol(machine, type_of(self), string_text(machine, name))
               ? native_attribute(machine, TYPE_PROTOCOL, self, name)
               : DECLINED;
}

bool acts_as_coroutine(Machine *machine, Value value) {
    return is_unknown(value) || (special_find(machine, value, "__await__") != UNBOUND &&
                                 special_find(machine, value, "send") != UNBOUND &&
                                 special_find(machine, value, "throw") != UNBOUND);
}

NATIVE(builtin_is_coroutine) {
    return is_unknown(args[0])
               ? unknown_answer(machine, args[0], OPERATOR_IS, BUILTIN_VALUE(IS_COROUTINE))
               : boolean_value(
                     is_coroutine(machine, args[0]) || acts_as_coroutine(machine, args[0]) ||
                     (has_type(args[0], TYPE_GENERATOR) && !machine_is_on(machine, SINCE_3_12)));
}

NATIVE(builtin_is_native_coroutine) {
    if (has_type(args[0], TYPE_ASYNC_STEP) || has_type(args[0], TYPE_GENERATOR) ||
        has_type(args[0], TYPE_INSTANCE))
        return VALUE_FALSE;
    return builtin_is_coroutine(machine, args, count);
}

NATIVE(builtin_is_awaitable) {
    if (is_unknown(args[0]))
        return builtin_is_coroutine(machine, args, count);
    return boolean_value(
        type_has_protocol(machine, type_of(native_of(machine, args[0])), "__await__") ||
        special_find(machine, args[0], "__await__") != UNBOUND);
}
