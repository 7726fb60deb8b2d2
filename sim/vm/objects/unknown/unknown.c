// A value of which nothing is known. Whatever is read from it is unknown too, and the same when
// read again; awaiting it is an io.
#include "vm/objects/unknown/unknown.h"

#include <math.h>

enum {
    // A longer label stops growing, so that a loop over unknowns comes back to a state it has seen.
    MAX_LABEL_BYTES = 80,
    MAX_TEXT_BYTES = 256,
};

Value unknown_new(Machine *machine, Value label, Role role, Value origin) {
    Unknown *unknown = heap_new(machine, TYPE_UNKNOWN, sizeof *unknown);
    unknown->object.state = (uint8_t)role;
    unknown->label = label;
    unknown->origin = origin;
    unknown->low = -INFINITY;
    unknown->high = INFINITY;
    return value_of(machine, unknown);
}

const char *unknown_label(const Machine *machine, Value unknown) {
    return string_text(machine, unknown_of(machine, unknown)->label);
}

Value unknown_maker(const Machine *machine, Value self) {
    const Unknown *unknown = unknown_of(machine, self);
    return unknown->object.state == ROLE_RESULT && unknown->origin != UNBOUND ? unknown->origin
                                                                              : self;
}

Value unknown_like(Machine *machine, Value source) {
    return unknown_new(machine, unknown_of(machine, source)->label, ROLE_PLAIN, UNBOUND);
}

static Value made_from(Machine *machine, Value made, Value source, uint16_t flags) {
    unknown_of(machine, made)->object.flags |=
        flags | (unknown_of(machine, source)->object.flags & UNKNOWN_IS_FRESH);
    return made;
}

Value unknown_from(Machine *machine, Value source) {
    return made_from(machine, unknown_like(machine, source), source, UNKNOWN_IS_SOMETHING);
}

Value unknown_converted(Machine *machine, Value source, Value class) {
    Value made = fact_find(machine, source, QUESTION_MADE, class);
    if (made != UNBOUND && draws_conclusions(machine))
        return made;
    TRY(guess_failure(machine, class_name(machine, class), CLASS_VALUE_ERROR));
    made = made_from(machine, unknown_from(machine, source), source,
                     class == BUILTIN_VALUE(INT) ? UNKNOWN_IS_WHOLE : 0);
    fact_keep(machine, source, QUESTION_MADE, class, made);
    return made;
}

Value unknown_text(Machine *machine, Value source, Value text) {
    const Unknown *part = unknown_of(machine, source);
    Chars label = string_chars(machine, part->label);
    if (part->object.state == ROLE_TEXT && chars_equal(label, string_chars(machine, text)))
        return source;
    if (part->object.state == ROLE_TEXT && label.length > MAX_TEXT_BYTES)
        text = part->label;
    Value made = fact_find(machine, source, QUESTION_MADE, text);
    if (made == UNBOUND) {
        made = made_from(machine, unknown_new(machine, text, ROLE_TEXT, UNBOUND), source,
                         UNKNOWN_IS_SOMETHING | (part->object.flags & UNKNOWN_IS_COUNTED));
        fact_keep(machine, source, QUESTION_MADE, text, made);
    }
    return made;
}

Value unknown_large_integer(Machine *machine, double about) {
    Value self =
        gap_note(machine, string_named(machine, "integers beyond 63 bits are not modelled"));
    Unknown *large = unknown_of(machine, self);
    large->object.flags = UNKNOWN_IS_SOMETHING | UNKNOWN_IS_LARGE;
    large->low = large->high = about;
    return self;
}

bool is_large_integer(const Machine *machine, Value value) {
    return unknown_has(machine, value, UNKNOWN_IS_LARGE) && has_latest_rules(machine);
}

Value label_joined(Machine *machine, const char *head, const char *joint, const char *tail) {
    size_t start = machine->scratch->len;
    g_string_append(machine->scratch, head);
    if (strlen(head) < MAX_LABEL_BYTES)
        g_string_append(g_string_append(machine->scratch, joint), tail);
    return string_from_scratch(machine, start);
}

Value unknown_member(Machine *machine, Value owner, const char *owner_label, Value name) {
    // A walk along a chain of attributes must not keep them all.
    bool is_far = strlen(owner_label) >= MAX_LABEL_BYTES;
    Value member =
        unknown_new(machine, label_joined(machine, owner_label, ".", string_text(machine, name)),
                    ROLE_MEMBER, is_far ? UNBOUND : owner);
    unknown_of(machine, member)->detail = name;
    unknown_of(machine, member)->last_read = (uint32_t)machine->state.callbacks;
    return is_unknown(owner) ? made_from(machine, member, owner, 0) : member;
}

static bool is_setting(const Machine *machine, Value owner, const Unknown *member) {
    return !strpbrk(string_text(machine, member->detail), G_CSET_a_2_z) ||
           (is_unknown(owner) &&
            label_has_word(unknown_label(machine, owner), "config settings options args"));
}

static bool may_be_reloaded(const Machine *machine, const Unknown *member) {
    return chooser_doubts(machine, DOUBT_VALUES) &&
           strpbrk(string_text(machine, member->detail), G_CSET_a_2_z);
}

static Value changed(Machine *machine, Value found, Value attributes) {
    const Unknown *member = unknown_of(machine, found);
    tell_surprise(machine, "%s has changed", unknown_label(machine, found));
    Value next = unknown_new(machine, member->label, ROLE_MEMBER, member->origin);
    unknown_of(machine, next)->detail = member->detail;
    unknown_of(machine, next)->last_read = member->last_read;
    table_set(machine, attributes, member->detail, next);
    return next;
}

Value unknown_read_again(Machine *machine, Value owner, Value attributes, Value found) {
    Unknown *member = unknown_of(machine, found);
    uint32_t last_read = member->last_read;
    if (member->object.state != ROLE_MEMBER || member->origin != owner)
        return found;
    member->last_read = (uint32_t)machine->state.callbacks;
    // One that has attributes of its own is an object that the program works with.
    if (last_read == member->last_read || member->attributes != UNBOUND ||
        (is_setting(machine, owner, member) && !may_be_reloaded(machine, member)))
        return found;
    if (!has_facts(machine, found))
        member->reread_in = member->last_read + 1;
    return has_facts(machine, found) && guess(machine, CHOICE_CHANGED, 2)
               ? changed(machine, found, attributes)
               : found;
}

bool guess_readings_differ(Machine *machine, Value self) {
    Unknown *member = unknown_of(machine, self);
    if (member->reread_in != (uint32_t)machine->state.callbacks + 1 || !is_unknown(member->origin))
        return false;
    member->reread_in = 0;
    if (!guess(machine, CHOICE_CHANGED, 2))
        return false;
    comparison_learn(machine,
                     changed(machine, self, unknown_of(machine, member->origin)->attributes),
                     OPERATOR_EQUAL, self, false);
    return true;
}

Value unknown_base_setting(Machine *machine, Value instance, Value name, Value member) {
    bool is_plain = member == NONE || is_text(member) || number_of(machine, member, &(double){0});
    if (!may_guess(machine) || !is_plain || !has_type(instance, TYPE_INSTANCE) ||
        g_str_has_prefix(string_text(machine, name), "__") ||
        is_model_mark(string_text(machine, name)))
        return member;
    if (guess(machine, CHOICE_CHANGED, 2)) {
        member = unknown_member(machine, instance, type_name_of(machine, instance), name);
        tell_surprise(machine, "a base class has set %s", unknown_label(machine, member));
    }
    table_set(machine, ((const Instance *)object_of(machine, instance))->attributes, name, member);
    return member;
}

static Value attributes_of(Machine *machine, Value self) {
    Unknown *unknown = unknown_of(machine, self);
    if (unknown->attributes == UNBOUND)
        unknown->attributes = dict_new(machine);
    return unknown->attributes;
}

Value unknown_inherit(Machine *machine, Value self, Value source) {
    Value members = has_latest_rules(machine) ? unknown_of(machine, source)->attributes : UNBOUND;
    for (uint32_t i = 0; members != UNBOUND && i < dict_length(machine, members); i++) {
        TableEntry member;
        dict_entry(machine, members, i, &member.key, &member.value);
        if (has_type(member.value, TYPE_INSTANCE) &&
            special_find(machine, member.value, "__call__") != UNBOUND)
            table_set(machine, attributes_of(machine, self), member.key, member.value);
    }
    return self;
}

// A program that calls __anext__ itself must come to the end of the stream too.
static Value iterator_for(Machine *machine, Value self, Value name) {
    if (name == symbol_value(SYMBOL_AITER) || !has_latest_rules(machine))
        return unknown_iterate(machine, self);
    if (fact_find(machine, self, QUESTION_MADE, name) == UNBOUND)
        fact_keep(machine, self, QUESTION_MADE, name, unknown_iterate(machine, self));
    return fact_find(machine, self, QUESTION_MADE, name);
}

static Value special_attribute(Machine *machine, Value self, Value name) {
    if (name == symbol_value(SYMBOL_AITER) || name == symbol_value(SYMBOL_ANEXT))
        return native_attribute(machine, TYPE_UNKNOWN_ITERATOR, iterator_for(machine, self, name),
                                name);
    if (name == symbol_value(SYMBOL_AENTER) || name == symbol_value(SYMBOL_AEXIT) ||
        name == symbol_value(SYMBOL_AWAIT))
        return protocol_attribute(machine, self, name);
    if (is_model_mark(string_text(machine, name)) && draws_conclusions(machine))
        return raise_no_attribute(machine, self, name);
    return DECLINED;
}

static Value unknown_get(Machine *machine, Value self, Value name) {
    Value resolved = unknown_resolved(machine, self);
    if (has_type(resolved, TYPE_INSTANCE))
        return attribute_named(machine, resolved, name);
    Value attributes = attributes_of(machine, self);
    Value found = table_get(machine, attributes, name);
    if (is_unknown(found))
        return unknown_read_again(machine, self, attributes, found);
    if (found != UNBOUND &&
        !(may_be_replaced(machine, found) &&
          guess_otherwise(machine, DOUBT_VALUES, "%s.%s has changed", unknown_label(machine, self),
                          string_text(machine, name))))
        return found;
    const Class *class = known_class_of(machine, self);
    found = class ? class_find(machine, class, name, UNBOUND) : UNBOUND;
    if (class &&
        (is_function(innermost_callable(machine, found)) || has_type(found, TYPE_PROPERTY)))
        return member_get(machine, found, self, value_of(machine, class), name);
    if ((found = special_attribute(machine, self, name)) != DECLINED)
        return found;
    found = unknown_member(machine, self, unknown_label(machine, self), name);
    TRY(guess_failure(machine, unknown_label(machine, found), CLASS_ATTRIBUTE_ERROR));
    table_set(machine, attributes, name, found);
    return found;
}

static Value unknown_set(Machine *machine, Value self, Value name, Value value) {
    if (value == UNBOUND) {
        table_remove(machine, attributes_of(machine, self), name);
        return NONE;
    }
    TRY(guess_named_failure(machine, unknown_label(machine, self)));
    hand_over(machine,
              label_joined(machine, unknown_label(machine, self), ".", string_text(machine, name)),
              value);
    return table_set(machine, attributes_of(machine, self), name, value);
}

Value unknown_item(Machine *machine, Value self, Value key) {
    if (unknown_has(machine, self, UNKNOWN_IS_RANGE) && is_integer(key) && integer_of(key) >= 0)
        return key;
    Value item = fact_find(machine, self, QUESTION_ITEM, key);
    if (item == UNBOUND)
        fact_keep(machine, self, QUESTION_ITEM, key, item = unknown_like(machine, self));
    return item;
}

static Value unknown_slice(Machine *machine, Value self, Value slice) {
    Value bounds = slice_as_tuple(machine, slice);
    Value part = derived_find(machine, self, QUESTION_SLICE, bounds);
    return part != UNBOUND
               ? part
               : derived_keep(machine, self, QUESTION_SLICE, bounds, unknown_from(machine, self));
}

static Value unknown_get_item(Machine *machine, Value self, Value key) {
    if (has_type(key, TYPE_SLICE))
        return unknown_slice(machine, self, key);
    if (fact_find(machine, self, QUESTION_ITEM, key) != UNBOUND &&
        guess_otherwise(machine, DOUBT_VALUES, "%s has changed", unknown_label(machine, self)))
        fact_keep(machine, self, QUESTION_ITEM, key, UNBOUND);
    if (fact_find(machine, self, QUESTION_ITEM, key) == UNBOUND &&
        comparison_implied(machine, self, OPERATOR_IN, key) != VALUE_TRUE)
        TRY(guess_failure(machine, unknown_label(machine, self), CLASS_LOOKUP_ERROR));
    return unknown_item(machine, self, key);
}

static Value unknown_set_item(Machine *machine, Value self, Value key, Value value) {
    if (has_type(key, TYPE_SLICE))
        return NONE;
    if (draws_conclusions(machine)) {
        unknown_of(machine, self)->truth = value == UNBOUND ? UNBOUND : VALUE_TRUE;
        fact_keep(machine, self, QUESTION_LENGTH, NONE, UNBOUND);
        derived_forget(machine, self);
        comparison_learn(machine, self, OPERATOR_IN, key, value != UNBOUND);
    }
    if (value != UNBOUND)
        hand_over(machine, unknown_of(machine, self)->label, value);
    fact_keep(machine, self, QUESTION_ITEM, key, value);
    return NONE;
}

static Value unknown_contains(Machine *machine, Value self, Value item) {
    return truth_of(machine, unknown_answer(machine, self, OPERATOR_IN, item));
}

static Value unknown_async_enter(Machine *machine, Value self) {
    return unknown_await_method(machine, self, SYMBOL_AENTER,
                                unknown_inherit(machine, unknown_like(machine, self), self));
}

static Value unknown_async_exit(Machine *machine, Value self, Value exception) {
    return unknown_await_method(
        machine, self, SYMBOL_AEXIT,
        unknown_exit_result(machine, unknown_label(machine, self), exception));
}

// Limits such as 2 ** 64 - 1 stay far above any integer that is modelled.
static Value large_operate(Machine *machine, Operator op, Value self, Value right) {
    double about = unknown_of(machine, self)->low;
    bool is_near = (op == OPERATOR_ADD || op == OPERATOR_SUBTRACT) && is_integer(right) &&
                   fabs(about) - fabs((double)integer_of(right)) > 0x1.8p62;
    return is_near || op == OPERATOR_NEGATE
               ? unknown_large_integer(machine, is_near ? about : -about)
               : unknown_from(machine, self);
}

static Value unknown_operate(Machine *machine, Operator op, Value left, Value right) {
    if (is_comparison(op))
        return unknown_compare(machine, op, left, right);
    Value self = is_unknown(left) ? left : right;
    if (unknown_has(machine, left, UNKNOWN_IS_LARGE))
        return large_operate(machine, op, left, right);
    Value known[] = {unknown_resolved(machine, left), unknown_resolved(machine, right)};
    if (is_integer(known[0]) && is_integer(known[1]) && op <= OPERATOR_MULTIPLY)
        return number_operate(machine, op, known[0], known[1]);
    if (op == OPERATOR_ADD && (is_string(left) || is_string(right))) {
        Draft draft = draft_begin(machine);
        write_str(machine, left, machine->scratch);
        return draft_finish(machine, draft, TYPE_STRING,
                            write_str(machine, right, machine->scratch));
    }
    TRY(guess_named_failure(machine, unknown_label(machine, self)));
    Value other = self == left ? right : left;
    other = other == UNBOUND ? NONE : other;
    // As in `bus.on_message += handler`.
    if (has_latest_rules(machine) && is_function(innermost_callable(machine, other)))
        hand_over(machine, unknown_of(machine, self)->label, other);
    uint32_t question = self == left ? op : QUESTION_AS_RIGHT + op;
    Value result = derived_find(machine, self, question, other);
    if (result != UNBOUND)
        return result;
    bool is_step = op == OPERATOR_ADD && is_integer(right);
    result =
        made_from(machine, unknown_from(machine, self), self, is_step ? UNKNOWN_IS_COUNTED : 0);
    return derived_keep(machine, self, question, other, result);
}

static Value unknown_describe(Machine *machine, Value self, GString *out) {
    g_string_append_printf(out, role_of(machine, self) == ROLE_TEXT ? "%s" : "<%s>",
                           unknown_label(machine, self));
    return NONE;
}

static Value unknown_next(Machine *machine, Value self) {
    TRY(guess_failure(machine, unknown_label(machine, self), CLASS_STOP_ITERATION));
    return unknown_like(machine, self);
}

const PythonType unknown_type = {
    .type = {.id = TYPE_UNKNOWN,
             .name = "unknown",
             .fixed = {.size = sizeof(Unknown),
                       .refs = FIELD(Unknown, facts),
                       .values = FIELD(Unknown, label) | FIELD(Unknown, origin) |
                                 FIELD(Unknown, detail) | FIELD(Unknown, truth) |
                                 FIELD(Unknown, value) | FIELD(Unknown, attributes),
                       // Between callbacks they are always in the past.
                       .trace = FIELD(Unknown, last_read) | FIELD(Unknown, reread_in)},
             .get_attribute = attribute_get_by_name,
             .call = unknown_call,
             .operate = unknown_operate,
             .truth = unknown_truth,
             .describe = unknown_describe,
             .iterate = unknown_iterate,
             .next = unknown_next,
             .await = unknown_await,
             .async_enter = unknown_async_enter,
             .async_exit = unknown_async_exit},
    .length = unknown_length,
    .contains = unknown_contains,
    .get_item = unknown_get_item,
    .set_item = unknown_set_item,
    .get_named = unknown_get,
    .set_named = unknown_set,
};

Value unknown_labelled(Machine *machine, const char *label) {
    return unknown_new(machine, string_named(machine, label), ROLE_PLAIN, UNBOUND);
}

NATIVE(builtin_unknown) {
    return is_string(args[0]) ? unknown_new(machine, args[0], ROLE_PLAIN, UNBOUND)
                              : unknown_labelled(machine, "unknown");
}
