// Plain generators.
#include "vm/objects/generators/generator.h"

Value generator_new(Machine *machine, Frame *frame) {
    bool asynchronous = machine->program->functions[frame_function(machine, frame)].kind ==
                        FUNCTION_ASYNC_GENERATOR;
    Generator *generator =
        heap_new(machine, asynchronous ? TYPE_ASYNC_GENERATOR : TYPE_GENERATOR, sizeof *generator);
    generator->frame = ref_of(machine, frame);
    return value_of(machine, generator);
}

Frame *generator_frame(const Machine *machine, Value value) {
    return has_type(value, TYPE_GENERATOR) ? frame_inside(machine, value) : NULL;
}

Value raise_leaked_stop(Machine *machine, const char *kind) {
    Value stop = machine->exception;
    raise_message(machine, CLASS_RUNTIME_ERROR, "%s raised %s", kind,
                  exception_is_a(machine, stop, CLASS_STOP_ITERATION) ? "StopIteration"
                                                                      : "StopAsyncIteration");
    exception_extra(machine, machine->exception)->cause = stop;
    return RAISED;
}

Value generator_send(Machine *machine, Value generator, Value sent) {
    CoroutineState state = generator_state(machine, generator);
    if (state == COROUTINE_ACTIVE)
        return raise_message(machine, CLASS_VALUE_ERROR, "generator already executing");
    if (state == COROUTINE_FINISHED)
        return sent == RAISED ? RAISED : NONE;
    if (state == COROUTINE_FRESH && sent != NONE && sent != RAISED)
        return raise_message(machine, CLASS_TYPE_ERROR,
                             "can't send non-None value to a just-started generator");
    Value outcome = frame_send(machine, frame_inside(machine, generator), sent);
    generator_watch(machine, generator);
    return outcome;
}

Value generator_close(Machine *machine, Value generator) {
    Value outcome = generator_send(machine, generator, raise_class(machine, CLASS_GENERATOR_EXIT));
    if (outcome == RAISED)
        return raised_a(machine, outcome, CLASS_GENERATOR_EXIT) ? NONE : RAISED;
    if (generator_state(machine, generator) != COROUTINE_FINISHED)
        return raise_message(machine, CLASS_RUNTIME_ERROR, "generator ignored GeneratorExit");
    return machine_is_on(machine, SINCE_3_13) ? outcome : NONE;
}

static Value generator_next(Machine *machine, Value self) {
    Value outcome = generator_send(machine, self, NONE);
    return outcome != RAISED && generator_state(machine, self) == COROUTINE_FINISHED ? EXHAUSTED
                                                                                     : outcome;
}

// As Python code steps it, where the end is a StopIteration.
static Value generator_step(Machine *machine, Value self, Value sent) {
    Value outcome = generator_send(machine, self, sent);
    if (outcome == RAISED || generator_state(machine, self) != COROUTINE_FINISHED)
        return outcome;
    return outcome == NONE ? raise_class(machine, CLASS_STOP_ITERATION)
                           : raise_with(machine, CLASS_STOP_ITERATION, outcome);
}

Value exception_to_throw(Machine *machine, const Value *args) {
    if (is_absent(args[1]) || is_exception(args[1]))
        return exception_from(machine, is_absent(args[1]) ? args[0] : args[1], UNBOUND);
    machine_refuse(machine, "throw() is modelled for a class or an exception");
}

static NATIVE(generator_method_send) {
    return generator_step(machine, args[0], args[1]);
}

static NATIVE(generator_method_throw) {
    Value exception = exception_to_throw(machine, args + 1);
    return exception == RAISED ? RAISED
                               : generator_step(machine, args[0], raise_value(machine, exception));
}

static NATIVE(generator_method_close) {
    return generator_close(machine, args[0]);
}

static const Method generator_methods[] = {
    {"close", generator_method_close, "", ON_ALL},
    {"send", generator_method_send, "/ value", ON_ALL},
    {"throw", generator_method_throw, "/ type value= traceback=", ON_ALL},
    {0},
};

const PythonType generator_type = {
    .type = {.id = TYPE_GENERATOR,
             .name = "generator",
             .fixed = GENERATOR_LAYOUT,
             .methods = generator_methods,
             .unmodelled = "gi_code gi_frame gi_running gi_suspended gi_yieldfrom pend_throw",
             .iterate = iterator_self,
             .next = generator_next}};

NATIVE(builtin_next) {
    if (is_unknown(args[0]))
        return unknown_from(machine, args[0]);
    if (has_type(args[0], TYPE_GENERATOR) && args[1] == UNBOUND)
        return generator_step(machine, args[0], NONE);
    if (has_type(args[0], on_micropython(machine) ? TYPE_FRAME : TYPE_ASYNC_STEP) &&
        args[1] == UNBOUND)
        return coroutine_method_send(machine, (Value[]){args[0], NONE}, 2);
    Value item = iterator_next(machine, args[0]);
    if (item != EXHAUSTED)
        return item;
    return args[1] == UNBOUND ? raise_class(machine, CLASS_STOP_ITERATION) : args[1];
}
