// cancelsim check: every scenario on all its runtimes.
#include "cli/check.h"

static char *junit_option;
static char *golden_option;
static char *format_option;
static gboolean update_option;

static bool read_format(ReportFormat *format) {
    static const char *const names[] = {
        [REPORT_TEXT] = "text", [REPORT_GITHUB] = "github", [REPORT_JSON] = "json"};
    *format = g_strcmp0(g_getenv("GITHUB_ACTIONS"), "true") == 0 ? REPORT_GITHUB : REPORT_TEXT;
    if (!format_option)
        return true;
    for (*format = 0; *format < G_N_ELEMENTS(names); ++*format)
        if (strcmp(format_option, names[*format]) == 0)
            return true;
    cli_fail_with("--format takes text, github or json, not \"%s\"", format_option);
    return false;
}

static bool can_write_junit(const Invocation *invocation, const GPtrArray *jobs) {
    for (uint32_t i = 0; i < jobs->len; i++)
        if (!cli_spares_input(junit_option, ((const Job *)jobs->pdata[i])->path))
            return false;
    return cli_check_output(invocation, junit_option);
}

static ExitStatus run(const Invocation *invocation) {
    ReportFormat format;
    if (update_option && !golden_option)
        return cli_fail_with("--update needs --golden DIR");
    if (golden_option && !*golden_option)
        return cli_fail_with("--golden needs a folder");
    if (!read_format(&format))
        return STATUS_BAD_INPUT;
    g_autoptr(GPtrArray) jobs = check_find_files(invocation);
    if (!jobs || (junit_option && !can_write_junit(invocation, jobs)))
        return STATUS_BAD_INPUT;
    if (golden_option)
        check_name_goldens(jobs, golden_option);
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GString) junit = junit_option ? g_string_new(NULL) : NULL;
    Check check = {.invocation = invocation,
                   .jobs = jobs,
                   .updates_goldens = update_option,
                   .keeps_results = invocation->database || format == REPORT_JSON,
                   .colour = format != REPORT_JSON && terminal_has_colour()};
    Report report = {
        .check = &check, .format = format, .out = out, .junit = junit, .junit_path = junit_option};
    return check_all(&check, &report);
}

const Command command_check = {
    .name = "check",
    .operands = "FILE_OR_FOLDER...",
    .summary = "run scenarios on all their runtimes, and print only what is wrong",
    .description =
        "A scenario that has an explore block is also explored. In a folder it takes\n"
        "each .json file, and each .py file that calls asyncio.run or has a\n"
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
                      OPTION_ENTRY | OPTION_DENY | OPTION_LIMITS | OPTION_JOBS,
    .options =
        (const GOptionEntry[]){
            {"format", 0, 0, G_OPTION_ARG_FILENAME, &format_option, "text, github or json",
             "FORMAT"},
            {"junit", 0, 0, G_OPTION_ARG_FILENAME, &junit_option, "Also write JUnit XML there",
             "PATH"},
            {"golden", 0, 0, G_OPTION_ARG_FILENAME, &golden_option,
             "Compare with the golden traces in this folder", "DIR"},
            {"update", 0, 0, G_OPTION_ARG_NONE, &update_option,
             "Rewrite the golden traces to match", NULL},
            {0},
        },
    .run = run,
};
