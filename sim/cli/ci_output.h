// What a command gives a CI system besides its own report: annotations and JUnit XML.
#pragma once

#include "cli/command.h"
#include "report/remark.h"

// Set `invocation`, and leave the rest zero.
typedef struct CiOutput {
    const Invocation *invocation;
    GString *annotations[CASE_STATUS_COUNT];
    GString *suites;
    uint64_t statuses[CASE_STATUS_COUNT]; // how many cases have each
} CiOutput;

// Prints whole lines that hold users' text, so that GitHub takes none for a command, and empties
// it.
void ci_print(const CiOutput *output, GString *text);
// The same on standard error.
void ci_print_error(const CiOutput *output, const char *text);

void ci_annotate(CiOutput *output, const Remark *remark);
void ci_add_suite(CiOutput *output, const Remarks *remarks);

// Prints the annotations, the worst first, since GitHub shows only ten errors and ten warnings.
void ci_print_annotations(CiOutput *output);
// Writes the JUnit file, if one is wanted. False, with the error printed, if it cannot.
bool ci_write_junit(CiOutput *output);
