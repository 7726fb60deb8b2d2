// Lowering: from the format's steps and values to the nodes of a Program.
#pragma once

#include "frontend/json/loader.h"
#include "frontend/json/lower/forms.h"

static inline Node *mention(Builder *builder, Name *name, Access access, JsonPlace place) {
    return mention_at(builder, name, access, locate(builder, place));
}

// values.c
// Of null, a boolean, a number or a string as it stands.
Node *node_literal(Builder *builder, const Json *json);
Node *lower_value(Builder *builder, const Json *json);
// Checks that it has the shape, and reads it as that shape says. NULL gives NULL.
Node *lower_operand(Builder *builder, const Json *json, Shape shape);
Node *lower_option(Builder *builder, const FormUse *use, const char *key);
// Its items may be starred.
Nodes lower_items(Builder *builder, const Json *list, Shape shape);
// The runtimes on which a test may come out so.
RuntimeSet runtimes_where(const Builder *builder, const Node *test, bool truth);

// names.c: what a bare string names. Each rejects one that names nothing.
Node *lower_function_name(Builder *builder, const Json *json, const char *what);
Node *lower_class_name(Builder *builder, const Json *json);
Node *lower_callable_name(Builder *builder, const Json *json);
// The built-in class, or EXCEPTION_COUNT.
ExceptionId exception_named(const char *name);
void offer_classes(const Builder *builder, Suggestion *suggestion);
// The name by which a trace knows the class.
const char *read_class_name(Builder *builder, const Json *json);
// A task may be named after this function, unless `json` is awaited on the spot.
void note_task_name(Builder *builder, const Json *json, const char *function);

// calls.c
// `arguments` may be NULL.
Node *lower_call_of(Builder *builder, const Node *callee, const Json *arguments);
Node *lower_call_by_name(Builder *builder, const Json *name, const Json *arguments);
// An instance of the class that `type` names, with the use's "message"; or else its value.
Node *lower_exception(Builder *builder, const FormUse *use, const Json *type);

// steps.c
// NULL has no steps.
Nodes lower_steps(Builder *builder, const Json *list);
// NULL gives NULL.
Node *lower_target(Builder *builder, const Json *json);
// `list` may be NULL.
void mention_names(Builder *builder, const Json *list, Access access);
void check_can_await(Builder *builder, const Json *head);

// functions.c
// Reads "params", "global" and "nonlocal" from `json`, whose defaults belong to the context.
void read_signature(Builder *builder, Draft *draft, const Json *json);
void lower_body(Builder *builder, Draft *draft, const Json *steps);
// Gives it a body that returns the value.
void lower_returned(Builder *builder, Draft *draft, const Json *value);
void check_argument_count(Builder *builder, const Name *callee, uint32_t given, JsonPlace place);
