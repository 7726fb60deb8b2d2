// The methods of text that concern case, classes of characters, and padding.
#include "vm/objects/text/text.h"

typedef enum Casing {
    CASING_UPPER,
    CASING_LOWER,
    CASING_CAPITALIZED,
    CASING_TITLE
} Casing;

// MicroPython knows only ASCII, and leaves the rest as it is.
static Value chars_by_ascii_rules(Machine *machine, Value text, Chars *chars) {
    if (!on_micropython(machine))
        TRY(require_ascii(machine, text, "the case or class of a character"));
    *chars = text_chars(machine, text);
    machine_charge(machine, chars->length / 16);
    return NONE;
}

static Value recase(Machine *machine, Value text, Casing casing) {
    Chars chars;
    TRY(chars_by_ascii_rules(machine, text, &chars));
    size_t start = machine->scratch->len;
    for (uint32_t i = 0; i < chars.length; i++) {
        bool upper = casing == CASING_UPPER || (casing != CASING_LOWER && i == 0) ||
                     (casing == CASING_TITLE && !g_ascii_isalpha(chars.bytes[i - 1]));
        g_string_append_c(machine->scratch,
                          (upper ? g_ascii_toupper : g_ascii_tolower)(chars.bytes[i]));
    }
    return text_finish(machine, type_of(text), start, NONE);
}

NATIVE(text_upper) {
    return recase(machine, args[0], CASING_UPPER);
}

NATIVE(text_lower) {
    return recase(machine, args[0], CASING_LOWER);
}

NATIVE(text_capitalize) {
    return recase(machine, args[0], CASING_CAPITALIZED);
}

NATIVE(text_title) {
    return recase(machine, args[0], CASING_TITLE);
}

static uint32_t count_of_class(Chars chars, GAsciiType class) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < chars.length; i++)
        count += (g_ascii_table[(guchar)chars.bytes[i]] & class) != 0;
    return count;
}

static Value is_all(Machine *machine, Value text, GAsciiType class) {
    Chars chars;
    TRY(chars_by_ascii_rules(machine, text, &chars));
    return boolean_value(chars.length && count_of_class(chars, class) == chars.length);
}

static Value has_only_case(Machine *machine, Value text, GAsciiType class) {
    Chars chars;
    TRY(chars_by_ascii_rules(machine, text, &chars));
    uint32_t cased = count_of_class(chars, class);
    return boolean_value(cased && cased == count_of_class(chars, G_ASCII_ALPHA));
}

NATIVE(text_is_digit) {
    return is_all(machine, args[0], G_ASCII_DIGIT);
}

NATIVE(text_is_alpha) {
    return is_all(machine, args[0], G_ASCII_ALPHA);
}

NATIVE(text_is_alnum) {
    return is_all(machine, args[0], G_ASCII_ALNUM);
}

NATIVE(text_is_upper) {
    return has_only_case(machine, args[0], G_ASCII_UPPER);
}

NATIVE(text_is_lower) {
    return has_only_case(machine, args[0], G_ASCII_LOWER);
}

NATIVE(text_is_space) {
    Value bare = text_strip(machine, (Value[]){args[0], UNBOUND}, 2);
    return boolean_value(text_chars(machine, args[0]).length && !text_chars(machine, bare).length);
}

// `align` is as in a format.
static Value justify(Machine *machine, const Value *args, char align) {
    int64_t width;
    if (!integer_from(args[1], &width))
        return wrong_type(machine, args[1], "an integer");
    Chars fill = {" ", 1};
    if (args[2] != UNBOUND) {
        if (!is_same_kind_of_text(args[0], args[2]) || on_micropython(machine) ||
            text_length(machine, args[2]) != integer_value(1))
            return wrong_type(machine, args[2], "one character to fill with");
        fill = text_chars(machine, args[2]);
    }
    if (on_micropython(machine))
        TRY(require_ascii(machine, args[0], "MicroPython's center()"));
    int64_t spare = MAX(width - integer_of(text_length(machine, args[0])), 0);
    int64_t before = align == '<' ? 0 : spare;
    if (align == '^')
        before = spare / 2 + (on_micropython(machine) ? 0 : spare & width & 1);
    size_t start = machine->scratch->len;
    write_repeated(machine, machine->scratch, fill, before);
    write_chars(machine->scratch, text_chars(machine, args[0]));
    write_repeated(machine, machine->scratch, fill, spare - before);
    return text_finish(machine, type_of(args[0]), start, NONE);
}

NATIVE(text_ljust) {
    return justify(machine, args, '<');
}

NATIVE(text_rjust) {
    return justify(machine, args, '>');
}

NATIVE(text_center) {
    return justify(machine, args, '^');
}

NATIVE(text_zfill) {
    int64_t width;
    if (!integer_from(args[1], &width))
        return wrong_type(machine, args[1], "an integer");
    Chars chars = text_chars(machine, args[0]);
    bool has_sign = chars.length && (*chars.bytes == '-' || *chars.bytes == '+');
    size_t start = machine->scratch->len;
    write_chars(machine->scratch, chars_before(chars, has_sign));
    write_repeated(machine, machine->scratch, (Chars){"0", 1},
                   width - integer_of(text_length(machine, args[0])));
    write_chars(machine->scratch, chars_after(chars, has_sign));
    return text_finish(machine, type_of(args[0]), start, NONE);
}
