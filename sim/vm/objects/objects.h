// Python's data model, as the interpreter and the runtimes use it. Whatever returns a Value may
// return RAISED. What cannot be modelled exactly is `unmodelled`.
#pragma once

#include "vm/core/exception.h"
#include "vm/core/memory/vector.h"

// Ends with NULL. Has the types of None, booleans, numbers, strings, builtins, exception classes
// and exceptions too.
extern const Type *const python_types[];

#define X(id, function, name, runtimes, signature) Native function;
#include "program/builtins.def"
#undef X

enum {
    TYPE_FLOAT = FIRST_PYTHON_TYPE,
    TYPE_STRING,
    TYPE_LIST,
    TYPE_TUPLE,
    TYPE_RANGE_ITERATOR,
    TYPE_UNKNOWN,
    TYPE_ASYNC_STEP, // a coroutine that is also an iterator, as anext() and __await__() give
    FIRST_PRIVATE_PYTHON_TYPE,
};

typedef struct Float {
    Object object;
    double number;
} Float;

// A list or a tuple.
// A list's `object.state` is the search's own.
typedef struct Sequence {
    Object object;
    Ref items; // TYPE_VALUES
} Sequence;

// Walks anything by position; a string, by offset. `object.flags` is 1 if it goes backwards.
typedef struct IteratorCursor {
    Object object;
    Ref stamp;    // a deque's
    Value source; // UNBOUND once exhausted
    int64_t position;
} IteratorCursor;

// The interpreter steps one itself.
typedef struct RangeIterator {
    Object object;
    int64_t next;
    int64_t step;
    int64_t left;
} RangeIterator;

Value float_new(Machine *machine, double number);

// False unless the value is a float, an integer or a boolean.
static inline bool number_of(const Machine *machine, Value value, double *number) {
    if (is_integer(value))
        *number = (double)integer_of(value);
    else if (has_type(value, TYPE_CONSTANT_FLOAT))
        *number = machine->program->floats[payload_of(value)];
    else if (has_type(value, TYPE_FLOAT))
        *number = ((const Float *)object_of(machine, value))->number;
    else if (has_type(value, TYPE_BOOLEAN))
        *number = payload_of(value);
    else
        return false;
    return true;
}

// What cancelsim.unknown makes.
static inline bool is_unknown(Value value) {
    return has_type(value, TYPE_UNKNOWN);
}

Value unknown_labelled(Machine *machine, const char *label);
// What an unknown callee was read from as an attribute, or UNBOUND.
Value unknown_receiver(const Machine *machine, Value callee);
// Whether a search with that doubt guesses so. It then tells the surprise, and adds "after all".
G_GNUC_PRINTF(3, 4) bool guess_otherwise(Machine *machine, Doubt doubt, const char *format, ...);
// An awaited call of it ends: NONE, or RAISED where a search guesses that it fails.
Value unknown_call_end(Machine *machine, Value label);

// For what the model cannot work out, and that has no bearing on scheduling. Gives RAISED, which
// the interpreter turns into an unknown result of the expression, with a mark in the trace.
G_GNUC_PRINTF(2, 3) Value unmodelled(Machine *machine, const char *format, ...);
// The `reason` of that EVENT_MARKED.
enum {
    MARK_OF_GAP = 1
};

// The native object inside an instance of a subclass of its type; any other value itself.
Value native_of(const Machine *machine, Value value);
// Whether asyncio takes it for a coroutine though it is none: an unknown, or an instance that has
// the methods of one. A task can run coroutine_awaiting of it.
bool acts_as_coroutine(Machine *machine, Value value);
// The bound method by which such an instance's class replaces a native one, or UNBOUND.
Value override_of(Machine *machine, Value instance, const char *name);

static inline bool is_string(Value value) {
    return has_type(value, TYPE_CONSTANT_STRING) || has_type(value, TYPE_STRING);
}

Value string_new(Machine *machine, const char *bytes, size_t length);
// What was appended to the machine's scratch text past `start`, which is cut back to there.
Value string_from_scratch(Machine *machine, size_t start);
Chars string_chars(const Machine *machine, Value string);
Value bytes_from_symbol(Machine *machine, Symbol symbol);

// `type` is TYPE_LIST or TYPE_TUPLE.
Value sequence_new(Machine *machine, TypeId type, const Value *items, uint32_t count);
// A new list or tuple of an iterable's items.
Value sequence_from(Machine *machine, TypeId type, Value iterable);
Value list_extend(Machine *machine, Value list, Value iterable);

static inline Ref sequence_items(const Machine *machine, Value sequence) {
    return ((const Sequence *)object_of(machine, sequence))->items;
}

// A set of tasks, futures or coroutines is walked in the order that `members_in_walk_order` gives.
Value set_from(Machine *machine, Value iterable);
// A new list of an iterable's distinct items, in the order given. For a set this is no walk.
Value set_members(Machine *machine, Value iterable);
// Sorts distinct members as CPython is taken to walk a set of them: tasks by creation, then the
// rest as given; then lets the chooser reorder them.
void members_in_walk_order(Machine *machine, Value *members, uint32_t count);

Value dict_new(Machine *machine);
// The keywords of a call with `*unknown` or `**unknown` are open: the callee gets an unknown for
// each argument that it lacks, and none that it has no room for. Either may be given UNBOUND.
Value keywords_opened(Machine *machine, Value keywords);
bool keywords_are_open(const Machine *machine, Value keywords);
// For `{...}` with this many pairs, on which MicroPython's order depends.
Value dict_display(Machine *machine, uint32_t pair_count);
uint32_t dict_length(const Machine *machine, Value dict);
// The entry at a place in the order of insertion.
void dict_entry(Machine *machine, Value dict, uint32_t index, Value *key, Value *value);
// UNBOUND if the key is missing.
Value dict_get(Machine *machine, Value dict, Value key);
// {**dict, **other}, in place. For a call's keywords, a repeated key is a TypeError.
Value dict_merge(Machine *machine, Value dict, Value other, bool for_call);

Value slice_new(Machine *machine, Value start, Value stop, Value step);
Value item_get(Machine *machine, Value container, Value key);
// UNBOUND deletes.
Value item_set(Machine *machine, Value container, Value key, Value value);

// These fall back on the type's `methods`, and refuse what it lists as `unmodelled`.
Value attribute_get(Machine *machine, Value self, Symbol name);
Value attribute_set(Machine *machine, Value self, Symbol name, Value value); // UNBOUND deletes

// For a unary operator `right` is UNBOUND.
Value operator_apply(Machine *machine, Operator op, Value left, Value right);
Value operator_apply_in_place(Machine *machine, Operator op, Value left, Value right);
Value truth_of(Machine *machine, Value value); // VALUE_TRUE or VALUE_FALSE

Value iterator_of(Machine *machine, Value iterable);
Value iterator_next(Machine *machine, Value iterator); // or EXHAUSTED
// A list of exactly `count` items. The one at `starred`, if not negative, is a list of the rest.
Value iterable_unpack(Machine *machine, Value iterable, uint32_t count, int32_t starred);

// Each appends to `out`.
Value write_str(Machine *machine, Value value, GString *out);
// One field of an f-string. `conversion` is 0, 's' or 'r', and `spec` a string or UNBOUND.
Value write_field(Machine *machine, Value value, uint32_t conversion, Value spec, GString *out);
// The same as a string, and a list of such strings joined. Either is unknown if a part is.
Value text_of_field(Machine *machine, Value value, uint32_t conversion, Value spec);
Value text_of_parts(Machine *machine, Value parts);
// As a scenario's `log` shows a value. It runs none of the user's code, and is the same on every
// runtime but for the digits of a float.
void write_logged(Machine *machine, Value value, GString *out);
// As the run ends: runs each __del__ that is due, and logs a last line that print(end="") left
// open.
void objects_finish(Machine *machine);
// Call it before a TypeError about the value, which may be a model of a set or the like.
void refuse_if_stand_in(Machine *machine, Value value);
// type(value).__name__
const char *type_name_of(const Machine *machine, Value value);

// `bases` is a tuple and `members` a dict.
Value class_new(Machine *machine, Symbol name, Value bases, Value members);
// Wraps the fresh frame of a generator or an asynchronous generator function.
Value generator_new(Machine *machine, Frame *frame);
// The frame inside a plain generator, or NULL. The interpreter enters it for `yield from`, and
// for an await, as MicroPython and __await__ need.
Frame *generator_frame(const Machine *machine, Value value);
// The asynchronous generators that have begun and not finished, as a list of their aclose() calls.
Value async_generators_close_all(Machine *machine);
// An `async for` or a call has let go of this value. Returns its aclose() if it is an unfinished
// asynchronous generator that nothing else holds, for CPython then closes it; or else NONE.
// A plain generator that nothing else holds is closed at once.
Value async_generator_release(Machine *machine, Value value);
// After a statement: finalizes what nothing holds any more, generators too if `of_generators`.
void objects_release_dropped(Machine *machine, bool of_generators);
// Where a call ends by raising, the exception in flight then holds the value.
void generator_held_by_traceback(Machine *machine, Value value);
// Replaces a StopIteration in flight by a RuntimeError. `kind` is such as "generator".
Value raise_leaked_stop(Machine *machine, const char *kind);

// The message is the real one on `exact_on`. Elsewhere a program that reads it is refused.
G_GNUC_PRINTF(4, 5)
Value raise_worded(Machine *machine, ExceptionId id, RuntimeSet exact_on, const char *format, ...);
#define raise_message(machine, id, ...) raise_worded(machine, id, ON_ALL, __VA_ARGS__)
#define raise_unworded(machine, id, ...) raise_worded(machine, id, 0, __VA_ARGS__)

// The class that a NODE_EXCEPTION stands for: from 3.11 the two TimeoutErrors are one.
static inline ExceptionId exception_class_on(RuntimeId runtime, ExceptionId id) {
    bool merged = id == CLASS_OS_TIMEOUT_ERROR && runtime != RUNTIME_CPYTHON_3_10;
    return merged ? CLASS_TIMEOUT_ERROR : id;
}

// What `raise value` raises: a class is called. `cause` may be UNBOUND.
Value exception_from(Machine *machine, Value value, Value cause);
// Sets __context__ as it is raised by a statement, or else as it reaches a frame.
void exception_chain(Machine *machine, Value exception, bool by_statement);
// For `except classes`: VALUE_TRUE or VALUE_FALSE.
Value exception_matches(Machine *machine, Value exception, Value classes);
bool exception_is_a(const Machine *machine, Value exception, ExceptionId id);
// The (type, value, traceback) that __exit__ is given for an exception or None.
void exception_triple(Machine *machine, Value exception, Value triple[3]);
// BaseExceptionGroup(message, members), where `members` is a list.
Value exception_group_new(Machine *machine, const char *message, Value members);
// One `except* classes`: returns the part that it takes, and leaves the rest. Either may be NONE.
Value exception_star_take(Machine *machine, Value *rest, Value classes);
// What a try with except* raises in the end, or NONE. `raised` is a list of what its clauses
// raised, and last the rest that none took, or None.
Value exception_star_combine(Machine *machine, Value original, Value raised);

// Whether a `yield` to the loop goes no further, since the program steps that coroutine itself. The
// task is then to be suspended with nothing more done.
bool hand_takes_yield(Machine *machine, Value yielded);
Native coroutine_method_send, coroutine_method_throw;
Value coroutine_close_begun(Machine *machine, Value self);
