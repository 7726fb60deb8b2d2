// What one import knows: its modules, their scopes and variables, and what it has to report.
#pragma once

#include "frontend/python/import.h"
#include "frontend/python/models.h"
#include "frontend/python/rewrite.h"

typedef struct Importer Importer;
typedef struct Module Module;
typedef struct Scope Scope;

// A file that messages and sites can name: a module, or the directives beside one.
typedef struct SourceFile {
    const char *path;
    const char *text;
    GPtrArray *lines; // where each begins in `text`
    bool cited;       // the scenario points into it
    bool built_in;    // one of our own models, whose lines mean nothing to the user
} SourceFile;

// One place that binds a variable.
typedef struct Definition {
    Scope *scope;      // where it is written
    Syntax *statement; // NULL for a parameter
    Syntax *node;      // the target, alias, parameter, function or class
    Syntax *value;     // what is assigned, or NULL
    bool is_part;      // it gets some part of `value`: an item, or what a `with` enters
} Definition;

typedef enum Verdict {
    VERDICT_UNASKED,
    VERDICT_NO,
    VERDICT_YES,
} Verdict;

typedef struct Variable {
    Scope *scope;
    const char *name;
    const char *spelling; // its name in the scenario
    GArray *definitions;
    RuntimeSet needed;
    const char *first_use; // of a model: the site that stands for its lines
    bool resolving;        // breaks a cycle of aliases
    bool awaited;          // what it holds is awaited or made a task
    bool is_named;         // some code that is reached names it
    bool is_assigned;      // the scenario has a step that binds it
    bool is_read_early;    // on a line above its only definition, in the same scope
    bool may_be_unknown;   // see flow.c
    bool starts_unknown;   // a parameter of the entry, or a global that a fragment never sets up
    bool may_be_known;     // a parameter of the entry, which the program also calls itself
    Verdict surely_unknown;
} Variable;

typedef enum ScopeKind {
    SCOPE_MODULE,
    SCOPE_CLASS,
    SCOPE_FUNCTION,
    SCOPE_COMPREHENSION,
} ScopeKind;

struct Scope {
    ScopeKind kind;
    Module *module;
    Scope *parent;
    Syntax *node;
    GHashTable *variables; // by name; those declared global or nonlocal belong to another scope
    GPtrArray *own;        // its own variables, in order of appearance
    Verdict starts_loop;
    bool analysed;
    bool inlined;     // of a function: its steps are part of the script, as it calls asyncio.run
    bool is_fragment; // of a class: the entry's, which has no constructor to set its attributes
    bool members_are_read; // of a class: its body reads what it has bound
    bool uses_class_cell;  // of a class: a method calls super() or reads __class__
};

struct Module {
    Importer *importer;
    const char *name;    // dotted
    const char *package; // what relative imports start from
    const char *folder;  // where its submodules lie; NULL unless it is a package
    SourceFile *file;
    Syntax *dump;
    Scope *scope;
    GArray *stars;         // of Definition: each `from x import *`
    const char *first_use; // of models: the site that stands for their lines
    bool has_harness;      // `cancelsim export` wrote it
    bool reached;          // its top level is part of the program
    bool whole;          // it is no library: its imports are followed whether they are used or not
    bool keeps_methods;  // a computed name may reach any of them
    bool stars_are_open; // breaks a cycle of star imports
};

struct Importer {
    bool reads_files;
    PrivateNames private_names;
    bool has_private_names;
    uint64_t max_source_bytes;
    Module *main;
    GHashTable *modules; // by name; NULL for one that was looked for in vain
    GPtrArray *parsed;   // of Module
    GPtrArray *files;    // of SourceFile
    GPtrArray *roots;    // the folders that hold top-level modules
    GHashTable *scopes;  // by node
    GHashTable *patched; // names that are assigned from outside their module
    GHashTable *patches; // of Variable: what the program adds to asyncio or time, by dotted name
    GHashTable *stored;  // attribute names that some statement assigns

    GHashTable *methods; // for a name, the scopes of the main module's methods of that name

    struct Directives *directives;
    struct Reach *reach;

    RuntimeSet supported;
    cJSON *requirements; // the steps that say why it is not all of them
    cJSON *assumptions;
    GHashTable *said;
    GPtrArray *warnings;
    Diagnostic *error; // the first

    GStringChunk *strings;
    GArray *owned;
};

// A place in the program, as a walk of its tree has come to it.
typedef struct Place {
    Importer *importer;
    Scope *scope;
    RuntimeSet live;
} Place;

Importer *importer_new(void);
void importer_free(Importer *importer);
// These live as long as the importer.
void *importer_own(Importer *importer, void *thing, GDestroyNotify destroy);
void *importer_allocate(Importer *importer, size_t size);
GHashTable *importer_table(Importer *importer); // keyed by text
GHashTable *importer_node_table(Importer *importer);
GPtrArray *importer_list(Importer *importer);
// Adds to the list that a table holds for a name.
void importer_file_under(Importer *importer, GHashTable *table, const char *name, void *item);
GArray *importer_array(Importer *importer, size_t item_size);
Syntax *importer_tree(Importer *importer, Syntax *tree);
G_GNUC_PRINTF(2, 3) const char *importer_text(Importer *importer, const char *format, ...);
const char *importer_label(Importer *importer, const Syntax *node);

SourceFile *source_file_new(Importer *importer, const char *path, const char *text);
// Counted from 1, and empty past the end.
Chars source_file_line(const SourceFile *file, uint32_t line);
// "app.py:12:5"
const char *source_file_site(Importer *importer, SourceFile *file, const Syntax *node);

// Only the first failure is kept, and the import goes on harmlessly after it.
G_GNUC_PRINTF(4, 5)
void import_fail(Importer *importer, const SourceFile *file, const Syntax *node, const char *format,
                 ...);
G_GNUC_PRINTF(4, 5)
void import_warn(Importer *importer, const SourceFile *file, const Syntax *node, const char *format,
                 ...);
G_GNUC_PRINTF(3, 4) void import_assume(Place place, const Syntax *node, const char *format, ...);

static inline SourceFile *place_file(Place place) {
    return place.scope->module->file;
}

static inline Place place_in(Place place, Scope *scope) {
    place.scope = scope;
    return place;
}

static inline Place place_on(Place place, RuntimeSet runtimes) {
    place.live &= runtimes;
    return place;
}

static inline Definition *definition_at(const Variable *variable, guint index) {
    return &g_array_index(variable->definitions, Definition, index);
}

// modules.c

// Takes the dump, and analyses its scopes. The first module made is the main one.
Module *module_new(Importer *importer, const char *name, const char *path, Syntax *dump);
Module *module_read_main(Importer *importer, const char *path, uint64_t file_bytes);
// Parses the user's module of this dotted name. NULL if there is none.
Module *module_named(Importer *importer, const char *name);
bool module_exists(Importer *importer, const char *name);
// The absolute name of what a `from` statement imports from.
const char *module_imported_from(const Module *module, const Syntax *statement);

// models.c

// By its name in MODELS_PACKAGE, or NULL.
Module *model_module(Importer *importer, const char *name);
// "enums.Flag" is Flag of stdlib/enums.py. NULL where files cannot be read.
Variable *model_named(Importer *importer, const char *dotted);
// Their modules, in the order in which they must be imported.
GPtrArray *models_in_use(Importer *importer);

// parse.c

// What import_dump.py prints for a file, or NULL with the importer's error set.
Syntax *parse_python(Importer *importer, const char *path, const char *mode, const char *text);

// scope.c

void scope_collect_module(Module *module);
// The scope that a function, class, lambda or comprehension opens.
Scope *scope_opened_by(Scope *outer, Syntax *node);
// What a name means there, or NULL if the module does not bind it.
Variable *scope_find(const Scope *scope, const Syntax *name);
Variable *scope_own(const Scope *scope, const char *name);
// The scope's own variable of this name, made if need be.
Variable *scope_add_variable(Scope *scope, const char *name);
const char *scope_parameter_spelling(const Scope *function, const Syntax *parameter);
// The class whose method this scope is or lies in, or NULL.
Scope *scope_class(const Scope *scope);
// Its only definition, or NULL.
const Definition *variable_definition(const Variable *variable);

// liveness.c

// Works out on which runtimes each part of a module or a function can run.
void liveness_analyse(Scope *scope);
