// Every object that can stand as a step or a value is a row of forms.def.
#pragma once

#include "frontend/json/text/fields.h"

typedef enum FormRole {
    ROLE_VALUE,      // as a step, "as" keeps it
    ROLE_ACTION,     // a value that changes something, and so is no part of an expectation
    ROLE_AWAITABLE,  // a value that is awaited when it stands as a step
    ROLE_DEFINITION, // a value that is assigned to its name when it stands as a step
    ROLE_STATEMENT,  // no value
    ROLE_PART,       // means something only in certain places, which its `python` names
} FormRole;

// Whether "as" can keep what the step gives.
static inline bool role_has_result(FormRole role) {
    return role == ROLE_VALUE || role == ROLE_ACTION || role == ROLE_AWAITABLE;
}

enum {
    MAX_FORM_FIELDS = 9
};

typedef struct Form Form;

// One object of the file, whose keys have been checked against its form.
typedef struct FormUse {
    const Form *form;
    const Json *json;
    const Json *head; // the member that says which form it is
} FormUse;

// NULL for a statement that does nothing.
typedef Node *Lowering(Builder *builder, const FormUse *use);

struct Form {
    FormRole role;
    Lowering *lower;
    uint32_t detail; // for `lower`: a BuiltinId, an Operator or a NodeKind
    const char *python;
    Field fields[MAX_FORM_FIELDS]; // the head first
};

extern const Form forms[];
extern const uint32_t form_count;
// What a value may carry, beside its form's keys, when it stands as a step.
extern const Field step_value_fields[];

// Lowers an object that stands as a step or a value.
Node *lower_step_form(Builder *builder, const Json *json);
Node *lower_value_form(Builder *builder, const Json *json);
// NULL unless `json` is the part with that head.
Node *lower_part(Builder *builder, const Json *json, const char *head);

// calls.c
Lowering lower_builtin_call, lower_method, lower_loop_method, lower_cancel, lower_set_exception,
    lower_wait_until, lower_create_task, lower_eager_tasks, lower_io, lower_between, lower_call,
    lower_apply, lower_any_method, lower_keyword;
// constructors.c
Lowering lower_new;
// names.c
Lowering lower_builtin, lower_function;
// values.c
Lowering lower_eval, lower_wrapped, lower_unary, lower_binary, lower_logic, lower_conditional,
    lower_attribute, lower_index, lower_slice, lower_await, lower_runs_on, lower_bind;
// literals.c
Lowering lower_collection, lower_dict, lower_bytes, lower_special_float, lower_format, lower_field;
// functions.c
Lowering lower_def, lower_lambda, lower_class, lower_yield, lower_return;
// steps.c
Lowering lower_let, lower_update, lower_delete, lower_declare, lower_requires, lower_raise,
    lower_assert, lower_run;
// blocks.c
Lowering lower_if, lower_loop, lower_repeat, lower_jump, lower_try, lower_with, lower_with_timeout,
    lower_task_group;
