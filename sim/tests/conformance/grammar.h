// The grammar from which scenarios are drawn.
#pragma once

#include "tests/conformance/generate.h"

// What must hold where a rule is used. The low bits are the profile's features.
enum {
    MISUSE = FEATURE_MISUSE,
    BUSY = FEATURE_BUSY,
    CLOCK = FEATURE_CLOCK,
    ENDINGS = FEATURE_ENDINGS,
    EXITS = FEATURE_EXITS,
    CHOICES = FEATURE_CHOICES,
    SETS = FEATURE_SETS,
    CALLBACKS = FEATURE_CALLBACKS,
    CLASSES = FEATURE_CLASSES,
    // Each program has a few of these themes, so that its tasks meet on the same objects.
    EVENTS = 1 << 9,
    LOCKS = 1 << 10,
    FUTURES = 1 << 11,
    QUEUES = 1 << 12,
    CONDITIONS = 1 << 13,
    PERMITS = 1 << 14,
    BARRIERS = 1 << 15,
    EAGER = 1 << 16,
    FLAGS = 1 << 17,
    THEME_BITS = 18,
    // Where the step stands.
    ROOM = 1 << 18,    // the program may still grow
    CALLEE = 1 << 19,  // there is a later coroutine to call
    LEAVES = 1 << 20,  // `return` is allowed
    LOOP = 1 << 21,    // and so are `break` and `continue`
    HANDLER = 1 << 22, // an exception is being handled
    GROUP = 1 << 23,   // inside a TaskGroup
    TIMED = 1 << 24,   // inside a timeout
    ENDLESS = 1 << 25, // the scenario has an `until`
    MAIN = 1 << 26,    // in the main coroutine, which can wait for tasks with no cycle
};

// `text` is JSON with ' for ". In it, @name stands for one of the rules of that symbol, @label for
// a string not used before, and @callee for the name of a later coroutine.
typedef struct Rule {
    const char *symbol;
    uint32_t weight;
    RuntimeSet runtimes;
    uint32_t needs;
    const char *text;
    uint32_t adds; // to what holds inside `text`
    uint32_t drops;
} Rule;

// Each ends with an empty rule.
extern const Rule control_rules[];
extern const Rule task_rules[];
extern const Rule synchronisation_rules[];
extern const Rule object_rules[];
extern const Rule upstream_rules[];

// Defined under that key of the scenario if the text so far has `mention`.
typedef struct Support {
    const char *key;
    const char *mention;
    const char *text;
} Support;

// In an order in which each mentions only later ones. Ends with an empty one.
extern const Support supports[];
