// A search's verdict and coverage as text and JSON.
#pragma once

#include "report/json.h"
#include "report/terminal.h"
#include "search/core/coverage.h"

// "12 distinct states, 4 runs followed to the end; 0.01s"
void write_coverage(GString *out, const Coverage *coverage);
// "holds", "FAILS" or "UNDECIDED", and a colon.
void terminal_verdict_label(Terminal terminal, SearchVerdict verdict);

// `unfinished` is why part of the space was left, or NULL.
void json_coverage(Json *json, const char *key, const Coverage *coverage, const char *unfinished);
// Reads that back. The caller frees `unfinished`.
Coverage coverage_from_json(const char *text, char **unfinished);
