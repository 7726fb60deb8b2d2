// What keys(), values() and items() return.
#include "vm/objects/containers/table.h"
#include "vm/objects/text/text.h"

static const DictView *view_of(const Machine *machine, Value view) {
    return object_of(machine, view);
}

static Value view_length(Machine *machine, Value self) {
    return table_length(machine, view_of(machine, self)->dict);
}

static Value view_contains(Machine *machine, Value self, Value item) {
    const DictView *view = view_of(machine, self);
    if (view->object.state == PART_KEYS)
        return table_contains(machine, view->dict, item);
    machine_charge(machine, dict_length(machine, view->dict));
    return sequence_contains(machine, table_list(machine, self), item);
}

// CPython's views of keys and items are sets, in an order of their own.
static Value as_set(Machine *machine, Value operand) {
    if (!has_type(operand, TYPE_DICT_VIEW) ||
        view_of(machine, operand)->object.state == PART_VALUES)
        return operand;
    return builtin_set(machine, &operand, 1);
}

static bool is_set_like(Value operand) {
    return is_set(operand) || has_type(operand, TYPE_DICT_VIEW);
}

static Value view_operate(Machine *machine, Operator op, Value left, Value right) {
    if (on_micropython(machine) || right == UNBOUND)
        return DECLINED;
    if (!is_comparison(op) && !(is_set_like(left) && is_set_like(right)))
        return unmodelled(machine, "an operator on a dict's view is modelled with a set or a view");
    left = as_set(machine, left);
    TRY(left);
    right = as_set(machine, right);
    TRY(right);
    return set_operate(machine, op, left, right);
}

static Value view_describe(Machine *machine, Value self, GString *out) {
    static const char *const names[] = {"keys", "values", "items"};
    const DictView *view = view_of(machine, self);
    bool ordered = has_type(view->dict, TYPE_ORDERED_DICT) && !on_micropython(machine);
    g_string_append_printf(out, "%sdict_%s(", ordered ? "o" : "", names[view->object.state]);
    TRY(write_repr(machine, sequence_from(machine, TYPE_LIST, self), out));
    g_string_append_c(out, ')');
    return NONE;
}

const PythonType dict_view_type = {
    .type = {.id = TYPE_DICT_VIEW,
             .name = "dict_view",
             .fixed = {.size = sizeof(DictView), .values = FIELD(DictView, dict)},
             .unmodelled = "isdisjoint mapping",
             .operate = view_operate,
             .describe = view_describe,
             .iterate = table_iterate},
    .length = view_length,
    .contains = view_contains,
};
