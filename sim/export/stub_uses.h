// What a run's unknowns did, for stubs on a real interpreter to do the same. It goes by the last
// name of each one's label, which outlasts a change to the source.
#pragma once

#include "vm/core/machine.h"

// X(id, its name in Python, whether each name has a list of values, one for each use)
#define STUB_TABLES(X)                                                                             \
    X(DURATIONS, "durations", true)                                                                \
    X(ANSWERS, "answers", true)                                                                    \
    X(IDENTITIES, "identities", true)                                                              \
    X(CHOICES, "choices", true)                                                                    \
    X(GUESSES, "guesses", false)                                                                   \
    X(CALLBACKS, "callbacks", true)                                                                \
    X(INSTALLED, "installed", false)                                                               \
    X(ERRORS, "errors", true)

typedef enum StubTable {
#define X(id, name, has_lists) STUB_##id,
    STUB_TABLES(X)
#undef X
} StubTable;

typedef struct StubUses {
    Observer observer;
    GArray *uses;
    GArray *work;
    GStringChunk *strings;
} StubUses;

StubUses *stub_uses_new(void);
void stub_uses_free(StubUses *uses);

// Appends `name={...}` between `before` and `after`, unless the stubs do nothing unusual.
void stub_uses_write(const StubUses *uses, StubTable table, const char *before, const char *after,
                     GString *out);

// "read" of "stream.read()". The text is kept once, so equal names are the same pointer.
const char *last_name_of(GStringChunk *strings, const char *label);

// Whether a stand-in can do what a search guessed, as tell_surprise words it.
bool stub_can_follow(const char *surprise);
