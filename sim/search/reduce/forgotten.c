#include "search/reduce/forgotten.h"

#include "check/hazard_ledger.h"
#include "search/core/walker.h"
#include "search/reduce/items.h"
#include "search/reduce/relaxed.h"
#include "search/time/readings.h"
#include "vm/core/frame.h"
#include "vm/objects/text/text.h"
#include "vm/objects/unknown/unknown.h"

#include <math.h>

enum {
    // Most gauges stay below this, and so cost one new start.
    LEAST_CEILING = 32,
    MAX_CEILING = 1 << 24,
};

// A check may fork the run under a chooser of its own. A look there counts as any other, but there
// is no walker to ask about time.
bool is_in_fork(const Machine *machine) {
    return machine->chooser->outer;
}

static bool is_from_clock(ValueSource source) {
    return source <= SOURCE_POSITIVE_DURATION;
}

TypeId kind_of(Value sample) {
    TypeId type = type_of(sample);
    return type == TYPE_CONSTANT_FLOAT    ? TYPE_FLOAT
           : type == TYPE_CONSTANT_STRING ? TYPE_STRING
                                          : type;
}

Value forgotten_new(Machine *machine, ValueSource source, Value sample) {
    Forgotten *forgotten = heap_new(machine, TYPE_FORGOTTEN, sizeof *forgotten);
    forgotten->object.state = kind_of(sample);
    forgotten->source = source;
    forgotten->sample = sample;
    if (is_in_fork(machine))
        forgotten->object.flags = FORGOTTEN_IN_FORK;
    else
        walker_of(machine)->latest_source = MAX(source, walker_of(machine)->latest_source);
    return value_of(machine, forgotten);
}

// Never zero, since it may be divided by.
Value forgotten_from_clock(Machine *machine, Value like) {
    // A text has too many uses to go through here, and those of an unknown are all allowed for.
    if (is_string(like) && !(machine->observed & event_bit(EVENT_LOG)))
        return builtin_unknown(machine, (Value[]){string_named(machine, "a text with a time")}, 1);
    return forgotten_new(machine, SOURCE_CLOCK,
                         is_integer(like)              ? integer_value(1)
                         : kind_of(like) == TYPE_FLOAT ? float_new(machine, 1)
                                                       : like);
}

ValueSource forgotten_source(const Machine *machine, Value forgotten) {
    return ((const Forgotten *)object_of(machine, forgotten))->source;
}

bool is_abstract(Value value) {
    return is_forgotten(value) || has_type(value, TYPE_SPAN);
}

Value sample_of(Machine *machine, Value value) {
    if (has_type(value, TYPE_SPAN))
        return reading_sample(machine, value);
    return is_forgotten(value) ? ((const Forgotten *)object_of(machine, value))->sample : value;
}

Value constant_like(Machine *machine, Value value) {
    Value sample = sample_of(machine, value);
    if (!is_forgotten(value))
        return sample;
    return is_integer(sample)              ? integer_value(1)
           : kind_of(sample) == TYPE_FLOAT ? float_new(machine, 1)
           : is_string(sample)             ? string_named(machine, "...")
                                           : sample;
}

// One that can be kept goes before the clock. Keeping it shows whether the others matter too.
ValueSource source_of_all(const Machine *machine, const Value *values, uint32_t count) {
    ValueSource source = SOURCE_CLOCK;
    for (uint32_t i = 0; i < count; i++)
        if (is_forgotten(values[i]))
            source = MAX(source, forgotten_source(machine, values[i]));
    return is_from_clock(source) ? SOURCE_CLOCK : source;
}

Value forgotten_with_residue(Machine *machine, Value self, uint32_t modulus) {
    Forgotten *forgotten = object_of(machine, self);
    if (modulus && is_integer(forgotten->sample)) {
        forgotten->modulus = modulus;
        forgotten->residue =
            (uint32_t)((integer_of(forgotten->sample) % modulus + modulus) % modulus);
    }
    return self;
}

// Past MAX_MODULUS it stays just past.
static uint32_t least_common_multiple(uint32_t left, uint32_t right) {
    uint64_t multiple = left;
    while (multiple % right != 0 && multiple <= MAX_MODULUS)
        multiple += left;
    return (uint32_t)MIN(multiple, MAX_MODULUS + 1);
}

// False if to keep a remainder would be no help.
static bool keep_remainder(Machine *machine, Value value) {
    Forgetting *forgetting = forgetting_of(machine);
    const Forgotten *forgotten = is_forgotten(value) ? object_of(machine, value) : NULL;
    if (!forgotten || !forgotten->divisor ||
        MAX(forgetting->moduli[forgotten->source], 1) % forgotten->divisor == 0)
        return false;
    atomic_uint *needed = &forgetting->moduli_needed[forgotten->source];
    unsigned known = *needed;
    while (!atomic_compare_exchange_weak(needed, &known,
                                         least_common_multiple(MAX(known, 1), forgotten->divisor)))
        continue;
    forgetting->was_wrong = true;
    return true;
}

// Asks for the source's sums to be kept up to this size. False if that would be no help.
static bool keep_up_to(Machine *machine, ValueSource source, double size) {
    Forgetting *forgetting = forgetting_of(machine);
    uint32_t ceiling = forgetting->ceilings[source];
    if (!is_sum(forgetting, source) || !(size <= MAX_CEILING) || (ceiling && size <= ceiling))
        return false;
    unsigned wanted = MAX((unsigned)MAX(size, 0) + 1, MAX(2 * ceiling, LEAST_CEILING));
    atomic_uint *needed = &forgetting->ceilings_needed[source];
    unsigned known = *needed;
    while (known < wanted && !atomic_compare_exchange_weak(needed, &known, wanted))
        continue;
    forgetting->was_wrong = true;
    return true;
}

// Whether any value that it stands for compares with the number as its sample does. If not, more is
// kept from now on.
static bool is_clear_of(Machine *machine, Value value, double number) {
    const Forgotten *forgotten = object_of(machine, value);
    return (forgotten->exceeds && number <= forgotten->exceeds) ||
           (!forgotten->divisor && keep_up_to(machine, forgotten->source, number));
}

Value forgotten_look(Machine *machine, Value forgotten) {
    if (!is_abstract(forgotten))
        return forgotten;
    ValueSource source = source_of_all(machine, &forgotten, 1);
    if (is_from_clock(source))
        forgotten_refuse(machine);
    if (!keep_remainder(machine, forgotten))
        forgetting_keep(forgetting_of(machine), source);
    return sample_of(machine, forgotten);
}

_Noreturn void forgotten_refuse(Machine *machine) {
    if (!is_in_fork(machine))
        walker_of(machine)->is_refused_for_time = true;
    machine_refuse(machine,
                   "this use of the clock cannot be explored: a time that varies can be "
                   "computed with, compared, printed and waited for, but its value is needed here");
}

bool guess_about_time(Machine *machine) {
    if (is_in_fork(machine))
        return !chooser_pick(machine, CHOICE_TRUTH, 2);
    Walker *walker = walker_of(machine);
    if (!walker->plan->guesses_times)
        forgotten_refuse(machine);
    return decide(&walker->decisions, DECISION_FREE, 2);
}

void forgotten_note_need(Chooser *self, Machine *machine, Value value) {
    if (self && has_type(value, TYPE_HOLDS) && ((Walker *)self)->relaxed &&
        !forgetting_of(machine)->kept[SOURCE_HOLD_ORDER])
        forgetting_keep(forgetting_of(machine), SOURCE_HOLD_ORDER);
    if (!is_forgotten(value) || is_from_clock(forgotten_source(machine, value)))
        return;
    forgotten_look(machine, value);
    if (self)
        ((Walker *)self)->has_named_need = true;
}

void forgotten_blame_all(Machine *machine) {
    if (walker_of(machine)->is_refused_for_time || walker_of(machine)->has_named_need)
        return;
    heap_collect(machine);
    for (const void *object = heap_next(machine, NULL); object; object = heap_next(machine, object))
        forgotten_note_need(NULL, machine, value_of(machine, object));
    // The value may have been made by the very step that was refused.
    if (!forgetting_of(machine)->was_wrong && walker_of(machine)->latest_source >= SOURCE_GATHER)
        forgetting_keep(forgetting_of(machine), walker_of(machine)->latest_source);
}

static bool is_number(Value value) {
    return kind_of(value) == TYPE_INTEGER || kind_of(value) == TYPE_FLOAT;
}

NATIVE(forgotten_filter) {
    Forgetting *forgetting = forgetting_of(machine);
    uint32_t pc = ((const Frame *)machine->running)->pc;
    ValueSource source = SOURCE_FIRST_PLACE + pc;
    bool is_relaxed_item =
        is_item(forgetting, source) && !is_in_fork(machine) && walker_of(machine)->relaxed;
    if (is_relaxed_item && (has_type(args[0], TYPE_TASK) || has_type(args[0], TYPE_INSTANCE)))
        return relaxed_order_item(machine, args[0]);
    if (!machine->state.callbacks || forgetting->kept[source])
        return args[0];
    if (is_relaxed_item)
        rounds_forget(machine, source, args[0]);
    if (is_item(forgetting, source))
        return forgetting->forgets_items ? item_forget(machine, source, args[0]) : args[0];
    if (!is_sum(forgetting, source) ||
        !(is_number(args[0]) || reading_is_duration(machine, args[0])))
        return args[0];
    const Instruction *sum = &forgetting->code->instructions[pc - 1];
    uint32_t ceiling = forgetting->ceilings[source];
    double size = 0;
    bool is_plain = is_number(args[0]) && number_of(machine, args[0], &size);
    // A difference is seldom a count, unless `-=` has taken it well below zero.
    if (sum->index == OPERATOR_ADD ? is_plain && ceiling && fabs(size) <= ceiling
                                   : !sum->kept || size >= -(double)MAX(ceiling, LEAST_CEILING))
        return args[0];
    if (!forgetting->forgets_sums) {
        if (!forgetting->could_help)
            forgetting->could_help = true;
        return args[0];
    }
    Value made = forgotten_new(machine, source, sample_of(machine, args[0]));
    ((Forgotten *)object_of(machine, made))->exceeds = size > ceiling ? ceiling : 0;
    return forgotten_with_residue(machine, made, forgetting->moduli[source]);
}

// Whether the operator gives a value, or the same error, whatever is forgotten of its operands.
static bool is_total(Operator op, Value left, Value right, bool is_right_known) {
    bool are_numbers = is_number(left) && (right == UNBOUND || is_number(right));
    switch (op) {
    case OPERATOR_ADD:
        return are_numbers || (is_string(left) && is_string(right));
    case OPERATOR_SUBTRACT:
    case OPERATOR_MULTIPLY:
    case OPERATOR_NEGATE:
    case OPERATOR_BIT_AND:
    case OPERATOR_BIT_OR:
    case OPERATOR_BIT_XOR:
        return are_numbers;
    case OPERATOR_DIVIDE:
    case OPERATOR_FLOOR_DIVIDE:
    case OPERATOR_MODULO:
    case OPERATOR_SHIFT_LEFT:
    case OPERATOR_SHIFT_RIGHT:
        return are_numbers && is_right_known;
    case OPERATOR_POWER:
        return is_integer(left) && is_right_known && right == integer_value(2);
    default:
        return false;
    }
}

static Value operate_on_clock(Machine *machine, Operator op, Value left, Value right) {
    Value first = sample_of(machine, left);
    Value second = sample_of(machine, right);
    bool are_numbers = is_number(first) && is_number(second);
    if (are_numbers && op >= OPERATOR_EQUAL && op <= OPERATOR_GREATER_EQUAL)
        return boolean_value(guess_about_time(machine));
    if (is_unknown(left) || is_unknown(right) || left == NONE || right == NONE)
        return operator_apply(machine, op, first, second);
    bool is_rate = are_numbers && (op == OPERATOR_DIVIDE || op == OPERATOR_FLOOR_DIVIDE);
    if (is_rate && is_abstract(right) && truth_of(machine, right) == VALUE_FALSE)
        return operator_apply(machine, op, first,
                              operator_apply(machine, OPERATOR_SUBTRACT, second, second));
    if (!is_rate && !is_total(op, first, second, !is_abstract(right)))
        forgotten_refuse(machine);
    Value result = operator_apply(machine, op, first, second);
    return result == RAISED ? RAISED : forgotten_from_clock(machine, result);
}

// What is known of a remainder lasts through sums and products with plain whole numbers.
static Value forget_result(Machine *machine, Operator op, Value left, Value right, Value result) {
    Forgotten *made = object_of(machine, result);
    double step;
    if (op == OPERATOR_ADD && is_forgotten(left) && is_number(right) &&
        number_of(machine, right, &step) && step >= 0)
        made->exceeds = ((const Forgotten *)object_of(machine, left))->exceeds;
    if (!is_forgotten(left) || !is_integer(right))
        return result;
    uint32_t modulus = ((const Forgotten *)object_of(machine, left))->modulus;
    if (op == OPERATOR_ADD || op == OPERATOR_SUBTRACT || op == OPERATOR_MULTIPLY)
        return forgotten_with_residue(machine, result, modulus);
    int64_t divisor = integer_of(right) + (op == OPERATOR_BIT_AND);
    bool is_remainder =
        op == OPERATOR_MODULO || (op == OPERATOR_BIT_AND && !(divisor & (divisor - 1)));
    if (!is_remainder || !is_integer(made->sample) || divisor < 2 || divisor > MAX_MODULUS)
        return result;
    made->divisor = (uint32_t)divisor;
    return modulus && modulus % divisor == 0 ? made->sample : result;
}

static bool is_settled_comparison(Machine *machine, Operator op, Value forgotten, Value other) {
    double number;
    return op >= OPERATOR_EQUAL && op <= OPERATOR_GREATER_EQUAL && is_forgotten(forgotten) &&
           is_number(other) && number_of(machine, other, &number) &&
           is_clear_of(machine, forgotten, number);
}

// A rate or an average fails only for a time or a count of zero.
static bool is_divisor(Machine *machine, Value value) {
    return source_of_all(machine, &value, 1) == SOURCE_CLOCK
               ? truth_of(machine, value) == VALUE_TRUE
               : is_clear_of(machine, value, 0);
}

// An unknown remembers what is worked out from it, which must not depend on a sample.
static Value operate_on_unknown(Machine *machine, ValueSource source, Operator op, Value left,
                                Value right) {
    Value operands[] = {left, right};
    for (size_t i = 0; i < G_N_ELEMENTS(operands); i++)
        operands[i] = is_unknown(operands[i]) ? unknown_like(machine, operands[i])
                                              : constant_like(machine, operands[i]);
    Value result = operator_apply(machine, op, operands[0], operands[1]);
    return result == RAISED ? RAISED : forgotten_new(machine, source, result);
}

Value forgotten_operate(Machine *machine, Operator op, Value left, Value right) {
    ValueSource source = source_of_all(machine, (Value[]){left, right}, 2);
    if (source == SOURCE_CLOCK)
        return operate_on_clock(machine, op, left, right);
    if ((is_unknown(left) || is_unknown(right)) &&
        (op == OPERATOR_ADD || op == OPERATOR_SUBTRACT || op == OPERATOR_MULTIPLY))
        return operate_on_unknown(machine, source, op, left, right);
    Value first = sample_of(machine, left);
    Value second = sample_of(machine, right);
    Value result = operator_apply(machine, op, first, second);
    // What goes down as well as up is a gauge, whose small values the checks show.
    if (op == OPERATOR_SUBTRACT && !is_abstract(right) && is_sum(forgetting_of(machine), source))
        keep_up_to(machine, source, 0);
    if ((op == OPERATOR_EQUAL || op == OPERATOR_NOT_EQUAL) && items_differ(machine, left, right))
        return result;
    Value guess = op >= OPERATOR_EQUAL && op <= OPERATOR_GREATER_EQUAL && result != RAISED
                      ? item_guess(machine, op, left, right)
                      : UNBOUND;
    if (guess != UNBOUND)
        return guess;
    if (is_settled_comparison(machine, op, left, right) ||
        is_settled_comparison(machine, op, right, left))
        return result;
    if (is_small_power(machine, op, left, right) && is_number(result))
        return forgotten_new(machine, source, result);
    bool is_right_known =
        !is_abstract(right) ||
        ((op == OPERATOR_DIVIDE || op == OPERATOR_FLOOR_DIVIDE) && is_divisor(machine, right));
    if (result != RAISED && is_total(op, first, second, is_right_known))
        return forget_result(machine, op, left, right, forgotten_new(machine, source, result));
    bool has_one = is_abstract(left) != is_abstract(right);
    if (!has_one || !keep_remainder(machine, is_abstract(left) ? left : right))
        forgetting_keep(forgetting_of(machine), source);
    return result;
}

static Value truth_of_forgotten(Machine *machine, Value self) {
    if (is_from_clock(forgotten_source(machine, self)))
        return boolean_value(!guess_about_time(machine));
    Value guess = item_guess(machine, OPERATOR_NOT, self, integer_value(0));
    if (guess != UNBOUND)
        return guess;
    return truth_of(machine, is_clear_of(machine, self, 0) ? sample_of(machine, self)
                                                           : forgotten_look(machine, self));
}

static bool is_printing_unread(const Machine *machine) {
    const Frame *frame = (const Frame *)machine->running;
    return frame && frame->coroutine.object.type == TYPE_FRAME &&
           forgetting_of(machine)->prints[frame->pc] && !(machine->observed & event_bit(EVENT_LOG));
}

static Value look_unless_printing(Machine *machine, Value self) {
    return is_printing_unread(machine) ? sample_of(machine, self) : forgotten_look(machine, self);
}

Value forgotten_describe(Machine *machine, Value self, GString *out) {
    return write_repr(machine, look_unless_printing(machine, self), out);
}

// Only a text has any of the methods.
static Value get_attribute(Machine *machine, Value self, G_GNUC_UNUSED Symbol name) {
    if (!is_string(sample_of(machine, self)))
        forgotten_look(machine, self);
    return DECLINED;
}

const Type forgotten_type = {
    .id = TYPE_FORGOTTEN,
    .name = "float",
    .fixed = {.size = sizeof(Forgotten),
              .values = FIELD(Forgotten, sample),
              .trace = WIDE_FIELD(Forgotten, sample)},
    .methods = forgotten_methods,
    .get_attribute = get_attribute,
    .operate = forgotten_operate,
    .truth = truth_of_forgotten,
    .describe = forgotten_describe,
    .differs = items_differ,
    .note_walk = look_unless_printing,
};
