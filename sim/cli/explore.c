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
    char *seconds;
    char *memory;
    char *states;
    char *runs;
} typed;

static bool read_amount(const char *option, const char *text, bool in_bytes, uint64_t *amount) {
    return !text || cli_parse_amount(option, text, in_bytes, INT64_MAX, amount);
}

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

static bool read_seconds(SearchOptions *options) {
    char *end = NULL;
    if (typed.seconds)
        options->max_seconds = g_ascii_strtod(typed.seconds, &end);
    if (!typed.seconds || (options->max_seconds > 0 && (!*end || strcmp(end, "s") == 0)))
        return true;
    cli_fail_with("--search-time takes a number of seconds above 0, not \"%s\"", typed.seconds);
    return false;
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
    return read_shard(options) && read_seed(options) && read_seconds(options) &&
           read_amount("random", typed.random, false, &options->random_runs) &&
           read_amount("search-memory", typed.memory, true, &options->max_bytes) &&
           read_amount("max-states", typed.states, false, &options->max_states) &&
           read_amount("max-runs", typed.runs, false, &options->max_runs);
}

// What came of the searches, and what was kept of it.
typedef struct ExploreReport {
    const Summary *summary;
    const char *database; // NULL unless they were stored
    const char *witness;  // NULL unless one was written
    const CancelsimError *refusal;
} ExploreReport;

static void say_files(Terminal terminal, const ExploreReport *report) {
    const Summary *summary = report->summary;
    const Execution *first = summary_first_failure(summary, summary_runtimes(summary));
    if (first && (report->database || report->witness))
        g_string_append_c(terminal.out, '\n');
    if (report->database) {
        terminal_say(terminal, STYLE_DIM, "stored in ");
        terminal_quote(terminal, STYLE_DIM, report->database);
        if (first && first->run_id)
            terminal_say(terminal, STYLE_DIM, ", the counterexample as run %" PRId64,
                         first->run_id);
        g_string_append_c(terminal.out, '\n');
    }
    if (report->witness) {
        terminal_say(terminal, STYLE_DIM, "witness written to ");
        terminal_quote(terminal, STYLE_DIM, report->witness);
        g_string_append_c(terminal.out, '\n');
    }
}

static void print_report(const CiOutput *output, const ExploreReport *report) {
    const Summary *summary = report->summary;
    RuntimeSet runtimes = summary_runtimes(summary);
    SearchVerdict verdict = summary_verdict(summary, runtimes);
    g_autoptr(GString) out = g_string_new(NULL);
    if (output->invocation->json) {
        Json json = {.out = out, .line_depth = JSON_LINE_DEPTH};
        json_begin_object(&json, NULL);
        json_searches(&json, summary);
        json_string(&json, "verdict", report->refusal ? NULL : verdict_name(verdict));
        json_end_object(&json);
        g_string_append_c(out, '\n');
    } else if (!report->refusal || verdict == VERDICT_FAILS) {
        Terminal terminal = {out, terminal_has_colour()};
        terminal_search_verdict(terminal, summary, runtimes);
        terminal_counterexamples(terminal, summary, runtimes);
        say_files(terminal, report);
    }
    ci_print(output, out);
}

// Annotations and JUnit XML. `summary` and `error` may each be NULL.
static bool report_to_ci(CiOutput *output, const Summary *summary, const CancelsimError *error) {
    const Invocation *invocation = output->invocation;
    if (error)
        ci_print_error(output, error->message);
    if (!invocation->junit && invocation->format != FORMAT_GITHUB)
        return true;
    Remarks remarks = remarks_new(invocation->operands[0]);
    if (summary)
        remarks_add_searches(&remarks, summary, false);
    if (error)
        remarks_add_error(&remarks, error);
    for (uint32_t i = 0; i < remarks.remarks->len; i++)
        ci_annotate(output, &g_array_index(remarks.remarks, Remark, i));
    ci_add_suite(output, &remarks);
    remarks_clear(&remarks);
    ci_print_annotations(output);
    return ci_write_junit(output);
}

// What was found is told even if it cannot be kept.
static ExitStatus search_and_report(const Invocation *invocation, Summary *summary,
                                    RuntimeSet runtimes, Store *store) {
    summary->options.interrupted = cli_catch_interrupt();
    CancelsimError *refusal = NULL;
    cli_search(summary, runtimes, &refusal);
    cli_end_progress();
    ExploreReport report = {.summary = summary, .refusal = refusal};
    CancelsimError *not_stored = NULL;
    if (store && summary_store(summary, store, &not_stored))
        report.database = invocation->database;
    const Execution *first = summary_first_failure(summary, summary_runtimes(summary));
    bool wants_witness = typed.witness && first;
    if (wants_witness && cli_write_file(typed.witness, first->witness))
        report.witness = typed.witness;
    CiOutput output = {.invocation = invocation};
    print_report(&output, &report);
    bool is_good = report_to_ci(&output, summary, refusal) && !refusal && !not_stored &&
                   (report.witness || !wants_witness);
    if (not_stored)
        cli_fail(not_stored);
    cancelsim_error_free(refusal);
    return is_good ? cli_verdict_status(summary_verdict(summary, runtimes)) : STATUS_BAD_INPUT;
}

static ExitStatus explore_scenario(const Invocation *invocation, Summary *summary) {
    const Scenario *scenario = summary->scenario;
    RuntimeSet runtimes =
        cli_runtimes(invocation, scenario,
                     scenario->is_python ? cli_usual_runtimes(invocation, scenario)
                                         : runtime_bit(scenario_default_runtime(scenario)));
    summary->simulator = runtimes ? cli_simulator(invocation) : NULL;
    if (!summary->simulator)
        return STATUS_BAD_INPUT;
    CancelsimError *error = NULL;
    Store *store =
        invocation->database ? cancelsim_database_open(invocation->database, &error) : NULL;
    ExitStatus status =
        error ? cli_fail(error) : search_and_report(invocation, summary, runtimes, store);
    cancelsim_database_close(store);
    cancelsim_simulator_free(summary->simulator);
    cli_summary_clear(summary);
    return status;
}

static ExitStatus run(const Invocation *given) {
    Invocation invocation = *given;
    const char *path = invocation.operands[0];
    g_autoptr(ConfigReader) reader = config_reader_new();
    CancelsimError *error = NULL;
    if (!cli_read_project(&invocation, reader, path, &error))
        return cli_fail(error);
    Summary summary = cli_summary_new(&invocation);
    if (!read_options(&summary.options) || !cli_check_witness_path(&invocation, typed.witness))
        return STATUS_BAD_INPUT;
    Scenario *scenario = cli_load_quietly(&invocation, path, &error);
    summary.scenario = scenario;
    ExitStatus status = scenario ? explore_scenario(&invocation, &summary) : STATUS_BAD_INPUT;
    if (error)
        report_to_ci(&(CiOutput){.invocation = &invocation}, NULL, error);
    cancelsim_error_free(error);
    cancelsim_scenario_free(scenario);
    return status;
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
    {"search-time", 0, 0, G_OPTION_ARG_FILENAME, &typed.seconds,
     "Give up after this long (default " G_STRINGIFY(DEFAULT_SEARCH_SECONDS) ")", "SECONDS"},
    {"search-memory", 0, 0, G_OPTION_ARG_FILENAME, &typed.memory,
     "Give up once the states fill this much (default " G_STRINGIFY(DEFAULT_SEARCH_GIB) "G)",
     "SIZE"},
    {"max-states", 0, 0, G_OPTION_ARG_FILENAME, &typed.states, "Give up after N states", "N"},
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
                      OPTION_VERBOSE | OPTION_LIMITS | OPTION_JOBS,
    .options = options,
    .run = run,
};
