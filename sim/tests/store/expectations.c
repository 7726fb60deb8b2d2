#include "tests/store/traces.h"

// `rows` is JSON in which ' stands for ".
static Finished expect_rows(const char *query, const char *rows) {
    scratch_file("s.json",
                 formatted("{\"coroutines\": {\"main\": [{\"sleep\": 1.5}, {\"log\": \"a\"}]},\n"
                           "\"expect\": [{\"sql\": \"%s\", \"rows\": %s}]}",
                           query, double_quoted(rows)));
    return CANCELSIM("run", "s.json");
}

static void assert_invalid(const char *query, const char *cause) {
    Finished finished = expect_rows(query, "[]");
    assert_status(finished, 2);
    assert_contains(finished.err, "s.json:2:");
    assert_contains(finished.err, cause);
}

Test(store_expectations, a_query_sees_its_own_run_alone) {
    store_run(store_stubborn, "all");
    assert_status(expect_rows("SELECT run_id, (SELECT count(*) FROM hazards), (SELECT count(*) "
                              "FROM main.events WHERE kind = 'task_created') FROM runs",
                              "[[1, 0, 1]]"),
                  0);
    assert_status(CANCELSIM("check", "s.json", "--no-db"), 0);
}

Test(store_expectations, values_are_compared_by_type_and_value) {
    const char *query = "SELECT detail, time_ns / 1e9, 2.0, 1, NULL FROM events WHERE kind = 'log'";
    assert_status(expect_rows(query, "[['a', 1.5, 2, true, null]]"), 0);
    const char *const wrong[] = {
        "[]",
        "[['a', 1.5, 2, true]]",
        "[['A', 1.5, 2, true, null]]",
        "[['a', '1.5', 2, true, null]]",
        "[['a', 1, 2, true, null]]",
        "[['a', 1.5, 2, true, 0]]",
        "[['a', 1.5, 2, true, null], ['a', 1.5, 2, true, null]]",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++) {
        Finished finished = expect_rows(query, wrong[i]);
        assert_status(finished, 1);
        assert_contains(finished.out, "[\"a\",");
    }
}

Test(store_expectations, a_query_can_only_read) {
    const char *const queries[] = {
        "DELETE FROM runs",
        "WITH t AS (SELECT 1) UPDATE runs SET outcome = 'x'",
        "CREATE TEMP TABLE t (a)",
        "ATTACH 'made.db' AS other",
        "VACUUM INTO 'made.db'",
        "PRAGMA query_only = OFF",
        "PRAGMA hard_heap_limit = 0",
        "SELECT 1; DROP TABLE runs",
        "BEGIN",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(queries); i++)
        assert_invalid(queries[i], "may only read");
    assert_invalid("SELECT load_extension('made')", "not authorized");
    cr_assert(!g_file_test(scratch_path("made.db"), G_FILE_TEST_EXISTS));
    assert_rows("SELECT count(*) FROM runs", "0\n");
}

Test(store_expectations, a_faulty_query_is_bad_input) {
    assert_invalid("SELECT nothing_ FROM events", "no such column: nothing_");
    assert_invalid("SELECT 1 WHERE 0; SELECT 2", "exactly one query");
    assert_invalid("-- only a comment", "exactly one query");
    assert_invalid("SELECT 1 FROM events WHERE kind = :kind", ":run");
}

#define ENDLESS "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "

Test(store_expectations, endless_rows_differ) {
    assert_status(expect_rows(ENDLESS "SELECT i FROM n", "[[1]]"), 1);
}

Test(store_expectations, an_endless_query_is_stopped) {
    assert_invalid(ENDLESS "SELECT count(*) FROM n", "within 5 seconds");
}

Test(store_expectations, a_function_that_ignores_interrupts_is_left_behind) {
    assert_invalid("SELECT instr(printf('%.*c', 9000000, 'a'), printf('%.*cb', 4000000, 'a'))",
                   "within 5 seconds");
}

Test(store_expectations, a_query_cannot_take_all_memory) {
    assert_invalid("SELECT zeroblob(900000000) || 'x'", "more than 512 MiB");
}
