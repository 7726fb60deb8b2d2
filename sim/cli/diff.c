// cancelsim diff: which runtimes behave alike, and where the others first part from them.
#include "cli/command.h"
#include "report/divergence.h"

static gboolean exit_code_option;

typedef struct RuntimeGroup {
    RuntimeSet runtimes;
    GString *title;
    Transcript *transcript;
    uint32_t nearest; // the earlier behaviour with which it shares the most
    int64_t shared;
} RuntimeGroup;

typedef struct Comparison {
    bool lists_assumptions;
    const Scenario *scenario;
    RuntimeSet lacking; // runtimes without a feature that the scenario uses
    RuntimeGroup behaviours[RUNTIME_COUNT];
    uint32_t count;
} Comparison;

static void add_run(Comparison *comparison, RuntimeId runtime, Transcript *transcript) {
    RuntimeGroup added = {.runtimes = runtime_bit(runtime), .transcript = transcript, .shared = -1};
    for (uint32_t i = 0; i < comparison->count; i++) {
        RuntimeGroup *known = &comparison->behaviours[i];
        int64_t shared = transcripts_part_at(known->transcript->text->str, transcript->text->str,
                                             SAME_TO_THE_PROGRAM);
        if (shared < 0) {
            known->runtimes |= added.runtimes;
            transcript_free(transcript);
            return;
        }
        if (shared >= added.shared) {
            added.nearest = i;
            added.shared = shared;
        }
    }
    comparison->behaviours[comparison->count++] = added;
}

static bool run_all(Comparison *comparison, const Invocation *invocation, RuntimeSet runtimes) {
    CancelsimSimulator *simulator = cli_simulator(invocation);
    CancelsimOptions options = invocation->options;
    CancelsimError *error = NULL;
    if (!simulator)
        return false;
    for (RuntimeId id = 0; id < RUNTIME_COUNT && !error; id++) {
        options.runtime = runtime_name(id);
        Transcript *transcript =
            runtimes & runtime_bit(id)
                ? transcript_simulate(simulator, comparison->scenario, &options, &error)
                : NULL;
        if (transcript)
            add_run(comparison, id, transcript);
    }
    cancelsim_simulator_free(simulator);
    for (RuntimeGroup *behaviour = comparison->behaviours;
         behaviour < comparison->behaviours + comparison->count; behaviour++) {
        behaviour->title = g_string_new(NULL);
        write_runtimes(behaviour->title, behaviour->runtimes);
    }
    if (error)
        cli_fail(error);
    return !error;
}

static Side side_of(const RuntimeGroup *behaviour) {
    return (Side){behaviour->title->str, behaviour->transcript->text->str,
                  behaviour->transcript->task_names};
}

static Divergence divergence_of(const Comparison *comparison, const RuntimeGroup *behaviour) {
    return (Divergence){comparison->scenario,
                        {side_of(&comparison->behaviours[behaviour->nearest]), side_of(behaviour)},
                        behaviour->shared};
}

static void say_comparison(Terminal terminal, const Comparison *comparison) {
    size_t width = 0;
    for (uint32_t i = 0; i < comparison->count; i++)
        width = MAX(width, comparison->behaviours[i].title->len);
    terminal_quote(terminal, STYLE_BOLD, comparison->scenario->path);
    write_counted(g_string_append(terminal.out, ": "), comparison->count, "behaviour");
    g_string_append_c(terminal.out, '\n');
    for (uint32_t i = 0; i < comparison->count; i++) {
        uint64_t count = 0;
        Observation ending =
            transcript_ending(comparison->behaviours[i].transcript->text->str, &count);
        g_string_append_printf(terminal.out, "  %-*s  ", (int)width,
                               comparison->behaviours[i].title->str);
        write_counted(terminal.out, count, "event");
        write_ending(g_string_append(terminal.out, ", "), &ending);
        g_string_append_c(terminal.out, '\n');
    }
    for (RuntimeId id = 0; id < RUNTIME_COUNT; id++)
        if (comparison->lacking & runtime_bit(id)) {
            terminal_say(terminal, STYLE_DIM, "  %s lacks ", runtime_name(id));
            terminal_quote(terminal, STYLE_DIM, comparison->scenario->lacks[id].feature);
            g_string_append_c(terminal.out, '\n');
        }
    terminal_assumptions(terminal, comparison->scenario, NULL, comparison->lists_assumptions);
    for (uint32_t i = 1; i < comparison->count; i++) {
        Divergence divergence = divergence_of(comparison, &comparison->behaviours[i]);
        g_string_append_c(terminal.out, '\n');
        terminal_divergence(terminal, &divergence);
    }
}

static void json_runtimes(Json *json, const char *key, RuntimeSet runtimes) {
    json_begin_array(json, key);
    for (RuntimeId id = 0; id < RUNTIME_COUNT; id++)
        if (runtimes & runtime_bit(id))
            json_string(json, NULL, runtime_name(id));
    json_end_array(json);
}

static void json_comparison(Json *json, const Comparison *comparison) {
    json_begin_object(json, NULL);
    json_string(json, "scenario", comparison->scenario->path);
    json_assumptions(json, comparison->scenario);
    json_runtimes(json, "lacking", comparison->lacking);
    json_begin_array(json, "behaviours");
    for (uint32_t i = 0; i < comparison->count; i++) {
        const RuntimeGroup *behaviour = &comparison->behaviours[i];
        uint64_t count = 0;
        Observation ending = transcript_ending(behaviour->transcript->text->str, &count);
        Divergence divergence = divergence_of(comparison, behaviour);
        json_begin_object(json, NULL);
        json_runtimes(json, "runtimes", behaviour->runtimes);
        json_bytes(json, "outcome", ending.detail.bytes, ending.detail.length);
        json_integer(json, "end_ns", ending.time_ns);
        json_integer(json, "events", (int64_t)count);
        if (i)
            json_divergence(json, "difference", &divergence);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
    g_string_append_c(json->out, '\n');
}

static ExitStatus run(const Invocation *invocation) {
    Scenario *scenario = cli_load(invocation, invocation->operands[0]);
    if (!scenario)
        return STATUS_BAD_INPUT;
    Comparison comparison = {.scenario = scenario,
                             .lists_assumptions = invocation->verbose,
                             .lacking = (invocation->runtimes ? invocation->runtimes : ON_ALL) &
                                        ~scenario->supported};
    RuntimeSet runtimes = cli_runtimes(invocation, scenario, scenario->supported);
    ExitStatus status = STATUS_BAD_INPUT;
    if (scenario->replay) {
        cli_fail_with("a witness holds for one runtime alone; diff the scenario that it came from");
    } else if (runtimes && run_all(&comparison, invocation, runtimes)) {
        g_autoptr(GString) out = g_string_new(NULL);
        if (invocation->json)
            json_comparison(&(Json){.out = out, .line_depth = JSON_LINE_DEPTH}, &comparison);
        else
            say_comparison((Terminal){out, terminal_has_colour()}, &comparison);
        cli_print(out);
        status = exit_code_option && comparison.count > 1 ? STATUS_FAILED : STATUS_HOLDS;
    }
    for (uint32_t i = 0; i < comparison.count; i++) {
        g_string_free(comparison.behaviours[i].title, true);
        transcript_free(comparison.behaviours[i].transcript);
    }
    cancelsim_scenario_free(scenario);
    return status;
}

const Command command_diff = {
    .name = "diff",
    .operands = "FILE",
    .summary = "group the runtimes by behaviour, and show where they first part",
    .description =
        "It runs the scenario on every runtime that has its features. Two behave alike if\n"
        "they give the same outcome, log lines, cancel deliveries, catches, finally\n"
        "entries and TimeoutErrors, in the same order and at the same times.\n"
        "\n"
        "Examples:\n"
        "  cancelsim diff app.py\n"
        "  cancelsim diff camera.json --runtime cpython --exit-code\n",
    .min_operands = 1,
    .max_operands = 1,
    .shared_options = OPTION_VERBOSE | OPTION_RUNTIME | OPTION_FORMAT | OPTION_UNTIL |
                      OPTION_ENTRY | OPTION_LIMITS,
    .options =
        (const GOptionEntry[]){
            {"exit-code", 0, 0, G_OPTION_ARG_NONE, &exit_code_option,
             "Exit 1 if the runtimes differ", NULL},
            {0},
        },
    .run = run,
};
