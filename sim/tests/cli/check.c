#include "tests/cli/samples.h"

#define CHECK(...) CANCELSIM("check", "--format", "text", __VA_ARGS__)

Test(cli_check, prints_only_a_count_when_all_pass) {
    write_scenario("s/a.json", PASSES);
    write_scenario("s/deeper/b.JSON", NEEDS_3_11);
    write_scenario("s/.hidden/c.json", BROKEN);
    write_scenario("s/lib.cancelsim.json", BROKEN);
    scratch_file("s/notes.txt", "no scenario");
    scratch_file("s/library.py", "import asyncio\n# asyncio.run(main()) is the caller's job\n");
    assert_status(run_shell("ln -s .. s/deeper/loop"), 0);
    Finished finished = CHECK("s", "--db", "t.db");
    assert_status(finished, 0);
    cr_assert_str_eq(finished.out, "2 scenarios, 12 runs: 12 passed\n");
    cr_assert_str_eq(run_shell("sqlite3 t.db 'SELECT count(*), min(scenario) FROM runs'").out,
                     "12|s/a.json\n");
}

Test(cli_check, takes_python_programs_from_a_folder) {
    scratch_file("s/app.py",
                 "import asyncio\nasync def main():\n    assert 1 == 2\nasyncio.run(main())\n");
    Finished finished = CHECK("s", "--no-db");
    assert_status(finished, 1);
    assert_contains(finished.out, "s/app.py:3:5: error: assert failed on ");
}

Test(cli_check, tells_a_program_from_a_library_by_parsing) {
    scratch_file("s/by_name.py", "from asyncio import run, sleep\nrun(sleep(1))\n");
    scratch_file("s/by_loop.py", "import asyncio as a\nloop = a.new_event_loop()\n"
                                 "loop.run_until_complete(a.sleep(1))\n");
    scratch_file("s/library.py", "'asyncio.run(f())'\nasync def f():\n"
                                 "    assert 0  # cancelsim: allow='lost-cancel'\n");
    scratch_file("s/old.py", "print 'hello'\n");
    assert_contains(CHECK("s", "--no-db", "--runtime", "cpython-3.13").out,
                    "2 scenarios, 2 runs, 2 searches: 4 passed");
    scratch_file("s/broken.py", "async def main(:\n");
    assert_contains(CHECK("s", "--no-db").err, "s/broken.py:1:");
}

Test(cli_check, finding_no_scenario_is_an_error) {
    scratch_file("empty/notes.txt", "");
    write_scenario("a.json", PASSES);
    Finished finished = CHECK("a.json", "empty");
    assert_status(finished, 2);
    assert_contains(finished.err, "no scenario in empty");
}

Test(cli_check, tells_a_failure_once_for_the_runtimes_that_share_it) {
    write_scenario("a.json", FAILS);
    Finished finished = CHECK("a.json", "--no-db");
    assert_status(finished, 1);
    const char *heading =
        "a.json:6:14: error: expectation \"order\" failed on cpython-3.10 to 3.15, micropython\n";
    cr_assert(g_str_has_prefix(finished.out, heading), "%s", finished.out);
    assert_lacks(finished.out + strlen(heading), "error:");
    assert_contains(finished.out, "\n1 scenario, 7 runs: 7 failed\n");
}

Test(cli_check, bad_input_stores_nothing_and_the_rest_is_still_checked) {
    write_scenario("s/a.json", FAILS);
    write_scenario("s/b.json", BROKEN);
    Finished finished = CHECK("s");
    assert_status(finished, 2);
    assert_contains(finished.err, "s/b.json:1:");
    assert_contains(finished.out, "7 failed, 1 refused as bad input\n");
    cr_assert(!scratch_has("traces"));
}

Test(cli_check, runtime_skips_in_a_folder_what_it_refuses_by_name) {
    write_scenario("s/a.json", PASSES);
    write_scenario("s/new/b.json", NEEDS_3_11);
    Finished finished = CHECK("s", "--no-db", "--runtime", "micropython");
    assert_status(finished, 0);
    assert_contains(finished.out, "1 run: 1 passed, 1 skipped");
    assert_status(CHECK("s/new/b.json", "--no-db", "--runtime", "micropython"), 2);
    assert_status(CHECK("s/new", "--no-db", "--runtime", "micropython"), 2);
}

Test(cli_check, warns_of_hazards_unless_they_are_expected) {
    write_scenario("a.json", LEAKS);
    Finished finished = CHECK("a.json", "--no-db");
    assert_status(finished, 0);
    assert_contains(finished.out, "warning: leaked-resource");
    assert_contains(finished.out, "7 passed, 1 warning\n");
    assert_status(CHECK("a.json", "--no-db", "--deny", "leaked-resource"), 1);
    write_scenario(
        "b.json",
        "{'coroutines': {'main': [{'open': 'x'}]}, 'expect': [{'hazard': 'leaked-resource'}]}");
    cr_assert_str_eq(CHECK("b.json", "--no-db").out, "1 scenario, 7 runs: 7 passed\n");
}

Test(cli_check, explores_a_scenario_that_asks_for_it) {
    write_scenario("sound.json", "{'explore': {}, 'coroutines': {'main': [{'open': 'port'}, "
                                 "{'try': [{'sleep': 1}], 'finally': [{'close': 'port'}]}]}}");
    write_scenario("leaks.json", "{'explore': {}, 'coroutines': {'main': [\n{'open': 'port'}, "
                                 "{'sleep': 1}, {'close': 'port'}]}}");
    cr_assert_str_eq(CHECK("sound.json").out, "1 scenario, 7 runs, 7 searches: 14 passed\n");
    Finished finished = CHECK("leaks.json");
    assert_status(finished, 1);
    assert_contains(finished.out, "leaks.json:2:2: error: explore found a counterexample on ");
    assert_contains(finished.out, "7 passed, 7 failed\n");
}

Test(cli_check, output_and_stored_order_do_not_depend_on_the_threads) {
    static const char *const texts[] = {PASSES, FAILS, LEAKS, NEEDS_3_11};
    write_scenario("s/0.json",
                   "{'coroutines': {'main': [{'repeat': 20000, 'do': [{'sleep': 1}]}]}}");
    for (size_t i = 0; i < 90; i++)
        write_scenario(formatted("s/%zu.json", i + 1), texts[i % G_N_ELEMENTS(texts)]);
    cr_assert_str_eq(CHECK("s", "--jobs", "1", "--db", "1.db").out,
                     CHECK("s", "--jobs", "5", "--db", "5.db").out);
    const char *runs = "'SELECT run_id, scenario, runtime FROM runs'";
    const char *stored = run_shell("sqlite3 5.db %s", runs).out;
    cr_assert_str_eq(run_shell("sqlite3 1.db %s", runs).out, stored);
    assert_contains(stored, "\n593|s/90.json|micropython\n");
}

Test(cli_check, json_has_each_file_and_the_totals) {
    write_scenario("s/a.json", FAILS);
    write_scenario("s/b.json", BROKEN);
    cr_assert_str_eq(
        from_json(
            "check s",
            "*[file['status'] for file in report['files']], "
            "report['files'][0]['runs'][6]['findings'][0]['line'], "
            "report['files'][1]['error']['line'], report['totals']['failed'], report['passed']"),
        "failed bad_input 6 1 7 False");
}

Test(cli_check, one_unexpected_runaway_is_enough) {
    const char *grows =
        "'coroutines': {'main': [{'while': true, 'do': [{'create_task': 'main'}]}]}";
    write_scenario("a.json", formatted("{%s}", grows));
    Finished finished = CHECK("a.json", "--no-db", "--max-tasks", "10");
    assert_status(finished, 1);
    assert_contains(finished.out,
                    "a.json: note: not tried after a runaway: cpython-3.11 to 3.15, micropython\n");
    assert_contains(finished.out, "7 runs: 6 skipped, 1 failed\n");
    write_scenario("b.json", formatted("{%s, 'expect': [{'outcome': 'limit'}]}", grows));
    cr_assert_str_eq(CHECK("b.json", "--no-db", "--max-tasks", "10").out,
                     "1 scenario, 7 runs: 7 passed\n");
}
