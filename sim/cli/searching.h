// What the commands that search have in common.
#pragma once

#include "cli/command.h"
#include "search/core/search.h"

// The default budgets, with whatever the shared options say.
SearchOptions cli_search_options(const Invocation *invocation, RuntimeId runtime);

ExitStatus cli_verdict_status(SearchVerdict verdict);

// For before the work begins: prints the error and returns false. `path` may be NULL.
bool cli_check_witness_path(const Invocation *invocation, const char *path);
