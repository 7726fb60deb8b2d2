#include "tests/store/traces.h"

#include <unistd.h>

static void assert_refused_untouched(const char *making, const char *cause) {
    scratch_file("s.json", double_quoted(store_camera));
    assert_status(run_shell("rm -rf d; mkdir d; %s; cksum d/* >before", making), 0);
    const char *const commands[] = {"run s.json", "check s.json", "why", "report",
                                    "sql 'SELECT 1'"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        Finished finished = run_shell("cancelsim %s --db d/x", commands[i]);
        assert_status(finished, 2);
        assert_contains(finished.err, cause);
    }
    assert_status(run_shell("cksum d/* | cmp - before"), 0);
}

Test(store_faults, a_foreign_file_is_refused_untouched) {
    const char *cause = "d/x: not a cancelsim trace database";
    assert_refused_untouched("echo notes >d/x", cause);
    assert_refused_untouched("printf x >d/x", cause);
    assert_refused_untouched("sqlite3 d/x 'CREATE TABLE runs (a)'", cause);
    // Merely reading this one would move its log into it.
    assert_refused_untouched("sqlite3 w 'PRAGMA journal_mode = WAL' 'CREATE TABLE t (a)' "
                             "'.shell cp w d/x; cp w-wal d/x-wal'",
                             cause);
}

Test(store_faults, a_newer_file_is_refused_untouched) {
    assert_refused_untouched("cancelsim run s.json --db d/x; sqlite3 d/x 'PRAGMA user_version = 2'",
                             "version 2, which needs a newer cancelsim");
}

Test(store_faults, reading_makes_no_file) {
    Finished finished = CANCELSIM("why");
    assert_status(finished, 2);
    assert_contains(finished.err, "traces/cancelsim.db: no such trace database");
    cr_assert(!g_file_test(scratch_path("traces"), G_FILE_TEST_EXISTS));
}

Test(store_faults, a_path_is_only_a_path) {
    scratch_file("s.json", double_quoted(store_camera));
    assert_status(run_shell("for db in :memory: 'file:x?mode=memory'; do "
                            "cancelsim run s.json --db $db && test -s $db || exit; done"),
                  0);
}

Test(store_faults, a_kill_loses_no_run_and_leaves_no_part) {
    store_run(store_camera, "cpython-3.13");
    scratch_file("long.json", double_quoted(store_logger(60000)));
    // From the moment that the transaction begins to write, until past its end.
    const char *const delays[] = {"0", "0.002", "0.02", "0.06", "0.15", "0.4"};
    unsigned interrupted = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(delays); i++) {
        Finished left =
            run_shell("journal=traces/cancelsim.db-journal; rm -f $journal\n"
                      "cancelsim check long.json --runtime micropython & writer=$!\n"
                      "while kill -0 $writer && [ ! -e $journal ]; do sleep 0.001; done\n"
                      "sleep %s; kill -9 $writer; wait $writer; test -e $journal",
                      delays[i]);
        interrupted += left.status == 0;
        assert_whole();
    }
    cr_assert_gt(interrupted, 0);
    assert_rows("SELECT scenario FROM runs WHERE run_id = 1", "s.json\n");
}

Test(store_faults, a_kill_while_the_file_is_made_does_not_spoil_it) {
    scratch_file("s.json", double_quoted(store_camera));
    assert_status(run_shell("for attempt in 1 2 3 4 5; do rm -rf traces\n"
                            "cancelsim run s.json & writer=$!\n"
                            "while kill -0 $writer && [ ! -e traces/cancelsim.db ]; do :; done\n"
                            "kill -9 $writer; wait $writer; cancelsim run s.json || exit; done"),
                  0);
    assert_whole();
}

static Finished run_with_room(unsigned kilobytes, unsigned events) {
    scratch_file("long.json", double_quoted(store_logger(events)));
    return run_shell("trap '' XFSZ; ulimit -f %u; cancelsim check long.json --runtime micropython",
                     kilobytes);
}

Test(store_faults, a_limit_on_file_size_loses_no_run_and_leaves_no_part) {
    store_run(store_camera, "cpython-3.13");
    Finished database_full = run_with_room(200, 20000);
    assert_status(database_full, 2);
    assert_contains(database_full.err, "traces/cancelsim.db: ");
    Finished spool_full = run_with_room(1000, 120000);
    assert_status(spool_full, 2);
    assert_contains(spool_full.err, "cannot keep the trace in a temporary file");
    assert_whole();
    store_run(store_camera, "micropython");
    assert_rows("SELECT scenario FROM runs", "s.json\ns.json\n");
}

Test(store_faults, sixteen_writers_all_store_their_runs) {
    scratch_file("s.json", double_quoted(store_logger(300)));
    assert_status(run_shell("seq 16 | xargs -P 16 -I @ cancelsim check s.json"), 0);
    assert_rows("SELECT count(*), count(DISTINCT runtime) FROM runs", "112,7\n");
    assert_whole();
}

// Returns what makes ./program run as a user who cannot write to traces/.
static const char *make_read_only(void) {
    assert_status(run_shell("cp '%s' program; chmod a+rx . program; chmod a+r s.json; "
                            "chmod a=r traces/*; chmod a=rx traces",
                            sanitized_program()),
                  0);
    return geteuid() == 0 ? "setpriv --reuid 65534 --regid 65534 --clear-groups" : "";
}

Test(store_faults, a_read_only_folder_opens_for_a_user_who_is_not_root) {
    store_run(store_camera, "cpython-3.13");
    const char *user = make_read_only();
    Finished reading = run_shell("%s ./program why && %s ./program report -o - && "
                                 "%s sqlite3 traces/cancelsim.db 'SELECT * FROM timeouts'",
                                 user, user, user);
    Finished writing = run_shell("%s ./program run s.json", user);
    run_shell("chmod u+w traces");
    assert_status(reading, 0);
    assert_contains(reading.out, "timed_out");
    assert_status(writing, 2);
    assert_contains(writing.err, "--no-db");
}

Test(store_faults, a_reader_who_cannot_undo_a_killed_write_is_told_what_to_do) {
    store_run(store_camera, "cpython-3.13");
    assert_status(
        run_shell("mv traces old; sqlite3 old/cancelsim.db 'PRAGMA cache_size = 1' BEGIN "
                  "'CREATE TABLE t AS SELECT zeroblob(1000000)' '.shell cp -r old traces'"),
        0);
    Finished reading = run_shell("%s ./program why", make_read_only());
    run_shell("chmod -R u+w traces");
    assert_status(reading, 2);
    assert_contains(reading.err, "a writer was killed");
    assert_whole();
}

Test(store_faults, a_run_past_the_limit_on_events_is_stopped) {
    scratch_file("s.json", double_quoted(store_logger(500)));
    Finished finished = CANCELSIM("run", "s.json", "--max-events", "100");
    assert_status(finished, 1);
    assert_contains(finished.out, "--max-events");
    assert_rows("SELECT outcome, last_seq FROM runs", "limit,100\n");
    assert_whole();
}
