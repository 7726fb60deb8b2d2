// cancelsim run: a timeline, the findings and a verdict for each scenario.
#include "cli/command.h"
#include "report/json.h"
#include "report/terminal.h"

#define DEFAULT_EVENTS_SHOWN 100000

enum {
    PRINT_AT_BYTES = 1 << 16,
    // Without --show, so that a runaway with long log lines ends soon too.
    DEFAULT_DETAIL_BYTES_SHOWN = 1 << 25,
};

static char *show_option;

typedef struct Session {
    const Invocation *invocation;
    CancelsimSimulator *simulator;
    CancelsimDatabase *database;
    uint64_t most_shown;
    Terminal terminal;
    Json json;
    uint32_t run_count;
    uint32_t failed_count;

    // Of the run under way.
    const Scenario *scenario;
    Timeline *timeline;
    bool *assumptions_met;
    uint64_t shown;
    uint64_t detail_bytes;
    bool was_cut;
} Session;

static bool show_event(const CancelsimEvent *event, void *context) {
    Session *session = context;
    if (event->internal && !session->invocation->options.trace_all)
        return true;
    session->detail_bytes += event->detail_length;
    session->was_cut = session->shown++ == session->most_shown ||
                       (!show_option && session->detail_bytes > DEFAULT_DETAIL_BYTES_SHOWN);
    if (session->was_cut)
        return false;
    if (session->timeline) {
        timeline_add(event, session->timeline);
        note_assumptions_met(session->scenario, event, session->assumptions_met);
    } else {
        json_event(&session->json, NULL, event);
    }
    if (session->terminal.out->len >= PRINT_AT_BYTES)
        cli_print(session->terminal.out);
    return true;
}

static void say_heading(const Session *session, const Scenario *scenario, RuntimeId runtime,
                        bool is_first) {
    Terminal terminal = session->terminal;
    g_string_append(terminal.out, session->run_count ? "\n" : "");
    terminal_quote(terminal, STYLE_BOLD, scenario->path);
    g_string_append(terminal.out, " on ");
    terminal_say(terminal, STYLE_BOLD, "%s", runtime_name(runtime));
    g_string_append(terminal.out, scenario->replay ? ", replaying a witness\n" : "\n");
    if (is_first && scenario->description)
        terminal_paragraph(terminal, scenario->description);
    if (is_first)
        terminal_assumptions(terminal, scenario);
    g_string_append_c(terminal.out, '\n');
}

static void say_storage(const Session *session, const CancelsimResult *result) {
    Terminal terminal = session->terminal;
    if (!session->database)
        return;
    if (result->run_id) {
        terminal_say(terminal, STYLE_DIM, "stored as run %" PRId64 " in ", result->run_id);
        terminal_quote(terminal, STYLE_DIM, session->invocation->database);
    } else {
        terminal_say(terminal, STYLE_DIM,
                     "not stored: the run was stopped at a limit, and is too long");
    }
    g_string_append_c(terminal.out, '\n');
}

static CancelsimResult *run_as_text(Session *session, const Scenario *scenario,
                                    const CancelsimOptions *options, CancelsimError **error) {
    Terminal terminal = session->terminal;
    g_autofree bool *met = session->assumptions_met = g_new0(bool, scenario->assumption_count);
    session->scenario = scenario;
    session->timeline = timeline_new(terminal, "", options->trace_all);
    timeline_set_home(session->timeline, scenario->path);
    CancelsimResult *result = cancelsim_run(session->simulator, scenario, options, error);
    timeline_end(session->timeline);
    if (!result)
        return NULL;
    if (session->was_cut)
        terminal_say(terminal, STYLE_DIM, "... and more; --show all prints every event\n");
    terminal_assumptions_met(terminal, scenario, met);
    terminal_findings(terminal, result);
    g_string_append_c(terminal.out, '\n');
    terminal_verdict(terminal, result);
    say_storage(session, result);
    return result;
}

static CancelsimResult *run_as_json(Session *session, const Scenario *scenario,
                                    const CancelsimOptions *options, CancelsimError **error) {
    Json *json = &session->json;
    json_begin_object(json, NULL);
    json_begin_array(json, "events");
    CancelsimResult *result = cancelsim_run(session->simulator, scenario, options, error);
    json_end_array(json);
    if (result) {
        json_boolean(json, "events_were_cut", session->was_cut);
        json_result_fields(json, result);
        json_assumptions(json, scenario);
    } else {
        json_error(json, "error", *error);
    }
    json_end_object(json);
    return result;
}

static bool run_scenario(Session *session, const Scenario *scenario, RuntimeSet runtimes) {
    const Invocation *invocation = session->invocation;
    CancelsimOptions options = invocation->options;
    options.database = session->database;
    options.on_event = show_event;
    options.context = session;
    for (RuntimeId id = 0; id < RUNTIME_COUNT; id++) {
        if (!(runtimes & runtime_bit(id)))
            continue;
        options.runtime = runtime_name(id);
        session->shown = session->detail_bytes = 0;
        session->was_cut = false;
        if (!invocation->json)
            say_heading(session, scenario, id, !(runtimes & (runtime_bit(id) - 1)));
        CancelsimError *error = NULL;
        CancelsimResult *result =
            (invocation->json ? run_as_json : run_as_text)(session, scenario, &options, &error);
        cli_print(session->terminal.out);
        if (!result) {
            cli_fail(error);
            return false;
        }
        session->run_count++;
        session->failed_count += result->failure_count > 0;
        cancelsim_result_free(result);
    }
    return true;
}

static ExitStatus run_all(Session *session, const GPtrArray *scenarios,
                          const RuntimeSet *runtimes) {
    Json *json = session->invocation->json ? &session->json : NULL;
    GString *out = session->terminal.out;
    if (json) {
        json_begin_object(json, NULL);
        json_begin_array(json, "runs");
    }
    bool is_whole = true;
    for (uint32_t i = 0; is_whole && i < scenarios->len; i++)
        is_whole = run_scenario(session, scenarios->pdata[i], runtimes[i]);
    if (json) {
        json_end_array(json);
        json_boolean(json, "passed", is_whole && !session->failed_count);
        json_end_object(json);
        g_string_append_c(out, '\n');
    } else if (is_whole && session->run_count > 1) {
        g_string_append_printf(out, "\n%u runs: %u passed, %u failed\n", session->run_count,
                               session->run_count - session->failed_count, session->failed_count);
    }
    cli_print(out);
    return !is_whole ? STATUS_BAD_INPUT : session->failed_count ? STATUS_FAILED : STATUS_HOLDS;
}

// Every file is loaded before any is run, so that bad input stores nothing.
static bool load_all(const Invocation *invocation, GPtrArray *scenarios, RuntimeSet *runtimes) {
    bool is_good = true;
    for (uint32_t i = 0; i < invocation->operand_count; i++) {
        const char *path = invocation->operands[i];
        Scenario *scenario = NULL;
        if (g_file_test(path, G_FILE_TEST_IS_DIR))
            cli_fail_with("%s is a folder; cancelsim check takes those", path);
        else
            scenario = cli_load(invocation, path);
        g_ptr_array_add(scenarios, scenario);
        if (scenario)
            runtimes[i] =
                cli_runtimes(invocation, scenario, runtime_bit(scenario_default_runtime(scenario)));
        is_good &= runtimes[i] != 0;
    }
    return is_good;
}

static void free_scenario(void *scenario) {
    cancelsim_scenario_free(scenario);
}

static ExitStatus run(const Invocation *invocation) {
    Session session = {.invocation = invocation, .most_shown = DEFAULT_EVENTS_SHOWN};
    if (g_strcmp0(show_option, "all") == 0)
        session.most_shown = UINT64_MAX;
    else if (show_option &&
             !cli_parse_amount("show", show_option, false, UINT32_MAX, &session.most_shown))
        return STATUS_BAD_INPUT;
    g_autoptr(GPtrArray) scenarios = g_ptr_array_new_with_free_func(free_scenario);
    g_autofree RuntimeSet *runtimes = g_new0(RuntimeSet, invocation->operand_count);
    if (!load_all(invocation, scenarios, runtimes) ||
        !(session.simulator = cli_simulator(invocation)))
        return STATUS_BAD_INPUT;

    g_autoptr(GString) out = g_string_new(NULL);
    session.terminal = (Terminal){out, terminal_has_colour()};
    session.json = (Json){.out = out, .line_depth = JSON_LINE_DEPTH};
    CancelsimError *error = NULL;
    if (invocation->database)
        session.database = cancelsim_database_open(invocation->database, &error);
    ExitStatus status = error ? cli_fail(error) : run_all(&session, scenarios, runtimes);
    cancelsim_database_close(session.database);
    cancelsim_simulator_free(session.simulator);
    return status;
}

const Command command_run = {
    .name = "run",
    .operands = "FILE...",
    .summary = "print a scenario's timeline, store it and check its expectations",
    .description = "The runtime is --runtime, else the scenario's first, else the newest CPython\n"
                   "that has its features. Hazards are warnings unless an expectation or --deny\n"
                   "forbids them. Colour is used on a terminal, unless NO_COLOR is set.\n"
                   "\n"
                   "Examples:\n"
                   "  cancelsim run app.py\n"
                   "  cancelsim run camera.json --runtime all --no-db\n"
                   "  cancelsim run firmware.py --runtime micropython --until 60 --deny all\n",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .shared_options = OPTION_RUNTIME | OPTION_DB | OPTION_NO_DB | OPTION_FORMAT | OPTION_UNTIL |
                      OPTION_TRACE | OPTION_ENTRY | OPTION_DENY | OPTION_LIMITS,
    .options =
        (const GOptionEntry[]){
            {"show", 0, 0, G_OPTION_ARG_FILENAME, &show_option,
             "Print the first N events, or all (default " G_STRINGIFY(DEFAULT_EVENTS_SHOWN) ")",
             "N"},
            {0},
        },
    .run = run,
};
