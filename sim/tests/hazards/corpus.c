// Programs with known findings. `check` warns of any that no expectation names, so a run that
// passes without a warning has found exactly those.
#include "program/vocabulary.h"
#include "tests/support/support.h"

#include <cJSON.h>

static void assert_passes_quietly(const char *path) {
    Finished checked = CANCELSIM("check", path, "--no-db");
    assert_status(checked, 0);
    assert_lacks(checked.out, "warning");
}

Test(hazard_corpus, correct_programs_are_silent) {
    assert_passes_quietly(repository_path("sim/tests/hazards/silent"));
}

Test(hazard_corpus, wrong_programs_give_exactly_their_findings) {
    assert_passes_quietly(repository_path("sim/tests/hazards/found"));
}

static void allow_at_each_step(cJSON *json, const char *hazard) {
    for (cJSON *child = json->child; child; child = child->next) {
        allow_at_each_step(child, hazard);
        if (cJSON_IsArray(json) && cJSON_IsObject(child))
            cJSON_AddStringToObject(child, "allow", hazard);
    }
}

// Only Python has a board's models, and sim/tests/world tries them.
static bool needs_a_board(HazardId id) {
    return id == HAZARD_OUTPUT_LEFT_ON || id == HAZARD_STARVED_WATCHDOG;
}

Test(hazard_corpus, each_hazard_points_at_a_step_that_can_allow_it) {
    for (HazardId id = 0; id < HAZARD_COUNT; id++) {
        if (needs_a_board(id))
            continue;
        const char *name = hazard_info[id].name;
        cJSON *root = cJSON_Parse(file_text(formatted("scenarios/hazards/%s.json", name)));
        allow_at_each_step(cJSON_GetObjectItem(root, "coroutines"), name);
        cJSON_ReplaceItemInObject(
            root, "expect",
            cJSON_Parse(formatted("[{\"no_hazard\": \"%s\"}%s]", name,
                                  id == HAZARD_STUCK_TASK ? ", {\"outcome\": \"deadlock\"}" : "")));
        scratch_file(formatted("allowed/%s.json", name), keep(cJSON_Print(root)));
        cJSON_Delete(root);
    }
    assert_status(CANCELSIM("check", "allowed", "--no-db"), 0);
}

Test(hazard_corpus, the_docs_show_each_hazard_failing_and_mended) {
    const char *docs = file_text("docs/hazards.md");
    for (HazardId id = 0; id < HAZARD_COUNT; id++) {
        if (needs_a_board(id))
            continue;
        const char *name = hazard_info[id].name;
        const char *mended = formatted("scenarios/hazards/%s-mended.json", name);
        assert_contains(docs, formatted("\n## %s\n", name));
        assert_contains(docs, mended);
        assert_contains(file_text(mended), "{\"no_hazard\": \"*\"}");
    }
}
