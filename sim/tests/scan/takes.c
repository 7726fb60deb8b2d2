// What a cancelled call has taken or started, and nobody is left to give back.
#include "tests/scan/summary.h"

Test(takes, what_was_started_is_lost_before_it_is_handed_on) {
    static const char source[] = "async def launch(factory):\n"
                                 "    driver = await factory.start()\n"
                                 "    try:\n"
                                 "        page = await factory.make_page()\n"
                                 "    %s\n"
                                 "        raise\n"
                                 "    return factory.State(driver=driver, page=page)\n";
    assert_scan(formatted(source, "except KeyError:"), "dropped-result:2 2/2");
    assert_scan(formatted(source, "except BaseException:\n        driver.stop()"), "2/2");
}

Test(takes, a_thread_goes_on_to_acquire) {
    static const char source[] = "import asyncio\n"
                                 "async def take(lock):\n"
                                 "    await asyncio.to_thread(lock.%s)\n";
    assert_scan(formatted(source, "acquire"), "leaked-resource:3 1/1");
    assert_scan(formatted(source, "locked"), "1/1");
}

Test(takes, a_release_is_cut_short_before_it_puts_back) {
    static const char source[] = "import asyncio\n"
                                 "class Pool:\n"
                                 "    def __init__(self):\n"
                                 "        self._free = asyncio.Queue()\n"
                                 "    async def %s(self, link):\n"
                                 "        await link.ping()\n"
                                 "        self._free.put_nowait(link)\n";
    assert_scan(formatted(source, "release"), "interrupted-cleanup:7 1/1");
    assert_scan(formatted(source, "offer"), "1/1");
}

Test(takes, each_orphan_is_told_but_not_a_sleep) {
    static const char source[] = "import asyncio\n"
                                 "async def race(link):\n"
                                 "    first = asyncio.create_task(link.read())\n"
                                 "    second = asyncio.create_task(%s)\n"
                                 "    await asyncio.wait([first, second])\n";
    assert_scan(formatted(source, "link.watch()"), "orphaned-task:3 orphaned-task:4 1/1");
    assert_scan(formatted(source, "asyncio.sleep(5)"), "orphaned-task:3 1/1");
}

Test(takes, as_completed_leaves_its_tasks_running) {
    static const char source[] =
        "import asyncio\n"
        "async def sync(link):\n"
        "    for reply in asyncio.as_completed([link.read(), fetch(link)]):\n"
        "        link.store(await reply)\n"
        "async def fetch(link):\n"
        "    await link.read()\n";
    assert_scan(source, "orphaned-task:3 2/2");
}

Test(takes, tasks_that_were_merged_with_an_unknown_are_not_called_orphans) {
    static const char source[] = "import asyncio\n"
                                 "async def serve(link):\n"
                                 "    pending = {asyncio.create_task(link.read())}\n"
                                 "    try:\n"
                                 "        await asyncio.wait(pending | link.workers)\n"
                                 "    finally:\n"
                                 "        for task in pending | link.workers:\n"
                                 "            task.cancel()\n";
    assert_scan(source, "1/1");
}

Test(takes, a_child_is_killed_by_its_number) {
    static const char source[] = "import asyncio, os\n"
                                 "async def run(command):\n"
                                 "    child = await asyncio.create_subprocess_exec(command)\n"
                                 "    try:\n"
                                 "        await child.wait()\n"
                                 "    finally:\n"
                                 "        if child.returncode is None:\n"
                                 "            %s\n";
    assert_scan(formatted(source, "os.killpg(os.getpgid(child.pid), 9)"), "2/2");
    assert_scan(formatted(source, "os.kill(child.pid, 9)"), "2/2");
    assert_scan(formatted(source, "os.kill(os.getppid(), 9)"), "leaked-resource:3 2/2");
}

Test(takes, a_clean_up_waits_for_the_lock_that_its_task_holds) {
    static const char source[] = "import asyncio\n"
                                 "class Pool:\n"
                                 "    def __init__(self):\n"
                                 "        self._lock = asyncio.Lock()\n"
                                 "        self._other = asyncio.Lock()\n"
                                 "    async def get(self, link):\n"
                                 "        async with self._lock:\n"
                                 "            try:\n"
                                 "                await link.ping()\n"
                                 "            except asyncio.CancelledError:\n"
                                 "                async with self.%s:\n"
                                 "                    link.forget()\n"
                                 "                raise\n";
    assert_scan(formatted(source, "_lock"), "stuck-task:11 3/3");
    assert_scan(formatted(source, "_other"), "3/3");
}

Test(takes, a_manager_is_left_with_its_task_running) {
    static const char source[] = "import asyncio, contextlib\n"
                                 "@contextlib.asynccontextmanager\n"
                                 "async def beating(link):\n"
                                 "    task = asyncio.create_task(link.beat())\n"
                                 "    try:\n"
                                 "        yield\n"
                                 "    %s:\n"
                                 "        task.cancel()\n";
    assert_scan(formatted(source, "except KeyError:\n        pass\n    else"),
                "leaked-resource:4 0/0");
    assert_scan(formatted(source, "finally"), "0/0");
}

Test(takes, a_listener_stays_on) {
    static const char source[] = "async def wait(emitter, handler):\n"
                                 "    emitter.on('data', handler)\n"
                                 "    await emitter.next()\n"
                                 "    emitter.off('%s', handler)\n";
    assert_scan(formatted(source, "data"), "leaked-resource:2 1/1");
    assert_scan(formatted(source, "end"), "1/1");
}

Test(takes, a_child_that_is_only_waited_for_outlives_the_call) {
    static const char source[] = "import asyncio\n"
                                 "async def run(command):\n"
                                 "    child = await asyncio.create_subprocess_exec(command)\n"
                                 "    await child.wait()\n";
    assert_scan(source, "leaked-resource:3 2/2");
}

Test(takes, one_of_a_pair_is_closed_with_the_other) {
    static const char source[] = "async def tunnel(net, wrap):\n"
                                 "    %s = await net.dial()\n"
                                 "    link = wrap(protocol)\n"
                                 "    try:\n"
                                 "        await link.ask()\n"
                                 "    except BaseException:\n"
                                 "        link.close()\n"
                                 "        raise\n"
                                 "    transport.close()\n";
    assert_scan(formatted(source, "transport, protocol"), "2/2");
    assert_scan(formatted(source, "protocol = wrap.protocol()\n    transport"),
                "leaked-resource:3 2/2");
}

Test(takes, an_entry_stays_in_an_unknown_table) {
    static const char source[] = "async def serve(session, key, stream):\n"
                                 "    session.streams[key] = stream\n"
                                 "    await stream.pump()\n"
                                 "    %s\n";
    assert_scan(formatted(source, "del session.streams[key]"), "half-done-state:2 1/1");
    assert_scan(formatted(source, "session.streams.pop(key, None)"), "half-done-state:2 1/1");
    assert_scan(formatted(source, "session.streams.get(key)"), "1/1");
}
