// asyncio.timeout, which wait_for is also made of.
#pragma once

#include "runtime/cpython/future.h"

typedef enum TimeoutState {
    TIMEOUT_CREATED,
    TIMEOUT_ENTERED,
    TIMEOUT_EXPIRING,
    TIMEOUT_EXPIRED,
    TIMEOUT_EXITED,
} TimeoutState;

// `object.state` is the TimeoutState.
typedef struct Timeout {
    Timed timed;
    Ref task;
    Ref scope;  // what the task is inside of while it runs: this, or a wait_for
    Ref cancel; // the one that it sent
    Ref soon;   // the Handle that fires it, where its deadline had passed when it was set
    Ref waiter; // a future to release in place of cancelling the task
    uint32_t cancelling;
    SiteId site;
    Seq last_event;
} Timeout;

#define TIMEOUT_REFS                                                                               \
    (FIELD(Timeout, task) | FIELD(Timeout, scope) | FIELD(Timeout, cancel) |                       \
     FIELD(Timeout, soon) | FIELD(Timeout, waiter))
#define TIMEOUT_TRACE (FIELD(Timed, timer) | FIELD(Timeout, last_event))

// Makes and enters one for a wait_for.
Timeout *timeout_begin(Machine *machine, const void *scope, SiteId site, Instant deadline);

// Leaves it with the block's outcome, a value or RAISED, and returns what comes out.
Value timeout_end(Machine *machine, Timeout *timeout, Value outcome);
