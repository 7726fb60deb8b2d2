// cancelsim import: prints the scenario that a Python file stands for, or a driver for it.
#include "frontend/python/import.h"
#include "cli/command.h"

#include <stdio.h>

enum {
    DRIVER_STEPS = 5000000
};

static gboolean wants_driver;

static const GOptionEntry options[] = {
    {"driver", 0, 0, G_OPTION_ARG_NONE, &wants_driver,
     "Print a driver for a class or coroutine of the file", NULL},
    {NULL, 0, 0, G_OPTION_ARG_NONE, NULL, NULL, NULL},
};

static void tell_notes(const Scenario *scenario, ImportNotes notes) {
    for (guint i = 0; i < notes.warnings->len; i++) {
        CancelsimError *warning = warning_about(notes.warnings->pdata[i]);
        fputs(warning->message, stderr);
        cancelsim_error_free(warning);
    }
    if (scenario->assumption_count)
        fprintf(stderr, "assumptions: %u; awaits left unknown: %u of %u\n",
                scenario->assumption_count, notes.unknown_await_count, notes.await_count);
}

static char *import_scenario(Project *project, const char *path, const char *entry,
                             Diagnostic **diagnostic) {
    ImportNotes notes;
    Scenario *scenario =
        import_file(project, path, &(ImportOptions){.entry = entry}, &notes, diagnostic);
    GString *text = g_string_new(NULL);
    if (scenario) {
        tell_notes(scenario, notes);
        scenario_print(scenario, false, text);
    }
    g_ptr_array_unref(notes.warnings);
    scenario_free(scenario);
    return g_string_free(text, !scenario);
}

// NULL if its plain run passes. Otherwise what is wrong, for the caller to free.
static char *fault_of(Project *project, CancelsimSimulator *simulator, uint32_t number,
                      const GString *driver) {
    g_autofree char *path = g_strdup_printf("driver-%u.py", number);
    project_text(project, path, (Chars){driver->str, (uint32_t)driver->len});
    Diagnostic *diagnostic = NULL;
    CancelsimError *error = NULL;
    Scenario *scenario = import_file(project, path, &(ImportOptions){0}, NULL, &diagnostic);
    CancelsimResult *result = scenario ? cancelsim_run(simulator, scenario, NULL, &error) : NULL;
    char *fault = result ? NULL : g_strdup(error ? error->cause : diagnostic->cause);
    for (size_t i = 0; result && !fault && i < result->finding_count; i++)
        if (result->findings[i].severity == CANCELSIM_FAILURE)
            fault = g_strdup(result->findings[i].message);
    g_clear_pointer(&result, cancelsim_result_free);
    g_clear_pointer(&error, cancelsim_error_free);
    g_clear_pointer(&diagnostic, diagnostic_free);
    scenario_free(scenario);
    return fault;
}

// The first that runs as it stands, or else the likeliest.
static char *import_driver(Project *project, const char *path, const char *entry,
                           Diagnostic **diagnostic) {
    g_autoptr(GPtrArray) drivers = import_drivers(project, path, entry, diagnostic);
    if (!drivers)
        return NULL;
    CancelsimError *error = NULL;
    CancelsimSimulator *simulator =
        cancelsim_simulator_new(&(CancelsimLimits){.steps = DRIVER_STEPS}, &error);
    g_clear_pointer(&error, cancelsim_error_free);
    g_autofree char *first_fault = NULL;
    uint32_t chosen = 0;
    for (; simulator && chosen < drivers->len; chosen++) {
        g_autofree char *fault = fault_of(project, simulator, chosen, drivers->pdata[chosen]);
        if (!fault)
            break;
        first_fault = first_fault ? first_fault : g_steal_pointer(&fault);
    }
    cancelsim_simulator_free(simulator);
    if (chosen == drivers->len) {
        fprintf(stderr, "warning: this driver needs editing before it passes: %s\n", first_fault);
        chosen = 0;
    }
    return g_strdup(((const GString *)drivers->pdata[chosen])->str);
}

static ExitStatus run(const Invocation *invocation) {
    const char *path = invocation->operands[0];
    if (!import_is_python(path))
        return cli_fail_with("%s: import takes Python source, in a file whose name ends in .py",
                             path);
    Diagnostic *diagnostic = NULL;
    g_autoptr(Project) project = project_new(invocation->limits.file_bytes);
    g_autofree char *text = (wants_driver ? import_driver : import_scenario)(
        project, path, invocation->entry, &diagnostic);
    if (!text)
        return cli_fail(error_from_diagnostic(diagnostic));
    g_autoptr(GString) output = g_string_new(text);
    cli_print(output);
    return STATUS_HOLDS;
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
