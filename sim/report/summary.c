#include "report/summary.h"

#include "check/expectations.h"
#include "report/explanation.h"

// How much of a long timeline is shown, around the failure.
enum {
    EVENTS_BEFORE = 60,
    EVENTS_AFTER = 20,
};

RuntimeSet summary_runtimes(const Summary *summary) {
    RuntimeSet runtimes = 0;
    FOR_EACH_RUNTIME (id, ON_ALL)
        runtimes |= summary->results[id] ? runtime_bit(id) : 0;
    return runtimes;
}

RuntimeSet summary_runtimes_with(const Summary *summary, SearchVerdict verdict) {
    RuntimeSet runtimes = 0;
    FOR_EACH_RUNTIME (id, summary_runtimes(summary))
        runtimes |= summary->results[id]->verdict == verdict ? runtime_bit(id) : 0;
    return runtimes;
}

SearchVerdict summary_verdict(const Summary *summary, RuntimeSet runtimes) {
    SearchVerdict worst = VERDICT_HOLDS;
    FOR_EACH_RUNTIME (id, runtimes)
        worst = MAX(worst, summary->results[id]->verdict);
    return worst;
}

// One failure, as the first runtime to have it found it.
typedef struct SharedFailure {
    const Execution *execution;
    RuntimeId runtime;
    RuntimeSet runtimes;
} SharedFailure;

static void share_failure(GArray *shared, const Execution *execution, RuntimeId runtime) {
    for (uint32_t i = 0; i < shared->len; i++) {
        SharedFailure *known = &g_array_index(shared, SharedFailure, i);
        if (strcmp(known->execution->failure, execution->failure) == 0 &&
            !(known->runtimes & runtime_bit(runtime))) {
            known->runtimes |= runtime_bit(runtime);
            return;
        }
    }
    g_array_append_vals(shared, &(SharedFailure){execution, runtime, runtime_bit(runtime)}, 1);
}

// An array of SharedFailure: those of the newest CPython first, and of them the simplest.
static GArray *shared_failures(const Summary *summary, RuntimeSet runtimes) {
    GArray *shared = g_array_new(FALSE, FALSE, sizeof(SharedFailure));
    for (RuntimeSet left = runtimes; left; left &= ~runtime_bit(leading_runtime(left))) {
        const GArray *failures = summary->results[leading_runtime(left)]->failures;
        for (uint32_t i = 0; i < failures->len; i++)
            share_failure(shared, &g_array_index(failures, Execution, i), leading_runtime(left));
    }
    return shared;
}

const Execution *summary_first_failure(const Summary *summary, RuntimeSet runtimes) {
    g_autoptr(GArray) shared = shared_failures(summary, runtimes);
    return shared->len ? g_array_index(shared, SharedFailure, 0).execution : NULL;
}

uint32_t summary_failure_count(const Summary *summary, RuntimeSet runtimes) {
    g_autoptr(GArray) shared = shared_failures(summary, runtimes);
    return shared->len;
}

typedef struct TimelineWindow {
    Timeline *timeline;
    uint64_t first;
    uint64_t last;
} TimelineWindow;

static bool show_event(const CancelsimEvent *event, void *context) {
    const TimelineWindow *window = context;
    if (event->seq >= window->first && event->seq <= window->last)
        timeline_add(event, window->timeline);
    return event->seq < window->last;
}

static void say_run(Terminal terminal, const Summary *summary, const Execution *execution) {
    TimelineWindow window = {.first = MAX(execution->failed_at, EVENTS_BEFORE + 1) - EVENTS_BEFORE};
    window.last = window.first + EVENTS_BEFORE + EVENTS_AFTER;
    g_string_append_c(terminal.out, '\n');
    if (window.first > 1)
        terminal_say(terminal, STYLE_DIM, "... after %" PRIu64 " events\n", window.first - 1);
    window.timeline = timeline_new(terminal, "", false);
    if (summary->scenario->is_python)
        timeline_set_home(window.timeline, summary->scenario->path);
    Summary plain = *summary;
    plain.run_options.trace_all = false;
    CancelsimError *error = NULL;
    CancelsimResult *run = summary_run(&plain, execution, show_event, &window,
                                       &(RunExtras){.skip_evidence = true}, &error);
    timeline_end(window.timeline);
    if (!run) {
        g_string_append(terminal.out, error->message);
        cancelsim_error_free(error);
        return;
    }
    if (run->event_count > window.last)
        terminal_say(terminal, STYLE_DIM, "... and %" PRIu64 " more\n",
                     run->event_count - window.last);
    for (size_t i = 0; i < run->finding_count; i++)
        if (run->findings[i].severity != CANCELSIM_WARNING) {
            g_string_append_c(terminal.out, '\n');
            terminal_finding(terminal, &run->findings[i], 0);
        }
    cancelsim_result_free(run);
}

// `told` has the texts of those that an earlier failure rested on.
static void say_assumptions(Terminal terminal, const Summary *summary, const Execution *execution,
                            GHashTable *told) {
    const Scenario *scenario = summary->scenario;
    for (uint32_t i = 0; !summary->lists_assumptions && i < scenario->assumption_count; i++)
        if (execution->assumed[i] && g_hash_table_add(told, (char *)scenario->assumptions[i].text))
            terminal_assumption(terminal, scenario, scenario->assumptions[i]);
}

static void say_failures(Terminal terminal, const Summary *summary, RuntimeSet runtimes) {
    g_autoptr(GArray) shared = shared_failures(summary, runtimes);
    g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < shared->len; i++) {
        const SharedFailure *failure = &g_array_index(shared, SharedFailure, i);
        terminal_say(terminal, STYLE_BAD, "\n%s: ", i == 0 ? "counterexample" : "another failure");
        terminal_say(terminal, STYLE_BOLD, "%s", failure->execution->failure);
        if (failure->runtimes != runtimes) {
            g_string_append(terminal.out, ", on ");
            write_runtimes(terminal.out, failure->runtimes);
        }
        g_string_append_c(terminal.out, '\n');
        g_autofree char *deviations =
            explain_deviations(summary->scenario, failure->runtime, failure->execution);
        terminal_indented(terminal, *deviations ? g_strchomp(deviations) : "in the plain run");
        say_assumptions(terminal, summary, failure->execution, told);
        if (i == 0)
            say_run(terminal, summary, failure->execution);
    }
}

static void say_warnings(Terminal terminal, const Summary *summary, RuntimeSet runtimes) {
    g_autoptr(GHashTable) told = g_hash_table_new(NULL, NULL);
    FOR_EACH_RUNTIME (id, runtimes) {
        const GArray *warnings = summary->results[id]->warnings;
        for (uint32_t i = 0; i < warnings->len; i++) {
            const Warning *warning = &g_array_index(warnings, Warning, i);
            if (!g_hash_table_add(told, warning_identity(warning)))
                continue;
            terminal_say(terminal, STYLE_WARNING,
                         "%swarning: ", g_hash_table_size(told) == 1 ? "\n" : "");
            g_string_append_printf(terminal.out, "some runs have %s",
                                   hazard_info[warning->hazard].name);
            write_site(terminal.out, " at ", &summary->scenario->program, warning->site);
            g_string_append(terminal.out, ": ");
            terminal_quote(terminal, STYLE_PLAIN, warning->message);
            g_string_append_c(terminal.out, '\n');
        }
    }
    if (g_hash_table_size(told) > 0)
        terminal_say(terminal, STYLE_DIM, "  --deny NAME gives a counterexample for one\n");
}

// Only a finished search can tell.
static void say_unmatched(Terminal terminal, const Summary *summary, RuntimeSet runtimes) {
    g_autoptr(GHashTable) told = g_hash_table_new(NULL, NULL);
    FOR_EACH_RUNTIME (id, runtimes & summary_runtimes_with(summary, VERDICT_HOLDS)) {
        const GArray *sites = summary->results[id]->unmatched;
        for (uint32_t i = 0; sites && i < sites->len; i++) {
            SiteId site = g_array_index(sites, SiteId, i);
            if (!g_hash_table_add(told, GUINT_TO_POINTER(site)))
                continue;
            terminal_say(terminal, STYLE_WARNING, "\nwarning: ");
            g_string_append(terminal.out, "no run matched the first pattern of the expectation");
            write_site(terminal.out, " at ", &summary->scenario->program, site);
            g_string_append_printf(terminal.out, ", so on %s it tested nothing\n",
                                   runtime_name(id));
        }
    }
}

void terminal_counterexamples(Terminal terminal, const Summary *summary, RuntimeSet runtimes) {
    say_failures(terminal, summary, runtimes);
    say_warnings(terminal, summary, runtimes);
    say_unmatched(terminal, summary, runtimes);
}
