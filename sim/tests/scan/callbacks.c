// Code that trips over the cancel of a task or a future that it does not wait for itself.
#include "tests/scan/summary.h"

Test(callbacks, a_done_callback_may_be_given_a_cancelled_task) {
    static const char source[] = "class Consumer:\n"
                                 "    def on_task_done(self, task):\n"
                                 "        if %stask.exception():\n"
                                 "            self.error = task.exception()\n"
                                 "    async def read(self):\n"
                                 "        await self.link.read()\n";
    assert_scan(formatted(source, ""), "cancel-induced-error:3 1/1");
    assert_scan(formatted(source, "not task.cancelled() and "), "1/1");
}

Test(callbacks, the_future_of_a_request_is_resolved_by_another_class) {
    static const char source[] = "import asyncio\n"
                                 "class Channel:\n"
                                 "    async def ask(self):\n"
                                 "        request = self.link.post()\n"
                                 "        return await %s\n"
                                 "class Link:\n"
                                 "    def dispatch(self, reply):\n"
                                 "        request = self.requests.pop(reply.id)\n"
                                 "        request.future.set_result(reply)\n";
    assert_scan(formatted(source, "request.future"), "cancel-induced-error:9 1/1");
    assert_scan(formatted(source, "asyncio.shield(request.future)"), "1/1");
}

Test(callbacks, a_release_wakes_a_waiter_through_a_helper) {
    static const char source[] = "import asyncio\n"
                                 "class Slots:\n"
                                 "    def __init__(self, size):\n"
                                 "        self.size = size\n"
                                 "        self.used = size\n"
                                 "        self.waiter = None\n"
                                 "    async def take(self):\n"
                                 "        if self.used >= self.size:\n"
                                 "            self.waiter = asyncio.Future()\n"
                                 "            await self.waiter\n"
                                 "    def give(self):\n"
                                 "        self.used -= 1\n"
                                 "        self._wake()\n"
                                 "    def _wake(self):\n"
                                 "        if self.used < self.size and self.waiter%s:\n"
                                 "            self.waiter.set_result(None)\n";
    assert_scan(formatted(source, ""), "cancel-induced-error:16 1/1");
    assert_scan(formatted(source, " and not self.waiter.done()"), "1/1");
}

Test(callbacks, a_late_result_that_ends_a_callback_costs_only_a_line_in_the_log) {
    static const char source[] = "import asyncio\n"
                                 "class Radio:\n"
                                 "    async def read(self):\n"
                                 "        self._reply = asyncio.Future()\n"
                                 "        try:\n"
                                 "            return await self._reply\n"
                                 "        finally:\n"
                                 "            self._reply = None\n"
                                 "    def did_read(self, value):\n"
                                 "        if self._reply:\n"
                                 "            self._reply.set_result(value)\n"
                                 "%s    def on_thread(self, value):\n"
                                 "        self.loop.call_soon_threadsafe(self.did_read, value)\n";
    assert_scan(formatted(source, "        self.listener.tell(value)\n"),
                "cancel-induced-error:11 1/1");
    assert_scan(formatted(source, ""), "1/1");
}

Test(callbacks, ground_that_other_callers_covered_is_new_to_the_cancelled_one) {
    static const char source[] =
        "class Shell:\n"
        "    async def run_line(self, line):\n"
        "        self.last = line\n"
        "        if self.blocks(line) or self.is_full or line.is_empty or line.is_comment:\n"
        "            return\n"
        "        self._busy += 1\n"
        "        await line.go()\n"
        "        self._busy -= 1\n";
    assert_scan(source, "half-done-state:6 1/1");
}

Test(callbacks, a_future_that_only_stands_for_a_reply_has_nobody_to_cancel_it) {
    static const char source[] = "import asyncio\n"
                                 "def ask(link):\n"
                                 "    def on_reply(reply):\n"
                                 "        link.tell(reply.result())\n"
                                 "    %s.add_done_callback(on_reply)\n"
                                 "async def read(link):\n"
                                 "    await link.read()\n";
    assert_scan(formatted(source, "asyncio.create_task(link.ask())"), "cancel-induced-error:4 1/1");
    assert_scan(formatted(source, "link.ask()"), "1/1");
}

Test(callbacks, a_type_does_not_make_a_task_of_a_reply) {
    static const char source[] = "import asyncio\n"
                                 "class Link:\n"
                                 "    def on_reply(self, reply: asyncio.Future):\n"
                                 "        self.peer.tell(reply.result())\n"
                                 "    async def ask(self):\n"
                                 "        %s.add_done_callback(self.on_reply)\n"
                                 "        await self.peer.flush()\n";
    assert_scan(formatted(source, "asyncio.ensure_future(self.peer.ask())"),
                "cancel-induced-error:4 1/1");
    assert_scan(formatted(source, "self.peer.ask()"), "1/1");
}

Test(callbacks, a_worker_asks_whether_its_future_may_still_run) {
    static const char source[] = "import asyncio\n"
                                 "class Pool:\n"
                                 "    async def submit(self):\n"
                                 "        self.future = self.executor.reserve()\n"
                                 "        return await asyncio.wrap_future(self.future)\n"
                                 "    def work(self):\n"
                                 "        if %s:\n"
                                 "            self.future.set_result(self.compute())\n"
                                 "            self.next_job()\n";
    assert_scan(formatted(source, "self.is_up"), "cancel-induced-error:8 1/1");
    assert_scan(formatted(source, "self.future.set_running_or_notify_cancel()"), "1/1");
}

Test(callbacks, a_decorator_registers_it_and_a_handler_guards_it) {
    static const char source[] = "import asyncio, concurrent.futures\n"
                                 "def emit(work, loop):\n"
                                 "    ended = asyncio.run_coroutine_threadsafe(work, loop)\n"
                                 "    @ended.add_done_callback\n"
                                 "    def report(ended):\n"
                                 "        try:\n"
                                 "            print(ended.exception())\n"
                                 "        except concurrent.futures.%s:\n"
                                 "            pass\n";
    assert_scan(formatted(source, "TimeoutError"), "cancel-induced-error:7 0/0");
    assert_scan(formatted(source, "CancelledError"), "0/0");
}

Test(callbacks, a_module_with_no_coroutine_hands_out_a_future) {
    static const char source[] = "import asyncio\n"
                                 "class Driver:\n"
                                 "    def query(self, key):\n"
                                 "        reply_future = self.make()\n"
                                 "        self.pending.update({key: reply_future})\n"
                                 "        return reply_future\n"
                                 "    def on_rows(self, key, rows):\n"
                                 "        reply = self.pending.pop(key)\n"
                                 "        if %s:\n"
                                 "            reply.set_result(rows)\n";
    assert_scan(formatted(source, "rows"), "cancel-induced-error:10 0/0");
    assert_scan(formatted(source, "not reply.done()"), "0/0");
}

Test(callbacks, the_timeline_has_the_cancel_where_the_future_is_awaited) {
    scratch_file("library.py", "class Channel:\n"
                               "    async def ask(self):\n"
                               "        return await self.link.post().future\n"
                               "class Link:\n"
                               "    def dispatch(self, reply):\n"
                               "        self.requests.pop(reply.id).future.set_result(reply)\n"
                               "        self.count += 1\n");
    const char *text = CANCELSIM("scan", "library.py", "--no-db").out;
    cr_assert(strstr(text, " 3  cancel delivered\n"), "%s", text);
    cr_assert(!strstr(text, "<driver>"), "%s", text);
}
