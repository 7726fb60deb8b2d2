#include "tests/store/traces.h"

static const char *why(const char *arguments) {
    Finished finished = run_shell("cancelsim why %s", arguments);
    assert_status(finished, 0);
    return finished.out;
}

Test(store_why, a_cancel_leads_back_to_its_line) {
    store_run(store_stubborn, "cpython-3.13");
    cr_assert_str_eq(why("worker"),
                     double_quoted("Run 1: s.json on cpython-3.13, returned\n"
                                   "\n"
                                   "Why was worker cancelled at 1s?\n"
                                   "Because main called cancel() on worker at 1s "
                                   "(s.json:4).\n"
                                   "  1s  worker  cancel requested by main: cancel()\n"
                                   "                s.json:4: {'cancel': '$t'},\n"
                                   "  1s  worker  cancel delivered\n"
                                   "                s.json:6: 'worker': [{'try': "
                                   "[{'sleep': 5}],\n"
                                   "In the end, worker returned at 3s.\n"));
    assert_contains(why("main"), "Nothing cancelled main. It returned at 3s.");
    assert_contains(why("swallowed-cancel"), "The usual fix: raise the CancelledError");
    assert_contains(why("TimeoutError"), "No TimeoutError was raised.");
}

Test(store_why, a_timeout_leads_back_to_its_line_on_every_runtime) {
    store_run(store_camera, "all");
    const char *cause = "Because main set a timeout of 2 s at 0s (s.json:3), which ran out at 2s.";
    for (int run = 1; run <= 7; run++) {
        assert_contains(why(formatted("grab --run %d", run)), cause);
        assert_contains(why(formatted("TimeoutError --run %d", run)),
                        formatted("Why did main get the TimeoutError at 2.5s?\n%s", cause));
    }
}

Test(store_why, a_failure_in_a_group_is_the_cause_of_its_cancels) {
    store_run("{'coroutines': {'main': [{'task_group': 'g', 'do': [\n"
              " {'create_task': 'idle', 'group': '$g'}, {'create_task': 'bad', 'group': '$g'}]}],\n"
              "'idle': [{'sleep': 9}], 'bad': [{'sleep': 1},\n"
              " {'raise': 'KeyError'}]}, 'expect': [{'outcome': 'raised'}]}",
              "cpython-3.13");
    assert_contains(why("idle"),
                    "Because bad raised KeyError at 1s (s.json:4), so a TaskGroup cancelled idle");
    assert_contains(why("KeyError"), "s.json:4");
    assert_contains(why("bad"), "Why did bad end at 1s?");
}

Test(store_why, the_end_of_the_program_and_ctrl_c_are_causes) {
    store_run("{'coroutines': {'main': [{'create_task': 'idle'}, {'sleep': 1}],"
              "'idle': [{'sleep': 9}]}}",
              "all");
    assert_contains(why("idle --runtime cpython"),
                    "Because main returned at 1s (s.json:1), so asyncio.run cancelled the tasks");
    assert_contains(why("idle --runtime micropython"),
                    "Nothing cancelled idle. It had not finished when the run ended.");
    store_run("{'interrupt_at': 1, 'coroutines': {'main': [{'sleep': 9}]},"
              "'expect': [{'outcome': 'raised'}]}",
              "cpython-3.13");
    assert_contains(why(""), "Because Ctrl-C arrived at 1s.");
}

Test(store_why, a_file_picks_its_latest_run) {
    store_run(store_stubborn, "micropython");
    scratch_file("deep/other.json", double_quoted(store_camera));
    assert_status(CANCELSIM("run", "deep/other.json"), 0);
    assert_contains(why("s.json"), "Run 1: s.json");
    assert_contains(why("other.json grab"), "Run 2: deep/other.json");
    Finished never_run = CANCELSIM("why", "her.json");
    assert_status(never_run, 2);
    assert_contains(never_run.err, "no stored run of her.json");
}

Test(store_why, an_unknown_subject_is_bad_input) {
    store_run(store_stubborn, "micropython");
    Finished finished = CANCELSIM("why", "wroker");
    assert_status(finished, 2);
    assert_contains(finished.err, "its tasks are main, worker");
    assert_status(CANCELSIM("why", "999"), 2);
}

Test(store_why, many_answers_are_limited_and_json_has_each_chain) {
    store_run("{'coroutines': {'main': [{'repeat': 12, 'do': [{'try': ["
              "{'wait_for': 'idle', 'timeout': 1}], 'except': [{'type': 'TimeoutError', 'do': []}]}"
              "]}], 'idle': [{'sleep': 9}]}}",
              "cpython-3.11");
    assert_contains(why("TimeoutError"), "There are more");
    assert_lacks(why("TimeoutError --limit 12"), "There are more");
    cr_assert_str_eq(why("TimeoutError --format json | jq -c "
                         "'[.has_more, (.answers | length), [.answers[0].chain[].event.kind]]'"),
                     "[true,10,[\"timeout_started\",\"timeout_fired\",\"timeout_translated\"]]\n");
}

Test(store_why, hostile_names_stay_text) {
    store_run("{'coroutines': {'main': [{'create_task': 'idle', 'name': '\\u001b[2J%s', 'as': 't'},"
              "{'sleep': 1}, {'cancel': '$t'}], 'idle': [{'sleep': 9}]}}",
              "cpython-3.13");
    assert_contains(why(""), "[2J%s ended as cancelled");
    assert_lacks(why(""), "\x1b");
    assert_lacks(CANCELSIM("why", "nobody").err, "\x1b");
}
