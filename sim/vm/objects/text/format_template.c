// Templates: "%s" % values and "{}".format(values).
#include "vm/objects/classes/class.h"

#include <math.h>

typedef struct Fillers {
    const Value *positional;
    uint32_t count;
    uint32_t next;
    bool numbered; // a field has given its own number
    Value named;   // a dict or UNBOUND
} Fillers;

static Value unmodelled_template(Machine *machine) {
    return unmodelled(machine, "this format template is malformed, or is not modelled");
}

static FormatSpec percent_spec(Machine *machine, const char **at) {
    FormatSpec spec = {.align = '>', .precision = -1};
    for (; **at && strchr("-+ #0", **at); ++*at) {
        if (**at == '-' || (**at == '0' && spec.align != '<'))
            spec.align = **at == '-' ? '<' : '=';
        else if (**at == '+' || (**at == ' ' && !spec.sign))
            spec.sign = **at;
        spec.alternate = spec.alternate || **at == '#';
    }
    if (spec.align == '=')
        spec.fill = (Chars){"0", 1};
    spec.width = format_read_number(machine, at);
    if (**at == '.') {
        ++*at;
        spec.precision = format_read_number(machine, at);
    }
    spec.style = **at;
    *at += spec.style != 0;
    return spec;
}

static Value write_percent_text(Machine *machine, Value template, Value value, FormatSpec spec,
                                GString *out) {
    // MicroPython formats bytes as it does a string.
    if (is_binary(template) && (!on_micropython(machine) || is_binary(value))) {
        if (spec.style == 's' && !is_binary(value))
            return raise_wrong_type(machine, value, "bytes");
        if (spec.style != 's' || spec.width || spec.precision >= 0)
            return unmodelled_template(machine);
        write_chars(out, text_chars(machine, value));
        return NONE;
    }
    if (spec.style == 'c' && !is_integer(value))
        return unmodelled_template(machine);
    Native *convert = spec.style == 'r'   ? builtin_repr
                      : spec.style == 'c' ? builtin_chr
                                          : builtin_str;
    Value text = convert(machine, (Value[]){value, UNBOUND, UNBOUND}, 3);
    TRY(text);
    if (is_unknown(text))
        return write_str(machine, text, out);
    FormatSpec plain = {
        .align = spec.align == '<' ? '<' : '>', .width = spec.width, .precision = spec.precision};
    return write_formatted(machine, text, plain, out);
}

static Value write_percent(Machine *machine, Value template, Value value, FormatSpec spec,
                           GString *out) {
    double number;
    if (!spec.style || !strchr("srcdiuoxXeEfFgG", spec.style))
        return unmodelled_template(machine);
    if (!is_formattable(value))
        return write_str_as_gap(machine, value, out);
    if (strchr("src", spec.style))
        return write_percent_text(machine, template, value, spec, out);
    value = native_of(machine, value);
    if (!number_of(machine, value, &number) || (is_float(value) && strchr("oxX", spec.style)))
        return raise_wrong_type(machine, value, "a number for the format");
    if (strchr("diuoxX", spec.style) && spec.precision >= 0)
        return unmodelled_template(machine);
    if (strchr("diu", spec.style)) {
        spec.style = 'd';
        value = is_float(value) ? integer_from_float(machine, trunc(number)) : value;
        TRY(value);
    }
    return write_formatted(machine, value, spec, out);
}

// The value for the conversion at `*at`, which may begin with its key in brackets.
static Value percent_argument(Machine *machine, const char **at, Fillers *arguments) {
    if (**at == '(') {
        const char *end = strchr(*at, ')');
        if (!end || arguments->named == UNBOUND)
            return unmodelled_template(machine);
        Value key = string_new(machine, *at + 1, (size_t)(end - *at - 1));
        *at = end + 1;
        return item_get(machine, arguments->named, key);
    }
    if (arguments->next == arguments->count)
        return raise_worded(machine, CLASS_TYPE_ERROR, ON_CPYTHON & ~SINCE_3_15,
                            "not enough arguments for format string");
    return arguments->positional[arguments->next++];
}

static Value write_interpolated(Machine *machine, Value template, Fillers arguments, GString *out) {
    Chars chars = text_chars(machine, template);
    for (const char *at = chars.bytes; at < chars.bytes + chars.length;) {
        if (*at != '%' || *++at == '%') {
            g_string_append_c(out, *at++);
            continue;
        }
        Value value = percent_argument(machine, &at, &arguments);
        TRY(value);
        TRY(write_percent(machine, template, value, percent_spec(machine, &at), out));
        require_room(machine, out);
    }
    // Whatever has items may be meant as a mapping, and need not be used.
    bool may_be_mapping = arguments.named != UNBOUND;
    if (arguments.next < arguments.count && !may_be_mapping)
        return raise_worded(machine, CLASS_TYPE_ERROR,
                            is_string(template) ? ON_CPYTHON & ~SINCE_3_15 : 0,
                            "not all arguments converted during string formatting");
    return NONE;
}

Value text_interpolate(Machine *machine, Value template, Value values) {
    if (is_unknown(values))
        return unknown_from(machine, values);
    if (has_type(template, TYPE_BYTEARRAY))
        return unmodelled_template(machine);
    if (has_type(native_of(machine, values), TYPE_TUPLE))
        values = native_of(machine, values);
    Fillers arguments = {.positional = &values, .count = 1, .named = UNBOUND};
    if (on_micropython(machine)
            ? is_dict(values)
            : python_type(machine, values)->get_item && !has_type(values, TYPE_TUPLE) &&
                  !has_type(values, TYPE_DEQUE) && !is_same_kind_of_text(template, values) &&
                  !is_string(values))
        arguments.named = values;
    if (has_type(values, TYPE_TUPLE)) {
        arguments.positional = sequence_values(machine, values);
        arguments.count = sequence_count(machine, values);
    }
    Draft draft = draft_begin(machine);
    return draft_finish(machine, draft, type_of(template),
                        write_interpolated(machine, template, arguments, machine->scratch));
}

static Value field_argument(Machine *machine, const char **at, Fillers *arguments) {
    size_t length = strcspn(*at, ".[!:{}");
    if (length && !g_ascii_isdigit(**at)) {
        Value name = string_new(machine, *at, length);
        *at += length;
        Value value =
            arguments->named == UNBOUND ? UNBOUND : dict_get(machine, arguments->named, name);
        return value == UNBOUND ? raise_with(machine, CLASS_KEY_ERROR, name) : value;
    }
    if (length ? arguments->next : arguments->numbered)
        return raise_unworded(machine, CLASS_VALUE_ERROR, "fields are numbered all or not at all");
    arguments->numbered = length;
    uint32_t index = length ? (uint32_t)format_read_number(machine, at) : arguments->next++;
    if (index >= arguments->count)
        return raise_unworded(machine, CLASS_INDEX_ERROR, "the format has no argument %u", index);
    return arguments->positional[index];
}

static Value write_template(Machine *machine, const char **at, const char *end, Fillers *arguments,
                            GString *out);

// `*at` is past the field's opening brace, and is moved past its closing one.
static Value write_template_field(Machine *machine, const char **at, Fillers *arguments,
                                  GString *out) {
    Value value = field_argument(machine, at, arguments);
    while (value != RAISED && **at == '.' && !on_micropython(machine)) {
        size_t length = strcspn(++*at, ".[!:{}");
        value = attribute_named(machine, value, string_new(machine, *at, length));
        *at += length;
    }
    TRY(value);
    uint32_t conversion = 0;
    if (**at == '!' && ((*at)[1] == 'r' || (*at)[1] == 's')) {
        conversion = (uint32_t)(*at)[1];
        *at += 2;
    }
    Value spec = UNBOUND;
    if (**at == ':') {
        size_t start = machine->scratch->len;
        ++*at;
        nest(machine);
        spec = text_finish(machine, TYPE_STRING, start,
                           write_template(machine, at, NULL, arguments, machine->scratch));
        TRY(unnest(machine, spec));
    }
    if (*(*at)++ != '}')
        return unmodelled_template(machine);
    return write_field(machine, value, conversion, spec, out);
}

// Up to `end`, or if that is NULL, up to the brace that closes a field's format.
static Value write_template(Machine *machine, const char **at, const char *end, Fillers *arguments,
                            GString *out) {
    g_assert(*at);
    while (end ? *at < end : **at && **at != '}') {
        char character = *(*at)++;
        bool is_brace = character == '{' || character == '}';
        if (!is_brace || (end && **at == character)) {
            g_string_append_c(out, character);
            *at += is_brace;
        } else if (character == '{') {
            TRY(write_template_field(machine, at, arguments, out));
            require_room(machine, out);
        } else {
            return unmodelled_template(machine);
        }
    }
    return NONE;
}

NATIVE(string_format) {
    Fillers arguments = {.positional = args + 1, .count = count - 2, .named = args[count - 1]};
    Chars chars = string_chars(machine, args[0]);
    const char *at = chars.bytes;
    Draft draft = draft_begin(machine);
    return draft_finish(
        machine, draft, TYPE_STRING,
        write_template(machine, &at, at + chars.length, &arguments, machine->scratch));
}
