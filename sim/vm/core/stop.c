// Ending a run, from any depth.
#include "vm/core/run.h"
#include "vm/objects/objects.h"

void machine_finish(Machine *machine, Outcome outcome) {
    machine->task = NULL;
    machine->running = NULL;
    if (outcome != OUTCOME_LIMIT && outcome != OUTCOME_REFUSED)
        objects_finish(machine);
    machine->state.outcome = outcome;
    event_emit(
        machine,
        (Event){.kind = EVENT_PROGRAM_ENDED, .reason = outcome, .subject = machine->state.result});
}

G_GNUC_PRINTF(3, 0)
static void record_stop(Machine *machine, Outcome outcome, const char *format, va_list values) {
    g_string_vprintf(machine->reason, format, values);
    machine->reason_site = machine_site(machine);
    machine->state.outcome = outcome;
}

_Noreturn void machine_stop(Machine *machine, Outcome outcome, const char *format, ...) {
    va_list values;
    va_start(values, format);
    record_stop(machine, outcome, format, values);
    va_end(values);
    g_assert(machine->stop);
    _longjmp(*machine->stop, 1);
}

_Noreturn void machine_stop_runaway(Machine *machine) {
    // Whatever reports the end has work of its own to do.
    machine->state.steps_left = INT64_MAX;
    machine_stop(machine, OUTCOME_LIMIT, "still running after %" G_GUINT64_FORMAT " steps",
                 machine->limits.steps);
}

bool machine_attempt(Machine *machine, Action *action, void *context) {
    jmp_buf stop;
    jmp_buf *outer = machine->stop;
    uint32_t nesting = machine->nesting;
    HandStep *hand_step = machine->hand_step;
    bool is_in_thread = machine->is_in_thread;
    size_t scratch_length = machine->scratch->len;
    machine->stop = &stop;
    if (_setjmp(stop)) {
        machine->stop = outer;
        machine->nesting = nesting;
        machine->hand_step = hand_step;
        machine->is_in_thread = is_in_thread;
        g_string_truncate(machine->scratch, scratch_length);
        return false;
    }
    action(machine, context);
    machine->stop = outer;
    return true;
}

static void finish_stopped(Machine *machine, G_GNUC_UNUSED void *context) {
    machine_finish(machine, machine->state.outcome);
}

void machine_finish_stopped(Machine *machine) {
    machine_attempt(machine, finish_stopped, NULL);
}

void machine_guard(Machine *machine, Action *action, void *context) {
    if (machine->state.outcome == OUTCOME_PENDING && !machine_attempt(machine, action, context))
        machine_finish_stopped(machine);
}

void machine_end(Machine *machine, Outcome outcome, const char *format, ...) {
    va_list values;
    va_start(values, format);
    record_stop(machine, outcome, format, values);
    va_end(values);
    machine_finish_stopped(machine);
}
