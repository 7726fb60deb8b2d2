// collections.deque. MicroPython's always has a bound, and few methods.
#include "vm/objects/containers/sequence.h"

#include <inttypes.h>

// `object.flags` is 1 if MicroPython's is to raise when full.
typedef struct Deque {
    Sequence sequence;
    int64_t bound; // negative: none
    Ref stamp;
} Deque;

static Deque *deque_of(const Machine *machine, Value deque) {
    return object_of(machine, deque);
}

Ref *deque_stamp(const Machine *machine, Value deque) {
    return &deque_of(machine, deque)->stamp;
}

static Value deque_add(Machine *machine, Value self, Value item, bool at_left) {
    Deque *deque = deque_of(machine, self);
    uint32_t length = sequence_count(machine, self);
    bool full = length == deque->bound;
    if (full && deque->sequence.object.flags)
        return raise_message(machine, CLASS_INDEX_ERROR, "full");
    deque->stamp = 0;
    *(Value *)vector_insert(machine, &deque->sequence.items, TYPE_VALUES, at_left ? 0 : length) =
        item;
    if (full)
        sequence_take(machine, self, at_left ? length : 0);
    return NONE;
}

static Value deque_add_all(Machine *machine, Value self, Value iterable, bool at_left) {
    Value iterator =
        iterator_of(machine, iterable == self ? sequence_copy(machine, TYPE_LIST, self) : iterable);
    TRY(iterator);
    Value item;
    while (!is_signal(item = iterator_next(machine, iterator)))
        TRY(deque_add(machine, self, item, at_left));
    return item == RAISED ? RAISED : NONE;
}

static Value deque_take(Machine *machine, Value self, uint32_t index) {
    if (sequence_count(machine, self) == 0)
        return raise_message(machine, CLASS_INDEX_ERROR, "%s",
                             worded(machine, "pop from an empty deque", "empty"));
    deque_of(machine, self)->stamp = 0;
    return sequence_take(machine, self, index);
}

static Value deque_new(Machine *machine, Value iterable, int64_t bound, bool raises_when_full) {
    Deque *deque = heap_new(machine, TYPE_DEQUE, sizeof *deque);
    deque->bound = bound;
    deque->sequence.object.flags = raises_when_full;
    if (iterable != UNBOUND)
        TRY(deque_add_all(machine, value_of(machine, deque), iterable, false));
    return value_of(machine, deque);
}

static NATIVE(deque_append) {
    return deque_add(machine, args[0], args[1], false);
}

static NATIVE(deque_append_left) {
    return deque_add(machine, args[0], args[1], true);
}

static NATIVE(deque_extend) {
    return deque_add_all(machine, args[0], args[1], false);
}

static NATIVE(deque_extend_left) {
    return deque_add_all(machine, args[0], args[1], true);
}

static NATIVE(deque_insert) {
    if (sequence_count(machine, args[0]) == deque_of(machine, args[0])->bound)
        return raise_message(machine, CLASS_INDEX_ERROR, "deque already at its maximum size");
    deque_of(machine, args[0])->stamp = 0;
    return sequence_method_insert(machine, args, count);
}

static NATIVE(deque_pop) {
    return deque_take(machine, args[0], sequence_count(machine, args[0]) - 1);
}

static NATIVE(deque_pop_left) {
    return deque_take(machine, args[0], 0);
}

static NATIVE(deque_remove) {
    Value index = sequence_locate(machine, args[0], args[1], true);
    TRY(index);
    if (index == NONE)
        return raise_unworded(machine, CLASS_VALUE_ERROR, "deque.remove(x): x not in deque");
    TRY(deque_take(machine, args[0], (uint32_t)integer_of(index)));
    return NONE;
}

static NATIVE(deque_clear) {
    Deque *deque = deque_of(machine, args[0]);
    if (sequence_count(machine, args[0]))
        deque->stamp = deque->sequence.items = 0;
    return NONE;
}

static NATIVE(deque_copy) {
    return deque_new(machine, args[0], deque_of(machine, args[0])->bound, false);
}

static NATIVE(deque_reverse) {
    deque_of(machine, args[0])->stamp = 0;
    sequence_reverse(machine, args[0]);
    return NONE;
}

static NATIVE(deque_rotate) {
    int64_t turns = 1;
    if (args[1] != UNBOUND && !integer_from(args[1], &turns))
        return raise_wrong_type(machine, args[1], "an integer");
    uint32_t length = sequence_count(machine, args[0]);
    turns = length > 1 ? turns % length : 0;
    machine_charge(machine, (uint64_t)ABS(turns));
    for (int64_t i = 0; i < ABS(turns); i++)
        deque_add(machine, args[0], deque_take(machine, args[0], turns > 0 ? length - 1 : 0),
                  turns > 0);
    return NONE;
}

static NATIVE(deque_bound) {
    int64_t bound = deque_of(machine, args[0])->bound;
    return bound < 0 ? NONE : integer_value(bound);
}

static Value deque_set_item(Machine *machine, Value self, Value key, Value value) {
    if (value == UNBOUND && on_micropython(machine))
        return DECLINED;
    int64_t index;
    TRY(index_resolve(machine, self, index_taken(machine, self, key), sequence_count(machine, self),
                      &index));
    if (value == UNBOUND)
        deque_take(machine, self, (uint32_t)index);
    else
        sequence_values(machine, self)[index] = value;
    return NONE;
}

static Value deque_operate(Machine *machine, Operator op, Value left, Value right) {
    if (on_micropython(machine))
        return DECLINED;
    if (op == OPERATOR_ADD || op == OPERATOR_MULTIPLY)
        return unmodelled(machine, "arithmetic on a deque is not modelled");
    return sequence_operate(machine, op, left, right);
}

static Value deque_describe(Machine *machine, Value self, GString *out) {
    if (on_micropython(machine)) {
        g_string_append(out, "<deque>");
        return NONE;
    }
    g_string_append(out, "deque([");
    TRY(sequence_write_items(machine, self, out));
    g_string_append_c(out, ']');
    if (deque_of(machine, self)->bound >= 0)
        g_string_append_printf(out, ", maxlen=%" PRId64, deque_of(machine, self)->bound);
    g_string_append_c(out, ')');
    return NONE;
}

static const Method deque_methods[] = {
    {"append", deque_append, "/ item", ON_ALL},
    {"appendleft", deque_append_left, "/ item", ON_ALL},
    {"clear", deque_clear, "", ON_CPYTHON},
    {"copy", deque_copy, "", ON_CPYTHON},
    {"count", sequence_method_count, "/ value", ON_CPYTHON},
    {"extend", deque_extend, "/ iterable", ON_ALL},
    {"extendleft", deque_extend_left, "/ iterable", ON_CPYTHON},
    {"index", sequence_method_index, "/ value start= stop=", ON_CPYTHON},
    {"insert", deque_insert, "/ index value", ON_CPYTHON},
    {"maxlen", deque_bound, NULL, ON_CPYTHON},
    {"pop", deque_pop, "", ON_ALL},
    {"popleft", deque_pop_left, "", ON_ALL},
    {"remove", deque_remove, "/ value", ON_CPYTHON},
    {"reverse", deque_reverse, "", ON_CPYTHON},
    {"rotate", deque_rotate, "/ n=", ON_CPYTHON},
    {0},
};

const PythonType deque_type = {
    .type = {.id = TYPE_DEQUE,
             .name = "deque",
             .fixed = {.size = sizeof(Deque), .refs = FIELD(Sequence, items) | FIELD(Deque, stamp)},
             .methods = deque_methods,
             .operate = deque_operate,
             .describe = deque_describe,
             .iterate = cursor_new},
    .length = sequence_length,
    .contains = sequence_contains,
    .get_item = sequence_get_item,
    .set_item = deque_set_item,
};

NATIVE(builtin_deque) {
    int64_t bound = -1;
    if (on_micropython(machine) ? is_absent(args[1]) : args[2] != UNBOUND)
        return raise_unworded(machine, CLASS_TYPE_ERROR, "deque() takes an iterable and a bound");
    // An unknown bound is taken to be large.
    if (is_unknown(args[1]))
        return deque_new(machine, args[0], -1, false);
    if (!is_absent(args[1]) && !integer_from(args[1], &bound))
        return raise_wrong_type(machine, args[1], "an integer");
    if (!is_absent(args[1]) && bound < 0)
        return raise_worded(machine, CLASS_VALUE_ERROR, ON_CPYTHON, "maxlen must be non-negative");
    return deque_new(machine, args[0], bound, args[2] == integer_value(1) || args[2] == VALUE_TRUE);
}
