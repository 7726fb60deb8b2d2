// cancelsim export: a scenario as a Python script.
#include "export/export.h"
#include "cli/command.h"

static ExitStatus run(const Invocation *invocation) {
    Scenario *scenario = cli_load(invocation, invocation->operands[0]);
    RuntimeId runtime = RUNTIME_COUNT;
    bool can_export = scenario && cli_one_runtime(invocation, scenario, &runtime);
    if (can_export) {
        g_autoptr(GString) script = g_string_new(NULL);
        export_script(scenario, runtime, options_until_ns(&invocation->options, scenario), script);
        cli_print(script);
    }
    cancelsim_scenario_free(scenario);
    return can_export ? STATUS_HOLDS : STATUS_BAD_INPUT;
}

const Command command_export = {
    .name = "export",
    .operands = "FILE",
    .summary = "write a scenario or a witness as a Python script that stands alone",
    .description = "The script prints the log lines, and takes the same ties and choices as\n"
                   "cancelsim run: on CPython with no waiting, on MicroPython in real time.\n"
                   "\n"
                   "Examples:\n"
                   "  cancelsim export witness.json > bug.py\n"
                   "  cancelsim export camera.json --runtime micropython > main.py\n",
    .min_operands = 1,
    .max_operands = 1,
    .shared_options = OPTION_RUNTIME | OPTION_UNTIL | OPTION_ENTRY | OPTION_LIMITS,
    .run = run,
};
