// A relaxed run can do all that a real one can and more, in far fewer states. So if no relaxed run
// fails then no real one does; one that fails proves nothing.
//
// - It has no clock. Any timer may fire between any two callbacks.
// - Tasks that one line makes from one coroutine are a family, and all such tasks the crowd. The
//   crowd's callbacks run in any order, ahead of anyone's. The others keep their turns.
// - Where the crowd waits in line for a lock, a permit or an item, any of it may be next. So may
// any
//   in a loop over a list of them.
// - Since the crowd's order then has no bearing, it is no part of a state: see symmetry.c.
//
// Ten clients that are each in one of four places are 4^10 states in the order of their ages, and
// more with the order of their deadlines. Here they are 286.
//
// Where the argument for that has a gap, the run gives up, and the exact search has to decide.
#pragma once

#include "runtime/cpython/locks.h"
#include "search/core/walker.h"
#include "search/reduce/items.h"
#include "search/reduce/micro_queue.h"
#include "search/reduce/order_blind.h"

// Two tasks have few orders, and precision is worth more.
enum {
    SMALLEST_CROWD = 3
};

typedef struct Family {
    SiteId site;
    uint32_t name; // 0 for names that the run makes
    uint32_t size; // the most that were seen alive at once
    uint32_t born; // in the plain run
} Family;

// What the relaxed walkers of a search share.
struct Relaxation {
    GArray *families;
    OrderBlindness blindness;
    bool has_awaitable_classes;
    bool resolves_futures;    // the check of a late result asks where their cancel landed
    bool may_hasten_timeouts; // nothing can see one between its firing and its task's next step
};

// All the instants that there are.
enum {
    INSTANT_NOW = 1,
    INSTANT_FRESH = 3, // later, and set within this callback
    INSTANT_LATER = 5,
    // Added to that for each task whose first step was ready when it was set, and still is.
    INSTANT_PER_START = 2,
};

// A transition, between states that are named by a half of their fingerprints.
typedef struct Edge {
    uint64_t from;
    uint64_t to;
    bool takes_time;
} Edge;

// What has been decided about an object.
typedef struct Ruling {
    Ref subject; // 0 if it is never asked about again
    uint32_t op;
    Value other;
    uint64_t collections; // as of which the reference is good
    uint32_t option;
} Ruling;

// One walker's.
struct Relaxed {
    Observer observer;
    GArray *moves;
    GArray *edges;         // of Edge: all but those with an outside event
    GArray *clear_states;  // of uint64_t: idle ones in which nothing is open that could fail
    GArray *open_states;   // the other idle ones
    GArray *open_warnings; // of Warning: the rest of what has been open in any
    bool has_given_up;

    // Of the latest transition.
    bool takes_time;
    bool has_outside_event;
    bool has_moved;
    bool has_lost_twins; // a choice has put many tasks in order

    // Of the latest callback.
    uint32_t running;  // the serial of its task, or 0
    GArray *cancelled; // of uint32_t: the serials of the tasks that it cancelled
    uint32_t crowd_cancels;
    uint32_t ready_before_cancels; // UINT32_MAX until the order of its cancels is in question
    bool has_walked;               // a set of tasks
    ItemBatch items;
    uint32_t answer_count;
    Ruling answers[8];
};

// relaxed.c
Relaxed *relaxed_new(void);
void relaxed_free(Relaxed *relaxed);
// Once the walker's machine is loaded.
void relaxed_watch(Walker *walker);
// Takes one choice, and then goes on for as long as there is none.
void relaxed_advance(Walker *walker, WalkerPhase phase);
// Sets its `option`, to the same for as long as the callback lasts: the runs of a fork must differ
// by no more than the cancel. False if the callback has asked too many questions.
bool relaxed_answer(Machine *machine, Ruling *question, uint32_t count);
// The transition has come to a state. Sets the walker's fingerprint.
void relaxed_arrive(Walker *walker);
// It moves the walker.
void relaxed_note_new_state(Walker *walker);

// families.c
// The families that are worth relaxing; none, unless one has so many alive at once. It moves the
// walker, which is an exact one.
GArray *families_find(Walker *walker, uint32_t smallest_crowd);

// crowd.c
Family family_of(const Machine *machine, const Task *task);
bool is_in_crowd(const Machine *machine, const Task *task);
bool is_crowd_value(const Machine *machine, Value value);
// The task that a timer or a callback acts for, or NULL.
const Task *timer_task(const Machine *machine, Ref owner);
const Task *callback_task(const Machine *machine, Callback callback);
bool is_first_step(const Machine *machine, Callback callback);
// Whether it may run ahead of its turn.
bool is_loose(const Machine *machine, Callback callback);

static inline bool is_on_cpython(const Machine *machine) {
    return machine_is_on(machine, ON_CPYTHON);
}

static inline Callback *cpython_ready(const Machine *machine) {
    return vector_items(machine, loop_of(machine)->ready, sizeof(Callback));
}

// The callbacks that are ready. On MicroPython each is a step of a task.
uint32_t ready_count(const Machine *machine);
Callback ready_at(const Machine *machine, uint32_t index);

static inline Timer *timer_items(const Machine *machine) {
    return vector_items(machine, machine->state.timers, sizeof(Timer));
}

// Moves one of the callbacks that are ready to an earlier place.
void ready_move(Machine *machine, uint32_t from, uint32_t to);

// cancels.c
// An Observer's, for what relaxed_watch asks.
Notice relaxed_notice;
void relaxed_begin_callback(Relaxed *relaxed);
// After a callback: makes up for the order of its cancels, which a state does not keep.
void relaxed_reorder_cancels(Walker *walker);
// For each callback that is ready, on CPython.
void relaxed_merge_cancels(Machine *machine, Callback *callback);
// Before a gather's last callback, and after it.
void relaxed_order_results(Walker *walker, Waitable *gathering);
void relaxed_order_micro_results(Walker *walker, const Task *task);
void relaxed_forget_results(Walker *walker, Waitable *gathering);
void relaxed_order_set(Chooser *self, Machine *machine, Value *members, uint32_t count);

// next.c
static inline bool forgets_order(const Forgetting *forgetting) {
    // Such a program may read a line.
    return !forgetting->kept[SOURCE_CROWD_ORDER] && !(forgetting->code->uses & USES_BINDINGS);
}
// Whether its place among its like in the line is no part of a state.
bool turn_is_loose(const Machine *machine, const Turn *turn);
void relaxed_order_line(Chooser *self, Machine *machine, Line *line, int64_t others);
void relaxed_order_micro_line(Chooser *self, Machine *machine, Line *line, int64_t others);
// Puts those of a set in any order that can be told from the others.
void relaxed_order_members(Walker *walker, Value *members, uint32_t count);
// The running frame's loop has just taken this item. Returns the one to go on with.
Value relaxed_order_item(Machine *machine, Value item);

// A list's `object.state`, once a state has left out its order.
enum {
    LIST_IS_SHUFFLED = 1
};

// lines.c
// Whether it grants a Lock, perhaps sooner than a real run would.
bool may_be_early_grant(const Machine *machine, Callback callback);
// Both after a callback, on CPython.
void lines_send_back_cancelled(Walker *walker);
void lines_drop_cancelled(Machine *machine);

// untimed.c
// Changes the search's chooser.
void untimed_take_over(Chooser *chooser);
void untimed_settle_timers(Machine *machine);
// A task is about to take its first step.
void untimed_note_start(Machine *machine);

// symmetry.c
Symmetry *symmetry_new(void);
void symmetry_free(Symmetry *symmetry);
// Also gives the same `twin` to tasks that could be swapped with no change: the serial of the
// oldest.
Fingerprint symmetric_fingerprint(Walker *walker);

// In a `twin`: the task goes with others, which would have to be swapped too.
#define TWIN_IN_COMPANY (UINT32_C(1) << 31)

// As of the latest fingerprint.
static inline bool has_older_twin(const Task *task) {
    return task->twin && (task->twin & ~TWIN_IN_COMPANY) != task->serial;
}

// Twins stay so for as long as no choice has been made of either.
static inline bool are_twins(const Task *left, const Task *right) {
    return left == right ||
           (left->twin && left->twin == right->twin && !(left->twin & TWIN_IN_COMPANY));
}

// It may be NULL.
static inline void single_out(const Task *task) {
    if (task)
        ((Task *)task)->twin = 0;
}
