// The parts of cancelsim check.
#pragma once

#include "cli/ci_output.h"
#include "report/golden.h"
#include "report/json.h"
#include "report/summary.h"

// One file, or one test in it.
typedef struct CheckedFile {
    char *path;
    char *test;     // or NULL
    bool is_named;  // on the command line, rather than found in a folder
    uint32_t depth; // how many parts of the path name it within its folder
    char *golden;   // the path of its golden trace, or NULL
    bool is_done;
    bool is_no_scenario;   // it was found in a folder, and is plainly something else
    Invocation invocation; // with what its project says

    Scenario *scenario;
    RuntimeSet runtimes; // none if it is skipped
    RuntimeSet untried;  // those of them that came after a runaway
    Remarks remarks;
    CancelsimError *error;
    bool golden_was_updated;
    CancelsimResult *results[RUNTIME_COUNT];
    Recording *recordings[RUNTIME_COUNT];
    Summary searches;
} CheckedFile;

typedef struct CheckCommand {
    const Invocation *invocation;
    GPtrArray *jobs;
    bool stores;
    bool keeps_results; // until they are stored or reported
    bool updates_goldens;
    bool colour;
} CheckCommand;

// check_files.c

// A CheckedFile for each scenario that the operands stand for, in a stable order. NULL on an error,
// which is printed.
GPtrArray *check_find_files(const Invocation *invocation);
// For a file that failed to load.
bool is_plainly_no_scenario(const char *path);
void check_name_goldens(GPtrArray *jobs, const char *folder);

// check_job.c. Any thread may do these, each to a job of its own.

// It does nothing the second time.
void job_load(const CheckCommand *check, CheckedFile *job);
void job_run(const CheckCommand *check, CheckedFile *job, CancelsimSimulator *simulator);
// Frees all that running it made.
void job_clear(CheckedFile *job);

// check_report.c

typedef struct CheckReport {
    const CheckCommand *check;
    GString *out;
    Json json;
    CiOutput output;
    uint64_t cases[CASE_KIND_COUNT];
    uint64_t warnings;
    uint64_t other_files; // JSON that is no scenario
    uint64_t goldens_updated;
} CheckReport;

void report_begin(CheckReport *report);
void report_job(CheckReport *report, CheckedFile *job, CancelsimSimulator *simulator);
ExitStatus report_end(CheckReport *report, bool was_stored);

// check_schedule.c

// Loads, runs, stores and reports every job, on several threads.
ExitStatus check_all(CheckCommand *check, CheckReport *report);

// check_remarks.c

// Turns the job's results, searches and error into cases and remarks.
void job_remark(const CheckCommand *check, CheckedFile *job);
