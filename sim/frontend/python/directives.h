// What the user tells the import, in `# cancelsim:` comments and in NAME.cancelsim.json.
#pragma once

#include "frontend/python/importer.h"

// Something that a directive says, and where.
typedef struct Said {
    Module *module;
    const SourceFile *file;
    const Syntax *node;
} Said;

// What is assumed of the call on a line, or of every call of a name.
typedef struct Assumed {
    Said said;
    const char *name; // NULL for a line
    uint32_t line;
    const Syntax *takes; // these two may be NULL
    const Syntax *returns;
    List raises; // of Syntax: classes
    bool never_suspends;
    const Syntax *call; // the last that it was applied to
} Assumed;

typedef struct Allowed {
    Said said;
    HazardSet hazards;
    const char *path; // the end of the file's
    uint32_t line;
    bool is_used;
} Allowed;

// A key of the scenario's top level, with its value as what is said.
typedef struct Setting {
    Said said;
    const char *key;
} Setting;

typedef struct Directives {
    List assumed;
    List allowed;
    List settings;
    GHashTable *applied; // an Assumed for each call
    const char *entry;
} Directives;

// `path` is that of the module's file.
void directives_read(Module *module, const char *path);
// Whether a key makes its file a program to check.
bool is_about_whole_run(const char *key);
// Decides which assumption, if any, stands in for a call or an unknown name.
Assumed *directives_apply(Env env, const Syntax *node);
Assumed *directives_applied(const Importer *importer, const Syntax *node);
// The hazards that are allowed anywhere on these lines.
HazardSet directives_allow(Env env, uint32_t first_line, uint32_t last_line);
// Complains of those that nothing was found for.
void directives_check_use(Importer *importer);

// Where the Python in an assumption is read, when it is applied at `env`.
static inline Env assumed_env(Env env, const Assumed *assumed) {
    return assumed->name ? env_in(env, assumed->said.module->scope) : env;
}

// A bare word does for a string. "" for any other node.
static inline const char *directive_word(const Syntax *node) {
    return syntax_is(node, AST_Name) || syntax_is(node, AST_Str) ? node->name : "";
}
// The same where it may have hyphens, as in `allow=swallowed-cancel`.
const char *directive_hyphenated(Importer *importer, const Syntax *node);
