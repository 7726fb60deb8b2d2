#include "vm/core/time/clock.h"
#include "vm/core/scheduler.h"
#include "vm/core/time/reading.h"

#include <math.h>

static bool fits_the_clock(double ticks) {
    const double limit = 9e18;
    return fabs(ticks) < limit;
}

bool clock_duration_ns(const Machine *machine, Value number, int64_t unit_ns,
                       int64_t *duration_ns) {
    double amount = 0;
    if (is_integer(number) && !__builtin_mul_overflow(integer_of(number), unit_ns, duration_ns))
        return true;
    if (!number_of(machine, number, &amount))
        return false;
    if (machine->runtime->whole_milliseconds) {
        double milliseconds = amount * ((double)unit_ns / MILLISECOND_NS);
        if (fits_the_clock(milliseconds) &&
            !__builtin_mul_overflow((int64_t)milliseconds, MILLISECOND_NS, duration_ns))
            return true;
    } else if (fits_the_clock(amount * (double)unit_ns)) {
        *duration_ns = llrint(amount * (double)unit_ns);
        return true;
    }
    *duration_ns = amount > 0 ? NEVER : -NEVER;
    return !isnan(amount);
}

static Value reject(Machine *machine, Value time) {
    double number = 0;
    if (number_of(machine, time, &number))
        machine_refuse(machine, "a time that is NaN is not modelled");
    refuse_if_stand_in(machine, time);
    return raise_unworded(machine, CLASS_TYPE_ERROR, "a time must be a number, not '%s'",
                          type_name_of(machine, time));
}

// Work of unknown length takes what an `io` does by default.
static Value known_duration(Machine *machine, Value duration, int64_t unit_ns) {
    if (!is_unknown(duration))
        return native_of(machine, duration);
    if (guess_otherwise(machine, DOUBT_TIMING, "an unknown delay is zero"))
        return integer_value(0);
    return clock_between(machine, clock_reading(machine, MILLISECOND_NS, unit_ns), NONE);
}

APART static Value any_deadline(Machine *machine, Value duration, int64_t unit_ns,
                                Instant *deadline) {
    Chooser *chooser = machine->chooser;
    *deadline = machine->state.now;
    duration = known_duration(machine, duration, unit_ns);
    if (type_of(duration) >= FIRST_CHOOSER_TYPE)
        return boolean_value(
            chooser->deadline_after(chooser, machine, duration, unit_ns, deadline));
    int64_t duration_ns = 0;
    double amount = 0;
    // MicroPython's sleep cuts a float to milliseconds, but its sleep_ms takes none.
    bool wants_integer = machine->runtime->whole_milliseconds && unit_ns == MILLISECOND_NS &&
                         !is_integer(duration) && !has_type(duration, TYPE_BOOLEAN);
    if (wants_integer && number_of(machine, duration, &amount) && amount > 0)
        return raise_message(machine, CLASS_TYPE_ERROR, "can't convert float to int");
    if (!clock_duration_ns(machine, duration, unit_ns, &duration_ns))
        return reject(machine, duration);
    // CPython sets a timer for a duration too short for the clock.
    if (duration_ns <= 0)
        return boolean_value(!machine->runtime->whole_milliseconds &&
                             number_of(machine, duration, &amount) && amount > 0);
    if (chooser)
        *deadline = chooser->add(chooser, machine, *deadline, duration_ns);
    else if (__builtin_add_overflow(machine->state.now, duration_ns, deadline))
        *deadline = NEVER;
    return VALUE_TRUE;
}

Value clock_deadline(Machine *machine, Value duration, int64_t unit_ns, Instant *deadline) {
    int64_t duration_ns = 0;
    if (G_LIKELY(!machine->chooser && (unit_ns == SECOND_NS || is_integer(duration)) &&
                 clock_duration_ns(machine, duration, unit_ns, &duration_ns) && duration_ns > 0 &&
                 !__builtin_add_overflow(machine->state.now, duration_ns, deadline)))
        return VALUE_TRUE;
    // With a place of its own to write to, the caller's deadline can stay in a register.
    Instant instant = 0;
    Value positive = any_deadline(machine, duration, unit_ns, &instant);
    *deadline = instant;
    return positive;
}

Value clock_timeout(Machine *machine, Value timeout, int64_t unit_ns) {
    const int64_t hour_ns = 3600 * (int64_t)SECOND_NS;
    return is_unknown(timeout) && !machine->chooser ? integer_value(hour_ns / unit_ns) : timeout;
}

Value clock_between(Machine *machine, Value low, Value high) {
    return machine->chooser ? machine->chooser->draw(machine->chooser, machine, low, high) : low;
}

Value clock_instant_at(Machine *machine, Value reading, Instant *instant) {
    if (is_unknown(reading))
        return clock_deadline(machine, reading, SECOND_NS, instant) == RAISED ? RAISED : NONE;
    double number = 0;
    if (machine->program->has_real_clocks &&
        (type_of(reading) >= FIRST_CHOOSER_TYPE || number_of(machine, reading, &number)))
        reading =
            operator_apply(machine, OPERATOR_SUBTRACT, reading, integer_value(UPTIME_SECONDS));
    if (type_of(reading) < FIRST_CHOOSER_TYPE &&
        !clock_duration_ns(machine, reading, SECOND_NS, instant))
        return reject(machine, reading);
    if (machine->chooser)
        *instant = machine->chooser->instant_at(machine->chooser, machine, reading);
    return NONE;
}

static Value read_from(Machine *machine, int64_t unit_ns, int64_t start_seconds) {
    Chooser *chooser = machine->chooser;
    machine->state.polls_clock |= machine->state.polls != 0;
    Value elapsed = chooser ? chooser->read_clock(chooser, machine, unit_ns)
                            : clock_reading(machine, machine->state.now, unit_ns);
    if (!start_seconds)
        return elapsed;
    int64_t start_ns = start_seconds * SECOND_NS;
    return operator_apply(machine, OPERATOR_ADD, elapsed,
                          unit_ns == SECOND_NS ? reading_new(machine, start_ns)
                                               : integer_value(start_ns / unit_ns));
}

Value clock_read(Machine *machine, int64_t unit_ns) {
    return read_from(machine, unit_ns, machine->program->has_real_clocks ? UPTIME_SECONDS : 0);
}

Value clock_read_wall(Machine *machine, int64_t unit_ns) {
    return read_from(machine, unit_ns, EPOCH_SECONDS);
}

Value clock_reading_after(Machine *machine, Value seconds) {
    return operator_apply(machine, OPERATOR_ADD, clock_read(machine, SECOND_NS), seconds);
}

Value clock_reading(Machine *machine, int64_t time_ns, int64_t unit_ns) {
    return unit_ns == SECOND_NS ? float_new(machine, (double)time_ns / SECOND_NS)
                                : integer_value(time_ns / unit_ns);
}

Instant clock_before_now(Machine *machine, Value seconds) {
    Chooser *chooser = machine->chooser;
    int64_t duration_ns = 0;
    clock_duration_ns(machine, seconds, SECOND_NS, &duration_ns);
    return chooser ? chooser->add(chooser, machine, machine->state.now, duration_ns)
                   : machine->state.now + duration_ns;
}
