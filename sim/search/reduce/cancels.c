// The three places where the crowd's order shows: in a round of cancels, in the results of a
// gather, and in a walk of a set. A state lacks that order, so each must allow for every one.
#include "check/hazard_ledger.h"
#include "search/reduce/relaxed.h"
#include "vm/core/frame.h"
#include "vm/core/operations.h"

enum {
    MOST_TO_PERMUTE = 6
};

static void give_up_if(Walker *walker, bool has_gap) {
    walker->relaxed->has_given_up |= has_gap;
}

static void begin_round_of_cancels(Walker *walker) {
    Relaxed *relaxed = walker->relaxed;
    relaxed->ready_before_cancels =
        MIN(relaxed->ready_before_cancels, ready_count(walker->machine));
}

static void note_cancel(Walker *walker, const Event *event) {
    Machine *machine = walker->machine;
    Relaxed *relaxed = walker->relaxed;
    for (uint32_t i = 0; i < relaxed->cancelled->len; i++)
        walker->course.has_doubled_cancel |=
            relaxed->crowd_cancels > 0 &&
            g_array_index(relaxed->cancelled, uint32_t, i) == event->task->serial;
    g_array_append_val(relaxed->cancelled, event->task->serial);
    if (!is_in_crowd(machine, event->task))
        return;
    relaxed->crowd_cancels++;
    begin_round_of_cancels(walker);
    // Which of two messages comes out depends on whether a sleep had ended, or on who is last.
    give_up_if(walker, ((const Cancel *)object_of(machine, event->subject))->message);
    for (uint32_t i = relaxed->ready_before_cancels; i < ready_count(machine); i++)
        give_up_if(walker, is_first_step(machine, ready_at(machine, i)));
}

static bool is_plain_cancellation(const Machine *machine, Value exception) {
    const Exception *error = object_of(machine, exception);
    return has_type(error->class, TYPE_EXCEPTION_CLASS) && error->args == UNBOUND;
}

static void forget_landing(const Walker *walker, Exception *error) {
    error->site = 0;
    if (error->cancel && !walker->plan->relaxation->resolves_futures)
        ((Cancel *)heap_at(walker->machine, error->cancel))->landed_at = 0;
}

void relaxed_notice(G_GNUC_UNUSED Observer *self, Machine *machine, const Event *event) {
    Walker *walker = walker_of(machine);
    switch (event->kind) {
    case EVENT_CANCEL_REQUESTED:
        note_cancel(walker, event);
        break;
    case EVENT_CANCEL_ABSORBED: // The checks then ask which of the two cancels came first.
        give_up_if(walker, walker->course.has_doubled_cancel && !event->internal);
        break;
    case EVENT_UNCANCELLED: // It takes back a cancel only of a sleep that had ended.
        give_up_if(walker, event->task != machine->task);
        break;
    default: // A task has finished.
        // Where a task's cancel landed is of no more use once it has ended by that.
        if (is_in_crowd(machine, event->task) && is_cancellation(machine, event->subject))
            forget_landing(walker, object_of(machine, event->subject));
        // Only a running task's changes are ever asked for.
        if (event->task->watch)
            watch_of(machine, event->task)->changes = 0;
        // A gather that is cancelled raises what its last child did.
        give_up_if(walker, is_in_crowd(machine, event->task) &&
                               is_cancellation(machine, event->subject) &&
                               !is_plain_cancellation(machine, event->subject));
    }
}

void relaxed_begin_callback(Relaxed *relaxed) {
    g_array_set_size(relaxed->cancelled, 0);
    relaxed->crowd_cancels = 0;
    relaxed->has_walked = false;
    relaxed->items.sources = relaxed->items.count = 0;
    relaxed->answer_count = 0;
    relaxed->ready_before_cancels = UINT32_MAX;
}

// Of two cancels, the first ends the wait and the second is armed. But the one error that comes of
// them is put down to the weightier, so a deadline before a shutdown is the same as one after it.
void relaxed_merge_cancels(Machine *machine, Callback *callback) {
    CPythonTask *task = heap_at(machine, callback->target);
    Waitable *turn = heap_at(machine, callback->argument);
    if (callback->kind > CALLBACK_WAKE_SLEEPER || !callback->argument ||
        !(task->task.waitable.object.flags & TASK_MUST_CANCEL) || !task->task.cancel_pending ||
        !is_in_crowd(machine, &task->task))
        return;
    Ref weightier = task->task.waitable.cancel;
    // A Condition holds the error while it takes its lock again.
    bool is_from_line =
        callback->kind == CALLBACK_WAKE && turn->object.type == TYPE_ASYNCIO_TURN &&
        future_is_cancelled(turn) && has_type(turn->result, TYPE_CANCEL) &&
        task_innermost(machine, &task->task)->object.type != TYPE_ASYNCIO_CONDITION_WAIT;
    if (is_from_line)
        turn->result = value_at(machine, task->armed = weightier);
    else if (callback->kind == CALLBACK_WAKE_SLEEPER)
        callback->argument = task->armed = weightier;
}

static bool keeps_its_turn(const Machine *machine, Callback callback, uint32_t running) {
    return !is_loose(machine, callback) && !is_first_step(machine, callback) &&
           !(callback.kind != CALLBACK_WAKE && callback.kind <= CALLBACK_WAKE_SLEEPER &&
             !callback.argument && callback_task(machine, callback)->serial == running);
}

// The crowd's callbacks may run ahead of the others, so only those need to come in every order.
void relaxed_reorder_cancels(Walker *walker) {
    Machine *machine = walker->machine;
    Relaxed *relaxed = walker->relaxed;
    uint32_t first = relaxed->ready_before_cancels;
    uint32_t end = first;
    bool is_round = relaxed->crowd_cancels + relaxed->has_walked > 1;
    for (uint32_t i = first; is_round && i < ready_count(machine); i++) {
        if (is_first_step(machine, ready_at(machine, i)))
            break;
        if (keeps_its_turn(machine, ready_at(machine, i), relaxed->running))
            ready_move(machine, i, end++);
    }
    give_up_if(walker, end - first > MOST_TO_PERMUTE);
    for (uint32_t place = first; place < end && !relaxed->has_given_up; place++) {
        ready_move(machine, place + decide(&walker->decisions, DECISION_FREE, end - place), place);
        relaxed->has_lost_twins = true;
    }
}

// Whether the members are about to be cancelled or gathered, and nothing else.
static bool is_walk_blind(const Machine *machine, bool are_all_crowd) {
    if (!is_on_cpython(machine))
        return false;
    if (!machine->running || machine->running->object.type == TYPE_ASYNCIO_GROUP_EXIT)
        return true;
    if (machine->running->object.type != TYPE_FRAME)
        return false;
    const Frame *frame = (const Frame *)machine->running;
    Native *step = machine->code->instructions[frame->pc].native;
    return walker_of(machine)
               ->plan->relaxation->blindness.walks[frame_place(machine, frame)->site] &&
           (step == operation_iterate ||
            (are_all_crowd && (step == operation_extend || step == builtin_list)));
}

static bool are_alike(const Machine *machine, Value left, Value right) {
    return left == right || (is_forgotten(left) && is_forgotten(right) &&
                             forgotten_source(machine, left) == forgotten_source(machine, right) &&
                             ((const Object *)object_of(machine, left))->state ==
                                 ((const Object *)object_of(machine, right))->state);
}

// Whether all are coroutines that have not begun, and that nothing but their addresses tells apart.
static bool are_alike_calls(const Machine *machine, const Value *members, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (!has_type(members[i], TYPE_FRAME))
            return false;
        const Frame *first = object_of(machine, members[0]);
        const Frame *call = object_of(machine, members[i]);
        if (call->coroutine.object.state != COROUTINE_FRESH || call->pc != first->pc ||
            call->outer != first->outer)
            return false;
        for (uint32_t slot = 0; slot < call->extent.end; slot++)
            if (!are_alike(machine, call->slots[slot], first->slots[slot]))
                return false;
    }
    return true;
}

void relaxed_order_set(Chooser *self, Machine *machine, Value *members, uint32_t count) {
    Walker *walker = (Walker *)self;
    uint32_t crowd_count = 0;
    for (uint32_t i = 0; i < count; i++)
        crowd_count += is_crowd_value(machine, members[i]);
    bool is_blind = crowd_count > 0 && is_walk_blind(machine, crowd_count == count);
    if (are_alike_calls(machine, members, count))
        return;
    if (is_blind) {
        begin_round_of_cancels(walker);
        walker->relaxed->has_walked = true;
        return;
    }
    relaxed_order_members(walker, members, count);
}

// Of the children from `place` to `end`, those that are the first of their kind.
static uint32_t nth_distinct(const Machine *machine, const Ref *children, uint32_t place,
                             uint32_t end, uint32_t wanted, uint32_t *count) {
    uint32_t found = place;
    *count = 0;
    for (uint32_t i = place; i < end; i++) {
        uint32_t earlier = place;
        while (earlier < i &&
               !are_twins(heap_at(machine, children[earlier]), heap_at(machine, children[i])))
            earlier++;
        if (earlier == i && (*count)++ == wanted)
            found = i;
    }
    return found;
}

// Each run of the crowd's children takes one of the orders that can be told apart.
static void order_children(Walker *walker, Ref *children, uint32_t count) {
    const Machine *machine = walker->machine;
    symmetric_fingerprint(walker);
    walker->relaxed->has_lost_twins = true;
    for (uint32_t place = 0; place < count; place++) {
        uint32_t end = place;
        while (end < count && is_crowd_value(machine, value_at(machine, children[end])))
            end++;
        uint32_t kinds;
        nth_distinct(machine, children, place, end, 0, &kinds);
        uint32_t chosen = nth_distinct(machine, children, place, end,
                                       decide(&walker->decisions, DECISION_FREE, kinds), &kinds);
        Ref displaced = children[place];
        children[place] = children[chosen];
        children[chosen] = displaced;
    }
}

void relaxed_order_results(Walker *walker, Waitable *gathering) {
    Machine *machine = walker->machine;
    if (gather_is_cancelling(gathering)) {
        // Whose cancel it raises depends on who is last, unless its waiter has one of its own.
        const Waitable *waiter = heap_at_or_null(machine, gathering->waiter);
        give_up_if(walker, !waiter || waiter->object.type != TYPE_TASK ||
                               !((const Task *)waiter)->cancel_pending);
        return;
    }
    if (!walker->plan->forgetting->kept[SOURCE_GATHER])
        return;
    uint32_t count;
    Ref *children = (Ref *)gather_children(gathering, &count);
    order_children(walker, children, count);
}

void relaxed_order_micro_results(Walker *walker, const Task *task) {
    const Value *list = micro_results_to_take(walker->machine, task);
    Ref items = list ? sequence_items(walker->machine, *list) : 0;
    uint32_t count = vector_length(walker->machine, items);
    Value *values = values_in(walker->machine, items);
    g_autofree Ref *children = g_new(Ref, count);
    for (uint32_t i = 0; i < count; i++)
        children[i] = payload_of(values[i]);
    if (count > 1)
        order_children(walker, children, count);
    for (uint32_t i = 0; i < count; i++)
        values[i] = value_at(walker->machine, children[i]);
}

void relaxed_forget_results(Walker *walker, Waitable *gathering) {
    Machine *machine = walker->machine;
    if (gathering->object.state != FUTURE_RETURNED || walker->plan->forgetting->kept[SOURCE_GATHER])
        return;
    uint32_t count;
    const Ref *children = gather_children(gathering, &count);
    bool has_crowd = false;
    for (uint32_t i = 0; i < count; i++)
        has_crowd |= is_crowd_value(machine, value_at(machine, children[i]));
    if (has_crowd)
        gathering->result = forgotten_new(machine, SOURCE_GATHER, gathering->result);
}
