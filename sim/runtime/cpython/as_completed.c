#include "runtime/cpython/locks.h"

// `object.state` is 1 once it has started.
typedef struct Completions {
    Timed timed;
    Value futures;
    Value timeout;
    Ref done; // a queue of futures, and of None for each that the deadline cut off
    uint32_t unfinished;
    uint32_t turns_left;
    Ref task; // that set its deadline
    SiteId site;
    Seq last_event;
} Completions;

// `object.flags` is 1 once it waits.
typedef struct NextCompletion {
    Coroutine coroutine;
    Ref completions;
    bool gives_future; // for `async for`, which also takes its turn only when it is awaited
} NextCompletion;

CALLBACK(completions_on_child_done) {
    Completions *completions = target;
    if (!completions->unfinished)
        return NONE;
    queue_put_now(machine, heap_at(machine, completions->done), value_of(machine, argument));
    if (--completions->unfinished == 0 && completions->last_event) {
        loop_cancel_timer(machine, completions);
        event_emit(machine, (Event){.kind = EVENT_TIMEOUT_EXITED,
                                    .task = heap_at_or_null(machine, completions->task),
                                    .site = completions->site,
                                    .cause = completions->last_event,
                                    .subject = NONE,
                                    .other = NONE});
    }
    return NONE;
}

APART Value completions_time_out(Machine *machine, void *owner) {
    Completions *completions = owner;
    completions->last_event =
        timeout_note_firing(machine, heap_at_or_null(machine, completions->task), completions->site,
                            completions->last_event);
    Ref futures = sequence_items(machine, completions->futures);
    for (uint32_t i = 0; i < vector_length(machine, futures); i++)
        future_remove_callback(machine, object_of(machine, values_in(machine, futures)[i]),
                               CALLBACK_COMPLETED, completions);
    for (; completions->unfinished; completions->unfinished--)
        queue_put_now(machine, heap_at(machine, completions->done), NONE);
    return NONE;
}

static void watch_futures(Machine *machine, Completions *completions, Ref futures) {
    Ref done = 0;
    for (uint32_t i = 0; i < vector_length(machine, futures); i++) {
        Waitable *future = object_of(machine, values_in(machine, futures)[i]);
        if (future_is_done(future))
            values_push(machine, &done, value_of(machine, future));
        else
            future_add_callback(machine, future, CALLBACK_COMPLETED, completions);
    }
    members_in_walk_order(machine, values_in(machine, done), vector_length(machine, done));
    for (uint32_t i = 0; i < vector_length(machine, done); i++)
        future_add_callback(machine, object_of(machine, values_in(machine, done)[i]),
                            CALLBACK_COMPLETED, completions);
}

static Value start(Machine *machine, Completions *completions) {
    completions->timed.object.state = true;
    if (is_single_awaitable(machine, completions->futures))
        return raise_message(machine, CLASS_TYPE_ERROR,
                             behaves(machine, AS_COMPLETED_STARTS_AT_ONCE)
                                 ? "expects an iterable of awaitables, not %s"
                                 : "expect an iterable of futures, not %s",
                             type_name_of(machine, completions->futures));
    Loop *loop = loop_given(machine, NONE);
    if (!loop)
        return RAISED;
    loop_select(machine, loop);
    Value members = set_members(machine, completions->futures);
    if (members == RAISED || members_to_futures(machine, members) == RAISED)
        return RAISED;
    completions->futures = members;
    completions->done = ref_of(machine, queue_new_internal(machine));
    completions->unfinished = vector_length(machine, sequence_items(machine, members));
    watch_futures(machine, completions, sequence_items(machine, members));
    if (completions->unfinished && !is_absent(completions->timeout)) {
        if (loop_call_later(machine, completions, completions->timeout) == RAISED)
            return RAISED;
        completions->task = ref_or_zero(machine, machine->task);
        completions->last_event = timeout_note_start(machine, machine->task, completions->site,
                                                     completions->timeout, TIMEOUT_SECONDS, 0);
    }
    completions->timeout = NONE;
    completions->turns_left = completions->unfinished;
    return NONE;
}

NATIVE(asyncio_as_completed) {
    Completions *completions = heap_new(machine, TYPE_ASYNCIO_COMPLETIONS, sizeof *completions);
    completions->futures = args[0];
    completions->timeout = clock_timeout(machine, args[1], SECOND_NS);
    completions->site = machine_site(machine);
    if (behaves(machine, AS_COMPLETED_STARTS_AT_ONCE) && start(machine, completions) == RAISED)
        return RAISED;
    return value_of(machine, completions);
}

static Value next_completion_new(Machine *machine, Value completions, bool gives_future) {
    NextCompletion *next = heap_new(machine, TYPE_ASYNCIO_NEXT_COMPLETION, sizeof *next);
    next->completions = payload_of(completions);
    next->gives_future = gives_future;
    return value_of(machine, next);
}

static Value iterate_self(G_GNUC_UNUSED Machine *machine, Value self) {
    return self;
}

static Value next_awaitable(Machine *machine, Value self) {
    Completions *completions = object_of(machine, self);
    if (!completions->timed.object.state && start(machine, completions) == RAISED)
        return RAISED;
    if (!completions->turns_left)
        return EXHAUSTED;
    completions->turns_left--;
    return next_completion_new(machine, self, false);
}

static NATIVE(async_iterate) {
    return args[0];
}

static NATIVE(async_next) {
    return next_completion_new(machine, args[0], true);
}

static Value resume_next_completion(Machine *machine, Coroutine *self, Value sent) {
    const NextCompletion *next = (NextCompletion *)self;
    Completions *completions = heap_at(machine, next->completions);
    if (!self->object.flags++) {
        if (next->gives_future && !completions->turns_left)
            return raise_class(machine, CLASS_STOP_ASYNC_ITERATION);
        completions->turns_left -= next->gives_future;
        return await_value(machine, queue_get(machine, heap_at(machine, completions->done)));
    }
    if (sent == RAISED) {
        completions->turns_left += behaves(machine, AS_COMPLETED_OFFERS_A_CANCELLED_TURN_AGAIN);
        return RAISED;
    }
    if (sent == NONE)
        return timeout_translate(machine, completions->site, completions->last_event, UNBOUND);
    return next->gives_future ? future_value(machine, object_of(machine, sent))
                              : future_result(machine, object_of(machine, sent));
}

const Type asyncio_completions_type = {
    .id = TYPE_ASYNCIO_COMPLETIONS,
    .name = "as_completed",
    .fixed = {.size = sizeof(Completions),
              .refs = FIELD(Completions, done) | FIELD(Completions, task),
              .unordered = FIELD(Completions, futures),
              .values = FIELD(Completions, futures) | FIELD(Completions, timeout),
              .trace = FIELD(Timed, timer) | FIELD(Completions, last_event)},
    .methods = (const Method[]){{"__aiter__", async_iterate, "", AS_COMPLETED_STARTS_AT_ONCE},
                                {"__anext__", async_next, "", AS_COMPLETED_STARTS_AT_ONCE},
                                {0}},
    .iterate = iterate_self,
    .next = next_awaitable,
};

const Type asyncio_next_completion_type = {
    .id = TYPE_ASYNCIO_NEXT_COMPLETION,
    COROUTINE_TYPE("_wait_for_one", resume_next_completion),
    .fixed = {.size = sizeof(NextCompletion),
              .refs = COROUTINE_REFS | FIELD(NextCompletion, completions)},
};
