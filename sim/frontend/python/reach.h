// What of the source the program can come to, which runtimes can run that, and where unknown
// values may flow. A library's other functions are left out, and so are no obstacle.
#pragma once

#include "frontend/python/meaning.h"

// A node, and where it was found.
typedef struct Found {
    Env env;
    const Syntax *node;
} Found;

typedef struct Reach {
    List work;              // of Found: statements to visit
    GHashTable *attributes; // every name that is used as one
    GHashTable *mentioned;  // every name that the program itself uses, as opposed to its patterns
    GHashTable *waiting; // for a name, a List of the Found methods that nothing has asked for yet
    GHashTable *required_methods; // names that an abstract class or a protocol asks for
    GHashTable *error_names;      // unknown names that are raised or caught
    List variables;               // all that are needed
    List flows;                   // of Found: the calls, returns and assignments
    GHashTable *functions;        // for a name, a List of the functions that a call of it may run
    GHashTable *unknown_attributes;
    GHashTable *unknown_results; // names of functions
    List preferences;            // of Found: imports that MicroPython has only as add-ons
    List yielding_coroutines;    // of Found
    uint32_t modules_seen;
    uint32_t node_count;     // in the functions that count against the budget of open code
    uint32_t first_run_line; // where the top level first starts a loop
    bool runs_itself;        // the script starts a loop
    bool reads_annotations;
} Reach;

// reach.c

void reach_start(Importer *importer);
void reach_module(Module *module);
void reach_variable(Variable *variable, RuntimeSet live);
void reach_attribute(Importer *importer, const char *name);
// The same for a name that only a pattern has.
void reach_methods_named(Importer *importer, const char *name);
void reach_meanings(Env env, const Syntax *node, Meanings meanings);
// A model such as "patterns.is_sequence", for the sake of `node`.
void reach_model(Env env, const Syntax *node, const char *name);
// Visits all that the calls above have made reachable.
void reach_finish(Importer *importer);
void found_add(List *list, Env env, const Syntax *node);

// reach_syntax.c

// NULL will do.
void reach_node(Env env, const Syntax *node);
void reach_statement(Env env, const Syntax *statement);

// reach_waiting.c

// Whether a definition at the top level is left out until something names it.
bool waits_to_be_named(Env env, const Syntax *statement);
// The same for a method, which is then noted, for reach_attribute to find.
bool waits_to_be_called(Env env, const Syntax *method);
void reach_all_methods(Module *module);

// loops.c

// Whether it is a call of asyncio.run, of a loop's run_until_complete or the like.
bool is_loop_start(Env env, const Syntax *node);
// Whether a statement starts a loop, itself or through the plain functions of its module.
bool starts_loop(Env env, const Syntax *node);
// Whether it is a coroutine, or a plain function that starts a loop.
bool function_uses_loop(Scope *function);
// Leaves out the statements by which a module's top level starts a loop or goes on for ever.
void skip_loop_starts(Module *module);

// require.c

// Leaves out the live runtimes that lack a feature, unless that would leave none.
void require_runtimes(Env env, const Syntax *node, RuntimeSet runtimes, const char *feature);
// The same for what a node's syntax or a call's arguments need.
void require_for_node(Env env, const Syntax *node);
void require_for_import(Env env, const Syntax *statement);
void require_preferences(Importer *importer);
void require_dialect(Importer *importer);

// flow.c

void flow_mark_awaited(Env env, const Syntax *node);
void flow_note(Env env, const Syntax *node);
void flow_solve(Importer *importer);
// Unknown code may call the methods of what it is handed. Returns whether that leaves any to visit.
bool flow_reach_handlers(Importer *importer);
// Both are false throughout open code, where nothing is listed or labelled.
bool may_be_unknown(Env env, const Syntax *node);
bool is_surely_unknown(Env env, const Syntax *node);
