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
    return item_get(machine, args[0], args[1]);
}

static NATIVE(protocol_contains) {
    return operator_apply(machine, OPERATOR_IN, args[1], args[0]);
}

static const Method protocol_methods[] = {
    ASYNC_WITH_METHODS(context_method_async_enter, context_method_async_exit),
    {"__await__", protocol_await, "", ON_CPYTHON},
    {"__contains__", protocol_contains, "item", ON_CPYTHON},
    {"__getitem__", protocol_get_item, "key", ON_CPYTHON},
    {"__iter__", protocol_iter, "", ON_CPYTHON},
    {"__len__", builtin_len, "", ON_CPYTHON},
    {"__next__", protocol_next, "", ON_ALL},
    {0},
};

const PythonType protocol_type = {
    .type = {.id = TYPE_PROTOCOL, .name = "protocol", .methods = protocol_methods}};

bool is_protocol_name(const char *name) {
    for (const Method *row = protocol_methods; row->name; row++)
        if (strcmp(name, row->name) == 0)
            return true;
    return lists_word("__enter__ __exit__ __aiter__ __anext__", name);
}

static bool has_slot_for(const Machine *machine, Value self, Native *method) {
    const Type *type = machine_type(machine, self);
    const PythonType *python = python_type(machine, self);
    if (method == protocol_await)
        return type->await || type->resume;
    if (method == protocol_iter)
        return type->iterate || type->await;
    if (method == protocol_next)
        return type->next;
    if (method == protocol_get_item)
        return python->get_item;
    return method == builtin_len || method == protocol_contains ? python->length != NULL
                                                                : type->async_enter != NULL;
}

Value protocol_attribute(Machine *machine, Value self, Value name) {
    for (const Method *row = protocol_methods; row->name; row++)
        if (string_is(machine, name, row->name) && has_slot_for(machine, self, row->function))
            return native_attribute(machine, TYPE_PROTOCOL, self, name);
    return DECLINED;
}

NATIVE(builtin_is_coroutine) {
    return is_unknown(args[0])
               ? unknown_answer(machine, args[0], OPERATOR_IS, BUILTIN_VALUE(IS_COROUTINE))
               : boolean_value(is_coroutine(machine, args[0]));
}

NATIVE(builtin_is_native_coroutine) {
    if (has_type(args[0], TYPE_ASYNC_STEP) || has_type(args[0], TYPE_GENERATOR))
        return VALUE_FALSE;
    return builtin_is_coroutine(machine, args, count);
}

NATIVE(builtin_is_awaitable) {
    if (is_unknown(args[0]))
        return builtin_is_coroutine(machine, args, count);
    return boolean_value(has_slot_for(machine, args[0], protocol_await) ||
                         special_find(machine, args[0], "__await__") != UNBOUND);
}
