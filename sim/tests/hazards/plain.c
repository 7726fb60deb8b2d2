// How a plain run of Python is judged, with nothing expected of it.
#include "tests/support/support.h"

static Finished run_python(const char *runtime, const char *text) {
    scratch_file("app.py", formatted("import asyncio\n%s\nasyncio.run(main())\n", text));
    return CANCELSIM("run", "app.py", "--runtime", runtime, "--no-db", "--format", "json",
                     "--max-steps", "20M");
}

static void assert_outcome(Finished run, int status, const char *outcome) {
    assert_status(run, status);
    assert_contains(run.out, formatted("\"outcome\": \"%s\"", outcome));
}

Test(plain_python, a_death_fails_with_its_message_unless_it_is_expected) {
    const char *dies = "async def main():\n    raise OSError('no route')";
    Finished run = run_python("cpython-3.13", dies);
    assert_outcome(run, 1, "raised");
    assert_contains(run.out, "died of OSError: no route");
    const char *expected = formatted("# cancelsim: expect=[{'outcome': 'raised'}]\n%s", dies);
    assert_outcome(run_python("cpython-3.13", expected), 0, "raised");
    assert_outcome(run_python("cpython-3.13", "async def main():\n    raise SystemExit"), 0,
                   "raised");
}

Test(plain_python, an_endless_loop_is_stopped_and_passes) {
    assert_outcome(run_python("micropython", "async def main():\n"
                                             "    count = 0\n"
                                             "    while True:\n"
                                             "        count += 1\n"
                                             "        await asyncio.sleep_ms(100)"),
                   0, "running");
    assert_outcome(run_python("cpython-3.13", "async def tick(delay):\n"
                                              "    while True:\n"
                                              "        await asyncio.sleep(delay)\n"
                                              "async def main():\n"
                                              "    await asyncio.gather(tick(1), tick(7))"),
                   0, "running");
}

Test(plain_python, a_long_loop_that_will_end_is_not_stopped) {
    static const char *const programs[] = {
        "async def main():\n    for _ in range(5000):\n        await asyncio.sleep(1)",
        "async def main():\n    count = 0\n    while True:\n        count += 1\n"
        "        await asyncio.sleep(1)\n        if count == 5000:\n            break",
        "async def tick():\n    while True:\n        await asyncio.sleep(1)\n"
        "async def main():\n    try:\n        await asyncio.wait_for(tick(), 5000)\n"
        "    except TimeoutError:\n        pass",
        "async def tick(done):\n    count = 0\n    while True:\n        count += 1\n"
        "        await asyncio.sleep(1)\n        if count == 5000:\n            done.set()\n"
        "async def main():\n    done = asyncio.Event()\n"
        "    task = asyncio.create_task(tick(done))\n    await done.wait()",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(programs); i++)
        assert_outcome(run_python("cpython-3.13", programs[i]), 0, "returned");
}

Test(plain_python, serving_is_no_deadlock_but_waiting_for_a_lock_is) {
    assert_outcome(run_python("cpython-3.13", "async def main():\n    await asyncio.Future()"), 0,
                   "running");
    assert_outcome(run_python("cpython-3.13",
                              "async def twice(lock):\n"
                              "    async with lock, lock:\n"
                              "        pass\n"
                              "async def main():\n"
                              "    task = asyncio.create_task(twice(asyncio.Lock()))\n"
                              "    await asyncio.Future()"),
                   1, "deadlock");
}

Test(plain_python, findings_of_two_tasks_at_one_line_stay_apart) {
    Finished run =
        run_python("cpython-3.13", "async def follow(task):\n"
                                   "    await task\n"
                                   "async def main():\n"
                                   "    task = asyncio.create_task(asyncio.sleep(9))\n"
                                   "    other = asyncio.create_task(follow(task))\n"
                                   "    asyncio.get_running_loop().call_later(1, task.cancel)\n"
                                   "    await asyncio.sleep(0)\n"
                                   "    await follow(task)");
    assert_outcome(run, 1, "cancelled");
    assert_contains(run.out, "follow was ended by a CancelledError");
    assert_contains(run.out, "main was ended by a CancelledError");
}
