#include "search/witness/story.h"

#include "check/expectations.h"
#include "report/terminal.h"

enum {
    MAX_LINES = 12
};

static bool is_plain(const Journal *journal, const Note *note) {
    switch (note->kind) {
    case NOTE_DURATION:
        return journal_duration(journal, note) == note->low;
    case NOTE_VALUE:
    case NOTE_IO_ENDING:
        return note->option == 0;
    case NOTE_TIMERS:
    case NOTE_SET:
        return !note->reordered && !note->keeps_back;
    default:
        return false;
    }
}

static void tell_outside(GString *out, const Note *note) {
    if (note->option == OUTSIDE_INTERRUPT)
        g_string_append(out, "Ctrl-C arrives");
    write_printable(out, note->name->str, note->name->len);
    if (note->option != OUTSIDE_INTERRUPT)
        g_string_append(out, note->option == OUTSIDE_CANCEL ? " is cancelled from outside"
                                                            : " is called from outside");
    g_string_append(out, ", after ");
    write_counted(out, note->callbacks, "callback");
}

static void tell_order(GString *out, const Note *note) {
    for (uint32_t i = 0; i < note->order->len; i++)
        g_string_append_printf(out, "%s%u", i ? ", " : " in the order ",
                               g_array_index(note->order, uint32_t, i) + 1);
}

static void tell_timers(GString *out, const Note *note) {
    g_string_append(out, "tied timers");
    if (note->reordered) {
        g_string_append(out, " fire");
        tell_order(out, note);
    }
    if (note->keeps_back)
        g_string_append(out, note->reordered ? ", and the rest an iteration later"
                                             : " fire in separate iterations of the loop");
}

static void tell(GString *out, const Scenario *scenario, const Journal *journal, const Note *note) {
    int64_t at_ns = ledger_time_ns(journal->ledger, note->at);
    g_string_append(out, "at ");
    write_seconds(out, at_ns);
    g_string_append(out, ", ");
    if (note->kind == NOTE_OUTSIDE) {
        tell_outside(out, note);
    } else if (note->kind == NOTE_TIMERS) {
        tell_timers(out, note);
    } else if (note->kind == NOTE_SET) {
        g_string_append(out, journal->runtime == RUNTIME_MICROPYTHON
                                 ? "flags that were set together wake their tasks"
                                 : "a set is walked");
        tell_order(out, note);
    } else {
        g_string_append(out, note->kind == NOTE_VALUE      ? "the choice"
                             : note->kind == NOTE_DURATION ? "the wait"
                                                           : "the io");
        write_site(out, " at ", &scenario->program, note->site);
    }
    if (note->kind == NOTE_DURATION) {
        g_string_append(out, " takes ");
        write_seconds(out, ledger_time_ns(journal->ledger, note->end) - at_ns);
    } else if (note->kind == NOTE_VALUE) {
        g_string_append_printf(out, " takes option %u", note->option + 1);
    } else if (note->kind == NOTE_IO_ENDING) {
        g_string_append_printf(out, " raises error %u of its list", note->option);
    }
    g_string_append_c(out, '\n');
}

char *story_of_journal(const Scenario *scenario, const Journal *journal) {
    GString *out = g_string_new(NULL);
    uint32_t count = 0;
    for (uint32_t i = 0; i < journal->notes->len; i++) {
        const Note *note = journal->notes->pdata[i];
        if (!is_plain(journal, note) && (count++ < MAX_LINES || note->kind == NOTE_OUTSIDE))
            tell(out, scenario, journal, note);
    }
    if (count > MAX_LINES)
        g_string_append_printf(out, "and so on: %u in all\n", count);
    return g_string_free(out, false);
}

char *story_of_assumptions(const Scenario *scenario, const bool *marked) {
    GString *out = g_string_new(NULL);
    for (uint32_t i = 0; i < scenario->assumption_count; i++) {
        const Assumption *assumption = &scenario->assumptions[i];
        if (!marked[i])
            continue;
        write_site(out, "", &scenario->program, assumption->site);
        g_string_append(out, ": ");
        write_printable(out, assumption->text, strlen(assumption->text));
        g_string_append_c(out, '\n');
    }
    return g_string_free(out, false);
}
