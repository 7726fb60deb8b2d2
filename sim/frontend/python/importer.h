// What one import knows: its modules, their scopes and variables, and what it has to report. All of
// it lies in the builder's scratch memory.
//
// An import has four passes. Take this script, beside a pool.py with a class Pool:
//
//     import sys, net, pool
//     async def main():
//         if sys.version_info >= (3, 11):
//             await pool.Pool(net.connect()).send()
//     asyncio.run(main())
//
// 1. Meaning (scope.c, meaning.c, settle.c, liveness.c), on demand. `pool.Pool` means a variable of
//    pool.py, which is read now; `net.connect` is outside, and unknown. The test is settled for
//    each runtime, so the `await` is live from 3.11 on.
// 2. Reach (reach*.c, require.c). The last line names `main`, so its body is visited. That names
//    `Pool` and an attribute `send`, so the class is kept with `__init__` and `send`, and no other
//    method. What is reached decides which runtimes can run the program.
// 3. Flow (flow.c). The unknown result of `net.connect()` flows into a parameter of `__init__`, and
//    from there into `self.link`. This decides only what is listed as assumed, and how calls are
//    labelled: the machine knows an unknown value wherever it turns up.
// 4. Lowering (lower*.c). The statements that were reached become nodes: the `if` tests a
//    NODE_RUNS_ON, `pool.Pool` is a global, and pool.py is a function that runs once.
#pragma once

#include "frontend/python/import.h"
#include "program/builder.h"

typedef struct Importer Importer;
typedef struct Module Module;
typedef struct Scope Scope;

enum {
    SCOPE_BUCKETS = 64
};

// A growing array of pointers that are not NULL.
typedef struct List {
    void **at;
    uint32_t count;
} List;

// The list may grow meanwhile.
#define LIST_EACH(type, item, list)                                                                \
    for (uint32_t item##_index = 0; item##_index < (list).count; item##_index++)                   \
        for (type *item = (list).at[item##_index]; (item) != NULL; (item) = NULL)

// One place that binds a variable.
typedef struct Definition Definition;
struct Definition {
    Definition *next;
    Scope *scope;            // where it is written
    const Syntax *statement; // NULL for a parameter
    const Syntax *node;      // the target, Alias, Parameter, function or class
    const Syntax *value;     // what is assigned, or NULL
    bool is_part;            // it gets some part of `value`: an item, or what a `with` enters
};

#define DEFINITIONS(definition, variable)                                                          \
    for (const Definition *definition = (variable)->definitions; (definition) != NULL;             \
         (definition) = (definition)->next)

typedef enum Answer {
    ANSWER_UNASKED,
    ANSWER_NO,
    ANSWER_YES,
} Answer;

typedef struct Variable {
    Scope *scope;
    const char *name;
    Definition *definitions;
    Definition *last_definition;
    const struct Meaning *replaces; // what it starts as, if it stands for a function of a library's
    RuntimeSet needed;
    SiteId first_use;    // of a model: the site that stands for its lines
    bool is_resolving;   // breaks a cycle of aliases
    bool is_awaited;     // what it holds is awaited or made a task
    bool is_named;       // some code that is reached names it
    bool is_read_early;  // on a line above its only definition, in the same scope
    bool may_be_unknown; // see flow.c
    bool starts_unknown; // a parameter of the entry, or a global that a fragment never sets up
    bool may_be_known;   // a parameter of the entry, which the program also calls itself
    Answer is_surely_unknown;
} Variable;

typedef struct ScopedName {
    const Scope *scope;
    const char *name;
} ScopedName;

typedef enum ScopeKind {
    SCOPE_MODULE,
    SCOPE_CLASS,
    SCOPE_FUNCTION,
    SCOPE_COMPREHENSION,
} ScopeKind;

struct Scope {
    ScopeKind kind;
    Module *module;
    Scope *parent;
    const Syntax *node;
    List own; // of Variable, in order of appearance, without those declared global or nonlocal
    Scope *next_in_bucket;
    Answer starts_loop;
    Answer wraps_test; // of a fixture: its `yield` is a call of the rest of the test
    bool is_analysed;
    bool is_test_code;     // a test, a fixture or a class of tests
    bool keeps_methods;    // of a class: a base or a metaclass may call any of them
    bool is_fragment;      // of a class: the entry's, which has no constructor
    bool members_are_read; // of a class: its body reads what it has bound
    bool uses_class_cell;  // of a class: a method calls super() or reads __class__
};

typedef enum SyntaxFact {
    FACT_GUARDS_IMPORT = 1 << 0, // within a try that catches a failed import
    FACT_GUARDS_NAME = 1 << 1,   // within a try that looks for a missing name or attribute
    FACT_SETTLED = 1 << 2,       // a try whose path on each runtime is known before the run
    FACT_AWAITED = 1 << 3,       // a call whose result is awaited or made a task
    FACT_SKIPPED = 1 << 4,       // a statement that is no part of the program
    FACT_OPTIONAL = 1 << 5,      // within a try that does without a module that it cannot import
    FACT_CUT = 1 << 6,           // a function that lies beyond the budget, and so is unknown
    FACT_REPLACEABLE = 1 << 7,   // within a try whose handler imports something instead
    FACT_ON_LINUX = 1 << 8,      // within a test that takes the platform for Linux
    FACT_OFF_LINUX = 1 << 9,     // only another platform comes to it
} SyntaxFact;

// What an import has found out about a node.
typedef struct NodeFacts {
    uint8_t dead;   // the runtimes that cannot come to it, once the function around it is running
    uint8_t needed; // the runtimes on which the program needs a statement
    uint16_t facts; // SyntaxFact
} NodeFacts;

_Static_assert(RUNTIME_COUNT <= 8, "NodeFacts holds a RuntimeSet in a byte");

struct Module {
    Importer *importer;
    const char *name;    // dotted
    const char *package; // what relative imports start from
    bool is_package;
    const SourceFile *file;
    NodeFacts *facts; // by Syntax.id
    Scope *scope;
    Scope *scopes[SCOPE_BUCKETS]; // those inside it, by their node's id
    List stars;                   // of Definition: each `from x import *`
    SiteId first_use;             // of a model: the site that stands for its lines
    List waiting_methods; // of Found: those that were not asked for when their class was reached
    bool is_forgiven;     // it is open code or installed: whatever its top level fails to bind is
                          // unknown
    bool is_value;        // the program passes it around
    bool has_tests;       // or fixtures
    bool keeps_variables; // globals() may reach any of them
    bool is_reached;      // its top level is part of the program
    bool is_whole;        // it is no library: its imports are followed whether they are used or not
    bool keeps_methods;   // a computed name may reach any of them
    bool stars_are_open;  // breaks a cycle of star imports
};

struct Importer {
    Builder *builder;
    Project *project;
    const OpenCode *open; // or NULL
    ImportNotes *notes;
    RuntimeSet wanted;        // as in ImportOptions
    Module *main;             // the script; for open code, an empty one
    Module *subject;          // the file that was given
    GHashTable *modules;      // by name; NULL for one that was looked for in vain
    List parsed;              // of Module
    List roots;               // the folders that hold top-level modules
    List installed;           // those of PYTHONPATH, which come after them
    const char *package_root; // the one above the package of the file that was given
    uint32_t read_count;      // of modules, for the budget of open code
    GHashTable *variables;    // by scope and name
    GHashTable *patched;      // names that are assigned from outside their module
    GHashTable *patches;  // of Variable: what the program adds to asyncio or time, by dotted name
    GHashTable *replaced; // for a library's module, a List of those of them that start as its own
    List conftests;       // of Module, nearest first
    GHashTable *stored;   // attribute names that some statement assigns
    GHashTable *cited;    // for each SourceFile that a site names, its Symbol
    GHashTable *said;     // assumptions and warnings, so that each is told once
    List assumptions;     // of Assumption
    List refusals;
    struct Directives *directives;
    struct Reach *reach;

    Nodes prelude; // statements that come before the script's own
    uint32_t temporary_count;
};

// Where a walk of the source has come to.
typedef struct Env {
    Importer *importer;
    Scope *scope;
    RuntimeSet live; // the runtimes that can be there
    bool is_in_try;  // or in a with, of the same function
} Env;

static inline Env env_in(Env env, Scope *scope) {
    env.scope = scope;
    return env;
}

static inline Env env_on(Env env, RuntimeSet runtimes) {
    env.live &= runtimes;
    return env;
}

static inline Env env_of(Scope *scope) {
    return (Env){.importer = scope->module->importer, .scope = scope, .live = ON_ALL};
}

static inline bool in_model(Env env) {
    return env.scope->module->file->is_model;
}

static inline RuntimeSet supported_runtimes(const Importer *importer) {
    return importer->builder->scenario->supported;
}

// A directive's Python may lie in another file than the scope that it is read in.
static inline bool is_in_module(const Scope *scope, const Syntax *node) {
    return node && node - node->id == scope->module->file->tree;
}

// Any other node has no facts.
static inline NodeFacts *facts_of(const Scope *scope, const Syntax *node) {
    static _Thread_local NodeFacts nothing;
    if (is_in_module(scope, node))
        return &scope->module->facts[node->id];
    nothing = (NodeFacts){0};
    return &nothing;
}

static inline RuntimeSet live_at(const Scope *scope, const Syntax *node) {
    return ON_ALL & ~(RuntimeSet)facts_of(scope, node)->dead;
}

static inline bool has_fact(const Scope *scope, const Syntax *node, SyntaxFact fact) {
    return facts_of(scope, node)->facts & fact;
}

static inline void add_facts(const Scope *scope, const Syntax *node, unsigned facts) {
    facts_of(scope, node)->facts |= (uint16_t)facts;
}

// importer.c

Importer *importer_new(Builder *builder, Project *project);
#define IMPORTER_NEW(importer, type) NEW_SCRATCH((importer)->builder, type, 1)
#define TEXT(env, ...) phrase((env).importer->builder, __VA_ARGS__)
// The strings, up to a NULL, as one. It is quicker than TEXT.
G_GNUC_NULL_TERMINATED const char *joined(Importer *importer, ...);
GHashTable *importer_table(Importer *importer); // keyed by text
GHashTable *importer_pointer_table(Importer *importer);
// "" if `end` is NULL.
const char *text_before(Importer *importer, const char *text, const char *end);
void list_add(Importer *importer, List *list, const void *item);
// The list that a table holds for a name, which is made if there is none.
List *list_named(Importer *importer, GHashTable *table, const char *name);
const char *label_of(Importer *importer, const Syntax *node);

// A node's place. In a model, that of the model's first use.
Site site_of(Env env, const Syntax *node);
Site site_in_file(Importer *importer, const SourceFile *file, const Syntax *node);
// `node` is NULL for the whole file.
G_GNUC_PRINTF(4, 5)
_Noreturn void import_fail(Importer *importer, const SourceFile *file, const Syntax *node,
                           const char *format, ...);
G_GNUC_PRINTF(4, 5)
void import_warn(Importer *importer, const SourceFile *file, const Syntax *node, const char *format,
                 ...);
G_GNUC_PRINTF(3, 4) void import_assume(Env env, const Syntax *node, const char *format, ...);

// modules.c

// Reads the file that was given, and finds the roots if there are none.
void modules_begin(Importer *importer, const char *path, const char *const *roots);
// Makes the file that was given `__main__`, as it is when it is run as a script.
void modules_rename_script(Importer *importer);
// Adds the folders that pytest or an installation would import from, and reads each conftest.py.
void modules_add_project_roots(Importer *importer);
// The user's module or the model of this dotted name, or NULL if there is none.
Module *module_named(Importer *importer, const char *name);
bool module_exists(Importer *importer, const char *name);
// The absolute name of the module that an Alias of an import statement comes from.
const char *module_imported(const Module *module, const Syntax *statement, const Syntax *alias);
// "enums.Flag" is Flag of stdlib/enums.py.
Variable *model_named(Importer *importer, const char *dotted);

// scope.c

void scope_collect_module(Module *module);
// The scope that a function, class, lambda or comprehension opens.
Scope *scope_opened_by(Scope *outer, const Syntax *node);
// What a Name means there, or NULL if the module does not bind it.
Variable *scope_find(const Scope *scope, const Syntax *name);
Variable *scope_own(const Scope *scope, const char *name);
// The scope's own variable of this name, made if need be.
Variable *scope_add_variable(Scope *scope, const char *name);
void variable_define(Variable *variable, Definition definition);
// The class whose method this scope is or lies in, or NULL.
Scope *scope_class(const Scope *scope);
// "Pool.acquire", as __qualname__ has it.
const char *scope_qualified_name(const Scope *scope);
// As CPython spells a name within the class around the scope.
const char *scope_mangled(const Scope *scope, const char *name);
// Its only definition, or NULL.
const Definition *variable_definition(const Variable *variable);
// Its name in the program.
const char *variable_spelling(const Variable *variable);

// liveness.c

// Works out on which runtimes each part of a module or a function can run.
void liveness_analyse(Scope *scope);
