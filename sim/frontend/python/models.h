// The tables that sim/make/index_models.py makes of sim/stdlib. Each ends with a row of zeros.
#pragma once

#include "program/vocabulary.h"

#define MODELS_PACKAGE "cancelsim.models."

typedef struct ModelFile {
    const char *module;
    const char *text;
} ModelFile;

typedef struct ModelName {
    const char *dotted; // as a program imports it: "anyio.CancelScope"
    const char *model;  // where it is defined: "anyio._scopes.CancelScope"
    RuntimeSet runtimes;
} ModelName;

// Those that only help come first, since the others may inherit from their classes.
extern const ModelFile model_files[];
extern const ModelName model_names[];
