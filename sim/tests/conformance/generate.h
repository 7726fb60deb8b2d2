// Random scenarios, dense in ties, nested deadlines and cancels that land during clean-up.
#pragma once

#include "program/runtimes.h"

#include <glib.h>
#include <stdbool.h>

typedef enum Feature {
    FEATURE_MISUSE = 1 << 0,    // values of the wrong type, and awaitables that are used twice
    FEATURE_BUSY = 1 << 1,      // blocking work
    FEATURE_CLOCK = 1 << 2,     // reading the clock, and deadlines at an instant
    FEATURE_ENDINGS = 1 << 3,   // `until`, `interrupt_at` and endless loops
    FEATURE_EXITS = 1 << 4,     // KeyboardInterrupt and SystemExit raised by the program
    FEATURE_CHOICES = 1 << 5,   // `between`, `choose` and `io`
    FEATURE_SETS = 1 << 6,      // TaskGroup, wait and as_completed
    FEATURE_CALLBACKS = 1 << 7, // done callbacks, call_soon and call_later
    FEATURE_CLASSES = 1 << 8,   // the program's own exceptions, context managers and generators
    EVERY_FEATURE = (1 << 9) - 1,
} Feature;

typedef struct Profile {
    RuntimeId runtime; // it uses nothing that this one lacks
    uint32_t steps;    // roughly how many; 10 is small and 40 is rich
    uint32_t features; // of Feature; tasks, timeouts, try and synchronisation are always there
} Profile;

// One line of JSON: an object that has no "expect" or "explore". The same seed gives the same text.
// Its coroutines are main, c1, c2 and so on, and its durations are mostly small multiples of 10 ms.
// The caller frees it.
char *generate_scenario(uint32_t seed, Profile profile);

// A scenario as small as can be found for which `fails` still holds. The caller frees it.
char *shrink_scenario(const char *json, bool (*fails)(const char *json, void *context),
                      void *context);

// The same where many scenarios are cheaper to try at once. `try_all` says of each if it fails.
typedef void BatchTrial(const GPtrArray *candidates, bool *fails, void *context);
char *shrink_in_batches(const char *json, BatchTrial *try_all, void *context);
