// What stands above and below a run's timeline.
#include "check/expectations.h"
#include "report/terminal.h"

#include <string.h>

enum {
    PARAGRAPH_WIDTH = 96,
    MAX_ASSUMPTIONS_LISTED = 12,
};

void terminal_paragraph(Terminal terminal, const char *text) {
    g_auto(GStrv) words = g_strsplit_set(text, " \n", -1);
    g_autoptr(GString) printable = g_string_new(NULL);
    size_t column = 0;
    for (char **word = words; *word; word++) {
        if (!**word)
            continue;
        write_printable(g_string_truncate(printable, 0), *word, strlen(*word));
        size_t width = terminal_width(printable->str, printable->len);
        bool fits = column + 1 + width <= PARAGRAPH_WIDTH;
        g_string_append(terminal.out, !column ? "  " : fits ? " " : "\n  ");
        g_string_append(terminal.out, printable->str);
        column = (column && fits ? column + 1 : 2) + width;
    }
    if (column)
        g_string_append_c(terminal.out, '\n');
}

static void say_assumption(Terminal terminal, const Scenario *scenario, uint32_t index) {
    terminal_quote(terminal, STYLE_DIM, "  assumed");
    write_site(terminal.out, " at ", &scenario->program, scenario->assumptions[index].site);
    g_string_append(terminal.out, ": ");
    terminal_quote(terminal, STYLE_PLAIN, scenario->assumptions[index].text);
    g_string_append_c(terminal.out, '\n');
}

void terminal_assumptions(Terminal terminal, const Scenario *scenario) {
    if (scenario->assumption_count > MAX_ASSUMPTIONS_LISTED)
        g_string_append_printf(terminal.out,
                               "  %u things are assumed; cancelsim import lists them\n",
                               scenario->assumption_count);
    else
        for (uint32_t i = 0; i < scenario->assumption_count; i++)
            say_assumption(terminal, scenario, i);
}

void note_assumptions_met(const Scenario *scenario, const CancelsimEvent *event, bool *met) {
    for (uint32_t i = 0; i < scenario->assumption_count; i++) {
        const Site *site = &scenario->program.sites[scenario->assumptions[i].site];
        met[i] |= site->line == event->place.line &&
                  program_text(&scenario->program, site->file) == event->place.file;
    }
}

void terminal_assumptions_met(Terminal terminal, const Scenario *scenario, const bool *met) {
    const char *heading = "\non the lines above:\n";
    for (uint32_t i = 0; i < scenario->assumption_count; i++) {
        if (met[i] && scenario->assumption_count > MAX_ASSUMPTIONS_LISTED) {
            g_string_append(terminal.out, heading);
            say_assumption(terminal, scenario, i);
            heading = "";
        }
    }
}

void terminal_ending(Terminal terminal, const CancelsimResult *result) {
    bool is_running = strcmp(result->outcome, outcome_info[OUTCOME_RUNNING].name) == 0;
    g_string_append_printf(terminal.out, "%s%s ", is_running ? "still " : "", result->outcome);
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
    if (result->failure_count)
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
    g_string_append_c(out, '\n');
}
