#include "tests/store/traces.h"

#include <sqlite3.h>

static const char *worked_query(const char *name) {
    const char *path = repository_path(formatted("traces/%s.sql", name));
    // Each must also run in the sqlite3 shell.
    assert_status(run_shell("sqlite3 -bail traces/cancelsim.db <'%s'", path), 0);
    return store_rows(path);
}

Test(store_sql, worked_queries_on_a_timeout) {
    store_run(store_camera, "cpython-3.11");
    assert_contains(worked_query("timeline"), ",2.5,grab,log,closed,6\n");
    cr_assert_str_eq(worked_query("slowest-cleanups"), "grab,6,1,1,0.5\n");
    cr_assert_str_eq(worked_query("broken-cleanups"), "");
    cr_assert_str_eq(worked_query("survivors"), "");
    cr_assert_str_eq(worked_query("timeout-overruns"), "main,3,1,1,1,0.5\n");
    cr_assert_str_eq(worked_query("task-tree"), "main,returned\n  grab,cancelled\n");
    cr_assert_str_eq(worked_query("first-causes"),
                     "grab,cancel_delivered,2.0,main,timeout_started,3,3\n"
                     "main,timeout_translated,2.5,main,timeout_started,3,2\n");
}

Test(store_sql, worked_queries_on_a_swallowed_cancel) {
    store_run(store_stubborn, "all");
    cr_assert_str_eq(worked_query("cancellations"),
                     "worker,main,call,1.0,delivered,returned,2.0\n");
    cr_assert_str_eq(worked_query("survivors"), "worker,1,returned\n");
    assert_contains(worked_query("hazards-by-line"), "swallowed-cancel,s.json,7,7,");
    assert_status(CANCELSIM("explore", "s.json", "--runtime", "micropython"), 1);
    assert_contains(worked_query("counterexamples"),
                    "1,s.json,micropython,fails,8,swallowed-cancel");
}

Test(store_sql, worked_queries_on_runtimes_that_differ) {
    store_run("{'coroutines': {'main': [{'create_task': 'worker'}, {'sleep': 1}],\n"
              "'worker': [{'try': [{'log': 'a'}], 'finally': [{'sleep': 5}]}, {'log': 'b'}]}}",
              "all");
    assert_contains(worked_query("compare-runtimes"), "cpython-3.15 micropython,returned,a\n");
    assert_status(CANCELSIM("run", "s.json", "--runtime", "cpython-3.13"), 0);
    cr_assert_str_eq(worked_query("broken-cleanups"), "worker,2,0.0,cancelled\n");
    assert_status(CANCELSIM("run", "s.json", "--runtime", "micropython"), 0);
    cr_assert_str_eq(worked_query("broken-cleanups"), "worker,2,0.0,never ended\n");
}

Test(store_sql, a_table_lines_up) {
    store_run(store_camera, "micropython");
    Finished finished = CANCELSIM("sql", "SELECT 'é界' AS name, 5 AS n, NULL AS x "
                                         "UNION ALL SELECT 'longer', 1000, 'y'");
    cr_assert_str_eq(finished.out, "name       n  x\n"
                                   "é界        5\n"
                                   "longer  1000  y\n");
}

Test(store_sql, hostile_text_stays_text) {
    store_run(store_camera, "micropython");
    const char *query = "SELECT 'a\"b,' || char(10, 27) || '[2J' AS t, '=1+1' AS t, '-5' AS n, "
                        "'' AS e, NULL AS z, x'00ff' AS b";
    assert_rows(query, "\"a\"\"b,\n\x1b[2J\",'=1+1,-5,\"\",,00ff\n");
    const char *table = CANCELSIM("sql", query).out;
    assert_lacks(table, "\x1b");
    assert_contains(table, "a\"b,\\n");
    scratch_file("rows.json", CANCELSIM("sql", query, "--format", "json").out);
    cr_assert_str_eq(
        run_shell("python3 -c 'import json; print(json.load(open(\"rows.json\")))'").out,
        "[{'t': 'a\"b,\\n\\x1b[2J', 't:2': '=1+1', 'n': '-5', 'e': '', 'z': None, 'b': '00ff'}]\n");
}

Test(store_sql, a_file_is_read_as_people_save_it) {
    store_run(store_camera, "micropython");
    scratch_file("my query.sql",
                 "\xef\xbb\xbf-- two\r\nSELECT 1 AS a;;\r\nSELECT :run AS b\r\n-- end");
    cr_assert_str_eq(CANCELSIM("sql", "my query.sql").out, "a\n1\n\nb\n1\n");
    cr_assert_str_eq(run_shell("echo 'SELECT 2 AS c' | cancelsim sql -").out, "c\n2\n");
}

Test(store_sql, a_fault_is_shown_at_its_place) {
    store_run(store_camera, "micropython");
    scratch_file("q.sql", "SELECT 1;\nSELECT seq,\n  tsk FROM events;");
    Finished finished = CANCELSIM("sql", "q.sql");
    assert_status(finished, 2);
    assert_contains(finished.err, SQLITE_VERSION_NUMBER >= 3038000
                                      ? "q.sql:3:3: error: no such column: tsk"
                                      : "q.sql:2:1: error: no such column: tsk");
    assert_contains(CANCELSIM("sql", "missing.sql").err, "No such file");
    assert_contains(CANCELSIM("sql", "SELECT 1", "--run", "9").err, "no stored run 9");
}

Test(store_sql, it_cannot_write) {
    store_run(store_camera, "micropython");
    Finished finished = CANCELSIM("sql", "DELETE FROM runs");
    assert_status(finished, 2);
    assert_contains(finished.err, "may only read");
    assert_rows("SELECT count(*) FROM runs", "1\n");
    assert_contains(store_rows("PRAGMA table_info(timeouts)"), "overrun_ns");
}
