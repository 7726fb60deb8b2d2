#include "report/scan.h"

enum {
    MAX_LINE_CHARACTERS = 160,
    MAX_GAP_SHOWN = 3, // lines between two marked ones
    MAX_EVENTS_SHOWN = 14,
    TAB_WIDTH = 4,
};

typedef struct SourceMark {
    CancelsimPlace place;
    char underline;
    Style style;
    const char *label;
} SourceMark;

// One or two marks in one file, in order of their lines.
typedef struct Snippet {
    Terminal terminal;
    Lines lines;
    SourceMark marks[2];
    uint32_t mark_count;
    size_t indent; // that all the lines shown have, and lose
} Snippet;

static size_t indent_of(Chars line) {
    size_t indent = 0;
    while (indent < line.length && g_ascii_isspace(line.bytes[indent]))
        indent++;
    return indent;
}

// Returns the cell at which `column` begins.
static size_t write_code(GString *out, Chars line, size_t indent, uint32_t column) {
    size_t start = out->len;
    size_t cell = 0;
    const char *end = line.bytes + line.length;
    const char *at = line.bytes + MIN(indent, line.length);
    for (size_t count = indent + 1; at < end && count <= MAX_LINE_CHARACTERS; count++) {
        if (count == column)
            cell = terminal_width(out->str + start, out->len - start);
        if (*at == '\t')
            g_string_append_printf(out, "%*s", TAB_WIDTH, "");
        at = *at == '\t' ? at + 1 : write_printable_character(out, at, end);
    }
    g_string_append(out, at < end ? "..." : "");
    return cell;
}

static void write_underline(const Snippet *snippet, const SourceMark *mark, Chars line) {
    g_autoptr(GString) code = g_string_new(NULL);
    uint32_t column = MAX(mark->place.column, (uint32_t)indent_of(line) + 1);
    size_t first = write_code(code, line, snippet->indent, column);
    const char *comment = strstr(code->str, "  #");
    size_t end = terminal_width(code->str, comment ? (size_t)(comment - code->str) : code->len);
    g_autofree char *underline = g_strnfill(MAX(end, first + 1) - first, mark->underline);
    terminal_say(snippet->terminal, STYLE_DIM, "      | %*s", (int)first, "");
    terminal_say(snippet->terminal, mark->style, "%s%s%s", underline, *mark->label ? " " : "",
                 mark->label);
    g_string_append_c(snippet->terminal.out, '\n');
}

static void write_line(const Snippet *snippet, uint32_t number) {
    Chars line = lines_at(&snippet->lines, number);
    terminal_say(snippet->terminal, STYLE_DIM, "%5u |%s", number, line.length ? " " : "");
    write_code(snippet->terminal.out, line, snippet->indent, 0);
    g_string_append_c(snippet->terminal.out, '\n');
    for (uint32_t i = 0; i < snippet->mark_count; i++)
        if (snippet->marks[i].place.line == number)
            write_underline(snippet, &snippet->marks[i], line);
}

static void write_snippet(Project *sources, Snippet snippet) {
    const SourceFile *file = project_file(sources, snippet.marks[0].place.file);
    if (!file->tree)
        return;
    snippet.lines = file->lines;
    uint32_t first = snippet.marks[0].place.line;
    uint32_t last = snippet.marks[snippet.mark_count - 1].place.line;
    uint32_t step = last - first > MAX_GAP_SHOWN + 1 ? last - first : 1;
    snippet.indent = SIZE_MAX;
    for (uint32_t number = first; number <= last; number += step) {
        Chars line = lines_at(&snippet.lines, number);
        if (indent_of(line) < line.length || number == first)
            snippet.indent = MIN(snippet.indent, indent_of(line));
    }
    for (uint32_t number = first; number <= last; number += step) {
        if (number > first && step > 1)
            terminal_say(snippet.terminal, STYLE_DIM, "  ... |\n");
        write_line(&snippet, number);
    }
}

static void write_sources(Terminal terminal, Project *sources, const ScanFinding *found) {
    CancelsimPlace place = found->finding->place;
    bool fails = found->finding->severity == CANCELSIM_FAILURE;
    SourceMark fault = {place, '^', fails ? STYLE_BAD : STYLE_WARNING, ""};
    SourceMark cancel = {found->cancelled_at, '-', STYLE_CANCEL, "the cancel lands here"};
    bool is_beside = cancel.place.line && strcmp(cancel.place.file, place.file) == 0;
    Snippet snippet = {.terminal = terminal, .marks = {fault}, .mark_count = 1};
    if (is_beside && cancel.place.line == place.line) {
        snippet.marks[0].label = cancel.label;
    } else if (is_beside) {
        snippet.marks[cancel.place.line < place.line] = fault;
        snippet.marks[cancel.place.line > place.line] = cancel;
        snippet.mark_count = 2;
    }
    if (place.line)
        write_snippet(sources, snippet);
    if (is_beside || !cancel.place.line)
        return;
    terminal_say(terminal, STYLE_DIM, "  --> ");
    terminal_place(terminal, STYLE_PLAIN, cancel.place);
    g_string_append_c(terminal.out, '\n');
    write_snippet(sources, (Snippet){.terminal = terminal, .marks = {cancel}, .mark_count = 1});
}

static void write_timeline(Terminal terminal, const ScanFinding *found) {
    const CancelsimFinding *finding = found->finding;
    g_string_append(terminal.out, "  calling ");
    terminal_quote(terminal, STYLE_PLAIN, found->entry);
    g_string_append_printf(terminal.out, " on %s", found->runtime);
    size_t skipped = MAX(finding->event_count, MAX_EVENTS_SHOWN) - MAX_EVENTS_SHOWN;
    if (skipped)
        g_string_append_printf(terminal.out, ", after %zu other events", skipped);
    g_string_append(terminal.out, finding->event_count ? ":\n" : "\n");
    Timeline *timeline = timeline_new(terminal, "    ", true);
    timeline_set_home(timeline, finding->place.file);
    for (size_t i = skipped; i < finding->event_count; i++)
        timeline_add(&finding->events[i], timeline);
    timeline_end(timeline);
}

static void write_where_kept(Terminal terminal, const ListedFinding *listed) {
    if (listed->run_id)
        terminal_say(terminal, STYLE_DIM, "  more: cancelsim why %s --run %" PRId64 "\n",
                     listed->found->finding->name, listed->run_id);
    if (listed->witness_path) {
        terminal_say(terminal, STYLE_DIM, "  witness: ");
        terminal_quote(terminal, STYLE_DIM, listed->witness_path);
        g_string_append_c(terminal.out, '\n');
    }
}

void terminal_scan_finding(Terminal terminal, Project *sources, const ListedFinding *listed) {
    const ScanFinding *found = listed->found;
    const CancelsimFinding *finding = found->finding;
    g_autoptr(GString) title = g_string_new(NULL);
    write_finding_title(title, finding);
    g_string_append(title, *found->function ? " in " : "");
    write_printable(title, found->function, strlen(found->function));
    terminal_heading(terminal, finding->place, finding->severity, title->str, 0);
    terminal_indented(terminal, finding->message);
    write_sources(terminal, sources, found);
    write_timeline(terminal, found);
    terminal_fix(terminal, finding->mend);
    write_where_kept(terminal, listed);
}

void terminal_scan_unreached(Terminal terminal, const ScanReport *report) {
    const GArray *files = report->result->files;
    for (uint32_t i = 0; i < files->len; i++) {
        const ScannedFile *file = &g_array_index(files, ScannedFile, i);
        for (uint32_t j = 0; file->awaits && j < file->awaits->len; j++) {
            const ScanAwait *await = &g_array_index(file->awaits, ScanAwait, j);
            if (await->reached)
                continue;
            terminal_place(terminal, STYLE_BOLD,
                           (CancelsimPlace){file->path, await->line, await->column});
            g_string_append(terminal.out, ": note: no run reached this await\n");
        }
    }
}

static void write_findings_count(Terminal terminal, const ScanTotals *totals) {
    GString *out = terminal.out;
    Style style = totals->failures ? STYLE_BAD : STYLE_BOLD;
    terminal_begin(terminal, style);
    const char *noun = totals->in_baseline ? "new failure" : "failure";
    if (totals->failures)
        write_counted(out, totals->failures, noun);
    else
        g_string_append_printf(out, "no %s found", noun);
    terminal_end(terminal, style);
    if (totals->warnings) {
        g_string_append(out, ", ");
        write_counted(out, totals->warnings, "warning");
    }
    if (totals->in_baseline)
        g_string_append_printf(out, ", %" PRIu64 " in the baseline", totals->in_baseline);
}

void terminal_scan_totals(Terminal terminal, const ScanReport *report) {
    const ScanTotals *totals = &report->totals;
    GString *out = terminal.out;
    if (totals->gone_from_baseline) {
        g_string_append(out, "note: the baseline has ");
        write_counted(out, totals->gone_from_baseline, "finding");
        g_string_append(out, " that the scan no longer makes; --update rewrites it\n");
    }
    if (report->result->was_interrupted)
        terminal_say(terminal, STYLE_WARNING, "INTERRUPTED: ");
    write_findings_count(terminal, totals);
    g_string_append(out, "; ");
    write_counted(out, totals->files, "file");
    if (totals->unparsed_files)
        terminal_say(terminal, STYLE_BAD, " (%" PRIu64 " not parsed)", totals->unparsed_files);
    g_string_append(out, ", ");
    write_counted(out, totals->coroutines, "coroutine");
    if (totals->awaits) {
        g_string_append_printf(out, ", %" PRIu64 "%% of ",
                               100 * totals->awaits_reached / totals->awaits);
        write_counted(out, totals->awaits, "await");
        g_string_append(out, " reached");
    }
    g_string_append_printf(out, ", %.1fs\n", totals->seconds);
}
