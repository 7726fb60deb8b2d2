// Lists.
#include "vm/objects/containers/sequence.h"

static Value list_set_slice(Machine *machine, Value self, Value slice, Value iterable) {
    if (on_micropython(machine) && iterable != UNBOUND && !is_sequence(iterable) &&
        !is_unknown(iterable))
        return raise_wrong_type(machine, iterable, "a list or tuple");
    Value items =
        iterable == UNBOUND ? list_new(machine) : sequence_from(machine, TYPE_LIST, iterable);
    TRY(items);
    Span span;
    uint32_t length = sequence_count(machine, self);
    TRY(change_resolved(machine, self, slice_resolve(machine, slice, length, &span)));
    if (span.step != 1)
        return unmodelled_change(machine, self, "changing a slice that has a step");
    uint32_t end = (uint32_t)(span.start + span.count);
    if (end < length)
        sequence_push_all(machine, items, sequence_values(machine, self) + end, length - end);
    vector_truncate(machine, sequence_items(machine, self), (uint32_t)span.start);
    return list_extend(machine, self, items);
}

static Value list_set_item(Machine *machine, Value self, Value key, Value value) {
    if (has_type(key, TYPE_SLICE))
        return list_set_slice(machine, self, key, value);
    int64_t index;
    Value outcome = index_resolve(machine, self, index_taken(machine, self, key),
                                  sequence_count(machine, self), &index);
    if (raised_a(machine, outcome, CLASS_INDEX_ERROR) &&
        (!on_micropython(machine) || value == UNBOUND))
        return raise_worded(machine, CLASS_INDEX_ERROR, ON_CPYTHON,
                            "list assignment index out of range");
    TRY(outcome);
    if (value == UNBOUND)
        sequence_take(machine, self, (uint32_t)index);
    else
        sequence_values(machine, self)[index] = value;
    return NONE;
}

static Value list_update(Machine *machine, Operator op, Value self, Value other) {
    if (op == OPERATOR_ADD) {
        TRY(list_extend(machine, self, other));
        return self;
    }
    // MicroPython's *= makes a new list.
    if (op != OPERATOR_MULTIPLY || on_micropython(machine))
        return DECLINED;
    Value repeated = sequence_operate(machine, op, self, other);
    if (is_signal(repeated))
        return repeated;
    *sequence_vector(machine, self) = sequence_items(machine, repeated);
    return self;
}

static NATIVE(list_append) {
    sequence_push(machine, args[0], args[1]);
    return NONE;
}

static NATIVE(list_method_extend) {
    return list_extend(machine, args[0], args[1]);
}

NATIVE(sequence_method_insert) {
    int64_t index;
    if (!integer_from(index_taken(machine, args[0], args[1]), &index))
        return raise_wrong_type(machine, args[1], "an integer");
    int64_t length = sequence_count(machine, args[0]);
    index = index < 0 ? MAX(index + length, 0) : MIN(index, length);
    machine_charge(machine, (uint64_t)MIN(index, length - index) / 32);
    *(Value *)vector_insert(machine, sequence_vector(machine, args[0]), TYPE_VALUES,
                            (uint32_t)index) = args[2];
    return NONE;
}

static NATIVE(list_pop) {
    int64_t length = sequence_count(machine, args[0]);
    int64_t index = -1;
    if (args[1] != UNBOUND && !integer_from(index_taken(machine, args[0], args[1]), &index))
        return raise_wrong_type(machine, args[1], "an integer");
    if (length == 0)
        return raise_message(machine, CLASS_INDEX_ERROR, "pop from empty list");
    if (index < -length || index >= length)
        return raise_message(machine, CLASS_INDEX_ERROR, "%s index out of range",
                             worded(machine, "pop", "list"));
    return sequence_take(machine, args[0], (uint32_t)(index < 0 ? index + length : index));
}

static NATIVE(list_remove) {
    Value index = sequence_locate(machine, args[0], args[1], true);
    TRY(index);
    if (index == NONE)
        return raise_message(
            machine, CLASS_VALUE_ERROR, "%s",
            worded(machine, "list.remove(x): x not in list", "object not in sequence"));
    sequence_take(machine, args[0], (uint32_t)integer_of(index));
    return NONE;
}

static NATIVE(list_clear) {
    *sequence_vector(machine, args[0]) = 0;
    return NONE;
}

static NATIVE(list_copy) {
    return sequence_copy(machine, TYPE_LIST, args[0]);
}

static NATIVE(list_reverse) {
    sequence_reverse(machine, args[0]);
    return NONE;
}

static NATIVE(list_method_sort) {
    return list_sort(machine, args[0], args[1], args[2]);
}

static const Method list_methods[] = {
    {"append", list_append, "/ object", ON_ALL},
    {"clear", list_clear, "", ON_ALL},
    {"copy", list_copy, "", ON_ALL},
    {"count", sequence_method_count, "/ value", ON_ALL},
    {"extend", list_method_extend, "/ iterable", ON_ALL},
    {"index", sequence_method_index, "/ value start= stop=", ON_ALL},
    {"insert", sequence_method_insert, "/ index object", ON_ALL},
    {"pop", list_pop, "/ index=", ON_ALL},
    {"remove", list_remove, "/ value", ON_ALL},
    {"reverse", list_reverse, "", ON_ALL},
    {"sort", list_method_sort, "key= reverse=", ON_ALL},
    {0},
};

const PythonType list_type = {
    SEQUENCE_TYPE(TYPE_LIST, "list", list_methods),
    .set_item = list_set_item,
    .update = list_update,
};

NATIVE(builtin_list) {
    return args[0] == UNBOUND ? list_new(machine) : sequence_from(machine, TYPE_LIST, args[0]);
}
