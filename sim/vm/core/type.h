// What the machine knows of a type: where its references lie, so that one collector and one
// canonical form serve every object, and how Python code can use it.
#pragma once

#include "program/program.h"
#include "vm/core/inlining.h"
#include "vm/core/value.h"

#include <glib.h>

typedef struct Machine Machine;
typedef struct Coroutine Coroutine;

// The first member of every object. `state` and `flags` are the type's own.
typedef struct Object {
    TypeId type;
    uint8_t state;
    uint16_t flags;
} Object;

// Sets of fields, one bit for each four bytes. A field in none of them is plain state.
typedef struct Layout {
    uint32_t size;     // at most 256
    uint64_t refs;     // Ref
    uint64_t values;   // Value
    uint64_t instants; // Instant
    uint64_t trace;    // names events, and has no bearing on what happens next
    // Links of a chain, a TYPE_REFS or a list, whose order no program can see, or only
    // through Chooser.order_set. A search may then take the members in any order.
    uint64_t unordered;
    uint64_t lines; // where a line of waiters begins, whose order goes through Chooser.order_line
} Layout;

// Zero, for a member that a set of fields has a bit for. Any other fails the build.
#define FITS_LAYOUT(type, member)                                                                  \
    (0 * sizeof(struct {                                                                           \
         _Static_assert(offsetof(type, member) < 256 && offsetof(type, member) % 4 == 0,           \
                        "a Layout covers 256 bytes, in fours");                                    \
         char unused;                                                                              \
     }))
#define FIELD(type, member)                                                                        \
    ((uint64_t)1 << (offsetof(type, member) / 4 + FITS_LAYOUT(type, member)))
// For a trace field of eight bytes.
#define WIDE_FIELD(type, member) (FIELD(type, member) * 3)

// Ends the fixed part of an object that has items after it. Only [first, end) are in use.
typedef struct Extent {
    uint32_t capacity;
    uint32_t first;
    uint32_t end;
} Extent;

// Arguments come bound as the signature says (see call.h). A method's receiver is args[0].
typedef Value Native(Machine *machine, const Value *args, uint32_t count);

// Begins the definition of one.
#define NATIVE(name)                                                                               \
    Value name(G_GNUC_UNUSED Machine *machine, G_GNUC_UNUSED const Value *args,                    \
               G_GNUC_UNUSED uint32_t count)

typedef struct Method {
    const char *name;
    Native *function;
    const char *signature; // without the receiver; NULL makes it a property
    RuntimeSet runtimes;   // elsewhere it is an AttributeError
} Method;

// Every slot may be NULL, and any that returns a Value may return RAISED.
typedef struct Type {
    TypeId id;
    const char *name; // Python's; for a coroutine, its function's
    Layout fixed;
    Layout item; // size 0 if there are none

    const Method *methods; // ends with an empty row
    // Public attributes that the real type has and the model lacks, between spaces. Using one is
    // refused, where any other unknown name is an AttributeError.
    const char *unmodelled;
    // Asked before `methods`, and may return DECLINED. Setting UNBOUND deletes.
    Value (*get_attribute)(Machine *machine, Value self, Symbol name);
    Value (*set_attribute)(Machine *machine, Value self, Symbol name, Value value);
    // `keywords` is a dict or UNBOUND.
    Value (*call)(Machine *machine, Value self, const Value *args, uint32_t count, Value keywords);
    // Asked of the left operand's type and then the right's, and may return DECLINED. For a unary
    // operator `right` is UNBOUND.
    Value (*operate)(Machine *machine, Operator op, Value left, Value right);
    Value (*truth)(Machine *machine, Value self);
    Value (*describe)(Machine *machine, Value self, GString *out); // repr()
    Value (*iterate)(Machine *machine, Value self);
    Value (*next)(Machine *machine, Value self); // or EXHAUSTED

    // These four give what an await gives: a value, RAISED, SUSPENDED or ENTERED.
    Value (*await)(Machine *machine, Value self);
    Value (*async_enter)(Machine *machine, Value self);
    Value (*async_exit)(Machine *machine, Value self, Value exception_or_none);
    // Makes the type a coroutine (see coroutine.h). `sent` is a value or RAISED.
    Value (*resume)(Machine *machine, Coroutine *self, Value sent);
    // It has become the base of this instance of a subclass.
    void (*adopt)(Machine *machine, Value self, Value instance);
    // Of a chooser's own: whether the two are equal only if they are one. They can then be keys of
    // one table, and the second slot is told when the order of its keys is needed.
    bool (*differs)(const Machine *machine, Value self, Value other);
    Value (*note_walk)(Machine *machine, Value key);
    bool takes_early_throw; // `resume` is sent an exception even before it has begun
} Type;
