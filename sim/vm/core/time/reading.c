#include "vm/core/time/reading.h"
#include "base/wording.h"
#include "vm/objects/model.h"

#include <math.h>

// A Float whose `object.state` is 1.
typedef struct Reading {
    Object object;
    int32_t lost_ns; // by rounding to `seconds`
    double seconds;
} Reading;

G_STATIC_ASSERT(sizeof(Reading) == sizeof(Float) &&
                offsetof(Reading, seconds) == offsetof(Float, number));

static int64_t nanoseconds_in(double seconds) {
    double whole = trunc(seconds);
    return (int64_t)whole * SECOND_NS + llrint((seconds - whole) * SECOND_NS);
}

Value reading_new(Machine *machine, int64_t time_ns) {
    Reading *reading = heap_new(machine, TYPE_FLOAT, sizeof *reading);
    reading->object.state = true;
    reading->seconds = (double)time_ns / SECOND_NS;
    reading->lost_ns = (int32_t)(time_ns - nanoseconds_in(reading->seconds));
    return value_of(machine, reading);
}

int64_t reading_ns(const Machine *machine, Value seconds) {
    double number = 0;
    number_of(machine, seconds, &number);
    return nanoseconds_in(number) + (is_reading(machine, seconds)
                                         ? ((const Reading *)object_of(machine, seconds))->lost_ns
                                         : 0);
}

static bool is_in_range(const Machine *machine, Value seconds) {
    const double limit = 4e9;
    double number = 0;
    return number_of(machine, seconds, &number) && fabs(number) < limit;
}

RARE Value reading_operate(Machine *machine, Operator op, Value left, Value right) {
    if (!is_in_range(machine, left) || !is_in_range(machine, right))
        return DECLINED;
    int64_t left_ns = reading_ns(machine, left);
    int64_t right_ns = reading_ns(machine, right);
    bool are_both = is_reading(machine, left) && is_reading(machine, right);
    if (op == OPERATOR_ADD)
        return reading_new(machine, left_ns + right_ns);
    if (op == OPERATOR_SUBTRACT)
        return are_both ? float_new(machine, (double)(left_ns - right_ns) / SECOND_NS)
                        : reading_new(machine, left_ns - right_ns);
    return are_both ? comparison_of(op, (left_ns > right_ns) - (left_ns < right_ns)) : DECLINED;
}
