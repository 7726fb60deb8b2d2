// MicroPython's asyncio: one queue of tasks in order of time, and no futures or callbacks. Here the
// part of that queue whose time has come is a list, and the rest is the machine's timers.
#pragma once

#include "runtime/subclass.h"
#include "vm/core/time/deadline.h"
#include "vm/core/time/polling.h"
#include "vm/core/time/timers.h"
#include "vm/objects/objects.h"

// X(id, the Type)
// clang-format off
#define MICROPYTHON_TYPES(X) \
    X(LOOP, loop_type) \
    X(SLEEP, sleep_type) \
    X(LINE, line_type) \
    X(RUNNER, runner_type) \
    X(GATHER, gather_type) \
    X(EVENT, event_type) \
    X(EVENT_WAIT, event_wait_type) \
    X(LOCK, lock_type) \
    X(LOCK_ACQUIRE, lock_acquire_type) \
    X(FLAG, flag_type) \
    X(FLAG_WAIT, flag_wait_type)
// clang-format on

enum {
    BEFORE_MICROPYTHON_TYPES = FIRST_RUNTIME_TYPE - 1,
#define X(id, type) TYPE_MICRO_##id,
    MICROPYTHON_TYPES(X)
#undef X
};

#define X(id, type) extern const Type micro_##type;
MICROPYTHON_TYPES(X)
#undef X
extern const Type micro_task_type;
extern const Type micro_wait_for_type;

// A task's `state` attribute, in `object.state`.
typedef enum TaskState {
    TASK_ALONE,
    TASK_AWAITED,  // `waiter` is a Line of the tasks that await it
    TASK_GATHERED, // `waiter` is the gather
    TASK_DONE_UNSEEN,
    TASK_DONE_SEEN,
} TaskState;

// What a task's `data` attribute holds, with `waitable.result` as the object.
typedef enum Data {
    DATA_NONE,
    DATA_RESULT,    // a StopIteration
    DATA_EXCEPTION, // thrown in when the task next runs; or what ended it
    DATA_TASK,      // it awaits that task
    DATA_LINE,
    DATA_GATHER,
    DATA_POLL,
} Data;

// How the await that it is in goes on when the task is next sent None.
typedef enum Suspension {
    IN_YIELD,
    IN_SLEEP,
    IN_TASK, // `awaited` is that task
} Suspension;

typedef struct MicroTask {
    Task task;
    Ref behind; // in the line that it is in
    Ref ahead;
    int64_t ready_since_ns; // without a chooser
    uint8_t data;
    uint8_t suspension;
} MicroTask;

// Tasks, first come first served.
typedef struct WaitLine {
    Object object;
    Ref first;
    Ref last;
} WaitLine;

#define LINE_REFS (FIELD(WaitLine, first) | FIELD(WaitLine, last))

// `object.state` is 1 while it is set. A second waiter displaces the first, who is never woken.
typedef struct Flag {
    Object object;
    Ref waiter;
} Flag;

typedef struct MicroLoop {
    WaitLine ready;
    Ref main;
    Ref last_run; // asyncio's cur_task between callbacks, where a handler could run into it
    Ref polled;   // the flags that tasks wait on, by slot; see poller.c
    Ref sleep;
    Value exception_handler;
    Ref stopper; // the task that run_forever waits for, until stop() puts it on the queue
    // Every sleep is one object, and this is its deadline from when it is made until it is awaited.
    Instant sleep_deadline;
    bool sleep_is_set;
    bool poller_has_grown;
} MicroLoop;

static inline MicroLoop *micro_loop(const Machine *machine) {
    return heap_at(machine, machine->state.scheduler);
}

static inline MicroTask *micro_current(Machine *machine) {
    if (!machine->task)
        machine_refuse(machine, "an await outside any task is not modelled");
    return (MicroTask *)machine->task;
}

static inline bool micro_is_done(const MicroTask *task) {
    return task->task.waitable.object.state >= TASK_DONE_UNSEEN;
}

static inline void micro_set_data(MicroTask *task, Data data, Value object) {
    task->data = (uint8_t)data;
    task->task.waitable.object.flags = data == DATA_EXCEPTION ? TASK_CANCEL_ARMED : 0;
    task->task.waitable.result = object;
}

// `ahead` is the task that it goes behind, or 0 for the front.
void line_insert(Machine *machine, WaitLine *line, MicroTask *task, Ref ahead);
void line_remove(Machine *machine, WaitLine *line, MicroTask *task);
// The running task waits in a line. Returns SUSPENDED.
Value line_wait(Machine *machine, WaitLine *line);
// Makes the first ready and returns it, or NULL.
MicroTask *line_wake_first(Machine *machine, WaitLine *line);

// Puts a task on the run queue for now, which forgets its data.
void micro_schedule(Machine *machine, MicroTask *task);
Value micro_sleep(Machine *machine, Value duration, int64_t unit_ns);
Value micro_await_sleep(Machine *machine);
// Gives the exception of a task that nobody awaited to the handler. Returns NONE or RAISED.
Value micro_report(Machine *machine, MicroTask *task);
Value micro_run(Machine *machine, Value coroutine);
// `main` may be NULL, with an exception in flight.
Value micro_run_until_complete(Machine *machine, const MicroTask *main);
bool micro_step(Machine *machine);
bool micro_is_idle(Machine *machine);
void micro_clock_moved(Machine *machine);
void micro_break_out(Machine *machine);

// Each is NULL if it raised.
MicroTask *micro_create_task(Machine *machine, Value coroutine, Value name, bool internal);
MicroTask *micro_promote(Machine *machine, Value awaitable);
// Returns VALUE_TRUE, VALUE_FALSE or RAISED.
Value micro_cancel(Machine *machine, MicroTask *task, Cancel *cancel);
void micro_leave_wait(Machine *machine);
// A task that is awaited: its outcome, or SUSPENDED.
Value micro_poll_task(Machine *machine, MicroTask *task);
// The running task leaves a child because of the exception `why`.
void micro_leave_behind(Machine *machine, MicroTask *child, Value why);

// Returns NONE or RAISED, which comes out of the loop.
Value micro_gather_on_done(Machine *machine, void *waiter, Value outcome, bool raised);
// The children, as a TYPE_VALUES.
Ref micro_gather_children(const Machine *machine, const Coroutine *gather);

void poller_register(Machine *machine, const Flag *flag);
// The task no longer waits on its flag.
void poller_forget(Machine *machine, const MicroTask *task);
bool poller_has_set_flag(const Machine *machine);
// Makes ready the tasks whose flags are set.
void poller_wake(Machine *machine);

const Task *micro_lock_holder(const Machine *machine, const Coroutine *acquire);

Native micro_asyncio_sleep, micro_asyncio_sleep_ms, micro_asyncio_create_task,
    micro_asyncio_current_task;
Native micro_asyncio_gather;
Native micro_asyncio_event, micro_asyncio_lock, micro_asyncio_flag;
