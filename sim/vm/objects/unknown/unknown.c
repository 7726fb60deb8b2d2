// A value of which nothing is known. Whatever is read from it is unknown too, and the same when
// read again; its truth is chosen once; awaiting it is an io.
#include "vm/objects/unknown/unknown.h"
#include "vm/core/steps.h"

enum {
    // A longer label stops growing, so that a loop over unknowns comes back to a state it has seen.
    MAX_LABEL_BYTES = 80,
    MAX_ITEMS = 2,
};

typedef struct UnknownIterator {
    Object object;
    uint32_t given;
    Value source;
} UnknownIterator;

typedef struct UnknownStep {
    Coroutine coroutine;
    Value iterator;
} UnknownStep;

Value unknown_new(Machine *machine, Value label, Role role, Value origin) {
    Unknown *unknown = heap_new(machine, TYPE_UNKNOWN, sizeof *unknown);
    unknown->object.state = (uint8_t)role;
    unknown->label = label;
    unknown->origin = origin;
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

Value unknown_from(Machine *machine, Value source) {
    return unknown_new(machine, unknown_of(machine, source)->label, ROLE_PLAIN, UNBOUND);
}

Value label_joined(Machine *machine, const char *head, const char *joint, const char *tail) {
    size_t start = machine->scratch->len;
    g_string_append(machine->scratch, head);
    if (strlen(head) < MAX_LABEL_BYTES)
        g_string_append_printf(machine->scratch, "%s%s", joint, tail);
    return string_from_scratch(machine, start);
}

Value unknown_member(Machine *machine, Value owner, const char *owner_label, Value name) {
    // A walk along a chain of attributes must not keep them all.
    bool is_far = strlen(owner_label) >= MAX_LABEL_BYTES;
    Value member =
        unknown_new(machine, label_joined(machine, owner_label, ".", string_text(machine, name)),
                    ROLE_MEMBER, is_far ? UNBOUND : owner);
    unknown_of(machine, member)->name = name;
    return member;
}

static Value kept_by(Machine *machine, Value self) {
    Unknown *unknown = unknown_of(machine, self);
    if (unknown->kept == UNBOUND)
        unknown->kept = dict_new(machine);
    return unknown->kept;
}

static Value question_key(Machine *machine, Operator question, Value other) {
    return pair_new(machine, integer_value(question), other);
}

Value unknown_answer(Machine *machine, Value self, Operator question, Value other) {
    if (!is_plainly_hashable(machine, other))
        return unknown_from(machine, self);
    Value key = question_key(machine, question, other);
    Value answer = table_get(machine, kept_by(machine, self), key);
    if (answer == UNBOUND)
        table_set(machine, kept_by(machine, self), key, answer = unknown_from(machine, self));
    return answer;
}

static Value unknown_set(Machine *machine, Value self, Value name, Value value) {
    if (value != UNBOUND)
        return table_set(machine, kept_by(machine, self), name, value);
    table_remove(machine, kept_by(machine, self), name);
    return NONE;
}

static Value iterator_new(Machine *machine, Value source) {
    UnknownIterator *iterator = heap_new(machine, TYPE_UNKNOWN_ITERATOR, sizeof *iterator);
    iterator->source = source;
    return value_of(machine, iterator);
}

Value unknown_attribute(Machine *machine, Value self, Value name) {
    Value found = table_get(machine, kept_by(machine, self), name);
    if (found == UNBOUND)
        unknown_set(machine, self, name,
                    found = unknown_member(machine, self, unknown_label(machine, self), name));
    return found;
}

static Value unknown_get(Machine *machine, Value self, Value name) {
    if (name == symbol_value(SYMBOL_AITER) || name == symbol_value(SYMBOL_ANEXT))
        return native_attribute(machine, TYPE_UNKNOWN_ITERATOR, iterator_new(machine, self), name);
    Value found = name == symbol_value(SYMBOL_AENTER) || name == symbol_value(SYMBOL_AEXIT) ||
                          name == symbol_value(SYMBOL_AWAIT)
                      ? protocol_attribute(machine, self, name)
                      : DECLINED;
    return found == DECLINED ? unknown_attribute(machine, self, name) : found;
}

// An item is kept as the answer to a question that no operator asks.
static Value unknown_get_item(Machine *machine, Value self, Value key) {
    return unknown_answer(machine, self, OPERATOR_COUNT, key);
}

static Value unknown_set_item(Machine *machine, Value self, Value key, Value value) {
    return is_plainly_hashable(machine, key)
               ? unknown_set(machine, self, question_key(machine, OPERATOR_COUNT, key), value)
               : NONE;
}

static Value unknown_length(Machine *machine, Value self) {
    return unknown_answer(machine, self, OPERATOR_IS, BUILTIN_VALUE(LEN));
}

static Value unknown_contains(Machine *machine, Value self, Value item) {
    return truth_of(machine, unknown_answer(machine, self, OPERATOR_IN, item));
}

static Value unknown_async_enter(Machine *machine, Value self) {
    return unknown_await_method(machine, self, SYMBOL_AENTER, unknown_from(machine, self));
}

static Value unknown_async_exit(Machine *machine, Value self,
                                G_GNUC_UNUSED Value exception_or_none) {
    return unknown_await_method(machine, self, SYMBOL_AEXIT, NONE);
}

static Value unknown_operate(Machine *machine, Operator op, Value left, Value right) {
    Value self = is_unknown(left) ? left : right;
    if (!is_comparison(op))
        return unknown_from(machine, self);
    if (left == right)
        return comparison_of(op, 0);
    Value other = self == left ? right : left;
    op = self == left ? op : comparison_mirrored(op);
    // Each comparison is kept together with its opposite.
    Operator opposite = op == OPERATOR_NOT_EQUAL       ? OPERATOR_EQUAL
                        : op == OPERATOR_GREATER_EQUAL ? OPERATOR_LESS
                        : op == OPERATOR_LESS_EQUAL    ? OPERATOR_GREATER
                                                       : op;
    Value answer = unknown_answer(machine, self, opposite, other);
    return opposite == op
               ? answer
               : unknown_new(machine, unknown_of(machine, self)->label, ROLE_NEGATION, answer);
}

// True unless the chooser says otherwise.
static Value choose_truth(Machine *machine, ChoiceKind kind) {
    return boolean_value(choose_aloud(machine, kind, 2) == 0);
}

static Value unknown_truth(Machine *machine, Value self) {
    Unknown *unknown = unknown_of(machine, self);
    if (unknown->object.state == ROLE_NEGATION)
        return negated(truth_of(machine, unknown->origin));
    if (unknown->truth == UNBOUND)
        unknown->truth = choose_truth(machine, CHOICE_TRUTH);
    return unknown->truth;
}

static Value unknown_describe(Machine *machine, Value self, GString *out) {
    g_string_append_printf(out, "<%s>", unknown_label(machine, self));
    return NONE;
}

const PythonType unknown_type = {
    .type = {.id = TYPE_UNKNOWN,
             .name = "unknown",
             .fixed = {.size = sizeof(Unknown),
                       .values = FIELD(Unknown, label) | FIELD(Unknown, origin) |
                                 FIELD(Unknown, name) | FIELD(Unknown, truth) |
                                 FIELD(Unknown, kept)},
             .get_attribute = attribute_get_by_name,
             .call = unknown_call,
             .operate = unknown_operate,
             .truth = unknown_truth,
             .describe = unknown_describe,
             .iterate = iterator_new,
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

static Value iterator_step(Machine *machine, Value self) {
    UnknownIterator *iterator = object_of(machine, self);
    if (iterator->given == MAX_ITEMS || choose_truth(machine, CHOICE_MORE_ITEMS) == VALUE_FALSE) {
        iterator->given = MAX_ITEMS;
        return EXHAUSTED;
    }
    iterator->given++;
    return unknown_from(machine, iterator->source);
}

static Value step_resume(Machine *machine, Coroutine *self, Value sent) {
    Value iterator = ((const UnknownStep *)self)->iterator;
    if (!self->object.flags) {
        self->object.flags = 1;
        sent = unknown_await_method(machine,
                                    ((const UnknownIterator *)object_of(machine, iterator))->source,
                                    SYMBOL_ANEXT, NONE);
    }
    if (is_signal(sent))
        return sent;
    Value item = iterator_step(machine, iterator);
    return item == EXHAUSTED ? raise_class(machine, CLASS_STOP_ASYNC_ITERATION) : item;
}

static NATIVE(iterator_async_next) {
    UnknownStep *step = heap_new(machine, TYPE_UNKNOWN_STEP, sizeof *step);
    step->iterator = args[0];
    return value_of(machine, step);
}

static const Method iterator_methods[] = {
    {"__aiter__", method_self, "", ON_ALL},
    {"__anext__", iterator_async_next, "", ON_ALL},
    {0},
};

const PythonType unknown_iterator_type = {
    .type = {.id = TYPE_UNKNOWN_ITERATOR,
             .name = "iterator",
             .fixed = {.size = sizeof(UnknownIterator), .values = FIELD(UnknownIterator, source)},
             .methods = iterator_methods,
             .iterate = iterator_self,
             .next = iterator_step}};

const PythonType unknown_step_type = {.type = {.id = TYPE_UNKNOWN_STEP,
                                               .name = "__anext__",
                                               .fixed = {.size = sizeof(UnknownStep),
                                                         .refs = COROUTINE_REFS,
                                                         .values = FIELD(UnknownStep, iterator)},
                                               .resume = step_resume}};

NATIVE(builtin_unknown) {
    return unknown_new(machine, is_string(args[0]) ? args[0] : string_named(machine, "unknown"),
                       ROLE_PLAIN, UNBOUND);
}
