// How time passes: to a deadline, through blocking work, to a Ctrl-C, or to `until`.
#include "vm/core/exception.h"
#include "vm/core/run.h"
#include "vm/core/scheduler.h"
#include "vm/core/time/timers.h"
#include "vm/objects/objects.h"

static void move_clock(Machine *machine, Instant instant) {
    machine->state.now = instant;
    if (machine->runtime->clock_moved)
        machine->runtime->clock_moved(machine);
}

// Whether the scenario's Ctrl-C comes by then; if so, the clock is moved to it. NULL is for ever.
static bool reach_interrupt(Machine *machine, const Instant *deadline) {
    int64_t time_ns = machine->interrupt_ns;
    if (!machine_expects_interrupt(machine) ||
        (machine->until_ns >= 0 && time_ns > machine->until_ns) ||
        (deadline && !clock_is_after(machine, *deadline, time_ns - 1)))
        return false;
    machine->state.interrupted = true;
    if (!clock_is_after(machine, machine->state.now, time_ns))
        move_clock(machine, clock_instant_of(machine, time_ns));
    return true;
}

RARE _Noreturn static void stop_at_until(Machine *machine) {
    machine->state.now = clock_instant_of(machine, machine->until_ns);
    machine_stop(machine, OUTCOME_RUNNING, "%s", "");
}

static void stop_if_past_until(Machine *machine, Instant deadline) {
    if (machine->until_ns >= 0 && clock_is_after(machine, deadline, machine->until_ns))
        stop_at_until(machine);
}

Value machine_block_until(Machine *machine, Instant end) {
    if (reach_interrupt(machine, &end) && world_interrupt(machine, NULL, 0) == RAISED)
        return RAISED;
    stop_if_past_until(machine, end);
    move_clock(machine, end);
    return NONE;
}

RARE static void finish_in_deadlock(Machine *machine) {
    for (Task *task = heap_at_or_null(machine, machine->state.first_task); task;
         task = heap_at_or_null(machine, task->next))
        event_emit(machine, (Event){.kind = EVENT_BLOCKED,
                                    .task = task,
                                    .site = task_site(machine, task),
                                    .internal = task->internal});
    machine_finish(machine, OUTCOME_DEADLOCK);
}

RARE static void interrupt_loop(Machine *machine, G_GNUC_UNUSED void *context) {
    if (world_interrupt(machine, NULL, 0) == RAISED)
        machine->runtime->break_out(machine);
}

static void note_idle(Machine *machine) {
    if (machine->state.tell_idle)
        event_emit(machine, (Event){.kind = EVENT_FELL_IDLE});
}

// With Ctrl-C or an interrupt handler still to come, a program that only waits is not stuck.
RARE static void wait_without_deadline(Machine *machine) {
    if (machine->state.listeners && machine->until_ns < 0)
        machine_stop(machine, OUTCOME_RUNNING, "it waits for something from outside");
    bool expects_more =
        machine->state.listeners || machine_expects_interrupt(machine) ||
        (machine->runtime->waits_for_outside && machine->runtime->waits_for_outside(machine));
    if (expects_more && machine->until_ns >= 0)
        stop_at_until(machine);
    finish_in_deadlock(machine);
}

void machine_wait_for_deadline(Machine *machine, G_GNUC_UNUSED void *context) {
    note_idle(machine);
    Instant deadline = 0;
    bool may_be_interrupted = machine_expects_interrupt(machine);
    bool has_timer =
        timers_earliest(machine, may_be_interrupted ? machine->interrupt_ns : NEVER, &deadline);
    if (G_UNLIKELY(may_be_interrupted) && reach_interrupt(machine, has_timer ? &deadline : NULL)) {
        interrupt_loop(machine, NULL);
    } else if (has_timer) {
        stop_if_past_until(machine, deadline);
        if (deadline != NEVER)
            move_clock(machine, deadline);
        else
            finish_in_deadlock(machine);
    } else {
        wait_without_deadline(machine);
    }
}

void machine_wait(Machine *machine) {
    machine_guard(machine, machine_wait_for_deadline, NULL);
}

void machine_interrupt(Machine *machine) {
    machine_guard(machine, interrupt_loop, NULL);
}

static void advance(Machine *machine, void *instant) {
    note_idle(machine);
    move_clock(machine, *(Instant *)instant);
}

void machine_advance(Machine *machine, Instant instant) {
    machine_guard(machine, advance, &instant);
}
