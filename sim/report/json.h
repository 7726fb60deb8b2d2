// The JSON forms of the library's results.
#pragma once

#include "base/json_writer.h"
#include "cancelsim.h"
#include "program/scenario.h"

// The one JSON form of each of the library's results.
void json_event(Json *json, const char *key, const CancelsimEvent *event);
void json_error(Json *json, const char *key, const CancelsimError *error);
// Its fields, into an object that the caller has begun.
void json_result_fields(Json *json, const CancelsimResult *result);
// The field "assumptions".
void json_assumptions(Json *json, const Scenario *scenario);
