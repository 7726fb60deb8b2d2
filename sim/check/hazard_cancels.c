// Cancels that are swallowed, lost, stray or collateral, defeat a timeout, or land in a clean-up.
#include "check/hazard_ledger.h"
#include "machine/frame.h"
#include "objects/objects.h"

static bool is_cleanup(const Machine *machine, const Block *block) {
    if (!block->region)
        return false;
    RegionKind kind = block->region->kind;
    return kind == REGION_FINALLY || (kind == REGION_EXIT && block->has_frames_inside) ||
           (kind == REGION_HANDLER && is_cancellation(machine, block_exception(block)));
}

// `scope`, a timeout or group or 0, ends the search: what it cancels inside a clean-up is meant.
static bool is_cleaning_up(const Machine *machine, const Task *task, Ref scope) {
    const Coroutine *innermost = task_innermost(machine, task);
    for (Block block = {0}; block_next(machine, innermost, &block);) {
        Value owner = scope ? block_owner(machine, &block) : UNBOUND;
        if (is_object(owner) && payload_of(owner) == scope)
            return false;
        if (is_cleanup(machine, &block))
            return true;
    }
    return false;
}

static Finding finding_at(const Machine *machine, HazardId hazard, const Event *event, Ref cancel) {
    return (Finding){hazard,      event->task,
                     event->site, machine->state.last_seq,
                     UNBOUND,     is_teardown(machine, cancel)};
}

static void report_defeat(Machine *machine, Task *task, Cancel *cancel) {
    Cancel *root = cancel_root(machine, cancel);
    if (root->object.state != ORIGIN_TIMEOUT || root->object.flags & CANCEL_REPORTED)
        return;
    root->object.flags |= CANCEL_REPORTED;
    hazard_report(machine, &(Finding){.hazard = HAZARD_DEFEATED_TIMEOUT,
                                      .task = task,
                                      .site = root->site,
                                      .seq = root->requested});
}

void cancels_on_delivery(Machine *machine, const Event *event) {
    if (event->other == NONE || event->reason != DELIVERY_AT_AWAIT)
        return;
    const Cancel *cancel = object_of(machine, event->other);
    if (cancel->object.flags & CANCEL_SHIELDED ||
        !is_cleaning_up(machine, event->task, cancel->scope))
        return;
    Finding finding =
        finding_at(machine, HAZARD_INTERRUPTED_CLEANUP, event, payload_of(event->other));
    hazard_report(machine, &finding);
}

void cancels_on_absorption(Machine *machine, const Event *event) {
    const Cancel *cancel = object_of(machine, event->subject);
    if (event->other == UNBOUND || cancel->object.flags & CANCEL_REFUSED)
        return;
    Finding finding = finding_at(machine, HAZARD_LOST_CANCEL, event, payload_of(event->subject));
    if (event->other == NONE) {
        hazard_report(machine, &finding);
    } else if (!cancel_is_own(cancel) && !watch_of(machine, event->task)->lost) {
        // An exception came in its place, which may yet end the task.
        watch_of(machine, event->task)->lost = ref_of(machine, suspicion_new(machine, &finding));
        event->task->tell_awaits = true;
    }
}

void cancels_on_drop(Machine *machine, const Event *event) {
    Task *task = event->task;
    const Exception *error = object_of(machine, event->subject);
    if (!task || event->other != NONE || !error->cancel || error->cancel != task->waitable.cancel)
        return;
    const Cancel *cancel = heap_at(machine, error->cancel);
    Watch *watch = watch_of(machine, task);
    if (watch->swallowed || cancel->object.flags & CANCEL_TAKEN_BACK ||
        cancel->object.state == ORIGIN_SIGNAL)
        return;
    Finding finding = finding_at(machine, HAZARD_SWALLOWED_CANCEL, event, error->cancel);
    finding.seq = error->last_event;
    Suspicion *suspicion = suspicion_new(machine, &finding);
    suspicion->related = error->cancel;
    watch->swallowed = ref_of(machine, suspicion);
    task->tell_awaits = true;
}

void cancels_on_uncancel(Machine *machine, const Event *event) {
    if (event->task->watch)
        suspicion_clear(machine, &watch_of(machine, event->task)->swallowed);
}

// A cancel that was put aside is raised after all, or turned into a TimeoutError.
void cancels_on_raise(Machine *machine, const Event *event) {
    if (!event->task || !event->task->watch || event->subject == exception_being_handled(machine))
        return;
    Watch *watch = watch_of(machine, event->task);
    const Suspicion *suspicion = heap_at_or_null(machine, watch->swallowed);
    if (suspicion &&
        (is_cancellation(machine, event->subject) ||
         (!suspicion->ripe && exception_is_a(machine, event->subject, CLASS_TIMEOUT_ERROR))))
        suspicion_clear(machine, &watch->swallowed);
}

void cancels_confirm_swallowed(Machine *machine, Task *task) {
    Watch *watch = watch_of(machine, task);
    const Suspicion *suspicion = heap_at_or_null(machine, watch->swallowed);
    if (suspicion && suspicion->ripe) {
        suspicion_report(machine, suspicion);
        report_defeat(machine, task, heap_at(machine, suspicion->related));
    }
    suspicion_clear(machine, &watch->swallowed);
}

static void ripen(Machine *machine, Task *task, Watch *watch) {
    Suspicion *suspicion = heap_at(machine, watch->swallowed);
    // Its timeout or group may be over, and then there is no cancel left to honour.
    suspicion->ripe |= !cancel_is_own(heap_at(machine, suspicion->related)) ||
                       task->waitable.cancel == suspicion->related;
    FunctionId function = machine->program->sites[suspicion->site].function;
    if (!suspicion->ripe || !machine->code->routines[function].may_settle_cancel)
        cancels_confirm_swallowed(machine, task);
}

// Waiting for a group's children at its exit is no carrying on either.
static bool is_winding_down(const Machine *machine, const Task *task) {
    const Frame *frame = frame_around(machine, task_innermost(machine, task));
    return is_cleaning_up(machine, task, 0) ||
           (frame &&
            machine->code->regions[frame_place(machine, frame)->region].kind == REGION_EXIT);
}

void cancels_on_await(Machine *machine, const Event *event) {
    Watch *watch = watch_of(machine, event->task);
    if ((watch->lost || watch->swallowed) && is_winding_down(machine, event->task))
        return;
    suspicion_confirm(machine, &watch->lost);
    if (watch->swallowed)
        ripen(machine, event->task, watch);
    event->task->tell_awaits = false;
}

void cancels_on_timeout_exit(Machine *machine, const Event *event) {
    if (event->reason == ENDING_NORMAL && event->other != NONE &&
        !(((const Object *)object_of(machine, event->other))->flags & CANCEL_TAKEN_BACK))
        report_defeat(machine, event->task, object_of(machine, event->other));
}

// The timeout that reached this task through awaits alone, none of them by its creator; or NULL.
static const Cancel *foreign_timeout(const Machine *machine, const Task *task) {
    const Cancel *cancel = heap_at_or_null(machine, task->waitable.cancel);
    if (!cancel || task->implicit || cancel_is_own(cancel))
        return NULL;
    while (cancel->requester != task->creator && cancel->target != task->creator) {
        if (cancel->object.state != ORIGIN_HANDED_DOWN || !cancel->parent)
            return cancel->object.state == ORIGIN_TIMEOUT ? cancel : NULL;
        cancel = heap_at(machine, cancel->parent);
    }
    return NULL;
}

static void check_cancelled_task(Machine *machine, const Event *event) {
    const Exception *error = object_of(machine, event->subject);
    const Cancel *timeout = foreign_timeout(machine, event->task);
    if (timeout)
        hazard_report(machine, &(Finding){.hazard = HAZARD_COLLATERAL_CANCEL,
                                          .task = event->task,
                                          .site = timeout->site,
                                          .seq = event->seq});
    if (error->cancel && !event->task->ever_cancelled) {
        Finding finding = finding_at(machine, HAZARD_STRAY_CANCEL, event, error->cancel);
        finding.site = error->site;
        hazard_report(machine, &finding);
    }
}

void cancels_on_finish(Machine *machine, const Event *event) {
    Task *task = event->task;
    bool returned = event->reason == ENDING_RETURN;
    if (task->watch) {
        cancels_confirm_swallowed(machine, task);
        (returned ? suspicion_confirm : suspicion_clear)(machine, &watch_of(machine, task)->lost);
    }
    Cancel *cancel = heap_at_or_null(machine, task->waitable.cancel);
    if (returned && cancel && cancel->object.state == ORIGIN_TIMEOUT && !cancel_is_own(cancel) &&
        !(cancel->object.flags & CANCEL_TAKEN_BACK))
        report_defeat(machine, task, cancel);
    else if (!returned && is_cancellation(machine, event->subject))
        check_cancelled_task(machine, event);
}
