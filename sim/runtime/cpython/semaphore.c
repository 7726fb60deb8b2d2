#include "runtime/cpython/locks.h"

typedef struct Semaphore {
    Resource resource;
    int64_t permits;
    int64_t bound; // negative for none
    Line waiters;
    uint32_t woken; // with a permit, and yet to run
    Ref instance;   // of a subclass
} Semaphore;

static Value semaphore_new(Machine *machine, Value permits, bool bounded) {
    double exact = 0;
    TRY(permits = primitive_size(machine, permits, 1));
    int64_t whole = size_rounded_up(machine, permits);
    if (number_of(machine, permits, &exact) && exact < 0)
        return raise_message(machine, CLASS_VALUE_ERROR, "Semaphore initial value must be >= 0");
    Semaphore *semaphore =
        heap_new(machine, bounded ? TYPE_ASYNCIO_BOUNDED_SEMAPHORE : TYPE_ASYNCIO_SEMAPHORE,
                 sizeof *semaphore);
    // It is locked only at exactly zero, which a fraction never comes to.
    semaphore->permits = exact < (double)whole ? INTEGER_MAX / 2 : whole;
    semaphore->bound = bounded ? semaphore->permits : -1;
    return value_of(machine, semaphore);
}

NATIVE(asyncio_semaphore) {
    return semaphore_new(machine, args[0], false);
}

NATIVE(asyncio_bounded_semaphore) {
    return semaphore_new(machine, args[0], true);
}

static bool is_locked(Machine *machine, const Semaphore *semaphore) {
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

static NATIVE(permits) {
    return integer_value(((const Semaphore *)object_of(machine, args[0]))->permits);
}

static Ref *instance_of(const Machine *machine, Value self) {
    return &((Semaphore *)object_of(machine, self))->instance;
}

static void adopt(Machine *machine, Value self, Value instance) {
    *instance_of(machine, self) = payload_of(instance);
}

HOT static Value enter(Machine *machine, Value self) {
    if (*instance_of(machine, self))
        return subclass_enter(machine, *instance_of(machine, self));
    return await_value(machine, waiting_new(machine, TYPE_ASYNCIO_SEMAPHORE_ACQUIRE,
                                            object_of(machine, self), NONE));
}

HOT static Value leave(Machine *machine, Value self, G_GNUC_UNUSED Value exception) {
    Ref instance = *instance_of(machine, self);
    return instance ? subclass_exit(machine, instance) : release(machine, &self, 1);
}

Line *semaphore_line(Machine *machine, Value semaphore) {
    return &((Semaphore *)object_of(machine, semaphore))->waiters;
}

static NATIVE(bound) {
    return integer_value(((const Semaphore *)object_of(machine, args[0]))->bound);
}

static NATIVE(waiters) {
    return waiters_view(machine, args[0], TYPE_ASYNCIO_SEMAPHORE_ACQUIRE);
}

static NATIVE(wake_up_next) {
    Semaphore *semaphore = object_of(machine, args[0]);
    uint32_t woken = semaphore->woken;
    wake(machine, semaphore, 1);
    return behaves(machine, SEMAPHORE_WAKES_A_WAITER_FOR_EACH_PERMIT)
               ? boolean_value(semaphore->woken > woken)
               : NONE;
}

// Limiters that can be resized assign to these.
static Value set_attribute(Machine *machine, Value self, Symbol name, Value value) {
    Semaphore *semaphore = object_of(machine, self);
    const char *text = program_text(machine->program, name);
    int64_t *field = strcmp(text, "_value") == 0 ? &semaphore->permits
                     : strcmp(text, "_bound_value") == 0 && semaphore->bound >= 0
                         ? &semaphore->bound
                         : NULL;
    if (!field || value == UNBOUND)
        return primitive_set_attribute(machine, self, name, value);
    TRY(value = primitive_size(machine, value, 1));
    *field = size_rounded_up(machine, value);
    return NONE;
}

static Value describe(Machine *machine, Value self, GString *out) {
    describe_opening(machine, self, out);
    if (is_locked(machine, object_of(machine, self)))
        g_string_append(out, "locked");
    else
        describe_field(machine, "unlocked, value:", permits(machine, &self, 1), out);
    return describe_closing(machine, self, TYPE_ASYNCIO_SEMAPHORE_ACQUIRE, out);
}

// A plain Semaphore lacks the first.
static const Method bounded_methods[] = {
    {"_bound_value", bound, NULL, ON_CPYTHON},
    {"locked", locked, "", ON_CPYTHON},
    {"acquire", acquire, "", ON_CPYTHON},
    {"release", release, "", ON_CPYTHON},
    {"_value", permits, NULL, ON_CPYTHON},
    {"_waiters", waiters, NULL, ON_CPYTHON},
    {"_wake_up_next", wake_up_next, "", ON_CPYTHON},
    PRIMITIVE_METHODS,
    {0},
};

#define SEMAPHORE_TYPE(type_id, class_name, rows)                                                  \
    {                                                                                              \
        .id = (type_id), .name = (class_name), .methods = (rows), .set_attribute = set_attribute,  \
        .adopt = adopt, .describe = describe, .async_enter = enter, .async_exit = leave,           \
        .fixed = {                                                                                 \
            .size = sizeof(Semaphore),                                                             \
            .lines = FIELD(Semaphore, waiters),                                                    \
            .refs = FIELD(Resource, holds) | LINE_REFS(Semaphore, waiters) |                       \
                    FIELD(Semaphore, instance)                                                     \
        }                                                                                          \
    }

const Type asyncio_semaphore_type =
    SEMAPHORE_TYPE(TYPE_ASYNCIO_SEMAPHORE, "Semaphore", bounded_methods + 1);
const Type asyncio_bounded_semaphore_type =
    SEMAPHORE_TYPE(TYPE_ASYNCIO_BOUNDED_SEMAPHORE, "BoundedSemaphore", bounded_methods);

const Type asyncio_semaphore_acquire_type =
    WAITING_TYPE(TYPE_ASYNCIO_SEMAPHORE_ACQUIRE, "acquire", resume_acquire);
