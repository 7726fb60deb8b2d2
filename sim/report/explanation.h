// How a run that a search picked out came about, for people. The caller frees the text, which has
// a line for each thing and is safe for a terminal.
#pragma once

#include "search/core/search.h"

// What makes it differ from the plain run.
char *explain_deviations(const Scenario *scenario, RuntimeId runtime, const Execution *execution);

// Those of the scenario's assumptions that it rests on.
char *explain_assumptions(const Scenario *scenario, const Execution *execution);
