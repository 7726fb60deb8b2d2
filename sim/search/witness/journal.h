// What one run chose, in order, to be written out as a witness's `replay` block.
#pragma once

#include "base/json_writer.h"
#include "search/time/timing.h"
#include "search/witness/deviation.h"

enum {
    WITNESS_VERSION = 1
};

typedef struct Note {
    NoteKind kind;
    SiteId site;
    uint64_t callbacks;
    Term at;
    uint32_t option; // the choice, or an OutsideKind

    // A duration runs from `at` to `end` once it has been used, which gives it its unit.
    double low;
    double high;
    int64_t unit_ns;
    Term end;

    GArray *order; // of uint32_t: the timers or members taken, by their places in the plain order
    bool reordered;
    bool keeps_back; // some timers that were due

    GString *name; // of the task or the external
    bool after_timers;
} Note;

typedef struct Journal {
    GPtrArray *notes;
    PathConstraints *path;
    RuntimeId runtime;
    bool has_event_between_callbacks;
    uint64_t repeats_after; // as in Replay
    DoubtSet doubts;        // the same
} Journal;

Journal *journal_new(RuntimeId runtime, int64_t grain_ns);
void journal_free(Journal *journal);

// A note of the present place and time.
Note *journal_add(Journal *journal, NoteKind kind, const Machine *machine, const Timing *timing);

static inline Note *journal_last(const Journal *journal) {
    return journal->notes->pdata[journal->notes->len - 1];
}

// Adds to the order the one that has `skipped` others before it, among those not yet taken.
void note_take(Note *note, uint32_t skipped);

// A time, with every digit that it has.
void json_seconds(Json *json, const char *key, int64_t time_ns);

// These need the path constraints solved. The caller frees the text. `until_ns` may be NO_TIME.
char *journal_replay_block(const Journal *journal, int64_t until_ns);
// The number that stands for a drawn duration.
double journal_duration(const Journal *journal, const Note *note);
// Whether any is not the one that a plain run takes.
bool journal_has_longer_duration(const Journal *journal);
// An array of Deviation, which the caller frees.
GArray *journal_deviations(const Journal *journal);
