// A finished scan, for people and for programs.
#pragma once

#include "frontend/python/project.h"
#include "report/json.h"
#include "report/terminal.h"
#include "scan/scan.h"

// A finding that no baseline holds.
typedef struct ListedFinding {
    const ScanFinding *found;
    int64_t run_id;     // or 0
    char *witness_path; // or NULL
} ListedFinding;

// X(field and JSON key)
#define SCAN_TOTALS(X)                                                                             \
    X(files)                                                                                       \
    X(unparsed_files)                                                                              \
    X(coroutines)                                                                                  \
    X(awaits)                                                                                      \
    X(awaits_reached)                                                                              \
    X(runs)                                                                                        \
    X(failures)                                                                                    \
    X(warnings)                                                                                    \
    X(in_baseline)                                                                                 \
    X(gone_from_baseline)

typedef struct ScanTotals {
#define X(name) uint64_t name;
    SCAN_TOTALS(X)
#undef X
    double seconds;
} ScanTotals;

typedef struct ScanReport {
    const ScanResult *result;
    GArray *listed; // of ListedFinding, in the result's order
    ScanTotals totals;
} ScanReport;

// The place, a sentence, the source, the timeline and the fix. `sources` reads the files.
void terminal_scan_finding(Terminal terminal, Project *sources, const ListedFinding *listed);
// A line for each await that no run executed.
void terminal_scan_unreached(Terminal terminal, const ScanReport *report);
void terminal_scan_totals(Terminal terminal, const ScanReport *report);

void json_scan(Json *json, const ScanReport *report);
// Into an object that the caller has begun.
void json_scan_totals_fields(Json *json, const ScanTotals *totals);
// SARIF 2.1.0, with each timeline as a code flow.
void sarif_scan(Json *json, const ScanReport *report);
