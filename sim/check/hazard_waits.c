// Tasks that wait for ever. Many a sound task does, so each finding needs a wake-up that is owed:
// one that a cancel skipped, or that went to a waiter who was cancelled before it could act.
#include "check/hazard_ledger.h"
#include "check/references.h"
#include "check/source.h"
#include "runtime/cpython/future.h"

// Only the latest for each place is kept, so that an endless run comes back to a state.
static Debt *debt_at(Machine *machine, SiteId site, Value object, Seq seq) {
    Ledger *ledger = ledger_of(machine);
    Debt *debt = NULL;
    for (uint32_t i = 0; !debt && i < vector_length(machine, ledger->debts); i++) {
        debt = heap_at(machine, refs_in(machine, ledger->debts)[i]);
        debt = debt->site == site ? debt : NULL;
    }
    if (!debt)
        refs_push(machine, &ledger->debts, debt = heap_new(machine, TYPE_DEBT, sizeof *debt));
    *debt = (Debt){.object.type = TYPE_DEBT,
                   .site = site,
                   .subject = object,
                   .seq = seq,
                   .since = (uint32_t)machine->state.callbacks};
    return debt;
}

static bool is_asyncios(const Machine *machine, Value value) {
    return is_object(value) && type_of(value) >= FIRST_RUNTIME_TYPE &&
           machine_type(machine, value)->methods;
}

// An event that is set only under some condition is not owed.
APART static void note_skipped_wake_ups(Machine *machine, const Frame *frame, Seq seq,
                                        bool *is_last) {
    for (Calls calls = calls_skipped(machine, frame, is_last);
         calls_next_skipped(machine, frame, &calls);) {
        if (!name_wakes(calls.name) ||
            (call_is_conditional(&calls) && !g_str_has_prefix(calls.name, "set_")))
            continue;
        Value object = peek_receiver(machine, frame, calls.call);
        if (is_asyncios(machine, object))
            debt_at(machine, machine->code->places[calls.pc - 1].site, object, seq)->skipped_at =
                frame_place(machine, frame)->site;
    }
}

APART static void note_all_skipped_wake_ups(Machine *machine, const Event *event) {
    const Frame *innermost = users_innermost(machine, event->task);
    const Frame *frame = innermost;
    while (frame && !routine_of(machine, frame)->may_wake)
        frame = users_caller(machine, frame);
    bool is_last = !frame;
    for (frame = innermost; frame && !is_last; frame = users_caller(machine, frame))
        note_skipped_wake_ups(machine, frame, event->seq, &is_last);
}

void waits_on_interruption(Machine *machine, const Event *event) {
    if (machine->code->routines[0].may_wake && event->task)
        note_all_skipped_wake_ups(machine, event);
}

static bool has_been_woken(const Machine *machine, const Task *task) {
    return task->awaited &&
           ((const Object *)heap_at(machine, task->awaited))->state == FUTURE_RETURNED;
}

// A wake-up that carries nothing, in a method that others may queue in, is a turn and no reply.
static bool waits_for_turn(const Machine *machine, const Frame *frame) {
    const Function *function = &machine->program->functions[frame_function(machine, frame)];
    const char *name = function_name(machine, frame_function(machine, frame));
    name += strspn(name, "_");
    uint32_t await = frame->pc + (machine->code->instructions[frame->pc].opcode == OP_AWAIT_CALL);
    return function->positional_count && machine->code->instructions[await + 1].opcode == OP_POP &&
           (g_str_has_prefix(name, "acquire") || strcmp(name, "put") == 0 ||
            (function->positional_count == 1 &&
             NAME_IS_ONE_OF(name, "aenter__", "get", "receive", "recv", "take", "wait")));
}

// Whether the task waits at the debt's await, on the same object.
static bool stands_in_line(Machine *machine, const Task *task, const Debt *debt) {
    if (has_type(debt->subject, TYPE_ASYNCIO_CONDITION))
        return task_waits_on(machine, task, debt->subject);
    for (const Frame *frame = users_innermost(machine, task); frame;
         frame = users_caller(machine, frame))
        if (frame_place(machine, frame)->site == debt->site && frame->slots[0] == debt->subject)
            return true;
    return false;
}

static bool note_lost_turn(Machine *machine, SiteId site, Value owner, Seq seq) {
    uint32_t waiting = 0;
    FOR_EACH_TASK (machine, task)
        waiting += task->awaited && !future_is_done(heap_at(machine, task->awaited)) &&
                   stands_in_line(machine, task, &(Debt){.site = site, .subject = owner});
    if (waiting)
        debt_at(machine, site, owner, seq)->waiting = waiting;
    return waiting;
}

static bool find_condition(G_GNUC_UNUSED Machine *machine, Value referred,
                           G_GNUC_UNUSED bool by_value, void *found) {
    *(Value *)found = referred;
    return has_type(referred, TYPE_ASYNCIO_CONDITION);
}

APART static void suspect_lost_turn(Machine *machine, const Event *event) {
    const Coroutine *innermost = task_innermost(machine, event->task);
    Value condition = UNBOUND;
    if (innermost->object.type == TYPE_ASYNCIO_CONDITION_WAIT &&
        object_visit(machine, &innermost->object, find_condition, &condition)) {
        note_lost_turn(machine, task_site(machine, event->task), condition, event->seq);
        return;
    }
    // asyncio's own locks and queues pass it on.
    if (innermost->object.type != TYPE_FRAME && innermost->object.type != TYPE_ASYNCIO_EVENT_WAIT)
        return;
    for (const Frame *frame = users_frame(machine, innermost); frame;
         frame = users_caller(machine, frame))
        if (waits_for_turn(machine, frame) &&
            note_lost_turn(machine, frame_place(machine, frame)->site, frame->slots[0], event->seq))
            return;
}

void waits_on_request(Machine *machine, const Event *event) {
    if (machine_is_on(machine, ON_CPYTHON) && has_been_woken(machine, event->task))
        suspect_lost_turn(machine, event);
}

static bool has_run_since(const Task *task, uint32_t callbacks) {
    return (int32_t)(task->resumed_at - callbacks) > 0;
}

static bool is_stuck(const Task *task, Lap lap) {
    return task->started && !task->internal && !task->waitable.timer &&
           !has_run_since(task, (uint32_t)lap.callbacks);
}

// Whether a task that is still going has the code to wake those who wait on this.
static bool may_yet_wake(Machine *machine, Value object, Lap lap) {
    FOR_EACH_TASK (machine, task) {
        for (const Frame *frame = is_stuck(task, lap) ? NULL : users_innermost(machine, task);
             frame; frame = users_caller(machine, frame)) {
            const Routine *routine = routine_of(machine, frame);
            for (Calls calls = calls_in(routine); routine->may_wake && calls_next(machine, &calls);)
                if (name_wakes(calls.name) && peek_receiver(machine, frame, calls.call) == object)
                    return true;
        }
    }
    return false;
}

static const char *awaited_name(const Machine *machine, const Task *task) {
    const Frame *frame = users_innermost(machine, task);
    return frame ? called_name(machine, awaited_node(machine, frame)) : "";
}

static uint32_t line_of(const Machine *machine, SiteId site) {
    return machine->program->sites[site].line;
}

static void judge_lost_turn(Machine *machine, const Debt *debt, Lap lap) {
    uint32_t waiting = 0;
    Task *next = NULL;
    FOR_EACH_TASK (machine, task) {
        if (is_stuck(task, lap) && !has_run_since(task, debt->since) &&
            stands_in_line(machine, task, debt) && !waiting++)
            next = task;
    }
    if (waiting >= debt->waiting)
        hazard_report_as(
            machine,
            &(Finding){
                .hazard = HAZARD_STUCK_TASK, .task = next, .site = debt->site, .seq = debt->seq},
            "@ waits for ever: the task ahead of it was woken and cancelled at once, and did not "
            "pass the wake-up on");
}

// A queue owes nothing to those who wait for an item. A lock that is owed has a leak of its own.
static bool judge_skipped_wake_up(Machine *machine, const Debt *debt, Lap lap) {
    FOR_EACH_TASK (machine, task) {
        if (!is_stuck(task, lap) || !task_waits_on(machine, task, debt->subject) ||
            NAME_IS_ONE_OF(awaited_name(machine, task), "get", "put") ||
            resource_is_leaked(machine, debt->subject) || may_yet_wake(machine, debt->subject, lap))
            continue;
        hazard_report_as(machine,
                         &(Finding){.hazard = HAZARD_STUCK_TASK,
                                    .task = task,
                                    .site = debt->skipped_at,
                                    .seq = debt->seq},
                         "@ waits for ever at line %u: a cancel or timeout here skipped line %u, "
                         "which was to wake it",
                         line_of(machine, task_site(machine, task)), line_of(machine, debt->site));
        return true;
    }
    return false;
}

// The queue is empty, so the items that join() waits for were taken, by a worker that wants more.
static bool joins_in_vain(Machine *machine, const Task *task, Lap lap) {
    const Frame *frame = users_innermost(machine, task);
    if (strcmp(awaited_name(machine, task), "join") != 0)
        return false;
    Value queue = peek_receiver(machine, frame, awaited_node(machine, frame));
    FOR_EACH_TASK (machine, worker)
        if (is_object(queue) && is_stuck(worker, lap) && task_waits_on(machine, worker, queue) &&
            strcmp(awaited_name(machine, worker), "get") == 0)
            return !may_yet_wake(machine, queue, lap);
    return false;
}

// The holder of the lock that the task waits for, or NULL.
static const Task *blocker_of(Machine *machine, const Task *task) {
    FOR_EACH_SUSPICION (machine, hold)
        if (hold->object.state == HAZARD_LEAKED_RESOURCE && is_object(hold->subject) &&
            strcmp(type_name_of(machine, hold->subject), "Lock") == 0 &&
            task_waits_on(machine, task, hold->subject))
            return heap_at_or_null(machine, hold->related);
    return NULL;
}

static bool waits_for_itself(Machine *machine, const Task *task, Lap lap) {
    const Task *blocker = task;
    for (uint32_t i = 0; i < machine->state.tasks_alive; i++) {
        blocker = blocker_of(machine, blocker);
        if (!blocker || blocker->finished || !is_stuck(blocker, lap))
            return false;
        if (blocker == task)
            return true;
    }
    return false;
}

// A deadlock among some tasks, which others that go on would hide. So would a scan, which tells
// only of hazards.
static void judge_partial_deadlock(Machine *machine, Lap lap, bool others_go_on) {
    FOR_EACH_TASK (machine, task) {
        const char *cause = !is_stuck(task, lap) ? NULL
                            : joins_in_vain(machine, task, lap)
                                ? "an item was taken from the queue, and task_done() never called"
                            : waits_for_itself(machine, task, lap)
                                ? "the holder of this lock waits for one that it holds"
                                : NULL;
        if (cause)
            hazard_report_as(machine,
                             &(Finding){.hazard = HAZARD_STUCK_TASK,
                                        .task = task,
                                        .site = task_site(machine, task),
                                        .seq = task->milestone},
                             "@ waits for ever%s: %s", others_go_on ? " while others go on" : "",
                             cause);
    }
}

void waits_at_end(Machine *machine, Lap lap, bool others_go_on) {
    const Ledger *ledger = ledger_of(machine);
    bool has_cause = false;
    for (uint32_t i = 0; i < vector_length(machine, ledger->debts); i++) {
        const Debt *debt = heap_at(machine, refs_in(machine, ledger->debts)[i]);
        if (debt->waiting)
            judge_lost_turn(machine, debt, lap);
        else
            has_cause |= judge_skipped_wake_up(machine, debt, lap);
    }
    if ((others_go_on || machine->program->is_scan) && !has_cause)
        judge_partial_deadlock(machine, lap, others_go_on);
}

bool wake_up_is_owed(Machine *machine, Value object) {
    const Ledger *ledger = ledger_of(machine);
    for (uint32_t i = 0; i < vector_length(machine, ledger->debts); i++)
        if (((const Debt *)heap_at(machine, refs_in(machine, ledger->debts)[i]))->subject == object)
            return true;
    return false;
}
