// Ranges, and itertools.count.
#include "vm/objects/containers/sequence.h"

#include <inttypes.h>

typedef struct Range {
    Object object;
    int64_t start;
    int64_t stop;
    int64_t step;
} Range;

static Span range_span(const Machine *machine, Value self) {
    const Range *range = object_of(machine, self);
    int64_t distance = range->step < 0 ? range->start - range->stop : range->stop - range->start;
    return (Span){range->start, range->step,
                  distance > 0 ? (distance - 1) / ABS(range->step) + 1 : 0};
}

static Value counter_new(Machine *machine, Span span) {
    RangeIterator *iterator = heap_new(machine, TYPE_RANGE_ITERATOR, sizeof *iterator);
    iterator->next = span.start;
    iterator->step = span.step;
    iterator->left = span.count;
    return value_of(machine, iterator);
}

static Value counter_next(Machine *machine, Value self) {
    RangeIterator *iterator = object_of(machine, self);
    if (iterator->left == 0)
        return EXHAUSTED;
    Value item = integer_new(machine, iterator->next);
    iterator->left--;
    iterator->next += iterator->step;
    return item;
}

static Value range_iterate(Machine *machine, Value self) {
    return counter_new(machine, range_span(machine, self));
}

static Value range_length(Machine *machine, Value self) {
    return integer_new(machine, range_span(machine, self).count);
}

static Value range_contains(Machine *machine, Value self, Value item) {
    int64_t integer;
    if (!integer_from(item, &integer))
        return DECLINED;
    Span span = range_span(machine, self);
    int64_t index = (integer - span.start) / span.step;
    return boolean_value((integer - span.start) % span.step == 0 && index >= 0 &&
                         index < span.count);
}

static Value range_new(Machine *machine, int64_t start, int64_t stop, int64_t step) {
    Range *range = heap_new(machine, TYPE_RANGE, sizeof *range);
    *range = (Range){range->object, start, stop, step};
    return value_of(machine, range);
}

static Value range_slice(Machine *machine, Span whole, Value slice) {
    Span part;
    Value outcome = slice_resolve(machine, slice, whole.count, &part);
    if (outcome != NONE)
        return outcome;
    if (part.count > INT32_MAX || ABS(part.step) > INT32_MAX / ABS(whole.step))
        return unmodelled(machine, "a slice of so large a range is not modelled");
    int64_t start = whole.start + part.start * whole.step;
    int64_t step = whole.step * part.step;
    return range_new(machine, start,
                     whole.start + slice_end(machine, slice, whole.count) * whole.step, step);
}

static Value range_get_item(Machine *machine, Value self, Value key) {
    Span span = range_span(machine, self);
    if (has_type(key, TYPE_SLICE))
        return range_slice(machine, span, key);
    int64_t index;
    Value outcome = index_resolve(machine, self, key, span.count, &index);
    return outcome == NONE ? integer_value(span.start + index * span.step) : outcome;
}

static Value range_operate(Machine *machine, Operator op, Value left, Value right) {
    if (is_equality(op) && type_of(left) == type_of(right))
        return unmodelled(machine, "comparing ranges is not modelled");
    return DECLINED;
}

static Value range_describe(Machine *machine, Value self, GString *out) {
    const Range *range = object_of(machine, self);
    g_string_append_printf(out, "range(%" PRId64 ", %" PRId64, range->start, range->stop);
    if (range->step != 1)
        g_string_append_printf(out, ", %" PRId64, range->step);
    g_string_append_c(out, ')');
    return NONE;
}

const PythonType range_type = {
    .type = {.id = TYPE_RANGE,
             .name = "range",
             .fixed = {.size = sizeof(Range)},
             .unmodelled = "count index start step stop",
             .operate = range_operate,
             .describe = range_describe,
             .iterate = range_iterate},
    .length = range_length,
    .contains = range_contains,
    .get_item = range_get_item,
};

const PythonType range_iterator_type = {.type = {.id = TYPE_RANGE_ITERATOR,
                                                 .name = "range_iterator",
                                                 .fixed = {.size = sizeof(RangeIterator)},
                                                 .iterate = iterator_self,
                                                 .next = counter_next}};

NATIVE(builtin_range) {
    int64_t given[3] = {0, 0, 1};
    if (is_unknown(args[0]) && args[1] == UNBOUND)
        return unknown_range(machine, args[0]);
    for (int i = 0; i < 3; i++)
        if (args[i] != UNBOUND && !integer_from(args[i], &given[i]))
            return wrong_type(machine, args[i], "an integer");
    if (given[2] == 0)
        return raise_worded(machine, CLASS_VALUE_ERROR, ON_CPYTHON,
                            "range() arg 3 must not be zero");
    return args[1] == UNBOUND ? range_new(machine, 0, given[0], 1)
                              : range_new(machine, given[0], given[1], given[2]);
}

NATIVE(builtin_counting) {
    // Small enough that the count cannot overflow.
    static const int64_t largest[2] = {INT64_C(1) << 60, INT64_C(1) << 22};
    int64_t given[2] = {0, 1};
    for (int i = 0; i < 2; i++)
        if (args[i] != UNBOUND && (!integer_from(args[i], &given[i]) || ABS(given[i]) > largest[i]))
            return unmodelled(machine, "itertools.count is modelled for small integers only");
    // No limit on steps lets a run get this far.
    return counter_new(machine, (Span){given[0], given[1], INT64_C(1) << 38});
}
