// Catches that are there to be where a cancel ends, and some that only look so.
#include "tests/scan/summary.h"

Test(intent, a_dispatcher_may_end_the_cancel_of_what_it_was_given) {
    static const char source[] = "import asyncio\n"
                                 "async def dispatch(bus, handler):\n"
                                 "    try:\n"
                                 "        await %s()\n"
                                 "    except %s:\n"
                                 "        return None\n";
    assert_scan(formatted(source, "handler", "asyncio.CancelledError"), "1/1");
    assert_scan(formatted(source, "handler", "BaseException"), "swallowed-cancel:5 1/1");
    assert_scan(formatted(source, "bus.flush", "asyncio.CancelledError"), "swallowed-cancel:5 1/1");
}

Test(intent, a_wait_may_be_given_up_either_way_but_not_in_a_loop) {
    static const char source[] = "import asyncio\n"
                                 "async def linger(link):\n"
                                 "    %s link.is_open:\n"
                                 "        try:\n"
                                 "            await asyncio.wait_for(link.read(), 1)\n"
                                 "        except (TimeoutError, asyncio.CancelledError):\n"
                                 "            pass\n";
    assert_scan(formatted(source, "if"), "1/1");
    assert_scan(formatted(source, "while"), "swallowed-cancel:6 1/1");
}

Test(intent, a_result_that_has_come_may_be_saved) {
    static const char source[] = "import asyncio\n"
                                 "async def finish(link):\n"
                                 "    task = asyncio.ensure_future(link.read())\n"
                                 "    try:\n"
                                 "        return await task\n"
                                 "    except asyncio.CancelledError:\n"
                                 "        if not task.cancelled():\n"
                                 "            return %s\n"
                                 "        raise\n";
    assert_scan(formatted(source, "task.result()"), "1/1");
    assert_scan(formatted(source, "None"), "swallowed-cancel:6 1/1");
}

Test(intent, what_a_loop_calls_over_and_over_is_no_task_of_its_own) {
    static const char source[] = "import asyncio\n"
                                 "class Client:\n"
                                 "    def start(self, tasks):\n"
                                 "        tasks.%s(self._beat)\n"
                                 "    async def _beat(self):\n"
                                 "        try:\n"
                                 "            await self.link.ping()\n"
                                 "        except asyncio.CancelledError:\n"
                                 "            pass\n";
    assert_scan(formatted(source, "call_periodically"), "swallowed-cancel:8 1/1");
    assert_scan(formatted(source, "start_soon"), "1/1");
}

Test(intent, jobs_that_are_all_waited_for_end_by_themselves) {
    static const char source[] = "import asyncio\n"
                                 "async def emit(link):\n"
                                 "    await asyncio.wait([asyncio.create_task(link.%s())]%s)\n";
    assert_scan(formatted(source, "flush", ""), "1/1");
    assert_scan(formatted(source, "flush", ", timeout=1"), "orphaned-task:3 1/1");
    assert_scan(formatted(source, "listen", ""), "orphaned-task:3 1/1");
}

Test(intent, a_bare_coroutine_in_wait_is_run_as_of_old) {
    assert_scan("import asyncio\n"
                "async def read(link):\n"
                "    return await link.read()\n"
                "async def race(link):\n"
                "    await asyncio.wait([read(link)], timeout=1)\n",
                "orphaned-task:5 2/2");
}
