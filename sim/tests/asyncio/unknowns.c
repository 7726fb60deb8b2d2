// A scan makes up what it cannot know, so asyncio must take an unknown wherever it takes anything.
#include "tests/support/support.h"

static const char *const anywhere[] = {
    "await asyncio.sleep(u.delay)",
    "await asyncio.wait_for(u.work(), u.delay)",
    "await asyncio.gather(u.work(), u.future, return_exceptions=u.flag)",
    "await asyncio.gather(*u.tasks)",
    "await asyncio.create_task(u.work())",
    "async with asyncio.Lock(), u.lock: pass",
    "asyncio.get_event_loop().set_exception_handler(u.handler)",
    NULL,
};

static const char *const on_cpython[] = {
    "await asyncio.create_task(u.work(), name=f'{u.name}!', context=u.context)",
    "print(asyncio.Task(u.work(), loop=u.loop, name=u.name).get_name())",
    "await asyncio.ensure_future(u.future, loop=u.loop)",
    "await asyncio.shield(u.future)",
    "for t in (await asyncio.wait(u.tasks, timeout=u.delay, return_when=u.when))[0]: t.result()",
    "await asyncio.wait([u.one, asyncio.create_task(u.work())])",
    "for next_one in asyncio.as_completed(u.tasks): await next_one",
    "async with asyncio.timeout_at(u.deadline) as timeout: timeout.reschedule(u.later)",
    "async with asyncio.timeout(u.delay): pass",
    "async with asyncio.TaskGroup() as group: group.create_task(u.work(), name=u.name).cancel()",
    "loop.call_later(u.delay, u.callback, 1, context=u.context).when()",
    "loop.call_at(loop.time() + u.delay, u.callback).cancel()",
    "loop.call_soon_threadsafe(u.callback)",
    "loop.set_debug(u.flag); loop.set_task_factory(u.factory)",
    "asyncio.Future(loop=u.loop).add_done_callback(u.callback)",
    "future = loop.create_future(); future.set_exception(u.error); future.exception()",
    "future = loop.create_future(); future.cancel(u.message); future.remove_done_callback(u.one)",
    "async with asyncio.Semaphore(u.limit), asyncio.BoundedSemaphore(u.limit): pass",
    "async with asyncio.Condition(u.lock) as _, (c := asyncio.Condition()): c.notify(u.count)",
    "await asyncio.Barrier(u.parties).wait()",
    "queue = asyncio.Queue(u.size); await queue.put(u.item); await queue.get()",
    "queue = asyncio.PriorityQueue(); queue.put_nowait(u.one); queue.put_nowait((u.two, 1))",
    "print(asyncio.current_task(u.loop), len(asyncio.all_tasks(u.loop)), asyncio.isfuture(u.one))",
    "variable = contextvars.ContextVar(u.name); variable.reset(u.token); variable.set(u.one)",
    NULL,
};

static void check_each(const char *const *statements, const char *runtime, const char *start) {
    g_autoptr(GString) script = g_string_new(start);
    for (size_t i = 0; statements[i]; i++)
        g_string_append_printf(
            script, "async def case%zu():\n    loop = asyncio.get_event_loop()\n    %s\n", i,
            statements[i]);
    g_string_append(script, "async def main():\n  try:\n    await random.choice([");
    for (size_t i = 0; statements[i]; i++)
        g_string_append_printf(script, "case%zu, ", i);
    g_string_append(script, "])()\n  except asyncio.TimeoutError: pass\nasyncio.run(main())\n");
    Finished searched = CANCELSIM("explore", "--no-db", "--allow", "all", "--runtime", runtime,
                                  scratch_file("unknowns.py", script->str));
    assert_status(searched, 0);
}

#define START                                                                                      \
    "# cancelsim: explore={\"cancel\": [], \"expect\": [{\"outcome\": \"returned\"}]}\n"           \
    "import asyncio, random, u\n"

Test(asyncio_unknowns, are_taken_on_every_runtime) {
    check_each(anywhere, "micropython", START);
}

Test(asyncio_unknowns, are_taken_on_cpython) {
    check_each(anywhere, "cpython-3.10", START);
    check_each(on_cpython, "cpython-3.11", START "import contextvars\n");
    check_each(on_cpython, "cpython-3.14", START "import contextvars\n");
}

Test(asyncio_unknowns, a_timeout_outlasts_unknown_work_in_a_plain_run) {
    const char *path = scratch_file("slow.py", "import asyncio, u\n"
                                               "async def twice(): await u.work(); await u.work()\n"
                                               "async def main():\n"
                                               "    async with asyncio.timeout_at(u.deadline):\n"
                                               "        await asyncio.wait_for(twice(), u.limit)\n"
                                               "asyncio.run(main())\n");
    assert_contains(CANCELSIM("run", "--no-db", path).out, "returned at 0.002s");
}
