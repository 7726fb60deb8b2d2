// Hunts for cancellation bugs in open code: every coroutine of the files given, with no driver.
// It may miss a bug, so it proves nothing; but each finding has a run that shows it.
#pragma once

#include "api/library.h"

#include <stdatomic.h>

typedef struct ScanFile {
    const char *path;   // as findings are to name it
    const char *module; // its dotted name, "pool" or "redis.asyncio.lock"
    // Where its imports are looked for, the folder that `module` starts from first. Ends with NULL.
    const char *const *roots;
} ScanFile;

typedef struct ScanOptions {
    RuntimeSet runtimes; // those to choose from for each file; 0 leaves it to the file
    HazardSet allowed;   // these are not reported
    uint32_t jobs;       // threads; they change nothing but the speed
    bool keeps_witnesses;
    const CancelsimLimits *limits;  // may be NULL
    const atomic_bool *interrupted; // may be NULL
    // Called from any thread, one at a time, as each file is done. May be NULL.
    void (*show_progress)(uint32_t files_done, uint32_t file_count);
} ScanOptions;

typedef struct ScanFinding {
    const CancelsimFinding *finding; // a failure or a warning
    const char *runtime;             // of the run that shows it
    const char *function;            // that holds its place, as "Pool.acquire"
    const char *entry;               // the coroutine that the run called, in the same form
    CancelsimPlace cancelled_at;     // the await at which the cancel lands; line 0 for none
    // The text of a scenario that replays the run: to load and store, or to write to a file.
    // NULL unless `keeps_witnesses`.
    const char *witness;
} ScanFinding;

// An `await`, `async with` or `async for`.
typedef struct ScanAwait {
    uint32_t line;
    uint32_t column;
    bool reached; // some run executed it
} ScanAwait;

typedef struct ScannedFile {
    const char *path;
    CancelsimError *error; // why it could not be read or parsed, or NULL
    uint32_t coroutine_count;
    GArray *awaits; // of ScanAwait, in order of place
} ScannedFile;

typedef struct ScanResult {
    GArray *findings; // of ScanFinding: each bug once, the most certain and harmful first
    GArray *files;    // of ScannedFile, in the order given
    uint64_t run_count;
    bool was_interrupted;
    GPtrArray *strings; // of GStringChunk: they hold the text above
} ScanResult;

// NULL if nothing could be scanned, as where there is no Python to parse with.
ScanResult *scan_run(const ScanFile *files, uint32_t file_count, const ScanOptions *options,
                     CancelsimError **error);
void scan_result_free(ScanResult *result);
