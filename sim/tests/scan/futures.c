// A future that one function waits for, and another resolves or waits for too.
#include "tests/scan/summary.h"

Test(futures, a_table_of_requests_is_resolved_whatever_its_keys) {
    static const char source[] = "import asyncio\n"
                                 "from collections import defaultdict\n"
                                 "class Watcher:\n"
                                 "    def __init__(self):\n"
                                 "        self._waiters = defaultdict(list)\n"
                                 "    async def wait(self, job):\n"
                                 "        waiter = asyncio.get_running_loop().create_future()\n"
                                 "        self._waiters[job].append(waiter)\n"
                                 "        return await %s\n"
                                 "    def finish(self, message: dict):\n"
                                 "        for waiter in self._waiters.pop(message['job'], []):\n"
                                 "            waiter.set_result(message['status'])\n";
    assert_scan(formatted(source, "waiter"), "cancel-induced-error:12 1/1");
    assert_scan(formatted(source, "asyncio.shield(waiter)"), "1/1");
}

Test(futures, one_guard_does_not_answer_for_every_outcome) {
    static const char source[] = "import asyncio\n"
                                 "class Link:\n"
                                 "    def send(self, key):\n"
                                 "        future = self.loop.create_future()\n"
                                 "        self.pending[key] = future\n"
                                 "        return future\n"
                                 "    async def read(self):\n"
                                 "        key, reply = await self.stream.read()\n"
                                 "        future = self.pending.pop(key)\n"
                                 "        if %s:\n"
                                 "            future.set_exception(reply)\n"
                                 "        elif not future.cancelled():\n"
                                 "            future.set_result(reply)\n";
    assert_scan(formatted(source, "reply.is_error"), "cancel-induced-error:11 1/1");
    assert_scan(formatted(source, "reply.is_error and not future.done()"), "1/1");
}

Test(futures, a_helper_is_guarded_by_its_caller) {
    static const char source[] = "import asyncio\n"
                                 "class Link:\n"
                                 "    def __init__(self):\n"
                                 "        self._ready = asyncio.Future()\n"
                                 "    async def wait(self):\n"
                                 "        await asyncio.wait_for(asyncio.shield(self._ready), 1)\n"
                                 "    def ready(self):\n"
                                 "        return self._ready\n"
                                 "    def _open(self):\n"
                                 "        self._ready.set_result(None)\n"
                                 "    def on_hello(self):\n"
                                 "        if not self._ready.done():\n"
                                 "            self._open()\n";
    assert_scan(source, "1/1");
}

Test(futures, a_closure_resolves_the_future_that_was_handed_out) {
    static const char source[] = "import asyncio\n"
                                 "def send(stream):\n"
                                 "    future = asyncio.Future()\n"
                                 "    def on_reply(reply):\n"
                                 "        %sfuture.set_result(reply)\n"
                                 "    stream.handlers.first = on_reply\n"
                                 "    return future\n";
    assert_scan(formatted(source, ""), "cancel-induced-error:5 0/0");
    assert_scan(formatted(source, "future.done() or "), "0/0");
}

Test(futures, a_setter_is_told_of_where_it_is_handed_to_the_loop) {
    static const char source[] = "import asyncio\n"
                                 "class Reply:\n"
                                 "    def __init__(self, loop):\n"
                                 "        self.loop = loop\n"
                                 "        self.future = loop.create_future()\n"
                                 "    def resolve(self, item):\n"
                                 "        self.loop.call_later(1, self.future.set_result, item)\n"
                                 "    def resolve_later(self, item):\n"
                                 "        self.loop.call_later(5, self.future.set_result, item)\n"
                                 "    async def get(self):\n"
                                 "        return await self.future\n";
    assert_scan(source, "cancel-induced-error:7 stray-cancel:11 1/1");
}

Test(futures, a_timeout_cancels_a_future_that_the_next_call_needs) {
    static const char source[] = "import asyncio\n"
                                 "class Process:\n"
                                 "    def __init__(self, loop):\n"
                                 "        self._exit = loop.create_future()\n"
                                 "    async def join(self, timeout):\n"
                                 "        try:\n"
                                 "            await asyncio.wait_for(%s, timeout)\n"
                                 "        except TimeoutError:\n"
                                 "            pass\n";
    assert_scan(formatted(source, "self._exit"), "stray-cancel:7 1/1");
    assert_scan(formatted(source, "asyncio.shield(self._exit)"), "1/1");
}

Test(futures, a_variable_with_the_name_of_a_method_does_not_spawn_it) {
    static const char source[] = "import asyncio\n"
                                 "class Room:\n"
                                 "    def __init__(self):\n"
                                 "        self._first = asyncio.Future()\n"
                                 "    async def sid(self):\n"
                                 "        return await self._first\n"
                                 "    def track(self, sid):\n"
                                 "        return self.tracks.get(sid)\n";
    assert_scan(source, "stray-cancel:6 1/1");
}

Test(futures, only_a_wait_for_the_future_itself_can_cancel_it) {
    static const char source[] = "class Link:\n"
                                 "    async def ask(self, key):\n"
                                 "        future = self._pending[key] = self.loop.create_future()\n"
                                 "        await self.flush()\n"
                                 "        return %s\n"
                                 "class Reader:\n"
                                 "    def on_reply(self, link, key):\n"
                                 "        future = link._pending.pop(key)\n"
                                 "        future.set_result(None)\n";
    assert_scan(formatted(source, "key"), "1/1");
    assert_scan(formatted(source, "self"), "1/1");
    assert_scan(formatted(source, "await future"), "cancel-induced-error:9 2/2");
}

Test(futures, the_real_waiter_is_shown) {
    scratch_file("app.py", "async def ask(link, key):\n"
                           "    future = link.pending[key] = link.loop.create_future()\n"
                           "    return await future\n"
                           "def on_reply(link, key):\n"
                           "    future = link.pending.pop(key)\n"
                           "    future.set_result(None)\n");
    Finished scanned = CANCELSIM("scan", "app.py", "--no-db");
    assert_status(scanned, 1);
    assert_contains(scanned.out, "3 |     return await future");
    assert_contains(scanned.out, "the cancel lands here");
}
