// cancelsim merge: one database and one verdict from the shards of a search.
#include "cli/searching.h"
#include "cli/shards.h"

static char *witness_option;

static bool read_shards(const Invocation *invocation, Shards *shards) {
    for (uint32_t i = 0; i < invocation->operand_count; i++) {
        GError *error = NULL;
        Store *store = store_open(invocation->operands[i], STORE_READ, &error);
        int count = store ? shards_add(shards, store, &error) : -1;
        if (count < 0)
            cli_fail_glib(error);
        else if (count == 0)
            cli_fail_with("%s holds no search; cancelsim explore --shard K/N stores one",
                          invocation->operands[i]);
        if (count <= 0)
            return false;
    }
    return true;
}

static bool store_merged(const char *path, GArray *wholes) {
    GError *error = NULL;
    Store *store = store_open(path, STORE_WRITE, &error);
    for (uint32_t i = 0; !error && i < wholes->len; i++)
        merged_store(&g_array_index(wholes, Merged, i), store, &error);
    cancelsim_database_close(store);
    if (!error)
        return true;
    cli_fail_glib(error);
    return false;
}

static void say_merged(Terminal terminal, const Merged *merged, const char *database) {
    terminal_quote(terminal, STYLE_BOLD, merged->search.scenario);
    g_string_append(terminal.out, " on ");
    terminal_quote(terminal, STYLE_BOLD, merged->search.runtime);
    g_string_append_c(terminal.out, '\n');
    for (uint32_t i = 0; i < merged->failure_count; i++) {
        const FoundRun *run = &g_array_index(merged->runs, FoundRun, i);
        terminal_say(terminal, STYLE_BAD, i == 0 ? "counterexample: " : "another failure: ");
        terminal_quote(terminal, STYLE_BOLD, run->failure);
        terminal_say(terminal, STYLE_DIM, database ? " (run %" PRId64 ")\n" : "\n", run->run_id);
    }
    terminal_verdict_label(terminal, merged->verdict);
    if (merged->verdict == VERDICT_FAILS)
        write_counted(terminal.out, merged->failure_count, "counterexample");
    else
        g_string_append(terminal.out,
                        merged->unfinished->len ? "no failure so far" : "no run fails");
    g_string_append(terminal.out, " in ");
    write_counted(terminal.out, merged->search.shard_count, "shard");
    if (merged->unfinished->len)
        g_string_append_printf(terminal.out, "; the search is unfinished: %s",
                               merged->unfinished->str);
    g_string_append(terminal.out, "\n  bounds: ");
    terminal_quote(terminal, STYLE_PLAIN, merged->search.bounds);
    g_string_append(terminal.out, "\n  covered: ");
    write_coverage(terminal.out, &merged->coverage);
    g_string_append_c(terminal.out, '\n');
}

static void say_all(GString *out, const GArray *wholes, const char *database) {
    Terminal terminal = {out, terminal_has_colour()};
    for (uint32_t i = 0; i < wholes->len; i++) {
        g_string_append(out, i ? "\n" : "");
        say_merged(terminal, &g_array_index(wholes, Merged, i), database);
    }
    if (database) {
        terminal_say(terminal, STYLE_DIM, "stored in ");
        terminal_quote(terminal, STYLE_DIM, database);
        g_string_append_c(out, '\n');
    }
}

static void json_merged(Json *json, const Merged *merged, bool is_stored) {
    json_begin_object(json, NULL);
    json_string(json, "scenario", merged->search.scenario);
    json_string(json, "runtime", merged->search.runtime);
    json_string(json, "verdict", verdict_name(merged->verdict));
    json_integer(json, "shard_count", merged->search.shard_count);
    json_coverage(json, "coverage", &merged->coverage,
                  merged->unfinished->len ? merged->unfinished->str : NULL);
    json_begin_array(json, "counterexamples");
    for (uint32_t i = 0; i < merged->failure_count; i++) {
        const FoundRun *run = &g_array_index(merged->runs, FoundRun, i);
        json_begin_object(json, NULL);
        json_string(json, "failure", run->failure);
        json_integer(json, "run_id", is_stored ? run->run_id : 0);
        json_string(json, "witness", run->witness);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void json_all(GString *out, const GArray *wholes, SearchVerdict verdict, bool is_stored) {
    Json json = {.out = out, .line_depth = JSON_LINE_DEPTH};
    json_begin_object(&json, NULL);
    json_begin_array(&json, "searches");
    for (uint32_t i = 0; i < wholes->len; i++)
        json_merged(&json, &g_array_index(wholes, Merged, i), is_stored);
    json_end_array(&json);
    json_string(&json, "verdict", verdict_name(verdict));
    json_end_object(&json);
    g_string_append_c(out, '\n');
}

static ExitStatus conclude(const Invocation *invocation, GArray *wholes) {
    SearchVerdict worst = VERDICT_HOLDS;
    const char *witness = NULL;
    for (uint32_t i = 0; i < wholes->len; i++) {
        const Merged *merged = &g_array_index(wholes, Merged, i);
        worst = MAX(worst, merged->verdict);
        if (!witness && merged->failure_count > 0)
            witness = g_array_index(merged->runs, FoundRun, 0).witness;
    }
    if ((invocation->database && !store_merged(invocation->database, wholes)) ||
        (witness && witness_option && !cli_write_file(witness_option, witness)))
        return STATUS_BAD_INPUT;
    g_autoptr(GString) out = g_string_new(NULL);
    if (invocation->json)
        json_all(out, wholes, worst, invocation->database);
    else
        say_all(out, wholes, invocation->database);
    cli_print(out);
    return cli_verdict_status(worst);
}

static ExitStatus run(const Invocation *invocation) {
    Shards *shards = shards_new();
    ExitStatus status = STATUS_BAD_INPUT;
    if (cli_check_witness_path(invocation, witness_option) && read_shards(invocation, shards)) {
        g_autoptr(GArray) wholes = shards_merge(shards);
        status = conclude(invocation, wholes);
    }
    shards_free(shards);
    return status;
}

const Command command_merge = {
    .name = "merge",
    .operands = "DATABASE...",
    .summary = "put the shards of a search together into one database and one verdict",
    .description =
        "It exits 0 only if every shard is there and holds, 1 if any has a\n"
        "counterexample, and 3 if one is missing or unfinished.\n"
        "\n"
        "Example:\n"
        "  parallel cancelsim explore app.json --shard {}/4 --db shard{}.db ::: 1 2 3 4\n"
        "  cancelsim merge shard*.db --db whole.db --witness bug.json\n",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .shared_options = OPTION_DB | OPTION_NO_DB | OPTION_FORMAT,
    .options =
        (const GOptionEntry[]){
            {"witness", 0, 0, G_OPTION_ARG_FILENAME, &witness_option,
             "Write the simplest counterexample as a scenario", "PATH"},
            {0},
        },
    .run = run,
};
