// What the commands that search have in common.
#pragma once

#include "cli/command.h"
#include "search/core/search.h"

// The default budgets, with whatever the shared options say.
SearchOptions cli_search_options(const Invocation *invocation, RuntimeId runtime);

ExitStatus cli_verdict_status(SearchVerdict verdict);

// From now on Ctrl-C only sets the flag, and a second one ends the program.
const atomic_bool *cli_catch_interrupt(void);
// On standard error, with the time so far: in place on a terminal, and now and then in a log.
G_GNUC_PRINTF(1, 2) void cli_show_progress(const char *format, ...);
void cli_end_progress(void);

// For before the work begins: prints the error and returns false. `path` may be NULL.
bool cli_check_witness_path(const Invocation *invocation, const char *path);
