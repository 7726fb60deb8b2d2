// Who may cancel a coroutine, and where, going by how its module uses it.
#include "tests/scan/summary.h"

Test(callers, a_private_coroutine_that_is_always_shielded_is_not_cancelled) {
    static const char source[] = "import asyncio\n"
                                 "class Link:\n"
                                 "    async def close(self):\n"
                                 "        await %s\n"
                                 "    async def _close(self):\n"
                                 "        self.depth += 1\n"
                                 "        await self.socket.drain()\n"
                                 "        self.depth -= 1\n";
    assert_scan(formatted(source, "asyncio.shield(self._close())"), "2/2");
    assert_scan(formatted(source, "self._close()"), "half-done-state:6 2/2");
}

Test(callers, a_public_method_is_no_main_task) {
    static const char source[] = "import asyncio\n"
                                 "class Client:\n"
                                 "    def connect(self):\n"
                                 "        asyncio.run(self.dial())\n"
                                 "    async def dial(self):\n"
                                 "        self.depth += 1\n"
                                 "        await self.socket.drain()\n"
                                 "        self.depth -= 1\n";
    assert_scan(source, "half-done-state:6 1/1");
}

Test(callers, a_shell_command_is_a_main_task) {
    static const char source[] = "import click, bot\n"
                                 "@%s.command()\n"
                                 "async def info():\n"
                                 "    link = await bot.connect()\n"
                                 "    await link.read()\n"
                                 "    link.close()\n";
    assert_scan(formatted(source, "click"), "2/2");
    assert_scan(formatted(source, "bot"), "leaked-resource:4 2/2");
}

Test(callers, a_decorator_passes_the_cancel_to_any_caller) {
    static const char source[] = "import asyncio\n"
                                 "def quietly(function):\n"
                                 "    async def wrapper(*args):\n"
                                 "        try:\n"
                                 "            return await function(*args)\n"
                                 "        except %s:\n"
                                 "            pass\n"
                                 "    return wrapper\n";
    assert_scan(formatted(source, "BaseException"), "swallowed-cancel:6 1/1");
    assert_scan(formatted(source, "Exception"), "1/1");
    assert_scan(formatted(source, "asyncio.CancelledError"), "1/1");
}

Test(callers, some_unknown_work_never_waits) {
    static const char source[] = "async def finish(link):\n"
                                 "    link.depth += 1\n"
                                 "    await link.%s.put(None)\n"
                                 "    link.depth -= 1\n";
    assert_scan(formatted(source, "send_queue"), "1/1");
    assert_scan(formatted(source, "bucket"), "half-done-state:2 1/1");
}

Test(callers, a_private_flag_that_never_changes_keeps_its_value) {
    static const char source[] = "class Client:\n"
                                 "    def __init__(self):\n"
                                 "        self._retries = False\n"
                                 "    async def dial(self):\n"
                                 "        if self._retries:\n"
                                 "            self.depth += 1\n"
                                 "            await self.socket.drain()\n"
                                 "            self.depth -= 1\n"
                                 "def tune(client):\n"
                                 "    client.%s = True\n";
    assert_scan(formatted(source, "_other"), "0/1");
    assert_scan(formatted(source, "_retries"), "half-done-state:6 1/1");
}

Test(callers, the_projects_own_read_may_close_the_link) {
    static const char source[] = "class Link:\n"
                                 "    async def %s(self):\n"
                                 "        try:\n"
                                 "            return await self.socket.take_line()\n"
                                 "        except BaseException:\n"
                                 "            self.socket.close()\n"
                                 "            raise\n"
                                 "class Client:\n"
                                 "    async def ask(self, question):\n"
                                 "        await self.link.send(question)\n"
                                 "        return await self.link.read_reply()\n";
    assert_scan(formatted(source, "read_reply"), "3/3");
    assert_scan(formatted(source, "listen"), "unread-reply:10 3/3");
}

Test(callers, an_object_that_serves_is_stopped_by_whoever_cancels_it) {
    static const char source[] = "class Client:\n"
                                 "    async def connect(self):\n"
                                 "        await self.launch()\n"
                                 "        %s await self.events.is_fatal():\n"
                                 "            await self.close()\n"
                                 "    async def launch(self):\n"
                                 "        self.count = 1\n"
                                 "    async def close(self):\n"
                                 "        self.count = 0\n";
    assert_scan(formatted(source, "while"), "3/3");
    assert_scan(formatted(source, "if"), "leaked-resource:3 3/3");
}

Test(callers, stopping_a_task_that_lets_its_cancel_out_ends_the_stopper) {
    static const char source[] = "import asyncio\n"
                                 "class Poller:\n"
                                 "    def start(self):\n"
                                 "        self._task = asyncio.create_task(self._poll())\n"
                                 "    async def _poll(self):\n"
                                 "        try:\n"
                                 "            await self.link.read()\n"
                                 "        except %s:\n"
                                 "            pass\n"
                                 "    async def stop(self):\n"
                                 "        self._task.cancel()\n"
                                 "        await self._task\n";
    assert_scan(formatted(source, "OSError"), "stray-cancel:12 2/2");
    assert_scan(formatted(source, "asyncio.CancelledError"), "2/2");
}

Test(callers, a_lock_that_is_acquired_in_its_try_has_a_rival) {
    static const char source[] = "import asyncio\n"
                                 "class Gate:\n"
                                 "    def __init__(self):\n"
                                 "        self._permits = asyncio.Semaphore(2)\n"
                                 "    async def enter(self, link):\n"
                                 "        try:\n"
                                 "            await self._permits.acquire()\n"
                                 "            await link.read()\n"
                                 "        finally:\n"
                                 "            self._permits.release()\n";
    assert_scan(source, "cancel-induced-error:10 2/2");
}
