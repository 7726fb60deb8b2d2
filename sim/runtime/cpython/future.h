// Futures, and tasks, which are futures too. A Waitable's `object.state` is a FutureState; its
// first callback is `waiter`, of the kind in `detail`, and the others are in `waiters`.
#pragma once

#include "runtime/cpython/loop.h"

typedef enum FutureState {
    FUTURE_PENDING,
    FUTURE_RETURNED,
    FUTURE_RAISED,
    FUTURE_CANCELLED, // `result` is the Cancel, None, or the CancelledError that ended a task
} FutureState;

enum {
    TASK_MUST_CANCEL = TASK_CANCEL_ARMED,
    TASK_SLEEPING = 2,      // it stands in for its sleep's future, which is pending
    TASK_CANCELLING = 4,    // its cancel() is on the C stack
    TASK_ERROR_UNTAKEN = 8, // nobody has had the CancelledError that ended it
    TASK_KEEPS_MESSAGE = 16,
    TASK_IN_GROUP = 32,
    TASK_NAMED = 64,
    TASK_AWAITED_ITSELF = 128, // which leaves it marked as yielded, so that no await of it can wait
};

// A count of cancels above this is only known to be large.
enum {
    UNCOUNTED_CANCELS = 1 << 30
};

typedef struct CPythonTask {
    Task task;
    Ref armed; // the Cancel behind TASK_MUST_CANCEL
    uint32_t cancelling;
} CPythonTask;

#define FUTURE_LAYOUT(type, more_refs)                                                             \
    {                                                                                              \
        .size = sizeof(type), .refs = WAITABLE_REFS | (more_refs),                                 \
        .values = FIELD(Waitable, result), .trace = FIELD(Waitable, timer)                         \
    }

// The members of a Type that make it a future.
extern const Method future_methods[];
#define FUTURE_TYPE(class_name)                                                                    \
    .name = (class_name), .methods = future_methods, .await = future_await_value,                  \
    .unmodelled = "get_loop"

static inline bool is_future(Value value) {
    return has_type(value, TYPE_TASK) || has_type(value, TYPE_ASYNCIO_FUTURE) ||
           has_type(value, TYPE_ASYNCIO_GATHERING) || has_type(value, TYPE_ASYNCIO_SHIELD);
}

static inline bool future_is_done(const Waitable *future) {
    return future->object.state != FUTURE_PENDING;
}

static inline bool future_is_cancelled(const Waitable *future) {
    return future->object.state == FUTURE_CANCELLED;
}

static inline Waitable *future_new(Machine *machine) {
    return heap_new(machine, TYPE_ASYNCIO_FUTURE, sizeof(Waitable));
}

void future_add_callback(Machine *machine, Waitable *future, CallbackKind kind, const void *target);
void future_remove_callback(Machine *machine, Waitable *future, CallbackKind kind,
                            const void *target);

// Ends a pending future, and makes its callbacks ready.
void future_settle(Machine *machine, Waitable *future, FutureState state, Value result);

// Sets a result unless it is done, and says whether it did.
static inline bool future_release(Machine *machine, Waitable *future, Value result) {
    if (future_is_done(future))
        return false;
    future_settle(machine, future, FUTURE_RETURNED, result);
    return true;
}

// Of any kind of future. Returns VALUE_TRUE, VALUE_FALSE or RAISED.
Value future_cancel(Machine *machine, Waitable *future, Cancel *cancel);
// A CancelledError for those who ask for its result.
Value future_cancelled_error(Machine *machine, Waitable *future);
// The result or exception of a future that is done and not cancelled, which has now been looked at.
Value future_take(Machine *machine, Waitable *future);
// Its result, or RAISED.
Value future_result(Machine *machine, Waitable *future);
Value future_await(Machine *machine, Waitable *future);
Value future_await_value(Machine *machine, Value future);
// asyncio.ensure_future; NULL if it raised.
Waitable *future_from(Machine *machine, Value awaitable);
// The running task leaves this future, and the tasks behind it, because of the exception `why`.
void future_leave_behind(Machine *machine, Waitable *future, Value why);

// `name` and `eager` may be UNBOUND.
Value task_create(Machine *machine, Value coroutine, Value name, Value eager);
Waitable *task_create_internal(Machine *machine, Coroutine *coroutine);
void task_note_name(Machine *machine, CPythonTask *task);
Value task_take_turn(Machine *machine, CallbackKind kind, CPythonTask *task, void *argument);
Value task_cancel(Machine *machine, CPythonTask *task, Cancel *cancel);
uint32_t task_uncancel(Machine *machine, CPythonTask *task);
Value task_sleep(Machine *machine, Value duration, int64_t unit_ns);
Value task_give_way(Machine *machine);
// Settles the future that a sleeping task stands in for: cancelled, if `cancel` is given.
bool task_end_sleep(Machine *machine, Task *task, const Cancel *cancel);
// The unfinished tasks, in order of creation, as a TYPE_VALUES.
Ref tasks_unfinished(Machine *machine);

// The methods that tasks share with futures.
Native future_method_cancel, future_method_done, future_method_cancelled, future_method_result;
Native future_method_exception, future_method_add_done_callback, future_method_remove_done_callback;

#define SHARED_FUTURE_METHODS                                                                      \
    {"cancel", future_method_cancel, "msg=", ON_CPYTHON},                                          \
        {"done", future_method_done, "", ON_CPYTHON},                                              \
        {"cancelled", future_method_cancelled, "", ON_CPYTHON},                                    \
        {"result", future_method_result, "", ON_CPYTHON},                                          \
        {"exception", future_method_exception, "", ON_CPYTHON},                                    \
        {"add_done_callback", future_method_add_done_callback, "fn", ON_CPYTHON}, {                \
        "remove_done_callback", future_method_remove_done_callback, "fn", ON_CPYTHON               \
    }

// Makes a future of each member of a list that stands for a set, in place. Returns NONE or RAISED.
Value members_to_futures(Machine *machine, Value members);

void shield_note_cancel(Machine *machine, const Waitable *shield, Cancel *cancel);

// In gather.c. asyncio's own gathers do not count as looking at their children's errors.
Waitable *gather_quietly(Machine *machine, Ref awaitables);
Value gather_cancel(Machine *machine, Waitable *future, Cancel *cancel);
// Whether the way in which this child has ended leaves the gather waiting for the others.
bool gather_only_counts(const Waitable *future, const Waitable *child);
bool gather_is_cancelling(const Waitable *future);
const Ref *gather_children(const Waitable *future, uint32_t *count);

// For a deadlock's report: the futures that each of these waits for.
const Ref *shield_inner(const Waitable *shield);
Ref group_exit_tasks(const Machine *machine, const Coroutine *exit);          // TYPE_REFS
Ref wait_futures(const Machine *machine, const Coroutine *wait);              // TYPE_VALUES
const Waitable *wait_for_work(const Machine *machine, const Coroutine *call); // or NULL
void asyncio_describe_wait(Machine *machine, const Task *task, GString *out);
