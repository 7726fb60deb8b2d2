#include "report/summary.h"

#include "api/event_text.h"
#include "report/explanation.h"
#include "search/reach/reach.h"

void json_bounds(Json *json, const char *key, const Summary *summary, RuntimeId runtime) {
    const Exploration *exploration = &summary->results[runtime]->bounds;
    json_begin_object(json, key);
    json_begin_array(json, "cancel");
    for (uint32_t i = 0; i < exploration->cancel_count; i++) {
        const TaskPattern *pattern = &exploration->cancel[i];
        g_autofree char *name =
            g_strdup_printf("%.*s%s", (int)pattern->name.length, pattern->name.bytes,
                            pattern->any_repeat ? "#*" : "");
        json_string(json, NULL, name);
    }
    json_end_array(json);
    json_integer(json, "max_cancels", exploration->max_cancels);
    if (exploration->ties == UNLIMITED)
        json_boolean(json, "ties", true);
    else
        json_integer(json, "ties", exploration->ties);
    json_integer(json, "guesses", exploration->guesses);
    json_begin_array(json, "doubts");
    for (Doubt doubt = 0; doubt < DOUBT_COUNT; doubt++)
        if (exploration->doubts >> doubt & 1)
            json_string(json, NULL, doubt_names[doubt]);
    json_end_array(json);
    json_boolean(json, "interrupt", exploration->interrupt);
    json_begin_object(json, "external");
    for (uint32_t i = 0; i < exploration->external_count; i++)
        json_integer(json, exploration->externals[i].name, exploration->externals[i].max);
    json_end_object(json);
    int64_t until_ns = search_until_ns(summary->scenario, &summary->options);
    if (until_ns != NO_TIME)
        json_integer(json, "until_ns", until_ns);
    json_boolean(json, "all", summary->options.all);
    json_end_object(json);
}

static void json_lines(Json *json, const char *key, const char *lines) {
    json_begin_array(json, key);
    for (const char *end; (end = strchr(lines, '\n')); lines = end + 1)
        json_bytes(json, NULL, lines, (size_t)(end - lines));
    json_end_array(json);
}

static bool json_log_line(const CancelsimEvent *event, void *json) {
    if (strcmp(event->kind, event_info[EVENT_LOG].name) == 0)
        json_bytes(json, NULL, event->detail, event->detail_length);
    return true;
}

static void json_found(Json *json, const Summary *summary, RuntimeId runtime,
                       const Execution *execution) {
    g_autofree char *deviations = explain_deviations(summary->scenario, runtime, execution);
    g_autofree char *assumptions = explain_assumptions(summary->scenario, execution);
    json_begin_object(json, NULL);
    json_string(json, "failure", execution->failure);
    json_lines(json, "story", deviations);
    json_lines(json, "assumptions", assumptions);
    json_begin_array(json, "logs");
    CancelsimError *error = NULL;
    CancelsimResult *run = summary_run(summary, execution, json_log_line, json, NULL, &error);
    json_end_array(json);
    if (run) {
        run->run_id = execution->run_id;
        json_result_fields(json, run);
    } else {
        json_error(json, "error", error);
    }
    json_string(json, "witness", execution->witness);
    json_end_object(json);
    cancelsim_result_free(run);
    cancelsim_error_free(error);
}

static void json_all_found(Json *json, const char *key, const Summary *summary, RuntimeId runtime,
                           const GArray *executions) {
    json_begin_array(json, key);
    for (uint32_t i = 0; i < executions->len; i++)
        json_found(json, summary, runtime, &g_array_index(executions, Execution, i));
    json_end_array(json);
}

static void json_warnings(Json *json, const char *key, const Summary *summary,
                          const GArray *warnings) {
    const Program *program = &summary->scenario->program;
    json_begin_array(json, key);
    for (uint32_t i = 0; i < warnings->len; i++) {
        const Warning *warning = &g_array_index(warnings, Warning, i);
        bool is_hazard = warning->hazard != HAZARD_COUNT;
        json_begin_object(json, NULL);
        json_string(json, "name", is_hazard ? hazard_info[warning->hazard].name : warning->message);
        json_string(json, "file", program_text(program, program->sites[warning->site].file));
        json_integer(json, "line", program->sites[warning->site].line);
        if (is_hazard)
            json_string(json, "message", warning->message);
        json_end_object(json);
    }
    json_end_array(json);
}

static void json_unreached(Json *json, const Scenario *scenario, const char *kind, SiteId site) {
    json_begin_object(json, NULL);
    json_string(json, "kind", kind);
    json_place_fields(json, place_of_site(&scenario->program, site));
    json_end_object(json);
}

static void json_reached(Json *json, const Summary *summary, const GArray *points) {
    ReachCounts counts = reach_count(points);
    json_begin_object(json, "reached");
    json_integer(json, "awaits", counts.awaits);
    json_integer(json, "awaits_reached", counts.awaits_reached);
    json_integer(json, "awaits_cancelled", counts.awaits_cancelled);
    json_integer(json, "handlers", counts.handlers);
    json_integer(json, "handlers_reached", counts.handlers_reached);
    json_end_object(json);
    json_begin_array(json, "unreached");
    for (uint32_t i = 0; i < points->len; i++) {
        const ReachPoint *point = &g_array_index(points, ReachPoint, i);
        if (point->is_reached)
            continue;
        json_unreached(json, summary->scenario, point->kind == REACH_AWAIT ? "await" : "handler",
                       point->site);
    }
    for (uint32_t i = 0; i < summary->scenario->unnamed_count; i++)
        json_unreached(json, summary->scenario, "coroutine", summary->scenario->unnamed[i]);
    json_end_array(json);
}

static void json_search(Json *json, const Summary *summary, RuntimeId runtime) {
    const SearchResult *result = summary->results[runtime];
    json_begin_object(json, NULL);
    json_string(json, "scenario", summary->scenario->path);
    json_string(json, "test", summary->test);
    json_string(json, "runtime", runtime_name(runtime));
    json_string(json, "verdict", verdict_name(result->verdict));
    json_integer(json, "shard", summary->options.shard);
    json_integer(json, "shard_count", summary->options.shard_count);
    json_bounds(json, "bounds", summary, runtime);
    json_reached(json, summary, result->reached);
    json_coverage(json, "coverage", &result->coverage, result->unfinished);
    json_all_found(json, "counterexamples", summary, runtime, result->failures);
    json_all_found(json, "runs", summary, runtime, result->runs);
    json_warnings(json, "warnings", summary, result->warnings);
    json_warnings(json, "uncaught", summary, result->uncaught);
    json_begin_array(json, "unmatched");
    for (uint32_t i = 0; result->unmatched && i < result->unmatched->len; i++)
        json_place(json, NULL,
                   place_of_site(&summary->scenario->program,
                                 g_array_index(result->unmatched, SiteId, i)));
    json_end_array(json);
    json_assumptions(json, summary->scenario);
    json_gaps(json, summary->scenario, result->gaps);
    json_end_object(json);
}

void json_searches(Json *json, const Summary *summary) {
    FOR_EACH_RUNTIME (id, summary_runtimes(summary))
        json_search(json, summary, id);
}
