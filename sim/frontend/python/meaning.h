// What names and tests mean before the program runs. It may differ from one runtime to another.
#pragma once

#include "frontend/python/importer.h"
#include "frontend/python/names.h"

typedef enum MeaningKind {
    MEANS_VALUE,    // only the run can tell
    MEANS_VARIABLE, // variable
    MEANS_MODULE,   // module: one of the user's
    MEANS_OUTSIDE,  // name: dotted, and not the user's
    MEANS_NOTHING,  // it is never bound on this runtime
} MeaningKind;

typedef struct Meaning {
    MeaningKind kind;
    RuntimeSet on; // where it means this
    Variable *variable;
    Module *module;
    const char *name;
    OutsideName outside;
} Meaning;

// One for each different meaning on the live runtimes.
typedef struct Meanings {
    Meaning at[RUNTIME_COUNT];
    uint32_t count;
} Meanings;

// A question about one runtime. Answering it finds the others that would have the same answer, so
// most questions are asked once for all.
typedef struct Query {
    Importer *importer;
    RuntimeId runtime;
    RuntimeSet *alike;
    uint32_t depth;
    bool is_on_linux; // else only the run can tell the platform
} Query;

// Asks about each runtime of `live` that no earlier answer has covered. After the body, `alike`
// holds those that this one covers.
#define FOR_EACH_QUERY(query, importer, live, alike)                                               \
    for (RuntimeSet query##_rest = (live), alike = query##_rest; query##_rest;                     \
         (alike) = query##_rest &= ~(alike))                                                       \
        for (Query query = {importer, (RuntimeId)g_bit_nth_lsf(query##_rest, -1), &(alike), 0, 0}, \
                   *query##_once = &(query);                                                       \
             query##_once; query##_once = NULL)

static inline bool query_is_on(Query query, RuntimeSet runtimes) {
    bool is_on = runtimes & runtime_bit(query.runtime);
    *query.alike &= is_on ? runtimes : ~runtimes;
    return is_on;
}

// meaning.c

Meaning meaning_on(Query query, Scope *scope, const Syntax *node);
Meanings meanings_of(Env env, const Syntax *node);
// Its meaning where that is the same on every live runtime, and otherwise MEANS_VALUE. Any node
// will do, and so will NULL.
Meaning meaning_of(Env env, const Syntax *node);
// What an Alias of an import statement binds.
Meanings meanings_of_import(Env env, const Syntax *statement, const Syntax *alias);
Meaning meaning_outside(Query query, const char *dotted);
// The dotted name, if it is not the user's; otherwise "".
const char *outside_name_of(Env env, const Syntax *node);
// The class or function statement that it surely names, with the scope that this opens; or NULL.
Scope *meaning_definition(Env env, const Syntax *node);
RuntimeSet definition_live(const Definition *definition);
// Whether it imports a module that is neither the user's nor Python's own, and can do without.
bool import_is_optional(const Scope *scope, const Syntax *statement, const Syntax *alias);
// The runtimes on which one name of an import statement can be imported.
RuntimeSet import_runtimes(Module *module, const Syntax *statement, const Syntax *alias);

static inline bool meaning_is(Meaning meaning, Treatment treatment) {
    return meaning.kind == MEANS_OUTSIDE && meaning.outside.treatment == treatment;
}

// settle.c

enum {
    MAX_VERSION_PARTS = 5
};

typedef enum SettledKind {
    SETTLED_NOT,
    SETTLED_NONE,
    SETTLED_BOOLEAN,
    SETTLED_INTEGER,
    SETTLED_TEXT,
    SETTLED_NUMBERS, // a tuple of them, as a version is
    SETTLED_OBJECT,  // a module, function or class
} SettledKind;

typedef struct Settled {
    SettledKind kind;
    bool about_runtime; // it comes of asking which Python this is, or how it was started
    int64_t integer;
    const char *text;
    int64_t numbers[MAX_VERSION_PARTS];
    uint32_t count;
} Settled;

Settled settle(Query query, Scope *scope, const Syntax *node);

// Where a test of the runtime is known to hold, and to fail. Elsewhere only the run can tell.
typedef struct Truth {
    RuntimeSet holds;
    RuntimeSet fails;
} Truth;

Truth settle_truth(Env env, const Syntax *test);
// The same if the platform is Linux.
Truth settle_truth_on_linux(Env env, const Syntax *test);
