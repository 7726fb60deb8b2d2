// The names that are not the user's: Python's builtins, its library, and whatever is unknown.
#pragma once

#include "program/vocabulary.h"

typedef enum Treatment {
    TREAT_UNKNOWN,
    TREAT_BUILTIN,   // detail: its name in the scenario
    TREAT_EXCEPTION, // the same
    TREAT_SAME_AS,   // only in the table
    TREAT_MODEL,     // detail: "file.name", in python/models
    TREAT_TEXT,      // a constant; detail: its value
    TREAT_NUMBER,    // the same
    TREAT_FLOAT,     // the same, for one that JSON cannot write
    TREAT_IDENTITY,  // a function that gives back its last argument
    TREAT_TYPE,      // it serves type checkers alone
    TREAT_RUN,       // asyncio.run
    TREAT_THREADS,
    TREAT_REFUSED, // detail: why
} Treatment;

typedef struct OutsideName {
    Treatment treatment;
    const char *detail;
    RuntimeSet runtimes;
} OutsideName;

OutsideName name_look_up(const char *dotted);
// The same, where a name may have one model for CPython and another for MicroPython.
OutsideName name_look_up_on(const char *dotted, RuntimeSet wanted);
// Whether sim/stdlib has a model of this module's package.
bool name_is_modelled_module(const char *module);
// The module that this is another name for, or itself.
const char *name_of_module(const char *module);
// The runtimes that have the package of this module; all, if nothing is known of it.
RuntimeSet name_module_runtimes(const char *module);
bool name_is_listed_module(const char *module);
// A file of the user's cannot stand in for it.
bool name_is_reserved_module(const char *module);
