#include "report/terminal.h"

#include <string.h>

enum {
    ROWS_HELD_BACK = 2000,
    // A longer cell pushes its own row aside, and not the whole table.
    MAX_COLUMN_WIDTH = 36,
    GAP = 2,
};

typedef enum Column {
    COLUMN_TIME,
    COLUMN_TASK,
    COLUMN_LINE,
    COLUMN_WHAT,
    COLUMN_COUNT,
} Column;

struct Timeline {
    Terminal terminal;
    const char *indent;
    bool show_internal;
    GString *cells; // those not yet written, each with a terminator
    GString *last_time;
    char *home; // lines of any other file carry its name
    uint64_t row_count;
    size_t widths[COLUMN_WHAT];
    size_t fraction_width; // of times, from the point on, so that the points line up
    size_t whole_width;
};

static const char *const headings[COLUMN_COUNT] = {"time", "task", "line", "what happened"};

static Style style_of(const CancelsimEvent *event) {
    static const struct {
        const char *prefix;
        Style style;
    } styles[] = {
        {"cancel", STYLE_CANCEL},   {"uncancel", STYLE_CANCEL}, {"interrupt", STYLE_CANCEL},
        {"teardown", STYLE_CANCEL}, {"timeout", STYLE_TIMEOUT}, {"finally", STYLE_CLEANUP},
        {"caught", STYLE_CLEANUP},  {"raised", STYLE_BAD},      {"assert", STYLE_BAD},
        {"blocked", STYLE_BAD},
    };
    for (size_t i = 0; !event->internal && i < G_N_ELEMENTS(styles); i++)
        if (g_str_has_prefix(event->kind, styles[i].prefix))
            return styles[i].style;
    return STYLE_DIM;
}

void terminal_what_happened(Terminal terminal, const CancelsimEvent *event) {
    GString *out = terminal.out;
    Style style = style_of(event);
    bool is_log = strcmp(event->kind, event_info[EVENT_LOG].name) == 0;
    terminal_begin(terminal, style);
    for (const char *letter = event->kind; *letter; letter++)
        g_string_append_c(out, *letter == '_' ? ' ' : *letter);
    if (*event->actor) {
        g_string_append(out, " by ");
        write_printable(out, event->actor, strlen(event->actor));
    }
    if (event->internal)
        g_string_append(out, " (asyncio's own)");
    if (event->detail_length)
        g_string_append(out, ": ");
    terminal_end(terminal, style);
    Style detail_style = is_log ? STYLE_BOLD : STYLE_PLAIN;
    terminal_begin(terminal, detail_style);
    write_printable(out, event->detail, event->detail_length);
    terminal_end(terminal, detail_style);
}

// A task is most often named after its coroutine, which then goes without saying.
void terminal_who(Terminal terminal, const CancelsimEvent *event) {
    terminal_quote(terminal, STYLE_PLAIN, *event->task ? event->task : "-");
    size_t length = strlen(event->coroutine);
    if (!length || (strncmp(event->task, event->coroutine, length) == 0 &&
                    (!event->task[length] || event->task[length] == '#')))
        return;
    g_string_append(terminal.out, " > ");
    terminal_quote(terminal, STYLE_PLAIN, event->coroutine);
}

static void write_line(Timeline *timeline, CancelsimPlace place) {
    if (!place.line)
        return;
    if (!timeline->home)
        timeline->home = g_strdup(place.file);
    if (strcmp(timeline->home, place.file) != 0) {
        g_autofree char *name = g_path_get_basename(place.file);
        write_printable(timeline->cells, name, strlen(name));
        g_string_append_c(timeline->cells, ':');
    }
    g_string_append_printf(timeline->cells, "%u", place.line);
}

static void end_cell(Timeline *timeline, Column column, size_t *start) {
    const char *cell = timeline->cells->str + *start;
    size_t length = timeline->cells->len - *start;
    if (column == COLUMN_TIME) {
        size_t whole = strcspn(cell, ".s");
        timeline->whole_width = MAX(timeline->whole_width, whole);
        timeline->fraction_width = MAX(timeline->fraction_width, length - whole);
    } else if (column != COLUMN_WHAT) {
        size_t width = terminal_width(cell, length);
        timeline->widths[column] = MAX(timeline->widths[column], MIN(width, MAX_COLUMN_WIDTH));
    }
    g_string_append_c(timeline->cells, '\0');
    *start = timeline->cells->len;
}

static void write_spaces(GString *out, size_t count) {
    size_t start = out->len;
    g_string_set_size(out, start + count);
    memset(out->str + start, ' ', count);
}

static void write_cell(const Timeline *timeline, Style style, const char *cell, size_t width,
                       bool to_the_right) {
    size_t spare = width - MIN(width, terminal_width(cell, strlen(cell)));
    write_spaces(timeline->terminal.out, to_the_right ? spare : 0);
    terminal_begin(timeline->terminal, style);
    g_string_append(timeline->terminal.out, cell);
    terminal_end(timeline->terminal, style);
    write_spaces(timeline->terminal.out, to_the_right ? GAP : GAP + spare);
}

static size_t time_width(const Timeline *timeline) {
    return MAX(timeline->whole_width + timeline->fraction_width, strlen(headings[COLUMN_TIME]));
}

static void write_headings(const Timeline *timeline) {
    g_string_append(timeline->terminal.out, timeline->indent);
    write_cell(timeline, STYLE_DIM, headings[COLUMN_TIME], time_width(timeline), false);
    for (Column column = COLUMN_TASK; column < COLUMN_WHAT; column++)
        write_cell(timeline, STYLE_DIM, headings[column], timeline->widths[column],
                   column == COLUMN_LINE);
    terminal_say(timeline->terminal, STYLE_DIM, "%s", headings[COLUMN_WHAT]);
    g_string_append_c(timeline->terminal.out, '\n');
}

// Returns the next row.
static const char *write_row(Timeline *timeline, const char *cell) {
    GString *out = timeline->terminal.out;
    bool is_new_instant = strcmp(cell, timeline->last_time->str) != 0;
    if (is_new_instant)
        g_string_assign(timeline->last_time, cell);
    size_t whole = strcspn(cell, ".s");
    g_string_append(out, timeline->indent);
    write_spaces(out, time_width(timeline) - timeline->fraction_width - whole);
    write_cell(timeline, is_new_instant ? STYLE_BOLD : STYLE_DIM, cell,
               whole + timeline->fraction_width, false);
    for (Column column = COLUMN_TASK; column < COLUMN_WHAT; column++) {
        cell += strlen(cell) + 1;
        write_cell(timeline, column == COLUMN_LINE ? STYLE_DIM : STYLE_PLAIN, cell,
                   timeline->widths[column], column == COLUMN_LINE);
    }
    cell += strlen(cell) + 1;
    g_string_append(out, cell);
    g_string_append_c(out, '\n');
    return cell + strlen(cell) + 1;
}

static void write_rows(Timeline *timeline) {
    GString *cells = timeline->cells;
    if (cells->len && !timeline->last_time->len)
        write_headings(timeline);
    for (const char *row = cells->str; row < cells->str + cells->len;)
        row = write_row(timeline, row);
    g_string_truncate(cells, 0);
}

Timeline *timeline_new(Terminal terminal, const char *indent, bool show_internal) {
    Timeline *timeline = g_new(Timeline, 1);
    *timeline = (Timeline){.terminal = terminal,
                           .indent = indent,
                           .show_internal = show_internal,
                           .cells = g_string_new(NULL),
                           .last_time = g_string_new(NULL)};
    for (Column column = COLUMN_TASK; column < COLUMN_WHAT; column++)
        timeline->widths[column] = strlen(headings[column]);
    return timeline;
}

void timeline_set_home(Timeline *timeline, const char *file) {
    timeline->home = g_strdup(file);
}

bool timeline_add(const CancelsimEvent *event, void *context) {
    Timeline *timeline = context;
    if (event->internal && !timeline->show_internal)
        return true;
    GString *cells = timeline->cells;
    size_t start = cells->len;
    write_seconds(cells, event->time_ns);
    end_cell(timeline, COLUMN_TIME, &start);
    terminal_who((Terminal){cells, false}, event);
    end_cell(timeline, COLUMN_TASK, &start);
    write_line(timeline, event->place);
    end_cell(timeline, COLUMN_LINE, &start);
    terminal_what_happened((Terminal){cells, timeline->terminal.colour}, event);
    if (event->message && *event->message) {
        g_string_append(cells, ": ");
        write_printable(cells, event->message, strlen(event->message));
    }
    end_cell(timeline, COLUMN_WHAT, &start);
    if (++timeline->row_count >= ROWS_HELD_BACK)
        write_rows(timeline);
    return true;
}

void timeline_end(Timeline *timeline) {
    write_rows(timeline);
    g_string_free(timeline->cells, TRUE);
    g_string_free(timeline->last_time, TRUE);
    g_free(timeline->home);
    g_free(timeline);
}
