// Reading one stored run. After a failure these find nothing, and store_settle reports it.
#pragma once

#include "cancelsim.h"
#include "store/statement.h"

// The latest run that fits all that is set. If a search found it, that search's simplest
// counterexample.
typedef struct RunChoice {
    int64_t run_id;
    const char *scenario; // its path as given, or that path's last part
    RuntimeSet runtimes;
} RunChoice;

// The run_id, or 0 and an error.
int64_t store_find_run(Store *store, const RunChoice *choice, GError **error);

// Holds the text of all that is read through it. Text that a row lacks is empty.
typedef struct Trace {
    Store *store;
    GStringChunk *strings;
    int64_t run_id;
    const char *scenario;
    const char *runtime;
    const char *outcome;
    const char *exception;
    const char *reason;
    const char *failure; // of a counterexample
    int64_t end_ns;
    Seq last_seq;
    bool trace_all;
} Trace;

Trace trace_open(Store *store, int64_t run_id);
void trace_close(Trace *trace);

typedef struct StoredEvent {
    CancelsimEvent event;
    EventKind kind;
    const char *reason;
    const char *source;
    Seq end_seq;
    uint32_t task_id;
    uint32_t actor_id;
    SiteId site_id;
    bool assumed;
} StoredEvent;

// An array of StoredEvent: those from `first` to `last` that are not internal.
GArray *trace_events(Trace *trace, Seq first, Seq last);
// False if there is no such event, or it is internal.
bool trace_event(Trace *trace, Seq seq, StoredEvent *event);

typedef struct StoredHazard {
    Seq seq;
    const char *name;
    const char *task;
    const char *message;
    const char *mend;
    const char *source;
    CancelsimPlace place;
    bool teardown;
    bool fails; // not stored, since it depends on how the run is judged
} StoredHazard;

// An array of StoredHazard: the first `count` with this name, or with any if it is NULL.
GArray *trace_hazards(Trace *trace, const char *name, uint32_t count);

// "returned", "raised ValueError", "limit: ..."
void trace_write_outcome(const Trace *trace, GString *out);
