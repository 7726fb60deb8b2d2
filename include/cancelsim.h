// cancelsim: a deterministic simulator of asyncio's cancellation, on CPython and MicroPython.
//
// Load a scenario, then run it on a simulator. Threads may share a scenario; anything else is for
// one thread at a time. A function that can fail returns NULL or false and sets `*error`, which the
// caller frees. Every function that frees or closes takes NULL.
#ifndef CANCELSIM_H
#define CANCELSIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CANCELSIM_VERSION "0.7.0"

// Bad input, or a file that cannot be read or written. Its strings are safe for a terminal.
typedef struct CancelsimError {
    const char *message; // whole lines: "file:line:column: error: cause", and the offending text
    const char *cause;
    const char *file; // or NULL
    uint32_t line;    // or 0
    uint32_t column;
} CancelsimError;

void cancelsim_error_free(CancelsimError *error);

// 0 stands for the default. Past a limit a file is refused, and a run has the outcome "limit".
typedef struct CancelsimLimits {
    uint64_t file_bytes;
    uint64_t nesting;      // JSON arrays and objects within each other
    uint64_t steps;        // instructions and callbacks in one run
    uint64_t memory_bytes; // of the simulated program
    uint64_t tasks;        // alive at once
    uint64_t recursion;    // calls within calls
    uint64_t events;       // stored for one run
} CancelsimLimits;

// Scenarios

typedef struct Scenario CancelsimScenario;

// All zero is the default.
typedef struct CancelsimLoadOptions {
    const CancelsimLimits *limits;
    const char *entry; // of Python source: the coroutine to start where no asyncio.run does
    // Told of Python that may do more than the model assumes, and of a pattern that can match
    // nothing. The warning lasts only for the call.
    void (*on_warning)(const CancelsimError *warning, void *context);
    void *context;
} CancelsimLoadOptions;

// Reads a JSON scenario or, if the path ends in ".py", imports Python source, which python3 parses
// and never runs. `options` may be NULL.
CancelsimScenario *cancelsim_load(const char *path, const CancelsimLoadOptions *options,
                                  CancelsimError **error);
// Reads JSON from memory. `name` stands for its path, and `limits` may be NULL.
CancelsimScenario *cancelsim_load_text(const char *name, const char *json, size_t length,
                                       const CancelsimLimits *limits, CancelsimError **error);
void cancelsim_scenario_free(CancelsimScenario *scenario);

// The runtimes that the scenario is meant for, by an index from 0, and NULL past the last.
const char *cancelsim_scenario_runtime(const CancelsimScenario *scenario, size_t index);

// What happened

// A place in the scenario or in its Python source. Nowhere is line 0, with empty strings.
typedef struct CancelsimPlace {
    const char *file;
    uint32_t line;
    uint32_t column;
} CancelsimPlace;

// As a row of the trace's `events`. Text that an event lacks is empty, never NULL.
typedef struct CancelsimEvent {
    uint64_t seq;       // from 1
    uint64_t cause_seq; // the event that brought this one about, or 0
    int64_t time_ns;
    const char *kind;
    const char *task;      // whom it happened to
    const char *actor;     // the task that created or cancelled it
    const char *coroutine; // the innermost of the user's
    const char *detail;
    size_t detail_length; // a log line may hold a zero byte
    CancelsimPlace place;
    bool internal;       // the runtime's own plumbing, which no expectation matches
    const char *message; // of the exception that a `raised` event has; a stored trace lacks it
} CancelsimEvent;

typedef enum CancelsimFindingKind {
    CANCELSIM_EXPECTATION, // one of the scenario's did not hold
    CANCELSIM_ASSERTION,   // an assert was false
    CANCELSIM_OUTCOME,     // a deadlock, limit or runtime fault
    CANCELSIM_HAZARD,
} CancelsimFindingKind;

typedef enum CancelsimSeverity {
    CANCELSIM_FAILURE,  // it fails the run
    CANCELSIM_WARNING,  // a hazard that nothing forbids
    CANCELSIM_EXPECTED, // a hazard or a bad outcome that an expectation asks for
} CancelsimSeverity;

// Something wrong with a run. Repeats at one place are one finding, told by the first of them.
typedef struct CancelsimFinding {
    CancelsimFindingKind kind;
    CancelsimSeverity severity;
    const char *name; // of the hazard, the outcome or the kind of expectation, or "assert"
    CancelsimPlace place;
    const char *source;  // the expectation as written, or the line at `place`
    const char *message; // what was wanted and what came instead; may have several lines
    const char *mend;    // for a hazard, the usual one; otherwise empty
    const char *task;    // or empty
    uint64_t count;      // how many times it happened
    bool teardown;       // a hazard that only the end of asyncio.run brought about
    // The evidence, in order: a chain of causes, or what came instead of what was wanted.
    const char *events_title;
    const CancelsimEvent *events;
    size_t event_count;
    bool events_are_context; // they are merely the last few before it
} CancelsimFinding;

// It holds all its text, so it may outlive the scenario and the simulator.
typedef struct CancelsimResult {
    const char *scenario; // the path as given
    const char *runtime;
    // "returned", "raised", "cancelled", "running", "deadlock", "limit" or "runtime_fault"
    const char *outcome;
    const char *exception; // the class of the one raised, or empty
    const char *reason;    // for a limit or a runtime fault, or empty
    int64_t end_ns;
    uint64_t event_count;
    size_t expectation_count;         // those that apply on this runtime
    const CancelsimFinding *findings; // every hazard, and then whatever else is wrong
    size_t finding_count;
    size_t failure_count; // how many of them are failures; the run passed if none is
    int64_t run_id;       // in the database; 0 if it was not stored
    // Why the failure of a test or an entry is no verdict on it, or empty.
    const char *undecided;
} CancelsimResult;

void cancelsim_result_free(CancelsimResult *result);

// The trace database

typedef struct Store CancelsimDatabase;

// Makes the file and its folders if need be. One that is not a trace database is refused untouched.
CancelsimDatabase *cancelsim_database_open(const char *path, CancelsimError **error);
void cancelsim_database_close(CancelsimDatabase *database);

// Running

// Memory for any number of runs, one after another.
typedef struct CancelsimSimulator CancelsimSimulator;

// `limits` may be NULL.
CancelsimSimulator *cancelsim_simulator_new(const CancelsimLimits *limits, CancelsimError **error);
void cancelsim_simulator_free(CancelsimSimulator *simulator);

// The event and its text last only for the call. Return false to hear no more of this run.
typedef bool CancelsimEventHandler(const CancelsimEvent *event, void *context);

// All zero is a plain run on the scenario's default runtime.
typedef struct CancelsimOptions {
    const char *runtime; // "cpython-3.10" to "cpython-3.15", or "micropython"
    bool has_until;      // `until_ns` replaces the scenario's `until`
    int64_t until_ns;
    bool trace_all;   // also every suspend and resume
    const char *deny; // hazards that fail the run: names between commas, or "all"
    CancelsimEventHandler *on_event;
    void *context;
    CancelsimDatabase *database; // gains the run, whole or not at all
    const char *allow; // as `deny`: hazards whose harm does not fail a witness of a search
} CancelsimOptions;

// Runs the scenario and judges it. A failed check is a result, not an error. `options` may be NULL.
CancelsimResult *cancelsim_run(CancelsimSimulator *simulator, const CancelsimScenario *scenario,
                               const CancelsimOptions *options, CancelsimError **error);

// Searching

// All zero searches on the scenario's default runtime, on every core, for up to a minute.
typedef struct CancelsimSearchOptions {
    const char *runtime;
    bool has_until; // `until_ns` replaces the scenario's `until`
    int64_t until_ns;
    const char *deny;              // hazards that fail a run: names between commas, or "all"
    const char *allow;             // those that do not, though they do harm
    const CancelsimLimits *limits; // of each run
    uint32_t jobs;                 // threads; they change nothing but the speed
    // Past one of these the search is undecided.
    double max_seconds;
    uint64_t max_bytes;
    uint64_t max_states;
} CancelsimSearchOptions;

typedef enum CancelsimVerdict {
    CANCELSIM_HOLDS, // no run within the scenario's bounds fails
    CANCELSIM_UNDECIDED,
    CANCELSIM_FAILS,
} CancelsimVerdict;

typedef struct CancelsimCounterexample {
    const char *failure; // what is wrong, in one line
    // A scenario in JSON that fixes every choice. Give it to cancelsim_load_text and cancelsim_run,
    // with the same `deny` and `allow`, for its events and findings.
    const char *witness;
} CancelsimCounterexample;

// A hazard that some run has, and that does not fail it.
typedef struct CancelsimSearchWarning {
    const char *name;
    CancelsimPlace place;
    const char *message;
} CancelsimSearchWarning;

// It holds all its text, so it may outlive the scenario.
typedef struct CancelsimSearch {
    CancelsimVerdict verdict;
    const char *runtime;
    const char *unfinished; // why some runs were left, or empty
    uint64_t states;
    const CancelsimCounterexample *counterexamples; // the simplest first
    size_t counterexample_count;
    const CancelsimSearchWarning *warnings;
    size_t warning_count;
} CancelsimSearch;

// Follows every run that the scenario's `explore` block allows. `options` may be NULL.
CancelsimSearch *cancelsim_explore(const CancelsimScenario *scenario,
                                   const CancelsimSearchOptions *options, CancelsimError **error);
void cancelsim_search_free(CancelsimSearch *search);

#ifdef __cplusplus
}
#endif

#endif
