#include "runtime/cpython/future.h"

const Type asyncio_callbacks_type = VECTOR_TYPE(
    TYPE_ASYNCIO_CALLBACKS, Callback, .refs = FIELD(Callback, target) | FIELD(Callback, argument));

CALLBACK(loop_on_nothing) {
    return NONE;
}

CALLBACK(loop_on_spawn) {
    return task_create(machine, value_of(machine, target), &(TaskOptions){0});
}

HOT CALLBACK(loop_on_timer) {
    Object *owner = target;
    owner->flags &= (uint16_t)~TIMER_DUE;
    switch (owner->type) {
    case TYPE_TASK:
        task_end_sleep(machine, target, NULL);
        return NONE;
    case TYPE_ASYNCIO_TIMEOUT:
    case TYPE_ASYNCIO_DEADLINE:
        return timeout_fire(machine, owner);
    case TYPE_ASYNCIO_HANDLE:
    case TYPE_ASYNCIO_TIMER_HANDLE:
        return handle_fire(machine, owner);
    case TYPE_ASYNCIO_COMPLETIONS:
        return completions_time_out(machine, owner);
    default:
        return future_on_release(machine, owner, NULL);
    }
}

Value loop_call_later(Machine *machine, void *owner, Value seconds) {
    Instant deadline = 0;
    double amount = 0;
    if (clock_deadline(machine, seconds, SECOND_NS, &deadline) == RAISED)
        return RAISED;
    // A deadline in the past goes before those that are only now due.
    if (number_of(machine, seconds, &amount) && amount < 0)
        deadline = clock_before_now(machine, seconds);
    timer_start(machine, owner, deadline);
    return NONE;
}

static inline Callback *ready_callbacks(const Machine *machine, const Loop *loop) {
    Vector *ready = heap_at(machine, loop->ready);
    return (Callback *)(ready + 1) + ready->extent.first;
}

// An iteration that only ends sleeps runs none of the program, and leaves their tasks' wake-ups in
// the same order. Unless a chooser may act between them, it is done in one go.
static void end_sleeps(Machine *machine, Loop *loop) {
    Callback *ready = ready_callbacks(machine, loop);
    for (uint32_t i = 0; i < loop->left_in_iteration; i++) {
        ((Object *)heap_at(machine, ready[i].target))->flags &=
            (uint16_t) ~(TIMER_DUE | TASK_SLEEPING);
        ready[i].kind = CALLBACK_WAKE_SLEEPER;
        machine_count_callback(machine);
    }
}

static inline void begin_iteration(Machine *machine, Loop *loop) {
    if (machine->chooser && machine->chooser->note_iteration)
        machine->chooser->note_iteration(machine->chooser, machine);
    Instant deadline = 0;
    uint32_t count = vector_length(machine, loop->ready);
    uint32_t sleeps = 0;
    for (uint32_t taken = 0;; taken++, count++) {
        Timed *owner = timers_take_due(machine, true, count, taken, &deadline);
        if (!owner)
            break;
        sleeps += owner->object.type == TYPE_TASK;
        loop_make_due(machine, owner);
    }
    loop->left_in_iteration = count;
    if (!count)
        polling_end(machine);
    if (count && sleeps == count && !machine->chooser)
        end_sleeps(machine, loop);
}

RARE void loop_begin_iteration(Machine *machine) {
    begin_iteration(machine, loop_of(machine));
}

// With very many tasks, each is far from the last in memory.
static inline void prefetch_ahead(const Machine *machine, const Loop *loop) {
    enum {
        DISTANCE = 8,
        MORE_THAN_FIT_THE_CACHE = 1000,
    };
    if (loop->left_in_iteration <= MORE_THAN_FIT_THE_CACHE)
        return;
    const Callback *ready = ready_callbacks(machine, loop);
    __builtin_prefetch(heap_at(machine, ready[DISTANCE].target));
    __builtin_prefetch((char *)heap_at(machine, ready[DISTANCE].target) + sizeof(Task));
    if (ready[DISTANCE / 2].kind <= CALLBACK_WAKE_SLEEPER)
        __builtin_prefetch(heap_at(
            machine, ((const Task *)heap_at(machine, ready[DISTANCE / 2].target))->innermost));
}

static inline Callback take_callback(Machine *machine, Loop *loop) {
    Callback callback = *ready_callbacks(machine, loop);
    vector_drop_first(machine, loop->ready);
    loop->left_in_iteration--;
    return callback;
}

static inline bool is_cancelled_timer(const Machine *machine, const Callback *callback) {
    return callback->kind == CALLBACK_TIMER &&
           !(((const Object *)heap_at(machine, callback->target))->flags & TIMER_DUE);
}

// Goes on until an iteration has a callback left, and returns the loop; or NULL if none comes.
static Loop *reach_iteration(Machine *machine) {
    while (loop_is_running(machine) && loop_of(machine)->stopping) {
        runner_on_stop(machine);
        // The top level may have run a loop that it had stopped, which has begun its one round.
        if (loop_of(machine)->left_in_iteration)
            return loop_of(machine);
    }
    if (!loop_is_running(machine))
        return NULL;
    Loop *loop = loop_of(machine);
    begin_iteration(machine, loop);
    return loop->left_in_iteration ? loop : NULL;
}

// The same until one that will run is next.
__attribute__((always_inline)) static inline Loop *reach_callback(Machine *machine) {
    for (;;) {
        Loop *loop = loop_of(machine);
        loop = loop->left_in_iteration ? loop : reach_iteration(machine);
        if (!loop || !is_cancelled_timer(machine, ready_callbacks(machine, loop)))
            return loop;
        take_callback(machine, loop);
    }
}

bool loop_is_idle(Machine *machine) {
    return !reach_callback(machine) && machine->state.outcome == OUTCOME_PENDING;
}

HOT bool loop_step(Machine *machine) {
    static CallbackFunction *const functions[] = {
#define X(id, function) [CALLBACK_##id] = (function),
        CALLBACKS(X)
#undef X
    };
    Loop *loop = reach_callback(machine);
    if (!loop)
        return false;
    prefetch_ahead(machine, loop);
    Callback callback = take_callback(machine, loop);
    machine_count_callback(machine);
    void *target = heap_at(machine, callback.target);
    void *argument = heap_at_or_null(machine, callback.argument);
    Value outcome = callback.kind <= CALLBACK_WAKE_SLEEPER
                        ? task_take_turn(machine, callback.kind, target, argument)
                        : functions[callback.kind](machine, target, argument);
    if (G_UNLIKELY(outcome == RAISED) && ends_the_loop(machine, machine->exception))
        runner_break_out(machine);
    return true;
}
