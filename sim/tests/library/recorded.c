// Beside each case lies what the real interpreters did with it.
#include "cancelsim.h"
#include "tests/support/support.h"

#include <cJSON.h>
#include <glob.h>
#include <inttypes.h>

static bool note_log(const CancelsimEvent *event, void *log) {
    if (strcmp(event->kind, "log") == 0)
        g_string_append_printf(log, "%" PRId64 " %s\n", event->time_ns, event->detail);
    return true;
}

static const char *recorded_text(const cJSON *answer) {
    GString *text = g_string_new(NULL);
    const cJSON *line;
    cJSON_ArrayForEach (line, cJSON_GetObjectItemCaseSensitive(answer, "log"))
        g_string_append_printf(text, "%.0f %s\n", line->child->valuedouble,
                               line->child->next->valuestring);
    g_string_append(text, cJSON_GetObjectItemCaseSensitive(answer, "outcome")->valuestring);
    return keep(g_string_free(text, FALSE));
}

static const char *simulated_text(CancelsimSimulator *simulator, const CancelsimScenario *scenario,
                                  const char *runtime) {
    GString *text = g_string_new(NULL);
    CancelsimOptions options = {.runtime = runtime, .on_event = note_log, .context = text};
    CancelsimError *error = NULL;
    CancelsimResult *result = cancelsim_run(simulator, scenario, &options, &error);
    cr_assert_not_null(result, "%s", error ? error->message : "");
    g_string_append_printf(text, "%s%s%s", result->outcome, *result->exception ? " " : "",
                           result->exception);
    cancelsim_result_free(result);
    return keep(g_string_free(text, FALSE));
}

// Returns how many runtimes it compared.
static int compare_case(CancelsimSimulator *simulator, const char *path) {
    CancelsimError *error = NULL;
    CancelsimScenario *scenario = cancelsim_load(path, NULL, &error);
    cr_assert_not_null(scenario, "%s", error ? error->message : "");
    cJSON *answers =
        cJSON_Parse(file_text(formatted("%.*s.real", (int)(strlen(path) - strlen(".json")), path)));
    int compared = 0;
    const cJSON *answer;
    const cJSON *runtime;
    cJSON_ArrayForEach (answer, answers) {
        cJSON_ArrayForEach (runtime, cJSON_GetObjectItemCaseSensitive(answer, "runtimes")) {
            const char *found = simulated_text(simulator, scenario, runtime->valuestring);
            cr_expect_str_eq(found, recorded_text(answer), "%s on %s gives\n%s\nand not\n%s", path,
                             runtime->valuestring, found, recorded_text(answer));
            compared++;
        }
    }
    cJSON_Delete(answers);
    cancelsim_scenario_free(scenario);
    return compared;
}

static int compare_folder(const char *folder, size_t case_count) {
    glob_t found;
    cr_assert_eq(glob(formatted("sim/tests/cases/%s/*.json", folder), 0, NULL, &found), 0);
    cr_assert_eq(found.gl_pathc, case_count);
    CancelsimError *error = NULL;
    CancelsimSimulator *simulator = cancelsim_simulator_new(NULL, &error);
    int compared = 0;
    for (size_t i = 0; i < found.gl_pathc; i++)
        compared += compare_case(simulator, found.gl_pathv[i]);
    cancelsim_simulator_free(simulator);
    globfree(&found);
    return compared;
}

Test(library_recorded, textbook_cases_do_what_the_real_interpreters_did) {
    cr_assert_eq(compare_folder("textbook", 20), 20 * 7);
}

Test(library_recorded, bug_reports_do_what_the_real_interpreters_did) {
    cr_assert_geq(compare_folder("reports", 11), 11 * 5);
}
