// cancelsim explore: every run of a scenario, or the simplest one that fails.
#include "cli/ci_output.h"
#include "cli/searching.h"

enum {
    MAX_SHARDS = 100000,
};

static struct {
    char *witness;
    gboolean all;
    char *random;
    char *seed;
    char *shard;
    char *runs;
} typed;

static bool read_shard(SearchOptions *options) {
    g_auto(GStrv) parts = g_strsplit(typed.shard ? typed.shard : "1/1", "/", 2);
    guint64 shard = 0;
    guint64 count = 0;
    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_unsigned(parts[1], 10, 1, MAX_SHARDS, &count, NULL) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 1, count, &shard, NULL)) {
        cli_fail_with("--shard takes K/N with K from 1 to N, such as 2/8, not \"%s\"", typed.shard);
        return false;
    }
    options->shard = (uint32_t)shard;
    options->shard_count = (uint32_t)count;
    return true;
}

static bool read_seed(SearchOptions *options) {
    guint64 seed = 1;
    if (typed.seed && !typed.random) {
        cli_fail_with("--seed is for --random");
        return false;
    }
    if (typed.seed && !g_ascii_string_to_unsigned(typed.seed, 10, 0, UINT32_MAX, &seed, NULL)) {
        cli_fail_with("--seed takes a whole number from 0 to %u, not \"%s\"", UINT32_MAX,
                      typed.seed);
        return false;
    }
    options->seed = (uint32_t)seed;
    return true;
}

static void show_progress(const Coverage *coverage) {
    if (coverage->sampled)
        cli_show_progress("exploring: %" PRIu64 " random runs", coverage->sampled);
    else
        cli_show_progress("exploring: %" PRIu64 " states, %" PRIu64 " left", coverage->states,
                          coverage->waiting);
}

static bool read_options(SearchOptions *options) {
    options->all = typed.all;
    options->show_progress = show_progress;
    return read_shard(options) && read_seed(options) &&
           cli_read_budget("random", typed.random, false, &options->random_runs) &&
           cli_read_budget("max-runs", typed.runs, false, &options->max_runs);
}

// It searches a file, or each test in it.
typedef struct ExploreCommand {
    Invocation invocation;
    SearchOptions options;
    CiOutput output;
    Json json; // it has the text to print, in any format
    CancelsimSimulator *simulator;
    Store *store; // opened once there is something to store
    uint32_t told;
    bool has_witness;
    SearchVerdict worst;
    bool is_refused;
    bool lost_output;
} ExploreCommand;

static void say_files(Terminal terminal, const char *database, const Execution *first,
                      bool wrote_witness) {
    if (first && (database || wrote_witness))
        g_string_append_c(terminal.out, '\n');
    if (database) {
        terminal_say(terminal, STYLE_DIM, "stored in ");
        terminal_quote(terminal, STYLE_DIM, database);
        if (first && first->run_id)
            terminal_say(terminal, STYLE_DIM, ", the counterexample as run %" PRId64,
                         first->run_id);
        g_string_append_c(terminal.out, '\n');
    }
    if (wrote_witness) {
        terminal_say(terminal, STYLE_DIM, "witness written to ");
        terminal_quote(terminal, STYLE_DIM, typed.witness);
        g_string_append_c(terminal.out, '\n');
    }
}

static bool store_searches(ExploreCommand *command, const Summary *summary) {
    CancelsimError *error = NULL;
    if (!command->store || summary_store(summary, command->store, &error))
        return command->store != NULL;
    cli_fail(error);
    command->lost_output = true;
    return false;
}

static bool write_witness(ExploreCommand *command, const Execution *first) {
    if (!typed.witness || !first || command->has_witness)
        return false;
    command->has_witness = cli_write_file(typed.witness, first->witness);
    command->lost_output |= !command->has_witness;
    return command->has_witness;
}

// What was found is told even if it cannot be kept. After a refusal only a failure is.
static void keep_and_print(ExploreCommand *command, const Summary *summary, bool is_whole) {
    RuntimeSet runtimes = summary_runtimes(summary);
    const Execution *first = summary_first_failure(summary, runtimes);
    bool is_stored = store_searches(command, summary);
    bool wrote_witness = write_witness(command, first);
    Terminal terminal = {command->json.out, terminal_has_colour()};
    if (command->invocation.json) {
        json_searches(&command->json, summary);
    } else if (is_whole || first) {
        g_string_append(terminal.out, command->told++ ? "\n" : "");
        terminal_search_verdict(terminal, summary, runtimes);
        terminal_counterexamples(terminal, summary, runtimes);
        say_files(terminal, is_stored ? command->invocation.database : NULL, first, wrote_witness);
        ci_print(&command->output, terminal.out);
    }
    command->worst = MAX(command->worst, summary_verdict(summary, runtimes));
}

static void report_to_ci(ExploreCommand *command, const Summary *summary,
                         const CancelsimError *error) {
    if (!command->invocation.junit && command->invocation.format != FORMAT_GITHUB)
        return;
    Remarks remarks = remarks_new(command->invocation.operands[0]);
    remarks.test = summary->test;
    remarks_add_searches(&remarks, summary, false);
    if (error)
        remarks_add_error(&remarks, error);
    for (uint32_t i = 0; i < remarks.remarks->len; i++)
        ci_annotate(&command->output, &g_array_index(remarks.remarks, Remark, i));
    ci_add_suite(&command->output, &remarks);
    remarks_clear(&remarks);
}

// Bad input makes no database, so this comes after the loading.
static bool prepare(ExploreCommand *command, CancelsimError **error) {
    const Invocation *invocation = &command->invocation;
    if (!command->simulator)
        command->simulator = cancelsim_simulator_new(&invocation->limits, error);
    if (command->simulator && invocation->database && !command->store)
        command->store = cancelsim_database_open(invocation->database, error);
    return !*error;
}

static void search_scenario(ExploreCommand *command, Summary *summary, CancelsimError **error) {
    const Invocation *invocation = &command->invocation;
    const Scenario *scenario = summary->scenario;
    RuntimeSet runtimes = invocation->runtimes  ? cli_choose_runtimes(invocation, scenario, error)
                          : scenario->is_python ? cli_usual_runtimes(invocation, scenario)
                                                : runtime_bit(scenario_default_runtime(scenario));
    if (!runtimes || !prepare(command, error))
        return;
    summary->simulator = command->simulator;
    summary->options.interrupted = cli_catch_interrupt();
    bool is_whole = cli_search(summary, runtimes, error);
    cli_end_progress();
    keep_and_print(command, summary, is_whole);
}

static void explore_entry(ExploreCommand *command, const char *test) {
    Invocation *invocation = &command->invocation;
    invocation->entry = test ? test : invocation->entry;
    Summary summary = cli_summary_new(invocation);
    summary.options = command->options;
    summary.test = test;
    CancelsimError *error = NULL;
    Scenario *scenario = cli_load_quietly(invocation, invocation->operands[0], &error);
    summary.scenario = scenario;
    if (scenario)
        search_scenario(command, &summary, &error);
    if (error)
        ci_print_error(&command->output, error->message);
    command->is_refused |= error != NULL;
    report_to_ci(command, &summary, error);
    cli_summary_clear(&summary);
    cancelsim_error_free(error);
    cancelsim_scenario_free(scenario);
}

static void explore_entries(ExploreCommand *command) {
    Json *json = command->invocation.json ? &command->json : NULL;
    if (json) {
        json_begin_object(json, NULL);
        json_begin_array(json, "searches");
    }
    g_auto(GStrv) tests = cli_tests_in(&command->invocation, command->invocation.operands[0]);
    if (!tests)
        explore_entry(command, NULL);
    for (char **test = tests; test && *test; test++)
        explore_entry(command, *test);
    if (json) {
        json_end_array(json);
        json_string(json, "verdict", command->is_refused ? NULL : verdict_name(command->worst));
        json_end_object(json);
        cli_print(g_string_append_c(json->out, '\n'));
    }
}

static ExitStatus run(const Invocation *given) {
    g_autoptr(GString) out = g_string_new(NULL);
    ExploreCommand command = {.invocation = *given,
                              .output.invocation = given,
                              .json = {.out = out, .line_depth = JSON_LINE_DEPTH}};
    g_autoptr(ConfigReader) reader = config_reader_new();
    CancelsimError *error = NULL;
    if (!cli_read_project(&command.invocation, reader, given->operands[0], &error))
        return cli_fail(error);
    command.options = cli_summary_new(&command.invocation).options;
    if (!read_options(&command.options) || !cli_check_witness_path(given, typed.witness))
        return STATUS_BAD_INPUT;
    explore_entries(&command);
    cancelsim_database_close(command.store);
    cancelsim_simulator_free(command.simulator);
    ci_print_annotations(&command.output);
    bool is_good = ci_write_junit(&command.output) && !command.is_refused && !command.lost_output;
    return is_good ? cli_verdict_status(command.worst) : STATUS_BAD_INPUT;
}

static const GOptionEntry options[] = {
    {"witness", 0, 0, G_OPTION_ARG_FILENAME, &typed.witness,
     "Write the counterexample as a scenario with its choices fixed", "PATH"},
    {"all", 0, 0, G_OPTION_ARG_NONE, &typed.all,
     "Go on past failures, and store a run for each distinct outcome and log", NULL},
    {"random", 0, 0, G_OPTION_ARG_FILENAME, &typed.random,
     "Try N runs at random, which can fail but never hold", "N"},
    {"seed", 0, 0, G_OPTION_ARG_FILENAME, &typed.seed, "The seed for --random (default 1)", "S"},
    {"shard", 0, 0, G_OPTION_ARG_FILENAME, &typed.shard,
     "Search only part K of N; merge gives the verdict", "K/N"},
    {"max-runs", 0, 0, G_OPTION_ARG_FILENAME, &typed.runs,
     "Give up --all after N distinct runs (default " G_STRINGIFY(DEFAULT_SEARCH_RUNS) ")", "N"},
    {0},
};

const Command command_explore = {
    .name = "explore",
    .operands = "FILE",
    .summary = "try every cancel point and timing: a proof, or the simplest counterexample",
    .description =
        "The scenario's `explore` block says what varies and what must hold; by default\n"
        "one outside cancel of the main task, and no hazard that does harm. Python is\n"
        "searched on the versions that its project declares, or else on every CPython.\n"
        "It exits 0 if every run holds, 1 with a counterexample, and 3 if the search\n"
        "is unfinished or a bound keeps code out of its reach.\n"
        "\n"
        "Examples:\n"
        "  cancelsim explore app.py\n"
        "  cancelsim explore pool.json --runtime all --witness bug.json\n"
        "  cancelsim explore service.json --random 100000 --seed 7\n",
    .min_operands = 1,
    .max_operands = 1,
    .shared_options = OPTION_RUNTIME | OPTION_DB | OPTION_NO_DB | OPTION_FORMAT | OPTION_UNTIL |
                      OPTION_TRACE | OPTION_ENTRY | OPTION_DENY | OPTION_ALLOW | OPTION_CI |
                      OPTION_VERBOSE | OPTION_LIMITS | OPTION_JOBS | OPTION_BUDGETS,
    .options = options,
    .run = run,
};
