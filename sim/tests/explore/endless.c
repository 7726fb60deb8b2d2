// Programs that never end, and programs that read the clock.
#include "tests/explore/searching.h"

Test(explore_endless, a_firmware_loop_comes_back_to_its_states) {
    const char *firmware = "{'coroutines': {'main': [{'gather': ['blink', 'poll']}], 'blink': "
                           "[{'while': true, 'do': [{'sleep': 5}]}],"
                           "'read': [{'io': 'sensor'}], 'poll': [{'while': true, 'do': [{'try': "
                           "[{'wait_for': 'read', 'timeout': 2}],"
                           "'except': [{'type': 'TimeoutError', 'do': [{'log': 'late'}]}]}]}]}}";
    assert_status(explore_text(firmware, "--no-db --runtime cpython-3.13 --max-states 20000"), 0);
    assert_status(explore_text(firmware, "--no-db --runtime micropython --max-states 20000"), 0);
}

Test(explore_endless, states_that_differ_only_in_a_later_tasks_name_are_told_apart) {
    explore_counterexample(
        "{'coroutines': {'main': [{'while': true, 'do': [{'create_task': 'w', 'as': 't'}, "
        "{'await': '$t'}]}],"
        "'w': [{'sleep': 1}]}, 'explore': {'cancel': [], 'expect': [{'never': {'task': 'w#9'}}]}}",
        "");
    assert_contains(file_text(scratch_path("w.json")), "\"until\"");
}

Test(explore_endless, the_checks_own_state_is_part_of_a_state) {
    explore_counterexample(
        "{'coroutines': {'main': [{'while': true, 'do': [{'sleep': 1}, {'log': 'tick'}]}]},"
        "'explore': {'cancel': [], 'expect': [{'count': 'tick', 'is': 7}]}}",
        "");
}

#define COUNTER                                                                                    \
    "{'globals': {'n': 0}, 'coroutines': {'main': [{'open': 'port'}, {'while': true, 'do':"        \
    "[{'sleep': 1}, {'let': 'n', 'value': {'+': ['$n', 1]}}, {'assert': {'>': [{'*': ['$n', "      \
    "'$n']}, 0]}}]}]}"

Test(explore_endless, a_counter_whose_value_is_needed_is_undecided_unless_it_has_an_until) {
    Finished endless =
        explore_text(COUNTER ", 'explore': {'cancel': []}}", "--no-db --max-states 500");
    assert_status(endless, 3);
    assert_contains(endless.out, "UNDECIDED");
    assert_status(explore_text(COUNTER ", 'explore': {'cancel': []}}", "--no-db --until 100"), 0);
}

Test(explore_endless, a_distant_until_does_not_hide_that_states_recur) {
    const char *start =
        "{'until': 86400, 'globals': {'on': false}, 'coroutines': {'main': [{'while': true, 'do':"
        "[{'sleep': 0.01}, {'let': 'on', 'value': {'not': '$on'}}]}]}, 'explore': {'cancel': [], "
        "'expect': [";
    Finished finished = explore_text(formatted("%s]}}", start), "--no-db --max-states 50000");
    assert_status(finished, 0);
    assert_contains(finished.out, "until 86400s or any other time");
    // This holds at some times to stop and not at others, so only the real one can settle it.
    assert_status(explore_text(formatted("%s{'at_end': '$on'}]}}", start), "--no-db --until 120"),
                  1);
    assert_status(
        explore_text(formatted("%s{'at_end': '$on'}]}}", start), "--no-db --until 120.01"), 0);
}

Test(explore_endless, a_loop_in_which_no_time_passes_is_a_runaway) {
    Finished spin = explore_text("{'coroutines': {'quick': ['pass'], 'main': [{'while': true, 'do':"
                                 "[{'create_task': 'quick', 'as': 't'}, {'await': '$t'}]}]}}",
                                 "--no-db");
    assert_status(spin, 1);
    assert_contains(spin.out, "counterexample: limit");
}

Test(explore_endless, an_answer_that_is_only_sometimes_late_is_found) {
    const char *start =
        "{'coroutines': {'main': [{'while': true, 'do': [{'log': 'ask'}, {'io': 'x', 'takes': "
        "[0.1, 2]}, {'log': 'answer'}]}]},"
        "'explore': {'cancel': [], 'expect': [{'whenever': 'ask', 'then': 'answer', 'within': ";
    assert_status(explore_text(formatted("%s 2}]}}", start), "--no-db --runtime all"), 0);
    explore_counterexample(formatted("%s 1.999}]}}", start), "");
}

static Finished explore_python(const char *body, const char *arguments) {
    scratch_file(
        "app.py",
        formatted("import asyncio, time\nasync def main():\n%s\nasyncio.run(main())\n", body));
    return run_shell("cancelsim explore app.py --no-db %s", arguments);
}

Test(explore_clock, elapsed_time_is_compared_exactly) {
    const char *start = "    start = time.monotonic()\n    try:\n        await asyncio.sleep(5)\n"
                        "    finally:\n        elapsed = time.monotonic() - start\n        assert ";
    assert_status(explore_python(formatted("%s0 <= elapsed <= 5", start), ""), 0);
    Finished window = explore_python(formatted("%snot 3.001 < elapsed < 3.002", start), "");
    assert_status(window, 1);
    assert_contains(window.out, "at 3.0015s, main is cancelled");
}

Test(explore_clock, a_loop_that_keeps_to_ticks_still_comes_back) {
    assert_status(
        explore_python("    while True:\n        due = time.ticks_add(time.ticks_ms(), 100)\n"
                       "        await sensor.read()\n"
                       "        await asyncio.sleep_ms(time.ticks_diff(due, time.ticks_ms()))",
                       "--runtime micropython --max-states 1000"),
        0);
}

#define FAILING_CHILD                                                                              \
    "{'explore': {'cancel': []}, 'coroutines': {'bad': [{'sleep': 1}, {'raise': 'ValueError'}], "  \
    "'main': "

Test(explore_endless, an_exception_that_is_never_retrieved_needs_no_end_to_be_found) {
    const char *scenario = FAILING_CHILD
        "[{'create_task': 'bad', 'as': 't'}, {'while': true, 'do': [{'sleep': 1}]}]}}";
    Finished warned = explore_text(scenario, "--no-db --allow all");
    assert_status(warned, 0);
    assert_contains(warned.out, "unretrieved-exception");
    assert_contains(explore_counterexample(scenario, ""), "unretrieved-exception at s.json:1");
    assert_status(explore_text(scenario, "--no-db --until 5"), 1);
}

Test(explore_endless, an_exception_that_each_round_retrieves_is_no_hazard) {
    const char *scenario = FAILING_CHILD
        "[{'while': true, 'do': [{'create_task': 'bad', 'as': 't'}, {'sleep': 2}, {'sleep': 2},"
        "{'try': [{'await': '$t'}], 'except': [{'type': 'ValueError', 'do': []}]}]}]}}";
    assert_status(explore_text(scenario, "--no-db --deny all"), 0);
}
