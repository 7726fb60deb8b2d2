// What the commands that search have in common.
#pragma once

#include "cli/command.h"
#include "report/summary.h"

// No search yet; the default budgets, with whatever the shared options say.
Summary cli_summary_new(const Invocation *invocation);
void cli_summary_clear(Summary *summary);

// The tests in a Python file that use a loop, or the one that --entry names; NULL if there are
// none.
GStrv cli_tests_in(const Invocation *invocation, const char *path);

// Searches on each runtime, the newest first. False at the first that the model refuses.
bool cli_search(Summary *summary, RuntimeSet runtimes, CancelsimError **error);

ExitStatus cli_verdict_status(SearchVerdict verdict);

// From now on Ctrl-C only sets the flag, and a second one ends the program.
const atomic_bool *cli_catch_interrupt(void);
// On standard error, with the time so far: in place on a terminal, and now and then in a log.
G_GNUC_PRINTF(1, 2) void cli_show_progress(const char *format, ...);
void cli_end_progress(void);

// For before the work begins: prints the error and returns false. `path` may be NULL.
bool cli_check_witness_path(const Invocation *invocation, const char *path);
