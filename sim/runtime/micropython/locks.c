// Event, Lock and ThreadSafeFlag.
#include "runtime/micropython/loop.h"
#include "vm/core/call.h"
#include "vm/core/chooser.h"

// A call of wait() or acquire(). `object.flags` is 1 once it waits.
typedef struct BoardWaiting {
    Coroutine coroutine;
    Ref owner;
} BoardWaiting;

#define WAITING_TYPE(type_id, function_name, resume_function)                                      \
    {                                                                                              \
        .id = (type_id), COROUTINE_TYPE(function_name, resume_function), .fixed = {                \
            .size = sizeof(BoardWaiting),                                                          \
            .refs = COROUTINE_REFS | FIELD(BoardWaiting, owner)                                    \
        }                                                                                          \
    }

// Each owner's type is followed by that of its coroutine.
static NATIVE(begin_waiting) {
    BoardWaiting *waiting = heap_new(machine, type_of(args[0]) + 1, sizeof *waiting);
    waiting->owner = payload_of(args[0]);
    return value_of(machine, waiting);
}

static void *owner_of(const Machine *machine, const Coroutine *waiting) {
    return heap_at(machine, ((const BoardWaiting *)waiting)->owner);
}

static NATIVE(clear) {
    ((Object *)object_of(machine, args[0]))->state = false;
    return NONE;
}

// An Event is a Line whose `object.state` is 1 while it is set.
NATIVE(micro_asyncio_event) {
    return value_of(machine, heap_new(machine, TYPE_MICRO_EVENT, sizeof(WaitLine)));
}

static NATIVE(is_set) {
    return boolean_value(((const Object *)object_of(machine, args[0]))->state);
}

static NATIVE(set_event) {
    WaitLine *event = object_of(machine, args[0]);
    while (event->first)
        line_wake_first(machine, event);
    event->object.state = true;
    return NONE;
}

HOT static Value resume_event_wait(Machine *machine, Coroutine *self, Value sent) {
    WaitLine *event = owner_of(machine, self);
    if (!self->object.flags++ && !event->object.state)
        return line_wait(machine, event);
    return sent == RAISED ? RAISED : VALUE_TRUE;
}

static Value set_attribute(Machine *machine, Value self, Symbol name, Value value) {
    if (strcmp(program_text(machine->program, name), "state") != 0 || value == UNBOUND)
        return DECLINED;
    Value truth = truth_of(machine, value);
    ((Object *)object_of(machine, self))->state = truth == VALUE_TRUE;
    return truth == RAISED ? RAISED : NONE;
}

static const Method event_methods[] = {
    {"state", is_set, NULL, ON_MICROPYTHON},     {"is_set", is_set, "", ON_MICROPYTHON},
    {"set", set_event, "", ON_MICROPYTHON},      {"clear", clear, "", ON_MICROPYTHON},
    {"wait", begin_waiting, "", ON_MICROPYTHON}, {0},
};

const Type micro_event_type = {.id = TYPE_MICRO_EVENT,
                               .name = "Event",
                               .fixed = {.size = sizeof(WaitLine), .refs = LINE_REFS},
                               .methods = event_methods,
                               .unmodelled = "waiting",
                               .set_attribute = set_attribute};
const Type micro_event_wait_type = WAITING_TYPE(TYPE_MICRO_EVENT_WAIT, "wait", resume_event_wait);

typedef enum LockState {
    UNLOCKED,
    LOCKED,
    PROMISED, // to `holder`, which has been woken
} LockState;

// `object.state` is the LockState.
typedef struct BoardLock {
    Resource resource;
    Ref line;
    Ref holder;
    Ref instance; // of a subclass that has its own acquire() or release()
} BoardLock;

NATIVE(micro_asyncio_lock) {
    BoardLock *lock = heap_new(machine, TYPE_MICRO_LOCK, sizeof *lock);
    lock->line = ref_of(machine, heap_new(machine, TYPE_MICRO_LINE, sizeof(WaitLine)));
    return value_of(machine, lock);
}

static void pass_on(Machine *machine, BoardLock *lock) {
    if (G_UNLIKELY(machine->chooser) && machine->chooser->order_line)
        machine->chooser->order_line(machine->chooser, machine, heap_at(machine, lock->line), 0);
    lock->holder = ref_or_zero(machine, line_wake_first(machine, heap_at(machine, lock->line)));
    lock->resource.object.state = lock->holder ? PROMISED : UNLOCKED;
}

static NATIVE(release) {
    BoardLock *lock = object_of(machine, args[0]);
    if (lock->resource.object.state != LOCKED)
        return raise_message(machine, CLASS_RUNTIME_ERROR, "Lock not acquired");
    resource_note(machine, EVENT_RESOURCE_RETURNED, &lock->resource);
    pass_on(machine, lock);
    return NONE;
}

static NATIVE(locked) {
    return boolean_value(((const Object *)object_of(machine, args[0]))->state == LOCKED);
}

static Value resume_acquire(Machine *machine, Coroutine *self, Value sent) {
    BoardLock *lock = owner_of(machine, self);
    Ref task = ref_of(machine, micro_current(machine));
    if (!self->object.flags++ && lock->resource.object.state != UNLOCKED)
        return line_wait(machine, heap_at(machine, lock->line));
    if (sent == RAISED) {
        if (lock->resource.object.state == PROMISED && lock->holder == task)
            pass_on(machine, lock);
        return RAISED;
    }
    lock->resource.object.state = LOCKED;
    lock->holder = task;
    resource_note(machine, EVENT_RESOURCE_TAKEN, &lock->resource);
    return VALUE_TRUE;
}

static Value call_own(Machine *machine, Value self, const char *name, Native *native) {
    Value method =
        override_in(machine, ((const BoardLock *)object_of(machine, self))->instance, name);
    return method == UNBOUND ? native(machine, &self, 1)
                             : call_value(machine, method, NULL, 0, UNBOUND);
}

static Value enter(Machine *machine, Value self) {
    return await_value(machine, call_own(machine, self, "acquire", begin_waiting));
}

static Value leave(Machine *machine, Value self, G_GNUC_UNUSED Value exception) {
    return call_own(machine, self, "release", release);
}

static NATIVE(lock_state) {
    const BoardLock *lock = object_of(machine, args[0]);
    return lock->resource.object.state == PROMISED ? value_at(machine, lock->holder)
                                                   : integer_value(lock->resource.object.state);
}

static void adopt(Machine *machine, Value self, Value instance) {
    if (override_of(machine, instance, "acquire") != UNBOUND ||
        override_of(machine, instance, "release") != UNBOUND)
        ((BoardLock *)object_of(machine, self))->instance = payload_of(instance);
}

static const Method lock_methods[] = {
    {"state", lock_state, NULL, ON_MICROPYTHON},
    {"locked", locked, "", ON_MICROPYTHON},
    {"acquire", begin_waiting, "", ON_MICROPYTHON},
    {"release", release, "", ON_MICROPYTHON},
    {0},
};

const Type micro_lock_type = {
    .id = TYPE_MICRO_LOCK,
    .name = "Lock",
    .fixed = {.size = sizeof(BoardLock),
              .refs = FIELD(Resource, holds) | FIELD(BoardLock, line) | FIELD(BoardLock, holder) |
                      FIELD(BoardLock, instance)},
    .methods = lock_methods,
    .unmodelled = "waiting",
    .adopt = adopt,
    .async_enter = enter,
    .async_exit = leave,
};

const Type micro_lock_acquire_type =
    WAITING_TYPE(TYPE_MICRO_LOCK_ACQUIRE, "acquire", resume_acquire);

const Task *micro_lock_holder(const Machine *machine, const Coroutine *acquire) {
    return heap_at_or_null(machine, ((const BoardLock *)owner_of(machine, acquire))->holder);
}

NATIVE(micro_asyncio_flag) {
    return value_of(machine, heap_new(machine, TYPE_MICRO_FLAG, sizeof(Flag)));
}

static NATIVE(set_flag) {
    ((Object *)object_of(machine, args[0]))->state = true;
    return NONE;
}

static Value resume_flag_wait(Machine *machine, Coroutine *self, Value sent) {
    Flag *flag = owner_of(machine, self);
    if (sent == RAISED)
        return RAISED;
    if (self->object.flags++ || flag->object.state) {
        flag->object.state = false;
        return NONE;
    }
    MicroTask *task = micro_current(machine);
    if (!flag->waiter)
        poller_register(machine, flag);
    flag->waiter = ref_of(machine, task);
    micro_set_data(task, DATA_POLL, value_of(machine, flag));
    return SUSPENDED;
}

static NATIVE(flag_state) {
    return integer_value(((const Object *)object_of(machine, args[0]))->state);
}

static const Method flag_methods[] = {
    {"state", flag_state, NULL, ON_MICROPYTHON},
    {"set", set_flag, "", ON_MICROPYTHON},
    {"clear", clear, "", ON_MICROPYTHON},
    {"wait", begin_waiting, "", ON_MICROPYTHON},
    {0},
};

const Type micro_flag_type = {.id = TYPE_MICRO_FLAG,
                              .name = "ThreadSafeFlag",
                              .fixed = {.size = sizeof(Flag), .refs = FIELD(Flag, waiter)},
                              .methods = flag_methods,
                              .unmodelled = "ioctl",
                              .set_attribute = set_attribute};
const Type micro_flag_wait_type = WAITING_TYPE(TYPE_MICRO_FLAG_WAIT, "wait", resume_flag_wait);
