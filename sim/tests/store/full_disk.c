// Writes that fail with ENOSPC, at every stage of storing a run or replacing a file.
#include "tests/store/traces.h"

static Finished with_room(unsigned bytes, const char *arguments) {
    const char *build = keep(g_path_get_dirname(release_program()));
    return run_shell("LD_PRELOAD='%s/preload/sim/tests/store/full_disk.so' DISK_ROOM_BYTES=%u "
                     "ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 cancelsim %s",
                     build, bytes, arguments);
}

// Gives the command more room each time, until it succeeds. Returns how often it failed.
static unsigned store_with_growing_room(const char *arguments, unsigned step_bytes) {
    for (unsigned failures = 0;; failures++) {
        Finished finished = with_room(failures * step_bytes, arguments);
        if (finished.status == 0)
            return failures;
        assert_status(finished, 2);
        assert_contains(finished.err, "traces/cancelsim.db: database or disk is full");
        cr_assert_lt(failures, 100);
    }
}

Test(store_full_disk, a_run_is_stored_whole_or_not_at_all) {
    store_run(store_camera, "cpython-3.13");
    const char *first = store_rows("SELECT * FROM all_events");
    scratch_file("long.json", double_quoted(store_logger(2000)));
    cr_assert_gt(store_with_growing_room("check long.json --runtime micropython", 7000), 5);
    assert_whole();
    assert_rows("SELECT scenario FROM runs", "s.json\nlong.json\n");
    assert_rows("SELECT * FROM all_events WHERE run_id = 1", first);
}

Test(store_full_disk, a_database_that_could_not_be_made_can_be_made_later) {
    scratch_file("s.json", double_quoted(store_camera));
    const unsigned rooms[] = {0, 50, 520, 600, 5000, 30000};
    for (size_t i = 0; i < G_N_ELEMENTS(rooms); i++) {
        run_shell("rm -rf traces");
        assert_status(with_room(rooms[i], "run s.json"), 2);
        store_run(store_camera, "micropython");
        assert_rows("SELECT runtime FROM runs", "micropython\n");
    }
}

Test(store_full_disk, a_long_run_fails_in_its_temporary_file_or_as_the_cache_spills) {
    store_run(store_camera, "cpython-3.13");
    scratch_file("long.json", double_quoted(store_logger(120000)));
    Finished spooling = with_room(1 << 20, "check long.json --runtime micropython");
    assert_status(spooling, 2);
    assert_contains(spooling.err, "cannot keep the trace in a temporary file");
    assert_contains(spooling.err, "No space left on device");
    Finished inserting = with_room(4 << 20, "check long.json --runtime micropython");
    assert_status(inserting, 2);
    assert_contains(inserting.err, "database or disk is full");
    assert_whole();
    assert_rows("SELECT scenario FROM runs", "s.json\n");
}

static const char leaks_if_cancelled[] =
    "{'coroutines': {'main': [{'open': 'port'}, {'sleep': 1}, {'close': 'port'}]}}";

Test(store_full_disk, a_search_is_told_and_leaves_no_part) {
    store_run(leaks_if_cancelled, "cpython-3.13");
    Finished finished = with_room(3000, "explore s.json");
    assert_status(finished, 2);
    assert_contains(finished.out, "counterexample: leaked-resource");
    assert_rows("SELECT (SELECT count(*) FROM runs), count(*) FROM searches", "1,0\n");
}

Test(store_full_disk, a_file_that_cannot_be_replaced_stays_as_it_was) {
    scratch_file("s.json", double_quoted(leaks_if_cancelled));
    scratch_file("out/s.json.txt", "old");
    const char *const commands[] = {
        "check s.json --no-db --golden out --update", "check s.json --no-db --junit out/s.json.txt",
        "explore s.json --no-db --witness out/s.json.txt", "report s.json -o out/s.json.txt"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        Finished finished = with_room(20, commands[i]);
        assert_status(finished, 2);
        assert_contains(finished.err, "No space left on device");
        cr_assert_str_eq(file_text(scratch_path("out/s.json.txt")), "old");
        cr_assert_str_eq(run_shell("ls -A out").out, "s.json.txt\n");
    }
}
