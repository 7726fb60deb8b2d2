// cancelsim explore: every run of a scenario, or the simplest one that fails.
#include "cli/searching.h"
#include "report/summary.h"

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

typedef struct Session {
    const Invocation *invocation;
    SearchOptions options;
    Summary summary;
    Store *store;
    Terminal terminal;
    Json json;
    bool has_witness;
} Session;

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

static void say_files(const Session *session, bool wrote_witness) {
    Terminal terminal = session->terminal;
    const SearchResult *result = session->summary.result;
    if (session->store) {
        int64_t run_id =
            result->failures->len ? g_array_index(result->failures, Execution, 0).run_id : 0;
        terminal_say(terminal, STYLE_DIM, "stored in ");
        terminal_quote(terminal, STYLE_DIM, session->invocation->database);
        if (run_id)
            terminal_say(terminal, STYLE_DIM, ", the counterexample as run %" PRId64, run_id);
        g_string_append_c(terminal.out, '\n');
    }
    if (wrote_witness) {
        terminal_say(terminal, STYLE_DIM, "witness written to ");
        terminal_quote(terminal, STYLE_DIM, typed.witness);
        g_string_append_c(terminal.out, '\n');
    }
}

static void report(Session *session, bool wrote_witness) {
    const Summary *summary = &session->summary;
    if (session->invocation->json) {
        json_begin_object(&session->json, NULL);
        json_search_fields(&session->json, summary);
        json_end_object(&session->json);
        return;
    }
    terminal_counterexamples(session->terminal, summary);
    g_string_append_c(session->terminal.out, '\n');
    terminal_search_verdict(session->terminal, summary);
    say_files(session, wrote_witness);
}

// What was found is told even if it cannot be kept.
static bool keep_and_report(Session *session) {
    const GArray *failures = session->summary.result->failures;
    CancelsimError *error = NULL;
    if (session->store && !summary_store(&session->summary, session->store, &error))
        g_clear_pointer(&session->store, store_close);
    bool has_first = typed.witness && !session->has_witness && failures->len > 0;
    bool wrote =
        has_first && cli_write_file(typed.witness, g_array_index(failures, Execution, 0).witness);
    session->has_witness |= wrote;
    report(session, wrote);
    cli_print(session->terminal.out);
    bool is_kept = !error && wrote == has_first;
    if (error)
        cli_fail(error);
    return is_kept;
}

static void say_heading(const Session *session, bool is_first) {
    Terminal terminal = session->terminal;
    g_string_append(terminal.out, is_first ? "" : "\n");
    terminal_quote(terminal, STYLE_BOLD, session->summary.scenario->path);
    g_string_append(terminal.out, " on ");
    terminal_say(terminal, STYLE_BOLD, "%s\n", runtime_name(session->options.runtime));
    if (is_first)
        terminal_assumptions(terminal, session->summary.scenario);
    cli_print(terminal.out);
}

static bool explore_one(Session *session, SearchVerdict *worst) {
    SearchResult *result = search_run(session->summary.scenario, &session->options);
    cli_end_progress();
    session->summary.result = result;
    bool is_good = !result->refusal && keep_and_report(session);
    if (result->refusal)
        cli_fail(error_about(result->refusal));
    *worst = MAX(*worst, result->verdict);
    search_result_free(result);
    return is_good;
}

static ExitStatus explore_all(Session *session, RuntimeSet runtimes) {
    Json *json = session->invocation->json ? &session->json : NULL;
    if (json) {
        json_begin_object(json, NULL);
        json_begin_array(json, "searches");
    }
    session->options.interrupted = cli_catch_interrupt();
    SearchVerdict worst = VERDICT_HOLDS;
    bool is_good = true;
    for (RuntimeId id = 0; is_good && id < RUNTIME_COUNT; id++) {
        if (!(runtimes & runtime_bit(id)))
            continue;
        session->options.runtime = id;
        if (!json)
            say_heading(session, !(runtimes & (runtime_bit(id) - 1)));
        is_good = explore_one(session, &worst);
    }
    if (json) {
        json_end_array(json);
        json_string(json, "verdict", is_good ? verdict_name(worst) : NULL);
        json_end_object(json);
        cli_print(g_string_append_c(json->out, '\n'));
    }
    return is_good ? cli_verdict_status(worst) : STATUS_BAD_INPUT;
}

static ExitStatus explore_scenario(Session *session, const Scenario *scenario) {
    const Invocation *invocation = session->invocation;
    RuntimeSet runtimes =
        cli_runtimes(invocation, scenario, runtime_bit(scenario_default_runtime(scenario)));
    CancelsimSimulator *simulator = runtimes ? cli_simulator(invocation) : NULL;
    if (!simulator)
        return STATUS_BAD_INPUT;
    session->summary = (Summary){scenario, &session->options, NULL, simulator, invocation->options};
    CancelsimError *error = NULL;
    if (invocation->database)
        session->store = cancelsim_database_open(invocation->database, &error);
    ExitStatus status = error ? cli_fail(error) : explore_all(session, runtimes);
    cancelsim_database_close(session->store);
    cancelsim_simulator_free(simulator);
    return status;
}

static ExitStatus run(const Invocation *invocation) {
    g_autoptr(GString) out = g_string_new(NULL);
    Session session = {.invocation = invocation,
                       .options = cli_search_options(invocation, 0),
                       .terminal = {out, terminal_has_colour()},
                       .json = {.out = out, .line_depth = JSON_LINE_DEPTH}};
    if (!read_options(&session.options) || !cli_check_witness_path(invocation, typed.witness))
        return STATUS_BAD_INPUT;
    Scenario *scenario = cli_load(invocation, invocation->operands[0]);
    ExitStatus status = scenario ? explore_scenario(&session, scenario) : STATUS_BAD_INPUT;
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
        "one outside cancel of the main task. It exits 0 if every run holds, 1 with a\n"
        "counterexample, and 3 if a budget or Ctrl-C ends the search first.\n"
        "\n"
        "Examples:\n"
        "  cancelsim explore app.py\n"
        "  cancelsim explore pool.json --runtime all --witness bug.json\n"
        "  cancelsim explore service.json --random 100000 --seed 7\n",
    .min_operands = 1,
    .max_operands = 1,
    .shared_options = OPTION_RUNTIME | OPTION_DB | OPTION_NO_DB | OPTION_FORMAT | OPTION_UNTIL |
                      OPTION_TRACE | OPTION_ENTRY | OPTION_DENY | OPTION_LIMITS | OPTION_JOBS,
    .options = options,
    .run = run,
};
