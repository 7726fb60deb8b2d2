// Without a chooser the timers are a heap, and a stopped one stays until it comes to the top or
// they are many. With one they are a plain list, for only the chooser can order their deadlines.
#include "machine/timers.h"

static Timer *all_timers(const Machine *machine) {
    return vector_items(machine, machine->state.timers, sizeof(Timer));
}

static uint32_t timer_count(const Machine *machine) {
    return vector_length(machine, machine->state.timers);
}

static inline bool is_earlier(const Timer *a, const Timer *b) {
    return (a->deadline < b->deadline) | ((a->deadline == b->deadline) & (a->order < b->order));
}

static inline bool is_running(const Machine *machine, const Timer *timer) {
    return ((const Timed *)heap_at(machine, timer->owner))->timer == timer->order;
}

static inline void rise(Timer *heap, size_t hole, size_t top, Timer timer) {
    while (hole > top && is_earlier(&timer, &heap[(hole - 1) / 2])) {
        heap[hole] = heap[(hole - 1) / 2];
        hole = (hole - 1) / 2;
    }
    heap[hole] = timer;
}

// The hole goes to the bottom without a guess at each level, since that is where most timers
// belong.
static inline void sink(Timer *heap, size_t count, size_t top, Timer timer) {
    size_t hole = top;
    for (size_t child = 2 * hole + 1; child < count; child = 2 * hole + 1) {
        child += child + 1 < count && is_earlier(&heap[child + 1], &heap[child]);
        heap[hole] = heap[child];
        hole = child;
    }
    rise(heap, hole, top, timer);
}

static void drop_earliest(Machine *machine) {
    Timer *heap = all_timers(machine);
    uint32_t count = timer_count(machine) - 1;
    vector_truncate(machine, machine->state.timers, count);
    sink(heap, count, 0, heap[count]);
}

static void drop_stopped(Machine *machine) {
    Timer *heap = all_timers(machine);
    uint32_t kept = 0;
    for (uint32_t i = 0, count = timer_count(machine); i < count; i++) {
        heap[kept] = heap[i];
        kept += is_running(machine, &heap[i]);
    }
    vector_truncate(machine, machine->state.timers, kept);
    for (uint32_t i = kept / 2; i-- > 0;)
        sink(heap, kept, i, heap[i]);
    machine->state.timers_stopped = 0;
}

void timer_start(Machine *machine, void *owner, Instant deadline) {
    State *state = &machine->state;
    if (++state->timers_made == UINT32_MAX)
        machine_stop(machine, OUTCOME_LIMIT, "the program has set %u timers", state->timers_made);
    Timer timer = {deadline, state->timers_made, ref_of(machine, owner)};
    ((Timed *)owner)->timer = timer.order;
    Timer *last = vector_push(machine, &state->timers, TYPE_TIMERS, sizeof timer);
    if (machine->chooser)
        *last = timer;
    else
        rise(all_timers(machine), timer_count(machine) - 1, 0, timer);
}

void timer_remove(Machine *machine, Timed *owner) {
    enum {
        FEW = 32
    };
    if (machine->chooser) {
        uint32_t index = 0;
        while (all_timers(machine)[index].order != owner->timer)
            index++;
        vector_remove(machine, machine->state.timers, index);
    }
    owner->timer = 0;
    if (!machine->chooser && ++machine->state.timers_stopped > timer_count(machine) / 2 + FEW)
        drop_stopped(machine);
}

void timers_clear(Machine *machine) {
    for (uint32_t i = 0; i < timer_count(machine); i++)
        ((Timed *)heap_at(machine, all_timers(machine)[i].owner))->timer = 0;
    machine->state.timers = machine->state.timers_stopped = 0;
}

// The earliest timer that is running, or NULL.
static const Timer *first_running(Machine *machine) {
    while (machine->state.timers_stopped && !is_running(machine, all_timers(machine))) {
        drop_earliest(machine);
        machine->state.timers_stopped--;
    }
    return timer_count(machine) ? all_timers(machine) : NULL;
}

bool timers_earliest(Machine *machine, Instant *deadline) {
    if (!first_running(machine))
        return false;
    Chooser *chooser = machine->chooser;
    *deadline = chooser ? chooser->earliest(chooser, machine) : all_timers(machine)->deadline;
    return true;
}

Timed *timers_take_next(Machine *machine, bool ties_are_free, uint32_t ready_count,
                        uint32_t taken) {
    Chooser *chooser = machine->chooser;
    const Timer *timer = first_running(machine);
    if (!timer)
        return NULL;
    int64_t index = chooser ? chooser->next_due(chooser, machine, ties_are_free, ready_count, taken)
                    : timer->deadline <= machine->state.now ? 0
                                                            : -1;
    if (index < 0)
        return NULL;
    Timed *owner = heap_at(machine, timer[index].owner);
    owner->timer = 0;
    if (chooser)
        vector_remove(machine, machine->state.timers, (uint32_t)index);
    else
        drop_earliest(machine);
    return owner;
}
