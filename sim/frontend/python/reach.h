// What of the source the program can come to, which runtimes can run that, and where unknown
// values may flow. A library's other functions are left out, and so are no obstacle.
#pragma once

#include "frontend/python/meaning.h"

// A node with the place that it was found in.
typedef struct Found {
    Place place;
    Syntax *node;
} Found;

// An import of a module that MicroPython has only as an add-on.
typedef struct Preference {
    Place place;
    const Syntax *statement;
    const char *module;
} Preference;

typedef struct Reach {
    GArray *work;           // of Found: statements to visit
    GHashTable *attributes; // every name that is used as one
    GHashTable *mentioned;  // every name that the program itself uses, as opposed to its patterns
    GHashTable *waiting;    // for a name, the Found methods that nothing has asked for yet
    GHashTable *required_methods; // names that an abstract class or a protocol asks for
    GHashTable *error_names;      // unknown names that are raised or caught
    GPtrArray *variables;         // all that are needed
    GArray *flows;                // of Found: the calls, returns and assignments to attributes
    GHashTable *functions; // for a name, the scopes of the functions that a call of it may run
    GHashTable *unknown_attributes;
    GHashTable *unknown_results; // names of functions
    GArray *preferences;         // of Preference
    guint modules_seen;
    uint32_t first_run_line; // where the top level first calls asyncio.run
    bool runs_itself;        // the script starts a loop
    bool reads_annotations;
    bool prints_in_parts; // some print has an `end`
} Reach;

// reach.c

void reach_start(Importer *importer);
void reach_module(Module *module);
void reach_variable(Variable *variable, RuntimeSet live);
void reach_attribute(Importer *importer, const char *name);
// The same for a name that only a pattern has.
void reach_methods_named(Importer *importer, const char *name);
void reach_meanings(Place place, Meanings meanings);
// Visits all that the calls above have made reachable.
void reach_finish(Importer *importer);

// reach_syntax.c

void reach_node(Place place, Syntax *node);
void reach_statement(Place place, Syntax *statement);

// reach_waiting.c

// Whether a definition at the top level is left out until something names it.
bool waits_to_be_named(Place place, Syntax *statement);
// The same for a method, which is then noted, for reach_attribute to find.
bool waits_to_be_called(Place place, Syntax *method);
void reach_all_methods(Module *module);

// require.c

// Leaves out the live runtimes that lack a feature, unless that would leave none.
void require_runtimes(Place place, const Syntax *node, RuntimeSet runtimes, const char *feature);
// The same for what a node's syntax or a call's arguments need.
void require_for_node(Place place, const Syntax *node);
void require_for_import(Place place, Syntax *statement);
void require_preferences(Importer *importer);

// flow.c

void flow_mark_awaited(Place place, Syntax *node);
void flow_note_call(Place place, Syntax *call);
void flow_solve(Importer *importer);
bool may_be_unknown(Place place, const Syntax *node);
bool is_surely_unknown(Place place, const Syntax *node);
// The parameters that take positional arguments, in order; the caller frees the list.
GPtrArray *positional_parameters(const Syntax *function);
