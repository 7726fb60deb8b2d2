#include "runtime/cpython/describe.h"
#include "vm/objects/classes/class.h"

bool is_single_awaitable(const Machine *machine, Value value) {
    return holds_future(machine, value) || asyncio_takes_for_coroutine(machine, value);
}

// An unknown among several is taken for a future, which some other code will settle.
static Waitable *future_for_unknown(Machine *machine, Value unknown) {
    Waitable *future = future_new(machine);
    future->result = unknown_from(machine, unknown);
    loop_call_later(machine, future, future->result);
    return future;
}

Value members_to_futures(Machine *machine, Value members) {
    Ref items = sequence_items(machine, members);
    Ref others = 0;
    uint32_t futures = 0;
    for (uint32_t i = 0; i < vector_length(machine, items); i++) {
        Value member = values_in(machine, items)[i];
        if (holds_future(machine, member))
            values_in(machine, items)[futures++] = native_of(machine, member);
        else if (is_unknown(member))
            values_in(machine, items)[futures++] =
                value_of(machine, future_for_unknown(machine, member));
        else
            values_push(machine, &others, member);
    }
    // The order in which the tasks are made is that of a set.
    members_in_walk_order(machine, values_in(machine, others), vector_length(machine, others));
    for (uint32_t i = 0; i < vector_length(machine, others); i++) {
        Waitable *future = future_from(machine, values_in(machine, others)[i]);
        if (!future)
            return RAISED;
        values_in(machine, items)[futures++] = value_of(machine, future);
    }
    return NONE;
}

typedef enum ReturnWhen {
    ALL_COMPLETED,
    FIRST_COMPLETED,
    FIRST_EXCEPTION,
    RETURN_WHEN_COUNT,
} ReturnWhen;

typedef struct Wait {
    Coroutine coroutine;
    Value futures;
    Value timeout;
    Value unknowns; // a dict of the unknown members, by the futures that stand for them
    Ref waiter;     // it also owns the timer
    ReturnWhen return_when;
    uint32_t unfinished;
} Wait;

static ReturnWhen return_when_named(Machine *machine, Value name) {
    static const char *const names[] = {"ALL_COMPLETED", "FIRST_COMPLETED", "FIRST_EXCEPTION"};
    if (is_unknown(name))
        return truth_of(machine, name) == VALUE_TRUE ? ALL_COMPLETED : FIRST_COMPLETED;
    if (!is_string(name))
        return name == UNBOUND ? ALL_COMPLETED : RETURN_WHEN_COUNT;
    ReturnWhen when = 0;
    while (when < RETURN_WHEN_COUNT && strcmp(string_chars(machine, name).bytes, names[when]) != 0)
        when++;
    return when;
}

NATIVE(asyncio_wait) {
    Wait *wait = heap_new(machine, TYPE_ASYNCIO_WAIT, sizeof *wait);
    wait->futures = args[0];
    wait->timeout = clock_timeout(machine, args[1], SECOND_NS);
    wait->return_when = return_when_named(machine, args[2]);
    return value_of(machine, wait);
}

CALLBACK(wait_on_child_done) {
    Wait *wait = target;
    bool failed = ((const Waitable *)argument)->object.state == FUTURE_RAISED;
    if (wait->return_when == FIRST_EXCEPTION && wait->unfinished > 1)
        future_mark_retrieved(argument);
    if (--wait->unfinished == 0 || wait->return_when == FIRST_COMPLETED ||
        (wait->return_when == FIRST_EXCEPTION && failed)) {
        loop_cancel_timer(machine, heap_at(machine, wait->waiter));
        future_release(machine, heap_at(machine, wait->waiter), NONE);
    }
    return NONE;
}

static void unwrap_members(Machine *machine, Wait *wait) {
    for (uint32_t i = 0; i < sequence_count(machine, wait->futures); i++) {
        Value *member = &sequence_values(machine, wait->futures)[i];
        if (holds_future(machine, *member))
            *member = native_of(machine, *member);
        if (!is_unknown(*member))
            continue;
        Value future = value_of(machine, future_for_unknown(machine, *member));
        if (wait->unknowns == UNBOUND)
            wait->unknowns = dict_new(machine);
        item_set(machine, wait->unknowns, future, *member);
        *member = future;
    }
}

// As the caller gave it.
static Value member_for(Machine *machine, const Wait *wait, Value future) {
    Value unknown = wait->unknowns == UNBOUND ? UNBOUND : dict_get(machine, wait->unknowns, future);
    return unknown == UNBOUND ? future_value(machine, object_of(machine, future)) : unknown;
}

// Leaves a list of distinct futures in `futures`. Returns NONE or RAISED.
static Value check_arguments(Machine *machine, Wait *wait) {
    if (is_single_awaitable(machine, wait->futures))
        return raise_message(machine, CLASS_TYPE_ERROR, "expect a list of futures, not %s",
                             type_name_of(machine, wait->futures));
    // Its caller has seen to it that an unknown collection is not empty.
    if (is_unknown(wait->futures))
        wait->futures = sequence_new(
            machine, TYPE_LIST,
            (Value[]){unknown_from(machine, wait->futures), unknown_from(machine, wait->futures)},
            2);
    Value any = truth_of(machine, wait->futures);
    if (any != VALUE_TRUE)
        return any == RAISED
                   ? RAISED
                   : raise_message(machine, CLASS_VALUE_ERROR, "Set of %s/Futures is empty.",
                                   behaves(machine, WAIT_REFUSES_COROUTINES) ? "Tasks"
                                                                             : "coroutines");
    if (wait->return_when == RETURN_WHEN_COUNT)
        return raise_unworded(machine, CLASS_VALUE_ERROR, "Invalid return_when value");
    Value members = set_members(machine, wait->futures);
    if (members == RAISED)
        return RAISED;
    wait->futures = members;
    unwrap_members(machine, wait);
    // Code that is scanned and does this was written for an older runtime.
    if (!behaves(machine, WAIT_REFUSES_COROUTINES) || machine->program->is_scan)
        return members_to_futures(machine, members);
    Ref items = sequence_items(machine, members);
    for (uint32_t i = 0; i < vector_length(machine, items); i++)
        if (is_coroutine(machine, values_in(machine, items)[i]))
            return raise_message(machine, CLASS_TYPE_ERROR,
                                 "Passing coroutines is forbidden, use tasks explicitly.");
    return NONE;
}

static Value start(Machine *machine, Wait *wait) {
    if (check_arguments(machine, wait) == RAISED)
        return RAISED;
    Ref futures = sequence_items(machine, wait->futures);
    wait->unfinished = vector_length(machine, futures);
    if (!wait->unfinished)
        return raise_message(machine, CLASS_ASSERTION_ERROR, "Set of Futures is empty.");
    Waitable *waiter = future_new(machine);
    wait->waiter = ref_of(machine, waiter);
    if (!is_absent(wait->timeout) && loop_call_later(machine, waiter, wait->timeout) == RAISED)
        return RAISED;
    wait->timeout = NONE;
    for (uint32_t i = 0; i < vector_length(machine, futures); i++) {
        Value future = values_in(machine, futures)[i];
        if (!is_future(future))
            return raise_message(machine, CLASS_ATTRIBUTE_ERROR,
                                 "'%s' object has no attribute 'add_done_callback'",
                                 type_name_of(machine, future));
        future_add_callback(machine, object_of(machine, future), CALLBACK_WAITED, wait);
    }
    return future_await(machine, waiter);
}

HOT static Value resume_wait(Machine *machine, Coroutine *self, Value sent) {
    Wait *wait = (Wait *)self;
    if (!self->object.flags++)
        return start(machine, wait);
    loop_cancel_timer(machine, heap_at(machine, wait->waiter));
    Ref futures = sequence_items(machine, wait->futures);
    Value parts[] = {sequence_new(machine, TYPE_LIST, NULL, 0),
                     sequence_new(machine, TYPE_LIST, NULL, 0)};
    for (uint32_t i = 0; i < vector_length(machine, futures); i++) {
        Waitable *future = object_of(machine, values_in(machine, futures)[i]);
        future_remove_callback(machine, future, CALLBACK_WAITED, wait);
        values_push(machine,
                    &((Sequence *)object_of(machine, parts[!future_is_done(future)]))->items,
                    member_for(machine, wait, value_of(machine, future)));
    }
    if (sent == RAISED)
        return RAISED;
    return sequence_new(machine, TYPE_TUPLE,
                        (Value[]){set_from(machine, parts[0]), set_from(machine, parts[1])}, 2);
}

const Type asyncio_wait_type = {
    .id = TYPE_ASYNCIO_WAIT,
    COROUTINE_TYPE("wait", resume_wait),
    .fixed = {.size = sizeof(Wait),
              .refs = COROUTINE_REFS | FIELD(Wait, waiter),
              .unordered = FIELD(Wait, futures),
              .values = FIELD(Wait, futures) | FIELD(Wait, timeout) | FIELD(Wait, unknowns)},
};

Ref wait_futures(const Machine *machine, const Coroutine *wait) {
    return sequence_items(machine, ((const Wait *)wait)->futures);
}
