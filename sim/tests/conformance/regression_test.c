// Tests that `export --test` writes, run by the system's python3.
#include "tests/support/support.h"

#include <glob.h>

static void write_test_of(const char *source) {
    scratch_file("app.py", source);
    const char *runtime = strstr(source, "from machine import") ? "micropython" : "cpython-3.12";
    assert_status(CANCELSIM("explore", "app.py", "--runtime", runtime, "--no-db", "--witness",
                            "witness.json"),
                  1);
    assert_status(run_shell("cancelsim export witness.json --test > test_app.py"), 0);
}

static Finished run_test_on(const char *source) {
    scratch_file("app.py", source);
    return run_shell("python3 -B test_app.py");
}

static void assert_fails_until_fixed(const char *broken, const char *fixed) {
    write_test_of(broken);
    Finished today = run_test_on(broken);
    cr_expect(strstr(today.err, "FAILED (failures=1)"), "%s\n%s", broken, today.err);
    Finished later = run_test_on(formatted("\n\n# The lines have moved.\n%s", fixed));
    cr_expect(g_str_has_suffix(later.err, "s\n\nOK\n"), "%s\n%s", fixed, later.err);
}

Test(conformance_regression, each_harm_fails_its_test_until_it_is_fixed) {
    glob_t found;
    cr_assert_eq(glob(repository_path("sim/tests/cases/harm/*-mended.py"), 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *fixed = found.gl_pathv[i];
        int stem = (int)(strlen(fixed) - strlen("-mended.py"));
        assert_fails_until_fixed(file_text(formatted("%.*s.py", stem, fixed)), file_text(fixed));
    }
    globfree(&found);
}

Test(conformance_regression, an_entry_is_called_and_the_answers_are_the_same) {
    const char *link = "# cancelsim: entry=\"Link.send\"\n"
                       "import asyncio\n"
                       "class Link:\n"
                       "    def __init__(self, port):\n"
                       "        self.port, self.lock = port, asyncio.Lock()\n"
                       "    async def send(self, frame):\n"
                       "        if self.port.is_idle() or self.port.peer is not None:\n"
                       "            return\n";
    assert_fails_until_fixed(formatted("%s%s", link,
                                       "        await self.lock.acquire()\n"
                                       "        await self.port.write(frame)\n"
                                       "        self.lock.release()\n"),
                             formatted("%s%s", link,
                                       "        async with self.lock:\n"
                                       "            await self.port.write(frame)\n"));
}

static const char *const leaky =
    "import asyncio, os, pathlib, subprocess\n"
    "async def save():\n"
    "    os.mkdir('made')\n"
    "    pathlib.Path('made').write_text('\"\"\" \\\\')\n"
    "    subprocess.run(['touch', 'made'])\n"
    "    file = open('made', 'w')\n"
    "    await asyncio.sleep(1000)\n"
    "    file.close()\n"
    "async def main():\n"
    "    await asyncio.wait([asyncio.create_task(asyncio.wait_for(save(), 1))])\n"
    "    await asyncio.sleep(1)\n"
    "asyncio.run(main())\n";

Test(conformance_regression, it_touches_no_file_or_process) {
    write_test_of(leaky);
    assert_contains(run_test_on(leaky).err, "FAILED (failures=1)");
    cr_assert(!g_file_test(scratch_path("made"), G_FILE_TEST_EXISTS));
}

Test(conformance_regression, a_function_that_no_run_reaches_is_no_pass) {
    write_test_of(leaky);
    assert_contains(run_test_on("import asyncio\n").err, "no run came to main()");
}

Test(conformance_regression, only_a_witness_of_python_becomes_a_test) {
    scratch_file("app.py", leaky);
    assert_contains(CANCELSIM("export", "app.py", "--test").err, "--test takes a witness");
    scratch_file("s.json", double_quoted("{'coroutines': {'main': [{'open': 'port'}, {'sleep': 1}, "
                                         "{'close': 'port'}]}}"));
    assert_status(CANCELSIM("explore", "s.json", "--no-db", "--witness", "w.json"), 1);
    Finished refused = CANCELSIM("export", "w.json", "--test");
    assert_status(refused, 2);
    assert_contains(refused.err, "did not come from Python source");
}

// Each is the body of a method, up to where it leaves `self.busy` half done.
static const char *const ways_in[] = {
    "if link.state is None or link.kind not in ('a', 'b'):\n    raise ValueError\n",
    "if int.from_bytes(b''.join([link.head, link.tail]), 'big') != 7:\n    return\n",
    "if not isinstance(link, Link) or link.is_shut():\n    return\n",
    "if asyncio.iscoroutinefunction(getattr(link, link.verb)):\n    return\n",
    "if KINDS.get(link.kind) != 2:\n    return\n",
    "for frame in link.frames:\n    return\n",
    "Frame(**link.options)\nTyped()\nHeader(link, size=link.size)\n",
    "try:\n    await link.open()\n    return\nexcept Refused as error:\n    error.explain()\n",
};

static const char *source_with(const char *way_in, const char *ending) {
    g_auto(GStrv) lines = g_strsplit(formatted("%sself.busy += 1\n%s", way_in, ending), "\n", 0);
    g_autofree char *body = g_strjoinv("\n        ", lines);
    return formatted("import asyncio, typing, attr, wire\n"
                     "KINDS = {'a': 1, 'b': 2}\n"
                     "T = typing.TypeVar('T', bound=wire.Packet)\n"
                     "class Typed(typing.List[typing.Optional[wire.Packet]]):\n    pass\n"
                     "@attr.s\nclass Header:\n    size = attr.ib()\n"
                     "class Frame:\n    def __init__(self, kind, *, size):\n        pass\n"
                     "class Link:\n    def is_shut(self):\n        return not self.socket\n"
                     "class Refused(Exception):\n"
                     "    def __init__(self, code, reason):\n        self.code = code\n"
                     "    def explain(self):\n        return self.code\n"
                     "class Pool:\n"
                     "    def __init_subclass__(cls):\n        raise TypeError\n"
                     "    def __init__(self):\n        self.busy = 0\n"
                     "    async def send(self, link):\n        %s\n",
                     body);
}

Test(conformance_regression, stubs_lead_a_run_the_way_that_the_scan_went) {
    for (size_t i = 0; i < G_N_ELEMENTS(ways_in); i++) {
        const char *broken = source_with(ways_in[i], "await link.write()\nself.busy -= 1");
        scratch_file("app.py", broken);
        assert_status(run_shell("rm -rf found; cancelsim scan app.py --no-db --witnesses found"),
                      1);
        assert_status(run_shell("cancelsim export found/*.json --test > test_app.py"), 0);
        cr_expect(strstr(run_test_on(broken).err, "['busy is 1']"), "%s", ways_in[i]);
        const char *fixed =
            source_with(ways_in[i], "try:\n    await link.write()\nfinally:\n    self.busy -= 1");
        cr_expect(g_str_has_suffix(run_test_on(fixed).err, "\nOK\n"), "%s", ways_in[i]);
    }
}

Test(conformance_regression, a_line_that_the_fix_changes_keeps_its_answers) {
    const char *ending = "await link.write()\nself.busy -= 1";
    scratch_file("app.py", source_with("if link.is_idle():\n    return\n", ending));
    assert_status(CANCELSIM("scan", "app.py", "--no-db", "--witnesses", "found"), 1);
    assert_status(run_shell("cancelsim export found/*.json --test > test_app.py"), 0);
    const char *still_broken = source_with("if link.is_idle(now=True):\n    return\n", ending);
    assert_contains(run_test_on(still_broken).err, "['busy is 1']");
}

static void assert_scanned_fails_until_fixed(const char *hazard, const char *before,
                                             const char *broken, const char *fixed) {
    scratch_file("app.py", formatted("%s%s", before, broken));
    assert_status(run_shell("rm -rf found; cancelsim scan app.py --no-db --witnesses found"), 1);
    assert_status(run_shell("cancelsim export found/*%s.json --test > test_app.py", hazard), 0);
    assert_contains(run_test_on(formatted("%s%s", before, broken)).err, "FAILED (failures=1)");
    assert_contains(run_test_on(formatted("%s%s", before, fixed)).err, "\nOK\n");
}

Test(conformance_regression, a_helper_that_the_scan_left_out_is_a_stub) {
    assert_scanned_fails_until_fixed("half-done-state",
                                     "def checked(options):\n"
                                     "    if options:\n"
                                     "        raise ValueError\n"
                                     "    return 1\n"
                                     "class Link:\n"
                                     "    __slots__ = ('_busy',)\n"
                                     "    def __init__(self):\n"
                                     "        self._busy = False\n"
                                     "    async def __send(self, port):\n"
                                     "        checked(True)\n"
                                     "        self._busy = True\n",
                                     "        await port.write()\n"
                                     "        self._busy = False\n",
                                     "        try:\n"
                                     "            await port.write()\n"
                                     "        finally:\n"
                                     "            self._busy = False\n");
}

Test(conformance_regression, another_method_is_called_while_the_caller_waits) {
    assert_scanned_fails_until_fixed("cancel-induced-error",
                                     "import asyncio\n"
                                     "class Talk:\n"
                                     "    def __init__(self):\n"
                                     "        self._reply = asyncio.Future()\n"
                                     "    async def listen(self, port):\n"
                                     "        if not self._reply.done():\n"
                                     "            await self._reply\n"
                                     "    def on_data(self, data):\n",
                                     "        self._reply.set_result(data)\n",
                                     "        if not self._reply.done():\n"
                                     "            self._reply.set_result(data)\n");
}

Test(conformance_regression, a_scans_witness_leaves_out_what_its_run_never_calls) {
    scratch_file("app.py", "class Link:\n"
                           "    async def send(self, port):\n"
                           "        await port.acquire()\n"
                           "        await port.write()\n"
                           "        port.release()\n"
                           "    async def other(self, port):\n"
                           "        await port.elsewhere()\n");
    assert_status(CANCELSIM("scan", "app.py", "--no-db", "--witnesses", "found"), 1);
    assert_status(run_shell("cancelsim run found/*.json --no-db"), 1);
    Finished program = run_shell("jq 'del(.sources)' found/*.json");
    assert_contains(program.out, "\"write\"");
    cr_assert_null(strstr(program.out, "elsewhere"));
}

Test(conformance_regression, without_the_library_whose_scope_does_the_harm_it_is_no_pass) {
    const char *source = file_text(repository_path("sim/tests/cases/world/anyio-clean-up.py"));
    write_test_of(source);
    assert_contains(run_shell("python3 -B -S test_app.py").err, "No module named 'anyio'");
}

Test(conformance_regression, the_world_calls_back_and_is_left_open) {
    static const char *const names[] = {"child-process",  "connection-left-open",
                                        "server-handler", "signal-leaks-lock",
                                        "mpy-button",     "mpy-motor",
                                        "mpy-heater",     "mpy-valve"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *stem = repository_path(formatted("sim/tests/cases/world/%s", names[i]));
        assert_fails_until_fixed(file_text(formatted("%s.py", stem)),
                                 file_text(formatted("%s-mended.py", stem)));
    }
}

Test(conformance_regression, a_scans_test_starts_from_what_it_made_up) {
    const char *pool = "import asyncio\n"
                       "from .errors import Closed\n"
                       "class Pool:\n"
                       "    def __init__(self, dial):\n"
                       "        raise SystemExit('the constructor needs the network')\n"
                       "        self._busy = 0\n"
                       "        self._open = False\n"
                       "%s"
                       "    async def send(self, frame, *, link):\n"
                       "        if not self._open:\n"
                       "            raise Closed()\n"
                       "        self._busy += 1\n";
    g_auto(GStrv) halves = g_strsplit(pool, "%s", 2);
    scratch_file("src/shop/__init__.py", "");
    scratch_file("src/shop/errors.py", "class Closed(Exception):\n    pass\n");
    scratch_file("src/shop/pool.py", formatted("%s%s        await link.write(frame)\n"
                                               "        self._busy -= 1\n",
                                               halves[0], halves[1]));
    assert_status(CANCELSIM("scan", "--no-db", "--witnesses", "found"), 1);
    assert_status(run_shell("cancelsim export found/*.json --test > test_pool.py"), 0);
    assert_contains(file_text(scratch_path("test_pool.py")), "the_pool._open = True\n");
    assert_contains(run_shell("python3 -B test_pool.py").err, "['_busy is 1'] is not false");

    // The fix has an attribute that the test has never heard of.
    scratch_file("src/shop/pool.py", formatted("%s        self._step = 1\n%s"
                                               "        try:\n"
                                               "            await link.write(frame)\n"
                                               "        finally:\n"
                                               "            self._busy -= self._step\n",
                                               halves[0], halves[1]));
    assert_status(run_shell("python3 -B test_pool.py"), 0);
}

Test(conformance_regression, a_permit_that_only_a_returning_call_may_keep) {
    assert_scanned_fails_until_fixed("leaked-resource",
                                     "import asyncio\n"
                                     "class Pool:\n"
                                     "    def __init__(self):\n"
                                     "        self._room = asyncio.Semaphore(5)\n"
                                     "    async def take(self, port):\n"
                                     "        await self._room.acquire()\n"
                                     "        try:\n"
                                     "            return await port.dial()\n",
                                     "        except Exception:\n"
                                     "            self._room.release()\n"
                                     "            raise\n",
                                     "        except BaseException:\n"
                                     "            self._room.release()\n"
                                     "            raise\n");
}

Test(conformance_regression, a_queue_that_was_made_up_full_is_full) {
    assert_scanned_fails_until_fixed("half-done-state",
                                     "import asyncio\n"
                                     "class Feed:\n"
                                     "    def __init__(self):\n"
                                     "        self._items = asyncio.Queue(8)\n"
                                     "        self._offers = 0\n"
                                     "    async def offer(self, item):\n"
                                     "        self._offers += 1\n",
                                     "        await self._items.put(item)\n"
                                     "        self._offers -= 1\n",
                                     "        try:\n"
                                     "            await self._items.put(item)\n"
                                     "        finally:\n"
                                     "            self._offers -= 1\n");
}

Test(conformance_regression, what_only_a_scan_can_set_up_replays_but_is_no_test) {
    static const char *const sources[][2] = {
        {"import anyio\n"
         "async def use(box):\n"
         "    try:\n"
         "        await box.work()\n"
         "    finally:\n"
         "        await box.cleanup()\n",
         "it needs a cancel scope"},
        {"async def read(link):\n"
         "    await link.read()\n"
         "def on_done(task):\n"
         "    print(task.result())\n",
         "is a callback of"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        scratch_file("app.py", sources[i][0]);
        assert_status(run_shell("rm -rf found; cancelsim scan app.py --no-db --witnesses found"),
                      1);
        assert_status(run_shell("cancelsim run found/*.json --no-db"), 1);
        assert_contains(run_shell("cancelsim export found/*.json --test").err, sources[i][1]);
    }
}
