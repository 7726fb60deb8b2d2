// The searches of one scenario, a runtime each: telling them and storing them.
#pragma once

#include "api/library.h"
#include "report/coverage.h"
#include "report/remark.h"
#include "search/core/search.h"

typedef struct Summary {
    const Scenario *scenario;
    const char *test;                     // the one in its file that it runs, or NULL
    SearchOptions options;                // its runtime means nothing
    SearchResult *results[RUNTIME_COUNT]; // NULL where there was no search
    CancelsimSimulator *simulator;        // for running the witnesses
    // What `run` would be given: only `deny`, `allow` and `trace_all` count. All zero will do.
    CancelsimOptions run_options;
    bool lists_assumptions; // all of them, and not only those that a counterexample rests on
} Summary;

// summary_store.c

// Runs an execution's witness, as simulator_run does. `on_event` and `extras` may be NULL.
CancelsimResult *summary_run(const Summary *summary, const Execution *execution,
                             CancelsimEventHandler *on_event, void *context,
                             const RunExtras *extras, CancelsimError **error);
// Stores each search with the run of each execution, whose run_id it sets.
bool summary_store(const Summary *summary, Store *store, CancelsimError **error);

// summary.c. Each tells of the searches on `runtimes`, and says once what they have in common.

RuntimeSet summary_runtimes(const Summary *summary);
RuntimeSet summary_runtimes_with(const Summary *summary, SearchVerdict verdict);
SearchVerdict summary_verdict(const Summary *summary, RuntimeSet runtimes);
// The one that is told in full, or NULL.
const Execution *summary_first_failure(const Summary *summary, RuntimeSet runtimes);
uint32_t summary_failure_count(const Summary *summary, RuntimeSet runtimes);
// Each failure with what brings it about, the first also with its timeline; then the hazards of
// other runs.
void terminal_counterexamples(Terminal terminal, const Summary *summary, RuntimeSet runtimes);

// summary_verdict.c

// The verdict and where it applies; then what was reached, the bounds and the coverage.
void terminal_search_verdict(Terminal terminal, const Summary *summary, RuntimeSet runtimes);

// summary_remarks.c

// A case for each search, and a remark for each group of them that has something to tell.
void remarks_add_searches(Remarks *remarks, const Summary *summary, bool colour);

// summary_json.c

// An object for each search, into an array that the caller has begun.
void json_searches(Json *json, const Summary *summary);
void json_bounds(Json *json, const char *key, const Summary *summary, RuntimeId runtime);
