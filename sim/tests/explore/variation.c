// What a search varies, judged by the distinct runs that it finds.
#include "tests/explore/searching.h"

#define SLEEPERS(explore)                                                                          \
    "{'coroutines': {'main': [{'gather': [{'call': 's', 'args': ['a']}, {'call': 's', 'args': "    \
    "['b']},"                                                                                      \
    "{'call': 's', 'args': ['c']}]}], 's': {'params': ['n'], 'do': [{'sleep': 1}, {'log': "        \
    "'$n'}]}},"                                                                                    \
    "'explore': {'cancel': [], " explore "}}"

Test(explore_variation, each_timer_out_of_turn_is_one_departure) {
    cr_assert_str_eq(explore_logs(SLEEPERS("'ties': false"), ""), "a b c\n");
    cr_assert_str_eq(explore_logs(SLEEPERS("'ties': 1"), ""), "a b c\na c b\nb a c\nc a b\n");
    cr_assert_str_eq(explore_logs(SLEEPERS("'ties': true"), ""),
                     "a b c\na c b\nb a c\nb c a\nc a b\nc b a\n");
    cr_assert_str_eq(explore_logs(SLEEPERS("'ties': true"), "--runtime micropython"), "a b c\n");
}

Test(explore_variation, tied_timers_may_fire_in_separate_iterations) {
    const char *out =
        explore_counterexample("{'coroutines': {'main': [{'gather': ['a', 'b']}],"
                               "'a': [{'sleep': 1}, {'log': 'a1'}, {'sleep': 0}, {'log': 'a2'}], "
                               "'b': [{'sleep': 1}, {'log': 'b'}]},"
                               "'explore': {'cancel': [], 'expect': [{'order': ['b', 'a2']}]}}",
                               "");
    assert_contains(out, "at 1s, timers that are due together fire in separate iterations");
}

Test(explore_variation, teardown_walks_its_tasks_in_any_order) {
    cr_assert_str_eq(
        explore_logs(
            "{'coroutines': {'main': [{'create_task': {'call': 's', 'args': ['a']}},"
            "{'create_task': {'call': 's', 'args': ['b']}}, {'sleep': 1}],"
            "'s': {'params': ['n'], 'do': [{'try': [{'sleep': 9}], 'finally': [{'log': '$n'}]}]}},"
            "'explore': {'cancel': []}}",
            ""),
        "a b\nb a\n");
}

Test(explore_variation, open_generators_are_closed_in_any_order) {
    scratch_file("g.py",
                 "import asyncio\n"
                 "async def g(name):\n try: yield\n finally: print(name)\n"
                 "held = [g('a'), g('b')]\n"
                 "async def main():\n for each in held: await anext(each)\n"
                 "asyncio.run(main())\n"
                 "# cancelsim: explore={'cancel': [], 'expect': [{'order': ['a', 'b']}]}\n");
    assert_contains(CANCELSIM("run", "g.py", "--no-db").out, "log: a");
    assert_status(CANCELSIM("explore", "g.py", "--no-db", "--witness", "w.json"), 1);
    const char *replayed = CANCELSIM("run", "w.json", "--no-db").out;
    cr_assert_lt(strstr(replayed, "log: b"), strstr(replayed, "log: a"));
}

Test(explore_variation, a_long_burst_of_events_is_searched_in_full) {
    const char *out = explore_counterexample(
        "{'globals': {'calls': 0}, "
        "'coroutines': {'main': [{'sleep': 0}, {'assert': {'<': ['$calls', 11]}}]},"
        "'explore': {'cancel': [], 'external': {'irq': {'max': 11, 'do': [{'let': 'calls', "
        "'value': {'+': ['$calls', 1]}}]}}}}",
        "");
    assert_contains(out, "assert failed");
}

// So many tasks each wait on a flag of their own, and the first two flags are set together.
#define FLAGS(count, expect)                                                                       \
    "{'globals': {'flags': []}, 'coroutines': {'main': [{'repeat': " count ", 'as': 'n', 'do': ["  \
    "{'create_task': {'call': 'w', 'args': ['$n']}}]}, {'sleep': 1},"                              \
    "{'set': {'index': '$flags', 'at': 1}}, {'set': {'index': '$flags', 'at': 0}}, {'sleep': 1}]," \
    "'w': {'params': ['n'], 'do': [{'let': 'f', 'value': {'new': 'ThreadSafeFlag'}},"              \
    "{'append': '$flags', 'value': '$f'}, {'wait_on': '$f'}, {'log': '$n'}]}},"                    \
    "'explore': {'cancel': [], 'expect': [" expect "]}}"

Test(explore_variation, flags_wake_in_any_order_once_five_are_watched) {
    cr_assert_str_eq(explore_logs(FLAGS("4", ""), ""), "0 1\n");
    cr_assert_str_eq(explore_logs(FLAGS("5", ""), ""), "0 1\n1 0\n");
    assert_contains(explore_counterexample(FLAGS("5", "{'order': ['0', '1']}"), ""),
                    "at 1s, flags that were set together wake their tasks in the order 2, 1");
}

Test(explore_variation, choices_and_io_endings_multiply) {
    cr_assert_str_eq(
        explore_logs("{'coroutines': {'main': [{'log': {'choose': [1, 2]}},"
                     "{'try': [{'io': 'read', 'raises': ['OSError']}, {'log': 'ok'}],"
                     "'except': [{'type': 'OSError', 'as': 'e', 'do': [{'log': '$e'}]}]}]},"
                     "'explore': {'cancel': []}}",
                     ""),
        "1 OSError\n1 ok\n2 OSError\n2 ok\n");
}

Test(explore_variation, zero_is_a_case_of_its_own) {
    const char *race =
        "{'coroutines': {'main': [{'gather': ['a', 'b']}],"
        "'a': [{'sleep': {'between': [%s, 1]}}, {'log': 'a'}],"
        "'b': [{'sleep': 0}, {'sleep': 0}, {'log': 'b'}]}, 'explore': {'cancel': []}}";
    g_auto(GStrv) halves = g_strsplit(race, "%s", 2);
    cr_assert_str_eq(explore_logs(keep(g_strjoinv("0", halves)), ""), "a b\nb a\n");
    cr_assert_str_eq(explore_logs(keep(g_strjoinv("1e-9", halves)), ""), "b a\n");
}

#define WINDOW(from, length)                                                                       \
    "{'globals': {'torn': false}, 'coroutines': {'main': [{'create_task': 'w', 'as': 't'}, "       \
    "{'sleep': 0},"                                                                                \
    "{'sleep': {'between': [0, 3600]}}, {'assert': {'not': '$torn'}}],"                            \
    "'w': [{'sleep': " from "}, {'let': 'torn', 'value': true}, {'sleep': " length                 \
    "}, {'let': 'torn', 'value': false}]},"                                                        \
    "'explore': {'cancel': [], 'ties': false}}"

Test(explore_variation, a_nanosecond_in_an_hour_is_found) {
    assert_contains(explore_counterexample(WINDOW("1234.000000007", "1e-9"), ""),
                    "takes 1234.000000007s");
    assert_status(explore_text(WINDOW("3600.000000001", "1"), "--no-db"), 0);
}

Test(explore_variation, a_witness_survives_micropythons_cut_to_milliseconds) {
    explore_counterexample(WINDOW("1.0015", "0.001"), "--runtime micropython");
    assert_contains(file_text(scratch_path("w.json")), "1.0011");
}

Test(explore_variation, a_cancel_may_come_at_any_instant_of_a_wait) {
    // Only a cancel between 2.998s and 2.999s ends the clean-up inside the window.
    const char *out = explore_counterexample(
        "{'globals': {'torn': false}, 'coroutines': {'main': [{'create_task': 'v'}, {'sleep': "
        "3.998},"
        "{'let': 'torn', 'value': true}, {'sleep': 0.001}, {'let': 'torn', 'value': false}, "
        "{'sleep': 99}],"
        "'v': [{'try': [{'sleep': 50}], 'finally': [{'sleep': 1}, {'assert': {'not': '$torn'}}]}]},"
        "'explore': {'cancel': ['v'], 'ties': false}}",
        "");
    assert_contains(out, "at 2.998");
}

Test(explore_variation, a_cancel_may_come_once_timers_are_collected) {
    // It alone wakes `a` after the timer's own callback, and ahead of what that callback sets off.
    const char *out = explore_logs(
        "{'coroutines': {'main': [{'create_task': 'a'}, {'sleep': 1}, {'log': 'main'}],"
        "'a': [{'try': [{'sleep': 9}], 'finally': [{'log': 'a1'}, {'sleep': 0}, {'log': 'a2'}]}]},"
        "'explore': {'cancel': ['a'], 'ties': false}}",
        "");
    assert_contains(out, "a1 main a2\n");
}

Test(explore_variation, an_event_at_the_time_of_the_scenarios_ctrl_c_follows_it) {
    const char *out = explore_logs(
        "{'interrupt_at': 1, 'coroutines': {'main': [{'create_task': 'a'}, {'try': [{'sleep': 9}], "
        "'except':"
        "[{'type': 'CancelledError', 'do': [{'log': 'main'}]}]}],"
        "'a': [{'try': [{'sleep': 9}], 'finally': [{'log': 'a'}]}]}, 'explore': {'cancel': ['a']}}",
        "");
    cr_assert_str_eq(out, "a main\nmain\nmain a\n");
}

Test(explore_variation, ctrl_c_is_each_runtimes_own) {
    const char *scenario =
        "{'coroutines': {'main': [{'try': [{'sleep': 1}], 'finally': [{'log': 'closed'}]}]},"
        "'explore': {'cancel': [], 'interrupt': true, 'expect': [{'order': ['closed']}]}}";
    assert_status(explore_text(scenario, "--no-db --runtime cpython-3.13"), 0);
    assert_contains(explore_counterexample(scenario, "--runtime micropython"), "Ctrl-C arrives");
}

Test(explore_variation, an_external_runs_up_to_its_maximum) {
    cr_assert_str_eq(
        explore_logs("{'globals': {'n': 0}, 'coroutines': {'main': [{'sleep': 1}, {'log': '$n'}]},"
                     "'explore': {'cancel': [], 'external': {'irq': {'max': 2, 'do':"
                     "[{'let': 'n', 'value': {'+': ['$n', 1]}}]}}}}",
                     "--runtime micropython"),
        "0\n1\n2\n");
}

#define REPEATS(target)                                                                            \
    "{'coroutines': {'main': [{'repeat': 3, 'as': 'i', 'do': [{'gather': [{'call': 'w', 'args': "  \
    "['$i']}],"                                                                                    \
    "'return_exceptions': true}]}], 'w': {'params': ['i'], 'do': [{'try': [{'sleep': 1}],"         \
    "'except': [{'type': 'CancelledError', 'do': [{'log': '$i'}, 'raise']}]}]}}, 'explore': "      \
    "{'cancel': ['" target "']}}"

Test(explore_variation, a_name_is_one_task_unless_it_says_any) {
    cr_assert_str_eq(explore_logs(REPEATS("w"), ""), "\n0\n");
    cr_assert_str_eq(explore_logs(REPEATS("w#3"), ""), "\n2\n");
    cr_assert_str_eq(explore_logs(REPEATS("w#*"), ""), "\n0\n1\n2\n");
}
