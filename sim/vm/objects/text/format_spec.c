// One value under a format such as ">8.2f".
#include "vm/objects/classes/class.h"

#include <math.h>

enum {
    MAX_WIDTH = 1000000
};

int format_read_number(Machine *machine, const char **at) {
    int number = 0;
    for (; g_ascii_isdigit(**at); ++*at)
        if ((number = number * 10 + g_ascii_digit_value(**at)) > MAX_WIDTH) {
            write_gap(machine, "a format is modelled up to a width of %d", MAX_WIDTH);
            number = 0;
        }
    return number;
}

// The character at `*at`, which is passed, if it is one of these; or else 0.
static char take_one_of(const char **at, const char *characters) {
    return (char)(**at && strchr(characters, **at) ? *(*at)++ : '\0');
}

static bool spec_parse(Machine *machine, Chars text, bool for_number, FormatSpec *spec) {
    const char *at = text.bytes;
    const char *second = g_utf8_next_char(at);
    *spec = (FormatSpec){.precision = -1};
    if (*second && strchr("<>=^", *second)) {
        spec->fill = (Chars){at, (uint32_t)(second - at)};
        at = second;
    }
    spec->align = take_one_of(&at, "<>=^");
    spec->sign = take_one_of(&at, "+- ");
    spec->alternate = take_one_of(&at, "#");
    if (*at == '0' && !spec->fill.length) {
        spec->fill = (Chars){"0", 1};
        if (!spec->align && for_number)
            spec->align = '=';
    }
    spec->width = format_read_number(machine, &at);
    spec->group = take_one_of(&at, ",_");
    if (take_one_of(&at, ".")) {
        if (!g_ascii_isdigit(*at))
            return false;
        spec->precision = format_read_number(machine, &at);
    }
    spec->style = take_one_of(&at, "bdeEfFgGosxX%");
    return at == text.bytes + text.length;
}

// Pads what was written from `start` on, where a sign and a prefix end at `body`.
static void pad(Machine *machine, FormatSpec spec, size_t start, size_t body, GString *out) {
    int64_t length = g_utf8_pointer_to_offset(out->str + start, out->str + out->len);
    int64_t spare = spec.width - length;
    Chars fill = spec.fill.length ? spec.fill : (Chars){" ", 1};
    if (on_micropython(machine) && (spec.width || spec.precision >= 0) &&
        (fill.length > 1 || (size_t)length != out->len - start))
        write_gap(machine, "MicroPython's padding is modelled for ASCII text only");
    if (spare <= 0)
        return;
    if (spec.group && (spec.align == '=' || on_micropython(machine)) && *fill.bytes == '0')
        write_gap(machine, "grouping digits that are padded with zeros is not modelled");
    size_t before = (size_t)(spec.align == '<'   ? 0
                             : spec.align == '^' ? spare / 2
                                                 : spare) *
                    fill.length;
    size_t from = spec.align == '=' ? body : start;
    size_t moved = out->len - from;
    write_repeated(machine, out, fill, spare);
    memmove(out->str + from + before, out->str + from, moved);
    for (size_t i = 0; i < before; i++)
        out->str[from + i] = fill.bytes[i % fill.length];
}

static void group_digits(GString *out, size_t start, size_t end, char separator, size_t every) {
    for (; separator && end > start + every; end -= every)
        g_string_insert_c(out, (gssize)(end - every), separator);
}

static void write_sign(bool negative, FormatSpec spec, GString *out) {
    if (negative || spec.sign == '+' || spec.sign == ' ')
        g_string_append_c(out, (char)(negative ? '-' : spec.sign));
}

static Value raise_bad_format(Machine *machine, FormatSpec spec, Value value) {
    if (on_micropython(machine) &&
        (!spec.style || strchr(is_string(value) ? "s" : "bdeEfFgGoxX%", spec.style)) &&
        !is_float(value))
        return write_gap(machine, "this format is not modelled on MicroPython");
    return raise_unworded(machine, CLASS_VALUE_ERROR, "this format does not suit a '%s'",
                          type_name_of(machine, value));
}

static Value write_integer(Machine *machine, int64_t integer, FormatSpec spec, GString *out) {
    int base = spec.style == 'b'                    ? 2
               : spec.style == 'o'                  ? 8
               : g_ascii_tolower(spec.style) == 'x' ? 16
                                                    : 10;
    if (spec.precision >= 0 || (spec.group == ',' && base != 10))
        return raise_bad_format(machine, spec, integer_value(integer));
    size_t start = out->len;
    write_sign(integer < 0, spec, out);
    if (spec.alternate && base != 10)
        g_string_append_printf(out, "0%c", spec.style);
    size_t body = out->len;
    const char *digits = spec.style == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
    for (int64_t rest = ABS(integer); rest || out->len == body; rest /= base)
        g_string_insert_c(out, (gssize)body, digits[rest % base]);
    group_digits(out, body, out->len, spec.group, base == 10 ? 3 : 4);
    pad(machine, spec, start, body, out);
    return NONE;
}

// CPython's format without a style: like `g`, but always with a fraction or an exponent.
static void write_general(Machine *machine, double number, int precision, GString *out) {
    size_t start = out->len;
    if (precision < 0) {
        write_float_repr(machine, number, out);
        return;
    }
    precision = MAX(precision, 1);
    write_float_styled(machine, number, 'g', precision, out);
    if (strpbrk(out->str + start, ".e"))
        return;
    if (out->len - start == (size_t)precision)
        write_gap(machine, "this precision without a style is not modelled; add g or f");
    g_string_append(out, ".0");
}

static void write_float(Machine *machine, double number, FormatSpec spec, GString *out) {
    if (spec.alternate ||
        (on_micropython(machine) && (spec.group || (!isfinite(number) && spec.width))))
        write_gap(machine, "this format of a float is not modelled");
    size_t start = out->len;
    write_sign(signbit(number) && !isnan(number), spec, out);
    size_t body = out->len;
    number = fabs(spec.style == '%' ? number * 100 : number);
    char style = (char)(spec.style == '%' ? 'f' : spec.style ? g_ascii_tolower(spec.style) : 'g');
    if (!isfinite(number))
        write_float_repr(machine, number, out);
    else if (!spec.style && !on_micropython(machine))
        write_general(machine, number, spec.precision, out);
    else
        write_float_styled(machine, number, style, spec.precision < 0 ? 6 : spec.precision, out);
    for (size_t i = body; g_ascii_isupper(spec.style) && i < out->len; i++)
        out->str[i] = g_ascii_toupper(out->str[i]);
    group_digits(out, body, body + strspn(out->str + body, "0123456789"), spec.group, 3);
    if (spec.style == '%')
        g_string_append_c(out, '%');
    pad(machine, spec, start, body, out);
}

static Value write_string(Machine *machine, Value string, FormatSpec spec, GString *out) {
    if ((spec.style && spec.style != 's') || spec.sign || spec.group || spec.alternate ||
        spec.align == '=')
        return raise_bad_format(machine, spec, string);
    Chars chars = string_chars(machine, string);
    if (spec.precision >= 0 && spec.precision < integer_of(text_length(machine, string)))
        chars.length = text_offset(machine, string, spec.precision);
    if (!spec.align)
        spec.align = '<';
    size_t start = out->len;
    write_chars(out, chars);
    pad(machine, spec, start, start, out);
    return NONE;
}

Value write_formatted(Machine *machine, Value value, FormatSpec spec, GString *out) {
    int64_t integer;
    double number;
    if (is_string(value))
        return write_string(machine, value, spec, out);
    if (integer_from(value, &integer) && (!spec.style || strchr("bdoxX", spec.style)))
        return write_integer(machine, integer, spec, out);
    if (!number_of(machine, value, &number) || (spec.style && !strchr("eEfFgG%", spec.style)))
        return raise_bad_format(machine, spec, value);
    write_float(machine, number, spec, out);
    return NONE;
}

Value write_str_as_gap(Machine *machine, Value value, GString *out) {
    TRY(write_str(machine, value, out));
    return is_varying(value) ? write_gap(machine, "a time that varies has no exact text") : NONE;
}

Value write_field(Machine *machine, Value value, uint32_t conversion, Value spec, GString *out) {
    if (is_unknown(spec))
        return write_str(machine, spec, out);
    Chars text = string_chars(machine, spec == UNBOUND ? symbol_value(SYMBOL_EMPTY) : spec);
    if (!conversion && !on_micropython(machine) && user_class_of(machine, value)) {
        Value outcome = write_special(machine, value, "__format__",
                                      string_new(machine, text.bytes, text.length), out);
        if (outcome != DECLINED)
            return outcome;
    }
    if (text.length == 0 || is_unknown(value))
        return (conversion == 'r' ? write_repr : write_str)(machine, value, out);
    value =
        conversion ? text_of_field(machine, value, conversion, UNBOUND) : native_of(machine, value);
    TRY(value);
    if (!is_formattable(value))
        return write_str_as_gap(machine, value, out);
    double number;
    bool is_number = number_of(machine, value, &number);
    FormatSpec parsed;
    if (!is_number && !is_string(value) && on_micropython(machine))
        return write_gap(machine, "a format for a %s is not modelled on MicroPython",
                         type_name_of(machine, value));
    if (!is_number && !is_string(value))
        return raise_message(machine, CLASS_TYPE_ERROR,
                             "unsupported format string passed to %s.__format__",
                             type_name_of(machine, value));
    if (!spec_parse(machine, text, is_number, &parsed))
        return write_gap(machine, "the format \"%s\" is not modelled", text.bytes);
    return write_formatted(machine, value, parsed, out);
}

NATIVE(builtin_format) {
    if (args[1] != UNBOUND && !is_string(args[1]))
        return wrong_type(machine, args[1], "a string");
    return text_of_field(machine, args[0], 0, args[1]);
}
