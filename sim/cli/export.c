// cancelsim export: a scenario as a Python script.
#include "export/export.h"
#include "cli/command.h"
#include "export/regression.h"

static gboolean test_option;

static bool write_test(const Invocation *invocation, const Scenario *witness, GString *out) {
    if (!witness->replay) {
        cli_fail_with("--test takes a witness, which explore --witness and scan --witnesses write");
        return false;
    }
    CancelsimSimulator *simulator = cli_simulator(invocation);
    if (!simulator)
        return false;
    CancelsimError *error = NULL;
    Counterexample *counterexample =
        counterexample_replay(simulator, witness, &invocation->options, &error);
    bool is_written = counterexample && export_test(witness, counterexample, out, &error);
    counterexample_free(counterexample);
    cancelsim_simulator_free(simulator);
    if (!is_written)
        cli_fail(error);
    return is_written;
}

static ExitStatus run(const Invocation *invocation) {
    Scenario *scenario = cli_load(invocation, invocation->operands[0]);
    RuntimeId runtime = RUNTIME_COUNT;
    bool can_export = scenario && cli_one_runtime(invocation, scenario, &runtime);
    g_autoptr(GString) out = g_string_new(NULL);
    if (can_export && test_option)
        can_export = write_test(invocation, scenario, out);
    else if (can_export)
        export_script(scenario, runtime, options_until_ns(&invocation->options, scenario), out);
    cli_print(out);
    cancelsim_scenario_free(scenario);
    return can_export ? STATUS_HOLDS : STATUS_BAD_INPUT;
}

const Command command_export = {
    .name = "export",
    .operands = "FILE",
    .summary = "write a scenario or a witness as a Python script, or as a test",
    .description =
        "The script prints the log lines, and takes the same ties and choices as\n"
        "cancelsim run: on CPython with no waiting, on MicroPython in real time.\n"
        "With --test, a witness becomes a unittest file that runs your real source with\n"
        "stubs around it, and fails until the bug is fixed.\n"
        "\n"
        "Examples:\n"
        "  cancelsim export witness.json > bug.py\n"
        "  cancelsim export witness.json --test > test_bug.py\n"
        "  cancelsim export camera.json --runtime micropython > main.py\n",
    .min_operands = 1,
    .max_operands = 1,
    .shared_options = OPTION_DENY | OPTION_RUNTIME | OPTION_UNTIL | OPTION_ENTRY | OPTION_LIMITS,
    .options =
        (const GOptionEntry[]){
            {"test", 0, 0, G_OPTION_ARG_NONE, &test_option,
             "Write a regression test on the source that the witness came from", NULL},
            {0},
        },
    .run = run,
};
