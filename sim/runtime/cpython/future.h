// Futures, and tasks, which are futures too. A Waitable's `object.state` is a FutureState; its
// first callback is `waiter`, of the kind in its flags, and the others are in `waiters`.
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

// In the flags of every kind of future.
enum {
    FUTURE_KIND_SHIFT = 8,
    FUTURE_KIND_BITS = 0x1f << FUTURE_KIND_SHIFT, // the CallbackKind of `waiter`
    FUTURE_SUBCLASSED = 1 << 14,
    FUTURE_UNRETRIEVED = 1 << 13, // see loop_report_unretrieved
};

// A count of cancels above this is only known to be large.
enum {
    UNCOUNTED_CANCELS = 1 << 30
};

typedef struct CPythonTask {
    Task task;
    Ref armed; // the Cancel behind TASK_MUST_CANCEL
    uint32_t cancelling;
    uint32_t number; // in its default name
    Ref extra;
} CPythonTask;

// What few tasks need.
typedef struct TaskExtra {
    Object object;
    Ref context;
    Ref instance; // of a subclass. Other futures keep theirs in `cancel`.
    Value name;   // in place of the one that the trace knows it by
    Value coroutine;
} TaskExtra;

// It is made if there is none.
TaskExtra *task_extra(Machine *machine, CPythonTask *task);

#define FUTURE_LAYOUT(type, more_refs)                                                             \
    {                                                                                              \
        .size = sizeof(type), .refs = WAITABLE_REFS | (more_refs),                                 \
        .values = FIELD(Waitable, result), .trace = FIELD(Waitable, timer)                         \
    }

// The members of a Type that make it a future.
extern const Method future_methods[];
Value future_describe(Machine *machine, Value self, GString *out);
Value future_set_attribute(Machine *machine, Value self, Symbol name, Value value);
void future_adopt(Machine *machine, Value self, Value instance);
#define FUTURE_TYPE(class_name, rows)                                                              \
    .name = (class_name), .methods = (rows), .await = future_await_value,                          \
    .iterate = future_iterate, .unmodelled = "_asyncio_awaited_by _repr_info",                     \
    .adopt = future_adopt, .describe = future_describe, .set_attribute = future_set_attribute

static inline bool is_future(Value value) {
    return has_type(value, TYPE_TASK) ||
           (type_of(value) >= TYPE_ASYNCIO_FUTURE && type_of(value) <= TYPE_ASYNCIO_SHIELD);
}

// The future as the program has it, which may be as an instance of a subclass.
static inline Value future_value(const Machine *machine, const Waitable *future) {
    if (G_LIKELY(!(future->object.flags & FUTURE_SUBCLASSED)))
        return value_of(machine, future);
    if (future->object.type != TYPE_TASK)
        return value_at(machine, future->cancel);
    const TaskExtra *extra = heap_at(machine, ((const CPythonTask *)future)->extra);
    return value_at(machine, extra->instance);
}

static inline bool holds_future(const Machine *machine, Value value) {
    return is_future(value) ||
           (!has_type(value, TYPE_FRAME) && is_future(native_of(machine, value)));
}

// The other way round. NULL unless the value holds one.
static inline Waitable *future_in(const Machine *machine, Value value) {
    if (is_future(value))
        return object_of(machine, value);
    return holds_future(machine, value) ? object_of(machine, native_of(machine, value)) : NULL;
}

static inline Loop *future_loop(const Machine *machine, const Waitable *future) {
    return heap_at(machine, future->loop);
}

static inline void future_mark_retrieved(Waitable *future) {
    future->object.flags &= (uint16_t)~FUTURE_UNRETRIEVED;
}

static inline bool future_is_done(const Waitable *future) {
    return future->object.state != FUTURE_PENDING;
}

static inline bool future_is_cancelled(const Waitable *future) {
    return future->object.state == FUTURE_CANCELLED;
}

// Of any kind, on the selected loop.
static inline void *future_of_type(Machine *machine, TypeId type, size_t size) {
    Waitable *future = heap_new(machine, type, size);
    future->loop = machine->state.scheduler;
    return future;
}

static inline Waitable *future_new(Machine *machine) {
    return future_of_type(machine, TYPE_ASYNCIO_FUTURE, sizeof(Waitable));
}

static inline uint32_t future_callback_count(const Machine *machine, const Waitable *future) {
    return vector_length(machine, future->waiters) + (future->waiter != 0);
}

Callback future_callback_at(const Machine *machine, const Waitable *future, uint32_t place);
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
// Its two halves: a subclass's cancel(), which is DECLINED if there is none, and asyncio's own.
Value future_cancel_by_override(Machine *machine, const Waitable *future, const Cancel *cancel);
Value future_cancel_natively(Machine *machine, Waitable *future, Cancel *cancel);
// A CancelledError for those who ask for its result.
Value future_cancelled_error(Machine *machine, Waitable *future);
// The result or exception of a future that is done and not cancelled, which has now been looked at.
Value future_take(Machine *machine, Waitable *future);
// Its result, or RAISED.
Value future_result(Machine *machine, Waitable *future);
Value future_await(Machine *machine, Waitable *future);
Value future_await_value(Machine *machine, Value future);
// asyncio.ensure_future, with or without a loop; NULL if it raised.
Waitable *future_from(Machine *machine, Value awaitable);
Waitable *future_on_loop(Machine *machine, Value awaitable, Loop *loop);
// asyncio.iscoroutine
bool asyncio_takes_for_coroutine(const Machine *machine, Value value);
// A coroutine that awaits it, or RAISED.
Value coroutine_for(Machine *machine, Value awaitable);
// The running task leaves this future, and the tasks behind it, because of the exception `why`.
void future_leave_behind(Machine *machine, Waitable *future, Value why);

// The keywords of create_task, which are UNBOUND where left out.
typedef struct TaskOptions {
    Value name;
    Value context;
    Value eager;
    bool is_named_late; // it takes a number, and has its name only once it has been made
    bool internal;
} TaskOptions;

#define CREATE_TASK_SIGNATURE "coro ; name= context= eager_start="

// In task_creation.c; both on the selected loop. The first is loop.create_task, and the second
// asyncio.create_task, given its arguments.
Value task_create(Machine *machine, Value coroutine, const TaskOptions *options);
Value task_create_from(Machine *machine, const Value *args);
Waitable *task_create_internal(Machine *machine, Coroutine *coroutine); // NULL if it raised
// Returns NONE or RAISED.
Value task_start_eagerly(Machine *machine, CPythonTask *task);
Native task_method_get_name, task_method_set_name;
Value task_take_turn(Machine *machine, CallbackKind kind, CPythonTask *task, void *argument);
Value task_cancel_natively(Machine *machine, CPythonTask *task, Cancel *cancel);

static inline Value task_cancel(Machine *machine, CPythonTask *task, Cancel *cancel) {
    return G_UNLIKELY(task->task.waitable.object.flags & FUTURE_SUBCLASSED)
               ? future_cancel(machine, &task->task.waitable, cancel)
               : task_cancel_natively(machine, task, cancel);
}

uint32_t task_uncancel(Machine *machine, CPythonTask *task);
Value task_sleep(Machine *machine, Value duration, int64_t unit_ns);
Value task_give_way(Machine *machine);
// In yields.c.
Value task_take_yield(Machine *machine, Value yielded);
Value future_iterate(Machine *machine, Value self);
// Settles the future that a sleeping task stands in for: cancelled, if `cancel` is given.
bool task_end_sleep(Machine *machine, Task *task, const Cancel *cancel);
// The loop's unfinished tasks, in order of creation, as a TYPE_VALUES.
Ref tasks_unfinished(Machine *machine, const Loop *loop);
// What it waits for, or None. A sleep has no future, so it gets a stand-in.
Value task_awaited_future(Machine *machine, CPythonTask *task);
Value nap_cancel(Machine *machine, Waitable *nap, Cancel *cancel);

// The methods that tasks share with futures: X(name, function, signature).
// clang-format off
#define SHARED_FUTURE_METHODS(X) \
    X("cancel", future_method_cancel, "msg=") \
    X("done", future_method_done, "") \
    X("cancelled", future_method_cancelled, "") \
    X("result", future_method_result, "") \
    X("exception", future_method_exception, "") \
    X("add_done_callback", future_method_add_done_callback, "fn ; context=") \
    X("remove_done_callback", future_method_remove_done_callback, "/ fn") \
    X("get_loop", future_method_get_loop, "") \
    X("_make_cancelled_error", future_method_make_cancelled_error, "") \
    X("_loop", future_property_loop, NULL) \
    X("_state", future_property_state, NULL) \
    X("_result", future_property_result, NULL) \
    X("_exception", future_property_exception, NULL) \
    X("_callbacks", future_property_callbacks, NULL) \
    X("_cancel_message", future_property_cancel_message, NULL) \
    X("_log_traceback", future_property_log_traceback, NULL) \
    X("_source_traceback", future_property_source_traceback, NULL) \
    X("_asyncio_future_blocking", future_property_blocking, NULL)
// clang-format on

#define X(name, function, signature) Native function;
SHARED_FUTURE_METHODS(X)
#undef X
#define FUTURE_METHOD_ROW(name, function, signature) {name, function, signature, ON_CPYTHON},

// Makes a future of each member of a list that stands for a set, in place. Returns NONE or RAISED.
Value members_to_futures(Machine *machine, Value members);
// Whether wait and as_completed would take it for one thing to await, and not for several.
bool is_single_awaitable(const Machine *machine, Value value);

void shield_note_cancel(Machine *machine, const Waitable *shield, Cancel *cancel);

// In gather.c. asyncio's own gathers do not count as looking at their children's errors.
Waitable *gather_quietly(Machine *machine, Ref awaitables);
Value gather_cancel(Machine *machine, Waitable *future, Cancel *cancel);
// Whether the way in which this child has ended leaves the gather waiting for the others.
bool gather_only_counts(const Waitable *future, const Waitable *child);
// For a search: all that a child's callback does if an earlier one is to end the gather.
void gather_count_off(Waitable *future);
bool gather_is_cancelling(const Waitable *future);
const Ref *gather_children(const Waitable *future, uint32_t *count);

// For a deadlock's report: the futures that each of these waits for.
const Ref *shield_inner(const Waitable *shield);
Ref group_exit_tasks(const Machine *machine, const Coroutine *exit);          // TYPE_REFS
Ref wait_futures(const Machine *machine, const Coroutine *wait);              // TYPE_VALUES
const Waitable *wait_for_work(const Machine *machine, const Coroutine *call); // or NULL
void asyncio_describe_wait(Machine *machine, const Task *task, GString *out);
