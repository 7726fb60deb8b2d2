// Builds a Scenario, for either front end. The first fault ends the build by a long jump, so a
// front end may hold no memory but the builder's.
#pragma once

#include "base/arena.h"
#include "base/suggestion.h"
#include "program/scenario.h"

#include <setjmp.h>

typedef struct Draft Draft;
typedef struct Slot Slot;
typedef struct Mention Mention;

// A string of the program, and all that it names.
typedef struct Name Name;
struct Name {
    Chars chars;
    uint32_t hash;
    Symbol symbol;
    Name *next; // by symbol
    Name *next_in_bucket;
    Draft *function; // one at the top level
    const External *external;
    Slot *global;             //
    Slot *visible;            // while scopes are resolved, the innermost variable
    const Draft *declared_in; // and the function that last declared one
    const void *keyword_in;   // the arguments that last had it as a keyword
    bool is_shared;           // in "globals"
    bool is_class;            // in "classes" or "exceptions"
    bool is_class_made;       // and its assignment is in the script already
    bool names_class;         // any class, at any depth
    bool names_coroutine;
    bool names_variable;
    bool names_task;  // perhaps, and perhaps several
    bool names_entry; // the one task that asyncio.run makes
};

// A function while it is built.
struct Draft {
    Function function;
    FunctionId id;
    Draft *next; // by id
    Draft *first_child;
    Draft *last_child;
    Draft *next_sibling;
    Mention *first_mention;
    Mention *last_mention;
    uint32_t mention_count;
    bool is_async;
    bool yields;
    Site valued_return; // one of them, if its line is not 0
};

// What a node inherits from those around it. Whoever changes it puts it back afterwards.
typedef struct BuildContext {
    Draft *draft;
    Site origin; // what a new site starts from
    SiteId site;
    RuntimeSet runtimes; // those that can come here
    bool in_loop;
    bool in_star_clause; // of this function
    bool in_condition;   // of an expectation
} BuildContext;

typedef struct Builder {
    Scenario *scenario;
    BuildContext context;
    jmp_buf stop;
    Diagnostic *diagnostic;
    Arena *kept;
    Arena *scratch;
    struct Owned *owned;

    // The scenario's own, until they are whole and are kept.
    Site *sites;
    double *floats;
    Source *sources;
    Name *first_name;
    Name *last_name;
    Draft *first_draft;
    Draft *last_draft;
    Draft *script;

    const void *consumed;     // an awaitable after which no task can be named
    bool computes_task_names; // so any may exist
    bool tests_runtimes;      // a runs_on has been met
} Builder;

// builder.c

typedef void FrontEnd(Builder *builder, void *input);

// Has a front end fill a new scenario, then resolves its scopes. NULL for bad input.
Scenario *scenario_build(const char *path, FrontEnd *front_end, void *input,
                         Diagnostic **diagnostic);

// These end the build. The first takes the diagnostic over.
_Noreturn void reject_with(Builder *builder, Diagnostic *diagnostic);
_Noreturn void reject_at(Builder *builder, Site site, const char *cause);
_Noreturn void reject_for_memory(Builder *builder);

// Zeroed. What is kept lives with the scenario, and scratch only while it is built.
#define NEW_KEPT(builder, type, count)                                                             \
    ((type *)allocate(builder, &(builder)->kept, sizeof(type) * (count)))
#define NEW_SCRATCH(builder, type, count)                                                          \
    ((type *)allocate(builder, &(builder)->scratch, sizeof(type) * (count)))

static inline void *allocate(Builder *builder, Arena **arena, size_t size) {
    void *memory = arena_allocate(arena, size);
    if (!memory)
        reject_for_memory(builder);
    return memory;
}

static inline char *scratch_text(Builder *builder, const char *bytes, size_t length) {
    return memcpy(NEW_SCRATCH(builder, char, length + 1), bytes, length);
}

// Has `thing` destroyed when the build ends, however it does. Returns it.
void *builder_own(Builder *builder, void *thing, GDestroyNotify destroy);
// Returns a scratch array, at first NULL, that has room for one more than its `count` items.
void *with_room(Builder *builder, void *items, uint32_t count, size_t item_size);
const char *keep_text(Builder *builder, const char *bytes, size_t length);
Chars keep_chars(Builder *builder, const char *text);

// Pieces of messages, in scratch memory.
G_GNUC_PRINTF(2, 3) const char *phrase(Builder *builder, const char *format, ...);
G_GNUC_PRINTF(2, 0)
const char *phrase_from(Builder *builder, const char *format, va_list arguments);
const char *quoted(Builder *builder, const char *text); // cut short if it is long
const char *suggest(Builder *builder, const Suggestion *suggestion);

SiteId add_site(Builder *builder, Site site);
// Lets sites name a file. The text must be kept already. The first is the scenario's own.
Symbol add_source(Builder *builder, const char *file, Chars text);

// symbols.c

void symbols_begin(Builder *builder);
void symbols_finish(Builder *builder);
Name *intern_chars(Builder *builder, Chars chars);
Name *intern(Builder *builder, const char *text);
// For a GHashTable of strings that the user chose.
guint text_hash(const void *text);

// Names are short and most differ in their first letter, so a call of strcmp would cost more.
static inline bool same_text(const char *left, const char *right) {
    for (; *left == *right; left++, right++)
        if (*left == '\0')
            return true;
    return false;
}

// nodes.c. A new node has the context's site.

Node *node_new(Builder *builder, NodeKind kind);
Node *node_with(Builder *builder, NodeKind kind, const Node *first, const Node *second);
Node *node_indexed(Builder *builder, NodeKind kind, uint32_t index);
Node *node_named(Builder *builder, NodeKind kind, const char *name, const Node *first);
Node *node_listing(Builder *builder, NodeKind kind, Nodes items);
Node *node_integer(Builder *builder, int64_t integer);
Node *node_boolean(Builder *builder, bool truth);
Node *node_float(Builder *builder, double number);
Node *node_string(Builder *builder, const char *text);
// It leaves out the runtimes that lack it.
Node *node_builtin(Builder *builder, BuiltinId id);
Node *node_binary(Builder *builder, const Node *left, Operator op, const Node *right);
Node *node_conditional(Builder *builder, const Node *test, const Node *then, const Node *otherwise);
Node *node_if(Builder *builder, const Node *test, Nodes then, Nodes otherwise);
// NODE_AND or NODE_OR of one or more operands.
const Node *node_chain(Builder *builder, NodeKind kind, Nodes operands);
// It has room for that many arguments, and none yet.
Node *node_call(Builder *builder, const Node *callee, uint32_t room);
Node *node_apply(Builder *builder, const Node *callee, Nodes arguments);
Node *node_method(Builder *builder, const Node *receiver, const char *name, Nodes arguments);
// Evaluates the effects in order, and then the value, which it gives.
const Node *node_after(Builder *builder, Nodes effects, const Node *value);

// A list whose length is known beforehand is made by nodes_new and filled by nodes_add.
Nodes nodes_new(Builder *builder, uint32_t room);

static inline void nodes_add(Nodes *nodes, const Node *node) {
    nodes->at[nodes->count++] = node;
}

// Any other starts as NO_NODES or NODES(builder, ...), and grows by these.
void nodes_push(Builder *builder, Nodes *nodes, const Node *node);
void nodes_extend(Builder *builder, Nodes *nodes, Nodes more);
Nodes nodes_copy(Builder *builder, const Node *const *items, size_t count);

#define NO_NODES ((Nodes){0})
#define NODES(builder, ...)                                                                        \
    nodes_copy(builder, (const Node *const[]){__VA_ARGS__},                                        \
               sizeof((const Node *const[]){__VA_ARGS__}) / sizeof(const Node *))

// scopes.c

// How a function comes by a name.
typedef enum Access {
    ACCESS_READ,
    ACCESS_CANCEL, // is read to be cancelled
    ACCESS_WRITE,
    ACCESS_GROUP, // is written by task_group
    ACCESS_PARAMETER,
    ACCESS_GLOBAL,
    ACCESS_NONLOCAL,
} Access;

// Opens a function at the context's site, inside `parent` if that is not NULL.
Draft *draft_new(Builder *builder, const char *name, Draft *parent);
// Opens and enters the program's top level.
void draft_script(Builder *builder);
// Makes it the context's.
void draft_enter(Builder *builder, Draft *draft);
// A variable of the context's function, which resolve_scopes makes local or global. Parameters are
// mentioned first, in the order of Function.locals.
Node *mention_at(Builder *builder, Name *name, Access access, Site site);
// The same at the context's site.
Node *node_variable(Builder *builder, const char *name, Access access);
// The global of that name, which is made if there is none.
Node *node_global(Builder *builder, Name *name);
void resolve_scopes(Builder *builder);

// tested_classes.c

// Once the scopes are resolved.
void find_tested_classes(Builder *builder);

// support.c

// Records that only these runtimes have a feature that is used at the context's site.
void need(Builder *builder, RuntimeSet runtimes, const char *feature);
// NULL if it can run on some runtime, and on each that it names.
Diagnostic *check_named_runtimes(const Scenario *scenario);

// scenario.c

Diagnostic *diagnose_at(const Scenario *scenario, Site site, const char *cause);

// print.c

void write_json_string(GString *out, const char *text);
