// A call of one of the user's functions that the loop is to make.
#pragma once

#include "runtime/cpython/loop.h"

// `object.state` is 1 once it is cancelled.
typedef struct Handle {
    Timed timed;
    Value function; // or a Timeout whose deadline had passed when it was set
    Value arguments;
} Handle;

Handle *handle_new(Machine *machine, Value function, const Value *arguments, uint32_t count);
