// What a task has done and not yet undone. It keeps the latest for each statement and no more, so
// that a loop comes back to a state that a search has seen.
#pragma once

#include "check/undo/act.h"

typedef enum ChangeKind {
    CHANGE_VALUE,   // a slot got a new value
    CHANGE_COUNT,   // a slot was raised or lowered
    CHANGE_ENTRY,   // a container got an item or a key
    CHANGE_TAKE,    // a call such as acquire()
    CHANGE_REQUEST, // a call that sent something
    CHANGE_READ,    // a call that receives
} ChangeKind;

// `object.state` is its ChangeKind. `object.flags` is 1 for a take that an error is passing
// through.
typedef struct Change {
    Object object;
    FunctionId coroutine; // that made it, or called the plain function that did
    Act act;
    Value before; // of a CHANGE_VALUE, as slot_peek gave it
} Change;

#define ACT_VALUES(type) (FIELD(type, act.object) | FIELD(type, act.key) | FIELD(type, act.value))

extern const Type change_type;

// The running task's, oldest first, as Refs. They are good until it next acts.
Ref changes_of(const Machine *machine);

static inline Change *change_at(const Machine *machine, Ref changes, uint32_t index) {
    return heap_at(machine, refs_in(machine, changes)[index]);
}

// Takes in what the running task does. Returns whether that undid one of its own changes.
bool changes_note(Machine *machine, const Act *act);
// A take whose call an error comes out of has taken nothing.
void changes_on_raise(Machine *machine);
void changes_on_catch(Machine *machine);
// As a cancel is delivered: drops those that have been undone in ways that no act showed, and the
// takes that have not returned. The caller frees the array of those takes, which holds Changes.
GArray *changes_settle(Machine *machine);

bool acts_share_slot(const Machine *machine, const Act *left, const Act *right);
// Whether a store or a call undoes the change. An entry is judged by looking at its container.
bool act_undoes(const Machine *machine, const Act *act, const Change *change);
