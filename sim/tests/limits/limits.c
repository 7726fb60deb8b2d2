// Each limit is met by the shipped program, under caps on its address space and processor time.
#include "tests/support/support.h"

#define FOR_EVER(steps) "{'while': true, 'do': [" steps "]}"

enum {
    SMALL_CAP_MIB = 256,
    PROMISED_CAP_MIB = 4096
};

static Finished capped(int cap_mib, const char *arguments) {
    return run_shell("ulimit -v %d -t 10; exec '%s' %s", cap_mib * 1024, release_program(),
                     arguments);
}

// The steps of `main` stand on line 2.
static void write_main(const char *steps) {
    scratch_file("a.json", double_quoted(formatted(
                               "{'coroutines': {'nap': [{'sleep': 1}], 'main': [\n%s]}}", steps)));
}

static void assert_stopped(int cap_mib, const char *options, const char *reason) {
    const char *const runtimes[] = {"cpython-3.13", "micropython"};
    for (size_t i = 0; i < G_N_ELEMENTS(runtimes); i++) {
        Finished check =
            capped(cap_mib, formatted("check a.json --runtime %s %s", runtimes[i], options));
        assert_status(check, 1);
        assert_contains(check.out, "a.json:2:");
        assert_contains(check.out, reason);
    }
}

static void assert_passes(const char *arguments) {
    assert_status(capped(SMALL_CAP_MIB, formatted("check %s", arguments)), 0);
}

static void assert_refused(const char *arguments, const char *cause) {
    Finished run = capped(SMALL_CAP_MIB, formatted("run %s", arguments));
    assert_status(run, 2);
    assert_contains(run.err, cause);
    cr_assert_not(g_file_test(scratch_path("traces"), G_FILE_TEST_EXISTS));
}

Test(limits, a_spin_stops_by_default) {
    write_main(FOR_EVER("{'let': 'x', 'value': 1}"));
    assert_stopped(SMALL_CAP_MIB, "", "still running after");
}

Test(limits, steps_can_be_set) {
    write_main("{'repeat': 1000, 'do': [{'sleep': 0}]}");
    assert_stopped(SMALL_CAP_MIB, "--max-steps 1000", "after 1000 steps");
    assert_passes("a.json --max-steps 1M");
}

Test(limits, a_flood_of_tasks_stops_by_default) {
    write_main(FOR_EVER("{'create_task': 'nap'}"));
    assert_stopped(PROMISED_CAP_MIB, "--no-db", "more than 3000000 tasks");
}

Test(limits, tasks_can_be_set_and_count_only_the_living) {
    write_main("{'repeat': 50, 'do': [{'gather': ['nap', 'nap', 'nap']}]}");
    assert_stopped(SMALL_CAP_MIB, "--max-tasks 3", "more than 3 tasks");
    assert_passes("a.json --max-tasks 4");
}

Test(limits, memory_stops_by_default_by_option_and_under_a_cap) {
    write_main("{'let': 'text', 'value': 'x'}, " FOR_EVER(
        "{'let': 'text', 'value': {'+': ['$text', '$text']}}"));
    assert_stopped(PROMISED_CAP_MIB, "", "MiB of memory");
    assert_stopped(PROMISED_CAP_MIB, "--max-memory 8M", "more than 8 MiB of memory");
    assert_stopped(SMALL_CAP_MIB, "", "MiB of memory");
}

Test(limits, recursion_stops_by_default_and_when_raised) {
    write_main("{'call': 'main'}");
    assert_stopped(PROMISED_CAP_MIB, "--max-recursion 1M", "calls are nested more than");
    assert_contains(capped(SMALL_CAP_MIB, "check a.json --runtime cpython-3.13").out,
                    "more than 900 deep");
    assert_contains(capped(SMALL_CAP_MIB, "check a.json --runtime micropython").out,
                    "more than 150 deep");
    assert_contains(
        capped(PROMISED_CAP_MIB, "check a.json --runtime cpython-3.13 --max-recursion 1M").out,
        "more than 1000000 deep");
}

Test(limits, events_are_limited_only_when_stored) {
    write_main("{'repeat': 200, 'do': [{'log': 'x'}]}");
    assert_stopped(SMALL_CAP_MIB, "--max-events 100", "more than 100 events");
    assert_passes("a.json --max-events 100 --no-db");
}

Test(limits, a_huge_or_endless_file_is_refused) {
    assert_status(run_shell("truncate -s 100G huge.json huge.py"), 0);
    assert_refused("huge.json", "huge.json: error: the file is too large");
    assert_refused("huge.py", "huge.py: error: ");
    assert_refused("/dev/zero", "the file is too large");
}

Test(limits, file_size_can_be_set) {
    write_main(formatted("%2000s", ""));
    assert_refused("a.json --max-file-size 1K", "the limit is 1024 bytes");
    assert_passes("a.json --max-file-size 4K");
}

static void write_nested_lists(size_t depth) {
    write_main(formatted("{'log': %s%s}", (char *)keep(g_strnfill(depth, '[')),
                         (char *)keep(g_strnfill(depth, ']'))));
}

Test(limits, nesting_is_refused_and_can_be_set) {
    write_nested_lists(1000000);
    assert_refused("a.json", "nesting is too deep");
    write_nested_lists(900);
    assert_refused("a.json", "the limit is 512");
    assert_passes("a.json --max-nesting 1000");
}

Test(limits, deep_python_is_refused) {
    assert_status(run_shell("{ printf 'x = 1'; printf '+1%%.0s' {1..50000}; } > deep.py"), 0);
    assert_refused("deep.py", "deep");
}

Test(limits, the_manual_states_the_defaults_that_the_program_has) {
    Finished stated = run_shell(
        "cancelsim explore --help | sed -nE 's/^  (--(max|search)-[a-z-]+).*default (\\w+).*/"
        "`\\1` | \\3 |/p'");
    const char *manual = run_shell("tr -d , < '%s'", repository_path("docs/limits.md")).out;
    g_auto(GStrv) rows = g_strsplit(stated.out, "\n", -1);
    cr_assert_gt(g_strv_length(rows), 10);
    for (char **row = rows; *row; row++)
        assert_contains(manual, *row);
}

Test(limits, a_search_under_a_cap_ends_with_a_verdict_or_a_limit) {
    write_main("{'let': 's', 'value': 'ab'}, " FOR_EVER(
        "{'update': 's', 'operator': '+', 'value': '$s'}, {'apply': 'print', 'args': ['$s']}, "
        "{'sleep': 1}"));
    scratch_file("wide.json",
                 double_quoted("{'globals': {'seen': []}, 'coroutines': {'client': {'params': "
                               "['i'], 'do': [{'io': 'a'},"
                               "{'append': '$seen', 'value': '$i'}, {'assert': {'>=': ['$i', "
                               "0]}}]}, 'main': [{'let': 'all', 'value': []},"
                               "{'repeat': 12, 'as': 'i', 'do': [{'append': '$all', 'value': "
                               "{'call': 'client', 'args': ['$i']}}]}, {'gather': '$all'}]}}"));
    const int caps_mib[] = {300, 1100};
    for (size_t i = 0; i < G_N_ELEMENTS(caps_mib); i++) {
        assert_status(capped(caps_mib[i], "run a.json --no-db >/dev/null"), 1);
        assert_status(capped(caps_mib[i], "explore a.json --no-db --jobs 2 >/dev/null"), 1);
        Finished wide = capped(caps_mib[i], "explore wide.json --no-db --jobs 2 --search-time 4");
        assert_status(wide, 3);
        assert_contains(wide.out, "ran out");
    }
}
