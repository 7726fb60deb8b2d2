// set and frozenset.
#include "vm/objects/containers/table.h"
#include "vm/objects/text/text.h"

// For combining sets, which is no walk of them that a program could see.
static Value members_of(Machine *machine, Value iterable) {
    if (!is_set(iterable))
        return items_in_any_order(machine, iterable);
    machine_charge(machine, table_of(machine, iterable)->count);
    return table_list(machine, iterable);
}

static Value set_add_all(Machine *machine, Value set, Value iterable) {
    if (on_micropython(machine) && (is_set(iterable) || is_unordered(machine, iterable)))
        table_lose_order(table_of(machine, set));
    Value members = members_of(machine, iterable);
    TRY(members);
    machine_charge(machine, sequence_count(machine, members));
    for (uint32_t i = 0; i < sequence_count(machine, members); i++)
        TRY(table_set(machine, set, sequence_values(machine, members)[i], NONE));
    return set;
}

Value set_from(Machine *machine, Value iterable) {
    Value set = table_new(machine, TYPE_SET);
    // MicroPython makes a display's table just large enough.
    if (on_micropython(machine) && is_sequence(iterable))
        slots_allocate(machine, table_of(machine, set), sequence_count(machine, iterable));
    return set_add_all(machine, set, iterable);
}

static Value set_of_type(Machine *machine, TypeId type, Value iterable) {
    Value set = table_new(machine, type);
    return iterable == UNBOUND ? set : set_add_all(machine, set, iterable);
}

Value set_members(Machine *machine, Value iterable) {
    Value set = is_set(iterable) ? iterable : set_of_type(machine, TYPE_SET, iterable);
    return set == RAISED ? RAISED : members_of(machine, set);
}

// Adds to `result` the members of `set` that are, or are not, in `other`.
static Value set_select(Machine *machine, Value result, Value set, Value other, bool shared) {
    Value members = members_of(machine, set);
    if (on_micropython(machine))
        table_lose_order(table_of(machine, result));
    for (uint32_t i = 0; i < sequence_count(machine, members); i++) {
        Value member = sequence_values(machine, members)[i];
        Value found = table_get(machine, other, member);
        TRY(found);
        if ((found != UNBOUND) == shared)
            TRY(table_set(machine, result, member, NONE));
    }
    return result;
}

// A new set. `op` is one of | & - ^.
static Value set_combine(Machine *machine, Operator op, Value set, Value iterable) {
    if (op == OPERATOR_BIT_OR)
        return set_add_all(machine, table_copy(machine, type_of(set), set), iterable);
    Value other = is_set(iterable) ? iterable : set_of_type(machine, TYPE_SET, iterable);
    TRY(other);
    // MicroPython's intersection of a frozenset is a plain set.
    Value result = table_new(
        machine, op == OPERATOR_BIT_AND && on_micropython(machine) ? TYPE_SET : type_of(set));
    TRY(set_select(machine, result, set, other, op == OPERATOR_BIT_AND));
    if (op == OPERATOR_BIT_XOR)
        TRY(set_select(machine, result, other, set, false));
    // CPython may remove members from a copy, where they have displaced those that stay.
    if (op != OPERATOR_BIT_AND &&
        (is_unordered(machine, set) || (op == OPERATOR_BIT_XOR && is_unordered(machine, other))))
        table_lose_order(table_of(machine, result));
    return result;
}

static Value set_discard_all(Machine *machine, Value set, Value iterable) {
    Value members = members_of(machine, iterable);
    TRY(members);
    for (uint32_t i = 0; i < sequence_count(machine, members); i++)
        TRY(table_remove(machine, set, sequence_values(machine, members)[i]));
    return set;
}

static Value set_change(Machine *machine, Operator op, Value set, Value iterable) {
    if (op == OPERATOR_BIT_OR)
        return set_add_all(machine, set, iterable);
    if (op == OPERATOR_SUBTRACT)
        return set_discard_all(machine, set, iterable);
    Value result = set_combine(machine, op, set, iterable);
    TRY(result);
    *table_of(machine, set) = *table_of(machine, result);
    return set;
}

static Value is_subset(Machine *machine, Value set, Value other) {
    Value rest = set_combine(machine, OPERATOR_SUBTRACT, set, other);
    return rest == RAISED ? RAISED : boolean_value(table_of(machine, rest)->count == 0);
}

static bool combines_sets(Operator op) {
    return op == OPERATOR_SUBTRACT || (op >= OPERATOR_BIT_AND && op <= OPERATOR_BIT_XOR);
}

Value set_operate(Machine *machine, Operator op, Value left, Value right) {
    if (!is_set(left) || !is_set(right))
        return DECLINED;
    if (!is_comparison(op))
        return combines_sets(op) ? set_combine(machine, op, left, right) : DECLINED;
    uint32_t left_count = table_of(machine, left)->count;
    uint32_t right_count = table_of(machine, right)->count;
    Operator wanted = op == OPERATOR_NOT_EQUAL ? OPERATOR_EQUAL : op;
    Value holds = comparison_of(wanted, (left_count > right_count) - (left_count < right_count));
    if (holds == VALUE_TRUE) {
        nest(machine);
        holds = unnest(machine, left_count <= right_count ? is_subset(machine, left, right)
                                                          : is_subset(machine, right, left));
    }
    return op == OPERATOR_NOT_EQUAL ? negated(holds) : holds;
}

static Value set_update(Machine *machine, Operator op, Value self, Value other) {
    return combines_sets(op) && is_set(other) ? set_change(machine, op, self, other) : DECLINED;
}

static Value set_describe(Machine *machine, Value self, GString *out) {
    bool frozen = has_type(self, TYPE_FROZENSET);
    if (table_of(machine, self)->count == 0) {
        g_string_append(out, frozen ? "frozenset()" : "set()");
        return NONE;
    }
    g_string_append(out, frozen ? "frozenset({" : "{");
    TRY(sequence_write_items(machine, sequence_from(machine, TYPE_LIST, self), out));
    g_string_append(out, frozen ? "})" : "}");
    return NONE;
}

static NATIVE(set_add) {
    return table_set(machine, args[0], args[1], NONE);
}

static NATIVE(set_discard) {
    return or_none(table_take(machine, args[0], args[1], false));
}

static NATIVE(set_remove) {
    Value found = table_take(machine, args[0], args[1], true);
    return found == UNBOUND ? raise_with(machine, CLASS_KEY_ERROR, args[1]) : found;
}

static NATIVE(set_pop) {
    if (table_of(machine, args[0])->count == 0)
        return raise_message(machine, CLASS_KEY_ERROR, "pop from an empty set");
    Value member = table_first_key(machine, args[0]);
    TRY(table_remove(machine, args[0], member));
    return member;
}

static NATIVE(set_copy) {
    return table_copy(machine, type_of(args[0]), args[0]);
}

static Value change_by_each(Machine *machine, Operator op, Value set, const Value *args,
                            uint32_t count) {
    for (uint32_t i = 1; i < count; i++)
        TRY(set_change(machine, op, set, args[i]));
    return NONE;
}

static Value combine_with_each(Machine *machine, Operator op, const Value *args, uint32_t count) {
    Value result = count == 1 ? set_copy(machine, args, 1) : args[0];
    for (uint32_t i = 1; i < count && result != RAISED; i++)
        result = set_combine(machine, op, result, args[i]);
    return result;
}

static NATIVE(set_union) {
    return combine_with_each(machine, OPERATOR_BIT_OR, args, count);
}

static NATIVE(set_intersection) {
    return combine_with_each(machine, OPERATOR_BIT_AND, args, count);
}

static NATIVE(set_difference) {
    return combine_with_each(machine, OPERATOR_SUBTRACT, args, count);
}

static NATIVE(set_symmetric_difference) {
    return combine_with_each(machine, OPERATOR_BIT_XOR, args, count);
}

static NATIVE(set_method_update) {
    return change_by_each(machine, OPERATOR_BIT_OR, args[0], args, count);
}

static NATIVE(set_intersection_update) {
    return change_by_each(machine, OPERATOR_BIT_AND, args[0], args, count);
}

static NATIVE(set_difference_update) {
    return change_by_each(machine, OPERATOR_SUBTRACT, args[0], args, count);
}

static NATIVE(set_symmetric_difference_update) {
    return change_by_each(machine, OPERATOR_BIT_XOR, args[0], args, count);
}

static NATIVE(set_is_subset) {
    return is_subset(machine, args[0], args[1]);
}

static NATIVE(set_is_superset) {
    Value other = set_of_type(machine, TYPE_SET, args[1]);
    return other == RAISED ? RAISED : is_subset(machine, other, args[0]);
}

static NATIVE(set_is_disjoint) {
    Value shared = set_intersection(machine, args, count);
    return shared == RAISED ? RAISED : boolean_value(table_of(machine, shared)->count == 0);
}

enum {
    CHANGING_METHOD_COUNT = 9
};

// The methods that change a set come first, and a frozenset has the rest.
static const Method set_methods[] = {
    {"add", set_add, "/ element", ON_ALL},
    {"clear", table_method_clear, "", ON_ALL},
    {"difference_update", set_difference_update, "*", ON_ALL},
    {"discard", set_discard, "/ element", ON_ALL},
    {"intersection_update", set_intersection_update, "*", ON_ALL},
    {"pop", set_pop, "", ON_ALL},
    {"remove", set_remove, "/ element", ON_ALL},
    {"symmetric_difference_update", set_symmetric_difference_update, "/ other", ON_ALL},
    {"update", set_method_update, "*", ON_ALL},
    [CHANGING_METHOD_COUNT] = {"copy", set_copy, "", ON_ALL},
    {"difference", set_difference, "*", ON_ALL},
    {"intersection", set_intersection, "*", ON_ALL},
    {"isdisjoint", set_is_disjoint, "/ other", ON_ALL},
    {"issubset", set_is_subset, "/ other", ON_ALL},
    {"issuperset", set_is_superset, "/ other", ON_ALL},
    {"symmetric_difference", set_symmetric_difference, "/ other", ON_ALL},
    {"union", set_union, "*", ON_ALL},
    {0},
};

#define SET_SLOTS                                                                                  \
    .fixed = TABLE_LAYOUT, .operate = set_operate, .describe = set_describe,                       \
    .iterate = table_iterate

const PythonType set_type = {
    .type = {.id = TYPE_SET, .name = "set", .methods = set_methods, SET_SLOTS},
    .length = table_length,
    .contains = table_contains,
    .update = set_update,
};

const PythonType frozenset_type = {
    .type = {.id = TYPE_FROZENSET,
             .name = "frozenset",
             .methods = &set_methods[CHANGING_METHOD_COUNT],
             SET_SLOTS},
    .length = table_length,
    .contains = table_contains,
};

NATIVE(builtin_set) {
    return set_of_type(machine, TYPE_SET, args[0]);
}

NATIVE(builtin_frozenset) {
    return set_of_type(machine, TYPE_FROZENSET, args[0]);
}
