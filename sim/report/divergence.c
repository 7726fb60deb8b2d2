#include "report/divergence.h"

#include <string.h>

enum {
    ROWS_SHARED = 3,
    ROWS_APART = 8,
    MAX_COLUMN_CELLS = 90,
};

static const char *skip(const char *text, int64_t count) {
    for (Observation skipped; count > 0 && observation_read(&text, &skipped);)
        count--;
    return text;
}

Observation transcript_ending(const char *text, uint64_t *event_count) {
    Observation last = {0};
    uint64_t count = 0;
    while (observation_read(&text, &last))
        count++;
    *event_count = count - 1;
    return last;
}

void write_ending(GString *out, const Observation *ending) {
    write_printable(out, ending->detail.bytes, ending->detail.length);
    // An interpreter that has died cannot say when.
    if (ending->callbacks) {
        g_string_append(out, " at ");
        write_seconds(out, ending->time_ns);
    }
}

static const char *task_name(const Side *side, const Observation *observation) {
    const GPtrArray *names = side->task_names;
    const char *name = observation->task < names->len ? names->pdata[observation->task] : NULL;
    return name ? name : observation->task ? "another task" : "";
}

static const Site *site_of(const Divergence *divergence, const Observation *observation) {
    const Program *program = &divergence->scenario->program;
    return &program->sites[observation->site < program->site_count ? observation->site : 0];
}

static char *cell_of(const Divergence *divergence, const Side *side,
                     const Observation *observation) {
    GString *cell = g_string_new(NULL);
    if (observation_is_outcome(observation)) {
        write_ending(g_string_append(cell, "outcome: "), observation);
        return g_string_free(cell, false);
    }
    const char *task = task_name(side, observation);
    write_seconds(cell, observation->time_ns);
    write_printable(g_string_append(cell, "  "), task, strlen(task));
    write_printable(g_string_append(cell, "  "), observation->kind.bytes, observation->kind.length);
    if (observation->detail.length)
        write_printable(g_string_append_c(cell, ' '), observation->detail.bytes,
                        observation->detail.length);
    if (site_of(divergence, observation)->line)
        g_string_append_printf(cell, "  (line %u)", site_of(divergence, observation)->line);
    return g_string_free(cell, false);
}

// The title, the first few events of its own, and the outcome.
static GPtrArray *column_of(const Divergence *divergence, const Side *side) {
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(cells, g_strdup(side->title));
    uint64_t left_out = 0;
    Observation observation;
    for (const char *at = skip(side->text, divergence->shared);
         observation_read(&at, &observation);) {
        bool is_last = observation_is_outcome(&observation);
        if (is_last && left_out)
            g_ptr_array_add(cells, g_strdup_printf("... %" G_GUINT64_FORMAT " more", left_out));
        if (is_last || cells->len <= ROWS_APART)
            g_ptr_array_add(cells, cell_of(divergence, side, &observation));
        else
            left_out++;
    }
    return cells;
}

static void say_shared(Terminal terminal, const Divergence *divergence) {
    int64_t first = MAX(divergence->shared - ROWS_SHARED, 0);
    if (first)
        terminal_say(terminal, STYLE_DIM, "  ... %" G_GINT64_FORMAT " earlier\n", first);
    const char *at = skip(divergence->sides[0].text, first);
    for (Observation observation;
         first++ < divergence->shared && observation_read(&at, &observation);) {
        g_autofree char *cell = cell_of(divergence, &divergence->sides[0], &observation);
        terminal_say(terminal, STYLE_DIM, "  %s\n", cell);
    }
}

static size_t width_of(const char *text) {
    return terminal_width(text, strlen(text));
}

void terminal_divergence(Terminal terminal, const Divergence *divergence) {
    g_autoptr(GPtrArray) left = column_of(divergence, &divergence->sides[0]);
    g_autoptr(GPtrArray) right = column_of(divergence, &divergence->sides[1]);
    size_t width = 0;
    for (uint32_t row = 0; row < left->len; row++)
        width = MAX(width, width_of(left->pdata[row]));
    width = MIN(width, MAX_COLUMN_CELLS);
    say_shared(terminal, divergence);
    for (uint32_t row = 0; row < MAX(left->len, right->len); row++) {
        Style style = row == 0 ? STYLE_BOLD : row == 1 ? STYLE_WARNING : STYLE_PLAIN;
        const char *cell = row < left->len ? left->pdata[row] : "";
        terminal_say(terminal, style, "%c %s", row == 1 ? '>' : ' ', cell);
        g_string_append_printf(terminal.out, "%*s |", (int)(width - MIN(width, width_of(cell))),
                               "");
        if (row < right->len)
            terminal_say(terminal, style, " %s", (const char *)right->pdata[row]);
        g_string_append_c(terminal.out, '\n');
    }
}

static void json_observation(Json *json, const Divergence *divergence, const Side *side,
                             const Observation *observation) {
    g_autoptr(GString) detail = g_string_new(NULL);
    observation_write_detail(observation, detail);
    json_begin_object(json, NULL);
    json_integer(json, "time_ns", observation->time_ns);
    json_string(json, "task", task_name(side, observation));
    json_bytes(json, "kind", observation->kind.bytes, observation->kind.length);
    json_bytes(json, "detail", detail->str, detail->len);
    json_integer(json, "line", site_of(divergence, observation)->line);
    json_end_object(json);
}

void json_divergence(Json *json, const char *key, const Divergence *divergence) {
    json_begin_object(json, key);
    json_integer(json, "shared_events", divergence->shared);
    json_begin_array(json, "sides");
    for (const Side *side = divergence->sides; side < divergence->sides + 2; side++) {
        json_begin_object(json, NULL);
        json_string(json, "title", side->title);
        json_begin_array(json, "next_events");
        const char *at = skip(side->text, divergence->shared);
        Observation observation;
        for (int row = 0; row < ROWS_APART && observation_read(&at, &observation); row++)
            json_observation(json, divergence, side, &observation);
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}
