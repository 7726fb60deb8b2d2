// Limits that the system sets, and readers that do not read.
#include "tests/cli/samples.h"

#define LONG_RUN                                                                                   \
    "{'coroutines': {'main': [{'repeat': 20000, 'do': [{'log': 'a line of the log'}]}]}}"

Test(cli_resources, a_limit_on_file_size_is_an_error_that_leaves_nothing_behind) {
    write_scenario("a.json", LONG_RUN);
    assert_status(run_shell("cancelsim run a.json --db old.db --show 1 && mkdir out"), 0);
    static const char *const commands[] = {"check a.json --db old.db",
                                           "check a.json --no-db --golden out --update",
                                           "report --db old.db -o out/page.html"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        Finished finished = run_shell("ulimit -f 64; cancelsim %s | tail -n 1", commands[i]);
        assert_status(finished, 2);
        assert_lacks(finished.err, "--help");
        cr_assert_str_empty(run_shell("ls -A out").out, "%s", commands[i]);
    }
    cr_assert_str_eq(run_shell("sqlite3 old.db 'SELECT count(*) FROM runs'").out, "1\n");
}

// The reader takes one byte, and no more until the writer has finished.
Test(cli_resources, a_reader_of_sql_that_stalls_keeps_no_writer_waiting) {
    write_scenario("a.json", LONG_RUN);
    assert_status(CANCELSIM("run", "a.json", "--show", "1"), 0);
    Finished finished =
        run_shell("query='SELECT * FROM events WHERE run_id = 1'; cancelsim sql \"$query\" > whole;"
                  "cancelsim sql \"$query\" | { dd bs=1 count=1 status=none;"
                  "  timeout 60 cancelsim run a.json --show 1 >&2 && cat; } | cmp - whole");
    assert_status(finished, 0);
    assert_contains(finished.err, "stored as run 2");
}
