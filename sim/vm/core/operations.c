// The operations on data. Most pass their operands on to Python's data model.
#include "vm/core/operations.h"
#include "vm/core/call.h"
#include "vm/objects/objects.h"

#include <math.h>

NATIVE(operation_get_attribute) {
    return attribute_get(machine, args[0], payload_of(args[1]));
}

NATIVE(operation_set_attribute) {
    return attribute_set(machine, args[1], payload_of(args[2]), args[0]) == RAISED ? RAISED : NONE;
}

NATIVE(operation_get_item) {
    return item_get(machine, args[0], args[1]);
}

NATIVE(operation_set_item) {
    return item_set(machine, args[1], args[2], args[0]) == RAISED ? RAISED : NONE;
}

NATIVE(operation_slice) {
    return slice_new(machine, args[0], args[1], args[2]);
}

NATIVE(operation_unary) {
    return operator_apply(machine, (Operator)integer_of(args[1]), args[0], UNBOUND);
}

NATIVE(operation_bytes) {
    return bytes_from_symbol(machine, payload_of(args[0]));
}

NATIVE(operation_list) {
    machine_charge(machine, STEPS_PER_LIST);
    return sequence_new(machine, TYPE_LIST, args, count);
}

// The list's `object.flags` is 1 once it has taken in an unknown.
NATIVE(operation_extend) {
    ((Object *)object_of(machine, args[0]))->flags |= is_unknown(args[1]);
    return list_extend(machine, args[0], args[1]) == RAISED ? RAISED : args[0];
}

NATIVE(operation_to_tuple) {
    Ref items = sequence_items(machine, args[0]);
    return sequence_new(machine, TYPE_TUPLE, values_in(machine, items),
                        vector_length(machine, items));
}

NATIVE(operation_to_set) {
    return set_from(machine, args[0]);
}

NATIVE(operation_dict) {
    return dict_display(machine, (uint32_t)integer_of(args[0]));
}

NATIVE(operation_put) {
    return item_set(machine, args[0], args[1], args[2]) == RAISED ? RAISED : args[0];
}

NATIVE(operation_merge) {
    return dict_merge(machine, args[0], args[1], args[2] == VALUE_TRUE) == RAISED ? RAISED
                                                                                  : args[0];
}

NATIVE(operation_unpack) {
    return iterable_unpack(machine, args[0], (uint32_t)integer_of(args[1]),
                           (int32_t)integer_of(args[2]));
}

NATIVE(operation_field) {
    return text_of_field(machine, args[0], (uint32_t)integer_of(args[1]), args[2]);
}

NATIVE(operation_join) {
    return text_of_parts(machine, args[0]);
}

NATIVE(operation_closure) {
    Closure *closure = heap_new(machine, TYPE_CLOSURE, sizeof *closure);
    closure->function = payload_of(args[0]);
    closure->outer = ref_of(machine, machine->running);
    closure->defaults = sequence_items(machine, args[1]);
    return value_of(machine, closure);
}

NATIVE(operation_class) {
    return class_new(machine, payload_of(args[0]), args[1], args[2]);
}

NATIVE(operation_count) {
    Value bounds[3] = {0};
    for (uint32_t i = 0; i < count; i++) {
        double number = 0;
        bounds[i] = args[i];
        if (!has_type(args[i], TYPE_FLOAT) && !has_type(args[i], TYPE_CONSTANT_FLOAT))
            continue;
        number_of(machine, args[i], &number);
        if (count == 3 || i + 1 < count || !(fabs(number) < INT32_MAX))
            return unmodelled(machine,
                              "MicroPython counts this range in floats, which is not modelled");
        bounds[i] = integer_value((int64_t)ceil(number));
    }
    return builtin_range(machine, bounds, G_N_ELEMENTS(bounds));
}

NATIVE(operation_iterate) {
    return iterator_of(machine, args[0]);
}

NATIVE(operation_call) {
    return call_value(machine, args[0], args + 1, count - 1, UNBOUND);
}

static Value keywords_beside(Machine *machine, Value list, Value keywords) {
    return ((const Object *)object_of(machine, list))->flags ? keywords_opened(machine, keywords)
                                                             : keywords;
}

NATIVE(operation_call_spread) {
    Ref items = sequence_items(machine, args[1]);
    return call_value(machine, args[0], values_in(machine, items), vector_length(machine, items),
                      keywords_beside(machine, args[1], args[2]));
}

// Gives the attribute or, so that no bound method need be made, the name of a native method.
HOT NATIVE(operation_find_method) {
    if (native_method_of(machine, args[0], payload_of(args[1])))
        return args[1];
    Value found = attribute_get(machine, args[0], payload_of(args[1]));
    if (!has_type(found, TYPE_CONSTANT_STRING))
        return found;
    Chars text = string_chars(machine, found);
    return string_new(machine, text.bytes, text.length);
}

static Value call_found(Machine *machine, const Value *found, const Value *args, uint32_t count,
                        Value keywords) {
    if (has_type(found[1], TYPE_CONSTANT_STRING))
        return call_method(machine, found[0], payload_of(found[1]), args, count, keywords);
    return call_value(machine, found[1], args, count, keywords);
}

HOT NATIVE(operation_call_found) {
    return call_found(machine, args, args + 2, count - 2, UNBOUND);
}

NATIVE(operation_call_found_spread) {
    Ref items = sequence_items(machine, args[2]);
    return call_found(machine, args, values_in(machine, items), vector_length(machine, items),
                      keywords_beside(machine, args[2], args[3]));
}

NATIVE(operation_release_dropped) {
    if (machine->state.objects)
        objects_release_dropped(machine, args[0] == VALUE_TRUE);
    return NONE;
}
