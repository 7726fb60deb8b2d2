// What a Recording holds, for the code that writes it to a database. In every record 0 is none.
#pragma once

#include "store/recording.h"
#include "store/spool.h"

// The record of event n is the nth in its spool.
typedef struct EventRecord {
    int64_t time_ns;
    uint32_t task;
    uint32_t actor;
    SiteId site;
    FunctionId coroutine;
    Seq cause; // the nearest that is not internal
    Seq direct_cause;
    Seq end;
    uint32_t detail_bytes; // the next in the spool of details
    uint8_t kind;
    uint8_t reason; // an index into reason_words
    bool internal;
    uint8_t spare[5]; // in place of padding, which would reach the file uninitialised
} EventRecord;

// Its name follows it in the spool.
typedef struct TaskRecord {
    uint32_t task;
    uint32_t parent;
    uint32_t depth;
    Seq created;
    uint32_t name_bytes;
} TaskRecord;

// Its message follows it in the spool.
typedef struct HazardRecord {
    HazardId hazard;
    Seq found_at;
    uint32_t task;
    SiteId site;
    uint32_t teardown;
    uint32_t message_bytes;
} HazardRecord;

typedef struct SiteRecord {
    SiteId site;
    const char *file;
    uint32_t line;
    uint32_t column;
    const char *source; // or NULL
    bool assumed;
} SiteRecord;

typedef struct SeqRange {
    Seq first;
    Seq last;
} SeqRange;

typedef struct FileRecord {
    const char *path;
    Chars text;
} FileRecord;

enum {
    SPOOL_EVENTS,
    SPOOL_DETAILS,
    SPOOL_TASKS,
    SPOOL_DEPTHS, // a uint32_t for each task, to find its children's by
    SPOOL_HAZARDS,
    SPOOL_COUNT
};

struct Recording {
    Observer observer;
    Spool spools[SPOOL_COUNT];
    GArray *stretches; // few, since they lie far apart
    Seq last_seq;
    Seq cut_after; // or 0

    // While the run lasts.
    const Scenario *scenario;
    uint32_t max_events;
    int64_t text_bytes_left;
    bool has_internal;
    bool *site_is_used;
    GString *text;

    // Once it has finished.
    GStringChunk *strings; // holds all the text below
    const char *path;
    RuntimeId runtime;
    Outcome outcome;
    const char *exception; // or NULL
    const char *reason;    // or NULL
    int64_t end_ns;
    bool trace_all;
    const char **function_names;
    GArray *sites; // of SiteRecord
    GArray *files; // of FileRecord
};

static inline bool recording_keeps(const Recording *recording, Seq seq) {
    return !recording->cut_after || seq <= recording->cut_after;
}

// The `reason` column: one word, where the detail is a phrase for people. The first is NULL.
extern const char *const reason_words[];
uint8_t reason_of_event(const Machine *machine, const Event *event);
