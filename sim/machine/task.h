// What the tasks of every runtime have in common, and the record of one cancel().
#pragma once

#include "machine/coroutine.h"

// Something that can be waited for. The runtime gives each field its meaning.
typedef struct Waitable {
    Object object;
    uint32_t timer; // see timers.h
    Value result;
    Ref waiter;
    Ref waiters;
    Ref cancel;
    uint32_t detail;
} Waitable;

struct Task {
    Waitable waitable;
    Ref innermost; // the coroutine that resumes next; 0 once finished
    Ref awaited;   // the runtime's: what the task waits for
    Ref previous;  // among the unfinished
    Ref next;
    Ref creator; // until this task finishes
    Ref watch;   // the hazard check's own
    // A Symbol, or past those one of the names that the run made.
    uint32_t name;
    uint32_t ordinal; // from 1, among the tasks of that name
    uint32_t serial;  // from 1, among all tasks
    Seq created;
    SiteId site;   // where it was made
    bool internal; // the runtime's own helper
    bool finished;
    uint16_t spare;
};

#define WAITABLE_REFS (FIELD(Waitable, waiter) | FIELD(Waitable, waiters) | FIELD(Waitable, cancel))
#define TASK_REFS                                                                                  \
    (WAITABLE_REFS | FIELD(Task, innermost) | FIELD(Task, awaited) | FIELD(Task, previous) |       \
     FIELD(Task, next) | FIELD(Task, creator) | FIELD(Task, watch))
#define TASK_TRACE                                                                                 \
    (FIELD(Waitable, timer) | FIELD(Task, ordinal) | FIELD(Task, serial) | FIELD(Task, created))

// X(id, how a trace says it)
#define CANCEL_ORIGINS(X)                                                                          \
    X(CALL, "cancel()")                                                                            \
    X(OUTSIDE, "from outside")                                                                     \
    X(INTERRUPT, "Ctrl-C")                                                                         \
    X(TEARDOWN, "asyncio.run is ending")                                                           \
    X(TIMEOUT, "timeout")                                                                          \
    X(GROUP, "task group")                                                                         \
    X(HANDED_DOWN, "its waiter was cancelled")                                                     \
    X(SIGNAL, "wait_for's signal")

typedef enum CancelOrigin {
#define X(id, text) ORIGIN_##id,
    CANCEL_ORIGINS(X)
#undef X
} CancelOrigin;

// `object.state` is the CancelOrigin.
typedef struct Cancel {
    Object object;
    Ref target;    // the task or future that it was aimed at
    Ref requester; // the task that asked, or that owns the timeout or group
    Ref parent;    // the Cancel that was handed down as this one
    Ref scope;     // the timeout or group that asked
    Ref message;   // a tuple: the arguments of its CancelledError
    SiteId site;
    Seq requested;
} Cancel;

// An unfinished task by the name that a trace gives it, or NULL.
Task *task_find(Machine *machine, const char *name);
