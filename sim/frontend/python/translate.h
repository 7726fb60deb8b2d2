// Writes what the program reaches as the scenario's steps and values.
#pragma once

#include "frontend/python/class_traits.h"
#include "frontend/python/directives.h"
#include "frontend/python/forms.h"
#include "frontend/python/reach.h"

// The scenario so far.
typedef struct Translation {
    cJSON *coroutines;
    cJSON *functions;
    cJSON *prelude;       // steps that come before the main module's own
    GHashTable *provided; // the names that the prelude and the helpers define
    uint32_t temporaries;
    uint32_t await_count;
    uint32_t unknown_await_count;
} Translation;

// A function of the scenario, as it is being written.
typedef struct Body {
    const Scope *scope; // NULL for a module's top level
    const char *name;
    bool is_script;
    cJSON *globals;
    cJSON *nonlocals;
} Body;

typedef struct Writer {
    Place place;
    Translation *translation;
    Body *body;
    uint32_t line;       // of the step around
    const char *result;  // within an inlined function, the variable that `return` sets
    uint32_t loop_depth; // within an inlined function
} Writer;

static inline Writer writer_on(Writer writer, RuntimeSet runtimes) {
    writer.place.live &= runtimes;
    return writer;
}

static inline Writer writer_in(Writer writer, Scope *scope) {
    writer.place.scope = scope;
    return writer;
}

#define TEXT(writer, ...) importer_text((writer).place.importer, __VA_ARGS__)

// translate_name.c

cJSON *translate_reference(Writer writer, const Syntax *node);
cJSON *translate_meanings(Writer writer, const Syntax *node, Meanings meanings);
cJSON *translate_variable(Writer writer, Variable *variable);
// The variable's name as a target.
cJSON *translate_store(Writer writer, Variable *variable);
cJSON *translate_model(Writer writer, const char *name);
const char *translate_temporary(Writer writer);
// Whether it is one of the scenario's own `coroutines` or `functions`.
bool is_hoisted(const Variable *variable);
// The builtin that a node means, if every runtime of the scenario has it; otherwise "".
const char *plain_builtin(Writer writer, const Syntax *node);
cJSON *form_refusal(const char *cause);
// Fails the import; or in a library, the run that comes to it.
G_GNUC_PRINTF(3, 4)
cJSON *translate_refusal(Writer writer, const Syntax *node, const char *format, ...);
cJSON *translate_threads(Writer writer, const Syntax *node, const char *name);
// A value that raises.
cJSON *translate_raising(Writer writer, cJSON *exception);
cJSON *translate_failure(Writer writer, const char *type, const char *message);
// Adds the node's place to a form.
cJSON *with_source(Writer writer, const Syntax *node, cJSON *form);

// translate_value.c

// NULL for NULL.
cJSON *translate_optional(Writer writer, Syntax *node);
cJSON *translate_value(Writer writer, Syntax *node);
cJSON *translate_field(Writer writer, const Syntax *node, const char *field);
cJSON *translate_each(Writer writer, const Syntax *node, const char *field);
// A value of which only the truth matters.
cJSON *translate_test(Writer writer, Syntax *node);
cJSON *translate_target(Writer writer, Syntax *node);
const char *operator_spelling(const char *name);

// translate_literal.c

cJSON *translate_constant(Writer writer, const Syntax *node);
cJSON *translate_format(Writer writer, const Syntax *node);
// The value of a test of the runtime, or NULL if only the run can tell.
cJSON *translate_settled(Writer writer, const Syntax *node);

// translate_call.c

cJSON *translate_call(Writer writer, Syntax *call);
cJSON *translate_keyword(Writer writer, const Syntax *keyword);
cJSON *translate_arguments(Writer writer, const Syntax *call);
cJSON *translate_duration(Writer writer, Syntax *node, bool in_milliseconds);
// A value as a step, awaited or not.
cJSON *step_of_value(cJSON *value);

// translate_unknown.c

cJSON *form_unknown(const char *label);
cJSON *form_assumed(cJSON *form);
// NULL unless the callee is surely unknown or something is assumed of it. `result` is what a plain
// call gives, which is taken over; NULL for an unknown value.
cJSON *translate_unknown_call(Writer writer, Syntax *call, cJSON *result);
// Lists a call whose callee may turn out to be unknown.
void note_doubtful_call(Writer writer, const Syntax *call);
cJSON *translate_assumed_value(Writer writer, const Assumed *assumed, const Syntax *node);
cJSON *translate_await(Writer writer, Syntax *node);

// translate_statement.c

// These append to `steps`, and return it.
cJSON *translate_statements(Writer writer, const Syntax *node, const char *field, cJSON *steps);
cJSON *add_step(Writer writer, const Syntax *node, cJSON *step, cJSON *steps);
cJSON *translate_block(Writer writer, const Syntax *node, const char *field);

// translate_compound.c

void translate_if(Writer writer, Syntax *node, cJSON *steps);
void translate_loop(Writer writer, Syntax *node, cJSON *steps);
void translate_try(Writer writer, Syntax *node, cJSON *steps);
void translate_with(Writer writer, Syntax *node, cJSON *steps);
cJSON *translate_exception_type(Writer writer, Syntax *node);
// A `for` of a statement or a comprehension.
cJSON *translate_for(Writer writer, const Syntax *node, bool is_async, cJSON *iterable,
                     cJSON *body);

// translate_match.c

void translate_match(Writer writer, Syntax *node, cJSON *steps);

// translate_function.c

Body body_new(const Scope *scope, const char *name);
// Adds its declarations and steps to a function's form.
cJSON *body_finish(Body body, cJSON *form, cJSON *steps);
void translate_function(Writer writer, Syntax *node, cJSON *steps);
// The function with its decorators applied.
cJSON *translate_function_value(Writer writer, Syntax *node);
cJSON *translate_decorators(Writer writer, const Syntax *node, cJSON *value);
cJSON *translate_lambda(Writer writer, Syntax *node);
cJSON *translate_comprehension(Writer writer, Syntax *node);
// The variable that a def, a class or a pattern binds.
Variable *variable_named(Writer writer, const char *name);

// translate_class.c

void translate_class(Writer writer, Syntax *node, cJSON *steps);
// The class that the method being written belongs to.
cJSON *translate_own_class(Writer writer, const Syntax *node);

// translate_module.c

void translate_import(Writer writer, Syntax *node, cJSON *steps);
// Adds the function that runs a module's top level once.
void translate_module(Writer writer, Module *module);
cJSON *step_importing(Writer writer, const Module *module);

// translate_run.c

// Whether a statement starts the event loop, itself or through plain functions.
bool starts_loop(Place place, Syntax *node);
// NULL unless the call starts the event loop.
cJSON *translate_run(Writer writer, Syntax *call);
// Appends the steps of a plain function that the statement calls to start the loop, and returns the
// variable that then holds its result; or else returns NULL.
const char *translate_inlined(Writer writer, Syntax *call, cJSON *steps);

// settings.c

cJSON *translate_setting(Writer writer, Remark remark, const char *key);
// Adds what is allowed on these lines to a step or a clause.
cJSON *with_allowance(Writer writer, uint32_t first_line, uint32_t last_line, cJSON *form);
