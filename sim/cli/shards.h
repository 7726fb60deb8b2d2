// Puts the shards of searches back together, from the databases that they were stored in.
#pragma once

#include "report/coverage.h"
#include "store/searches.h"

typedef struct Merged {
    StoredSearch search; // its strings are borrowed; `shard_count` is how many there should be
    SearchVerdict verdict;
    Coverage coverage;
    GString *unfinished; // what is missing, or empty; safe for a terminal
    GArray *runs;        // of FoundRun: each distinct one, the failures and the simplest first
    uint32_t failure_count;
} Merged;

typedef struct Shards Shards;

Shards *shards_new(void);
void shards_free(Shards *shards);

// Takes over the store. Of each scenario on each runtime, only the latest search in it counts.
// Returns how many searches that is, or -1.
int shards_add(Shards *shards, Store *store, GError **error);

// An array of Merged, one for each search. It borrows from the shards.
GArray *shards_merge(Shards *shards);

// Stores it as a whole search, and sets the run_id of its runs.
bool merged_store(Merged *merged, Store *store, GError **error);
