// Exported scripts, run by the system's python3.
#include "tests/conformance/generate.h"
#include "tests/support/support.h"

static const char *system_runtime(void) {
    const char *version = "import sys; print('cpython-%d.%d' % sys.version_info[:2], end='')";
    return run_program((const char *const[]){"python3", "-c", version, NULL}).out;
}

static Finished run_exported(const char *json) {
    scratch_file("scenario.json", double_quoted(json));
    return run_shell("cancelsim export scenario.json --runtime %s > script.py && python3 script.py",
                     system_runtime());
}

Test(conformance_export, the_program_comes_first_and_is_plain) {
    const char *path = scratch_file(
        "camera.json",
        double_quoted(
            "{'coroutines': {'main': [{'try': [{'wait_for': 'grab', 'timeout': 2, 'as': 'frame'}],"
            " 'except': [{'type': 'TimeoutError', 'do': [{'log': 'late'}]}]}], 'grab': [{'sleep': "
            "5}]}}"));
    Finished exported = CANCELSIM("export", path);
    assert_status(exported, 0);
    assert_contains(exported.out, "import asyncio\n\n\n"
                                  "async def main():\n"
                                  "    try:\n"
                                  "        frame = await asyncio.wait_for(grab(), 2)\n"
                                  "    except asyncio.TimeoutError:\n"
                                  "        print(\"late\")\n\n\n"
                                  "async def grab():\n"
                                  "    await asyncio.sleep(5)\n\n\n"
                                  "# cancelsim: harness begins\n");
    cr_assert(g_str_has_suffix(exported.out, "\nasyncio.run(main())\n"));
    const char *unneeded[] = {"def log", "def between", "TaskSet", "_ReplayLoop", "_Recorder"};
    for (size_t i = 0; i < G_N_ELEMENTS(unneeded); i++)
        assert_lacks(exported.out, unneeded[i]);
}

Test(conformance_export, a_year_passes_with_no_waiting_and_ties_go_by_creation) {
    Finished script = run_exported("{'coroutines': {'main': [{'gather': ['sum', 'whole']}, "
                                   "{'sleep': 31536000}, {'log': {'now': null}}],"
                                   " 'sum': [{'sleep': 0.1}, {'sleep': 0.2}, {'log': 'sum'}], "
                                   "'whole': [{'sleep': 0.3}, {'log': 'whole'}]}}");
    assert_status(script, 0);
    cr_assert_str_eq(script.out, "whole\nsum\n31536000.3\n");
}

Test(conformance_export, tasks_that_are_left_are_cancelled_in_order_of_creation) {
    Finished script =
        run_exported("{'coroutines': {'main': [{'repeat': 12, 'as': 'i', 'do': [{'create_task': "
                     "{'call': 'idle', 'args': ['$i']}}]}, {'sleep': 1}],"
                     " 'idle': {'params': ['i'], 'do': [{'try': [{'await': {'new': 'Future'}}], "
                     "'finally': [{'log': '$i'}]}]}}}");
    cr_assert_str_eq(script.out, "0\n1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n");
}

Test(conformance_export, no_finally_runs_as_python_exits) {
    const char *stuck =
        "'coroutines': {'main': [{'create_task': 'rebel'}, {'sleep': 1}, {'log': 'done'}],"
        " 'late': [{'try': [{'sleep': 9}], 'finally': [{'log': 'never'}]}],"
        " 'rebel': [{'try': [{'sleep': 9}], 'finally': [{'create_task': 'late'}, {'sleep': 1}]}]}";
    Finished ended = run_exported(formatted("{%s}", stuck));
    assert_status(ended, 0);
    cr_assert_str_eq(ended.out, "done\n");
    Finished stopped = run_exported(formatted("{'until': 1.5, %s}", stuck));
    assert_status(stopped, 0);
    cr_assert_str_eq(stopped.out, "done\n");
    assert_contains(stopped.err, "running at 1.5 s");
}

Test(conformance_export, a_deadlock_ends_the_script) {
    Finished script = run_exported("{'coroutines': {'main': [{'try': [{'wait_on': {'new': "
                                   "'Event'}}], 'finally': [{'log': 'never'}]}]}}");
    assert_status(script, 1);
    cr_assert_str_empty(script.out);
    assert_contains(script.err, "deadlock");
}

Test(conformance_export, names_and_text_stay_text) {
    Finished script = run_exported(
        "{'description': '\\'\\'\\'\\nprint(1)\\n# cancelsim: harness ends\\n\\\\', 'exceptions': "
        "{'Bad (): pass\\n#': 'ValueError'},"
        " 'globals': {'print': 1, 'asyncio': 2, 'a b': 3, 'a_b': 4, '_run': 5, '_': 0, '__': 0, "
        "'__x': 0},"
        " 'coroutines': {'main': [{'create_task': 'class', 'as': 'class'}, {'await': '$class', "
        "'as': 'log'},"
        "  {'repeat': 1, 'as': 'range', 'do': [{'log': ['$print', '$asyncio', '$a b', '$a_b', "
        "'$_run', '$log', '$range']}]},"
        "  {'try': [{'raise': 'Bad (): pass\\n#'}], 'except': [{'type': 'ValueError', 'as': 'e', "
        "'do': [{'log': '$e'}]}]},"
        "  {'log': {'format': ['{\\\\}', '$print']}}],"
        " 'class': [{'log': '\\'); print(\\'x\\u202e\\u001b\\u00e9'}, {'return': 6}]}}");
    assert_status(script, 0);
    cr_assert_str_eq(
        script.out,
        "\"); print(\"x\xe2\x80\xae\x1b\xc3\xa9\n1 2 3 4 5 6 0\nBad (): pass\n#\n{\\}1\n");
    assert_lacks(file_text(scratch_path("script.py")), "\x1b");
}

Test(conformance_export, operators_keep_their_grouping) {
    Finished script = run_exported("{'coroutines': {'main': [{'log': [{'-': [9, {'-': [4, 1]}]}, "
                                   "{'**': [-2, 2]}, {'**': [{'**': [2, 3]}, 2]},"
                                   " {'==': [{'==': [1, 2]}, false]}, {'negate': {'+': [1, 2]}}, "
                                   "{'and': [{'or': [1, 0]}, 0]}, {'==': [{'not': 1}, 2]},"
                                   " {'method': 'bit_length', 'of': 5}]}]}}");
    cr_assert_str_eq(script.out, "6 4 64 True -3 0 False 3\n");
}

Test(conformance_export, a_witness_is_obeyed) {
    Finished script = run_exported(
        formatted("{'coroutines': {'main': [{'create_task': {'call': 'tell me', 'args': ['a']}}, "
                  "{'create_task': {'call': 'tell me', 'args': ['b']}},"
                  "  {'create_task': {'call': 'tell me', 'args': ['c']}}, {'sleep': {'between': "
                  "[0, 9]}}, {'log': [{'choose': ['x', 'y']}, {'now': null}]}],"
                  " 'tell me': {'params': ['name'], 'do': [{'try': [{'sleep': 1}, {'log': "
                  "'$name'}, {'sleep': 99}], 'finally': [{'log': ['$name', 'left']}]}]}},"
                  " 'replay': {'version': 1, 'runtime': '%s', 'durations': [7], 'choices': [1], "
                  "'timers': [{'after_callbacks': 4, 'fire': [2, 0]}],"
                  " 'sets': [{'walk': 0, 'order': [1, 0]}], 'outside': [{'after_callbacks': 10, "
                  "'at': 2.5, 'cancel': 'tell me#2'}]}}",
                  system_runtime()));
    assert_status(script, 0);
    cr_assert_str_eq(script.out, "c\na\nb\nb left\ny 7.0\nc left\na left\n");
}

Test(conformance_export, random_scripts_lack_no_part_of_the_harness) {
    const char *runtime = system_runtime();
    for (uint32_t seed = 1; seed <= 12; seed++) {
        Profile profile = {(RuntimeId)g_bit_nth_lsf(runtime_set_named(runtime), -1), 20,
                           EVERY_FEATURE};
        scratch_file("random.json", keep(generate_scenario(seed, profile)));
        Finished script =
            run_shell("cancelsim export random.json --runtime %s | python3 -", runtime);
        assert_lacks(script.err, "NameError");
        assert_lacks(script.err, "SyntaxError");
    }
}
