// The digits of floats. CPython's are correctly rounded, and as few as read back the same.
// MicroPython scales by a power of ten in extended precision, and rounds halves up.
#include "vm/objects/text/text.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

// The number d.ddd times ten to the `exponent`.
typedef struct Decimal {
    char digits[24];
    int exponent;
} Decimal;

enum {
    // Room for the largest double in full, with its decimals.
    MAX_PRECISION = 100,
    FLOAT_TEXT_SIZE = DBL_MAX_10_EXP + MAX_PRECISION + 16
};

static void print_double(char text[FLOAT_TEXT_SIZE], double number, char style, int precision) {
    char format[16];
    g_snprintf(format, sizeof format, "%%.%d%c", precision, style);
    g_ascii_formatd(text, FLOAT_TEXT_SIZE, format, number);
}

static bool reads_back(const Decimal *decimal, double number) {
    char text[48];
    g_snprintf(text, sizeof text, "0.%se%d", decimal->digits, decimal->exponent + 1);
    return g_ascii_strtod(text, NULL) == number;
}

static Decimal decimal_rounded(double number, int digit_count) {
    char text[FLOAT_TEXT_SIZE];
    print_double(text, number, 'e', digit_count - 1);
    Decimal decimal = {.digits = {text[0]}};
    memcpy(decimal.digits + 1, text + 2, (size_t)digit_count - 1);
    decimal.exponent = (int)g_ascii_strtoll(strchr(text, 'e') + 1, NULL, 10);
    return decimal;
}

static Decimal cpython_decimal(double number) {
    for (int count = number < DBL_MIN ? 1 : DBL_DIG;; count++) {
        Decimal decimal = decimal_rounded(number, count);
        if (count == DBL_DECIMAL_DIG || reads_back(&decimal, number))
            return decimal;
        // Above a power of two the doubles lie twice as far apart, so the next one up may do.
        if (decimal.digits[count - 1]++ < '9' && reads_back(&decimal, number))
            return decimal;
    }
}

// The order of these multiplications decides the last digit.
static long double scaled(long double number, int exponent) {
    long double factor = 10;
    for (int rest = abs(exponent); rest; rest /= 2) {
        if (rest % 2)
            number = exponent < 0 ? number / factor : number * factor;
        factor *= factor;
    }
    return number;
}

static int micropython_exponent(double number) {
    int exponent = (int)floor(log10(number)) + 1;
    while (number < (double)scaled(1, exponent))
        exponent--;
    return exponent;
}

static uint64_t micropython_digits(double number, int places) {
    return (uint64_t)(scaled(number, places) + 0.5L);
}

static Decimal micropython_decimal(double number) {
    int exponent = micropython_exponent(number);
    for (int count = 16;; count++) {
        int places = count - 1 - exponent;
        uint64_t digits = micropython_digits(number, places);
        Decimal decimal;
        int length = g_snprintf(decimal.digits, sizeof decimal.digits, "%" PRIu64, digits);
        decimal.exponent = exponent + length - count;
        for (; digits && digits % 10 == 0; digits /= 10)
            places--;
        if (count == 19 || (double)scaled((long double)digits, -places) == number)
            return decimal;
    }
}

static void write_decimal(Decimal decimal, GString *out) {
    int length = (int)strlen(decimal.digits);
    while (length > 1 && decimal.digits[length - 1] == '0')
        decimal.digits[--length] = '\0';
    if (decimal.exponent < -4 || decimal.exponent >= 16) {
        g_string_append_printf(out, "%c%s%se%+03d", decimal.digits[0], length > 1 ? "." : "",
                               decimal.digits + 1, decimal.exponent);
        return;
    }
    int last = MAX(length - 1, decimal.exponent + 1);
    for (int i = MIN(decimal.exponent, 0); i <= last; i++) {
        g_string_append_c(out, i >= 0 && i < length ? decimal.digits[i] : '0');
        if (i == decimal.exponent)
            g_string_append_c(out, '.');
    }
}

void write_float_repr(const Machine *machine, double number, GString *out) {
    if (signbit(number) && !isnan(number))
        g_string_append_c(out, '-');
    number = fabs(number);
    if (!isfinite(number) || number == 0)
        g_string_append(out, isnan(number) ? "nan" : number == 0 ? "0.0" : "inf");
    else
        write_decimal(
            on_micropython(machine) ? micropython_decimal(number) : cpython_decimal(number), out);
}

// Rounds as MicroPython would, so that printing the result rounds no further.
static double micropython_rounded(Machine *machine, double number, char style, int precision) {
    int exponent = micropython_exponent(number);
    int places = style == 'f'   ? precision
                 : style == 'e' ? precision - exponent
                                : MAX(precision, 1) - 1 - exponent;
    if (places + exponent >= DBL_DIG || precision > DBL_DIG || number < DBL_MIN) {
        write_gap(machine, "MicroPython's floats are modelled to %d formatted digits", DBL_DIG);
        return number;
    }
    return (double)scaled((long double)micropython_digits(number, places), -places);
}

void write_float_styled(Machine *machine, double number, char style, int precision, GString *out) {
    if (precision > MAX_PRECISION) {
        write_gap(machine, "floats are modelled to %d formatted digits", MAX_PRECISION);
        precision = MAX_PRECISION;
    }
    if (on_micropython(machine) && number != 0)
        number = micropython_rounded(machine, number, style, precision);
    char text[FLOAT_TEXT_SIZE];
    print_double(text, number, style, precision);
    g_string_append(out, text);
}
