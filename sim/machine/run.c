// A run from its start to its outcome. Each function that a client calls is guarded, so that
// machine_stop can end the run from any depth.
#include "machine/call.h"
#include "machine/cancel.h"
#include "machine/frame.h"
#include "machine/scheduler.h"
#include "machine/timers.h"
#include "objects/objects.h"

static void finish(Machine *machine, Outcome outcome) {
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

typedef void Action(Machine *machine, void *context);

// False if the action was stopped.
static bool attempt(Machine *machine, Action *action, void *context) {
    jmp_buf stop;
    jmp_buf *outer = machine->stop;
    uint32_t nesting = machine->nesting;
    size_t scratch_length = machine->scratch->len;
    machine->stop = &stop;
    if (_setjmp(stop)) {
        machine->stop = outer;
        machine->nesting = nesting;
        g_string_truncate(machine->scratch, scratch_length);
        return false;
    }
    action(machine, context);
    machine->stop = outer;
    return true;
}

static void finish_stopped(Machine *machine, G_GNUC_UNUSED void *context) {
    finish(machine, machine->state.outcome);
}

static void guard(Machine *machine, Action *action, void *context) {
    if (machine->state.outcome == OUTCOME_PENDING && !attempt(machine, action, context))
        attempt(machine, finish_stopped, NULL);
}

void machine_end(Machine *machine, Outcome outcome, const char *format, ...) {
    va_list values;
    va_start(values, format);
    record_stop(machine, outcome, format, values);
    va_end(values);
    attempt(machine, finish_stopped, NULL);
}

void machine_require_top_level(Machine *machine) {
    if (machine->running != heap_at(machine, machine->state.script) || machine->nesting)
        machine_refuse(machine, "running the loop from inside a function is not modelled");
}

void machine_leave_run(Machine *machine, Value outcome) {
    machine->task = NULL;
    machine->running = heap_at(machine, machine->state.script);
    outcome = coroutines_run(machine, NULL, outcome);
    machine->running = NULL;
    if (outcome == RAISED) {
        machine->state.result = machine->exception;
        finish(machine,
               is_cancellation(machine, machine->exception) ? OUTCOME_CANCELLED : OUTCOME_RAISED);
    } else if (outcome != SUSPENDED) {
        finish(machine, OUTCOME_RETURNED);
    }
}

static void start(Machine *machine, G_GNUC_UNUSED void *context) {
    heap_plan_collection(machine);
    Vector *globals = heap_new_with_items(machine, TYPE_VALUES, machine->program->global_count);
    globals->extent.end = machine->program->global_count;
    machine->state.globals = ref_of(machine, globals);
    machine->state.script = ref_of(machine, frame_new(machine, machine->program->script));
    machine->runtime->prepare(machine);
    machine_leave_run(machine, NONE);
}

void machine_start(Machine *machine) {
    guard(machine, start, NULL);
}

static Value call_function(Machine *machine, FunctionId function) {
    return frame_call(machine, frame_new(machine, function));
}

Value machine_set_globals(Machine *machine) {
    FunctionId function = machine->program->set_globals;
    if (function && !machine->state.globals_set && call_function(machine, function) == RAISED)
        return RAISED;
    machine->state.globals_set = true;
    return NONE;
}

static void move_clock(Machine *machine, Instant instant) {
    machine->state.now = instant;
    if (machine->runtime->clock_moved)
        machine->runtime->clock_moved(machine);
}

static Value interrupt(Machine *machine) {
    Seq seq = event_emit(machine, (Event){.kind = EVENT_INTERRUPTED});
    Value outcome = machine->runtime->interrupt(machine, seq);
    if (outcome == RAISED)
        ((Exception *)object_of(machine, machine->exception))->last_event = seq;
    return outcome;
}

// Whether the scenario's Ctrl-C comes by then; if so, the clock is moved to it. NULL is for ever.
static bool reach_interrupt(Machine *machine, const Instant *deadline) {
    int64_t time_ns = machine->interrupt_ns;
    if (time_ns < 0 || machine->state.interrupted ||
        (machine->until_ns >= 0 && time_ns > machine->until_ns) ||
        (deadline && !clock_is_after(machine, *deadline, time_ns - 1)))
        return false;
    machine->state.interrupted = true;
    if (!clock_is_after(machine, machine->state.now, time_ns))
        move_clock(machine, clock_instant_of(machine, time_ns));
    return true;
}

_Noreturn static void stop_at_until(Machine *machine) {
    machine->state.now = clock_instant_of(machine, machine->until_ns);
    machine_stop(machine, OUTCOME_RUNNING, "%s", "");
}

static void stop_if_past_until(Machine *machine, Instant deadline) {
    if (machine->until_ns >= 0 && clock_is_after(machine, deadline, machine->until_ns))
        stop_at_until(machine);
}

Value machine_block_until(Machine *machine, Instant end) {
    if (reach_interrupt(machine, &end) && interrupt(machine) == RAISED)
        return RAISED;
    stop_if_past_until(machine, end);
    move_clock(machine, end);
    return NONE;
}

static void finish_in_deadlock(Machine *machine) {
    for (Task *task = heap_at_or_null(machine, machine->state.first_task); task;
         task = heap_at_or_null(machine, task->next))
        event_emit(machine, (Event){.kind = EVENT_BLOCKED,
                                    .task = task,
                                    .site = task_site(machine, task),
                                    .internal = task->internal});
    finish(machine, OUTCOME_DEADLOCK);
}

static void interrupt_loop(Machine *machine, G_GNUC_UNUSED void *context) {
    if (interrupt(machine) == RAISED)
        machine->runtime->break_out(machine);
}

static void note_idle(Machine *machine) {
    if (machine->state.tell_idle)
        event_emit(machine, (Event){.kind = EVENT_FELL_IDLE});
}

static void wait_for_deadline(Machine *machine, G_GNUC_UNUSED void *context) {
    note_idle(machine);
    Instant deadline = 0;
    bool has_timer = timers_earliest(machine, &deadline);
    if (reach_interrupt(machine, has_timer ? &deadline : NULL)) {
        interrupt_loop(machine, NULL);
        return;
    }
    // With Ctrl-C or an interrupt handler still to come, a program that only waits is not stuck.
    bool expects_more =
        (machine->interrupt_ns >= 0 && !machine->state.interrupted) ||
        (machine->runtime->waits_for_outside && machine->runtime->waits_for_outside(machine));
    if (has_timer)
        stop_if_past_until(machine, deadline);
    else if (expects_more && machine->until_ns >= 0)
        stop_at_until(machine);
    if (has_timer && deadline != NEVER)
        move_clock(machine, deadline);
    else
        finish_in_deadlock(machine);
}

static void step(Machine *machine, void *ran) {
    if (heap_is_due(machine))
        heap_collect(machine);
    *(bool *)ran = machine->runtime->step(machine, 1);
}

Progress machine_step(Machine *machine) {
    bool ran = false;
    guard(machine, step, &ran);
    if (machine->state.outcome != OUTCOME_PENDING)
        return PROGRESS_FINISHED;
    return ran ? PROGRESS_RAN : PROGRESS_IDLE;
}

void machine_wait(Machine *machine) {
    guard(machine, wait_for_deadline, NULL);
}

static void run(Machine *machine, G_GNUC_UNUSED void *context) {
    enum {
        CALLBACKS_BETWEEN_COLLECTIONS = 64
    };
    uint32_t batch = machine->collect_always ? 1 : CALLBACKS_BETWEEN_COLLECTIONS;
    while (machine->state.outcome == OUTCOME_PENDING) {
        if (heap_is_due(machine))
            heap_collect(machine);
        if (machine->runtime->step(machine, batch) < batch &&
            machine->state.outcome == OUTCOME_PENDING)
            wait_for_deadline(machine, NULL);
    }
}

void machine_run(Machine *machine) {
    guard(machine, run, NULL);
}

static void test_idle(Machine *machine, void *idle) {
    *(bool *)idle = machine->runtime->is_idle(machine);
}

bool machine_is_idle(Machine *machine) {
    bool idle = false;
    guard(machine, test_idle, &idle);
    return idle;
}

static void cancel_from_outside(Machine *machine, void *task) {
    machine->runtime->cancel(machine, task, cancel_new(machine, ORIGIN_OUTSIDE, NULL, 0, 0));
}

void machine_cancel(Machine *machine, Task *task) {
    guard(machine, cancel_from_outside, task);
}

void machine_interrupt(Machine *machine) {
    guard(machine, interrupt_loop, NULL);
}

// An exception in a handler is printed and goes no further, as one in a callback is.
static void call_external(Machine *machine, void *handler) {
    const Function *function = &machine->program->functions[*(FunctionId *)handler];
    event_emit(machine, (Event){.kind = EVENT_EXTERNAL,
                                .site = function->site,
                                .subject = VALUE_OF(TYPE_CONSTANT_STRING, function->name)});
    call_function(machine, *(FunctionId *)handler);
}

void machine_call_external(Machine *machine, FunctionId handler) {
    guard(machine, call_external, &handler);
}

static void advance(Machine *machine, void *instant) {
    note_idle(machine);
    move_clock(machine, *(Instant *)instant);
}

void machine_advance(Machine *machine, Instant instant) {
    guard(machine, advance, &instant);
}

typedef struct Test {
    FunctionId condition;
    Value result;
} Test;

static void evaluate(Machine *machine, void *context) {
    Test *test = context;
    Value value = call_function(machine, test->condition);
    value = value == RAISED ? RAISED : truth_of(machine, value);
    test->result = value == RAISED ? machine->exception : value;
}

Value machine_test(Machine *machine, FunctionId condition) {
    if (machine->program->set_globals ? !machine->state.globals_set : !machine->state.globals)
        return UNBOUND;
    Test test = {condition, UNBOUND};
    EventSet observed = machine->observed;
    Seq last_seq = machine->state.last_seq;
    bool was_pending = machine->state.outcome == OUTCOME_PENDING;
    machine->observed = 0;
    bool completed = attempt(machine, evaluate, &test);
    machine->observed = observed;
    machine->state.last_seq = last_seq;
    machine->running = NULL;
    if (!completed && was_pending)
        attempt(machine, finish_stopped, NULL);
    return test.result;
}
