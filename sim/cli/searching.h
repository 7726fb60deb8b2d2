// What the commands that search have in common.
#pragma once

#include "cli/command.h"
#include "explore/search.h"

// The default budgets, with whatever the shared options say.
SearchOptions cli_search_options(const Invocation *invocation, RuntimeId runtime);

ExitStatus cli_verdict_status(Verdict verdict);

// These print the error and return false. The first is for before the work begins; `path` may be
// NULL.
bool cli_check_witness_path(const Invocation *invocation, const char *path);
bool cli_write_witness(const char *path, const char *witness);
