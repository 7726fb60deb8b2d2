// The text of asyncio's objects.
#pragma once

#include "runtime/cpython/future.h"

// An address differs from run to run, so any is right.
#define SOME_ADDRESS "0x7f0000000000"

// The label, and then the value's repr() as far as that is known.
void describe_field(Machine *machine, const char *label, Value value, GString *out);

// A callback with its arguments, which are a tuple or UNBOUND, and where it is defined.
void describe_call(Machine *machine, Value function, Value arguments, GString *out);

// `<asyncio.locks.Lock object at 0x... [`
void describe_opening(Machine *machine, Value primitive, GString *out);

// Raises an error whose message has the value's repr() in the middle.
Value raise_about(Machine *machine, ExceptionId id, const char *before, Value value,
                  const char *after);
