// An unknown may be any key, position or method name that the program has.
#include "vm/core/answer.h"
#include "vm/objects/unknown/unknown.h"

enum {
    USUAL_CANDIDATES = 32,
    MAX_CANDIDATES = 512, // under a doubt
};

typedef struct KeyCandidates {
    Value keys[MAX_CANDIDATES];
    uint32_t count;
} KeyCandidates;

void unknown_note_key(Machine *machine, Value key, Value table) {
    fact_keep(machine, key, QUESTION_KEY_OF, table, NONE);
}

// As in "on_" + kind, where the start of the text is known.
static size_t known_start_length(const Machine *machine, Value text) {
    return role_of(machine, text) == ROLE_TEXT ? strcspn(unknown_label(machine, text), "<") : 0;
}

static bool may_begin_alike(const Machine *machine, Value unknown, Value known) {
    return strncmp(unknown_label(machine, unknown), string_text(machine, known),
                   known_start_length(machine, unknown)) == 0;
}

// VALUE_TRUE, VALUE_FALSE, or UNBOUND if it is open. One of the two is unknown.
static Value keys_match(Machine *machine, Value key, Value other) {
    if (is_string(other) && has_latest_rules(machine) && !may_begin_alike(machine, key, other))
        return VALUE_FALSE;
    return is_unknown(key) ? comparison_implied(machine, key, OPERATOR_EQUAL, other)
                           : comparison_implied(machine, other, OPERATOR_EQUAL, key);
}

static uint32_t most_candidates(const Machine *machine) {
    return chooser_doubts(machine, DOUBT_VALUES) ? MAX_CANDIDATES : USUAL_CANDIDATES;
}

// Gives the one that the key is known to be, or UNBOUND.
static Value offer(Machine *machine, KeyCandidates *candidates, Value key, Value other) {
    Value match =
        is_unknown(key) || is_unknown(other) ? keys_match(machine, key, other) : VALUE_FALSE;
    if (match == UNBOUND && candidates->count < most_candidates(machine))
        candidates->keys[candidates->count++] = other;
    return match == VALUE_TRUE ? other : UNBOUND;
}

static void learn(Machine *machine, Value key, Value other, bool is_same) {
    comparison_learn(machine, is_unknown(key) ? key : other, OPERATOR_EQUAL,
                     is_unknown(key) ? other : key, is_same);
}

static void learn_none_is(Machine *machine, const KeyCandidates *candidates, Value key) {
    for (uint32_t i = 0; i < candidates->count; i++)
        learn(machine, key, candidates->keys[i], false);
}

// Ordinarily the key is none of them or, if the program takes for granted that it is one, the
// first.
static Value pick(Machine *machine, const KeyCandidates *candidates, Value key, bool is_required) {
    if (candidates->count == 0)
        return UNBOUND;
    bool is_told = !is_required && is_asserting(machine);
    uint32_t option = is_told ? 0 : guess(machine, CHOICE_KEY, candidates->count + !is_required);
    bool miss_comes_first =
        !is_required && likely_truth(machine) != VALUE_TRUE && !is_turned(machine);
    uint32_t index = miss_comes_first ? (option ? option - 1 : candidates->count) : option;
    if (option)
        tell_surprise(machine, "%s is %s", shown(machine, key),
                      index < candidates->count ? shown(machine, candidates->keys[index])
                                                : "missing");
    note_answer(machine, ASKED_KEY, key, index < candidates->count ? integer_value(index) : NONE);
    if (index == candidates->count) {
        learn_none_is(machine, candidates, key);
        return UNBOUND;
    }
    learn(machine, key, candidates->keys[index], true);
    return candidates->keys[index];
}

bool guess_miss(Machine *machine, Value key, ExceptionId error) {
    if (!is_error_expected(machine, error) || !guess(machine, CHOICE_KEY, 2))
        return false;
    tell_surprise(machine, "%s is missing", shown(machine, key));
    return true;
}

// A table that took in an unknown one may have any key.
static Value guess_entry(Machine *machine, Value table, Value key, bool is_required) {
    if (!is_required && !guess(machine, CHOICE_KEY, 2))
        return UNBOUND;
    if (!is_required)
        tell_surprise(machine, "the %s has the key %s", type_name_of(machine, table),
                      shown(machine, key));
    table_set(machine, table, key, unknown_labelled(machine, shown(machine, key)));
    return key;
}

// A fresh identifier is no other key. The next of a sequence may have been worked out twice.
static bool is_new_beside(const Machine *machine, Value key, Value other, bool is_required) {
    return unknown_has(machine, key, UNKNOWN_IS_FRESH) ||
           (!is_required && is_unknown(other) && unknown_has(machine, key, UNKNOWN_IS_COUNTED));
}

Value unknown_key(Machine *machine, Value table, Value key, bool is_required) {
    if (!draws_conclusions(machine))
        return UNBOUND;
    // It was in there beside the others, and so is none of them.
    bool was_apart = is_unknown(key) && fact_find(machine, key, QUESTION_KEY_OF, table) != UNBOUND;
    KeyCandidates candidates = {0};
    Value keys = table_list(machine, table);
    machine_charge(machine, sequence_count(machine, keys));
    for (uint32_t i = 0; !was_apart && i < sequence_count(machine, keys); i++) {
        Value other = sequence_values(machine, keys)[i];
        if (is_new_beside(machine, key, other, is_required))
            continue;
        if (offer(machine, &candidates, key, other) != UNBOUND)
            return other;
    }
    if (is_required && candidates.count && guess_miss(machine, key, CLASS_KEY_ERROR)) {
        learn_none_is(machine, &candidates, key);
        return UNBOUND;
    }
    Value chosen = pick(machine, &candidates, key, is_required);
    return chosen == UNBOUND && table_of(machine, table)->object.flags & TABLE_OPEN
               ? guess_entry(machine, table, key,
                             is_required || likely_truth(machine) == VALUE_TRUE)
               : chosen;
}

static bool may_equal_unknown(const Machine *machine, Value value) {
    return is_unknown(value) || is_text(value) || value == NONE ||
           number_of(machine, value, &(double){0}) || has_type(value, TYPE_INSTANCE);
}

static Value index_of(const Machine *machine, Value sequence, Value item) {
    for (uint32_t i = 0; i < sequence_count(machine, sequence); i++)
        if (sequence_values(machine, sequence)[i] == item)
            return integer_value(i);
    return NONE;
}

// The known items that equal it come first, as with the item itself.
static Value known_index(Machine *machine, Value sequence, Value item) {
    for (uint32_t i = 0; i < sequence_count(machine, sequence); i++) {
        Value other = sequence_values(machine, sequence)[i];
        Value equal = is_unknown(item) || is_unknown(other) ? boolean_value(item == other)
                                                            : values_equal(machine, other, item);
        if (equal != VALUE_FALSE)
            return equal == RAISED ? RAISED : integer_value(i);
    }
    return NONE;
}

Value unknown_index(Machine *machine, Value sequence, Value item, bool is_required) {
    if (!draws_conclusions(machine))
        return DECLINED;
    machine_charge(machine, sequence_count(machine, sequence));
    Value index = known_index(machine, sequence, item);
    if (index != NONE || !may_equal_unknown(machine, item))
        return index;
    KeyCandidates candidates = {0};
    for (uint32_t i = 0; i < sequence_count(machine, sequence); i++)
        if (offer(machine, &candidates, item, sequence_values(machine, sequence)[i]) != UNBOUND)
            return integer_value(i);
    if (candidates.count == 0)
        return NONE;
    // An assert does not say which of them it is.
    if (!is_required && is_asserting(machine) && likely_truth(machine) == VALUE_TRUE) {
        note_answer(machine, ASKED_KEY, item, integer_value(0));
        return index_of(machine, sequence, candidates.keys[0]);
    }
    if (is_required ||
        choose_truth(machine, CHOICE_TRUTH, is_unknown(item) ? item : candidates.keys[0],
                     likely_truth(machine)))
        return index_of(machine, sequence, pick(machine, &candidates, item, true));
    learn_none_is(machine, &candidates, item);
    return note_answer(machine, ASKED_KEY, item, NONE);
}

bool guess_reversal(Machine *machine, Value table) {
    if (!guess(machine, CHOICE_KEY, 2))
        return false;
    tell_surprise(machine, "the %s has the opposite order", type_name_of(machine, table));
    return true;
}

Value unknown_position(Machine *machine, Value key, int64_t length) {
    Value resolved = unknown_resolved(machine, key);
    if (is_integer(resolved))
        return resolved;
    if (guess_miss(machine, key, CLASS_INDEX_ERROR))
        return integer_value(length);
    KeyCandidates candidates = {0};
    for (int64_t i = 0; i < MIN(length, most_candidates(machine)); i++)
        offer(machine, &candidates, key, integer_value(i));
    Value chosen = pick(machine, &candidates, key, true);
    return chosen == UNBOUND ? integer_value(0) : chosen;
}

static bool may_be_named(const Machine *machine, Value name, Value member_name) {
    return known_start_length(machine, name) ? may_begin_alike(machine, name, member_name)
                                             : *string_text(machine, member_name) != '_';
}

// What is looked up by such a name is ordinarily a method, and what is assigned is data.
static void offer_names(Machine *machine, KeyCandidates *candidates, Value name, Value members,
                        bool is_assigned) {
    bool takes_any = chooser_doubts(machine, DOUBT_VALUES);
    for (uint32_t i = 0; i < dict_length(machine, members); i++) {
        TableEntry entry;
        dict_entry(machine, members, i, &entry.key, &entry.value);
        if (is_string(entry.key) &&
            (takes_any || (is_assigned ? may_be_replaced(machine, entry.value)
                                       : is_function(innermost_callable(machine, entry.value)))) &&
            may_be_named(machine, name, entry.key))
            offer(machine, candidates, name, entry.key);
    }
}

Value unknown_attribute_name(Machine *machine, Value owner, Value name, bool is_assigned) {
    Value resolved = unknown_resolved(machine, name);
    const Class *class = user_class_of(machine, owner);
    if (is_string(resolved) || !class)
        return is_string(resolved) ? resolved : UNBOUND;
    KeyCandidates candidates = {0};
    for (uint32_t i = 0; i < sequence_count(machine, class->order); i++) {
        Value base = sequence_values(machine, class->order)[i];
        if (has_type(base, TYPE_CLASS))
            offer_names(machine, &candidates, name, class_of(machine, base)->members, is_assigned);
    }
    if (has_type(owner, TYPE_INSTANCE) && (is_assigned || chooser_doubts(machine, DOUBT_VALUES)))
        offer_names(machine, &candidates, name,
                    ((const Instance *)object_of(machine, owner))->attributes, is_assigned);
    return may_guess(machine) ? pick(machine, &candidates, name, false) : UNBOUND;
}
