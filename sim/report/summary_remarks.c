// Searches as cases and remarks. Runtimes that come to the same are told together.
#include "report/summary.h"

#include "api/event_text.h"

// Equal for searches that there is no need to tell twice; empty if there is nothing to tell.
static char *gist_of(const SearchResult *search) {
    GString *gist = g_string_new(search->verdict == VERDICT_UNDECIDED ? "undecided" : NULL);
    for (uint32_t i = 0; i < search->failures->len; i++)
        g_string_append(gist, g_array_index(search->failures, Execution, i).failure);
    for (uint32_t i = 0; i < search->warnings->len; i++) {
        const Warning *warning = &g_array_index(search->warnings, Warning, i);
        g_string_append_printf(gist, " %u@%u", warning->hazard, warning->site);
    }
    for (uint32_t i = 0;
         search->unmatched && search->verdict == VERDICT_HOLDS && i < search->unmatched->len; i++)
        g_string_append_printf(gist, " @%u", g_array_index(search->unmatched, SiteId, i));
    return g_string_free(gist, FALSE);
}

// Runs the counterexample to see where it fails. The place points into the result.
static CancelsimResult *locate_failure(const Summary *summary, const Execution *execution,
                                       CancelsimPlace *place) {
    CancelsimError *error = NULL;
    CancelsimResult *result =
        summary_run(summary, execution, NULL, NULL, &(RunExtras){.skip_evidence = true}, &error);
    cancelsim_error_free(error);
    for (size_t i = result ? result->finding_count : 0; i-- > 0;)
        if (result->findings[i].severity == CANCELSIM_FAILURE)
            *place = result->findings[i].place;
    return result;
}

static void remark_on_group(Remarks *remarks, const Summary *summary, RuntimeSet runtimes,
                            bool colour) {
    const SearchResult *search = summary->results[leading_runtime(runtimes)];
    Remark about = {.kind = CASE_SEARCH, .runtimes = runtimes};
    const char *title = "explore met hazards";
    CancelsimPlace place = {.file = remarks->path};
    CancelsimResult *witnessed = NULL;
    if (search->verdict == VERDICT_FAILS) {
        about.status = CASE_FAILED;
        title = "explore found a counterexample";
        witnessed = locate_failure(summary, summary_first_failure(summary, runtimes), &place);
    } else if (search->verdict == VERDICT_UNDECIDED) {
        about.status = CASE_UNDECIDED;
        title = "explore has no verdict";
    } else {
        SiteId site = search->warnings->len ? g_array_index(search->warnings, Warning, 0).site
                                            : g_array_index(search->unmatched, SiteId, 0);
        title = search->warnings->len ? title : "an expectation tested nothing";
        place = site ? place_of_site(&summary->scenario->program, site) : place;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    Terminal terminal = {text, colour};
    terminal_heading(terminal, place, about.status ? CANCELSIM_FAILURE : CANCELSIM_WARNING, title,
                     runtimes);
    if (about.status)
        terminal_search_verdict(terminal, summary, runtimes);
    terminal_counterexamples(terminal, summary, runtimes);
    remarks_add(remarks, about, place, title, text->str);
    cancelsim_result_free(witnessed);
}

void remarks_add_searches(Remarks *remarks, const Summary *summary, bool colour) {
    RuntimeSet searched = summary_runtimes(summary);
    char *gists[RUNTIME_COUNT] = {0};
    FOR_EACH_RUNTIME (id, searched) {
        remarks_add_case(remarks, CASE_SEARCH, runtime_bit(id));
        gists[id] = gist_of(summary->results[id]);
    }
    RuntimeSet told = 0;
    FOR_EACH_RUNTIME (id, searched) {
        RuntimeSet alike = 0;
        for (RuntimeId other = id; gists[id] && *gists[id] && other < RUNTIME_COUNT; other++)
            alike |= g_strcmp0(gists[id], gists[other]) == 0 ? runtime_bit(other) : 0;
        if (alike & ~told)
            remark_on_group(remarks, summary, alike, colour);
        told |= alike;
        g_free(gists[id]);
    }
}
