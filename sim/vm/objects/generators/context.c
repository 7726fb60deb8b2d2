// The context managers of contextlib, but for its stacks.
#include "vm/objects/generators/generator.h"

// `subject` is the classes to suppress, the result to give, the thing to close or the generator.
typedef struct GeneratorManager {
    Object object;
    Value subject;
} GeneratorManager;

// One await on the way into or out of a manager. `coroutine.object.flags` is 1 once it has begun.
typedef struct ContextStep {
    Coroutine coroutine;
    Value manager;
    Value exception; // None or an exception on the way out, UNBOUND on the way in
} ContextStep;

static Value context_new(Machine *machine, TypeId type, Value subject) {
    GeneratorManager *context = heap_new(machine, type, sizeof *context);
    context->subject = subject;
    return value_of(machine, context);
}

static Value subject_of(const Machine *machine, Value context) {
    return ((const GeneratorManager *)object_of(machine, context))->subject;
}

Value suppressed_by(const Machine *machine, Value manager) {
    return has_type(manager, TYPE_SUPPRESS) ? subject_of(machine, manager) : UNBOUND;
}

Value context_enter(Machine *machine, Value manager, bool asynchronous) {
    return call_method(machine, manager, asynchronous ? SYMBOL_AENTER : SYMBOL_ENTER, NULL, 0,
                       UNBOUND);
}

Value context_exit(Machine *machine, Value manager, bool asynchronous, Value exception_or_none) {
    Value triple[3];
    exception_triple(machine, exception_or_none, triple);
    return call_method(machine, manager, asynchronous ? SYMBOL_AEXIT : SYMBOL_EXIT, triple, 3,
                       UNBOUND);
}

Value context_step_new(Machine *machine, Value manager, Value exception_or_unbound) {
    ContextStep *step = heap_new(machine, TYPE_CONTEXT_STEP, sizeof *step);
    step->manager = manager;
    step->exception = exception_or_unbound == UNBOUND || is_exception(exception_or_unbound)
                          ? exception_or_unbound
                          : NONE;
    return value_of(machine, step);
}

static Value raise_no_yield(Machine *machine) {
    return raise_message(machine, CLASS_RUNTIME_ERROR, "generator didn't yield");
}

// What __exit__ does once the generator has been resumed, and has `ended` or given `outcome`.
static Value generator_exit_result(Machine *machine, Value exception, Value outcome, bool ended,
                                   const char *throw) {
    if (ended)
        return boolean_value(exception != NONE);
    if (outcome != RAISED)
        return exception == NONE
                   ? raise_message(machine, CLASS_RUNTIME_ERROR, "generator didn't stop")
                   : raise_message(machine, CLASS_RUNTIME_ERROR, "generator didn't stop after %s()",
                                   throw);
    bool is_stop = exception_is_a(machine, exception, CLASS_STOP_ITERATION) ||
                   exception_is_a(machine, exception, CLASS_STOP_ASYNC_ITERATION);
    bool passed_through = machine->exception == exception ||
                          (is_stop && raised_a(machine, outcome, CLASS_RUNTIME_ERROR) &&
                           exception_extra(machine, machine->exception)->cause == exception);
    return passed_through ? VALUE_FALSE : RAISED;
}

static Value step_begin(Machine *machine, const ContextStep *step) {
    const Type *type = machine_type(machine, step->manager);
    bool entering = step->exception == UNBOUND;
    if (type->async_enter)
        return entering ? type->async_enter(machine, step->manager)
                        : type->async_exit(machine, step->manager, step->exception);
    Value subject = subject_of(machine, step->manager);
    if (type->id == TYPE_ASYNC_GENERATOR_CONTEXT)
        return await_value(machine,
                           is_exception(step->exception)
                               ? async_step_new(machine, subject, STEP_THROW, step->exception)
                               : async_step_new(machine, subject, STEP_SEND, NONE));
    if (entering || type->id == TYPE_NULL_CONTEXT)
        return entering ? subject : NONE;
    Value closing = has_type(subject, TYPE_ASYNC_GENERATOR)
                        ? async_step_new(machine, subject, STEP_CLOSE, NONE)
                        : method_call_named(machine, subject, "aclose", NULL, 0);
    return closing == RAISED ? RAISED : await_value(machine, closing);
}

static Value step_resume(Machine *machine, Coroutine *self, Value sent) {
    const ContextStep *step = (ContextStep *)self;
    if (!self->object.flags) {
        self->object.flags = 1;
        if (is_pending(sent = step_begin(machine, step)))
            return sent;
    }
    bool entering = step->exception == UNBOUND;
    if (has_type(step->manager, TYPE_ASYNC_CLOSING))
        return entering || sent == RAISED ? sent : NONE;
    if (!has_type(step->manager, TYPE_ASYNC_GENERATOR_CONTEXT))
        return sent;
    bool ended = raised_a(machine, sent, CLASS_STOP_ASYNC_ITERATION);
    if (entering)
        return ended ? raise_no_yield(machine) : sent;
    return generator_exit_result(machine, step->exception, sent, ended, "athrow");
}

const PythonType context_step_type = {
    .type = {.id = TYPE_CONTEXT_STEP,
             .name = "__aexit__",
             .fixed = {.size = sizeof(ContextStep),
                       .refs = COROUTINE_REFS,
                       .values = FIELD(ContextStep, manager) | FIELD(ContextStep, exception)},
             .unmodelled = "close send throw",
             .resume = step_resume}};

NATIVE(context_method_async_enter) {
    return context_step_new(machine, args[0], UNBOUND);
}

NATIVE(context_method_async_exit) {
    Value exception =
        args[2] == NONE && is_class(args[1]) ? exception_from(machine, args[1], UNBOUND) : args[2];
    return exception == RAISED ? RAISED : context_step_new(machine, args[0], exception);
}

static NATIVE(give_subject) {
    return subject_of(machine, args[0]);
}

static NATIVE(suppress_exit) {
    if (!is_exception(args[2]))
        return NONE;
    Value classes = subject_of(machine, args[0]);
    Value matches = exception_matches(machine, args[2], classes);
    if (matches != VALUE_FALSE || !is_group(machine, args[2]) ||
        !machine_is_on(machine, SINCE_3_12))
        return matches;
    Value parts = group_method_split(machine, (Value[]){args[2], classes}, 2);
    TRY(parts);
    Value rest = sequence_values(machine, parts)[1];
    return rest == NONE ? VALUE_TRUE : raise_value(machine, rest);
}

static NATIVE(closing_exit) {
    Value thing = subject_of(machine, args[0]);
    TRY(has_type(thing, TYPE_GENERATOR) ? generator_close(machine, thing)
                                        : method_call_named(machine, thing, "close", NULL, 0));
    return NONE;
}

static NATIVE(generator_context_enter) {
    Value generator = subject_of(machine, args[0]);
    Value item = iterator_next(machine, generator);
    return item == EXHAUSTED ? raise_no_yield(machine) : item;
}

static NATIVE(generator_context_exit) {
    Value generator = subject_of(machine, args[0]);
    Value exception = is_exception(args[2]) ? args[2] : NONE;
    Value outcome = generator_send(machine, generator,
                                   exception == NONE ? NONE : raise_value(machine, exception));
    bool ended = outcome != RAISED && generator_state(machine, generator) == COROUTINE_FINISHED;
    return generator_exit_result(machine, exception, outcome, ended, "throw");
}

static const Method suppress_methods[] = {WITH_METHODS(method_none, suppress_exit), {0}};
static const Method closing_methods[] = {WITH_METHODS(give_subject, closing_exit), {0}};
static const Method generator_context_methods[] = {
    WITH_METHODS(generator_context_enter, generator_context_exit), {0}};
static const Method async_methods[] = {
    ASYNC_WITH_METHODS(context_method_async_enter, context_method_async_exit), {0}};
static const Method null_context_methods[] = {
    WITH_METHODS(give_subject, method_none),
    ASYNC_WITH_METHODS(context_method_async_enter, context_method_async_exit),
    {0},
};

static Value unmodelled_decorating(Machine *machine, Value self, G_GNUC_UNUSED const Value *args,
                                   G_GNUC_UNUSED uint32_t count, G_GNUC_UNUSED Value keywords) {
    return unmodelled(machine, "calling a %s, as a decorator does, is not modelled",
                      type_name_of(machine, self));
}

#define CONTEXT_TYPE(type_id, type_name, rows)                                                     \
    {                                                                                              \
        .type = {                                                                                  \
            .id = (type_id),                                                                       \
            .name = (type_name),                                                                   \
            .methods = (rows),                                                                     \
            .call = unmodelled_decorating,                                                         \
            .unmodelled = "enter_result gen thing",                                                \
            .fixed = {.size = sizeof(GeneratorManager),                                            \
                      .values = FIELD(GeneratorManager, subject)}                                  \
        }                                                                                          \
    }

const PythonType suppress_type = CONTEXT_TYPE(TYPE_SUPPRESS, "suppress", suppress_methods);
const PythonType null_context_type =
    CONTEXT_TYPE(TYPE_NULL_CONTEXT, "nullcontext", null_context_methods);
const PythonType closing_type = CONTEXT_TYPE(TYPE_CLOSING, "closing", closing_methods);
const PythonType async_closing_type = CONTEXT_TYPE(TYPE_ASYNC_CLOSING, "aclosing", async_methods);
const PythonType generator_context_type =
    CONTEXT_TYPE(TYPE_GENERATOR_CONTEXT, "_GeneratorContextManager", generator_context_methods);
const PythonType async_generator_context_type =
    CONTEXT_TYPE(TYPE_ASYNC_GENERATOR_CONTEXT, "_AsyncGeneratorContextManager", async_methods);

Value generator_context_new(Machine *machine, Value generator, bool asynchronous) {
    if (!has_type(generator, asynchronous ? TYPE_ASYNC_GENERATOR : TYPE_GENERATOR))
        return unmodelled(machine, "a context manager is modelled over %s generator only",
                          asynchronous ? "an asynchronous" : "a plain");
    ((Object *)object_of(machine, generator))->flags = 1;
    return context_new(
        machine, asynchronous ? TYPE_ASYNC_GENERATOR_CONTEXT : TYPE_GENERATOR_CONTEXT, generator);
}

NATIVE(builtin_suppress) {
    return context_new(machine, TYPE_SUPPRESS, sequence_new(machine, TYPE_TUPLE, args, count));
}

NATIVE(builtin_null_context) {
    return context_new(machine, TYPE_NULL_CONTEXT, or_none(args[0]));
}

NATIVE(builtin_closing) {
    return context_new(machine, TYPE_CLOSING, args[0]);
}

NATIVE(builtin_aclosing) {
    return context_new(machine, TYPE_ASYNC_CLOSING, args[0]);
}
