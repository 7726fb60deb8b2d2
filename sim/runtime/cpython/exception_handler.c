// The loop's exception handler. The default one only logs, so without another nothing is done.
#include "runtime/cpython/context.h"
#include "runtime/cpython/describe.h"
#include "runtime/cpython/handle.h"
#include "vm/core/call.h"
#include "vm/core/holding.h"
#include "vm/objects/classes/class.h"

NATIVE(loop_set_exception_handler) {
    if (args[1] != NONE && builtin_callable(machine, &args[1], 1) == VALUE_FALSE)
        return raise_about(machine, CLASS_TYPE_ERROR, "A callable object or None is expected, got ",
                           args[1], "");
    ((Loop *)object_of(machine, args[0]))->exception_handler = args[1] == NONE ? UNBOUND : args[1];
    return NONE;
}

// That of the task or handle that the report is about, or NULL.
static Ref *context_concerned(Machine *machine, Value report) {
    static const char *const roles[] = {"task", "future", "handle"};
    if (!behaves(machine, EXCEPTION_HANDLER_RUNS_IN_CONTEXT) || !is_dict(report))
        return NULL;
    Value thing = UNBOUND;
    for (size_t i = 0; i < G_N_ELEMENTS(roles) && is_absent(thing); i++)
        thing = dict_get(machine, report, string_named(machine, roles[i]));
    if (has_type(thing, TYPE_TASK))
        return &task_extra(machine, object_of(machine, thing))->context;
    return has_type(thing, TYPE_ASYNCIO_HANDLE) || has_type(thing, TYPE_ASYNCIO_TIMER_HANDLE)
               ? &((Handle *)object_of(machine, thing))->context
               : NULL;
}

NATIVE(loop_call_exception_handler) {
    Value handler = ((const Loop *)object_of(machine, args[0]))->exception_handler;
    if (handler == UNBOUND)
        return NONE;
    Ref *context = context_concerned(machine, args[1]);
    Value outcome = context ? context_call(machine, context, handler, args, 2, UNBOUND)
                            : call_value(machine, handler, args, 2, UNBOUND);
    return outcome == RAISED && ends_the_loop(machine, machine->exception) ? RAISED : NONE;
}

RARE Value loop_report(Machine *machine, Loop *loop, Value message, Value exception,
                       const char *role, Value thing) {
    Value report = dict_new(machine);
    item_set(machine, report, string_named(machine, "message"), message);
    item_set(machine, report, string_named(machine, "exception"), exception);
    item_set(machine, report, string_named(machine, role), thing);
    return loop_call_exception_handler(machine, (Value[]){value_of(machine, loop), report}, 2);
}

static void report_unretrieved(Machine *machine, Waitable *future) {
    size_t start = machine->scratch->len;
    g_string_append_printf(machine->scratch, "%s exception was never retrieved",
                           type_name_of(machine, value_of(machine, future)));
    future_mark_retrieved(future);
    loop_report(machine, future_loop(machine, future), string_from_scratch(machine, start),
                future->result, "future", value_of(machine, future));
}

// CPython does it as the last reference goes. The model looks once the callback has ended.
RARE void loop_report_unretrieved(Machine *machine) {
    Ref watched = loop_of(machine)->shared.unretrieved;
    Ref still_held = 0;
    loop_of(machine)->shared.unretrieved = 0;
    for (uint32_t i = 0; i < vector_length(machine, watched); i++) {
        Waitable *future = object_of(machine, values_in(machine, watched)[i]);
        if (!(future->object.flags & FUTURE_UNRETRIEVED))
            continue;
        if (program_holds(machine, future))
            values_push(machine, &still_held, value_of(machine, future));
        else
            report_unretrieved(machine, future);
    }
    for (uint32_t i = 0; i < vector_length(machine, still_held); i++)
        values_push(machine, &loop_of(machine)->shared.unretrieved,
                    values_in(machine, still_held)[i]);
}
