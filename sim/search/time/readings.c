#include "search/time/readings.h"

#include "search/core/walker.h"
#include "vm/objects/objects.h"

#include <math.h>

enum {
    TYPE_DRAWN = FIRST_CHOOSER_TYPE,
    TYPE_SPAN,
};

// A `between`. It takes its variable when it is first used as a duration.
typedef struct Drawn {
    Object object;
    uint32_t note; // its place in the journal
    Value low;
    Value high;
    Instant start;
    Instant end;
} Drawn;

// The time from one instant to another, in some unit. A reading of the clock is the span from the
// start of the run, which is 0 where the timing is not anchored.
typedef struct TimeSpan {
    Object object;
    uint32_t unit_ns;
    Instant from;
    Instant to;
} TimeSpan;

// A search that is not anchored starts again as one that is, so only then does a user see this.
_Noreturn static void refuse(Machine *machine) {
    machine_refuse(
        machine, "this use of the clock cannot be explored exactly: a time that varies can only be "
                 "shifted, subtracted from another, compared or waited for");
}

static Timing *timing_of(const Machine *machine) {
    return &walker_of(machine)->timing;
}

Value reading_draw(Chooser *self, Machine *machine, Value low, Value high) {
    Walker *walker = (Walker *)self;
    double least = 0;
    double most = INFINITY;
    if (!number_of(machine, low, &least) || (high != NONE && !number_of(machine, high, &most)) ||
        !(least <= most))
        machine_refuse(machine, "the ends of a range of durations must be plain numbers, in order");
    Drawn *drawn = heap_new(machine, TYPE_DRAWN, sizeof *drawn);
    drawn->low = low;
    drawn->high = high;
    if (walker->journal) {
        drawn->note = walker->journal->notes->len;
        Note *note = journal_add(walker->journal, NOTE_DURATION, machine, &walker->timing);
        note->low = least;
        note->high = most;
    }
    return value_of(machine, drawn);
}

static void fix_drawn(Walker *walker, Drawn *drawn, int64_t unit_ns) {
    Machine *machine = walker->machine;
    Timing *timing = &walker->timing;
    int64_t low_ns = 0;
    int64_t high_ns = UNBOUNDED;
    clock_duration_ns(machine, drawn->low, unit_ns, &low_ns);
    if (drawn->high != NONE)
        clock_duration_ns(machine, drawn->high, unit_ns, &high_ns);
    if (walker->plan->ruled_out & SUBTLE_DURATION)
        high_ns = low_ns;
    drawn->start = drawn->end = machine->state.now;
    if (high_ns <= 0 || (low_ns <= 0 && decide(&walker->decisions, DECISION_FREE, 2) == 0))
        return;
    // One variable is kept for the instant of an outside event.
    if (timing->zone.count >= MAX_VARIABLES - 1) {
        walker->too_wide = true;
        machine_stop(machine, OUTCOME_LIMIT, "too many durations vary at once");
    }
    drawn->end = timing_vary(timing, drawn->start, MAX(low_ns, timing->grain_ns), high_ns, true);
    if (walker->journal && drawn->end != NEVER) {
        Note *note = walker->journal->notes->pdata[drawn->note];
        note->unit_ns = unit_ns;
        note->at = timing_on_path(timing, drawn->start);
        note->end = timing_on_path(timing, drawn->end);
    }
}

static Value span_new(Machine *machine, TimeSpan value) {
    // Whole numbers are exact, where seconds would be rounded in ways that depend on the instants.
    int64_t length_ns;
    if (value.unit_ns != SECOND_NS && value.from &&
        timing_difference(timing_of(machine), value.to, value.from, &length_ns))
        return integer_value(length_ns / value.unit_ns);
    TimeSpan *span = heap_new(machine, TYPE_SPAN, sizeof *span);
    span->unit_ns = value.unit_ns;
    span->from = value.from;
    span->to = value.to;
    return value_of(machine, span);
}

Value reading_of_clock(Chooser *self, Machine *machine, int64_t unit_ns) {
    const Timing *timing = &((Walker *)self)->timing;
    TimeSpan span = {.unit_ns = (uint32_t)unit_ns,
                     .from = timing->anchored ? instant_of(0) : 0,
                     .to = machine->state.now};
    int64_t now_ns;
    if (span.from && timing_difference(timing, span.to, span.from, &now_ns))
        return clock_reading(machine, now_ns, unit_ns);
    return span_new(machine, span);
}

// A number is a span of that length from now.
static TimeSpan span_of(Machine *machine, Value value, uint32_t unit_ns) {
    if (has_type(value, TYPE_SPAN)) {
        const TimeSpan *span = object_of(machine, value);
        if (span->unit_ns != unit_ns)
            refuse(machine);
        return *span;
    }
    double number = 0;
    if (!number_of(machine, value, &number) || !(fabs(number) * unit_ns < (double)TIME_LIMIT_NS) ||
        (unit_ns != SECOND_NS && !is_integer(value)))
        refuse(machine);
    int64_t length_ns = is_integer(value) ? integer_of(value) * unit_ns : llrint(number * unit_ns);
    Instant now = machine->state.now;
    return (TimeSpan){
        .unit_ns = unit_ns, .from = now, .to = timing_add(timing_of(machine), now, length_ns)};
}

static TimeSpan negated(TimeSpan span) {
    return (TimeSpan){.unit_ns = span.unit_ns, .from = span.to, .to = span.from};
}

// Moves one end of a span by `length_ns`, whichever end is known.
static TimeSpan lengthened(Machine *machine, TimeSpan span, int64_t length_ns) {
    if (span.to)
        span.to = timing_add(timing_of(machine), span.to, length_ns);
    else
        span.from = timing_add(timing_of(machine), span.from, -length_ns);
    return span;
}

// Two spans have four ends, and their sum is a span if an end of each sign cancels the other.
static TimeSpan sum_of(Machine *machine, TimeSpan left, TimeSpan right) {
    const Instant added[] = {right.to, left.to};
    const Instant taken[] = {right.from, left.from};
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++) {
            int64_t rest_ns = 0;
            bool cancel = added[i] && taken[j]
                              ? timing_difference(timing_of(machine), added[i], taken[j], &rest_ns)
                              : added[i] == taken[j];
            TimeSpan sum = {.unit_ns = left.unit_ns, .from = taken[!j], .to = added[!i]};
            if (cancel && (sum.from || sum.to))
                return lengthened(machine, sum, rest_ns);
        }
    refuse(machine);
}

// Whether the span is at most `bound_ns`, which is 0 or -1.
static bool is_at_most(Machine *machine, TimeSpan span, int64_t bound_ns) {
    Timing *timing = timing_of(machine);
    bool rounds = span.unit_ns == SECOND_NS;
    int64_t length_ns;
    if (!span.from || !span.to)
        refuse(machine);
    // Seconds are floats, and only the real numbers show how two that should be equal compare.
    if (rounds && !timing->anchored && timing_difference(timing, span.to, span.from, &length_ns) &&
        length_ns == 0)
        refuse(machine);
    uint32_t decided = timing->decisions->position;
    bool holds = timing_decide(timing, span.to, span.from, bound_ns);
    if (rounds && timing->path && timing->decisions->position != decided)
        constraints_restrict(timing->path, timing_on_path(timing, holds ? span.to : span.from),
                             timing_on_path(timing, holds ? span.from : span.to), 0, true);
    return holds;
}

static bool is_zero(Machine *machine, TimeSpan span) {
    return is_at_most(machine, span, 0) && !is_at_most(machine, span, -1);
}

static Value compare(Machine *machine, Operator op, TimeSpan difference) {
    switch (op) {
    case OPERATOR_LESS:
        return boolean_value(is_at_most(machine, difference, -1));
    case OPERATOR_LESS_EQUAL:
        return boolean_value(is_at_most(machine, difference, 0));
    case OPERATOR_GREATER:
        return boolean_value(!is_at_most(machine, difference, 0));
    case OPERATOR_GREATER_EQUAL:
        return boolean_value(!is_at_most(machine, difference, -1));
    case OPERATOR_EQUAL:
    case OPERATOR_NOT_EQUAL:
        return boolean_value(is_zero(machine, difference) == (op == OPERATOR_EQUAL));
    default:
        refuse(machine);
    }
}

static Value operate_on_span(Machine *machine, Operator op, Value left, Value right) {
    Value own = has_type(left, TYPE_SPAN) ? left : right;
    uint32_t unit_ns = ((const TimeSpan *)object_of(machine, own))->unit_ns;
    if (op == OPERATOR_NEGATE)
        return span_new(machine, negated(span_of(machine, left, unit_ns)));
    if ((op == OPERATOR_EQUAL || op == OPERATOR_NOT_EQUAL) && (left == NONE || right == NONE))
        return boolean_value(op == OPERATOR_NOT_EQUAL);
    TimeSpan first = span_of(machine, left, unit_ns);
    TimeSpan second = span_of(machine, right, unit_ns);
    TimeSpan result = sum_of(machine, first, op == OPERATOR_ADD ? second : negated(second));
    if (op == OPERATOR_ADD || op == OPERATOR_SUBTRACT)
        return span_new(machine, result);
    return compare(machine, op, result);
}

static Value truth_of_span(Machine *machine, Value self) {
    return boolean_value(!is_zero(machine, *(const TimeSpan *)object_of(machine, self)));
}

bool reading_deadline_after(Chooser *self, Machine *machine, Value duration, int64_t unit_ns,
                            Instant *deadline) {
    Walker *walker = (Walker *)self;
    Instant now = machine->state.now;
    if (has_type(duration, TYPE_DRAWN)) {
        Drawn *drawn = object_of(machine, duration);
        if (!drawn->start)
            fix_drawn(walker, drawn, unit_ns);
        if (drawn->start == drawn->end)
            return false;
        *deadline = sum_of(machine, (TimeSpan){.to = now},
                           (TimeSpan){.from = drawn->start, .to = drawn->end})
                        .to;
        return true;
    }
    // MicroPython cuts a float that is a hair short to the millisecond below.
    if (unit_ns == SECOND_NS && walker->timing.grain_ns > 1)
        refuse(machine);
    TimeSpan span = span_of(machine, duration, (uint32_t)unit_ns);
    if (is_at_most(machine, span, 0))
        return false;
    *deadline = sum_of(machine, (TimeSpan){.to = now}, span).to;
    return true;
}

Instant reading_instant(Chooser *self, Machine *machine, Value reading) {
    const Timing *timing = &((Walker *)self)->timing;
    Instant start = timing->anchored ? instant_of(0) : 0;
    int64_t time_ns = 0;
    if (start && type_of(reading) < FIRST_CHOOSER_TYPE &&
        clock_duration_ns(machine, reading, SECOND_NS, &time_ns))
        return instant_of(time_ns);
    TimeSpan span = span_of(machine, reading, SECOND_NS);
    if (!span.from && !start)
        return span.to;
    if (!start || !span.to)
        refuse(machine);
    return sum_of(machine, (TimeSpan){.to = start}, span).to;
}

static Value refuse_operator(Machine *machine, G_GNUC_UNUSED Operator op, G_GNUC_UNUSED Value left,
                             G_GNUC_UNUSED Value right) {
    refuse(machine);
}

static Value refuse_truth(Machine *machine, G_GNUC_UNUSED Value self) {
    refuse(machine);
}

static Value refuse_text(Machine *machine, G_GNUC_UNUSED Value self, G_GNUC_UNUSED GString *out) {
    refuse(machine);
}

static const Type drawn_type = {
    .id = TYPE_DRAWN,
    .name = "float",
    .fixed = {.size = sizeof(Drawn),
              .values = FIELD(Drawn, low) | FIELD(Drawn, high),
              .instants = FIELD(Drawn, start) | FIELD(Drawn, end),
              .trace = FIELD(Drawn, note)},
    .operate = refuse_operator,
    .truth = refuse_truth,
    .describe = refuse_text,
};

static const Type span_type = {
    .id = TYPE_SPAN,
    .name = "float",
    .fixed = {.size = sizeof(TimeSpan), .instants = FIELD(TimeSpan, from) | FIELD(TimeSpan, to)},
    .operate = operate_on_span,
    .truth = truth_of_span,
    .describe = refuse_text,
};

const Type *const reading_types[] = {&drawn_type, &span_type, NULL};
