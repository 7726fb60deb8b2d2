// Each script must log what record.py saw the real interpreters print, also when the heap is
// collected at every chance, which finds any field that a layout leaves out.
#include "tests/objects/running.h"

#include <cJSON.h>

static void check_recording(const Scenario *scenario, const cJSON *recording) {
    GString *wanted = g_string_new(NULL);
    const cJSON *item;
    cJSON_ArrayForEach (item, cJSON_GetObjectItem(recording, "prints"))
        g_string_append_printf(wanted, "%s\n", item->valuestring);
    cJSON_ArrayForEach (item, cJSON_GetObjectItem(recording, "runtimes")) {
        RuntimeId runtime = (RuntimeId)g_bit_nth_lsf(runtime_set_named(item->valuestring), -1);
        for (int collect_always = 0; collect_always <= 1; collect_always++) {
            Ran ran = objects_run(scenario, runtime, collect_always);
            cr_assert_eq(ran.outcome, OUTCOME_RETURNED, "on %s: %s\n%s", item->valuestring,
                         ran.reason, ran.logs);
            cr_assert_str_empty(ran.gaps, "on %s: %s", item->valuestring, ran.gaps);
            cr_assert_str_eq(ran.logs, wanted->str, "on %s it logs:\n%s", item->valuestring,
                             ran.logs);
        }
    }
    g_string_free(wanted, true);
}

static void check_script(const char *name) {
    const char *stem = repository_path(formatted("sim/tests/objects/scripts/%s", name));
    Scenario *scenario = objects_import(formatted("%s.py", stem));
    cJSON *recordings = cJSON_Parse(file_text(formatted("%s.real", stem)));
    cr_assert_gt(cJSON_GetArraySize(recordings), 0);
    const cJSON *recording;
    cJSON_ArrayForEach (recording, recordings)
        check_recording(scenario, recording);
    cJSON_Delete(recordings);
    scenario_free(scenario);
}

#define SCRIPT(name)                                                                               \
    Test(objects_scripts, name) {                                                                  \
        check_script(#name);                                                                       \
    }

SCRIPT(arithmetic)
SCRIPT(async_generators)
SCRIPT(classes)
SCRIPT(containers)
SCRIPT(context_managers)
SCRIPT(data_model)
SCRIPT(descriptors)
SCRIPT(exception_groups)
SCRIPT(generators)
SCRIPT(subclasses)
SCRIPT(text)
SCRIPT(views)
