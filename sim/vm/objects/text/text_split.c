// The methods of text that take it apart and put it together.
#include "vm/objects/classes/class.h"

// The bytes that the character at `at` takes.
static uint32_t width_at(Value text, const char *at) {
    return is_string(text) ? (uint32_t)(g_utf8_next_char(at) - at) : 1;
}

static const char *last_character(Value text, Chars chars) {
    const char *end = chars.bytes + chars.length;
    return is_string(text) ? g_utf8_prev_char(end) : end - 1;
}

static bool is_space_at(const Machine *machine, Value text, const char *at) {
    if (*at == ' ' || (*at >= '\t' && *at <= '\r'))
        return true;
    if (is_binary(text) || on_micropython(machine))
        return false;
    gunichar character = g_utf8_get_char(at);
    return (character >= 0x1c && character <= 0x1f) || character == 0x85 ||
           g_unichar_isspace(character);
}

// `set` is absent for white space.
static bool is_in_set(Machine *machine, Value text, const char *at, Value set) {
    return is_absent(set) ? is_space_at(machine, text, at)
                          : chars_find(machine, text_chars(machine, set),
                                       (Chars){at, width_at(text, at)}, false) >= 0;
}

// Drops characters from one end for as long as they are, or are not, in the set.
static Chars skip(Machine *machine, Value text, Chars chars, Value set, bool members, bool at_end) {
    while (chars.length) {
        const char *at = at_end ? last_character(text, chars) : chars.bytes;
        if (is_in_set(machine, text, at, set) != members)
            break;
        chars =
            at_end ? chars_before(chars, at - chars.bytes) : chars_after(chars, width_at(text, at));
    }
    return chars;
}

static Value strip(Machine *machine, const Value *args, bool left, bool right) {
    if (!is_absent(args[1]) && !is_same_kind_of_text(args[0], args[1]))
        return wrong_text(machine, args[0], args[1]);
    if (!is_absent(args[1]) && on_micropython(machine))
        TRY(require_ascii(machine, args[1], "MicroPython's strip()"));
    Chars chars = text_chars(machine, args[0]);
    machine_charge(machine, chars.length / 64);
    if (left)
        chars = skip(machine, args[0], chars, args[1], true, false);
    if (right)
        chars = skip(machine, args[0], chars, args[1], true, true);
    return text_like(machine, args[0], chars);
}

NATIVE(text_strip) {
    return strip(machine, args, true, true);
}

NATIVE(text_lstrip) {
    return strip(machine, args, true, false);
}

NATIVE(text_rstrip) {
    return strip(machine, args, false, true);
}

static void split_at_spaces(Machine *machine, Value parts, Value text, int64_t most,
                            bool from_end) {
    Chars chars = text_chars(machine, text);
    while ((chars = skip(machine, text, chars, NONE, true, from_end)).length) {
        Chars rest = most-- == 0 ? (Chars){chars.bytes, 0}
                                 : skip(machine, text, chars, NONE, false, from_end);
        Chars word = from_end ? chars_after(chars, rest.length)
                              : chars_before(chars, chars.length - rest.length);
        machine_charge(machine, 1);
        sequence_push(machine, parts, text_like(machine, text, word));
        chars = rest;
    }
}

static void split_at(Machine *machine, Value parts, Value text, Chars separator, int64_t most,
                     bool from_end) {
    Chars chars = text_chars(machine, text);
    for (int64_t offset;
         most-- != 0 && (offset = chars_find(machine, chars, separator, from_end)) >= 0;) {
        Chars before = chars_before(chars, offset);
        Chars after = chars_after(chars, offset + separator.length);
        sequence_push(machine, parts, text_like(machine, text, from_end ? after : before));
        chars = from_end ? before : after;
    }
    sequence_push(machine, parts, text_like(machine, text, chars));
}

static Value split(Machine *machine, Value text, Value separator, Value limit, bool from_end) {
    int64_t most = -1;
    if (limit != UNBOUND && !integer_from(limit, &most))
        return wrong_type(machine, limit, "an integer");
    Value parts = list_new(machine);
    if (is_absent(separator) && from_end && most >= 0 && on_micropython(machine))
        return raise_message(machine, CLASS_NOT_IMPLEMENTED_ERROR, "rsplit(None,n)");
    if (is_absent(separator))
        split_at_spaces(machine, parts, text, most, from_end);
    else if (!is_same_kind_of_text(text, separator))
        return wrong_text(machine, text, separator);
    else if (text_chars(machine, separator).length == 0)
        return raise_message(machine, CLASS_VALUE_ERROR, "empty separator");
    else
        split_at(machine, parts, text, text_chars(machine, separator), most, from_end);
    if (from_end)
        sequence_reverse(machine, parts);
    return parts;
}

NATIVE(text_split) {
    return split(machine, args[0], args[1], args[2], false);
}

NATIVE(text_rsplit) {
    bool unlimited = !is_integer(args[2]) || integer_of(args[2]) < 0;
    return split(machine, args[0], args[1], args[2], !(unlimited && on_micropython(machine)));
}

static Value partition(Machine *machine, const Value *args, bool from_end) {
    if (is_absent(args[1]))
        return raise_wrong_text(machine, args[0], NONE);
    Value parts = split(machine, args[0], args[1], integer_value(1), from_end);
    if (!has_type(parts, TYPE_LIST))
        return parts;
    const Value *found = sequence_values(machine, parts);
    Value empty = text_like(machine, args[0], (Chars){"", 0});
    Value triple[] = {from_end ? empty : found[0], empty, from_end ? found[0] : empty};
    if (sequence_count(machine, parts) == 2) {
        triple[0] = found[0];
        triple[1] = text_like(machine, args[0], text_chars(machine, args[1]));
        triple[2] = found[1];
    }
    return sequence_new(machine, TYPE_TUPLE, triple, 3);
}

NATIVE(text_partition) {
    return partition(machine, args, false);
}

NATIVE(text_rpartition) {
    return partition(machine, args, true);
}

// The bytes of the line end that `chars` starts with, or 0.
static uint32_t line_end_length(const Machine *machine, Value text, Chars chars) {
    if (*chars.bytes == '\r')
        return chars.length > 1 && chars.bytes[1] == '\n' ? 2 : 1;
    if (*chars.bytes == '\n' || is_binary(text) || on_micropython(machine))
        return *chars.bytes == '\n';
    static const gunichar others[] = {'\v', '\f', 0x1c, 0x1d, 0x1e, 0x85, 0x2028, 0x2029};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (g_utf8_get_char(chars.bytes) == others[i])
            return width_at(text, chars.bytes);
    return 0;
}

NATIVE(text_split_lines) {
    Value keep = flag_from(machine, args[1]);
    TRY(keep);
    Value lines = list_new(machine);
    for (Chars rest = text_chars(machine, args[0]); rest.length;) {
        uint32_t length = 0;
        uint32_t ending = 0;
        while (length < rest.length &&
               !(ending = line_end_length(machine, args[0], chars_after(rest, length))))
            length += width_at(args[0], rest.bytes + length);
        machine_charge(machine, 1);
        sequence_push(machine, lines,
                      text_like(machine, args[0],
                                chars_before(rest, length + (keep == VALUE_TRUE ? ending : 0))));
        rest = chars_after(rest, length + ending);
    }
    return lines;
}

NATIVE(text_join) {
    if (is_unknown(args[1]))
        return unknown_from(machine, args[1]);
    Value parts = sequence_from(machine, TYPE_LIST, args[1]);
    TRY(parts);
    Value *part = sequence_values(machine, parts);
    for (uint32_t i = 0; i < sequence_count(machine, parts); i++) {
        if (has_type(part[i], TYPE_INSTANCE) && has_plain_form(machine, part[i]))
            TRY(part[i] = plain_form_of(machine, part[i]));
        if (!is_same_kind_of_text(args[0], part[i]))
            return wrong_text(machine, args[0], part[i]);
    }
    size_t start = machine->scratch->len;
    for (uint32_t i = 0; i < sequence_count(machine, parts); i++) {
        if (i)
            write_chars(machine->scratch, text_chars(machine, args[0]));
        write_chars(machine->scratch, text_chars(machine, part[i]));
        require_room(machine, machine->scratch);
    }
    return text_finish(machine, type_of(args[0]), start, NONE);
}
