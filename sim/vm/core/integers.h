// The everyday operations on two integers, done on their tagged form.
#pragma once

#include "vm/core/type.h"

// DECLINED for anything else, which Python's data model then takes.
static inline Value apply_to_integers(Operator op, Value left, Value right) {
    if (!is_integer(left & right))
        return DECLINED;
    // With one operand's tag taken off, the other's comes through, and so does an overflow.
    int64_t tagged = (int64_t)left;
    int64_t doubled = (int64_t)right - 1;
    int64_t result = 0;
    if (G_LIKELY(op == OPERATOR_ADD))
        return __builtin_add_overflow(tagged, doubled, &result) ? DECLINED : (Value)result;
    switch (op) {
    case OPERATOR_SUBTRACT:
        return __builtin_sub_overflow(tagged, doubled, &result) ? DECLINED : (Value)result;
    case OPERATOR_MULTIPLY:
        return __builtin_mul_overflow(integer_of(left), doubled, &result) ? DECLINED
                                                                          : (Value)result | 1;
    case OPERATOR_MODULO:
        return tagged > 0 && doubled > 0 ? left % (Value)doubled : DECLINED;
    case OPERATOR_EQUAL:
        return boolean_value(left == right);
    case OPERATOR_NOT_EQUAL:
        return boolean_value(left != right);
    case OPERATOR_LESS_EQUAL:
        return boolean_value(tagged <= (int64_t)right);
    case OPERATOR_GREATER_EQUAL:
        return boolean_value(tagged >= (int64_t)right);
    case OPERATOR_LESS:
        return boolean_value(tagged < (int64_t)right);
    case OPERATOR_GREATER:
        return boolean_value(tagged > (int64_t)right);
    default:
        return DECLINED;
    }
}
