// Open code is a module with no driver. This gives it one, whose first choice is the coroutine to
// call; stdlib/open_code.py makes the call.
//
// Most bugs need an object that is connected or started already, which its constructor does not
// give. So the constructor is never run: each attribute is made when it is first read, as one of
// the things that the class's own code assigns to it anywhere. For
//
//     def __init__(self):      self._conn = None; self._lock = asyncio.Lock()
//     async def connect(self): self._conn = await dial()
//
// `_lock` is a real Lock, and `_conn` is an unknown in some runs and None in others.
#pragma once

#include "frontend/python/import.h"

#define DRIVER_FUNCTION "<driver>"

// The task that makes the call.
#define OPEN_CALLER "caller"
// The one that cancels the anyio scope around the call, in a run that has such a scope.
#define OPEN_SCOPE_OWNER "scope_owner"

enum {
    MAX_COMPANIONS = 6
};

typedef struct OpenEntry {
    const Syntax *node; // its `async def`
    char *name;         // "Pool.acquire"
    bool is_spawned;    // it is only ever a task's own
    bool is_main;       // its module runs a loop for it alone
    bool is_shielded;   // it is private, and each of its callers shields it
    const Syntax *wait; // of one that resolves a future: where that is awaited or handed out
    // Methods that may end its wait, and never ask whether the future is done.
    uint32_t hasty_wakers;
    const Syntax *callbacks[MAX_COMPANIONS]; // those of them that only the loop calls; then NULL
} OpenEntry;

// Whether an error on this line would cut nothing short, since one of those callbacks ends there.
bool ends_callback(const OpenEntry *entry, uint32_t line);

// Whether a module defines anything for a scan to call.
bool has_open_entries(const Syntax *module);

// How much of the project is read with a file.
typedef struct OpenExtent {
    const char *module;    // the file's own name as one
    const GArray *skipped; // of SkippedStatement
    bool is_alone;         // all that it imports from the project is unknown
} OpenExtent;

// `entries` gains an OpenEntry for each choice, and frees their names. Otherwise as import_file.
Scenario *import_open_code(Project *project, const char *path, const OpenExtent *extent,
                           const ImportOptions *options, GArray **entries, Diagnostic **diagnostic);

// The code that makes the calls has no lines, and lies where the file begins.
static inline bool site_is_users(const Site *site) {
    return site->line > 1 || site->column > 1;
}
