#include "export/made_up.h"

#include "check/hazard_ledger.h"
#include "export/literal.h"
#include "vm/core/answer.h"
#include "vm/core/frame.h"
#include "vm/core/task.h"
#include "vm/objects/classes/class.h"
#include "vm/objects/containers/table.h"
#include "vm/objects/text/text.h"

enum {
    MAX_DEPTH = 4
};

// A call by a task of stdlib/open_code.py.
typedef struct DriverCall {
    char *task;
    uint32_t serial;
    bool is_waker; // it came while the caller still waited
    GString *text; // all but its closing bracket
} DriverCall;

static void write_value(MadeUp *made, Machine *machine, Value value, uint32_t depth, GString *out);

// A witness is a file like any other, so its names may be anything at all.
static void write_name(GString *out, const char *name, const char *also) {
    for (const char *at = name; *at; at++)
        g_string_append_c(out, g_ascii_isalnum(*at) || *at & 0x80 || strchr(also, *at) ? *at : '_');
}

// Made-up instances of one class are taken for one.
static const char *instance_of(MadeUp *made, const char *class) {
    if (!g_hash_table_contains(made->classes, class)) {
        g_autofree char *lower = g_utf8_strdown(class, -1);
        GString *variable = g_string_new("the_");
        write_name(variable, lower + strspn(lower, "_"), "");
        g_string_append_printf(made->instances, "    %s = made_up(source.", variable->str);
        write_name(made->instances, class, ".");
        g_string_append(made->instances, ")\n");
        g_hash_table_insert(made->classes, g_strdup(class), g_string_free(variable, false));
    }
    return g_hash_table_lookup(made->classes, class);
}

// The machine finds by name only the methods that the program itself names.
static Value result_of(Machine *machine, Value self, const char *method) {
    for (const Method *row = machine_type(machine, self)->methods; row && row->name; row++)
        if (g_str_equal(row->name, method))
            return row->function(machine, &self, 1);
    return NONE;
}

static void write_items(MadeUp *made, Machine *machine, Value container, uint32_t depth,
                        GString *out) {
    Value items = items_in_any_order(machine, container);
    for (uint32_t i = 0; i < sequence_count(machine, items); i++) {
        Value item = sequence_values(machine, items)[i];
        write_value(made, machine, item, depth + 1, g_string_append(out, i ? ", " : ""));
        if (is_dict(container))
            write_value(made, machine, table_get(machine, container, item), depth + 1,
                        g_string_append(out, ": "));
    }
    if (has_type(container, TYPE_TUPLE) && sequence_count(machine, items) == 1)
        g_string_append_c(out, ',');
}

static bool write_container(MadeUp *made, Machine *machine, Value value, uint32_t depth,
                            GString *out) {
    static const char *const brackets[][3] = {
        {"list", "[", "]"},     {"tuple", "(", ")"},
        {"dict", "{", "}"},     {"OrderedDict", "collections.OrderedDict({", "})"},
        {"set", "set([", "])"}, {"deque", "collections.deque([", "])"},
    };
    for (size_t i = 0; depth < MAX_DEPTH && i < G_N_ELEMENTS(brackets); i++)
        if (g_str_equal(type_name_of(machine, value), brackets[i][0])) {
            write_items(made, machine, value, depth, g_string_append(out, brackets[i][1]));
            g_string_append(out, brackets[i][2]);
            return true;
        }
    return false;
}

static void write_task(Machine *machine, Value task, GString *out) {
    g_autoptr(GString) name = g_string_new(NULL);
    task_write_name(machine, object_of(machine, task), name);
    g_string_append(out, g_str_equal(name->str, "caller") ? "caller" : "pending_task()");
}

static bool write_primitive(Machine *machine, Value value, GString *out) {
    // Each with the method that gives its one argument, if any.
    static const char *const makers[][3] = {
        {"Lock", "asyncio.Lock", NULL},           {"Semaphore", "asyncio.Semaphore", NULL},
        {"Condition", "asyncio.Condition", NULL}, {"Event", "event_made", "is_set"},
        {"Future", "future_made", "done"},        {"Queue", "queue_made", "qsize"},
    };
    const char *type = type_name_of(machine, value);
    for (size_t i = 0; i < G_N_ELEMENTS(makers); i++) {
        if (!g_str_equal(type, makers[i][0]))
            continue;
        g_string_append_printf(out, "%s(", makers[i][1]);
        if (makers[i][2])
            write_logged(machine, result_of(machine, value, makers[i][2]),
                         g_string_append(g_string_append(out, makers[i][2]), "="));
        if (g_str_equal(type, "Queue") && result_of(machine, value, "full") == VALUE_TRUE)
            g_string_append(out, ", is_full=True");
        g_string_append_c(out, ')');
        return true;
    }
    if (g_str_has_suffix(type, "Loop"))
        g_string_append(out, "asyncio.get_running_loop()");
    return g_str_has_suffix(type, "Loop");
}

static bool write_literal(Machine *machine, Value value, GString *out) {
    double number = 0;
    if (value == NONE || has_type(value, TYPE_BOOLEAN) || is_integer(value))
        write_logged(machine, value, out);
    else if (number_of(machine, value, &number))
        write_float(out, number);
    else if (is_string(value))
        write_string(out, string_text(machine, value));
    else if (has_type(value, TYPE_BYTES))
        write_bytes(out, text_chars(machine, value));
    else
        return false;
    return true;
}

static bool write_instance(MadeUp *made, Machine *machine, Value value, GString *out) {
    if (is_made_up(machine, value)) {
        g_string_append(out, instance_of(made, type_name_of(machine, value)));
        return true;
    }
    Value member =
        has_type(value, TYPE_INSTANCE)
            ? table_get(machine, ((const Instance *)object_of(machine, value))->attributes,
                        string_named(machine, "_name_"))
            : UNBOUND;
    if (!is_string(member))
        return false;
    write_name(g_string_append(out, "source."), type_name_of(machine, value), "");
    write_name(g_string_append_c(out, '.'), string_text(machine, member), "");
    return true;
}

static void write_value(MadeUp *made, Machine *machine, Value value, uint32_t depth, GString *out) {
    if (has_type(value, TYPE_TASK)) {
        write_task(machine, value, out);
        return;
    }
    bool is_written =
        !is_unknown(value) &&
        (user_class_of(machine, value) ? write_instance(made, machine, value, out)
                                       : write_literal(machine, value, out) ||
                                             write_container(made, machine, value, depth, out) ||
                                             write_primitive(machine, value, out));
    if (is_written)
        return;
    write_string(g_string_append(out, "stub_named("),
                 is_unknown(value) ? unknown_label(machine, value) : type_name_of(machine, value));
    g_string_append_c(out, ')');
}

// `name` is "Pool.acquire", "connect" or "Pool.open.<locals>.dial".
static void write_callee(MadeUp *made, const char *name, GString *out) {
    const char *dot = strrchr(name, '.');
    g_autofree char *class = dot ? g_strndup(name, (size_t)(dot - name)) : NULL;
    if (strstr(name, "<locals>")) {
        write_string(g_string_append(out, "nested(source, "), name);
        g_string_append_printf(out, "%s)", made->variables->str);
        return;
    }
    g_string_append_printf(out, "%s.", class ? instance_of(made, class) : "source");
    if (class && g_str_has_prefix(dot + 1, "__") && !g_str_has_suffix(name, "__")) {
        const char *owner = strrchr(class, '.') ? strrchr(class, '.') + 1 : class;
        write_name(g_string_append_c(out, '_'), owner + strspn(owner, "_"), "");
    }
    write_name(out, dot ? dot + 1 : name, "");
}

static bool caller_is_waiting(Machine *machine) {
    g_autoptr(GString) name = g_string_new(NULL);
    FOR_EACH_TASK (machine, task) {
        task_write_name(machine, task, g_string_truncate(name, 0));
        if (g_str_equal(name->str, "caller"))
            return true;
    }
    return false;
}

static void begin_call(MadeUp *made, Machine *machine, const char *label, Value file) {
    g_autofree char *name = g_strndup(label, strlen(label) - strlen("()"));
    GString *task = g_string_new(NULL);
    task_write_name(machine, machine->task, task);
    DriverCall call = {g_string_free(task, false), machine->task->serial,
                       caller_is_waiting(machine), g_string_new(NULL)};
    g_strdelimit(call.task, "#", '\0');
    write_callee(made, name, call.text);
    g_string_append_c(call.text, '(');
    g_array_append_val(made->calls, call);
    if (!made->file && is_string(file))
        made->file = g_strdup(string_text(machine, file));
}

static void note_by_driver(MadeUp *made, Machine *machine, const char *name, Value value) {
    if (g_str_has_prefix(name, "nonlocal ")) {
        write_name(g_string_append(made->variables, ", "), name + strlen("nonlocal "), "");
        write_value(made, machine, value, 0, g_string_append_c(made->variables, '='));
    } else if (g_str_has_suffix(name, "()") && machine->task) {
        begin_call(made, machine, name, value);
    } else if (made->calls->len) {
        GString *text = g_array_index(made->calls, DriverCall, made->calls->len - 1).text;
        g_string_append(text, text->str[text->len - 1] == '(' ? "" : ", ");
        write_name(text, g_str_has_suffix(name, "=") ? name : "", "=");
        write_value(made, machine, value, 0, text);
    }
}

static void note_attribute(MadeUp *made, Machine *machine, Value owner, const char *name,
                           Value value) {
    g_autoptr(GString) target = g_string_new("    ");
    g_string_append(target, instance_of(made, type_name_of(machine, owner)));
    write_name(g_string_append_c(target, '.'), name, "");
    if (strstr(made->attributes->str, g_string_append(target, " = ")->str))
        return;
    write_value(made, machine, value, 0, g_string_append(made->attributes, target->str));
    g_string_append_c(made->attributes, '\n');
}

static bool is_choosing_to_nudge(const Machine *machine, const Event *event) {
    const Frame *frame = frame_around(machine, machine->running);
    const Function *function =
        &machine->program->functions[frame ? frame_function(machine, frame) : 0];
    return event->other == integer_value(0) && function->is_model &&
           g_str_has_suffix(program_text(machine->program, function->qualified_name),
                            "see_through");
}

void made_up_notice(MadeUp *made, Machine *machine, const Event *event) {
    if (event->reason == ASKED_CHOICE)
        made->is_nudged |= is_choosing_to_nudge(machine, event);
    if (event->reason != ASKED_ATTRIBUTE && event->reason != ASKED_BY_DRIVER)
        return;
    const Value *pair = sequence_values(machine, event->other);
    if (event->reason == ASKED_ATTRIBUTE)
        note_attribute(made, machine, event->subject, string_text(machine, pair[0]), pair[1]);
    else
        note_by_driver(made, machine, string_text(machine, pair[0]), pair[1]);
}

typedef enum CallStage {
    STAGE_CALLERS,
    STAGE_WAKERS,
    STAGE_FOLLOW_UPS,
} CallStage;

static CallStage stage_of(const DriverCall *call) {
    return !g_str_equal(call->task, "follow_up") ? STAGE_CALLERS
           : call->is_waker                      ? STAGE_WAKERS
                                                 : STAGE_FOLLOW_UPS;
}

// A task's second call gives back what its first took. NULL if no task got so far.
static const DriverCall *giving_back(const MadeUp *made) {
    const DriverCall *calls = (const DriverCall *)(void *)made->calls->data;
    for (guint later = 1; later < made->calls->len; later++)
        for (guint i = 0; i < later; i++)
            if (calls[i].serial == calls[later].serial)
                return &calls[later];
    return NULL;
}

// Each caller gives back, for in another run it may be the one that gets its turn.
static void write_task_of_call(const MadeUp *made, const DriverCall *call, GString *out) {
    write_string(g_string_append(out, "task_calling("), call->task);
    g_string_append_printf(out, ", lambda: %s)", call->text->str);
    const DriverCall *release = giving_back(made);
    if (release && stage_of(call) == STAGE_CALLERS)
        g_string_append_printf(out, ", lambda: %s)", release->text->str);
    g_string_append_c(out, ')');
}

static void write_calls(const MadeUp *made, CallStage stage, GString *out) {
    g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < made->calls->len; i++) {
        const DriverCall *call = &g_array_index(made->calls, DriverCall, i);
        if (stage_of(call) != stage || !g_hash_table_add(written, GUINT_TO_POINTER(call->serial)))
            continue;
        g_string_append(out, g_str_equal(call->task, "caller") ? "    caller = " : "    ");
        write_task_of_call(made, call, out);
        g_string_append_c(out, '\n');
    }
}

bool made_up_has_caller(const MadeUp *made) {
    for (guint i = 0; i < made->calls->len; i++)
        if (g_str_equal(g_array_index(made->calls, DriverCall, i).task, "caller"))
            return true;
    return false;
}

void made_up_write(const MadeUp *made, GString *out) {
    g_string_append_printf(out, "async def start(source):\n%s", made->instances->str);
    write_calls(made, STAGE_CALLERS, out);
    g_string_append_printf(out, "%s    await asyncio.sleep(MOMENT)\n", made->attributes->str);
    write_calls(made, STAGE_WAKERS, out);
    g_string_append_printf(out, "    await see_through(caller, ending_its_waits=%s)\n",
                           made->is_nudged ? "True" : "False");
    write_calls(made, STAGE_FOLLOW_UPS, out);
}

static void call_clear(void *call) {
    g_free(((DriverCall *)call)->task);
    g_string_free(((DriverCall *)call)->text, true);
}

MadeUp *made_up_new(void) {
    MadeUp made = {.classes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                   .instances = g_string_new(NULL),
                   .attributes = g_string_new(NULL),
                   .variables = g_string_new(NULL),
                   .calls = g_array_new(false, false, sizeof(DriverCall))};
    g_array_set_clear_func(made.calls, call_clear);
    return g_memdup2(&made, sizeof made);
}

void made_up_free(MadeUp *made) {
    g_free(made->file);
    g_hash_table_unref(made->classes);
    g_string_free(made->instances, true);
    g_string_free(made->attributes, true);
    g_string_free(made->variables, true);
    g_array_unref(made->calls);
    g_free(made);
}
