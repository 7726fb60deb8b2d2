#include "runtime/cpython/locks.h"
#include "vm/core/call.h"
#include "vm/objects/classes/class.h"

struct Queue {
    Object object;
    Ref items;
    Line getters;
    Line putters;
    Ref finished; // an Event
    Ref instance; // of a subclass
    bool is_shut_down;
    bool is_internal;
    bool is_plain; // first in, first out, and none of the program's code has a say in it
    int64_t most_items;
    int64_t unfinished;
    int64_t uncounted; // the same, where only its text could tell
    Value maxsize;     // as it was given
    Value container;   // once the program has asked for `_queue`, it has the items
};

static Queue *self_of(const Machine *machine, const Value *args) {
    return object_of(machine, args[0]);
}

// Returns NONE or RAISED.
static Value set_maxsize(Machine *machine, Queue *queue, Value given) {
    // None is an error only once the queue is asked whether it is full.
    Value size = given == NONE ? NONE : primitive_size(machine, given, 0);
    TRY(size);
    queue->most_items = size == NONE ? 1 : size_rounded_up(machine, size);
    queue->maxsize = size;
    queue->is_plain &= size != NONE;
    return NONE;
}

static Value queue_new(Machine *machine, Value size, TypeId type) {
    Queue *queue = heap_new(machine, type, sizeof *queue);
    queue->is_plain = type == TYPE_ASYNCIO_QUEUE;
    TRY(set_maxsize(machine, queue, size));
    queue->finished = payload_of(asyncio_event(machine, NULL, 0));
    event_set(machine, heap_at(machine, queue->finished));
    return value_of(machine, queue);
}

NATIVE(asyncio_queue) {
    return queue_new(machine, args[0], TYPE_ASYNCIO_QUEUE);
}

NATIVE(asyncio_lifo_queue) {
    return queue_new(machine, args[0], TYPE_ASYNCIO_LIFO_QUEUE);
}

NATIVE(asyncio_priority_queue) {
    return queue_new(machine, args[0], TYPE_ASYNCIO_PRIORITY_QUEUE);
}

Queue *queue_new_internal(Machine *machine) {
    Queue *queue = object_of(machine, queue_new(machine, UNBOUND, TYPE_ASYNCIO_QUEUE));
    queue->is_internal = true;
    return queue;
}

Line *queue_line(Machine *machine, Value queue, TypeId type) {
    Queue *self = object_of(machine, queue);
    return type == TYPE_ASYNCIO_QUEUE_GET ? &self->getters : &self->putters;
}

static NATIVE(container) {
    Queue *queue = self_of(machine, args);
    if (queue->container != UNBOUND)
        return queue->container;
    Value items = sequence_new(machine, TYPE_LIST, values_in(machine, queue->items),
                               vector_length(machine, queue->items));
    queue->items = 0;
    queue->is_plain = false;
    return queue->container =
               has_type(args[0], TYPE_ASYNCIO_QUEUE)
                   ? call_value(machine, VALUE_OF(TYPE_BUILTIN, BUILTIN_DEQUE), &items, 1, UNBOUND)
                   : items;
}

RARE static int64_t count_contained(Machine *machine, const Queue *queue) {
    Value length = length_of(machine, queue->container);
    if (!is_integer(length))
        machine_refuse(machine, "a queue whose items cannot be counted is not modelled");
    return integer_of(length);
}

static int64_t count_items(Machine *machine, const Queue *queue) {
    return G_LIKELY(queue->container == UNBOUND) ? vector_length(machine, queue->items)
                                                 : count_contained(machine, queue);
}

// One of the queue's methods as asyncio calls it, so that a subclass can have its own. It takes
// `item` unless that is UNBOUND.
APART static Value dispatch(Machine *machine, const Queue *queue, const char *name, Native *own,
                            Value item) {
    Value method = override_in(machine, queue->instance, name);
    if (method == UNBOUND)
        return own(machine, (Value[]){value_of(machine, queue), item}, 2);
    return call_value(machine, method, &item, item != UNBOUND, UNBOUND);
}

static NATIVE(size) {
    return integer_value(count_items(machine, self_of(machine, args)));
}

static NATIVE(empty) {
    return boolean_value(!count_items(machine, self_of(machine, args)));
}

static NATIVE(full) {
    const Queue *queue = self_of(machine, args);
    if (queue->most_items <= 0)
        return VALUE_FALSE;
    Value items = dispatch(machine, queue, "qsize", size, UNBOUND);
    TRY(items);
    return is_integer(items) && queue->maxsize != NONE
               ? boolean_value(integer_of(items) >= queue->most_items)
               : operator_apply(machine, OPERATOR_GREATER_EQUAL, items, queue->maxsize);
}

// Whether a getter or a putter has to wait: VALUE_TRUE, VALUE_FALSE or RAISED.
APART static Value ask_if_blocked(Machine *machine, const Queue *queue, bool gets) {
    Value answer = gets ? dispatch(machine, queue, "empty", empty, UNBOUND)
                        : dispatch(machine, queue, "full", full, UNBOUND);
    return has_type(answer, TYPE_BOOLEAN) || answer == RAISED ? answer : truth_of(machine, answer);
}

static bool is_plain(const Queue *queue) {
    return G_LIKELY(queue->is_plain);
}

static Value is_blocked(Machine *machine, const Queue *queue, bool gets) {
    if (!is_plain(queue))
        return ask_if_blocked(machine, queue, gets);
    uint32_t length = vector_length(machine, queue->items);
    return boolean_value(gets ? !length : queue->most_items > 0 && length >= queue->most_items);
}

// _put() and _get(). A priority queue uses heapq, which decides the order of equal items.
static NATIVE(store_item) {
    Queue *queue = self_of(machine, args);
    if (has_type(args[0], TYPE_ASYNCIO_PRIORITY_QUEUE))
        return builtin_heappush(machine, (Value[]){container(machine, args, 1), args[1]}, 2);
    if (G_UNLIKELY(queue->container != UNBOUND))
        return call_by_name(machine, queue->container, "append", &args[1], 1);
    values_push(machine, &queue->items, args[1]);
    return NONE;
}

static NATIVE(remove_item) {
    const Queue *queue = self_of(machine, args);
    bool takes_last = has_type(args[0], TYPE_ASYNCIO_LIFO_QUEUE);
    if (has_type(args[0], TYPE_ASYNCIO_PRIORITY_QUEUE))
        return builtin_heappop(machine, &(Value){container(machine, args, 1)}, 1);
    if (G_UNLIKELY(!vector_length(machine, queue->items)))
        return call_by_name(machine, container(machine, args, 1), takes_last ? "pop" : "popleft",
                            NULL, 0);
    uint32_t place = takes_last ? vector_length(machine, queue->items) - 1 : 0;
    Value item = values_in(machine, queue->items)[place];
    vector_remove(machine, queue->items, place);
    return item;
}

// There is room.
static Value put_item(Machine *machine, Queue *queue, Value item) {
    if (is_plain(queue))
        values_push(machine, &queue->items, item);
    else
        TRY(dispatch(machine, queue, "_put", store_item, item));
    if (machine->task)
        task_note(machine, EVENT_ITEM_SETTLED, machine->task);

    ++*(program_uses(machine, USES_UNFINISHED_ITEMS) ? &queue->unfinished : &queue->uncounted);
    ((Object *)heap_at(machine, queue->finished))->state = false;
    line_release(machine, &queue->getters, 1, NONE);
    return NONE;
}

Value queue_put_now(Machine *machine, Queue *queue, Value item) {
    Value blocked = queue->is_shut_down ? VALUE_TRUE : is_blocked(machine, queue, false);
    TRY(blocked);
    if (blocked == VALUE_TRUE)
        return raise_class(machine, queue->is_shut_down ? CLASS_QUEUE_SHUT_DOWN : CLASS_QUEUE_FULL);
    return put_item(machine, queue, item);
}

static NATIVE(put_nowait) {
    return queue_put_now(machine, self_of(machine, args), args[1]);
}

// There is one.
static Value get_item(Machine *machine, Queue *queue) {
    Value item;
    if (is_plain(queue)) {
        item = values_in(machine, queue->items)[0];
        vector_drop_first(machine, queue->items);
    } else {
        TRY(item = dispatch(machine, queue, "_get", remove_item, UNBOUND));
    }
    line_release(machine, &queue->putters, 1, NONE);
    if (!queue->is_internal)
        event_emit(machine,
                   (Event){.kind = EVENT_ITEM_TAKEN, .task = machine->task, .subject = item});
    return item;
}

static NATIVE(get_nowait) {
    Queue *queue = self_of(machine, args);
    Value blocked = is_blocked(machine, queue, true);
    TRY(blocked);
    if (blocked == VALUE_TRUE)
        return raise_class(machine,
                           queue->is_shut_down ? CLASS_QUEUE_SHUT_DOWN : CLASS_QUEUE_EMPTY);
    return get_item(machine, queue);
}

// A getter or putter that was woken and then cancelled passes its turn on.
HOT static Value resume_transfer(Machine *machine, Coroutine *self, Value sent) {
    Waiting *waiting = (Waiting *)self;
    Queue *queue = heap_at(machine, waiting->owner);
    bool gets = self->object.type == TYPE_ASYNCIO_QUEUE_GET;
    Line *line = gets ? &queue->getters : &queue->putters;
    Value thrown = machine->exception;
    Value must_wait = is_blocked(machine, queue, gets);
    TRY(must_wait);
    bool blocked = must_wait == VALUE_TRUE;
    if (sent == RAISED) {
        if (!future_is_cancelled(waiting_leave(machine, waiting, line)) && !blocked)
            line_release(machine, line, 1, NONE);
        return raise_value(machine, thrown);
    }
    if (blocked && !queue->is_shut_down) {
        // The getters' line has the binding of the whole queue.
        if (program_uses(machine, USES_BINDINGS))
            TRY(line_bind(machine, &queue->getters, value_of(machine, queue)));
        return waiting_join(machine, waiting, line);
    }
    if (is_plain(queue) && !queue->is_shut_down)
        return gets ? get_item(machine, queue) : put_item(machine, queue, waiting->held);
    return gets ? dispatch(machine, queue, "get_nowait", get_nowait, UNBOUND)
                : dispatch(machine, queue, "put_nowait", put_nowait, waiting->held);
}

static Value resume_join(Machine *machine, Coroutine *self, Value sent) {
    const Queue *queue = heap_at(machine, ((const Waiting *)self)->owner);
    if (self->object.flags++ || queue->unfinished <= 0)
        return sent == RAISED ? RAISED : NONE;
    return await_value(machine, waiting_new(machine, TYPE_ASYNCIO_EVENT_WAIT,
                                            heap_at(machine, queue->finished), NONE));
}

Value queue_get(Machine *machine, Queue *queue) {
    return waiting_new(machine, TYPE_ASYNCIO_QUEUE_GET, queue, NONE);
}

static NATIVE(get) {
    return queue_get(machine, object_of(machine, args[0]));
}

static NATIVE(put) {
    return waiting_new(machine, TYPE_ASYNCIO_QUEUE_PUT, object_of(machine, args[0]), args[1]);
}

static NATIVE(join) {
    return waiting_new(machine, TYPE_ASYNCIO_QUEUE_JOIN, object_of(machine, args[0]), NONE);
}

static NATIVE(task_done) {
    Queue *queue = object_of(machine, args[0]);
    if (queue->unfinished <= 0)
        return raise_message(machine, CLASS_VALUE_ERROR, "task_done() called too many times");
    if (machine->task)
        task_note(machine, EVENT_ITEM_SETTLED, machine->task);
    if (--queue->unfinished == 0)
        event_set(machine, heap_at(machine, queue->finished));
    return NONE;
}

static NATIVE(shut_down) {
    Queue *queue = object_of(machine, args[0]);
    queue->is_shut_down = true;
    if (args[1] != UNBOUND && truth_of(machine, args[1]) == VALUE_TRUE) {
        queue->unfinished = MAX(queue->unfinished - count_items(machine, queue), 0);
        while (is_blocked(machine, queue, true) == VALUE_FALSE)
            TRY(dispatch(machine, queue, "_get", remove_item, UNBOUND));
        if (!queue->unfinished)
            event_set(machine, heap_at(machine, queue->finished));
    }
    line_release(machine, &queue->getters, UINT32_MAX, NONE);
    line_release(machine, &queue->putters, UINT32_MAX, NONE);

    return NONE;
}

static NATIVE(most_items) {
    return self_of(machine, args)->maxsize;
}

static NATIVE(getters) {
    return waiters_view(machine, args[0], TYPE_ASYNCIO_QUEUE_GET);
}

static NATIVE(putters) {
    return waiters_view(machine, args[0], TYPE_ASYNCIO_QUEUE_PUT);
}

static NATIVE(wake_up_next) {
    if (!has_type(args[1], TYPE_ASYNCIO_WAITERS))
        machine_refuse(machine, "waking the futures of a %s is not modelled",
                       type_name_of(machine, args[1]));
    TypeId type = ((const Object *)object_of(machine, args[1]))->state;
    line_release(machine, queue_line(machine, args[0], type), 1, NONE);
    return NONE;
}

static NATIVE(unfinished_items) {
    return integer_value(self_of(machine, args)->unfinished);
}

static NATIVE(finished) {
    return value_at(machine, self_of(machine, args)->finished);
}

static NATIVE(is_shut_down) {
    return boolean_value(self_of(machine, args)->is_shut_down);
}

static NATIVE(initialise) {
    self_of(machine, args)->items = 0;
    self_of(machine, args)->container = UNBOUND;
    return NONE;
}

static void adopt(Machine *machine, Value self, Value instance) {
    Queue *queue = object_of(machine, self);
    queue->instance = payload_of(instance);
    queue->is_plain = false;
    if (dispatch(machine, queue, "_init", initialise, queue->maxsize) == RAISED)
        machine_refuse(machine, "a queue whose _init() fails is not modelled");
}

static Value set_attribute(Machine *machine, Value self, Symbol name, Value value) {
    Queue *queue = object_of(machine, self);
    const char *text = program_text(machine->program, name);
    if (value != UNBOUND && strcmp(text, "_maxsize") == 0)
        return set_maxsize(machine, queue, value);
    if (value != UNBOUND && strcmp(text, "_queue") == 0) {
        queue->container = value;
        queue->is_plain = false;
        return NONE;
    }
    if (is_integer(value) && strcmp(text, "_unfinished_tasks") == 0)
        queue->unfinished = integer_of(value);
    else
        return primitive_set_attribute(machine, self, name, value);
    return NONE;
}

static void describe_line(Machine *machine, const char *name, const Line *line, GString *out) {
    Value futures = list_new(machine);
    line_list(machine, line, futures);
    if (line->first)
        g_string_append_printf(out, " %s[%u]", name, sequence_count(machine, futures));
}

static void describe_contents(Machine *machine, Value self, GString *out) {
    const Queue *queue = object_of(machine, self);
    describe_field(machine, "maxsize=", queue->maxsize, out);
    if (count_items(machine, queue))
        describe_field(machine, " _queue=",
                       queue->container == UNBOUND
                           ? sequence_new(machine, TYPE_LIST, values_in(machine, queue->items),
                                          vector_length(machine, queue->items))
                           : sequence_from(machine, TYPE_LIST, queue->container),
                       out);
    describe_line(machine, "_getters", &queue->getters, out);
    describe_line(machine, "_putters", &queue->putters, out);
    if (queue->unfinished + queue->uncounted)
        g_string_append_printf(out, " tasks=%" G_GINT64_FORMAT,
                               queue->unfinished + queue->uncounted);
    if (queue->is_shut_down)
        g_string_append(out, " shutdown");
}

static Value describe(Machine *machine, Value self, GString *out) {
    g_string_append_printf(out, "<%s at " SOME_ADDRESS " ", type_name_of(machine, self));
    describe_contents(machine, self, out);
    g_string_append_c(out, '>');
    return NONE;
}

static NATIVE(as_string) {
    size_t start = machine->scratch->len;
    g_string_append_printf(machine->scratch, "<%s ", type_name_of(machine, args[0]));
    describe_contents(machine, args[0], machine->scratch);
    g_string_append_c(machine->scratch, '>');
    return string_from_scratch(machine, start);
}

static const Method queue_methods[] = {
    {"get", get, "", ON_CPYTHON},
    {"put", put, "item", ON_CPYTHON},
    {"join", join, "", ON_CPYTHON},
    {"get_nowait", get_nowait, "", ON_CPYTHON},
    {"put_nowait", put_nowait, "item", ON_CPYTHON},
    {"task_done", task_done, "", ON_CPYTHON},
    {"shutdown", shut_down, "immediate=", SINCE_3_13},
    {"qsize", size, "", ON_CPYTHON},
    {"maxsize", most_items, NULL, ON_CPYTHON},
    {"empty", empty, "", ON_CPYTHON},
    {"full", full, "", ON_CPYTHON},
    {"__str__", as_string, "", ON_CPYTHON},
    {"_init", initialise, "maxsize", ON_CPYTHON},
    {"_put", store_item, "item", ON_CPYTHON},
    {"_get", remove_item, "", ON_CPYTHON},
    {"_wakeup_next", wake_up_next, "waiters", ON_CPYTHON},
    {"_queue", container, NULL, ON_CPYTHON},
    {"_maxsize", most_items, NULL, ON_CPYTHON},
    {"_getters", getters, NULL, ON_CPYTHON},
    {"_putters", putters, NULL, ON_CPYTHON},
    {"_unfinished_tasks", unfinished_items, NULL, ON_CPYTHON},
    {"_finished", finished, NULL, ON_CPYTHON},
    {"_is_shutdown", is_shut_down, NULL, SINCE_3_13},
    PRIMITIVE_METHODS,
    {0},
};

#define QUEUE_TYPE(type_id, class_name)                                                            \
    {                                                                                              \
        .id = (type_id), .name = (class_name), .methods = queue_methods,                           \
        .set_attribute = set_attribute, .adopt = adopt, .describe = describe, .fixed = {           \
            .size = sizeof(Queue),                                                                 \
            .lines = FIELD(Queue, getters) | FIELD(Queue, putters),                                \
            .refs = FIELD(Queue, items) | LINE_REFS(Queue, getters) | LINE_REFS(Queue, putters) |  \
                    FIELD(Queue, finished) | FIELD(Queue, instance),                               \
            .values = FIELD(Queue, maxsize) | FIELD(Queue, container),                             \
            .trace = WIDE_FIELD(Queue, uncounted)                                                  \
        }                                                                                          \
    }

const Type asyncio_queue_type = QUEUE_TYPE(TYPE_ASYNCIO_QUEUE, "Queue");
const Type asyncio_lifo_queue_type = QUEUE_TYPE(TYPE_ASYNCIO_LIFO_QUEUE, "LifoQueue");
const Type asyncio_priority_queue_type = QUEUE_TYPE(TYPE_ASYNCIO_PRIORITY_QUEUE, "PriorityQueue");

const Type asyncio_queue_get_type = WAITING_TYPE(TYPE_ASYNCIO_QUEUE_GET, "get", resume_transfer);
const Type asyncio_queue_put_type = WAITING_TYPE(TYPE_ASYNCIO_QUEUE_PUT, "put", resume_transfer);
const Type asyncio_queue_join_type = WAITING_TYPE(TYPE_ASYNCIO_QUEUE_JOIN, "join", resume_join);
