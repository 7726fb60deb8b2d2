// Readings of a clock that starts far from zero. A double that holds 1.8e9 seconds is good only to
// 238 ns, so two readings 0.1 s apart could differ by less, which a real sleep never does. These
// are floats that also keep the nanosecond, for as long as they are only shifted and compared.
#pragma once

#include "vm/objects/objects.h"

Value reading_new(Machine *machine, int64_t time_ns);

static inline bool is_reading(const Machine *machine, Value value) {
    return has_type(value, TYPE_FLOAT) && ((const Object *)object_of(machine, value))->state;
}

// Of a number of seconds that is within the clock's range: the nearest, or a reading's own.
int64_t reading_ns(const Machine *machine, Value seconds);

// Where one operand is a reading, and both are numbers. DECLINED leaves it to floats.
Value reading_operate(Machine *machine, Operator op, Value left, Value right);
