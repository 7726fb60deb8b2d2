#include "vm/core/world.h"
#include "vm/core/call.h"
#include "vm/core/frame.h"
#include "vm/core/suspend.h"
#include "vm/core/time/deadline.h"
#include "vm/objects/classes/class.h"

// A time that a search varies is as good as unknown to a library.
NATIVE(world_is_unknown) {
    return boolean_value(is_unknown(args[0]) || is_varying(args[0]));
}

NATIVE(world_is_varying) {
    return boolean_value(is_varying(args[0]));
}

NATIVE(world_listen) {
    machine->state.listeners += args[0] == integer_value(1) ? 1 : UINT32_MAX;
    return NONE;
}

static bool is_named(Machine *machine, Value value, const char *text) {
    return is_string(value) && string_is(machine, value, text);
}

NATIVE(world_halt) {
    Outcome outcome = is_named(machine, args[0], "deadlock") ? OUTCOME_DEADLOCK
                      : is_named(machine, args[0], "limit")  ? OUTCOME_LIMIT
                                                             : OUTCOME_RUNNING;
    machine_stop(machine, outcome, "%s", is_string(args[1]) ? string_text(machine, args[1]) : "");
}

NATIVE(world_hook) {
    static const char *const names[HOOK_COUNT] = {"sleep", "run", "exit", "interrupt"};
    while (vector_length(machine, machine->state.hooks) < HOOK_COUNT)
        values_push(machine, &machine->state.hooks, NONE);
    for (Hook hook = 0; hook < HOOK_COUNT; hook++)
        if (is_named(machine, args[0], names[hook]))
            values_in(machine, machine->state.hooks)[hook] = args[1];
    return NONE;
}

RARE Value world_call_hook(Machine *machine, Hook hook, const Value *args, uint32_t count) {
    Value function = machine->state.hooks ? values_in(machine, machine->state.hooks)[hook] : NONE;
    return function == NONE ? DECLINED : call_value(machine, function, args, count, UNBOUND);
}

Value world_sleep(Machine *machine, Value duration, bool in_milliseconds) {
    Value args[] = {duration, boolean_value(in_milliseconds)};
    Value outcome = world_call_hook(machine, HOOK_SLEEP, args, G_N_ELEMENTS(args));
    return outcome == VALUE_TRUE ? world_park(machine, NULL, 0) : outcome;
}

// A thread is a chain of plain calls with no caller, and its innermost frame stands for it.
NATIVE(world_run_thread) {
    Frame *frame = has_type(args[0], TYPE_FRAME) ? object_of(machine, args[0])
                   : is_function(args[0])
                       ? frame_bind(machine, args[0], &(Arguments){UNBOUND, NULL, 0, UNBOUND})
                       : NULL;
    if (!frame)
        return raise_unworded(machine, CLASS_TYPE_ERROR, "a function or a parked thread is needed");
    Task *task = machine->task;
    Coroutine *running = machine->running;
    bool was_in_thread = machine->is_in_thread;
    machine_nest(machine);
    machine->task = NULL;
    machine->running = &frame->coroutine;
    machine->is_in_thread = true;
    Value outcome = calls_run(machine, NONE);
    machine->is_in_thread = was_in_thread;
    outcome = outcome == SUSPENDED ? value_of(machine, machine->running) : outcome;
    machine->nesting--;
    machine->task = task;
    machine->running = running;
    return outcome;
}

NATIVE(world_park) {
    return calls_suspend(machine, "blocking a thread");
}

NATIVE(world_here) {
    return integer_value(machine_site(machine));
}

static bool is_site(const Machine *machine, Value site) {
    return is_integer(site) && (uint64_t)integer_of(site) < machine->program->site_count;
}

NATIVE(world_claim) {
    Task *task = machine->task;
    if (!task || !is_string(args[0]) || !is_site(machine, args[1]))
        return NONE;
    if (args[2] == VALUE_TRUE && task->implicit && task->creator &&
        !user_frame_around(machine, machine->running))
        task = heap_at(machine, task->creator);
    event_emit(machine, (Event){.kind = EVENT_OPENED,
                                .task = task,
                                .site = (SiteId)integer_of(args[1]),
                                .subject = args[0]});
    return value_of(machine, task);
}

NATIVE(world_report) {
    HazardId hazard = 0;
    while (hazard < HAZARD_COUNT && !is_named(machine, args[0], hazard_info[hazard].name))
        hazard++;
    if (hazard == HAZARD_COUNT || !is_string(args[1]) || !is_site(machine, args[2]))
        return raise_unworded(machine, CLASS_TYPE_ERROR,
                              "a hazard, a message and a site are needed");
    SiteId site = (SiteId)integer_of(args[2]);
    if (!(machine->program->sites[site].allowed & 1U << hazard))
        event_emit(machine,
                   (Event){.kind = EVENT_HAZARD,
                           .reason = hazard,
                           .task = machine->task && !machine->task->internal ? machine->task : NULL,
                           .site = site,
                           .cause = machine->state.last_seq,
                           .subject = args[1]});
    return NONE;
}

NATIVE(world_drive) {
    if (is_string(args[0]))
        event_emit(machine, (Event){.kind = EVENT_OUTPUT_CHANGED,
                                    .reason = args[1] == VALUE_TRUE,
                                    .task = machine->task,
                                    .subject = args[0]});
    return NONE;
}

NATIVE(world_interrupt) {
    Seq seq = event_emit(machine, (Event){.kind = EVENT_INTERRUPTED});
    Value outcome = world_call_hook(machine, HOOK_INTERRUPT, NULL, 0);
    if (outcome != DECLINED)
        return outcome == RAISED ? RAISED : NONE;
    outcome = machine->runtime->interrupt(machine, seq);
    if (outcome == RAISED)
        ((Exception *)object_of(machine, machine->exception))->last_event = seq;
    return outcome;
}

NATIVE(world_cancel_in_scope) {
    Value message = args[1];
    Value host = args[3];
    if (!has_type(args[0], TYPE_TASK) || !is_object(args[2]) || !is_site(machine, args[4]))
        return raise_unworded(machine, CLASS_TYPE_ERROR, "a task, a scope and a site are needed");
    Task *task = object_of(machine, args[0]);
    SiteId site = (SiteId)integer_of(args[4]);
    bool times_out = args[5] == VALUE_TRUE && args[0] == host;
    bool repeats = args[6] == VALUE_TRUE;
    Seq cause = times_out && !repeats ? timeout_note_firing(machine, task, site, 0) : 0;
    Cancel *cancel =
        cancel_new(machine, times_out ? ORIGIN_TIMEOUT : ORIGIN_GROUP,
                   has_type(host, TYPE_TASK) ? object_of(machine, host) : NULL, site, cause);
    cancel->scope = payload_of(args[2]);
    if (message != NONE)
        cancel->message = payload_of(sequence_new(machine, TYPE_TUPLE, &message, 1));
    cancel->object.flags |= repeats ? CANCEL_REPEATED : 0;
    machine->runtime->cancel(machine, task, cancel);
    return NONE;
}

NATIVE(world_leave_scope) {
    if (!machine->task || !is_object(args[0]))
        return NONE;
    cancel_withdraw(machine, machine->task, object_of(machine, args[0]));
    machine->task->ever_cancelled |= args[1] == VALUE_TRUE;
    return NONE;
}
