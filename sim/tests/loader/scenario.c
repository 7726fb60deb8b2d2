// What a loaded scenario holds.
#include "tests/loader/loading.h"

static Scenario *everything(void) {
    return loader_accepted(file_text("sim/tests/loader/everything.json"));
}

static const Function *function_named(const Scenario *scenario, const char *name) {
    const Program *program = &scenario->program;
    FunctionId id = 0;
    while (strcmp(program_text(program, program->functions[id].name), name) != 0)
        cr_assert_lt(++id, program->function_count);
    return &program->functions[id];
}

Test(loader_scenario, keeps_numbers_as_written) {
    Scenario *scenario =
        loader_accepted(MAIN("{'log': [1, 1.0, 1e0, 4611686018427387903, '$$x']}"));
    Nodes arguments = function_named(scenario, "main")->body.at[0]->items;
    cr_assert_eq(arguments.at[0]->kind, NODE_INTEGER);
    cr_assert_eq(arguments.at[1]->kind, NODE_FLOAT);
    cr_assert_eq(arguments.at[2]->kind, NODE_FLOAT);
    cr_assert_eq(arguments.at[3]->integer, INT64_C(4611686018427387903));
    cr_assert_str_eq(program_text(&scenario->program, arguments.at[4]->symbol), "$x");
    scenario_free(scenario);
}

Test(loader_scenario, resolves_names_as_python_does) {
    Scenario *scenario = loader_accepted(
        "{'globals': {'g': 0, 'p': 0}, 'coroutines': {'main': [], 'outer': {"
        "'params': ['p', '*rest', 'self'], 'do': ["
        "  {'log': ['$g', '$p', '$self', '$late']}, {'let': ['g', 'late'], 'value': []},"
        "  {'def': 'inner', 'nonlocal': ['late'], 'do': ["
        "    {'let': ['late', 'rest'], 'value': {'lambda': '$p'}}]}]}}}");
    const Function *outer = function_named(scenario, "outer");
    const char *const locals[] = {"p", "self", "rest", "late", "inner"};
    cr_assert_eq(outer->local_count, G_N_ELEMENTS(locals));
    for (uint32_t index = 0; index < outer->local_count; index++)
        cr_assert_str_eq(program_text(&scenario->program, outer->locals[index]), locals[index]);
    Nodes read = outer->body.at[0]->items;
    cr_assert_eq(read.at[0]->kind, NODE_GLOBAL);
    cr_assert(read.at[1]->kind == NODE_LOCAL && read.at[1]->index == 0);
    cr_assert(read.at[2]->kind == NODE_LOCAL && read.at[2]->index == 1);
    cr_assert(read.at[3]->kind == NODE_LOCAL && read.at[3]->index == 3);
    Nodes written = function_named(scenario, "inner")->body.at[0]->first->items;
    cr_assert(written.at[0]->depth == 1 && written.at[0]->index == 3);
    cr_assert(written.at[1]->depth == 0 && written.at[1]->index == 0);
    const Node *captured = function_named(scenario, "<lambda>")->body.at[0]->first;
    cr_assert(captured->kind == NODE_LOCAL && captured->depth == 2 && captured->index == 0);
    scenario_free(scenario);
}

Test(loader_scenario, annotations_cover_one_step_and_a_source_covers_all_inside) {
    Scenario *scenario = loader_accepted(
        MAIN_AND("{'try': [{'sleep': 1}], 'finally': [], 'allow': 'lost-cancel', 'assumed': true,"
                 " 'source': 'c:/a.py:1:3', 'finally_source': 'c:/a.py:2'}, {'sleep': 2}",
                 "'sources': {'c:/a.py': 'try:\\r\\nfinally:'}"));
    const Site *sites = scenario->program.sites;
    Nodes steps = function_named(scenario, "main")->body;
    Site inside = sites[steps.at[0]->body.at[0]->site];
    Site finally = sites[steps.at[0]->third->site];
    cr_assert(finally.allowed == 1U << HAZARD_LOST_CANCEL && finally.assumed && finally.line == 2);
    cr_assert(!inside.allowed && !inside.assumed && inside.column == 3);
    cr_assert_str_eq(program_text(&scenario->program, inside.file), "c:/a.py");
    cr_assert_str_eq(program_text(&scenario->program, sites[steps.at[1]->site].file), "s.json");
    cr_assert_str_eq(scenario_source_line(scenario, steps.at[0]->third->site).bytes, "finally:");
    scenario_free(scenario);

    const char *text = double_quoted(
        MAIN_AND("{'log': '$x', 'source': 's.json:2:1'}", "'sources': {'s.json': '\\nprint(x)'}"));
    assert_contains(loader_verdict(text, strlen(text), &default_load_limits),
                    "s.json:2:1: error: unknown variable \"$x\"\n    print(x)\n");
}

Test(loader_scenario, reads_every_expectation) {
    Scenario *scenario = everything();
    const Expectation *at = scenario->expectations.at;
    cr_assert_eq(scenario->expectations.count, EXPECT_SQL + 1);
    for (ExpectationKind kind = 0; kind <= EXPECT_SQL; kind++)
        cr_assert_eq(at[kind].kind, kind);
    const Pattern *order = at[EXPECT_ORDER].patterns;
    cr_assert(order[0].kind == EVENT_LOG && strcmp(order[0].detail.bytes, "$5") == 0);
    cr_assert(order[1].kind == EVENT_CAUGHT && order[1].at_ns == 100000000);
    cr_assert(at[EXPECT_LOGS].on == ON_CPYTHON && at[EXPECT_LOGS].pattern_count == 2);
    cr_assert_eq(at[EXPECT_NEVER].patterns[0].kind, EVENT_KIND_COUNT);
    cr_assert_eq(at[EXPECT_COUNT].count, 3);
    cr_assert_eq(at[EXPECT_WHENEVER].within_ns, INT64_C(123456789000000001));
    cr_assert_str_eq(at[EXPECT_OUTCOME].exception, "Both");
    cr_assert_eq(at[EXPECT_NO_HAZARD].hazards, (1U << HAZARD_COUNT) - 1);
    cr_assert_eq(at[EXPECT_SQL].rows.at[0]->items.at[2]->kind, NODE_STRING);

    cr_assert(task_pattern_matches(&order[1].task, "worker"));
    cr_assert(task_pattern_matches(&order[1].task, "worker#12"));
    cr_assert_not(task_pattern_matches(&order[1].task, "worker#x"));
    cr_assert_not(task_pattern_matches(&order[1].task, "workers"));
    cr_assert_not(task_pattern_matches(&order[1].task, NULL));
    cr_assert_not(task_pattern_matches(&scenario->explore.cancel[0], "worker#22"));
    scenario_free(scenario);
}

Test(loader_scenario, reads_an_exploration_and_a_witness) {
    Scenario *scenario = everything();
    const Exploration *explore = &scenario->explore;
    cr_assert(explore->max_cancels == 3 && explore->ties == UNLIMITED && explore->interrupt);
    cr_assert(explore->externals[0].max == 4 && !explore->cancels_entry);
    const Replay *replay = scenario->replay;
    cr_assert(scenario->until_ns == 2000000 && scenario->interrupt_ns == 300000000);
    cr_assert(replay->durations.at[1]->integer == 250 && replay->choices.at[0] == 1);
    cr_assert(replay->timers[0].after_callbacks == 7 && replay->sets[0].walk == 2);
    cr_assert(replay->outside[0].at_ns == 1500000000 && replay->outside[1].after_timers);
    cr_assert_eq(replay->outside[1].external, &explore->externals[0]);
    cr_assert_eq(replay->outside[2].kind, OUTSIDE_INTERRUPT);
    scenario_free(scenario);

    scenario = loader_accepted(MAIN(""));
    explore = &scenario->explore;
    cr_assert(!explore->declared && explore->cancels_entry && !explore->interrupt);
    cr_assert(explore->max_cancels == 1 && explore->ties == 2 && explore->expectations.count == 0);
    scenario_free(scenario);
}

Test(loader_scenario, a_witness_has_one_replay_and_keeps_its_lines) {
    const char *text = MAIN("\n") "\n";
    for (RuntimeId runtime = 0; runtime < 2; runtime++) {
        Scenario *scenario = loader_accepted(text);
        text = keep(scenario_text_with_replay(
            scenario, formatted("{\"version\": 1, \"runtime\": \"%s\"}", runtime_name(runtime))));
        scenario_free(scenario);
    }
    cr_assert_str_eq(text, double_quoted("{'coroutines': {'main': [\n]},\n  'replay': {'version': "
                                         "1, 'runtime': 'cpython-3.11'}\n}\n"));
}

// Returns how many of its loads did not point at the line that it broke.
static void *load_broken_texts(void *blank_lines) {
    char *text = g_strconcat(blank_lines, "{\"coroutines\": {\"main\": [1,]}}", NULL);
    size_t wrong = 0;
    for (int round = 0; round < 200; round++) {
        Diagnostic *diagnostic = NULL;
        scenario_load("s.json", text, strlen(text), &default_load_limits, &diagnostic);
        wrong += diagnostic->line != strlen(blank_lines) + 1;
        diagnostic_free(diagnostic);
    }
    g_free(text);
    return GSIZE_TO_POINTER(wrong);
}

Test(loader_scenario, threads_do_not_mix_up_their_faults) {
    GThread *first = g_thread_new(NULL, load_broken_texts, "\n");
    GThread *second = g_thread_new(NULL, load_broken_texts, "\n\n\n");
    cr_assert_null(g_thread_join(first));
    cr_assert_null(g_thread_join(second));
}

Test(loader_scenario, forms_mean_their_python) {
    assert_status(CANCELSIM("check", repository_path("sim/tests/loader/forms.json"), "--no-db"), 0);
}
