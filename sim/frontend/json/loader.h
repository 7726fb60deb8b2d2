// The state of one load, and what all its stages use. The first fault ends it by a long jump, so a
// stage may own no memory but the loader's.
#pragma once

#include "base/arena.h"
#include "base/suggestion.h"
#include "frontend/json/text/fields.h"
#include "program/scenario.h"

#include <setjmp.h>

typedef struct Scope Scope;
typedef struct Variable Variable;
typedef struct Mention Mention;

// A string of the program, and all that it names.
typedef struct Name Name;
struct Name {
    Chars chars;
    uint32_t hash;
    Symbol symbol;
    Name *next; // by symbol
    Name *next_in_bucket;
    Scope *function; // one of "coroutines" or "functions"
    const External *external;
    Variable *global;         //
    Variable *visible;        // while scopes are resolved, the innermost variable
    const Scope *declared_in; // and the function that last declared one
    const Json *keyword_in;   // the arguments that last had it as a keyword
    bool is_shared;           // in "globals"
    bool is_class;            // in "classes" or "exceptions"
    bool is_class_made;       // and its assignment is in the script already
    bool names_class;         // any class, at any depth
    bool names_coroutine;
    bool names_variable;
    bool names_task;  // perhaps, and perhaps several
    bool names_entry; // the one task that asyncio.run makes
};

// What a step or a value inherits from those around it.
typedef struct Context {
    Scope *scope;
    Site origin; // its line is 0 unless a "source" is in force
    SiteId site;
    RuntimeSet runtimes; // those that can come here
    bool in_loop;
    bool in_star_clause; // of this function
    bool in_condition;   // of an expectation
} Context;

struct Loader {
    Scenario *scenario;
    uint32_t max_nesting;
    jmp_buf stop;
    Diagnostic *diagnostic;
    Arena *kept;
    Arena *scratch;
    struct cJSON *parsed;
    Arena *parser_pool; // holds `parsed`, if there is one

    // The program's own, until they are whole and are kept.
    Site *sites;
    double *floats;
    Name *first_name;
    Name *last_name;
    Scope *first_scope;
    Scope *last_scope;
    Scope *script;

    Context context;
    const Json *consumed;     // an awaitable after which no task can be named
    bool computes_task_names; // so any may exist
    bool tests_runtimes;      // a runs_on has been met
};

// Keys are short and most differ in their first letter, so a call of strcmp would cost more.
static inline bool same_text(const char *left, const char *right) {
    for (; *left == *right; left++, right++)
        if (*left == '\0')
            return true;
    return false;
}

// For a GHashTable of strings that the user chose.
guint text_hash(const void *text);

// Zeroed. What is kept lives with the scenario, and scratch only while it loads.
#define NEW_KEPT(loader, type, count)                                                              \
    ((type *)allocate(loader, &(loader)->kept, sizeof(type) * (count)))
#define NEW_SCRATCH(loader, type, count)                                                           \
    ((type *)allocate(loader, &(loader)->scratch, sizeof(type) * (count)))
_Noreturn void reject_for_memory(Loader *loader);

static inline void *allocate(Loader *loader, Arena **arena, size_t size) {
    void *memory = arena_allocate(arena, size);
    if (!memory)
        reject_for_memory(loader);
    return memory;
}

static inline char *scratch_text(Loader *loader, const char *bytes, size_t length) {
    return memcpy(NEW_SCRATCH(loader, char, length + 1), bytes, length);
}

// Returns a scratch array, at first NULL, that has room for one more than its `count` items.
void *with_room(Loader *loader, void *items, uint32_t count, size_t item_size);
const char *keep_text(Loader *loader, const char *bytes, size_t length);
Chars keep_chars(Loader *loader, const char *text);

// Pieces of messages.
G_GNUC_PRINTF(2, 3) const char *phrase(Loader *loader, const char *format, ...);
const char *quoted(Loader *loader, const char *text); // cut short if it is long
const char *suggest(Loader *loader, const Suggestion *suggestion);

// The place of a byte of the scenario's text.
Place place_of(const Loader *loader, const char *at);
// A place in the scenario or, under a "source", in the Python that it stands for.
Site locate(const Loader *loader, Place place);

G_GNUC_PRINTF(3, 4) _Noreturn void reject(Loader *loader, Place place, const char *format, ...);
_Noreturn void reject_at(Loader *loader, Site site, const char *cause);
_Noreturn void reject_unknown(Loader *loader, Place place, const char *what,
                              const Suggestion *suggestion);

// symbols.c
void symbols_begin(Loader *loader);
void symbols_finish(Loader *loader);
Name *intern_chars(Loader *loader, Chars chars);
Name *intern(Loader *loader, const char *text);
// Interns the name of a variable, function or class that the file gives at `place`.
Name *intern_name(Loader *loader, const char *text, Place place);

// sites.c
// Lists the scenario's own text, then `table`'s files. It may be NULL.
void read_sources(Loader *loader, const Json *table);
Site read_source(Loader *loader, const Json *source);
SiteId add_site(Loader *loader, Site site);
// Makes a site at `place` the context's. `json` may have annotations, or be no object.
SiteId enter_site(Loader *loader, const Json *json, Place place);
// `allow` and `assumed` do not reach from a step to the steps inside it.
void drop_annotations(Loader *loader);
Diagnostic *diagnose_at(const Scenario *scenario, Site site, const char *cause);

// support.c
// Records that only these runtimes have a feature that is used at the context's site.
void need(Loader *loader, RuntimeSet runtimes, const char *feature);
// NULL if it can run on some runtime, and on each that it names.
Diagnostic *check_named_runtimes(const Scenario *scenario);

// top_level.c
void read_scenario(Loader *loader, const Json *root);
// Its stages, in order. The block of an exploration, or a list of expectations, may be NULL.
void read_program(Loader *loader, const Json *root);
void read_exploration(Loader *loader, const Json *json);
Expectations read_expectations(Loader *loader, const Json *list, bool explored);
void read_replay(Loader *loader, const Json *json);
void resolve_scopes(Loader *loader);

// patterns.c
Pattern read_pattern(Loader *loader, const Json *json, bool explored);
TaskPattern read_task_pattern(Loader *loader, const Json *json);
