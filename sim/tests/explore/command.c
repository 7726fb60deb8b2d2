// Counterexamples, witnesses, budgets, threads and shards, as a user meets them.
#include "tests/explore/searching.h"

// Its first assert needs one cancel, and its second two.
#define ROLLBACK                                                                                   \
    "{'coroutines': {'main': [{'try': [{'sleep': 5}], 'except': [{'type': 'CancelledError', "      \
    "'do': [\n"                                                                                    \
    "{'try': [{'sleep': 1}], 'except': [{'type': 'CancelledError', 'do': [\n{'assert': "           \
    "false}]}],\n"                                                                                 \
    "'else': [{'assert': {'choose': [true, false]}}]}]}]}]}, 'explore': {'max_cancels': 3}}"

#define WORKERS(check)                                                                             \
    "{'globals': {'cancelled': 0}, 'coroutines': {'main': [{'gather': [{'call': 'w', 'args': "     \
    "[1]},"                                                                                        \
    "{'call': 'w', 'args': [2]}, {'call': 'w', 'args': [3]}], 'return_exceptions': true}],"        \
    "'w': {'params': ['n'], 'do': [{'try': [{'repeat': 3, 'do': [{'sleep': '$n'}]}, {'log': "      \
    "'$n'}],"                                                                                      \
    "'except': [{'type': 'CancelledError', 'do': [{'let': 'cancelled', 'value': {'+': "            \
    "['$cancelled', '$n']}},"                                                                      \
    "{'sleep': 1}, {'assert': " check                                                              \
    "}, 'raise']}]}]}}, 'explore': {'cancel': ['w#*'], 'max_cancels': 2}}"
#define SOUND WORKERS("true")
#define UNSOUND WORKERS("{'<': ['$cancelled', 5]}")

static const char *sql(const char *database, const char *query) {
    Finished finished = run_shell("sqlite3 %s \"%s\"", database, query);
    assert_status(finished, 0);
    return finished.out;
}

Test(explore_command, the_simplest_failure_comes_first_and_each_comes_once) {
    Finished finished = explore_text(ROLLBACK, "--db t.db --allow all");
    assert_status(finished, 1);
    assert_contains(finished.out, "counterexample: assert failed at s.json:4\n"
                                  "  at 1s, main is cancelled from outside, after 1 callback\n"
                                  "  at 2s, the choice at s.json:4 takes option 2\n\n");
    assert_contains(finished.out, "another failure: assert failed at s.json:3");
    assert_contains(finished.out, "FAILS: 2 counterexamples");
    cr_assert_str_eq(
        sql("t.db", "SELECT count(*) FROM events WHERE kind = 'cancel_requested' GROUP BY run_id"),
        "1\n2\n");
}

Test(explore_command, a_failure_of_the_plain_run_blames_no_duration) {
    const char *out = explore_counterexample(
        "{'coroutines': {'slow': [{'io': 'a'}, {'io': 'b'}, {'io': 'c'}], 'main': ["
        "{'try': [{'wait_for': 'slow', 'timeout': 2}], 'except': [{'type': 'TimeoutError', 'do': "
        "[]}]}, {'assert': false}]}}",
        "");
    assert_contains(out, "\n  in the plain run\n");
}

Test(explore_command, an_uncaught_error_is_not_passed_over_in_silence) {
    Finished finished =
        explore_text("{'coroutines': {'main': [{'sleep': 1}, {'raise': 'KeyError'}]}}", "--no-db");
    assert_status(finished, 0);
    assert_contains(finished.out, "uncaught KeyError from s.json:1");
}

Test(explore_command, python_that_crashes_by_itself_does_not_hold) {
    static const struct {
        const char *body;
        int status;
    } cases[] = {
        {"await link.open(); None.close()", 1},
        {"{}['port']", 1},
        {"{}['port']  # cancelsim: explore={'cancel': [], 'expect': [{'outcome': 'raised'}]}", 0},
        {"await link.open(); raise OSError", 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        scratch_file("app.py", formatted("async def main():\n    %s\n", cases[i].body));
        Finished search = CANCELSIM("explore", "app.py", "--no-db");
        assert_status(search, cases[i].status);
        assert_contains(search.out, cases[i].status ? "the program died of" : "holds");
    }
}

Test(explore_command, an_expectation_about_a_coroutine_that_nothing_refers_to_is_pointed_out) {
    Finished search = explore_text(
        "{'coroutines': {'main': [{'call': 'used'}], 'used': [{'sleep': 1}], 'spare': []}, "
        "'explore': "
        "{'expect': ["
        "{'never': {'coroutine': 'used', 'kind': 'log'}}, {'never': {'coroutine': 'spare'}}]}}",
        "--no-db");
    assert_status(search, 0);
    assert_contains(search.err, "nothing in the program refers to spare");
    cr_assert_null(strstr(search.err, "refers to used"));
    scratch_file("plain.json", double_quoted("{'coroutines': {'main': [], 'spare': []}, 'expect': "
                                             "[{'never': {'coroutine': 'spare'}}]}"));
    assert_contains(CANCELSIM("check", "plain.json", "--no-db").out, "refers to spare");
    scratch_file("app.py", "async def spare(): pass\nasync def main(): pass\n"
                           "# cancelsim: expect=[{'never': {'coroutine': 'spare'}}, {'never': "
                           "{'coroutine': 'main', 'kind': 'log'}}]\n");
    Finished ran = CANCELSIM("run", "app.py", "--no-db");
    assert_status(ran, 0);
    assert_contains(ran.err, "nothing in the program refers to spare");
    cr_assert_null(strstr(ran.err, "refers to main"));
}

Test(explore_command, holding_says_under_which_bounds) {
    Finished finished = explore_text(SOUND, "--no-db --witness w.json");
    assert_status(finished, 0);
    assert_contains(finished.out, "bounds: up to 2 outside cancels of w#*, up to 2 reorderings");
    cr_assert_not(g_file_test(scratch_path("w.json"), G_FILE_TEST_EXISTS));
}

Test(explore_command, threads_change_nothing) {
    scratch_file("s.json", double_quoted(UNSOUND));
    const char *command = "cancelsim explore s.json --no-db --all --format json --jobs";
    Finished alone = run_shell("%s 1 | grep -v seconds", command);
    assert_status(alone, 1);
    cr_assert_str_eq(run_shell("%s 5 | grep -v seconds", command).out, alone.out);
}

Test(explore_command, every_budget_ends_in_status_3) {
    const char *budgets[] = {"--max-states 10", "--search-memory 1k", "--search-time 0.000001",
                             "--all --max-runs 2", "--random 20"};
    for (size_t i = 0; i < G_N_ELEMENTS(budgets); i++)
        assert_status(explore_text(SOUND, formatted("--no-db %s", budgets[i])), 3);
}

Test(explore_command, ctrl_c_reports_what_is_known) {
    scratch_file("s.json",
                 double_quoted("{'globals': {'n': 0}, 'coroutines': {'main': [{'while': true, 'do':"
                               "[{'sleep': 1}, {'let': 'n', 'value': {'+': ['$n', 1]}},"
                               "{'assert': {'>': [{'*': ['$n', '$n']}, 0]}}]}]}}"));
    Finished finished =
        run_shell("mkfifo progress; cancelsim explore s.json --no-db 2>progress & "
                  "exec 3<progress; read -r line <&3; echo \"$line\"; kill -INT $!; wait $!");
    assert_status(finished, 3);
    assert_contains(finished.out, "exploring: ");
    assert_contains(finished.out, "it was interrupted");
}

Test(explore_command, random_runs_follow_their_seed) {
    const char *first = explore_counterexample(UNSOUND, "--random 2000 --seed 7 --jobs 1");
    const char *witness = file_text(scratch_path("w.json"));
    assert_contains(first, "random runs");
    explore_counterexample(UNSOUND, "--random 2000 --seed 7 --jobs 3");
    cr_assert_str_eq(file_text(scratch_path("w.json")), witness);
}

Test(explore_command, a_witness_never_replaces_its_input) {
    Finished finished = explore_text(UNSOUND, "--no-db --witness ./s.json");
    assert_status(finished, 2);
    cr_assert_str_eq(file_text(scratch_path("s.json")), double_quoted(UNSOUND));
}

Test(explore_command, a_witness_that_no_longer_fits_is_bad_input) {
    const char *blocks[] = {"'durations': [7]",
                            "'durations': [1, 1]",
                            "'choices': [2]",
                            "'timers': [{'after_callbacks': 1, 'fire': [1]}]",
                            "'outside': [{'after_callbacks': 99, 'at': 0, 'cancel': 'main'}]",
                            "'outside': [{'after_callbacks': 1, 'at': 0, 'cancel': 'main#2'}]"};
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++) {
        scratch_file("w.json", double_quoted(formatted(
                                   "{'coroutines': {'main': [{'sleep': {'between': [1, 2]}}, "
                                   "{'log': {'choose': [1, 2]}}]},"
                                   "'replay': {'version': 1, 'runtime': 'cpython-3.13', %s}}",
                                   blocks[i])));
        Finished finished = CANCELSIM("run", "w.json", "--no-db");
        assert_status(finished, 2);
        assert_contains(finished.err, "w.json:1:");
    }
}

Test(explore_command, bad_options_are_named) {
    const char *options[] = {"--shard 0/2", "--shard 3/2", "--shard 2",
                             "--seed 4",    "--random 0",  "--search-time soon"};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        Finished finished = explore_text(SOUND, options[i]);
        assert_status(finished, 2);
        assert_contains(finished.err, formatted("%.*s", (int)strcspn(options[i], " "), options[i]));
    }
}

static Finished run_shards(const char *scenario, const char *arguments) {
    scratch_file("s.json", double_quoted(scenario));
    return run_shell(
        "HOME=$PWD parallel --will-cite -j2 cancelsim explore s.json %s --shard {}/3 ::: 1 2 3",
        arguments);
}

Test(explore_shards, together_they_find_what_the_whole_search_does) {
    const char *endings = "SELECT outcome, (SELECT group_concat(detail) FROM events e WHERE "
                          "e.run_id = r.run_id AND kind = 'log') FROM runs r ORDER BY 1, 2";
    assert_status(run_shards(SOUND, "--all --db {}.db"), 0);
    assert_status(CANCELSIM("merge", "1.db", "2.db", "3.db", "--db", "merged.db"), 0);
    assert_status(CANCELSIM("explore", "s.json", "--all", "--db", "whole.db"), 0);
    cr_assert_str_eq(sql("merged.db", endings), sql("whole.db", endings));
    const char *states = "SELECT coverage ->> 'states' FROM searches";
    cr_assert_lt(g_ascii_strtoll(sql("2.db", states), NULL, 10),
                 g_ascii_strtoll(sql("whole.db", states), NULL, 10));
}

Test(explore_shards, a_missing_unfinished_or_foreign_one_is_no_pass) {
    assert_status(run_shards(SOUND, "--db {}.db"), 0);
    Finished missing = CANCELSIM("merge", "1.db", "3.db", "3.db", "--no-db");
    assert_status(missing, 3);
    assert_contains(missing.out, "shard 2 of 3 is missing");
    assert_status(explore_text(SOUND, "--shard 2/3 --db cut.db --max-states 5"), 3);
    assert_status(CANCELSIM("merge", "1.db", "cut.db", "3.db", "--no-db"), 3);
    assert_status(explore_text(WORKERS("1"), "--shard 2/3 --db other.db"), 0);
    assert_status(CANCELSIM("merge", "1.db", "other.db", "3.db", "--no-db"), 3);
}

Test(explore_shards, they_may_share_one_database_with_the_merge) {
    run_shards(UNSOUND, "--db all.db");
    Finished merged = CANCELSIM("merge", "all.db", "--db", "all.db", "--witness", "w.json");
    assert_status(merged, 1);
    assert_contains(merged.out, "FAILS: 1 counterexample in 3 shards");
    assert_status(CANCELSIM("run", "w.json", "--no-db"), 1);
}
