// What lists, tuples and deques have in common, and tuples.
#include "vm/objects/containers/table.h"
#include "vm/objects/text/text.h"

void sequence_push_all(Machine *machine, Value sequence, const Value *items, uint32_t count) {
    if (count == 0)
        return;
    machine_charge(machine, count / 8);
    Ref *ref = sequence_vector(machine, sequence);
    vector_reserve(machine, ref, TYPE_VALUES, count);
    uint32_t length = vector_length(machine, *ref);
    memmove(values_in(machine, *ref) + length, items, count * sizeof *items);
    vector_truncate(machine, *ref, length + count);
}

Value sequence_new(Machine *machine, TypeId type, const Value *items, uint32_t count) {
    Value sequence = value_of(machine, heap_new(machine, type, sizeof(Sequence)));
    if (count) {
        Vector *vector = heap_new_with_items(machine, TYPE_VALUES, count);
        memcpy(vector + 1, items, count * sizeof *items);
        vector->extent.end = count;
        *sequence_vector(machine, sequence) = ref_of(machine, vector);
    }
    return sequence;
}

Value sequence_copy(Machine *machine, TypeId type, Value sequence) {
    uint32_t count = sequence_count(machine, sequence);
    machine_charge(machine, count / 8);
    return sequence_new(machine, type, sequence_values(machine, sequence), count);
}

Value list_extend(Machine *machine, Value list, Value iterable) {
    if (is_sequence(iterable)) {
        // Growing may slide the items within their vector.
        Value source = iterable == list ? sequence_copy(machine, TYPE_LIST, list) : iterable;
        sequence_push_all(machine, list, sequence_values(machine, source),
                          sequence_count(machine, source));
        return NONE;
    }
    Value iterator = iterator_of(machine, iterable);
    TRY(iterator);
    Value item;
    while (!is_signal(item = iterator_next(machine, iterator)))
        sequence_push(machine, list, item);
    return item == RAISED ? RAISED : NONE;
}

Value sequence_from(Machine *machine, TypeId type, Value iterable) {
    if (is_sequence(iterable))
        return sequence_copy(machine, type, iterable);
    Value sequence = sequence_new(machine, type, NULL, 0);
    TRY(list_extend(machine, sequence, iterable));
    return sequence;
}

void sequence_reverse(Machine *machine, Value sequence) {
    Value *items = sequence_values(machine, sequence);
    uint32_t count = sequence_count(machine, sequence);
    machine_charge(machine, count / 8);
    for (uint32_t i = 0; i < count / 2; i++) {
        Value item = items[i];
        items[i] = items[count - 1 - i];
        items[count - 1 - i] = item;
    }
}

Value sequence_take(Machine *machine, Value sequence, uint32_t index) {
    uint32_t count = sequence_count(machine, sequence);
    // A comparison of the user's may have shortened it.
    if (index >= count)
        return NONE;
    Value item = sequence_values(machine, sequence)[index];
    machine_charge(machine, MIN(index, count - index) / 32);
    vector_remove(machine, sequence_items(machine, sequence), index);
    return item;
}

Value sequence_find(Machine *machine, Value sequence, Value item, uint32_t start) {
    for (uint32_t i = start; i < sequence_count(machine, sequence); i++) {
        machine_charge(machine, 1);
        Value equal = values_equal(machine, sequence_values(machine, sequence)[i], item);
        if (equal != VALUE_FALSE)
            return equal == RAISED ? RAISED : integer_value(i);
    }
    return NONE;
}

Value sequence_locate(Machine *machine, Value sequence, Value item, bool is_required) {
    for (uint32_t i = 0; i < sequence_count(machine, sequence); i++) {
        Value other = sequence_values(machine, sequence)[i];
        Value index = is_unknown(item) || is_unknown(other)
                          ? unknown_index(machine, sequence, item, is_required)
                          : DECLINED;
        if (index != DECLINED)
            return index;
        machine_charge(machine, 1);
        Value equal = values_equal(machine, other, item);
        if (equal != VALUE_FALSE)
            return equal == RAISED ? RAISED : integer_value(i);
    }
    return NONE;
}

Value sequence_length(Machine *machine, Value self) {
    return integer_value(sequence_count(machine, self));
}

Value sequence_contains(Machine *machine, Value self, Value item) {
    Value index = sequence_locate(machine, self, item, false);
    return index == RAISED ? RAISED : boolean_value(index != NONE);
}

static Value sequence_slice(Machine *machine, Value self, Value slice) {
    if (has_type(self, TYPE_DEQUE))
        return raise_wrong_type(machine, slice, "an integer");
    Span span;
    Value outcome = (has_type(self, TYPE_LIST) ? slice_resolve : slice_resolve_plain)(
        machine, slice, sequence_count(machine, self), &span);
    if (outcome != NONE)
        return outcome;
    Value part = sequence_new(machine, type_of(self), NULL, 0);
    machine_charge(machine, (uint64_t)span.count / 8);
    for (int64_t i = 0; i < span.count; i++)
        sequence_push(machine, part, sequence_values(machine, self)[span.start + i * span.step]);
    return part;
}

Value sequence_get_item(Machine *machine, Value self, Value key) {
    if (has_type(key, TYPE_SLICE))
        return sequence_slice(machine, self, key);
    // Locks and the like must not turn into unknowns.
    if (is_unknown(key) &&
        (!holds_plain_data(machine, self) || is_error_expected(machine, CLASS_INDEX_ERROR)))
        key = index_taken(machine, self, key);
    int64_t index;
    Value outcome = index_resolve(machine, self, key, sequence_count(machine, self), &index);
    return outcome == NONE ? sequence_values(machine, self)[index] : outcome;
}

static Value sequence_compare(Machine *machine, Operator op, Value left, Value right) {
    if (is_equality(op) && sequence_count(machine, left) != sequence_count(machine, right))
        return equality_of(op, VALUE_FALSE);
    for (uint32_t i = 0;; i++) {
        uint32_t left_count = sequence_count(machine, left);
        uint32_t right_count = sequence_count(machine, right);
        if (i >= left_count || i >= right_count)
            return comparison_of(op, (left_count > right_count) - (left_count < right_count));
        machine_charge(machine, 1);
        Value first = sequence_values(machine, left)[i];
        Value second = sequence_values(machine, right)[i];
        Value equal = values_equal(machine, first, second);
        TRY(equal);
        if (equal == VALUE_FALSE)
            return is_equality(op) ? equality_of(op, equal)
                                   : operator_apply(machine, op, first, second);
    }
}

static Value sequence_repeat(Machine *machine, Value sequence, Value factor) {
    int64_t times;
    if (!integer_from(factor, &times))
        return DECLINED;
    Value result = sequence_new(machine, type_of(sequence), NULL, 0);
    uint32_t count = sequence_count(machine, sequence);
    reserve_work(machine, (uint64_t)MAX(times, 0), count * sizeof(Value));
    for (int64_t i = 0; count && i < times; i++)
        sequence_push_all(machine, result, sequence_values(machine, sequence), count);
    return result;
}

Value sequence_operate(Machine *machine, Operator op, Value left, Value right) {
    bool alike = type_of(left) == type_of(right);
    if (alike && is_comparison(op)) {
        nest(machine);
        return unnest(machine, sequence_compare(machine, op, left, right));
    }
    if (alike && op == OPERATOR_ADD) {
        Value joined = sequence_copy(machine, type_of(left), left);
        list_extend(machine, joined, right);
        return joined;
    }
    if (op == OPERATOR_MULTIPLY)
        return is_sequence(left) ? sequence_repeat(machine, left, right)
                                 : sequence_repeat(machine, right, left);
    return DECLINED;
}

Value sequence_write_items(Machine *machine, Value sequence, GString *out) {
    for (uint32_t i = 0; i < sequence_count(machine, sequence); i++) {
        if (i)
            g_string_append(out, ", ");
        TRY(write_repr(machine, sequence_values(machine, sequence)[i], out));
    }
    return NONE;
}

Value sequence_describe(Machine *machine, Value self, GString *out) {
    bool is_list = has_type(self, TYPE_LIST);
    g_string_append_c(out, is_list ? '[' : '(');
    TRY(sequence_write_items(machine, self, out));
    g_string_append(out, is_list ? "]" : sequence_count(machine, self) == 1 ? ",)" : ")");
    return NONE;
}

NATIVE(sequence_method_count) {
    int64_t matches = 0;
    Value index = integer_value(-1);
    while (is_integer(
        index = sequence_find(machine, args[0], args[1], (uint32_t)(integer_of(index) + 1))))
        matches++;
    return index == RAISED ? RAISED : integer_value(matches);
}

NATIVE(sequence_method_index) {
    Span span;
    TRY(position_required(machine,
                          slice_resolve(machine, slice_new(machine, args[2], args[3], NONE),
                                        sequence_count(machine, args[0]), &span)));
    Value index = span.start ? sequence_find(machine, args[0], args[1], (uint32_t)span.start)
                             : sequence_locate(machine, args[0], args[1], true);
    if (index == RAISED || (index != NONE && integer_of(index) < span.start + span.count))
        return index;
    return raise_worded(machine, CLASS_VALUE_ERROR, ON_MICROPYTHON, "object not in sequence");
}

static const Method tuple_methods[] = {
    {"count", sequence_method_count, "/ value", ON_ALL},
    {"index", sequence_method_index, "/ value start= stop=", ON_ALL},
    {0},
};

const PythonType tuple_type = {SEQUENCE_TYPE(TYPE_TUPLE, "tuple", tuple_methods)};

NATIVE(builtin_tuple) {
    if (args[0] == UNBOUND)
        return sequence_new(machine, TYPE_TUPLE, NULL, 0);
    return has_type(args[0], TYPE_TUPLE) ? args[0] : sequence_from(machine, TYPE_TUPLE, args[0]);
}
