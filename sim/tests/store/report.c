// What `report` writes. The page itself is tested in a browser, in sim/tests/browser.
#include "tests/store/traces.h"

// A jq filter over the data in the page.
static const char *drawn(const char *arguments, const char *filter) {
    Finished finished =
        run_shell("cancelsim report -o - %s | sed -n 's|^<script id=\"data\"[^>]*>||p'"
                  " | sed 's|</script>$||' | jq -c '%s'",
                  arguments, filter);
    assert_status(finished, 0);
    return finished.out;
}

Test(store_report, runtimes_that_agree_share_a_panel) {
    scratch_file("s.json", double_quoted(store_camera));
    cr_assert_str_eq(drawn("s.json", "map([.runtimes, .run.lanes])"),
                     double_quoted("[['cpython-3.10 and 3.11',['main','grab']],"
                                   "['cpython-3.12 to 3.15',['main']],"
                                   "['micropython',['main','grab']]]\n"));
    cr_assert(!g_file_test(scratch_path("traces"), G_FILE_TEST_EXISTS));
}

Test(store_report, spans_lie_between_their_events) {
    scratch_file("s.json", double_quoted(store_camera));
    cr_assert_str_eq(
        drawn("s.json --runtime cpython-3.11",
              ".[0].run as $r | $r.spans | map(select(.[0] != \"running\" or .[1] == 1)"
              " | [.[0], $r.lanes[.[1]], $r.events[.[2, 3]][1]] | join(\" \")) | sort"),
        double_quoted("['cleanup grab 2s 2.5s','deadline main 0s 2s',"
                      "'overrun main 2s 2.5s','running grab 0s 0s',"
                      "'running grab 2.5s 2.5s','running grab 2s 2s',"
                      "'waiting grab 0s 2.5s','waiting main 0s 2.5s']\n"));
}

Test(store_report, stored_runs_are_chosen_by_number_or_runtime) {
    store_run(store_camera, "all");
    store_run(store_stubborn, "micropython");
    cr_assert_str_eq(drawn("", "map(.run.findings[].name)"), "[\"swallowed-cancel\"]\n");
    cr_assert_str_eq(drawn("--run 1 --run 8", "length"), "2\n");
    cr_assert_str_eq(drawn("--runtime cpython", "length"), "2\n");
    assert_status(CANCELSIM("report", "--run", "9"), 2);
    assert_status(CANCELSIM("report", "--from", "999"), 2);
    cr_assert_str_eq(CANCELSIM("report").out, "Wrote traces/s.html\n");
    assert_contains(file_text(scratch_path("traces/s.html")), "<!DOCTYPE html>");
}

Test(store_report, a_long_run_is_drawn_in_part_and_says_so) {
    scratch_file("s.json", double_quoted(store_logger(100)));
    const char *part = "s.json --runtime micropython --from 11 --limit 5";
    cr_assert_str_eq(drawn(part, ".[0].run.events | map(.[0])"), "[11,12,13,14,15]\n");
    assert_contains(run_shell("cancelsim report %s", part).out, "events 11 to 15 of 103");
}

Test(store_report, it_never_replaces_what_it_draws) {
    store_run(store_camera, "micropython");
    assert_status(CANCELSIM("report", "s.json", "-o", "./s.json"), 2);
    assert_status(CANCELSIM("report", "-o", "traces/cancelsim.db"), 2);
    cr_assert_str_eq(file_text(scratch_path("s.json")), double_quoted(store_camera));
    assert_rows("SELECT count(*) FROM runs", "1\n");
}

Test(store_report, markup_stays_text_and_far_source_stays_out) {
    scratch_file("s.json", double_quoted("{'description': 'a secret',\n\n\n\n\n'coroutines': "
                                         "{'main': [{'log': '</script><!--<b>'}]}}"));
    const char *page = CANCELSIM("report", "s.json", "-o", "-").out;
    assert_lacks(page, "<!--");
    assert_lacks(page, "<b>");
    assert_lacks(page, "a secret");
    assert_contains(drawn("s.json", "."), "log: </script><!--<b>");
}

Test(store_report, perfetto_slices_nest_and_flows_join_them) {
    scratch_file("s.json", double_quoted(store_stubborn));
    assert_status(CANCELSIM("report", "s.json", "-o", "out.json"), 0);
    const char *const truths[] = {
        // No two slices of a thread overlap without one holding the other.
        "map(select(.ph == \"X\")) | group_by(.tid) | all(. as $all | all(. as $a | $all | all("
        ".ts <= $a.ts or .ts >= $a.ts + $a.dur or .ts + .dur <= $a.ts + $a.dur)))",
        "map(select(.name == \"process_name\")) | length == 7",
        "map(select(.ph == \"i\") | .name) | unique == [\"swallowed-cancel\"]",
        ". as $all | map(select(.ph == \"s\" or .ph == \"f\") | . as $flow | $all[] | "
        "select(.args.kind"
        " and .tid == $flow.tid and .ts == $flow.ts) | .args.kind) | . == ([range(7)] | "
        "map(\"cancel_requested\", \"cancel_delivered\"))",
        // An end that came before its slice would be bound to the slice around that one.
        "group_by(.pid) | all(map(.ph) | rindex(\"X\") < index(\"f\"))",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(truths); i++)
        assert_status(run_shell("jq -e '.traceEvents | %s' out.json", truths[i]), 0);
}
