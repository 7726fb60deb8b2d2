// A search that has a verdict: telling it and storing it.
#pragma once

#include "api/library.h"
#include "report/coverage.h"
#include "search/core/search.h"

typedef struct Summary {
    const Scenario *scenario;
    const SearchOptions *options;
    SearchResult *result;
    CancelsimSimulator *simulator; // for running the witnesses
    // What `run` would be given: only `deny` and `trace_all` count. All zero will do.
    CancelsimOptions run_options;
} Summary;

// Runs a execution's witness, as simulator_run does. `on_event` and `extras` may be NULL.
CancelsimResult *summary_run(const Summary *summary, const Execution *execution,
                             CancelsimEventHandler *on_event, void *context,
                             const RunExtras *extras, CancelsimError **error);

// Stores the search with the run of each execution, whose run_id it sets: all or nothing.
bool summary_store(const Summary *summary, Store *store, CancelsimError **error);

// Each failure with what brings it about, the simplest also with its timeline; then the hazards of
// other runs.
void terminal_counterexamples(Terminal terminal, const Summary *summary);
// The verdict, the bounds and the coverage, a line each.
void terminal_search_verdict(Terminal terminal, const Summary *summary);

// All of the above, as the fields of an object that the caller has begun.
void json_search_fields(Json *json, const Summary *summary);
void json_bounds(Json *json, const char *key, const Summary *summary);
