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
    Variable *variable;
    Module *module;
    const char *name;
    OutsideName outside;
    RuntimeSet on; // where it means this
} Meaning;

// One for each different meaning on the live runtimes.
typedef struct Meanings {
    Meaning at[RUNTIME_COUNT];
    uint32_t count;
} Meanings;

// meaning.c

Meaning meaning_on(Scope *scope, const Syntax *node, RuntimeId runtime);
Meanings meanings_of(Place place, const Syntax *node);
// Its meaning where that is the same on every live runtime, and otherwise MEANS_VALUE.
Meaning meaning_of(Place place, const Syntax *node);
// What an import statement binds to one of its names.
Meanings meanings_of_import(Place place, const Definition *definition);
Meaning meaning_outside(const char *dotted);
// The dotted name, if it is not the user's; otherwise "".
const char *outside_name_of(Place place, const Syntax *node);
// The class or function statement that it surely names, with the scope that this opens; or NULL.
Scope *meaning_definition(Place place, const Syntax *node);
RuntimeSet definition_live(const Definition *definition);
// An optional module that is neither the user's nor Python's own is taken not to be installed.
bool import_is_absent(Module *module, const Syntax *statement, const Syntax *alias);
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

Settled settle(Scope *scope, const Syntax *node, RuntimeId runtime);

// Where a test of the runtime is known to hold, and to fail. Elsewhere only the run can tell.
typedef struct Truth {
    RuntimeSet holds;
    RuntimeSet fails;
} Truth;

Truth settle_truth(Place place, const Syntax *test);
