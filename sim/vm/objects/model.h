// What every part of the data model shares: its types, and how it reports errors.
#pragma once

#include "vm/core/call.h"
#include "vm/core/coroutine.h"
#include "vm/objects/objects.h"

enum {
    // No value has this type. Its methods are the special ones of native objects: `x.__await__`.
    TYPE_PROTOCOL = FIRST_OBJECT_TYPE - 2,
    // A class that no builtin stands for, such as type(None). The payload is a TypeId.
    TYPE_NATIVE_CLASS,
    LAST_PUBLIC_PYTHON_TYPE = FIRST_PRIVATE_PYTHON_TYPE - 1,
#define X(id, type) TYPE_##id,
#include "vm/objects/types.def"
#undef X
    // heap_reaches looks into no type of the checks', and so none of these keeps anything alive.
    TYPE_WEAK_REFERENCE = FIRST_EXPECTATION_TYPE - 1,
};

// A Type, with the slots that only Python's own types need.
typedef struct PythonType {
    Type type;
    Value (*length)(Machine *machine, Value self);
    Value (*contains)(Machine *machine, Value self, Value item);
    Value (*get_item)(Machine *machine, Value self, Value key);
    Value (*set_item)(Machine *machine, Value self, Value key, Value value); // UNBOUND deletes
    Value (*update)(Machine *machine, Operator op, Value self, Value other); // op=; may decline
    // By a string, since getattr can use a name that the program's text lacks.
    Value (*get_named)(Machine *machine, Value self, Value name);
    Value (*set_named)(Machine *machine, Value self, Value name, Value value);
} PythonType;

#define X(id, type) extern const PythonType type;
#include "vm/objects/types.def"
#undef X
extern const PythonType boolean_type, integer_type, constant_float_type, float_type,
    constant_string_type, string_type, list_type, tuple_type, range_iterator_type, builtin_type,
    exception_class_type, exception_type, protocol_type, native_class_type, unknown_type,
    async_step_type;
extern const Type weak_reference_type;

// For a type of the machine's or a runtime's, one with no slots.
const PythonType *python_type(const Machine *machine, Value value);
const PythonType *python_type_by_id(const Machine *machine, TypeId id);

// Passes an exception on.
#define TRY(outcome)                                                                               \
    do {                                                                                           \
        if ((outcome) == RAISED)                                                                   \
            return RAISED;                                                                         \
    } while (0)

#define BUILTIN_VALUE(id) VALUE_OF(TYPE_BUILTIN, BUILTIN_##id)

static inline bool on_micropython(const Machine *machine) {
    return machine_is_on(machine, ON_MICROPYTHON);
}

// False unless the value is an integer or a boolean.
static inline bool integer_from(Value value, int64_t *integer) {
    *integer = is_integer(value) ? integer_of(value) : payload_of(value);
    return is_integer(value) || has_type(value, TYPE_BOOLEAN);
}

static inline bool is_float(Value value) {
    return has_type(value, TYPE_FLOAT) || has_type(value, TYPE_CONSTANT_FLOAT);
}

static inline bool is_function(Value value) {
    return has_type(value, TYPE_FUNCTION) || has_type(value, TYPE_CLOSURE);
}

// A time that a search lets vary.
static inline bool is_varying(Value value) {
    return type_of(value) >= FIRST_CHOOSER_TYPE;
}

// See Type.differs.
static inline bool are_told_apart(const Machine *machine, Value left, Value right) {
    const Type *type = is_varying(left) ? machine->types[type_of(left)] : NULL;
    return type && type->differs && type->differs(machine, left, right);
}

// A task, a future, a lock and the like.
static inline bool is_asyncios(Value value) {
    return has_type(value, TYPE_TASK) ||
           (type_of(value) >= FIRST_RUNTIME_TYPE && !is_varying(value));
}

static inline Value or_none(Value value) {
    return value == UNBOUND ? NONE : value;
}

// What State.objects holds.
typedef struct Model {
    Object object;
    Value open_line;  // printed so far without a line end, or UNBOUND
    Value generators; // a set of those that generator_release.c watches, or UNBOUND
    Value assigned;   // attributes set on native objects, by (object, name); or UNBOUND
    Value written;    // see Draft in text.h
    Ref callers;      // TYPE_VALUES: callbacks of unknown code that wait for a loop to start
    Ref askings;      // TYPE_COUNTERS: guess.c's count of questions in the callback `asked_in`
    uint32_t asked_in;
    Ref finalizers; // TYPE_VALUES: weak references to what has code to run when it dies
    Ref stepped;    // TYPE_VALUES: see by_hand.c
    bool is_finalizing;
} Model;

Model *model_of(Machine *machine);

// errors.c

// The one or the other wording.
static inline const char *worded(const Machine *machine, const char *cpython,
                                 const char *micropython) {
    return on_micropython(machine) ? micropython : cpython;
}

Value raise_with(Machine *machine, ExceptionId id, Value argument);
// A TypeError, or a gap if the value is unknown.
Value raise_wrong_type(Machine *machine, Value value, const char *wanted);
// The same for work without side effects, whose result is unknown if the value is.
Value wrong_type(Machine *machine, Value value, const char *wanted);
// Whether the outcome is what `unmodelled` gives.
bool is_gap(const Machine *machine, Value outcome);
bool raised_a(const Machine *machine, Value outcome, ExceptionId id);
void refuse_if_varying(Machine *machine, Value value);
// Something that the program may pass around but not look into. Logs show its `content`.
Value opaque_new(Machine *machine, const char *what, Value content);
Value opaque_content(const Machine *machine, Value opaque);
// Whether it is what id() gives.
bool is_identity(const Machine *machine, Value value);

// Around recursion over data, to bound the C stack.
void nest(Machine *machine);
static inline Value unnest(Machine *machine, Value outcome) {
    machine->nesting--;
    return outcome;
}

// Each object in the heap in turn, dead ones too, from NULL to NULL.
static inline Object *object_after(const Machine *machine, const Object *object) {
    size_t next =
        object ? ref_of(machine, object) + type_object_size(machine->types[object->type], object)
               : sizeof *machine;
    return next < machine->state.heap_top ? heap_at(machine, (Ref)next) : NULL;
}

// Stops the run before `count` things of `size` bytes are made, if they cannot fit.
void reserve_work(Machine *machine, uint64_t count, uint64_t size);

// types.c

// Where an error's message calls the value's type what type_name_of does.
RuntimeSet where_named_plainly(const Machine *machine, Value value);

// operator.c

// As containers compare: a thing equals itself. VALUE_TRUE, VALUE_FALSE or RAISED.
Value values_equal(Machine *machine, Value left, Value right);
// The truth of `left op right`.
Value comparison_holds(Machine *machine, Operator op, Value left, Value right);
// Applies a comparison to a sign such as strcmp returns. Other operators are DECLINED.
Value comparison_of(Operator op, int sign);
// The comparison that holds with its operands swapped.
Operator comparison_mirrored(Operator op);
static inline bool is_comparison(Operator op) {
    return op >= OPERATOR_EQUAL && op <= OPERATOR_GREATER_EQUAL;
}
static inline bool is_equality(Operator op) {
    return op == OPERATOR_EQUAL || op == OPERATOR_NOT_EQUAL;
}
static inline Value negated(Value truth) {
    return truth == RAISED ? RAISED : boolean_value(truth == VALUE_FALSE);
}
// Turns whether two things are equal into the result of == or !=.
static inline Value equality_of(Operator op, Value equal) {
    return op == OPERATOR_EQUAL ? equal : negated(equal);
}
// Such as "add" for __add__, or NULL.
const char *operator_word(Operator op);
Value length_of(Machine *machine, Value value);
// An optional argument that is false when left out.
Value flag_from(Machine *machine, Value argument);

// number.c

Value integer_new(Machine *machine, int64_t integer);
Value number_operate(Machine *machine, Operator op, Value left, Value right);
// A whole float as an integer.
Value integer_from_float(Machine *machine, double whole);

// unknown/

// A fresh unknown that was computed from this one.
Value unknown_from(Machine *machine, Value source);
// What int() or float() makes of one, or RAISED.
Value unknown_converted(Machine *machine, Value source, Value class);
// Text that was written with this unknown in it.
Value unknown_text(Machine *machine, Value source, Value text);
Value unknown_large_integer(Machine *machine, double about);
bool is_large_integer(const Machine *machine, Value value);
Value unknown_range(Machine *machine, Value count);
Value unknown_item(Machine *machine, Value self, Value key);
// The unknown answer to a question about an unknown, which is the same when asked again.
Value unknown_answer(Machine *machine, Value self, uint32_t question, Value other);
Value unknown_is_instance(Machine *machine, Value self, Value classes);
// `left is right`, where one is unknown.
Value unknown_is(Machine *machine, Value left, Value right);
// An unknown that was found among its owner's attributes, or what it has since changed to.
Value unknown_read_again(Machine *machine, Value owner, Value attributes, Value found);
// A class's own plain value, or what its unknown base is guessed to have put in the instance.
Value unknown_base_setting(Machine *machine, Value instance, Value name, Value member);
// An unknown base class may call the methods that are named as handlers.
void hand_over_handlers(Machine *machine, Value instance);

// For a key that a table lacks, where it or any of the table's is unknown: the table's key that it
// is taken to be, or UNBOUND. With `is_required`, a miss would be an error.
Value unknown_key(Machine *machine, Value table, Value key, bool is_required);
void unknown_note_key(Machine *machine, Value key, Value table);
// The same for the items of a sequence, as an index or NONE; DECLINED if nothing is unknown.
Value unknown_index(Machine *machine, Value sequence, Value item, bool is_required);
// Whether a search is to try an error of this class here, which a lookup would raise by itself.
bool is_error_expected(Machine *machine, ExceptionId id);
// Whether it guesses that a key which the program takes for granted is missing, and so raises that.
bool guess_miss(Machine *machine, Value key, ExceptionId error);
// The integer that an unknown index is taken to be.
Value unknown_position(Machine *machine, Value key, int64_t length);
// The name of the owner's method that an unknown is taken to be, or UNBOUND.
Value unknown_attribute_name(Machine *machine, Value owner, Value name, bool is_assigned);
// Whether a table whose order is not known is walked backwards.
bool guess_reversal(Machine *machine, Value table);

// Whether its items are only None, numbers, text and unknowns.
bool holds_plain_data(Machine *machine, Value container);
// Marks a gap in the trace, and gives an unknown to fill it.
Value gap_note(Machine *machine, Value reason);
// Puts one unknown in place of a container, wherever the program holds it.
void become_unknown(Machine *machine, Value known);
// `unmodelled`, for a change to a container.
Value unmodelled_change(Machine *machine, Value known, const char *what);

// A fresh unknown that is read from `owner`, and called `owner_label.name`.
Value unknown_member(Machine *machine, Value owner, const char *owner_label, Value name);
const char *unknown_label(const Machine *machine, Value unknown);
// What was called to make it, or else itself.
Value unknown_maker(const Machine *machine, Value self);
