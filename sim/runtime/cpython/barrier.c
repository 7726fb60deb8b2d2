#include "runtime/cpython/locks.h"

typedef enum BarrierState {
    FILLING,
    DRAINING,
    RESETTING,
    BROKEN,
} BarrierState;

// `object.state` is the BarrierState.
typedef struct Barrier {
    Object object;
    Ref condition;
    int64_t parties;
    int64_t count;
} Barrier;

NATIVE(asyncio_barrier) {
    Value size = primitive_size(machine, args[0], 1);
    TRY(size);
    if (size_rounded_up(machine, size) < 1)
        return raise_message(machine, CLASS_VALUE_ERROR, "parties must be %s",
                             machine_is_on(machine, SINCE_3_12) ? ">= 1" : "> 0");
    Barrier *barrier = heap_new(machine, TYPE_ASYNCIO_BARRIER, sizeof *barrier);
    barrier->parties = size_rounded_up(machine, size);
    barrier->condition = ref_of(machine, condition_new(machine, NONE));
    return value_of(machine, barrier);
}

static Condition *condition_of(const Machine *machine, const Barrier *barrier) {
    return heap_at(machine, barrier->condition);
}

static Lock *lock_of(const Machine *machine, const Barrier *barrier) {
    return heap_at(machine, condition_of(machine, barrier)->lock);
}

static void change_state(Machine *machine, Barrier *barrier, BarrierState state) {
    barrier->object.state = (uint8_t)state;
    line_release(machine, &condition_of(machine, barrier)->waiters, UINT32_MAX, VALUE_FALSE);
}

static Value await_change(Machine *machine, const Barrier *barrier) {
    return await_value(machine, waiting_new(machine, TYPE_ASYNCIO_CONDITION_WAIT,
                                            condition_of(machine, barrier), NONE));
}

static Value unlock(Machine *machine, const Barrier *barrier, Value outcome) {
    lock_release(machine, lock_of(machine, barrier));
    return outcome;
}

static Value raise_broken(Machine *machine, const char *message) {
    return raise_message(machine, CLASS_BROKEN_BARRIER_ERROR, "%s", message);
}

enum {
    LOCKING = 1,
    BLOCKED,
    COUNTED
};

// The caller is counted, and `held` is its index.
static Value pass(Machine *machine, Barrier *barrier, const Waiting *waiting, Value sent) {
    BarrierState state = barrier->object.state;
    if (sent != RAISED && state == FILLING)
        return await_change(machine, barrier);
    Value outcome = sent == RAISED      ? RAISED
                    : state == DRAINING ? waiting->held
                                        : raise_broken(machine, "Abort or reset of barrier");
    if (--barrier->count == 0)
        change_state(machine, barrier, state == BROKEN ? BROKEN : FILLING);
    return unlock(machine, barrier, outcome);
}

static Value resume_wait(Machine *machine, Coroutine *self, Value sent) {
    Waiting *waiting = (Waiting *)self;
    Barrier *barrier = heap_at(machine, waiting->owner);
    if (!self->object.flags) {
        self->object.flags = LOCKING;
        sent = lock_acquire(machine, lock_of(machine, barrier), NONE);
    }
    if (self->object.flags == LOCKING && is_signal(sent))
        return sent;
    if (self->object.flags == COUNTED)
        return pass(machine, barrier, waiting, sent);

    self->object.flags = BLOCKED;
    BarrierState state = barrier->object.state;
    if (sent == RAISED || state == BROKEN)
        return unlock(machine, barrier,
                      sent == RAISED ? RAISED : raise_broken(machine, "Barrier aborted"));
    if (state != FILLING)
        return await_change(machine, barrier);
    self->object.flags = COUNTED;
    waiting->held = integer_value(barrier->count++);
    if (barrier->count == barrier->parties)
        change_state(machine, barrier, DRAINING);
    return pass(machine, barrier, waiting, NONE);
}

// `held` is True for abort(), and False for reset().
static Value resume_break(Machine *machine, Coroutine *self, Value sent) {
    const Waiting *waiting = (Waiting *)self;
    Barrier *barrier = heap_at(machine, waiting->owner);
    if (!self->object.flags++)
        sent = lock_acquire(machine, lock_of(machine, barrier), NONE);
    if (is_signal(sent))
        return sent;
    change_state(machine, barrier,
                 waiting->held == VALUE_TRUE ? BROKEN
                 : barrier->count            ? RESETTING
                                             : FILLING);
    return unlock(machine, barrier, NONE);
}

static NATIVE(wait_for_all) {
    return waiting_new(machine, TYPE_ASYNCIO_BARRIER_WAIT, object_of(machine, args[0]), NONE);
}

static NATIVE(abort_barrier) {
    return waiting_new(machine, TYPE_ASYNCIO_BARRIER_BREAK, object_of(machine, args[0]),
                       VALUE_TRUE);
}

static NATIVE(reset) {
    return waiting_new(machine, TYPE_ASYNCIO_BARRIER_BREAK, object_of(machine, args[0]),
                       VALUE_FALSE);
}

static NATIVE(parties) {
    return integer_value(((const Barrier *)object_of(machine, args[0]))->parties);
}

static NATIVE(waiting_count) {
    const Barrier *barrier = object_of(machine, args[0]);
    return integer_value(barrier->object.state == FILLING ? barrier->count : 0);
}

static NATIVE(is_broken) {
    return boolean_value(((const Object *)object_of(machine, args[0]))->state == BROKEN);
}

static Value enter(Machine *machine, Value self) {
    return await_value(machine, wait_for_all(machine, &self, 1));
}

static Value leave(G_GNUC_UNUSED Machine *machine, G_GNUC_UNUSED Value self,
                   G_GNUC_UNUSED Value exception) {
    return NONE;
}

static NATIVE(arrived) {
    return integer_value(((const Barrier *)object_of(machine, args[0]))->count);
}

static NATIVE(get_condition) {
    return value_at(machine, ((const Barrier *)object_of(machine, args[0]))->condition);
}

static Value describe(Machine *machine, Value self, GString *out) {
    static const char *const names[] = {"filling", "draining", "resetting", "broken"};
    BarrierState state = ((const Object *)object_of(machine, self))->state;
    describe_opening(machine, self, out);
    g_string_append(out, names[state]);
    if (state != BROKEN) {
        describe_field(machine, ", waiters:", waiting_count(machine, &self, 1), out);
        describe_field(machine, "/", parties(machine, &self, 1), out);
    }
    g_string_append(out, "]>");
    return NONE;
}

static const Method barrier_methods[] = {
    {"_count", arrived, NULL, ON_CPYTHON},      {"_parties", parties, NULL, ON_CPYTHON},
    {"_cond", get_condition, NULL, ON_CPYTHON}, {"wait", wait_for_all, "", ON_CPYTHON},
    {"abort", abort_barrier, "", ON_CPYTHON},   {"reset", reset, "", ON_CPYTHON},
    {"parties", parties, NULL, ON_CPYTHON},     {"n_waiting", waiting_count, NULL, ON_CPYTHON},
    {"broken", is_broken, NULL, ON_CPYTHON},    {0},
};

const Type asyncio_barrier_type = {
    .id = TYPE_ASYNCIO_BARRIER,
    .name = "Barrier",
    .fixed = {.size = sizeof(Barrier), .refs = FIELD(Barrier, condition)},
    .methods = barrier_methods,
    .describe = describe,
    .async_enter = enter,
    .async_exit = leave,
};

const Type asyncio_barrier_wait_type = WAITING_TYPE(TYPE_ASYNCIO_BARRIER_WAIT, "wait", resume_wait);
const Type asyncio_barrier_break_type =
    WAITING_TYPE(TYPE_ASYNCIO_BARRIER_BREAK, "abort", resume_break);
