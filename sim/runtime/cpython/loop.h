// CPython's event loop: a queue of callbacks, run in iterations, and timers that join it.
#pragma once

#include "runtime/cpython/behaviours.h"
#include "runtime/cpython/uses.h"
#include "runtime/subclass.h"
#include "vm/core/time/deadline.h"
#include "vm/core/time/polling.h"
#include "vm/core/time/timers.h"
#include "vm/objects/objects.h"

// X(id, the Type)
// clang-format off
#define CPYTHON_TYPES(X) \
    X(LOOP, loop_type) \
    X(CALLBACKS, callbacks_type) \
    X(HANDLE, handle_type) \
    X(TIMER_HANDLE, timer_handle_type) \
    X(RUNNER, runner_type) \
    X(SHUTDOWN, shutdown_type) \
    X(FUTURE_ITERATOR, future_iterator_type) \
    X(TASK_EXTRA, task_extra_type) \
    X(CONTEXT_VAR, context_var_type) \
    X(CONTEXT_TOKEN, context_token_type) \
    X(FUTURE, future_type) /* the first kind of future */ \
    X(TURN, turn_type) \
    X(NAP, nap_type) \
    X(GATHERING, gathering_type) \
    X(SHIELD, shield_type) /* the last */ \
    X(SLEEP, sleep_type) \
    X(TIMEOUT, timeout_type) \
    X(DEADLINE, deadline_type) \
    X(WAIT, wait_type) \
    X(COMPLETIONS, completions_type) \
    X(NEXT_COMPLETION, next_completion_type) \
    X(GROUP, group_type) \
    X(GROUP_EXIT, group_exit_type) \
    X(EVENT, event_type) \
    X(EVENT_WAIT, event_wait_type) \
    X(LOCK, lock_type) \
    X(LOCK_ACQUIRE, lock_acquire_type) \
    X(ENTERING, entering_type) \
    X(SEMAPHORE, semaphore_type) \
    X(BOUNDED_SEMAPHORE, bounded_semaphore_type) \
    X(SEMAPHORE_ACQUIRE, semaphore_acquire_type) \
    X(CONDITION, condition_type) \
    X(CONDITION_WAIT, condition_wait_type) \
    X(CONDITION_WAIT_FOR, condition_wait_for_type) \
    X(BARRIER, barrier_type) \
    X(BARRIER_WAIT, barrier_wait_type) \
    X(BARRIER_BREAK, barrier_break_type) \
    X(QUEUE, queue_type) \
    X(LIFO_QUEUE, lifo_queue_type) \
    X(PRIORITY_QUEUE, priority_queue_type) \
    X(QUEUE_GET, queue_get_type) \
    X(QUEUE_PUT, queue_put_type) \
    X(QUEUE_JOIN, queue_join_type)
// clang-format on

enum {
    BEFORE_CPYTHON_TYPES = FIRST_RUNTIME_TYPE - 1,
#define X(id, type) TYPE_ASYNCIO_##id,
    CPYTHON_TYPES(X)
#undef X
};

enum {
    TYPE_ASYNCIO_CONTEXT = FIRST_RUNTIME_CONTAINER_TYPE,
    TYPE_ASYNCIO_WAITERS,
};

#define X(id, type) extern const Type asyncio_##type;
CPYTHON_TYPES(X)
#undef X
extern const Type asyncio_task_type;
extern const Type asyncio_wait_for_type;

// What a callback does with its target, and with its argument: mostly the future that is done.
// Only a KeyboardInterrupt or SystemExit that it raises goes any further.
typedef Value CallbackFunction(Machine *machine, void *target, void *argument);

// X(id, function)
// clang-format off
#define CALLBACKS(X) \
    X(TIMER, loop_on_timer) \
    X(USER, handle_on_done) \
    X(SPAWN, loop_on_spawn) \
    X(STOP, runner_on_done) \
    X(NOTHING, loop_on_nothing) \
    X(RELEASE, future_on_release) \
    X(GATHERED, gather_on_child_done) \
    X(SHIELDED, shield_on_inner_done) \
    X(UNSHIELD, shield_on_outer_done) \
    X(LATE_ERROR, shield_on_late_error) \
    X(WAITED, wait_on_child_done) \
    X(COMPLETED, completions_on_child_done) \
    X(GROUPED, group_on_child_done)
// clang-format on

typedef enum CallbackKind {
    // A task's turn. Its argument is an exception to throw in, a future, or a Cancel.
    CALLBACK_STEP,
    CALLBACK_WAKE,
    CALLBACK_WAKE_SLEEPER,
#define X(id, function) CALLBACK_##id,
    CALLBACKS(X)
#undef X
} CallbackKind;

#define X(id, function) CallbackFunction function;
CALLBACKS(X)
#undef X

#define CALLBACK(name)                                                                             \
    Value name(G_GNUC_UNUSED Machine *machine, G_GNUC_UNUSED void *target,                         \
               G_GNUC_UNUSED void *argument)

typedef struct Callback {
    CallbackKind kind;
    Ref target;
    Ref argument;
} Callback;

// What asyncio.run is waiting for.
typedef enum Phase {
    PHASE_CLOSED,
    PHASE_OPEN,    // the program has made the loop itself
    PHASE_BY_HAND, // and is running it
    PHASE_MAIN,
    PHASE_CANCELLING,
    PHASE_GENERATORS,
    PHASE_EXECUTOR,
} Phase;

// What asyncio keeps for all loops together. The selected loop carries it.
typedef struct Shared {
    Ref current;     // the loop that get_event_loop() gives
    Ref context;     // of the top level or the running callback; 0 is an empty one
    Ref unretrieved; // TYPE_VALUES: the futures whose exceptions nobody has asked for
    Ref extensions;  // a dict of the methods that are written in Python
    Ref blocking;    // the future whose iterator has just given it
    uint32_t tasks_numbered;
    bool current_was_set;
} Shared;

// `object.state` is the Phase. One loop at a time is selected: it is the machine's scheduler, and
// the machine's timers are its own. A loop that runs is selected, but for the moments in which
// something is scheduled on another.
typedef struct Loop {
    Object object;
    Ref ready;
    uint32_t left_in_iteration;
    Ref awaited;   // the future whose end stops the loop
    Value outcome; // of the main task
    Value task_factory;
    Value exception_handler;
    Value slow_callback_duration;
    Ref ring;   // within a cancel(): the first task that it came to twice
    Ref timers; // these two while it is not selected
    Ref wheel;
    Shared shared;
    bool closes_after_main; // asyncio.run made it
    bool was_made_current;  // by asyncio.run or a Runner, which undoes that
    bool main_raised;
    bool stopping;
    bool interrupted;
    bool debug;
} Loop;

// In the flags of a timer's owner: the timer's callback is ready, and has not been cancelled.
enum {
    TIMER_DUE = 1 << 15
};

static inline Loop *loop_of(const Machine *machine) {
    return heap_at(machine, machine->state.scheduler);
}

static inline void loop_push(Machine *machine, Loop *loop, CallbackKind kind, const void *target,
                             const void *argument) {
    *(Callback *)vector_push(machine, &loop->ready, TYPE_ASYNCIO_CALLBACKS, sizeof(Callback)) =
        (Callback){kind, ref_of(machine, target), ref_or_zero(machine, argument)};
}

static inline void loop_call_soon(Machine *machine, CallbackKind kind, const void *target,
                                  const void *argument) {
    loop_push(machine, loop_of(machine), kind, target, argument);
}

static inline void loop_make_due(Machine *machine, void *owner) {
    ((Object *)owner)->flags |= TIMER_DUE;
    loop_call_soon(machine, CALLBACK_TIMER, owner, NULL);
}

static inline void loop_cancel_timer(Machine *machine, void *owner) {
    timer_stop(machine, owner);
    ((Object *)owner)->flags &= (uint16_t)~TIMER_DUE;
}

// As loop.call_later, for any duration. Returns NONE or RAISED.
Value loop_call_later(Machine *machine, void *owner, Value seconds);

static inline bool loop_is_running(const Machine *machine) {
    return loop_of(machine)->object.state > PHASE_OPEN;
}

// NONE, or RAISED unless it is.
Value loop_require_running(Machine *machine);
void refuse_loop_in_thread(Machine *machine);
Value loop_require_open(Machine *machine, const Loop *loop);

// In loops.c. Those that give a loop give NULL if they raised.
Loop *loop_new(Machine *machine);
// The value of a `loop=`: if that is absent or unknown, what get_event_loop() gives.
Loop *loop_given(Machine *machine, Value given);
// Returns the loop that was selected, for loop_resume.
Loop *loop_select(Machine *machine, Loop *loop);
// Selects that loop again if it is running.
void loop_resume(Machine *machine, Loop *outer);
// The function that cancelsim.extend_loop gave under that name, or UNBOUND.
Value loop_extension(Machine *machine, const char *name);

// In exception_handler.c. `thing` is the future, task or handle, and goes by the name `role`.
// Returns NONE, or RAISED with what ends the loop.
Value loop_report(Machine *machine, Loop *loop, Value message, Value exception, const char *role,
                  Value thing);
// Reports the failed futures that the program has let go of without asking for their exceptions.
void loop_report_unretrieved(Machine *machine);
Native loop_call_exception_handler, loop_set_exception_handler;

// A TypeError if an argument is given that only those versions take; else NONE.
Value keyword_since(Machine *machine, Value argument, RuntimeSet versions, const char *name);

// self.name(...), where the program's text may lack the name.
Value call_by_name(Machine *machine, Value self, const char *name, const Value *args,
                   uint32_t count);

static inline Value value_or_none(const Machine *machine, Ref ref) {
    return ref ? value_at(machine, ref) : NONE;
}

static inline bool ends_the_loop(const Machine *machine, Value exception) {
    return exception_is_a(machine, exception, CLASS_KEYBOARD_INTERRUPT) ||
           exception_is_a(machine, exception, CLASS_SYSTEM_EXIT);
}

// As timeouts and task groups tell a cancel.
static inline bool counts_as_cancel(const Machine *machine, Value exception) {
    return is_cancellation(machine, exception) &&
           (behaves(machine, SUBCLASSES_COUNT_AS_CANCELS) ||
            has_type(((const Exception *)object_of(machine, exception))->class,
                     TYPE_EXCEPTION_CLASS));
}

bool loop_step(Machine *machine);
bool loop_is_idle(Machine *machine);
void loop_begin_iteration(Machine *machine);

// asyncio.run, in runner.c.
Value runner_run(Machine *machine, Value coroutine);
void runner_on_stop(Machine *machine);
void runner_break_out(Machine *machine);
Value runner_interrupt(Machine *machine, Seq cause);

// What each kind of timer does when it fires.
Value handle_fire(Machine *machine, void *owner);
Value timeout_fire(Machine *machine, void *owner);
Value completions_time_out(Machine *machine, void *owner);

// The builtins, by the file that has them.
Native asyncio_get_running_loop, asyncio_running_loop_or_none, asyncio_get_event_loop,
    asyncio_new_event_loop, asyncio_set_event_loop, asyncio_extend_loop;
Native asyncio_run, asyncio_runner, runner_run_until_complete, runner_run_forever, runner_close,
    runner_shutdown_generators, runner_shutdown_executor;
Native asyncio_handle, asyncio_timer_handle;
Native asyncio_future, asyncio_ensure_future, asyncio_is_future;
Native asyncio_task, asyncio_create_task, asyncio_eager_task_factory, loop_create_task;
Native asyncio_as_coroutine, asyncio_current_task, asyncio_all_tasks;
Native contextvars_variable, contextvars_context, contextvars_token, contextvars_copy_context;
Native asyncio_sleep, asyncio_sleep_ms;
Native asyncio_timeout, asyncio_timeout_at;
Native asyncio_gather, asyncio_shield, asyncio_wait, asyncio_as_completed, asyncio_task_group;
Native asyncio_event, asyncio_lock, asyncio_semaphore, asyncio_bounded_semaphore;
Native asyncio_condition, asyncio_barrier, asyncio_queue, asyncio_lifo_queue,
    asyncio_priority_queue;
