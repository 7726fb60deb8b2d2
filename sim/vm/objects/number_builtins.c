// The built-in functions of numbers.
#include "vm/objects/classes/class.h"

#include <errno.h>
#include <math.h>

// A number's text without its surrounding spaces and the underscores between its digits.
static Value literal_of(Machine *machine, Value text) {
    TRY(require_ascii(machine, text, "reading a number"));
    Value bare = text_strip(machine, (Value[]){text, UNBOUND}, 2);
    Chars chars = text_chars(machine, bare);
    size_t start = machine->scratch->len;
    for (uint32_t i = 0; i < chars.length; i++) {
        bool separates = chars.bytes[i] == '_' && i > 0 && i + 1 < chars.length &&
                         g_ascii_isxdigit(chars.bytes[i - 1]) &&
                         g_ascii_isxdigit(chars.bytes[i + 1]);
        if (chars.bytes[i] == '_' && !separates && on_micropython(machine))
            return text_finish(
                machine, TYPE_STRING, start,
                unmodelled(machine, "MicroPython's reading of stray underscores is not modelled"));
        if (!separates)
            g_string_append_c(machine->scratch, chars.bytes[i]);
    }
    return string_from_scratch(machine, start);
}

static Value raise_bad_literal(Machine *machine, const char *problem, RuntimeSet exact_on,
                               Value text) {
    Value shown = builtin_repr(machine, &text, 1);
    bool plain = is_string(text) && text_chars(machine, text).length < 100 &&
                 (!on_micropython(machine) || !strpbrk(string_text(machine, text), " +-\t\r\n"));
    return raise_worded(machine, CLASS_VALUE_ERROR, plain ? exact_on : 0, "%s: %s", problem,
                        string_text(machine, shown));
}

static Value integer_parse(Machine *machine, Value text, int64_t base) {
    if (base < 2 || base > 36)
        return unmodelled(machine, "int() with a base outside 2 to 36 is not modelled");
    Value bare = literal_of(machine, text);
    TRY(bare);
    Chars literal = string_chars(machine, bare);
    const char *at = literal.bytes;
    bool negative = *at == '-';
    at += negative || *at == '+';
    const char *prefix = base == 16 ? "0x" : base == 8 ? "0o" : base == 2 ? "0b" : NULL;
    if (prefix && g_ascii_strncasecmp(at, prefix, 2) == 0)
        at += 2;
    char *end = NULL;
    errno = 0;
    int64_t integer = g_ascii_isalnum(*at) ? g_ascii_strtoll(at, &end, (guint)base) : 0;
    if (end != literal.bytes + literal.length)
        return raise_bad_literal(machine,
                                 worded(machine, "invalid literal for int() with base 10",
                                        "invalid syntax for integer with base 10"),
                                 base == 10 ? ON_ALL : 0, text);
    if (errno == ERANGE)
        return unknown_large_integer(machine, negative ? -0x1p63 : 0x1p63);
    return integer_new(machine, negative ? -integer : integer);
}

static Value float_parse(Machine *machine, Value text) {
    Value bare = literal_of(machine, text);
    TRY(bare);
    Chars literal = string_chars(machine, bare);
    char *end;
    double number = g_ascii_strtod(literal.bytes, &end);
    // C also reads hexadecimal floats and NaNs with a payload.
    if (literal.length && end == literal.bytes + literal.length && !strpbrk(literal.bytes, "xX("))
        return float_new(machine, number);
    if (on_micropython(machine))
        return raise_message(machine, CLASS_VALUE_ERROR, "invalid syntax for number");
    return raise_bad_literal(machine, "could not convert string to float", ON_CPYTHON, text);
}

// For a value that is no number, but whose class may say how to be one.
static Value convert_other(Machine *machine, Value value, const char *special) {
    Value result = special_call(machine, value, special, UNBOUND);
    return result == DECLINED ? wrong_type(machine, value, "a number") : result;
}

static Value integer_rounded(Machine *machine, Value value, double (*to_whole)(double),
                             const char *special) {
    int64_t integer;
    double number;
    if (integer_from(value, &integer))
        return integer_value(integer);
    if (number_of(machine, value, &number))
        return integer_from_float(machine, to_whole(number));
    return convert_other(machine, value, special);
}

NATIVE(builtin_int) {
    int64_t base = 10;
    if (args[0] == UNBOUND)
        return integer_value(0);
    if (is_unknown(args[0]))
        return unknown_converted(machine, args[0], BUILTIN_VALUE(INT));
    if (args[1] != UNBOUND && !integer_from(args[1], &base))
        return wrong_type(machine, args[1], "an integer");
    if (is_text(args[0]))
        return integer_parse(machine, args[0], base);
    if (args[1] != UNBOUND)
        return wrong_type(machine, args[0], "a string");
    if (args[0] == NONE)
        return raise_message(machine, CLASS_TYPE_ERROR, "%s",
                             worded(machine,
                                    "int() argument must be a string, a bytes-like object or a "
                                    "real number, not 'NoneType'",
                                    "can't convert NoneType to int"));
    return integer_rounded(machine, args[0], trunc, "__int__");
}

NATIVE(builtin_float) {
    double number = 0;
    if (args[0] == UNBOUND || number_of(machine, args[0], &number))
        return float_new(machine, number);
    if (is_unknown(args[0]))
        return unknown_converted(machine, args[0], BUILTIN_VALUE(FLOAT));
    return is_text(args[0]) ? float_parse(machine, args[0])
                            : convert_other(machine, args[0], "__float__");
}

NATIVE(builtin_abs) {
    int64_t integer;
    double number;
    if (integer_from(args[0], &integer))
        return integer_new(machine, ABS(integer));
    if (number_of(machine, args[0], &number))
        return float_new(machine, fabs(number));
    return convert_other(machine, args[0], "__abs__");
}

static Value integer_round(Machine *machine, int64_t integer, int64_t places) {
    if (places >= 0)
        return integer_value(integer);
    if (places < -18)
        return integer_value(0);
    int64_t unit = (int64_t)pow(10, (double)-places);
    int64_t units = ABS(integer) / unit;
    int64_t rest = ABS(integer) % unit;
    units += rest * 2 > unit || (rest * 2 == unit && units % 2);
    return integer_new(machine, (integer < 0 ? -units : units) * unit);
}

static Value float_round(Machine *machine, double number, int64_t places) {
    if (on_micropython(machine)) {
        double scale = pow(10, (double)places);
        return float_new(machine, nearbyint(number * scale) / scale);
    }
    if (!isfinite(number))
        return float_new(machine, number);
    if (places < 0 || places > 50)
        return unmodelled(machine, "round() of a float is modelled for 0 to 50 places");
    size_t start = machine->scratch->len;
    write_float_styled(machine, fabs(number), 'f', (int)places, machine->scratch);
    double rounded = g_ascii_strtod(machine->scratch->str + start, NULL);
    g_string_truncate(machine->scratch, start);
    return float_new(machine, copysign(rounded, number));
}

NATIVE(builtin_round) {
    int64_t places;
    double number;
    if (args[1] == UNBOUND || (args[1] == NONE && !on_micropython(machine)))
        return integer_rounded(machine, args[0], nearbyint, "__round__");
    if (!integer_from(args[1], &places))
        return wrong_type(machine, args[1], "an integer");
    if (is_integer(args[0]))
        return integer_round(machine, integer_of(args[0]), places);
    if (is_float(args[0]) && number_of(machine, args[0], &number))
        return float_round(machine, number, places);
    refuse_if_varying(machine, args[0]);
    if (has_type(args[0], TYPE_BOOLEAN) || user_class_of(machine, args[0]))
        return unmodelled(machine, "round() of a %s is not modelled",
                          type_name_of(machine, args[0]));
    return wrong_type(machine, args[0], "a number");
}

NATIVE(builtin_divmod) {
    Value quotient = operator_apply(machine, OPERATOR_FLOOR_DIVIDE, args[0], args[1]);
    if (raised_a(machine, quotient, CLASS_ZERO_DIVISION_ERROR))
        return raise_unworded(machine, CLASS_ZERO_DIVISION_ERROR, "division by zero");
    TRY(quotient);
    Value remainder = operator_apply(machine, OPERATOR_MODULO, args[0], args[1]);
    TRY(remainder);
    return pair_new(machine, quotient, remainder);
}

NATIVE(builtin_pow) {
    if (!is_absent(args[2]))
        return unmodelled(machine, "pow() with a modulus is not modelled");
    return operator_apply(machine, OPERATOR_POWER, args[0], args[1]);
}

static Value integer_in_base(Machine *machine, Value value, char style) {
    int64_t integer;
    if (!integer_from(value, &integer) && on_micropython(machine) && !is_unknown(value))
        return unmodelled(machine,
                          "MicroPython's hex(), oct() and bin() are modelled for integers only");
    if (!integer_from(value, &integer))
        return wrong_type(machine, value, "an integer");
    size_t start = machine->scratch->len;
    FormatSpec spec = {.style = style, .alternate = true, .precision = -1};
    return text_finish(machine, TYPE_STRING, start,
                       write_formatted(machine, value, spec, machine->scratch));
}

NATIVE(builtin_hex) {
    return integer_in_base(machine, args[0], 'x');
}

NATIVE(builtin_oct) {
    return integer_in_base(machine, args[0], 'o');
}

NATIVE(builtin_bin) {
    return integer_in_base(machine, args[0], 'b');
}

NATIVE(builtin_floor) {
    return integer_rounded(machine, args[0], floor, "__floor__");
}

NATIVE(builtin_ceil) {
    return integer_rounded(machine, args[0], ceil, "__ceil__");
}

NATIVE(builtin_sqrt) {
    double number;
    if (!number_of(machine, args[0], &number))
        return wrong_type(machine, args[0], "a number");
    if (number < 0)
        return raise_worded(machine, CLASS_VALUE_ERROR, ON_ALL & ~SINCE_3_14, "math domain error");
    return float_new(machine, sqrt(number));
}

NATIVE(builtin_isinf) {
    double number;
    return number_of(machine, args[0], &number) ? boolean_value(isinf(number))
                                                : wrong_type(machine, args[0], "a number");
}

NATIVE(builtin_isnan) {
    double number;
    return number_of(machine, args[0], &number) ? boolean_value(isnan(number))
                                                : wrong_type(machine, args[0], "a number");
}
