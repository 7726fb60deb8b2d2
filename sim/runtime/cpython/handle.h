// A call of one of the user's functions that the loop is to make.
#pragma once

#include "runtime/cpython/loop.h"

// `object.state` is 1 once it is cancelled.
typedef struct Handle {
    Timed timed;
    Value function;  // or a Timeout whose deadline had passed when it was set
    Value arguments; // a tuple; UNBOUND for a future's callback
    Value when;
    Ref loop;
    Ref context;
} Handle;

// `context` is the argument of that name. NULL if it raised.
Handle *handle_new(Machine *machine, TypeId type, const Loop *loop, Value function, Value arguments,
                   Value context);
