// Values that a state does not depend on. A pass assumes that the program only carries them about,
// computes with them and prints them. If it looks into one, the place that made it is noted, and
// the pass begins again with that place's values kept. So nothing rests on the assumption.
//
//     beats += 1              the sum is forgotten, so the loop comes back to a state
//     print("alive", beats)   is no look, unless an expectation reads the log
//     if beats > 100: ...     needs the sums of that line up to 100, which are kept from now on
//     names[beats]            is a look: all of them are
//
// What is computed from a time that varies is forgotten too, but cannot be kept. A look at that is
// refused or, in a pass that guesses, goes each way.
#pragma once

#include "vm/compiler/code.h"
#include "vm/core/memory/heap.h"

#include <stdatomic.h>

enum {
    TYPE_FORGOTTEN = FIRST_CHOOSER_TYPE,
    TYPE_DRAWN,
    TYPE_SPAN,
    TYPE_ROUNDS,
};

enum {
    MAX_MODULUS = 1 << 16
};

// Where a value was forgotten: one of these, or past them the place of an instruction.
typedef uint32_t ValueSource;
enum {
    SOURCE_CLOCK,
    SOURCE_POSITIVE_DURATION,
    SOURCE_GATHER,      // the list of results of tasks that are taken in any order
    SOURCE_LOCK_LINE,   // where in the line of a Lock its cancelled waiters stand
    SOURCE_CROWD_ORDER, // in lines of waiters, and in lists that a loop walks
    SOURCE_HOLD_ORDER,  // which of those who hold a permit took theirs first
    SOURCE_FIRST_PLACE,
};

// What the walkers of a pass, and of those that take its place, know about that.
typedef struct Forgetting {
    Code running;     // a copy of `code`, by which a machine finds the rest
    Code *code;       // to run in place of the plain code
    Native **wrapped; // by instruction, as are the next two
    bool *prints;
    uint64_t *dead_locals; // see liveness.h
    GArray *local_sums;    // of uint32_t: the place of each step of a local, as in `tries += 1`
    bool *kept;            // by ValueSource
    atomic_bool *looked_at;
    bool *identified;     // of items: the first that is kept of them; see items.h
    atomic_bool *guessed; // a relaxed run has gone a way that the real value may rule out
    uint32_t *moduli;     // the remainder by this is kept of each sum; or 0
    atomic_uint *moduli_needed;
    uint32_t *ceilings; // sums are kept up to this size, and known to exceed it past that; or 0
    atomic_uint *ceilings_needed;
    bool forgets_sums;
    bool forgets_items; // of a `for`
    // A reading of the clock from further back than this is only known to be that old.
    int64_t horizon_ns;
    _Atomic int64_t horizon_needed_ns;
    atomic_bool could_help; // there were sums or readings, but none is being forgotten
    atomic_bool is_asked_for;
    atomic_bool was_wrong;
    uint32_t restarts;
} Forgetting;

Forgetting *forgetting_new(const Code *plain);
void forgetting_free(Forgetting *forgetting);
// Until then only what is computed from the clock is forgotten.
void forgetting_begin(Forgetting *forgetting, bool forgets_items);
// Whether the items of some `for` have had to be kept, which may tell like tasks apart.
bool forgetting_keeps_items(const Forgetting *forgetting);
// The pass needs what it has forgotten there.
void forgetting_keep(Forgetting *forgetting, ValueSource source);
void forgetting_note_guess(Forgetting *forgetting, ValueSource source);
// A relaxed run has failed, perhaps only because of a guess. Keeps some of what was guessed at.
void forgetting_keep_guessed(Forgetting *forgetting);
// Ends the pass, so that the next begins to forget. Any thread may ask.
void forgetting_ask(Forgetting *forgetting);
// Whether the pass must begin again. If so, what it looked at is kept from now on.
bool forgetting_learn(Forgetting *forgetting);

static inline Forgetting *forgetting_of(const Machine *machine) {
    return (Forgetting *)machine->code;
}

// Bits of a Forgotten's `object.flags`.
enum {
    FORGOTTEN_IN_FORK = 1,
    ITEM_IS_DISTINCT = 2, // from every other of its source that has this bit
    ITEM_IS_SMALL = 4,    // a whole number, not negative, that is harmless as an exponent
};

// `object.state` is the type of the sample, on which the errors that it can cause depend.
typedef struct Forgotten {
    Object object;
    ValueSource source;
    Value sample;
    // Of a whole number, this much is known: for `n % 10 == 0` the rest can go.
    uint32_t modulus; // 0 if nothing is
    uint32_t residue;
    uint32_t divisor; // where it is a remainder by that
    uint32_t exceeds; // it is known to be more than this, unless that is 0
} Forgotten;

extern const Type forgotten_type;

static inline bool is_forgotten(Value value) {
    return has_type(value, TYPE_FORGOTTEN);
}

// `sample` is what it is in this run, or for the clock any value of the same type.
Value forgotten_new(Machine *machine, ValueSource source, Value sample);
Value forgotten_from_clock(Machine *machine, Value like);
ValueSource forgotten_source(const Machine *machine, Value forgotten);
// Either operand may be forgotten, or a span of time.
Value forgotten_operate(Machine *machine, Operator op, Value left, Value right);
// The program needs the value. Returns its sample, or refuses for one from the clock.
Value forgotten_look(Machine *machine, Value forgotten);
// The same for its text, unless that only goes to a log that nothing reads.
Value forgotten_describe(Machine *machine, Value self, GString *out);
// For a walker's Chooser.
void forgotten_note_need(Chooser *self, Machine *machine, Value value);
// A run has been refused, perhaps for a forgotten value that the machine did not name.
void forgotten_blame_all(Machine *machine);
_Noreturn void forgotten_refuse(Machine *machine);
// The answer to a question about a time that nothing is known of, or a refusal.
bool guess_about_time(Machine *machine);

// Just after a collection: each object in turn, from NULL to NULL.
static inline void *heap_next(const Machine *machine, const void *object) {
    size_t next = object
                      ? ref_of(machine, object) +
                            type_object_size(machine->types[((const Object *)object)->type], object)
                      : sizeof *machine;
    return next < machine->state.heap_top ? heap_at(machine, (Ref)next) : NULL;
}

// For the other files of this folder.
bool is_in_fork(const Machine *machine);
bool is_item(const Forgetting *forgetting, ValueSource source);
bool is_sum(const Forgetting *forgetting, ValueSource source);
TypeId kind_of(Value sample);
Value forgotten_with_residue(Machine *machine, Value self, uint32_t modulus);
Native forgotten_filter;
bool is_abstract(Value value);
Value sample_of(Machine *machine, Value value);
// The same, but one that is the same in every run.
Value constant_like(Machine *machine, Value value);
ValueSource source_of_all(const Machine *machine, const Value *values, uint32_t count);
extern const Method forgotten_methods[];
// Makes the natives that only compute or print take forgotten values.
void instrument_natives(Forgetting *forgetting);
