#include "api/library.h"
#include "search/reach/proof.h"

#include <stdio.h>

typedef struct OwnedSearch {
    CancelsimSearch shown;
    GStringChunk *text;
} OwnedSearch;

static bool read_options(const Scenario *scenario, const CancelsimSearchOptions *given,
                         SearchOptions *options, CancelsimError **error) {
    RuntimeId runtime;
    if (!runtime_for(scenario, given->runtime, &runtime, error))
        return false;
    if ((given->has_until && given->until_ns < 0) || !(given->max_seconds >= 0)) {
        *error = error_new("until_ns or max_seconds is below zero");
        return false;
    }
    *options = search_default_options(runtime);
    options->limits = limits_for_machine(given->limits);
    options->until_ns = given->has_until ? given->until_ns : NO_TIME;
    options->jobs = given->jobs ? MIN(given->jobs, options->jobs) : options->jobs;
    options->max_seconds = given->max_seconds > 0 ? given->max_seconds : options->max_seconds;
    options->max_bytes = given->max_bytes ? given->max_bytes : options->max_bytes;
    options->max_states = given->max_states ? given->max_states : options->max_states;
    return hazards_named(given->deny, &options->denied, error) &&
           hazards_named(given->allow, &options->allowed, error);
}

static CancelsimCounterexample *counterexamples_of(const GArray *failures, GStringChunk *text) {
    CancelsimCounterexample *shown = g_new(CancelsimCounterexample, failures->len);
    for (uint32_t i = 0; i < failures->len; i++) {
        const Execution *execution = &g_array_index(failures, Execution, i);
        shown[i] = (CancelsimCounterexample){g_string_chunk_insert(text, execution->failure),
                                             g_string_chunk_insert(text, execution->witness)};
    }
    return shown;
}

static CancelsimSearchWarning *warnings_of(const Program *program, const GArray *warnings,
                                           GStringChunk *text) {
    CancelsimSearchWarning *shown = g_new(CancelsimSearchWarning, warnings->len);
    for (uint32_t i = 0; i < warnings->len; i++) {
        const Warning *warning = &g_array_index(warnings, Warning, i);
        const Site *site = &program->sites[warning->site];
        shown[i] = (CancelsimSearchWarning){
            hazard_info[warning->hazard].name,
            {g_string_chunk_insert(text, program_text(program, site->file)), site->line,
             site->column},
            g_string_chunk_insert(text, warning->message)};
    }
    return shown;
}

CancelsimSearch *cancelsim_explore(const CancelsimScenario *scenario,
                                   const CancelsimSearchOptions *options, CancelsimError **error) {
    static const CancelsimVerdict verdicts[] = {[VERDICT_HOLDS] = CANCELSIM_HOLDS,
                                                [VERDICT_UNDECIDED] = CANCELSIM_UNDECIDED,
                                                [VERDICT_FAILS] = CANCELSIM_FAILS};
    SearchOptions settings;
    if (!read_options(scenario, options ? options : &(CancelsimSearchOptions){0}, &settings, error))
        return NULL;
    SearchResult *result = search_for_proof(scenario, &settings);
    OwnedSearch *search = NULL;
    if (result->refusal) {
        *error = error_about(result->refusal);
    } else {
        search = g_new(OwnedSearch, 1);
        search->text = g_string_chunk_new(BUFSIZ);
        search->shown = (CancelsimSearch){
            .verdict = verdicts[result->verdict],
            .runtime = runtime_name(settings.runtime),
            .unfinished =
                g_string_chunk_insert(search->text, result->unfinished ? result->unfinished : ""),
            .states = result->coverage.states,
            .counterexamples = counterexamples_of(result->failures, search->text),
            .counterexample_count = result->failures->len,
            .warnings = warnings_of(&scenario->program, result->warnings, search->text),
            .warning_count = result->warnings->len};
    }
    search_result_free(result);
    return search ? &search->shown : NULL;
}

void cancelsim_search_free(CancelsimSearch *search) {
    if (!search)
        return;
    g_free((void *)search->counterexamples);
    g_free((void *)search->warnings);
    g_string_chunk_free(((OwnedSearch *)search)->text);
    g_free(search);
}
