// Runs programs on a real CPython or MicroPython, on a virtual clock.
#pragma once

#include "verify/transcript.h"

typedef struct Interpreter {
    char *path;
    char *release; // "3.13.16"
    RuntimeId runtime;
    char *folder; // holds the harness while the interpreter is open
} Interpreter;

// Asks the program at `path`, or of that name on the PATH, what it is.
Interpreter *interpreter_open(const char *path, CancelsimError **error);
void interpreter_close(Interpreter *interpreter);

// Where `make conformance` installs that runtime. The caller frees it.
char *interpreter_installed_path(RuntimeId runtime);

typedef struct Patience {
    uint64_t callbacks; // in one run
    uint32_t spin_ms;   // of processor time without a callback
} Patience;

// Runs each of `programs`, strings from export_recorded, and gives a transcript's text for each.
// One process runs them all, so a batch of a few hundred is far cheaper than each alone.
GPtrArray *interpreter_run(const Interpreter *interpreter, const GPtrArray *programs,
                           Patience patience, CancelsimError **error);
