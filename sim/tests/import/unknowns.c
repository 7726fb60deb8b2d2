// Fragments with names that are defined nowhere, and what can be said about those.
#include "tests/import/importing.h"

static const char read_loop[] = "async def reader(stream):\n"
                                "    try:\n"
                                "        while True:\n"
                                "            data = await stream.read(64)\n"
                                "            if not data:\n"
                                "                break\n"
                                "            process(data)\n"
                                "    finally:\n"
                                "        stream.close()\n";

Test(import_unknowns, become_io_and_markers_and_are_listed_with_their_lines) {
    Finished imported = cancelsim_on("import", read_loop);
    assert_status(imported, 0);
    assert_contains(imported.out, "\"stream.read\"");
    assert_contains(imported.out, "\"stream.close\"");
    assert_contains(imported.out, "app.py:4:26");
    assert_contains(imported.out, "may be true or false");
    assert_contains(imported.err, "awaits left unknown: 1 of 1");
}

Test(import_unknowns, a_read_loop_closes_its_stream_under_any_cancel) {
    const char *closes =
        "# cancelsim: explore={'expect': [{'whenever': {'kind': 'cancel_delivered'},\n"
        "#     'then': {'kind': 'marked', 'detail': 'stream.close'}}]}\n";
    assert_status(cancelsim_on("explore", formatted("%s%s", closes, read_loop)), 0);
    assert_status(cancelsim_on("explore", formatted("%sasync def reader(stream):\n"
                                                    "    await stream.read(64)\n"
                                                    "    stream.close()\n",
                                                    closes)),
                  1);
}

Test(import_unknowns, a_camera_read_may_outlast_its_timeout) {
    const char *grab = "async def grab():\n"
                       "    try:\n"
                       "        show(await asyncio.wait_for(camera.read(), timeout=2))%s\n"
                       "    except asyncio.TimeoutError:\n"
                       "        assert False, 'too slow'\n";
    g_auto(GStrv) halves = g_strsplit(grab, "%s", 2);
    Finished slow = cancelsim_on("explore", formatted("%s%s", halves[0], halves[1]));
    assert_status(slow, 1);
    assert_contains(slow.out, "app.py:5");
    assert_contains(slow.out, "camera.read is unknown");
    assert_status(
        cancelsim_on("explore --allow lost-cancel",
                     formatted("%s  # cancelsim: takes=[0.1, 1.5]%s", halves[0], halves[1])),
        0);
}

Test(import_unknowns, a_shutdown_gather_raises_no_alarm) {
    const char *source = "async def main():\n"
                         "    tasks = [asyncio.create_task(blink()), asyncio.create_task(poll())]\n"
                         "    try:\n"
                         "        await serve()\n"
                         "    finally:\n"
                         "        for task in tasks:\n"
                         "            task.cancel()\n"
                         "        await asyncio.gather(*tasks, return_exceptions=True)\n";
    assert_status(cancelsim_on("explore --runtime all", source), 0);
}

Test(import_unknowns, a_condition_keeps_its_value_until_it_is_written) {
    const char *paired = "lock = asyncio.Lock()\n"
                         "async def main():\n"
                         "    if config.exclusive:\n"
                         "        await lock.acquire()\n"
                         "    try:\n"
                         "        await work()\n"
                         "    finally:\n"
                         "        %s\n"
                         "        if config.exclusive:\n"
                         "            lock.release()\n";
    g_auto(GStrv) halves = g_strsplit(paired, "%s", 2);
    assert_status(cancelsim_on("explore", formatted("%spass%s", halves[0], halves[1])), 0);
    assert_status(
        cancelsim_on("explore", formatted("%sconfig.exclusive = load()%s", halves[0], halves[1])),
        1);
}

Test(import_unknowns, flow_through_attributes_and_parameters) {
    Finished ran =
        cancelsim_on("run", "import asyncio, machine\n"
                            "class Modem:\n"
                            "    def __init__(self, uart):\n"
                            "        self.uart = uart\n"
                            "    async def ask(self):\n"
                            "        self.uart.write(b'AT')\n"
                            "        return await asyncio.wait_for(self.uart.readline(), 1)\n"
                            "asyncio.run(Modem(machine.UART(1)).ask())\n");
    assert_status(ran, 0);
    assert_contains(ran.out, "micropython");
    assert_contains(formatted("%s%s", ran.out, ran.err), "where self.uart.readline is unknown");
}

Test(import_unknowns, are_the_attributes_of_an_entry_with_no_constructor) {
    Finished ran = cancelsim_on("run --entry Modem.ask", "class Modem:\n"
                                                         "    async def ask(self):\n"
                                                         "        await self.reader.readline()\n");
    assert_contains(ran.out, "io started: Modem.reader.readline");
}

Test(import_unknowns, arguments_of_an_unknown_call_are_still_evaluated) {
    CancelsimScenario *scenario = imported_scenario(
        scratch_file("app.py", "async def item():\n"
                               "    print('taken')\n"
                               "async def main():\n"
                               "    items = [1, 2]\n"
                               "    await sink.send(await item(), key=items.pop())\n"
                               "    print(items)\n"),
        NULL);
    cr_assert_str_eq(logs_on(scenario, NULL), "taken\n[1]\n");
    cancelsim_scenario_free(scenario);
}

Test(import_unknowns, warn_where_they_may_be_a_timeout) {
    Finished imported = cancelsim_on("import", "import helpers\n"
                                               "async def work():\n"
                                               "    pass\n"
                                               "@helpers.retry\n"
                                               "async def main():\n"
                                               "    await helpers.within(3, work())\n"
                                               "    async with helpers.deadline(3):\n"
                                               "        await work()\n");
    assert_status(imported, 0);
    assert_contains(imported.err, "app.py:4:2: warning: the unknown decorator helpers.retry");
    assert_contains(imported.err,
                    "app.py:6:11: warning: the unknown helpers.within is handed a coroutine");
    assert_contains(imported.err,
                    "app.py:7:16: warning: the unknown helpers.deadline() wraps this block");
}

Test(import_unknowns, an_unknown_error_can_be_assumed_and_caught) {
    const char *source = "import link\n"
                         "async def main():\n"
                         "    try:\n"
                         "        await link.send()  # cancelsim: raises=[link.Down]\n"
                         "    except link.Down:\n"
                         "        assert False, 'the link is down'\n";
    Finished explored = cancelsim_on("explore", source);
    assert_status(explored, 1);
    assert_contains(explored.out, "the link is down");
}

Test(import_unknowns, a_random_duration_covers_its_range) {
    const char *source = "import asyncio, random\n"
                         "async def main():\n"
                         "    try:\n"
                         "        await asyncio.wait_for(nap(), 1)\n"
                         "    except asyncio.TimeoutError:\n"
                         "        assert False\n"
                         "async def nap():\n"
                         "    await asyncio.sleep(random.uniform(0.1, ";
    assert_status(cancelsim_on("explore --runtime cpython-3.13", formatted("%s0.9))\n", source)),
                  0);
    assert_status(cancelsim_on("explore --runtime cpython-3.13", formatted("%s1.1))\n", source)),
                  1);
}

Test(import_unknowns, the_opening_example_leaks_and_its_mend_does_not) {
    Finished leaking = CANCELSIM("explore", repository_path("scenarios/python/pool.py"), "--no-db");
    assert_status(leaking, 1);
    assert_contains(leaking.out, "leaked-resource");
    assert_status(
        CANCELSIM("explore", repository_path("scenarios/python/pool_mended.py"), "--no-db"), 0);
}

Test(import_unknowns, the_models_of_the_library_make_no_choice_of_an_unknown_value) {
    Finished search = cancelsim_on(
        "explore --runtime cpython-3.13",
        "# cancelsim: explore={'cancel': []}\n"
        "class Base(abc.ABC):\n    log = logging.getLogger()\n    @abc.abstractmethod\n "
        "   def go(self): ...\n"
        "class Mixed(lib.Mixin, Base): pass\n"
        "class Code(enum.Enum):\n    A = config.A\n    B = config.B\n"
        "@dataclasses.dataclass\nclass Job(lib.Model):\n    wait: float = config.WAIT\n"
        "async def main():\n    Mixed(); copy.deepcopy([config.LINK])\n"
        "    assert len(Code) == 2 and list(dataclasses.asdict(Job())) == ['wait']\n");
    assert_status(search, 0);
    assert_contains(search.out, " 1 run followed to the end");
}
