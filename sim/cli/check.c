// cancelsim check: every scenario on all its runtimes.
#include "cli/check.h"

static char *golden_option;
static gboolean update_option;

static bool can_write_junit(const Invocation *invocation, const GPtrArray *jobs) {
    for (uint32_t i = 0; i < jobs->len; i++)
        if (!cli_spares_input(invocation->junit, ((const CheckedFile *)jobs->pdata[i])->path))
            return false;
    return true;
}

static ExitStatus run(const Invocation *invocation) {
    if (update_option && !golden_option)
        return cli_fail_with("--update needs --golden DIR");
    if (golden_option && !*golden_option)
        return cli_fail_with("--golden needs a folder");
    g_autoptr(GPtrArray) jobs = check_find_files(invocation);
    if (!jobs || (invocation->junit && !can_write_junit(invocation, jobs)))
        return STATUS_BAD_INPUT;
    g_autoptr(ConfigReader) reader = config_reader_new();
    for (uint32_t i = 0; i < jobs->len; i++) {
        CheckedFile *job = jobs->pdata[i];
        job->invocation = *invocation;
        job->invocation.entry = job->test ? job->test : invocation->entry;
        cli_read_project(&job->invocation, reader, job->path, &job->error);
    }
    if (golden_option)
        check_name_goldens(jobs, golden_option);
    g_autoptr(GString) out = g_string_new(NULL);
    CheckCommand check = {.invocation = invocation,
                          .jobs = jobs,
                          .updates_goldens = update_option,
                          .keeps_results =
                              invocation->database || invocation->json || invocation->verbose,
                          .colour = !invocation->json && terminal_has_colour()};
    CheckReport report = {.check = &check, .out = out, .output.invocation = invocation};
    return check_all(&check, &report);
}

const Command command_check = {
    .name = "check",
    .operands = "FILE_OR_FOLDER...",
    .summary = "run scenarios on all their runtimes, and print only what is wrong",
    .description =
        "Python, and a scenario that has an explore block, is also explored. In a folder\n"
        "it takes each JSON scenario, async test, and .py file that starts a loop or has a\n"
        "\"# cancelsim:\" comment; there --runtime skips those meant for other runtimes.\n"
        "Under GitHub Actions the default format is github, which adds annotations.\n"
        "\n"
        "Examples:\n"
        "  cancelsim check scenarios\n"
        "  cancelsim check scenarios --no-db --deny all --junit results.xml\n"
        "  cancelsim check scenarios --golden traces/golden --update\n",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .shared_options = OPTION_RUNTIME | OPTION_DB | OPTION_NO_DB | OPTION_UNTIL | OPTION_TRACE |
                      OPTION_ENTRY | OPTION_DENY | OPTION_ALLOW | OPTION_VERBOSE | OPTION_LIMITS |
                      OPTION_JOBS | OPTION_FORMAT | OPTION_CI | OPTION_BUDGETS,
    .options =
        (const GOptionEntry[]){
            {"golden", 0, 0, G_OPTION_ARG_FILENAME, &golden_option,
             "Compare with the golden traces in this folder", "DIR"},
            {"update", 0, 0, G_OPTION_ARG_NONE, &update_option,
             "Rewrite the golden traces to match", NULL},
            {0},
        },
    .run = run,
};
