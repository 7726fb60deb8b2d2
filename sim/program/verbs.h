// What the name of a function says that it does. The name never makes a finding by itself: it only
// says which of the calls that an uncancelled run makes are a take and its release.
#pragma once

#include "program/program.h"

// Kinds of take and release that belong together.
enum {
    PAIR_HOLD = 1 << 0,
    PAIR_LOAN = 1 << 1, // an item that is taken out, and put back
    PAIR_LINK = 1 << 2,
    PAIR_RUN = 1 << 3,
    PAIR_TRANSACTION = 1 << 4,
    PAIR_ENTRY = 1 << 5,
    PAIR_PAUSE = 1 << 6,
    PAIR_ENABLED = 1 << 7,
    PAIR_DISABLED = 1 << 8,
    PAIR_COUNT = 1 << 9,
    PAIR_TASK = 1 << 10,
    PAIR_DECLARED = 1 << 11, // by a directive
    PAIRS_THAT_A_RESET_ENDS = (1 << 12) - 1,
    PAIR_HANDLE = 1 << 12, // the call's result stands for what it made or registered
    PAIR_MEMBER = 1 << 13,
    PAIR_INSTALLED = 1 << 14,
    // These go by the variable that holds the result, and not by the call's receiver.
    PAIRS_OF_RESULTS = PAIR_LOAN | PAIR_HANDLE,
};

enum {
    VERB_CLEANS_UP = 1 << 0, // it is a release even where no take was seen
    VERB_SENDS = 1 << 1,
    VERB_RECEIVES = 1 << 2,
    VERB_FAILS_WAITER = 1 << 3,
    VERB_SETS_EVENT = 1 << 4,
    VERB_MARKS_FAILURE = 1 << 5, // in a handler, it stores or passes a status such as "failed"
    // These release nothing, but tell others how the call has ended.
    VERBS_THAT_TELL = VERB_FAILS_WAITER | VERB_SETS_EVENT | VERB_MARKS_FAILURE,
};

typedef struct Verb {
    uint16_t opens;
    uint16_t closes;
    uint16_t traits;
} Verb;

// That of the name's first word, or else its last: `_stop_running`, `maybeClose` and `link_close`
// are releases, and `fill_free_pool` is none. All zero if neither is a verb.
Verb verb_of(const Program *program, Symbol name);

// The same for a command that is given as text, such as "ROLLBACK TO savepoint".
Verb verb_of_command(const char *command);

// Whether any word of the name is among these, which are in lower case and parted by spaces.
bool name_has_word(const char *name, const char *words);
