// The input is Python source. What it is lowered to must print as a scenario that loads, and it
// must be lowered as open code too.
#include "frontend/python/lower.h"
#include "tests/fuzz/fuzz.h"

static bool lower_as(Project *project, const OpenCode *open) {
    Diagnostic *diagnostic = NULL;
    ImportOptions options = {.roots = (const char *[]){NULL}, .open = open};
    Scenario *scenario = import_file(project, "fuzzed.py", &options, NULL, &diagnostic);
    if (!scenario) {
        fuzz_check_diagnostic(diagnostic);
        return false;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    scenario_print(scenario, true, text);
    scenario_free(scenario);
    return fuzz_loader.run(text->str, text->len);
}

static bool lower(const char *bytes, size_t length) {
    g_autoptr(Project) project = project_new(default_load_limits.file_bytes);
    project_text(project, "fuzzed.py", (Chars){bytes, (uint32_t)length});
    lower_as(project, &(OpenCode){.module = "fuzzed"});
    return lower_as(project, NULL);
}

const FuzzTarget fuzz_lowering = {.run = lower, .is_python = true, .byte_mutation_percent = 10};
