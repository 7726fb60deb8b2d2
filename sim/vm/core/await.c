// What can be awaited, entered and iterated asynchronously, and how.
#include "vm/core/call.h"
#include "vm/core/chooser.h"
#include "vm/core/frame.h"
#include "vm/core/operations.h"
#include "vm/core/scheduler.h"
#include "vm/objects/objects.h"

RARE static Value await_used(Machine *machine, const Coroutine *coroutine) {
    bool iterates = machine->runtime->awaits_by_iterating;
    if (coroutine->object.state == COROUTINE_FINISHED)
        return iterates ? NONE
                        : raise_worded(machine, CLASS_RUNTIME_ERROR,
                                       coroutine->object.type == TYPE_FRAME ? ON_CPYTHON : 0,
                                       "cannot reuse already awaited coroutine");
    for (const Coroutine *own = machine->running; own; own = heap_at_or_null(machine, own->caller))
        if (own == coroutine)
            return raise_worded(machine, CLASS_VALUE_ERROR, ON_CPYTHON,
                                "coroutine already executing");
    if (iterates)
        machine_refuse(machine, "one coroutine object is run by two tasks");
    return raise_message(machine, CLASS_RUNTIME_ERROR, "coroutine is being awaited already");
}

static Value await_coroutine(Machine *machine, Coroutine *coroutine) {
    if (coroutine->object.state != COROUTINE_FRESH)
        return await_used(machine, coroutine);
    return coroutine_enter(machine, coroutine, NONE);
}

// DECLINED unless it is a coroutine or has an `await` slot.
static inline Value await_directly(Machine *machine, Value awaitable) {
    const Type *type = machine_type(machine, awaitable);
    if (type->resume)
        return await_coroutine(machine, object_of(machine, awaitable));
    return type->await ? type->await(machine, awaitable) : DECLINED;
}

static bool is_iterable_coroutine(const Coroutine *coroutine) {
    return coroutine->object.type == TYPE_FRAME && coroutine->object.flags & FRAME_ITERABLE;
}

APART Value await_iterable(Machine *machine, Value iterable) {
    // On CPython only the wrapper that a coroutine's __await__() gives can be iterated, unless
    // either of the two is from types.coroutine.
    const Type *type = machine_type(machine, iterable);
    if (!machine->runtime->awaits_by_iterating && type->resume && !type->takes_early_throw &&
        !is_iterable_coroutine(machine->running) &&
        !is_iterable_coroutine(object_of(machine, iterable)))
        return raise_unworded(machine, CLASS_TYPE_ERROR, "a coroutine cannot be iterated");
    Value outcome = await_directly(machine, iterable);
    if (outcome != DECLINED)
        return outcome;
    Value iterator = iterator_of(machine, iterable);
    if (iterator == RAISED)
        return RAISED;
    Frame *generator = generator_frame(machine, iterator);
    if (generator) {
        generator->coroutine.object.flags |= FRAME_AWAITED;
        return await_coroutine(machine, &generator->coroutine);
    }
    outcome = await_directly(machine, iterator);
    if (outcome == DECLINED)
        outcome = iterator_next(machine, iterator);
    else
        return outcome;
    if (!is_signal(outcome))
        machine_refuse(machine, "awaiting a %s hands its items to the loop, which is not modelled",
                       type_name_of(machine, iterable));
    return outcome == EXHAUSTED ? NONE : outcome;
}

Value await_bare_yield(Machine *machine, Value yielded) {
    return hand_takes_yield(machine, yielded) ? SUSPENDED
                                              : machine->runtime->take_yield(machine, yielded);
}

// Calls a special method. Where it is missing that is a TypeError, if `protocol` is given.
APART static Value call_special(Machine *machine, Value self, Symbol name, const char *protocol) {
    Value method = attribute_get(machine, self, name);
    if (method != RAISED)
        return call_value(machine, method, NULL, 0, UNBOUND);
    if (!protocol || !exception_is_a(machine, machine->exception, CLASS_ATTRIBUTE_ERROR))
        return RAISED;
    return raise_unworded(machine, CLASS_TYPE_ERROR, "'%s' object does not support %s",
                          type_name_of(machine, self), protocol);
}

APART Value await_value(Machine *machine, Value awaitable) {
    Value outcome = awaitable == RAISED ? RAISED : await_directly(machine, awaitable);
    if (outcome != DECLINED)
        return outcome;
    if (!machine->runtime->awaits_by_iterating)
        awaitable = call_special(machine, awaitable, SYMBOL_AWAIT, "await");
    return awaitable == RAISED ? RAISED : await_iterable(machine, awaitable);
}

HOT NATIVE(operation_await) {
    Value outcome = await_directly(machine, args[0]);
    return outcome == DECLINED ? await_value(machine, args[0]) : outcome;
}

NATIVE(operation_run) {
    return machine->runtime->run(machine, args[0]);
}

// Python looks up the exit too before it enters.
APART static Value enter(Machine *machine, Value manager, Symbol entry, Symbol exit) {
    const char *protocol =
        machine_is_on(machine, SINCE_3_11) ? "the context manager protocol" : NULL;
    bool looks_ahead = entry == SYMBOL_ENTER || !machine->runtime->awaits_by_iterating;
    if (looks_ahead && attribute_get(machine, manager, exit) == RAISED)
        return call_special(machine, manager, exit, protocol);
    return call_special(machine, manager, entry, protocol);
}

// Of a manager, a result or exception, and a continuation: the exception, or None.
static Value exception_leaving(const Value *operands) {
    return continuation_ending(operands[2]) == ENDING_EXCEPTION ? operands[1] : NONE;
}

APART static Value call_exit(Machine *machine, const Value *operands, Symbol exit) {
    Value details[3];
    exception_triple(machine, exception_leaving(operands), details);
    if (!machine->runtime->gives_tracebacks)
        details[2] = NONE;
    return call_method(machine, operands[0], exit, details, G_N_ELEMENTS(details), UNBOUND);
}

NATIVE(operation_enter) {
    return enter(machine, args[0], SYMBOL_ENTER, SYMBOL_EXIT);
}

NATIVE(operation_exit) {
    return call_exit(machine, args, SYMBOL_EXIT);
}

HOT NATIVE(operation_async_enter) {
    const Type *type = machine_type(machine, args[0]);
    if (type->async_enter)
        return type->async_enter(machine, args[0]);
    return await_value(machine, enter(machine, args[0], SYMBOL_AENTER, SYMBOL_AEXIT));
}

HOT NATIVE(operation_async_exit) {
    const Type *type = machine_type(machine, args[0]);
    if (type->async_exit)
        return type->async_exit(machine, args[0], exception_leaving(args));
    return await_value(machine, call_exit(machine, args, SYMBOL_AEXIT));
}

NATIVE(operation_async_iterate) {
    return call_special(machine, args[0], SYMBOL_AITER,
                        machine->runtime->awaits_by_iterating ? NULL : "async for");
}

NATIVE(operation_async_next) {
    return await_value(machine, call_method(machine, args[0], SYMBOL_ANEXT, NULL, 0, UNBOUND));
}

APART NATIVE(operation_release) {
    if (!machine->code->has_generators_to_close || !machine->runtime->close_later)
        return NONE;
    // The operand itself must not count as holding the generator.
    Frame *frame = (Frame *)machine->running;
    if (args + 1 == frame->slots + frame->extent.end)
        frame->extent.end--;
    Value aclose = async_generator_release(machine, args[0]);
    if (is_object(aclose))
        machine->runtime->close_later(machine, aclose);
    return NONE;
}
