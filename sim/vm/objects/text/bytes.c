// Making bytes and changing bytearrays; between bytes, strings and integers.
#include "vm/objects/classes/class.h"

Value bytes_from_symbol(Machine *machine, Symbol symbol) {
    Chars chars = machine->program->strings[symbol];
    size_t start = machine->scratch->len;
    for (const char *at = chars.bytes; at < chars.bytes + chars.length; at = g_utf8_next_char(at))
        g_string_append_c(machine->scratch, (char)g_utf8_get_char(at));
    return text_finish(machine, TYPE_BYTES, start, NONE);
}

// Every encoding that is modelled agrees with UTF-8 on ASCII.
static Value require_encoding(Machine *machine, Value encoding, Chars chars) {
    static const char *const names[] = {"utf-8", "utf8", "ascii", "latin-1", "latin1"};
    if (encoding == UNBOUND)
        return NONE;
    for (size_t i = 0; is_string(encoding) && i < G_N_ELEMENTS(names); i++)
        if (g_ascii_strcasecmp(string_text(machine, encoding), names[i]) == 0 &&
            (*names[i] == 'u' || chars_are_ascii(chars)))
            return NONE;
    return unmodelled(machine, "encodings other than UTF-8 are modelled for ASCII text only");
}

NATIVE(string_encode) {
    Chars chars = string_chars(machine, args[0]);
    TRY(require_encoding(machine, args[1], chars));
    return text_new(machine, TYPE_BYTES, chars.bytes, chars.length);
}

// Unlike GLib, Python takes a zero byte for a character.
static bool is_utf8(Chars chars) {
    const char *end;
    while (!g_utf8_validate_len(chars.bytes, chars.length, &end)) {
        if (*end)
            return false;
        chars = chars_after(chars, end + 1 - chars.bytes);
    }
    return true;
}

NATIVE(bytes_decode) {
    Chars chars = text_chars(machine, args[0]);
    TRY(require_encoding(machine, args[1], chars));
    if (is_utf8(chars))
        return string_new(machine, chars.bytes, chars.length);
    if (args[2] != UNBOUND)
        return unmodelled(machine, "the `errors` of decode() is not modelled");
    return raise_unworded(
        machine, on_micropython(machine) ? CLASS_UNICODE_ERROR : CLASS_UNICODE_DECODE_ERROR,
        "the bytes are not UTF-8");
}

NATIVE(bytes_hex) {
    if (args[1] != UNBOUND && (!is_text(args[1]) || text_chars(machine, args[1]).length != 1 ||
                               !chars_are_ascii(text_chars(machine, args[1]))))
        return wrong_type(machine, args[1], "one character");
    Chars chars = text_chars(machine, args[0]);
    reserve_work(machine, chars.length, 3);
    size_t start = machine->scratch->len;
    for (uint32_t i = 0; i < chars.length; i++) {
        if (i && args[1] != UNBOUND)
            write_chars(machine->scratch, text_chars(machine, args[1]));
        g_string_append_printf(machine->scratch, "%02x", (uint8_t)chars.bytes[i]);
    }
    return string_from_scratch(machine, start);
}

static Value write_byte(Machine *machine, Value item, GString *out) {
    int64_t integer;
    if (!integer_from(native_of(machine, item), &integer))
        return raise_wrong_type(machine, item, "an integer");
    if ((integer < 0 || integer > UINT8_MAX) && on_micropython(machine))
        return unmodelled(machine, "a byte out of range is not modelled on MicroPython");
    if (integer < 0 || integer > UINT8_MAX)
        return raise_unworded(machine, CLASS_VALUE_ERROR, "a byte must be in range(0, 256)");
    g_string_append_c(out, (char)integer);
    return NONE;
}

static Value write_bytes_of(Machine *machine, Value source, GString *out) {
    if (has_plain_form(machine, source))
        TRY(source = plain_form_of(machine, source));
    if (is_binary(source)) {
        write_chars(out, text_chars(machine, source));
        return NONE;
    }
    if (is_unknown(source) || is_string(source) || !machine_type(machine, source)->iterate)
        return raise_wrong_text(machine, NONE, source);
    Value items = sequence_from(machine, TYPE_LIST, source);
    TRY(items);
    for (uint32_t i = 0; i < sequence_count(machine, items); i++)
        TRY(write_byte(machine, sequence_values(machine, items)[i], out));
    return NONE;
}

static Value binary_from(Machine *machine, TypeId type, const Value *args) {
    if (is_unknown(args[0]))
        return unknown_from(machine, args[0]);
    Value own = type == TYPE_BYTES && !on_micropython(machine)
                    ? special_call(machine, args[0], "__bytes__", UNBOUND)
                    : DECLINED;
    if (own != DECLINED)
        return own;
    if (is_string(args[0]) && args[1] != UNBOUND) {
        Chars chars = string_chars(machine, args[0]);
        TRY(require_encoding(machine, args[1], chars));
        return text_new(machine, type, chars.bytes, chars.length);
    }
    if (has_type(args[0], TYPE_BOOLEAN) || (is_integer(args[0]) && integer_of(args[0]) < 0))
        return unmodelled(machine, "a count of bytes that is negative or a bool is not modelled");
    size_t start = machine->scratch->len;
    Value outcome = NONE;
    if (is_integer(args[0]))
        write_repeated(machine, machine->scratch, (Chars){"", 1}, integer_of(args[0]));
    else if (args[0] != UNBOUND)
        outcome = write_bytes_of(machine, args[0], machine->scratch);
    return text_finish(machine, type, start, outcome);
}

NATIVE(builtin_bytes) {
    return binary_from(machine, TYPE_BYTES, args);
}

NATIVE(builtin_bytearray) {
    return binary_from(machine, TYPE_BYTEARRAY, args);
}

// Puts the bytes of `source` in place of a span.
static Value bytearray_splice(Machine *machine, Value self, Span span, Value source) {
    size_t start = machine->scratch->len;
    Value bytes =
        text_finish(machine, TYPE_BYTES, start,
                    source == UNBOUND ? NONE : write_bytes_of(machine, source, machine->scratch));
    if (is_gap(machine, bytes))
        become_unknown(machine, self);
    TRY(bytes);
    Chars added = text_chars(machine, bytes);
    Ref *contents = &((ByteArray *)object_of(machine, self))->contents;
    int64_t tail = vector_length(machine, *contents) - (span.start + span.count);
    if (tail < 0 || span.step != 1)
        return unmodelled_change(machine, self, "this change");
    vector_reserve(machine, contents, TYPE_BYTES, added.length);
    char *at = (char *)vector_items(machine, *contents, 1) + span.start;
    if (added.length != span.count) {
        machine_charge(machine, (uint64_t)tail / 256);
        memmove(at + added.length, at + span.count, (size_t)tail);
    }
    memcpy(at, added.bytes, added.length);
    vector_truncate(machine, *contents, (uint32_t)(span.start + added.length + tail));
    return NONE;
}

Value bytearray_set_item(Machine *machine, Value self, Value key, Value value) {
    uint32_t length = text_chars(machine, self).length;
    Span span = {.step = 1, .count = 1};
    if (value == UNBOUND && on_micropython(machine))
        return DECLINED;
    if (has_type(key, TYPE_SLICE)) {
        if (on_micropython(machine) && !is_binary(value) && !is_unknown(value))
            return raise_message(machine, CLASS_NOT_IMPLEMENTED_ERROR,
                                 "array/bytes required on right side");
        TRY(change_resolved(machine, self, slice_resolve_plain(machine, key, length, &span)));
        return bytearray_splice(machine, self, span, value);
    }
    TRY(change_resolved(machine, self, index_resolve(machine, self, key, length, &span.start)));
    return bytearray_splice(machine, self, span,
                            value == UNBOUND ? UNBOUND
                                             : sequence_new(machine, TYPE_LIST, &value, 1));
}

NATIVE(bytearray_extend) {
    return bytearray_splice(machine, args[0], (Span){text_chars(machine, args[0]).length, 1, 0},
                            args[1]);
}

NATIVE(bytearray_append) {
    return bytearray_extend(machine,
                            (Value[]){args[0], sequence_new(machine, TYPE_LIST, &args[1], 1)}, 2);
}

NATIVE(bytearray_clear) {
    return bytearray_splice(machine, args[0], (Span){0, 1, text_chars(machine, args[0]).length},
                            UNBOUND);
}

Value bytearray_update(Machine *machine, Operator op, Value self, Value other) {
    if (op == OPERATOR_MULTIPLY)
        return unmodelled_change(machine, self, "*=");
    if (op != OPERATOR_ADD || (!is_binary(other) && !is_unknown(other)))
        return DECLINED;
    TRY(bytearray_extend(machine, (Value[]){self, other}, 2));
    return self;
}

// VALUE_TRUE, VALUE_FALSE or RAISED.
static Value is_little_endian(Machine *machine, Value order, Value is_signed) {
    if (is_signed != UNBOUND && is_signed != VALUE_FALSE &&
        (is_signed != VALUE_TRUE || on_micropython(machine)))
        return unmodelled(machine,
                          "this signed conversion between an integer and bytes is not modelled");
    if (order == UNBOUND && machine_is_on(machine, SINCE_3_11))
        return VALUE_FALSE;
    if (!is_string(order) ||
        (!string_is(machine, order, "little") && !string_is(machine, order, "big")))
        return unmodelled(machine, "a byte order other than \"little\" or \"big\" is not modelled");
    return boolean_value(string_is(machine, order, "little"));
}

NATIVE(integer_to_bytes) {
    Value order = is_little_endian(machine, args[2], args[3]);
    TRY(order);
    bool little = order == VALUE_TRUE;
    int64_t integer = integer_of(args[0]);
    Value size = args[1] == UNBOUND && machine_is_on(machine, SINCE_3_11)
                     ? integer_value(1)
                     : native_of(machine, args[1]);
    int64_t length = integer_of(size);
    if (!is_integer(size) || length < 1 || length > 64 || (integer < 0 && on_micropython(machine)))
        return unmodelled(machine, "this use of to_bytes() is not modelled");
    bool is_signed = args[3] == VALUE_TRUE;
    int64_t beyond = integer >> MIN(8 * length - is_signed, 63);
    if (beyond != 0 && (beyond != -1 || !is_signed))
        return raise_unworded(machine, CLASS_OVERFLOW_ERROR, "the integer does not fit");
    char bytes[64];
    for (int64_t i = 0; i < length; i++, integer >>= 8)
        bytes[little ? i : length - 1 - i] = (char)integer;
    return text_new(machine, TYPE_BYTES, bytes, (size_t)length);
}

NATIVE(integer_from_bytes) {
    if (args[0] != BUILTIN_VALUE(INT))
        return unmodelled(machine, "from_bytes() is modelled for int only");
    Value order = is_little_endian(machine, args[2], args[3]);
    TRY(order);
    bool little = order == VALUE_TRUE;
    Value bytes = is_integer(args[1])
                      ? raise_wrong_type(machine, args[1], "bytes")
                      : binary_from(machine, TYPE_BYTES, (Value[]){args[1], UNBOUND});
    if (!is_binary(bytes))
        return bytes;
    Chars chars = text_chars(machine, bytes);
    bool is_negative =
        args[3] == VALUE_TRUE && chars.length && chars.bytes[little ? chars.length - 1 : 0] & 0x80;
    int64_t integer = -is_negative;
    for (uint32_t i = 0; i < chars.length; i++) {
        if (integer > INTEGER_MAX >> 8 || integer < INTEGER_MIN / 256)
            return unknown_large_integer(machine, is_negative ? -0x1p63 : 0x1p63);
        integer = integer * 256 + (uint8_t)chars.bytes[little ? chars.length - 1 - i : i];
    }
    return integer_value(integer);
}

NATIVE(builtin_chr) {
    int64_t code;
    if (!integer_from(args[0], &code))
        return wrong_type(machine, args[0], "an integer");
    if (code < 0 || code > 0x10ffff)
        return raise_unworded(machine, CLASS_VALUE_ERROR, "chr() arg not in range(0x110000)");
    if (!g_unichar_validate((gunichar)code))
        return unmodelled(machine, "lone surrogates are not modelled");
    char bytes[6];
    return string_new(machine, bytes, (size_t)g_unichar_to_utf8((gunichar)code, bytes));
}

NATIVE(builtin_ord) {
    if (!is_text(args[0]) || text_length(machine, args[0]) != integer_value(1))
        return wrong_type(machine, args[0], "one character");
    const char *bytes = text_chars(machine, args[0]).bytes;
    return integer_value(is_string(args[0]) ? g_utf8_get_char(bytes) : (uint8_t)*bytes);
}
