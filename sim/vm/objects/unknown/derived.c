// What is worked out twice from an unknown, as `header[0] & 0x80` or `line.startswith("#")`, is the
// same both times.
#include "vm/objects/unknown/facts.h"

static bool is_fixed(Machine *machine, Value value) {
    for (uint32_t i = 0; has_type(value, TYPE_TUPLE) && i < sequence_count(machine, value); i++)
        if (!is_fixed(machine, sequence_values(machine, value)[i]))
            return false;
    return has_type(value, TYPE_TUPLE) || value == NONE || is_string(value) ||
           has_type(value, TYPE_BYTES) || is_unknown(value) ||
           number_of(machine, value, &(double){0});
}

// A script's stand-in makes the value anew, and so asks about it again.
static void mark_untold(Machine *machine, Value value) {
    unknown_of(machine, value)->object.flags |= UNKNOWN_IS_UNTOLD;
    for (uint32_t i = 0; i < fact_count(machine, value); i++) {
        Value answer = fact_at(machine, value, i)->answer;
        if (is_unknown(answer) && role_of(machine, answer) == ROLE_ANSWER)
            unknown_of(machine, answer)->object.flags |= UNKNOWN_IS_UNTOLD;
    }
}

Value derived_find(Machine *machine, Value self, uint32_t question, Value other) {
    Value found = has_latest_rules(machine) ? fact_find(machine, self, question, other) : UNBOUND;
    bool reads_contents = question == QUESTION_ITEM || question == QUESTION_METHOD;
    if (found == UNBOUND ||
        (reads_contents &&
         guess_otherwise(machine, DOUBT_VALUES, "%s has changed", unknown_label(machine, self))))
        return UNBOUND;
    if (is_unknown(found) && machine->observed & event_bit(EVENT_ANSWERED))
        mark_untold(machine, found);
    return found;
}

// Only two steps are kept, or `n += 1` in an endless loop would never come back to a state.
Value derived_keep(Machine *machine, Value self, uint32_t question, Value other, Value made) {
    if (!has_latest_rules(machine) || !is_unknown(made))
        return made;
    uint16_t depth = unknown_of(machine, self)->object.flags |
                     (is_unknown(other) ? unknown_of(machine, other)->object.flags : 0);
    unknown_of(machine, made)->object.flags |=
        UNKNOWN_IS_DERIVED | (depth & UNKNOWN_IS_DERIVED ? UNKNOWN_IS_TWICE_DERIVED : 0);
    if (!(depth & UNKNOWN_IS_TWICE_DERIVED) && is_fixed(machine, other))
        fact_keep(machine, self, question, other, made);
    return made;
}

void derived_forget(Machine *machine, Value self) {
    for (uint32_t i = fact_count(machine, self); i-- > 0;) {
        const Fact *fact = fact_at(machine, self, i);
        if (unknown_has(machine, fact->answer, UNKNOWN_IS_DERIVED) &&
            (fact->question != integer_value(QUESTION_ITEM) ||
             role_of(machine, fact->answer) == ROLE_RESULT))
            fact_drop(machine, self, i);
    }
}
