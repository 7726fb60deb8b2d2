// Suspending plain calls, as the top level does while it runs the loop.
//
// The interpreter makes a plain call by recursion, so the calls that lead to asyncio.run lie on the
// C stack, which no snapshot holds. Their frames are in the heap, though, and chained as coroutines
// are. Where each C function between two frames would only hand the result on, the stack can be
// dropped, and the chain resumed later like any other.
#pragma once

#include "vm/core/coroutine.h"

// Sends to the running coroutine, as coroutines_run does. After SUSPENDED the machine's running
// coroutine is the one to resume.
Value calls_run(Machine *machine, Value sent);

// What a native returns to suspend every call back to calls_run. It refuses if it cannot, and
// `doing` begins that message.
Value calls_suspend(Machine *machine, const char *doing);

extern const Type handover_type;
