#include "runtime/cpython/future.h"

enum {
    RETURNS_EXCEPTIONS = 1,
    CANCEL_REQUESTED = 2,
    QUIET = 4,
};

typedef struct Gathering {
    Waitable future;
    uint32_t unfinished;
    Extent extent;
    Ref children[];
} Gathering;

const Type asyncio_gathering_type = {
    .id = TYPE_ASYNCIO_GATHERING,
    FUTURE_TYPE("_GatheringFuture", future_methods),
    .fixed = FUTURE_LAYOUT(Gathering, 0),
    .item = {.size = sizeof(Ref), .refs = 1},
};

const Ref *gather_children(const Waitable *future, uint32_t *count) {
    const Gathering *gathering = (const Gathering *)future;
    *count = gathering->extent.end;
    return gathering->children;
}

bool gather_only_counts(const Waitable *future, const Waitable *child) {
    return future_is_done(future) || future->object.flags & RETURNS_EXCEPTIONS ||
           child->object.state == FUTURE_RETURNED;
}

void gather_count_off(Waitable *future) {
    ((Gathering *)future)->unfinished--;
}

bool gather_is_cancelling(const Waitable *future) {
    return future->object.flags & CANCEL_REQUESTED;
}

Value gather_cancel(Machine *machine, Waitable *future, Cancel *cancel) {
    const Gathering *gathering = (Gathering *)future;
    Value any = VALUE_FALSE;
    machine_nest(machine);
    for (uint32_t i = 0; i < gathering->extent.end && any != RAISED; i++) {
        Value accepted = future_cancel(machine, heap_at(machine, gathering->children[i]), cancel);
        any = accepted == VALUE_FALSE ? any : accepted;
    }
    machine->nesting--;
    if (any == VALUE_TRUE)
        future->object.flags |= CANCEL_REQUESTED;
    return any;
}

// A cancelled child stands in the results as a new CancelledError, with its message or "".
static Value cancellation_of(Machine *machine, const Waitable *child) {
    Exception *error = exception_new(machine, CLASS_CANCELLED_ERROR);
    if (has_type(child->result, TYPE_CANCEL)) {
        Ref message = ((const Cancel *)object_of(machine, child->result))->message;
        error->args = message ? value_at(machine, message) : UNBOUND;
    } else if (child->object.type == TYPE_TASK && child->object.flags & TASK_KEEPS_MESSAGE) {
        error->args = ((const Exception *)object_of(machine, child->result))->args;
    }
    if (error->args == UNBOUND)
        error->args = sequence_new(machine, TYPE_TUPLE,
                                   (Value[]){VALUE_OF(TYPE_CONSTANT_STRING, SYMBOL_EMPTY)}, 1);
    return value_of(machine, error);
}

APART static Value results_of(Machine *machine, const Gathering *gathering) {
    Sequence *results = heap_new(machine, TYPE_LIST, sizeof *results);
    if (gathering->future.object.flags & QUIET)
        return value_of(machine, results);
    vector_reserve(machine, &results->items, TYPE_VALUES, gathering->extent.end);
    for (uint32_t i = 0; i < gathering->extent.end; i++) {
        Waitable *child = heap_at(machine, gathering->children[i]);
        values_push(machine, &results->items,
                    future_is_cancelled(child) ? cancellation_of(machine, child)
                                               : future_take(machine, child));
    }
    return value_of(machine, results);
}

HOT CALLBACK(gather_on_child_done) {
    Gathering *gathering = target;
    Waitable *outer = &gathering->future;
    Waitable *child = argument;
    gathering->unfinished--;
    if (!(outer->object.flags & QUIET))
        future_mark_retrieved(child);
    if (future_is_done(outer))
        return NONE;
    bool fails = !gather_only_counts(outer, child);
    if (fails && !future_is_cancelled(child))
        future_settle(machine, outer, FUTURE_RAISED, future_take(machine, child));
    else if (fails)
        future_settle(machine, outer, FUTURE_RAISED, future_cancelled_error(machine, child));
    else if (!gathering->unfinished && outer->object.flags & CANCEL_REQUESTED)
        // From the last child given, not the last to finish.
        future_settle(
            machine, outer, FUTURE_RAISED,
            future_cancelled_error(
                machine, heap_at(machine, gathering->children[gathering->extent.end - 1])));
    else if (!gathering->unfinished)
        future_settle(machine, outer, FUTURE_RETURNED, results_of(machine, gathering));
    return NONE;
}

// The first place of an awaitable that is given more than once. `seen` is a dict, for many.
static uint32_t first_place(Machine *machine, const Value *awaitables, uint32_t place, Value seen) {
    if (seen == UNBOUND) {
        uint32_t first = 0;
        while (awaitables[first] != awaitables[place])
            first++;
        return first;
    }
    Value first = dict_get(machine, seen, awaitables[place]);
    if (is_integer(first))
        return (uint32_t)integer_of(first);
    item_set(machine, seen, awaitables[place], integer_value(place));
    return place;
}

// The first child's loop is the gather's, and the others must be on it too.
static Waitable *child_for(Machine *machine, Gathering *gathering, Value awaitable) {
    Waitable *outer = &gathering->future;
    bool is_plain = has_type(awaitable, TYPE_FRAME) && outer->loop == machine->state.scheduler &&
                    loop_is_running(machine);
    Waitable *child = G_LIKELY(is_plain) || !outer->loop
                          ? future_from(machine, awaitable)
                          : future_on_loop(machine, awaitable, future_loop(machine, outer));
    if (child)
        outer->loop = child->loop;
    return child;
}

// False if one of them could not be made a future.
static bool adopt(Machine *machine, Gathering *gathering, const Value *awaitables, uint32_t count,
                  Ref *already_done) {
    enum {
        FEW = 24
    };
    Value seen =
        count > FEW && !(gathering->future.object.flags & QUIET) ? dict_new(machine) : UNBOUND;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t first =
            gathering->future.object.flags & QUIET ? i : first_place(machine, awaitables, i, seen);
        Waitable *child = first < i ? heap_at(machine, gathering->children[first])
                                    : child_for(machine, gathering, awaitables[i]);
        if (!child)
            return false;
        gathering->children[gathering->extent.end++] = ref_of(machine, child);
        if (first < i)
            continue;
        gathering->unfinished++;
        if (future_is_done(child) && behaves(machine, GATHER_SETTLES_DONE_CHILDREN_AT_ONCE))
            refs_push(machine, already_done, child);
        else
            future_add_callback(machine, child, CALLBACK_GATHERED, gathering);
    }
    return true;
}

static Waitable *gather(Machine *machine, const Value *awaitables, uint32_t count, uint16_t flags) {
    Gathering *gathering =
        heap_new(machine, TYPE_ASYNCIO_GATHERING, sizeof *gathering + (size_t)count * sizeof(Ref));
    Waitable *outer = &gathering->future;
    gathering->extent.capacity = count;
    outer->object.flags = flags;
    machine_charge(machine, count);
    Ref already_done = 0;
    if (!adopt(machine, gathering, awaitables, count, &already_done)) {
        // The children so far run on, and their callbacks find nothing to do.
        future_settle(machine, outer, FUTURE_CANCELLED, NONE);
        return NULL;
    }
    if (machine->task && behaves(machine, GATHER_FORGETS_ITS_WAITER_IN_A_CALLBACK))
        future_add_callback(machine, outer, CALLBACK_NOTHING, outer);
    for (uint32_t i = 0; i < vector_length(machine, already_done); i++)
        gather_on_child_done(machine, gathering,
                             heap_at(machine, refs_in(machine, already_done)[i]));
    return outer;
}

Waitable *gather_quietly(Machine *machine, Ref awaitables) {
    return gather(machine, values_in(machine, awaitables), vector_length(machine, awaitables),
                  RETURNS_EXCEPTIONS | QUIET);
}

HOT NATIVE(asyncio_gather) {
    Value returns_exceptions =
        args[count - 1] == UNBOUND ? VALUE_FALSE : truth_of(machine, args[count - 1]);
    if (returns_exceptions == RAISED)
        return RAISED;
    if (count == 1) {
        Value empty = asyncio_future(machine, &(Value){NONE}, 1);
        if (empty != RAISED)
            future_release(machine, object_of(machine, empty),
                           sequence_new(machine, TYPE_LIST, NULL, 0));
        return empty;
    }
    Waitable *outer =
        gather(machine, args, count - 1, returns_exceptions == VALUE_TRUE ? RETURNS_EXCEPTIONS : 0);
    return outer ? value_of(machine, outer) : RAISED;
}
