#include "report/why.h"
#include "cli/command.h"

static gint64 wanted_run;
static int limit = 10;

static const GOptionEntry options[] = {
    {"run", 0, 0, G_OPTION_ARG_INT64, &wanted_run, "The stored run (default: the latest)", "ID"},
    {"limit", 0, 0, G_OPTION_ARG_INT, &limit, "Give at most this many answers (default: 10)", "N"},
    G_OPTION_ENTRY_NULL,
};

static ExitStatus answer(const Invocation *invocation, Trace *trace, const char *subject) {
    WhyAnswers answers = why_ask(trace, subject, (uint32_t)limit);
    GError *error = NULL;
    g_autoptr(GString) out = g_string_new(NULL);
    if (invocation->json)
        why_write_json(trace, &answers, &(Json){.out = out, .line_depth = 4});
    else
        why_write_text(trace, &answers, (Terminal){out, terminal_has_colour()});
    why_clear(&answers);
    if (!store_settle(trace->store, &error))
        return cli_fail_glib(error);
    cli_print(out);
    return STATUS_HOLDS;
}

static bool names_scenario(const char *operand) {
    return g_str_has_suffix(operand, ".json") || g_str_has_suffix(operand, ".py");
}

static ExitStatus run(const Invocation *invocation) {
    if (limit < 1)
        return cli_fail_with("--limit must be 1 or more");
    char **operand = invocation->operands;
    uint32_t left = invocation->operand_count;
    if (left > 0 && g_str_has_suffix(*operand, ".db") && g_file_test(*operand, G_FILE_TEST_EXISTS))
        return cli_fail_with("a database goes after --db");
    RunChoice choice = {.run_id = wanted_run, .runtimes = invocation->runtimes};
    if (left == 2 || (left == 1 && names_scenario(*operand))) {
        choice.scenario = *operand++;
        left--;
    }
    GError *error = NULL;
    Store *store = store_open(invocation->database, STORE_READ, &error);
    int64_t run_id = store ? store_find_run(store, &choice, &error) : 0;
    if (!run_id) {
        store_close(store);
        return cli_fail_glib(error);
    }
    Trace trace = trace_open(store, run_id);
    ExitStatus status = answer(invocation, &trace, left ? *operand : NULL);
    trace_close(&trace);
    store_close(store);
    return status;
}

const Command command_why = {
    .name = "why",
    .operands = "[FILE] [SUBJECT]",
    .summary = "trace a cancel or a TimeoutError back to its line",
    .description =
        "Follows causes back through a stored run: the latest, or the latest of FILE.\n"
        "SUBJECT is a task, a coroutine, an exception, a hazard or an event's seq.\n"
        "Without one it explains a counterexample's hazard, and each cancel and timeout.\n"
        "\n"
        "Examples:\n"
        "  cancelsim why worker\n"
        "  cancelsim why app.py TimeoutError --runtime micropython\n"
        "  cancelsim why swallowed-cancel --run 3",
    .max_operands = 2,
    .shared_options = OPTION_RUNTIME | OPTION_DB | OPTION_FORMAT,
    .options = options,
    .run = run,
};
