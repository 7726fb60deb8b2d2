// Exception groups, and how except* takes them apart and puts them together again.
#include "vm/objects/classes/class.h"

typedef struct Parts {
    Value match; // either may be NONE
    Value rest;
} Parts;

// Says whether an exception, which may be a group, goes whole into the match.
typedef Value Matcher(Machine *machine, Value exception, Value criterion);

bool is_group(const Machine *machine, Value value) {
    return exception_is_a(machine, value, CLASS_BASE_EXCEPTION_GROUP);
}

// A new tuple, with an exception in place of each unknown.
static Value members_from(Machine *machine, Value given) {
    Value members = is_unknown(given) ? sequence_new(machine, TYPE_TUPLE, &given, 1)
                                      : sequence_copy(machine, TYPE_TUPLE, given);
    Value *member = sequence_values(machine, members);
    for (uint32_t i = 0; i < sequence_count(machine, members); i++)
        member[i] = is_unknown(member[i]) ? exception_from(machine, member[i], UNBOUND) : member[i];
    return members;
}

Value group_initialise(Machine *machine, Value group, const Value *args, uint32_t count) {
    if (count != 2 || (!is_string(args[0]) && !is_unknown(args[0])) ||
        (!is_sequence(args[1]) && !is_unknown(args[1])))
        return raise_unworded(machine, CLASS_TYPE_ERROR, "a group takes a message and a sequence");
    Value members = members_from(machine, args[1]);
    bool all_ordinary = true;
    bool valid = sequence_count(machine, members) > 0;
    for (uint32_t i = 0; i < sequence_count(machine, members); i++) {
        valid = valid && is_exception(sequence_values(machine, members)[i]);
        all_ordinary = all_ordinary && exception_is_a(machine, sequence_values(machine, members)[i],
                                                      CLASS_EXCEPTION);
    }
    if (!valid)
        return raise_unworded(machine, CLASS_VALUE_ERROR, "a group needs one or more exceptions");
    if (!all_ordinary && exception_is_a(machine, group, CLASS_EXCEPTION))
        return raise_unworded(machine, CLASS_TYPE_ERROR,
                              "cannot nest BaseExceptions in an ExceptionGroup");
    Exception *exception = object_of(machine, group);
    if (all_ordinary && has_type(exception->class, TYPE_EXCEPTION_CLASS)) {
        exception->object.flags = CLASS_EXCEPTION_GROUP;
        exception->class = VALUE_OF(TYPE_EXCEPTION_CLASS, CLASS_EXCEPTION_GROUP);
    }
    exception_extra(machine, group)->message = args[0];
    exception_extra(machine, group)->members = members;
    return NONE;
}

static Value group_new(Machine *machine, Value message, Value members) {
    return exception_create(machine, VALUE_OF(TYPE_EXCEPTION_CLASS, CLASS_BASE_EXCEPTION_GROUP),
                            (Value[]){message, members}, 2);
}

Value exception_group_new(Machine *machine, const char *message, Value members) {
    return group_new(machine, string_new(machine, message, strlen(message)), members);
}

// A new exception goes on from where another one was, as far as the trace is concerned.
static void continue_history(const Machine *machine, Value successor, Value source) {
    Exception *to = object_of(machine, successor);
    const Exception *from = object_of(machine, source);
    to->seen_by = from->seen_by;
    to->last_event = from->last_event;
    to->site = from->site;
}

static Value group_derive(Machine *machine, Value group, Value members) {
    if (sequence_count(machine, members) == 0)
        return NONE;
    const ExceptionExtra *extra = exception_extra(machine, group);
    Value part = group_new(machine, extra->message, members);
    continue_history(machine, part, group);
    exception_extra(machine, part)->cause = extra->cause;
    Value name = extra->attributes == UNBOUND ? UNBOUND : string_named(machine, "__notes__");
    Value notes = name == UNBOUND ? UNBOUND : table_get(machine, extra->attributes, name);
    if (is_sequence(notes))
        instance_set(machine, part, name, sequence_copy(machine, TYPE_LIST, notes));
    return part;
}

static Value split(Machine *machine, Value exception, Matcher *matcher, Value criterion,
                   Parts *parts) {
    Value matches = matcher(machine, exception, criterion);
    *parts = matches == VALUE_TRUE ? (Parts){exception, NONE} : (Parts){NONE, exception};
    if (matches != VALUE_FALSE || !is_group(machine, exception))
        return matches;
    Value members = exception_extra(machine, exception)->members;
    Value matched = list_new(machine);
    Value others = list_new(machine);
    for (uint32_t i = 0; i < sequence_count(machine, members); i++) {
        Parts inner;
        nest(machine);
        TRY(unnest(machine, split(machine, sequence_values(machine, members)[i], matcher, criterion,
                                  &inner)));
        sequence_push_all(machine, matched, &inner.match, inner.match != NONE);
        sequence_push_all(machine, others, &inner.rest, inner.rest != NONE);
    }
    *parts = (Parts){group_derive(machine, exception, matched),
                     group_derive(machine, exception, others)};
    return NONE;
}

static Value matches_condition(Machine *machine, Value exception, Value condition) {
    if (is_class(condition) || has_type(condition, TYPE_TUPLE))
        return exception_matches(machine, exception, condition);
    Value verdict = call_value(machine, condition, &exception, 1, UNBOUND);
    return verdict == RAISED ? RAISED : truth_of(machine, verdict);
}

NATIVE(group_method_split) {
    if (!is_group(machine, args[0]))
        return raise_unworded(machine, CLASS_ATTRIBUTE_ERROR, "only a group can be split");
    Parts parts;
    TRY(split(machine, args[0], matches_condition, args[1], &parts));
    return pair_new(machine, parts.match, parts.rest);
}

NATIVE(group_method_subgroup) {
    Value parts = group_method_split(machine, args, count);
    return parts == RAISED ? RAISED : sequence_values(machine, parts)[0];
}

static Value require_no_group_class(Machine *machine, Value classes) {
    bool several = has_type(classes, TYPE_TUPLE);
    for (uint32_t i = 0; i < (several ? sequence_count(machine, classes) : 1); i++) {
        Value class = several ? sequence_values(machine, classes)[i] : classes;
        if (is_class(class) &&
            class_derives(machine, class,
                          VALUE_OF(TYPE_EXCEPTION_CLASS, CLASS_BASE_EXCEPTION_GROUP)))
            return raise_message(
                machine, CLASS_TYPE_ERROR,
                "catching ExceptionGroup with except* is not allowed. Use except instead.");
    }
    return NONE;
}

// CPython tells a part that a bare `raise` passes on by its having the traceback of the whole.
static void mark_as_part(Machine *machine, Value part, Value source) {
    if (part == NONE || part == source)
        return;
    Value whole = exception_extra(machine, source)->whole;
    exception_extra(machine, part)->whole = whole == UNBOUND ? source : whole;
}

Value exception_star_take(Machine *machine, Value *rest, Value classes) {
    TRY(require_no_group_class(machine, classes));
    Value source = *rest;
    if (source == NONE)
        return NONE;
    Parts parts;
    TRY(split(machine, source, exception_matches, classes, &parts));
    if (parts.match == NONE)
        return NONE;
    *rest = parts.rest;
    if (is_group(machine, source)) {
        mark_as_part(machine, parts.match, source);
        mark_as_part(machine, parts.rest, source);
        return parts.match;
    }
    Value wrapped = exception_group_new(machine, "", sequence_new(machine, TYPE_TUPLE, &source, 1));
    continue_history(machine, wrapped, source);
    return wrapped;
}

static void collect_leaves(Machine *machine, Value exception, Value leaves) {
    if (!is_group(machine, exception)) {
        table_set(machine, leaves, integer_value(payload_of(exception)), NONE);
        return;
    }
    Value members = exception_extra(machine, exception)->members;
    nest(machine);
    for (uint32_t i = 0; i < sequence_count(machine, members); i++)
        collect_leaves(machine, sequence_values(machine, members)[i], leaves);
    unnest(machine, NONE);
}

// `leaves` is a set of places in the heap, so that no __eq__ has a say.
static Value is_among(Machine *machine, Value exception, Value leaves) {
    return table_contains(machine, leaves, integer_value(payload_of(exception)));
}

static bool is_part_of(Machine *machine, Value exception, Value original) {
    if (exception == original || !is_group(machine, exception))
        return exception == original;
    Value whole = exception_extra(machine, exception)->whole;
    return whole != UNBOUND &&
           (whole == original || whole == exception_extra(machine, original)->whole);
}

Value exception_star_combine(Machine *machine, Value original, Value raised) {
    uint32_t count = sequence_count(machine, raised);
    if (count == 0 || !is_group(machine, original))
        return count ? sequence_values(machine, raised)[0] : NONE;
    Value fresh = list_new(machine);
    Value passed_on = table_new(machine, TYPE_SET);
    Value latest = NONE;
    for (uint32_t i = 0; i < count; i++) {
        Value exception = sequence_values(machine, raised)[i];
        if (is_part_of(machine, exception, original))
            collect_leaves(machine, latest = exception, passed_on);
        else if (exception != NONE)
            sequence_push(machine, fresh, exception);
    }
    Parts parts = {NONE, NONE};
    if (latest != NONE) {
        split(machine, original, is_among, passed_on, &parts);
        mark_as_part(machine, parts.match, original);
        sequence_push(machine, fresh, parts.match);
    }
    if (sequence_count(machine, fresh) < 2)
        return sequence_count(machine, fresh) ? sequence_values(machine, fresh)[0] : NONE;
    Value group = exception_group_new(machine, "", fresh);
    continue_history(machine, group, sequence_values(machine, fresh)[0]);
    return group;
}
