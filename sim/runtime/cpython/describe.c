#include "runtime/cpython/describe.h"
#include "runtime/cpython/handle.h"
#include "vm/core/call.h"
#include "vm/core/frame.h"
#include "vm/objects/classes/class.h"

enum {
    MAX_DESCRIBED_DEPTH = 24
};

RARE void describe_field(Machine *machine, const char *label, Value value, GString *out) {
    g_string_append(out, label);
    bool has_text =
        value != UNBOUND && machine_type(machine, value)->describe && !is_varying(value) &&
        machine->nesting < MAX_DESCRIBED_DEPTH &&
        (!has_type(value, TYPE_INSTANCE) || special_find(machine, value, "__repr__") != UNBOUND);
    if (!has_text || write_repr(machine, value, out) == RAISED)
        g_string_append(out, "...");
}

RARE Value raise_about(Machine *machine, ExceptionId id, const char *before, Value value,
                       const char *after) {
    size_t start = machine->scratch->len;
    describe_field(machine, before, value, machine->scratch);
    g_string_append(machine->scratch, after);
    return raise_with(machine, id, string_from_scratch(machine, start));
}

void describe_opening(Machine *machine, Value primitive, GString *out) {
    g_string_append_printf(out, "<asyncio.locks.%s object at " SOME_ADDRESS " [",
                           type_name_of(machine, primitive));
}

static void describe_site(Machine *machine, const char *label, SiteId id, GString *out) {
    const Site *site = &machine->program->sites[id];
    g_string_append_printf(out, "%s %s:%u", label, program_text(machine->program, site->file),
                           site->line);
}

RARE void describe_call(Machine *machine, Value function, Value arguments, GString *out) {
    if (has_type(function, TYPE_BOUND_METHOD))
        g_string_append_printf(out, "%s.",
                               type_name_of(machine, bound_method_self(machine, function)));
    bool has_name = is_function(function) || has_type(function, TYPE_BOUND_METHOD) ||
                    has_type(function, TYPE_BUILTIN);
    Value name =
        has_name ? attribute_named(machine, function, string_named(machine, "__name__")) : NONE;
    g_string_append_printf(out, "%s(", is_string(name) ? string_text(machine, name) : "...");
    bool shows_arguments =
        is_sequence(arguments) && (!machine_is_on(machine, SINCE_3_13) || loop_of(machine)->debug);
    for (uint32_t i = 0; shows_arguments && i < sequence_count(machine, arguments); i++)
        describe_field(machine, i ? ", " : "", sequence_values(machine, arguments)[i], out);
    g_string_append_c(out, ')');
    if (is_function(function))
        describe_site(machine, " at",
                      machine->program->functions[function_of(machine, function)].site, out);
}

// Where asyncio's own callbacks are defined depends on how Python is installed, and is left out.
static void describe_callback(Machine *machine, Callback callback, GString *out) {
    static const char *const names[] = {
        [CALLBACK_STOP] = "_run_until_complete_cb",
        [CALLBACK_RELEASE] = "_release_waiter",
        [CALLBACK_GATHERED] = "gather.<locals>._done_callback",
        [CALLBACK_SHIELDED] = "shield.<locals>._inner_done_callback",
        [CALLBACK_UNSHIELD] = "shield.<locals>._outer_done_callback",
        [CALLBACK_LATE_ERROR] = "_log_on_exception",
        [CALLBACK_WAITED] = "_wait.<locals>._on_completion",
        [CALLBACK_COMPLETED] = "as_completed.<locals>._on_completion",
        [CALLBACK_GROUPED] = "TaskGroup._on_task_done",
    };
    if (callback.kind == CALLBACK_USER)
        describe_call(machine, ((const Handle *)heap_at(machine, callback.target))->function,
                      UNBOUND, out);
    else
        g_string_append_printf(out, "%s()",
                               names[callback.kind] ? names[callback.kind] : "Task.task_wakeup");
}

static void describe_callbacks(Machine *machine, const Waitable *future, GString *out) {
    uint32_t count = future_callback_count(machine, future);
    if (!count)
        return;
    describe_callback(machine, future_callback_at(machine, future, 0),
                      g_string_append(out, " cb=["));
    if (count > 2)
        g_string_append_printf(out, ", <%u more>", count - 2);
    if (count > 1)
        describe_callback(machine, future_callback_at(machine, future, count - 1),
                          g_string_append(out, ", "));
    g_string_append_c(out, ']');
}

// A finished task has let go of its coroutine, but may still bear the name of its function.
static void describe_finished_coroutine(Machine *machine, const Task *task, GString *out) {
    const Program *program = machine->program;
    for (FunctionId id = 1; id < program->function_count; id++) {
        if (program->functions[id].name == task->name) {
            g_string_append_printf(out, "%s()", program_text(program, task->name));
            describe_site(machine, " done, defined at", program->functions[id].site, out);
            return;
        }
    }
    g_string_append(out, "...");
}

static void describe_coroutine(Machine *machine, const Task *task, GString *out) {
    const Coroutine *outermost = task_innermost(machine, task);
    while (outermost && outermost->caller)
        outermost = heap_at(machine, outermost->caller);
    if (!outermost) {
        describe_finished_coroutine(machine, task, out);
    } else if (outermost->object.type == TYPE_FRAME) {
        const Place *place = frame_place(machine, (const Frame *)outermost);
        const Function *function = &machine->program->functions[place->function];
        g_string_append_printf(out, "%s()", program_text(machine->program, function->name));
        describe_site(machine, " running at",
                      outermost->object.state == COROUTINE_FRESH ? function->site : place->site,
                      out);
    } else {
        g_string_append_printf(out, "%s()", machine->types[outermost->object.type]->name);
    }
}

static void describe_task(Machine *machine, CPythonTask *task, GString *out) {
    describe_field(machine,
                   " name=", task_method_get_name(machine, &(Value){value_of(machine, task)}, 1),
                   out);
    describe_coroutine(machine, &task->task, g_string_append(out, " coro=<"));
    g_string_append_c(out, '>');
    Value awaited = task_awaited_future(machine, task);
    if (awaited != NONE)
        describe_field(machine, " wait_for=", awaited, out);
}

static const char *state_name(const Machine *machine, const Waitable *future) {
    if (future_is_done(future))
        return future_is_cancelled(future) ? "cancelled" : "finished";
    bool is_cancelling =
        future->object.type == TYPE_TASK &&
        (machine_is_on(machine, SINCE_3_11) ? ((const CPythonTask *)future)->cancelling
                                            : future->object.flags & TASK_MUST_CANCEL);
    return is_cancelling ? "cancelling" : "pending";
}

RARE Value future_describe(Machine *machine, Value self, GString *out) {
    Waitable *future = object_of(machine, self);
    g_string_append_printf(out, "<%s %s", type_name_of(machine, self), state_name(machine, future));
    if (has_type(self, TYPE_TASK))
        describe_task(machine, (CPythonTask *)future, out);
    if (future->object.state == FUTURE_RAISED)
        describe_field(machine, " exception=", future->result, out);
    else if (future->object.state == FUTURE_RETURNED)
        describe_field(machine, " result=", future->result == self ? UNBOUND : future->result, out);
    describe_callbacks(machine, future, out);
    g_string_append_c(out, '>');
    return NONE;
}
