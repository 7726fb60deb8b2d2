// Python source as input. It is parsed, never run, and lowered to a Scenario. Any thread may
// import.
#pragma once

#include "frontend/python/project.h"
#include "program/scenario.h"

// What a lowering of open code adds to an import; see lower.h.
typedef struct OpenCode OpenCode;

// A statement of a module or class that is not to be run, or a function that is to be unknown.
typedef struct SkippedStatement {
    char *path;
    uint32_t line; // any of its own
} SkippedStatement;

typedef struct ImportOptions {
    // The coroutine or test to run in place of the script's own start of a loop, or NULL.
    const char *entry;
    // Where modules are looked for, ending with NULL. If it is NULL itself, as Python would.
    const char *const *roots;
    // The runtimes to lower for, or 0 for all. Those that cannot run the program are left out too.
    RuntimeSet runtimes;
    // Those that the user has asked for. A library cannot rule them out: what it lacks there fails
    // only if a run comes to it.
    RuntimeSet wanted;
    const OpenCode *open; // or NULL
} ImportOptions;

typedef struct ImportNotes {
    GPtrArray *warnings; // of Diagnostic; the caller frees it, also after an error
    uint32_t await_count;
    uint32_t unknown_await_count;
} ImportNotes;

// Whether a path names Python source rather than a scenario.
bool import_is_python(const char *path);

// Returns NULL and sets `diagnostic`, which the caller frees, for bad input. `notes` may be NULL.
// The scenario may outlive the project.
Scenario *import_file(Project *project, const char *path, const ImportOptions *options,
                      ImportNotes *notes, Diagnostic **diagnostic);

// Drivers for the chief class or coroutine of a module, or for `entry`: a GString of Python for
// each likely way to use it, the likeliest first. NULL for bad input.
GPtrArray *import_drivers(Project *project, const char *path, const char *entry,
                          Diagnostic **diagnostic);

// Whether a file is a program to check: it starts a loop, awaits at its top level or has a
// directive about the whole run. It reads no other file.
bool source_is_program(const SourceFile *file);
// Whether it may have tests, of pytest's or unittest's. It reads no other file.
bool source_has_tests(const SourceFile *file);
// Those of its tests that use a loop, each as an entry; none for a script or a file that is at
// fault. With no entry, an import runs them all in turn. The caller frees the result with
// g_strfreev.
char **import_test_names(Project *project, const char *path);
