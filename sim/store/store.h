// The trace database (see schema.sql). A Store is for one thread at a time. Any number of processes
// may use one file: it is locked only within a call, and a call waits its turn.
//
// Every error's message is whole, and names the file.
#pragma once

#include "store/recording.h"

#define DEFAULT_STORE_PATH "traces/cancelsim.db"

typedef struct Store Store;

typedef enum StoreMode {
    STORE_READ,  // the file must exist
    STORE_WRITE, // the file and its folders are made if need be
} StoreMode;

// Refuses, untouched, a file that is not ours or is of a newer version. A NULL path makes a
// private database that is gone once closed.
Store *store_open(const char *path, StoreMode mode, GError **error);
void store_close(Store *store);

// Stores finished recordings in one transaction: all or none. A transaction costs a few
// milliseconds, so pass hundreds at a time where there are that many. `run_ids` may be NULL.
bool store_add_runs(Store *store, Recording *const *recordings, size_t count, int64_t *run_ids,
                    GError **error);
