// What a `for` hands out. It tells like tasks apart, as the `i` of `client(i)` does, or the rounds
// of one task, so a proof forgets it. A little is kept, for what programs do with such a value:
//
//     results[i] = ...       after a first look, those that one callback makes are known to differ
//     if attempt == 2: ...   goes each way in a relaxed run, and is kept if the proof then fails
//     sleep(2 ** attempt)    it is known to be small
#pragma once

#include "search/reduce/forgotten.h"
#include "vm/core/frame.h"

typedef struct ItemSample {
    ValueSource source;
    Value hash;
} ItemSample;

// The items that a walker's latest callback has forgotten.
typedef struct ItemBatch {
    uint64_t sources; // those that no earlier callback had made items of, by source_bit
    uint32_t count;
    ItemSample samples[64];
} ItemBatch;

// The running frame's loop has just taken the item. Returns the one to go on with.
Value item_forget(Machine *machine, ValueSource source, Value item);
// For forgotten_type.
bool items_differ(const Machine *machine, Value left, Value right);
// Whether the operator fails either always or never, whatever the forgotten operand is.
bool is_small_power(const Machine *machine, Operator op, Value left, Value right);
// Tests an item, or compares it with a plain value. UNBOUND if that may not be guessed.
Value item_guess(Machine *machine, Operator op, Value left, Value right);
// Gives the task its own copy of each item. Else a state would say which of the items in a queue
// each task had put there. Two copies are compared by a look, after which none is made.
void items_tidy_task(Machine *machine, Task *task);

// rounds.c
extern const Type rounds_type;
// As for item_forget. The crowd's short loops then go round any number of times.
void rounds_forget(Machine *machine, ValueSource source, Value item);
// A local count that has yet to be added to would set the first round apart from the others.
void rounds_forget_counts(Machine *machine, Frame *frame);
