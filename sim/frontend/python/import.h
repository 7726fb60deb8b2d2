// Python source as input. The user's python3 parses it, and never runs it; the tree is lowered
// here to the JSON text of a scenario, which scenario_load reads. Any thread may import.
#pragma once

#include "base/diagnostic.h"

typedef struct Imported {
    GString *text;       // the scenario; it lists its own "assumptions"
    GString *listing;    // for people: the same without its "sources"; or the driver
    GPtrArray *warnings; // of Diagnostic, for standard error
    uint32_t await_count;
    uint32_t unknown_await_count;
} Imported;

// Whether a path names Python source rather than a scenario.
bool import_is_python(const char *path);

// These return NULL and set `diagnostic`, which the caller frees, for bad input. `entry` names the
// coroutine to run in place of the script's own asyncio.run, or is NULL. `file_bytes` is the limit
// on a scenario, of which each Python file may have an eighth.
Imported *import_file(const char *path, const char *entry, uint64_t file_bytes,
                      Diagnostic **diagnostic);
// The same for one module as import_dump.py prints it. It starts no process and reads no file.
Imported *import_tree(const char *dump, size_t length, Diagnostic **diagnostic);
// The Python text of a driver for the classes and coroutines of a module, or for `entry` alone.
Imported *import_driver(const char *path, const char *entry, uint64_t file_bytes,
                        Diagnostic **diagnostic);

void imported_free(Imported *imported);
