// How a run ended, and whether it passed.
#include "report/terminal.h"

#include <string.h>

static bool is_still_running(const CancelsimResult *result) {
    return strcmp(result->outcome, outcome_info[OUTCOME_RUNNING].name) == 0;
}

void terminal_ending(Terminal terminal, const CancelsimResult *result) {
    g_string_append_printf(terminal.out, "%s%s ", is_still_running(result) ? "still " : "",
                           result->outcome);
    if (*result->exception) {
        terminal_quote(terminal, STYLE_BAD, result->exception);
        g_string_append_c(terminal.out, ' ');
    }
    g_string_append(terminal.out, "at ");
    write_seconds(terminal.out, result->end_ns);
}

void terminal_verdict(Terminal terminal, const CancelsimResult *result) {
    GString *out = terminal.out;
    size_t warnings = 0;
    for (size_t i = 0; i < result->finding_count; i++)
        warnings += result->findings[i].severity == CANCELSIM_WARNING;
    if (*result->undecided)
        terminal_say(terminal, STYLE_WARNING, "UNDECIDED: ");
    else if (result->failure_count)
        terminal_say(terminal, STYLE_BAD, "FAILED: ");
    else if (result->expectation_count)
        terminal_say(terminal, STYLE_GOOD, "passed: ");
    else
        terminal_say(terminal, STYLE_BOLD, "outcome: ");
    terminal_ending(terminal, result);
    if (result->failure_count) {
        g_string_append(out, ", ");
        write_counted(out, result->failure_count, "error");
    } else if (result->expectation_count) {
        g_string_append(out, ", ");
        write_counted(out, result->expectation_count, "expectation");
        g_string_append(out, " met");
    }
    if (warnings) {
        g_string_append(out, ", ");
        write_counted(out, warnings, "warning");
    }
    const char *reason = is_still_running(result) ? result->reason : result->undecided;
    if (*reason) {
        g_string_append(out, "; ");
        terminal_quote(terminal, STYLE_PLAIN, reason);
    }
    g_string_append_c(out, '\n');
}
