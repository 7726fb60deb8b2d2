// A scenario file, checked: its program, and what it says about how to run and judge it. Nothing
// changes once it is loaded, so threads may share it. Any thread may load one.
#pragma once

#include "base/diagnostic.h"
#include "program/program.h"

// For a time that the scenario leaves out.
#define NO_TIME (-1)
// For a bound that it lifts.
#define UNLIMITED UINT32_MAX

// A task's name as a trace gives it. "worker#*" also stands for worker, worker#2, worker#3...
typedef struct TaskPattern {
    Chars name; // without the "#*"; `bytes` is NULL for any task or none
    bool any_repeat;
} TaskPattern;

typedef struct Pattern {
    Chars source;     // as written, with no terminator
    EventKind kind;   // EVENT_KIND_COUNT for any; never a note
    TaskPattern task; //
    Symbol coroutine; // a Function.name, which several functions may have; NO_SYMBOL for any
    Chars detail;     // whole; `bytes` is NULL for any
    int64_t at_ns;    // or NO_TIME
} Pattern;

// Beside each kind, the fields that it uses.
typedef enum ExpectationKind {
    EXPECT_ORDER,     // patterns
    EXPECT_LOGS,      // patterns, each of kind log with a detail
    EXPECT_NEVER,     // patterns[0]
    EXPECT_COUNT,     // patterns[0], count
    EXPECT_WHENEVER,  // patterns[0] then patterns[1], within_ns or NO_TIME
    EXPECT_ALWAYS,    // condition
    EXPECT_WHEN_IDLE, // condition
    EXPECT_AT_END,    // condition
    EXPECT_OUTCOME,   // outcome, exception
    EXPECT_HAZARD,    // hazards: exactly one
    EXPECT_NO_HAZARD, // hazards: one or all
    EXPECT_SQL,       // sql, rows
} ExpectationKind;

typedef struct Expectation {
    ExpectationKind kind;
    SiteId site;   // for one of explore's defaults, that of the block or 0
    Chars source;  // as written, perhaps on several lines, with no terminator
    RuntimeSet on; // ON_ALL unless it says otherwise
    const Pattern *patterns;
    uint32_t pattern_count;
    uint64_t count;
    int64_t within_ns;
    FunctionId condition; // plain, without parameters; for machine_test
    Outcome outcome;
    const char *exception; // the name of its class, or NULL for any
    HazardSet hazards;
    const char *sql;
    Nodes rows; // a NODE_LIST for each, of NODE_NONE, _BOOLEAN, _INTEGER, _FLOAT and _STRING
} Expectation;

typedef struct Expectations {
    const Expectation *at;
    uint32_t count;
} Expectations;

typedef struct External {
    const char *name;
    FunctionId handler; // plain, without parameters
    uint32_t max;       // times in one run
} External;

// Whatever the file leaves out has its default here, also when there is no block at all.
typedef struct Exploration {
    bool declared; // the file has an `explore` block
    const TaskPattern *cancel;
    uint32_t cancel_count;
    bool cancels_entry; // `cancel` is left out: its "main" is asyncio.run's task, whatever its name
    uint32_t max_cancels;
    uint32_t ties; // or UNLIMITED
    uint32_t guesses;
    bool has_own_guesses; // the block gives that bound
    DoubtSet doubts;
    bool interrupt;
    const External *externals;
    uint32_t external_count;
    HazardSet allowed; // their harm is only a warning
    Expectations expectations;
} Exploration;

typedef struct Indices {
    const uint32_t *at;
    uint32_t count;
} Indices;

typedef struct ReplayedTimers {
    uint64_t after_callbacks;
    Indices fire; // distinct
} ReplayedTimers;

typedef struct ReplayedSet {
    uint64_t walk;
    Indices order; // a permutation
} ReplayedSet;

typedef enum OutsideKind {
    OUTSIDE_CANCEL,
    OUTSIDE_INTERRUPT,
    OUTSIDE_EXTERNAL,
} OutsideKind;

typedef struct ReplayedOutside {
    OutsideKind kind;
    SiteId site;
    uint64_t after_callbacks;
    bool after_timers; // once the loop's next iteration has collected its timers
    int64_t at_ns;
    const char *task;         // to cancel
    const External *external; // to run
} ReplayedOutside;

// The choices that a witness fixes, each list in the order written.
typedef struct Replay {
    SiteId site;
    RuntimeId runtime;
    Nodes durations; // NODE_INTEGER or NODE_FLOAT
    Indices choices;
    Indices guesses;
    DoubtSet doubts;  // those of the search, which put more guesses on offer
    bool has_guesses; // the key is there, if only with an empty list
    bool has_doubts;  // the same
    const ReplayedTimers *timers;
    uint32_t timers_count;
    const ReplayedSet *sets;
    uint32_t set_count;
    const ReplayedOutside *outside;
    uint32_t outside_count;
    uint64_t repeats_after; // so many callbacks on, what is left until `until` comes round for
                            // ever; or 0
} Replay;

// A file that sites may name. The first is always the scenario itself.
typedef struct Source {
    Symbol file;
    Lines lines;
} Source;

// Where an imported program is not known exactly.
typedef struct Assumption {
    SiteId site;
    const char *text;
} Assumption;

// The first thing in the file that a runtime does not have.
typedef struct Lack {
    const char *feature; // as Python spells it
    RuntimeSet runtimes; // those that have it
    SiteId site;
} Lack;

typedef struct Scenario {
    Program program;
    uint64_t serial;  // no two in a process have the same, though one may get another's address
    const char *path; // as given
    Chars text;       // as given, but for a byte-order mark
    const char *name; // or NULL
    const char *description; // or NULL

    // If it was lowered from Python source. The text of open code is empty, for it is seldom
    // wanted.
    bool is_python;
    bool enters_method;              // of an object that has only been constructed
    const char *settings;            // what its directives say, as members of a JSON object
    uint32_t lowered_function_count; // the later functions are made by the settings

    // `runtimes` in the order written, "cpython" newest first. All of them are supported.
    RuntimeId declared[RUNTIME_COUNT];
    uint32_t declared_count;
    RuntimeSet supported;      // those that have every feature used; never none
    Lack lacks[RUNTIME_COUNT]; // for each of the others

    int64_t until_ns;     // a witness's own, else the file's, else NO_TIME
    int64_t interrupt_ns; // or NO_TIME
    Expectations expectations;
    Exploration explore;
    const Replay *replay; // NULL unless it is a witness
    Chars replay_source;  // its part of the text

    const Source *sources;
    uint32_t source_count;
    const Assumption *assumptions;
    uint32_t assumption_count;
    const SiteId *unnamed; // a script's coroutines that nothing names, which were left out
    uint32_t unnamed_count;

    struct Arena *arena; // holds all of this
} Scenario;

typedef struct LoadLimits {
    uint64_t file_bytes; // below 4 GiB
    uint32_t nesting;    // arrays and objects within each other; at most MAX_NESTING
} LoadLimits;

enum {
    MAX_NESTING = 1000
};

extern const LoadLimits default_load_limits;

// These return NULL and set `diagnostic`, which the caller frees, for bad input. `path` only names
// the text, which is copied and needs no terminator.
Scenario *scenario_load(const char *path, const char *text, size_t length, const LoadLimits *limits,
                        Diagnostic **diagnostic);
Scenario *scenario_load_file(const char *path, const LoadLimits *limits, Diagnostic **diagnostic);
void scenario_free(Scenario *scenario);
// Makes loading quicker by taking over cJSON's allocator. That is the whole process's, so only a
// program may call this, before it starts threads, and never a library.
void scenario_pool_json_memory(void);

// Where `check` runs it: a witness's own runtime, else those declared, else those supported.
RuntimeSet scenario_runtimes(const Scenario *scenario);
// Where `run` does: a witness's own, else the first declared, else the newest CPython supported,
// else MicroPython.
RuntimeId scenario_default_runtime(const Scenario *scenario);
// NULL if it can run there; otherwise what the runtime lacks.
Diagnostic *scenario_check_runtime(const Scenario *scenario, RuntimeId runtime);

// Whether it was imported from Python that uses what cannot be read.
bool scenario_has_unknowns(const Scenario *scenario);

// The line that a site lies on, without its ending or a terminator; empty if it is not at hand.
Chars scenario_source_line(const Scenario *scenario, SiteId site);
// For a fault found after loading, such as a step that the model refuses. `site` may be 0.
G_GNUC_PRINTF(3, 4)
Diagnostic *scenario_diagnose(const Scenario *scenario, SiteId site, const char *format, ...);

// Appends one that was lowered from Python, as JSON.
void scenario_print(const Scenario *scenario, bool with_sources, GString *out);
// The same with its sources, but for the functions that `is_called` lacks, which are left empty.
void scenario_print_part(const Scenario *scenario, const bool *is_called, GString *out);
char *scenario_part_with_replay(const Scenario *scenario, const bool *is_called,
                                const char *replay);
// The scenario's text with this JSON as its `replay`, and every step still on its line. The caller
// frees it.
char *scenario_text_with_replay(const Scenario *scenario, const char *replay);

// The length of a task's name without the "#2" of a repeat.
size_t task_name_stem(const char *name);
// `name` is a task's as a trace gives it, or NULL outside any task.
bool task_pattern_matches(const TaskPattern *pattern, const char *name);

// An expectation's key in the scenario.
const char *expectation_name(ExpectationKind kind);
