// A future is followed from where a cancel can reach it to whoever resolves it or asks for its
// outcome.
#include "tests/scan/summary.h"

Test(flows, through_a_queue_of_tuples_and_a_parameter) {
    static const char source[] =
        "import asyncio\n"
        "async def serve(jobs, store):\n"
        "    batch = [await jobs.get()]\n"
        "    replies = [job[0] for job in batch]\n"
        "    for reply, row in zip(replies, await store.read()):\n"
        "        if %s:\n"
        "            reply.set_result(row)\n"
        "class Batcher:\n"
        "    def __init__(self, store):\n"
        "        self._jobs = asyncio.Queue()\n"
        "        self._task = asyncio.create_task(serve(self._jobs, store))\n"
        "    async def get(self, key):\n"
        "        answer = asyncio.Future()\n"
        "        self._jobs.put_nowait((answer, key))\n"
        "        return await %s\n";
    assert_scan(formatted(source, "row", "answer"), "cancel-induced-error:7 3/3");
    assert_scan(formatted(source, "not reply.done()", "answer"), "3/3");
    assert_scan(formatted(source, "row", "asyncio.shield(answer)"), "3/3");
}

Test(flows, through_a_partial) {
    static const char source[] = "import asyncio\n"
                                 "from functools import partial\n"
                                 "def deliver(target, value):\n"
                                 "    if %s:\n"
                                 "        target.set_result(value)\n"
                                 "class Bus:\n"
                                 "    async def next(self):\n"
                                 "        reply = asyncio.Future()\n"
                                 "        self.handler = partial(deliver, reply)\n"
                                 "        return await reply\n";
    assert_scan(formatted(source, "value"), "cancel-induced-error:5 1/1");
    assert_scan(formatted(source, "not target.done()"), "1/1");
}

Test(flows, a_cancelled_future_is_asked_for_its_outcome) {
    static const char source[] = "import asyncio\n"
                                 "class Worker:\n"
                                 "    def start(self, job):\n"
                                 "        self._task = asyncio.create_task(job.run())\n"
                                 "    def abort(self):\n"
                                 "        self._task.cancel()\n"
                                 "    async def report(self, log):\n"
                                 "        if self._task.done() and %s:\n"
                                 "            await log.write(self._task.exception())\n";
    assert_scan(formatted(source, "log"), "cancel-induced-error:9 1/1");
    assert_scan(formatted(source, "not self._task.cancelled()"), "1/1");
}

Test(flows, a_call_asks_the_children_that_it_has_cancelled) {
    static const char source[] = "import asyncio\n"
                                 "async def ping(link):\n"
                                 "    task = asyncio.create_task(link.ping())\n"
                                 "    try:\n"
                                 "        await asyncio.wait([task], timeout=1)\n"
                                 "    finally:\n"
                                 "        task.cancel()\n"
                                 "    await asyncio.gather(task, return_exceptions=True)\n"
                                 "    return %s\n";
    assert_scan(formatted(source, "task.exception()"), "cancel-induced-error:9 2/2");
    assert_scan(formatted(source, "task.cancelled() or task.exception()"), "2/2");
}

Test(flows, a_job_that_run_shares_is_cancelled_with_its_first_caller) {
    static const char source[] = "import asyncio\n"
                                 "class Flights:\n"
                                 "    def __init__(self):\n"
                                 "        self._tasks = {}\n"
                                 "    async def run(self, key, work):\n"
                                 "        if key not in self._tasks:\n"
                                 "            self._tasks[key] = asyncio.create_task(work())\n"
                                 "        return await %s\n";
    assert_scan(formatted(source, "self._tasks[key]"), "stray-cancel:8 1/1");
    assert_scan(formatted(source, "asyncio.shield(self._tasks[key])"), "1/1");
}
