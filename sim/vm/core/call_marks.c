#include "vm/core/call_marks.h"
#include "vm/objects/text/text.h"

enum {
    MOST_ARGUMENTS = 6,
    LONGEST_TEXT = 60,
};

void mark_call(Machine *machine, Value label, const Value *args, uint32_t count) {
    machine_charge(machine, STEPS_PER_LOG_LINE);
    bool is_read = count && machine->observed & event_bit(EVENT_MARKED);
    event_emit(machine, (Event){.kind = EVENT_MARKED,
                                .task = machine->task,
                                .site = machine_site(machine),
                                .subject = label,
                                .other = is_read ? sequence_new(machine, TYPE_TUPLE, args, count)
                                                 : UNBOUND});
}

static bool is_shown(Machine *machine, Value value) {
    if (is_text(value))
        return text_chars(machine, value).length <= LONGEST_TEXT;
    return is_integer(value) || has_type(value, TYPE_BOOLEAN) || has_type(value, TYPE_FLOAT) ||
           has_type(value, TYPE_CONSTANT_FLOAT);
}

void mark_write_arguments(Machine *machine, const Event *event, GString *out) {
    Ref arguments = event->other == UNBOUND ? 0 : sequence_items(machine, event->other);
    size_t start = out->len;
    bool shows_any = false;
    for (uint32_t i = 0; i < MIN(vector_length(machine, arguments), MOST_ARGUMENTS + 1); i++) {
        Value value = values_in(machine, arguments)[i];
        g_string_append(out, i ? ", " : "(");
        if (i == MOST_ARGUMENTS || !is_shown(machine, value)) {
            g_string_append(out, "...");
            continue;
        }
        shows_any = true;
        if (is_text(value))
            text_describe(machine, value, out);
        else
            write_logged(machine, value, out);
    }
    g_string_append_c(out, ')');
    if (!shows_any)
        g_string_truncate(out, start);
}
