#include "tests/conformance/generate.h"
#include "tests/support/support.h"

#include "program/scenario.h"

static Scenario *load(const char *json, const char **cause) {
    Diagnostic *diagnostic = NULL;
    Scenario *scenario =
        scenario_load("random.json", json, strlen(json), &default_load_limits, &diagnostic);
    *cause = diagnostic ? formatted("%s", diagnostic->cause) : "";
    diagnostic_free(diagnostic);
    return scenario;
}

Test(conformance_generate, scenarios_load_on_their_runtime_and_depend_on_the_seed_alone) {
    for (uint32_t seed = 0; seed < 350; seed++) {
        Profile profile = {(RuntimeId)(seed % RUNTIME_COUNT), 4 + seed % 40, EVERY_FEATURE};
        const char *json = keep(generate_scenario(seed, profile));
        const char *cause = NULL;
        Scenario *scenario = load(json, &cause);
        cr_assert(scenario, "seed %u: %s", seed, cause);
        cr_assert(scenario->supported & runtime_bit(profile.runtime), "seed %u", seed);
        scenario_free(scenario);
        cr_assert_str_eq(json, keep(generate_scenario(seed, profile)));
        cr_assert_str_neq(json, keep(generate_scenario(seed + 1, profile)));
    }
}

static bool loads_and_shields(const char *json, void *unused) {
    (void)unused;
    const char *cause = NULL;
    Scenario *scenario = load(json, &cause);
    scenario_free(scenario);
    return !*cause && strstr(json, "shield");
}

Test(conformance_generate, shrinking_keeps_only_what_fails) {
    const char *json =
        double_quoted("{'until': 5, 'coroutines': {'main': [{'log': 1}, {'try': [{'sleep': 1}, "
                      "{'wait_for': {'shield': 'main'}, 'timeout': 1}],"
                      " 'finally': [{'call': 'other'}]}], 'other': [{'sleep': 2}]}}");
    cr_assert_str_eq(keep(shrink_scenario(json, loads_and_shields, NULL)),
                     double_quoted("{'coroutines':{'main':[{'shield':'main'}]}}"));
}
