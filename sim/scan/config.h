// What a Python project says of itself: [tool.cancelsim] and the versions that it is meant for.
#pragma once

#include "api/library.h"

// All zero is a project that says nothing. Paths are absolute.
typedef struct Config {
    char *folder;        // of the pyproject.toml that has the table, or NULL
    GStrv excluded;      // patterns, or NULL
    GStrv roots;         // more folders to import from, or NULL
    char *baseline;      // or NULL
    char *allow;         // hazards between commas, or NULL
    HazardSet allowed;   // the same
    RuntimeSet runtimes; // those that the table names
    RuntimeSet declared; // by requires-python and .python-version
} Config;

// Remembers the files that it has read, since each costs a process. For one thread at a time.
typedef struct ConfigReader ConfigReader;

ConfigReader *config_reader_new(void);
void config_reader_free(ConfigReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ConfigReader, config_reader_free)

// From the nearest files at or above `path`, within its repository. The reader owns the result.
const Config *config_for(ConfigReader *reader, const char *path, CancelsimError **error);

// `path` is absolute.
bool config_excludes(const Config *config, const char *path);
