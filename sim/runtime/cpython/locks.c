// Event and Lock.
#include "runtime/cpython/locks.h"
#include "vm/objects/classes/class.h"

static NATIVE(is_on) {
    return boolean_value(((const Object *)object_of(machine, args[0]))->state);
}

NATIVE(asyncio_event) {
    return value_of(machine, heap_new(machine, TYPE_ASYNCIO_EVENT, sizeof(AsyncEvent)));
}

void event_set(Machine *machine, AsyncEvent *event) {
    if (!event->object.state)
        line_release(machine, &event->waiters, UINT32_MAX, VALUE_TRUE);
    event->object.state = true;
}

HOT static NATIVE(set) {
    event_set(machine, object_of(machine, args[0]));
    return NONE;
}

static NATIVE(clear) {
    ((Object *)object_of(machine, args[0]))->state = false;
    return NONE;
}

static NATIVE(wait_until_set) {
    return waiting_new(machine, TYPE_ASYNCIO_EVENT_WAIT, object_of(machine, args[0]), NONE);
}

HOT static Value resume_event_wait(Machine *machine, Coroutine *self, Value sent) {
    Waiting *waiting = (Waiting *)self;
    AsyncEvent *event = heap_at(machine, waiting->owner);
    if (!self->object.flags)
        return event->object.state ? VALUE_TRUE : waiting_join(machine, waiting, &event->waiters);
    waiting_leave(machine, waiting, &event->waiters);
    return sent;
}

static NATIVE(event_waiters) {
    return waiters_view(machine, args[0], TYPE_ASYNCIO_EVENT_WAIT);
}

static Value describe_event(Machine *machine, Value self, GString *out) {
    describe_opening(machine, self, out);
    g_string_append(out, is_on(machine, &self, 1) == VALUE_TRUE ? "set" : "unset");
    return describe_closing(machine, self, TYPE_ASYNCIO_EVENT_WAIT, out);
}

static const Method event_methods[] = {
    PRIMITIVE_METHODS,
    {"_value", is_on, NULL, ON_CPYTHON},
    {"_waiters", event_waiters, NULL, ON_CPYTHON},
    {"is_set", is_on, "", ON_CPYTHON},
    {"set", set, "", ON_CPYTHON},
    {"clear", clear, "", ON_CPYTHON},
    {"wait", wait_until_set, "", ON_CPYTHON},
    {0},
};

const Type asyncio_event_type = {.id = TYPE_ASYNCIO_EVENT,
                                 .name = "Event",
                                 .fixed = {.size = sizeof(AsyncEvent),
                                           .lines = FIELD(AsyncEvent, waiters),
                                           .refs = LINE_REFS(AsyncEvent, waiters)},
                                 .methods = event_methods,
                                 .set_attribute = primitive_set_attribute,
                                 .describe = describe_event};
const Type asyncio_event_wait_type =
    WAITING_TYPE(TYPE_ASYNCIO_EVENT_WAIT, "wait", resume_event_wait);

NATIVE(asyncio_lock) {
    return value_of(machine, heap_new(machine, TYPE_ASYNCIO_LOCK, sizeof(Lock)));
}

static bool is_free(Machine *machine, const Lock *lock) {
    return !lock->resource.object.state && line_is_all_cancelled(machine, &lock->waiters);
}

static Value take(Machine *machine, Lock *lock, Value result) {
    lock->resource.object.state = true;
    lock->holder = ref_or_zero(machine, machine->task);
    resource_note(machine, EVENT_RESOURCE_TAKEN, &lock->resource);
    return result;
}

static void wake_first(Machine *machine, Lock *lock) {
    if (!lock->waiters.first)
        return;
    line_offer_order(machine, &lock->waiters, -1);
    future_release(machine, turn_future(machine, heap_at(machine, lock->waiters.first)),
                   VALUE_TRUE);
}

Value lock_acquire(Machine *machine, Lock *lock, Value result) {
    if (is_free(machine, lock))
        return take(machine, lock, result);
    return await_value(machine, waiting_new(machine, TYPE_ASYNCIO_LOCK_ACQUIRE, lock, result));
}

Value lock_release(Machine *machine, Lock *lock) {
    if (!lock->resource.object.state)
        return raise_message(machine, CLASS_RUNTIME_ERROR, "Lock is not acquired.");
    lock->resource.object.state = false;
    lock->holder = 0;
    resource_note(machine, EVENT_RESOURCE_RETURNED, &lock->resource);
    wake_first(machine, lock);
    return NONE;
}

HOT static Value resume_acquire(Machine *machine, Coroutine *self, Value sent) {
    Waiting *waiting = (Waiting *)self;
    Lock *lock = heap_at(machine, waiting->owner);
    if (!self->object.flags)
        return is_free(machine, lock) ? take(machine, lock, waiting->held)
                                      : waiting_join(machine, waiting, &lock->waiters);
    waiting_leave(machine, waiting, &lock->waiters);
    if (sent != RAISED)
        return take(machine, lock, waiting->held);
    if (!lock->resource.object.state)
        wake_first(machine, lock);
    return RAISED;
}

// A Condition passes these on to its lock.
static Lock *lock_of(const Machine *machine, Value self) {
    if (has_type(self, TYPE_ASYNCIO_LOCK))
        return object_of(machine, self);
    return heap_at(machine, ((const Condition *)object_of(machine, self))->lock);
}

NATIVE(lock_method_locked) {
    return boolean_value(lock_of(machine, args[0])->resource.object.state);
}

NATIVE(lock_method_acquire) {
    return waiting_new(machine, TYPE_ASYNCIO_LOCK_ACQUIRE, lock_of(machine, args[0]), VALUE_TRUE);
}

NATIVE(lock_method_release) {
    return lock_release(machine, lock_of(machine, args[0]));
}

// `held` is what acquire() gave.
static Value resume_entering(Machine *machine, Coroutine *self, Value sent) {
    if (!self->object.flags++)
        sent = await_value(machine, ((const Waiting *)self)->held);
    return is_signal(sent) ? sent : NONE;
}

const Type asyncio_entering_type =
    WAITING_TYPE(TYPE_ASYNCIO_ENTERING, "__aenter__", resume_entering);

RARE Value subclass_enter(Machine *machine, Ref instance) {
    Value acquiring = call_by_name(machine, value_at(machine, instance), "acquire", NULL, 0);
    TRY(acquiring);
    return await_value(machine, waiting_new(machine, TYPE_ASYNCIO_ENTERING,
                                            heap_at(machine, instance), acquiring));
}

RARE Value subclass_exit(Machine *machine, Ref instance) {
    TRY(call_by_name(machine, value_at(machine, instance), "release", NULL, 0));
    return NONE;
}

HOT Value lock_enter(Machine *machine, Value self) {
    Lock *lock = lock_of(machine, self);
    return lock->instance ? subclass_enter(machine, lock->instance)
                          : lock_acquire(machine, lock, NONE);
}

HOT Value lock_exit(Machine *machine, Value self, G_GNUC_UNUSED Value exception) {
    Lock *lock = lock_of(machine, self);
    return lock->instance ? subclass_exit(machine, lock->instance) : lock_release(machine, lock);
}

static void adopt(Machine *machine, Value self, Value instance) {
    if (override_of(machine, instance, "acquire") != UNBOUND ||
        override_of(machine, instance, "release") != UNBOUND)
        lock_of(machine, self)->instance = payload_of(instance);
}

static NATIVE(lock_waiters) {
    return waiters_view(machine, args[0], TYPE_ASYNCIO_LOCK_ACQUIRE);
}

static NATIVE(wake_up_first) {
    wake_first(machine, object_of(machine, args[0]));
    return NONE;
}

Value lock_describe(Machine *machine, Value self, GString *out) {
    describe_opening(machine, self, out);
    g_string_append(out, lock_of(machine, self)->resource.object.state ? "locked" : "unlocked");
    return describe_closing(machine, self,
                            has_type(self, TYPE_ASYNCIO_LOCK) ? TYPE_ASYNCIO_LOCK_ACQUIRE
                                                              : TYPE_ASYNCIO_CONDITION_WAIT,
                            out);
}

static const Method lock_methods[] = {
    LOCK_METHODS,
    PRIMITIVE_METHODS,
    {"_locked", is_on, NULL, ON_CPYTHON},
    {"_waiters", lock_waiters, NULL, ON_CPYTHON},
    {"_wake_up_first", wake_up_first, "", ON_CPYTHON},
    {0},
};

const Type asyncio_lock_type = {
    .id = TYPE_ASYNCIO_LOCK,
    .name = "Lock",
    .fixed = {.size = sizeof(Lock),
              .lines = FIELD(Lock, waiters),
              .refs = FIELD(Resource, holds) | LINE_REFS(Lock, waiters) | FIELD(Lock, holder) |
                      FIELD(Lock, instance)},
    .methods = lock_methods,
    .set_attribute = primitive_set_attribute,
    .describe = lock_describe,
    .adopt = adopt,
    .async_enter = lock_enter,
    .async_exit = lock_exit,
};

const Type asyncio_lock_acquire_type =
    WAITING_TYPE(TYPE_ASYNCIO_LOCK_ACQUIRE, "acquire", resume_acquire);
