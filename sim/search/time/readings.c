#include "search/time/readings.h"

#include "search/core/walker.h"
#include "search/reduce/items.h"
#include "vm/core/time/reading.h"
#include "vm/objects/objects.h"

#include <math.h>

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
    double scale; // by which it has been multiplied, which is above 0; or 0 if it has not
} TimeSpan;

// In a span's `object.flags`: milliseconds that have become a float.
enum {
    IS_FRACTION = 1
};

// In a span's `object.state`. An old reading stands at the horizon, and the real one is no later.
enum {
    MAY_BE_SHORTER = 1,
    MAY_BE_LONGER = 2,
};

static Timing *timing_of(const Machine *machine) {
    return &walker_of(machine)->timing;
}

Value reading_draw(Chooser *self, Machine *machine, Value low, Value high) {
    Walker *walker = (Walker *)self;
    double least = 0;
    double most = INFINITY;
    low = forgotten_look(machine, low);
    high = forgotten_look(machine, high);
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

static void require_room_for_variable(Walker *walker) {
    // One variable is kept for the instant of an outside event.
    if (walker->timing.zone.count >= MAX_VARIABLES - 1) {
        walker->too_wide = true;
        machine_stop(walker->machine, OUTCOME_LIMIT, "too many durations vary at once");
    }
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
    require_room_for_variable(walker);
    walker->has_varied_duration |= low_ns != high_ns;
    drawn->end =
        timing_vary(timing, drawn->start, MAX(low_ns, timing->grain_ns), high_ns, PREFER_SHORT);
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
    if (value.unit_ns != SECOND_NS && value.from && !value.object.state && value.scale == 0 &&
        timing_difference(timing_of(machine), value.to, value.from, &length_ns))
        return integer_value(length_ns / value.unit_ns);
    TimeSpan *span = heap_new(machine, TYPE_SPAN, sizeof *span);
    span->object.state = value.object.state;
    span->object.flags = value.object.flags;
    span->scale = value.scale;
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
    ((Walker *)self)->has_read_clock = !timing->anchored;
    return span_new(machine, span);
}

bool reading_is_duration(const Machine *machine, Value value) {
    return has_type(value, TYPE_SPAN) && ((const TimeSpan *)object_of(machine, value))->from;
}

Value reading_sample(Machine *machine, Value self) {
    const TimeSpan *span = object_of(machine, self);
    return span->unit_ns == SECOND_NS || span->object.flags & IS_FRACTION ? float_new(machine, 1)
                                                                          : integer_value(1);
}

// How far ahead of the run's own time the clock is that a reading seems to be of. A wrong guess
// only makes the reading old too soon or too late.
static int64_t clock_start_ns(const Machine *machine, const TimeSpan *reading) {
    int64_t ahead_ns = timing_most(timing_of(machine), reading->to, machine->state.now);
    return ahead_ns > (int64_t)EPOCH_SECONDS * SECOND_NS / 2 ? (int64_t)EPOCH_SECONDS * SECOND_NS
           : machine->program->has_real_clocks               ? (int64_t)UPTIME_SECONDS * SECOND_NS
                                                             : 0;
}

void readings_age(Walker *walker) {
    Machine *machine = walker->machine;
    Forgetting *forgetting = walker->plan->forgetting;
    if (!forgetting->forgets_sums && !forgetting->could_help)
        forgetting->could_help = true;
    if (forgetting->horizon_ns == UNBOUNDED)
        return;
    heap_collect(machine);
    for (TimeSpan *span = heap_next(machine, NULL); span; span = heap_next(machine, span)) {
        if (span->object.type != TYPE_SPAN || span->from || span->object.state & MAY_BE_LONGER)
            continue;
        int64_t old_ns =
            clock_start_ns(machine, span) - forgetting->horizon_ns - walker->timing.grain_ns;
        if (timing_decide(&walker->timing, span->to, machine->state.now, old_ns)) {
            span->to = timing_add(&walker->timing, machine->state.now, old_ns);
            span->object.state = MAY_BE_SHORTER;
        }
    }
}

// An old reading has not been old enough to settle a question, by this much.
static void push_horizon(Machine *machine, int64_t more_ns) {
    Forgetting *forgetting = walker_of(machine)->plan->forgetting;
    int64_t needed_ns = bound_sum(forgetting->horizon_ns, more_ns);
    needed_ns =
        needed_ns < TIME_LIMIT_NS ? -floor_to(-needed_ns, timing_of(machine)->grain_ns) : UNBOUNDED;
    int64_t known_ns = forgetting->horizon_needed_ns;
    while (known_ns < needed_ns &&
           !atomic_compare_exchange_weak(&forgetting->horizon_needed_ns, &known_ns, needed_ns))
        continue;
    forgetting->was_wrong = true;
}

// A number is a span of that length from now. False if no span in the measure of `like` can stand
// for the value.
static bool as_span(Machine *machine, Value value, TimeSpan like, TimeSpan *span) {
    if (has_type(value, TYPE_SPAN)) {
        *span = *(const TimeSpan *)object_of(machine, value);
        return span->unit_ns == like.unit_ns && span->scale == like.scale;
    }
    double number = 0;
    if (!number_of(machine, value, &number))
        return false;
    double scaled_ns = number * like.unit_ns / (like.scale != 0 ? like.scale : 1);
    if (!(fabs(scaled_ns) < (double)TIME_LIMIT_NS) ||
        (like.unit_ns != SECOND_NS && like.scale == 0 && !is_integer(value)))
        return false;
    int64_t length_ns = like.scale != 0     ? llrint(scaled_ns)
                        : is_integer(value) ? integer_of(value) * like.unit_ns
                                            : reading_ns(machine, value);
    *span = (TimeSpan){.object.flags = is_integer(value) ? 0 : IS_FRACTION,
                       .unit_ns = like.unit_ns,
                       .from = machine->state.now,
                       .to = timing_add(timing_of(machine), machine->state.now, length_ns),
                       .scale = like.scale};
    return true;
}

static TimeSpan negated(TimeSpan span) {
    TimeSpan result = span;
    result.object.state = (span.object.state & MAY_BE_SHORTER ? MAY_BE_LONGER : 0) |
                          (span.object.state & MAY_BE_LONGER ? MAY_BE_SHORTER : 0);
    result.from = span.to;
    result.to = span.from;
    return result;
}

// As in `elapsed * 1000`. False for any other product or quotient.
static bool scale_span(Machine *machine, Operator op, Value left, Value right, TimeSpan *span) {
    Value factor = has_type(left, TYPE_SPAN) ? right : left;
    double number = 0;
    if (!(op == OPERATOR_MULTIPLY || (op == OPERATOR_DIVIDE && factor == right)) ||
        !number_of(machine, factor, &number))
        return false;
    span->scale = op == OPERATOR_DIVIDE ? 1 / number : number;
    span->object.flags |= op == OPERATOR_DIVIDE || !is_integer(factor) ? IS_FRACTION : 0;
    return span->scale >= 1e-6 && span->scale <= 1e9;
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
static bool add_spans(Machine *machine, TimeSpan left, TimeSpan right, TimeSpan *sum) {
    const Instant added[] = {right.to, left.to};
    const Instant taken[] = {right.from, left.from};
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++) {
            int64_t rest_ns = 0;
            bool cancel = added[i] && taken[j]
                              ? timing_difference(timing_of(machine), added[i], taken[j], &rest_ns)
                              : added[i] == taken[j];
            *sum = (TimeSpan){.object.state = left.object.state | right.object.state,
                              .object.flags = left.object.flags | right.object.flags,
                              .scale = left.scale,
                              .unit_ns = left.unit_ns,
                              .from = taken[!j],
                              .to = added[!i]};
            if (cancel && (sum->from || sum->to)) {
                *sum = lengthened(machine, *sum, rest_ns);
                return true;
            }
        }
    return false;
}

// False if the instant that lies so long after `start` is no term of the zone.
static bool instant_after(Machine *machine, Instant start, TimeSpan span, Instant *end) {
    TimeSpan sum;
    if (!add_spans(machine, (TimeSpan){.to = start}, span, &sum) || sum.from)
        return false;
    if (sum.object.state)
        push_horizon(machine, UNBOUNDED);
    *end = sum.to;
    return true;
}

static void require_old_enough(Machine *machine, TimeSpan span, int64_t bound_ns) {
    const Timing *timing = timing_of(machine);
    int64_t lack_ns = span.object.state == MAY_BE_SHORTER
                          ? bound_sum(timing_most(timing, span.to, span.from), -bound_ns)
                      : span.object.state == MAY_BE_LONGER
                          ? bound_sum(timing_most(timing, span.from, span.to), bound_ns + 1)
                          : UNBOUNDED;
    if (lack_ns > 0)
        push_horizon(machine, lack_ns);
}

// Whether the span is at most `bound_ns`, which is 0 or -1.
static bool is_at_most(Machine *machine, TimeSpan span, int64_t bound_ns) {
    Timing *timing = timing_of(machine);
    bool rounds = span.unit_ns == SECOND_NS || span.object.flags & IS_FRACTION;
    int64_t length_ns;
    if (!span.from || !span.to)
        return guess_about_time(machine);
    if (span.object.state)
        require_old_enough(machine, span, bound_ns);
    // Seconds are floats, and only the real numbers show how two that should be equal compare.
    else if (rounds && !timing->anchored &&
             timing_difference(timing, span.to, span.from, &length_ns) && length_ns == 0)
        return guess_about_time(machine);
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

static bool compare(Machine *machine, Operator op, TimeSpan difference) {
    switch (op) {
    case OPERATOR_LESS:
        return is_at_most(machine, difference, -1);
    case OPERATOR_LESS_EQUAL:
        return is_at_most(machine, difference, 0);
    case OPERATOR_GREATER:
        return !is_at_most(machine, difference, 0);
    case OPERATOR_GREATER_EQUAL:
        return !is_at_most(machine, difference, -1);
    default:
        return is_zero(machine, difference) == (op == OPERATOR_EQUAL);
    }
}

// What differences of instants cannot say is forgotten.
static Value operate_on_span(Machine *machine, Operator op, Value left, Value right) {
    Value own = has_type(left, TYPE_SPAN) ? left : right;
    TimeSpan first = *(const TimeSpan *)object_of(machine, own);
    TimeSpan like = first;
    TimeSpan result = first;
    // Only once, or an average that decays would have a new scale each time round.
    if (first.scale == 0 && scale_span(machine, op, left, right, &result))
        return span_new(machine, result);
    if (op == OPERATOR_NEGATE)
        return span_new(machine, negated(first));
    bool is_sum = op == OPERATOR_ADD || op == OPERATOR_SUBTRACT;
    bool compares = op >= OPERATOR_EQUAL && op <= OPERATOR_GREATER_EQUAL;
    TimeSpan second;
    if (!(is_sum || compares) || !as_span(machine, left, like, &first) ||
        !as_span(machine, right, like, &second) ||
        !add_spans(machine, first, op == OPERATOR_ADD ? second : negated(second), &result))
        return forgotten_operate(machine, op, left, right);
    return is_sum ? span_new(machine, result) : boolean_value(compare(machine, op, result));
}

static Value truth_of_span(Machine *machine, Value self) {
    return boolean_value(!is_zero(machine, *(const TimeSpan *)object_of(machine, self)));
}

// Any instant after now. A witness does not fix it, for the program works it out.
static Instant guess_instant(Walker *walker) {
    Timing *timing = &walker->timing;
    if (!walker->plan->guesses_times)
        forgotten_refuse(walker->machine);
    require_room_for_variable(walker);
    return timing_vary(timing, walker->machine->state.now, timing->grain_ns, UNBOUNDED,
                       PREFER_LEAST);
}

bool reading_deadline_after(Chooser *self, Machine *machine, Value duration, int64_t unit_ns,
                            Instant *deadline) {
    Walker *walker = (Walker *)self;
    Instant now = machine->state.now;
    TimeSpan span;
    if (has_type(duration, TYPE_DRAWN)) {
        Drawn *drawn = object_of(machine, duration);
        if (!drawn->start)
            fix_drawn(walker, drawn, unit_ns);
        if (drawn->start == drawn->end)
            return false;
        span = (TimeSpan){.from = drawn->start, .to = drawn->end};
    } else if (source_of_all(machine, &duration, 1) != SOURCE_CLOCK) {
        return clock_deadline(machine, forgotten_look(machine, duration), unit_ns, deadline) ==
               VALUE_TRUE;
        // MicroPython cuts a float that is a hair short to the millisecond below.
    } else if ((unit_ns == SECOND_NS && walker->timing.grain_ns > 1) ||
               !as_span(machine, duration, (TimeSpan){.unit_ns = (uint32_t)unit_ns}, &span)) {
        if (guess_about_time(machine))
            return false;
        *deadline = guess_instant(walker);
        return true;
    } else if (is_at_most(machine, span, 0)) {
        return false;
    }
    if (!instant_after(machine, now, span, deadline))
        *deadline = guess_instant(walker);
    return true;
}

Instant reading_instant(Chooser *self, Machine *machine, Value reading) {
    Walker *walker = (Walker *)self;
    Instant start = walker->timing.anchored ? instant_of(0) : 0;
    if (source_of_all(machine, &reading, 1) != SOURCE_CLOCK)
        reading = forgotten_look(machine, reading);
    int64_t time_ns = 0;
    if (start && clock_duration_ns(machine, reading, SECOND_NS, &time_ns))
        return instant_of(time_ns);
    TimeSpan span;
    Instant instant;
    if (as_span(machine, reading, (TimeSpan){.unit_ns = SECOND_NS}, &span) &&
        !span.from == !start && span.to && instant_after(machine, start, span, &instant))
        return instant;
    return guess_about_time(machine) ? machine->state.now : guess_instant(walker);
}

static Value refuse_operator(Machine *machine, G_GNUC_UNUSED Operator op, G_GNUC_UNUSED Value left,
                             G_GNUC_UNUSED Value right) {
    forgotten_refuse(machine);
}

static Value refuse_truth(Machine *machine, G_GNUC_UNUSED Value self) {
    forgotten_refuse(machine);
}

static Value refuse_text(Machine *machine, G_GNUC_UNUSED Value self, G_GNUC_UNUSED GString *out) {
    forgotten_refuse(machine);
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
    .describe = forgotten_describe,
};

const Type *const reading_types[] = {&drawn_type, &span_type, &forgotten_type, &rounds_type, NULL};
