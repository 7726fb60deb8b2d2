// What libraries read of the insides of locks, events, conditions, semaphores and queues.
#include "runtime/cpython/locks.h"
#include "vm/core/call.h"
#include "vm/objects/classes/class.h"

#include <math.h>

// `object.state` is the type of the coroutines that wait.
typedef struct Waiters {
    Object object;
    Value owner;
} Waiters;

static Line *line_of(Machine *machine, Value owner, TypeId type) {
    switch (type_of(owner)) {
    case TYPE_ASYNCIO_EVENT:
        return &((AsyncEvent *)object_of(machine, owner))->waiters;
    case TYPE_ASYNCIO_LOCK:
        return &((Lock *)object_of(machine, owner))->waiters;
    case TYPE_ASYNCIO_CONDITION:
        return &((Condition *)object_of(machine, owner))->waiters;
    case TYPE_ASYNCIO_SEMAPHORE:
    case TYPE_ASYNCIO_BOUNDED_SEMAPHORE:
        return semaphore_line(machine, owner);
    default:
        return queue_line(machine, owner, type);
    }
}

// The model takes a future out of its line as it wakes it. But for a queue's, the real one stays
// until its task has run.
static Value futures_of(Machine *machine, Value owner, TypeId type) {
    Value futures = list_new(machine);
    bool keeps_woken = type != TYPE_ASYNCIO_QUEUE_GET && type != TYPE_ASYNCIO_QUEUE_PUT;
    machine_charge(machine, machine->state.tasks_alive);
    for (const Task *task = heap_at_or_null(machine, machine->state.first_task);
         task && keeps_woken; task = heap_at_or_null(machine, task->next)) {
        const Waiting *waiting = heap_at(machine, task->innermost);
        if (task != machine->task && waiting->coroutine.object.type == type &&
            waiting->owner == payload_of(owner) && waiting->future &&
            !turn_is_in_line(heap_at(machine, waiting->future)))
            sequence_push(machine, futures, value_at(machine, waiting->future));
    }
    line_list(machine, line_of(machine, owner, type), futures);
    return futures;
}

Value waiters_view(Machine *machine, Value owner, TypeId type) {
    bool is_made_on_first_wait =
        type == TYPE_ASYNCIO_LOCK_ACQUIRE || type == TYPE_ASYNCIO_SEMAPHORE_ACQUIRE;
    if (is_made_on_first_wait && !line_of(machine, owner, type)->loop)
        return NONE;
    Waiters *view = heap_new(machine, TYPE_ASYNCIO_WAITERS, sizeof *view);
    view->object.state = type;
    view->owner = owner;
    return value_of(machine, view);
}

Value describe_closing(Machine *machine, Value owner, TypeId type, GString *out) {
    uint32_t count = sequence_count(machine, futures_of(machine, owner, type));
    if (count)
        g_string_append_printf(out, ", waiters:%u", count);
    g_string_append(out, "]>");
    return NONE;
}

static Value contents(Machine *machine, Value self) {
    const Waiters *view = object_of(machine, self);
    Value futures = futures_of(machine, view->owner, view->object.state);
    return call_value(machine, VALUE_OF(TYPE_BUILTIN, BUILTIN_DEQUE), &futures, 1, UNBOUND);
}

static Value length(Machine *machine, Value self) {
    return length_of(machine, contents(machine, self));
}

static Value truth(Machine *machine, Value self) {
    return truth_of(machine, contents(machine, self));
}

static Value iterate(Machine *machine, Value self) {
    return iterator_of(machine, contents(machine, self));
}

static Value get_item(Machine *machine, Value self, Value key) {
    return item_get(machine, contents(machine, self), key);
}

static Value contains(Machine *machine, Value self, Value item) {
    return operator_apply(machine, OPERATOR_IN, item, contents(machine, self));
}

static Value describe(Machine *machine, Value self, GString *out) {
    return write_repr(machine, contents(machine, self), out);
}

static NATIVE(copy) {
    return contents(machine, args[0]);
}

static bool is_queues(const Waiters *view) {
    return view->object.state == TYPE_ASYNCIO_QUEUE_GET ||
           view->object.state == TYPE_ASYNCIO_QUEUE_PUT;
}

static NATIVE(refuse_change) {
    machine_refuse(machine, "this change to the waiters of a primitive is not modelled");
}

static NATIVE(append) {
    const Waiters *view = object_of(machine, args[0]);
    // A semaphore counts on its own acquire() to use the permit that it wakes a waiter with.
    if (view->object.state == TYPE_ASYNCIO_SEMAPHORE_ACQUIRE && holds_future(machine, args[1]))
        return refuse_change(machine, args, count);
    line_append(machine, line_of(machine, view->owner, view->object.state), view->owner, args[1]);
    return NONE;
}

static NATIVE(remove_future) {
    const Waiters *view = object_of(machine, args[0]);
    const Waitable *future = future_in(machine, args[1]);
    if (line_remove_future(machine, line_of(machine, view->owner, view->object.state), args[1]) ||
        (future && future_is_done(future) && !is_queues(view)))
        return NONE;
    return raise_unworded(machine, CLASS_VALUE_ERROR, "deque.remove(x): x not in deque");
}

static NATIVE(pop_first) {
    Value first = get_item(machine, args[0], integer_value(0));
    TRY(first);
    if (!is_queues(object_of(machine, args[0])))
        return refuse_change(machine, args, count);
    remove_future(machine, (Value[]){args[0], first}, 2);
    return first;
}

static const Method waiters_methods[] = {
    {"copy", copy, "", ON_CPYTHON},
    {"append", append, "/ item", ON_CPYTHON},
    {"appendleft", refuse_change, "*", ON_CPYTHON},
    {"clear", refuse_change, "*", ON_CPYTHON},
    {"pop", refuse_change, "*", ON_CPYTHON},
    {"popleft", pop_first, "", ON_CPYTHON},
    {"remove", remove_future, "/ value", ON_CPYTHON},
    {0},
};

const PythonType asyncio_waiters_type = {
    .type = {.id = TYPE_ASYNCIO_WAITERS,
             .name = "deque",
             .fixed = {.size = sizeof(Waiters), .values = FIELD(Waiters, owner)},
             .methods = waiters_methods,
             .unmodelled = "count extend extendleft index insert maxlen reverse rotate",
             .truth = truth,
             .describe = describe,
             .iterate = iterate},
    .length = length,
    .contains = contains,
    .get_item = get_item,
};

Value primitive_set_attribute(Machine *machine, Value self, Symbol name, Value value) {
    const char *text = program_text(machine->program, name);
    Line *line = line_of(machine, self, TYPE_ASYNCIO_QUEUE_GET);
    bool is_flag = has_type(self, TYPE_ASYNCIO_LOCK)
                       ? strcmp(text, "_locked") == 0
                       : has_type(self, TYPE_ASYNCIO_EVENT) && strcmp(text, "_value") == 0;
    if (is_flag && has_type(value, TYPE_BOOLEAN)) {
        ((Object *)object_of(machine, self))->state = value == VALUE_TRUE;
    } else if (strcmp(text, "_loop") == 0) {
        line->loop = has_type(value, TYPE_ASYNCIO_LOOP) ? payload_of(value) : 0;
    } else if (is_flag || lists_word("_waiters _getters _putters", text)) {
        if (is_flag || value == UNBOUND || line->first || truth_of(machine, value) != VALUE_FALSE)
            machine_refuse(machine, "this change to a primitive's %s is not modelled", text);
        return line_bind(machine, line, self);
    } else {
        return DECLINED;
    }
    return NONE;
}

NATIVE(primitive_loop) {
    return value_or_none(machine, line_of(machine, args[0], TYPE_ASYNCIO_QUEUE_GET)->loop);
}

NATIVE(primitive_get_loop) {
    TRY(line_bind(machine, line_of(machine, args[0], TYPE_ASYNCIO_QUEUE_GET), args[0]));
    return primitive_loop(machine, args, count);
}

// An unknown size is the least at which tasks can contend.
Value primitive_size(Machine *machine, Value given, int64_t default_size) {
    double size = 0;
    if (given == UNBOUND)
        return integer_value(default_size);
    if (is_unknown(given))
        return integer_value(
            guess_otherwise(machine, DOUBT_VALUES, "an unknown size is large") ? 1000 : 1);
    given = native_of(machine, given);
    if (has_type(given, TYPE_BOOLEAN))
        return integer_value(payload_of(given));
    return number_of(machine, given, &size) ? given : raise_wrong_type(machine, given, "a number");
}

int64_t size_rounded_up(const Machine *machine, Value size) {
    const double limit = 1e18;
    double number = 0;
    number_of(machine, size, &number);
    return is_integer(size) ? integer_of(size) : (int64_t)ceil(fmax(fmin(number, limit), -limit));
}
