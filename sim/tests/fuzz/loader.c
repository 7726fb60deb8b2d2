#include "tests/fuzz/fuzz.h"

#include <string.h>

void fuzz_check_diagnostic(Diagnostic *diagnostic) {
    g_assert_nonnull(diagnostic);
    g_autoptr(GString) message = g_string_new(NULL);
    diagnostic_write(diagnostic, message);
    g_assert_true(g_utf8_validate_len(message->str, message->len, NULL));
    g_assert_null(strpbrk(message->str, "\a\b\r\x1b"));
    diagnostic_free(diagnostic);
}

Scenario *fuzz_load(const char *bytes, size_t length) {
    Diagnostic *diagnostic = NULL;
    Scenario *scenario =
        scenario_load("fuzz.json", bytes, length, &default_load_limits, &diagnostic);
    if (!scenario)
        fuzz_check_diagnostic(diagnostic);
    return scenario;
}

static bool load(const char *bytes, size_t length) {
    Scenario *scenario = fuzz_load(bytes, length);
    if (!scenario)
        return false;
    g_assert_cmpuint(scenario_runtimes(scenario), !=, 0);
    for (RuntimeId runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        Diagnostic *lack = scenario_check_runtime(scenario, runtime);
        if (lack)
            fuzz_check_diagnostic(lack);
    }
    for (SiteId site = 0; site < scenario->program.site_count; site += 7)
        fuzz_check_diagnostic(scenario_diagnose(scenario, site, "any site can be shown"));
    scenario_free(scenario);
    return true;
}

const FuzzTarget fuzz_loader = {.run = load, .byte_mutation_percent = 40};
