#include "tests/cli/samples.h"

Test(cli_run, prints_a_timeline_and_stores_the_run) {
    write_scenario("a.json", PASSES);
    Finished finished = CANCELSIM("run", "a.json");
    assert_status(finished, 0);
    cr_assert_str_eq(finished.out,
                     "a.json on cpython-3.15\n"
                     "\n"
                     "time   task         line  what happened\n"
                     "0s     main            2  task created\n"
                     "0s     main            2  timeout started: 0.25 s\n"
                     "0.25s  main            2  timeout fired\n"
                     "0.25s  main > grab     2  cancel requested by main: timeout\n"
                     "0.25s  main > grab     4  cancel delivered\n"
                     "0.25s  main > grab     5  finally entered: CancelledError\n"
                     "0.25s  main > grab     5  log: closed\n"
                     "0.25s  main > grab     5  finally exited: normal\n"
                     "0.25s  main            2  timeout translated: TimeoutError\n"
                     "0.25s  main            3  caught: TimeoutError\n"
                     "0.25s  main            3  log: too long\n"
                     "0.25s  main            2  task finished: returned\n"
                     "\n"
                     "passed: returned at 0.25s, 1 expectation met\n"
                     "stored as run 1 in traces/cancelsim.db\n",
                     "%s", finished.out);
    assert_contains(CANCELSIM("run", "a.json").out, "stored as run 2 ");
}

Test(cli_run, picks_the_runtime) {
    write_scenario("declared.json",
                   "{'runtimes': ['micropython', 'cpython-3.11'], " CAMERA_COROUTINES "}");
    write_scenario("new.json", NEEDS_3_11);
    const char *runtimes = "*[run['runtime'].split('-')[-1] for run in report['runs']]";
    static const char *const choices[][2] = {
        {"declared.json", "micropython"},
        {"declared.json --runtime cpython-3.12", "3.12"},
        {"declared.json --runtime all", "3.11 micropython"},
        {"declared.json --runtime cpython-3.10,cpython-3.13 --runtime micropython",
         "3.10 3.13 micropython"},
        {"new.json", "3.15"},
        {"new.json --runtime all", "3.11 3.12 3.13 3.14 3.15"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++)
        cr_assert_str_eq(from_json(formatted("run --no-db %s", choices[i][0]), runtimes),
                         choices[i][1]);
}

Test(cli_run, bad_input_in_any_file_stores_nothing) {
    write_scenario("a.json", PASSES);
    write_scenario("new.json", NEEDS_3_11);
    write_scenario("broken.json", BROKEN);
    Finished finished =
        CANCELSIM("run", "a.json", "new.json", "broken.json", "--runtime", "micropython");
    assert_status(finished, 2);
    assert_contains(finished.err, "new.json:1:");
    assert_contains(finished.err, "broken.json:1:");
    cr_assert_str_empty(finished.out);
    cr_assert(!scratch_has("traces"));
}

Test(cli_run, a_query_that_writes_is_bad_input_and_stores_no_run) {
    write_scenario("a.json",
                   "{" CAMERA_COROUTINES ",\n'expect': [{'sql': 'DELETE FROM runs', 'rows': []}]}");
    Finished finished = CANCELSIM("run", "a.json", "--db", "t.db");
    assert_status(finished, 2);
    assert_contains(finished.err, "a.json:6:13: error: ");
    cr_assert_str_eq(run_shell("sqlite3 t.db 'SELECT count(*) FROM runs'").out, "0\n");
}

Test(cli_run, a_failed_expectation_shows_its_line_and_what_came_instead) {
    write_scenario("a.json", FAILS);
    Finished finished = CANCELSIM("run", "a.json", "--no-db");
    assert_status(finished, 1);
    const char *failure =
        strstr(finished.out, "a.json:6:14: error: expectation \"order\" failed\n");
    cr_assert_not_null(failure, "%s", finished.out);
    assert_contains(failure, "    6 | {\"order\": [\"too long\", \"closed\"]}\n");
    assert_contains(failure, "what came instead:\n");
    assert_contains(failure, "task finished: returned\n");
    assert_contains(failure, "FAILED: returned at 0.25s, 1 error\n");
}

Test(cli_run, a_repeated_hazard_is_one_warning_until_it_is_denied) {
    write_scenario("a.json", LEAKS);
    Finished finished = CANCELSIM("run", "a.json", "--no-db");
    assert_status(finished, 0);
    assert_contains(finished.out, "a.json:2:13: warning: leaked-resource (3 times)\n");
    assert_contains(finished.out, "  fix: use async with");
    assert_contains(finished.out, "outcome: returned at 0s, 1 warning\n");
    finished = CANCELSIM("run", "a.json", "--no-db", "--deny", "all");
    assert_status(finished, 1);
    assert_contains(finished.out, "a.json:2:13: error: leaked-resource (3 times)\n");
}

Test(cli_run, a_chain_of_causes_is_found_across_many_events) {
    write_scenario(
        "a.json",
        "{'coroutines': {'main': [{'create_task': 'noise'}, {'wait_for': 'deaf', 'timeout': 2}],"
        " 'noise': [{'repeat': 30000, 'do': [{'log': 'noise'}]}],"
        " 'deaf': [{'try': [{'sleep': 5}], 'except': [{'type': 'CancelledError', 'do': []}]},"
        " {'sleep': 1}]}}");
    cr_assert_str_eq(
        from_json("run a.json --no-db --show 1",
                  "*[event['kind'] for event in report['runs'][0]['findings'][0]['events']]"),
        "timeout_started timeout_fired cancel_requested cancel_delivered caught");
}

Test(cli_run, a_deadlock_says_who_waits_for_whom) {
    write_scenario("a.json", "{'globals': {'lock': {'new': 'Lock'}}, 'coroutines': {\n"
                             "'main': [{'with': '$lock', 'do': [{'create_task': 'helper', 'as': "
                             "'t'}, {'await': '$t'}]}],\n"
                             "'helper': [{'acquire': '$lock'}]}}");
    Finished finished = CANCELSIM("run", "a.json", "--no-db");
    assert_status(finished, 1);
    const char *failure = strstr(finished.out, "error: deadlock\n");
    cr_assert_not_null(failure, "%s", finished.out);
    assert_contains(failure, "main       2  blocked: waits for helper\n");
    assert_contains(failure, "helper     3  blocked: waits for a Lock held by main\n");
}

Test(cli_run, a_runaway_says_where_it_spins_and_an_endless_program_stops_at_until) {
    write_scenario("spins.json",
                   "{'coroutines': {'main': [{'log': 1},\n{'while': true, 'do': []}]}}");
    Finished finished = CANCELSIM("run", "spins.json", "--no-db", "--max-steps", "20k");
    assert_status(finished, 1);
    assert_contains(finished.out, "spins.json:2:2: error: limit\n");
    assert_contains(finished.out, "after 20000 steps");
    write_scenario("beats.json",
                   "{'until': 9, 'coroutines': {'main': [{'while': true, 'do': [{'sleep': 1}]}]}}");
    assert_contains(CANCELSIM("run", "beats.json", "--no-db").out, "still running at 9s\n");
    assert_contains(CANCELSIM("run", "beats.json", "--no-db", "--until", "1500ms").out,
                    "still running at 1.5s\n");
}

Test(cli_run, show_cuts_the_timeline_and_says_so) {
    write_scenario(
        "a.json", "{'coroutines': {'main': [{'repeat': 3000, 'as': 'i', 'do': [{'log': '$i'}]}]}}");
    Finished finished = CANCELSIM("run", "a.json", "--no-db", "--show", "2501");
    assert_contains(finished.out, "log: 2499\n... and more; --show all prints every event\n");
    assert_lacks(CANCELSIM("run", "a.json", "--no-db", "--show", "3002").out, "more");
    cr_assert_str_eq(
        from_json("run a.json --no-db --show 2", "report['runs'][0]['events_were_cut']"), "True");
}

Test(cli_run, trace_all_adds_suspends_and_the_runtimes_plumbing) {
    write_scenario("a.json", PASSES);
    const char *plain = CANCELSIM("run", "a.json", "--no-db", "--runtime", "micropython").out;
    const char *all =
        CANCELSIM("run", "a.json", "--no-db", "--runtime", "micropython", "--trace", "all").out;
    assert_lacks(plain, "suspended");
    assert_lacks(plain, "asyncio's own");
    assert_contains(all, "suspended");
    assert_contains(all, "asyncio's own");
}

Test(cli_run, colour_needs_a_terminal_and_no_NO_COLOR) {
    write_scenario("a.json", PASSES);
    const char *on_terminal =
        "python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' cancelsim run --no-db a.json";
    assert_contains(run_shell("TERM=xterm NO_COLOR= %s", on_terminal).out, "\033[");
    const char *plain = run_shell("TERM=xterm NO_COLOR=1 %s", on_terminal).out;
    assert_contains(plain, "too long");
    assert_lacks(plain, "\033[");
}

Test(cli_run, of_many_assumptions_only_those_that_the_run_met_are_listed) {
    GString *source = g_string_new(
        "import asyncio\nasync def main(slow=False):\n    await first()\n    if slow:\n");
    for (int i = 0; i < 20; i++)
        g_string_append_printf(source, "        await other_%d()\n", i);
    g_string_append(source, "asyncio.run(main())\n");
    scratch_file("app.py", keep(g_string_free(source, FALSE)));
    Finished finished = CANCELSIM("run", "app.py", "--no-db");
    assert_contains(finished.out, " more things about unknown code (--verbose lists them)\n");
    assert_contains(finished.out, "assumed at app.py:3: ");
    assert_lacks(finished.out, "other_");
    assert_contains(CANCELSIM("run", "app.py", "--no-db", "--verbose").out, "other_19");
}

Test(cli_run, a_warning_about_python_source_is_called_one) {
    scratch_file("app.py", "import asyncio\nasync def work():\n    pass\nasync def main():\n    "
                           "await guard(work())\nasyncio.run(main())\n");
    Finished finished = CANCELSIM("run", "app.py", "--no-db");
    assert_status(finished, 0);
    assert_contains(finished.err, "app.py:5:11: warning: ");
}
