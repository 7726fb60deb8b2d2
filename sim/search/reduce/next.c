// Who is next, in a line of waiters or in a loop over a list of tasks or of their objects. A state
// lacks the order within each run of the crowd there, so any of the first run may be; but of twins,
// one stands for all.
#include "search/reduce/relaxed.h"
#include "vm/core/frame.h"
#include "vm/objects/classes/class.h"

enum {
    MOST_KINDS = 64,
    MOST_ORDERS = 2000,
};

typedef struct Contenders {
    Walker *walker;
    uint32_t count;
    const Task *tasks[MOST_KINDS]; // NULL for one that is like no other
    void *places[MOST_KINDS];
} Contenders;

static void add_contender(Contenders *contenders, const Task *task, void *place) {
    Relaxed *relaxed = contenders->walker->relaxed;
    for (uint32_t i = 0; task && !relaxed->has_lost_twins && i < contenders->count; i++)
        if (contenders->tasks[i] && are_twins(contenders->tasks[i], task))
            return;
    relaxed->has_given_up |= contenders->count == MOST_KINDS;
    if (contenders->count == MOST_KINDS)
        return;
    contenders->tasks[contenders->count] = task;
    contenders->places[contenders->count++] = place;
}

static void *take_one(const Contenders *contenders) {
    uint32_t chosen = decide(&contenders->walker->decisions, DECISION_FREE, contenders->count);
    single_out(contenders->tasks[chosen]);
    return contenders->places[chosen];
}

// Where a real run has no choice.
static void *choose(const Contenders *contenders) {
    if (contenders->count > 1)
        forgetting_note_guess(contenders->walker->plan->forgetting, SOURCE_CROWD_ORDER);
    return take_one(contenders);
}

// NULL once it has been woken or cancelled.
static const Task *waiter_of(const Machine *machine, const Turn *turn) {
    if (future_is_done(&turn->future) || future_callback_count(machine, &turn->future) != 1)
        return NULL;
    Callback callback = future_callback_at(machine, &turn->future, 0);
    return callback.kind == CALLBACK_WAKE ? callback_task(machine, callback) : NULL;
}

bool turn_is_loose(const Machine *machine, const Turn *turn) {
    return future_is_cancelled(&turn->future) || is_in_crowd(machine, waiter_of(machine, turn));
}

void relaxed_order_micro_line(Chooser *self, Machine *machine, Line *line,
                              G_GNUC_UNUSED int64_t others) {
    Contenders contenders = {.walker = (Walker *)self};
    for (Task *task = micro_first_waiter(machine, (Object *)line); is_in_crowd(machine, task);
         task = micro_next_waiter(machine, task))
        add_contender(&contenders, task, task);
    if (contenders.count > 0)
        micro_put_first(machine, (Object *)line, choose(&contenders));
}

void relaxed_order_line(Chooser *self, Machine *machine, Line *line, int64_t others) {
    Contenders contenders;
    contenders.walker = (Walker *)self;
    contenders.count = 0;
    int64_t waiting = 0;
    for (Turn *turn = heap_at(machine, line->first); turn && turn_is_loose(machine, turn);
         turn = heap_at_or_null(machine, turn->behind)) {
        const Task *task = waiter_of(machine, turn);
        waiting += task != NULL;
        if (task || others < 0)
            add_contender(&contenders, task, turn);
    }
    // If all are to be woken, their order in the loop's queue is of no account.
    if (contenders.count > 0 && waiting > others + 1)
        line_put_first(machine, line, choose(&contenders));
}

void relaxed_order_members(Walker *walker, Value *members, uint32_t count) {
    uint64_t orders = 1;
    for (uint32_t place = 0; place < count && !walker->relaxed->has_given_up; place++) {
        Contenders contenders = {.walker = walker};
        for (Value *other = members + place; other < members + count; other++)
            add_contender(&contenders,
                          has_type(*other, TYPE_TASK) ? object_of(walker->machine, *other) : NULL,
                          other);
        Value *chosen = take_one(&contenders);
        Value displaced = members[place];
        members[place] = *chosen;
        *chosen = displaced;
        orders *= contenders.count;
        walker->relaxed->has_given_up |= orders > MOST_ORDERS;
    }
}

static bool has_earlier_twin(const Machine *machine, const Value *first, const Value *client) {
    uint32_t twin = ((const Instance *)object_of(machine, *client))->twin;
    for (; twin && first < client; first++)
        if (((const Instance *)object_of(machine, *first))->twin == twin)
            return true;
    return false;
}

Value relaxed_order_item(Machine *machine, Value item) {
    const Frame *frame = (const Frame *)machine->running;
    const Region *loop = &machine->code->regions[frame_place(machine, frame)->region];
    Value iterator = frame->slots[loop->height - 1];
    bool is_client = has_type(item, TYPE_INSTANCE);
    if (!has_type(iterator, TYPE_CURSOR) || !(is_client || is_crowd_value(machine, item)))
        return item;
    const IteratorCursor *cursor = object_of(machine, iterator);
    Contenders contenders = {.walker = walker_of(machine)};
    if (!has_type(cursor->source, TYPE_LIST) || cursor->object.flags ||
        ((const Object *)object_of(machine, cursor->source))->state != LIST_IS_SHUFFLED ||
        (!is_client &&
         g_hash_table_contains(contenders.walker->plan->relaxation->blindness.rounds, loop->node)))
        return item;
    Ref items = sequence_items(machine, cursor->source);
    Value *first = values_in(machine, items) + cursor->position - 1;
    const Value *end = values_in(machine, items) + vector_length(machine, items);
    for (Value *other = first; other < end && is_crowd_value(machine, *other); other++)
        add_contender(&contenders, object_of(machine, *other), other);
    for (Value *other = first; other < end && has_type(*other, TYPE_INSTANCE); other++)
        if (!has_earlier_twin(machine, first, other))
            add_contender(&contenders, NULL, other);
    Value *chosen = choose(&contenders);
    if (is_client)
        ((Instance *)object_of(machine, *chosen))->twin = 0;
    *first = *chosen;
    *chosen = item;
    return *first;
}
