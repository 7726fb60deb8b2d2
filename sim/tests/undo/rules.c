// The hazards that compare a cancelled run with what the program does when it is not cancelled.
#include "tests/support/support.h"

// `job` is timed out, the program goes on, and `job` is called again.
#define PROGRAM                                                                                    \
    "import asyncio, contextlib, net\n"                                                            \
    "class State:\n"                                                                               \
    "    count, busy, mode, entries, items = 0, False, 'idle', {}, []\n"                           \
    "state = State()\n"                                                                            \
    "%s\n"                                                                                         \
    "async def main():\n"                                                                          \
    "    for _ in range(%d):\n"                                                                    \
    "        with contextlib.suppress(TimeoutError):\n"                                            \
    "            await asyncio.wait_for(job(), 1)\n"                                               \
    "    await net.idle()\n"                                                                       \
    "asyncio.run(main())\n"

static Finished explore(const char *job, int calls) {
    scratch_file("program.py", formatted(PROGRAM, job, calls));
    return CANCELSIM("explore", "program.py", "--runtime", "cpython-3.13", "--no-db");
}

static void assert_finds(const char *job, const char *hazard, int line, const char *message) {
    Finished explored = explore(job, 1 + g_str_equal(hazard, "unread-reply"));
    assert_status(explored, 1);
    assert_contains(explored.out, formatted("%s at program.py:%d\n", hazard, line));
    assert_contains(explored.out, message);
}

static void assert_holds(const char *job) {
    assert_status(explore(job, 2), 0);
}

Test(half_done_state, a_count_shows_its_three_values) {
    assert_finds("async def job():\n"
                 "    state.count = state.count + 2\n"
                 "    await net.fetch()\n"
                 "    state.count -= 2\n",
                 "half-done-state", 6,
                 "state.count is left 2; it was 0 before the call, and would be 0 after it");
}

Test(half_done_state, a_global_flag) {
    assert_finds("busy = False\n"
                 "async def job():\n"
                 "    global busy\n"
                 "    busy = True\n"
                 "    await net.fetch()\n"
                 "    busy = False\n",
                 "half-done-state", 8, "busy is left True; it was False before the call");
}

Test(half_done_state, an_entry_that_helpers_add_and_remove) {
    assert_finds("def note(key): state.entries[key] = 1\n"
                 "def forget(key): del state.entries[key]\n"
                 "async def job():\n"
                 "    note('a')\n"
                 "    await net.fetch()\n"
                 "    forget('a')\n",
                 "half-done-state", 10, "state.entries keeps an entry");
}

Test(half_done_state, a_context_manager_with_no_finally) {
    assert_finds("@contextlib.asynccontextmanager\n"
                 "async def counted():\n"
                 "    state.count += 1\n"
                 "    yield\n"
                 "    state.count -= 1\n"
                 "async def job():\n"
                 "    async with counted():\n"
                 "        await net.fetch()\n",
                 "half-done-state", 7, "state.count is left 1");
}

Test(half_done_state, what_does_not_outlive_the_call_is_no_finding) {
    assert_holds("async def job():\n"
                 "    own = State()\n"
                 "    own.busy = True\n"
                 "    await net.fetch()\n"
                 "    own.busy = False\n");
}

Test(half_done_state, a_count_of_failures_that_success_clears_is_no_finding) {
    assert_holds("async def job():\n"
                 "    state.count += 1\n"
                 "    await net.fetch()\n"
                 "    state.count = 0\n");
}

Test(half_done_state, a_callback_may_put_it_back) {
    assert_holds("async def job():\n"
                 "    reply = asyncio.get_running_loop().create_future()\n"
                 "    state.entries['a'] = reply\n"
                 "    reply.add_done_callback(lambda _: state.entries.pop('a', None))\n"
                 "    await reply\n"
                 "    state.entries.pop('a', None)\n");
}

Test(half_done_state, the_end_of_the_program_makes_it_moot) {
    scratch_file("program.py", "import asyncio, net\n"
                               "async def main():\n"
                               "    net.busy = True\n"
                               "    await net.fetch()\n"
                               "    net.busy = False\n"
                               "asyncio.run(main())\n");
    assert_status(CANCELSIM("explore", "program.py", "--no-db"), 0);
}

Test(any_resource, a_subscription) {
    assert_finds("async def job():\n"
                 "    net.bus.subscribe('news')\n"
                 "    await net.fetch()\n"
                 "    net.bus.unsubscribe('news')\n",
                 "leaked-resource", 6, "net.bus.unsubscribe() is never called");
}

Test(any_resource, a_transaction) {
    assert_finds("async def job():\n"
                 "    await net.db.begin()\n"
                 "    await net.db.execute()\n"
                 "    await net.db.commit()\n",
                 "leaked-resource", 6, "net.db.begin() has returned");
}

Test(any_resource, an_item_borrowed_from_a_queue) {
    assert_finds("free = asyncio.Queue()\n"
                 "free.put_nowait('port')\n"
                 "async def job():\n"
                 "    port = await free.get()\n"
                 "    await net.fetch(port)\n"
                 "    free.put_nowait(port)\n",
                 "leaked-resource", 8, "free.put_nowait() is never called");
}

Test(any_resource, a_take_counts_once_it_has_returned) {
    assert_holds("async def job():\n"
                 "    await net.gate.acquire()\n"
                 "    try:\n"
                 "        await net.fetch()\n"
                 "    finally:\n"
                 "        await net.gate.release()\n");
}

Test(any_resource, what_is_stored_has_a_new_owner) {
    assert_holds("async def job():\n"
                 "    state.link = await net.dial()\n"
                 "    await state.link.handshake()\n");
}

Test(any_resource, one_that_a_later_error_would_release) {
    assert_finds("async def job():\n"
                 "    state.items.append(job)\n"
                 "    await net.turn()\n"
                 "    try:\n"
                 "        await net.fetch()\n"
                 "    except BaseException:\n"
                 "        state.items.remove(job)\n"
                 "        raise\n",
                 "half-done-state", 6, "state.items keeps an entry");
}

Test(bypassed_cleanup, a_state_that_only_an_error_mends) {
    assert_finds("async def job():\n"
                 "    state.mode = 'connecting'\n"
                 "    try:\n"
                 "        await net.dial()\n"
                 "    except Exception:\n"
                 "        state.mode = 'failed'\n"
                 "        raise\n"
                 "    state.mode = 'connected'\n",
                 "bypassed-cleanup", 9, "state.mode is left connecting");
}

Test(bypassed_cleanup, an_outer_finally_is_enough) {
    assert_holds("async def job():\n"
                 "    link = await net.dial()\n"
                 "    try:\n"
                 "        try:\n"
                 "            await link.handshake()\n"
                 "        except Exception:\n"
                 "            link.abort()\n"
                 "            raise\n"
                 "    finally:\n"
                 "        link.close()\n");
}

Test(bypassed_cleanup, a_handler_for_a_broken_link_is_not_for_a_cancel) {
    assert_holds("async def job():\n"
                 "    try:\n"
                 "        await net.link.ping()\n"
                 "    except ConnectionError:\n"
                 "        net.link.close()\n"
                 "        raise\n");
}

Test(unread_reply, the_next_request_reads_it) {
    assert_finds("async def job():\n"
                 "    reader, writer = net.reader, net.writer\n"
                 "    writer.write(b'GET')\n"
                 "    await writer.drain()\n"
                 "    return await reader.readline()\n",
                 "unread-reply", 7, "the reply to writer.write() is left unread");
}

Test(unread_reply, closing_the_link_mends_it) {
    assert_holds("async def job():\n"
                 "    await net.link.send(b'GET')\n"
                 "    try:\n"
                 "        return await net.link.recv()\n"
                 "    except asyncio.CancelledError:\n"
                 "        net.link.close()\n"
                 "        raise\n");
}

Test(unread_reply, replies_may_carry_identifiers) {
    assert_holds("async def job():\n"
                 "    await net.link.send(7)\n"
                 "    while (await net.link.recv()).id != 7:\n"
                 "        pass\n");
}

Test(unread_reply, a_server_makes_no_request) {
    assert_holds("async def job():\n"
                 "    for _ in range(2):\n"
                 "        request = await net.link.recv()\n"
                 "        await net.link.send(request)\n");
}

static const char *job_between(const char *take, const char *release) {
    return formatted("async def job():\n    %s\n    await net.fetch()\n    %s\n", take, release);
}

Test(leaked_resource, a_handle_stands_for_what_was_made_or_registered) {
    static const char *const pairs[][2] = {
        {"feed = await net.subscribe('a')", "await feed.unsubscribe()"},
        {"hook = net.add_hook(print)", "hook.remove()"},
        {"unsubscribe = net.subscribe('a')", "unsubscribe()"},
        {"box = await net.create_container()", "await net.delete_container(box)"},
        {"number, path = net.mkstemp()", "net.remove(path)"},
        {"await net.join('room')", "await net.leave('room')"},
        {"net.select()", "net.deselect()"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        assert_finds(job_between(pairs[i][0], pairs[i][1]), "leaked-resource", 6,
                     "the cancel skips line 8");
}

Test(leaked_resource, a_handle_that_is_only_changed_or_is_kept_is_no_leak) {
    assert_holds(job_between("table = net.create_table()", "table.remove('row')"));
    assert_holds(job_between("row = await net.lookup()", "await row.delete()"));
    assert_holds(job_between("state.hook = hook = net.add_hook(print)", "hook.remove()"));
}
