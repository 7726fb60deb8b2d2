// All arithmetic on time, so that a chooser can stand in for the numbers.
#pragma once

#include "vm/core/chooser.h"

// Where deadlines saturate, some 292 years on.
#define NEVER INT64_MAX

// Where the real clocks stand as a run begins: eleven days after booting, early in 2027.
enum {
    UPTIME_SECONDS = 1000000,
    EPOCH_SECONDS = 1800000000,
};

// A number of `unit_ns` (a second or a millisecond) as this runtime takes it: to the nearest
// nanosecond, or cut to whole milliseconds. It saturates. False if the value is no number.
bool clock_duration_ns(const Machine *machine, Value number, int64_t unit_ns, int64_t *duration_ns);

// Sets `deadline` that long after now. Returns VALUE_TRUE; VALUE_FALSE, with the deadline now, if
// the duration is not above zero; or RAISED.
Value clock_deadline(Machine *machine, Value duration, int64_t unit_ns, Instant *deadline);

// The duration to use for a timeout. An unknown one may be any in a search, and is otherwise long
// enough for unknown work to end.
Value clock_timeout(Machine *machine, Value timeout, int64_t unit_ns);

// One duration in a range; `high` may be None.
Value clock_between(Machine *machine, Value low, Value high);

// The instant of a clock reading in seconds. Returns NONE or RAISED.
Value clock_instant_at(Machine *machine, Value reading, Instant *instant);

// The loop's clock, and the time of day. Seconds are a float, and smaller units an integer.
Value clock_read(Machine *machine, int64_t unit_ns);
Value clock_read_wall(Machine *machine, int64_t unit_ns);
// What the clock will read that many seconds from now.
Value clock_reading_after(Machine *machine, Value seconds);
// A time since the run began, as a plain number.
Value clock_reading(Machine *machine, int64_t time_ns, int64_t unit_ns);

static inline bool clock_is_future(Machine *machine, Instant instant) {
    Chooser *chooser = machine->chooser;
    return chooser ? chooser->is_future(chooser, machine, instant) : instant > machine->state.now;
}

// Compared with, and made from, a time that the scenario states.
static inline bool clock_is_after(Machine *machine, Instant instant, int64_t time_ns) {
    Chooser *chooser = machine->chooser;
    return chooser ? chooser->is_after(chooser, machine, instant, time_ns) : instant > time_ns;
}

static inline Instant clock_instant_of(Machine *machine, int64_t time_ns) {
    Chooser *chooser = machine->chooser;
    return chooser ? chooser->instant_of(chooser, machine, time_ns) : time_ns;
}

// Now plus a number of seconds that is below zero.
Instant clock_before_now(Machine *machine, Value seconds);
