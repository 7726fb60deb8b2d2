// What the import of Python source had to assume.
#include "check/expectations.h"
#include "report/terminal.h"

enum {
    MAX_ASSUMPTIONS_LISTED = 12
};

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
