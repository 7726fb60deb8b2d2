// Text for people. Everything appends to a GString, and users' text always goes through
// write_printable.
#pragma once

#include "cancelsim.h"
#include "program/scenario.h"

typedef enum Style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_GOOD,
    STYLE_BAD,
    STYLE_WARNING,
    STYLE_CANCEL,
    STYLE_TIMEOUT,
    STYLE_CLEANUP,
} Style;

typedef struct Terminal {
    GString *out;
    bool colour;
} Terminal;

// Whether standard output is a terminal, and NO_COLOR and TERM allow colour.
bool terminal_has_colour(void);

// What is appended between these has the style.
void terminal_begin(Terminal terminal, Style style);
void terminal_end(Terminal terminal, Style style);
// Our own words; a newline stays one.
G_GNUC_PRINTF(3, 4) void terminal_say(Terminal terminal, Style style, const char *format, ...);
// Users' text, on one line.
void terminal_quote(Terminal terminal, Style style, const char *text);
// Users' prose, indented and wrapped.
void terminal_paragraph(Terminal terminal, const char *text);

// Our own lines, each indented.
void terminal_indented(Terminal terminal, const char *lines);
// "pool.py:6:5", or as much of it as there is.
void terminal_place(Terminal terminal, Style style, CancelsimPlace place);
// A line with the usual fix, unless that is empty.
void terminal_fix(Terminal terminal, const char *fix);

// "main > grab_frame": the task, and the coroutine that it is in.
void terminal_who(Terminal terminal, const CancelsimEvent *event);
// "cancel requested by main: timeout"
void terminal_what_happened(Terminal terminal, const CancelsimEvent *event);

// A table of time, task, line and what happened. It holds its first rows back to size the columns,
// then appends each as it comes. It leaves out the runtime's plumbing unless `show_internal`.
typedef struct Timeline Timeline;

Timeline *timeline_new(Terminal terminal, const char *indent, bool show_internal);
// Before the first row: the file whose lines go by their number alone. By default that row's.
void timeline_set_home(Timeline *timeline, const char *file);
// A CancelsimEventHandler whose context is a Timeline.
bool timeline_add(const CancelsimEvent *event, void *timeline);
// Appends what was held back, and frees it.
void timeline_end(Timeline *timeline);

// "file:line:column: error: title on runtimes", with its newline. `runtimes` may be 0.
void terminal_heading(Terminal terminal, CancelsimPlace place, CancelsimSeverity severity,
                      const char *title, RuntimeSet runtimes);
// "swallowed-cancel", "assert failed"
void write_finding_title(GString *out, const CancelsimFinding *finding);
// "file:line:column: error: ...", the source line, the events and the fix. `runtimes` may be 0.
void terminal_finding(Terminal terminal, const CancelsimFinding *finding, RuntimeSet runtimes);
// The same below the run's timeline, without events that only repeat a short one.
void terminal_finding_below(Terminal terminal, const CancelsimFinding *finding,
                            const CancelsimResult *result);
// All of a run's findings, below its timeline.
void terminal_findings(Terminal terminal, const CancelsimResult *result);
// "raised ValueError at 2s"
void terminal_ending(Terminal terminal, const CancelsimResult *result);
// One line: whether the run passed, and how it ended.
void terminal_verdict(Terminal terminal, const CancelsimResult *result);
// What the import of Python source had to assume, each text once: those that matter, or all; then
// how many are left. `matter` is NULL or has an item for each.
void terminal_assumptions(Terminal terminal, const Scenario *scenario, const bool *matter,
                          bool lists_all);
void terminal_assumption(Terminal terminal, const Scenario *scenario, Assumption assumption);
// A line for each Assumption in the array: something that is not modelled, and was met.
void terminal_gaps(Terminal terminal, const Scenario *scenario, const GArray *gaps);
// Marks those at the event's line.
void note_assumptions_met(const Scenario *scenario, const CancelsimEvent *event, bool *met);
