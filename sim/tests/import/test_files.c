// Files of tests as entries.
#include "frontend/python/import.h"
#include "tests/import/importing.h"

#define TESTS "sim/tests/import/project/tests/test_pool.py"
#define ON_ONE "--runtime", "cpython-3.13", "--no-db"

Test(import_tests, are_those_that_use_a_loop) {
    g_autoptr(Project) project = project_new(default_load_limits.file_bytes);
    g_auto(GStrv) names = import_test_names(project, repository_path(TESTS));
    cr_assert_str_eq(keep(g_strjoinv(" ", names)),
                     "test_safe test_raises test_cancel test_sync TestPatches.test_patched "
                     "TestPatches.test_skipped Case.test_query");
    g_auto(GStrv) none = import_test_names(
        project, scratch_file("test_it.py", "async def test(): pass\nasyncio.run(test())\n"));
    cr_assert_null(none[0]);
}

Test(import_tests, run_with_their_fixtures_parameters_and_patches) {
    static const char *const cases[][2] = {
        {"test_raises", "made\n1 empty text\nclosed\ntidy\nmade\n2 empty text\nclosed\ntidy\n"},
        {"test_safe", "made\nclosed\ntidy\nmade\nclosed\ntidy\nmade\nclosed\ntidy\n"},
        {"TestPatches::test_patched", "made\n5\nclosed\ntidy\n"},
        {"TestPatches.test_skipped", ""},
        {"test_sync", "tidy\ntidy\n"},
        {"test_plain", "tidy\nraised AssertionError\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        CancelsimScenario *scenario = imported_scenario(repository_path(TESTS), cases[i][0]);
        cr_expect_str_eq(logs_on(scenario, NULL), cases[i][1], "%s", cases[i][0]);
        cancelsim_scenario_free(scenario);
    }
}

Test(import_tests, must_pass_their_plain_run) {
    static const char *const bodies[] = {
        "async def test_it():\n    await asyncio.sleep(1)\n    assert 1 == 2\n",
        "async def test_it():\n    with pytest.raises(KeyError):\n        await asyncio.sleep(1)\n",
        ("class It(unittest.IsolatedAsyncioTestCase):\n    async def test_it(self):\n"
         "        await asyncio.sleep(1)\n        self.assertEqual(1, 2)\n"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(bodies); i++) {
        scratch_file("test_it.py", formatted("import asyncio, pytest, unittest\n%s", bodies[i]));
        assert_status(CANCELSIM("run", "test_it.py", ON_ONE), 1);
        assert_status(CANCELSIM("explore", "test_it.py", ON_ONE), 1);
    }
}

Test(import_tests, a_search_judges_the_code_under_test_and_not_the_test) {
    assert_status(CANCELSIM("explore", repository_path(TESTS), "--entry", "test_cancel", ON_ONE),
                  0);
    Finished leaking =
        CANCELSIM("explore", repository_path(TESTS), "--entry", "Case.test_query", ON_ONE);
    assert_status(leaking, 1);
    assert_contains(leaking.out, "pool.py:12:9: error: leaked-resource");
}

Test(import_tests, let_a_fixture_run_the_loop_around_its_yield) {
    scratch_file("test_it.py", "import asyncio, pytest\n"
                               "async def say(text):\n"
                               "    await asyncio.sleep(1)\n"
                               "    print(text)\n"
                               "@pytest.fixture\n"
                               "def server(event_loop):\n"
                               "    event_loop.run_until_complete(say('opened'))\n"
                               "    yield 7\n"
                               "    event_loop.run_until_complete(say('closed'))\n"
                               "async def test_it(server):\n"
                               "    await say(f'got {server}')\n"
                               "    assert server == 8\n");
    Finished failed = CANCELSIM("run", "test_it.py", ON_ONE);
    assert_status(failed, 1);
    assert_contains(failed.out, "log: got 7");
    assert_contains(failed.out, "log: closed");
    assert_contains(failed.out, "raised AssertionError at 3s");
}

Test(import_tests, are_not_the_demonstration_that_ends_firmware) {
    scratch_file("led_test.py", "import asyncio, machine\n"
                                "async def blink():\n"
                                "    await asyncio.sleep_ms(5)\n"
                                "    print('blinked')\n"
                                "def test_led():\n"
                                "    asyncio.run(blink())\n");
    Finished finished = CANCELSIM("run", "led_test.py", "--no-db");
    assert_status(finished, 0);
    assert_contains(finished.out, "log: blinked");
}

Test(import_tests, print_what_they_do_under_pytest) {
    const char *path = repository_path("sim/tests/import/project/tests/test_runner");
    CancelsimScenario *scenario = imported_scenario(formatted("%s.py", path), NULL);
    cr_assert_str_eq(logs_on(scenario, "cpython-3.13"), file_text(formatted("%s.txt", path)));
    cancelsim_scenario_free(scenario);
}

Test(import_tests, are_undecided_where_a_failure_may_come_of_an_unknown) {
    static const struct {
        const char *body;
        int status;
    } cases[] = {
        {"seen = []; net.subscribe(seen.append); await net.publish(1); assert seen", 3},
        {"with pytest.raises(KeyError): await net.get('nothing')", 3},
        {"import time; began = time.time(); await asyncio.sleep(1); assert time.time() > began + 1",
         3},
        {"with net.ignoring(): raise KeyError", 3},
        {"await net.publish(1); assert len([]) == 1", 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        scratch_file("test_it.py",
                     formatted("import asyncio, net, pytest\nasync def test_it():\n    %s\n",
                               cases[i].body));
        assert_status(CANCELSIM("run", "test_it.py", ON_ONE), cases[i].status);
        assert_status(CANCELSIM("check", "test_it.py", ON_ONE), cases[i].status);
        assert_status(CANCELSIM("explore", "test_it.py", ON_ONE), cases[i].status);
    }
}

Test(import_tests, may_be_left_waiting_only_by_a_cancel) {
    const char *source = "import asyncio\n"
                         "async def test_it():\n"
                         "    gate = asyncio.Event()\n"
                         "    try: await asyncio.sleep(1); %s\n"
                         "    finally: await gate.wait(); gate.clear()\n";
    g_auto(GStrv) halves = g_strsplit(source, "%s", 2);
    scratch_file("test_it.py", formatted("%sgate.set()%s", halves[0], halves[1]));
    assert_status(CANCELSIM("explore", "test_it.py", ON_ONE), 0);
    scratch_file("test_it.py", formatted("%spass%s", halves[0], halves[1]));
    assert_status(CANCELSIM("explore", "test_it.py", ON_ONE), 1);
}

Test(import_tests, may_have_helpers_of_any_name) {
    scratch_file("testing_aids.py", "def check(lock): assert not lock.locked()\n");
    scratch_file("test_it.py",
                 "import asyncio, testing_aids, unittest\n"
                 "class It(unittest.TestCase):\n"
                 "    def _run(self, work): return asyncio.run(work)\n"
                 "    def test_it(self): self.assertEqual(self._run(self._call()), 1)\n"
                 "    async def _call(self):\n"
                 "        lock = asyncio.Lock()\n"
                 "        await lock.acquire()\n"
                 "        try: await asyncio.sleep(1); lock.release()\n"
                 "        finally: testing_aids.check(lock)\n"
                 "        return 1\n");
    assert_status(CANCELSIM("check", "test_it.py", ON_ONE), 0);
}
