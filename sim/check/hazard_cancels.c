// Cancels that are swallowed or lost, defeat a timeout, or land in a clean-up.
#include "check/endless.h"
#include "check/hazard_ledger.h"
#include "check/intent.h"
#include "vm/objects/model.h"

static bool is_cleanup(const Machine *machine, const Block *block) {
    if (!block->region)
        return false;
    RegionKind kind = block->region->kind;
    return kind == REGION_FINALLY || (kind == REGION_EXIT && block->has_frames_inside) ||
           (kind == REGION_HANDLER && is_cancellation(machine, block_exception(block)));
}

bool task_is_cleaning_up(const Machine *machine, const Task *task, Ref scope) {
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

bool program_goes_on(const Machine *machine) {
    FOR_EACH_TASK (machine, task) {
        if (task->is_entry && !task->internal)
            return !task->ever_cancelled ||
                   !(task->cancel_pending || task_is_cleaning_up(machine, task, 0));
    }
    return program_runs_for_ever(machine);
}

static Finding finding_at(const Machine *machine, HazardId hazard, const Event *event, Ref cancel) {
    return (Finding){hazard,      event->task,
                     event->site, machine->state.last_seq,
                     UNBOUND,     is_teardown(machine, cancel),
                     false};
}

APART static void report_defeat(Machine *machine, Task *task, Cancel *cancel) {
    Cancel *root = cancel_root(machine, cancel);
    if (root->object.state != ORIGIN_TIMEOUT || root->object.flags & CANCEL_REPORTED)
        return;
    // A scan gives a deadline to the callbacks that unknown code runs, and the program never does.
    if (machine->program->is_scan && task->name == machine->type_names[TYPE_UNKNOWN_CALLER] &&
        root->site == task->site)
        return;
    root->object.flags |= CANCEL_REPORTED;
    hazard_report(machine, &(Finding){.hazard = HAZARD_DEFEATED_TIMEOUT,
                                      .task = task,
                                      .site = root->site,
                                      .seq = root->requested});
}

RARE static bool is_handling_requested_cancel(const Machine *machine) {
    Value handled = exception_being_handled(machine);
    Cancel *cancel =
        is_cancellation(machine, handled)
            ? heap_at_or_null(machine, ((const Exception *)object_of(machine, handled))->cancel)
            : NULL;
    return cancel && cancel_root(machine, cancel)->object.state == ORIGIN_CALL;
}

// By anyio's custom `aclose` and an exit do their work even when they are cancelled, and not every
// await is work.
static bool loses_nothing(const Machine *machine, const Frame *frame) {
    const Node *awaited = awaited_node(machine, frame);
    return awaited
               ? awaited->kind != NODE_CALL || !call_matters(machine, awaited) ||
                     NAME_IS_ONE_OF(called_name(machine, awaited), "aclose", "__aexit__", "gather",
                                    "checkpoint")
               : machine->code->regions[frame_place(machine, frame)->region].kind == REGION_EXIT;
}

// A scan tells of a clean-up that a scope keeps from running where the shield has to go.
static void weigh_in_scan(const Machine *machine, Finding *finding) {
    Block block = {0};
    while (block_next(machine, machine->running, &block) && !is_cleanup(machine, &block))
        continue;
    const Frame *frame = (const Frame *)block.coroutine;
    finding->site = frame_place(machine, frame)->site;
    finding->is_risk = loses_nothing(machine, frame) ||
                       loses_nothing(machine, users_frame(machine, machine->running));
}

void cancels_on_delivery(Machine *machine, const Event *event) {
    if (event->other == NONE || event->reason != DELIVERY_AT_AWAIT)
        return;
    const Cancel *cancel = object_of(machine, event->other);
    Watch *watch = heap_at_or_null(machine, event->task->watch);
    // It was caught further down, but has come out here all the same.
    if (watch && watch->swallowed &&
        ((const Suspicion *)heap_at(machine, watch->swallowed))->related ==
            payload_of(event->other))
        suspicion_clear(machine, &watch->swallowed);
    if (cancel->object.flags & CANCEL_SHIELDED ||
        !task_is_cleaning_up(machine, event->task, cancel->scope))
        return;
    Finding finding =
        finding_at(machine, HAZARD_INTERRUPTED_CLEANUP, event, payload_of(event->other));
    // The program asked for this clean-up, and then ended without waiting for it.
    bool is_cut_off = cancel->object.state == ORIGIN_TEARDOWN &&
                      !ledger_of(machine)->entry_was_cancelled &&
                      is_handling_requested_cancel(machine) && !(watch && watch->was_abandoned);
    finding.is_risk = !is_cut_off && !(cancel->object.flags & CANCEL_REPEATED);
    if (machine->program->is_scan && cancel->object.flags & CANCEL_REPEATED)
        weigh_in_scan(machine, &finding);
    if (cancel->object.flags & CANCEL_REPEATED)
        hazard_report_as(machine, &finding,
                         "@ can never finish this clean-up, for its scope cancels it at every "
                         "await: shield it with anyio.CancelScope(shield=True)");
    else if (is_cut_off)
        hazard_report_as(machine, &finding,
                         "@ was still cleaning up after its cancel when the program ended");
    else
        hazard_report(machine, &finding);
}

// It runs a callback, and its deadline on that is ours and not the program's.
static bool is_unknown_codes_own(const Machine *machine, const Task *task) {
    const Coroutine *outermost = task_innermost(machine, task);
    while (outermost && outermost->caller)
        outermost = heap_at(machine, outermost->caller);
    return outermost && outermost->object.type == TYPE_UNKNOWN_CALLER &&
           !users_innermost(machine, task);
}

void cancels_on_absorption(Machine *machine, const Event *event) {
    const Cancel *cancel = object_of(machine, event->subject);
    if (event->other == UNBOUND || cancel->object.flags & CANCEL_REFUSED ||
        exception_is_guessed(machine, event->other) || is_unknown_codes_own(machine, event->task))
        return;
    Finding finding = finding_at(machine, HAZARD_LOST_CANCEL, event, payload_of(event->subject));
    // A task that is stopping another, and is then done itself, has lost nothing.
    const Frame *frame = users_frame(machine, machine->running);
    finding.is_risk = event->other == NONE && frame && cancel->object.state < ORIGIN_TIMEOUT &&
                      routine_calls(machine, routine_of(machine, frame), "cancel");
    if (event->other == NONE && !finding.is_risk) {
        hazard_report(machine, &finding);
    } else if (!cancel_is_own(cancel) && !watch_of(machine, event->task)->lost) {
        // It may yet end, as an exception that came in the cancel's place may make it.
        watch_of(machine, event->task)->lost = ref_of(machine, suspicion_new(machine, &finding));
        event->task->tell_awaits = true;
    }
}

// A main task that takes back each cancel from outside, and goes round again, cannot be stopped.
static bool is_taken_back(const Machine *machine, const Task *task, const Cancel *cancel) {
    return cancel->object.flags & CANCEL_TAKEN_BACK &&
           !(cancel->object.state == ORIGIN_OUTSIDE && task->is_entry &&
             program_goes_round(machine));
}

// The cancel of this task's that the exception carries out, unless it was taken back; or NULL.
static Cancel *own_cancel(const Machine *machine, const Task *task, Value exception) {
    Ref ref = task && is_exception(exception)
                  ? ((const Exception *)object_of(machine, exception))->cancel
                  : 0;
    Cancel *cancel = ref && ref == task->waitable.cancel ? heap_at(machine, ref) : NULL;
    return cancel && !is_taken_back(machine, task, cancel) && cancel->object.state != ORIGIN_SIGNAL
               ? cancel
               : NULL;
}

static bool assigns_variable(const Node *node, const void *variable) {
    return node->kind == NODE_ASSIGN && node->second->kind == NODE_LOCAL &&
           node->second->symbol == ((const Node *)variable)->symbol;
}

// Made-up work may have no end, so a scan's run may stop while a cancel is put aside for later.
static bool is_still_put_aside(const Machine *machine, const Task *task, SiteId site) {
    if (!machine->program->is_scan ||
        !(is_teardown(machine, task->waitable.cancel) || machine->state.outcome == OUTCOME_RUNNING))
        return false;
    const Node *handler = node_at(machine, site, NODE_HANDLER);
    return handler && handler->second && node_contains(handler, assigns_variable, handler->second);
}

static void confirm_swallowed(Machine *machine, Task *task, Watch *watch) {
    const Suspicion *suspicion = heap_at_or_null(machine, watch->swallowed);
    // In a scan an accident in a clean-up nearly always comes of the state that was made up.
    if (suspicion && (is_still_put_aside(machine, task, suspicion->site) ||
                      (machine->program->is_scan && suspicion->is_accident)))
        suspicion = NULL;
    if (suspicion && (suspicion->ripe || suspicion->is_risk))
        suspicion_report(machine, suspicion);
    if (suspicion && suspicion->ripe && !suspicion->is_accident)
        report_defeat(machine, task, heap_at(machine, suspicion->related));
    suspicion_clear(machine, &watch->swallowed);
}

APART static void ripen(Machine *machine, Task *task, Watch *watch) {
    Suspicion *suspicion = heap_at(machine, watch->swallowed);
    // Its timeout or group may be over, and then there is no cancel left to honour.
    suspicion->ripe |= !cancel_is_own(heap_at(machine, suspicion->related)) ||
                       task->waitable.cancel == suspicion->related;
    suspicion->is_risk =
        suspicion->is_accident ||
        (machine->program->is_scan && ends_cancel_on_purpose(machine, suspicion->site));
    FunctionId function = machine->program->sites[suspicion->site].function;
    if (!suspicion->ripe || !machine->code->routines[function].may_settle_cancel)
        confirm_swallowed(machine, task, watch);
}

APART static void suspect_swallowing(Machine *machine, Task *task, const Cancel *cancel,
                                     SiteId site, Seq seq, Value catcher) {
    Watch *watch = watch_of(machine, task);
    if (watch->swallowed)
        return;
    Ref ref = ref_of(machine, cancel);
    Suspicion *suspicion =
        suspicion_new(machine, &(Finding){HAZARD_SWALLOWED_CANCEL, task, site, seq, catcher,
                                          is_teardown(machine, ref), false});
    suspicion->related = ref;
    watch->swallowed = ref_of(machine, suspicion);
    task->tell_awaits = true;
}

void cancels_on_catch(Machine *machine, const Event *event) {
    if (own_cancel(machine, event->task, event->subject))
        event->task->tell_awaits = true;
}

// A hand-made timeout cancels the task itself, or has a callback or a watchdog do it. A cancel from
// the task's creator or from outside is no deadline.
static bool may_be_deadline(const Machine *machine, const Cancel *cancel) {
    const Task *task = heap_at(machine, cancel->target);
    return cancel->object.flags & CANCEL_SELF_MADE || cancel_is_own(cancel) ||
           (cancel->object.state == ORIGIN_CALL && cancel->requester != task->creator);
}

// Whether the exception was raised to stand for the cancel: by the handler itself, or by the exit
// of a hand-made timeout.
RARE static bool is_translation(const Machine *machine, const Event *drop) {
    const Site *sites = machine->program->sites;
    SiteId site = ((const Exception *)object_of(machine, drop->other))->site;
    if (node_at(machine, drop->site, NODE_HANDLER))
        return site_raises(machine, site) && sites[site].function == sites[drop->site].function;
    const Routine *raiser = &machine->code->routines[sites[site].function];
    return exception_is_a(machine, drop->other, CLASS_TIMEOUT_ERROR) &&
           site_raises(machine, site) &&
           (g_str_has_suffix(function_name(machine, sites[site].function), "exit__") ||
            raiser->kind == FUNCTION_ASYNC_GENERATOR || routine_calls(machine, raiser, "uncancel"));
}

static bool is_anyios(const Machine *machine, const Node *with) {
    return with && strstr(called_name(machine, with->first), "models.anyio.");
}

// An anyio scope takes a cancel that comes in the same turn as its own, which no line of a scanned
// project can mend. And an unknown that was stored to be raised may well be a CancelledError.
static bool is_beyond_open_code(const Machine *machine, const Event *drop) {
    const Exception *error = is_exception(drop->other) ? object_of(machine, drop->other) : NULL;
    const Node *raise =
        error && is_unknown(error->class) ? node_at(machine, error->site, NODE_RAISE) : NULL;
    return (raise && raise->first && raise->first->kind == NODE_ATTRIBUTE) ||
           is_anyios(machine, node_at(machine, drop->site, NODE_WITH)) ||
           is_anyios(machine, node_at(machine, drop->site, NODE_ASYNC_WITH));
}

void cancels_on_drop(Machine *machine, const Event *event) {
    const Cancel *cancel = own_cancel(machine, event->task, event->subject);
    bool replaced = event->other != NONE;
    if (exception_is_guessed(machine, event->other) ||
        (cancel && machine->program->is_scan && is_beyond_open_code(machine, event)))
        return;
    // A task may turn a cancel that it arranged into an exception of its choice.
    if (!cancel || (replaced && (cancel->object.flags & CANCEL_SELF_MADE ||
                                 !exception_is_a(machine, event->other, CLASS_EXCEPTION) ||
                                 (exception_is_a(machine, event->other, CLASS_TIMEOUT_ERROR) &&
                                  may_be_deadline(machine, cancel)))))
        return;
    // In an __aexit__, the `raise` is what can be mended, and not the `async with`.
    SiteId raised_at = replaced ? ((const Exception *)object_of(machine, event->other))->site : 0;
    bool is_in_callee = raised_at && machine->program->sites[raised_at].function !=
                                         machine->program->sites[event->site].function;
    suspect_swallowing(machine, event->task, cancel,
                       is_in_callee && event->reason ? raised_at : event->site,
                       ((const Exception *)object_of(machine, event->subject))->last_event,
                       replaced ? event->other : UNBOUND);
    Suspicion *suspicion = heap_at(machine, watch_of(machine, event->task)->swallowed);
    if (suspicion->subject == event->other)
        suspicion->is_accident = !is_translation(machine, event);
    if (replaced || !(cancel->object.flags & CANCEL_OUTWAITED))
        return;
    // It has waited in its handler. If it now ends, only a deadline has suffered by that.
    if (cancel_root(machine, heap_at(machine, suspicion->related))->object.state == ORIGIN_TIMEOUT)
        ripen(machine, event->task, watch_of(machine, event->task));
    else
        suspicion->is_risk |= !suspicion->ripe;
}

void cancels_on_uncancel(Machine *machine, const Event *event) {
    Watch *watch = heap_at_or_null(machine, event->task->watch);
    const Suspicion *suspicion = watch ? heap_at_or_null(machine, watch->swallowed) : NULL;
    if (suspicion && (is_taken_back(machine, event->task, heap_at(machine, suspicion->related)) ||
                      may_be_deadline(machine, heap_at(machine, suspicion->related))))
        suspicion_clear(machine, &watch->swallowed);
}

// A cancel that was put aside is raised after all, or turned into a TimeoutError.
void cancels_on_raise(Machine *machine, const Event *event) {
    if (!event->task || !event->task->watch || event->subject == exception_being_handled(machine))
        return;
    Watch *watch = watch_of(machine, event->task);
    const Suspicion *suspicion = heap_at_or_null(machine, watch->swallowed);
    if (suspicion &&
        (is_cancellation(machine, event->subject) ||
         (!suspicion->ripe && exception_is_a(machine, event->subject, CLASS_TIMEOUT_ERROR) &&
          may_be_deadline(machine, heap_at(machine, suspicion->related)))))
        suspicion_clear(machine, &watch->swallowed);
}

// The handler that has caught the task's own cancel, with no `raise` to end it. False if none has.
static bool find_catcher(const Machine *machine, const Task *task, Block *block) {
    const Coroutine *innermost = task_innermost(machine, task);
    while (block_next(machine, innermost, block))
        if (block->region && block->region->kind == REGION_HANDLER &&
            !block->region->ends_by_raising && own_cancel(machine, task, block_exception(block)))
            return true;
    return false;
}

void cancels_at_end(Machine *machine, Task *task) {
    Block catcher = {0};
    if (find_catcher(machine, task, &catcher) &&
        !machine->code->routines[frame_function(machine, (const Frame *)catcher.coroutine)]
             .may_settle_cancel) {
        const Exception *error = object_of(machine, block_exception(&catcher));
        suspect_swallowing(machine, task, heap_at(machine, error->cancel), catcher.region->site,
                           error->last_event, UNBOUND);
        ripen(machine, task, watch_of(machine, task));
    }
    if (task->watch)
        confirm_swallowed(machine, task, watch_of(machine, task));
}

bool task_is_winding_down(const Machine *machine, const Task *task) {
    const Frame *frame = frame_around(machine, task_innermost(machine, task));
    return task_is_cleaning_up(machine, task, 0) ||
           (frame &&
            machine->code->regions[frame_place(machine, frame)->region].kind == REGION_EXIT);
}

// After its handler, a task may close what it has or reap what it has cancelled, and then end.
static bool is_closing_down(const Machine *machine, const Task *task) {
    const Task *awaited = heap_at_or_null(machine, task->awaited);
    if (awaited && awaited->waitable.object.type == TYPE_TASK && awaited->ever_cancelled)
        return true;
    for (const Frame *frame = users_innermost(machine, task); frame;
         frame = users_caller(machine, frame)) {
        const char *name = called_name(machine, awaited_node(machine, frame));
        if (name_closes(name) || (NAME_IS_ONE_OF(name, "gather", "wait") &&
                                  routine_calls(machine, routine_of(machine, frame), "cancel")))
            return true;
    }
    return false;
}

void cancels_on_await(Machine *machine, const Event *event) {
    Watch *watch = watch_of(machine, event->task);
    if (find_catcher(machine, event->task, &(Block){0}))
        ((Object *)heap_at(machine, event->task->waitable.cancel))->flags |= CANCEL_OUTWAITED;
    if ((watch->lost || watch->swallowed) && task_is_winding_down(machine, event->task))
        return;
    if (watch->lost)
        ((Suspicion *)heap_at(machine, watch->lost))->is_risk = false;
    suspicion_confirm(machine, &watch->lost);
    Suspicion *swallowed = heap_at_or_null(machine, watch->swallowed);
    if (swallowed && !swallowed->ripe && is_closing_down(machine, event->task)) {
        swallowed->is_risk = !cancel_is_own(heap_at(machine, swallowed->related));
        return;
    }
    if (swallowed)
        ripen(machine, event->task, watch);
    event->task->tell_awaits = false;
}

void cancels_on_timeout_exit(Machine *machine, const Event *event) {
    if (event->reason == ENDING_NORMAL && event->other != NONE &&
        !(((const Object *)object_of(machine, event->other))->flags & CANCEL_TAKEN_BACK))
        report_defeat(machine, event->task, object_of(machine, event->other));
}

// A task that swallows a cancel and ends leaves the one that handed it down to carry on.
static void pass_swallowing_up(Machine *machine, Task *task, const Suspicion *suspicion) {
    const Cancel *cancel = heap_at(machine, suspicion->related);
    const Cancel *parent = cancel->object.state == ORIGIN_HANDED_DOWN
                               ? heap_at_or_null(machine, cancel->parent)
                               : NULL;
    Task *waiter = parent ? heap_at(machine, parent->target) : NULL;
    if (waiter && waiter->waitable.object.type == TYPE_TASK && waiter->cancel_pending &&
        waiter->waitable.cancel == cancel->parent)
        suspect_swallowing(machine, waiter, parent, suspicion->site, suspicion->seq,
                           has_type(suspicion->subject, TYPE_TASK) ? suspicion->subject
                                                                   : value_of(machine, task));
}

APART static void settle_watch(Machine *machine, Task *task, bool returned) {
    Watch *watch = watch_of(machine, task);
    const Suspicion *swallowed = heap_at_or_null(machine, watch->swallowed);
    if (swallowed && returned && !swallowed->ripe)
        pass_swallowing_up(machine, task, swallowed);
    confirm_swallowed(machine, task, watch);
    (returned ? suspicion_confirm : suspicion_clear)(machine, &watch->lost);
}

void cancels_on_finish(Machine *machine, const Event *event) {
    Task *task = event->task;
    bool returned = event->reason == ENDING_RETURN;
    if (task->watch)
        settle_watch(machine, task, returned);
    Cancel *cancel = heap_at_or_null(machine, task->waitable.cancel);
    if (returned && cancel && cancel->object.state == ORIGIN_TIMEOUT && !cancel_is_own(cancel) &&
        !(cancel->object.flags & (CANCEL_TAKEN_BACK | CANCEL_FINAL)) &&
        !bystanders_timeout(machine, task))
        report_defeat(machine, task, cancel);
}
