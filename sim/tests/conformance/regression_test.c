// Tests that `export --test` writes, run by the system's python3.
#include "tests/support/support.h"

#include <glob.h>

static void write_test_of(const char *source) {
    scratch_file("app.py", source);
    assert_status(CANCELSIM("explore", "app.py", "--runtime", "cpython-3.12", "--no-db",
                            "--witness", "witness.json"),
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
