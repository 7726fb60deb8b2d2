// The methods of text that look for a part of it.
#include "vm/objects/text/text.h"

// The part that args[2] and args[3] bound. VALUE_FALSE if it starts past its end.
static Value window_of(Machine *machine, const Value *args, Chars *window) {
    *window = text_chars(machine, args[0]);
    if (is_absent(args[2]) && is_absent(args[3]))
        return NONE;
    int64_t length = integer_of(text_length(machine, args[0]));
    Span head;
    Span span;
    TRY(position_required(
        machine,
        slice_resolve(machine, slice_new(machine, args[2], args[3], NONE), length, &span)));
    slice_resolve(machine, slice_new(machine, NONE, args[3], NONE), length, &head);
    uint32_t offset = text_offset(machine, args[0], span.start);
    *window = (Chars){window->bytes + offset,
                      text_offset(machine, args[0], span.start + span.count) - offset};
    bool past = span.start > head.count || (is_integer(args[2]) && integer_of(args[2]) > length);
    if (past && on_micropython(machine) && is_text(args[1]) &&
        text_chars(machine, args[1]).length == 0)
        return unmodelled(machine,
                          "looking for empty text past the end is not modelled on MicroPython");
    return past ? VALUE_FALSE : NONE;
}

// Bytes can be searched for an integer.
static Value needle_of(Machine *machine, Value text, Value wanted) {
    if (is_binary(text) && is_integer(wanted))
        return builtin_bytes(machine,
                             (Value[]){sequence_new(machine, TYPE_LIST, &wanted, 1), UNBOUND}, 2);
    return is_same_kind_of_text(text, wanted) ? wanted : wrong_text(machine, text, wanted);
}

static Value find(Machine *machine, const Value *args, bool last, bool required) {
    Value needle = needle_of(machine, args[0], args[1]);
    if (!is_text(needle))
        return needle;
    Chars window;
    Value outcome = window_of(machine, args, &window);
    TRY(outcome);
    int64_t offset =
        outcome == NONE ? chars_find(machine, window, text_chars(machine, needle), last) : -1;
    if (offset >= 0)
        return integer_value(
            text_position(machine, args[0],
                          (uint32_t)(window.bytes + offset - text_chars(machine, args[0]).bytes)));
    return required ? raise_worded(machine, CLASS_VALUE_ERROR, is_string(args[0]) ? ON_ALL : 0,
                                   "substring not found")
                    : integer_value(-1);
}

NATIVE(text_find) {
    return find(machine, args, false, false);
}

NATIVE(text_rfind) {
    return find(machine, args, true, false);
}

NATIVE(text_index) {
    return find(machine, args, false, true);
}

NATIVE(text_rindex) {
    return find(machine, args, true, true);
}

static Value require_content(Machine *machine, Chars wanted, const char *method) {
    return wanted.length ? NONE : unmodelled(machine, "%s of empty text is not modelled", method);
}

NATIVE(text_count) {
    Value needle = needle_of(machine, args[0], args[1]);
    if (!is_text(needle))
        return needle;
    Chars rest;
    TRY(window_of(machine, args, &rest));
    Chars wanted = text_chars(machine, needle);
    TRY(require_content(machine, wanted, "count()"));
    int64_t matches = 0;
    for (int64_t offset; (offset = chars_find(machine, rest, wanted, false)) >= 0; matches++)
        rest = chars_after(rest, offset + wanted.length);
    return integer_value(matches);
}

NATIVE(text_replace) {
    int64_t most = -1;
    for (int i = 1; i <= 2; i++)
        if (!is_same_kind_of_text(args[0], args[i]))
            return wrong_text(machine, args[0], args[i]);
    if (args[3] != UNBOUND && !integer_from(args[3], &most))
        return wrong_type(machine, args[3], "an integer");
    Chars rest = text_chars(machine, args[0]);
    Chars old = text_chars(machine, args[1]);
    TRY(require_content(machine, old, "replace()"));
    size_t start = machine->scratch->len;
    for (int64_t offset; most-- != 0 && (offset = chars_find(machine, rest, old, false)) >= 0;) {
        write_chars(machine->scratch, chars_before(rest, offset));
        write_chars(machine->scratch, text_chars(machine, args[2]));
        require_room(machine, machine->scratch);
        rest = chars_after(rest, offset + old.length);
    }
    write_chars(machine->scratch, rest);
    return text_finish(machine, type_of(args[0]), start, NONE);
}

static bool has_affix(Chars chars, Chars affix, bool at_end) {
    return affix.length <= chars.length &&
           memcmp(chars.bytes + (at_end ? chars.length - affix.length : 0), affix.bytes,
                  affix.length) == 0;
}

static Value has_any_affix(Machine *machine, const Value *args, bool at_end) {
    Chars window;
    Value outcome = window_of(machine, args, &window);
    if (outcome != NONE)
        return outcome;
    bool several = has_type(args[1], TYPE_TUPLE);
    for (uint32_t i = 0; i < (several ? sequence_count(machine, args[1]) : 1); i++) {
        Value affix = several ? sequence_values(machine, args[1])[i] : args[1];
        if (has_type(affix, TYPE_BYTEARRAY) && on_micropython(machine))
            return raise_wrong_type(machine, affix, "bytes");
        if (!is_same_kind_of_text(args[0], affix))
            return wrong_text(machine, args[0], affix);
        machine_charge(machine, 1 + text_chars(machine, affix).length / 256);
        if (has_affix(window, text_chars(machine, affix), at_end))
            return VALUE_TRUE;
    }
    return VALUE_FALSE;
}

NATIVE(text_starts_with) {
    return has_any_affix(machine, args, false);
}

NATIVE(text_ends_with) {
    return has_any_affix(machine, args, true);
}

static Value remove_affix(Machine *machine, const Value *args, bool at_end) {
    if (!is_same_kind_of_text(args[0], args[1]))
        return wrong_text(machine, args[0], args[1]);
    Chars chars = text_chars(machine, args[0]);
    Chars affix = text_chars(machine, args[1]);
    if (has_affix(chars, affix, at_end))
        chars = at_end ? chars_before(chars, chars.length - affix.length)
                       : chars_after(chars, affix.length);
    return text_like(machine, args[0], chars);
}

NATIVE(text_remove_prefix) {
    return remove_affix(machine, args, false);
}

NATIVE(text_remove_suffix) {
    return remove_affix(machine, args, true);
}
