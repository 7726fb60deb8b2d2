// Loops over an unknown. A collection has one length, and the same items each time; a stream has
// new ones.
#include "vm/core/answer.h"
#include "vm/objects/unknown/unknown.h"

enum {
    FREE_ITEMS = 2,        // each further one is a surprise
    MAX_IMPLIED_ITEMS = 8, // of a collection that is known to be longer
    ALL_GIVEN = INT32_MAX,
};

typedef struct UnknownIterator {
    Object object;
    uint32_t given;
    Value source;
    Value length;
} UnknownIterator;

typedef struct UnknownStep {
    Coroutine coroutine;
    Value iterator;
} UnknownStep;

Value unknown_iterate(Machine *machine, Value self) {
    UnknownIterator *iterator = heap_new(machine, TYPE_UNKNOWN_ITERATOR, sizeof *iterator);
    iterator->source = self;
    return value_of(machine, iterator);
}

static bool chooses_more(Machine *machine, Value about, uint32_t given) {
    if (given < FREE_ITEMS)
        return choose_truth(machine, CHOICE_MORE_ITEMS, about, UNBOUND);
    if (!guess(machine, CHOICE_REPEATED, 2))
        return false;
    tell_surprise(machine, "%s has more than %u items", unknown_label(machine, about), given);
    return true;
}

// An earlier loop may have gone further, by surprises.
static bool gives_implied_item(Machine *machine, Value length, uint32_t given) {
    Value seen = is_unknown(length) ? fact_find(machine, length, QUESTION_ITEM, NONE) : UNBOUND;
    return given < MAX_IMPLIED_ITEMS || (seen != UNBOUND && given <= integer_of(seen)) ||
           guess_otherwise(machine, DOUBT_VALUES, "the loop goes past %u items", given);
}

static bool length_exceeds(Machine *machine, Value length, uint32_t given) {
    Value bound = integer_value(given);
    if (!is_unknown(length))
        return integer_of(length) > given && gives_implied_item(machine, length, given);
    Value implied = comparison_implied(machine, length, OPERATOR_GREATER, bound);
    if (implied != UNBOUND)
        return implied == VALUE_TRUE && gives_implied_item(machine, length, given);
    bool has_more = chooses_more(machine, length, given);
    comparison_learn(machine, length, OPERATOR_GREATER, bound, has_more);
    if (has_more && given >= MAX_IMPLIED_ITEMS && has_latest_rules(machine))
        fact_keep(machine, length, QUESTION_ITEM, NONE, bound);
    return has_more;
}

static Value take(Machine *machine, UnknownIterator *iterator, bool is_stream) {
    is_stream = is_stream || !draws_conclusions(machine);
    if (!is_stream && iterator->length == UNBOUND)
        iterator->length = unknown_length(machine, iterator->source);
    bool has_more = iterator->given != ALL_GIVEN &&
                    (is_stream ? chooses_more(machine, iterator->source, iterator->given)
                               : length_exceeds(machine, iterator->length, iterator->given));
    note_answer(machine, ASKED_MORE_ITEMS, iterator->source, boolean_value(has_more));
    if (!has_more) {
        iterator->given = ALL_GIVEN;
        return EXHAUSTED;
    }
    Value index = integer_value(iterator->given++);
    return is_stream ? unknown_like(machine, iterator->source)
                     : unknown_item(machine, iterator->source, index);
}

static Value iterator_step(Machine *machine, Value self) {
    UnknownIterator *iterator = object_of(machine, self);
    TRY(guess_named_failure(machine, unknown_label(machine, iterator->source)));
    return take(machine, iterator, false);
}

static Value step_resume(Machine *machine, Coroutine *self, Value sent) {
    UnknownIterator *iterator = object_of(machine, ((const UnknownStep *)self)->iterator);
    if (!self->object.flags) {
        self->object.flags = 1;
        sent = unknown_await_method(machine, iterator->source, SYMBOL_ANEXT, NONE);
    }
    if (is_signal(sent))
        return sent;
    Value item = take(machine, iterator, true);
    return item == EXHAUSTED ? raise_class(machine, CLASS_STOP_ASYNC_ITERATION) : item;
}

static NATIVE(iterator_async_next) {
    UnknownStep *step = heap_new(machine, TYPE_UNKNOWN_STEP, sizeof *step);
    step->iterator = args[0];
    return value_of(machine, step);
}

static NATIVE(iterator_async_close) {
    return unknown_like(machine, ((const UnknownIterator *)object_of(machine, args[0]))->source);
}

static const Method iterator_methods[] = {
    {"__aiter__", method_self, "*", ON_ALL},
    {"__anext__", iterator_async_next, "*", ON_ALL},
    {"aclose", iterator_async_close, "", ON_ALL},
    {0},
};

const PythonType unknown_iterator_type = {
    .type = {.id = TYPE_UNKNOWN_ITERATOR,
             .name = "iterator",
             .fixed = {.size = sizeof(UnknownIterator),
                       .values = FIELD(UnknownIterator, source) | FIELD(UnknownIterator, length)},
             .methods = iterator_methods,
             .iterate = iterator_self,
             .next = iterator_step}};

const PythonType unknown_step_type = {.type = {.id = TYPE_UNKNOWN_STEP,
                                               .name = "__anext__",
                                               .fixed = {.size = sizeof(UnknownStep),
                                                         .refs = COROUTINE_REFS,
                                                         .values = FIELD(UnknownStep, iterator)},
                                               .resume = step_resume}};

Value unknown_range(Machine *machine, Value count) {
    Value range = unknown_from(machine, count);
    unknown_of(machine, count)->object.flags |= UNKNOWN_IS_SOMETHING | UNKNOWN_IS_WHOLE;
    fact_keep(machine, range, QUESTION_LENGTH, NONE, count);
    if (has_latest_rules(machine))
        unknown_of(machine, range)->object.flags |= UNKNOWN_IS_RANGE;
    return range;
}
