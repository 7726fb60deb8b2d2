// A run from its start to its outcome. Each function that a client calls is guarded, so that
// machine_stop can end the run from any depth.
#include "vm/core/run.h"
#include "vm/core/cancel.h"
#include "vm/core/frame.h"
#include "vm/core/scheduler.h"
#include "vm/core/suspend.h"
#include "vm/core/world.h"
#include "vm/objects/objects.h"

Value machine_enter_run(Machine *machine) {
    const Coroutine *outermost = machine->running;
    while (outermost && outermost->caller)
        outermost = heap_at(machine, outermost->caller);
    if (!outermost || outermost->object.type != TYPE_FRAME ||
        frame_function(machine, (const Frame *)outermost) != machine->program->script)
        machine_refuse(machine, "running the loop from inside a task or a handler is not modelled");
    return calls_suspend(machine, "running the loop");
}

RARE void machine_leave_run(Machine *machine, Value outcome) {
    machine->task = NULL;
    machine->running = heap_at(machine, machine->state.script);
    outcome = calls_run(machine, outcome);
    machine->state.script = ref_of(machine, machine->running);
    machine->running = NULL;
    if (outcome == RAISED) {
        machine->state.result = machine->exception;
        world_call_hook(machine, HOOK_EXIT, NULL, 0);
        machine_finish(machine, is_cancellation(machine, machine->state.result) ? OUTCOME_CANCELLED
                                                                                : OUTCOME_RAISED);
    } else if (outcome != SUSPENDED) {
        world_call_hook(machine, HOOK_EXIT, NULL, 0);
        machine_finish(machine, OUTCOME_RETURNED);
    }
}

static void start(Machine *machine, G_GNUC_UNUSED void *context) {
    heap_plan_collection(machine, false);
    Vector *globals = heap_new_with_items(machine, TYPE_VALUES, machine->program->global_count);
    globals->extent.end = machine->program->global_count;
    machine->state.globals = ref_of(machine, globals);
    machine->state.script = ref_of(machine, frame_new(machine, machine->program->script));
    machine->runtime->prepare(machine);
    machine_leave_run(machine, NONE);
}

void machine_start(Machine *machine) {
    machine_guard(machine, start, NULL);
}

static Value call_function(Machine *machine, FunctionId function) {
    return frame_call(machine, frame_new(machine, function));
}

RARE Value machine_set_globals(Machine *machine) {
    FunctionId function = machine->program->set_globals;
    if (function && !machine->state.globals_set && call_function(machine, function) == RAISED)
        return RAISED;
    machine->state.globals_set = true;
    return world_call_hook(machine, HOOK_RUN, NULL, 0) == RAISED ? RAISED : NONE;
}

Coroutine *generator_as_coroutine(Machine *machine, Value generator) {
    Coroutine *frame = &generator_frame(machine, generator)->coroutine;
    frame->object.flags |= FRAME_AWAITED;
    return frame;
}

static void step(Machine *machine, void *ran) {
    if (heap_is_due(machine))
        heap_collect(machine);
    *(bool *)ran = machine->runtime->step(machine);
}

Progress machine_step(Machine *machine) {
    bool ran = false;
    machine_guard(machine, step, &ran);
    if (machine->state.outcome != OUTCOME_PENDING)
        return PROGRESS_FINISHED;
    return ran ? PROGRESS_RAN : PROGRESS_IDLE;
}

static void run(Machine *machine, G_GNUC_UNUSED void *context) {
    machine->runtime->run_to_outcome(machine);
}

void machine_run(Machine *machine) {
    machine_guard(machine, run, NULL);
}

static void test_idle(Machine *machine, void *idle) {
    *(bool *)idle = machine->runtime->is_idle(machine);
}

bool machine_is_idle(Machine *machine) {
    bool idle = false;
    machine_guard(machine, test_idle, &idle);
    return idle;
}

static void cancel_from_outside(Machine *machine, void *task) {
    machine->runtime->cancel(machine, task, cancel_new(machine, ORIGIN_OUTSIDE, NULL, 0, 0));
}

void machine_cancel(Machine *machine, Task *task) {
    machine_guard(machine, cancel_from_outside, task);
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
    machine_guard(machine, call_external, &handler);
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
    bool completed = machine_attempt(machine, evaluate, &test);
    machine->observed = observed;
    machine->state.last_seq = last_seq;
    machine->running = NULL;
    if (!completed && was_pending)
        machine_finish_stopped(machine);
    return test.result;
}
