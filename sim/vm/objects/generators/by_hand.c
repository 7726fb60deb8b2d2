// Coroutines that the program steps itself, with send and throw.
//
// A `yield` comes straight back to the stepper. A wait for the loop is made for the running task,
// as if that awaited it, and the stepper gets a token. An `__await__` that wraps a coroutine yields
// the token on, which then only suspends the task. No other stepper may be given one.
#include "vm/core/frame.h"
#include "vm/core/task.h"
#include "vm/objects/generators/generator.h"

// One that has stopped part way. These lie in Model.stepped.
typedef struct Stepped {
    Value coroutine;
    Value innermost;
    Value token;   // of its wait for the loop, or UNBOUND
    Value awaited; // the future that it waits for, or UNBOUND
    Value is_passed_on;
} Stepped;

enum {
    VALUES_PER_STEPPED = sizeof(Stepped) / sizeof(Value)
};

static uint32_t stepped_count(Machine *machine) {
    return vector_length(machine, model_of(machine)->stepped) / VALUES_PER_STEPPED;
}

static Stepped *stepped_at(Machine *machine, uint32_t index) {
    return (Stepped *)values_in(machine, model_of(machine)->stepped) + index;
}

static Stepped take_stepped(Machine *machine, Value coroutine) {
    for (uint32_t i = 0; i < stepped_count(machine); i++) {
        Stepped stepped = *stepped_at(machine, i);
        if (stepped.coroutine != coroutine || (stepped.token != UNBOUND && !stepped.is_passed_on))
            continue;
        for (int k = 0; k < VALUES_PER_STEPPED; k++)
            vector_remove(machine, model_of(machine)->stepped, i * VALUES_PER_STEPPED);
        return stepped;
    }
    machine_refuse(machine, "stepping a coroutine that the loop is to wake is not modelled");
}

static bool is_within_await(const Machine *machine) {
    const Frame *frame = frame_around(machine, machine->running);
    while (frame && machine->code->routines[frame_function(machine, frame)].kind == FUNCTION_PLAIN)
        frame = frame_around(machine, heap_at_or_null(machine, frame->coroutine.caller));
    return frame && frame->coroutine.object.flags & (FRAME_AWAITED | FRAME_ITERABLE);
}

// Returns what the stepper gets.
static Value put_aside(Machine *machine, Value coroutine, Value innermost, Value yielded) {
    Stepped stepped = {.coroutine = coroutine, .innermost = innermost};
    if (yielded == UNBOUND) {
        if (!is_within_await(machine))
            machine_refuse(machine, "a coroutine that is stepped by hand waits for the loop, which "
                                    "is modelled only within an __await__");
        yielded = stepped.token = unknown_labelled(machine, "Future");
        stepped.awaited =
            machine->task->awaited ? value_at(machine, machine->task->awaited) : UNBOUND;
    }
    for (int k = 0; k < VALUES_PER_STEPPED; k++)
        values_push(machine, &model_of(machine)->stepped, ((const Value *)&stepped)[k]);
    return yielded;
}

static Value go_on(Machine *machine, Coroutine *coroutine, Value sent) {
    if (coroutine->object.state == COROUTINE_FRESH) {
        coroutine_enter(machine, coroutine, sent);
        return coroutines_run(machine, coroutine, sent);
    }
    Stepped stepped = take_stepped(machine, value_of(machine, coroutine));
    coroutine->caller = ref_or_zero(machine, machine->running);
    machine->running = object_of(machine, stepped.innermost);
    // A future gives its own result, whatever is sent.
    if (sent != RAISED && stepped.awaited != UNBOUND &&
        machine_type(machine, stepped.awaited)->await && !on_micropython(machine))
        sent = await_value(machine, stepped.awaited);
    return sent == SUSPENDED ? sent : coroutines_run(machine, coroutine, sent);
}

// Gives what it yields, or raises StopIteration with its result.
static Value step(Machine *machine, Value self, Value sent) {
    Coroutine *coroutine = object_of(machine, self);
    if (coroutine->object.state == COROUTINE_FINISHED)
        return on_micropython(machine) ? raise_class(machine, CLASS_STOP_ITERATION)
                                       : raise_message(machine, CLASS_RUNTIME_ERROR,
                                                       "cannot reuse already awaited coroutine");
    if (coroutine->object.state == COROUTINE_FRESH && sent != NONE && sent != RAISED)
        return raise_worded(machine, CLASS_TYPE_ERROR, ON_CPYTHON,
                            "can't send non-None value to a just-started coroutine");
    Coroutine *stepper = machine->running;
    HandStep *outer = machine->hand_step;
    HandStep own = {.task = machine->task};
    machine->hand_step = &own;
    machine_nest(machine);
    Value outcome = go_on(machine, coroutine, sent);
    machine->nesting--;
    machine->hand_step = outer;
    Value innermost = outcome == SUSPENDED ? value_of(machine, machine->running) : UNBOUND;
    machine->running = stepper;
    if (outcome == SUSPENDED) {
        coroutine->caller = 0;
        return put_aside(machine, self, innermost, own.yielded);
    }
    return outcome == RAISED ? RAISED
           : outcome == NONE ? raise_class(machine, CLASS_STOP_ITERATION)
                             : raise_with(machine, CLASS_STOP_ITERATION, outcome);
}

bool hand_takes_yield(Machine *machine, Value yielded) {
    for (uint32_t i = 0; is_unknown(yielded) && i < stepped_count(machine); i++)
        if (stepped_at(machine, i)->token == yielded && !stepped_at(machine, i)->is_passed_on) {
            stepped_at(machine, i)->is_passed_on = VALUE_TRUE;
            return true;
        }
    if (!machine->hand_step || machine->hand_step->task != machine->task)
        return false;
    machine->hand_step->yielded = yielded;
    return true;
}

NATIVE(coroutine_method_send) {
    return step(machine, args[0], args[1]);
}

NATIVE(coroutine_method_throw) {
    Value exception = exception_to_throw(machine, args + 1);
    return exception == RAISED ? RAISED : step(machine, args[0], raise_value(machine, exception));
}

Value coroutine_close_begun(Machine *machine, Value self) {
    Value outcome = step(machine, self, raise_class(machine, CLASS_GENERATOR_EXIT));
    if (outcome != RAISED)
        return raise_message(machine, CLASS_RUNTIME_ERROR, "coroutine ignored GeneratorExit");
    return raised_a(machine, outcome, CLASS_GENERATOR_EXIT) ||
                   raised_a(machine, outcome, CLASS_STOP_ITERATION)
               ? NONE
               : RAISED;
}
