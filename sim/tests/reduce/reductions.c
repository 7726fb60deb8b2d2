#include "api/library.h"
#include "tests/reduce/compare.h"
#include "tests/support/support.h"

static SearchResult *search_file(const char *path, RuntimeId runtime, Reduction reduction,
                                 uint64_t max_states) {
    CancelsimError *error = NULL;
    Scenario *scenario = cancelsim_load(path, NULL, &error);
    cr_assert_not_null(scenario, "%s", error ? error->message : "");
    SearchOptions options = search_default_options(runtime);
    options.reduction = reduction;
    options.max_states = max_states;
    options.max_seconds = G_MAXDOUBLE;
    SearchResult *result = search_run(scenario, &options);
    scenario_free(scenario);
    return result;
}

static const char *with_clients(const char *name, int clients) {
    GString *text = g_string_new(file_text(formatted("sim/tests/reduce/cases/%s.py", name)));
    g_string_replace(text, "range(10)", formatted("range(%d)", clients), 0);
    return scratch_file("app.py", keep(g_string_free(text, false)));
}

Test(reduce_scale, each_case_is_decided_within_so_many_states) {
    static const struct {
        const char *name;
        int clients;
        SearchVerdict verdict;
        uint64_t states;
    } cases[] = {
        {"sound-lock", 6, VERDICT_HOLDS, 600},
        {"sound-queue", 6, VERDICT_HOLDS, 5000},
        {"sound-pool", 5, VERDICT_HOLDS, 3000},
        {"sound-list", 6, VERDICT_HOLDS, 3000},
        {"sound-results", 5, VERDICT_HOLDS, 3000},
        {"sound-await-each", 6, VERDICT_HOLDS, 10000},
        {"sound-named", 10, VERDICT_HOLDS, 5000},
        {"sound-forever", 10, VERDICT_HOLDS, 3000},
        {"sound-managed-pool", 10, VERDICT_HOLDS, 5000},
        {"sound-workers", 5, VERDICT_HOLDS, 15000},
        {"sound-rounds", 10, VERDICT_HOLDS, 2000},
        {"sound-retry", 10, VERDICT_HOLDS, 5000},
        {"sound-registry", 10, VERDICT_HOLDS, 2000},
        {"sound-jobs", 10, VERDICT_HOLDS, 2000},
        {"sound-handlers", 6, VERDICT_HOLDS, 8000},
        {"sound-five-permits", 6, VERDICT_HOLDS, 6000},
        {"needle-tie", 10, VERDICT_FAILS, 15000},
        {"sound-mpy-report", 0, VERDICT_HOLDS, 20},
        {"sound-mpy-bus", 10, VERDICT_HOLDS, 8000},
        {"sound-objects", 10, VERDICT_HOLDS, 5000},
        {"sound-mpy-threshold", 0, VERDICT_HOLDS, 50},
        {"sound-mpy-countdown", 0, VERDICT_HOLDS, 50},
        {"needle-mended", 10, VERDICT_HOLDS, 3000},
        {"needle", 10, VERDICT_FAILS, 10000},
        {"needle-deep", 10, VERDICT_FAILS, 10000},
        {"sound-latency", 0, VERDICT_HOLDS, 10},
        {"sound-token-bucket", 0, VERDICT_HOLDS, 100},
        {"sound-bucket-forever", 0, VERDICT_HOLDS, 5000},
        {"sound-mpy-lock", 10, VERDICT_HOLDS, 3000},
        {"sum-of-sleeps", 0, VERDICT_FAILS, 20},
        {"slow-reply", 0, VERDICT_FAILS, 20},
        {"slow-reply-rounded", 0, VERDICT_FAILS, 20},
        {"sound-mpy-counter", 0, VERDICT_HOLDS, 10},
        {"sound-mpy-debounce", 0, VERDICT_HOLDS, 50},
        {"sound-mpy-toggle", 0, VERDICT_HOLDS, 20},
        {"sound-mpy-firmware", 0, VERDICT_HOLDS, 50},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        RuntimeId runtime =
            strstr(cases[i].name, "mpy-") ? RUNTIME_MICROPYTHON : RUNTIME_CPYTHON_3_13;
        SearchResult *result = search_file(with_clients(cases[i].name, cases[i].clients), runtime,
                                           REDUCE_AS_NEEDED, 20000);
        cr_expect_eq(result->verdict, cases[i].verdict, "%s: %s", cases[i].name,
                     verdict_name(result->verdict));
        cr_expect_leq(result->coverage.states, cases[i].states, "%s: %" PRIu64, cases[i].name,
                      result->coverage.states);
        search_result_free(result);
    }
}

static void expect_no_proof(const char *source) {
    const char *path = scratch_file("app.py", source);
    SearchResult *exact = search_file(path, RUNTIME_CPYTHON_3_13, REDUCE_NOTHING, UINT64_MAX);
    SearchResult *relaxed =
        search_file(path, RUNTIME_CPYTHON_3_13, REDUCE_RELAXED_ONLY, UINT64_MAX);
    cr_expect_eq(exact->verdict, VERDICT_FAILS, "%s", source);
    cr_expect_eq(relaxed->verdict, VERDICT_UNDECIDED, "%s", source);
    search_result_free(exact);
    search_result_free(relaxed);
}

#define CLIENTS                                                                                    \
    "import asyncio, net\nseen = []\nasync def client(i):\n    try:\n        await net.a()\n"      \
    "        await net.b()\n    except asyncio.CancelledError:\n        seen.append(i)\n"          \
    "        raise\n    return i\nasync def main():\n"                                             \
    "    tasks = [asyncio.create_task(client(i)) for i in range(3)]\n"

// Each of these can fail only in a way that tells the clients apart.
Test(reduce_symmetry, no_proof_is_given_where_the_order_shows) {
    static const char *const bodies[] = {
        "    assert await asyncio.gather(*tasks) != [0, 1, 2]",
        "    assert (await asyncio.gather(*tasks))[0] != 0",
        "    assert len(await asyncio.gather(*tasks)) != 3",
        "    assert [await t for t in tasks] != [0, 1, 2]",
        "    await net.c()\n    assert [t.done() for t in tasks] != [False, True, False]",
        "    await net.c()\n    for t in tasks:\n        if not t.done():\n            break\n"
        "        seen.append(t)\n    assert len(seen) != 1 or len(asyncio.all_tasks()) != 2",
        "    await tasks[2]\n    assert tasks[0].done() or not tasks[1].done()",
        "    await net.c()\n    for t in tasks:\n        t.cancel()\n"
        "    await asyncio.wait(tasks)\n    assert seen != [0, 2]",
        "    await net.c()\n    for t in tasks:\n        t.cancel()\n    await "
        "asyncio.wait(tasks)\n"
        "    assert t.cancelled() or len(seen) != 2",
        "    done, _ = await asyncio.wait(tasks)\n    assert [t.result() for t in done] != [2, 0, "
        "1]",
        "    assert [await t for t in asyncio.as_completed(tasks)] != [1, 2, 0]",
        "    try:\n        await asyncio.gather(*tasks)\n    finally:\n        assert seen != [1]",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(bodies); i++)
        expect_no_proof(formatted(CLIENTS "%s\nasyncio.run(main())\n", bodies[i]));
}

// Each fails only in a certain round, or for a certain client, or by the order of the keys.
Test(reduce_items, no_proof_is_given_where_what_a_loop_hands_out_matters) {
    static const char *const bodies[] = {
        "    for n in range(4):\n        await net.a()\n        assert n < 3",
        "    for n in range(3):\n        await net.a()\n        seen.append(0)\n"
        "    assert len(seen) < 9",
        "    for n in range(3):\n        await net.a()\n        assert 2 ** n != 4",
        "    for word in ('a', 'b', 'c'):\n        await net.a()\n        assert word != 'c'",
        "    n = 4\n    while n:\n        await net.a()\n        n -= 1\n        assert n > 0",
        "    n = 0\n    while n < 30:\n        await net.a()\n        n += 10\n    assert 0 not in "
        "(n - 30,)",
        "    await net.a()\n    assert i != 2",
        "    await net.a()\n    table[i] = 1\n    assert list(table) != [2, 0, 1]",
        "    await net.a()\n    table[i] = 1\n    assert len(table) < 3 or table.popitem()[0] != i",
        "    await net.a()\n    table[i] = 1\n    assert 1 not in table",
        "    await net.a()\n    table[i // 2] = table.get(i // 2, 0) + 1\n    assert table[i // 2] "
        "< 2",
        "    seen.append(i)\n    await net.a()\n    assert seen[0] is not i",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(bodies); i++)
        expect_no_proof(formatted("import asyncio, net\nseen = []\ntable = {}\n"
                                  "async def client(i):\n%s\nasync def main():\n"
                                  "    await asyncio.gather(*(client(i) for i in range(3)))\n"
                                  "asyncio.run(main())\n",
                                  bodies[i]));
    expect_no_proof("import asyncio, net\nonline = set()\nasync def client(name):\n"
                    "    assert name not in online\n    online.add(name)\n    await net.a()\n"
                    "async def main():\n"
                    "    await asyncio.gather(*(client(name) for name in ['a', 'b', 'a']))\n"
                    "asyncio.run(main())\n");
}

// Only one order of the clients' ends fails each.
Test(reduce_symmetry, any_object_of_a_list_may_be_next) {
    static const char *const orders[] = {"[1, 2, 3]", "[3, 2, 1]", "[2, 3, 1]"};
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++)
        expect_no_proof(formatted(
            "import asyncio, net\nended = 0\nclass Client:\n    async def run(self):\n"
            "        global ended\n        await net.a()\n        self.place = ended = ended + 1\n"
            "async def main():\n    clients = [Client() for _ in range(3)]\n"
            "    await asyncio.gather(*[c.run() for c in clients])\n"
            "    assert [c.place for c in clients] != %s\nasyncio.run(main())\n",
            orders[i]));
}

// Whichever of the two kinds of waiter came first, the other may have.
Test(reduce_symmetry, either_waiter_may_be_first_in_line) {
    static const char *const guards[] = {"Lock()", "Semaphore(1)"};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(guards); i++)
        expect_no_proof(
            formatted("import asyncio, net\nguard = asyncio.%s\nserved = []\nslow = 0\n"
                      "async def client():\n    global slow\n    await net.a()\n    slow = is_slow "
                      "= not slow\n"
                      "    await net.b()\n    async with guard:\n        served.append(is_slow)\n"
                      "async def main():\n    async with guard:\n"
                      "        tasks = [asyncio.create_task(client()) for _ in range(2)]\n"
                      "        await net.c()\n        both = 'waiters:2' in repr(guard)\n"
                      "    await asyncio.gather(*tasks)\n    assert not both or served[0] != %s\n"
                      "asyncio.run(main())\n",
                      guards[i / 2], i % 2 ? "True" : "False"));
}

// Only a timer tells the two apart, and the one that it spares must be the first to go on.
Test(reduce_symmetry, a_task_that_a_timer_refers_to_has_no_twin) {
    expect_no_proof(
        "# cancelsim: explore={\"max_cancels\": 0}\nimport asyncio, net\ndone = 0\n"
        "async def client():\n    global done\n    await net.a()\n    done += 1\n"
        "def check(task):\n    global done\n    done = 9 if done and not task.done() else done\n"
        "async def main():\n    for i in range(2):\n        task = asyncio.create_task(client())\n"
        "        if not i:\n            asyncio.get_running_loop().call_later(1, check, task)\n"
        "    await asyncio.sleep(2)\n    assert done < 9\nasyncio.run(main())\n");
}

// Each fails only after many rounds, so forgetting too much would come back to a state first.
Test(reduce_forgetting, a_value_that_is_looked_at_is_kept) {
    static const char *const tests[] = {
        "n != 40",
        "n < 40",
        "40 > n",
        "n <= 5 or n <= 100",
        "n + 5 < 100",
        "n + -90 < 10",
        "n - 90 != 10",
        "n * -1 > -100",
        "n < 2 or n < 150 - n",
        "down > -100",
        "down + 100",
        "n % 7 != 3 or n % 5 != 4",
        "n & 31 != 30",
        "f'{n}' != '40'",
        "'%d' % n != '40'",
        "'{}'.format(n) != '40'",
        "f'{n}'[0] != '9'",
        "len(str(n)) < 2",
        "str([n]) != '[40]'",
        "n not in (40, 41)",
        "n not in {40: 0}",
        "len('x' * n) < 40",
        "list(range(99))[n] < 40",
        "1 // (n + -40) != 99",
        "max(n, 3) < 40",
        "round(n / 2) < 20",
        "n * n + 1 < 1600",
        "n ** 2 < 1600",
        "n << 2 < 160",
        "hex(n) != '0x28'",
        "str(n).encode() != b'40'",
        "b'%d' % n != b'40'",
        "'%c' % n != 'A'",
        "400 // n > 9",

        "time.ticks_diff(time.ticks_ms(), start) < 4000",
        "time.ticks_diff(start, time.ticks_ms()) > -4000",
        "time.ticks_diff(time.ticks_ms(), start) / 1000 < 4",
        "time.ticks_diff(time.ticks_ms(), start) // 1000 < 4",
        "total < 4000",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tests); i++) {
        const char *path = scratch_file(
            "app.py",
            formatted("import asyncio, time\nasync def main():\n    n = down = total = 0\n    "
                      "start = time.ticks_ms()\n"
                      "    while True:\n        n += 1\n        down -= 1\n        before = "
                      "time.ticks_ms()\n        await asyncio.sleep_ms(100)\n"
                      "        total += time.ticks_diff(time.ticks_ms(), before)\n       "
                      " assert %s\nasyncio.run(main())\n",
                      tests[i]));
        SearchResult *result = search_file(path, RUNTIME_MICROPYTHON, REDUCE_AT_ONCE, 20000);
        cr_expect_eq(result->verdict, VERDICT_FAILS, "%s: %s", tests[i],
                     verdict_name(result->verdict));
        search_result_free(result);
    }
}

Test(reduce_forgetting, a_count_that_an_expectation_reads_in_the_log_is_kept) {
    const char *path =
        scratch_file("app.py", "# cancelsim: explore={\"expect\": [{\"never\": \"beat "
                               "40\"}]}\nimport asyncio\nasync def main():\n"
                               "    n = 0\n    while True:\n        n += 1\n        print(f'beat "
                               "{n}')\n        await asyncio.sleep(1)\nasyncio.run(main())\n");
    SearchResult *result = search_file(path, RUNTIME_CPYTHON_3_13, REDUCE_AT_ONCE, 20000);
    cr_expect_eq(result->verdict, VERDICT_FAILS);
    search_result_free(result);
}

Test(reduce_command, threads_change_nothing) {
    const char *const names[] = {"sound-pool", "needle"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        with_clients(names[i], i ? 7 : 4);
        const char *command = "cancelsim explore app.py --runtime cpython-3.13 --no-db "
                              "--search-time 600 --format json --jobs";
        Finished alone = run_shell("%s 1 | grep -v seconds", command);
        assert_status(alone, (int)i);
        cr_assert_str_eq(run_shell("%s 3 | grep -v seconds", command).out, alone.out);
    }
}

// `make reductions` compares many more.
Test(reduce_random, verdicts_and_findings_are_the_same_without_the_reductions) {
    ReductionTotals totals = {0};
    for (uint32_t seed = 1; seed <= 40; seed++) {
        g_autofree char *difference = compare_reductions(seed, 300, &totals);
        cr_expect_null(difference, "seed %u: %s", seed, difference);
    }
    cr_assert(totals.compared >= 25 && totals.proved >= 10 && totals.failing >= 5);
}
