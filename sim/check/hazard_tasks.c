// Outcomes that nobody gets, children left behind, and what is unfinished when the program ends.
#include "check/hazard_ledger.h"
#include "vm/core/frame.h"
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
    if (task->watch) {
        Watch *watch = watch_of(machine, task);
        suspicion_clear(machine, &watch->orphaned);
        for (uint32_t i = 0; i < vector_length(machine, watch->holds); i++)
            ((Suspicion *)heap_at(machine, refs_in(machine, watch->holds)[i]))->teardown =
                is_teardown(machine, task->waitable.cancel);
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
    suspect_outcome(machine,
                    &(Finding){HAZARD_UNRETRIEVED_EXCEPTION, task,
                               error->site ? error->site : event->site, event->seq, event->subject,
                               is_teardown(machine, task->waitable.cancel), false});
}

static Finding drop_finding(const Machine *machine, HazardId hazard, const Event *event) {
    Finding finding = {hazard,
                       event->task,
                       event->site,
                       machine->state.last_seq,
                       event->subject,
                       false,
                       hazard == HAZARD_MASKED_EXCEPTION};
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
        !is_error(machine, event->subject))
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

void tasks_on_result_drop(Machine *machine, const Event *event) {
    const Watch *watch = watch_of(machine, event->task);
    if (vector_length(machine, watch->holds) || carries_item(watch, event->subject)) {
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
    Finding finding = drop_finding(machine, HAZARD_ORPHANED_TASK, event);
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

void tasks_on_await(Machine *machine, const Event *event) {
    suspicion_confirm(machine, &watch_of(machine, event->task)->orphaned);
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
        suspicion_confirm(
            machine,
            &watch_of(machine, heap_at(machine, refs_in(machine, ledger->orphans)[i]))->orphaned);
    ledger->orphans = 0;
    if (machine->chooser)
        confirm_unreachable_results(machine, ledger);
    machine->state.tell_idle = machine->chooser && ledger->dropped_count;
}

static bool is_cleanup_due(const Machine *machine, const Block *block) {
    RegionKind kind = block->region ? block->region->kind : REGION_LOOP;
    if (kind == REGION_WITH || kind == REGION_EXIT)
        return !machine_type(machine, block_owner(machine, block))->async_exit &&
               machine_type(machine, block_owner(machine, block))->get_attribute;
    return kind == REGION_PROTECTED || kind == REGION_FINALLY;
}

static void report_skipped_cleanups(Machine *machine, Task *task, bool teardown) {
    const Coroutine *innermost = task_innermost(machine, task);
    for (Block block = {0}; block_next(machine, innermost, &block);) {
        if (!is_cleanup_due(machine, &block))
            continue;
        if (task->watch)
            suspicion_confirm(machine, &watch_of(machine, task)->orphaned);
        hazard_report(machine, &(Finding){HAZARD_SKIPPED_CLEANUP, task, block.region->site,
                                          machine->state.last_seq, UNBOUND, teardown, false});
    }
}

// Whether a suspicion that is still open at the end stands.
static bool stands(const Machine *machine, const Suspicion *suspicion, Outcome outcome) {
    HazardId hazard = suspicion->object.state;
    if (hazard != HAZARD_LEAKED_RESOURCE)
        return hazard == HAZARD_UNRETRIEVED_EXCEPTION || hazard == HAZARD_MASKED_EXCEPTION ||
               hazard == HAZARD_DROPPED_RESULT;
    const Task *keeper = heap_at_or_null(machine, suspicion->related);
    return outcome != OUTCOME_RUNNING && keeper && keeper->finished;
}

APART void tasks_on_end(Machine *machine, const Event *event) {
    Outcome outcome = event->reason;
    if (outcome > OUTCOME_DEADLOCK)
        return;
    bool interrupted = is_exception(event->subject) &&
                       exception_is_a(machine, event->subject, CLASS_KEYBOARD_INTERRUPT);
    for (Task *task = heap_at_or_null(machine, machine->state.first_task); task;
         task = heap_at_or_null(machine, task->next)) {
        cancels_at_end(machine, task);
        if (outcome < OUTCOME_RUNNING)
            report_skipped_cleanups(machine, task, !interrupted);
    }

    for (Ref next = ledger_of(machine)->first; next;
         next = ((const Suspicion *)heap_at(machine, next))->next)
        if (stands(machine, heap_at(machine, next), outcome))
            suspicion_report(machine, heap_at(machine, next));
}
