// What a command has to say of one file, in a form that the terminal, JUnit and GitHub share.
#pragma once

#include "report/terminal.h"

typedef enum CaseKind {
    CASE_RUN,
    CASE_SEARCH,
    CASE_GOLDEN,
    CASE_FINDING, // of a scan; or a scanned file that has none
    CASE_INPUT,   // only for a file that is bad input, or that is skipped
    CASE_KIND_COUNT,
} CaseKind;

// Each is worse than those before it.
typedef enum CaseStatus {
    CASE_PASSED,
    CASE_SKIPPED,
    CASE_UNDECIDED,
    CASE_FAILED,
    CASE_BAD_INPUT,
    CASE_STATUS_COUNT,
} CaseStatus;

// One thing that was checked.
typedef struct Case {
    CaseKind kind;
    RuntimeSet runtime; // just one, or none for a whole file
    const char *title;  // of the one remark that is about it, or NULL
} Case;

typedef struct Remark {
    CaseKind kind;
    RuntimeSet runtimes; // with `kind`, the cases that it is about
    CaseStatus status;   // what it makes of them; a warning leaves them passed
    char *file;
    uint32_t line; // or 0
    uint32_t column;
    char *title;
    char *text; // whole lines, safe for a terminal, perhaps in colour
} Remark;

typedef struct Remarks {
    const char *path;
    const char *test; // the one in that file that they are about, or NULL
    GArray *cases;    // of Case
    GArray *remarks;  // of Remark
} Remarks;

Remarks remarks_new(const char *path);
void remarks_clear(Remarks *remarks);
void remarks_add_case(Remarks *remarks, CaseKind kind, RuntimeSet runtime);
// `about` has the first three fields. The strings are copied. The result is good until the next.
const Remark *remarks_add(Remarks *remarks, Remark about, CancelsimPlace place, const char *title,
                          const char *text);
void remarks_add_case_for(Remarks *remarks, const Remark *remark);
// Adds bad input, as a remark and a case.
const Remark *remarks_add_error(Remarks *remarks, const CancelsimError *error);

bool remark_is_about(const Remark *remark, Case subject);
CaseStatus case_status(const Remarks *remarks, Case subject);
void remark_write_without_colour(GString *out, const Remark *remark);

// Appends a <testsuite>.
void junit_write_suite(GString *out, const Remarks *remarks);
// Makes the suites a document. `totals` has the number of cases with each status.
void junit_wrap(GString *suites, const uint64_t *totals);

// Appends a workflow command that puts the remark at its line.
void github_write_annotation(GString *out, const Remark *remark);
// Fences whole lines so that GitHub's runner takes none of them for a command.
void github_make_inert(GString *text);
