// What a cancelled call owes to others, beyond a release for each take.
#include "tests/scan/summary.h"

Test(duties, a_handler_of_one_error_speaks_only_for_what_the_call_made) {
    static const char source[] = "async def connect(self):\n"
                                 "    sock = %s\n"
                                 "    try:\n"
                                 "        await self.link.dial(sock)\n"
                                 "    except OSError:\n"
                                 "        sock.close()\n"
                                 "        raise\n"
                                 "    return sock\n";
    assert_scan(formatted(source, "self.link.socket()"), "bypassed-cleanup:5 1/1");
    assert_scan(formatted(source, "self.sock"), "1/1");
}

Test(duties, a_handler_of_one_error_takes_back_a_count) {
    static const char source[] = "class Pool:\n"
                                 "    async def grow(self):\n"
                                 "        self._size += 1\n"
                                 "        try:\n"
                                 "            return await self.link.dial()\n"
                                 "        except %s:\n"
                                 "            self._size -= 1\n"
                                 "            raise\n";
    assert_scan(formatted(source, "self.link.Refused"), "bypassed-cleanup:6 1/1");
    assert_scan(formatted(source, "BaseException"), "1/1");
}

Test(duties, a_link_that_an_error_closes_is_not_fit_for_the_pool) {
    static const char source[] = "async def execute(pool, command):\n"
                                 "    link = pool.get_connection()\n"
                                 "    try:\n"
                                 "        return await link.run(command)\n"
                                 "    except %s:\n"
                                 "        link.disconnect()\n"
                                 "        raise\n"
                                 "    finally:\n"
                                 "        pool.release(link)\n";
    assert_scan(formatted(source, "Exception"), "bypassed-cleanup:5 1/1");
    assert_scan(formatted(source, "(ConnectionError, TimeoutError)"), "bypassed-cleanup:5 1/1");
    assert_scan(formatted(source, "BaseException"), "1/1");
}

Test(duties, a_permit_is_handed_over_only_by_a_call_that_returns) {
    static const char source[] = "import asyncio\n"
                                 "class Pool:\n"
                                 "    def __init__(self):\n"
                                 "        self._room = asyncio.Semaphore(5)\n"
                                 "    async def connect(self):\n"
                                 "        await self._room.acquire()\n"
                                 "        try:\n"
                                 "            return await self.link.dial()\n"
                                 "        except %s:\n"
                                 "            self._room.release()\n"
                                 "            raise\n";
    assert_scan(formatted(source, "Exception"), "leaked-resource:6 2/2");
    assert_scan(formatted(source, "BaseException"), "2/2");
}

Test(duties, a_permit_that_the_starter_took_is_given_back) {
    static const char source[] = "import asyncio\n"
                                 "class Crawler:\n"
                                 "    def __init__(self):\n"
                                 "        self._room = asyncio.Semaphore(5)\n"
                                 "    async def fetch(self, page):\n"
                                 "        try:\n"
                                 "            await page.load()\n"
                                 "        %s:\n"
                                 "            self._room.release()\n";
    assert_scan(formatted(source, "except KeyError:\n            pass\n        else"),
                "leaked-resource:11 1/1");
    assert_scan(formatted(source, "finally"), "1/1");
}

Test(duties, an_exit_stack_is_closed_after_a_cancel_too) {
    static const char source[] =
        "import contextlib\n"
        "class Client:\n"
        "    async def connect(self):\n"
        "        self._stack = contextlib.AsyncExitStack()\n"
        "        session = await self._stack.enter_async_context(self.server.session())\n"
        "        try:\n"
        "            await session.initialize()\n"
        "        except %s:\n"
        "            await self._stack.aclose()\n"
        "            raise\n";
    assert_scan(formatted(source, "Exception"), "bypassed-cleanup:8 3/3");
    assert_scan(formatted(source, "BaseException"), "3/3");
}

Test(duties, a_command_in_text_is_a_verb) {
    static const char source[] = "async def transfer(link):\n"
                                 "    try:\n"
                                 "        await link.move()\n"
                                 "    except Exception:\n"
                                 "        await link.execute('%s')\n"
                                 "        raise\n";
    assert_scan(formatted(source, "ROLLBACK TO before"), "bypassed-cleanup:4 2/2");
    assert_scan(formatted(source, "SELECT 1"), "2/2");
}

Test(duties, a_job_that_an_error_marks_failed_stays_running) {
    static const char source[] = "async def work(job, store):\n"
                                 "    job.status = 'running'\n"
                                 "    try:\n"
                                 "        await job.go()\n"
                                 "    except Exception:\n"
                                 "        %s\n"
                                 "        raise\n";
    assert_scan(formatted(source, "store.set_status(job, 'failed')"), "bypassed-cleanup:5 1/1");
    assert_scan(formatted(source, "store.mark_failed(job)"), "bypassed-cleanup:5 1/1");
    assert_scan(formatted(source, "store.logger.error('failed')"), "1/1");
}

Test(duties, a_state_on_the_way_is_no_state_to_be_left_in) {
    static const char source[] = "class Client:\n"
                                 "    async def connect(self):\n"
                                 "        self.state = '%s'\n"
                                 "        await self.link.dial()\n"
                                 "        self.state = 'connected'\n";
    assert_scan(formatted(source, "connecting"), "half-done-state:3 1/1");
    assert_scan(formatted(source, "offline"), "1/1");
}

Test(duties, a_saved_value_is_restored) {
    static const char source[] = "class Context:\n"
                                 "    async def invoke(self, command):\n"
                                 "        before = self.command\n"
                                 "        self.command = command\n"
                                 "        await command.call()\n"
                                 "        self.command = %s\n";
    assert_scan(formatted(source, "before"), "half-done-state:4 1/1");
    assert_scan(formatted(source, "command.successor"), "1/1");
}

Test(duties, a_count_around_a_loop_of_waits) {
    static const char source[] = "import asyncio\n"
                                 "class Gate:\n"
                                 "    def __init__(self):\n"
                                 "        self._changed = asyncio.Condition()\n"
                                 "        self.is_shut = False\n"
                                 "    async def wait(self):\n"
                                 "        async with self._changed:\n"
                                 "            self._waiting += 1\n"
                                 "            try:\n"
                                 "                while self.is_shut:\n"
                                 "                    await self._changed.wait()\n"
                                 "            %s:\n"
                                 "                self._waiting -= 1\n";
    assert_scan(formatted(source, "except KeyError:\n                pass\n            else"),
                "half-done-state:8 2/2");
    assert_scan(formatted(source, "finally"), "2/2");
}

Test(duties, others_wait_to_hear_that_the_work_is_over) {
    static const char source[] = "import asyncio\n"
                                 "class Job:\n"
                                 "    def __init__(self):\n"
                                 "        self.%s = asyncio.Event()\n"
                                 "    async def work(self):\n"
                                 "        await self.step()\n"
                                 "        self.%s.set()\n";
    assert_scan(formatted(source, "finished", "finished"), "half-done-state:7 1/1");
    assert_scan(formatted(source, "ready", "ready"), "1/1");
}

Test(duties, a_task_in_an_attribute_is_stopped_by_the_call_that_started_it) {
    static const char source[] = "import asyncio\n"
                                 "class Session:\n"
                                 "    async def talk(self):\n"
                                 "        self._beat = asyncio.create_task(self.link.beat())\n"
                                 "        await self.link.talk()\n"
                                 "        %s\n";
    assert_scan(formatted(source, "self._beat.cancel()"), "leaked-resource:4 1/1");
    assert_scan(formatted(source, "return self._beat"), "1/1");
}

Test(duties, an_item_in_hand_is_lost_with_the_call) {
    static const char source[] = "class Pool:\n"
                                 "    def __init__(self):\n"
                                 "        self._free = []\n"
                                 "    async def take(self):\n"
                                 "        link = self._free.pop()\n"
                                 "        try:\n"
                                 "            await link.ping()\n"
                                 "        except %s:\n"
                                 "            self._free.append(link)\n"
                                 "            raise\n"
                                 "        return link\n";
    assert_scan(formatted(source, "StopAsyncIteration"), "dropped-result:5 1/1");
    assert_scan(formatted(source, "BaseException"), "1/1");
}

Test(duties, a_bounded_queue_may_be_full) {
    static const char source[] = "import asyncio\n"
                                 "class Feed:\n"
                                 "    def __init__(self):\n"
                                 "        self._items = asyncio.Queue(%s)\n"
                                 "    async def offer(self, item):\n"
                                 "        self._offers += 1\n"
                                 "        await self._items.put(item)\n"
                                 "        self._offers -= 1\n";
    assert_scan(formatted(source, "8"), "half-done-state:6 1/1");
    assert_scan(formatted(source, ""), "1/1");
}

Test(duties, a_callback_only_hears_of_a_close) {
    static const char source[] = "async def connect(link, owner):\n"
                                 "    try:\n"
                                 "        await link.dial()\n"
                                 "    except Exception:\n"
                                 "        owner.%s()\n"
                                 "        raise\n";
    assert_scan(formatted(source, "close"), "bypassed-cleanup:4 1/1");
    assert_scan(formatted(source, "close_callbacks"), "1/1");
}

Test(duties, a_cancel_scope_strikes_again_in_the_cleanup) {
    static const char source[] = "import %s\n"
                                 "async def use(box):\n"
                                 "    try:\n"
                                 "        await box.work()\n"
                                 "    finally:\n"
                                 "        %s\n";
    assert_scan(formatted(source, "anyio", "await box.cleanup()"), "interrupted-cleanup:6 2/2");
    assert_scan(
        formatted(source, "anyio", "with anyio.CancelScope(shield=True): await box.cleanup()"),
        "2/2");
    assert_scan(formatted(source, "anyio", "await box.aclose()"), "2/2");
    assert_scan(formatted(source, "asyncio", "await box.cleanup()"), "2/2");
}

Test(duties, a_child_under_an_unknown_manager_is_an_orphan) {
    static const char source[] = "import asyncio\n"
                                 "async def race(link, other):\n"
                                 "    async with link.session():\n"
                                 "        reading = asyncio.create_task(link.read())\n"
                                 "        await asyncio.wait([reading, other])\n"
                                 "        reading.cancel()\n";
    assert_scan(source, "orphaned-task:4 2/2");
}

Test(duties, a_cancel_that_is_put_aside_until_the_work_ends_is_not_swallowed) {
    static const char source[] = "import asyncio\n"
                                 "async def finish(work):\n"
                                 "    task = asyncio.ensure_future(work)\n"
                                 "    cancel = None\n"
                                 "    while not task.done():\n"
                                 "        try:\n"
                                 "            await asyncio.wait({task})\n"
                                 "        except asyncio.CancelledError as error:\n"
                                 "            cancel = error\n"
                                 "    task.exception()\n"
                                 "    %s\n"
                                 "async def drain(store):\n"
                                 "    while True:\n"
                                 "        if await store.pop() is None:\n"
                                 "            raise KeyError\n"
                                 "async def empty(store):\n"
                                 "    await finish(drain(store))\n";
    assert_scan(formatted(source, "pass"), "swallowed-cancel:8 3/3");
    assert_scan(formatted(source, "if cancel: raise cancel"), "3/3");
}

Test(duties, a_task_may_be_cancelled_through_a_variable_that_holds_the_method) {
    assert_scan("import asyncio\n"
                "async def talk(link):\n"
                "    task = asyncio.create_task(link.beat())\n"
                "    cancel = task.cancel\n"
                "    try:\n"
                "        await link.talk()\n"
                "    finally:\n"
                "        cancel()\n",
                "1/1");
}

Test(duties, a_handler_raises_a_flag_of_failure_or_restores) {
    static const char source[] = "class Link:\n"
                                 "    async def dial(self):\n"
                                 "        try:\n"
                                 "            await self.socket.dial()\n"
                                 "        except Exception:\n"
                                 "            %s\n"
                                 "            raise\n";
    assert_scan(formatted(source, "self._dial_failed = True"), "bypassed-cleanup:5 1/1");
    assert_scan(formatted(source, "self.store.restore_items()"), "bypassed-cleanup:5 1/1");
    assert_scan(formatted(source, "await self.message.nack()"), "bypassed-cleanup:5 2/2");
    assert_scan(formatted(source, "self._was_dialled = True"), "1/1");
}

Test(duties, a_flag_that_the_last_case_leaves_up_is_a_state) {
    static const char source[] = "class Result:\n"
                                 "    async def begin(self, kind):\n"
                                 "        self.is_streaming = True\n"
                                 "        if kind.is_file:\n"
                                 "            await self.link.upload()\n"
                                 "            self.is_streaming = False\n"
                                 "        else:\n"
                                 "            %s\n";
    assert_scan(formatted(source, "self.count = 0"), "1/1");
    assert_scan(formatted(source, "self.is_streaming = False"), "half-done-state:3 1/1");
}

Test(duties, an_event_that_another_coroutine_sets_is_not_owed) {
    static const char source[] = "class Socket:\n"
                                 "    async def say_goodbye(self):\n"
                                 "        await self.link.say_goodbye()\n"
                                 "        self.closed_event.set()\n"
                                 "    async def receive(self):\n"
                                 "        await self.link.read()\n"
                                 "        self.%s.set()\n";
    assert_scan(formatted(source, "closed_event"), "2/2");
    assert_scan(formatted(source, "data_event"), "half-done-state:4 2/2");
}

Test(duties, a_pause_of_others_is_never_ended) {
    static const char source[] = "import asyncio\n"
                                 "class Client:\n"
                                 "    def __init__(self):\n"
                                 "        self._gate = asyncio.Event()\n"
                                 "    async def back_off(self, link):\n"
                                 "        self._gate.clear()\n"
                                 "        await %s\n"
                                 "        self._gate.set()\n";
    assert_scan(formatted(source, "asyncio.sleep(5)"), "half-done-state:8 1/1");
    assert_scan(formatted(source, "link.reconnect()"), "1/1");
}

Test(duties, a_handler_forgets_an_attribute_that_the_call_never_read) {
    static const char source[] = "class Client:\n"
                                 "    async def finish(self, step):\n"
                                 "        try:\n"
                                 "            await step\n"
                                 "        except %s:\n"
                                 "            %s\n"
                                 "            raise\n"
                                 "    def begin(self, link):\n"
                                 "        self._link = link\n"
                                 "        self._flights = {}\n";
    assert_scan(formatted(source, "Exception", "self._link = None"), "bypassed-cleanup:5 1/1");
    assert_scan(formatted(source, "Exception", "self._flights.pop(step, None)"),
                "bypassed-cleanup:5 1/1");
    assert_scan(formatted(source, "BaseException", "self._link = None"), "1/1");
}

Test(duties, a_failure_is_recorded_in_other_words) {
    static const char source[] = "from actions import FailAction, LogAction, Status\n"
                                 "async def execute(job, store):\n"
                                 "    old_status = job.status\n"
                                 "    try:\n"
                                 "        await job.work()\n"
                                 "    except Exception:\n"
                                 "        %s\n";
    assert_scan(formatted(source, "job.status = 'error'"), "bypassed-cleanup:6 1/1");
    assert_scan(formatted(source, "store.dispatch(FailAction(job))"), "bypassed-cleanup:6 1/1");
    assert_scan(formatted(source, "store.update(job, old_status)"), "bypassed-cleanup:6 1/1");
    assert_scan(formatted(source, "store.dispatch(LogAction(job))"), "1/1");
    assert_scan(formatted(source, "job.span.tell(Status(job.ERROR))"), "1/1");
}

Test(duties, an_abort_goes_with_the_start_of_its_own_function) {
    assert_scan("class Session:\n"
                "    async def start(self):\n"
                "        self._start_counting()\n"
                "    def _start_counting(self):\n"
                "        self.count = 0\n"
                "    async def transact(self, work):\n"
                "        await self.start()\n"
                "        try:\n"
                "            await work()\n"
                "        except Exception:\n"
                "            self.abort()\n"
                "            raise\n",
                "bypassed-cleanup:10 2/2");
}

Test(duties, a_link_that_is_made_on_demand_outlasts_the_call) {
    static const char source[] = "class Client:\n"
                                 "    async def %s(self):\n"
                                 "        await self.connect()\n"
                                 "        try:\n"
                                 "            return await self.parser.peek()\n"
                                 "        except OSError:\n"
                                 "            await self.disconnect()\n"
                                 "            raise\n";
    assert_scan(formatted(source, "can_read"), "3/3");
    assert_scan(formatted(source, "open"), "bypassed-cleanup:6 3/3");
}

Test(duties, a_stop_is_cut_short_before_it_leaves_a_manager) {
    static const char source[] = "class Adapter:\n"
                                 "    async def stop(self, gate: asyncio.Semaphore):\n"
                                 "        await self.store.flush()\n"
                                 "        %s\n"
                                 "import asyncio\n";
    assert_scan(formatted(source, "await self.portal.__aexit__(None, None, None)"),
                "interrupted-cleanup:4 2/2");
    assert_scan(formatted(source, "gate.release()"), "leaked-resource:4 1/1");
    assert_scan(formatted(source, "await self.portal.close()"), "2/2");
}

Test(duties, a_helper_cancels_the_task_that_called_it) {
    static const char source[] = "import asyncio\n"
                                 "class Session:\n"
                                 "    def rearm(self):\n"
                                 "        if self._timer is not %s:\n"
                                 "            self._timer.cancel()\n"
                                 "        self._timer = asyncio.create_task(self._recycle())\n"
                                 "    async def _recycle(self):\n"
                                 "        await asyncio.sleep(60)\n"
                                 "        self.rearm()\n"
                                 "        await self.link.flush()\n"
                                 "        self.link.reopen()\n";
    assert_scan(formatted(source, "None"), "self-cancel:5 2/2");
    assert_scan(formatted(source, "asyncio.current_task()"), "2/2");
}
