// What the tasks of every runtime have in common, and the record of one cancel().
#pragma once

#include "vm/core/coroutine.h"

// Something that can be waited for. The runtime gives each field its meaning.
typedef struct Waitable {
    Object object;
    uint32_t timer; // see timers.h
    Value result;
    Ref waiter;
    Ref waiters;
    Ref cancel;
    Ref loop;
} Waitable;

// The runtime keeps this in a task's `object.flags`: a pending cancel is to be thrown in at a later
// await.
enum {
    TASK_CANCEL_ARMED = 1
};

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
    uint32_t ordinal;    // from 1, among the tasks of that name
    uint32_t serial;     // from 1, among all tasks
    Seq milestone;       // its task_created, and then its task_finished
    SiteId site;         // where it was made
    uint32_t resumed_at; // the low half of State.callbacks when it last ran
    bool internal;       // the runtime's own helper
    bool finished;
    bool started : 1;
    bool is_inside_creator : 1; // it is starting eagerly
    bool is_entry : 1;          // the top level runs the loop for it
    bool unwanted : 1;          // it is implicit, and the shield that stood for it was cancelled
    bool implicit : 1;          // gather or wait_for made it, so the program has no handle to it
    bool cancel_pending : 1;    // `waitable.cancel`, its latest cancel, has not come out yet
    bool ever_cancelled : 1;    // by anything but its own timeouts and groups
    bool tell_awaits : 1;       // the hazard check wants EVENT_AWAITED_AGAIN
    uint32_t twin;              // the search's own
};

#define WAITABLE_REFS                                                                              \
    (FIELD(Waitable, waiter) | FIELD(Waitable, waiters) | FIELD(Waitable, cancel) |                \
     FIELD(Waitable, loop))
#define TASK_REFS                                                                                  \
    (WAITABLE_REFS | FIELD(Task, innermost) | FIELD(Task, awaited) | FIELD(Task, previous) |       \
     FIELD(Task, next) | FIELD(Task, creator) | FIELD(Task, watch))
#define TASK_TRACE                                                                                 \
    (FIELD(Waitable, timer) | FIELD(Task, ordinal) | FIELD(Task, serial) |                         \
     FIELD(Task, milestone) | FIELD(Task, resumed_at) | FIELD(Task, twin))

// X(id, how a trace says it)
#define CANCEL_ORIGINS(X)                                                                          \
    X(CALL, "cancel()")                                                                            \
    X(OUTSIDE, "from outside")                                                                     \
    X(INTERRUPT, "Ctrl-C")                                                                         \
    X(TEARDOWN, "asyncio.run is ending")                                                           \
    X(TIMEOUT, "timeout")                                                                          \
    X(GROUP, "task group")                                                                         \
    X(HANDED_DOWN, "handed down")                                                                  \
    X(SIGNAL, "wait_for's signal")

typedef enum CancelOrigin {
#define X(id, text) ORIGIN_##id,
    CANCEL_ORIGINS(X)
#undef X
} CancelOrigin;

enum {
    CANCEL_REFUSED = 1,    // a task that it was handed down to did not end cancelled
    CANCEL_SHIELDED = 2,   // it met a shield, so the work went on
    CANCEL_TAKEN_BACK = 4, // by uncancel()
    CANCEL_SELF_MADE = 8,  // its target asked for it, or a callback or a child of its target did
    CANCEL_FINAL = 16,     // its timeout gives a TimeoutError whatever the work makes of it
    CANCEL_OUTWAITED = 32, // the hazard check has seen its task wait after catching it
    CANCEL_REPORTED = 64,  // the hazard check has said that its timeout was defeated
    CANCEL_REPEATED = 128, // its scope has cancelled this task before, and will at every await
};

// `object.state` is the CancelOrigin.
typedef struct Cancel {
    Object object;
    Ref target;    // the task or future that it was aimed at
    Ref requester; // the task that asked, or that owns the timeout or group
    Ref parent;    // the Cancel that was handed down as this one
    Ref scope;     // the timeout or group that asked
    Ref message;   // a tuple: the arguments of its CancelledError
    SiteId site;
    SiteId landed_at; // the await that it came out of, or 0
    Seq requested;
} Cancel;

// An unfinished task by the name that a trace gives it, or NULL.
Task *task_find(Machine *machine, const char *name);

// The name that the run's next task of this coroutine takes; `name` is a string or absent.
uint32_t task_name_for(Machine *machine, const Coroutine *coroutine, Value name);

// The step of the user's at which it waits, else where it was made.
SiteId task_site(const Machine *machine, const Task *task);

// Makes a zeroed object that begins with a Task into an unfinished task.
void task_begin(Machine *machine, Task *task, Coroutine *coroutine, uint32_t name);

// Sends NONE, a value or RAISED to the task, which is the machine's until the caller says otherwise
// and may have moved by the return. Gives SUSPENDED, the result or RAISED.
Value task_resume(Machine *machine, Task *task, Value sent);

// `outcome` is the result, or the exception if `raised`.
void task_finish(Machine *machine, Task *task, Value outcome, bool raised);

// Tells the hazard check, if it cares about this task, what the running one does with it.
static inline void task_note(Machine *machine, EventKind kind, Task *task) {
    if (task->watch)
        event_emit(machine, (Event){.kind = kind, .task = task, .actor = machine->task});
}

// A caller that a cancel or timeout took away leaves a task that it was waiting for. `outcome` is
// the child's result or exception, or UNBOUND if it has none yet.
void task_leave_behind(Machine *machine, Task *child, Value outcome, bool raised, Value why);

// The top level begins to run the loop for this task or, given NULL, for all that there are.
void tasks_mark_entry(Machine *machine, const Task *entry);
