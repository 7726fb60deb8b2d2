// A random scenario, exported and imported again, must behave as it did.
#include "export/export.h"
#include "tests/conformance/generate.h"
#include "tests/import/importing.h"

static bool describe_event(const CancelsimEvent *event, void *out) {
    g_string_append_printf(out, "%" G_GINT64_FORMAT " %s %s\n", event->time_ns, event->kind,
                           strcmp(event->kind, "log") == 0 ? event->detail : "");
    return true;
}

static char *behaviour_of(const Scenario *scenario, RuntimeId runtime) {
    CancelsimError *error = NULL;
    GString *out = g_string_new(NULL);
    CancelsimSimulator *simulator =
        cancelsim_simulator_new(&(CancelsimLimits){.steps = 100000}, &error);
    CancelsimOptions options = {
        .runtime = runtime_name(runtime), .on_event = describe_event, .context = out};
    CancelsimResult *result = cancelsim_run(simulator, scenario, &options, &error);
    // Where a runaway is stopped depends on how it is spelled.
    if (!result || strcmp(result->outcome, "limit") == 0)
        g_string_assign(out, result ? "limit" : "refused");
    else
        g_string_append_printf(out, "%s %s", result->outcome, result->exception);
    cancelsim_error_free(error);
    cancelsim_result_free(result);
    cancelsim_simulator_free(simulator);
    return g_string_free(out, false);
}

static void check_seed(uint32_t seed) {
    RuntimeId runtime = (RuntimeId)(seed % RUNTIME_COUNT);
    g_autofree char *json = generate_scenario(seed, (Profile){runtime, 30, EVERY_FEATURE});
    CancelsimError *error = NULL;
    Scenario *original = cancelsim_load_text("random.json", json, strlen(json), NULL, &error);
    cr_assert_not_null(original, "%s", error ? error->message : "");
    g_autoptr(GString) script = g_string_new(NULL);
    export_script(original, runtime, original->until_ns, script);
    Scenario *imported = cancelsim_load(scratch_file("exported.py", script->str), NULL, &error);
    g_autofree char *before = behaviour_of(original, runtime);
    g_autofree char *after = imported ? behaviour_of(imported, runtime) : g_strdup(error->message);
    if (strcmp(after, before) != 0)
        g_printerr("%s %s\n%s\nbecame\n%s\n", runtime_name(runtime), json, before, after);
    cr_expect_str_eq(after, before, "seed %u", seed);
    cancelsim_error_free(error);
    cancelsim_scenario_free(original);
    cancelsim_scenario_free(imported);
}

Test(import_round_trip, keeps_the_behaviour_of_random_scenarios) {
    const char *wanted = g_getenv("ROUND_TRIPS");
    guint64 count = wanted ? g_ascii_strtoull(wanted, NULL, 10) : 28;
    for (uint32_t seed = 1; seed <= count; seed++)
        check_seed(seed);
}
