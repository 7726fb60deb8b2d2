#include "runtime/cpython/timeout.h"
#include "runtime/cpython/describe.h"
#include "runtime/cpython/handle.h"
#include "vm/core/call.h"
#include "vm/objects/classes/class.h"

// One that a program holds. wait_for's has only the first part.
typedef struct HeldTimeout {
    Timeout timeout;
    Instant deadline; // until it is entered
    Value time;       // as it was given, or None
    Value when;
    TimeoutUnit unit;
} HeldTimeout;

static void stop(Machine *machine, Timeout *timeout) {
    loop_cancel_timer(machine, timeout->soon ? heap_at(machine, timeout->soon) : timeout);
    timeout->soon = 0;
}

static void arm(Machine *machine, Timeout *timeout, Instant deadline) {
    if (clock_is_future(machine, deadline)) {
        timer_start(machine, timeout, deadline);
    } else {
        Handle *handle = handle_new(machine, TYPE_ASYNCIO_HANDLE, loop_of(machine),
                                    value_of(machine, timeout), UNBOUND, UNBOUND);
        timeout->soon = ref_of(machine, handle);
        loop_make_due(machine, handle);
    }
}

static void enter(Machine *machine, Timeout *timeout, const void *scope, SiteId site) {
    timeout->timed.object.state = TIMEOUT_ENTERED;
    timeout->task = ref_of(machine, machine->task);
    timeout->scope = ref_of(machine, scope);
    timeout->cancelling = ((const CPythonTask *)machine->task)->cancelling;
    timeout->site = site;
}

Timeout *timeout_begin(Machine *machine, const void *scope, SiteId site, Instant deadline) {
    Timeout *timeout = heap_new(machine, TYPE_ASYNCIO_DEADLINE, sizeof *timeout);
    enter(machine, timeout, scope, site);
    timer_start(machine, timeout, deadline);
    return timeout;
}

Value timeout_fire(Machine *machine, void *owner) {
    Timeout *timeout = owner;
    Task *task = heap_at(machine, timeout->task);
    if (timeout->waiter && !future_release(machine, heap_at(machine, timeout->waiter), NONE))
        return NONE;
    timeout->soon = 0;
    timeout->last_event = timeout_note_firing(machine, task, timeout->site, timeout->last_event);
    if (timeout->waiter)
        return NONE;
    Cancel *cancel = cancel_new(machine, ORIGIN_TIMEOUT, task, timeout->site, timeout->last_event);
    cancel->scope = timeout->scope;
    timeout->cancel = ref_of(machine, cancel);
    if (task_cancel(machine, (CPythonTask *)task, cancel) == RAISED)
        return RAISED;
    timeout->timed.object.state = TIMEOUT_EXPIRING;
    return NONE;
}

// Puts a TimeoutError just above the first CancelledError among the error's contexts.
RARE static void join_contexts(Machine *machine, Value error) {
    Value context_name = string_named(machine, "__context__");
    while (is_exception(error)) {
        Value context = attribute_named(machine, error, context_name);
        if (is_cancellation(machine, context)) {
            Value timed_out = exception_from(
                machine, VALUE_OF(TYPE_EXCEPTION_CLASS, CLASS_TIMEOUT_ERROR), context);
            attribute_set_named(machine, timed_out, context_name, context);
            attribute_set_named(machine, error, context_name, timed_out);
            return;
        }
        error = context;
    }
}

Value timeout_end(Machine *machine, Timeout *timeout, Value outcome) {
    stop(machine, timeout);
    bool expired = timeout->timed.object.state == TIMEOUT_EXPIRING;
    timeout->timed.object.state = expired ? TIMEOUT_EXPIRED : TIMEOUT_EXITED;
    if (expired) {
        CPythonTask *task = heap_at(machine, timeout->task);
        bool cancelled = outcome == RAISED && counts_as_cancel(machine, machine->exception);
        bool translates = task_uncancel(machine, task) <= timeout->cancelling && cancelled;
        if (translates && ((const Exception *)object_of(machine, machine->exception))->seen_by !=
                              ref_of(machine, machine->task))
            cancel_deliver(machine, machine->task, machine->exception, DELIVERY_IN_ASYNCIO);
        if (outcome == RAISED && !cancelled && task->cancelling <= timeout->cancelling &&
            behaves(machine, TIMEOUT_JOINS_THE_CONTEXTS) && program_uses(machine, USES_CONTEXTS))
            join_contexts(machine, machine->exception);
        if (translates || !cancelled)
            cancel_withdraw(machine, &task->task, heap_at(machine, timeout->scope));
        if (translates)
            return timeout_translate(machine, timeout->site, timeout->last_event,
                                     machine->exception);
    }
    if (!timeout->last_event)
        return outcome;
    return timeout_note_exit(machine, timeout->site, timeout->last_event,
                             heap_at_or_null(machine, timeout->cancel), outcome);
}

// Returns NONE or RAISED.
static Value set_time(Machine *machine, HeldTimeout *held, Value time, TimeoutUnit unit) {
    Value outcome = NONE;
    if (is_unknown(time)) {
        time = clock_timeout(machine, time, SECOND_NS);
        unit = TIMEOUT_SECONDS;
    }
    if (time != NONE)
        outcome = unit == TIMEOUT_AT ? clock_instant_at(machine, time, &held->deadline)
                                     : clock_deadline(machine, time, SECOND_NS, &held->deadline);
    if (outcome == RAISED)
        return RAISED;
    held->time = time;
    held->unit = unit;
    if (program_uses(machine, USES_DEADLINES))
        held->when = time == NONE || unit == TIMEOUT_AT ? time : clock_reading_after(machine, time);
    return NONE;
}

static void start(Machine *machine, HeldTimeout *held) {
    Timeout *timeout = &held->timeout;
    if (held->time != NONE || timeout->last_event)
        timeout->last_event =
            timeout_note_start(machine, heap_at(machine, timeout->task), machine_site(machine),
                               held->time, held->unit, timeout->last_event);
    if (held->time != NONE)
        arm(machine, timeout, held->deadline);
    held->deadline = 0;
    held->time = NONE;
}

static Value timeout_new(Machine *machine, Value time, TimeoutUnit unit) {
    HeldTimeout *held = heap_new(machine, TYPE_ASYNCIO_TIMEOUT, sizeof *held);
    return set_time(machine, held, time, unit) == RAISED ? RAISED : value_of(machine, held);
}

HOT NATIVE(asyncio_timeout) {
    return loop_require_running(machine) == RAISED ? RAISED
                                                   : timeout_new(machine, args[0], TIMEOUT_SECONDS);
}

NATIVE(asyncio_timeout_at) {
    return timeout_new(machine, args[0], TIMEOUT_AT);
}

HOT static Value enter_timeout(Machine *machine, Value self) {
    HeldTimeout *held = object_of(machine, self);
    if (held->timeout.timed.object.state != TIMEOUT_CREATED)
        return raise_message(machine, CLASS_RUNTIME_ERROR, "Timeout has already been entered");
    if (!machine->task)
        return raise_message(machine, CLASS_RUNTIME_ERROR, "Timeout should be used inside a task");
    enter(machine, &held->timeout, held, machine_site(machine));
    start(machine, held);
    return self;
}

HOT static Value exit_timeout(Machine *machine, Value self, Value exception) {
    Value outcome = timeout_end(machine, object_of(machine, self),
                                exception == NONE ? NONE : raise_value(machine, exception));
    return outcome == RAISED && machine->exception != exception ? RAISED : NONE;
}

static const char *const state_names[] = {"created", "active", "expiring", "expired", "finished"};

static NATIVE(reschedule) {
    HeldTimeout *held = object_of(machine, args[0]);
    TimeoutState state = held->timeout.timed.object.state;
    if (state == TIMEOUT_CREATED)
        return raise_message(machine, CLASS_RUNTIME_ERROR, "Timeout has not been entered");
    if (state != TIMEOUT_ENTERED)
        return raise_message(machine, CLASS_RUNTIME_ERROR, "Cannot change state of %s Timeout",
                             state_names[state]);
    stop(machine, &held->timeout);
    if (set_time(machine, held, args[1], TIMEOUT_AT) == RAISED)
        return RAISED;
    start(machine, held);
    return NONE;
}

static NATIVE(has_expired) {
    TimeoutState state = ((const Object *)object_of(machine, args[0]))->state;
    return boolean_value(state == TIMEOUT_EXPIRING || state == TIMEOUT_EXPIRED);
}

static NATIVE(when) {
    return ((const HeldTimeout *)object_of(machine, args[0]))->when;
}

static NATIVE(get_task) {
    return value_or_none(machine, ((const Timeout *)object_of(machine, args[0]))->task);
}

// All that is known of it is whether there is one.
static NATIVE(handler) {
    const Timeout *timeout = object_of(machine, args[0]);
    bool is_set = timeout->timed.timer || timeout->timed.object.flags & TIMER_DUE || timeout->soon;
    return is_set ? unknown_labelled(machine, "Timeout._timeout_handler") : NONE;
}

static Value describe(Machine *machine, Value self, GString *out) {
    const HeldTimeout *held = object_of(machine, self);
    TimeoutState state = held->timeout.timed.object.state;
    double seconds = 0;
    bool has_number = number_of(machine, held->when, &seconds);
    if (state == TIMEOUT_ENTERED && !has_number && handler(machine, &self, 1) != NONE)
        return unmodelled(machine, "the deadline in a Timeout's text is not modelled");
    g_string_append_printf(out, "<Timeout [%s]", state_names[state]);
    if (state == TIMEOUT_ENTERED)
        describe_field(machine, " when=",
                       has_number ? call_value(machine, VALUE_OF(TYPE_BUILTIN, BUILTIN_ROUND),
                                               (Value[]){held->when, integer_value(3)}, 2, UNBOUND)
                                  : NONE,
                       out);
    g_string_append_c(out, '>');
    return NONE;
}

static const Method timeout_methods[] = {
    {"_when", when, NULL, ON_CPYTHON},
    {"_task", get_task, NULL, ON_CPYTHON},
    {"_timeout_handler", handler, NULL, ON_CPYTHON},
    {"reschedule", reschedule, "when", ON_CPYTHON},
    {"expired", has_expired, "", ON_CPYTHON},
    {"when", when, "", ON_CPYTHON},
    {0},
};

const Type asyncio_timeout_type = {
    .id = TYPE_ASYNCIO_TIMEOUT,
    .name = "Timeout",
    .fixed = {.size = sizeof(HeldTimeout),
              .refs = TIMEOUT_REFS,
              .values = FIELD(HeldTimeout, time) | FIELD(HeldTimeout, when),
              .instants = FIELD(HeldTimeout, deadline),
              .trace = TIMEOUT_TRACE},
    .methods = timeout_methods,
    .describe = describe,
    .async_enter = enter_timeout,
    .async_exit = exit_timeout,
};

const Type asyncio_deadline_type = {
    .id = TYPE_ASYNCIO_DEADLINE,
    .name = "Timeout",
    .fixed = {.size = sizeof(Timeout), .refs = TIMEOUT_REFS, .trace = TIMEOUT_TRACE},
};
