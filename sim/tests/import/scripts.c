// Each script must log what the real interpreters printed, which is recorded beside it.
#include "tests/import/importing.h"

#include <cJSON.h>
#include <glob.h>

#define EACH_OF(item, object, key)                                                                 \
    for (const cJSON *item = cJSON_GetObjectItem(object, key)->child; (item) != NULL;              \
         (item) = (item)->next)

static const char *joined_lines(const cJSON *recording) {
    GString *text = g_string_new(NULL);
    EACH_OF (line, recording, "prints")
        g_string_append_printf(text, "%s\n", line->valuestring);
    return keep(g_string_free(text, false));
}

static void check_script(const char *path) {
    CancelsimScenario *scenario = imported_scenario(path, NULL);
    const char *recorded = formatted("%.*s.real", (int)(strlen(path) - strlen(".py")), path);
    cJSON *recordings = cJSON_Parse(file_text(recorded));
    RuntimeSet covered = 0;
    for (const cJSON *recording = recordings->child; recording; recording = recording->next)
        EACH_OF (runtime, recording, "runtimes") {
            covered |= runtime_set_named(runtime->valuestring);
            cr_assert_str_eq(logs_on(scenario, runtime->valuestring), joined_lines(recording),
                             "%s on %s logs:\n%s", path, runtime->valuestring,
                             logs_on(scenario, runtime->valuestring));
        }
    cr_assert_eq(scenario->assumption_count, 0, "%s is not exact", path);
    // A method that a runtime lacks leaves it in, and fails there as it really does.
    for (RuntimeId id = 0; id < RUNTIME_COUNT; id++)
        if (scenario->supported & ~covered & runtime_bit(id))
            assert_contains(logs_on(scenario, runtime_name(id)), "raised AttributeError");
    cJSON_Delete(recordings);
    cancelsim_scenario_free(scenario);
}

Test(import_scripts, log_what_the_real_interpreters_print) {
    glob_t found;
    cr_assert_eq(glob(repository_path("sim/tests/import/scripts/*.py"), 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        check_script(found.gl_pathv[i]);
    globfree(&found);
}
