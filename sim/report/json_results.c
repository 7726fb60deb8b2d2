// The JSON form of the library's results. What an event or a finding lacks is null.
#include "report/json.h"

#include "api/event_text.h"

static void json_text(Json *json, const char *key, const char *text) {
    json_string(json, key, text && *text ? text : NULL);
}

void json_count(Json *json, const char *key, int64_t count) {
    if (count)
        json_integer(json, key, count);
    else
        json_string(json, key, NULL);
}

void json_place_fields(Json *json, CancelsimPlace place) {
    json_text(json, "file", place.file);
    json_count(json, "line", place.line);
    json_count(json, "column", place.column);
}

void json_place(Json *json, const char *key, CancelsimPlace place) {
    if (!place.line) {
        json_string(json, key, NULL);
        return;
    }
    json_begin_object(json, key);
    json_place_fields(json, place);
    json_end_object(json);
}

void json_event(Json *json, const char *key, const CancelsimEvent *event) {
    uint32_t line_depth = json->line_depth;
    json_begin_object(json, key);
    json->line_depth = MIN(line_depth, MAX(json->depth - 1, 1));
    json_integer(json, "seq", (int64_t)event->seq);
    json_integer(json, "time_ns", event->time_ns);
    json_text(json, "task", event->task);
    json_text(json, "coroutine", event->coroutine);
    json_string(json, "kind", event->kind);
    json_bytes(json, "detail", event->detail, event->detail_length);
    json_text(json, "message", event->message);
    json_text(json, "actor", event->actor);
    json_count(json, "cause_seq", (int64_t)event->cause_seq);
    json_place_fields(json, event->place);
    json_boolean(json, "internal", event->internal);
    json_end_object(json);
    json->line_depth = line_depth;
}

const char *severity_name(CancelsimSeverity severity) {
    static const char *const names[] = {[CANCELSIM_FAILURE] = "failure",
                                        [CANCELSIM_WARNING] = "warning",
                                        [CANCELSIM_EXPECTED] = "expected"};
    return names[severity];
}

void json_finding_fields(Json *json, const CancelsimFinding *finding) {
    static const char *const kinds[] = {[CANCELSIM_EXPECTATION] = "expectation",
                                        [CANCELSIM_ASSERTION] = "assertion",
                                        [CANCELSIM_OUTCOME] = "outcome",
                                        [CANCELSIM_HAZARD] = "hazard"};
    json_string(json, "kind", kinds[finding->kind]);
    json_string(json, "name", finding->name);
    json_string(json, "severity", severity_name(finding->severity));
    json_place_fields(json, finding->place);
    json_text(json, "source", finding->source);
    json_string(json, "message", finding->message);
    json_text(json, "mend", finding->mend);
    json_text(json, "task", finding->task);
    json_integer(json, "count", (int64_t)finding->count);
    json_boolean(json, "teardown", finding->teardown);
    json_begin_array(json, "events");
    for (size_t i = 0; i < finding->event_count; i++)
        json_event(json, NULL, &finding->events[i]);
    json_end_array(json);
}

void json_error(Json *json, const char *key, const CancelsimError *error) {
    json_begin_object(json, key);
    json_place_fields(json, (CancelsimPlace){error->file, error->line, error->column});
    json_string(json, "message", error->cause);
    json_end_object(json);
}

void json_result_fields(Json *json, const CancelsimResult *result) {
    json_string(json, "scenario", result->scenario);
    json_string(json, "runtime", result->runtime);
    json_boolean(json, "passed", !result->failure_count);
    json_text(json, "undecided", result->undecided);
    json_string(json, "outcome", result->outcome);
    json_text(json, "exception", result->exception);
    json_text(json, "reason", result->reason);
    json_integer(json, "end_ns", result->end_ns);
    json_integer(json, "event_count", (int64_t)result->event_count);
    json_integer(json, "expectation_count", (int64_t)result->expectation_count);
    json_count(json, "run_id", result->run_id);
    json_begin_array(json, "findings");
    for (size_t i = 0; i < result->finding_count; i++) {
        json_begin_object(json, NULL);
        json_finding_fields(json, &result->findings[i]);
        json_end_object(json);
    }
    json_end_array(json);
}

static void json_assumption_list(Json *json, const char *key, const Program *program,
                                 const Assumption *assumptions, uint32_t count) {
    json_begin_array(json, key);
    for (uint32_t i = 0; i < count; i++) {
        json_begin_object(json, NULL);
        json_place_fields(json, place_of_site(program, assumptions[i].site));
        json_string(json, "text", assumptions[i].text);
        json_end_object(json);
    }
    json_end_array(json);
}

void json_assumptions(Json *json, const Scenario *scenario) {
    json_assumption_list(json, "assumptions", &scenario->program, scenario->assumptions,
                         scenario->assumption_count);
}

void json_gaps(Json *json, const Scenario *scenario, const GArray *gaps) {
    json_assumption_list(json, "gaps", &scenario->program, (const Assumption *)(void *)gaps->data,
                         gaps->len);
}
