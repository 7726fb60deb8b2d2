#include "check/undo/compare.h"
#include "check/undo/placement.h"
#include "check/undo/replies.h"
#include "check/undo/weigh.h"
#include "vm/objects/model.h"

// What the task would do if each unknown that it tests were true, or if each were false.
typedef struct Branch {
    Counterfactual uncancelled;
    Counterfactual cancelled;
    uint32_t read;              // see read_of_reply
    const struct Branch *other; // or NULL, if nothing was tested
} Branch;

static bool is_among(const Machine *machine, const Undo *undo, Value resource,
                     const GArray *undos) {
    for (guint i = 0; i < undos->len; i++) {
        const Undo *other = &g_array_index(undos, Undo, i);
        if (undo->change && undo->change == other->change)
            return true;
        if ((!undo->change ||
             (effect_is_call(effect_at(machine, undo->act.effect)) && !undo->is_on_container)) &&
            releases_alike(machine, &undo->act, resource, &other->act))
            return true;
    }
    return false;
}

// Whether it lies in an `if` that begins after the await, and only one answer leads to it.
static bool is_up_to_an_answer(const Machine *machine, const Undo *undo, const Branch *other) {
    if (!other || !undo->frame || undo->is_by_caller)
        return false;
    for (guint i = 0; i < other->uncancelled.undos->len; i++) {
        const Undo *there = &g_array_index(other->uncancelled.undos, Undo, i);
        if (undo->change ? there->change == undo->change && !there->is_by_caller
                         : there->act.effect == undo->act.effect)
            return false;
    }
    const Frame *frame = heap_at(machine, undo->frame);
    for (uint32_t pc = frame->pc; pc < undo->pc; pc++) {
        const Instruction *instruction = &machine->code->instructions[pc];
        if (instruction->opcode == OP_JUMP_UNLESS && instruction->index > undo->pc)
            return true;
    }
    return false;
}

static bool stores_like(const Node *node, const void *target) {
    return node->kind == NODE_ASSIGN && is_same_variable(node->first, target);
}

// The function ends in a choice among cases, the last of which goes on with the value as it is.
static bool last_case_keeps(const Machine *machine, const Undo *undo, const Node *target) {
    Nodes block =
        machine->program->functions[frame_function(machine, undo_frame(machine, undo))].body;
    const Node *choice = block.count ? block.at[block.count - 1] : NULL;
    if (!choice || choice->kind != NODE_IF || !node_contains(choice, stores_like, target))
        return false;
    while (choice->otherwise.count == 1 && choice->otherwise.at[0]->kind == NODE_IF)
        choice = choice->otherwise.at[0];
    block = choice->otherwise;
    return block.count && block.at[block.count - 1]->kind != NODE_RAISE &&
           !node_contains(&(Node){.body = block}, stores_like, target);
}

// A value that some call ends with is a state like any other, and no sign of a call under way. So
// is an entry that a helper made, as a cache does.
static bool may_be_left(const Machine *machine, const Undo *undo, const Branch *branch) {
    const Change *change = heap_at_or_null(machine, undo->change);
    const GArray *left = branch->uncancelled.left;
    if (!change || undo->supposition != SUPPOSE_RETURN ||
        !(change->object.state == CHANGE_VALUE ||
          (change->object.state == CHANGE_ENTRY &&
           effect_place(machine, change->act.effect)->function != change->coroutine)))
        return false;
    for (guint i = 0; i < left->len; i++)
        if (g_array_index(left, Ref, i) == undo->change)
            return true;
    // With made-up answers the other branch may never get to its end.
    return machine->program->is_scan &&
           (is_up_to_an_answer(machine, undo, branch->other) ||
            (change->object.state == CHANGE_VALUE && undo->frame &&
             last_case_keeps(machine, undo, effect_at(machine, change->act.effect)->node)));
}

static bool is_done_after_error_too(const Undo *undo, const GArray *undos) {
    for (guint i = 0; undo->supposition == SUPPOSE_RETURN && i < undos->len; i++) {
        const Undo *other = &g_array_index(undos, Undo, i);
        if (other->supposition == SUPPOSE_ERROR && other->act.effect == undo->act.effect &&
            other->frame == undo->frame && other->pc == undo->pc && !other->follows_inner_catch)
            return true;
    }
    return false;
}

static bool is_given_back(const Machine *machine, const Undo *undo, const GArray *undos) {
    for (guint i = 0; i < undos->len; i++)
        if (spoils_pool(machine, &undo->act, &g_array_index(undos, Undo, i).act))
            return true;
    return false;
}

// One call gave several things, such as a transport and its protocol. Whatever the function closes
// on the cancel is likely to take them with it.
static bool goes_with_what_is_closed(const Machine *machine, const Undo *undo,
                                     const Obligation *obligation, const GArray *cancelled) {
    if (!machine->program->is_scan || obligation->object.state != HAZARD_LEAKED_RESOURCE ||
        !(effect_at(machine, undo->act.effect)->verb.closes & PAIR_LINK))
        return false;
    const Node *take = node_at(machine, obligation->site, NODE_ASSIGN);
    if (!take || !take->first->items.count)
        return false;
    for (guint i = 0; i < cancelled->len; i++) {
        const Undo *closing = &g_array_index(cancelled, Undo, i);
        if (closing->frame == undo->frame &&
            effect_at(machine, closing->act.effect)->verb.closes & PAIR_LINK)
            return true;
    }
    return false;
}

// The first of a release and what it does within, that matters; unless the cancel does any of them.
static void weigh_group(Machine *machine, const Event *delivery, const Branch *branch,
                        const Undo *group, uint32_t count) {
    const GArray *cancelled = branch->cancelled.undos;
    Obligation first = {0};
    bool matters = false;
    for (const Undo *undo = group; undo < group + count; undo++) {
        if (undo->act.key == UNBOUND && is_among(machine, undo, undo->act.object, cancelled))
            return;
        Evidence evidence = {is_done_after_error_too(undo, branch->uncancelled.undos),
                             !is_up_to_an_answer(machine, undo, branch->other),
                             is_given_back(machine, undo, cancelled)};
        // A timeout closes one thing and the cancel another, which is likely to take that with it.
        if (undo->supposition == SUPPOSE_TIMEOUT && !undo->change && !evidence.is_given_back &&
            closes_link(machine, &branch->cancelled))
            return;
        Obligation obligation;
        if (may_be_left(machine, undo, branch) || !weigh_undo(machine, undo, evidence, &obligation))
            continue;
        if (is_among(machine, undo, obligation.resource, cancelled) ||
            goes_with_what_is_closed(machine, undo, &obligation, cancelled))
            return;
        if (!matters || (first.is_risk && !obligation.is_risk))
            first = obligation;
        matters = true;
    }
    if (matters)
        obligation_add(machine, &first, delivery);
}

static void weigh_branch(Machine *machine, const Event *delivery, const Branch *branch) {
    const GArray *all = branch->uncancelled.undos;
    const Undo *undos = (const Undo *)(void *)all->data;
    for (uint32_t start = 0, end = 0; start < all->len; start = end) {
        while (end < all->len && undos[end].group == undos[start].group)
            end++;
        weigh_group(machine, delivery, branch, undos + start, end - start);
    }
    if (branch->read)
        weigh_reply(machine, delivery, branch->read - 1, &branch->cancelled);
    Obligation round;
    if (weigh_round_of_cleanups(machine, branch->uncancelled.caught_at, &round))
        obligation_add(machine, &round, delivery);
}

// Whether the function that the cancel lands in, or one around it, has taken or sent something.
static bool has_begun_something(const Machine *machine) {
    Ref changes = changes_of(machine);
    for (uint32_t i = 0; i < vector_length(machine, changes); i++)
        if (change_at(machine, changes, i)->object.state != CHANGE_READ)
            return true;
    return false;
}

static bool may_come_to_verb(const Machine *machine, const Frame *frame) {
    uint32_t end = routine_of(machine, frame)->verbs_end;
    return frame->pc < end || (end && (region_around(machine, frame->pc, REGION_LOOP) ||
                                       region_around(machine, frame->pc, REGION_FOR)));
}

// Whether the await is the last step of a `try` that has only a `finally`, with the last verb in
// it.
static bool verbs_come_anyway(const Machine *machine, const Frame *frame) {
    const Region *around = &machine->code->regions[frame_place(machine, frame)->region];
    uint32_t end = routine_of(machine, frame)->verbs_end;
    if (around->kind != REGION_PROTECTED || around->parent || end == UINT32_MAX || frame->pc >= end)
        return false;
    const Region *last = region_around(machine, end - 1, REGION_FINALLY);
    // What follows a step that ends the body: its result is dropped, and the clean-up is entered.
    const Instruction *next = &machine->code->instructions[frame->pc + 1];
    return last && last->node == around->node && next[0].opcode == OP_POP &&
           machine->code->places[frame->pc + 2].region == 0;
}

// With no release or read to come, and outside a round of clean-ups, only a change can be left
// undone.
static bool only_changes_matter(const Machine *machine, bool has_no_change) {
    if (machine->code->routines[0].verbs_end)
        return false;
    const Frame *innermost = users_frame(machine, machine->running);
    for (const Frame *frame = innermost; frame; frame = users_caller(machine, frame))
        if (may_come_to_verb(machine, frame) &&
            !(has_no_change && frame == innermost && verbs_come_anyway(machine, frame)))
            return false;
    return !region_around(machine, innermost->pc, REGION_CATCH) ||
           !is_cleaning_up(machine, innermost);
}

static bool are_all_changes_balanced(const Machine *machine) {
    Ref changes = changes_of(machine);
    for (uint32_t i = 0; i < vector_length(machine, changes); i++)
        if (!effect_at(machine, change_at(machine, changes, i)->act.effect)->is_balanced)
            return false;
    return true;
}

// To cancel a task is no release that can be owed: tasks have hazards of their own.
static bool are_all_about_tasks(const Machine *machine, const GArray *undos) {
    for (guint i = 0; i < undos->len; i++) {
        const Undo *undo = &g_array_index(undos, Undo, i);
        if (undo->change || !has_type(undo->act.object, TYPE_TASK) || undo->act.key != UNBOUND ||
            stops_own_task(machine, undo) ||
            (effect_at(machine, undo->act.effect)->verb.traits & VERB_FAILS_WAITER &&
             (undo->supposition == SUPPOSE_ERROR || undo->supposition == SUPPOSE_TIMEOUT)))
            return false;
    }
    return true;
}

// The function may have taken a loan or started a task, of which no change tells.
static bool is_in_timeout_handlers_care(const Machine *machine) {
    for (const Frame *frame = users_frame(machine, machine->running); frame;
         frame = users_caller(machine, frame))
        if (region_around(machine, frame->pc, REGION_CATCH) &&
            (region_around(machine, frame->pc, REGION_PROTECTED) ||
             routine_of(machine, frame)->makes_tasks))
            return true;
    return false;
}

// A handler of TimeoutError alone is often about a peer that is slow, which a cancel says nothing
// of. It is held against the cancel only if the task had begun something.
static void run_branch(Machine *machine, Fork *fork, bool cancel_goes_first, bool truth,
                       Branch *branch) {
    Counterfactual *uncancelled = &branch->uncancelled;
    bool may_catch = has_handlers(machine);
    bool has_begun = has_begun_something(machine);
    if (cancel_goes_first) {
        counterfactual_run(fork, SUPPOSE_CANCEL, truth, &branch->cancelled);
        if (branch->cancelled.undos->len == vector_length(machine, changes_of(machine)))
            return;
    }
    counterfactual_run(fork, SUPPOSE_RETURN, truth, uncancelled);
    branch->read = read_of_reply(machine, uncancelled);
    if (may_catch)
        counterfactual_run(fork, SUPPOSE_ERROR, truth, uncancelled);
    if (may_catch &&
        (has_begun || (machine->program->is_scan && is_in_timeout_handlers_care(machine))))
        counterfactual_run(fork, SUPPOSE_TIMEOUT, truth, uncancelled);
    if (machine->program->is_scan && has_tidying_handler(machine))
        counterfactual_run(fork, SUPPOSE_NAMED_ERROR, truth, uncancelled);
    if (has_begun)
        counterfactual_run(fork, SUPPOSE_LATER_ERROR, truth, uncancelled);
    if (are_all_about_tasks(machine, uncancelled->undos))
        g_array_set_size(uncancelled->undos, 0);
    if (!cancel_goes_first && (uncancelled->undos->len || branch->read))
        counterfactual_run(fork, SUPPOSE_CANCEL, truth, &branch->cancelled);
}

void compare_with_uncancelled(Machine *machine, const Event *delivery) {
    if (are_all_changes_balanced(machine) && only_changes_matter(machine, true))
        return;
    bool changes_suffice = only_changes_matter(machine, false);
    g_autoptr(GArray) left = g_array_new(false, false, sizeof(Ref));
    Branch branches[2];
    size_t count = 0;
    Fork *fork = fork_new(machine, delivery->subject, changes_suffice);
    do {
        branches[count] = (Branch){
            .uncancelled = {.undos = g_array_new(false, false, sizeof(Undo)), .left = left},
            .cancelled = {.undos = g_array_new(false, false, sizeof(Undo)), .left = left}};
        run_branch(machine, fork, changes_suffice, count == 0, &branches[count]);
    } while (++count < G_N_ELEMENTS(branches) &&
             (branches->uncancelled.asked_truth || branches->cancelled.asked_truth));
    fork_free(fork);
    for (size_t i = 0; i < count; i++) {
        branches[i].other = count > 1 ? &branches[1 - i] : NULL;
        weigh_branch(machine, delivery, &branches[i]);
    }
    for (Branch *branch = branches; branch < branches + count; branch++) {
        g_array_unref(branch->uncancelled.undos);
        g_array_unref(branch->cancelled.undos);
    }
}
