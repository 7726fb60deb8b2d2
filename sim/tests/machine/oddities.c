// Corners of the real interpreters. `cancelsim verify` confirms each file on each of its runtimes.
#include "tests/support/support.h"

Test(machine_oddities, each_meets_its_expectations) {
    assert_status(CANCELSIM("check", "--no-db", repository_path("sim/tests/machine/oddities")), 0);
}

Test(machine_oddities, a_runaway_that_logs_ever_more_is_charged_for_its_text) {
    const char *path = scratch_file(
        "grow.json",
        double_quoted(
            "{'globals': {'s': 'x'}, 'expect': [{'never': 'y'}], 'coroutines': {'main': [{'let': "
            "'s', 'value': {'*': ['$s', 100000]}}, {'repeat': 100, 'do': [{'log': '$s'}]}]}}"));
    Finished finished = CANCELSIM("check", "--no-db", "--max-steps", "1M", path);
    assert_status(finished, 1);
    assert_contains(finished.out, "still running after 1000000 steps");
}
