// The tables that sim/make/index_models.py makes of sim/stdlib.
#pragma once

#include "program/vocabulary.h"

#define MODELS_PACKAGE "cancelsim.models."

typedef struct ModelFile {
    const char *module;
    const char *reply; // its tree, as parse.py sends it
} ModelFile;

typedef struct ModelName {
    const char *dotted; // as a program imports it: "anyio.CancelScope"
    const char *model;  // where it is defined: "anyio._scopes.CancelScope"
    RuntimeSet runtimes;
} ModelName;

// Each ends with a row of zeros. The files that only help come first, since the others may inherit
// from their classes.
extern const ModelFile model_files[];
extern const ModelName model_names[];
