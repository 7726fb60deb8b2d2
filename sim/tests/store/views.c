#include "tests/store/traces.h"

Test(store_views, a_run_is_stored_with_its_text_and_places) {
    store_run(store_camera, "cpython-3.11");
    assert_rows("SELECT run_id, scenario, runtime, outcome, exception, end_ns FROM runs",
                "1,s.json,cpython-3.11,returned,,2500000000\n");
    assert_rows("SELECT time_ns / 1e9, task, coroutine, kind, reason, line FROM events "
                "WHERE kind IN ('cancel_delivered', 'finally_entered', 'timeout_translated')",
                "2.0,grab,grab,cancel_delivered,at_await,5\n"
                "2.0,grab,grab,finally_entered,cancel,6\n"
                "2.5,main,main,timeout_translated,,3\n");
    Finished text = run_shell("sqlite3 traces/cancelsim.db 'SELECT text FROM sources'");
    cr_assert_str_eq(text.out, formatted("%s\n", double_quoted(store_camera)));
}

Test(store_views, an_exception_that_ends_the_run_is_named) {
    store_run("{'coroutines': {'main': [{'raise': 'KeyError'}]}, "
              "'expect': [{'outcome': 'raised'}]}",
              "micropython");
    assert_rows("SELECT outcome, exception FROM runs", "raised,KeyError\n");
}

Test(store_views, the_same_input_gives_the_same_database) {
    scratch_file("s.json", double_quoted(store_camera));
    assert_status(
        run_shell("for db in a b; do cancelsim run s.json --runtime all --trace all "
                  "--db $db && sqlite3 $db .dump >$db.sql || exit; done; cmp a.sql b.sql"),
        0);
}

Test(store_views, a_timeout_reads_alike_on_every_runtime) {
    store_run(store_camera, "all");
    assert_rows("SELECT count(*), timeout, result, fired_ns, overrun_ns, line FROM timeouts "
                "GROUP BY 2, 3, 4, 5, 6",
                "7,2 s,timed_out,2000000000,500000000,3\n");
    assert_rows("SELECT count(*), coroutine, entered_by, left_by, duration_ns FROM cleanups "
                "GROUP BY 2, 3, 4, 5",
                "7,grab,cancel,normal,500000000\n");
    assert_rows("SELECT count(*), origin, fate, delivered_line FROM cancellations GROUP BY 2, 3, 4",
                "7,timeout,delivered,5\n");
    assert_rows("SELECT count(*), c.kind, c.line FROM events AS e JOIN cause_chains AS c "
                "USING (run_id, seq) WHERE e.kind = 'cancel_delivered' AND e.coroutine = 'grab' "
                "GROUP BY c.depth, 2, 3",
                "7,cancel_delivered,5\n7,cancel_requested,3\n7,timeout_fired,3\n"
                "7,timeout_started,3\n");
}

Test(store_views, a_cancel_runs_from_request_to_the_end_of_its_task) {
    store_run(store_stubborn, "all");
    assert_rows("SELECT DISTINCT task, requested_by, origin, fate, ending, requested_ns / 1e9, "
                "delivered_ns / 1e9, stopping_ns / 1e9, line FROM cancellations",
                "worker,main,call,delivered,returned,1.0,1.0,2.0,4\n");
    assert_rows("SELECT count(*), h.name, h.task, e.kind FROM hazards AS h "
                "JOIN events AS e USING (run_id, seq) GROUP BY 2, 3, 4",
                "7,swallowed-cancel,worker,caught\n");
}

Test(store_views, timeouts_that_do_not_raise_say_why) {
    store_run("{'until': 20, 'coroutines': {'main': ["
              "{'with_timeout': 5, 'do': [{'sleep': 1}]},"
              "{'with_timeout': 1, 'do': [{'try': [{'sleep': 5}],"
              "  'except': [{'type': 'CancelledError', 'do': []}]}]},"
              "{'with_timeout': 90, 'do': [{'with_timeout': 1, 'do': ["
              "  {'try': [{'sleep': 5}], 'finally': [{'sleep': 60}]}]}]}]}}",
              "cpython-3.13");
    assert_rows("SELECT result FROM timeouts", "not_reached\nno_timeout_error\npending\noverdue\n");
    assert_rows("SELECT entered_by, left_by FROM cleanups", "cancel,\n");
}

Test(store_views, the_task_tree_follows_who_made_whom) {
    store_run("{'coroutines': {'main': [{'gather': ['branch', 'leaf']}],"
              "'branch': [{'gather': ['leaf']}], 'leaf': [{'sleep': 1}]}}",
              "cpython-3.13");
    assert_rows("SELECT depth, parent, path, ending FROM task_tree",
                "0,,main,returned\n1,main,main > branch,returned\n1,main,main > leaf,returned\n"
                "2,branch,main > branch > leaf#2,returned\n");
}

Test(store_views, internal_events_are_apart_and_break_no_chain) {
    store_run("{'coroutines': {'main': [{'wait_for': 'quick', 'timeout': 2},"
              "{'try': [{'wait_for': 'failing', 'timeout': 2}],"
              " 'except': [{'type': 'KeyError', 'do': []}]}],"
              "'quick': [{'sleep': 1}], 'failing': [{'raise': 'KeyError'}]}}",
              "micropython");
    assert_rows("SELECT count(*) > 0 FROM all_events WHERE internal", "1\n");
    assert_rows("SELECT count(*) FROM events WHERE kind LIKE 'cancel%'", "0\n");
    assert_rows("SELECT count(*) FROM events WHERE cause_seq NOT IN (SELECT seq FROM events)",
                "0\n");
    assert_rows("SELECT c.kind, max(depth) > 0 FROM events AS e JOIN cause_chains AS c "
                "USING (run_id, seq) WHERE e.kind = 'caught'",
                "raised,1\n");
}

Test(store_views, links_reach_back_past_what_is_held_in_memory) {
    store_run("{'coroutines': {'main': [{'with_timeout': 5, 'do': ["
              "{'repeat': 120000, 'as': 'i', 'do': [{'log': '$i'}]}]}]}}",
              "cpython-3.13");
    assert_rows("SELECT result, ended_seq - started_seq FROM timeouts", "not_reached,120001\n");
    assert_rows("SELECT ending FROM tasks", "returned\n");
    assert_rows("SELECT count(*) FROM events WHERE kind = 'log' AND detail + 3 = seq", "120000\n");
}

Test(store_views, views_pass_over_quiet_stretches_and_miss_nothing) {
    store_run("{'coroutines': {'main': [{'repeat': 3, 'do': ["
              "{'repeat': 1500, 'do': [{'log': 'quiet'}]},"
              "{'try': [{'wait_for': 'slow', 'timeout': 1}],"
              " 'except': [{'type': 'TimeoutError', 'do': []}]}]}],"
              "'slow': [{'try': [{'sleep': 5}], 'finally': [{'log': 'x'}]}]}}",
              "micropython");
    assert_rows("SELECT (SELECT count(*) FROM cancellations), (SELECT count(*) FROM cleanups), "
                "(SELECT count(*) FROM timeouts), count(*) < 100 FROM stretch_events",
                "3,3,3,1\n");
    assert_contains(CANCELSIM("why", "main").out, "TimeoutError at 3s?");
}

Test(store_views, no_view_reads_other_runs) {
    store_run(store_camera, "cpython-3.13");
    g_auto(GStrv) views =
        g_strsplit(store_rows("SELECT name FROM sqlite_master WHERE type = 'view'"), "\n", -1);
    cr_assert_gt(g_strv_length(views), 5);
    for (char **view = views; **view; view++) {
        const char *plan =
            run_shell("sqlite3 traces/cancelsim.db 'EXPLAIN QUERY PLAN SELECT * FROM "
                      "%s WHERE run_id = (SELECT max(run_id) FROM runs)'",
                      *view)
                .out;
        assert_contains(plan, "(run_id=?");
        cr_assert(!g_regex_match_simple("AUTOMATIC|(MATERIALIZE|SCAN) (?!chain|back|up|CONSTANT)",
                                        plan, 0, 0),
                  "%s:\n%s", *view, plan);
    }
}

Test(store_views, deleting_a_run_leaves_nothing_of_it) {
    store_run(store_stubborn, "cpython-3.13");
    assert_status(run_shell("sqlite3 traces/cancelsim.db 'DELETE FROM runs'"), 0);
    store_run(store_camera, "cpython-3.13");
    assert_rows("SELECT (SELECT count(*) FROM hazards), group_concat(task) FROM tasks", "0,main\n");
}
