// Children that a cancel leaves running, tasks that nothing holds, and tasks that cancel
// themselves.
#include "check/hazard_ledger.h"
#include "check/references.h"
#include "check/source.h"
#include "check/undo/act.h"
#include "program/verbs.h"
#include "runtime/cpython/future.h"
#include "vm/objects/classes/class.h"

enum {
    MOST_OBJECTS_SEARCHED = 256, // for tasks, in one variable
    DEEPEST_CONTAINER = 4,
    RECENT_TASKS = 16,
    SMALL_HEAP_BYTES = 1 << 18,
};

typedef struct Departure {
    Task *parent;
    const Frame *frame; // that made or watched the children
    const Event *delivery;
    uint32_t depth;
    uint32_t searched;
    bool is_entering; // no __aexit__ will follow
} Departure;

// Unknown code that was given the task may keep it.
static bool was_handed_over(Machine *machine, const Frame *frame, Value child) {
    Calls calls = calls_in(routine_of(machine, frame));
    for (calls.end = frame->pc; calls_next(machine, &calls);) {
        Value receiver = peek_receiver(machine, frame, calls.call);
        if (calls.call->first->kind == NODE_BUILTIN ||
            (receiver != UNBOUND && !is_unknown(receiver)))
            continue;
        for (uint32_t i = 0; i < calls.call->items.count; i++)
            if (peek(machine, frame, calls.call->items.at[i]) == child)
                return true;
    }
    return false;
}

// The union of a set and an unknown is an unknown, in which the members can no longer be followed.
static bool was_merged_with_unknown(Machine *machine, const Frame *frame) {
    for (uint32_t pc = routine_of(machine, frame)->entry;
         machine->program->is_scan && pc < frame->pc; pc++) {
        const Node *node = machine->code->places[pc].node;
        if (node && node->kind == NODE_BINARY && node->index == OPERATOR_BIT_OR &&
            is_set(peek(machine, frame, node->first)) != is_set(peek(machine, frame, node->second)))
            return true;
    }
    return false;
}

// A bare `asyncio.wait(jobs)` says that each job comes to an end by itself.
static bool waits_for_all(const Machine *machine, const Frame *frame) {
    const Node *call = awaited_node(machine, frame);
    return machine->program->is_scan && calls_builtin(call, BUILTIN_WAIT) &&
           call->items.count == 1 && !routine_calls(machine, routine_of(machine, frame), "cancel");
}

static void suspect_child(Machine *machine, const Departure *departure, Task *child) {
    bool is_in_group =
        machine_is_on(machine, ON_CPYTHON) && child->waitable.object.flags & TASK_IN_GROUP;
    if (child->finished || child->internal || child->ever_cancelled || is_in_group ||
        child->creator != ref_of(machine, departure->parent) ||
        (child->watch && watch_of(machine, child)->left_behind) ||
        was_handed_over(machine, departure->frame, value_of(machine, child)) ||
        was_merged_with_unknown(machine, departure->frame))
        return;
    Suspicion *suspicion =
        suspicion_new(machine, &(Finding){.hazard = HAZARD_ORPHANED_TASK,
                                          .task = child,
                                          .site = frame_place(machine, departure->frame)->site,
                                          .seq = departure->delivery->seq});
    suspicion->related = ref_of(machine, departure->parent);
    suspicion->has_no_closer = departure->is_entering;
    suspicion->is_risk = waits_for_all(machine, departure->frame);
    // One finding for each child, wherever the cancel lands.
    const Site *sites = machine->program->sites;
    suspicion->subject = integer_value(sites[suspicion->site].line);
    FunctionId maker = sites[child->site].function;
    FunctionId watcher = sites[suspicion->site].function;
    if (maker == watcher || machine->program->functions[maker].parent == watcher)
        suspicion->site = child->site;
    watch_of(machine, child)->left_behind = ref_of(machine, suspicion);
    refs_push(machine, &ledger_of(machine)->left_behind, child);
    machine->state.tell_idle = true;
}

static bool is_searched(const Machine *machine, Value value) {
    const Type *type = machine_type(machine, value);
    return has_type(value, TYPE_VALUES) ||
           (type->iterate && !type->await && !user_class_of(machine, value) && !type->resume);
}

static bool may_lead_to_children(const Machine *machine, Value value) {
    return is_object(value) && (has_type(value, TYPE_TASK) || is_searched(machine, value));
}

static bool find_children(Machine *machine, Value value, G_GNUC_UNUSED bool by_value,
                          void *context) {
    Departure *departure = context;
    if (has_type(value, TYPE_TASK)) {
        suspect_child(machine, departure, object_of(machine, value));
    } else if (departure->depth < DEEPEST_CONTAINER && is_searched(machine, value)) {
        departure->depth++;
        object_visit(machine, object_of(machine, value), find_children, departure);
        departure->depth--;
    }
    return ++departure->searched > MOST_OBJECTS_SEARCHED;
}

static bool is_read_later(const Machine *machine, const Frame *frame, uint32_t local) {
    const Code *code = machine->code;
    Calls all = calls_in(routine_of(machine, frame));
    for (uint32_t pc = frame->pc + 1; pc < all.end; pc++) {
        const Node *node = code->places[pc].node;
        if (node && names_local(node, &local))
            return true;
    }
    const Region *loop = region_around(machine, frame->pc, REGION_LOOP);
    return loop && node_contains(loop->node->first, names_local, &local);
}

// The tasks that the frame has yet to deal with: in its operands, or in variables that it reads on.
static void search_frame(Machine *machine, Departure *departure) {
    const Frame *frame = departure->frame;
    uint32_t local_count = routine_of(machine, frame)->local_count;
    for (uint32_t slot = 0; slot < frame->extent.end; slot++) {
        departure->searched = 0;
        if (may_lead_to_children(machine, frame->slots[slot]) &&
            (slot >= local_count || is_read_later(machine, frame, slot)))
            find_children(machine, frame->slots[slot], true, departure);
    }
}

static bool passes_to(Machine *machine, const Frame *frame, const Node *node, const Task *child) {
    Value value = peek(machine, frame, node);
    if (!is_object(value) || user_class_of(machine, value) || is_unknown(value))
        return false;
    for (const Coroutine *own = task_innermost(machine, child); own;
         own = heap_at_or_null(machine, own->caller))
        if (object_refers_to(machine, &own->object, value) ||
            (own->object.type == TYPE_FRAME && node->kind == NODE_LOCAL &&
             ((const Frame *)own)->outer == ref_of(machine, frame)))
            return true;
    return false;
}

// The children that the frame made, and shares the event or future with that it was waiting on.
static void search_watched(Machine *machine, const Departure *departure) {
    const Node *awaited = awaited_node(machine, departure->frame);
    if (awaited && awaited->kind == NODE_CALL && awaited->first->kind == NODE_ATTRIBUTE)
        awaited = awaited->first->first;
    if (!awaited || awaited->kind != NODE_LOCAL)
        return;
    Task *child = heap_at_or_null(machine, machine->state.last_task);
    for (uint32_t i = 0; child && i < RECENT_TASKS; i++) {
        if (machine->program->sites[child->site].function ==
                frame_function(machine, departure->frame) &&
            passes_to(machine, departure->frame, awaited, child))
            suspect_child(machine, departure, child);
        child = heap_at_or_null(machine, child->previous);
    }
}

// The tasks that the interrupted await itself names, as `asyncio.wait(tasks)` does.
static void search_awaited(Machine *machine, Departure *departure) {
    const Frame *frame = departure->frame;
    for (uint32_t slot = 0; slot < routine_of(machine, frame)->local_count; slot++) {
        departure->searched = 0;
        if (may_lead_to_children(machine, frame->slots[slot]) &&
            node_contains(awaited_node(machine, frame), names_local, &slot))
            find_children(machine, frame->slots[slot], true, departure);
    }
}

// Those that it made in the call itself, `await asyncio.wait([create_task(...), ...])`, or that
// `as_completed` made for the loop that it is in.
static void search_unnamed(Machine *machine, const Departure *departure) {
    const Frame *frame = departure->frame;
    const Region *loop = region_around(machine, frame->pc, REGION_FOR);
    const Node *call = loop && strcmp(called_name(machine, loop->node->first), "as_completed") == 0
                           ? loop->node->first
                           : awaited_node(machine, frame);
    if (!NAME_IS_ONE_OF(called_name(machine, call), "wait", "as_completed"))
        return;
    const Site *here = &machine->program->sites[call->site];
    Task *child = heap_at_or_null(machine, machine->state.last_task);
    for (uint32_t i = 0; child && i < RECENT_TASKS; i++) {
        const Site *made = &machine->program->sites[child->site];
        if (made->function == here->function && made->line >= here->line)
            suspect_child(machine, departure, child);
        child = heap_at_or_null(machine, child->previous);
    }
}

static bool is_entering(const Machine *machine, const Frame *frame) {
    for (; frame && machine->program->is_open; frame = users_caller(machine, frame))
        if (strcmp(function_name(machine, frame_function(machine, frame)), "__aenter__") == 0)
            return true;
    return false;
}

// Those that it made for an __aexit__ to stop, wherever it has put them.
static void search_entered(Machine *machine, const Departure *departure) {
    Task *child = heap_at_or_null(machine, machine->state.last_task);
    for (uint32_t i = 0; child && i < RECENT_TASKS; i++) {
        if (machine->program->sites[child->site].function ==
            frame_function(machine, departure->frame))
            suspect_child(machine, departure, child);
        child = heap_at_or_null(machine, child->previous);
    }
}

APART static void look_for_children(Machine *machine, const Event *event, const Frame *frame) {
    Departure departure = {.parent = event->task,
                           .frame = frame,
                           .delivery = event,
                           .is_entering = is_entering(machine, frame)};
    if (departure.is_entering)
        search_entered(machine, &departure);
    search_frame(machine, &departure);
    if (!awaited_node(machine, frame))
        return;
    search_awaited(machine, &departure);
    search_watched(machine, &departure);
    search_unnamed(machine, &departure);
}

// Whether the frame has more to do than to wait, and would have done it.
static bool is_cut_short(const Machine *machine, const Frame *frame, bool *is_last) {
    for (Calls calls = calls_skipped(machine, frame, is_last);
         calls_next_skipped(machine, frame, &calls);)
        if (call_matters(machine, calls.call))
            return true;
    return false;
}

// A task that serves in a loop is meant to be stopped, by itself as well as by others.
static bool is_in_any_loop(const Machine *machine, const Task *task) {
    for (const Frame *frame = users_innermost(machine, task); frame;
         frame = users_caller(machine, frame))
        if (region_around(machine, frame->pc, REGION_LOOP) ||
            region_around(machine, frame->pc, REGION_FOR))
            return true;
    return false;
}

// Code that asks for the current task knows whom it cancels.
RARE static void report_self_cancel(Machine *machine, const Event *event, const Cancel *cancel) {
    FunctionId canceller = machine->program->sites[cancel->site].function;
    if (routine_calls(machine, &machine->code->routines[canceller], "current_task"))
        return;
    bool is_last = false;
    bool runs_once = machine->program->is_scan && !is_in_any_loop(machine, event->task);
    for (const Frame *frame = users_innermost(machine, event->task); frame && !is_last;
         frame = users_caller(machine, frame)) {
        FunctionId function = frame_function(machine, frame);
        const Node *awaited = awaited_node(machine, frame);
        bool has_more = is_cut_short(machine, frame, &is_last);
        if (function != canceller && !name_closes(function_name(machine, function)) &&
            !(has_more && runs_once))
            continue;
        if (has_more || (awaited && awaited->kind == NODE_CALL && call_matters(machine, awaited))) {
            hazard_report_as(machine,
                             &(Finding){.hazard = HAZARD_SELF_CANCEL,
                                        .task = event->task,
                                        .site = cancel->site,
                                        .seq = event->seq},
                             "@ cancelled itself here, and so %s() stopped half way, at line %u",
                             function_name(machine, function),
                             machine->program->sites[frame_place(machine, frame)->site].line);
            return;
        }
    }
}

void children_on_delivery(Machine *machine, const Event *event) {
    if (event->other == NONE || event->reason != DELIVERY_AT_AWAIT)
        return;
    const Cancel *cancel = object_of(machine, event->other);
    if (cancel->object.state == ORIGIN_CALL && cancel->requester == cancel->target)
        report_self_cancel(machine, event, cancel);
    if (machine->state.tasks_alive == 1 || cancel->object.flags & CANCEL_SHIELDED)
        return;
    for (const Frame *frame = users_innermost(machine, event->task); frame;
         frame = users_caller(machine, frame))
        if (routine_of(machine, frame)->makes_tasks &&
            !is_teardown(machine, payload_of(event->other)))
            look_for_children(machine, event, frame);
}

// A census of a large heap is taken ever more rarely, so that a run stays linear.
static bool may_take_census(const Machine *machine, const Ledger *ledger) {
    return machine->chooser || (ledger->idle_count & (ledger->idle_count - 1)) == 0 ||
           (ledger->left_behind && machine->state.heap_top < SMALL_HEAP_BYTES);
}

static bool took_item(Machine *machine, Task *child) {
    return child->finished && watch_of(machine, child)->item != UNBOUND;
}

// A child that has ended by itself did harm only if it took an item with it. One that a made-up
// state has tripped would have gone on, unless its parent took that error.
static bool may_be_orphan(Machine *machine, Task *child) {
    return !child->ever_cancelled &&
           (!child->finished || took_item(machine, child) ||
            (machine->program->is_scan && watch_of(machine, child)->outcome &&
             is_exception(child->waitable.result) &&
             exception_is_a(machine, child->waitable.result, CLASS_EXCEPTION)));
}

static bool find_unknown(G_GNUC_UNUSED Machine *machine, Value referred,
                         G_GNUC_UNUSED bool by_value, void *found) {
    *(Value *)found = referred;
    return is_unknown(referred);
}

// A task of unknown work has a name that says nothing.
static const char *work_of(Machine *machine, const Task *task) {
    const Coroutine *outermost = task->finished ? NULL : task_innermost(machine, task);
    while (outermost && outermost->caller)
        outermost = heap_at(machine, outermost->caller);
    Value work = UNBOUND;
    return outermost && outermost->object.type == TYPE_AWAITING &&
                   object_visit(machine, &outermost->object, find_unknown, &work)
               ? unknown_label(machine, work)
               : task_name(machine, task);
}

static bool only_sleeps(Machine *machine, const Task *task) {
    return !task->finished && !users_innermost(machine, task) &&
           strncmp(task_name(machine, task), "sleep", 5) == 0;
}

static bool serves(const Machine *machine, const Task *task, const char *work) {
    return is_in_any_loop(machine, task) ||
           name_has_word(
               work,
               "consume forever listen loop poll read receive recv run serve start watch worker");
}

static void settle_left_behind(Machine *machine, Ledger *ledger) {
    Ref *children = refs_in(machine, ledger->left_behind);
    uint32_t count = vector_length(machine, ledger->left_behind);
    Census *census = NULL;
    for (uint32_t i = 0; i < count; i++) {
        Task *child = heap_at(machine, children[i]);
        if (!may_be_orphan(machine, child))
            continue;
        census = census ? census : census_take(machine, true);
        Suspicion *suspicion = heap_at(machine, watch_of(machine, child)->left_behind);
        suspicion->ripe = suspicion->has_no_closer || !census_has_handle(census, child);
    }
    census_free(census);

    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        Task *child = heap_at(machine, children[i]);
        Ref *slot = &watch_of(machine, child)->left_behind;
        const Suspicion *suspicion = heap_at(machine, *slot);
        Task *parent = heap_at(machine, suspicion->related);
        if (suspicion->ripe) {
            const char *work = work_of(machine, child);
            const char *dot = strrchr(work, '.');
            // A child that is only finishing a clean-up does no harm, nor does a sleep.
            bool is_risk = !took_item(machine, child) &&
                           (name_closes(dot ? dot : work) ||
                            (machine->program->is_scan &&
                             (only_sleeps(machine, child) ||
                              (suspicion->is_risk && !serves(machine, child, dot ? dot : work)))));
            hazard_report_as(machine,
                             &(Finding){HAZARD_ORPHANED_TASK, child, suspicion->site,
                                        suspicion->seq, UNBOUND, false, is_risk},
                             "%s %s after %s was cancelled at line %u", work,
                             took_item(machine, child) ? "took an item for nobody"
                             : suspicion->has_no_closer
                                 ? "goes on, with no __aexit__ to stop it,"
                                 : "goes on, with no handle left to stop it,",
                             task_name(machine, parent), (uint32_t)integer_of(suspicion->subject));
        } else if (may_be_orphan(machine, child) && task_is_winding_down(machine, parent)) {
            children[kept++] = children[i];
            continue;
        }
        suspicion_clear(machine, slot);
    }
    vector_truncate(machine, ledger->left_behind, kept);
    ledger->left_behind = kept ? ledger->left_behind : 0;
}

void children_on_discard(Machine *machine, const Event *event) {
    if (!has_type(event->subject, TYPE_TASK) || !machine_is_on(machine, ON_CPYTHON))
        return;
    Task *task = object_of(machine, event->subject);
    if (task->waitable.object.flags & TASK_IN_GROUP)
        return;
    watch_of(machine, task)->is_loose = true;
    machine->state.tell_idle = ledger_of(machine)->has_loose_tasks = true;
}

// Unknown code may hold what the task waits for, unless the task made that in the await itself.
static bool may_be_held_unseen(const Machine *machine, const Task *task) {
    if (task_waits_for_good(machine, task))
        return false;
    for (SiteId site = 0; site < machine->program->site_count; site++)
        if (machine->program->sites[site].assumed)
            return true;
    return false;
}

static void report_unreferenced(Machine *machine, Ledger *ledger) {
    Census *census = NULL;
    Task *lost = NULL;
    ledger->has_loose_tasks = false;
    FOR_EACH_TASK (machine, task) {
        bool is_loose = task->watch && watch_of(machine, task)->is_loose;
        ledger->has_loose_tasks |= is_loose;
        if (!is_loose || !task->awaited || lost)
            continue;
        census = census ? census : census_take(machine, false);
        lost = census_reaches(census, task) ? NULL : task;
    }
    census_free(census);
    if (!lost)
        return;
    watch_of(machine, lost)->is_loose = false;
    if (!may_be_held_unseen(machine, lost))
        hazard_report_as(machine,
                         &(Finding){.hazard = HAZARD_UNREFERENCED_TASK,
                                    .task = lost,
                                    .site = lost->site,
                                    .seq = lost->milestone},
                         "nothing holds %s, or what it waits for at line %u, so the garbage "
                         "collector may destroy it",
                         task_name(machine, lost),
                         machine->program->sites[task_site(machine, lost)].line);
}

void children_on_idle(Machine *machine, G_GNUC_UNUSED const Event *event) {
    Ledger *ledger = ledger_of(machine);
    if ((ledger->left_behind || ledger->has_loose_tasks) && may_take_census(machine, ledger) &&
        program_goes_on(machine)) {
        if (ledger->has_loose_tasks)
            report_unreferenced(machine, ledger);
        if (ledger->left_behind)
            settle_left_behind(machine, ledger);
    }
    machine->state.tell_idle |= ledger->left_behind || ledger->has_loose_tasks;
}
