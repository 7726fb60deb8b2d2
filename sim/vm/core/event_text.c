// Events as text, made only when somebody reads them.
#include "vm/core/call_marks.h"
#include "vm/core/frame.h"
#include "vm/core/time/deadline.h"
#include "vm/objects/objects.h"

static const char *const origin_texts[] = {
#define X(id, text) text,
    CANCEL_ORIGINS(X)
#undef X
};

static const char *const ending_texts[] = {
    [ENDING_NORMAL] = "normal",
    [ENDING_RETURN] = "return",
    [ENDING_BREAK] = "break",
    [ENDING_CONTINUE] = "continue",
};

static const char *const delivery_texts[] = {
    [DELIVERY_AT_AWAIT] = "",
    [DELIVERY_BEFORE_START] = "before it started",
    [DELIVERY_IN_ASYNCIO] = "inside asyncio",
};

FunctionId event_coroutine(Machine *machine, const Event *event) {
    const Coroutine *inner = event->task ? task_innermost(machine, event->task) : NULL;
    // A deadline belongs to the coroutine that set it, wherever the work under it has got to.
    FunctionId setter =
        event->kind == EVENT_TIMEOUT_FIRED ? machine->program->sites[event->site].function : 0;
    FunctionId innermost = 0;
    for (const Frame *frame = user_frame_around(machine, inner); frame;
         frame = user_frame_around(machine, heap_at_or_null(machine, frame->coroutine.caller))) {
        FunctionId function = frame_function(machine, frame);
        FunctionKind kind = machine->code->routines[function].kind;
        if (kind != FUNCTION_COROUTINE && kind != FUNCTION_ASYNC_GENERATOR)
            continue;
        if (!setter || function == setter)
            return function;
        innermost = innermost ? innermost : function;
    }
    return innermost;
}

static void write_task_ending(Machine *machine, const Event *event, GString *out) {
    if (event->reason != ENDING_EXCEPTION) {
        g_string_append(out, "returned");
    } else if (is_cancellation(machine, event->subject)) {
        g_string_append(out, "cancelled");
    } else {
        g_string_append(out, "raised ");
        g_string_append(out, type_name_of(machine, event->subject));
    }
}

static void write_deadline(Machine *machine, const Event *event, GString *out) {
    if (event->subject == NONE) {
        g_string_append(out, "no deadline");
        return;
    }
    if (event->reason == TIMEOUT_AT)
        g_string_append(out, "at ");
    write_logged(machine, event->subject, out);
    g_string_append(out, event->reason == TIMEOUT_MILLISECONDS ? " ms" : " s");
}

void event_write_detail(Machine *machine, const Event *event, GString *out) {
    switch (event->kind) {
    case EVENT_TASK_FINISHED:
        write_task_ending(machine, event, out);
        break;
    case EVENT_CANCEL_REQUESTED:
    case EVENT_CANCEL_IGNORED:
        g_string_append(out, origin_texts[event->reason]);
        break;
    case EVENT_CANCEL_DELIVERED:
        g_string_append(out, delivery_texts[event->reason]);
        break;
    case EVENT_CANCEL_ABSORBED:
        if (((const Cancel *)object_of(machine, event->subject))->object.flags & CANCEL_REFUSED)
            g_string_append(out, "the task that it awaits did not end cancelled");
        break;
    case EVENT_FINALLY_ENTERED:
    case EVENT_FINALLY_EXITED:
    case EVENT_TIMEOUT_EXITED:
        g_string_append(out, event->reason == ENDING_EXCEPTION
                                 ? type_name_of(machine, event->subject)
                                 : ending_texts[event->reason]);
        break;
    case EVENT_TIMEOUT_STARTED:
        write_deadline(machine, event, out);
        break;
    case EVENT_ASSERTION_FAILED:
        if (((const Exception *)object_of(machine, event->subject))->args != UNBOUND)
            write_logged(
                machine,
                values_in(
                    machine,
                    sequence_items(
                        machine, ((const Exception *)object_of(machine, event->subject))->args))[0],
                out);
        break;
    case EVENT_BLOCKED:
        machine->runtime->describe_wait(machine, event->task, out);
        break;
    default:
        if (event->subject != UNBOUND)
            write_logged(machine, event->subject, out);
        if (event->kind == EVENT_MARKED)
            mark_write_arguments(machine, event, out);
        if (event->kind == EVENT_IO_FINISHED && event->reason == ENDING_EXCEPTION)
            g_string_append_printf(out, " raised %s", type_name_of(machine, event->other));
    }
}

void exception_write_message(Machine *machine, Value exception, GString *out) {
    Value args = ((const Exception *)object_of(machine, exception))->args;
    Ref items = args == UNBOUND ? 0 : sequence_items(machine, args);
    for (uint32_t i = 0; i < vector_length(machine, items); i++) {
        g_string_append(out, i ? ", " : "");
        write_logged(machine, values_in(machine, items)[i], out);
    }
}

void exception_write_briefly(Machine *machine, Value exception, GString *out) {
    g_string_append_printf(out, "%s: ", type_name_of(machine, exception));
    size_t start = out->len;
    exception_write_message(machine, exception, out);
    if (out->len == start)
        g_string_truncate(out, start - strlen(": "));
}
