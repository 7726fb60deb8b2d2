// The tests of a file, of pytest's or of unittest's, as its entries.
#pragma once

#include "frontend/python/lower.h"

typedef struct TestEntry {
    const char *name; // "test_get" or "TestPool.test_get"
    Scope *function;
    Scope *owner; // its class, or NULL
    bool is_unittest;
    List fixtures; // of Fixture: those that it needs, each after its own
} TestEntry;

// Of TestEntry: the one that `entry` names, or all that use a loop if it is NULL. None, if the file
// is a script or the entry is no test.
List tests_find(Importer *importer, const char *entry);
void tests_reach(Importer *importer, List tests);
// Appends statements that run each in turn, and end with the first failure.
void lower_tests(Env env, List tests, Nodes *script);
