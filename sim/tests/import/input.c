// Files as people save them, entries, refusals, and the promise that nothing is run.
#include "tests/import/importing.h"

Test(import_input, reads_files_as_they_are_saved) {
    static const char *const spellings[] = {
        "async def main():\n    print('caf\xc3\xa9')  # cancelsim: allow='*'\n",
        "\357\273\277async def main():\r\n\tprint('caf\xc3\xa9')  # cancelsim: allow='*'\r\n",
        "# -*- coding: latin-1 -*-\nasync def main():\r  print('caf\xe9')",
        "#!/usr/bin/env python3\n\f\nasync def main(): print(\\\n'caf\\xe9');\n\n\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        CancelsimScenario *scenario = imported_scenario(scratch_file("app.py", spellings[i]), NULL);
        cr_assert_str_eq(logs_on(scenario, NULL), "caf\xc3\xa9\n");
        cancelsim_scenario_free(scenario);
    }
}

Test(import_input, refuses_with_the_line_and_the_cause) {
    static const char *const cases[][3] = {
        {"async def main(:\n", "app.py:1:", "SyntaxError"},
        {"import logging\ndef main():\n    await work()\n",
         "app.py:3:", "'await' outside async function"},
        {"async def main():\n    print('caf\xe9')\n", "app.py", "save the file as UTF-8"},
        {"import trio\nasync def main():\n    print('\xc3\xa9', trio.sleep(1))\n", "app.py:3:16",
         "a scheduler of its own"},
        {"async def main():\n    break\n", "app.py:2:5", "outside loop"},
        {"async def a(): pass\nasync def b(): pass\n", "app.py", "--entry: a, b"},
        {"", "app.py", "defines no coroutine"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Finished refused = cancelsim_on("run", cases[i][0]);
        assert_status(refused, 2);
        assert_contains(refused.err, cases[i][1]);
        assert_contains(refused.err, cases[i][2]);
    }
}

#define MAIN "async def main():\n    "

Test(import_input, a_directive_puts_a_plain_set_in_place_of_a_weak_one) {
    assert_status(cancelsim_on("run",
                               "# cancelsim: assume={'weakref.WeakSet': {'returns': set()}}\n"
                               "class A: pass\n" MAIN "seen = weakref.WeakSet()\n"
                               "    seen.add(A())\n    assert len(seen) == 1\n"),
                  0);
}

Test(import_input, what_an_unknown_call_is_given_must_be_there) {
    Finished ran = cancelsim_on("run", MAIN "peer = None\n    log.info(f'lost {peer.name}')\n");
    assert_contains(ran.out, "raised AttributeError");
}

Test(import_input, takes_the_suffix_in_either_case) {
    CancelsimScenario *scenario =
        imported_scenario(scratch_file("MAIN.PY", MAIN "print(1)\n"), NULL);
    cr_assert_str_eq(logs_on(scenario, NULL), "1\n");
    cancelsim_scenario_free(scenario);
}

Test(import_input, refuses_library_code_only_if_a_run_comes_to_it) {
    scratch_file("lib/__init__.py", "import multiprocessing\n"
                                    "async def work(in_thread):\n"
                                    "    if in_thread:\n"
                                    "        multiprocessing.Process().start()\n");
    assert_status(cancelsim_on("run", "import lib\nasyncio.run(lib.work(False))\n"), 0);
    Finished refused = cancelsim_on("run", "import lib\nasyncio.run(lib.work(True))\n");
    assert_status(refused, 2);
    assert_contains(refused.err, "lib/__init__.py:4:9");
}

Test(import_input, names_what_a_runtime_lacks) {
    Finished refused = cancelsim_on("run --runtime cpython-3.13",
                                    "async def main():\n    await asyncio.sleep_ms(5)\n");
    assert_status(refused, 2);
    assert_contains(refused.err, "app.py:2:11");
    assert_contains(refused.err, "asyncio.sleep_ms");
}

Test(import_input, never_runs_the_code_or_what_lies_beside_it) {
    static const char *const names[] = {"ast.py", "json.py", "sitecustomize.py", "helper.py"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        scratch_file(names[i], "open('ran', 'w')\n");
    scratch_file("app.py", "import helper\nopen('ran', 'w')\nasync def main(): pass\n");
    assert_status(
        run_shell(
            "PYTHONPATH=. PYTHONSTARTUP=helper.py cancelsim run app.py --no-db && ! test -e ran"),
        0);
}

Test(import_input, says_when_python_is_missing_or_too_old) {
    scratch_file("app.py", "async def main(): pass\n");
    scratch_file("old", "#!/bin/sh\necho 'it is Python 3.6.9' >&2; exit 1\n");
    Finished missing = run_shell("CANCELSIM_PYTHON=./absent cancelsim import app.py");
    assert_status(missing, 2);
    assert_contains(missing.err, "needs python3, version 3.9 or later");
    Finished old = run_shell("chmod +x old; CANCELSIM_PYTHON=./old cancelsim import app.py");
    assert_status(old, 2);
    assert_contains(old.err, "it is Python 3.6.9");
}

Test(import_input, an_entry_takes_the_place_of_the_scripts_own_run) {
    const char *path = scratch_file("app.py", "import asyncio\n"
                                              "class Pump:\n"
                                              "    def __init__(self, rate=3):\n"
                                              "        self.rate = rate\n"
                                              "    async def prime(self, valve):\n"
                                              "        print('primed', self.rate)\n"
                                              "async def other(times=2):\n"
                                              "    print('other', times)\n"
                                              "async def main():\n"
                                              "    print('main')\n"
                                              "asyncio.run(main())\n");
    static const char *const cases[][2] = {
        {NULL, "main\n"}, {"other", "other 2\n"}, {"Pump.prime", "primed 3\n"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        CancelsimScenario *scenario = imported_scenario(path, cases[i][0]);
        cr_assert_str_eq(logs_on(scenario, NULL), cases[i][1]);
        cancelsim_scenario_free(scenario);
    }
    assert_contains(CANCELSIM("import", path, "--entry", "mian").err, "Pump.prime, other, main");
}

Test(import_input, an_entry_may_be_a_method_of_an_abstract_class) {
    const char *path =
        scratch_file("app.py", "import abc\nclass Link(abc.ABC):\n    def __init__(self): pass\n"
                               "    @abc.abstractmethod\n    def kind(self): ...\n    async def "
                               "send(self): print('sent')\n");
    CancelsimScenario *scenario = imported_scenario(path, "Link.send");
    cr_assert_str_eq(logs_on(scenario, NULL), "sent\n");
    cancelsim_scenario_free(scenario);
}

Test(import_input, prints_a_scenario_that_needs_no_python) {
    assert_status(cancelsim_on("import >app.json", "async def main():\n    print(f'{1 + 1}')\n"),
                  0);
    Finished ran = run_shell("rm app.py; CANCELSIM_PYTHON=absent cancelsim run app.json --no-db");
    assert_status(ran, 0);
    assert_contains(ran.out, "app.py:2");
}

Test(import_input, writes_a_driver_that_runs_and_finds_the_leak) {
    scratch_file("lib/pool.py", "import asyncio\n"
                                "class Pool:\n"
                                "    def __init__(self, link, size):\n"
                                "        self._link = link\n"
                                "        self._lock = asyncio.Lock()\n"
                                "    async def query(self, text):\n"
                                "        await self._lock.acquire()\n"
                                "        await self._link.send(text)\n"
                                "        self._lock.release()\n");
    assert_status(run_shell("cancelsim import --driver lib/pool.py > driver.py"), 0);
    assert_contains(file_text(scratch_path("driver.py")), "Pool(StubLink(), 2)");
    assert_status(CANCELSIM("run", "driver.py", "--no-db"), 0);
    assert_status(CANCELSIM("explore", "driver.py", "--no-db"), 1);
}

Test(import_input, writes_a_driver_that_opens_its_object_and_gives_back_what_it_takes) {
    scratch_file("pool.py", "import asyncio\n"
                            "class Base:\n"
                            "    def __init__(self, size: int):\n"
                            "        self._size, self._idle = size, None\n"
                            "class Pool(Base):\n"
                            "    async def open(self):\n"
                            "        self._idle = asyncio.Queue()\n"
                            "        for _ in range(self._size): self._idle.put_nowait(object())\n"
                            "    async def acquire(self): return await self._idle.get()\n"
                            "    def release(self, item): self._idle.put_nowait(item)\n");
    assert_status(run_shell("cancelsim import --driver pool.py > driver.py"), 0);
    assert_contains(file_text(scratch_path("driver.py")), "await subject.open()");
    assert_status(CANCELSIM("explore", "driver.py", "--no-db", "--runtime", "cpython-3.13"), 0);
}

Test(import_input, takes_another_answer_where_a_library_rejects_the_first) {
    scratch_file("link.py", "import net\n"
                            "def check():\n"
                            "    mode = 'tls' if net.secure else 'plain'\n"
                            "    if mode != 'plain': raise ValueError(mode)\n");
    scratch_file("app.py", "import asyncio, link\n"
                           "async def main():\n"
                           "    link.check()\n"
                           "    await asyncio.sleep(1)\n"
                           "asyncio.run(main())\n");
    assert_status(CANCELSIM("run", "app.py", "--no-db"), 0);
    assert_status(CANCELSIM("explore", "app.py", "--no-db", "--runtime", "cpython-3.13"), 0);
}

Test(import_input, finds_the_key_that_a_script_takes_for_granted) {
    assert_status(cancelsim_on("run", "import asyncio, net\n"
                                      "async def main():\n"
                                      "    work = {'nap': asyncio.sleep}.get(await net.read())\n"
                                      "    await work(1)\n"),
                  0);
}

Test(import_input, does_not_blame_a_method_for_an_object_that_was_never_opened) {
    scratch_file("link.py", "class Link:\n"
                            "    def __init__(self): self.port = None\n"
                            "    async def send(self): await self.port.write()\n");
    Finished finished = CANCELSIM("explore", "link.py", "--entry", "Link.send", "--no-db");
    assert_status(finished, 3);
    assert_contains(finished.out, "import --driver");
}
