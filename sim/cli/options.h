// From a command line to an Invocation.
#pragma once

#include "cli/command.h"

// Parses the arguments, which begin with the command's name and end with NULL, and runs it.
ExitStatus command_invoke(const Command *command, char **arguments);
