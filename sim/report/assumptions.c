// What the import of Python source had to assume.
#include "check/expectations.h"
#include "report/terminal.h"

enum {
    MAX_ASSUMPTIONS_LISTED = 8
};

void terminal_assumption(Terminal terminal, const Scenario *scenario, Assumption assumption) {
    terminal_quote(terminal, STYLE_DIM, "  assumed");
    write_site(terminal.out, " at ", &scenario->program, assumption.site);
    g_string_append(terminal.out, ": ");
    terminal_quote(terminal, STYLE_PLAIN, assumption.text);
    g_string_append_c(terminal.out, '\n');
}

void terminal_assumptions(Terminal terminal, const Scenario *scenario, const bool *matter,
                          bool lists_all) {
    g_autoptr(GHashTable) texts = g_hash_table_new(g_str_hash, g_str_equal);
    uint32_t listed = 0;
    for (uint32_t i = 0; i < scenario->assumption_count; i++) {
        bool is_wanted = lists_all || (matter && matter[i] && listed < MAX_ASSUMPTIONS_LISTED);
        if (is_wanted && g_hash_table_add(texts, (char *)scenario->assumptions[i].text)) {
            terminal_assumption(terminal, scenario, scenario->assumptions[i]);
            listed++;
        }
    }
    for (uint32_t i = 0; i < scenario->assumption_count; i++)
        g_hash_table_add(texts, (char *)scenario->assumptions[i].text);
    uint32_t left = g_hash_table_size(texts) - listed;
    if (!left)
        return;
    terminal_quote(terminal, STYLE_DIM, "  assumed");
    g_string_append(terminal.out, ": ");
    write_counted(terminal.out, left, listed ? "more thing" : "thing");
    g_string_append_printf(terminal.out, " about unknown code (--verbose lists %s)\n",
                           left == 1 ? "it" : "them");
}

void terminal_gaps(Terminal terminal, const Scenario *scenario, const GArray *gaps) {
    for (uint32_t i = 0; i < gaps->len; i++) {
        const Assumption *gap = &g_array_index(gaps, Assumption, i);
        terminal_quote(terminal, STYLE_WARNING, "  taken as unknown");
        write_site(terminal.out, " at ", &scenario->program, gap->site);
        g_string_append(terminal.out, ": ");
        terminal_quote(terminal, STYLE_PLAIN, gap->text);
        g_string_append_c(terminal.out, '\n');
    }
}

void note_assumptions_met(const Scenario *scenario, const CancelsimEvent *event, bool *met) {
    for (uint32_t i = 0; i < scenario->assumption_count; i++) {
        const Site *site = &scenario->program.sites[scenario->assumptions[i].site];
        met[i] |= site->line == event->place.line &&
                  program_text(&scenario->program, site->file) == event->place.file;
    }
}
