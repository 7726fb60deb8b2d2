// The functions that an exported script's harness has in place of builtins.
#pragma once

#include "program/vocabulary.h"

typedef struct StandIn {
    const char *name;
    BuiltinId id;
    RuntimeSet runtimes; // those on which a script uses it
} StandIn;

// It ends with a row of zeros.
extern const StandIn stand_ins[];

// The builtin that a name of the harness stands for, or BUILTIN_COUNT.
BuiltinId harness_builtin_named(const char *name);
