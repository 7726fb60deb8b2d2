// The layout of a script: the program's definitions, the harness and its settings, and the rest of
// the program's top level.
#include "api/library.h"
#include "export/printer.h"
#include "export/stub_uses.h"
#include "vm/core/time/clock.h"

#include <string.h>

enum {
    DOCSTRING_COLUMNS = 88
};

static bool count_uses(Printer *printer, const Node *node, void *count) {
    *(uint32_t *)count += node->kind == NODE_FUNCTION && node->index == printer->main;
    return false;
}

static bool find_run(Printer *printer, const Node *node, void *run) {
    (void)printer;
    *(const Node **)run = node;
    return node->kind == NODE_RUN;
}

// What the first asyncio.run is given, if the scenario has "globals" to set as that starts.
static const Node *first_awaitable(Printer *printer) {
    const Node *run = NULL;
    Nodes script = function_of(printer, printer->program->script)->body;
    return printer->program->set_globals && nodes_any(printer, script, find_run, &run) ? run->first
                                                                                       : NULL;
}

// The globals can be set at the top of the main coroutine if nothing else calls it.
static void find_main(Printer *printer) {
    const Program *program = printer->program;
    const Node *call = first_awaitable(printer);
    if (!call || call->kind != NODE_CALL || call->first->kind != NODE_FUNCTION ||
        program->functions[program->set_globals].local_count)
        return;
    uint32_t uses = 0;
    printer->main = call->first->index;
    for (FunctionId id = 1; id < program->function_count; id++)
        nodes_any(printer, program->functions[id].body, count_uses, &uses);
    if (uses > 1)
        printer->main = 0;
}

static void print_starter(Printer *printer) {
    const Node *awaitable = first_awaitable(printer);
    if (!awaitable || printer->main)
        return;
    FunctionId setter = printer->program->set_globals;
    print_function(printer, setter, printer->function_names[setter]);
    printer->started = awaitable;
    printer->starter = name_fresh(printer, "start");
    g_string_append_printf(printer->out,
                           "async def %s(coroutine):\n    %s()\n    return await coroutine\n",
                           printer->starter, printer->function_names[setter]);
}

static bool is_wanted(Printer *printer, const Node *node, void *wanted) {
    if (node->kind != NODE_FUNCTION || ((bool *)wanted)[node->index])
        return false;
    ((bool *)wanted)[node->index] = true;
    return nodes_any(printer, function_of(printer, node->index)->body, is_wanted, wanted);
}

// Conditions of expectations, and handlers that a witness does not run, are left out.
static void print_functions(Printer *printer) {
    const Program *program = printer->program;
    const Replay *replay = printer->scenario->replay;
    g_autofree bool *wanted = g_new0(bool, program->function_count);
    nodes_any(printer, program->functions[program->script].body, is_wanted, wanted);
    nodes_any(printer, program->functions[program->set_globals].body, is_wanted, wanted);
    for (uint32_t i = 0; replay && i < replay->outside_count; i++)
        if (replay->outside[i].kind == OUTSIDE_EXTERNAL)
            is_wanted(printer,
                      &(Node){.kind = NODE_FUNCTION, .index = replay->outside[i].external->handler},
                      wanted);
    for (FunctionId id = 1; id < program->function_count; id++)
        if (wanted[id] && !program->functions[id].parent)
            print_function(printer, id, printer->function_names[id]);
    print_starter(printer);
}

// Whether running this may take the harness, which has to be defined by then.
static bool may_need_harness(Printer *printer, const Node *node, void *context) {
    static const BuiltinId inert[] = {BUILTIN_EVENT,
                                      BUILTIN_LOCK,
                                      BUILTIN_CONDITION,
                                      BUILTIN_SEMAPHORE,
                                      BUILTIN_QUEUE,
                                      BUILTIN_THREAD_SAFE_FLAG,
                                      BUILTIN_OBJECT,
                                      BUILTIN_DEQUE,
                                      BUILTIN_PROPERTY,
                                      BUILTIN_STATIC_METHOD,
                                      BUILTIN_CLASS_METHOD,
                                      BUILTIN_CONTEXT_MANAGER,
                                      BUILTIN_ASYNC_CONTEXT_MANAGER};
    (void)context;
    if (node->kind == NODE_CLASS)
        return printer->has_unknowns && node->items.count;
    if (node->kind == NODE_CALL)
        return node->first->kind != NODE_BUILTIN;
    if (node->kind == NODE_ATTRIBUTE)
        return true;
    if (node->kind != NODE_BUILTIN)
        return node->kind == NODE_SET || node->kind == NODE_CHOOSE || node->kind == NODE_RUN;
    for (size_t i = 0; i < G_N_ELEMENTS(inert); i++)
        if (node->index == inert[i])
            return false;
    return true;
}

static void write_indices(GString *out, Indices indices) {
    g_string_append_c(out, '[');
    for (uint32_t i = 0; i < indices.count; i++)
        g_string_append_printf(out, "%s%u", i ? ", " : "", indices.at[i]);
    g_string_append_c(out, ']');
}

static void print_outside(Printer *printer, const ReplayedOutside *event) {
    g_string_append_printf(
        printer->out, "_run.outside.append((%" G_GUINT64_FORMAT ", %" G_GINT64_FORMAT ", %s, ",
        event->after_callbacks, event->at_ns, event->after_timers ? "True" : "False");
    if (event->kind == OUTSIDE_CANCEL) {
        put(printer, "lambda: _cancel_task(");
        write_string(printer->out, event->task);
        put(printer, ")");
    } else if (event->kind == OUTSIDE_EXTERNAL) {
        g_string_append_printf(printer->out, "lambda: _call_external(%s)",
                               printer->function_names[event->external->handler]);
    } else {
        put(printer, "_press_ctrl_c");
    }
    put(printer, "))\n");
}

// A witness names a task after its coroutine, whose name in the script may be another.
static void print_renamed(Printer *printer) {
    for (FunctionId id = 1; id < printer->program->function_count; id++) {
        const Function *function = function_of(printer, id);
        const char *name = printer->function_names[id];
        if (name && function->kind != FUNCTION_PLAIN &&
            strcmp(name, text_of(printer, function->name)) != 0) {
            g_string_append_printf(printer->out, "_run.renamed[\"%s\"] = ", name);
            write_string(printer->out, text_of(printer, function->name));
            put(printer, "\n");
        }
    }
    if (printer->starter)
        g_string_append_printf(printer->out, "_run.renamed[\"%s\"] = \"main\"\n", printer->starter);
}

// A witness from before answers followed from one another has each of them among its choices.
static bool needs_stub_uses(const Printer *printer) {
    const Replay *replay = printer->scenario->replay;
    return printer->has_unknowns && (!replay || replay->has_guesses);
}

// The stand-ins draw no conclusions, so they are told every answer that the simulator gives.
static void print_stub_uses(Printer *printer, int64_t until_ns) {
    static const StubTable tables[] = {STUB_ANSWERS, STUB_IDENTITIES, STUB_CHOICES,
                                       STUB_GUESSES, STUB_INSTALLED,  STUB_ERRORS};
    CancelsimError *error = NULL;
    StubUses *uses = stub_uses_new();
    CancelsimSimulator *simulator = cancelsim_simulator_new(NULL, &error);
    CancelsimOptions options = {.runtime = runtime_name(printer->runtime),
                                .has_until = until_ns != NO_TIME,
                                .until_ns = until_ns};
    RunExtras extras = {.observer = &uses->observer, .skip_evidence = true};
    if (simulator)
        cancelsim_result_free(
            simulator_run(simulator, printer->scenario, &options, &extras, &error));
    put(printer, "_run.uses = dict(\n    names=globals(),\n");
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        stub_uses_write(uses, tables[i], "    ", ",\n", printer->out);
    put(printer, ")\n");
    cancelsim_error_free(error);
    cancelsim_simulator_free(simulator);
    stub_uses_free(uses);
}

static void print_replay(Printer *printer, const Replay *replay) {
    GString *out = printer->out;
    if (replay->durations.count) {
        put(printer, "_run.durations = [");
        print_items(printer, replay->durations);
        put(printer, "]\n");
    }
    if (replay->choices.count && !needs_stub_uses(printer)) {
        write_indices(g_string_append(out, "_run.choices = "), replay->choices);
        put(printer, "\n");
    }
    for (uint32_t i = 0; i < replay->timers_count; i++) {
        g_string_append_printf(out, "_run.timers.setdefault(%" G_GUINT64_FORMAT ", []).append(",
                               replay->timers[i].after_callbacks);
        write_indices(out, replay->timers[i].fire);
        put(printer, ")\n");
    }
    for (uint32_t i = 0; i < replay->set_count; i++) {
        g_string_append_printf(out, "_run.sets[%" G_GUINT64_FORMAT "] = ", replay->sets[i].walk);
        write_indices(out, replay->sets[i].order);
        put(printer, "\n");
    }
    for (uint32_t i = 0; i < replay->outside_count; i++)
        print_outside(printer, &replay->outside[i]);
    if (replay->outside_count)
        print_renamed(printer);
}

static void print_patches(Printer *printer) {
    const bool *used = printer->used;
    const Replay *replay = printer->scenario->replay;
    if (is_for_board(printer)) {
        put(printer, replay && replay->outside_count ? "_list_tasks()\n" : "");
        // Nothing can catch what leaves an asyncio.run that ends the script.
        Nodes script = function_of(printer, printer->program->script)->body;
        const Node *run = NULL;
        if (nodes_any(printer, script, find_run, &run) && run == script.at[script.count - 1])
            put(printer, "_report_on_standard_error()\n");
        return;
    }
    if (used[BUILTIN_TASK_GROUP] || used[BUILTIN_WAIT] || used[BUILTIN_AS_COMPLETED] ||
        used[BUILTIN_ALL_TASKS])
        put(printer, "_order_sets()\n");
    if ((used[BUILTIN_TIMEOUT] || used[BUILTIN_TIMEOUT_AT]) &&
        (runtime_bit(printer->runtime) & SINCE_3_11))
        put(printer, "_round_deadlines()\n");
    if (used[BUILTIN_BUSY] || used[BUILTIN_NOW] || used[BUILTIN_NOW_NS] ||
        used[BUILTIN_WALL_CLOCK] || used[BUILTIN_WALL_CLOCK_NS])
        put(printer, "_use_virtual_time()\n");
    for (FunctionId id = 1; id < printer->program->function_count; id++)
        if (function_of(printer, id)->kind == FUNCTION_ASYNC_GENERATOR) {
            put(printer, "_order_generators()\n");
            break;
        }
}

static void print_time_option(Printer *printer, const char *name, int64_t time_ns) {
    if (time_ns != NO_TIME) {
        g_string_append_printf(printer->out,
                               "%s%s=", printer->out->str[printer->out->len - 1] == '(' ? "" : ", ",
                               name);
        write_float(printer->out, (double)time_ns / 1e9);
    }
}

static void print_settings(Printer *printer, int64_t until_ns) {
    const Replay *replay = printer->scenario->replay;
    if (!printer->recorded)
        print_patches(printer);
    if (replay)
        print_replay(printer, replay);
    if (printer->program->has_real_clocks)
        g_string_append_printf(printer->out, "_run.uptime_ns = %d * 10**9\n", UPTIME_SECONDS);
    if (needs_stub_uses(printer))
        print_stub_uses(printer, until_ns);
    put(printer, "begin(");
    if (!is_for_board(printer))
        put(printer, replay && (replay->outside_count || replay->timers_count) ? "_ReplayLoop"
                                                                               : "_VirtualLoop");
    print_time_option(printer, "until", until_ns);
    print_time_option(printer, "interrupt_at", printer->scenario->interrupt_ns);
    put(printer, ")\n");
}

static void write_imports(const Printer *printer, GString *out) {
    g_autoptr(GString) imports = g_string_new("import asyncio\n");
    for (BuiltinId id = 0; id < BUILTIN_COUNT; id++) {
        const char *spelling = builtin_spelling(printer, id);
        if (!printer->used[id] || !strchr(spelling, '.') ||
            !(builtin_info[id].runtimes & runtime_bit(printer->runtime)))
            continue;
        g_autofree char *line =
            g_strdup_printf("import %.*s\n", (int)strcspn(spelling, "."), spelling);
        if (!strstr(imports->str, line))
            g_string_append(imports, line);
    }
    g_string_append(out, imports->str);
}

// A line that began with '#' could pass for one of the script's own comments.
static void write_paragraph(GString *out, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_auto(GStrv) words = g_strsplit_set(valid, " \n", -1);
    size_t line_start = out->len;
    for (char **word = words; *word; word++) {
        if (out->len > line_start && out->len - line_start + strlen(*word) >= DOCSTRING_COLUMNS)
            line_start = g_string_append_c(out, '\n')->len;
        bool is_first = out->len == line_start;
        write_escaped(g_string_append(out, is_first ? "" : " "),
                      (Chars){*word, (uint32_t)strlen(*word)}, is_first ? "#" : "");
    }
    g_string_append(out, "\n");
}

static void write_docstring(const Printer *printer, GString *out) {
    const Scenario *scenario = printer->scenario;
    g_autofree char *file = g_path_get_basename(scenario->path);
    g_autofree char *origin = g_strdup_printf(
        "Exported from %s by cancelsim " CANCELSIM_VERSION " for %s (%s). It runs %s.", file,
        runtime_name(printer->runtime), runtime_release(printer->runtime),
        is_for_board(printer) ? "in real time" : "on a virtual clock, with no waiting");
    g_string_append(out, "\"\"\"");
    if (scenario->description) {
        write_paragraph(out, scenario->description);
        g_string_append(out, "\n");
    }
    write_paragraph(out, origin);
    g_string_append(out, "\"\"\"\n\n");
}

static void write_harness(const Printer *printer, const char *settings, GString *out) {
    g_autoptr(GString) wanted = g_string_new(printer->helpers->str);
    // The settings hold the user's text, whose words must not be taken for names.
    for (const char *at = settings; *at; at += strcspn(at, "\n") + 1)
        g_string_append_c(g_string_append_len(wanted, at, (gssize)strcspn(at, "\"\n")), ' ');
    for (BuiltinId id = 0; id < BUILTIN_COUNT; id++)
        if (printer->used[id] && builtin_spelling(printer, id) != builtin_info[id].name)
            g_string_append_printf(wanted, " %s", builtin_spelling(printer, id));
    g_string_append(
        out, HARNESS_BEGINS
        "\n# It only fixes the clock and the order of ties. The program goes on below it.\n");
    harness_write(printer->runtime, wanted->str, out);
    g_string_append_printf(out, "\n\n%s" HARNESS_ENDS "\n\n", settings);
}

static void export_program(const Scenario *scenario, RuntimeId runtime, int64_t until_ns,
                           bool recorded, GString *out) {
    g_autoptr(GString) head = g_string_new(NULL);
    g_autoptr(GString) tail = g_string_new(NULL);
    g_autoptr(GString) settings = g_string_new(NULL);
    g_autoptr(GString) helpers = g_string_new(NULL);
    const Program *program = &scenario->program;
    Printer printer = {.scenario = scenario,
                       .program = program,
                       .runtime = runtime,
                       .recorded = recorded,
                       .out = head,
                       .helpers = helpers,
                       .function = program->script};
    printer.has_unknowns = program_has_unknowns(&printer);
    find_main(&printer);
    printer_choose_names(&printer);

    Nodes script = program->functions[program->script].body;
    uint32_t early = 0;
    while (early < script.count && !node_any(&printer, script.at[early], may_need_harness, NULL))
        early++;
    print_functions(&printer);
    print_statements(&printer, (Nodes){script.at, early});
    print_blank_lines(&printer);
    printer.out = tail;
    if (early < script.count)
        print_statements(&printer, (Nodes){script.at + early, script.count - early});
    printer.out = settings;
    print_settings(&printer, until_ns);

    if (!recorded)
        write_docstring(&printer, out);
    write_imports(&printer, out);
    g_string_append(g_string_append(out, recorded ? "" : "\n\n"), head->str);
    if (recorded)
        g_string_append(out, settings->str);
    else
        write_harness(&printer, settings->str, out);
    g_string_append(out, tail->str);
    printer_free_names(&printer);
}

void export_script(const Scenario *scenario, RuntimeId runtime, int64_t until_ns, GString *out) {
    export_program(scenario, runtime, until_ns, false, out);
}

void export_recorded(const Scenario *scenario, RuntimeId runtime, int64_t until_ns, GString *out) {
    export_program(scenario, runtime, until_ns, true, out);
}

void export_recorder(RuntimeId runtime, GString *out) {
    harness_write(runtime, NULL, out);
    g_string_append(out, "\n\n_record()\n");
}
