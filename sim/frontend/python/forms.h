// Builds the scenario's JSON. Each function takes over the items that it is given.
#pragma once

#include "program/runtimes.h"

#include <cJSON.h>
#include <glib.h>
#include <stdbool.h>

// Leaves out a value that is NULL.
cJSON *form_with(cJSON *form, const char *key, cJSON *value);
// Leaves out a list that is empty.
cJSON *form_with_any(cJSON *form, const char *key, cJSON *list);
cJSON *form_with_name(cJSON *form, const char *key, const char *name);
cJSON *form_new(const char *key, cJSON *value);
// NULL if the list is empty.
cJSON *form_if_any(const char *key, cJSON *list);
cJSON *form_named(const char *key, const char *name);
// The key that says what a form is, or "".
const char *form_key(const cJSON *form);

// Leaves out an item that is NULL.
cJSON *form_push(cJSON *list, cJSON *item);
// Moves the items of `more` to the end of the list.
cJSON *form_extend(cJSON *list, cJSON *more);
// Frees a list and gives its first item.
cJSON *form_take_first(cJSON *list);
cJSON *form_list_of(cJSON *const *items, size_t count);
#define FORM_LIST(...)                                                                             \
    form_list_of((cJSON *const[]){__VA_ARGS__},                                                    \
                 sizeof((cJSON *const[]){__VA_ARGS__}) / sizeof(cJSON *))

cJSON *form_string(const char *text);
cJSON *form_integer(int64_t integer);
cJSON *form_variable(const char *name);
cJSON *form_operation(const char *spelling, cJSON *left, cJSON *right);
cJSON *form_attribute(cJSON *object, const char *name);
cJSON *form_index(cJSON *container, cJSON *key);
cJSON *form_method(cJSON *object, const char *name, cJSON *arguments);
cJSON *form_apply(cJSON *function, cJSON *arguments);
cJSON *form_builtin_call(const char *name, cJSON *arguments);
cJSON *form_conditional(cJSON *test, cJSON *then, cJSON *otherwise);
cJSON *form_let(cJSON *target, cJSON *value);
cJSON *form_bind(const char *name, cJSON *value);
cJSON *form_if(cJSON *test, cJSON *then, cJSON *otherwise);
// Evaluates the list's items in order, then the value, which it gives.
cJSON *form_after(cJSON *effects, cJSON *value);
// A value where the format might take a literal for a name, or refuse its type.
cJSON *form_operand(cJSON *value);
cJSON *form_runtimes(RuntimeSet runtimes);
cJSON *form_runs_on(RuntimeSet runtimes);

// Appends JSON laid out for reading.
void form_write(const cJSON *form, GString *out);
