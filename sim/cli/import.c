// cancelsim import: prints the scenario that a Python file stands for, or a driver for it.
#include "frontend/python/import.h"
#include "cli/command.h"

#include <stdio.h>

static gboolean wants_driver;

static const GOptionEntry options[] = {
    {"driver", 0, 0, G_OPTION_ARG_NONE, &wants_driver,
     "Print the skeleton of a driver for a class or coroutine of the file", NULL},
    {NULL, 0, 0, G_OPTION_ARG_NONE, NULL, NULL, NULL},
};

// What is printed can be run.
static ExitStatus check_scenario(const Invocation *invocation, const Imported *imported) {
    for (guint i = 0; i < imported->warnings->len; i++) {
        CancelsimError *warning = warning_about(imported->warnings->pdata[i]);
        fputs(warning->message, stderr);
        cancelsim_error_free(warning);
    }
    CancelsimError *error = NULL;
    Scenario *scenario = cancelsim_load_text(invocation->operands[0], imported->text->str,
                                             imported->text->len, &invocation->limits, &error);
    if (!scenario)
        return cli_fail(error);
    if (scenario->assumption_count)
        fprintf(stderr, "assumptions: %u; awaits left unknown: %u of %u\n",
                scenario->assumption_count, imported->unknown_await_count, imported->await_count);
    cancelsim_scenario_free(scenario);
    return STATUS_HOLDS;
}

static ExitStatus run(const Invocation *invocation) {
    const char *path = invocation->operands[0];
    if (!import_is_python(path))
        return cli_fail_with("%s: import takes Python source, in a file whose name ends in .py",
                             path);
    Diagnostic *diagnostic = NULL;
    Imported *imported = (wants_driver ? import_driver : import_file)(
        path, invocation->entry, invocation->limits.file_bytes, &diagnostic);
    if (!imported)
        return cli_fail(error_from_diagnostic(diagnostic));
    ExitStatus status = wants_driver ? STATUS_HOLDS : check_scenario(invocation, imported);
    if (status == STATUS_HOLDS)
        cli_print(imported->listing);
    imported_free(imported);
    return status;
}

const Command command_import = {
    .name = "import",
    .operands = "FILE.py",
    .summary = "print the scenario that Python source stands for, with its assumptions",
    .description = "python3 parses the file and the modules that it imports; none of it is run.\n"
                   "Every command takes a .py file directly: this one shows what they make of it.\n"
                   "With --driver, --entry names the class, method or coroutine to drive.\n"
                   "\n"
                   "Examples:\n"
                   "  cancelsim import app.py --entry serve > app.json\n"
                   "  cancelsim import --driver lib/pool.py --entry Pool.acquire > driver.py\n",
    .min_operands = 1,
    .max_operands = 1,
    .shared_options = OPTION_ENTRY | OPTION_LIMITS,
    .options = options,
    .run = run,
};
