// What makes a run differ from the plain one, for people. The caller frees the text, which has a
// line for each thing and is safe for a terminal.
#pragma once

#include "search/witness/journal.h"

// The journal's ledger must be solved.
char *story_of_journal(const Scenario *scenario, const Journal *journal);

// Those of the scenario's assumptions that are marked.
char *story_of_assumptions(const Scenario *scenario, const bool *marked);
