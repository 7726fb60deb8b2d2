#include "store/searches.h"
#include "tests/store/traces.h"

static const char leaky[] =
    "{'coroutines': {'main': [{'open': 'port'}, {'wait_for': 'read', 'timeout': 5},"
    "{'close': 'port'}], 'read': [{'sleep': 1}]}}";

// Every row that any view has of a run, without the run's number.
static const char *rows_of(const char *database, int64_t run_id) {
    return run_shell(
               "for view in $(sqlite3 %s \"SELECT name FROM sqlite_master WHERE type = 'view'\")"
               "; do sqlite3 %s \"SELECT * FROM $view WHERE run_id = %d\" | cut -d '|' -f 2-; done",
               database, database, (int)run_id)
        .out;
}

static int64_t copy_first_found_run(const char *from, const char *to) {
    Store *source = store_open(scratch_path(from), STORE_READ, NULL);
    Store *target = store_open(scratch_path(to), STORE_WRITE, NULL);
    g_autoptr(GArray) searches = store_read_searches(source, NULL);
    g_autoptr(GArray) runs = store_read_found_runs(source, 1, NULL);
    FoundRun *run = &g_array_index(runs, FoundRun, 0);
    assert_contains(run->witness, "\"replay\"");
    cr_assert(store_add_search(target, &g_array_index(searches, StoredSearch, 0), run, 1, NULL));
    store_close(source);
    store_close(target);
    return run->run_id;
}

Test(store_searches, a_found_run_is_copied_whole_also_into_its_own_file) {
    scratch_file("s.json", double_quoted(leaky));
    assert_status(CANCELSIM("explore", "s.json", "--runtime", "micropython", "--db", "a.db"), 1);
    assert_status(CANCELSIM("run", "s.json", "--db", "b.db"), 0);
    const char *original = rows_of("a.db", 1);
    assert_contains(original, "leaked-resource");
    cr_assert_str_eq(rows_of("b.db", copy_first_found_run("a.db", "b.db")), original);
    cr_assert_str_eq(rows_of("a.db", copy_first_found_run("a.db", "a.db")), original);
}
