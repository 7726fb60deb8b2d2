// cancelsim run: a timeline, the findings and a verdict for each scenario.
#include "cli/command.h"
#include "report/json.h"
#include "report/terminal.h"
#include "search/reach/gaps.h"

#define DEFAULT_EVENTS_SHOWN 100000

enum {
    PRINT_AT_BYTES = 1 << 16,
    // Without --show, so that a runaway with long log lines ends soon too.
    DEFAULT_DETAIL_BYTES_SHOWN = 1 << 25,
};

static char *show_option;

typedef struct RunCommand {
    const Invocation *invocation;
    CancelsimSimulator *simulator;
    CancelsimDatabase *database;
    uint64_t most_shown;
    Terminal terminal;
    Json json;
    uint32_t run_count;
    uint32_t failed_count;
    uint32_t undecided_count;

    // Of the run under way.
    const Scenario *scenario;
    Timeline *timeline;
    bool *assumptions_met;
    uint64_t shown;
    uint64_t detail_bytes;
    bool was_cut;
} RunCommand;

static bool show_event(const CancelsimEvent *event, void *context) {
    RunCommand *command = context;
    if (event->internal && !command->invocation->options.trace_all)
        return true;
    command->detail_bytes += event->detail_length;
    command->was_cut = command->shown++ == command->most_shown ||
                       (!show_option && command->detail_bytes > DEFAULT_DETAIL_BYTES_SHOWN);
    if (command->was_cut)
        return false;
    if (command->timeline) {
        timeline_add(event, command->timeline);
        note_assumptions_met(command->scenario, event, command->assumptions_met);
    } else {
        json_event(&command->json, NULL, event);
    }
    if (command->terminal.out->len >= PRINT_AT_BYTES)
        cli_print(command->terminal.out);
    return true;
}

static void say_heading(const RunCommand *command, const Scenario *scenario, RuntimeId runtime,
                        bool is_first) {
    Terminal terminal = command->terminal;
    g_string_append(terminal.out, command->run_count ? "\n" : "");
    terminal_quote(terminal, STYLE_BOLD, scenario->path);
    g_string_append(terminal.out, " on ");
    terminal_say(terminal, STYLE_BOLD, "%s", runtime_name(runtime));
    g_string_append(terminal.out, scenario->replay ? ", replaying a witness\n" : "\n");
    if (is_first && scenario->description)
        terminal_paragraph(terminal, scenario->description);
    g_string_append_c(terminal.out, '\n');
}

static void say_storage(const RunCommand *command, const CancelsimResult *result) {
    Terminal terminal = command->terminal;
    if (!command->database)
        return;
    if (result->run_id) {
        terminal_say(terminal, STYLE_DIM, "stored as run %" PRId64 " in ", result->run_id);
        terminal_quote(terminal, STYLE_DIM, command->invocation->database);
    } else {
        terminal_say(terminal, STYLE_DIM,
                     "not stored: the run was stopped at a limit, and is too long");
    }
    g_string_append_c(terminal.out, '\n');
}

static CancelsimResult *run_as_text(RunCommand *command, const Scenario *scenario,
                                    const CancelsimOptions *options, Gaps *gaps,
                                    CancelsimError **error) {
    Terminal terminal = command->terminal;
    g_autofree bool *met = command->assumptions_met = g_new0(bool, scenario->assumption_count);
    command->scenario = scenario;
    command->timeline = timeline_new(terminal, "", options->trace_all);
    timeline_set_home(command->timeline, scenario->path);
    CancelsimResult *result = simulator_run(command->simulator, scenario, options,
                                            &(RunExtras){.observer = &gaps->observer}, error);
    timeline_end(command->timeline);
    if (!result)
        return NULL;
    if (command->was_cut)
        terminal_say(terminal, STYLE_DIM, "... and more; --show all prints every event\n");
    g_string_append(terminal.out, scenario->assumption_count || gaps->found->len ? "\n" : "");
    terminal_gaps(terminal, scenario, gaps->found);
    terminal_assumptions(terminal, scenario, met, command->invocation->verbose);
    terminal_findings(terminal, result);
    g_string_append_c(terminal.out, '\n');
    terminal_verdict(terminal, result);
    say_storage(command, result);
    return result;
}

static CancelsimResult *run_as_json(RunCommand *command, const Scenario *scenario,
                                    const CancelsimOptions *options, Gaps *gaps,
                                    CancelsimError **error) {
    Json *json = &command->json;
    json_begin_object(json, NULL);
    json_begin_array(json, "events");
    CancelsimResult *result = simulator_run(command->simulator, scenario, options,
                                            &(RunExtras){.observer = &gaps->observer}, error);
    json_end_array(json);
    if (result) {
        json_boolean(json, "events_were_cut", command->was_cut);
        json_result_fields(json, result);
        json_assumptions(json, scenario);
        json_gaps(json, scenario, gaps->found);
    } else {
        json_error(json, "error", *error);
    }
    json_end_object(json);
    return result;
}

static bool run_scenario(RunCommand *command, const Scenario *scenario, RuntimeSet runtimes) {
    const Invocation *invocation = command->invocation;
    CancelsimOptions options = invocation->options;
    options.database = command->database;
    options.on_event = show_event;
    options.context = command;
    for (RuntimeId id = 0; id < RUNTIME_COUNT; id++) {
        if (!(runtimes & runtime_bit(id)))
            continue;
        options.runtime = runtime_name(id);
        command->shown = command->detail_bytes = 0;
        command->was_cut = false;
        if (!invocation->json)
            say_heading(command, scenario, id, !(runtimes & (runtime_bit(id) - 1)));
        CancelsimError *error = NULL;
        g_auto(Gaps) gaps;
        gaps_init(&gaps);
        CancelsimResult *result = (invocation->json ? run_as_json : run_as_text)(
            command, scenario, &options, &gaps, &error);
        cli_print(command->terminal.out);
        if (!result) {
            cli_fail(error);
            return false;
        }
        command->run_count++;
        command->undecided_count += *result->undecided != '\0';
        command->failed_count += result->failure_count && !*result->undecided;
        cancelsim_result_free(result);
    }
    return true;
}

static ExitStatus run_all(RunCommand *command, const GPtrArray *scenarios,
                          const RuntimeSet *runtimes) {
    Json *json = command->invocation->json ? &command->json : NULL;
    GString *out = command->terminal.out;
    if (json) {
        json_begin_object(json, NULL);
        json_begin_array(json, "runs");
    }
    bool is_whole = true;
    for (uint32_t i = 0; is_whole && i < scenarios->len; i++)
        is_whole = run_scenario(command, scenarios->pdata[i], runtimes[i]);
    uint32_t passed_count = command->run_count - command->failed_count - command->undecided_count;
    if (json) {
        json_end_array(json);
        json_boolean(json, "passed", is_whole && passed_count == command->run_count);
        json_end_object(json);
        g_string_append_c(out, '\n');
    } else if (is_whole && command->run_count > 1) {
        g_string_append_printf(out, "\n%u runs: %u passed, %u failed", command->run_count,
                               passed_count, command->failed_count);
        if (command->undecided_count)
            g_string_append_printf(out, ", %u undecided", command->undecided_count);
        g_string_append_c(out, '\n');
    }
    cli_print(out);
    return !is_whole                  ? STATUS_BAD_INPUT
           : command->failed_count    ? STATUS_FAILED
           : command->undecided_count ? STATUS_UNDECIDED
                                      : STATUS_HOLDS;
}

// Every file is loaded before any is run, so that bad input stores nothing.
static bool load_all(const Invocation *invocation, GPtrArray *scenarios, RuntimeSet *runtimes) {
    g_autoptr(ConfigReader) reader = config_reader_new();
    bool is_good = true;
    for (uint32_t i = 0; i < invocation->operand_count; i++) {
        const char *path = invocation->operands[i];
        Scenario *scenario = NULL;
        if (g_file_test(path, G_FILE_TEST_IS_DIR))
            cli_fail_with("%s is a folder; cancelsim check takes those", path);
        else
            scenario = cli_load(invocation, path);
        g_ptr_array_add(scenarios, scenario);
        Invocation own = *invocation;
        CancelsimError *error = NULL;
        if (scenario && !cli_read_project(&own, reader, path, &error))
            cli_fail(error);
        else if (scenario)
            runtimes[i] =
                cli_runtimes(&own, scenario, runtime_bit(cli_usual_runtime(&own, scenario)));
        is_good &= runtimes[i] != 0;
    }
    return is_good;
}

static void free_scenario(void *scenario) {
    cancelsim_scenario_free(scenario);
}

static ExitStatus run(const Invocation *invocation) {
    RunCommand command = {.invocation = invocation, .most_shown = DEFAULT_EVENTS_SHOWN};
    if (g_strcmp0(show_option, "all") == 0)
        command.most_shown = UINT64_MAX;
    else if (show_option &&
             !cli_parse_amount("show", show_option, false, UINT32_MAX, &command.most_shown))
        return STATUS_BAD_INPUT;
    g_autoptr(GPtrArray) scenarios = g_ptr_array_new_with_free_func(free_scenario);
    g_autofree RuntimeSet *runtimes = g_new0(RuntimeSet, invocation->operand_count);
    if (!load_all(invocation, scenarios, runtimes) ||
        !(command.simulator = cli_simulator(invocation)))
        return STATUS_BAD_INPUT;

    g_autoptr(GString) out = g_string_new(NULL);
    command.terminal = (Terminal){out, terminal_has_colour()};
    command.json = (Json){.out = out, .line_depth = JSON_LINE_DEPTH};
    CancelsimError *error = NULL;
    if (invocation->database)
        command.database = cancelsim_database_open(invocation->database, &error);
    ExitStatus status = error ? cli_fail(error) : run_all(&command, scenarios, runtimes);
    cancelsim_database_close(command.database);
    cancelsim_simulator_free(command.simulator);
    return status;
}

const Command command_run = {
    .name = "run",
    .operands = "FILE...",
    .summary = "print a scenario's timeline, store it and check its expectations",
    .description =
        "The runtime is --runtime, else the scenario's first, else the newest CPython\n"
        "that has its features and that its project allows. Hazards are warnings unless\n"
        "an expectation or --deny forbids them. Colour is used on a terminal, unless\n"
        "NO_COLOR is set.\n"
        "\n"
        "Examples:\n"
        "  cancelsim run app.py\n"
        "  cancelsim run camera.json --runtime all --no-db\n"
        "  cancelsim run firmware.py --runtime micropython --until 60 --deny all\n",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .shared_options = OPTION_RUNTIME | OPTION_DB | OPTION_NO_DB | OPTION_FORMAT | OPTION_UNTIL |
                      OPTION_TRACE | OPTION_ENTRY | OPTION_DENY | OPTION_ALLOW | OPTION_VERBOSE |
                      OPTION_LIMITS,
    .options =
        (const GOptionEntry[]){
            {"show", 0, 0, G_OPTION_ARG_FILENAME, &show_option,
             "Print the first N events, or all (default " G_STRINGIFY(DEFAULT_EVENTS_SHOWN) ")",
             "N"},
            {0},
        },
    .run = run,
};
