// Operators, truth and items: dispatch to the types.
#include "vm/core/chooser.h"
#include "vm/objects/classes/class.h"

const char *operator_word(Operator op) {
    static const char *const words[OPERATOR_COUNT] = {
        [OPERATOR_ADD] = "add",
        [OPERATOR_SUBTRACT] = "sub",
        [OPERATOR_MULTIPLY] = "mul",
        [OPERATOR_DIVIDE] = "truediv",
        [OPERATOR_FLOOR_DIVIDE] = "floordiv",
        [OPERATOR_MODULO] = "mod",
        [OPERATOR_POWER] = "pow",
        [OPERATOR_SHIFT_LEFT] = "lshift",
        [OPERATOR_SHIFT_RIGHT] = "rshift",
        [OPERATOR_BIT_AND] = "and",
        [OPERATOR_BIT_OR] = "or",
        [OPERATOR_BIT_XOR] = "xor",
        [OPERATOR_EQUAL] = "eq",
        [OPERATOR_NOT_EQUAL] = "ne",
        [OPERATOR_LESS] = "lt",
        [OPERATOR_LESS_EQUAL] = "le",
        [OPERATOR_GREATER] = "gt",
        [OPERATOR_GREATER_EQUAL] = "ge",
        [OPERATOR_NEGATE] = "neg",
        [OPERATOR_INVERT] = "invert",
    };
    return words[op];
}

Value comparison_of(Operator op, int sign) {
    switch (op) {
    case OPERATOR_EQUAL:
        return boolean_value(sign == 0);
    case OPERATOR_NOT_EQUAL:
        return boolean_value(sign != 0);
    case OPERATOR_LESS:
        return boolean_value(sign < 0);
    case OPERATOR_LESS_EQUAL:
        return boolean_value(sign <= 0);
    case OPERATOR_GREATER:
        return boolean_value(sign > 0);
    case OPERATOR_GREATER_EQUAL:
        return boolean_value(sign >= 0);
    default:
        return DECLINED;
    }
}

Operator comparison_mirrored(Operator op) {
    switch (op) {
    case OPERATOR_LESS:
        return OPERATOR_GREATER;
    case OPERATOR_LESS_EQUAL:
        return OPERATOR_GREATER_EQUAL;
    case OPERATOR_GREATER:
        return OPERATOR_LESS;
    case OPERATOR_GREATER_EQUAL:
        return OPERATOR_LESS_EQUAL;
    default:
        return op;
    }
}

Value truth_of(Machine *machine, Value value) {
    if (has_type(value, TYPE_BOOLEAN))
        return value;
    if (is_integer(value) || value == NONE)
        return boolean_value(value != integer_value(0) && value != NONE);
    const Type *type = machine_type(machine, value);
    if (type->truth)
        return type->truth(machine, value);
    const PythonType *python = python_type(machine, value);
    return boolean_value(!python->length || python->length(machine, value) != integer_value(0));
}

Value flag_from(Machine *machine, Value argument) {
    return truth_of(machine, or_none(argument));
}

Value comparison_holds(Machine *machine, Operator op, Value left, Value right) {
    Value result = operator_apply(machine, op, left, right);
    return result == RAISED ? RAISED : truth_of(machine, result);
}

Value values_equal(Machine *machine, Value left, Value right) {
    // MicroPython asks even then, where the answer could be no.
    bool same = left == right &&
                !(on_micropython(machine) && (is_float(left) || user_class_of(machine, left)));
    return same ? VALUE_TRUE : comparison_holds(machine, OPERATOR_EQUAL, left, right);
}

static Value contains(Machine *machine, Value container, Value item) {
    const PythonType *type = python_type(machine, container);
    Value found = type->contains ? type->contains(machine, container, item) : DECLINED;
    if (found != DECLINED)
        return found;
    Value iterator = iterator_of(machine, container);
    if (raised_a(machine, iterator, CLASS_TYPE_ERROR))
        return raise_wrong_type(machine, container, "a container");
    TRY(iterator);
    do {
        Value next = iterator_next(machine, iterator);
        if (is_signal(next))
            return next == RAISED ? RAISED : VALUE_FALSE;
        found = values_equal(machine, next, item);
    } while (found == VALUE_FALSE);
    return found;
}

static bool repeats_and_joins(Value value) {
    return is_sequence(value) || is_text(value) || has_type(value, TYPE_DEQUE);
}

static Value raise_unsupported_on_micropython(Machine *machine, Operator op, Value left,
                                              Value right) {
    // It turns some operators and operands into others, and its containers word their own errors.
    double number;
    bool exact = right != UNBOUND && op != OPERATOR_MULTIPLY && op != OPERATOR_MODULO &&
                 !is_comparison(op) && !has_type(left, TYPE_BOOLEAN) &&
                 !has_type(right, TYPE_BOOLEAN) &&
                 (left == NONE || number_of(machine, left, &number) || is_string(left)) &&
                 where_named_plainly(machine, right);
    return raise_worded(machine, CLASS_TYPE_ERROR, exact ? ON_ALL : 0,
                        "unsupported types for __%s__: '%s', '%s'", operator_word(op),
                        type_name_of(machine, left), type_name_of(machine, or_none(right)));
}

static Value raise_unsupported(Machine *machine, Operator op, Value left, Value right,
                               bool in_place) {
    const char *left_name = type_name_of(machine, left);
    const char *right_name = type_name_of(machine, or_none(right));
    const char *spelling = operator_spellings[op];
    RuntimeSet exact_on = ON_CPYTHON & where_named_plainly(machine, left) &
                          where_named_plainly(machine, or_none(right));
    if (on_micropython(machine) && !in_place)
        return raise_unsupported_on_micropython(machine, op, left, right);
    if (right == UNBOUND)
        return raise_worded(machine, CLASS_TYPE_ERROR, exact_on,
                            "bad operand type for unary %s: '%s'", spelling, left_name);
    if (is_comparison(op))
        return raise_worded(machine, CLASS_TYPE_ERROR, exact_on,
                            "'%s' not supported between instances of '%s' and '%s'", spelling,
                            left_name, right_name);
    if (op == OPERATOR_ADD && repeats_and_joins(left))
        return raise_worded(machine, CLASS_TYPE_ERROR, is_binary(left) ? 0 : exact_on,
                            "can only concatenate %s (not \"%s\") to %s", left_name, right_name,
                            left_name);
    if (op == OPERATOR_POWER ||
        (op == OPERATOR_MULTIPLY && (repeats_and_joins(left) || repeats_and_joins(right))))
        exact_on = 0;
    return raise_worded(machine, CLASS_TYPE_ERROR, exact_on,
                        "unsupported operand type(s) for %s%s: '%s' and '%s'", spelling,
                        in_place ? "=" : "", left_name, right_name);
}

// `int | None` stands as the tuple that isinstance takes for the same.
static Value union_member(Value hint) {
    return hint == NONE ? VALUE_OF(TYPE_NATIVE_CLASS, TYPE_NONE) : hint;
}

static bool is_type_hint(const Machine *machine, Value value) {
    if (has_type(value, TYPE_TUPLE) && sequence_count(machine, value) == 2)
        value = sequence_values(machine, value)[1];
    return is_class(union_member(value));
}

static Value dispatch(Machine *machine, Operator op, Value left, Value right, bool in_place) {
    const Type *left_type = machine_type(machine, left);
    Value result = left_type->operate ? left_type->operate(machine, op, left, right) : DECLINED;
    if (result == DECLINED && right != UNBOUND) {
        const Type *right_type = machine_type(machine, right);
        if (right_type->operate && right_type->operate != left_type->operate)
            result = right_type->operate(machine, op, left, right);
    }
    if (result != DECLINED)
        return result;
    Value bases[] = {native_of(machine, left), native_of(machine, right)};
    // MicroPython mostly fails to see the base of a right operand.
    if (on_micropython(machine) && !is_equality(op) && !is_sequence(bases[1]) &&
        !has_type(left, TYPE_INSTANCE))
        bases[1] = right;
    if (bases[0] != left || bases[1] != right)
        return dispatch(machine, op, bases[0], bases[1], in_place);
    if (is_equality(op))
        return equality_of(op, boolean_value(left == right));
    if (op == OPERATOR_BIT_OR && !on_micropython(machine) && left != right &&
        is_type_hint(machine, left) && is_type_hint(machine, right))
        return pair_new(machine, union_member(left), union_member(right));
    refuse_if_varying(machine, left);
    refuse_if_varying(machine, right);
    refuse_if_stand_in(machine, left);
    refuse_if_stand_in(machine, right);
    return raise_unsupported(machine, op, left, right, in_place);
}

static Value are_one_object(Machine *machine, Value left, Value right) {
    if (left != right && (is_unknown(left) || is_unknown(right)))
        return unknown_is(machine, left, right);
    if (left != right && is_varying(left) && is_varying(right) && machine->chooser->note_need)
        machine->chooser->note_need(machine->chooser, machine, left);
    // There is only one empty tuple.
    return boolean_value(left == right ||
                         (has_type(left, TYPE_TUPLE) && has_type(right, TYPE_TUPLE) &&
                          !sequence_count(machine, left) && !sequence_count(machine, right)));
}

Value operator_apply(Machine *machine, Operator op, Value left, Value right) {
    switch (op) {
    case OPERATOR_IS:
        return are_one_object(machine, left, right);
    case OPERATOR_IS_NOT:
        return negated(are_one_object(machine, left, right));
    case OPERATOR_NOT:
        return negated(truth_of(machine, left));
    case OPERATOR_IN:
        return contains(machine, right, left);
    case OPERATOR_NOT_IN:
        return negated(contains(machine, right, left));
    default:
        return is_integer(left) && is_integer(right) ? number_operate(machine, op, left, right)
                                                     : dispatch(machine, op, left, right, false);
    }
}

Value operator_apply_in_place(Machine *machine, Operator op, Value left, Value right) {
    if (is_object(left)) {
        const PythonType *type = python_type(machine, left);
        Value result = type->update ? type->update(machine, op, left, right) : DECLINED;
        if (result != DECLINED)
            return result;
    }
    return dispatch(machine, op, left, right, true);
}

Value item_get(Machine *machine, Value container, Value key) {
    const PythonType *type = python_type(machine, container);
    Value item = type->get_item ? type->get_item(machine, container, key) : DECLINED;
    if (item != DECLINED)
        return item;
    return raise_worded(machine, CLASS_TYPE_ERROR,
                        is_class(container) ? 0 : where_named_plainly(machine, container),
                        "'%s' object %s subscriptable", type_name_of(machine, container),
                        worded(machine, "is not", "isn't"));
}

Value item_set(Machine *machine, Value container, Value key, Value value) {
    const PythonType *type = python_type(machine, container);
    Value outcome = type->set_item ? type->set_item(machine, container, key, value) : DECLINED;
    if (outcome != DECLINED)
        return outcome;
    return raise_worded(machine, CLASS_TYPE_ERROR,
                        value == UNBOUND ? 0 : where_named_plainly(machine, container),
                        "'%s' object %s support item assignment", type_name_of(machine, container),
                        worded(machine, "does not", "doesn't"));
}

Value length_of(Machine *machine, Value value) {
    const PythonType *type = python_type(machine, value);
    Value length = type->length ? type->length(machine, value) : DECLINED;
    if (length != DECLINED)
        return length;
    if (has_type(value, TYPE_OPAQUE))
        return raise_wrong_type(machine, value, "a container");
    return raise_worded(machine, CLASS_TYPE_ERROR, where_named_plainly(machine, value),
                        "object of type '%s' has no len()", type_name_of(machine, value));
}

NATIVE(builtin_len) {
    return length_of(machine, args[0]);
}

NATIVE(builtin_bool) {
    return flag_from(machine, args[0]);
}
