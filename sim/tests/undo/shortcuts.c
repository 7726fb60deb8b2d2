// Programs that come close to those for which the check skips its work, and must still be caught.
#include "tests/support/support.h"

static void assert_caught(const char *command, const char *job, const char *stop,
                          const char *hazard) {
    scratch_file("program.py",
                 formatted("import asyncio, net\n"
                           "count = other = 0\n%s\nasync def main():\n"
                           "    task = asyncio.create_task(job())\n    await asyncio.sleep(1)\n"
                           "%s\n    await asyncio.sleep(9)\nasyncio.run(main())\n",
                           job, stop));
    Finished finished = CANCELSIM(command, "program.py", "--runtime", "cpython-3.13", "--no-db");
    cr_expect(strstr(finished.out, hazard), "%s\n%s\n%s%s", job, stop, finished.out, finished.err);
}

#define COUNTS "async def job():\n    global count, other\n    count += 1\n"

Test(undo_shortcuts, a_finally_that_only_seems_to_take_a_count_back) {
    static const char *const jobs[] = {
        COUNTS "    try:\n        await asyncio.sleep(2)\n    finally:\n        other -= 1\n"
               "    count -= 1",
        COUNTS "    try:\n        pass\n    finally:\n        await asyncio.sleep(2)\n"
               "        count -= 1",
        COUNTS "    done = False\n    try:\n        await asyncio.sleep(2)\n        done = True\n"
               "    finally:\n        if done:\n            count -= 1",
        COUNTS "    try:\n        count += 1\n        await asyncio.sleep(2)\n        count -= 1\n"
               "    finally:\n        count -= 1",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++)
        assert_caught("explore", jobs[i], "    task.cancel()", "half-done-state");
}

#define OPENS "async def job():\n    link = net.connect()\n    await asyncio.sleep(2)\n"

Test(undo_shortcuts, a_release_in_another_function) {
    static const char *const jobs[] = {
        "def end(link): link.close()\n" OPENS "    end(link)",
        "async def a(link): link.close()\nasync def b(link): await a(link)\n" OPENS
        "    await b(link)",
        "def f(link): link.close()\nsteps = [f]\n" OPENS "    steps[0](link)",
        "class Tidy:\n    def f(self, link): link.close()\ntidy = Tidy()\n" OPENS
        "    tidy.f(link)",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++)
        assert_caught("explore", jobs[i], "    task.cancel()", "leaked-resource");
}

Test(undo_shortcuts, each_way_for_a_plain_run_to_cancel) {
    static const char *const stops[] = {
        "    task.cancel()",
        "    try:\n        await asyncio.wait_for(task, 0.5)\n    except OSError:\n        pass",
        "    try:\n        async with asyncio.timeout(0.5):\n            await task\n"
        "    except OSError:\n        pass",
        "    try:\n        async with asyncio.TaskGroup() as group:\n"
        "            group.create_task(job())\n            await asyncio.sleep(0.5)\n"
        "            raise OSError\n    except Exception:\n        pass",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(stops); i++)
        assert_caught("run", COUNTS "    await asyncio.sleep(2)\n    count -= 1", stops[i],
                      "half-done-state");
}

Test(undo_shortcuts, a_finally_that_only_seems_to_make_every_release) {
    static const char *const jobs[] = {
        "    try:\n        await asyncio.sleep(2)\n        link.close()\n    finally:\n"
        "        net.log.close()",
        "    try:\n        await asyncio.sleep(2)\n    finally:\n        net.log.close()\n"
        "    link.close()",
        "    done = False\n    try:\n        done = not await asyncio.sleep(2)\n    finally:\n"
        "        if done:\n            link.close()",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++)
        assert_caught("explore",
                      formatted("async def job():\n    link = net.connect()\n%s", jobs[i]),
                      "    task.cancel()", "leaked-resource");
}

// The uncancelled run gives up each wait, and would stand behind itself in the event's line.
Test(undo_shortcuts, a_micropython_task_leaves_the_lines_of_the_waits_that_it_gives_up) {
    scratch_file(
        "program.py",
        "import asyncio\nbusy = False\ngo = asyncio.Event()\nasync def job():\n"
        "    global busy\n    busy = True\n    await asyncio.sleep(2)\n    await go.wait()\n"
        "    await asyncio.sleep(0)\n    await go.wait()\n    go.set()\n    busy = False\n"
        "async def main():\n    task = asyncio.create_task(job())\n"
        "    await asyncio.sleep(1)\n    task.cancel()\n    await asyncio.sleep(1)\n"
        "    print(busy)\nasyncio.run(main())\n");
    Finished finished = CANCELSIM("run", "program.py", "--runtime", "micropython", "--no-db");
    cr_assert(strstr(finished.out, "half-done-state"), "%s%s", finished.out, finished.err);
}
