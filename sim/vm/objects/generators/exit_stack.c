// contextlib.ExitStack and AsyncExitStack. Each is a Sequence of its entries.
#include "vm/objects/generators/generator.h"

// Bits of an entry's `object.flags`.
enum {
    ENTRY_IS_ASYNC = 1,
    ENTRY_IS_CALLBACK = 2, // it is called without arguments, and cannot swallow an exception
    ENTRY_IS_FUNCTION = 4, // it is called as an __exit__ would be
};

typedef struct StackEntry {
    Object object;
    Value target; // a manager or a callable
} StackEntry;

typedef enum ExitStackStage {
    EXIT_STACK_START,
    EXIT_STACK_ENTERING,
    EXIT_STACK_IN_EXIT,
    EXIT_STACK_IN_CALLBACK
} ExitStackStage;

// The work of enter_async_context or __aexit__, whose stage is in `coroutine.object.flags`.
typedef struct StackWork {
    Coroutine coroutine;
    Value stack;
    Value manager;   // to enter, or UNBOUND to unwind
    Value original;  // the exception that the body raised, or None
    Value exception; // the one in flight now, or None
    bool is_close;   // aclose(), which returns nothing
} StackWork;

static void stack_push(Machine *machine, Value stack, Value target, uint16_t flags) {
    StackEntry *entry = heap_new(machine, TYPE_STACK_ENTRY, sizeof *entry);
    entry->object.flags = flags;
    entry->target = target;
    sequence_push(machine, stack, value_of(machine, entry));
}

static StackWork *work_new(Machine *machine, Value stack, Value manager, Value exception) {
    StackWork *work = heap_new(machine, TYPE_STACK_WORK, sizeof *work);
    work->stack = stack;
    work->manager = manager;
    work->original = work->exception = is_exception(exception) ? exception : NONE;
    return work;
}

// Takes in what the last exit or callback gave.
static void note_outcome(Machine *machine, StackWork *work, Value outcome) {
    if (outcome != RAISED && work->coroutine.object.flags == EXIT_STACK_IN_EXIT)
        outcome = truth_of(machine, outcome);
    if (outcome == RAISED)
        work->exception = machine->exception;
    else if (outcome == VALUE_TRUE && work->coroutine.object.flags == EXIT_STACK_IN_EXIT)
        work->exception = NONE;
}

static Value entry_call(Machine *machine, const StackEntry *entry, Value exception) {
    if (!(entry->object.flags & (ENTRY_IS_CALLBACK | ENTRY_IS_FUNCTION)))
        return context_exit(machine, entry->target, entry->object.flags & ENTRY_IS_ASYNC,
                            exception);
    Value triple[3];
    exception_triple(machine, exception, triple);
    return call_value(machine, entry->target, triple,
                      entry->object.flags & ENTRY_IS_FUNCTION ? 3 : 0, UNBOUND);
}

static Value unwind(Machine *machine, StackWork *work) {
    for (uint32_t count; (count = sequence_count(machine, work->stack));) {
        const StackEntry *entry =
            object_of(machine, sequence_take(machine, work->stack, count - 1));
        bool asynchronous = entry->object.flags & ENTRY_IS_ASYNC;
        bool is_callback = entry->object.flags & ENTRY_IS_CALLBACK;
        work->coroutine.object.flags = is_callback ? EXIT_STACK_IN_CALLBACK : EXIT_STACK_IN_EXIT;
        nest(machine);
        Value outcome = unnest(machine, entry_call(machine, entry, work->exception));
        if (outcome != RAISED && asynchronous &&
            is_pending(outcome = await_value(machine, outcome)))
            return outcome;
        note_outcome(machine, work, outcome);
    }
    if (work->exception != NONE && work->exception != work->original)
        return raise_value(machine, work->exception);
    return boolean_value(work->exception != work->original);
}

static Value work_resume(Machine *machine, Coroutine *self, Value sent) {
    StackWork *work = (StackWork *)self;
    if (work->manager == UNBOUND) {
        if (self->object.flags != EXIT_STACK_START)
            note_outcome(machine, work, sent);
        Value outcome = unwind(machine, work);
        return is_signal(outcome) || !work->is_close ? outcome : NONE;
    }
    if (self->object.flags == EXIT_STACK_START) {
        self->object.flags = EXIT_STACK_ENTERING;
        sent = context_enter(machine, work->manager, true);
        if (sent != RAISED)
            sent = await_value(machine, sent);
    }
    if (!is_signal(sent))
        stack_push(machine, work->stack, work->manager, ENTRY_IS_ASYNC);
    return sent;
}

static NATIVE(stack_exit) {
    return unwind(machine, work_new(machine, args[0], UNBOUND, args[2]));
}

static NATIVE(stack_close) {
    TRY(unwind(machine, work_new(machine, args[0], UNBOUND, NONE)));
    return NONE;
}

static NATIVE(stack_async_enter) {
    return context_enter(machine, builtin_null_context(machine, args, 1), true);
}

static NATIVE(stack_async_exit) {
    bool is_close = count == 1;
    StackWork *work = work_new(machine, args[0], UNBOUND, is_close ? NONE : args[2]);
    work->is_close = is_close;
    return value_of(machine, work);
}

static NATIVE(stack_enter_context) {
    Value result = context_enter(machine, args[1], false);
    if (result != RAISED)
        stack_push(machine, args[0], args[1], 0);
    return result;
}

static NATIVE(stack_enter_async_context) {
    return value_of(machine, work_new(machine, args[0], args[1], NONE));
}

static Value push_callback(Machine *machine, const Value *args, uint32_t count, uint16_t flags) {
    Value callback = builtin_partial(machine, args + 1, count - 1);
    TRY(callback);
    stack_push(machine, args[0], callback, flags | ENTRY_IS_CALLBACK);
    return args[1];
}

static NATIVE(stack_callback) {
    return push_callback(machine, args, count, 0);
}

static NATIVE(stack_push_async_callback) {
    return push_callback(machine, args, count, ENTRY_IS_ASYNC);
}

// It takes a manager that has been entered, or a function in the place of its exit.
static Value push_exit(Machine *machine, const Value *args, uint16_t flags) {
    bool is_manager =
        has_type(args[1], TYPE_INSTANCE)
            ? special_find(machine, args[1], flags ? "__aexit__" : "__exit__") != UNBOUND
            : !is_function(args[1]) && !has_type(args[1], TYPE_BOUND_METHOD) &&
                  !has_type(args[1], TYPE_PARTIAL) && !has_type(args[1], TYPE_WRAPPER);
    stack_push(machine, args[0], args[1], is_manager ? flags : flags | ENTRY_IS_FUNCTION);
    return args[1];
}

static NATIVE(stack_push_exit) {
    return push_exit(machine, args, 0);
}

static NATIVE(stack_push_async_exit) {
    return push_exit(machine, args, ENTRY_IS_ASYNC);
}

static NATIVE(stack_pop_all) {
    Value heir = sequence_copy(machine, type_of(args[0]), args[0]);
    *sequence_vector(machine, args[0]) = 0;
    return heir;
}

#define STACK_METHODS                                                                              \
    {"push", stack_push_exit, "exit", ON_ALL}, {"callback", stack_callback, "* **", ON_ALL},       \
        {"enter_context", stack_enter_context, "cm", ON_ALL}, {                                    \
        "pop_all", stack_pop_all, "", ON_ALL                                                       \
    }

static const Method stack_methods[] = {
    STACK_METHODS,
    WITH_METHODS(method_self, stack_exit),
    {"close", stack_close, "", ON_ALL},
    {0},
};

static const Method async_stack_methods[] = {
    STACK_METHODS,
    ASYNC_WITH_METHODS(stack_async_enter, stack_async_exit),
    {"aclose", stack_async_exit, "", ON_ALL},
    {"enter_async_context", stack_enter_async_context, "cm", ON_ALL},
    {"push_async_exit", stack_push_async_exit, "exit", ON_ALL},
    {"push_async_callback", stack_push_async_callback, "* **", ON_ALL},
    {0},
};

#define STACK_SLOTS .fixed = {.size = sizeof(Sequence), .refs = FIELD(Sequence, items)}

const PythonType exit_stack_type = {
    .type = {.id = TYPE_EXIT_STACK, .name = "ExitStack", .methods = stack_methods, STACK_SLOTS}};
const PythonType async_exit_stack_type = {.type = {.id = TYPE_ASYNC_EXIT_STACK,
                                                   .name = "AsyncExitStack",
                                                   .methods = async_stack_methods,
                                                   STACK_SLOTS}};

const PythonType stack_entry_type = {
    .type = {.id = TYPE_STACK_ENTRY,
             .name = "entry",
             .fixed = {.size = sizeof(StackEntry), .values = FIELD(StackEntry, target)}}};

const PythonType stack_work_type = {
    .type = {.id = TYPE_STACK_WORK,
             .name = "__aexit__",
             .fixed = {.size = sizeof(StackWork),
                       .refs = COROUTINE_REFS,
                       .values = FIELD(StackWork, stack) | FIELD(StackWork, manager) |
                                 FIELD(StackWork, original) | FIELD(StackWork, exception)},
             .unmodelled = "close send throw",
             .resume = work_resume}};

NATIVE(builtin_exit_stack) {
    return sequence_new(machine, TYPE_EXIT_STACK, NULL, 0);
}

NATIVE(builtin_async_exit_stack) {
    return sequence_new(machine, TYPE_ASYNC_EXIT_STACK, NULL, 0);
}
