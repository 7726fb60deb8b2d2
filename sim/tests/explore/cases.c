// Verdicts that brute force gave on the real interpreters.
#include "search/core/search.h"
#include "tests/support/support.h"

#include <cJSON.h>

static void check_case(const char *path, const char *verdict_path) {
    Diagnostic *diagnostic = NULL;
    Scenario *scenario = scenario_load_file(path, &default_load_limits, &diagnostic);
    cr_assert_not_null(scenario, "%s", path);
    cJSON *verdicts = cJSON_Parse(file_text(verdict_path));
    for (RuntimeId runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        SearchOptions options = search_default_options(runtime);
        SearchResult *result = search_run(scenario, &options);
        cr_expect_str_eq(verdict_name(result->verdict),
                         cJSON_GetStringValue(cJSON_GetObjectItem(verdicts, runtime_name(runtime))),
                         "%s on %s", path, runtime_name(runtime));
        search_result_free(result);
    }
    cJSON_Delete(verdicts);
    scenario_free(scenario);
}

Test(explore_cases, each_has_its_recorded_verdict_on_every_runtime) {
    const char *folder = repository_path("sim/tests/explore/cases");
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    int count = 0;
    for (const char *name; (name = g_dir_read_name(files));)
        if (g_str_has_suffix(name, ".json")) {
            check_case(
                formatted("%s/%s", folder, name),
                formatted("%s/%.*s.verdict", folder, (int)(strlen(name) - strlen(".json")), name));
            count++;
        }
    cr_assert_eq(count, 6);
}
