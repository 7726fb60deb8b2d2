// What a release stored must open, whole, in every later one. These files are never made again.
#include "tests/support/support.h"

Test(released, a_version_1_trace_opens_whole_and_takes_more_runs) {
    assert_status(run_shell("cp '%s' old.db", repository_path("sim/tests/released/trace-1.sqlite")),
                  0);
    const char *counts = "SELECT (SELECT count(*) FROM runs WHERE run_id <= 3) || ' ' || (SELECT "
                         "count(*) FROM events WHERE run_id <= 3) || ' ' || (SELECT count(*) FROM "
                         "hazards WHERE run_id <= 3) || ' ' || (SELECT count(*) FROM searches)";
    assert_contains(CANCELSIM("sql", "--db", "old.db", counts).out, "3 46 5 1\n");
    assert_contains(CANCELSIM("why", "--db", "old.db", "--run", "2", "TimeoutError").out,
                    "main set a timeout of 2 s at 0s (defeated.json:6)");
    assert_contains(CANCELSIM("report", "--db", "old.db", "--run", "1", "-o", "-").out,
                    "grab_frame");

    Finished added =
        CANCELSIM("run", "--db", "old.db", repository_path("scenarios/timeouts/slow-camera.json"));
    assert_contains(added.out, "stored as run 4");
    assert_contains(CANCELSIM("sql", "--db", "old.db", counts).out, "3 46 5 1\n");
}

Test(released, a_version_1_witness_fails_as_it_did) {
    Finished timed =
        CANCELSIM("run", "--no-db", repository_path("sim/tests/released/witness-1.json"));
    assert_status(timed, 1);
    assert_contains(timed.out, "it was false in the task worker at 1s");

    Finished cancelled =
        CANCELSIM("run", "--no-db", repository_path("sim/tests/released/witness-1-cancels.json"));
    assert_status(cancelled, 1);
    assert_contains(cancelled.out, "it was false in the task main at 31s");
}
