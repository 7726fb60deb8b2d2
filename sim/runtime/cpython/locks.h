// What the locks, conditions, barriers and queues share: each keeps a line of futures.
#pragma once

#include "runtime/cpython/future.h"

// A call of one of their coroutine methods.
typedef struct Waiting {
    Coroutine coroutine;
    Ref owner;
    Ref future;
    Value held;
} Waiting;

#define WAITING_TYPE(type_id, function_name, resume_function)                                      \
    {                                                                                              \
        .id = (type_id), COROUTINE_TYPE(function_name, resume_function), .fixed = {                \
            .size = sizeof(Waiting),                                                               \
            .refs = COROUTINE_REFS | FIELD(Waiting, owner) | FIELD(Waiting, future),               \
            .values = FIELD(Waiting, held)                                                         \
        }                                                                                          \
    }

static inline Value waiting_new(Machine *machine, TypeId type, const void *owner, Value held) {
    Waiting *waiting = heap_new(machine, type, sizeof *waiting);
    waiting->owner = ref_of(machine, owner);
    waiting->held = held;
    return value_of(machine, waiting);
}

// Joins a line with a new future, and awaits it. The coroutine's `object.flags` becomes 1.
static inline Value waiting_join(Machine *machine, Waiting *waiting, Ref *line) {
    Waitable *future = future_new(machine);
    waiting->coroutine.object.flags = 1;
    waiting->future = ref_of(machine, future);
    refs_push(machine, line, future);
    return future_await(machine, future);
}

// Returns the future that it was waiting with.
static inline Waitable *waiting_leave(Machine *machine, Waiting *waiting, Ref line) {
    Waitable *future = heap_at(machine, waiting->future);
    refs_remove(machine, line, future);
    waiting->future = 0;
    return future;
}

// Releases the first `most` that are pending, and returns how many.
uint32_t line_release(Machine *machine, Ref line, uint32_t most, Value result);
bool line_is_all_cancelled(const Machine *machine, Ref line);

// `object.state` is 1 while it is set.
typedef struct AsyncEvent {
    Object object;
    Ref waiters;
} AsyncEvent;

void event_set(Machine *machine, AsyncEvent *event);

// `object.state` is 1 while it is locked.
typedef struct Lock {
    Resource resource;
    Ref waiters;
    Ref holder; // to name in a deadlock
} Lock;

// Awaits its acquire(), which is to give `result`.
Value lock_acquire(Machine *machine, Lock *lock, Value result);
Value lock_release(Machine *machine, Lock *lock);

// What a Lock and a Condition have in common.
Native lock_method_locked, lock_method_acquire, lock_method_release;
Value lock_enter(Machine *machine, Value self);
Value lock_exit(Machine *machine, Value self, Value exception);

#define LOCK_METHODS                                                                               \
    {"locked", lock_method_locked, "", ON_CPYTHON},                                                \
        {"acquire", lock_method_acquire, "", ON_CPYTHON}, {                                        \
        "release", lock_method_release, "", ON_CPYTHON                                             \
    }

typedef struct Condition {
    Object object;
    Ref lock;
    Ref waiters;
} Condition;

Condition *condition_new(Machine *machine, Value lock);

typedef struct Queue Queue;

Queue *queue_new_internal(Machine *machine);
Value queue_put_now(Machine *machine, Queue *queue, Value item);
Value queue_get(Machine *machine, Queue *queue); // the coroutine
