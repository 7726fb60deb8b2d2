// The JSON forms of the library's results.
#pragma once

#include "base/json_writer.h"
#include "cancelsim.h"
#include "program/scenario.h"

// Null in place of 0.
void json_count(Json *json, const char *key, int64_t count);
// "failure", "warning" or "expected"
const char *severity_name(CancelsimSeverity severity);

// The one JSON form of each of the library's results.
void json_event(Json *json, const char *key, const CancelsimEvent *event);
void json_error(Json *json, const char *key, const CancelsimError *error);
// Null for nowhere.
void json_place(Json *json, const char *key, CancelsimPlace place);
// Their fields, into an object that the caller has begun.
void json_place_fields(Json *json, CancelsimPlace place);
void json_finding_fields(Json *json, const CancelsimFinding *finding);
void json_result_fields(Json *json, const CancelsimResult *result);
// The field "assumptions".
void json_assumptions(Json *json, const Scenario *scenario);
// The field "gaps", from an array of Assumption.
void json_gaps(Json *json, const Scenario *scenario, const GArray *gaps);
