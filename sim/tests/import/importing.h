// What the tests of the import share.
#pragma once

#include "api/library.h"
#include "tests/support/support.h"

// Fails the test with the message, if the file is refused. The caller frees it.
CancelsimScenario *imported_scenario(const char *path, const char *entry);
// The log lines of a plain run, each with its newline; then "raised NAME" if that is the outcome.
const char *logs_on(const CancelsimScenario *scenario, const char *runtime);
// Writes app.py and gives it to a command, with no database where the command has one.
Finished cancelsim_on(const char *command, const char *source);
