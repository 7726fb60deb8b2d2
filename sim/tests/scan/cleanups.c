// Clean-ups that a scan holds against a cancel, and their sound look-alikes.
#include "tests/scan/summary.h"

Test(cleanups, a_handler_forgets_what_has_failed) {
    static const char source[] = "class Client:\n"
                                 "    def attach(self, link):\n"
                                 "        self._link = link\n"
                                 "    async def finish(self):\n"
                                 "        link = self._link\n"
                                 "        try:\n"
                                 "            await link.handshake()\n"
                                 "        except %s:\n"
                                 "            self._link = None\n"
                                 "            raise\n";
    assert_scan(formatted(source, "Exception"), "bypassed-cleanup:8 1/1");
    assert_scan(formatted(source, "BaseException"), "1/1");
}

Test(cleanups, a_flag_that_tells_of_an_error_is_no_cleanup) {
    assert_scan("class Client:\n"
                "    def reset(self):\n"
                "        self.healthy = True\n"
                "    async def call(self):\n"
                "        try:\n"
                "            await self.link.call()\n"
                "        except Exception:\n"
                "            self.healthy = False\n"
                "            raise\n",
                "1/1");
}

Test(cleanups, a_release_that_follows_errors_too_is_meant_to_run_always) {
    static const char source[] = "class Worker:\n"
                                 "    async def run(self, job):\n"
                                 "        try:\n"
                                 "            await job.work()\n"
                                 "        except Exception:\n"
                                 "            %s\n"
                                 "        self.jobs.finish(job)\n";
    assert_scan(formatted(source, "print(\"failed\")"), "bypassed-cleanup:7 1/1");
    assert_scan(formatted(source, "return"), "1/1");
}

Test(cleanups, a_close_waits_for_a_lock_before_it_forgets_its_argument) {
    static const char source[] = "import asyncio\n"
                                 "class Pool:\n"
                                 "    def __init__(self):\n"
                                 "        self._requests = []\n"
                                 "    async def %s(self, request):\n"
                                 "        if request in self._requests:\n"
                                 "            async with self.guard:\n"
                                 "                self._requests.remove(request)\n";
    assert_scan(formatted(source, "close_request"), "interrupted-cleanup:8 1/1");
    assert_scan(formatted(source, "promote"), "1/1");
}

Test(cleanups, a_handler_that_tries_again_has_judged_its_peer) {
    assert_scan("import asyncio\n"
                "class Client:\n"
                "    async def connect(self, tries):\n"
                "        await self.link.open()\n"
                "        while True:\n"
                "            try:\n"
                "                return await self.link.hello()\n"
                "            except asyncio.TimeoutError:\n"
                "                if not tries:\n"
                "                    self.link.close()\n"
                "                    raise\n",
                "2/2");
}

Test(cleanups, a_take_that_raised_has_taken_nothing) {
    assert_scan("import asyncio\n"
                "async def dial(link):\n"
                "    try:\n"
                "        await link.connect()\n"
                "    except OSError:\n"
                "        await asyncio.sleep(1)\n"
                "        link.disconnect()\n",
                "2/2");
}

Test(cleanups, an_unknown_protocol_closes_its_connection) {
    static const char source[] =
        "import asyncio\n"
        "async def dial(factory):\n"
        "    _, protocol = await asyncio.get_running_loop().create_connection(factory, \"peer\", "
        "22)\n"
        "    try:\n"
        "        await protocol.established()\n"
        "    except asyncio.CancelledError:\n"
        "        %s\n"
        "        raise\n"
        "    protocol.close()\n";
    assert_scan(formatted(source, "pass"), "leaked-resource:3 2/2");
    assert_scan(formatted(source, "protocol.abort()"), "2/2");
}

Test(cleanups, a_child_that_only_closes_may_go_on) {
    static const char source[] = "import asyncio\n"
                                 "async def each(links):\n"
                                 "    tasks = [asyncio.create_task(link.%s()) for link in links]\n"
                                 "    await asyncio.wait(tasks)\n";
    assert_scan(formatted(source, "serve"), "orphaned-task:3 1/1");
    assert_scan(formatted(source, "close"), "1/1");
}

Test(cleanups, a_cancel_in_a_finally_interrupts_it) {
    static const char source[] = "class Runner:\n"
                                 "    async def %s(self, job):\n"
                                 "        self._running = True\n"
                                 "        try:\n"
                                 "            job.begin()\n"
                                 "        finally:\n"
                                 "            await job.flush()\n"
                                 "            self._running = False\n";
    assert_scan(formatted(source, "once"), "interrupted-cleanup:8 1/1");
}

Test(cleanups, a_task_that_is_ending_may_be_cut_short) {
    static const char source[] = "import asyncio\n"
                                 "class Link:\n"
                                 "    async def pump(self, source, sink):\n"
                                 "        try:\n"
                                 "            source.poll()\n"
                                 "        finally:\n"
                                 "            await source.close()\n"
                                 "            await self.pool.release(sink)\n"
                                 "    async def start(self, source, sink):\n"
                                 "        %s\n";
    assert_scan(formatted(source, "await self.pump(source, sink)"), "interrupted-cleanup:8 3/3");
    assert_scan(formatted(source, "self._task = asyncio.create_task(self.pump(source, sink))"),
                "2/2");
}

Test(cleanups, a_position_is_no_count) {
    static const char source[] = "class Reader:\n"
                                 "    async def chunk(self, skipped, size):\n"
                                 "        self._offset -= skipped\n"
                                 "        await self.source.fetch()\n"
                                 "        self._offset += %s\n";
    assert_scan(formatted(source, "skipped"), "half-done-state:3 1/1");
    assert_scan(formatted(source, "size"), "1/1");
}

Test(cleanups, a_cancelled_entry_has_no_exit_to_stop_its_task) {
    static const char source[] =
        "import asyncio\n"
        "class Session:\n"
        "    def __init__(self):\n"
        "        self._ready = asyncio.Event()\n"
        "    async def %s(self):\n"
        "        self._task = asyncio.create_task(self.transport.pump(self._ready))\n"
        "        await self._ready.wait()\n";
    assert_scan(formatted(source, "__aenter__"), "orphaned-task:6 1/1");
    assert_scan(formatted(source, "begin"), "1/1");
}

Test(cleanups, a_flag_that_the_next_call_reads_is_no_half_done_state) {
    static const char source[] = "import asyncio\n"
                                 "class Download:\n"
                                 "    async def request(self):\n"
                                 "        if not self.link.ready():\n"
                                 "            self._retried = True\n"
                                 "            await asyncio.sleep(1)\n"
                                 "            %s\n"
                                 "            return\n"
                                 "        self._retried = False\n";
    assert_scan(formatted(source, "self._retried = False"), "half-done-state:5 1/1");
    assert_scan(formatted(source, "await self.request()"), "2/2");
}

Test(cleanups, an_anyio_scope_is_not_blamed_for_a_cancel_in_its_turn) {
    assert_scan("import anyio\n"
                "async def peek(link):\n"
                "    with anyio.CancelScope() as scope:\n"
                "        scope.cancel()\n"
                "        await link.receive()\n",
                "1/1");
}

Test(cleanups, what_a_cancelled_main_leaves_goes_with_the_program) {
    static const char source[] = "import asyncio\n"
                                 "async def main():\n"
                                 "    link = await connect()\n"
                                 "    await link.ping()\n"
                                 "    link.close()\n"
                                 "%s\n";
    assert_scan(formatted(source, ""), "leaked-resource:3 2/2");
    assert_scan(formatted(source, "asyncio.run(main())"), "2/2");
}

Test(cleanups, a_cancel_that_closes_the_link_owes_no_other_close) {
    static const char source[] = "import asyncio\n"
                                 "class Cursor:\n"
                                 "    async def execute(self, text):\n"
                                 "        self.link.write(text)\n"
                                 "        try:\n"
                                 "            await self._poll()\n"
                                 "        except asyncio.TimeoutError:\n"
                                 "            self.portal.close()\n"
                                 "            raise\n"
                                 "    async def _poll(self):\n"
                                 "        try:\n"
                                 "            await self.link.ready()\n"
                                 "        except asyncio.CancelledError:\n"
                                 "            self.link.%s()\n"
                                 "            raise\n";
    assert_scan(formatted(source, "note_cancel_seen"), "bypassed-cleanup:7 2/2");
    assert_scan(formatted(source, "close"), "2/2");
}

Test(cleanups, a_manager_may_undo_what_was_begun_on_its_target) {
    static const char source[] = "async def enqueue(pool, key):\n"
                                 "    %s\n"
                                 "        await pipe.begin(key)\n"
                                 "        await pipe.exists(key)\n"
                                 "        await pipe.commit()\n";
    assert_scan(formatted(source, "for pipe in pool:"), "leaked-resource:3 3/3");
    assert_scan(formatted(source, "with pool.pipeline() as pipe:"), "3/3");
}

Test(cleanups, an_error_that_a_callee_keeps_says_nothing_of_what_follows) {
    assert_scan("class Reader:\n"
                "    async def _handle(self, event):\n"
                "        try:\n"
                "            await self.sink.deliver(event)\n"
                "        except Exception:\n"
                "            print(\"dropped\")\n"
                "    async def finish(self, event):\n"
                "        try:\n"
                "            await self._handle(event)\n"
                "            await self.link.aclose()\n"
                "        except Exception:\n"
                "            print(\"ended\")\n",
                "3/3");
}

Test(cleanups, what_a_helper_took_is_told_at_the_await_that_can_mend_it) {
    assert_scan("import asyncio\n"
                "class Limiter:\n"
                "    def __init__(self):\n"
                "        self._borrowers = set()\n"
                "    def _take(self, borrower):\n"
                "        self._borrowers.add(borrower)\n"
                "    async def acquire(self):\n"
                "        self._take(self.name)\n"
                "        await asyncio.sleep(0)\n"
                "    def release(self):\n"
                "        self._borrowers.remove(self.name)\n",
                "half-done-state:9 1/1");
}

Test(cleanups, a_flag_that_only_some_replies_lower_is_a_state) {
    static const char source[] = "class Result:\n"
                                 "    async def begin(self):\n"
                                 "        self.streaming = True\n"
                                 "        reply = await self.link.read()\n"
                                 "        if reply.is_empty():\n"
                                 "            self.streaming = False\n"
                                 "        else:\n"
                                 "            assert reply.has_rows()\n"
                                 "%s";
    assert_scan(formatted(source, ""), "1/1");
    assert_scan(formatted(source, "        self.streaming = False\n"), "half-done-state:3 1/1");
}

Test(cleanups, a_leak_is_told_in_the_branch_that_took_it) {
    assert_scan("async def save(target, source):\n"
                "    if isinstance(target, str):\n"
                "        file = open(target, 'wb')\n"
                "    else:\n"
                "        file = target\n"
                "    file.write(await source.read())\n"
                "    if file != target:\n"
                "        file.close()\n",
                "leaked-resource:3 1/1");
}

Test(cleanups, what_a_scan_lets_pass_still_fails_a_search_of_an_entry) {
    static const char *const sources[][2] = {
        {"async def use(a, b):\n"
         "    try:\n"
         "        await a.work()\n"
         "    finally:\n"
         "        await a.close()\n"
         "        await b.close()\n",
         "error: interrupted-cleanup"},
        {"import asyncio\n"
         "async def use(a):\n"
         "    task = asyncio.create_task(a.work())\n"
         "    task.add_done_callback(lambda done: done.exception())\n"
         "    await task\n",
         "error: cancel-induced-error"},
        {"async def use(link, owner):\n"
         "    try:\n"
         "        await link.dial()\n"
         "    except Exception:\n"
         "        owner.close_callbacks()\n"
         "        raise\n",
         "error: bypassed-cleanup"},
        {"owners = {'bus': None}\n"
         "async def use(a):\n"
         "    name = 'use'\n"
         "    owners['bus'] = name\n"
         "    await a.work()\n"
         "    owners['bus'] = None\n",
         "error: half-done-state"},
        {"def take(a):\n"
         "    a.acquire()\n"
         "async def use(a):\n"
         "    take(a)\n"
         "    await a.work()\n"
         "    a.release()\n",
         "error: leaked-resource"},
        {"async def use(a):\n"
         "    with a.session() as session:\n"
         "        session.acquire()\n"
         "        await a.work()\n"
         "        session.release()\n",
         "error: leaked-resource"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        scratch_file("app.py", sources[i][0]);
        assert_status(CANCELSIM("scan", "app.py", "--no-db"), 0);
        Finished explored = CANCELSIM("explore", "app.py", "--entry", "use", "--no-db");
        assert_status(explored, 1);
        assert_contains(explored.out, sources[i][1]);
    }
}
