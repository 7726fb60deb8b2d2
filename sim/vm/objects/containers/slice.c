// Slices, and turning keys into positions.
#include "vm/objects/text/text.h"

typedef struct Slice {
    Object object;
    Value bounds[3]; // start, stop, step
} Slice;

Value slice_new(Machine *machine, Value start, Value stop, Value step) {
    Slice *slice = heap_new(machine, TYPE_SLICE, sizeof *slice);
    slice->bounds[0] = or_none(start);
    slice->bounds[1] = or_none(stop);
    slice->bounds[2] = or_none(step);
    return value_of(machine, slice);
}

static const Value *bounds_of(const Machine *machine, Value slice) {
    return ((const Slice *)object_of(machine, slice))->bounds;
}

static int64_t bound_clamped(int64_t bound, int64_t length, bool backwards) {
    if (bound < 0)
        bound += length;
    return CLAMP(bound, -backwards, length - backwards);
}

int64_t slice_end(const Machine *machine, Value slice, int64_t length) {
    const Value *bounds = bounds_of(machine, slice);
    int64_t stop = 0;
    int64_t step = 1;
    integer_from(native_of(machine, bounds[2]), &step);
    return integer_from(native_of(machine, bounds[1]), &stop)
               ? bound_clamped(stop, length, step < 0)
           : step < 0 ? -1
                      : length;
}

Value slice_resolve(Machine *machine, Value slice, int64_t length, Span *span) {
    const Value *bounds = bounds_of(machine, slice);
    int64_t given[3] = {0, 0, 1};
    *span = (Span){.step = 1};
    for (int i = 0; i < 3; i++)
        if (bounds[i] != NONE && !integer_from(native_of(machine, bounds[i]), &given[i]))
            return wrong_type(machine, bounds[i], "an integer");
    int64_t step = given[2];
    if (step == 0 && on_micropython(machine))
        return unmodelled(machine, "a step of zero is not modelled on MicroPython");
    if (step == 0)
        return raise_message(machine, CLASS_VALUE_ERROR, "slice step cannot be zero");
    bool backwards = step < 0;
    int64_t start = backwards ? length - 1 : 0;
    int64_t stop = slice_end(machine, slice, length);
    if (bounds[0] != NONE)
        start = bound_clamped(given[0], length, backwards);
    int64_t distance = backwards ? start - stop : stop - start;
    *span = (Span){start, step, distance > 0 ? (distance - 1) / ABS(step) + 1 : 0};
    return NONE;
}

Value slice_resolve_plain(Machine *machine, Value slice, int64_t length, Span *span) {
    Value outcome = slice_resolve(machine, slice, length, span);
    if (outcome == NONE && span->step != 1 && on_micropython(machine))
        return raise_message(machine, CLASS_NOT_IMPLEMENTED_ERROR,
                             "only slices with step=1 (aka None) are supported");
    return outcome;
}

Value index_resolve(Machine *machine, Value container, Value key, int64_t length, int64_t *index) {
    if (!integer_from(key, index))
        return wrong_type(machine, key, "an integer");
    if (*index < 0)
        *index += length;
    if (*index >= 0 && *index < length)
        return NONE;
    bool exact = is_sequence(container) || is_string(container);
    return raise_worded(machine, CLASS_INDEX_ERROR, exact ? ON_ALL : 0, "%s index out of range",
                        is_string(container) ? "string" : type_name_of(machine, container));
}

Value position_required(Machine *machine, Value outcome) {
    return is_unknown(outcome) ? raise_wrong_type(machine, outcome, "a position") : outcome;
}

Value change_resolved(Machine *machine, Value container, Value outcome) {
    return is_unknown(outcome)
               ? unmodelled_change(machine, container, "a change at an unknown place")
               : outcome;
}

Value slice_as_tuple(Machine *machine, Value slice) {
    return sequence_new(machine, TYPE_TUPLE, bounds_of(machine, slice), 3);
}

Value index_taken(Machine *machine, Value sequence, Value key) {
    return is_unknown(key) ? unknown_position(machine, key, sequence_count(machine, sequence))
                           : key;
}

static NATIVE(slice_start) {
    return bounds_of(machine, args[0])[0];
}

static NATIVE(slice_stop) {
    return bounds_of(machine, args[0])[1];
}

static NATIVE(slice_step) {
    return bounds_of(machine, args[0])[2];
}

static const Method slice_methods[] = {
    {"start", slice_start, NULL, ON_ALL},
    {"stop", slice_stop, NULL, ON_ALL},
    {"step", slice_step, NULL, ON_ALL},
    {0},
};

const PythonType slice_type = {
    .type = {.id = TYPE_SLICE,
             .name = "slice",
             .fixed = {.size = sizeof(Slice),
                       .values = FIELD(Slice, bounds[0]) | FIELD(Slice, bounds[1]) |
                                 FIELD(Slice, bounds[2])},
             .methods = slice_methods,
             .unmodelled = "indices"}};

NATIVE(builtin_slice) {
    return args[1] == UNBOUND ? slice_new(machine, NONE, args[0], NONE)
                              : slice_new(machine, args[0], args[1], args[2]);
}
