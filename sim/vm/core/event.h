// What happened, as small structs that observers get at once, while the objects named are alive.
#pragma once

#include "vm/core/type.h"

// Counts a run's events from 1. 0 is none.
typedef uint32_t Seq;

// Nanoseconds since the run began; under a Chooser, whatever it makes them. Only clock.h and the
// chooser may compare or add them.
typedef int64_t Instant;

typedef struct Task Task;

// Why a block was entered or left, or how a task or an io ended.
typedef enum Ending {
    ENDING_NORMAL,
    ENDING_RETURN,
    ENDING_BREAK,
    ENDING_CONTINUE,
    ENDING_EXCEPTION,
} Ending;

typedef enum Delivery {
    DELIVERY_AT_AWAIT,     // it came out of an await in the user's code
    DELIVERY_BEFORE_START, // the task's coroutine never ran
    DELIVERY_IN_ASYNCIO,   // it ended the task, or became a TimeoutError, unseen by user code
} Delivery;

// Kind                 reason        subject              cause
// log, opened, ...     -             the text, a string   -
// task_created         -             -                    the actor's task_created
// task_finished        Ending        result or exception  the exception's last event
// cancel_requested     CancelOrigin  the Cancel           the deadline, failure or cancel behind it
// cancel_delivered     Delivery      the exception        its cancel_requested
// cancel_absorbed      -             the Cancel           its cancel_requested
// raised, caught       -             the exception        the exception's last event
// finally_entered      Ending        exception or none    the exception's last event
// finally_exited       Ending        exception or none    its finally_entered
// timeout_started      -             the duration         -
// timeout_fired        -             -                    its timeout_started
// timeout_translated   -             the TimeoutError     its timeout_fired
// timeout_exited       Ending        exception or none    its timeout_fired, else timeout_started
// io_finished          Ending        the label            its io_started
// cancel_ignored       CancelOrigin  the Cancel           as cancel_requested
// hazard               HazardId      the message          the event at which it was found
// program_ended        Outcome       exception or none    -
typedef struct Event {
    EventKind kind;
    uint32_t reason;
    Task *task;  // whom it happened to; NULL outside any task
    Task *actor; // who did it, for task_created and cancel_requested; NULL for asyncio or outside
    SiteId site;
    Seq cause;
    Value subject;
    Value other;   // a second object, for some notes
    bool internal; // the runtime's own plumbing: no pattern or hazard may take it for the user's
    bool teardown; // a hazard that only the end of asyncio.run brought about
    bool is_risk;  // a hazard that did no harm in this run
    Seq seq;       // filled in by event_emit; 0 for a note
} Event;

typedef uint64_t EventSet;

static inline EventSet event_bit(EventKind kind) {
    return (EventSet)1 << kind;
}

// Embed it as the first member of whatever watches a run.
typedef struct Observer Observer;

// May allocate in the machine's heap. The time is the machine's.
typedef void Notice(Observer *self, Machine *machine, const Event *event);

struct Observer {
    EventSet kinds; // once it watches, this may only shrink
    Notice *notice;
};

// Text for the edge. Each appends to `out`.
void event_write_detail(Machine *machine, const Event *event, GString *out);
// An exception's arguments, as a log shows them. It runs none of the program.
void exception_write_message(Machine *machine, Value exception, GString *out);
// Its class, and that message if it has one.
void exception_write_briefly(Machine *machine, Value exception, GString *out);
void task_write_name(Machine *machine, const Task *task, GString *out);
// The innermost coroutine of the user's in the event's task, or 0.
FunctionId event_coroutine(Machine *machine, const Event *event);
