// Whatever could go another way is asked of the machine's chooser. Without one, time is a number,
// ties go by creation, and every other choice is the first.
#pragma once

#include "base/wording.h"
#include "vm/core/machine.h"

typedef enum ChoiceKind {
    CHOICE_VALUE,     // which value of a `choose`
    CHOICE_IO_ENDING, // 0 returns; others raise that class, counted from 1
    // About unknown values.
    CHOICE_TRUTH,      // 0 is true
    CHOICE_MORE_ITEMS, // 0 gives another item
    // Guesses: 0 is the ordinary answer, and any other is a surprise, of which a search allows few.
    CHOICE_IS,       // 1: it is the very object that it is tested for: None, False, a member
    CHOICE_KEY,      // 0 is a key or name that the program lacks; others count those that it has
    CHOICE_RAISES,   // 0 returns; others count the classes that the handlers around the call name
    CHOICE_CHANGED,  // 1: it has changed since it was last looked at
    CHOICE_CALLBACK, // 0 leaves alone the functions that it was handed; others call one
    CHOICE_REPEATED, // another item past the first few, or a truth that one step asks again and
                     // again
    CHOICE_MISSING,  // 1: an optional module is not there
} ChoiceKind;

static inline bool is_guess(ChoiceKind kind) {
    return kind >= CHOICE_IS;
}

// A witness is replayed by the rules for unknowns that it was made under, since its answers are
// given in the order in which those ask.
typedef enum Rules {
    RULES_LATEST,
    RULES_BEFORE_DOUBTS,  // each operation or method of an unknown gave a new one
    RULES_BEFORE_GUESSES, // each answer was chosen without regard to the others
} Rules;

typedef struct Line Line; // each runtime's own

typedef struct Timer {
    Instant deadline;
    uint32_t order;
    Ref owner;
} Timer;

// While there is a chooser, State.timers holds just the running timers, in order of creation.
// Durations and clock readings that are no plain number are objects of the chooser's own types.
struct Chooser {
    uint32_t (*pick)(Chooser *self, Machine *machine, ChoiceKind kind, uint32_t count);
    // Says in words what the guess just taken, which was not 0, means. May be NULL.
    void (*note_surprise)(Chooser *self, const char *text);
    Chooser *outer; // the one that this stands in for, while a check has forked the run
    Rules rules;
    DoubtSet doubts; // each puts more guesses on offer
    // It would never say that unknown code changes a container, and to ask takes a walk of the
    // heap.
    bool keeps_containers;
    // Whether the run may go without its next comparison with uncancelled ones. May be NULL.
    bool (*skips_comparison)(Chooser *self);
    // A table by address is about to be walked: two or more tasks, futures or coroutines, given
    // here in the plain order. Reorder them in place.
    void (*order_set)(Chooser *self, Machine *machine, Value *members, uint32_t count);
    // The first in a line is about to be woken, and up to `others` after it; or, with -1, only the
    // first, even if that has been cancelled. Another may be put first. May be NULL.
    void (*order_line)(Chooser *self, Machine *machine, Line *line, int64_t others);
    // What to name a task that is given one of the chooser's own values as its name. May be NULL.
    Value (*name_task)(Chooser *self, Machine *machine, Value name);

    // One duration between two numbers; `high` may be None. Its unit is known only when it is used.
    Value (*draw)(Chooser *self, Machine *machine, Value low, Value high);
    // The clock as a program reads it, in seconds or milliseconds.
    Value (*read_clock)(Chooser *self, Machine *machine, int64_t unit_ns);
    // For a duration of the chooser's own: as clock_deadline in clock.h.
    bool (*deadline_after)(Chooser *self, Machine *machine, Value duration, int64_t unit_ns,
                           Instant *deadline);
    // The instant of a reading in seconds: a plain number, or one of the chooser's own.
    Instant (*instant_at)(Chooser *self, Machine *machine, Value reading);
    // The run needs what a state may lack of the value: the number behind one of the chooser's own,
    // or the order of a check's holds. May be NULL.
    void (*note_need)(Chooser *self, Machine *machine, Value value);
    Instant (*add)(Chooser *self, Machine *machine, Instant instant, int64_t duration_ns);
    bool (*is_future)(Chooser *self, Machine *machine, Instant instant);
    // As is_future, for a time that the scenario states: `until` or `interrupt_at`.
    bool (*is_after)(Chooser *self, Machine *machine, Instant instant, int64_t time_ns);
    Instant (*instant_of)(Chooser *self, Machine *machine, int64_t time_ns);

    // CPython's loop begins an iteration. May be NULL.
    void (*note_iteration)(Chooser *self, Machine *machine);
    // The earliest deadline of the timers, of which there is one at least.
    Instant (*earliest)(Chooser *self, Machine *machine);
    // The index of the next timer to become ready, or -1 for no more. CPython asks as each
    // iteration of the loop begins, with `ties_are_free`; MicroPython whenever the clock has moved.
    // `ready_count` callbacks are ready, of which `taken` come from this round of asking.
    int64_t (*next_due)(Chooser *self, Machine *machine, bool ties_are_free, uint32_t ready_count,
                        uint32_t taken);
};

static inline uint32_t chooser_pick(Machine *machine, ChoiceKind kind, uint32_t count) {
    return machine->chooser ? machine->chooser->pick(machine->chooser, machine, kind, count) : 0;
}

static inline bool chooser_doubts(const Machine *machine, Doubt doubt) {
    return machine->chooser && machine->chooser->doubts >> doubt & 1;
}
