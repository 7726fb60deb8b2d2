// Outcomes that nobody gets, children left behind, and what is unfinished when the program ends.
#include "check/hazard_ledger.h"
#include "check/source.h"
#include "vm/core/time/wheel.h"
#include "vm/objects/objects.h"

// Exceptions that only steer the program are no errors.
static bool is_error(const Machine *machine, Value exception) {
    return exception_is_a(machine, exception, CLASS_EXCEPTION) &&
           !exception_is_a(machine, exception, CLASS_STOP_ASYNC_ITERATION);
}

APART static void suspect_outcome(Machine *machine, const Finding *finding) {
    Watch *watch = watch_of(machine, finding->task);
    suspicion_clear(machine, &watch->outcome);
    // Without a handle to the task, the program cannot come back for it.
    if (finding->task->implicit && finding->hazard != HAZARD_UNRETRIEVED_EXCEPTION)
        hazard_report(machine, finding);
    else
        watch->outcome = ref_of(machine, suspicion_new(machine, finding));
    machine->state.tell_idle |= machine->chooser && finding->hazard == HAZARD_DROPPED_RESULT;
}

void tasks_on_finish(Machine *machine, const Event *event) {
    Task *task = event->task;
    if (task->is_entry && task->ever_cancelled)
        ledger_of(machine)->entry_was_cancelled = true;
    if (task->is_entry && task->waitable.cancel)
        ledger_of(machine)->entry_was_cancelled_from_outside =
            cancel_root(machine, heap_at(machine, task->waitable.cancel))->object.state ==
            ORIGIN_OUTSIDE;
    if (task->watch) {
        Watch *watch = watch_of(machine, task);
        watch->was_torn_down = is_teardown(machine, task->waitable.cancel);
        suspicion_clear(machine, &watch->orphaned);
        for (uint32_t i = 0; i < vector_length(machine, watch->holds); i++)
            ((Suspicion *)heap_at(machine, refs_in(machine, watch->holds)[i]))->teardown =
                watch->was_torn_down;
        // Shielded work may well use up what it takes, so only the very item counts.
        if (task->unwanted && event->reason == ENDING_RETURN && event->subject != NONE &&
            (event->subject == watch->item || vector_length(machine, watch->holds)))
            hazard_report(machine, &(Finding){.hazard = HAZARD_DROPPED_RESULT,
                                              .task = task,
                                              .site = task->site,
                                              .seq = event->seq});
    }
    if (event->reason != ENDING_EXCEPTION || is_cancellation(machine, event->subject) ||
        !is_error(machine, event->subject))
        return;
    const Exception *error = object_of(machine, event->subject);
    suspect_outcome(machine, &(Finding){HAZARD_UNRETRIEVED_EXCEPTION, task,
                                        error->site ? error->site : event->site, event->seq,
                                        event->subject, is_teardown(machine, task->waitable.cancel),
                                        exception_is_guessed(machine, event->subject)});
}

static Finding drop_finding(const Machine *machine, HazardId hazard, const Event *event) {
    Finding finding = {hazard,
                       event->task,
                       event->site,
                       machine->state.last_seq,
                       event->subject,
                       false,
                       hazard == HAZARD_MASKED_EXCEPTION ||
                           exception_is_guessed(machine, event->other)};
    if (is_exception(event->other)) {
        const Exception *why = object_of(machine, event->other);
        finding.seq = why->last_event ? why->last_event : finding.seq;
        finding.teardown = is_teardown(machine, why->cancel);
    }
    return finding;
}

void tasks_on_drop(Machine *machine, const Event *event) {
    bool by_waiter = event->actor != NULL;
    if (!event->reason || !(by_waiter || is_cancellation(machine, event->other)) ||
        !is_error(machine, event->subject) || exception_is_guessed(machine, event->subject))
        return;
    Finding finding = drop_finding(machine, HAZARD_MASKED_EXCEPTION, event);
    if (!by_waiter)
        hazard_report(machine, &finding);
    else if (watch_of(machine, event->task)->outcome || event->task->implicit)
        suspect_outcome(machine, &finding);
}

void tasks_on_item(Machine *machine, const Event *event) {
    if (event->task)
        watch_of(machine, event->task)->item = event->subject;
}

// A result that is a fixed word, such as None or "done", tells of work and carries no item.
static bool carries_item(const Watch *watch, Value result) {
    bool is_fixed = has_type(result, TYPE_BOOLEAN) || has_type(result, TYPE_CONSTANT_STRING);
    return watch->item != UNBOUND && result != NONE && (result == watch->item || !is_fixed);
}

// cancel() on the loser of a race does nothing if it has finished too, with an item.
void tasks_on_late_cancel(Machine *machine, const Event *event) {
    Value result = event->task->waitable.result;
    if (event->task->watch && !is_exception(result) &&
        carries_item(watch_of(machine, event->task), result))
        suspect_outcome(machine, &(Finding){.hazard = HAZARD_DROPPED_RESULT,
                                            .task = event->task,
                                            .site = event->site,
                                            .seq = event->seq});
}

// A connection that the task opened on its way is no part of a number, or of what unknown code gave
// it.
static bool carries_hold(const Machine *machine, const Watch *watch, Value result) {
    for (uint32_t i = 0; i < vector_length(machine, watch->holds); i++) {
        const Suspicion *hold = heap_at(machine, refs_in(machine, watch->holds)[i]);
        if (!is_string(hold->subject) || (is_object(result) && !is_unknown(result)) ||
            !machine->program->is_scan)
            return true;
    }
    return false;
}

void tasks_on_result_drop(Machine *machine, const Event *event) {
    const Watch *watch = watch_of(machine, event->task);
    if (carries_hold(machine, watch, event->subject) || carries_item(watch, event->subject)) {
        Finding finding = drop_finding(machine, HAZARD_DROPPED_RESULT, event);
        suspect_outcome(machine, &finding);
    }
}

void tasks_on_retrieval(Machine *machine, const Event *event) {
    Watch *watch = watch_of(machine, event->task);
    suspicion_clear(machine, &watch->outcome);
    // What it passes on is the taker's to lose now.
    if (event->actor && carries_item(watch, event->task->waitable.result))
        watch_of(machine, event->actor)->item = watch->item;
    // A gather has taken it only for a caller, who may yet lose it.
    if (event->actor)
        watch->item = UNBOUND;
}

void tasks_on_abandonment(Machine *machine, const Event *event) {
    Watch *watch = watch_of(machine, event->task);
    if (watch->orphaned)
        return;
    watch->was_abandoned = true;
    Finding finding = drop_finding(machine, HAZARD_ORPHANED_TASK, event);
    // On CPython only the error of a sibling does this, which in open code is a made-up one.
    finding.is_risk |= machine->program->is_scan && machine_is_on(machine, ON_CPYTHON);
    watch->orphaned = ref_of(machine, suspicion_new(machine, &finding));
    refs_push(machine, &ledger_of(machine)->orphans, event->task);
    event->task->tell_awaits = machine->state.tell_idle = true;
}

void tasks_on_adoption(Machine *machine, const Event *event) {
    Watch *watch = watch_of(machine, event->task);
    // asyncio.run does wait for it, but only after it has cancelled everything else too.
    if (event->actor || !is_teardown(machine, event->task->waitable.cancel))
        suspicion_clear(machine, &watch->orphaned);
    else if (watch->orphaned)
        ((Suspicion *)heap_at(machine, watch->orphaned))->teardown = true;
}

// A child that has been cancelled is only finishing its clean-up.
static void confirm_orphan(Machine *machine, Task *task) {
    Ref *slot = &watch_of(machine, task)->orphaned;
    if (*slot)
        ((Suspicion *)heap_at(machine, *slot))->is_risk |= task->ever_cancelled;
    suspicion_confirm(machine, slot);
}

void tasks_on_await(Machine *machine, const Event *event) {
    confirm_orphan(machine, event->task);
}

// A search may never come to the program's end, so it asks as it goes what is lost for good.
static void confirm_unreachable_results(Machine *machine, const Ledger *ledger) {
    for (Ref next = ledger->first; next && ledger->dropped_count;) {
        const Suspicion *suspicion = heap_at(machine, next);
        next = suspicion->next;
        if (suspicion->object.state == HAZARD_DROPPED_RESULT &&
            !heap_reaches(machine, heap_at(machine, suspicion->task)))
            suspicion_confirm(machine,
                              &watch_of(machine, heap_at(machine, suspicion->task))->outcome);
    }
}

void tasks_on_idle(Machine *machine, G_GNUC_UNUSED const Event *event) {
    Ledger *ledger = ledger_of(machine);
    for (uint32_t i = 0; i < vector_length(machine, ledger->orphans); i++)
        confirm_orphan(machine, heap_at(machine, refs_in(machine, ledger->orphans)[i]));
    ledger->orphans = 0;
    if (machine->chooser)
        confirm_unreachable_results(machine, ledger);
    machine->state.tell_idle = machine->chooser && ledger->dropped_count;
}

static bool does_something(const Node *node, const void *machine) {
    return node->kind == NODE_CALL && call_matters(machine, node);
}

static bool cleans_up_after_cancel(const Machine *machine, const Node *handler) {
    return node_names_class(machine, handler->first, CLASS_CANCELLED_ERROR) &&
           node_contains(handler, does_something, machine);
}

// The site of an `except CancelledError` with work to do, which guards the block or is it; or 0.
static SiteId cancel_handler_of(const Machine *machine, const Block *block) {
    const Region *region = block->region;
    if (region && region->kind == REGION_HANDLER)
        return is_cancellation(machine, block_exception(block)) && region->ends_by_raising
                   ? region->site
                   : 0;
    for (uint32_t i = 0; region && region->kind == REGION_CATCH && i < region->node->items.count;
         i++)
        if (cleans_up_after_cancel(machine, region->node->items.at[i]))
            return region->node->items.at[i]->site;
    return 0;
}

static bool is_cleanup_due(const Machine *machine, const Block *block) {
    RegionKind kind = block->region ? block->region->kind : REGION_LOOP;
    if (kind == REGION_WITH || kind == REGION_EXIT)
        return !machine_type(machine, block_owner(machine, block))->async_exit &&
               machine_type(machine, block_owner(machine, block))->get_attribute;
    return kind == REGION_PROTECTED || kind == REGION_FINALLY;
}

static void report_skipped_cleanups(Machine *machine, Task *task, bool teardown) {
    // Whoever could cancel the main task would have kept the loop running for the others.
    bool is_risk = teardown && ledger_of(machine)->entry_was_cancelled_from_outside;
    const Coroutine *innermost = task_innermost(machine, task);
    for (Block block = {0}; block_next(machine, innermost, &block);) {
        SiteId site = is_cleanup_due(machine, &block) ? block.region->site
                                                      : cancel_handler_of(machine, &block);
        if (!site)
            continue;
        if (task->watch)
            confirm_orphan(machine, task);
        hazard_report(machine, &(Finding){HAZARD_SKIPPED_CLEANUP, task, site,
                                          machine->state.last_seq, UNBOUND, teardown, is_risk});
    }
}

// Whether a suspicion that is still open at the end stands.
static bool stands(Machine *machine, const Suspicion *suspicion, Outcome outcome) {
    HazardId hazard = suspicion->object.state;
    const Ledger *ledger = ledger_of(machine);
    if (ledger->is_endless && outcome == OUTCOME_RUNNING &&
        suspicion->since > (uint32_t)ledger->lap.callbacks)
        return false;
    if (hazard == HAZARD_LEAKED_RESOURCE)
        return hold_has_leaked(machine, suspicion, outcome);
    return hazard == HAZARD_UNRETRIEVED_EXCEPTION || hazard == HAZARD_MASKED_EXCEPTION ||
           hazard == HAZARD_DROPPED_RESULT;
}

// Had the program not been cancelled, it might have looked. A run that shows otherwise fails
// anyway.
static bool went_unseen_by_cancel(Machine *machine, const Suspicion *suspicion) {
    return suspicion->object.state == HAZARD_UNRETRIEVED_EXCEPTION &&
           ledger_of(machine)->entry_was_cancelled &&
           !((const Task *)heap_at(machine, suspicion->task))->ever_cancelled;
}

static bool only_listens(const Machine *machine) {
    return machine->state.listeners && machine->until_ns < 0 &&
           (machine->chooser ? !vector_length(machine, machine->state.timers)
                             : wheel_latest(machine) == machine->state.now);
}

APART void tasks_on_end(Machine *machine, const Event *event) {
    Outcome outcome = event->reason;
    if (outcome > OUTCOME_DEADLOCK)
        return;
    bool interrupted = is_exception(event->subject) &&
                       exception_is_a(machine, event->subject, CLASS_KEYBOARD_INTERRUPT);
    FOR_EACH_TASK (machine, task) {
        cancels_at_end(machine, task);
        if (outcome < OUTCOME_RUNNING)
            report_skipped_cleanups(machine, task, !interrupted);
    }
    // What stands while it only waits for the outside stands for ever, as it does after a lap.
    Ledger *ledger = ledger_of(machine);
    bool has_gone_round = ledger->is_endless;
    if (outcome == OUTCOME_RUNNING && only_listens(machine))
        endless_begin_last_lap(machine);
    FOR_EACH_SUSPICION (machine, suspicion) {
        suspicion->is_risk |= went_unseen_by_cancel(machine, suspicion);
        if (stands(machine, suspicion, outcome))
            suspicion_report(machine, suspicion);
    }
    if (outcome == OUTCOME_DEADLOCK)
        waits_at_end(machine, lap_begin(machine), false);
    else if (outcome == OUTCOME_RUNNING && ledger->is_endless)
        waits_at_end(machine, ledger->lap, true);
    ledger->is_endless = has_gone_round;
}
