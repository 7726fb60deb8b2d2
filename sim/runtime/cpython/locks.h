// What the locks, conditions, barriers and queues share: each keeps a line of futures.
#pragma once

#include "runtime/cpython/describe.h"
#include "vm/core/chooser.h"
#include "vm/objects/model.h"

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

// A place in a line. One for a future that the program has put there has that as its `result`.
typedef struct Turn {
    Waitable future;
    Ref ahead;
    Ref behind;
} Turn;

// Futures in the order in which they began to wait. It lies inside its owner.
struct Line {
    Ref first;
    Ref last;
    Ref loop; // on which the first began to wait, under USES_BINDINGS
};

#define LINE_REFS(type, member) (FIELD(type, member) * 7)

// Ties the line of `owner` to the running loop, unless it has another. Returns NONE or RAISED.
Value line_bind(Machine *machine, Line *line, Value owner);
bool turn_is_in_line(const Waitable *turn);
// The future that has this place in a line.
Waitable *turn_future(Machine *machine, Waitable *turn);
// What a program does to a line through its deque. The second says whether the future was there.
void line_append(Machine *machine, Line *line, Value owner, Value future);
bool line_remove_future(Machine *machine, Line *line, Value future);

// In waiters.c: the deque that a primitive has in place of that line. `type` is that of the
// coroutine that waits in it.
extern const PythonType asyncio_waiters_type;
Value waiters_view(Machine *machine, Value owner, TypeId type);
// The end of a primitive's text, with the number of its waiters.
Value describe_closing(Machine *machine, Value owner, TypeId type, GString *out);
// The futures in the line, in order, added to a list.
void line_list(Machine *machine, const Line *line, Value list);
// A primitive's line for that type of coroutine.
Line *semaphore_line(Machine *machine, Value semaphore);
Line *queue_line(Machine *machine, Value queue, TypeId type);

// What asyncio's mixin gives each primitive.
Value primitive_set_attribute(Machine *machine, Value self, Symbol name, Value value);
Native primitive_loop, primitive_get_loop;
#define PRIMITIVE_METHODS                                                                          \
    {"_loop", primitive_loop, NULL, ON_CPYTHON}, {                                                 \
        "_get_loop", primitive_get_loop, "", ON_CPYTHON                                            \
    }

// A primitive's size, which may be unknown. Returns an integer, a float or RAISED.
Value primitive_size(Machine *machine, Value given, int64_t default_size);
// Of such a number. It saturates.
int64_t size_rounded_up(const Machine *machine, Value size);

// Joins a line with a new future, and awaits it. The coroutine's `object.flags` becomes 1.
Value waiting_join(Machine *machine, Waiting *waiting, Line *line);
// Returns the future that it was waiting with, which may have been taken out already.
Waitable *waiting_leave(Machine *machine, Waiting *waiting, Line *line);
// For a search: takes it out of its line early. Only a Lock can tell, which wakes the next sooner.
void waiting_drop_if_cancelled(Machine *machine, const Waiting *waiting);

void line_put_first(Machine *machine, Line *line, Turn *turn);

// See Chooser.order_line.
static inline void line_offer_order(Machine *machine, Line *line, int64_t others) {
    if (G_UNLIKELY(machine->chooser) && machine->chooser->order_line)
        machine->chooser->order_line(machine->chooser, machine, line, others);
}

// Takes out and releases the first `most` that are pending, and returns how many. The cancelled
// ones before them are dropped.
uint32_t line_release(Machine *machine, Line *line, uint32_t most, Value result);
bool line_is_all_cancelled(Machine *machine, const Line *line);

// `object.state` is 1 while it is set.
typedef struct AsyncEvent {
    Object object;
    Line waiters;
} AsyncEvent;

void event_set(Machine *machine, AsyncEvent *event);

// `object.state` is 1 while it is locked.
typedef struct Lock {
    Resource resource;
    Line waiters;
    Ref holder;   // to name in a deadlock
    Ref instance; // of a subclass
} Lock;

// Awaits its acquire(), which is to give `result`.
Value lock_acquire(Machine *machine, Lock *lock, Value result);
Value lock_release(Machine *machine, Lock *lock);

// The two ends of `async with` for a subclass, which may have its own acquire() and release().
Value subclass_enter(Machine *machine, Ref instance);
Value subclass_exit(Machine *machine, Ref instance);

// What a Lock and a Condition have in common.
Native lock_method_locked, lock_method_acquire, lock_method_release;
Value lock_describe(Machine *machine, Value self, GString *out);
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
    Line waiters;
    Ref instance; // of a subclass
} Condition;

Condition *condition_new(Machine *machine, Value lock);

typedef struct Queue Queue;

Queue *queue_new_internal(Machine *machine);
Value queue_put_now(Machine *machine, Queue *queue, Value item);
Value queue_get(Machine *machine, Queue *queue); // the coroutine
