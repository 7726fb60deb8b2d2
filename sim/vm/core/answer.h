// What a run has made of its unknowns, for those who must have a real interpreter do the same.
#pragma once

#include "vm/core/machine.h"

// The `reason` of an EVENT_ANSWERED. Its `subject` is the unknown, and `other` the answer.
typedef enum Asked {
    ASKED_TRUTH,      // the first time that it is tested
    ASKED_TEST,       // each time, so after an ASKED_TRUTH too
    ASKED_MORE_ITEMS, // each time that a loop over it goes round
    ASKED_IDENTITY,   // each `is` with a known value or another unknown
    ASKED_KEY,        // which of the keys that it could be it is, as an index, or None
    ASKED_CHOICE,     // a `choose`: there is no unknown, and the answer is an index
    // What a scan makes up. The answer is a pair of a name and a value.
    ASKED_ATTRIBUTE, // of the subject, which is an instance
    ASKED_BY_DRIVER, // see `reported` in frontend/python/open/entries.c
} Asked;

// Gives the answer back.
static inline Value note_answer(Machine *machine, Asked asked, Value unknown, Value answer) {
    event_emit(
        machine,
        (Event){.kind = EVENT_ANSWERED, .reason = asked, .subject = unknown, .other = answer});
    return answer;
}
