// Text that is made from an unknown is unknown too.
#include "vm/objects/text/text.h"

// Gives what the draft has had, and puts `next` in its place.
static Value exchange_written(Machine *machine, Value next) {
    if (!machine->state.objects)
        return UNBOUND;
    Value written = model_of(machine)->written;
    model_of(machine)->written = next;
    return written;
}

Draft draft_begin(Machine *machine) {
    return (Draft){machine->scratch->len, exchange_written(machine, UNBOUND)};
}

Value draft_finish(Machine *machine, Draft draft, TypeId type, Value outcome) {
    Value written = exchange_written(machine, draft.outer);
    Value text = text_finish(machine, type, draft.start, outcome);
    if (written == UNBOUND || text == RAISED)
        return text;
    Value source = is_unknown(written) ? written : gap_note(machine, written);
    return is_string(text) ? unknown_text(machine, source, text) : unknown_from(machine, source);
}

void draft_drop(Machine *machine, Draft draft) {
    Value written = exchange_written(machine, draft.outer);
    g_string_truncate(machine->scratch, draft.start);
    if (written != UNBOUND && !is_unknown(written))
        gap_note(machine, written);
}

Value write_gap(Machine *machine, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Value reason = string_formatted(machine, format, arguments);
    va_end(arguments);
    model_of(machine)->written = reason;
    return NONE;
}

Value text_of_field(Machine *machine, Value value, uint32_t conversion, Value spec) {
    Draft draft = draft_begin(machine);
    return draft_finish(machine, draft, TYPE_STRING,
                        write_field(machine, value, conversion, spec, machine->scratch));
}

Value text_of_parts(Machine *machine, Value parts) {
    Draft draft = draft_begin(machine);
    for (uint32_t i = 0; i < sequence_count(machine, parts); i++)
        write_str(machine, sequence_values(machine, parts)[i], machine->scratch);
    machine_charge(machine, (machine->scratch->len - draft.start) / sizeof(Value));
    return draft_finish(machine, draft, TYPE_STRING, NONE);
}
