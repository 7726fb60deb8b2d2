// What the parts of the exporter share.
#pragma once

#include "export/export.h"
#include "export/literal.h"

// Where a `def` that an expression needs can go: before the statement that is being written.
typedef struct Hoisting {
    size_t offset;
    uint32_t indent;
} Hoisting;

typedef struct Printer {
    const Scenario *scenario;
    const Program *program;
    RuntimeId runtime;
    bool recorded; // the program reports to the recorder of harness/record.py
    GString *out;
    uint32_t indent;
    Hoisting hoisting;
    FunctionId function; // the one being written
    FunctionId main;     // the one that begins by setting the globals, or 0
    const char *starter; // or else a coroutine that sets them, and then awaits `started`
    const Node *started;
    bool used[BUILTIN_COUNT];
    GString *helpers; // the other names of the harness that have been written
    bool has_unknowns;

    GStringChunk *names;
    GHashTable *module_names; // those that are taken
    GHashTable *parameters;   // the symbol of each that had to be renamed, to its new name
    const char *spare_name;   // for a loop that has no variable
    const char **global_names;
    const char **function_names;
    const char ***local_names; // by function
} Printer;

// How tightly an expression binds.
typedef enum Precedence {
    PRECEDENCE_LAMBDA,
    PRECEDENCE_CONDITIONAL,
    PRECEDENCE_OR,
    PRECEDENCE_AND,
    PRECEDENCE_NOT,
    PRECEDENCE_COMPARISON,
    PRECEDENCE_BIT_OR,
    PRECEDENCE_BIT_XOR,
    PRECEDENCE_BIT_AND,
    PRECEDENCE_SHIFT,
    PRECEDENCE_SUM,
    PRECEDENCE_PRODUCT,
    PRECEDENCE_SIGN,
    PRECEDENCE_POWER,
    PRECEDENCE_AWAIT,
    PRECEDENCE_PRIMARY,
} Precedence;

static inline void put(Printer *printer, const char *text) {
    g_string_append(printer->out, text);
}

static inline void put_helper(Printer *printer, const char *name) {
    put(printer, name);
    g_string_append_c(g_string_append(printer->helpers, name), ' ');
}

static inline bool is_builtin(const Node *node, BuiltinId id) {
    return node->kind == NODE_BUILTIN && node->index == id;
}

static inline const char *text_of(const Printer *printer, Symbol symbol) {
    return program_text(printer->program, symbol);
}

static inline const Function *function_of(const Printer *printer, FunctionId id) {
    return &printer->program->functions[id];
}

static inline bool is_for_board(const Printer *printer) {
    return printer->runtime == RUNTIME_MICROPYTHON;
}

static inline bool is_variable(const Node *node) {
    return node && (node->kind == NODE_LOCAL || node->kind == NODE_GLOBAL);
}

static inline bool is_nested_function(const Printer *printer, const Node *node) {
    return node->kind == NODE_FUNCTION && function_of(printer, node->index)->parent;
}

// names.c

// Whether `test` holds for the node or for one inside it. It does not look into functions.
typedef bool NodeTest(Printer *printer, const Node *node, void *context);
bool node_any(Printer *printer, const Node *node, NodeTest *test, void *context);
bool nodes_any(Printer *printer, Nodes nodes, NodeTest *test, void *context);

bool is_identifier(const Printer *printer, const char *text);
void printer_choose_names(Printer *printer);
void printer_free_names(Printer *printer);
// A name like `wanted` that nothing else in the script has.
const char *name_fresh(Printer *printer, const char *wanted);
const char *variable_name(const Printer *printer, const Node *variable);
// The name, perhaps dotted, that writing just this node in that function brings in; or NULL.
const char *implied_name(Printer *printer, const Node *node, FunctionId function);

// expression.c

void print_expression(Printer *printer, const Node *node, Precedence least);
void print_target(Printer *printer, const Node *target);
void print_items(Printer *printer, Nodes items);
// `node` may be NULL.
void print_after(Printer *printer, const char *before, const Node *node, Precedence least);
void print_bracketed(Printer *printer, const char *open, Nodes items, const char *close);
// As print_expression, but handed to that method of the recorder where there is one.
void print_watched(Printer *printer, const Node *node, const char *method, Precedence least);

// call.c

void print_call(Printer *printer, const Node *call);
void print_keyword(Printer *printer, const Node *keyword);
void print_choose(Printer *printer, Nodes items);

// format.c

void print_format(Printer *printer, const Node *format);

// definition.c

void print_function(Printer *printer, FunctionId id, const char *name);
// A function or a class in an expression.
void print_function_value(Printer *printer, FunctionId id);
void print_class_value(Printer *printer, const Node *class);
// Writes `name = value` as a `def` or a `class`, if it can be one.
bool print_definition(Printer *printer, const char *name, const Node *value);
bool is_lambda(Printer *printer, FunctionId id);

// statement.c

void print_line(Printer *printer, const char *beginning);
void print_blank_lines(Printer *printer);
void print_statements(Printer *printer, Nodes statements);

// unknown.c

bool program_has_unknowns(Printer *printer);
// As print_expression, but within a call of `adapter`, which may be NULL, if it could be unknown.
void print_through(Printer *printer, const char *adapter, const Node *node, Precedence least);
void print_unpacked(Printer *printer, const Node *target, const Node *value);
const char *argument_adapter(const Node *callee, uint32_t position);
// These write an `is`, a `%` or a method of text so that it takes an unknown; or return false.
bool print_lenient_operator(Printer *printer, const Node *node);
bool print_text_method(Printer *printer, const Node *callee);
// Whether it may make text of an unknown.
bool makes_text(const Printer *printer, const Node *node);
// Whether it calls one of Python's builtins that would not take an unknown.
bool needs_lenience(const Printer *printer, const Node *call);

// harness.c

// How a script for that runtime spells a builtin.
const char *builtin_spelling(const Printer *printer, BuiltinId id);
// Whether the harness or Python itself has a use for this global name.
bool is_reserved(const char *name);
// Appends the definitions that `wanted` mentions and those that they mention; all if it is NULL.
void harness_write(RuntimeId runtime, const char *wanted, GString *out);
// Appends the test between the imports and the definitions of regression/ that it needs.
void regression_harness_write(const char *test, GString *out);
