#include "report/explanation.h"

#include "check/expectations.h"
#include "report/terminal.h"

enum {
    MAX_LINES = 12
};

static void tell_outside(GString *out, const Deviation *deviation) {
    if (deviation->option == OUTSIDE_INTERRUPT)
        g_string_append(out, "Ctrl-C arrives");
    write_printable(out, deviation->name->str, deviation->name->len);
    if (deviation->option != OUTSIDE_INTERRUPT)
        g_string_append(out, deviation->option == OUTSIDE_CANCEL ? " is cancelled from outside"
                                                                 : " is called from outside");
    g_string_append(out, ", after ");
    write_counted(out, deviation->callbacks, "callback");
}

static void tell_order(GString *out, const Deviation *deviation) {
    for (uint32_t i = 0; i < deviation->order->len; i++)
        g_string_append_printf(out, "%s%u", i ? ", " : " in the order ",
                               g_array_index(deviation->order, uint32_t, i) + 1);
}

static void tell_timers(GString *out, const Deviation *deviation) {
    g_string_append(out, "timers that are due together");
    if (deviation->order) {
        g_string_append(out, " fire");
        tell_order(out, deviation);
    }
    if (deviation->keeps_back)
        g_string_append(out, deviation->order ? ", and the rest an iteration later"
                                              : " fire in separate iterations of the loop");
}

// In Python nothing is called a choice, so the line has to show what was chosen.
static void tell_choice(GString *out, const Scenario *scenario, const Deviation *deviation) {
    if (!scenario->is_python) {
        g_string_append_printf(out, " takes option %u", deviation->option + 1);
        return;
    }
    Diagnostic *line = scenario_diagnose(scenario, deviation->site, "%s", "");
    g_string_append_printf(out, " goes another way than in the plain run: %s", line->excerpt);
    diagnostic_free(line);
}

static void tell(GString *out, const Scenario *scenario, RuntimeId runtime,
                 const Deviation *deviation) {
    g_string_append(out, "at ");
    write_seconds(out, deviation->at_ns);
    g_string_append(out, ", ");
    if (deviation->kind == NOTE_OUTSIDE) {
        tell_outside(out, deviation);
    } else if (deviation->kind == NOTE_TIMERS) {
        tell_timers(out, deviation);
    } else if (deviation->kind == NOTE_GUESS) {
        write_printable(out, deviation->name->str, deviation->name->len);
        write_site(out, " at ", &scenario->program, deviation->site);
    } else if (deviation->kind == NOTE_SET) {
        g_string_append(out, runtime == RUNTIME_MICROPYTHON
                                 ? "flags that were set together wake their tasks"
                                 : "a set is iterated");
        tell_order(out, deviation);
    } else {
        g_string_append(out, deviation->kind == NOTE_VALUE
                                 ? (scenario->is_python ? "an unknown value" : "the choice")
                             : deviation->kind == NOTE_DURATION ? "the wait"
                                                                : "the unknown work");
        write_site(out, " at ", &scenario->program, deviation->site);
    }
    if (deviation->kind == NOTE_DURATION) {
        g_string_append(out, " takes ");
        write_seconds(out, deviation->duration_ns);
    } else if (deviation->kind == NOTE_VALUE) {
        tell_choice(out, scenario, deviation);
    } else if (deviation->kind == NOTE_IO_ENDING) {
        g_string_append_printf(out, " raises error %u of its list", deviation->option);
    }
    g_string_append_c(out, '\n');
}

char *explain_deviations(const Scenario *scenario, RuntimeId runtime, const Execution *execution) {
    GString *out = g_string_new(NULL);
    uint32_t count = execution->deviations->len;
    for (uint32_t i = 0; i < count; i++) {
        const Deviation *deviation = &g_array_index(execution->deviations, Deviation, i);
        if (i < MAX_LINES || deviation->kind == NOTE_OUTSIDE)
            tell(out, scenario, runtime, deviation);
    }
    if (count > MAX_LINES)
        g_string_append_printf(out, "and so on: %u in all\n", count);
    return g_string_free(out, false);
}

char *explain_assumptions(const Scenario *scenario, const Execution *execution) {
    GString *out = g_string_new(NULL);
    for (uint32_t i = 0; i < scenario->assumption_count; i++) {
        const Assumption *assumption = &scenario->assumptions[i];
        if (!execution->assumed[i])
            continue;
        write_site(out, "", &scenario->program, assumption->site);
        g_string_append(out, ": ");
        write_printable(out, assumption->text, strlen(assumption->text));
        g_string_append_c(out, '\n');
    }
    return g_string_free(out, false);
}
