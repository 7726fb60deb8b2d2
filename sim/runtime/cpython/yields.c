// Awaiting as generators spell it: a future gives itself, and that is yielded to the task.
#include "runtime/cpython/describe.h"
#include "vm/core/frame.h"

// `object.state` is 1 once it has given its future.
typedef struct FutureIterator {
    Object object;
    Ref future;
} FutureIterator;

Value future_iterate(Machine *machine, Value self) {
    FutureIterator *iterator = heap_new(machine, TYPE_ASYNCIO_FUTURE_ITERATOR, sizeof *iterator);
    iterator->future = payload_of(self);
    return value_of(machine, iterator);
}

static Value iterate_self(G_GNUC_UNUSED Machine *machine, Value self) {
    return self;
}

static Value next(Machine *machine, Value self) {
    FutureIterator *iterator = object_of(machine, self);
    Waitable *future = heap_at(machine, iterator->future);
    if (future_is_done(future))
        return future_result(machine, future) == RAISED ? RAISED : EXHAUSTED;
    if (iterator->object.state)
        return raise_message(machine, CLASS_RUNTIME_ERROR, "await wasn't used with future");
    iterator->object.state = true;
    loop_of(machine)->shared.blocking = iterator->future;
    return future_value(machine, future);
}

static Value await_future(Machine *machine, Value self) {
    return future_await(machine,
                        heap_at(machine, ((FutureIterator *)object_of(machine, self))->future));
}

const Type asyncio_future_iterator_type = {
    .id = TYPE_ASYNCIO_FUTURE_ITERATOR,
    .name = "FutureIter",
    .fixed = {.size = sizeof(FutureIterator), .refs = FIELD(FutureIterator, future)},
    .unmodelled = "send throw close",
    .iterate = iterate_self,
    .next = next,
    .await = await_future,
};

RARE Value task_take_yield(Machine *machine, Value yielded) {
    if (yielded == NONE || !machine->task)
        return task_give_way(machine);
    if (is_unknown(yielded))
        return await_value(machine, yielded);
    Waitable *future = future_in(machine, yielded);
    Ref blocking = loop_of(machine)->shared.blocking;
    loop_of(machine)->shared.blocking = 0;
    if (future && ref_of(machine, future) == blocking)
        return future_await(machine, future);
    if (future)
        raise_unworded(machine, CLASS_RUNTIME_ERROR, "yield was used instead of yield from");
    else
        raise_about(machine, CLASS_RUNTIME_ERROR, "Task got bad yield: ", yielded, "");
    loop_call_soon(machine, CALLBACK_STEP, machine->task, object_of(machine, machine->exception));
    return SUSPENDED;
}

NATIVE(asyncio_as_coroutine) {
    if (!generator_frame(machine, args[0]))
        return args[0];
    Coroutine *frame = generator_as_coroutine(machine, args[0]);
    frame->object.flags |= FRAME_ITERABLE;
    return value_of(machine, frame);
}
