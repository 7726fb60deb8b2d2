#include "runtime/cpython/future.h"

typedef struct Shield {
    Waitable future;
    Ref inner;
} Shield;

const Type asyncio_shield_type = {.id = TYPE_ASYNCIO_SHIELD,
                                  FUTURE_TYPE("Future", future_methods),
                                  .fixed = FUTURE_LAYOUT(Shield, FIELD(Shield, inner))};

CALLBACK(shield_on_inner_done) {
    Waitable *outer = target;
    Waitable *inner = argument;
    future_mark_retrieved(inner);
    if (future_is_done(outer))
        return NONE;
    if (!future_is_cancelled(inner)) {
        future_settle(machine, outer, inner->object.state, future_take(machine, inner));
        return NONE;
    }
    // A plain cancel(), so the message stays behind.
    Seq cause = inner->object.type == TYPE_TASK ? ((const Task *)inner)->milestone : 0;
    Cancel *cancel = cancel_new(machine, ORIGIN_CALL, NULL, 0, cause);
    if (has_type(inner->result, TYPE_CANCEL))
        cancel->requested = ((const Cancel *)object_of(machine, inner->result))->requested;
    future_settle(machine, outer, FUTURE_CANCELLED, value_of(machine, cancel));
    return NONE;
}

CALLBACK(shield_on_outer_done) {
    Shield *outer = target;
    Waitable *inner = heap_at(machine, outer->inner);
    if (future_is_done(inner))
        return NONE;
    future_remove_callback(machine, inner, CALLBACK_SHIELDED, outer);
    future_remove_callback(machine, inner, CALLBACK_NOTHING, outer);
    if (behaves(machine, SHIELD_LOGS_LATE_ERRORS)) {
        future_remove_callback(machine, inner, CALLBACK_LATE_ERROR, loop_of(machine));
        future_add_callback(machine, inner, CALLBACK_LATE_ERROR, loop_of(machine));
    }
    return NONE;
}

CALLBACK(shield_on_late_error) {
    Waitable *inner = argument;
    if (inner->object.state != FUTURE_RAISED ||
        ((const Loop *)target)->exception_handler == UNBOUND)
        return NONE;
    future_mark_retrieved(inner);
    size_t start = machine->scratch->len;
    g_string_append_printf(machine->scratch, "%s exception in shielded future",
                           type_name_of(machine, inner->result));
    return loop_report(machine, target, string_from_scratch(machine, start), inner->result,
                       "future", value_of(machine, inner));
}

NATIVE(asyncio_shield) {
    Waitable *inner = future_from(machine, args[0]);
    if (!inner || future_is_done(inner))
        return inner ? future_value(machine, inner) : RAISED;
    Shield *outer = heap_new(machine, TYPE_ASYNCIO_SHIELD, sizeof *outer);
    outer->future.loop = inner->loop;
    outer->inner = ref_of(machine, inner);
    if (machine->task && behaves(machine, SHIELD_FORGETS_ITS_WAITER_IN_A_CALLBACK))
        future_add_callback(machine, inner, CALLBACK_NOTHING, outer);
    future_add_callback(machine, inner, CALLBACK_SHIELDED, outer);
    future_add_callback(machine, &outer->future, CALLBACK_UNSHIELD, outer);
    return value_of(machine, outer);
}

const Ref *shield_inner(const Waitable *shield) {
    return &((const Shield *)shield)->inner;
}

APART void shield_note_cancel(Machine *machine, const Waitable *shield, Cancel *cancel) {
    for (; cancel; cancel = heap_at_or_null(machine, cancel->parent))
        cancel->object.flags |= CANCEL_SHIELDED;
    Task *inner = heap_at(machine, *shield_inner(shield));
    if (inner->waitable.object.type != TYPE_TASK || !inner->implicit)
        return;
    inner->unwanted = true;
    if (inner->waitable.object.state == FUTURE_RETURNED)
        task_leave_behind(machine, inner, inner->waitable.result, false, NONE);
}
