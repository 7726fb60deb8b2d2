// Raising, catching and cleaning up, with the events that each leaves.
#include "vm/core/frame.h"
#include "vm/core/operations.h"
#include "vm/objects/objects.h"

// What a model catches and cleans up is its own plumbing.
static bool in_model(const Machine *machine) {
    const Frame *frame = frame_around(machine, machine->running);
    return frame && frame_is_model(frame);
}

// Emits an event about an exception, as the next link in that exception's chain of causes.
APART static void follow(Machine *machine, EventKind kind, Value subject) {
    Exception *exception = object_of(machine, subject);
    if (in_model(machine) && (kind == EVENT_CAUGHT || is_cancellation(machine, subject)))
        return;
    SiteId site = machine_site(machine);
    if (!exception->site)
        exception->site = site;
    exception->seen_by = ref_or_zero(machine, machine->task);
    exception->last_event = event_emit(machine, (Event){.kind = kind,
                                                        .task = machine->task,
                                                        .site = site,
                                                        .subject = subject,
                                                        .cause = exception->last_event});
}

// `replacement` is NONE where the program goes on.
static inline void note_dropped(Machine *machine, Value exception, Value replacement, SiteId site,
                                bool in_flight) {
    if (exception != UNBOUND && exception != replacement && !in_model(machine))
        event_emit(machine, (Event){.kind = EVENT_EXCEPTION_DROPPED,
                                    .reason = in_flight,
                                    .task = machine->task,
                                    .site = site,
                                    .subject = exception,
                                    .other = replacement});
}

static void exit_finally(Machine *machine, SiteId site, Value mark, Ending ending,
                         Value exception) {
    if (!in_model(machine))
        event_emit(machine, (Event){.kind = EVENT_FINALLY_EXITED,
                                    .reason = ending,
                                    .task = machine->task,
                                    .site = site,
                                    .cause = payload_of(mark),
                                    .subject = exception});
}

APART static bool leave_regions(Machine *machine, Frame *frame, uint32_t index, Value exception) {
    while (index) {
        const Region *region = &machine->code->regions[index];
        if (region->catch) {
            frame->pc = region->catch;
            frame->slots[region->height] = exception;
            frame->extent.end = region->height + 1;
            return true;
        }
        Value displaced =
            block_exception(&(Block){.coroutine = &frame->coroutine, .region = region});
        // What one of asyncio's own managers does with an exception, it reports itself.
        bool by_asyncio = region->kind == REGION_EXIT &&
                          machine_type(machine, frame->slots[region->height - 3])->async_exit;
        if (!by_asyncio)
            note_dropped(machine, displaced, exception, region->site,
                         region->kind != REGION_HANDLER || region->ends_by_raising);
        if (region->kind == REGION_FINALLY)
            exit_finally(machine, region->site, frame->slots[region->height - 1], ENDING_EXCEPTION,
                         exception);
        index = region->parent;
    }
    return false;
}

// A CancelledError is given its place at an await, which a callback lacks, and so does a call of
// `result()`. A scan's own code around a callback is no such place.
static bool places_cancel(const Machine *machine, const Frame *frame) {
    if (machine->task)
        return machine->program->is_scan &&
               call_asks_for_outcome(machine->program, frame_place(machine, frame)->node);
    return machine->state.first_task &&
           !(machine->program->is_scan && !user_frame_around(machine, machine->running));
}

bool frame_unwind(Machine *machine, Frame *frame) {
    machine_charge(machine, STEPS_PER_UNWINDING);
    Value exception = machine->exception;
    Exception *raised = object_of(machine, exception);
    // Several tasks may be passing one exception along.
    raised->seen_by = ref_or_zero(machine, machine->task);
    if (!raised->last_event)
        follow(machine, EVENT_RAISED, exception);
    if (G_UNLIKELY(machine->code->reads_contexts))
        exception_chain(machine, exception, false);
    if (places_cancel(machine, frame) && is_cancellation(machine, exception))
        raised->site = machine_site(machine);
    uint32_t region = frame_place(machine, frame)->region;
    return region && leave_regions(machine, frame, region, exception);
}

static Value raise_here(Machine *machine, Value exception) {
    if (G_UNLIKELY(machine->code->reads_contexts))
        exception_chain(machine, exception, true);
    follow(machine, EVENT_RAISED, exception);
    return raise_value(machine, exception);
}

NATIVE(operation_raise) {
    Value exception = exception_from(machine, args[0], args[1]);
    if (exception == RAISED)
        return RAISED;
    // A new exception is brought about by the one that is being handled.
    Exception *raised = object_of(machine, exception);
    Value handled = raised->last_event ? UNBOUND : exception_being_handled(machine);
    if (handled != UNBOUND)
        raised->last_event = ((Exception *)object_of(machine, handled))->last_event;
    return raise_here(machine, exception);
}

NATIVE(operation_reraise) {
    Value handled = exception_to_reraise(machine);
    if (handled == UNBOUND)
        return raise_worded(machine, CLASS_RUNTIME_ERROR, ON_CPYTHON,
                            "No active exception to reraise");
    return raise_here(machine, handled);
}

NATIVE(operation_propagate) {
    return raise_value(machine, args[0]);
}

NATIVE(operation_fail_assert) {
    Exception *error = exception_new(machine, CLASS_ASSERTION_ERROR);
    if (count)
        error->args = sequence_new(machine, TYPE_TUPLE, args, count);
    follow(machine, EVENT_ASSERTION_FAILED, value_of(machine, error));
    return raise_value(machine, value_of(machine, error));
}

NATIVE(operation_matches) {
    return exception_matches(machine, args[0], args[1]);
}

NATIVE(operation_catch) {
    follow(machine, EVENT_CAUGHT, args[0]);
    return args[0];
}

HOT NATIVE(operation_end_handler) {
    if (is_cancellation(machine, args[0]))
        note_dropped(machine, args[0], NONE, machine_site(machine), false);
    return NONE;
}

static Ref *star_list(Machine *machine, Value list) {
    return &((Sequence *)object_of(machine, list))->items;
}

NATIVE(operation_star_take) {
    Ref list = *star_list(machine, args[0]);
    Value *rest = &values_in(machine, list)[vector_length(machine, list) - 1];
    if (*rest == NONE)
        return NONE;
    Seq cause = ((Exception *)object_of(machine, *rest))->last_event;
    Value parts[] = {exception_star_take(machine, rest, args[1]), *rest};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (is_exception(parts[i]))
            ((Exception *)object_of(machine, parts[i]))->last_event = cause;
    return parts[0];
}

NATIVE(operation_star_note) {
    Ref *list = star_list(machine, args[0]);
    *(Value *)vector_insert(machine, list, TYPE_VALUES, vector_length(machine, *list) - 1) =
        args[1];
    return NONE;
}

NATIVE(operation_star_end) {
    Value combined = exception_star_combine(machine, args[0], args[1]);
    if (!is_exception(combined))
        return combined;
    Exception *exception = object_of(machine, combined);
    if (!exception->last_event)
        exception->last_event = ((Exception *)object_of(machine, args[0]))->last_event;
    return raise_value(machine, combined);
}

HOT NATIVE(operation_enter_finally) {
    Ending ending = continuation_ending(args[1]);
    Event entered = {.kind = EVENT_FINALLY_ENTERED,
                     .reason = ending,
                     .task = machine->task,
                     .site = machine_site(machine),
                     .subject = NONE};
    if (ending == ENDING_EXCEPTION) {
        entered.subject = args[0];
        entered.cause = ((Exception *)object_of(machine, args[0]))->last_event;
    }
    return VALUE_OF(TYPE_EVENT_MARK, in_model(machine) ? 0 : event_emit(machine, entered));
}

HOT NATIVE(operation_end_finally) {
    exit_finally(machine, machine_site(machine), args[2], ENDING_NORMAL, NONE);
    return args[1];
}

NATIVE(operation_quit_finally) {
    SiteId site = machine_site(machine);
    if (continuation_ending(args[1]) == ENDING_EXCEPTION)
        note_dropped(machine, args[0], NONE, site, true);
    exit_finally(machine, site, args[2], (Ending)integer_of(args[4]), NONE);
    return args[3];
}

NATIVE(operation_suppress) {
    if (continuation_ending(args[2]) != ENDING_EXCEPTION)
        return VALUE_FALSE;
    Value suppressed = truth_of(machine, args[3]);
    if (suppressed == VALUE_TRUE && !machine_type(machine, args[0])->async_exit)
        note_dropped(machine, args[1], NONE, machine_site(machine), true);
    return suppressed;
}
