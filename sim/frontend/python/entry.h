// The coroutine that is run where the script starts none itself, or where the user names another.
#pragma once

#include "frontend/python/lower.h"

typedef struct Entry {
    Variable *variable; // the coroutine, or its class; NULL if there is no entry
    Scope *function;
    Scope *class;       // of a method, or NULL
    Scope *constructor; // of that class or a base, if any has one
    List tests;         // of TestEntry, in place of all the above
} Entry;

// Finds and reaches it. With no name it is `main`, or the one coroutine that no other uses.
Entry entry_reach(Importer *importer, const char *name);
// The statement that runs it, with an unknown value for each argument that it needs.
const Node *lower_entry(Env env, Entry entry);
// Those of a function's parameters that have no default, but for a method's first. It may be NULL.
List required_parameters(const Scope *function);
// Of Scope: a class, and then those of its bases that can be read, nearest first.
List class_lineage(const Scope *class);
// The class's own or an inherited one, or NULL.
Scope *method_of(const Scope *class, const char *name);
// Whether it may be a dataclass or the like, whose constructor is written nowhere.
bool takes_unlisted_arguments(const Scope *class);
