#include "report/summary.h"

#include "check/expectations.h"
#include "report/explanation.h"

// How much of a long timeline is shown, around the failure.
enum {
    EVENTS_BEFORE = 60,
    EVENTS_AFTER = 20,
};

static void say_lines(Terminal terminal, const char *before, const char *lines) {
    for (const char *end; (end = strchr(lines, '\n')); lines = end + 1)
        g_string_append_printf(terminal.out, "  %s%.*s\n", before, (int)(end - lines), lines);
}

typedef struct Excerpt {
    Timeline *timeline;
    uint64_t first;
    uint64_t last;
} Excerpt;

static bool show_event(const CancelsimEvent *event, void *context) {
    const Excerpt *excerpt = context;
    if (event->seq >= excerpt->first && event->seq <= excerpt->last)
        timeline_add(event, excerpt->timeline);
    return event->seq < excerpt->last;
}

static void say_run(Terminal terminal, const Summary *summary, const Execution *execution) {
    Excerpt excerpt = {.first = MAX(execution->failed_at, EVENTS_BEFORE + 1) - EVENTS_BEFORE};
    excerpt.last = excerpt.first + EVENTS_BEFORE + EVENTS_AFTER;
    g_string_append_c(terminal.out, '\n');
    if (excerpt.first > 1)
        terminal_say(terminal, STYLE_DIM, "... after %" PRIu64 " events\n", excerpt.first - 1);
    excerpt.timeline = timeline_new(terminal, "", false);
    Summary plain = *summary;
    plain.run_options.trace_all = false;
    CancelsimError *error = NULL;
    CancelsimResult *run = summary_run(&plain, execution, show_event, &excerpt,
                                       &(RunExtras){.skip_evidence = true}, &error);
    timeline_end(excerpt.timeline);
    if (!run) {
        g_string_append(terminal.out, error->message);
        cancelsim_error_free(error);
        return;
    }
    if (run->event_count > excerpt.last)
        terminal_say(terminal, STYLE_DIM, "... and %" PRIu64 " more\n",
                     run->event_count - excerpt.last);
    for (size_t i = 0; i < run->finding_count; i++)
        if (run->findings[i].severity != CANCELSIM_WARNING) {
            g_string_append_c(terminal.out, '\n');
            terminal_finding(terminal, &run->findings[i], 0);
        }
    cancelsim_result_free(run);
}

static void say_failure(Terminal terminal, const Summary *summary, const Execution *execution,
                        const char *title) {
    g_autofree char *deviations =
        explain_deviations(summary->scenario, summary->options->runtime, execution);
    g_autofree char *assumptions = explain_assumptions(summary->scenario, execution);
    terminal_say(terminal, STYLE_BAD, "\n%s: ", title);
    terminal_say(terminal, STYLE_BOLD, "%s\n", execution->failure);
    say_lines(terminal, "", *deviations ? deviations : "in the plain run\n");
    say_lines(terminal, "rests on what is assumed at ", assumptions);
}

void terminal_counterexamples(Terminal terminal, const Summary *summary) {
    const SearchResult *result = summary->result;
    for (uint32_t i = 0; i < result->failures->len; i++) {
        const Execution *execution = &g_array_index(result->failures, Execution, i);
        say_failure(terminal, summary, execution, i == 0 ? "counterexample" : "another failure");
        if (i == 0)
            say_run(terminal, summary, execution);
    }
    for (uint32_t i = 0; i < result->warnings->len; i++) {
        const Warning *warning = &g_array_index(result->warnings, Warning, i);
        terminal_say(terminal, STYLE_WARNING, "%swarning: ", i == 0 ? "\n" : "");
        g_string_append_printf(terminal.out, "some runs have %s",
                               hazard_info[warning->hazard].name);
        write_site(terminal.out, " at ", &summary->scenario->program, warning->site);
        g_string_append(terminal.out, ": ");
        terminal_quote(terminal, STYLE_PLAIN, warning->message);
        g_string_append_c(terminal.out, '\n');
    }
    if (result->warnings->len > 0)
        terminal_say(terminal, STYLE_DIM, "  --deny NAME gives a counterexample for one\n");
}

static void write_target(GString *out, const TaskPattern *pattern) {
    write_printable(out, pattern->name.bytes, pattern->name.length);
    g_string_append(out, pattern->any_repeat ? "#*" : "");
}

static void write_outside_bounds(GString *out, const Summary *summary) {
    const Exploration *exploration = &summary->scenario->explore;
    if (exploration->cancel_count == 0 || exploration->max_cancels == 0) {
        g_string_append(out, "no outside cancel");
    } else {
        g_string_append(out, "up to ");
        write_counted(out, exploration->max_cancels, "outside cancel");
        for (uint32_t i = 0; i < exploration->cancel_count; i++) {
            g_string_append(out, i == 0 ? " of " : " or ");
            if (exploration->cancels_entry)
                g_string_append(out, "the main task");
            else
                write_target(out, &exploration->cancel[i]);
        }
        if (summary->result->coverage.cancels == 0 && !summary->result->unfinished &&
            summary->result->failures->len == 0 && summary->options->shard_count == 1)
            g_string_append(out, " (but no such task was ever there to cancel)");
    }
    if (exploration->interrupt)
        g_string_append(out, ", a Ctrl-C");
    for (uint32_t i = 0; i < exploration->external_count; i++) {
        g_string_append(out, ", up to ");
        write_counted(out, exploration->externals[i].max, "call");
        g_string_append(out, " of ");
        write_printable(out, exploration->externals[i].name,
                        strlen(exploration->externals[i].name));
    }
}

static void write_bounds(GString *out, const Summary *summary) {
    uint32_t ties = summary->scenario->explore.ties;
    write_outside_bounds(out, summary);
    g_string_append(out, ties == UNLIMITED ? ", ties in any order"
                         : ties            ? ", up to "
                                           : ", ties in the plain order");
    if (ties && ties != UNLIMITED) {
        write_counted(out, ties, "departure");
        g_string_append(out, " at ties");
    }
    g_string_append(out, ", every duration and choice");
    int64_t until_ns = search_until_ns(summary->scenario, summary->options);
    if (until_ns != NO_TIME) {
        g_string_append(out, ", until ");
        write_seconds(out, until_ns);
        g_string_append(out, summary->result->holds_past_until ? " or any other time" : "");
    }
}

void terminal_search_verdict(Terminal terminal, const Summary *summary) {
    const SearchResult *result = summary->result;
    const SearchOptions *options = summary->options;
    GString *out = terminal.out;
    terminal_verdict_label(terminal, result->verdict);
    if (result->verdict == VERDICT_FAILS)
        write_counted(out, result->failures->len, "counterexample");
    else
        g_string_append(out, result->unfinished ? "no failure so far" : "no run fails");
    if (options->shard_count > 1)
        g_string_append_printf(out, " in shard %u of %u (`cancelsim merge` gives the verdict)",
                               options->shard, options->shard_count);
    if (options->all) {
        g_string_append(out, ", among ");
        write_counted(out, result->runs->len + result->failures->len, "distinct run");
    }
    if (result->unfinished)
        g_string_append_printf(out, "; the search is unfinished: %s", result->unfinished);
    g_string_append(out, "\n  bounds: ");
    write_bounds(out, summary);
    g_string_append(out, "\n  covered: ");
    write_coverage(out, &result->coverage);
    g_string_append_c(out, '\n');

    for (uint32_t i = 0; result->verdict != VERDICT_FAILS && i < result->uncaught->len; i++) {
        const Warning *error = &g_array_index(result->uncaught, Warning, i);
        terminal_say(terminal, STYLE_WARNING, "  note: ");
        g_string_append(out, "some runs end with an uncaught ");
        terminal_quote(terminal, STYLE_BAD, error->message);
        write_site(out, " from ", &summary->scenario->program, error->site);
        g_string_append(out, ", which only an `outcome` expectation fails\n");
    }
}
