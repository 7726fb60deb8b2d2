// What consumes an iterable: unpacking, min, max, sum, any and all.
#include "vm/objects/containers/table.h"

#include <math.h>

static Value raise_too_few(Machine *machine, uint32_t wanted, bool at_least, uint32_t got) {
    if (on_micropython(machine))
        return raise_message(machine, CLASS_VALUE_ERROR, "need more than %u values to unpack", got);
    return raise_message(machine, CLASS_VALUE_ERROR,
                         "not enough values to unpack (expected %s%u, got %u)",
                         at_least ? "at least " : "", wanted, got);
}

static Value unpack_starred(Machine *machine, Value iterator, uint32_t count, uint32_t starred) {
    Value all = sequence_from(machine, TYPE_LIST, iterator);
    TRY(all);
    uint32_t length = sequence_count(machine, all);
    if (length < count - 1)
        return raise_too_few(machine, count - 1, true, length);
    if (length == 0)
        return sequence_new(machine, TYPE_LIST, &all, 1);
    const Value *items = sequence_values(machine, all);
    uint32_t middle = length - (count - 1);
    Value parts = sequence_new(machine, TYPE_LIST, items, starred);
    sequence_push(machine, parts, sequence_new(machine, TYPE_LIST, items + starred, middle));
    sequence_push_all(machine, parts, items + starred + middle, count - 1 - starred);
    return parts;
}

Value iterable_unpack(Machine *machine, Value iterable, uint32_t count, int32_t starred) {
    if (starred < 0 && is_sequence(iterable) && sequence_count(machine, iterable) == count)
        return sequence_copy(machine, TYPE_LIST, iterable);
    Value parts = list_new(machine);
    if (is_unknown(iterable)) {
        for (uint32_t i = 0; i < count; i++)
            sequence_push(machine, parts, unknown_item(machine, iterable, integer_value(i)));
        return parts;
    }
    if (!machine_type(machine, iterable)->iterate && !on_micropython(machine) &&
        !is_varying(iterable))
        return raise_worded(machine, CLASS_TYPE_ERROR, where_named_plainly(machine, iterable),
                            "cannot unpack non-iterable %s object",
                            type_name_of(machine, iterable));
    Value iterator = iterator_of(machine, iterable);
    TRY(iterator);
    if (starred >= 0)
        return unpack_starred(machine, iterator, count, (uint32_t)starred);
    for (uint32_t got = 0; got <= count; got++) {
        Value item = iterator_next(machine, iterator);
        TRY(item);
        if (item == EXHAUSTED)
            return got == count ? parts : raise_too_few(machine, count, false, got);
        sequence_push(machine, parts, item);
    }
    if (is_sequence(iterable) && machine_is_on(machine, SINCE_3_14))
        return raise_message(machine, CLASS_VALUE_ERROR,
                             "too many values to unpack (expected %u, got %u)", count,
                             sequence_count(machine, iterable));
    return raise_worded(machine, CLASS_VALUE_ERROR, is_dict(iterable) ? 0 : ON_ALL,
                        "too many values to unpack (expected %u)", count);
}

// For work whose result no order can change.
static Value iterator_in_any_order(Machine *machine, Value iterable) {
    return iterator_of(machine, is_unordered(machine, iterable)
                                    ? items_in_any_order(machine, iterable)
                                    : iterable);
}

static Value raise_empty(Machine *machine, const char *function) {
    if (on_micropython(machine))
        return raise_message(machine, CLASS_VALUE_ERROR, "arg is an empty sequence");
    return raise_message(machine, CLASS_VALUE_ERROR, "%s() %s", function,
                         machine_is_on(machine, SINCE_3_12) ? "iterable argument is empty"
                                                            : "arg is an empty sequence");
}

// The first item that no other beats, or UNBOUND.
static Value best_of(Machine *machine, Value iterator, Value key, Operator beats) {
    Value best = UNBOUND;
    Value best_key = UNBOUND;
    Value item;
    while (!is_signal(item = iterator_next(machine, iterator))) {
        if (is_unknown(item) && is_absent(key) && !is_large_integer(machine, item))
            return unknown_from(machine, item);
        Value item_key = is_absent(key) ? item : call_value(machine, key, &item, 1, UNBOUND);
        TRY(item_key);
        Value better =
            best == UNBOUND ? VALUE_TRUE : comparison_holds(machine, beats, item_key, best_key);
        TRY(better);
        if (better == VALUE_TRUE) {
            best = item;
            best_key = item_key;
        }
    }
    return item == RAISED ? RAISED : best;
}

static Value extreme(Machine *machine, const Value *args, uint32_t count, Operator beats) {
    Value key = args[count - 2];
    Value fallback = args[count - 1];
    if (count == 2 || (key == NONE && on_micropython(machine)))
        return raise_unworded(machine, CLASS_TYPE_ERROR, "wrong arguments for min() or max()");
    Value items = count == 3 ? args[0] : sequence_new(machine, TYPE_TUPLE, args, count - 2);
    if (is_unknown(items))
        return unknown_from(machine, items);
    Value iterator =
        is_absent(key) ? iterator_in_any_order(machine, items) : iterator_of(machine, items);
    TRY(iterator);
    Value best = best_of(machine, iterator, key, beats);
    if (best != UNBOUND)
        return best;
    return fallback != UNBOUND ? fallback
                               : raise_empty(machine, beats == OPERATOR_LESS ? "min" : "max");
}

NATIVE(builtin_min) {
    return extreme(machine, args, count, OPERATOR_LESS);
}

NATIVE(builtin_max) {
    return extreme(machine, args, count, OPERATOR_GREATER);
}

// From 3.12, sum() keeps what rounding loses from each float, and from 3.14 from integers too.
// Adds items to `*total` while they are numbers, and returns the first that is not.
static Value sum_compensated(Machine *machine, Value iterator, Value *total) {
    double sum = 0;
    double lost = 0;
    double number;
    Value item;
    number_of(machine, *total, &sum);
    while (!is_signal(item = iterator_next(machine, iterator)) &&
           number_of(machine, item, &number)) {
        double next = sum + number;
        if (is_float(item) || machine_is_on(machine, SINCE_3_14))
            lost += fabs(sum) >= fabs(number) ? (sum - next) + number : (number - next) + sum;
        sum = next;
    }
    *total = float_new(machine, lost != 0 && isfinite(lost) ? sum + lost : sum);
    return item;
}

NATIVE(builtin_sum) {
    Value total = args[1] == UNBOUND ? integer_value(0) : args[1];
    if (is_unknown(args[0]))
        return unknown_from(machine, args[0]);
    bool unordered = is_unordered(machine, args[0]);
    Value iterator = iterator_in_any_order(machine, args[0]);
    TRY(iterator);
    for (;;) {
        Value item = is_float(total) && !unordered && machine_is_on(machine, SINCE_3_12)
                         ? sum_compensated(machine, iterator, &total)
                         : iterator_next(machine, iterator);
        if (is_signal(item))
            return item == RAISED ? RAISED : total;
        total = operator_apply(machine, OPERATOR_ADD, total, item);
        TRY(total);
        if (unordered && !is_integer(total))
            note_unordered(machine, args[0]);
    }
}

// Whether some item's truth is `wanted`.
static Value has_item_that_is(Machine *machine, Value iterable, Value wanted) {
    Value iterator = iterator_in_any_order(machine, iterable);
    TRY(iterator);
    Value item;
    while (!is_signal(item = iterator_next(machine, iterator))) {
        Value truth = truth_of(machine, item);
        TRY(truth);
        if (truth == wanted)
            return VALUE_TRUE;
    }
    return item == RAISED ? RAISED : VALUE_FALSE;
}

NATIVE(builtin_any) {
    return has_item_that_is(machine, args[0], VALUE_TRUE);
}

NATIVE(builtin_all) {
    return negated(has_item_that_is(machine, args[0], VALUE_FALSE));
}
