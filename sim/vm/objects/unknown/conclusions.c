// What follows from the facts about an unknown. A question is put to the chooser only if the
// answers so far leave it open: after `n > 5` was true, `n < 3` is false.
#include "vm/core/answer.h"
#include "vm/core/frame.h"
#include "vm/objects/unknown/facts.h"

#include <math.h>

// Of a fact's answer, which may be UNBOUND.
static Value settled_truth(const Machine *machine, Value answer) {
    return is_unknown(answer) ? unknown_of(machine, answer)->truth : answer;
}

// Numbers.

static Value bounds_imply(const Unknown *unknown, Operator op, double number) {
    bool is_whole = unknown->object.flags & UNKNOWN_IS_WHOLE;
    if (op == OPERATOR_EQUAL)
        return number < unknown->low || number > unknown->high ||
                       (is_whole && number != floor(number))
                   ? VALUE_FALSE
                   : UNBOUND;
    bool is_less = op == OPERATOR_LESS;
    if (is_less ? unknown->high < number : unknown->low > number)
        return VALUE_TRUE;
    return (is_less ? unknown->low >= number : unknown->high <= number) ? VALUE_FALSE : UNBOUND;
}

static void bounds_narrow(Unknown *unknown, double low, double high) {
    bool is_whole = unknown->object.flags & UNKNOWN_IS_WHOLE;
    unknown->low = fmax(unknown->low, is_whole ? ceil(low) : low);
    unknown->high = fmin(unknown->high, is_whole ? floor(high) : high);
    if (is_whole && unknown->low == unknown->high && fabs(unknown->low) < INT32_MAX)
        unknown->value = integer_value((int64_t)unknown->low);
}

static void bounds_learn(Unknown *unknown, Operator op, double number, bool holds) {
    double above = nextafter(number, INFINITY);
    double below = nextafter(number, -INFINITY);
    if (op == OPERATOR_LESS)
        bounds_narrow(unknown, holds ? -INFINITY : number, holds ? below : INFINITY);
    else if (op == OPERATOR_GREATER)
        bounds_narrow(unknown, holds ? above : -INFINITY, holds ? INFINITY : number);
    else if (!holds)
        bounds_narrow(unknown, unknown->low == number ? above : -INFINITY,
                      unknown->high == number ? below : INFINITY);
}

// Classes.

// Whether the test holds of every class of the one side, each a class or a tuple of them, with one
// of the other side or with all of it.
typedef bool ClassTest(const Machine *machine, Value class, Value other);

static bool holds_of_classes(const Machine *machine, Value classes, Value others, ClassTest *test,
                             bool with_all) {
    bool is_first = has_type(classes, TYPE_TUPLE);
    if (!is_first && !has_type(others, TYPE_TUPLE))
        return classes == others
                   ? !with_all
                   : is_class(classes) && is_class(others) && test(machine, classes, others);
    Value tuple = is_first ? classes : others;
    bool needs_all = is_first || with_all;
    for (uint32_t i = 0; i < sequence_count(machine, tuple); i++) {
        Value item = sequence_values(machine, tuple)[i];
        bool holds = !has_type(item, TYPE_TUPLE) &&
                     holds_of_classes(machine, is_first ? item : classes, is_first ? others : item,
                                      test, with_all);
        if (holds != needs_all)
            return holds;
    }
    return needs_all;
}

// An abstract class takes in others that do not derive from it.
static bool are_apart(const Machine *machine, Value class, Value other) {
    return !class_derives(machine, class, other) && !class_derives(machine, other, class) &&
           !metaclass_of(machine, class) && !metaclass_of(machine, other);
}

static Value instance_implied(Machine *machine, Value self, Value classes) {
    if (role_of(machine, self) == ROLE_TEXT)
        return builtin_isinstance(machine, (Value[]){symbol_value(SYMBOL_EMPTY), classes}, 2);
    for (uint32_t i = 0; i < fact_count(machine, self); i++) {
        const Fact *fact = fact_at(machine, self, i);
        if (fact->question != integer_value(QUESTION_INSTANCE))
            continue;
        Value truth = settled_truth(machine, fact->answer);
        if (truth == VALUE_TRUE &&
            holds_of_classes(machine, fact->other, classes, class_derives, false))
            return VALUE_TRUE;
        if (truth == VALUE_TRUE
                ? holds_of_classes(machine, fact->other, classes, are_apart, true)
                : truth == VALUE_FALSE &&
                      holds_of_classes(machine, classes, fact->other, class_derives, false))
            return VALUE_FALSE;
    }
    return UNBOUND;
}

const Class *known_class_of(const Machine *machine, Value self) {
    for (uint32_t i = fact_count(machine, self); i-- > 0 && draws_conclusions(machine);) {
        const Fact *fact = fact_at(machine, self, i);
        // An abstract class stands for any of its subclasses.
        if (fact->question == integer_value(QUESTION_INSTANCE) &&
            has_type(fact->other, TYPE_CLASS) &&
            settled_truth(machine, fact->answer) == VALUE_TRUE &&
            !metaclass_of(machine, fact->other) &&
            class_of(machine, fact->other)->native == UNBOUND)
            return class_of(machine, fact->other);
    }
    return NULL;
}

Value unknown_is_instance(Machine *machine, Value self, Value classes) {
    Value resolved = unknown_resolved(machine, self);
    return is_unknown(resolved) ? unknown_answer(machine, self, QUESTION_INSTANCE, classes)
                                : builtin_isinstance(machine, (Value[]){resolved, classes}, 2);
}

// Comparisons.

// Whether an unknown that equals it may be taken for it.
static bool is_constant(const Machine *machine, Value value) {
    return value == NONE || number_of(machine, value, &(double){0}) || is_string(value) ||
           has_type(value, TYPE_BYTES) || has_type(value, TYPE_INSTANCE) || is_class(value);
}

static bool can_be_none(const Machine *machine, Value self) {
    const Unknown *unknown = unknown_of(machine, self);
    return !(unknown->object.flags & UNKNOWN_IS_SOMETHING) && unknown->truth != VALUE_TRUE &&
           unknown->attributes == UNBOUND && unknown->object.state != ROLE_ANSWER &&
           unknown->object.state != ROLE_NEGATION;
}

static Value equality_implied(Machine *machine, Value self, Value other) {
    const Unknown *unknown = unknown_of(machine, self);
    if (is_unknown(other))
        return unknown->object.flags & unknown_of(machine, other)->object.flags & UNKNOWN_IS_FRESH
                   ? VALUE_FALSE
                   : UNBOUND;
    if (other == NONE && !can_be_none(machine, self))
        return VALUE_FALSE;
    bool truths_differ = unknown->truth != UNBOUND && is_constant(machine, other) &&
                         !user_class_of(machine, other) && !is_class(other) &&
                         truth_of(machine, other) != unknown->truth;
    return truths_differ ? VALUE_FALSE : UNBOUND;
}

static Value known_comparison(Machine *machine, Value left, Operator op, Value right) {
    double numbers[2];
    if (number_of(machine, left, &numbers[0]) && number_of(machine, right, &numbers[1]))
        return comparison_of(op, (numbers[0] > numbers[1]) - (numbers[0] < numbers[1]));
    if (op != OPERATOR_EQUAL)
        return UNBOUND;
    return boolean_value(are_alike(machine, native_of(machine, left), native_of(machine, right)));
}

Value comparison_implied(Machine *machine, Value self, Operator op, Value other) {
    Value implied = settled_truth(machine, fact_find(machine, self, op, other));
    if (implied != UNBOUND || !draws_conclusions(machine))
        return implied;
    if (op == OPERATOR_IN)
        return unknown_of(machine, self)->truth == VALUE_FALSE ? VALUE_FALSE : UNBOUND;
    Value left = unknown_resolved(machine, self);
    Value right = unknown_resolved(machine, other);
    if (left == right)
        return comparison_of(op, 0);
    if (!is_unknown(left))
        return is_unknown(right) ? comparison_implied(machine, right, comparison_mirrored(op), left)
                                 : known_comparison(machine, left, op, right);
    if (is_unknown(right))
        implied = settled_truth(machine, fact_find(machine, right, comparison_mirrored(op), left));
    double number;
    if (number_of(machine, right, &number))
        implied = bounds_imply(unknown_of(machine, left), op, number);
    return implied == UNBOUND && op == OPERATOR_EQUAL ? equality_implied(machine, left, right)
                                                      : implied;
}

static void conclude(Machine *machine, Value self, Operator op, Value other, bool holds) {
    Value left = unknown_resolved(machine, self);
    Value right = unknown_resolved(machine, other);
    if (is_unknown(right) && (!is_unknown(left) || payload_of(right) > payload_of(left))) {
        conclude(machine, right, comparison_mirrored(op), left, holds);
        return;
    }
    if (!is_unknown(left) || left == right)
        return;
    double number;
    if (number_of(machine, right, &number))
        bounds_learn(unknown_of(machine, left), op, number, holds);
    if (op != OPERATOR_EQUAL || (!holds && right == NONE))
        unknown_of(machine, left)->object.flags |= UNKNOWN_IS_SOMETHING;
    else if (holds && (is_unknown(right) || is_constant(machine, right)))
        unknown_of(machine, left)->value = right;
}

void comparison_learn(Machine *machine, Value self, Operator op, Value other, bool holds) {
    fact_keep(machine, self, op, other, boolean_value(holds));
    if (op != OPERATOR_IN)
        conclude(machine, self, op, other, holds);
}

Value unknown_compare(Machine *machine, Operator op, Value left, Value right) {
    if (left == right)
        return comparison_of(op, guess_readings_differ(machine, left));
    Value self = is_unknown(left) ? left : right;
    Value other = self == left ? right : left;
    op = self == left ? op : comparison_mirrored(op);
    // Each comparison is kept together with its opposite.
    Operator opposite = op == OPERATOR_NOT_EQUAL       ? OPERATOR_EQUAL
                        : op == OPERATOR_GREATER_EQUAL ? OPERATOR_LESS
                        : op == OPERATOR_LESS_EQUAL    ? OPERATOR_GREATER
                                                       : op;
    Value answer = unknown_answer(machine, self, opposite, other);
    if (opposite == op)
        return answer;
    return is_unknown(answer)
               ? unknown_new(machine, unknown_of(machine, self)->label, ROLE_NEGATION, answer)
               : negated(answer);
}

bool is_in_model(const Machine *machine) {
    const Frame *frame = frame_around(machine, machine->running);
    return frame && machine->program->functions[frame_function(machine, frame)].is_model;
}

static Value identity_of(Machine *machine, Value self, Value other) {
    Role role = role_of(machine, self);
    // A model of a library writes `x is True` to ask whether that is known.
    if (!draws_conclusions(machine) || is_in_model(machine))
        return boolean_value(unknown_resolved(machine, self) == other);
    if (role == ROLE_ANSWER || role == ROLE_NEGATION)
        return boolean_value(unknown_of(machine, self)->truth == other);
    Value implied = comparison_implied(machine, self, OPERATOR_EQUAL, other);
    if (implied != UNBOUND)
        return implied;
    // A count or a text that was worked out is a new object.
    bool may_be = !unknown_has(machine, self, UNKNOWN_IS_WHOLE) && role != ROLE_TEXT;
    bool ordinary = likely_truth(machine) == VALUE_TRUE && (may_be || is_asserting(machine));
    bool holds = ordinary != (may_be && !is_asserting(machine) && guess(machine, CHOICE_IS, 2));
    if (holds != ordinary)
        tell_surprise(machine, "%s is %s%s", unknown_label(machine, self), holds ? "" : "not ",
                      shown(machine, other));
    // 0 is not False, and yet equals it.
    if (holds || !has_type(other, TYPE_BOOLEAN))
        comparison_learn(machine, self, OPERATOR_EQUAL, other, holds);
    return boolean_value(holds);
}

Value unknown_is(Machine *machine, Value left, Value right) {
    Value self = is_unknown(left) ? left : right;
    return note_answer(machine, ASKED_IDENTITY, self,
                       identity_of(machine, self, self == left ? right : left));
}

// Truth and length.

static void number_learn_truth(Unknown *unknown, bool truth) {
    bounds_learn(unknown, OPERATOR_EQUAL, 0, !truth);
    if (!truth)
        bounds_narrow(unknown, 0, 0);
}

Value unknown_length(Machine *machine, Value self) {
    Value resolved = unknown_resolved(machine, self);
    if (is_text(resolved))
        return text_length(machine, resolved);
    Value length = fact_find(machine, self, QUESTION_LENGTH, NONE);
    if (length != UNBOUND)
        return length;
    Unknown *count = unknown_of(machine, length = unknown_from(machine, self));
    count->object.flags = UNKNOWN_IS_SOMETHING | UNKNOWN_IS_WHOLE;
    count->low = 0;
    if (unknown_of(machine, self)->truth != UNBOUND && draws_conclusions(machine))
        number_learn_truth(count, unknown_of(machine, self)->truth == VALUE_TRUE);
    unknown_of(machine, self)->object.flags |= UNKNOWN_IS_SOMETHING;
    fact_keep(machine, self, QUESTION_LENGTH, NONE, length);
    return length;
}

static Value truth_likely_to_be(Machine *machine, Value self, Value likely);

// As truth_of, but it is no test by the program.
static Value truth_within(Machine *machine, Value value) {
    return is_unknown(value) ? truth_likely_to_be(machine, value, likely_truth(machine))
                             : truth_of(machine, value);
}

static Value truth_implied(Machine *machine, Value self) {
    const Unknown *unknown = unknown_of(machine, self);
    if (unknown->object.state == ROLE_ANSWER) {
        if (unknown->question == QUESTION_INSTANCE)
            return instance_implied(machine, unknown->origin, unknown->detail);
        return is_comparison(unknown->question) || unknown->question == OPERATOR_IN
                   ? comparison_implied(machine, unknown->origin, unknown->question,
                                        unknown->detail)
                   : UNBOUND;
    }
    if (unknown->value != UNBOUND)
        return truth_within(machine, unknown->value);
    Value length = fact_find(machine, self, QUESTION_LENGTH, NONE);
    if (length != UNBOUND)
        return truth_within(machine, length);
    return unknown->low > 0 || unknown->high < 0 ? VALUE_TRUE : UNBOUND;
}

static void truth_learn(Machine *machine, Value self, bool truth) {
    Unknown *unknown = unknown_of(machine, self);
    if (unknown->object.state != ROLE_ANSWER)
        number_learn_truth(unknown, truth);
    else if (is_comparison(unknown->question))
        conclude(machine, unknown->origin, unknown->question, unknown->detail, truth);
    else if (unknown->question == OPERATOR_IN && truth)
        unknown_of(machine, unknown->origin)->truth = VALUE_TRUE;
    else if (unknown->question == QUESTION_INSTANCE && truth)
        unknown_of(machine, unknown->origin)->object.flags |= UNKNOWN_IS_SOMETHING;
}

static Value truth_likely_to_be(Machine *machine, Value self, Value likely) {
    Unknown *unknown = unknown_of(machine, self);
    if (unknown->object.state == ROLE_NEGATION)
        return negated(truth_likely_to_be(machine, unknown->origin,
                                          likely == UNBOUND ? UNBOUND : negated(likely)));
    if (!draws_conclusions(machine) && unknown->truth == UNBOUND)
        unknown->truth = boolean_value(choose_truth(machine, CHOICE_TRUTH, self, UNBOUND));
    if (unknown->truth != UNBOUND && unknown->object.flags & UNKNOWN_IS_UNTOLD)
        note_answer(machine, ASKED_TRUTH, self, unknown->truth);
    unknown->object.flags &= (uint16_t)~UNKNOWN_IS_UNTOLD;
    // Unknown code that the loop calls must be what ends it.
    if (unknown->truth != UNBOUND)
        return is_spinning(machine) ? negated(unknown->truth) : unknown->truth;
    Value truth = truth_implied(machine, self);
    TRY(truth);
    if (truth == UNBOUND) {
        truth = boolean_value(choose_truth(machine, CHOICE_TRUTH, self, likely));
        truth_learn(machine, self, truth == VALUE_TRUE);
    }
    return unknown->truth = note_answer(machine, ASKED_TRUTH, self, truth);
}

Value unknown_truth(Machine *machine, Value self) {
    Value truth = truth_likely_to_be(machine, self, likely_truth(machine));
    return truth == RAISED ? RAISED : note_answer(machine, ASKED_TEST, self, truth);
}
