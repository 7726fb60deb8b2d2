// verify and diff, through the command line. Only the system's python3 is needed.
#include "tests/support/support.h"

static const char *const timeout =
    "{'coroutines': {'main': [{'try': [{'wait_for': 'grab', 'timeout': 2}], 'except': [{'type': "
    "'TimeoutError', 'do': [{'log': 'late'}]}]}],\n"
    " 'grab': [{'try': [{'sleep': 5}], 'finally': [{'sleep': 1}]}]}}";

// A python3 whose transcript is altered by that sed command.
static const char *lying_python(const char *alteration) {
    const char *path =
        scratch_file("liar", formatted("#!/bin/sh\npython3 \"$@\" | sed -e '%s'\n", alteration));
    assert_status(run_shell("chmod +x liar"), 0);
    return path;
}

Test(conformance_verify, agrees_and_counts_what_it_compared) {
    Finished verified = CANCELSIM("verify", scratch_file("timeout.json", double_quoted(timeout)));
    assert_status(verified, 0);
    assert_contains(verified.out, "agrees with python3");
    assert_contains(verified.out, "5 events, outcome returned at 3s");
}

Test(conformance_verify, any_kind_of_event_can_differ) {
    const char *path = scratch_file("timeout.json", double_quoted(timeout));
    const char *alterations[][2] = {
        {"/cancel_delivered/d", "> 2s  "},
        {"/finally_entered/d", "finally_entered  (line 2) "},
        {"/timeout_translated/d", "> 3s  main  timeout_translated"},
        {"s/caught TimeoutError/caught OSError/", "| 3s  main  caught OSError"},
        {"s/log late/log early/", "log early"},
        {"/ log /s/3000000000/3000000001/", "| 3.000000001s"},
        {"s/outcome returned/outcome cancelled/", "| outcome: cancelled at 3s"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(alterations); i++) {
        Finished verified = CANCELSIM("verify", path, "--python", lying_python(alterations[i][0]));
        assert_status(verified, 1);
        assert_contains(verified.out, "differs");
        assert_contains(verified.out, alterations[i][1]);
    }
}

Test(conformance_verify, json_gives_the_difference) {
    scratch_file("timeout.json", double_quoted(timeout));
    lying_python("s/log late/log early/");
    Finished read = run_shell(
        "(cancelsim verify timeout.json --python ./liar --format json; test $? = 1) | python3 -c '"
        "import json, sys; all = json.load(sys.stdin); sides = "
        "all[\"runs\"][0][\"difference\"][\"sides\"];"
        "print(all[\"agrees\"], [side[\"next_events\"][0][\"detail\"] for side in sides])'");
    cr_assert_str_eq(read.out, "False ['late', 'early']\n");
}

Test(conformance_verify, an_interpreter_that_cannot_serve_is_bad_usage) {
    const char *path = scratch_file("timeout.json", double_quoted(timeout));
    const char *pythons[][2] = {{"./absent", "absent"},
                                {"true", "no Python interpreter"},
                                {lying_python("s/ 3[.][0-9]*/ 3.9/"), "cpython-3.9"}};
    for (size_t i = 0; i < G_N_ELEMENTS(pythons); i++) {
        Finished refused = CANCELSIM("verify", path, "--python", pythons[i][0]);
        assert_status(refused, 2);
        assert_contains(refused.err, pythons[i][1]);
    }
    Finished silent = CANCELSIM("verify", path, "--python", lying_python("/outcome/d"));
    assert_status(silent, 2);
    assert_lacks(silent.out, "agrees");
    const char *flag = scratch_file(
        "flag.json", double_quoted("{'coroutines': {'main': [{'new': 'ThreadSafeFlag'}]}}"));
    Finished lacking = CANCELSIM("verify", flag, "--python", "python3");
    assert_status(lacking, 2);
    assert_contains(lacking.err, "ThreadSafeFlag");
}

Test(conformance_verify, runaways_agree_as_far_as_they_go) {
    const char *path = scratch_file(
        "spin.json",
        double_quoted(
            "{'coroutines': {'main': [{'while': true, 'do': [{'sleep': 0}, {'log': 'again'}]}]}}"));
    Finished verified = CANCELSIM("verify", path, "--max-steps", "5000");
    assert_status(verified, 0);
    assert_contains(verified.out, "outcome limit");
}

Test(conformance_verify, an_endless_sleep_is_a_deadlock_on_both) {
    const char *json = "{'coroutines': {'main': [{'sleep': {'float': 'inf'}}]}}";
    Finished verified = CANCELSIM("verify", scratch_file("endless.json", double_quoted(json)));
    assert_status(verified, 0);
    assert_contains(verified.out, "outcome deadlock");
}

Test(conformance_verify, what_python_source_leaves_undefined_has_a_stand_in) {
    const char *path = scratch_file("fragment.py", "import asyncio, serial\n"
                                                   "async def main():\n"
                                                   "    kind, body = await port.read(64)\n"
                                                   "    await asyncio.sleep(settings.delay)\n"
                                                   "    try:\n"
                                                   "        if len(body) > 2:\n"
                                                   "            kind = body[0]\n"
                                                   "        raise serial.Overrun(kind)\n"
                                                   "    except serial.Overrun:\n"
                                                   "        print('overrun')\n"
                                                   "asyncio.run(main())\n");
    Finished verified = CANCELSIM("verify", path);
    assert_status(verified, 0);
    assert_contains(verified.out, "2 events, outcome returned at 0.002s");
}

static void assert_python_agrees(const char *body) {
    scratch_file("app.py", formatted("import asyncio, dataclasses, os, time, net\n"
                                     "async def main():\n%sasyncio.run(main())\n",
                                     body));
    Finished verified = CANCELSIM("verify", "app.py", "--python", "python3");
    cr_expect(verified.status == 0, "%s\n%s%s", body, verified.out, verified.err);
}

Test(conformance_verify, text_and_tests_of_unknowns_go_the_same_way) {
    assert_python_agrees(
        "    text = ''.join([await net.read(), 'x'])\n"
        "    print(text, f'{net.name}!', '%s!' % text, text == 'a', text is None)\n"
        "    if net.count > 5 and not net.count < 3:\n"
        "        print([row for row in net.rows], os.getenv('UNSET', 'default'))\n");
}

Test(conformance_verify, slots_clocks_and_endless_loops_go_the_same_way) {
    assert_python_agrees("    @dataclasses.dataclass(slots=True)\n"
                         "    class Point:\n"
                         "        x: int = 0\n"
                         "    try:\n"
                         "        Point().y = 1\n"
                         "    except AttributeError:\n"
                         "        print('no such slot')\n");
    assert_python_agrees("    began = time.time()\n"
                         "    await asyncio.wait_for(asyncio.sleep(0.1), net.patience)\n"
                         "    print(time.time() - began, time.monotonic())\n"
                         "    while True:\n"
                         "        await asyncio.sleep(1)\n");
}

Test(conformance_diff, groups_runtimes_and_shows_where_they_part) {
    const char *path = repository_path("scenarios/reports/wait-for-swallows-cancel.json");
    Finished compared = CANCELSIM("diff", path);
    assert_status(compared, 0);
    assert_contains(compared.out, "3 behaviours\n  cpython-3.10");
    assert_contains(compared.out,
                    "| cpython-3.12 to 3.15\n> 0.02s  main  log main: cancel -> True");
    assert_contains(compared.out, "| micropython\n");
    assert_status(CANCELSIM("diff", path, "--exit-code"), 1);
}

Test(conformance_diff, tasks_that_no_program_can_see_make_no_difference) {
    Finished compared =
        CANCELSIM("diff", scratch_file("timeout.json", double_quoted(timeout)), "--exit-code");
    assert_status(compared, 0);
    assert_contains(compared.out, "1 behaviour\n");
}

Test(conformance_diff, json_names_the_groups_and_the_runtimes_that_lack_a_feature) {
    Finished read = run_shell(
        "cancelsim diff '%s' --format json | python3 -c 'import json, sys; all = "
        "json.load(sys.stdin);"
        "print(all[\"lacking\"], [len(group[\"runtimes\"]) for group in all[\"behaviours\"]])'",
        repository_path("scenarios/reports/taskgroup-leaves-cancel-count.json"));
    cr_assert_str_eq(read.out, "['cpython-3.10', 'micropython'] [1, 1, 3]\n");
}

Test(conformance_diff, each_listed_difference_is_one_and_is_in_the_manual) {
    const char *manual = file_text(repository_path("docs/runtimes.md"));
    g_autoptr(GDir) folder = g_dir_open(repository_path("scenarios/differences"), 0, NULL);
    uint32_t count = 0;
    for (const char *name; (name = g_dir_read_name(folder)); count++) {
        const char *path = formatted("scenarios/differences/%s", name);
        assert_contains(manual, path);
        assert_status(CANCELSIM("diff", repository_path(path), "--exit-code"), 1);
    }
    cr_assert_gt(count, 30);
}
