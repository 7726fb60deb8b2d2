// The relaxed scheduler. It picks a callback, puts it at the head of the loop's queue, and lets the
// loop run that one.
#include "search/reduce/relaxed.h"

#include "search/core/endless.h"
#include "search/core/outside.h"
#include "search/reduce/liveness.h"
#include "vm/core/time/clock.h"

enum {
    LONGEST_TRANSITION = 64
};

typedef enum MoveKind {
    MOVE_CALLBACK,
    MOVE_TIMER,
    MOVE_OUTSIDE,
    MOVE_END_ITERATION, // of a loop that has been told to stop
    MOVE_FALL_IDLE,
    MOVE_WAIT, // for ever
    MOVE_REACH_UNTIL,
} MoveKind;

typedef struct Move {
    MoveKind kind;
    uint32_t index;
} Move;

Relaxed *relaxed_new(void) {
    Relaxed *relaxed = g_new(Relaxed, 1);
    *relaxed = (Relaxed){
        .observer = {event_bit(EVENT_CANCEL_REQUESTED) | event_bit(EVENT_CANCEL_ABSORBED) |
                         event_bit(EVENT_UNCANCELLED) | event_bit(EVENT_TASK_FINISHED),
                     relaxed_notice},
        .moves = g_array_new(false, false, sizeof(Move)),
        .edges = g_array_new(false, false, sizeof(Edge)),
        .clear_states = g_array_new(false, false, sizeof(uint64_t)),
        .open_states = g_array_new(false, false, sizeof(uint64_t)),
        .cancelled = g_array_new(false, false, sizeof(uint32_t)),
        .open_warnings = g_array_new(false, false, sizeof(Warning)),
        .ready_before_cancels = UINT32_MAX,
    };
    g_array_set_clear_func(relaxed->open_warnings, warning_clear);
    return relaxed;
}

void relaxed_free(Relaxed *relaxed) {
    g_array_unref(relaxed->moves);
    g_array_unref(relaxed->edges);
    g_array_unref(relaxed->clear_states);
    g_array_unref(relaxed->open_states);
    g_array_unref(relaxed->cancelled);
    g_array_unref(relaxed->open_warnings);
    g_free(relaxed);
}

// A name such as f"client-{i}" is only for show, unless the search picks tasks by their names.
static Value name_task(Chooser *self, Machine *machine, Value name) {
    const Names *names = ((Walker *)self)->names;
    return names->ignores_made_names && !names_are_matched(names) ? sample_of(machine, name) : name;
}

void relaxed_watch(Walker *walker) {
    untimed_take_over(&walker->chooser);
    walker->chooser.order_set = relaxed_order_set;
    walker->chooser.name_task = name_task;
    if (forgets_order(walker->plan->forgetting))
        walker->chooser.order_line =
            is_on_cpython(walker->machine) ? relaxed_order_line : relaxed_order_micro_line;
    walker->machine->state.now = INSTANT_NOW;
    machine_observe(walker->machine, &walker->relaxed->observer);
}

bool relaxed_answer(Machine *machine, Ruling *question, uint32_t count) {
    Walker *walker = walker_behind(machine);
    Relaxed *relaxed = walker->relaxed;
    question->collections = machine->state.collections;
    for (uint32_t i = 0; question->subject && i < relaxed->answer_count; i++) {
        const Ruling *known = &relaxed->answers[i];
        if (known->subject == question->subject && known->op == question->op &&
            known->other == question->other && known->collections == question->collections) {
            *question = *known;
            return true;
        }
    }
    if (relaxed->answer_count == G_N_ELEMENTS(relaxed->answers))
        return false;
    question->option = decide(&walker->decisions, DECISION_FREE, count);
    relaxed->answers[relaxed->answer_count++] = *question;
    return true;
}

static bool is_stopping(const Machine *machine) {
    return is_on_cpython(machine) && loop_of(machine)->stopping;
}

static bool is_over(const Walker *walker) {
    return walker_must_stop(walker) || walker->relaxed->has_given_up;
}

// Whether the callback of another of its children is still to come to this gather or group.
static bool has_later_sibling(const Machine *machine, uint32_t index) {
    Callback own = ready_at(machine, index);
    for (uint32_t i = index + 1; i < ready_count(machine); i++)
        if (ready_at(machine, i).kind == own.kind && ready_at(machine, i).target == own.target)
            return true;
    for (const Task *task = heap_at_or_null(machine, machine->state.first_task); task;
         task = heap_at_or_null(machine, task->next))
        if (task->waitable.waiter == own.target &&
            future_callback_at(machine, &task->waitable, 0).kind == own.kind)
            return true;
    return false;
}

// Such a callback only counts a child off, so it makes no difference when it runs.
static bool is_invisible(const Machine *machine, uint32_t index) {
    Callback callback = ready_at(machine, index);
    const Waitable *child = heap_at(machine, callback.argument);
    if (callback.kind == CALLBACK_GROUPED)
        return child->object.state != FUTURE_RAISED && has_later_sibling(machine, index);
    const Waitable *outer = heap_at(machine, callback.target);
    return callback.kind == CALLBACK_GATHERED && gather_only_counts(outer, child) &&
           (future_is_done(outer) || has_later_sibling(machine, index));
}

// Whether it is a gather's, and an earlier one will have ended that.
static bool comes_too_late(const Machine *machine, uint32_t index) {
    Callback own = ready_at(machine, index);
    for (uint32_t i = 0; i < index && own.kind == CALLBACK_GATHERED; i++)
        if (ready_at(machine, i).kind == CALLBACK_GATHERED &&
            ready_at(machine, i).target == own.target &&
            !gather_only_counts(heap_at(machine, ready_at(machine, i).target),
                                heap_at(machine, ready_at(machine, i).argument)))
            return true;
    return false;
}

static void step(Machine *machine, uint32_t index) {
    single_out(callback_task(machine, ready_at(machine, index)));
    if (is_first_step(machine, ready_at(machine, index)))
        untimed_note_start(machine);
    ready_move(machine, index, 0);
    if (is_on_cpython(machine))
        loop_of(machine)->left_in_iteration = 1;
    machine_step(machine);
}

// Does at once what nothing could tell from doing it later.
static void tidy_callbacks(Walker *walker) {
    Machine *machine = walker->machine;
    loop_of(machine)->left_in_iteration = 0;
    for (uint32_t i = 0; !walker_must_stop(walker) && i < ready_count(machine);) {
        Callback callback = ready_at(machine, i);
        const Object *target = heap_at(machine, callback.target);
        if (callback.kind == CALLBACK_TIMER && !(target->flags & TIMER_DUE)) {
            vector_remove(machine, loop_of(machine)->ready, i);
        } else if (comes_too_late(machine, i)) {
            single_out(callback_task(machine, callback));
            gather_count_off(heap_at(machine, callback.target));
            vector_remove(machine, loop_of(machine)->ready, i);
        } else if (is_invisible(machine, i)) {
            step(machine, i);
        } else {
            relaxed_merge_cancels(machine, &cpython_ready(machine)[i++]);
        }
    }
    if (!walker_must_stop(walker))
        lines_drop_cancelled(machine);
}

static void settle(Walker *walker) {
    Machine *machine = walker->machine;
    if (walker_must_stop(walker))
        return;
    relaxed_reorder_cancels(walker);
    if (is_on_cpython(machine))
        lines_send_back_cancelled(walker);
    relaxed_begin_callback(walker->relaxed);
    if (is_on_cpython(machine))
        tidy_callbacks(walker);
    else // After blocking work, timers join MicroPython's queue in the middle of a step.
        walker->relaxed->has_given_up |=
            micro_is_polling(machine) ||
            (machine->state.now != INSTANT_NOW && vector_length(machine, machine->state.timers));
    if (!walker_must_stop(walker))
        untimed_settle_timers(machine);
}

static void tidy_task(Machine *machine, uint32_t serial) {
    for (Task *task = heap_at_or_null(machine, machine->state.first_task);
         task && task->serial <= serial; task = heap_at_or_null(machine, task->next))
        if (task->serial == serial)
            items_tidy_task(machine, task);
}

static void run_callback(Walker *walker, uint32_t index) {
    Machine *machine = walker->machine;
    Callback callback = ready_at(machine, index);
    const Task *task = callback_task(machine, callback);
    walker->relaxed->running = task ? task->serial : 0;
    Waitable *outer = heap_at(machine, callback.target);
    bool ends_gather = callback.kind == CALLBACK_GATHERED && !future_is_done(outer) &&
                       gather_only_counts(outer, heap_at(machine, callback.argument)) &&
                       !has_later_sibling(machine, index);
    // A collection would move the gather.
    if (ends_gather) {
        machine->collect_at = UINT32_MAX;
        relaxed_order_results(walker, outer);
    }
    if (!is_on_cpython(machine))
        relaxed_order_micro_results(walker, task);
    step(machine, index);
    if (!walker_must_stop(walker))
        tidy_task(machine, walker->relaxed->running);
    if (ends_gather && !walker_must_stop(walker))
        relaxed_forget_results(walker, outer);
    checker_after_callback(walker->checker, machine);
}

// The place of the sleeper's callback, if it is ready and no other deadline can come before it.
static int64_t find_last_wake(const Machine *machine, uint32_t serial) {
    for (uint32_t i = 0; i < vector_length(machine, machine->state.timers); i++) {
        const Task *task = timer_task(machine, timer_items(machine)[i].owner);
        if (task && task->serial == serial)
            return -1;
    }
    for (uint32_t i = 0; i < ready_count(machine); i++)
        if (ready_at(machine, i).kind == CALLBACK_WAKE_SLEEPER &&
            callback_task(machine, ready_at(machine, i))->serial == serial)
            return i;
    return -1;
}

// Whatever comes between a sleeper's timeout and its turn could as well come before both.
static void hasten_timeout(Walker *walker, uint32_t serial) {
    settle(walker);
    int64_t place = is_over(walker) ? -1 : find_last_wake(walker->machine, serial);
    if (place >= 0)
        run_callback(walker, (uint32_t)place);
}

// A sleeper of the crowd goes on at once. What can happen between the end of its sleep and its
// turn is a cancel, which has the same effect as one that comes during the sleep.
static void fire(Walker *walker, uint32_t index) {
    Machine *machine = walker->machine;
    Timer timer = timer_items(machine)[index];
    bool wakes = is_crowd_value(machine, value_at(machine, timer.owner));
    walker->relaxed->takes_time |= timer.deadline != INSTANT_NOW;
    const Task *task = timer_task(machine, timer.owner);
    uint32_t serial = is_in_crowd(machine, task) ? task->serial : 0;
    single_out(task);
    timer_stop(machine, heap_at(machine, timer.owner));
    if (is_on_cpython(machine)) {
        loop_make_due(machine, heap_at(machine, timer.owner));
        run_callback(walker, ready_count(machine) - 1);
    } else {
        micro_wake_sleeper(machine, heap_at(machine, timer.owner));
    }
    if (wakes && !is_over(walker))
        run_callback(walker, ready_count(machine) - 1);
    else if (serial && walker->plan->relaxation->may_hasten_timeouts && !is_over(walker))
        hasten_timeout(walker, serial);
}

static void make_move(Walker *walker, Move move) {
    Machine *machine = walker->machine;
    walker->relaxed->running = 0;
    switch (move.kind) {
    case MOVE_CALLBACK:
        run_callback(walker, move.index);
        break;
    case MOVE_TIMER:
        fire(walker, move.index);
        break;
    case MOVE_OUTSIDE:
        walker->relaxed->has_outside_event = true;
        single_out(outside_target(walker, move.index));
        outside_happen(walker, move.index, false);
        break;
    case MOVE_END_ITERATION:
        machine_is_idle(machine);
        break;
    case MOVE_FALL_IDLE: // It changes no more the second time, so it is no way round for ever.
        walker->relaxed->has_outside_event = true;
        machine_advance(machine, INSTANT_NOW);
        break;
    case MOVE_WAIT:
        machine_wait(machine);
        break;
    case MOVE_REACH_UNTIL:
        machine_end(machine, OUTCOME_RUNNING, "%s", "");
        break;
    }
    settle(walker);
}

// A task that has an older twin could do nothing that the twin cannot.
static void offer(Walker *walker, MoveKind kind, uint32_t index, const Task *task) {
    if (!task || walker->relaxed->has_moved || !has_older_twin(task))
        g_array_append_vals(walker->relaxed->moves, &((Move){kind, index}), 1);
}

static void offer_callbacks(Walker *walker) {
    const Machine *machine = walker->machine;
    bool is_behind_start = false;
    bool has_turn = true;
    for (uint32_t i = 0; i < ready_count(machine); i++) {
        Callback callback = ready_at(machine, i);
        const Task *task = callback_task(machine, callback);
        bool is_grant = may_be_early_grant(machine, callback);
        bool is_held = is_behind_start && callback.kind != CALLBACK_WAKE_SLEEPER && !is_grant;
        if (is_loose(machine, callback) ? !is_held : has_turn)
            offer(walker, MOVE_CALLBACK, i, task);
        is_behind_start |= is_first_step(machine, callback);
        has_turn &= is_grant && !task->cancel_pending;
    }
}

// Returns whether any is running that will fire.
static bool offer_timers(Walker *walker) {
    const Machine *machine = walker->machine;
    bool has_timer = false;
    for (uint32_t i = 0; i < vector_length(machine, machine->state.timers); i++) {
        const Timer *timer = &timer_items(machine)[i];
        has_timer |= timer->deadline != NEVER;
        if (timer->deadline <= INSTANT_LATER)
            offer(walker, MOVE_TIMER, i, timer_task(machine, timer->owner));
    }
    return has_timer;
}

static bool is_idle(const Machine *machine) {
    return ready_count(machine) == 0 && !is_stopping(machine);
}

static const GArray *list_moves(Walker *walker) {
    Machine *machine = walker->machine;
    g_array_set_size(walker->relaxed->moves, 0);
    if (is_stopping(machine))
        offer(walker, MOVE_END_ITERATION, 0, NULL);
    offer_callbacks(walker);
    bool has_timer = offer_timers(walker);
    if (is_idle(machine) && (!has_timer || machine->until_ns >= 0))
        offer(walker, has_timer ? MOVE_REACH_UNTIL : MOVE_WAIT, 0, NULL);
    if (is_idle(machine) && machine->state.tell_idle)
        offer(walker, MOVE_FALL_IDLE, 0, NULL);
    uint32_t options = machine->state.callbacks > 0 ? outside_count_options(walker) : 0;
    for (uint32_t option = 1; option < options; option++)
        offer(walker, MOVE_OUTSIDE, option, outside_target(walker, option));
    return walker->relaxed->moves;
}

void relaxed_advance(Walker *walker, WalkerPhase phase) {
    Machine *machine = walker->machine;
    walker->relaxed->takes_time = walker->relaxed->has_outside_event = false;
    walker->relaxed->has_moved = walker->relaxed->has_lost_twins = false;
    relaxed_begin_callback(walker->relaxed);
    if (phase == WALKER_START) {
        machine_start(machine);
        settle(walker);
    }
    for (uint32_t count = 0; count < LONGEST_TRANSITION && !is_over(walker); count++) {
        if (count > 0 && is_idle(machine))
            break;
        const GArray *moves = list_moves(walker);
        if (count > 0 && moves->len > 1)
            break;
        walker->relaxed->has_moved = true;
        make_move(walker, g_array_index(moves, Move,
                                        decide(&walker->decisions, DECISION_FREE, moves->len)));
    }
    if (!is_over(walker) && is_idle(machine)) {
        checker_when_idle(walker->checker, machine);
        walker->course.phase = WALKER_IDLE;
    }
    // All that matters of a run's cost is whether the program has been left to itself.
    walker_allowed(walker)[ALLOWED_SIMPLICITY] =
        walker_cost(walker) >= COST_OF_EVENT ? -COST_OF_EVENT : 0;
}

void relaxed_arrive(Walker *walker) {
    Relaxed *relaxed = walker->relaxed;
    Edge edge = {.from = walker->fingerprint.low, .takes_time = relaxed->takes_time};
    walker->fingerprint =
        fingerprint_extend(symmetric_fingerprint(walker), &walker->course, sizeof walker->course);
    edge.to = walker->fingerprint.low;
    if (!relaxed->has_outside_event)
        g_array_append_val(relaxed->edges, edge);
}

void relaxed_note_new_state(Walker *walker) {
    if (walker->course.phase != WALKER_IDLE)
        return;
    Relaxed *relaxed = walker->relaxed;
    g_autoptr(GArray) open = endless_open_questions(walker);
    bool could_fail = false;
    for (uint32_t i = 0; open && i < open->len; i++) {
        Warning *warning = &g_array_index(open, Warning, i);
        could_fail |= warning->is_forbidden;
        if (!warning->is_forbidden)
            warnings_add(relaxed->open_warnings, warning);
    }
    g_array_append_val(could_fail ? relaxed->open_states : relaxed->clear_states,
                       walker->fingerprint.low);
}
