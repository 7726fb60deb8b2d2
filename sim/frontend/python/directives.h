// What the user tells the import, in `# cancelsim:` comments and in NAME.cancelsim.json.
#pragma once

#include "frontend/python/importer.h"

// Where something was said.
typedef struct Remark {
    Module *module;
    SourceFile *file;
    Syntax *node;
} Remark;

// What is assumed of the call on a line, or of every call of a name.
typedef struct Assumed {
    Remark remark;
    const char *name; // NULL for a line
    uint32_t line;
    Syntax *takes; // these three may be NULL
    Syntax *returns;
    GPtrArray *raises; // of Syntax: classes
    bool never_suspends;
    const Syntax *call; // the last that it was applied to
} Assumed;

typedef struct Allowed {
    Remark remark;    // its node is the hazards
    const char *path; // the end of the file's
    uint32_t line;
    bool used;
} Allowed;

// A key of the scenario's top level, with its value as the remark's node.
typedef struct Setting {
    Remark remark;
    const char *key;
} Setting;

typedef struct Directives {
    GPtrArray *assumed;
    GArray *allowed;
    GArray *settings;
    GHashTable *applied; // an Assumed for each call
    const char *entry;
} Directives;

// directives.c

void directives_read(Module *module);
// Decides which assumption, if any, stands in for a call or an unknown name.
Assumed *directives_apply(Place place, const Syntax *node);
Assumed *directives_applied(const Importer *importer, const Syntax *node);
// Complains of those that nothing was found for.
void directives_check_use(Importer *importer);

// settings.c

// Reaches the Python and the names in a part of a directive. `key` is that part's own.
void setting_reach(Place place, Syntax *node, const char *key);
