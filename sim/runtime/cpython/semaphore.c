#include "runtime/cpython/locks.h"

typedef struct Semaphore {
    Resource resource;
    int64_t permits;
    int64_t bound; // negative for none
    Line waiters;
    uint32_t woken; // with a permit, and yet to run
} Semaphore;

static Value semaphore_new(Machine *machine, Value permits, bool bounded) {
    permits = permits == UNBOUND ? integer_value(1) : permits;
    if (!is_integer(permits))
        machine_refuse(machine, "a Semaphore whose value is no integer is not modelled");
    if (integer_of(permits) < 0)
        return raise_message(machine, CLASS_VALUE_ERROR, "Semaphore initial value must be >= 0");
    Semaphore *semaphore = heap_new(machine, TYPE_ASYNCIO_SEMAPHORE, sizeof *semaphore);
    semaphore->permits = integer_of(permits);
    semaphore->bound = bounded ? semaphore->permits : -1;
    return value_of(machine, semaphore);
}

NATIVE(asyncio_semaphore) {
    return semaphore_new(machine, args[0], false);
}

NATIVE(asyncio_bounded_semaphore) {
    return semaphore_new(machine, args[0], true);
}

static bool is_locked(const Machine *machine, const Semaphore *semaphore) {
    return semaphore->permits == 0 || semaphore->woken ||
           !line_is_all_cancelled(machine, &semaphore->waiters);
}

static void wake(Machine *machine, Semaphore *semaphore, int64_t most) {
    uint32_t woken = line_release(machine, &semaphore->waiters,
                                  (uint32_t)CLAMP(most, 0, UINT32_MAX), VALUE_TRUE);
    semaphore->permits -= woken;
    semaphore->woken += woken;
}

static Value take(Machine *machine, Semaphore *semaphore, Value result) {
    resource_note(machine, EVENT_RESOURCE_TAKEN, &semaphore->resource);
    return result;
}

HOT static Value resume_acquire(Machine *machine, Coroutine *self, Value sent) {
    Waiting *waiting = (Waiting *)self;
    Semaphore *semaphore = heap_at(machine, waiting->owner);
    if (!self->object.flags) {
        if (is_locked(machine, semaphore))
            return waiting_join(machine, waiting, &semaphore->waiters);
        semaphore->permits--;
        return take(machine, semaphore, waiting->held);
    }
    bool was_granted = !future_is_cancelled(waiting_leave(machine, waiting, &semaphore->waiters));
    semaphore->woken -= was_granted;
    if (sent == RAISED && was_granted)
        semaphore->permits++;
    if (behaves(machine, SEMAPHORE_WAKES_A_WAITER_FOR_EACH_PERMIT))
        wake(machine, semaphore, semaphore->permits);
    else if (sent == RAISED ? was_granted : semaphore->permits > 0)
        wake(machine, semaphore, 1);
    return sent == RAISED ? RAISED : take(machine, semaphore, waiting->held);
}

static NATIVE(locked) {
    return boolean_value(is_locked(machine, object_of(machine, args[0])));
}

static NATIVE(acquire) {
    return waiting_new(machine, TYPE_ASYNCIO_SEMAPHORE_ACQUIRE, object_of(machine, args[0]),
                       VALUE_TRUE);
}

static NATIVE(release) {
    Semaphore *semaphore = object_of(machine, args[0]);
    if (semaphore->bound >= 0 && semaphore->permits >= semaphore->bound)
        return raise_message(machine, CLASS_VALUE_ERROR,
                             "BoundedSemaphore released too many times");
    semaphore->permits++;
    resource_note(machine, EVENT_RESOURCE_RETURNED, &semaphore->resource);
    wake(machine, semaphore, 1);
    return NONE;
}

// Private, but programs often print it.
static NATIVE(permits) {
    return integer_value(((const Semaphore *)object_of(machine, args[0]))->permits);
}

HOT static Value enter(Machine *machine, Value self) {
    return await_value(machine, waiting_new(machine, TYPE_ASYNCIO_SEMAPHORE_ACQUIRE,
                                            object_of(machine, self), NONE));
}

HOT static Value leave(Machine *machine, Value self, G_GNUC_UNUSED Value exception) {
    return release(machine, &self, 1);
}

static const Method semaphore_methods[] = {
    {"locked", locked, "", ON_CPYTHON},
    {"acquire", acquire, "", ON_CPYTHON},
    {"release", release, "", ON_CPYTHON},
    {"_value", permits, NULL, ON_CPYTHON},
    {0},
};

const Type asyncio_semaphore_type = {
    .id = TYPE_ASYNCIO_SEMAPHORE,
    .name = "Semaphore",
    .fixed = {.size = sizeof(Semaphore),
              .refs = FIELD(Resource, holds) | LINE_REFS(Semaphore, waiters)},
    .methods = semaphore_methods,
    .async_enter = enter,
    .async_exit = leave,
};

const Type asyncio_semaphore_acquire_type =
    WAITING_TYPE(TYPE_ASYNCIO_SEMAPHORE_ACQUIRE, "acquire", resume_acquire);
