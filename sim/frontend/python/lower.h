// Lowers what the program reaches to nodes. Each function lowers into the builder's current draft,
// at its current site, so the draft must be that of the Env's function or lie inside it.
#pragma once

#include "frontend/python/class_traits.h"
#include "frontend/python/directives.h"
#include "frontend/python/reach.h"

// Open code is a module with no driver. It is imported as a library's module is, and nothing in it
// fails the import: what cannot be modelled, read or afforded is unknown, and so is whatever a
// statement at a module's top level fails to bind. No assumption is listed. Every definition and
// method of the module itself is reached. Each hook may be NULL.
struct OpenCode {
    const char *module; // the file's dotted name
    // Once so many nodes of other modules' functions are reached, nearest first, a further one is
    // unknown; and so is a module once so many have been read. Models do not count. 0 is no limit.
    uint32_t max_reached_nodes;
    uint32_t max_modules;
    bool leaves_imports_unknown;
    const GArray *skipped; // of SkippedStatement, or NULL
    void *context;
    // May reach more (reach_node, reach_variable, reach_attribute). `env` is the module's top
    // level.
    void (*reach)(Env env, void *context);
    // May add NODE_KEYWORD members and bases to a class that is no model's. `env` is in its scope.
    void (*add_to_class)(Env env, Nodes *members, Nodes *bases, void *context);
    // Appends to the script, which has imported the module. `env` is the module's top level.
    void (*add_to_script)(Env env, Nodes *script, void *context);
    // May wrap the value of an expression that is no model's.
    const Node *(*refine)(Env env, const Syntax *node, const Node *value);
    // Whether a function is to be unknown, in any module and whatever the limits.
    bool (*is_beside_the_point)(const Scope *function);
};

// A test's own code is not judged, as it was never written to be cancelled.
#define HAZARDS_OF_TESTS (ALL_HAZARDS & ~(1U << HAZARD_UNAWAITED_COROUTINE))

static inline Builder *builder_of(Env env) {
    return env.importer->builder;
}

// lower_name.c

// Each gives the nodes that follow a site, and returns what to put back in the builder's `context`.
BuildContext enter_site_of(Env env, const Syntax *node, HazardSet allowed, bool is_assumed);
BuildContext enter_node(Env env, const Syntax *node);
// The same place, as standing for Python that is not known exactly.
BuildContext enter_assumed(Env env);
// Puts it back, and returns the node.
const Node *leave(Env env, BuildContext outer, const Node *node);

const Node *lower_reference(Env env, const Syntax *node);
const Node *lower_meanings(Env env, const Syntax *node, Meanings meanings);
// An Attribute, whatever it means before the run.
const Node *lower_attribute_of(Env env, const Syntax *node);
// To read or to assign.
const Node *lower_variable(Env env, const Variable *variable);
// A model, such as "patterns.is_sequence", which reach_model has reached.
const Node *lower_model(Env env, const char *name);
const Node *lower_number(Env env, const char *digits);
// The name of a new local.
const char *temporary_new(Env env);
// As the live runtimes spell a name that may be private.
const char *spelled_name(Env env, const char *name);
// A call of a builtin that every live runtime has.
const Node *call_builtin(Env env, BuiltinId id, Nodes arguments);
const Node *call_with_text(Env env, BuiltinId id, const char *text);
const Node *unknown_value(Env env, const char *label);
const Node *exception_value(Env env, ExceptionId id, const char *message);
// What is not modelled and cannot change the scheduling: it is listed, and is unknown.
const Node *lower_unmodelled(Env env, const Syntax *node, const char *what);
// What may change the scheduling: it is listed, and a run that comes to it is refused.
G_GNUC_PRINTF(3, 4) const Node *lower_refusal(Env env, const Syntax *node, const char *format, ...);
// Has each name the places of the others, so that a user who meets one learns of all.
void cross_refer_refusals(Importer *importer);
const Node *lower_threads(Env env, const Syntax *node, const char *name);
// What Python would not compile. It fails the import, unless the module is forgiven.
const Node *lower_invalid(Env env, const Syntax *node, const char *cause);
// A value that raises.
const Node *lower_raising(Env env, const Node *exception);
const Node *lower_failure(Env env, ExceptionId id, const char *message);

// lower_value.c

// NULL for NULL.
const Node *lower_expression(Env env, const Syntax *node);
// The same where it may be Starred, DoubleStarred, a Keyword or a Pair; and a list of such.
const Node *lower_item(Env env, const Syntax *item);
Nodes lower_each(Env env, const Syntax *list);
// A value of which only the truth matters.
const Node *lower_test(Env env, const Syntax *node);
// NULL for NULL.
const Node *lower_store(Env env, const Syntax *target);
const Node *bind_temporary(Env env, const char *name, const Node *value);
const Node *runs_on(Env env, RuntimeSet runtimes);

// lower_call.c

const Node *lower_call_expression(Env env, const Syntax *call);
Nodes lower_arguments(Env env, const Syntax *call);
// For `getattr(module, "name")`, the Attribute that says the same; otherwise NULL.
const Syntax *attribute_asked_for(Env env, const Syntax *call);

// lower_namespace.c

bool is_namespace_function(const char *name);
// The scope that a call of globals() or locals() gives, and the model that stands for it; or NULL.
Scope *namespace_of(Env env, const Syntax *call);
const char *namespace_model(const Scope *scope);
// NULL for any other call.
const Node *lower_namespace(Env env, const Syntax *call);

// A module that is passed around, or a library's of which the program replaces something.
const Node *lower_module_value(Env env, const char *name);
// Has the prelude make those, and the variables that stand for what is replaced.
void lower_module_values(Env env);

// replacements.c

// Nodes that are in no file, at another's place. An absolute path begins with a module's name.
Syntax *syntax_of_path(Importer *importer, const Syntax *place, const char *dotted,
                       bool is_absolute);
Syntax *syntax_of_attribute(Importer *importer, const Syntax *owner, const char *name);
// `patch("pool.connect")` as `patch.object(pool, "connect")`. Any other call is itself.
const Syntax *with_owner_resolved(Env env, const Syntax *call);
void note_replacements(Module *module);

// lower_unknown.c

// NULL unless the callee may be unknown, or a directive says what to assume of it.
const Node *lower_unknown_call(Env env, const Syntax *call);
const Node *lower_assumed_value(Env env, const Assumed *assumed, const Syntax *node);
bool can_await(Env env);
const Node *lower_await_expression(Env env, const Syntax *node);

// lower_statement.c

// Appends those statements of a list that are reached.
void lower_statements(Env env, const Syntax *list, Nodes *block);
Nodes lower_block(Env env, const Syntax *list);
// The hazards that are allowed on the own lines of a statement or a clause.
HazardSet allowed_at(Env env, const Syntax *node);
// As enter_node, with those.
BuildContext enter_statement(Env env, const Syntax *node);
const Node *assignment(Env env, const Node *target, const Node *value);
// try: body, except BaseException: instead
const Node *attempt(Env env, Nodes body, Nodes instead);
// Whether a statement that fails here is passed over.
bool is_forgiving(Env env);
// Whether it is among the `skipped` of open code.
bool is_skipped(Env env, const Syntax *statement);
// Not counting its decorators.
bool may_fail(const Syntax *statement);

// Each appends one statement's nodes: lower_compound.c, lower_match.c, and the files below.
typedef void StatementLowering(Env env, const Syntax *node, Nodes *block);
StatementLowering lower_if_statement, lower_loop_statement, lower_try_statement,
    lower_with_statement, lower_match_statement, lower_function_statement, lower_class_statement,
    lower_import_statement;
// The head of a For or a Clause, with no body yet.
Node *lower_for(Env env, const Syntax *node, const Node *iterable);
// Appends a List of NODE_IF as `if`, `elif` and `else`.
void chain_branches(Env env, List branches, Nodes otherwise, Nodes *block);
// The model that the lowering of a pattern or an operator calls, or NULL.
const char *helper_model(const Syntax *node);

// lower_function.c

// Opens a function inside the current one, and enters it. Put `outer` back in the builder's
// `context` afterwards, and then make its value with function_value.
Draft *function_begin(Env env, const char *name, BuildContext *outer);
const Node *function_value(Env env, const Draft *draft);
// The function at the top level that has this name, made if need be.
Draft *top_level_function(Env env, const char *name);
// Whether the variable is such a function, which no statement has to make.
bool is_hoisted(const Variable *variable);
// Makes the variables of a function's or a class's scope those of the current draft.
void declare_variables(Env env);
// Of a FunctionDef, with its decorators applied; or of a Lambda. `env` is the scope around it.
const Node *lower_definition(Env env, const Syntax *node);
// For a function under a bare `@generic.register`, the annotation that it is chosen by; or NULL.
const Syntax *dispatched_type(Env env, const Syntax *function);
// For a decorator that calls a `contextmanager` function, the model that applies it; or NULL.
const char *context_decorator_model(Env env, const Syntax *decorator);
// Appends the assignment of a FunctionDef's or a ClassDef's value to its name.
void bind_decorated(Env env, const Syntax *node, const Node *value, Nodes *block);
const Node *lower_comprehension(Env env, const Syntax *node);

// lower_class.c

// The members are NODE_KEYWORD.
const Node *class_node(Env env, const char *name, Nodes bases, Nodes members);
// The class that the method being lowered belongs to.
const Node *lower_own_class(Env env, const Syntax *node);

// lower_module.c

// Whether its top level is a function that imports call, and not the script itself.
bool module_is_imported(const Module *module);
// Appends calls that import a dotted name's packages and module, as far as they are reached.
void lower_importing(Env env, const char *name, Nodes *block);
// Gives its function to each module that is reached, and has the prelude import the models.
void lower_modules(Env env);

// settings.c

// Reaches the Python and the names in a part of a directive. `key` is that part's own.
void setting_reach(Env env, const Syntax *node, const char *key);
// What a directive says that a call returns or takes.
const Node *lower_result(Env env, const Syntax *node);
// Reads the directives about the whole run into the scenario.
void lower_settings(Env env);
