#include "runtime/cpython/locks.h"

typedef enum Order {
    FIRST_IN,
    LAST_IN,
    LOWEST,
} Order;

// `object.state` is the Order.
struct Queue {
    Object object;
    Ref items;
    Line getters;
    Line putters;
    Ref finished; // an Event
    bool is_shut_down;
    bool is_internal;
    int64_t most_items;
    int64_t unfinished;
};

static Value queue_new(Machine *machine, Value size, Order order) {
    if (size != UNBOUND && !is_integer(size))
        machine_refuse(machine, "a Queue whose size is no integer is not modelled");
    Queue *queue = heap_new(machine, TYPE_ASYNCIO_QUEUE, sizeof *queue);
    queue->object.state = (uint8_t)order;
    queue->most_items = size == UNBOUND ? 0 : integer_of(size);
    queue->finished = payload_of(asyncio_event(machine, NULL, 0));
    event_set(machine, heap_at(machine, queue->finished));
    return value_of(machine, queue);
}

NATIVE(asyncio_queue) {
    return queue_new(machine, args[0], FIRST_IN);
}

NATIVE(asyncio_lifo_queue) {
    return queue_new(machine, args[0], LAST_IN);
}

NATIVE(asyncio_priority_queue) {
    return queue_new(machine, args[0], LOWEST);
}

Queue *queue_new_internal(Machine *machine) {
    Queue *queue = object_of(machine, queue_new(machine, UNBOUND, FIRST_IN));
    queue->is_internal = true;
    return queue;
}

static bool is_empty(const Machine *machine, const Queue *queue) {
    return !vector_length(machine, queue->items);
}

static bool is_full(const Machine *machine, const Queue *queue) {
    return queue->most_items > 0 && vector_length(machine, queue->items) >= queue->most_items;
}

// As heapq does it, which decides the order of equal items.
static Value use_heap(Machine *machine, Queue *queue, Native *operation, Value item) {
    Sequence *heap = heap_new(machine, TYPE_LIST, sizeof *heap);
    heap->items = queue->items;
    Value outcome = operation(machine, (Value[]){value_of(machine, heap), item}, 2);
    if (outcome == RAISED)
        machine_refuse(machine, "a PriorityQueue of items that cannot be compared is not modelled");
    queue->items = heap->items;
    return outcome;
}

static Value remove_item(Machine *machine, Queue *queue) {
    if (queue->object.state == LOWEST)
        return use_heap(machine, queue, builtin_heappop, UNBOUND);
    uint32_t place = queue->object.state == LAST_IN ? vector_length(machine, queue->items) - 1 : 0;
    Value item = values_in(machine, queue->items)[place];
    vector_remove(machine, queue->items, place);
    return item;
}

Value queue_put_now(Machine *machine, Queue *queue, Value item) {
    if (queue->is_shut_down || is_full(machine, queue))
        return raise_class(machine, queue->is_shut_down ? CLASS_QUEUE_SHUT_DOWN : CLASS_QUEUE_FULL);
    if (queue->object.state == LOWEST)
        use_heap(machine, queue, builtin_heappush, item);
    else
        values_push(machine, &queue->items, item);
    if (machine->task)
        task_note(machine, EVENT_ITEM_SETTLED, machine->task);

    queue->unfinished += loop_of(machine)->counts_unfinished_items;
    ((Object *)heap_at(machine, queue->finished))->state = false;
    line_release(machine, &queue->getters, 1, NONE);
    return NONE;
}

static Value get_now(Machine *machine, Queue *queue) {
    if (is_empty(machine, queue))
        return raise_class(machine,
                           queue->is_shut_down ? CLASS_QUEUE_SHUT_DOWN : CLASS_QUEUE_EMPTY);
    Value item = remove_item(machine, queue);
    line_release(machine, &queue->putters, 1, NONE);
    if (!queue->is_internal)
        event_emit(machine,
                   (Event){.kind = EVENT_ITEM_TAKEN, .task = machine->task, .subject = item});
    return item;
}

// A getter or putter that was woken and then cancelled passes its turn on.
HOT static Value resume_transfer(Machine *machine, Coroutine *self, Value sent) {
    Waiting *waiting = (Waiting *)self;
    Queue *queue = heap_at(machine, waiting->owner);
    bool gets = self->object.type == TYPE_ASYNCIO_QUEUE_GET;
    Line *line = gets ? &queue->getters : &queue->putters;
    bool blocked = gets ? is_empty(machine, queue) : is_full(machine, queue);
    if (sent == RAISED) {
        if (!future_is_cancelled(waiting_leave(machine, waiting, line)) && !blocked)
            line_release(machine, line, 1, NONE);
        return RAISED;
    }
    if (blocked && !queue->is_shut_down)
        return waiting_join(machine, waiting, line);
    return gets ? get_now(machine, queue) : queue_put_now(machine, queue, waiting->held);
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

static NATIVE(get_nowait) {
    return get_now(machine, object_of(machine, args[0]));
}

static NATIVE(put_nowait) {
    return queue_put_now(machine, object_of(machine, args[0]), args[1]);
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
        queue->unfinished = MAX(queue->unfinished - vector_length(machine, queue->items), 0);
        queue->items = 0;
        if (!queue->unfinished)
            event_set(machine, heap_at(machine, queue->finished));
    }
    line_release(machine, &queue->getters, UINT32_MAX, NONE);
    line_release(machine, &queue->putters, UINT32_MAX, NONE);

    return NONE;
}

static NATIVE(size) {
    return integer_value(
        vector_length(machine, ((const Queue *)object_of(machine, args[0]))->items));
}

static NATIVE(most_items) {
    return integer_value(((const Queue *)object_of(machine, args[0]))->most_items);
}

static NATIVE(empty) {
    return boolean_value(is_empty(machine, object_of(machine, args[0])));
}

static NATIVE(full) {
    return boolean_value(is_full(machine, object_of(machine, args[0])));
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
    {0},
};

const Type asyncio_queue_type = {
    .id = TYPE_ASYNCIO_QUEUE,
    .name = "Queue",
    .fixed = {.size = sizeof(Queue),
              .refs = FIELD(Queue, items) | LINE_REFS(Queue, getters) | LINE_REFS(Queue, putters) |
                      FIELD(Queue, finished)},
    .methods = queue_methods,
};

const Type asyncio_queue_get_type = WAITING_TYPE(TYPE_ASYNCIO_QUEUE_GET, "get", resume_transfer);
const Type asyncio_queue_put_type = WAITING_TYPE(TYPE_ASYNCIO_QUEUE_PUT, "put", resume_transfer);
const Type asyncio_queue_join_type = WAITING_TYPE(TYPE_ASYNCIO_QUEUE_JOIN, "join", resume_join);
