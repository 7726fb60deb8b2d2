// The marker that a plain call of unknown code leaves, with those of its arguments that are known.
#pragma once

#include "vm/core/machine.h"

void mark_call(Machine *machine, Value label, const Value *args, uint32_t count);

// Appends "(1, b'go', ...)" for such a marker, or nothing if no argument is a number or a text.
void mark_write_arguments(Machine *machine, const Event *event, GString *out);
