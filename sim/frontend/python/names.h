// The names that are not the user's: Python's builtins, its library, and whatever is unknown.
#pragma once

#include "program/vocabulary.h"

typedef enum Treatment {
    TREAT_UNKNOWN,
    TREAT_BUILTIN,   // id: a BuiltinId
    TREAT_EXCEPTION, // id: an ExceptionId
    TREAT_ERROR,     // a class of the library's; detail: its first name and its bases', with spaces
                     // between
    TREAT_SAME_AS,   // only in the table
    TREAT_MODEL,     // detail: "file.name", in sim/stdlib
    TREAT_TEXT,      // a constant; detail: its value
    TREAT_NUMBER,    // the same
    TREAT_IDENTITY,  // a function that gives back its last argument
    TREAT_TYPE,      // it serves type checkers alone
    TREAT_THREADS,
    TREAT_REFUSED, // it would change the scheduling; detail: how
} Treatment;

typedef struct OutsideName {
    Treatment treatment;
    const char *detail;
    RuntimeSet runtimes;
    uint32_t id;
} OutsideName;

// A name may have one model for CPython and another for MicroPython. `alike` loses the runtimes on
// which it is treated otherwise.
OutsideName name_look_up_on(const char *dotted, RuntimeId runtime, RuntimeSet *alike);
OutsideName name_look_up(const char *dotted);
// Whether it is listed itself, and not only as a part of something that is.
bool name_has_own_row(const char *dotted);
// Whether it is known on just which runtimes the name exists.
bool name_runtimes(const char *dotted, RuntimeSet *runtimes);

// The module that this is another name for, or itself.
const char *name_of_module(const char *module);
// The runtimes that have the package of this module; all, if nothing is known of it.
RuntimeSet name_module_runtimes(const char *module);
// Whether its package comes with some runtime.
bool name_is_listed_module(const char *module);
// Whether its package is modelled, and so is never read from where it is installed.
bool name_is_modelled_module(const char *module);
// A file of the user's cannot stand in for it.
bool name_is_reserved_module(const char *module);
