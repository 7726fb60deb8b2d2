#include "vm/objects/unknown/facts.h"

enum {
    // The oldest is forgotten first.
    MAX_FACTS = 64
};

void fact_drop(Machine *machine, Value self, uint32_t index) {
    for (int i = 0; i < VALUES_PER_FACT; i++)
        vector_remove(machine, unknown_of(machine, self)->facts, index * VALUES_PER_FACT);
}

bool are_alike(Machine *machine, Value left, Value right) {
    double numbers[2];
    if (left == right)
        return true;
    if (number_of(machine, left, &numbers[0]) && number_of(machine, right, &numbers[1]))
        return numbers[0] == numbers[1];
    if (is_text(left) && is_same_kind_of_text(left, right))
        return chars_equal(text_chars(machine, left), text_chars(machine, right));
    if (!has_type(left, TYPE_TUPLE) || !has_type(right, TYPE_TUPLE) ||
        sequence_count(machine, left) != sequence_count(machine, right))
        return false;
    bool alike = true;
    nest(machine);
    for (uint32_t i = 0; alike && i < sequence_count(machine, left); i++)
        alike = are_alike(machine, sequence_values(machine, left)[i],
                          sequence_values(machine, right)[i]);
    unnest(machine, NONE);
    return alike;
}

// Of two unknowns the newer keeps the fact, so that one which lives long does not keep every other
// that it meets. The heap keeps objects in order of age.
static void pick_keeper(Value *self, uint32_t *question, Value *other) {
    if (!is_unknown(*other) || payload_of(*other) <= payload_of(*self))
        return;
    Value newer = *other;
    *other = *self;
    *self = newer;
    *question = ~*question;
}

static int64_t fact_index(Machine *machine, Value self, uint32_t question, Value other) {
    for (uint32_t i = 0; i < fact_count(machine, self); i++)
        if (fact_at(machine, self, i)->question == integer_value(question) &&
            are_alike(machine, fact_at(machine, self, i)->other, other))
            return i;
    return -1;
}

Value fact_find(Machine *machine, Value self, uint32_t question, Value other) {
    pick_keeper(&self, &question, &other);
    int64_t index = fact_index(machine, self, question, other);
    return index < 0 ? UNBOUND : fact_at(machine, self, (uint32_t)index)->answer;
}

// Else a loop that compares each value with the one before would keep them all.
static void forget_older_rivals(Machine *machine, Value self) {
    for (uint32_t i = fact_count(machine, self); i-- > 0;) {
        const Fact *fact = fact_at(machine, self, i);
        uint32_t question = (uint32_t)integer_of(fact->question);
        if (is_unknown(fact->other) && is_comparison(MIN(question, ~question)))
            fact_drop(machine, self, i);
    }
}

void fact_keep(Machine *machine, Value self, uint32_t question, Value other, Value answer) {
    bool compares = is_comparison(question);
    pick_keeper(&self, &question, &other);
    int64_t index = fact_index(machine, self, question, other);
    if (index >= 0 || fact_count(machine, self) == MAX_FACTS)
        fact_drop(machine, self, (uint32_t)MAX(index, 0));
    if (answer == UNBOUND)
        return;
    if (compares && is_unknown(other) && other != self && draws_conclusions(machine))
        forget_older_rivals(machine, other);
    if (compares && is_unknown(other) && has_latest_rules(machine))
        unknown_of(machine, other)->object.flags |= UNKNOWN_IS_COMPARED;
    const Value fact[] = {integer_value(question), other, answer};
    for (int i = 0; i < VALUES_PER_FACT; i++)
        values_push(machine, &unknown_of(machine, self)->facts, fact[i]);
}

bool has_facts(const Machine *machine, Value self) {
    const Unknown *unknown = unknown_of(machine, self);
    return unknown->truth != UNBOUND || unknown->value != UNBOUND || fact_count(machine, self) ||
           unknown->object.flags & UNKNOWN_IS_COMPARED;
}

void facts_forget(Machine *machine, Value self) {
    for (uint32_t i = fact_count(machine, self); i-- > 0;)
        if (fact_at(machine, self, i)->question != integer_value(QUESTION_INSTANCE))
            fact_drop(machine, self, i);
    unknown_of(machine, self)->truth = UNBOUND;
}

Value unknown_resolved(const Machine *machine, Value value) {
    while (is_unknown(value) && unknown_of(machine, value)->value != UNBOUND)
        value = unknown_of(machine, value)->value;
    return value;
}

Value unknown_answer(Machine *machine, Value self, uint32_t question, Value other) {
    Value answer = fact_find(machine, self, question, other);
    if (answer != UNBOUND)
        return answer;
    answer = unknown_new(machine, unknown_of(machine, self)->label, ROLE_ANSWER, self);
    unknown_of(machine, answer)->question = question;
    unknown_of(machine, answer)->detail = other;
    // A list may have changed by the next time.
    if (draws_conclusions(machine) ? !is_mutable_container(other)
                                   : is_plainly_hashable(machine, other))
        fact_keep(machine, self, question, other, answer);
    return answer;
}
