// What a verdict says of the code that was reached, and where it is given.
#include "tests/support/support.h"

#define LEAK "await lock.acquire(); await net.write(); lock.release()"

static void write_program(const char *path, const char *directive, const char *body) {
    scratch_file(path, formatted("import asyncio, net  %s\nlock = asyncio.Lock()\n"
                                 "async def main():\n%s\nasyncio.run(main())\n",
                                 directive, body));
}

static Finished explore(const char *directive, const char *body) {
    write_program("app.py", directive, body);
    return CANCELSIM("explore", "app.py", "--no-db", "--runtime", "cpython-3.13");
}

Test(cli_reach, dead_code_is_listed_and_is_no_obstacle) {
    Finished finished = explore("", "    await asyncio.sleep(1)\n"
                                    "    async with lock: pass\n"
                                    "    if len([]):\n"
                                    "        try: await asyncio.sleep(2)\n"
                                    "        except OSError: pass");
    assert_status(finished, 0);
    cr_assert(g_str_has_prefix(finished.out, "holds: no run fails in app.py on cpython-3.13\n"));
    assert_contains(finished.out, "reached: 2 of 3 awaits, and cancelled 1; 0 of 1 except clause\n"
                                  "  never reached: app.py:7: try: await asyncio.sleep(2)\n"
                                  "  never reached: app.py:8: except OSError: pass\n");
}

Test(cli_reach, code_past_until_leaves_no_verdict) {
    const char *body = "    for tick in range(100): await asyncio.sleep(1)\n    " LEAK;
    Finished finished = explore("# cancelsim: until=10", body);
    assert_status(finished, 3);
    assert_contains(finished.out, "the await at app.py:5 lies beyond the bounds");
    assert_status(run_shell("for k in 1 2; do cancelsim explore app.py --runtime cpython-3.13 "
                            "--shard $k/2 --db s.db; done; cancelsim merge s.db --no-db"),
                  3);
    assert_status(explore("# cancelsim: until=10", formatted("%s # cancelsim: allow='*'", body)),
                  0);
    assert_status(explore("# cancelsim: until=200", body), 1);
}

#define AFTER_TWO_CANCELS(steps)                                                                   \
    "    try: await asyncio.sleep(1)\n"                                                            \
    "    except asyncio.CancelledError:\n"                                                         \
    "        try: await asyncio.sleep(1)\n"                                                        \
    "        except asyncio.CancelledError: " steps "\n"                                           \
    "        raise"

Test(cli_reach, a_handler_of_a_second_cancel_raises_that_bound) {
    Finished sound = explore("", AFTER_TWO_CANCELS("raise"));
    assert_status(sound, 0);
    assert_contains(sound.out, "up to 2 outside cancels");
    Finished broken = explore("", AFTER_TWO_CANCELS("assert False"));
    assert_status(broken, 3);
    assert_contains(broken.out, "explore={\"max_cancels\": 2}");
    assert_status(explore("# cancelsim: explore={'max_cancels': 0}", AFTER_TWO_CANCELS("raise")),
                  0);
}

Test(cli_reach, code_behind_a_third_guess_is_searched_too) {
    Finished finished = explore("", "    if await net.a() is None and await net.b() is None:\n"
                                    "        if await net.c() is None: " LEAK);
    assert_status(finished, 1);
    assert_contains(finished.out, "up to 3 surprises");
}

Test(cli_reach, code_behind_a_long_unknown_list_is_searched_too) {
    Finished finished = explore("", "    await net.open()\n"
                                    "    for i, row in enumerate(net.rows()):\n"
                                    "        if i == 50: " LEAK);
    assert_status(finished, 1);
    assert_contains(finished.out, "up to 50 surprises");
}

Test(cli_reach, a_search_that_could_cancel_nothing_is_no_pass) {
    Finished finished = explore("", "    net.send()");
    assert_status(finished, 3);
    assert_contains(finished.out, "no cancel could be tried");
    assert_status(explore("# cancelsim: explore={'cancel': []}", "    net.send()"), 0);
}

Test(cli_reach, an_expectation_about_the_end_needs_a_run_that_ends) {
    Finished finished =
        explore("# cancelsim: explore={'cancel': [], 'expect': [{'at_end': False}]}",
                "    while True: await asyncio.sleep(1)");
    assert_status(finished, 3);
    assert_contains(finished.out, "the expectation at app.py:1 was never judged");
}

#define WAIT_FOR "    await asyncio.wait_for(asyncio.sleep(1), 2)"

Test(cli_reach, the_verdict_names_the_versions_of_the_project_on_which_it_fails) {
    write_program("src/app.py", "", WAIT_FOR);
    Finished every = CANCELSIM("explore", "src/app.py", "--no-db");
    assert_status(every, 1);
    assert_contains(every.out, "on cpython-3.10 and 3.11; no run fails on cpython-3.12 to 3.15\n");
    scratch_file("pyproject.toml", "[project]\nrequires-python = '>=3.14'\n");
    assert_contains(CANCELSIM("explore", "src/app.py", "--no-db").out,
                    "holds: no run fails in src/app.py on cpython-3.14 and 3.15\n");
    scratch_file("pyproject.toml", "[tool.cancelsim]\nallow = ['lost-cancel']\n");
    scratch_file(".python-version", "3.11\n");
    assert_contains(CANCELSIM("check", "src", "--no-db").out, "1 run, 1 search: 2 passed");
    assert_contains(CANCELSIM("check", "src", "--no-db", "--verbose").out, "reached: 1 of 1 await");
    assert_contains(CANCELSIM("run", "src/app.py", "--no-db").out, "on cpython-3.11\n");
}

Test(cli_reach, check_searches_python_and_leaves_out_other_json) {
    write_program("app.py", "", "    " LEAK);
    scratch_file("package.json", "{\"main\": \"index.js\", \"scripts\": {\"test\": \"jest\"}}");
    scratch_file("tsconfig.json", "{\n  // strict\n  \"compilerOptions\": {},\n}");
    Finished finished = CANCELSIM("check", ".", "--no-db", "--runtime", "cpython-3.13");
    assert_status(finished, 1);
    assert_contains(finished.out, "2 JSON files left out as no scenarios");
    assert_status(CANCELSIM("check", ".", "--no-db", "--allow", "all"), 0);
    assert_status(CANCELSIM("check", "package.json", "--no-db"), 2);
    static const char *const slips[] = {"{\"corutines\": {\"main\": []}}", "{\"coroutines\": {", "",
                                        "{\"main\": [{\"sleep\": 1}]}"};
    for (size_t i = 0; i < G_N_ELEMENTS(slips); i++) {
        scratch_file("slips/a.json", slips[i]);
        assert_contains(CANCELSIM("check", "slips", "--no-db").err, "slips/a.json");
    }
}

Test(cli_reach, explore_has_annotations_and_junit) {
    write_program("app.py", "", "    " LEAK);
    Finished finished =
        CANCELSIM("explore", "./app.py", "--no-db", "--format", "github", "--junit", "r.xml");
    assert_status(finished, 1);
    assert_contains(finished.out, "\n::error file=app.py,line=4,");
    cr_assert_str_eq(run_shell("xmllint --xpath 'count(//failure)' r.xml").out, "6\n");
    scratch_file("app.py", "def (");
    assert_status(CANCELSIM("explore", "app.py", "--no-db", "--junit", "r.xml"), 2);
    cr_assert_str_eq(run_shell("xmllint --xpath 'count(//error)' r.xml").out, "1\n");
}

Test(cli_reach, a_pattern_that_no_run_matched_is_pointed_out) {
    write_program("app.py",
                  "# cancelsim: explore={'expect': [{'whenever': 'opne', 'then': 'shut'}]}",
                  "    print('open'); await net.write()");
    assert_contains(CANCELSIM("explore", "app.py", "--no-db").out,
                    "no run matched the first pattern of the expectation at app.py:1");
    assert_contains(CANCELSIM("check", "app.py", "--no-db").out, "an expectation tested nothing");
}

Test(cli_reach, a_raised_exception_shows_its_message) {
    write_program("app.py", "",
                  "    try: raise OSError('no \\x1b[route')\n    except OSError: pass");
    assert_contains(CANCELSIM("run", "app.py", "--no-db").out, "raised: OSError: no \\x1b[route\n");
}

Test(cli_reach, each_test_of_a_file_has_a_verdict_of_its_own) {
    scratch_file("tests/pool.py",
                 "import asyncio, net\nlock = asyncio.Lock()\nasync def save():\n    " LEAK);
    scratch_file("tests/test_pool.py", "import pool\n"
                                       "async def test_sum():\n    assert 1 + 1 == 2\n"
                                       "async def test_leak():\n    await pool.save()\n");
    scratch_file(".python-version", "3.13\n");
    Finished finished = CANCELSIM("explore", "tests/test_pool.py", "--no-db");
    assert_status(finished, 1);
    assert_contains(finished.out, "holds: no run fails in tests/test_pool.py::test_sum on");
    assert_contains(finished.out, "FAILS: 1 counterexample in tests/test_pool.py::test_leak on");
    assert_status(CANCELSIM("explore", "tests/test_pool.py", "--no-db", "--entry", "test_sum"), 0);
    assert_contains(CANCELSIM("check", ".", "--no-db", "--junit", "r.xml").out,
                    "2 scenarios, 2 runs, 2 searches: 3 passed, 1 failed");
    cr_assert_str_eq(run_shell("xmllint --xpath 'string(//*[failure]/@classname)' r.xml").out,
                     "./tests/test_pool.py::test_leak\n");
}

Test(cli_reach, code_that_lies_deeper_than_any_probe_is_no_pass) {
    Finished finished = explore("", "    batch = []\n"
                                    "    async for row in net.rows():\n"
                                    "        batch.append(row)\n"
                                    "        if len(batch) == 1000: " LEAK);
    cr_assert(finished.status == 1 || finished.status == 3, "%s", finished.out);
    assert_contains(finished.out, "998");
}

#define IF_IT_FAILED                                                                               \
    "    task = asyncio.create_task(net.get())\n"                                                  \
    "    try: await asyncio.wait([task])\n"                                                        \
    "    finally: task.cancel()\n"                                                                 \
    "    if task.exception(): "

Test(cli_reach, an_assumption_that_hides_code_is_doubted) {
    Finished sound = explore("", IF_IT_FAILED "await net.report()");
    assert_status(sound, 0);
    assert_contains(sound.out, "also where unknown work raises what no handler names");
    assert_status(explore("", IF_IT_FAILED LEAK), 1);
    assert_status(explore("# cancelsim: explore={'guesses': 0}", IF_IT_FAILED LEAK), 0);
}

Test(cli_reach, a_doubt_fails_only_the_code_that_it_was_raised_for) {
    const char *body = "    await lock.acquire()\n"
                       "    try: await net.get()\n"
                       "    except asyncio.CancelledError: lock.release(); raise\n"
                       "    lock.release()\n" IF_IT_FAILED "await net.report()";
    Finished finished = explore("", body);
    assert_status(finished, 3);
    assert_contains(finished.out, "explore={\"doubts\": [\"errors\"]}");
    assert_status(explore("# cancelsim: explore={'doubts': ['errors']}", body), 1);
}

Test(cli_reach, an_entry_may_be_given_what_it_has_a_default_for) {
    scratch_file("app.py", "import asyncio\nlock = asyncio.Lock()\n"
                           "async def send(retry=False):\n"
                           "    await net.open()\n    if retry: " LEAK "\n");
    assert_status(CANCELSIM("explore", "app.py", "--no-db", "--runtime", "cpython-3.13"), 1);
}

Test(cli_reach, a_risk_in_a_cancelled_run_does_not_hide_the_harm_of_an_endless_one) {
    Finished finished = explore("", "    async def save(): await asyncio.sleep(1); raise OSError\n"
                                    "    task = asyncio.create_task(save())\n"
                                    "    while True: await asyncio.sleep(1)");
    assert_status(finished, 1);
    assert_contains(finished.out, "error: unretrieved-exception");
}

Test(cli_reach, check_takes_the_budgets_of_a_search) {
    write_program("app.py", "", "    for _ in range(9): await asyncio.sleep(1)");
    assert_status(CANCELSIM("check", "app.py", "--no-db", "--max-states", "2"), 3);
    assert_status(CANCELSIM("check", "app.py", "--no-db", "--search-time", "0"), 2);
}

#define RELEASED_UNLESS(condition)                                                                 \
    "    await lock.acquire()\n"                                                                   \
    "    try: await asyncio.sleep(1)\n"                                                            \
    "    finally:\n"                                                                               \
    "        if not (" condition "): lock.release()"

Test(cli_reach, a_branch_with_no_await_is_not_hidden_by_a_bound_or_the_platform) {
    const char *three = RELEASED_UNLESS("net.a is None and net.b is None and net.c is None");
    assert_status(explore("", three), 1);
    assert_status(explore("# cancelsim: explore={'guesses': 2}", three), 0);
    assert_status(explore("; import sys", RELEASED_UNLESS("sys.platform == 'win32'")), 1);
    assert_status(explore("", "    class Link:\n"
                              "        def __init__(self): self.keeps = False\n"
                              "    link = Link()\n"
                              "    setattr(link, net.name, True)\n" RELEASED_UNLESS("link.keeps")),
                  1);
}

Test(cli_reach, uncancel_is_no_excuse_for_a_loop_that_no_cancel_can_stop) {
    const char *loop = "    while True:\n"
                       "        try: await net.poll()\n"
                       "        except asyncio.CancelledError: asyncio.current_task().uncancel()";
    assert_status(explore("", loop), 1);
    assert_status(explore("", formatted("%s; break\n    await net.close()", loop)), 0);
}

Test(cli_reach, a_stream_that_is_stepped_by_hand_comes_to_its_end) {
    assert_status(explore("", "    rows, seen = net.rows(), []\n"
                              "    try:\n"
                              "        while True: seen.append(await rows.__anext__())\n"
                              "    except StopAsyncIteration: pass"),
                  0);
}

Test(cli_reach, a_walk_of_an_unknown_tree_comes_to_its_leaves) {
    assert_status(explore("", "    async def walk(node):\n"
                              "        for child in await net.children(node): await walk(child)\n"
                              "    await walk(0)"),
                  0);
}

Test(cli_reach, a_server_need_not_have_signals_on_another_platform) {
    assert_status(explore("; import signal, sys",
                          "    stop, loop = asyncio.Event(), asyncio.get_running_loop()\n"
                          "    if sys.platform != 'win32':\n"
                          "        loop.add_signal_handler(signal.SIGTERM, stop.set)\n"
                          "    await stop.wait()"),
                  0);
}

Test(cli_reach, a_coroutine_that_nothing_names_is_listed) {
    Finished finished = explore("", "    await net.serve('app:spare')\nasync def spare(): " LEAK);
    assert_status(finished, 0);
    assert_contains(finished.out, "never reached: app.py:5: async def spare()");
}

Test(cli_reach, a_group_may_be_raised_and_the_wall_clock_may_show_any_time) {
    assert_status(explore("", "    try: await net.get()\n    except ExceptionGroup: " LEAK), 1);
    scratch_file("app.py",
                 "import asyncio, time\nlock = asyncio.Lock()\n"
                 "async def main():\n"
                 "    await asyncio.sleep(1)\n"
                 "    if time.time() % 3600 > 3000:\n"
                 "        await lock.acquire(); await asyncio.sleep(1); lock.release()\n");
    assert_status(CANCELSIM("explore", "app.py", "--no-db", "--runtime", "cpython-3.13"), 1);
}
