// The values that stand for a number of seconds or milliseconds which varies: a drawn duration, and
// a reading of the clock. Whatever difference bounds cannot say of them is forgotten.
#pragma once

#include "search/core/walker.h"

// Ends with NULL.
extern const Type *const reading_types[];

// For a walker's Chooser.
Value reading_draw(Chooser *self, Machine *machine, Value low, Value high);
Value reading_of_clock(Chooser *self, Machine *machine, int64_t unit_ns);
bool reading_deadline_after(Chooser *self, Machine *machine, Value duration, int64_t unit_ns,
                            Instant *deadline);
Instant reading_instant(Chooser *self, Machine *machine, Value reading);

// Whether it is the time between two instants, as a total of elapsed times is at first.
bool reading_is_duration(const Machine *machine, Value value);
// Some number of the type that the span stands for.
Value reading_sample(Machine *machine, Value self);
// Between callbacks: brings the readings from beyond the horizon up to it.
void readings_age(Walker *walker);
