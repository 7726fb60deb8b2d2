#include "report/golden.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

#define HEADING "== "

enum {
    MAX_TRACE_BYTES = 1 << 20,
    LINES_BEFORE = 2,
    LINES_AFTER = 4,
};

void golden_clear(Golden *golden) {
    for (RuntimeId id = 0; id < RUNTIME_COUNT; id++)
        if (golden->traces[id])
            g_string_free(g_steal_pointer(&golden->traces[id]), TRUE);
}

static void add_to_checksum(GoldenWriter *writer, const CancelsimEvent *event) {
    const char *const names[] = {event->kind, event->task, event->actor, event->coroutine};
    uint64_t checksum = writer->checksum + (uint64_t)event->time_ns;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        checksum = XXH3_64bits_withSeed(names[i], strlen(names[i]), checksum);
    writer->checksum = XXH3_64bits_withSeed(event->detail, event->detail_length, checksum);
    writer->unwritten++;
}

bool golden_add_event(const CancelsimEvent *event, void *context) {
    GoldenWriter *writer = context;
    if (event->internal)
        return true;
    if (writer->text && writer->text->len > MAX_TRACE_BYTES) {
        add_to_checksum(writer, event);
        return true;
    }
    GString *out = writer->text = writer->text ? writer->text : g_string_new(NULL);
    Terminal plain = {out, false};
    write_seconds(out, event->time_ns);
    g_string_append_c(out, ' ');
    terminal_who(plain, event);
    g_string_append(out, " | ");
    terminal_what_happened(plain, event);
    // Editors strip spaces from the ends of lines.
    g_string_append(out, out->str[out->len - 1] == ' ' ? "$\n" : "\n");
    return true;
}

GString *golden_end(GoldenWriter *writer, const CancelsimResult *result) {
    GString *out = writer->text ? writer->text : g_string_new(NULL);
    if (writer->unwritten)
        g_string_append_printf(out, "%" PRIu64 " more events, with the checksum %016" PRIx64 "\n",
                               writer->unwritten, writer->checksum);
    if (!result)
        return out;
    for (size_t i = 0; i < result->finding_count; i++) {
        const CancelsimFinding *finding = &result->findings[i];
        if (finding->kind != CANCELSIM_HAZARD)
            continue;
        g_string_append_printf(out, "hazard: %s%s", finding->name, *finding->task ? " in " : "");
        terminal_quote((Terminal){out, false}, STYLE_PLAIN, finding->task);
        if (finding->count > 1)
            g_string_append_printf(out, ", %" PRIu64 " times", finding->count);
        g_string_append_c(out, '\n');
    }
    g_string_append(out, "outcome: ");
    terminal_ending((Terminal){out, false}, result);
    g_string_append_c(out, '\n');
    return out;
}

static RuntimeSet begin_traces(Golden *golden, const char *heading, uint32_t first_line) {
    g_auto(GStrv) names = g_strsplit(heading, " ", -1);
    RuntimeSet runtimes = 0;
    for (char **name = names; *name; name++)
        runtimes |= runtime_set_named(*name);
    for (RuntimeId id = 0; id < RUNTIME_COUNT; id++) {
        if (runtimes & runtime_bit(id) && !golden->traces[id]) {
            golden->traces[id] = g_string_new(NULL);
            golden->first_lines[id] = first_line;
        }
    }
    return runtimes;
}

Golden golden_parse(const char *text) {
    Golden golden = {0};
    g_auto(GStrv) lines =
        g_strsplit_set(text + (g_str_has_prefix(text, "\uFEFF") ? 3 : 0), "\n", -1);
    RuntimeSet runtimes = 0;
    for (uint32_t i = 0; lines[i]; i++) {
        const char *line = g_strchomp(lines[i]);
        if (g_str_has_prefix(line, HEADING)) {
            runtimes = begin_traces(&golden, line, i + 2);
            continue;
        }
        for (RuntimeId id = 0; *line && id < RUNTIME_COUNT; id++)
            if (runtimes & runtime_bit(id))
                g_string_append_c(g_string_append(golden.traces[id], line), '\n');
    }
    return golden;
}

static bool are_alike(const Golden *golden, RuntimeId left, RuntimeId right) {
    const GString *a = golden->traces[left];
    const GString *b = golden->traces[right];
    return a && b ? g_string_equal(a, b) : a == b;
}

void golden_write(GString *out, const Golden *golden) {
    RuntimeSet written = 0;
    for (RuntimeId id = 0; id < RUNTIME_COUNT; id++) {
        if (!golden->traces[id] || written & runtime_bit(id))
            continue;
        g_string_append_printf(out, "%s" HEADING "%s", written ? "\n" : "", runtime_name(id));
        written |= runtime_bit(id);
        for (RuntimeId other = id + 1; other < RUNTIME_COUNT; other++) {
            if (are_alike(golden, id, other)) {
                g_string_append_printf(out, " %s", runtime_name(other));
                written |= runtime_bit(other);
            }
        }
        g_string_append_printf(out, "\n%s", golden->traces[id]->str);
    }
}

static void write_lines(Terminal terminal, Style style, const char *mark, char **lines,
                        uint32_t count) {
    for (uint32_t i = 0; i < count && lines[i] && *lines[i]; i++) {
        terminal_say(terminal, style, "  %s ", mark);
        terminal_quote(terminal, style, lines[i]);
        g_string_append_c(terminal.out, '\n');
    }
}

// Returns how many lines agree.
static uint32_t write_difference(Terminal terminal, const GString *wanted, const GString *found) {
    g_auto(GStrv) old = g_strsplit_set(wanted->len ? wanted->str : "\n", "\n", -1);
    g_auto(GStrv) new = g_strsplit_set(found->str, "\n", -1);
    uint32_t same = 0;
    while (old[same + 1] && new[same + 1] && strcmp(old[same], new[same]) == 0)
        same++;
    uint32_t old_count = g_strv_length(old + same);
    uint32_t new_count = g_strv_length(new + same);
    while (old_count && new_count &&
           strcmp(old[same + old_count - 1], new[same + new_count - 1]) == 0) {
        old_count--;
        new_count--;
    }
    uint32_t before = MIN(same, LINES_BEFORE);
    write_lines(terminal, STYLE_DIM, " ", old + same - before, before);
    write_lines(terminal, STYLE_BAD, "-", old + same, MIN(old_count, LINES_AFTER));
    write_lines(terminal, STYLE_GOOD, "+", new + same, MIN(new_count, LINES_AFTER));
    if (MAX(old_count, new_count) > LINES_AFTER)
        terminal_say(terminal, STYLE_DIM, "    ...\n");
    return same;
}

static void remark_on(Remarks *remarks, CancelsimPlace place, const GString *wanted,
                      const GString *found, RuntimeSet runtimes, bool colour) {
    g_autoptr(GString) difference = g_string_new(NULL);
    if (wanted)
        place.line += write_difference((Terminal){difference, colour}, wanted, found);
    const char *title = wanted ? "golden trace differs" : "no golden trace";
    g_autoptr(GString) text = g_string_new(NULL);
    Terminal terminal = {text, colour};
    terminal_heading(terminal, place, CANCELSIM_FAILURE, title, runtimes);
    g_string_append_printf(text, "%s  if ", difference->str);
    terminal_quote(terminal, STYLE_PLAIN, remarks->path);
    g_string_append(text, " is right as it runs now, --update writes that down\n");
    remarks_add(remarks, (Remark){.kind = CASE_GOLDEN, .runtimes = runtimes, .status = CASE_FAILED},
                place, title, text->str);
}

void golden_compare(Remarks *remarks, const char *path, const Golden *wanted, const Golden *found,
                    bool colour) {
    RuntimeSet told = 0;
    for (RuntimeId id = 0; id < RUNTIME_COUNT; id++) {
        const GString *old = wanted->traces[id];
        if (!found->traces[id] || told & runtime_bit(id) ||
            (old && g_string_equal(old, found->traces[id])))
            continue;
        RuntimeSet runtimes = 0;
        for (RuntimeId other = id; other < RUNTIME_COUNT; other++)
            if (found->traces[other] && are_alike(wanted, id, other) &&
                (!old || are_alike(found, id, other)))
                runtimes |= runtime_bit(other);
        told |= runtimes;
        remark_on(remarks, (CancelsimPlace){path, wanted->first_lines[id], 0}, old,
                  found->traces[id], runtimes, colour);
    }
}
