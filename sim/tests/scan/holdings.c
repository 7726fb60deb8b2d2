// What a call has in hand when its cancel comes.
#include "tests/scan/summary.h"

Test(holdings, a_slot_that_a_child_was_to_release) {
    static const char source[] = "class Scheduler:\n"
                                 "    async def schedule(self, job):\n"
                                 "        self.slots.acquire()\n"
                                 "        await job.prepare()\n"
                                 "        job.launch()\n"
                                 "    def on_done(self):\n"
                                 "        self.%s.release()\n";
    assert_scan(formatted(source, "slots"), "leaked-resource:3 1/1");
    assert_scan(formatted(source, "other"), "1/1");
}

Test(holdings, an_item_that_comes_in_the_turn_of_the_cancel) {
    static const char source[] = "import asyncio\n"
                                 "class Pool:\n"
                                 "    def __init__(self):\n"
                                 "        self._waiters = []\n"
                                 "    async def get(self):\n"
                                 "        waiter = asyncio.Future()\n"
                                 "        self._waiters.append(waiter)\n"
                                 "        try:\n"
                                 "            return await waiter\n"
                                 "        except asyncio.CancelledError:\n"
                                 "            if not waiter.cancelled():\n"
                                 "                %s\n"
                                 "            raise\n";
    assert_scan(formatted(source, "pass"), "dropped-result:9 1/1");
    assert_scan(formatted(source, "self.put(waiter.result())"), "1/1");
}

Test(holdings, a_lock_is_released_under_a_thread) {
    static const char source[] = "import asyncio\n"
                                 "class Engine:\n"
                                 "    def __init__(self):\n"
                                 "        self._turn = asyncio.%s\n"
                                 "    async def generate(self):\n"
                                 "        async with self._turn:\n"
                                 "            await asyncio.to_thread(self.model.generate)\n";
    assert_scan(formatted(source, "Lock()"), "orphaned-task:7 2/2");
    assert_scan(formatted(source, "Semaphore(4)"), "2/2");
}

Test(holdings, what_a_call_closes_whatever_it_finds) {
    static const char source[] = "async def serve(peer):\n"
                                 "    await peer.reader.read()\n"
                                 "    if %s:\n"
                                 "        peer.close()\n";
    assert_scan(formatted(source, "True"), "leaked-resource:4 1/1");
    assert_scan(formatted(source, "peer.is_rude"), "1/1");
}

Test(holdings, a_temporary_file) {
    static const char source[] = "import os\n"
                                 "async def upload(store, %s):\n"
                                 "    await store.send(%s)\n"
                                 "    os.remove(%s)\n";
    assert_scan(formatted(source, "tmp", "tmp", "tmp"), "leaked-resource:4 1/1");
    assert_scan(formatted(source, "path", "path", "path"), "1/1");
}

Test(holdings, a_method_that_is_registered) {
    static const char source[] = "class Call:\n"
                                 "    def on_frame(self, frame):\n"
                                 "        pass\n"
                                 "    def on_error(self, frame):\n"
                                 "        pass\n"
                                 "    async def ask(self):\n"
                                 "        self.link.register(self.on_frame)\n"
                                 "        await self.link.flush()\n"
                                 "        self.link.unregister(self.%s)\n";
    assert_scan(formatted(source, "on_frame"), "leaked-resource:7 1/1");
    assert_scan(formatted(source, "on_error"), "1/1");
}

Test(holdings, a_reader_of_the_loops) {
    static const char source[] = "import asyncio\n"
                                 "async def readable(fd):\n"
                                 "    loop = asyncio.get_running_loop()\n"
                                 "    ready = asyncio.Event()\n"
                                 "    loop.add_reader(fd, ready.set)\n"
                                 "    %s\n"
                                 "        loop.remove_reader(fd)\n";
    assert_scan(formatted(source, "if await ready.wait() or True:"), "leaked-resource:5 1/1");
    assert_scan(formatted(source, "try: await ready.wait()\n    finally:"), "1/1");
}

Test(holdings, tasks_that_a_loop_has_yet_to_come_to) {
    static const char source[] = "import asyncio\n"
                                 "async def both(link):\n"
                                 "    tasks = [asyncio.create_task(link.get(i)) for i in (1, 2)]\n"
                                 "    while tasks:\n"
                                 "        await tasks.pop()\n";
    assert_scan(source, "orphaned-task:3 1/1");
}

Test(holdings, one_of_several_arguments) {
    static const char source[] = "import asyncio\n"
                                 "async def in_order(*jobs):\n"
                                 "    tasks = [asyncio.create_task(job.run()) for job in jobs]\n"
                                 "    try:\n"
                                 "        return [await task for task in tasks]\n"
                                 "    except %s:\n"
                                 "        for task in tasks:\n"
                                 "            task.cancel()\n"
                                 "        raise\n";
    assert_scan(formatted(source, "Exception"), "orphaned-task:3 1/1");
    assert_scan(formatted(source, "BaseException"), "1/1");
}

Test(holdings, a_peer_that_is_turned_away) {
    static const char source[] = "def user_of(token):\n"
                                 "    return None\n"
                                 "async def greet(peer):\n"
                                 "    if user_of(await peer.read()) is None:\n"
                                 "        peer.close()\n"
                                 "        %s\n"
                                 "    peer.log()\n";
    assert_scan(formatted(source, "pass"), "leaked-resource:5 1/1");
    assert_scan(formatted(source, "return"), "1/1");
}

Test(holdings, self_is_no_variable_of_the_call_however_it_is_passed) {
    static const char source[] = "import ui\n"
                                 "class Dialog(ui.Base):\n"
                                 "    async def submit(self, form, /):\n"
                                 "        await form.answer()\n"
                                 "        %s.stop()\n";
    assert_scan(formatted(source, "form"), "leaked-resource:5 1/1");
    assert_scan(formatted(source, "self"), "1/1");
}

Test(holdings, an_exit_waits_before_it_counts_itself_out) {
    static const char source[] = "class Gate:\n"
                                 "    def __init__(self):\n"
                                 "        self.users = 0\n"
                                 "    async def __aenter__(self):\n"
                                 "        self.users += 1\n"
                                 "    async def __aexit__(self, *error):\n"
                                 "        %s\n"
                                 "        %s\n";
    assert_scan(formatted(source, "await self.link.flush()", "self.users -= 1"),
                "half-done-state:8 1/1");
    assert_scan(formatted(source, "self.users -= 1", "await self.link.flush()"), "1/1");
}
