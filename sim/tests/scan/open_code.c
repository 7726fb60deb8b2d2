// What a scan finds in classes and functions that nothing calls.
#include "tests/scan/summary.h"

Test(open_code, an_object_may_be_connected_already) {
    assert_scan("class Client:\n"
                "    def __init__(self):\n"
                "        self._link, self._busy = None, 0\n"
                "        self._started = False\n"
                "    def start(self, link):\n"
                "        self._link = link\n"
                "        self._started = True\n"
                "    async def call(self):\n"
                "        if not self._started or self._link is None:\n"
                "            raise RuntimeError('not started')\n"
                "        self._busy += 1\n"
                "        await self._link.ping()\n"
                "        self._busy -= 1\n",
                "half-done-state:11 1/1");
}

Test(open_code, a_lock_is_real_and_one_that_is_meant_to_be_kept_is_no_leak) {
    assert_scan("import asyncio\n"
                "class Bus:\n"
                "    def __init__(self, port):\n"
                "        self._lock = asyncio.Lock()\n"
                "        self._port = port\n"
                "    async def __aenter__(self):\n"
                "        await self._lock.acquire()\n"
                "    async def send(self, frame):\n"
                "        await self._lock.acquire()\n"
                "        await self._port.write(frame)\n"
                "        self._lock.release()\n",
                "leaked-resource:9 3/3");
}

Test(open_code, a_callback_of_the_class_trips_over_a_cancelled_future) {
    assert_scan("import asyncio\n"
                "class Protocol:\n"
                "    def __init__(self):\n"
                "        self.waiters = []\n"
                "    async def request(self):\n"
                "        reply = asyncio.get_running_loop().create_future()\n"
                "        self.waiters.append(reply)\n"
                "        return await reply\n"
                "    def data_received(self, data):\n"
                "        self.waiters.pop(0).set_result(data)\n",
                "cancel-induced-error:10 1/1");
}

Test(open_code, a_task_of_the_class_closes_it) {
    assert_scan("import asyncio\n"
                "class Client:\n"
                "    def start(self):\n"
                "        self._reader = asyncio.create_task(self._read())\n"
                "    async def _read(self):\n"
                "        while await self.link.read():\n"
                "            pass\n"
                "        await self.close()\n"
                "    async def close(self):\n"
                "        self._reader.cancel()\n"
                "        await self.link.flush()\n"
                "        self.on_closed()\n",
                "self-cancel:10 3/3");
}

Test(open_code, a_task_may_end_on_its_cancel_but_a_call_may_not) {
    assert_scan("import asyncio\n"
                "class Client:\n"
                "    def start(self):\n"
                "        self._pinger = asyncio.create_task(self._ping())\n"
                "    async def _ping(self):\n"
                "        try:\n"
                "            while True:\n"
                "                await asyncio.sleep(5)\n"
                "        except asyncio.CancelledError:\n"
                "            pass\n"
                "    async def drain(self):\n"
                "        try:\n"
                "            await self.link.flush()\n"
                "        except asyncio.CancelledError:\n"
                "            pass\n",
                "swallowed-cancel:14 2/2");
}

Test(open_code, nested_coroutines_generators_and_managers_are_entries) {
    assert_scan("import contextlib\n"
                "def make_handler(pool):\n"
                "    async def handle(request):\n"
                "        link = await pool.acquire()\n"
                "        await link.send(request)\n"
                "        pool.release(link)\n"
                "    return handle\n"
                "@contextlib.asynccontextmanager\n"
                "async def borrowed(pool):\n"
                "    link = await pool.acquire()\n"
                "    yield link\n"
                "    pool.release(link)\n"
                "async def rows(cursor):\n"
                "    while row := await cursor.fetch():\n"
                "        yield row\n",
                "leaked-resource:4 leaked-resource:10 4/4");
}

Test(open_code, a_bug_is_told_once_and_not_for_each_caller) {
    assert_scan("class Gauge:\n"
                "    count = 0\n"
                "    async def inner(self):\n"
                "        self.count += 1\n"
                "        await self.work()\n"
                "        await self.work()\n"
                "        self.count -= 1\n"
                "    async def outer(self):\n"
                "        await self.inner()\n",
                "half-done-state:4 3/3");
}

Test(open_code, handlers_and_deep_guards_are_reached) {
    assert_scan("async def deliver(link, message, retries=None):\n"
                "    if message.kind != 'data' or not link.is_open():\n"
                "        return\n"
                "    try:\n"
                "        await link.send(message)\n"
                "    except ConnectionError:\n"
                "        if retries is None:\n"
                "            await link.reconnect()\n"
                "    else:\n"
                "        for peer in link.peers:\n"
                "            if not peer.muted:\n"
                "                await peer.tell(message)\n",
                "3/3");
}

Test(open_code, a_leak_that_an_error_brings_about_too_is_still_one) {
    assert_scan("import asyncio\n"
                "lock = asyncio.Lock()\n"
                "async def send(port):\n"
                "    try:\n"
                "        await lock.acquire()\n"
                "        await port.write()\n"
                "        lock.release()\n"
                "    except OSError:\n"
                "        pass\n",
                "leaked-resource:5 2/2");
}

Test(open_code, an_object_that_gives_up_on_a_timeout_need_not_on_a_cancel) {
    assert_scan("import asyncio\n"
                "class Pool:\n"
                "    async def wait(self):\n"
                "        self.tries += 1\n"
                "        try:\n"
                "            await asyncio.wait_for(self.filled(), 5)\n"
                "        except asyncio.TimeoutError:\n"
                "            self.close()\n"
                "            raise\n"
                "    async def connect(self):\n"
                "        self.tries += 1\n"
                "        try:\n"
                "            await asyncio.wait_for(self.greeted(), 5)\n"
                "        except asyncio.TimeoutError:\n"
                "            self.close()\n"
                "            raise\n"
                "    def reset(self):\n"
                "        self.tries -= 1\n",
                "bypassed-cleanup:14 2/2");
}

Test(open_code, the_old_wait_for_is_one_warning_for_a_project) {
    const char *source = "import asyncio\n"
                         "async def poll(link):\n"
                         "    while True:\n"
                         "        await asyncio.wait_for(link.read(), 5)\n";
    scratch_file("first.py", source);
    scratch_file("second.py", source);
    Finished scanned = CANCELSIM("scan", "--no-db");
    assert_status(scanned, 0);
    const char *warning = strstr(scanned.out, "warning: lost-cancel");
    cr_assert(warning && strstr(warning, "cpython-3.11"), "%s", scanned.out);
    cr_assert_null(strstr(warning + 1, "warning: lost-cancel"));
    cr_assert_null(strstr(CANCELSIM("scan", "--no-db", "--runtime", "cpython-3.12").out, "lost"));
}

Test(open_code, an_item_of_a_made_up_queue_is_borrowed) {
    assert_scan("import asyncio\n"
                "class Pool:\n"
                "    def __init__(self):\n"
                "        self._idle = asyncio.Queue()\n"
                "    async def query(self):\n"
                "        link = await self._idle.get()\n"
                "        await link.fetch()\n"
                "        self._idle.put_nowait(link)\n",
                "leaked-resource:6 2/2");
}

Test(open_code, an_eager_task_may_start_after_the_await_that_is_cancelled) {
    assert_scan("import asyncio\n"
                "async def look_up(link):\n"
                "    link.close()\n"
                "async def resolve(pending, link):\n"
                "    pending.busy += 1\n"
                "    await link.ready()\n"
                "    await asyncio.Task(look_up(link), loop=asyncio.get_running_loop(),\n"
                "                       eager_start=True)\n"
                "    pending.busy -= 1\n",
                "half-done-state:5 2/2");
}

Test(open_code, a_round_of_cleanups_that_outlasts_errors_should_outlast_a_cancel) {
    assert_scan("async def close_all(links):\n"
                "    errors = []\n"
                "    for link in links:\n"
                "        try:\n"
                "            await link.finish()\n"
                "        except Exception as error:\n"
                "            errors.append(error)\n"
                "    raise RuntimeError(errors)\n",
                "bypassed-cleanup:6 1/1");
}

Test(open_code, firmware_is_scanned_without_running_its_loop) {
    assert_scan("import uasyncio as asyncio\n"
                "lock = asyncio.Lock()\n"
                "async def sample(sensor):\n"
                "    await lock.acquire()\n"
                "    await asyncio.sleep_ms(20)\n"
                "    lock.release()\n"
                "async def main():\n"
                "    while True:\n"
                "        await asyncio.sleep(1)\n"
                "asyncio.run(main())\n",
                "leaked-resource:4 3/3");
}
