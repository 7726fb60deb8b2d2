// The verdict of some searches, and how far it goes.
#include "report/summary.h"

#include "check/expectations.h"
#include "search/reach/reach.h"

enum {
    MAX_UNREACHED_LISTED = 10
};

static void write_target(GString *out, const TaskPattern *pattern) {
    write_printable(out, pattern->name.bytes, pattern->name.length);
    g_string_append(out, pattern->any_repeat ? "#*" : "");
}

static void write_outside_bounds(GString *out, const Exploration *bounds) {
    bool cancels = bounds->cancel_count && bounds->max_cancels;
    g_string_append(out, cancels ? "up to " : "no outside cancel");
    if (cancels)
        write_counted(out, bounds->max_cancels, "outside cancel");
    for (uint32_t i = 0; cancels && i < bounds->cancel_count; i++) {
        g_string_append(out, i == 0 ? " of " : " or ");
        if (bounds->cancels_entry)
            g_string_append(out, "the main task");
        else
            write_target(out, &bounds->cancel[i]);
    }
    if (bounds->interrupt)
        g_string_append(out, ", a Ctrl-C");
    for (uint32_t i = 0; i < bounds->external_count; i++) {
        g_string_append(out, ", up to ");
        write_counted(out, bounds->externals[i].max, "call");
        g_string_append(out, " of ");
        write_printable(out, bounds->externals[i].name, strlen(bounds->externals[i].name));
    }
}

static void write_bounds(GString *out, const Summary *summary, const SearchResult *result) {
    const Exploration *bounds = &result->bounds;
    write_outside_bounds(out, bounds);
    if (bounds->ties && bounds->ties != UNLIMITED) {
        g_string_append(out, ", up to ");
        write_counted(out, bounds->ties, "reordering");
        g_string_append(out, " of simultaneous events");
    } else {
        g_string_append_printf(out, ", simultaneous events in %s order",
                               bounds->ties ? "any" : "their usual");
    }
    if (summary->scenario->assumption_count || result->gaps->len) {
        g_string_append(out, ", up to ");
        write_counted(out, bounds->guesses, "surprise");
        g_string_append(out, " from unknown code");
    }
    for (Doubt doubt = 0; doubt < DOUBT_COUNT; doubt++)
        if (bounds->doubts >> doubt & 1)
            g_string_append_printf(out, ", also where %s", doubt_meanings[doubt]);
    g_string_append(out, ", every duration and choice");
    int64_t until_ns = search_until_ns(summary->scenario, &summary->options);
    if (until_ns != NO_TIME) {
        g_string_append(out, ", until ");
        write_seconds(out, until_ns);
        g_string_append(out, result->holds_past_until ? " or any other time" : "");
    }
}

// What any of the searches reached. Every runtime has the same points.
static GArray *points_reached(const Summary *summary, RuntimeSet runtimes) {
    GArray *points = g_array_copy(summary->results[leading_runtime(runtimes)]->reached);
    FOR_EACH_RUNTIME (id, runtimes) {
        const GArray *others = summary->results[id]->reached;
        for (uint32_t i = 0; i < others->len; i++) {
            const ReachPoint *other = &g_array_index(others, ReachPoint, i);
            for (uint32_t j = 0; j < points->len; j++) {
                ReachPoint *point = &g_array_index(points, ReachPoint, (i + j) % points->len);
                if (point->site != other->site || point->kind != other->kind)
                    continue;
                point->is_reached |= other->is_reached;
                point->is_cancelled |= other->is_cancelled;
                break;
            }
        }
    }
    return points;
}

static void say_never_reached(Terminal terminal, const Scenario *scenario, SiteId site) {
    Diagnostic *line = scenario_diagnose(scenario, site, "%s", "");
    write_site(terminal.out, "  never reached: ", &scenario->program, site);
    terminal_say(terminal, STYLE_DIM, "%s%s", *line->excerpt ? ": " : "", line->excerpt);
    g_string_append_c(terminal.out, '\n');
    diagnostic_free(line);
}

static void say_unreached(Terminal terminal, const Summary *summary, const GArray *points) {
    uint32_t most = summary->lists_assumptions ? UINT32_MAX : MAX_UNREACHED_LISTED;
    uint32_t count = 0;
    for (uint32_t i = 0; i < points->len; i++) {
        const ReachPoint *point = &g_array_index(points, ReachPoint, i);
        if (!point->is_reached && count++ < most)
            say_never_reached(terminal, summary->scenario, point->site);
    }
    for (uint32_t i = 0; i < summary->scenario->unnamed_count; i++)
        if (count++ < most)
            say_never_reached(terminal, summary->scenario, summary->scenario->unnamed[i]);
    if (count > most)
        g_string_append_printf(terminal.out, "  never reached: %u more (--verbose lists them)\n",
                               count - most);
}

static void say_reach(Terminal terminal, const Summary *summary, RuntimeSet runtimes) {
    g_autoptr(GArray) points = points_reached(summary, runtimes);
    ReachCounts counts = reach_count(points);
    GString *out = terminal.out;
    g_string_append_printf(out, "  reached: %u of ", counts.awaits_reached);
    write_counted(out, counts.awaits, "await");
    g_string_append_printf(out, ", and cancelled %u", counts.awaits_cancelled);
    if (counts.handlers) {
        g_string_append_printf(out, "; %u of ", counts.handlers_reached);
        write_counted(out, counts.handlers, "except clause");
    }
    g_string_append_c(out, '\n');
    // A search that fails stops early, and a shard sees only its part.
    if (summary_verdict(summary, runtimes) != VERDICT_FAILS && summary->options.shard_count == 1)
        say_unreached(terminal, summary, points);
}

static void say_headline(Terminal terminal, const Summary *summary, RuntimeSet runtimes) {
    const SearchOptions *options = &summary->options;
    SearchVerdict verdict = summary_verdict(summary, runtimes);
    GString *out = terminal.out;
    terminal_verdict_label(terminal, verdict);
    if (verdict == VERDICT_FAILS)
        write_counted(out, summary_failure_count(summary, runtimes), "counterexample");
    else
        g_string_append(out, verdict == VERDICT_HOLDS ? "no run fails" : "no failure so far");
    if (options->shard_count > 1)
        g_string_append_printf(out, " in shard %u of %u (`cancelsim merge` gives the verdict)",
                               options->shard, options->shard_count);
    if (options->all) {
        const SearchResult *result = summary->results[leading_runtime(runtimes)];
        g_string_append(out, ", among ");
        write_counted(out, result->runs->len + result->failures->len, "distinct run");
    }
    g_string_append(out, " in ");
    terminal_quote(terminal, STYLE_BOLD, summary->scenario->path);
    if (summary->test) {
        g_string_append(out, "::");
        terminal_quote(terminal, STYLE_BOLD, summary->test);
    }
    g_string_append(out, " on ");
    write_runtimes(out, runtimes & summary_runtimes_with(summary, verdict));
    for (SearchVerdict other = verdict; other-- > 0;) {
        RuntimeSet others = runtimes & summary_runtimes_with(summary, other);
        if (others)
            g_string_append_printf(out, "; %s on ", other ? "undecided" : "no run fails");
        write_runtimes(out, others);
    }
    g_string_append_c(out, '\n');
}

static void say_why_unfinished(Terminal terminal, const Summary *summary, RuntimeSet runtimes) {
    RuntimeSet told = 0;
    FOR_EACH_RUNTIME (id, runtimes) {
        const char *reason = summary->results[id]->unfinished;
        if (!reason || told & runtime_bit(id))
            continue;
        RuntimeSet alike = 0;
        FOR_EACH_RUNTIME (other, runtimes)
            alike |=
                g_strcmp0(reason, summary->results[other]->unfinished) ? 0 : runtime_bit(other);
        told |= alike;
        terminal_say(terminal, STYLE_WARNING, "  the search is unfinished");
        g_string_append(terminal.out, alike == runtimes ? "" : " on ");
        write_runtimes(terminal.out, alike == runtimes ? 0 : alike);
        g_string_append_printf(terminal.out, ": %s\n", reason);
    }
}

static void say_uncaught(Terminal terminal, const Summary *summary, RuntimeSet runtimes) {
    g_autoptr(GHashTable) told = g_hash_table_new(NULL, NULL);
    FOR_EACH_RUNTIME (id, runtimes) {
        const GArray *uncaught = summary->results[id]->uncaught;
        for (uint32_t i = 0; i < uncaught->len; i++) {
            const Warning *error = &g_array_index(uncaught, Warning, i);
            if (!g_hash_table_add(told, warning_identity(error)))
                continue;
            terminal_say(terminal, STYLE_WARNING, "  note: ");
            g_string_append(terminal.out, "some runs end with an uncaught ");
            terminal_quote(terminal, STYLE_BAD, error->message);
            write_site(terminal.out, " from ", &summary->scenario->program, error->site);
            g_string_append(terminal.out, ", which only an `outcome` expectation fails\n");
        }
    }
}

void terminal_search_verdict(Terminal terminal, const Summary *summary, RuntimeSet runtimes) {
    SearchVerdict verdict = summary_verdict(summary, runtimes);
    say_headline(terminal, summary, runtimes);
    say_why_unfinished(terminal, summary, runtimes);
    say_reach(terminal, summary, runtimes);
    const SearchResult *leading =
        summary->results[leading_runtime(runtimes & summary_runtimes_with(summary, verdict))];
    g_string_append(terminal.out, "  bounds: ");
    write_bounds(terminal.out, summary, leading);
    Coverage coverage = {0};
    FOR_EACH_RUNTIME (id, runtimes)
        coverage_add(&coverage, &summary->results[id]->coverage);
    g_string_append(terminal.out, "\n  covered: ");
    write_coverage(terminal.out, &coverage);
    g_string_append_c(terminal.out, '\n');
    if (verdict != VERDICT_FAILS)
        say_uncaught(terminal, summary, runtimes);
    terminal_gaps(terminal, summary->scenario, leading->gaps);
    if (summary->lists_assumptions || verdict != VERDICT_FAILS)
        terminal_assumptions(terminal, summary->scenario, NULL, summary->lists_assumptions);
}
