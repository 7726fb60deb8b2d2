// Checks one file on each of its runtimes.
#include "api/event_text.h"
#include "cli/check.h"
#include "cli/searching.h"
#include "frontend/python/import.h"

static void note_warning(const CancelsimError *warning, void *context) {
    CheckedFile *job = context;
    remarks_add(&job->remarks, (Remark){.kind = CASE_RUN, .runtimes = ON_ALL},
                (CancelsimPlace){warning->file, warning->line, warning->column}, warning->cause,
                warning->message);
}

void job_load(const CheckCommand *check, CheckedFile *job) {
    if (job->remarks.path)
        return;
    job->remarks = remarks_new(job->path);
    job->remarks.test = job->test;
    const Invocation *invocation = &job->invocation;
    bool is_python = import_is_python(job->path);
    CancelsimLoadOptions options = {&invocation->limits,
                                    job->is_named || is_python ? invocation->entry : NULL,
                                    note_warning, job};
    if (!job->error)
        job->scenario = library_load(job->path, &options, job->is_named ? invocation->runtimes : 0,
                                     &job->error);
    if (!job->scenario) {
        job->is_no_scenario = !job->is_named && !is_python && is_plainly_no_scenario(job->path);
        if (job->is_no_scenario)
            g_clear_pointer(&job->error, cancelsim_error_free);
        return;
    }
    // In a folder, --runtime picks the scenarios that are meant for it.
    job->runtimes = !invocation->runtimes ? cli_usual_runtimes(invocation, job->scenario)
                    : job->is_named ? cli_choose_runtimes(invocation, job->scenario, &job->error)
                                    : invocation->runtimes & scenario_runtimes(job->scenario);
    job->searches = cli_summary_new(invocation);
    job->searches.test = job->test;
    job->searches.scenario = job->scenario;
    job->searches.options.jobs = MAX(invocation->jobs / check->jobs->len, 1);
}

static void run_on(const CheckCommand *check, CheckedFile *job, RuntimeId runtime,
                   CancelsimSimulator *simulator, Golden *found) {
    CancelsimOptions options = job->invocation.options;
    options.runtime = runtime_name(runtime);
    GoldenWriter writer = {0};
    options.on_event = job->golden ? golden_add_event : NULL;
    options.context = &writer;
    RunExtras extras = {.recording = check->stores ? &job->recordings[runtime] : NULL,
                        .skip_expected_evidence = true};
    job->results[runtime] = simulator_run(simulator, job->scenario, &options, &extras, &job->error);
    if (job->golden)
        found->traces[runtime] = golden_end(&writer, job->results[runtime]);
}

static bool run_has_hazard(const CheckedFile *job, RuntimeId runtime, const Warning *warning) {
    const CancelsimResult *result = job->results[runtime];
    CancelsimPlace place = place_of_site(&job->scenario->program, warning->site);
    for (size_t i = 0; i < result->finding_count; i++)
        if (result->findings[i].name == hazard_info[warning->hazard].name &&
            places_are_equal(result->findings[i].place, place))
            return true;
    return false;
}

static bool has_runaway(const CancelsimResult *result) {
    for (size_t i = 0; result && i < result->finding_count; i++)
        if (result->findings[i].kind == CANCELSIM_OUTCOME &&
            result->findings[i].severity == CANCELSIM_FAILURE &&
            strcmp(result->outcome, outcome_info[OUTCOME_LIMIT].name) == 0)
            return true;
    return false;
}

static void explore(CheckedFile *job) {
    const Scenario *scenario = job->scenario;
    if (scenario->replay || !(scenario->explore.declared || scenario->is_python))
        return;
    RuntimeSet runtimes = job->runtimes & ~job->untried;
    FOR_EACH_RUNTIME (id, runtimes)
        if (has_runaway(job->results[id]) && !*job->results[id]->undecided)
            runtimes &= ~runtime_bit(id);
    cli_search(&job->searches, runtimes, &job->error);
    // The plain run has told of these already, or expects them.
    FOR_EACH_RUNTIME (id, summary_runtimes(&job->searches)) {
        GArray *warnings = job->searches.results[id]->warnings;
        for (uint32_t i = warnings->len; i-- > 0;)
            if (run_has_hazard(job, id, &g_array_index(warnings, Warning, i)))
                g_array_remove_index(warnings, i);
    }
}

// Under --runtime, the other runtimes' traces stay as they are.
static void update_golden(const CheckCommand *check, CheckedFile *job, const char *old_text,
                          Golden *old, Golden *found) {
    for (RuntimeId id = 0; check->invocation->runtimes && id < RUNTIME_COUNT; id++)
        if (!found->traces[id])
            found->traces[id] = g_steal_pointer(&old->traces[id]);
    g_autoptr(GString) text = g_string_new(NULL);
    golden_write(text, found);
    if (g_strcmp0(old_text, text->str) != 0)
        job->golden_was_updated = replace_file(job->golden, text->str, &job->error);
}

static void settle_golden(const CheckCommand *check, CheckedFile *job, Golden *found) {
    g_autofree char *text = NULL;
    g_autoptr(GError) problem = NULL;
    if (!g_file_get_contents(job->golden, &text, NULL, &problem) &&
        !g_error_matches(problem, G_FILE_ERROR, G_FILE_ERROR_NOENT)) {
        job->error =
            error_new("cannot read the golden trace %s: %s", job->golden, problem->message);
        return;
    }
    Golden wanted = golden_parse(text ? text : "");
    if (check->updates_goldens) {
        update_golden(check, job, text, &wanted, found);
    } else {
        remarks_add_case(&job->remarks, CASE_GOLDEN, 0);
        golden_compare(&job->remarks, job->golden, &wanted, found, check->colour);
    }
    golden_clear(&wanted);
}

// A runaway takes seconds and has failed the file, so under the full limit one is enough.
static void run_on_each(const CheckCommand *check, CheckedFile *job, CancelsimSimulator *simulator,
                        Golden *found) {
    bool is_slow =
        check->invocation->limits.steps >= default_limits.steps && !check->updates_goldens;
    for (RuntimeId id = 0; !job->error && id < RUNTIME_COUNT; id++) {
        if (!(job->runtimes & runtime_bit(id)))
            continue;
        run_on(check, job, id, simulator, found);
        if (is_slow && has_runaway(job->results[id])) {
            job->untried = job->runtimes & ~(runtime_bit(id + 1) - 1);
            return;
        }
    }
}

static void drop_results(CheckedFile *job) {
    for (RuntimeId id = 0; id < RUNTIME_COUNT; id++) {
        g_clear_pointer(&job->results[id], cancelsim_result_free);
        g_clear_pointer(&job->recordings[id], recording_free);
    }
    cli_summary_clear(&job->searches);
    g_clear_pointer(&job->scenario, cancelsim_scenario_free);
}

void job_run(const CheckCommand *check, CheckedFile *job, CancelsimSimulator *simulator) {
    Golden found = {0};
    run_on_each(check, job, simulator, &found);
    job->searches.simulator = simulator;
    if (job->runtimes && !job->error)
        explore(job);
    if (job->golden && job->runtimes && !job->error)
        settle_golden(check, job, &found);
    golden_clear(&found);
    job_remark(check, job);
    if (!check->keeps_results)
        drop_results(job);
}

void job_clear(CheckedFile *job) {
    drop_results(job);
    if (job->remarks.path)
        remarks_clear(&job->remarks);
    job->remarks.path = NULL;
    g_clear_pointer(&job->error, cancelsim_error_free);
}
