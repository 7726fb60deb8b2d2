#include "report/summary.h"

#include "store/searches.h"

CancelsimResult *summary_run(const Summary *summary, const Execution *execution,
                             CancelsimEventHandler *on_event, void *context,
                             const RunExtras *extras, CancelsimError **error) {
    Diagnostic *diagnostic = NULL;
    Scenario *witness = execution_load(execution, summary->scenario, &diagnostic);
    if (!witness) {
        *error = error_from_diagnostic(diagnostic);
        return NULL;
    }
    CancelsimOptions options = {.deny = summary->run_options.deny,
                                .allow = summary->run_options.allow,
                                .trace_all = summary->run_options.trace_all,
                                .on_event = on_event,
                                .context = context};
    Limits *limits = &simulator_machine(summary->simulator)->limits;
    uint64_t usual_steps = limits->steps;
    limits->steps = execution->steps;
    CancelsimResult *result = simulator_run(summary->simulator, witness, &options, extras, error);
    limits->steps = usual_steps;
    scenario_free(witness);
    return result;
}

// Everything that decides how the space is dealt out.
static char *identity_of(const Summary *summary, RuntimeId runtime, const char *bounds) {
    const SearchOptions *options = &summary->options;
    const Limits *limits = &options->limits;
    g_autofree char *text = g_strdup_printf(
        CANCELSIM_VERSION " %s %u %u %u %" PRIu64 " %u %" PRIu64 " %" PRIu64 " %u %u %s %.*s",
        runtime_name(runtime), options->shard_count, options->denied, options->allowed,
        options->random_runs, options->seed, limits->steps, limits->memory_bytes, limits->tasks,
        limits->recursion, bounds, (int)summary->scenario->text.length,
        summary->scenario->text.bytes);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

static bool add_search(const Summary *summary, RuntimeId runtime, Store *store, GArray *runs,
                       CancelsimError **error) {
    const SearchResult *result = summary->results[runtime];
    g_autoptr(GString) bounds = g_string_new(NULL);
    g_autoptr(GString) coverage = g_string_new(NULL);
    json_bounds(&(Json){.out = bounds}, NULL, summary, runtime);
    json_coverage(&(Json){.out = coverage}, NULL, &result->coverage, result->unfinished);
    g_autofree char *identity = identity_of(summary, runtime, bounds->str);
    StoredSearch search = {.scenario = (char *)summary->scenario->path,
                           .runtime = (char *)runtime_name(runtime),
                           .identity = identity,
                           .shard = summary->options.shard,
                           .shard_count = summary->options.shard_count,
                           .verdict = (char *)verdict_name(result->verdict),
                           .bounds = bounds->str,
                           .coverage = coverage->str};
    GError *problem = NULL;
    if (store_add_search(store, &search, (FoundRun *)(void *)runs->data, runs->len, &problem))
        return true;
    *error = error_from_glib(problem);
    return false;
}

static Execution *execution_at(const SearchResult *result, uint32_t index) {
    return index < result->failures->len
               ? &g_array_index(result->failures, Execution, index)
               : &g_array_index(result->runs, Execution, index - result->failures->len);
}

static bool store_one(const Summary *summary, RuntimeId runtime, Store *store,
                      CancelsimError **error) {
    const SearchResult *search = summary->results[runtime];
    g_autoptr(GArray) runs = found_runs_new();
    uint32_t count = search->failures->len + search->runs->len;
    for (uint32_t i = 0; i < count; i++) {
        const Execution *execution = execution_at(search, i);
        FoundRun run = {.failure = g_strdup(execution->failure),
                        .key = g_strdup(execution->key),
                        .cost = execution->cost};
        RunExtras extras = {.recording = &run.recording, .skip_evidence = true};
        CancelsimResult *result = summary_run(summary, execution, NULL, NULL, &extras, error);
        g_array_append_val(runs, run);
        if (!result)
            return false;
        cancelsim_result_free(result);
    }
    if (!add_search(summary, runtime, store, runs, error))
        return false;
    for (uint32_t i = 0; i < count; i++)
        execution_at(search, i)->run_id = g_array_index(runs, FoundRun, i).run_id;
    return true;
}

bool summary_store(const Summary *summary, Store *store, CancelsimError **error) {
    // The last to be stored is the one that `why` and `report` take.
    RuntimeSet failed = summary_runtimes_with(summary, VERDICT_FAILS);
    RuntimeSet last = failed ? runtime_bit(leading_runtime(failed)) : 0;
    FOR_EACH_RUNTIME (id, summary_runtimes(summary) & ~last)
        if (!store_one(summary, id, store, error))
            return false;
    return !failed || store_one(summary, leading_runtime(failed), store, error);
}
