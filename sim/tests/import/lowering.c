// What the lowering makes of syntax, names and modules, and the JSON that it is printed as.
#include "frontend/python/lower.h"
#include "tests/import/importing.h"

#include <glob.h>

#define MAIN "async def main():\n    "

static void assert_logs(const char *source, const char *runtime, const char *logs) {
    CancelsimScenario *scenario = imported_scenario(scratch_file("app.py", source), NULL);
    cr_expect_str_eq(logs_on(scenario, runtime), logs, "%s\nlogs\n%s", source,
                     logs_on(scenario, runtime));
    cancelsim_scenario_free(scenario);
}

Test(import_lowering, what_is_printed_loads_as_a_program_that_does_the_same) {
    glob_t found;
    cr_assert_eq(glob(repository_path("sim/tests/import/scripts/*.py"), 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        CancelsimScenario *lowered = imported_scenario(found.gl_pathv[i], NULL);
        CancelsimError *error = NULL;
        CancelsimScenario *loaded = cancelsim_load_text("printed.json", lowered->text.bytes,
                                                        lowered->text.length, NULL, &error);
        cr_assert_not_null(loaded, "%s", error ? error->message : "");
        cr_assert_eq(loaded->supported, lowered->supported, "%s", found.gl_pathv[i]);
        cr_assert_str_eq(logs_on(loaded, NULL), logs_on(lowered, NULL), "%s", found.gl_pathv[i]);
        cancelsim_scenario_free(loaded);
        cancelsim_scenario_free(lowered);
    }
    globfree(&found);
}

Test(import_lowering, a_long_chain_of_branches_runs_and_prints) {
    GString *source =
        g_string_new(MAIN "for x in (0, 30, 399, 400):\n        if x == 0: print(0)\n");
    for (int i = 1; i < 400; i++)
        g_string_append_printf(source, "        elif x == %d: print(%d)\n", i, i);
    const char *text =
        keep(g_string_free(g_string_append(source, "        else: print(None)\n"), false));
    assert_logs(text, NULL, "0\n30\n399\nNone\n");
    assert_status(run_shell("cancelsim import app.py > app.json && cancelsim run app.json --no-db"),
                  0);
}

Test(import_lowering, gives_python_s_own_answers) {
    static const char *const cases[][2] = {
        {MAIN "x: int\n    print(x)\n", "raised UnboundLocalError\n"},
        {"n = 1\n" MAIN
         "k = 2\n    globals()['n'] = 3\n    print(n, locals(), 'main' in globals())\n",
         "3 {'k': 2} True\n"},
        {"import socket, ssl\n" MAIN
         "print(issubclass(socket.gaierror, OSError), socket.error is OSError,\n"
         "        issubclass(ssl.SSLCertVerificationError, ValueError))\n",
         "True True True\n"},
        {"async def quick(delay): print('slept', delay)\nasyncio.sleep = quick\n" MAIN
         "await asyncio.sleep(5)\n",
         "slept 5\n"},
        {"class Other:\n    async def run_forever(self): print('no loop')\n" MAIN
         "await Other().run_forever()\n",
         "no loop\n"},
        {"class P:\n    x = 1; y = 2\n    def name(self): return __class__.__name__\n" MAIN
         "print(P.x, P.y, P().name(), __file__.endswith('app.py'))\n",
         "1 2 P True\n"},
        {"class P:\n    try: z = 1 // 0\n    except ArithmeticError as e: z = 5\n" MAIN
         "print(P.z, hasattr(P, 'e'))\n",
         "5 False\n"},
        {"class P:\n    if (size := 3) > 2: twice = 2 * size\n" MAIN "print(P.twice)\n", "6\n"},
        {MAIN "print(len('a\\0b'), 1 << 2, 0x4000000000000000 is not None)\n", "3 4 True\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_logs(cases[i][0], NULL, cases[i][1]);
}

Test(import_lowering, which_modules_exist_depends_on_the_simulated_runtime_alone) {
    const char *source = MAIN
        "try:\n        import tomllib\n    except ImportError:\n        print('no tomllib')\n"
        "    try:\n        import msvcrt\n    except ImportError:\n        print('no msvcrt')\n";
    assert_logs(source, "cpython-3.10", "no tomllib\nno msvcrt\n");
    assert_logs(source, "cpython-3.11", "no msvcrt\n");
}

Test(import_lowering, a_loop_may_start_in_another_module_which_may_be_passed_around) {
    scratch_file("runner.py", "import asyncio\nSTARTS = 0\ndef go(work):\n    global STARTS\n    "
                              "STARTS += 1\n    return asyncio.run(work())\n");
    assert_logs("import runner\nasync def work(): return 7\ndef show(module): "
                "print(module.go(work), module.STARTS)\nshow(runner)\n",
                NULL, "7 1\n");
}

Test(import_lowering, a_lazy_package_may_name_the_entry_s_module) {
    scratch_file("pkg/__init__.py", "_HOMES = {'Pool': 'pool'}\ndef __getattr__(name): pass\n");
    const char *path = scratch_file(
        "pkg/pool.py", "import pkg\nclass Pool: pass\nasync def use(): print(pkg.Pool is Pool)\n");
    CancelsimScenario *scenario = imported_scenario(path, "use");
    cr_assert_str_eq(logs_on(scenario, NULL), "True\n");
    cancelsim_scenario_free(scenario);
}

Test(import_lowering, a_package_is_imported_before_its_member_that_has_the_entry) {
    scratch_file("pkg/__init__.py", "SIZE = 2\nfrom .pool import Pool\nprint(Pool.size)\n");
    const char *path = scratch_file(
        "pkg/pool.py", "from . import SIZE\nclass Pool: size = SIZE\nasync def use(): print(3)\n");
    CancelsimScenario *scenario = imported_scenario(path, "use");
    cr_assert_str_eq(logs_on(scenario, NULL), "2\n3\n");
    cancelsim_scenario_free(scenario);
}

Test(import_lowering, has_the_names_that_a_module_serves_only_when_asked) {
    assert_logs("import typing\n" MAIN "print(hasattr(typing, 'AsyncContextManager'))\n",
                "cpython-3.13", "True\n");
}

Test(import_lowering, an_installed_package_is_no_worse_than_a_missing_one) {
    scratch_file("site/typing_extensions.py", "raise SystemExit\n");
    scratch_file("site/broken.py", "def (\n");
    scratch_file("site/failing.py", "LIMIT = 1 // 0\ndef twice(x): return 2 * x\n");
    scratch_file(
        "app.py",
        "import broken, failing, typing_extensions\n" MAIN
        "broken.f(typing_extensions.cast(int, failing.LIMIT))\n    assert failing.twice(2) == 4\n");
    assert_status(run_shell("PYTHONPATH=site cancelsim run app.py --no-db"), 0);
}

Test(import_lowering, every_refusal_is_listed_and_only_one_that_is_reached_stops_a_run) {
    Finished ran = cancelsim_on("run", "import trio, curio\n" MAIN
                                       "if not print:\n        trio.run()\n        curio.run()\n");
    assert_status(ran, 0);
    assert_contains(run_shell("sed s/not// app.py > on.py; cancelsim run on.py --no-db").err,
                    "also be refused at on.py:5");
    ran = CANCELSIM("import", "app.py");
    assert_contains(ran.err, "app.py:4:9: warning: a run that comes here is refused");
    assert_contains(ran.err, "app.py:5:9: warning: a run that comes here is refused");
}

Test(import_lowering, a_near_miss_of_a_directive_is_an_error) {
    static const char *const comments[] = {"# cancelsim until=5", "# Cancelsim: until=5",
                                           "# cancelsm: allow='*'", "# cancel-sim: takes=1"};
    for (size_t i = 0; i < G_N_ELEMENTS(comments); i++) {
        Finished refused = cancelsim_on("import", formatted("%s\n" MAIN "pass\n", comments[i]));
        assert_status(refused, 2);
        assert_contains(refused.err, "app.py:1:1: error: in this cancelsim directive");
    }
    assert_status(cancelsim_on("import", "# cancelsim finds a bug here\n" MAIN "pass\n"), 0);
}

Test(import_lowering, a_program_is_known_by_any_spelling_of_its_start) {
    static const char *const programs[] = {"from asyncio import run as go\ngo(f())\n",
                                           "import uasyncio as aio\ndef f(): aio.run(g())\n",
                                           "loop.run_until_complete(f())\n", "await f()\n",
                                           "# cancelsim: entry='f'\n"};
    static const char *const others[] = {"'asyncio.run(f())'\n",
                                         "import subprocess\nsubprocess.run('x')\n",
                                         "async def f(): await bot.run_forever()\n"};
    g_autoptr(Project) project = project_new(default_load_limits.file_bytes);
    for (size_t i = 0; i < G_N_ELEMENTS(programs) + G_N_ELEMENTS(others); i++) {
        const char *text =
            i < G_N_ELEMENTS(programs) ? programs[i] : others[i - G_N_ELEMENTS(programs)];
        const SourceFile *file =
            project_text(project, formatted("%zu.py", i), (Chars){text, (uint32_t)strlen(text)});
        cr_expect_eq(source_is_program(file), i < G_N_ELEMENTS(programs), "%s", text);
    }
}

Test(import_lowering, open_code_survives_its_top_level_and_keeps_to_its_budget) {
    scratch_file("far.py", "def first(): return 1\ndef second(): return 2\n");
    const char *path =
        scratch_file("lib.py", "import far\nBROKEN = 1 // 0\nclass Odd(BROKEN, 3): pass\n"
                               "print(far.first(), far.second(), BROKEN)\nwhile True: pass\n");
    g_autoptr(Project) project = project_new(default_load_limits.file_bytes);
    Diagnostic *diagnostic = NULL;
    OpenCode open = {.module = "lib", .max_reached_nodes = 1};
    Scenario *scenario =
        import_file(project, path, &(ImportOptions){.open = &open}, NULL, &diagnostic);
    cr_assert_not_null(scenario, "%s", diagnostic ? diagnostic->cause : "");
    cr_assert_str_eq(logs_on(scenario, NULL), "1 <second()> <BROKEN>\n");
    scenario_free(scenario);
}

Test(import_lowering, each_python_at_hand_gives_the_same_program) {
    scratch_file("app.py",
                 "import tomllib\n" MAIN "print(f'{1!r:>{2}} caf\xc3\xa9 {[x for x in \"ab\"]}')\n"
                 "    try: await net.send(\n        f'{x.y()}')\n    finally: pass\n");
    assert_status(run_shell("CANCELSIM_PYTHON=python3 cancelsim import app.py > first.json && "
                            "cancelsim import app.py | cmp first.json"),
                  0);
}

Test(import_lowering, an_entry_in_doubt_is_asked_for) {
    Finished asked = cancelsim_on(
        "import", "async def helper(): pass\nclass Pool:\n    async def get(self): pass\n");
    assert_status(asked, 2);
    assert_contains(asked.err, "--entry: helper, Pool.get");
    assert_logs("async def a(): pass\nasync def b(): print('b')\ndef main(): asyncio.run(b())\n",
                NULL, "b\n");
}

Test(import_lowering, micropython_s_functions_may_await_and_its_coroutines_yield_from) {
    assert_logs(
        "def pause():\n    await asyncio.sleep(1)\nasync def rest():\n    yield from pause()\n" MAIN
        "print(await rest())\n",
        "micropython", "None\n");
}

Test(import_lowering, a_library_does_not_rule_out_the_runtime_that_is_asked_for) {
    scratch_file("web/__init__.py",
                 "import time\ndef stamp(wanted): return wanted and time.process_time()\n");
    assert_status(
        cancelsim_on("run --runtime micropython", "import web\n" MAIN "web.stamp(False)\n"), 0);
    assert_contains(
        cancelsim_on("run --runtime micropython", "import web\n" MAIN "web.stamp(True)\n").out,
        "AttributeError");
}

Test(import_lowering, keeps_the_methods_that_only_the_scheduler_calls) {
    assert_logs("class Loud(asyncio.Queue):\n    def _put(self, item): print('put', item)\n" MAIN
                "Loud().put_nowait(1)\n",
                NULL, "put 1\n");
}

Test(import_lowering, keeps_the_methods_of_what_is_handed_to_unknown_code) {
    Finished imported = cancelsim_on(
        "import",
        "class Given:\n    def handle(self): pass\nclass Kept:\n    def on_idle(self): pass\n" MAIN
        "given = Given()\n    Kept()\n    await net.serve(handler=given)\n");
    assert_contains(imported.out, "Given.handle");
    cr_assert_null(strstr(imported.out, "on_idle"));
}
