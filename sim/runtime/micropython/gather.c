// gather is a generator here, so it does nothing until it is awaited.
#include "runtime/micropython/loop.h"

// `object.flags` is 1 once it waits.
typedef struct Gather {
    Coroutine coroutine;
    Value children; // a list of awaitables, then of tasks, then of results
    Value state;    // how many are unfinished, or the exception to raise
    Ref task;       // unset if it gave up while adopting its children
    bool returns_exceptions;
} Gather;

NATIVE(micro_asyncio_gather) {
    Gather *gather = heap_new(machine, TYPE_MICRO_GATHER, sizeof *gather);
    gather->children = sequence_new(machine, TYPE_LIST, args, count - 1);
    gather->returns_exceptions =
        args[count - 1] != UNBOUND && truth_of(machine, args[count - 1]) == VALUE_TRUE;
    machine_charge(machine, count);
    return value_of(machine, gather);
}

Ref micro_gather_children(const Machine *machine, const Coroutine *gather) {
    return sequence_items(machine, ((const Gather *)gather)->children);
}

Value micro_gather_on_done(Machine *machine, void *waiter, Value outcome, bool raised) {
    Gather *gather = waiter;
    if (!gather->task)
        return raise_message(machine, CLASS_NAME_ERROR,
                             "local variable referenced before assignment");
    MicroTask *task = heap_at(machine, gather->task);
    if (task->data != DATA_GATHER)
        return NONE;
    if (raised && !gather->returns_exceptions)
        gather->state = outcome;
    else if (is_integer(gather->state))
        gather->state = integer_value(integer_of(gather->state) - 1);
    else
        return raise_unworded(machine, CLASS_TYPE_ERROR, "unsupported types for __isub__");
    if (!is_integer(gather->state) || gather->state == integer_value(0))
        micro_schedule(machine, task);
    return NONE;
}

// Returns NONE or RAISED.
static Value adopt(Machine *machine, Gather *gather, Value *children, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        MicroTask *child = micro_promote(machine, children[i]);
        if (!child)
            return RAISED;
        children[i] = value_of(machine, child);
    }
    int64_t state = 0;
    for (uint32_t i = 0; i < count; i++) {
        MicroTask *child = object_of(machine, children[i]);
        if (child->task.waitable.object.state == TASK_ALONE) {
            child->task.waitable.object.state = TASK_GATHERED;
            child->task.waitable.waiter = ref_of(machine, gather);
            state++;
        } else if (!micro_is_done(child)) {
            return raise_message(machine, CLASS_RUNTIME_ERROR, "can't gather");
        } else if (child->data != DATA_RESULT && !gather->returns_exceptions) {
            state = -(int64_t)count;
        }
    }
    gather->state = integer_value(state);
    gather->task = ref_of(machine, micro_current(machine));
    return NONE;
}

// Lets go of one child, and puts its result in its place. `cancelled_by` is an exception or NONE.
static Value collect(Machine *machine, Gather *gather, Value *place, Value cancelled_by) {
    MicroTask *child = object_of(machine, *place);
    Waitable *waitable = &child->task.waitable;
    if (waitable->object.state == TASK_GATHERED && waitable->waiter == ref_of(machine, gather)) {
        waitable->object.state = TASK_ALONE;
        waitable->waiter = 0;
        if (cancelled_by != NONE &&
            micro_cancel(machine, child,
                         cancel_passed_on(machine, cancelled_by, ORIGIN_HANDED_DOWN)) == RAISED)
            return RAISED;
        micro_leave_behind(machine, child, NONE);
        return NONE;
    }
    Value outcome = child->data == DATA_NONE ? NONE : waitable->result;
    if (child->data == DATA_RESULT || gather->returns_exceptions)
        *place = outcome;
    else if (is_integer(gather->state))
        gather->state = outcome;
    if (cancelled_by != NONE)
        micro_leave_behind(machine, child, cancelled_by);
    else if (*place == outcome || gather->state == outcome)
        task_note(machine, EVENT_RETRIEVED, &child->task);
    return NONE;
}

HOT static Value resume_gather(Machine *machine, Coroutine *self, Value sent) {
    Gather *gather = (Gather *)self;
    Ref children = micro_gather_children(machine, self);
    uint32_t count = vector_length(machine, children);
    if (!self->object.flags++) {
        if (adopt(machine, gather, values_in(machine, children), count) == RAISED)
            return RAISED;
        if (integer_of(gather->state) > 0) {
            micro_set_data(micro_current(machine), DATA_GATHER, UNBOUND);
            return SUSPENDED;
        }
    }
    Value cancelled_by = sent == RAISED ? machine->exception : NONE;
    if (sent == RAISED)
        gather->state = cancelled_by;
    for (uint32_t i = 0; i < count; i++)
        if (collect(machine, gather, &values_in(machine, children)[i], cancelled_by) == RAISED)
            return RAISED;
    // The callback of an earlier gather that failed half way can wake this one early.
    if (is_integer(gather->state) && integer_of(gather->state))
        return raise_message(machine, CLASS_TYPE_ERROR,
                             "exceptions must derive from BaseException");
    if (!is_exception(gather->state))
        return gather->children;
    ((Exception *)object_of(machine, gather->state))->seen_by = 0;
    return raise_value(machine, gather->state);
}

const Type micro_gather_type = {
    .id = TYPE_MICRO_GATHER,
    COROUTINE_TYPE("gather", resume_gather),
    .fixed = {.size = sizeof(Gather),
              .refs = COROUTINE_REFS | FIELD(Gather, task),
              .values = FIELD(Gather, children) | FIELD(Gather, state)},
};
