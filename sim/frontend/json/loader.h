// What the stages of reading a JSON scenario share.
#pragma once

#include "frontend/json/text/fields.h"
#include "program/builder.h"

// sites.c
// Lists the files of the key "sources", which may be NULL, after the scenario's own.
void read_sources(Builder *builder, const Json *table);
Site read_source(Builder *builder, const Json *source);
// A place in the scenario or, under a "source", in the Python that it stands for.
Site locate(const Builder *builder, JsonPlace place);
// Makes a site at `place` the context's. `json` may have annotations, or be no object.
SiteId enter_site(Builder *builder, const Json *json, JsonPlace place);
// `allow` and `assumed` do not reach from a step to the steps inside it.
void drop_annotations(Builder *builder);
G_GNUC_PRINTF(3, 4)
_Noreturn void reject(Builder *builder, JsonPlace place, const char *format, ...);
_Noreturn void reject_unknown(Builder *builder, JsonPlace place, const char *what,
                              const Suggestion *suggestion);
// Interns the name of a variable, function or class that the file gives at `place`.
Name *intern_name(Builder *builder, const char *text, JsonPlace place);

// top_level.c
void read_scenario(Builder *builder, const Json *root);
// The keys that say how to run and judge a program, for one that is built already.
void read_settings(Builder *builder, const Json *root);
// The stages, in order. The block of an exploration, or a list of expectations, may be NULL.
void read_program(Builder *builder, const Json *root);
void read_exploration(Builder *builder, const Json *json);
Expectations read_expectations(Builder *builder, const Json *list, bool explored);
void read_replay(Builder *builder, const Json *json);

// patterns.c
Pattern read_pattern(Builder *builder, const Json *json, bool explored);
TaskPattern read_task_pattern(Builder *builder, const Json *json);
