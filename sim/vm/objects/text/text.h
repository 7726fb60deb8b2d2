// Strings, bytes and bytearrays, and writing values as text.
#pragma once

#include "vm/objects/containers/sequence.h"

// A string or bytes is a Vector of bytes, with a terminator among its items. A string's
// `object.state` is 1 if it is all ASCII.
typedef struct ByteArray {
    Object object;
    Ref contents; // TYPE_BYTES, never shared, and without a terminator
} ByteArray;

static inline bool is_binary(Value value) {
    return has_type(value, TYPE_BYTES) || has_type(value, TYPE_BYTEARRAY);
}

static inline bool is_text(Value value) {
    return is_string(value) || is_binary(value);
}

// Whether a method of the one can take the other.
static inline bool is_same_kind_of_text(Value text, Value other) {
    return is_string(text) ? is_string(other) : is_binary(other);
}

static inline Value symbol_value(Symbol symbol) {
    return VALUE_OF(TYPE_CONSTANT_STRING, symbol);
}

static inline const char *string_text(const Machine *machine, Value string) {
    return string_chars(machine, string).bytes;
}

static inline bool string_is(const Machine *machine, Value string, const char *text) {
    return strcmp(string_text(machine, string), text) == 0;
}

static inline void write_chars(GString *out, Chars chars) {
    g_string_append_len(out, chars.bytes, chars.length);
}

static inline Chars chars_before(Chars chars, int64_t offset) {
    return (Chars){chars.bytes, (uint32_t)offset};
}

static inline Chars chars_after(Chars chars, int64_t offset) {
    return (Chars){chars.bytes + offset, chars.length - (uint32_t)offset};
}

// Text that is being written counts against the limit on memory.
static inline void require_room(Machine *machine, const GString *out) {
    if (out->len > machine->heap_limit / 4)
        heap_stop_full(machine);
}

// The program's own constant if it has one.
Value string_named(Machine *machine, const char *text);
G_GNUC_PRINTF(2, 0) Value string_formatted(Machine *machine, const char *format, va_list arguments);
// `type` is any of the types of text.
Value text_new(Machine *machine, TypeId type, const char *bytes, size_t length);
static inline Value text_like(Machine *machine, Value text, Chars chars) {
    return text_new(machine, type_of(text), chars.bytes, chars.length);
}
// As string_from_scratch, unless the writing RAISED.
Value text_finish(Machine *machine, TypeId type, size_t start, Value outcome);

// Text that is being written to the machine's scratch. It is unknown if an unknown goes into it,
// which Model.written then holds, or the reason why a part is not modelled.
typedef struct Draft {
    size_t start;
    Value outer; // what the draft around it has had so far
} Draft;

Draft draft_begin(Machine *machine);
Value draft_finish(Machine *machine, Draft draft, TypeId type, Value outcome);
// The same for text that the program never gets, and that no unknown need remember.
void draft_drop(Machine *machine, Draft draft);
// Makes the draft unknown, for want of a model. Returns NONE.
G_GNUC_PRINTF(2, 3) Value write_gap(Machine *machine, const char *format, ...);

Chars text_chars(const Machine *machine, Value text);
bool chars_equal(Chars left, Chars right);
bool chars_are_ascii(Chars chars);
// Whether each position is one byte.
bool text_is_narrow(Machine *machine, Value text);
// Between positions and offsets in bytes.
uint32_t text_offset(Machine *machine, Value text, int64_t position);
int64_t text_position(Machine *machine, Value text, uint32_t offset);
// The offset of the first or last match, or -1.
int64_t chars_find(Machine *machine, Chars chars, Chars wanted, bool last);

Value raise_wrong_text(Machine *machine, Value text, Value other);
// The same for work whose result is unknown if `other` is.
Value wrong_text(Machine *machine, Value text, Value other);

Value text_length(Machine *machine, Value self);
Value text_contains(Machine *machine, Value self, Value item);
Value text_get_item(Machine *machine, Value self, Value key);
Value text_operate(Machine *machine, Operator op, Value left, Value right);
Value text_describe(Machine *machine, Value self, GString *out);

Native text_find, text_rfind, text_index, text_rindex, text_count, text_starts_with, text_ends_with,
    text_replace, text_remove_prefix, text_remove_suffix;
Native text_split, text_rsplit, text_split_lines, text_partition, text_rpartition, text_join,
    text_strip, text_lstrip, text_rstrip;
Native text_upper, text_lower, text_capitalize, text_title, text_is_digit, text_is_alpha,
    text_is_alnum, text_is_space, text_is_upper, text_is_lower, text_ljust, text_rjust, text_center,
    text_zfill;
Native string_encode, string_format, bytes_decode, bytes_hex, bytearray_append, bytearray_extend,
    bytearray_clear, integer_to_bytes, integer_from_bytes;
Value bytearray_set_item(Machine *machine, Value self, Value key, Value value);
Value bytearray_update(Machine *machine, Operator op, Value self, Value other);
// Rules of case and spacing beyond ASCII are not modelled.
Value require_ascii(Machine *machine, Value text, const char *method);

// Logs a line that was left open.
void print_finish(Machine *machine);
Value write_repr(Machine *machine, Value value, GString *out);
// Stands in for a repr that is not modelled.
Value write_unmodelled(Machine *machine, Value value, GString *out);
void write_repeated(Machine *machine, GString *out, Chars chars, int64_t times);
void write_float_repr(const Machine *machine, double number, GString *out);
// `style` is e, f or g, and the number is finite and not negative.
void write_float_styled(Machine *machine, double number, char style, int precision, GString *out);

// As in "{:>8.2f}" or "%-8s".
typedef struct FormatSpec {
    Chars fill;
    char align; // one of "<>=^", or 0
    char sign;  // one of "+ ", or 0
    char group; // one of ",_", or 0
    char style; // or 0
    bool alternate;
    int width;
    int precision; // or -1
} FormatSpec;

// Reads the digits at `*at`, if any.
int format_read_number(Machine *machine, const char **at);
static inline bool is_formattable(Value value) {
    return !is_unknown(value) && !is_varying(value) && !has_type(value, TYPE_OPAQUE);
}
// For any other value.
Value write_str_as_gap(Machine *machine, Value value, GString *out);
Value write_formatted(Machine *machine, Value value, FormatSpec spec, GString *out);
// template % values
Value text_interpolate(Machine *machine, Value template, Value values);
