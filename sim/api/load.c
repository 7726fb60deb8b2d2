// Scenarios and databases, from their files.
#include "api/library.h"
#include "check/pattern.h"
#include "frontend/python/import.h"

CancelsimScenario *cancelsim_load_text(const char *name, const char *json, size_t length,
                                       const CancelsimLimits *limits, CancelsimError **error) {
    LoadLimits load_limits = limits_for_loading(limits);
    Diagnostic *diagnostic = NULL;
    Scenario *scenario = scenario_load(name, json, length, &load_limits, &diagnostic);
    if (!scenario)
        *error = error_from_diagnostic(diagnostic);
    return scenario;
}

static void warn(const CancelsimLoadOptions *options, const Diagnostic *diagnostic) {
    if (!options->on_warning)
        return;
    CancelsimError *warning = warning_about(diagnostic);
    options->on_warning(warning, options->context);
    cancelsim_error_free(warning);
}

// For Python the import does this, since it leaves out what nothing refers to.
static void warn_of_idle_expectations(const CancelsimLoadOptions *options, const Scenario *scenario,
                                      Expectations expectations) {
    for (uint32_t i = 0; i < expectations.count; i++) {
        const Expectation *expectation = &expectations.at[i];
        if (!expectation->pattern_count ||
            !pattern_is_of_unused_coroutine(expectation->patterns, &scenario->program))
            continue;
        Diagnostic *diagnostic = scenario_diagnose(
            scenario, expectation->site,
            "nothing in the program refers to %s, so this pattern matches no event",
            program_text(&scenario->program, expectation->patterns->coroutine));
        warn(options, diagnostic);
        diagnostic_free(diagnostic);
    }
}

static Scenario *load_python(const char *path, const CancelsimLoadOptions *options,
                             RuntimeSet wanted, CancelsimError **error) {
    Diagnostic *diagnostic = NULL;
    g_autoptr(Project) project = project_new(limits_for_loading(options->limits).file_bytes);
    ImportNotes notes;
    Scenario *scenario =
        import_file(project, path, &(ImportOptions){.entry = options->entry, .wanted = wanted},
                    &notes, &diagnostic);
    for (uint32_t i = 0; scenario && i < notes.warnings->len; i++)
        warn(options, notes.warnings->pdata[i]);
    g_ptr_array_unref(notes.warnings);
    if (!scenario)
        *error = error_from_diagnostic(diagnostic);
    return scenario;
}

CancelsimScenario *cancelsim_load(const char *path, const CancelsimLoadOptions *options,
                                  CancelsimError **error) {
    return library_load(path, options, 0, error);
}

Scenario *library_load(const char *path, const CancelsimLoadOptions *options, RuntimeSet runtimes,
                       CancelsimError **error) {
    CancelsimLoadOptions given = options ? *options : (CancelsimLoadOptions){0};
    if (import_is_python(path))
        return load_python(path, &given, runtimes & (runtimes - 1) ? 0 : runtimes, error);
    if (given.entry) {
        *error = error_new("%s: an entry can be chosen only for Python source; a JSON scenario "
                           "starts at \"main\"",
                           path);
        return NULL;
    }
    LoadLimits limits = limits_for_loading(given.limits);
    Diagnostic *diagnostic = NULL;
    Scenario *scenario = scenario_load_file(path, &limits, &diagnostic);
    if (!scenario) {
        *error = error_from_diagnostic(diagnostic);
        return NULL;
    }
    warn_of_idle_expectations(&given, scenario, scenario->expectations);

    warn_of_idle_expectations(&given, scenario, scenario->explore.expectations);
    return scenario;
}

void cancelsim_scenario_free(CancelsimScenario *scenario) {
    if (scenario)
        scenario_free(scenario);
}

const char *cancelsim_scenario_runtime(const CancelsimScenario *scenario, size_t index) {
    RuntimeSet runtimes = scenario_runtimes(scenario);
    for (RuntimeId id = 0; id < RUNTIME_COUNT; id++)
        if (runtimes & runtime_bit(id) && index-- == 0)
            return runtime_name(id);
    return NULL;
}

CancelsimDatabase *cancelsim_database_open(const char *path, CancelsimError **error) {
    GError *problem = NULL;
    Store *store = store_open(path, STORE_WRITE, &problem);
    if (!store)
        *error = error_from_glib(problem);
    return store;
}

void cancelsim_database_close(CancelsimDatabase *database) {
    if (database)
        store_close(database);
}
