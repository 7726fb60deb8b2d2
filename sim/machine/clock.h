// All arithmetic on time, so that a chooser can stand in for the numbers.
#pragma once

#include "machine/chooser.h"

// A number of `unit_ns` (a second or a millisecond) as this runtime takes it: to the nearest
// nanosecond, or cut to whole milliseconds. It saturates. False if the value is no number.
bool clock_duration_ns(const Machine *machine, Value number, int64_t unit_ns, int64_t *duration_ns);

// Sets `deadline` that long after now. Returns VALUE_TRUE; VALUE_FALSE, with the deadline now, if
// the duration is not above zero; or RAISED.
Value clock_deadline(Machine *machine, Value duration, int64_t unit_ns, Instant *deadline);

// The instant of a clock reading in seconds. Returns NONE or RAISED.
Value clock_instant_at(Machine *machine, Value reading, Instant *instant);

Value clock_read(Machine *machine, int64_t unit_ns);

static inline bool clock_is_future(Machine *machine, Instant instant) {
    Chooser *chooser = machine->chooser;
    return chooser ? chooser->is_future(chooser, machine, instant) : instant > machine->state.now;
}
