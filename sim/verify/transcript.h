// What a run did, in the terms in which the simulator and a real interpreter can both tell it.
#pragma once

#include "api/library.h"

// One line: "callbacks time_ns task site kind detail". Tasks are numbered from 1 as they are made,
// and the detail has its backslashes and line ends escaped. The last line's kind is "outcome".
typedef struct Observation {
    uint64_t callbacks; // how many the loop had begun
    int64_t time_ns;
    uint32_t task;
    SiteId site; // 0 where a real interpreter cannot tell
    Chars kind;
    Chars detail;
} Observation;

// Reads the line at `*text` and moves past it. False at the end.
bool observation_read(const char **text, Observation *observation);
bool observation_is_outcome(const Observation *observation);
// Appends the detail without its escapes.
void observation_write_detail(const Observation *observation, GString *out);

// Appends its line. `kind` must have a terminator.
void observation_write(const Observation *observation, GString *out);
// The kinds of event that are observed. Of deliveries, only those at an await are.
EventSet observed_kinds(void);

typedef struct Transcript {
    GString *text;
    GPtrArray *task_names; // by a task's number; NULL for one that no line mentions
    Outcome outcome;
    uint64_t callbacks;
    char *reason;   // of a limit or a runtime fault, or empty
    char *obstacle; // the first reason why a real interpreter need not do the same, or NULL
} Transcript;

// Runs the scenario. `options` gives the runtime and `until`.
Transcript *transcript_simulate(CancelsimSimulator *simulator, const Scenario *scenario,
                                const CancelsimOptions *options, CancelsimError **error);
void transcript_free(Transcript *transcript);

// What must be the same besides the kinds, details, places and times.
typedef enum Likeness {
    SAME_TASKS,
    SAME_CALLBACKS, // and tasks. No program can see the count, but a witness relies on it.
    SAME_TO_THE_PROGRAM,
} Likeness;

// How many observations two texts share before they differ, or -1 if they agree. Runaways agree if
// they do as far as both were followed.
int64_t transcripts_part_at(const char *simulated, const char *other, Likeness likeness);
