// What a scan finds by having others use the object, during the call or after it.
#include "tests/scan/summary.h"

Test(companions, a_reply_may_come_before_the_cancelled_waiter_has_tidied_up) {
    static const char source[] = "import asyncio\n"
                                 "class Client:\n"
                                 "    def __init__(self):\n"
                                 "        self._pending = {}\n"
                                 "    async def request(self, key):\n"
                                 "        reply = self._pending[key] = asyncio.Future()\n"
                                 "        try:\n"
                                 "            return await reply\n"
                                 "        finally:\n"
                                 "            del self._pending[key]\n"
                                 "    def on_reply(self, key, value):\n"
                                 "        reply = self._pending.get(key)\n"
                                 "        if %s:\n"
                                 "            reply.set_result(value)\n";
    assert_scan(formatted(source, "reply"), "cancel-induced-error:14 1/1");
    assert_scan(formatted(source, "reply and not reply.done()"), "1/1");
}

Test(companions, a_future_that_is_handed_out_may_be_cancelled) {
    static const char source[] = "import asyncio\n"
                                 "class Pinger:\n"
                                 "    def __init__(self):\n"
                                 "        self._pongs = []\n"
                                 "    def ping(self):\n"
                                 "        pong = asyncio.get_running_loop().create_future()\n"
                                 "        self._pongs.append(pong)\n"
                                 "        return pong\n"
                                 "    def on_pong(self):\n"
                                 "        pong = self._pongs.pop()\n"
                                 "        if %s:\n"
                                 "            pong.set_result(None)\n";
    assert_scan(formatted(source, "pong"), "cancel-induced-error:12 0/0");
    assert_scan(formatted(source, "not pong.done()"), "0/0");
}

Test(companions, a_timer_may_fire_in_the_turn_of_the_cancel) {
    static const char source[] = "import asyncio\n"
                                 "def expire(waiter):\n"
                                 "    if %s:\n"
                                 "        waiter.set_exception(TimeoutError())\n"
                                 "async def wait(timeout):\n"
                                 "    loop = asyncio.get_running_loop()\n"
                                 "    waiter = loop.create_future()\n"
                                 "    timer = loop.call_later(timeout, expire, waiter)\n"
                                 "    try:\n"
                                 "        await waiter\n"
                                 "    finally:\n"
                                 "        timer.cancel()\n";
    assert_scan(formatted(source, "waiter"), "cancel-induced-error:4 1/1");
    assert_scan(formatted(source, "not waiter.done()"), "1/1");
}

Test(companions, what_is_started_is_stopped_again) {
    static const char source[] = "import asyncio\n"
                                 "class Sender:\n"
                                 "    async def start(self):\n"
                                 "        self._task = asyncio.create_task(self._send())\n"
                                 "        self._task.add_done_callback(self._report)\n"
                                 "    async def _send(self):\n"
                                 "        await asyncio.sleep(60)\n"
                                 "    def _report(self, task):\n"
                                 "        if %s:\n"
                                 "            print(\"failed\")\n"
                                 "    def stop(self):\n"
                                 "        self._task.cancel()\n";
    assert_scan(formatted(source, "task.exception()"), "cancel-induced-error:9 1/1");
    assert_scan(formatted(source, "not task.cancelled() and task.exception()"), "1/1");
}

Test(companions, a_task_that_a_helper_makes_may_be_the_one_that_closes) {
    static const char source[] = "import asyncio, tools\n"
                                 "class Client:\n"
                                 "    def start(self):\n"
                                 "        self._reader = tools.spawn(self._read())\n"
                                 "    async def _read(self):\n"
                                 "        await self.link.recv()\n"
                                 "        await self.close()\n"
                                 "    async def close(self):\n"
                                 "        if %s:\n"
                                 "            self._reader.cancel()\n"
                                 "        await self.link.flush()\n"
                                 "        self.on_closed()\n";
    assert_scan(formatted(source, "self._reader"), "self-cancel:10 3/3");
    assert_scan(formatted(source, "self._reader is not asyncio.current_task()"), "3/3");
}

Test(companions, a_stored_cancel_reaches_the_next_caller) {
    static const char source[] = "async def shared_read(source, errors: list):\n"
                                 "    if errors[0] is not None:\n"
                                 "        raise errors[0]\n"
                                 "    try:\n"
                                 "        return await source.read()\n"
                                 "    except %s as error:\n"
                                 "        errors[0] = error\n"
                                 "        raise\n";
    assert_scan(formatted(source, "BaseException"), "stray-cancel:5 1/1");
    assert_scan(formatted(source, "Exception"), "1/1");
}

Test(companions, an_acquire_that_is_cancelled_is_never_released) {
    static const char source[] = "import asyncio\n"
                                 "class Gate:\n"
                                 "    def __init__(self):\n"
                                 "        self._inside = 0\n"
                                 "    async def acquire(self):\n"
                                 "        self._inside += 1\n"
                                 "        try:\n"
                                 "            await asyncio.sleep(0)\n"
                                 "        except %s:\n"
                                 "            self.release()\n"
                                 "            raise\n"
                                 "    def release(self):\n"
                                 "        self._inside -= 1\n";
    assert_scan(formatted(source, "KeyError"), "half-done-state:6 1/1");
    assert_scan(formatted(source, "BaseException"), "1/1");
}

Test(companions, an_entry_that_is_cancelled_has_no_exit) {
    static const char source[] = "class Session:\n"
                                 "    async def __aenter__(self):\n"
                                 "        await self.link.connect()\n"
                                 "        try:\n"
                                 "            await self.link.login()\n"
                                 "        except %s:\n"
                                 "            self.link.close()\n"
                                 "            raise\n"
                                 "    async def __aexit__(self, *error):\n"
                                 "        self.link.close()\n";
    assert_scan(formatted(source, "KeyError"), "bypassed-cleanup:6 2/2");
    assert_scan(formatted(source, "BaseException"), "2/2");
}

Test(companions, a_close_is_awaited_though_other_things_are_closed_too) {
    static const char source[] = "import asyncio, contextlib\n"
                                 "class Request:\n"
                                 "    def send(self):\n"
                                 "        self._writer = asyncio.create_task(self.body.write())\n"
                                 "    def abort(self):\n"
                                 "        self.link.close()\n"
                                 "    async def close(self):\n"
                                 "        with contextlib.suppress(%s):\n"
                                 "            await self._writer\n";
    assert_scan(formatted(source, "asyncio.CancelledError"), "swallowed-cancel:8 1/1");
    assert_scan(formatted(source, "OSError"), "1/1");
}

Test(companions, an_event_of_an_unknown_backend_is_an_event) {
    static const char source[] = "from backend import Event\n"
                                 "class Gate:\n"
                                 "    def __init__(self):\n"
                                 "        self._free = 1\n"
                                 "        self._waiters = []\n"
                                 "    async def acquire(self):\n"
                                 "        if self._free:\n"
                                 "            self._free -= 1\n"
                                 "            return\n"
                                 "        event = Event()\n"
                                 "        self._waiters.append(event)\n"
                                 "        try:\n"
                                 "            await event.wait()\n"
                                 "        except BaseException:\n"
                                 "            if not event.is_set():\n"
                                 "                self._waiters.remove(event)\n"
                                 "            else:\n"
                                 "                %s\n"
                                 "            raise\n"
                                 "    def release(self):\n"
                                 "        if self._waiters:\n"
                                 "            self._waiters.pop(0).set()\n"
                                 "        else:\n"
                                 "            self._free += 1\n";
    assert_scan(formatted(source, "pass"), "stuck-task:13 1/1");
    assert_scan(formatted(source, "self.release()"), "1/1");
}

Test(companions, a_handshake_is_not_done_twice) {
    static const char source[] = "class Client:\n"
                                 "    async def %s(self):\n"
                                 "        self._writer.write(b\"hello\")\n"
                                 "        return await self._reader.readline()\n";
    assert_scan(formatted(source, "greet"), "unread-reply:3 1/1");
    assert_scan(formatted(source, "handshake"), "1/1");
}

Test(companions, a_callback_that_only_asks_loses_nothing) {
    static const char source[] = "import asyncio\n"
                                 "async def fetch(work, results):\n"
                                 "    task = asyncio.create_task(work())\n"
                                 "    task.add_done_callback(lambda done: %s)\n"
                                 "    await task\n";
    assert_scan(formatted(source, "results.append(done.result())"), "cancel-induced-error:4 1/1");
    assert_scan(formatted(source, "done.exception()"), "1/1");
}

Test(companions, a_method_that_keeps_one_future_has_one_caller) {
    static const char source[] =
        "import asyncio\n"
        "class Link:\n"
        "    async def ask(self):\n"
        "        %sself._reply = asyncio.get_running_loop().create_future()\n"
        "        return await self._reply\n";
    assert_scan(formatted(source, "if not self._reply: "), "stray-cancel:5 1/1");
    assert_scan(formatted(source, ""), "1/1");
}

Test(companions, another_objects_loop_is_the_loop) {
    assert_scan("class Chat:\n"
                "    async def next_message(self, key):\n"
                "        future = self.client.loop.create_future()\n"
                "        self._pending[key] = future\n"
                "        return await future\n"
                "    def __init__(self):\n"
                "        self._pending = {}\n"
                "    def fail_all(self, error):\n"
                "        for future in self._pending.values():\n"
                "            future.set_exception(error)\n",
                "cancel-induced-error:10 1/1");
}

Test(companions, a_stored_error_may_be_the_cancel) {
    static const char source[] = "import asyncio\n"
                                 "class Job:\n"
                                 "    async def result(self):\n"
                                 "        try:\n"
                                 "            return await self.work\n"
                                 "        except asyncio.CancelledError:\n"
                                 "            raise %s\n";
    assert_scan(formatted(source, "self.errors.Stopped()"), "swallowed-cancel:6 1/1");
    assert_scan(formatted(source, "self.error"), "1/1");
}

Test(companions, a_future_that_is_passed_in_may_be_a_task) {
    assert_scan("import asyncio, contextlib\n"
                "async def reap(work: asyncio.Future):\n"
                "    work.cancel()\n"
                "    with contextlib.suppress(asyncio.CancelledError):\n"
                "        await asyncio.gather(work)\n",
                "swallowed-cancel:4 1/1");
}
