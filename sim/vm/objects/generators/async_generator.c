// Asynchronous generators, the awaitables that step them, and closing those that are let go.
#include "vm/objects/generators/generator.h"

// `coroutine.object.flags` is 1 once it has entered what it waits for.
typedef struct AsyncStep {
    Coroutine coroutine;
    Value source; // the generator, or the awaitable
    Value value;  // to send or throw; for anext(), the default
    StepKind kind;
    uint32_t thrown_at; // 1 more than the callback in which it began by an exception, or 0
} AsyncStep;

Value async_step_new(Machine *machine, Value generator, StepKind kind, Value value) {
    AsyncStep *step = heap_new(machine, TYPE_ASYNC_STEP, sizeof *step);
    step->source = generator;
    step->kind = kind;
    step->value = value;
    return value_of(machine, step);
}

// An exception that is thrown into a step before it begins goes to the generator.
static Value step_begin(Machine *machine, AsyncStep *step, bool thrown) {
    static const char *const prefixes[] = {
        [STEP_SEND] = "anext(): ", [STEP_THROW] = "athrow(): ", [STEP_CLOSE] = "aclose(): "};
    CoroutineState state = generator_state(machine, step->source);
    if (thrown && (state == COROUTINE_FINISHED || state == COROUTINE_ACTIVE))
        return RAISED;
    if (state == COROUTINE_FINISHED)
        return step->kind == STEP_SEND ? raise_class(machine, CLASS_STOP_ASYNC_ITERATION) : NONE;
    if (state == COROUTINE_ACTIVE)
        return raise_message(machine, CLASS_RUNTIME_ERROR,
                             "%sasynchronous generator is already running", prefixes[step->kind]);
    if (!thrown && state == COROUTINE_FRESH && step->kind == STEP_SEND && step->value != NONE)
        return raise_message(machine, CLASS_TYPE_ERROR,
                             "can't send non-None value to a just-started async generator");
    if (state == COROUTINE_FRESH)
        generator_watch(machine, step->source);
    if (thrown && step->kind != STEP_SEND && !machine_is_on(machine, SINCE_3_12))
        step->thrown_at = (uint32_t)machine->state.callbacks + 1;
    Value sent = thrown                     ? RAISED
                 : step->kind == STEP_SEND  ? step->value
                 : step->kind == STEP_THROW ? raise_value(machine, step->value)
                                            : raise_class(machine, CLASS_GENERATOR_EXIT);
    return coroutine_enter(machine, &frame_inside(machine, step->source)->coroutine, sent);
}

static Value step_end(Machine *machine, const AsyncStep *step, Value outcome) {
    // Such a step does not count as begun, and throws again at the generator's first await.
    if (step->thrown_at && step->thrown_at != (uint32_t)machine->state.callbacks + 1)
        machine_refuse(machine,
                       "before 3.12, a generator that awaits after its aclose() was cancelled "
                       "unstarted is not modelled; close it with contextlib.aclosing");
    bool closing = step->kind == STEP_CLOSE;
    if (generator_state(machine, step->source) != COROUTINE_FINISHED)
        return closing ? raise_message(machine, CLASS_RUNTIME_ERROR,
                                       "async generator ignored GeneratorExit")
                       : outcome;
    generator_watch(machine, step->source);
    if (raised_a(machine, outcome, CLASS_STOP_ASYNC_ITERATION))
        return raise_leaked_stop(machine, "async generator");
    if (outcome == RAISED)
        return closing && raised_a(machine, outcome, CLASS_GENERATOR_EXIT) ? NONE : RAISED;
    return closing ? NONE : raise_class(machine, CLASS_STOP_ASYNC_ITERATION);
}

static Value step_resume(Machine *machine, Coroutine *self, Value sent) {
    AsyncStep *step = (AsyncStep *)self;
    bool first = !self->object.flags;
    self->object.flags = 1;
    if (step->kind != STEP_AWAIT)
        return first ? step_begin(machine, step, sent == RAISED) : step_end(machine, step, sent);
    Value outcome = first && sent != RAISED ? await_value(machine, step->source) : sent;
    return step->value != UNBOUND && raised_a(machine, outcome, CLASS_STOP_ASYNC_ITERATION)
               ? step->value
               : outcome;
}

static Value step_next(Machine *machine, Value self) {
    Value outcome = coroutine_method_send(machine, (Value[]){self, NONE}, 2);
    return raised_a(machine, outcome, CLASS_STOP_ITERATION) ? EXHAUSTED : outcome;
}

const PythonType async_step_type = {
    .type = {.id = TYPE_ASYNC_STEP,
             .name = "async_generator_asend",
             .fixed = {.size = sizeof(AsyncStep),
                       .refs = COROUTINE_REFS,
                       .values = FIELD(AsyncStep, source) | FIELD(AsyncStep, value),
                       .trace = FIELD(AsyncStep, thrown_at)},
             .methods = coroutine_methods,
             .iterate = iterator_self,
             .next = step_next,
             .resume = step_resume,
             .takes_early_throw = true}};

static NATIVE(async_generator_send) {
    return async_step_new(machine, args[0], STEP_SEND, count > 1 ? args[1] : NONE);
}

static NATIVE(async_generator_throw) {
    Value exception = exception_to_throw(machine, args + 1);
    return exception == RAISED ? RAISED : async_step_new(machine, args[0], STEP_THROW, exception);
}

static NATIVE(async_generator_close) {
    return async_step_new(machine, args[0], STEP_CLOSE, NONE);
}

static NATIVE(async_generator_is_running) {
    return boolean_value(generator_state(machine, args[0]) == COROUTINE_ACTIVE);
}

static NATIVE(async_generator_frame) {
    return generator_state(machine, args[0]) == COROUTINE_FINISHED
               ? NONE
               : opaque_new(machine, "a frame", VALUE_TRUE);
}

static const Method async_generator_methods[] = {
    {"ag_frame", async_generator_frame, NULL, ON_CPYTHON},
    {"ag_running", async_generator_is_running, NULL, ON_CPYTHON},
    {"__aiter__", method_self, "", ON_ALL},
    {"__anext__", async_generator_send, "", ON_ALL},
    {"aclose", async_generator_close, "", ON_ALL},
    {"asend", async_generator_send, "/ value", ON_ALL},
    {"athrow", async_generator_throw, "/ type value= traceback=", ON_ALL},
    {0},
};

const PythonType async_generator_type = {.type = {.id = TYPE_ASYNC_GENERATOR,
                                                  .name = "async_generator",
                                                  .fixed = GENERATOR_LAYOUT,
                                                  .methods = async_generator_methods,
                                                  .unmodelled = "ag_await ag_code ag_suspended"}};

NATIVE(builtin_aiter) {
    return call_method(machine, args[0], SYMBOL_AITER, NULL, 0, UNBOUND);
}

NATIVE(builtin_anext) {
    Value step = call_method(machine, args[0], SYMBOL_ANEXT, NULL, 0, UNBOUND);
    return step == RAISED || args[1] == UNBOUND
               ? step
               : async_step_new(machine, step, STEP_AWAIT, args[1]);
}
