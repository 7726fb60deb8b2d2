// The three kinds of text: how they are stored, indexed, joined and compared.
#include "vm/objects/classes/class.h"

static Vector *bytes_vector(Machine *machine, TypeId type, const char *bytes, size_t length,
                            bool terminated) {
    machine_charge(machine, length / 64);
    Vector *vector = heap_new_with_items(machine, type, length + terminated);
    char *items = (char *)(vector + 1);
    if (length)
        memcpy(items, bytes, length);
    if (terminated)
        items[length] = '\0';
    vector->extent.end = (uint32_t)length + terminated;
    return vector;
}

Value string_new(Machine *machine, const char *bytes, size_t length) {
    if (length == 0)
        return symbol_value(SYMBOL_EMPTY);
    Vector *string = bytes_vector(machine, TYPE_STRING, bytes, length, true);
    string->object.state = chars_are_ascii((Chars){bytes, (uint32_t)length});
    return value_of(machine, string);
}

Value string_named(Machine *machine, const char *text) {
    Symbol symbol = program_find_symbol(machine->program, text, strlen(text));
    return symbol == NO_SYMBOL ? string_new(machine, text, strlen(text)) : symbol_value(symbol);
}

Value text_new(Machine *machine, TypeId type, const char *bytes, size_t length) {
    if (type == TYPE_STRING || type == TYPE_CONSTANT_STRING)
        return string_new(machine, bytes, length);
    Vector *contents = bytes_vector(machine, TYPE_BYTES, bytes, length, type == TYPE_BYTES);
    if (type == TYPE_BYTES)
        return value_of(machine, contents);
    ByteArray *array = heap_new(machine, TYPE_BYTEARRAY, sizeof *array);
    array->contents = ref_of(machine, contents);
    return value_of(machine, array);
}

Value text_finish(Machine *machine, TypeId type, size_t start, Value outcome) {
    GString *scratch = machine->scratch;
    Value text = outcome == RAISED
                     ? RAISED
                     : text_new(machine, type, scratch->str + start, scratch->len - start);
    g_string_truncate(scratch, start);
    return text;
}

Value string_from_scratch(Machine *machine, size_t start) {
    return text_finish(machine, TYPE_STRING, start, NONE);
}

Value string_formatted(Machine *machine, const char *format, va_list arguments) {
    size_t start = machine->scratch->len;
    g_string_append_vprintf(machine->scratch, format, arguments);
    return string_from_scratch(machine, start);
}

static Chars chars_in(const Machine *machine, Ref ref, bool terminated) {
    const Vector *vector = heap_at(machine, ref);
    return (Chars){(const char *)(vector + 1) + vector->extent.first,
                   vector->extent.end - vector->extent.first - terminated};
}

Chars string_chars(const Machine *machine, Value string) {
    if (has_type(string, TYPE_CONSTANT_STRING))
        return machine->program->strings[payload_of(string)];
    return chars_in(machine, payload_of(string), true);
}

Chars text_chars(const Machine *machine, Value text) {
    if (!has_type(text, TYPE_BYTEARRAY))
        return string_chars(machine, text);
    return chars_in(machine, ((const ByteArray *)object_of(machine, text))->contents, false);
}

bool chars_equal(Chars left, Chars right) {
    return left.length == right.length && memcmp(left.bytes, right.bytes, left.length) == 0;
}

bool chars_are_ascii(Chars chars) {
    for (uint32_t i = 0; i < chars.length; i++)
        if (chars.bytes[i] & 0x80)
            return false;
    return true;
}

bool text_is_narrow(Machine *machine, Value text) {
    if (is_binary(text))
        return true;
    Chars chars = string_chars(machine, text);
    if (has_type(text, TYPE_STRING))
        return ((const Object *)object_of(machine, text))->state;
    machine_charge(machine, chars.length / 64);
    return chars_are_ascii(chars);
}

Value require_ascii(Machine *machine, Value text, const char *method) {
    return text_is_narrow(machine, text)
               ? NONE
               : unmodelled(machine, "%s is modelled for ASCII text only", method);
}

uint32_t text_offset(Machine *machine, Value text, int64_t position) {
    if (text_is_narrow(machine, text))
        return (uint32_t)position;
    const char *bytes = string_text(machine, text);
    machine_charge(machine, (uint64_t)position / 16);
    return (uint32_t)(g_utf8_offset_to_pointer(bytes, position) - bytes);
}

int64_t text_position(Machine *machine, Value text, uint32_t offset) {
    if (text_is_narrow(machine, text))
        return offset;
    const char *bytes = string_text(machine, text);
    machine_charge(machine, offset / 16);
    return g_utf8_pointer_to_offset(bytes, bytes + offset);
}

int64_t chars_find(Machine *machine, Chars chars, Chars wanted, bool last) {
    if (!last) {
        const char *found = memmem(chars.bytes, chars.length, wanted.bytes, wanted.length);
        machine_charge(machine, 1 + (found ? (uint64_t)(found - chars.bytes) : chars.length) / 64);
        return found ? found - chars.bytes : -1;
    }
    int64_t offset = (int64_t)chars.length - wanted.length;
    for (; offset >= 0 && memcmp(chars.bytes + offset, wanted.bytes, wanted.length) != 0; offset--)
        machine_charge(machine, 1 + wanted.length / 256);
    return MAX(offset, -1);
}

Value text_length(Machine *machine, Value self) {
    return integer_value(text_position(machine, self, text_chars(machine, self).length));
}

Value text_contains(Machine *machine, Value self, Value item) {
    if (is_unknown(item))
        return truth_of(machine, unknown_answer(machine, item, OPERATOR_NOT_IN, self));
    if (is_binary(self) && (is_integer(item) || (on_micropython(machine) && !is_text(item))))
        return DECLINED;
    if (!is_same_kind_of_text(self, item))
        return raise_wrong_text(machine, self, item);
    return boolean_value(
        chars_find(machine, text_chars(machine, self), text_chars(machine, item), false) >= 0);
}

Value raise_wrong_text(Machine *machine, Value text, Value other) {
    if (on_micropython(machine) && is_text(other))
        return unmodelled(machine, "mixing str and bytes is not modelled on MicroPython");
    return raise_wrong_type(machine, other, is_string(text) ? "a string" : "bytes");
}

Value wrong_text(Machine *machine, Value text, Value other) {
    return is_unknown(other) ? unknown_from(machine, other)
                             : raise_wrong_text(machine, text, other);
}

static Chars text_between(Machine *machine, Value text, int64_t start, int64_t end) {
    uint32_t offset = text_offset(machine, text, start);
    return (Chars){text_chars(machine, text).bytes + offset,
                   text_offset(machine, text, end) - offset};
}

static Value text_slice(Machine *machine, Value self, Value slice) {
    Span span;
    Value outcome =
        slice_resolve_plain(machine, slice, integer_of(text_length(machine, self)), &span);
    if (outcome != NONE)
        return outcome;
    size_t start = machine->scratch->len;
    int64_t run = span.step == 1 ? span.count : 1;
    for (int64_t i = 0; i < span.count; i += run) {
        int64_t position = span.start + i * span.step;
        write_chars(machine->scratch, text_between(machine, self, position, position + run));
    }
    return text_finish(machine, type_of(self), start, NONE);
}

Value text_get_item(Machine *machine, Value self, Value key) {
    if (has_type(key, TYPE_SLICE))
        return text_slice(machine, self, key);
    int64_t index;
    Value outcome =
        index_resolve(machine, self, key, integer_of(text_length(machine, self)), &index);
    if (outcome != NONE)
        return outcome;
    Chars item = text_between(machine, self, index, index + 1);
    return is_binary(self) ? integer_value((uint8_t)*item.bytes)
                           : string_new(machine, item.bytes, item.length);
}

void write_repeated(Machine *machine, GString *out, Chars chars, int64_t times) {
    reserve_work(machine, (uint64_t)MAX(times, 0), chars.length);
    if (times <= 0)
        return;
    size_t start = out->len;
    size_t total = (size_t)times * chars.length;
    write_chars(out, chars);
    // What has been written is doubled, which GLib allows though the string may move.
    for (size_t done = chars.length; done < total; done = out->len - start)
        g_string_append_len(out, out->str + start, (gssize)MIN(done, total - done));
}

static Value text_repeat(Machine *machine, Value text, Value factor) {
    int64_t times;
    if (!integer_from(factor, &times))
        return DECLINED;
    if (has_type(text, TYPE_BYTEARRAY) && on_micropython(machine))
        return unmodelled(machine, "repeating a bytearray is not modelled on MicroPython");
    size_t start = machine->scratch->len;
    write_repeated(machine, machine->scratch, text_chars(machine, text), times);
    return text_finish(machine, type_of(text), start, NONE);
}

// UTF-8 sorts as its code points do.
static int chars_compare(Machine *machine, Chars left, Chars right) {
    machine_charge(machine, MIN(left.length, right.length) / 256);
    int sign = memcmp(left.bytes, right.bytes, MIN(left.length, right.length));
    return sign ? sign : (left.length > right.length) - (left.length < right.length);
}

Value text_operate(Machine *machine, Operator op, Value left, Value right) {
    if (op == OPERATOR_MODULO && is_text(left))
        return text_interpolate(machine, left, right);
    if (op == OPERATOR_MULTIPLY)
        return is_text(left) ? text_repeat(machine, left, right)
                             : text_repeat(machine, right, left);
    if (has_type(left, TYPE_BYTEARRAY) && !is_text(right) && is_comparison(op) &&
        !is_equality(op) && on_micropython(machine))
        return VALUE_FALSE;
    if (is_binary(left) && op == OPERATOR_ADD && has_plain_form(machine, right))
        TRY(right = plain_form_of(machine, right));
    if (!is_text(left) || !is_text(right))
        return DECLINED;
    bool adds_ascii = op == OPERATOR_ADD && is_binary(left) && on_micropython(machine) &&
                      is_string(right) && g_str_is_ascii(string_text(machine, right));
    if (!is_same_kind_of_text(left, right) && !adds_ascii)
        return is_equality(op) ? DECLINED : raise_wrong_text(machine, left, right);
    if (op != OPERATOR_ADD)
        return comparison_of(
            op, chars_compare(machine, text_chars(machine, left), text_chars(machine, right)));
    size_t start = machine->scratch->len;
    write_chars(machine->scratch, text_chars(machine, left));
    write_chars(machine->scratch, text_chars(machine, right));
    return text_finish(machine, type_of(left), start, NONE);
}
