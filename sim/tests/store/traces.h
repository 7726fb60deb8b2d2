// What the tests of the trace database share. All of it works on the scratch folder's default one.
#pragma once

#include "tests/support/support.h"

// A camera read that times out at 2s and takes until 2.5s to clean up, on lines 3 and 5 to 6.
extern const char store_camera[];
// At 1s, on line 4, main cancels a worker that swallows the cancel and returns at 3s.
extern const char store_stubborn[];

// A scenario that logs so many times.
const char *store_logger(unsigned count);
// Writes a scenario, in which ' stands for ", as s.json, and stores a run of it that passes.
void store_run(const char *scenario, const char *runtime);
// The rows of a query as CSV, without the heading.
const char *store_rows(const char *query);
// That every stored run has all its events and its text, and no event lacks its run.
void assert_whole(void);

#define assert_rows(query, wanted) cr_assert_str_eq(store_rows(query), wanted)
