#include "runtime/cpython/locks.h"
#include "vm/core/call.h"

Condition *condition_new(Machine *machine, Value lock) {
    if (is_absent(lock) || is_unknown(lock))
        lock = asyncio_lock(machine, NULL, 0);
    const Lock *native = has_type(native_of(machine, lock), TYPE_ASYNCIO_LOCK)
                             ? object_of(machine, native_of(machine, lock))
                             : NULL;
    if (!native || native->instance)
        machine_refuse(machine, "a Condition on a %s is not modelled", type_name_of(machine, lock));
    Condition *condition = heap_new(machine, TYPE_ASYNCIO_CONDITION, sizeof *condition);
    condition->lock = ref_of(machine, native);
    return condition;
}

NATIVE(asyncio_condition) {
    return value_of(machine, condition_new(machine, args[0]));
}

enum {
    NOTIFIED = 1,
    REACQUIRING
};

// `held` is the CancelledError to raise once the lock is back, or True.
static Value resume_wait(Machine *machine, Coroutine *self, Value sent) {
    Waiting *waiting = (Waiting *)self;
    Condition *condition = heap_at(machine, waiting->owner);
    Lock *lock = heap_at(machine, condition->lock);
    if (!self->object.flags) {
        if (!lock->resource.object.state)
            return raise_message(machine, CLASS_RUNTIME_ERROR, "cannot wait on un-acquired lock");
        if (program_uses(machine, USES_BINDINGS))
            TRY(line_bind(machine, &condition->waiters, value_of(machine, condition)));
        lock_release(machine, lock);
        return waiting_join(machine, waiting, &condition->waiters);
    }
    bool passes_on = behaves(machine, CONDITION_PASSES_NOTIFY_ON);
    if (sent == RAISED) {
        const Exception *error = object_of(machine, machine->exception);
        bool kept = passes_on || self->object.flags == NOTIFIED;
        waiting->held = kept
                            ? machine->exception
                            : cancel_error(machine, heap_at_or_null(machine, error->cancel), false);
    }
    if (self->object.flags == NOTIFIED)
        waiting_leave(machine, waiting, &condition->waiters);
    if (self->object.flags == NOTIFIED || sent == RAISED) {
        self->object.flags = REACQUIRING;
        if (lock_acquire(machine, lock, NONE) == ENTERED)
            return ENTERED;
    }
    if (!is_exception(waiting->held))
        return VALUE_TRUE;
    if (passes_on)
        line_release(machine, &condition->waiters, 1, VALUE_FALSE);
    return raise_value(machine, waiting->held);
}

static Value resume_wait_for(Machine *machine, Coroutine *self, Value sent) {
    const Waiting *waiting = (Waiting *)self;
    Value result = sent == RAISED ? RAISED : call_value(machine, waiting->held, NULL, 0, UNBOUND);
    Value truth = result == RAISED ? RAISED : truth_of(machine, result);
    if (truth != VALUE_FALSE)
        return truth == RAISED ? RAISED : result;
    Value method = override_in(
        machine, ((const Condition *)heap_at(machine, waiting->owner))->instance, "wait");
    if (method != UNBOUND)
        return await_value(machine, call_value(machine, method, NULL, 0, UNBOUND));
    return await_value(machine, waiting_new(machine, TYPE_ASYNCIO_CONDITION_WAIT,
                                            heap_at(machine, waiting->owner), NONE));
}

static NATIVE(wait_for_notice) {
    return waiting_new(machine, TYPE_ASYNCIO_CONDITION_WAIT, object_of(machine, args[0]), NONE);
}

static NATIVE(wait_for_predicate) {
    return waiting_new(machine, TYPE_ASYNCIO_CONDITION_WAIT_FOR, object_of(machine, args[0]),
                       args[1]);
}

static Value notify_most(Machine *machine, Value self, Value most) {
    Condition *condition = object_of(machine, self);
    if (!((const Object *)heap_at(machine, condition->lock))->state)
        return raise_message(machine, CLASS_RUNTIME_ERROR, "cannot notify on un-acquired lock");
    TRY(most = primitive_size(machine, most, 1));
    line_release(machine, &condition->waiters,
                 (uint32_t)CLAMP(size_rounded_up(machine, most), 0, UINT32_MAX), VALUE_FALSE);
    return NONE;
}

static NATIVE(notify) {
    return notify_most(machine, args[0], args[1]);
}

static NATIVE(notify_all) {
    Value method =
        override_in(machine, ((const Condition *)object_of(machine, args[0]))->instance, "notify");
    if (method != UNBOUND) {
        Value most =
            length_of(machine, waiters_view(machine, args[0], TYPE_ASYNCIO_CONDITION_WAIT));
        return call_value(machine, method, &most, 1, UNBOUND) == RAISED ? RAISED : NONE;
    }
    return notify_most(machine, args[0], integer_value(UINT32_MAX));
}

static void adopt(Machine *machine, Value self, Value instance) {
    ((Condition *)object_of(machine, self))->instance = payload_of(instance);
}

static NATIVE(waiters) {
    return waiters_view(machine, args[0], TYPE_ASYNCIO_CONDITION_WAIT);
}

static NATIVE(get_lock) {
    return value_at(machine, ((const Condition *)object_of(machine, args[0]))->lock);
}

static const Method condition_methods[] = {
    PRIMITIVE_METHODS,
    {"_waiters", waiters, NULL, ON_CPYTHON},
    {"_lock", get_lock, NULL, ON_CPYTHON},
    LOCK_METHODS,
    {"wait", wait_for_notice, "", ON_CPYTHON},
    {"wait_for", wait_for_predicate, "predicate", ON_CPYTHON},
    {"notify", notify, "n=", ON_CPYTHON},
    {"notify_all", notify_all, "", ON_CPYTHON},
    {0},
};

const Type asyncio_condition_type = {
    .id = TYPE_ASYNCIO_CONDITION,
    .name = "Condition",
    .fixed = {.size = sizeof(Condition),
              .lines = FIELD(Condition, waiters),
              .refs = FIELD(Condition, lock) | LINE_REFS(Condition, waiters) |
                      FIELD(Condition, instance)},
    .methods = condition_methods,
    .set_attribute = primitive_set_attribute,
    .describe = lock_describe,
    .adopt = adopt,
    .async_enter = lock_enter,
    .async_exit = lock_exit,
};

const Type asyncio_condition_wait_type =
    WAITING_TYPE(TYPE_ASYNCIO_CONDITION_WAIT, "wait", resume_wait);
const Type asyncio_condition_wait_for_type =
    WAITING_TYPE(TYPE_ASYNCIO_CONDITION_WAIT_FOR, "wait_for", resume_wait_for);
