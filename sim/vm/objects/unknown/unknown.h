// What the parts of an unknown value share. docs/unknowns.md says what one can be.
#pragma once

#include "vm/core/chooser.h"
#include "vm/objects/generators/generator.h"

typedef enum Role {
    ROLE_PLAIN,
    ROLE_RESULT,   // of calling `origin`
    ROLE_MEMBER,   // the attribute `detail` of `origin`
    ROLE_ANSWER,   // whether `question` holds of `origin` and `detail`
    ROLE_NEGATION, // of `origin`
    ROLE_TEXT,     // its label is how it prints
    ROLE_AWAITED,  // stands for the callee `origin` in one call, which is an io
    ROLE_CALLED,   // the same for a plain call
} Role;

// Bits of `object.flags`.
enum {
    UNKNOWN_IS_SOMETHING = 1, // it is not None
    UNKNOWN_IS_WHOLE = 2,     // if it is a number
    UNKNOWN_IS_FRESH = 4,     // a new identifier, or made from one
    UNKNOWN_IS_COUNTED = 8,   // a step from another unknown, as the next of a sequence number
    UNKNOWN_IS_LARGE = 16,    // an integer beyond the model's, which is about `low`
    UNKNOWN_IS_RANGE = 32,    // its items are 0, 1, 2...
    UNKNOWN_IS_COMPARED = 64, // a newer unknown keeps a fact about it
    UNKNOWN_IS_DERIVED = 128, // it is kept as a fact of another; see derived.c
    UNKNOWN_IS_TWICE_DERIVED = 256,
    UNKNOWN_IS_UNTOLD = 512, // its truth is to be noted again, for a stand-in that has made it anew
};

// What can be asked of an unknown and another value, besides an Operator.
typedef enum Question {
    QUESTION_ITEM = OPERATOR_COUNT,
    QUESTION_LENGTH,
    QUESTION_INSTANCE, // isinstance
    QUESTION_MADE,     // what the other, a text or a builtin or a method's name, makes of it
    QUESTION_KEY_OF,   // it has been put in that table
    QUESTION_SLICE,    // the other is a tuple of the bounds
    QUESTION_METHOD,   // the other is a tuple of the name and the arguments
    QUESTION_AS_RIGHT, // plus an Operator: the other is the left operand
} Question;

// `object.state` is its Role.
typedef struct Unknown {
    Object object;
    uint32_t question;
    Value label;
    Value origin; // UNBOUND once it is forgotten
    Value detail;
    Value truth;      // UNBOUND until it is settled
    Value value;      // what it has turned out to equal, or UNBOUND
    Value attributes; // a dict, or UNBOUND
    double low;       // the least and the most that it can be, if it is a number
    double high;
    Ref facts;          // TYPE_VALUES: a question, the other value and the answer, for each
    uint32_t last_read; // the callback in which it was last read as an attribute
    uint32_t reread_in; // 1 more than the one in which that came after a wait
} Unknown;

static inline Unknown *unknown_of(const Machine *machine, Value value) {
    return object_of(machine, value);
}

static inline Role role_of(const Machine *machine, Value unknown) {
    return unknown_of(machine, unknown)->object.state;
}

static inline bool unknown_has(const Machine *machine, Value value, uint16_t flags) {
    return is_unknown(value) && unknown_of(machine, value)->object.flags & flags;
}

// False only in the replay of a witness from before answers followed from one another.
static inline bool draws_conclusions(const Machine *machine) {
    return !machine->chooser || machine->chooser->rules != RULES_BEFORE_GUESSES;
}

static inline bool has_latest_rules(const Machine *machine) {
    return !machine->chooser || machine->chooser->rules == RULES_LATEST;
}

// Whether any guess can be other than 0.
static inline bool may_guess(const Machine *machine) {
    return machine->chooser && machine->chooser->rules != RULES_BEFORE_GUESSES;
}

// unknown.c

Value unknown_new(Machine *machine, Value label, Role role, Value origin);
// A new unknown of the same label, which may be anything.
Value unknown_like(Machine *machine, Value source);
// `head`, and the rest unless that is long already.
Value label_joined(Machine *machine, const char *head, const char *joint, const char *tail);

// What the program has assigned to an unknown class and can be called, as a test's patch is, shows
// on its instances. Gives `self` back.
Value unknown_inherit(Machine *machine, Value self, Value source);

// Whether two readings of one attribute, with a wait between them, are guessed to differ.
bool guess_readings_differ(Machine *machine, Value self);

// facts.c

// The answer that is kept, or UNBOUND. Keeping UNBOUND forgets it.
Value fact_find(Machine *machine, Value self, uint32_t question, Value other);
void fact_keep(Machine *machine, Value self, uint32_t question, Value other, Value answer);
bool has_facts(const Machine *machine, Value self);
void facts_forget(Machine *machine, Value self);
// What any value has turned out to equal, or else the value.
Value unknown_resolved(const Machine *machine, Value value);

// conclusions.c

// The program's class that it has turned out to be an instance of, or NULL.
const Class *known_class_of(const Machine *machine, Value self);
// VALUE_TRUE or VALUE_FALSE if what is known settles `self op other`, else UNBOUND. The operator is
// ==, < or >.
Value comparison_implied(Machine *machine, Value self, Operator op, Value other);
void comparison_learn(Machine *machine, Value self, Operator op, Value other, bool holds);
// Whether the running code is that of a model of a library.
bool is_in_model(const Machine *machine);
Value unknown_truth(Machine *machine, Value self);
Value unknown_length(Machine *machine, Value self);
Value unknown_compare(Machine *machine, Operator op, Value left, Value right);

// derived.c

// What was worked out from an unknown in this way before, or UNBOUND.
Value derived_find(Machine *machine, Value self, uint32_t question, Value other);
// Gives `made` back.
Value derived_keep(Machine *machine, Value self, uint32_t question, Value other, Value made);
// Something may have changed it.
void derived_forget(Machine *machine, Value self);

// guess.c

// 0 in a plain run. Follow any other answer with tell_surprise.
uint32_t guess(Machine *machine, ChoiceKind kind, uint32_t count);
G_GNUC_PRINTF(2, 3) void tell_surprise(Machine *machine, const char *format, ...);
// The truth that the running test must find for the program not to raise, or UNBOUND. That is the
// ordinary answer; and in an `assert` the only one, where nothing else settles the matter.
Value likely_truth(const Machine *machine);
bool is_asserting(const Machine *machine);
// Whether a plain run is to give the other answer here; see Turns.
bool is_turned(const Machine *machine);
// A search tries both. A plain run takes `likely`, or true if that is UNBOUND.
bool choose_truth(Machine *machine, ChoiceKind kind, Value about, Value likely);
// Counts a test of a settled truth, and says whether one step has gone on testing for too long.
bool is_spinning(Machine *machine);
// How a surprise names a value. The text is good until the heap is collected.
const char *shown(Machine *machine, Value value);
// Whether a word of the label's last name, as in `a.read_into`, is one of these.
bool label_has_word(const char *label, const char *words);

// raising.c

// NONE, or RAISED with a class that a handler around this step names. For a call that is any class;
// for other work, one that derives from `family`.
Value guess_failure(Machine *machine, const char *label, ExceptionId family);
// The same for what seldom fails, such as arithmetic or a call that seems only to log. It takes a
// doubt, and a handler of a particular error.
Value guess_named_failure(Machine *machine, const char *label);

// call.c

Value unknown_call(Machine *machine, Value self, const Value *args, uint32_t count, Value keywords);
// What the __exit__ or __aexit__ of an unknown gives. `exception` may be None.
Value unknown_exit_result(Machine *machine, const char *label, Value exception);
Value unknown_await(Machine *machine, Value self);
// Awaits a special method that gives `result`.
Value unknown_await_method(Machine *machine, Value self, Symbol name, Value result);

// handing.c

// Unknown code of that label gets hold of a value: it may call a function, and change data.
void hand_over(Machine *machine, Value label, Value value);
void guess_change(Machine *machine, Value label, Value value);
// Whether no real unknown code is among the bases of its class.
bool is_fragment(const Machine *machine, Value instance);
// None, True or False; under a doubt, a number or text too.
bool may_be_replaced(const Machine *machine, Value value);
// Unknown code may set an attribute that has such a value.
void guess_flag_set(Machine *machine, Value label, Value instance);
// A dict of plain data takes in an unknown one, which may replace its values.
void guess_overwriting(Machine *machine, Value dict, Value source);
// For a parameter that a call with `*unknown` or `**unknown` leaves out. Its default may be
// UNBOUND.
Value guess_argument(Machine *machine, const char *name, Value fallback);
// Starts the callbacks that were handed over before there was a loop.
void start_waiting_callbacks(Machine *machine);

// iteration.c

Value unknown_iterate(Machine *machine, Value self);

// Raises an error that this `except` of the frame's takes, or gives DECLINED if none can be made.
Value raise_for_handler(Machine *machine, const Frame *frame, const Node *handler);
