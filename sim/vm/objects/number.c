// Arithmetic on integers, booleans and floats.
#include "vm/core/time/reading.h"
#include "vm/objects/text/text.h"

#include <inttypes.h>
#include <math.h>

// Every integer up to this one is a double.
#define EXACT_IN_DOUBLE (INT64_C(1) << 53)

Value float_new(Machine *machine, double number) {
    Float *boxed = heap_new(machine, TYPE_FLOAT, sizeof *boxed);
    boxed->number = number;
    return value_of(machine, boxed);
}

Value integer_new(Machine *machine, int64_t integer) {
    if (integer < INTEGER_MIN || integer > INTEGER_MAX)
        return unknown_large_integer(machine, (double)integer);
    return integer_value(integer);
}

Value integer_from_float(Machine *machine, double whole) {
    if (!isfinite(whole))
        return raise_unworded(machine, isnan(whole) ? CLASS_VALUE_ERROR : CLASS_OVERFLOW_ERROR,
                              "cannot convert this float to an integer");
    if (fabs(whole) > (double)INTEGER_MAX)
        return unknown_large_integer(machine, whole);
    return integer_new(machine, (int64_t)whole);
}

static Value raise_zero_division(Machine *machine, Operator op, bool of_floats) {
    const char *message = "division by zero";
    if (on_micropython(machine))
        message = "divide by zero";
    else if (machine_is_on(machine, SINCE_3_14))
        message = "division by zero";
    else if (of_floats && op == OPERATOR_MODULO)
        message = machine_is_on(machine, SINCE_3_13) ? "float modulo by zero" : "float modulo";
    else if (of_floats)
        message = op == OPERATOR_DIVIDE ? "float division by zero" : "float floor division by zero";
    else if (op == OPERATOR_MODULO && machine_is_on(machine, SINCE_3_11))
        message = "integer modulo by zero";
    else if (op != OPERATOR_DIVIDE)
        message = "integer division or modulo by zero";
    return raise_message(machine, CLASS_ZERO_DIVISION_ERROR, "%s", message);
}

static Value float_power(Machine *machine, double base, double exponent) {
    if (base == 0 && exponent < 0 && isfinite(exponent))
        return raise_unworded(machine, CLASS_ZERO_DIVISION_ERROR, "zero to a negative power");
    double power = pow(base, exponent);
    if (isfinite(power) || !isfinite(base) || !isfinite(exponent))
        return float_new(machine, power);
    if (isnan(power))
        return unmodelled(machine, "complex numbers are not modelled");
    return on_micropython(machine)
               ? float_new(machine, power)
               : raise_unworded(machine, CLASS_OVERFLOW_ERROR, "the power is out of range");
}

static Value float_divide(Machine *machine, Operator op, double left, double right) {
    if (right == 0)
        return raise_zero_division(machine, op, true);
    if (op == OPERATOR_DIVIDE)
        return float_new(machine, left / right);
    double remainder = fmod(left, right);
    double quotient = (left - remainder) / right;
    if (remainder == 0) {
        remainder = copysign(0, right);
    } else if ((remainder < 0) != (right < 0)) {
        remainder += right;
        quotient -= 1;
    }
    if (op == OPERATOR_MODULO)
        return float_new(machine, remainder);
    // The quotient is whole but for rounding.
    return float_new(machine, quotient == 0 ? copysign(0, left / right) : nearbyint(quotient));
}

static Value float_operate(Machine *machine, Operator op, double left, double right) {
    switch (op) {
    case OPERATOR_ADD:
        return float_new(machine, left + right);
    case OPERATOR_SUBTRACT:
        return float_new(machine, left - right);
    case OPERATOR_MULTIPLY:
        return float_new(machine, left * right);
    case OPERATOR_DIVIDE:
    case OPERATOR_FLOOR_DIVIDE:
    case OPERATOR_MODULO:
        return float_divide(machine, op, left, right);
    case OPERATOR_POWER:
        return float_power(machine, left, right);
    case OPERATOR_NEGATE:
        return float_new(machine, -left);
    default:
        if (is_comparison(op) && isunordered(left, right))
            return boolean_value(op == OPERATOR_NOT_EQUAL);
        return comparison_of(op, (left > right) - (left < right));
    }
}

static Value integer_multiply(Machine *machine, int64_t left, int64_t right) {
    int64_t product;
    return __builtin_mul_overflow(left, right, &product)
               ? unknown_large_integer(machine, (double)left * (double)right)
               : integer_new(machine, product);
}

static Value integer_power(Machine *machine, int64_t base, int64_t exponent) {
    if (exponent < 0)
        return float_power(machine, (double)base, (double)exponent);
    double about = pow((double)base, (double)exponent);
    if (fabs(about) > 0x1.8p62)
        return unknown_large_integer(machine, about);
    int64_t power = 1;
    for (; exponent; exponent >>= 1) {
        if (exponent & 1)
            power *= base;
        if (exponent > 1)
            base *= base;
    }
    return integer_new(machine, power);
}

static Value require_exact_as_double(Machine *machine, int64_t integer) {
    return imaxabs(integer) > EXACT_IN_DOUBLE
               ? unmodelled(machine, "this use of an integer beyond 53 bits is not modelled")
               : NONE;
}

static Value integer_divide(Machine *machine, Operator op, int64_t left, int64_t right) {
    if (right == 0)
        return raise_zero_division(machine, op, false);
    if (op == OPERATOR_DIVIDE) {
        TRY(require_exact_as_double(machine, left));
        TRY(require_exact_as_double(machine, right));
        return float_new(machine, (double)left / (double)right);
    }
    bool rounded_up = left % right != 0 && (left < 0) != (right < 0);
    return integer_new(machine, op == OPERATOR_MODULO ? left % right + rounded_up * right
                                                      : left / right - rounded_up);
}

static Value integer_shift(Machine *machine, Operator op, int64_t left, int64_t bits) {
    if (bits < 0)
        return raise_message(machine, CLASS_VALUE_ERROR, "negative shift count");
    if (op == OPERATOR_SHIFT_RIGHT || left == 0)
        return integer_value(left >> MIN(bits, 63));
    if (bits > 62)
        return unknown_large_integer(machine, ldexp((double)left, (int)MIN(bits, INT32_MAX)));
    return integer_multiply(machine, left, INT64_C(1) << bits);
}

static Value integer_operate(Machine *machine, Operator op, int64_t left, int64_t right) {
    switch (op) {
    case OPERATOR_ADD:
        return integer_new(machine, left + right);
    case OPERATOR_SUBTRACT:
        return integer_new(machine, left - right);
    case OPERATOR_MULTIPLY:
        return integer_multiply(machine, left, right);
    case OPERATOR_DIVIDE:
    case OPERATOR_FLOOR_DIVIDE:
    case OPERATOR_MODULO:
        return integer_divide(machine, op, left, right);
    case OPERATOR_POWER:
        return integer_power(machine, left, right);
    case OPERATOR_SHIFT_LEFT:
    case OPERATOR_SHIFT_RIGHT:
        return integer_shift(machine, op, left, right);
    case OPERATOR_BIT_AND:
        return integer_value(left & right);
    case OPERATOR_BIT_OR:
        return integer_value(left | right);
    case OPERATOR_BIT_XOR:
        return integer_value(left ^ right);
    case OPERATOR_NEGATE:
        return integer_new(machine, -left);
    case OPERATOR_INVERT:
        return integer_value(~left);
    default:
        return comparison_of(op, (left > right) - (left < right));
    }
}

Value number_operate(Machine *machine, Operator op, Value left, Value right) {
    if (right == UNBOUND)
        right = left;
    int64_t left_integer;
    int64_t right_integer;
    bool left_is_whole = integer_from(left, &left_integer);
    bool right_is_whole = integer_from(right, &right_integer);
    if (left_is_whole && right_is_whole) {
        Value result = integer_operate(machine, op, left_integer, right_integer);
        bool logical = op >= OPERATOR_BIT_AND && op <= OPERATOR_BIT_XOR && !is_integer(left) &&
                       !is_integer(right) && !on_micropython(machine);
        return logical ? boolean_value(integer_of(result)) : result;
    }
    Value shifted = is_reading(machine, left) || is_reading(machine, right)
                        ? reading_operate(machine, op, left, right)
                        : DECLINED;
    if (shifted != DECLINED)
        return shifted;
    double left_number;
    double right_number;
    if (!number_of(machine, left, &left_number) || !number_of(machine, right, &right_number))
        return DECLINED;
    if (is_comparison(op) && left_number == right_number && (left_is_whole || right_is_whole))
        TRY(require_exact_as_double(machine, left_is_whole ? left_integer : right_integer));
    return float_operate(machine, op, left_number, right_number);
}

static Value float_truth(Machine *machine, Value self) {
    double number = 0;
    number_of(machine, self, &number);
    return boolean_value(number != 0);
}

static Value number_describe(Machine *machine, Value self, GString *out) {
    double number;
    if (is_integer(self)) {
        char digits[24];
        g_string_append_len(out, digits,
                            g_snprintf(digits, sizeof digits, "%" PRId64, integer_of(self)));
    } else if (has_type(self, TYPE_BOOLEAN)) {
        g_string_append(out, self == VALUE_TRUE ? "True" : "False");
    } else if (number_of(machine, self, &number)) {
        write_float_repr(machine, number, out);
    }
    return NONE;
}

static NATIVE(integer_bit_length) {
    int64_t integer = integer_of(args[0]);
    return integer_value(integer ? g_bit_storage((gulong)imaxabs(integer)) : 0);
}

static NATIVE(float_is_integer) {
    double number = 0;
    number_of(machine, args[0], &number);
    return boolean_value(isfinite(number) && number == floor(number));
}

static const Method integer_methods[] = {
    {"bit_length", integer_bit_length, "", ON_CPYTHON},
    {"to_bytes", integer_to_bytes, "length= byteorder= signed=", ON_ALL},

    {0},
};

static const Method float_methods[] = {{"is_integer", float_is_integer, "", ON_CPYTHON}, {0}};

#define NUMBER_SLOTS                                                                               \
    .operate = number_operate, .describe = number_describe,                                        \
    .unmodelled =                                                                                  \
        "as_integer_ratio bit_count bit_length conjugate denominator from_bytes fromhex hex imag " \
        "is_integer numerator real to_bytes"
#define FLOAT_SLOTS .name = "float", .methods = float_methods, .truth = float_truth, NUMBER_SLOTS

const PythonType boolean_type = {.type = {.id = TYPE_BOOLEAN, .name = "bool", NUMBER_SLOTS}};
const PythonType integer_type = {
    .type = {.id = TYPE_INTEGER, .name = "int", .methods = integer_methods, NUMBER_SLOTS}};
const PythonType constant_float_type = {.type = {.id = TYPE_CONSTANT_FLOAT, FLOAT_SLOTS}};
const PythonType float_type = {
    .type = {.id = TYPE_FLOAT, .fixed = {.size = sizeof(Float)}, FLOAT_SLOTS}};
