#include "tests/import/importing.h"

Test(import_directives, give_results_durations_and_expectations_in_comments) {
    const char *source =
        "# cancelsim: expect=[{'logs': [\"b'ok' {'a': (1, 2)} 7\"]},\n"
        "#   {'order': [{'kind': 'log', 'at': 2.5}]}]\n"
        "async def main():\n"
        "    reply = await port.read()  # cancelsim: takes=2, returns=b'ok'\n"
        "    # cancelsim: never suspends, returns={'a': (1, 2)}\n"
        "    table = await cache.get()\n"
        "    level = adc.read()  # cancelsim: {\"takes\": [0.5, 1], \"returns\": 7}\n"
        "    print(reply, table, level)\n";
    assert_status(cancelsim_on("check", source), 0);
}

Test(import_directives, leave_vendored_code_untouched_from_a_file_beside_the_driver) {
    scratch_file("vendor/modem.py", "import asyncio\n"
                                    "async def dial(line):\n"
                                    "    try:\n"
                                    "        await asyncio.to_thread(line.tone)\n"
                                    "    except asyncio.CancelledError:\n"
                                    "        await asyncio.sleep(0)\n"
                                    "    print(await line.read(), line.RATE)\n");
    scratch_file(
        "app.cancelsim.json",
        double_quoted("{'path': ['vendor'],\n"
                      " 'assume': {'asyncio.to_thread': {'takes': [3, null]},\n"
                      "            'read': {'never_suspends': true, 'returns': 'OK'}},\n"
                      " 'allow': {'modem.py:5': 'swallowed-cancel'}, 'explore': {'cancel': []},\n"
                      " 'expect': [{'no_hazard': '*'}, {'order': [{'kind': 'log', 'at': 1}]}]}"));
    const char *driver = "import asyncio, modem\n"
                         "async def main():\n"
                         "    task = asyncio.create_task(modem.dial(line))\n"
                         "    await asyncio.sleep(1)\n"
                         "    task.cancel()\n"
                         "    await task\n";
    assert_status(cancelsim_on("check", driver), 0);
    assert_status(run_shell("sed -i \"s/.allow.: [^}]*},//\" app.cancelsim.json"), 0);
    Finished denied = cancelsim_on("check", driver);
    assert_status(denied, 1);
    assert_contains(denied.out, "modem.py:5");
}

Test(import_directives, hold_python_conditions_and_handlers) {
    const char *source = "# cancelsim: explore={'max_cancels': 0, 'external': {'irq': {'do': "
                         "[press()], 'max': %d}},\n"
                         "#   'expect': [{'always': len(presses) < 2}]}\n"
                         "presses = []\n"
                         "def press():\n"
                         "    presses.append(1)\n"
                         "async def main():\n"
                         "    await asyncio.sleep(1)\n";
    g_auto(GStrv) halves = g_strsplit(source, "%d", 2);
    assert_status(cancelsim_on("explore", formatted("%s1%s", halves[0], halves[1])), 0);
    assert_status(cancelsim_on("explore", formatted("%s2%s", halves[0], halves[1])), 1);
}

Test(import_directives, that_are_wrong_are_told_with_their_line) {
    static const char *const cases[][2] = {
        {"take=3", "unknown directive \"take\""},
        {"takes=[1, 2", "in this cancelsim directive"},
        {"takes=[1, 2, 3]", "takes is a number of seconds, or [LOW, HIGH]"},
        {"takes=1, never_suspends=True", "what never suspends takes no time"},
        {"allow='swalowed-cancel'", "swallowed-cancel"},
        {"expect=[{'outcom': 'returned'}]", "outcome"},
        {"path='nowhere'", "there is no folder"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Finished refused =
            cancelsim_on("run", formatted("async def main():\n    await work()  # cancelsim: %s\n",
                                          cases[i][0]));
        assert_status(refused, 2);
        assert_contains(refused.err, "app.py:2:");
        assert_contains(refused.err, cases[i][1]);
    }
}

Test(import_directives, that_apply_to_nothing_are_warned_of) {
    Finished imported = cancelsim_on("import", "# cancelsim: assume={'stream.raed': {'takes': 1}}\n"
                                               "async def main():\n"
                                               "    await stream.read()\n");
    assert_status(imported, 0);
    assert_contains(imported.err, "reaches no call of stream.raed");
}
