// What `explore` stores and `merge` reads back. No string may be NULL unless it says so.
#pragma once

#include "store/store.h"

typedef struct StoredSearch {
    int64_t search_id; // set by the store
    char *scenario;    // the path as given
    char *runtime;
    char *identity;       // the same for the shards of one search, and for no others
    uint32_t shard;       // from 1
    uint32_t shard_count; // 1 for a whole search, merged ones too
    char *verdict;        // "holds", "fails" or "undecided"
    char *bounds;         // a JSON object: what was allowed to vary
    char *coverage;       // a JSON object: states, runs, why it stopped
} StoredSearch;

// A run that a search found. To store one, give either `recording`, made by running the witness
// (whose text is stored as that run's scenario), or `source` and `run_id`, to copy it.
typedef struct FoundRun {
    Recording *recording;
    Store *source;
    int64_t run_id; // storing sets it to the new run's
    char *failure;  // what is wrong, for people; NULL if the run is no counterexample
    char *key;      // equal for runs that are the same finding
    int64_t cost;   // the simplest has the least
    char *witness;  // only when read back
} FoundRun;

// An empty array of FoundRun that frees their recordings and strings.
GArray *found_runs_new(void);

// One transaction: the search with all its runs, or nothing. It keeps and frees none of them.
bool store_add_search(Store *store, StoredSearch *search, FoundRun *runs, size_t count,
                      GError **error);

// Arrays of StoredSearch and of FoundRun (with `source` set), in the order stored; NULL on error.
// g_array_unref frees one with its strings.
GArray *store_read_searches(Store *store, GError **error);
GArray *store_read_found_runs(Store *store, int64_t search_id, GError **error);
