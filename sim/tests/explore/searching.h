// For tests of the search. Scenarios are written with ' for ".
#pragma once

#include "tests/support/support.h"

// Writes the scenario to s.json, and explores it with these words as further arguments.
Finished explore_text(const char *scenario, const char *arguments);

// The log of each distinct run, joined by spaces; the runs sorted, a line each.
const char *explore_logs(const char *scenario, const char *arguments);

// The search must fail, and its witness must fail `run` too. Returns what the search printed.
const char *explore_counterexample(const char *scenario, const char *arguments);
