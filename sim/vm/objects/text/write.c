// Values as text: repr, str, log lines and print.
#include "vm/objects/classes/class.h"

enum {
    // A log shows no more of one value than this, and "..." for the rest.
    MAX_LOGGED_DEPTH = 100,
    MAX_LOGGED_BYTES = 16 << 20,
};

static bool is_printable(const Machine *machine, gunichar character, bool binary) {
    if (character < 0x80 || binary)
        return character >= ' ' && character < 0x7f;
    if (on_micropython(machine))
        return true;
    // GLib's graphic characters include spaces of no width and those for private use.
    GUnicodeType type = g_unichar_type(character);
    return g_unichar_isgraph(character) && type != G_UNICODE_PRIVATE_USE &&
           type != G_UNICODE_LINE_SEPARATOR && type != G_UNICODE_PARAGRAPH_SEPARATOR;
}

static void write_escaped(GString *out, gunichar character) {
    if (character == '\n' || character == '\r' || character == '\t')
        g_string_append(out, character == '\n' ? "\\n" : character == '\r' ? "\\r" : "\\t");
    else if (character <= UINT8_MAX)
        g_string_append_printf(out, "\\x%02x", character);
    else if (character <= UINT16_MAX)
        g_string_append_printf(out, "\\u%04x", character);
    else
        g_string_append_printf(out, "\\U%08x", character);
}

Value text_describe(Machine *machine, Value self, GString *out) {
    Chars chars = text_chars(machine, self);
    bool binary = is_binary(self);
    bool is_array = has_type(self, TYPE_BYTEARRAY);
    char quote = memchr(chars.bytes, '\'', chars.length) && !memchr(chars.bytes, '"', chars.length)
                     ? '"'
                     : '\'';
    g_string_append_printf(out, "%s%c", is_array ? "bytearray(b" : binary ? "b" : "", quote);
    // CPython's bytearray escapes a single quote between double ones too.
    bool escapes_single = is_array && !on_micropython(machine);
    for (const char *at = chars.bytes; at < chars.bytes + chars.length;
         at = binary ? at + 1 : g_utf8_next_char(at)) {
        gunichar character = binary ? (uint8_t)*at : g_utf8_get_char(at);
        if (*at == quote || *at == '\\' || (*at == '\'' && escapes_single))
            g_string_append_c(out, '\\');
        if (is_printable(machine, character, binary))
            g_string_append_unichar(out, character);
        else
            write_escaped(out, character);
    }
    g_string_append_printf(out, "%c%s", quote, is_array ? ")" : "");
    return NONE;
}

Value write_unmodelled(Machine *machine, Value value, GString *out) {
    g_string_append_printf(out, "<%s>",
                           is_class(value) || has_type(value, TYPE_BUILTIN)
                               ? class_name(machine, value)
                               : type_name_of(machine, value));
    return write_gap(machine, "the text of a %s object is not modelled",
                     type_name_of(machine, value));
}

Value write_repr(Machine *machine, Value value, GString *out) {
    const Type *type = machine_type(machine, value);
    if (!type->describe)
        return write_unmodelled(machine, value, out);
    if (is_unknown(value) && !is_string(model_of(machine)->written))
        model_of(machine)->written = value;
    require_room(machine, out);
    if (is_text(value))
        machine_charge(machine, text_chars(machine, value).length / 8);
    nest(machine);
    return unnest(machine, type->describe(machine, value, out));
}

Value write_str(Machine *machine, Value value, GString *out) {
    if (is_string(value)) {
        write_chars(out, string_chars(machine, value));
        require_room(machine, out);
        return NONE;
    }
    Value outcome = write_special(machine, value, "__str__", UNBOUND, out);
    if (outcome != DECLINED)
        return outcome;
    Value base = native_of(machine, value);
    if (is_string(base))
        return write_str(machine, base, out);
    for (const Method *row = is_asyncios(base) ? machine_type(machine, base)->methods : NULL;
         row && row->name; row++)
        if (strcmp(row->name, "__str__") == 0 && machine_is_on(machine, row->runtimes))
            return is_signal(outcome = row->function(machine, &base, 1))
                       ? outcome
                       : write_str(machine, outcome, out);
    if (!is_exception(value))
        return write_repr(machine, value, out);
    nest(machine);
    return unnest(machine, exception_write_str(machine, value, out));
}

// The containers that are being written, innermost first.
typedef struct Enclosing Enclosing;
struct Enclosing {
    Value container;
    const Enclosing *outer;
    uint32_t depth;
};

static void write_logged_within(Machine *machine, Value value, const Enclosing *outer,
                                GString *out);

static void write_logged_items(Machine *machine, Value container, const Enclosing *outer,
                               GString *out) {
    Enclosing here = {container, outer, outer ? outer->depth + 1 : 1};
    bool cut = here.depth > MAX_LOGGED_DEPTH;
    for (; outer && !cut; outer = outer->outer)
        cut = outer->container == container;
    Value items = is_set(container) ? table_list(machine, container) : container;
    if (is_set(container))
        members_in_plain_order(machine, sequence_values(machine, items),
                               sequence_count(machine, items));
    g_string_append_c(out, '[');
    for (uint32_t i = 0; !cut && i < sequence_count(machine, items); i++) {
        if (i)
            g_string_append(out, ", ");
        cut = out->len > MAX_LOGGED_BYTES;
        if (!cut)
            write_logged_within(machine, sequence_values(machine, items)[i], &here, out);
    }
    g_string_append(out, cut ? "...]" : "]");
}

static void write_logged_within(Machine *machine, Value value, const Enclosing *outer,
                                GString *out) {
    double number;
    if (is_string(value))
        write_chars(out, string_chars(machine, value));
    else if (value == NONE || number_of(machine, value, &number) || is_varying(value) ||
             is_unknown(value))
        machine_type(machine, value)->describe(machine, value, out);
    else if (is_sequence(value) || is_set(value))
        write_logged_items(machine, value, outer, out);
    else if (is_exception(value))
        g_string_append(out, type_name_of(machine, value));
    else if (has_type(value, TYPE_OPAQUE) && is_string(opaque_content(machine, value)))
        write_logged_within(machine, opaque_content(machine, value), outer, out);
    else
        g_string_append_printf(out, "<%s>", type_name_of(machine, value));
}

void write_logged(Machine *machine, Value value, GString *out) {
    write_logged_within(machine, value, NULL, out);
}

NATIVE(builtin_repr) {
    return text_of_field(machine, args[0], 'r', UNBOUND);
}

NATIVE(builtin_str) {
    if (is_unknown(args[0]) && args[1] != UNBOUND)
        return unknown_from(machine, args[0]);
    if (args[1] != UNBOUND || args[2] != UNBOUND)
        return is_binary(args[0]) ? bytes_decode(machine, args, count)
                                  : raise_wrong_text(machine, NONE, args[0]);
    return args[0] == UNBOUND ? symbol_value(SYMBOL_EMPTY)
                              : text_of_field(machine, args[0], 's', UNBOUND);
}

static void log_line(Machine *machine, Value line) {
    event_emit(machine, (Event){.kind = EVENT_LOG,
                                .task = machine->task,
                                .site = machine_site(machine),
                                .subject = line});
}

// Logs each line that the text ends, and keeps the rest for later.
static void print_text(Machine *machine, Value text) {
    // Whoever shows or stores a line makes several copies of it.
    if (string_chars(machine, text).length > machine->heap_limit / 32)
        heap_stop_full(machine);
    if (machine->state.objects && model_of(machine)->open_line != UNBOUND) {
        text = text_operate(machine, OPERATOR_ADD, model_of(machine)->open_line, text);
        model_of(machine)->open_line = UNBOUND;
    }
    Chars rest = string_chars(machine, text);
    for (int64_t length; (length = chars_find(machine, rest, (Chars){"\n", 1}, false)) >= 0;) {
        log_line(machine, string_new(machine, rest.bytes, (size_t)length));
        rest = chars_after(rest, length + 1);
    }
    if (rest.length)
        model_of(machine)->open_line = string_new(machine, rest.bytes, rest.length);
}

void print_finish(Machine *machine) {
    if (machine->state.objects && model_of(machine)->open_line != UNBOUND) {
        log_line(machine, model_of(machine)->open_line);
        model_of(machine)->open_line = UNBOUND;
    }
}

// `given` is print's `sep` or `end`.
static void write_separator(Machine *machine, Value given, const char *otherwise, GString *out) {
    write_chars(out, is_absent(given) ? (Chars){otherwise, 1} : string_chars(machine, given));
}

static Value write_printed(Machine *machine, const Value *items, uint32_t count, GString *out) {
    // Both are checked before anything is printed.
    for (uint32_t i = count; i < count + 2; i++)
        if (items[i] != UNBOUND && !is_string(items[i]) &&
            (items[i] != NONE || on_micropython(machine)))
            return raise_wrong_type(machine, items[i], "a string");
    for (uint32_t i = 0; i < count; i++) {
        if (i)
            write_separator(machine, items[count], " ", out);
        TRY(write_str(machine, items[i], out));
    }
    write_separator(machine, items[count + 1], "\n", out);
    return NONE;
}

NATIVE(builtin_print) {
    Value file = args[count - 2];
    if (!is_absent(file) &&
        !(is_unknown(file) && strcmp(unknown_label(machine, file), "sys.stdout") == 0))
        return unmodelled(machine, "printing to a file is not modelled");
    if (args[count - 1] != UNBOUND && on_micropython(machine))
        return raise_message(machine, CLASS_TYPE_ERROR, "extra keyword arguments given");
    Draft draft = draft_begin(machine);
    Value outcome = write_printed(machine, args, count - 4, machine->scratch);
    // What came before a failure has been printed.
    Value failure = machine->exception;
    size_t length = machine->scratch->len - draft.start;
    Value text = string_new(machine, machine->scratch->str + draft.start, length);
    draft_drop(machine, draft);
    print_text(machine, text);
    return outcome == RAISED ? raise_value(machine, failure) : NONE;
}
