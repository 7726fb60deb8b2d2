// A file is lowered with all that any of its coroutines may call, and one run needs little of that.
#include "scan/witness.h"

#include "api/library.h"

static bool has_hazard(const CancelsimResult *result, const Program *program,
                       const ProbedHazard *wanted) {
    const Site *site = &program->sites[wanted->site];
    for (size_t i = 0; result && i < result->finding_count; i++) {
        const CancelsimFinding *finding = &result->findings[i];
        if (finding->place.line == site->line && finding->place.column == site->column &&
            g_str_equal(finding->place.file, program_text(program, site->file)) &&
            g_str_equal(finding->name, hazard_info[wanted->hazard].name) &&
            (wanted->is_risk || finding->severity == CANCELSIM_FAILURE))
            return true;
    }
    return false;
}

static bool replays_to(const char *witness, const Program *program, const ProbedHazard *wanted) {
    CancelsimLimits limits = {.file_bytes = MAX_BYTES, .nesting = MAX_NESTING};
    CancelsimError *error = NULL;
    Scenario *scenario = cancelsim_load_text("witness", witness, strlen(witness), &limits, &error);
    CancelsimSimulator *simulator = scenario ? cancelsim_simulator_new(NULL, &error) : NULL;
    CancelsimResult *result = simulator ? simulator_run(simulator, scenario, &(CancelsimOptions){0},
                                                        &(RunExtras){.skip_evidence = true}, &error)
                                        : NULL;
    bool does = has_hazard(result, program, wanted);
    cancelsim_result_free(result);
    cancelsim_simulator_free(simulator);
    cancelsim_scenario_free(scenario);
    cancelsim_error_free(error);
    return does;
}

// Some checks read code that never runs, so a finding may need the whole program after all.
char *witness_of_suspect(const Scenario *scenario, Probe *probe, const Suspect *suspect) {
    g_autofree bool *is_called = probe_run_for_witness(probe, &suspect->plan);
    g_autofree char *replay = probe_replay_block(probe);
    g_autofree char *part = scenario_part_with_replay(scenario, is_called, replay);
    return replays_to(part, &scenario->program, &suspect->found)
               ? g_steal_pointer(&part)
               : scenario_text_with_replay(scenario, replay);
}
