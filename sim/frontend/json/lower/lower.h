// Lowering: from the format's steps and values to the nodes of a Program.
#pragma once

#include "frontend/json/loader.h"
#include "frontend/json/lower/forms.h"

// A function while it is built.
struct Scope {
    Function function;
    FunctionId id;
    Scope *next; // by id
    Scope *first_child;
    Scope *last_child;
    Scope *next_sibling;
    Mention *first_mention;
    Mention *last_mention;
    uint32_t mention_count;
    bool is_async;
    bool yields;
    Site valued_return; // one of them, if its line is not 0
};

// How a function comes by a name.
typedef enum Access {
    ACCESS_READ,
    ACCESS_CANCEL, // is read to be cancelled
    ACCESS_WRITE,
    ACCESS_GROUP, // is written by task_group
    ACCESS_PARAMETER,
    ACCESS_GLOBAL,
    ACCESS_NONLOCAL,
} Access;

// nodes.c. A new node has the context's site.
Node *node_new(Loader *loader, NodeKind kind);
Node *node_with(Loader *loader, NodeKind kind, const Node *first, const Node *second);
Node *node_indexed(Loader *loader, NodeKind kind, uint32_t index);
Node *node_named(Loader *loader, NodeKind kind, const char *name, const Node *first);
Node *node_float(Loader *loader, double number);
Node *node_builtin(Loader *loader, BuiltinId id);
// It has room for that many arguments, and none yet.
Node *node_call(Loader *loader, const Node *callee, uint32_t room);
// Of null, a boolean, a number or a string as it stands.
Node *node_literal(Loader *loader, const Json *json);
Nodes nodes_new(Loader *loader, uint32_t room);
Nodes nodes_of(Loader *loader, const Node *only);

static inline void nodes_add(Nodes *nodes, const Node *node) {
    nodes->at[nodes->count++] = node;
}

// scopes.c
// Opens a function at the context's site, inside `parent` if that is not NULL.
Scope *scope_new(Loader *loader, const char *name, Scope *parent);
// Makes it the context's. The caller restores the context afterwards.
void scope_enter(Loader *loader, Scope *scope);
// A variable of the context's function, which resolve_scopes makes local or global.
Node *mention(Loader *loader, Name *name, Access access, Place place);
// The global of that name, which is made if there is none.
Node *node_global(Loader *loader, Name *name);

// values.c
Node *lower_value(Loader *loader, const Json *json);
// Checks that it has the shape, and reads it as that shape says. NULL gives NULL.
Node *lower_operand(Loader *loader, const Json *json, Shape shape);
Node *lower_option(Loader *loader, const Use *use, const char *key);
// Its items may be starred.
Nodes lower_items(Loader *loader, const Json *list, Shape shape);
// The runtimes on which a test may come out so.
RuntimeSet runtimes_where(const Loader *loader, const Node *test, bool truth);

// names.c: what a bare string names. Each rejects one that names nothing.
Node *lower_function_name(Loader *loader, const Json *json, const char *what);
Node *lower_class_name(Loader *loader, const Json *json);
Node *lower_callable_name(Loader *loader, const Json *json);
// The built-in class, or EXCEPTION_COUNT.
ExceptionId exception_named(const char *name);
void offer_classes(const Loader *loader, Suggestion *suggestion);
// The name by which a trace knows the class.
const char *read_class_name(Loader *loader, const Json *json);
// A task may be named after this function, unless `json` is awaited on the spot.
void note_task_name(Loader *loader, const Json *json, const char *function);

// "cancel" of "Task.cancel".
static inline const char *last_component(const char *dotted) {
    const char *dot = strrchr(dotted, '.');
    return dot ? dot + 1 : dotted;
}

// calls.c
// `arguments` may be NULL.
Node *lower_call_of(Loader *loader, const Node *callee, const Json *arguments);
Node *lower_call_by_name(Loader *loader, const Json *name, const Json *arguments);
// An instance of the class that `type` names, with the use's "message"; or else its value.
Node *lower_exception(Loader *loader, const Use *use, const Json *type);

// steps.c
// NULL has no steps.
Nodes lower_steps(Loader *loader, const Json *list);
// NULL gives NULL.
Node *lower_target(Loader *loader, const Json *json);
// `list` may be NULL.
void mention_names(Loader *loader, const Json *list, Access access);
void check_can_await(Loader *loader, const Json *head);

// functions.c
// Reads "params", "global" and "nonlocal" from `json`, whose defaults belong to the context.
void read_signature(Loader *loader, Scope *scope, const Json *json);
void lower_body(Loader *loader, Scope *scope, const Json *steps);
// Gives it a body that returns the value.
void lower_returned(Loader *loader, Scope *scope, const Json *value);
void check_argument_count(Loader *loader, const Name *callee, uint32_t given, Place place);
