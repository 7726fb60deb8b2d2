#include "tests/store/traces.h"

const char store_camera[] = "{'coroutines': {\n"
                            " 'main': [{'try': [\n"
                            "   {'wait_for': 'grab', 'timeout': 2}],\n"
                            "   'except': [{'type': 'TimeoutError', 'do': [{'log': 'late'}]}]}],\n"
                            " 'grab': [{'try': [{'sleep': 5}],\n"
                            "   'finally': [{'sleep': 0.5}, {'log': 'closed'}]}]}}\n";

const char store_stubborn[] = "{'coroutines': {\n"
                              " 'main': [{'create_task': 'worker', 'as': 't'},\n"
                              "   {'sleep': 1},\n"
                              "   {'cancel': '$t'},\n"
                              "   {'await': '$t'}],\n"
                              " 'worker': [{'try': [{'sleep': 5}],\n"
                              "   'except': [{'type': 'CancelledError', 'do': []}]},\n"
                              "   {'sleep': 2}]}}\n";

const char *store_logger(unsigned count) {
    return formatted("{'coroutines': {'main': [{'repeat': %u, 'as': 'i', 'do': [{'log': '$i'}]}]}}",
                     count);
}

void store_run(const char *scenario, const char *runtime) {
    scratch_file("s.json", double_quoted(scenario));
    assert_status(CANCELSIM("check", "s.json", "--runtime", runtime), 0);
}

const char *store_rows(const char *query) {
    Finished finished = CANCELSIM("sql", "--format", "csv", query);
    assert_status(finished, 0);
    return strchr(finished.out, '\n') + 1;
}

void assert_whole(void) {
    assert_rows("SELECT count(*) FROM runs AS r "
                "WHERE last_seq <> (SELECT count(*) FROM all_events WHERE run_id = r.run_id) "
                "OR NOT EXISTS (SELECT 1 FROM sources WHERE run_id = r.run_id)",
                "0\n");
    assert_rows("SELECT count(*) FROM all_events WHERE run_id NOT IN (SELECT run_id FROM runs)",
                "0\n");
    cr_assert_str_eq(run_shell("sqlite3 traces/cancelsim.db 'PRAGMA integrity_check'").out, "ok\n");
}
