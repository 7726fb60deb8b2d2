#include "cancelsim.h"
#include "tests/support/support.h"

#define DEFEATED "sim/tests/cases/textbook/wait-for-defeated.json"

static CancelsimResult *run_file(const char *path, const CancelsimOptions *options,
                                 CancelsimError **error) {
    CancelsimScenario *scenario = cancelsim_load(path, NULL, error);
    CancelsimSimulator *simulator = cancelsim_simulator_new(NULL, error);
    cr_assert(scenario && simulator);
    CancelsimResult *result = cancelsim_run(simulator, scenario, options, error);
    cancelsim_simulator_free(simulator);
    cancelsim_scenario_free(scenario);
    return result;
}

Test(library_interface, the_example_runs) {
    const char *example =
        formatted("%s/example", (char *)keep(g_path_get_dirname(sanitized_program())));
    Finished finished = run_program((const char *[]){example, repository_path(DEFEATED), NULL});
    assert_status(finished, 0);
    assert_contains(finished.out, "cpython-3.10\n  2s ignoring the cancel\n  12s got 7\n");
    assert_contains(finished.out, "micropython\n  2s ignoring the cancel\n  12s timed out\n");
    assert_contains(finished.out, "  line 6: defeated-timeout\n");
    finished = run_program((const char *[]){example, "missing.json", NULL});
    assert_status(finished, 2);
    assert_contains(finished.err, "missing.json: error: ");
}

Test(library_interface, a_result_outlives_its_scenario_and_simulator) {
    CancelsimError *error = NULL;
    CancelsimResult *result =
        run_file(DEFEATED, &(CancelsimOptions){.deny = "swallowed-cancel"}, &error);
    cr_assert_str_eq(result->scenario, DEFEATED);
    cr_assert_str_eq(result->runtime, "cpython-3.15");
    cr_assert_eq(result->end_ns, 14000000000);
    cr_assert_eq(result->failure_count, 1);
    const CancelsimFinding *finding = &result->findings[0];
    cr_assert_str_eq(finding->name, "swallowed-cancel");
    cr_assert_eq(finding->severity, CANCELSIM_FAILURE);
    cr_assert_str_eq(finding->place.file, DEFEATED);
    const CancelsimEvent *last = &finding->events[finding->event_count - 1];
    cr_assert_str_eq(finding->events[0].kind, "timeout_started");
    cr_assert_str_eq(last->kind, "caught");
    cr_assert_str_eq(last->coroutine, "stubborn");
    cr_assert_eq(last->cause_seq, last[-1].seq);
    cancelsim_result_free(result);
}

static bool count_two(G_GNUC_UNUSED const CancelsimEvent *event, void *count) {
    return ++*(int *)count < 2;
}

Test(library_interface, a_handler_that_declines_hears_no_more_and_the_run_goes_on) {
    int count = 0;
    CancelsimError *error = NULL;
    CancelsimResult *result =
        run_file(DEFEATED, &(CancelsimOptions){.on_event = count_two, .context = &count}, &error);
    cr_assert_eq(count, 2);
    cr_assert_str_eq(result->outcome, "returned");
    cancelsim_result_free(result);
}

Test(library_interface, a_database_gains_each_run) {
    CancelsimError *error = NULL;
    CancelsimOptions options = {.database =
                                    cancelsim_database_open(scratch_path("a/t.db"), &error)};
    for (int64_t run_id = 1; run_id <= 2; run_id++) {
        CancelsimResult *result = run_file(DEFEATED, &options, &error);
        cr_assert_eq(result->run_id, run_id);
        cancelsim_result_free(result);
    }
    cancelsim_database_close(options.database);
}

Test(library_interface, bad_options_are_errors) {
    const CancelsimOptions bad[] = {
        {.runtime = "cpython"}, {.deny = "lost-cancle"}, {.has_until = true, .until_ns = -5}};
    const char *causes[] = {"unknown runtime \"cpython\"", "did you mean \"lost-cancel\"?",
                            "until_ns is below zero"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        CancelsimError *error = NULL;
        cr_assert_null(run_file(DEFEATED, &bad[i], &error));
        assert_contains(error->cause, causes[i]);
        cancelsim_error_free(error);
    }
}

Test(library_interface, bad_text_is_an_error_with_its_place) {
    const char *text = "{\"coroutines\": {\n  \"main\": [{\"slep\": 1}]}}";
    CancelsimError *error = NULL;
    cr_assert_null(cancelsim_load_text("memory", text, strlen(text), NULL, &error));
    cr_assert_str_eq(error->file, "memory");
    cr_assert_eq(error->line, 2);
    assert_contains(error->message, "memory:2:");
    cancelsim_error_free(error);
}

Test(library_interface, a_simulator_runs_the_scenario_and_runtime_that_it_is_given) {
    CancelsimError *error = NULL;
    CancelsimSimulator *simulator = cancelsim_simulator_new(NULL, &error);
    const char *const runtimes[] = {"cpython-3.13", "cpython-3.13", "micropython", "cpython-3.10"};
    for (int64_t seconds = 1; seconds <= 3; seconds++) {
        const char *text = double_quoted(
            formatted("{'coroutines': {'main': [{'sleep': %d}, {'if': {'runs_on': ['micropython']},"
                      " 'then': [{'sleep': 10}]}]}}",
                      (int)seconds));
        CancelsimScenario *scenario = cancelsim_load_text("s", text, strlen(text), NULL, &error);
        for (size_t i = 0; i <= G_N_ELEMENTS(runtimes); i++) {
            CancelsimOptions options = {.runtime = runtimes[i % G_N_ELEMENTS(runtimes)]};
            CancelsimResult *result = cancelsim_run(simulator, scenario, &options, &error);
            cr_assert_eq(result->end_ns, (seconds + (i == 2 ? 10 : 0)) * 1000000000);
            cancelsim_result_free(result);
        }
        cancelsim_scenario_free(scenario);
    }
    cancelsim_simulator_free(simulator);
}

Test(library_interface, a_search_gives_a_witness_that_fails_when_it_is_run) {
    CancelsimError *error = NULL;
    CancelsimScenario *scenario =
        cancelsim_load("sim/tests/explore/cases/await-before-try.json", NULL, &error);
    CancelsimSearch *search = cancelsim_explore(scenario, NULL, &error);
    CancelsimSearch *cut_short =
        cancelsim_explore(scenario, &(CancelsimSearchOptions){.max_bytes = 1}, &error);
    cr_assert_null(
        cancelsim_explore(scenario, &(CancelsimSearchOptions){.runtime = "pypy"}, &error));
    assert_contains(error->message, "pypy");
    g_clear_pointer(&error, cancelsim_error_free);
    cancelsim_scenario_free(scenario);
    cr_assert_eq(cut_short->verdict, CANCELSIM_UNDECIDED);
    assert_contains(cut_short->unfinished, "ran out");
    cr_assert(search->verdict == CANCELSIM_FAILS && search->counterexample_count > 0);

    const char *text = search->counterexamples[0].witness;
    CancelsimScenario *witness =
        cancelsim_load_text("witness.json", text, strlen(text), NULL, &error);
    CancelsimSimulator *simulator = cancelsim_simulator_new(NULL, &error);
    CancelsimResult *run = cancelsim_run(simulator, witness, NULL, &error);
    cr_assert_gt(run->failure_count, 0);
    cancelsim_result_free(run);
    cancelsim_simulator_free(simulator);
    cancelsim_scenario_free(witness);
    cancelsim_search_free(search);
    cancelsim_search_free(cut_short);
}
