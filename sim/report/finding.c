// Findings, told as a compiler tells errors.
#include "report/terminal.h"

#include <inttypes.h>
#include <string.h>

enum {
    MAX_SOURCE_LINES = 12,
    MAX_SOURCE_CHARACTERS = 160,
    SHORT_TIMELINE_EVENTS = 30,
};

static const struct {
    const char *word;
    Style style;
} severities[] = {
    [CANCELSIM_FAILURE] = {"error", STYLE_BAD},
    [CANCELSIM_WARNING] = {"warning", STYLE_WARNING},
    [CANCELSIM_EXPECTED] = {"expected", STYLE_GOOD},
};

void write_finding_title(GString *out, const CancelsimFinding *finding) {
    if (finding->kind == CANCELSIM_EXPECTATION)
        g_string_append_printf(out, "expectation \"%s\" failed", finding->name);
    else
        g_string_append_printf(out, "%s%s", finding->name,
                               finding->kind == CANCELSIM_ASSERTION ? " failed" : "");
}

void terminal_place(Terminal terminal, Style style, CancelsimPlace place) {
    terminal_quote(terminal, style, place.file);
    if (place.line)
        terminal_say(terminal, style, ":%u", place.line);
    if (place.column)
        terminal_say(terminal, style, ":%u", place.column);
}

void terminal_indented(Terminal terminal, const char *lines) {
    g_auto(GStrv) split = g_strsplit(lines, "\n", -1);
    for (char **line = split; *line; line++)
        g_string_append_printf(terminal.out, "  %s\n", *line);
}

void terminal_fix(Terminal terminal, const char *fix) {
    if (!*fix)
        return;
    terminal_say(terminal, STYLE_GOOD, "  fix:");
    g_string_append_printf(terminal.out, " %s\n", fix);
}

void terminal_heading(Terminal terminal, CancelsimPlace place, CancelsimSeverity severity,
                      const char *title, RuntimeSet runtimes) {
    terminal_place(terminal, STYLE_BOLD, place);
    g_string_append(terminal.out, ": ");
    terminal_say(terminal, severities[severity].style, "%s: ", severities[severity].word);
    terminal_say(terminal, STYLE_BOLD, "%s", title);
    g_string_append(terminal.out, runtimes ? " on " : "");
    write_runtimes(terminal.out, runtimes);
    g_string_append_c(terminal.out, '\n');
}

// An expectation's place is that of its key, which may not be on its first line.
static uint32_t first_line_number(const CancelsimFinding *finding) {
    g_autofree char *key = g_strconcat("\"", finding->name, "\"", NULL);
    const char *found =
        finding->kind == CANCELSIM_EXPECTATION ? strstr(finding->source, key) : NULL;
    uint32_t number = finding->place.line;
    for (const char *at = finding->source; found && at < found && number > 1; at++)
        number -= *at == '\n';
    return number;
}

// The first line starts at the expectation's brace, so the others lose as much as stood before it.
static size_t lost_indent(char **lines, uint32_t key_column) {
    size_t indent = MAX(key_column, 2) - 2;
    for (char **line = lines; *line; line++)
        if (line > lines)
            indent = MIN(indent, strspn(*line, " \t"));
    return indent;
}

static void write_source(Terminal terminal, const CancelsimFinding *finding) {
    g_auto(GStrv) lines = g_strsplit(finding->source, "\n", MAX_SOURCE_LINES + 1);
    uint32_t number = first_line_number(finding);
    size_t indent = lost_indent(lines, finding->place.column);
    for (uint32_t i = 0; lines[i]; i++) {
        char *line = g_strdelimit(g_strchomp(lines[i] + (i ? indent : 0)), "\t", ' ');
        if (number)
            terminal_say(terminal, STYLE_DIM, "%5u | ", number + i);
        else
            terminal_say(terminal, STYLE_DIM, "      | ");
        size_t length = strlen(line);
        size_t shown = length;
        if (i == MAX_SOURCE_LINES)
            shown = 0;
        else if (g_utf8_strlen(line, -1) > MAX_SOURCE_CHARACTERS)
            shown = (size_t)(g_utf8_offset_to_pointer(line, MAX_SOURCE_CHARACTERS) - line);
        write_printable(terminal.out, line, shown);
        g_string_append(terminal.out, shown < length ? "...\n" : "\n");
    }
}

static void write_events(Terminal terminal, const CancelsimFinding *finding, RuntimeSet runtimes) {
    if (!finding->event_count)
        return;
    g_string_append_printf(terminal.out, "  %s", finding->events_title);
    if (runtimes & (runtimes - 1))
        g_string_append_printf(terminal.out, " (on %s)", runtime_name(leading_runtime(runtimes)));
    g_string_append(terminal.out, ":\n");
    Timeline *timeline = timeline_new(terminal, "    ", true);
    timeline_set_home(timeline, finding->place.file);
    for (size_t i = 0; i < finding->event_count; i++)
        timeline_add(&finding->events[i], timeline);
    timeline_end(timeline);
}

void terminal_finding(Terminal terminal, const CancelsimFinding *finding, RuntimeSet runtimes) {
    g_autoptr(GString) title = g_string_new(NULL);
    write_finding_title(title, finding);
    if (finding->count > 1)
        g_string_append_printf(title, " (%" PRIu64 " times)", finding->count);
    terminal_heading(terminal, finding->place, finding->severity, title->str, runtimes);
    write_source(terminal, finding);
    terminal_indented(terminal, finding->message);
    if (finding->teardown)
        g_string_append(terminal.out, "  this comes only of asyncio.run tearing down at the end\n");
    write_events(terminal, finding, runtimes);
    terminal_fix(terminal, finding->mend);
}

void terminal_finding_below(Terminal terminal, const CancelsimFinding *finding,
                            const CancelsimResult *result) {
    CancelsimFinding brief = *finding;
    if (finding->events_are_context && result->event_count <= SHORT_TIMELINE_EVENTS)
        brief.event_count = 0;
    terminal_finding(terminal, &brief, 0);
}

void terminal_findings(Terminal terminal, const CancelsimResult *result) {
    for (size_t i = 0; i < result->finding_count; i++) {
        g_string_append_c(terminal.out, '\n');
        terminal_finding_below(terminal, &result->findings[i], result);
    }
}
