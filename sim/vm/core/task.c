// A task's life, as every runtime has it.
#include "vm/core/cancel.h"
#include "vm/core/frame.h"
#include "vm/core/memory/vector.h"

static uint32_t count_name(Machine *machine, uint32_t name) {
    Ref *counts = &machine->state.name_counts;
    while (vector_length(machine, *counts) <= name)
        *(uint32_t *)vector_push(machine, counts, TYPE_COUNTERS, sizeof(uint32_t)) = 0;
    return ++((uint32_t *)vector_items(machine, *counts, sizeof(uint32_t)))[name];
}

void task_begin(Machine *machine, Task *task, Coroutine *coroutine, uint32_t name) {
    State *state = &machine->state;
    machine_charge(machine, STEPS_PER_TASK);
    if (++state->tasks_alive > machine->limits.tasks)
        machine_stop(machine, OUTCOME_LIMIT, "more than %u tasks are alive", machine->limits.tasks);
    Ref ref = ref_of(machine, task);
    task->previous = state->last_task;
    *(state->last_task ? &((Task *)heap_at(machine, state->last_task))->next : &state->first_task) =
        ref;
    state->last_task = ref;

    Task *creator = machine->task;
    task->innermost = ref_of(machine, coroutine);
    task->creator = ref_or_zero(machine, creator);
    task->name = name;
    task->ordinal = count_name(machine, name);
    task->serial = ++state->tasks_made;
    task->site = machine_site(machine);
    // The default top level has no line of its own.
    if (!task->site && coroutine->object.type == TYPE_FRAME)
        task->site = machine->program->functions[frame_function(machine, (Frame *)coroutine)].site;
    task->milestone = event_emit(machine, (Event){.kind = EVENT_TASK_CREATED,
                                                  .task = task,
                                                  .actor = creator,
                                                  .site = task->site,
                                                  .cause = creator ? creator->milestone : 0,
                                                  .internal = task->internal});
}

SiteId task_site(const Machine *machine, const Task *task) {
    const Frame *frame = user_frame_around(machine, task_innermost(machine, task));
    return frame && frame->coroutine.object.state != COROUTINE_FRESH
               ? frame_place(machine, frame)->site
               : task->site;
}

APART static void trace_switch(Machine *machine, EventKind kind, Task *task) {
    event_emit(machine, (Event){.kind = kind,
                                .task = task,
                                .site = task_site(machine, task),
                                .internal = task->internal});
}

// Returns DECLINED if the coroutine is to run, else the task's outcome.
static Value start(Machine *machine, Task *task, Value sent) {
    task->started = true;
    CoroutineState state = machine->running->object.state;
    if (state == COROUTINE_ACTIVE)
        machine_refuse(machine, "one coroutine object is run by two tasks");
    if (state == COROUTINE_FINISHED)
        return await_value(machine, value_of(machine, machine->running));
    if (sent == RAISED)
        cancel_deliver(machine, task, machine->exception, DELIVERY_BEFORE_START);
    else if (task->is_entry && machine_set_globals(machine) == RAISED)
        return RAISED;
    return DECLINED;
}

Value task_resume(Machine *machine, Task *task, Value sent) {
    machine->task = task;
    task->resumed_at = (uint32_t)machine->state.callbacks;
    machine->outermost_depth = sent == RAISED ? UINT32_MAX : 0;
    machine->running = heap_at(machine, task->innermost);
    if (machine->trace_all)
        trace_switch(machine, EVENT_RESUMED, task);
    Value outcome = task->started ? DECLINED : start(machine, task, sent);
    if (outcome == DECLINED)
        outcome = coroutines_run(machine, NULL, sent);
    task = machine->task;
    task->innermost = ref_of(machine, machine->running);
    if (outcome == SUSPENDED && machine->trace_all)
        trace_switch(machine, EVENT_SUSPENDED, task);
    if (outcome == SUSPENDED && task->tell_awaits)
        event_emit(machine, (Event){.kind = EVENT_AWAITED_AGAIN, .task = task});
    return outcome;
}

static void unlink_task(Machine *machine, Task *task) {
    State *state = &machine->state;
    *(task->previous ? &((Task *)heap_at(machine, task->previous))->next : &state->first_task) =
        task->next;
    *(task->next ? &((Task *)heap_at(machine, task->next))->previous : &state->last_task) =
        task->previous;
    task->previous = task->next = 0;
    state->tasks_alive--;
}

void task_finish(Machine *machine, Task *task, Value outcome, bool raised) {
    Exception *exception = raised ? object_of(machine, outcome) : NULL;
    bool cancelled = raised && is_cancellation(machine, outcome);
    if (cancelled && exception->seen_by != ref_of(machine, task))
        cancel_deliver(machine, task, outcome, DELIVERY_IN_ASYNCIO);
    else if (!cancelled && task->waitable.cancel)
        cancel_outlive(machine, task, raised ? outcome : NONE);

    task->finished = true;
    unlink_task(machine, task);
    Seq seq = event_emit(machine, (Event){.kind = EVENT_TASK_FINISHED,
                                          .reason = raised ? ENDING_EXCEPTION : ENDING_RETURN,
                                          .task = task,
                                          .site = task_site(machine, task),
                                          .cause = raised ? exception->last_event : 0,
                                          .subject = outcome,
                                          .internal = task->internal});
    task->milestone = seq;
    if (raised) {
        exception->last_event = seq;
        exception->seen_by = 0;
    }
    // To those who await it, a CancelledError that the task raised itself is another's cancel.
    if (cancelled && !exception->cancel)
        exception->cancel =
            ref_of(machine, cancel_new(machine, ORIGIN_CALL, task, exception->site, seq));
    task->innermost = task->creator = task->awaited = task->waitable.cancel = 0;
}

void task_leave_behind(Machine *machine, Task *child, Value outcome, bool raised, Value why) {
    if (raised ? is_cancellation(machine, outcome) : outcome != UNBOUND && !child->watch)
        return;
    EventKind kind = outcome == UNBOUND ? EVENT_CHILD_ABANDONED
                     : raised           ? EVENT_EXCEPTION_DROPPED
                                        : EVENT_RESULT_DROPPED;
    event_emit(machine, (Event){.kind = kind,
                                .reason = true,
                                .task = child,
                                .actor = machine->task,
                                .site = machine_site(machine) ? machine_site(machine) : child->site,
                                .subject = outcome,
                                .other = why});
}

void tasks_mark_entry(Machine *machine, const Task *entry) {
    for (Task *task = heap_at_or_null(machine, machine->state.first_task); task;
         task = heap_at_or_null(machine, task->next))
        task->is_entry = entry ? task == entry : !task->internal;
}
