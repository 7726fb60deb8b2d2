// What the parts of an unknown value share.
#pragma once

#include "vm/objects/generators/generator.h"

typedef enum Role {
    ROLE_PLAIN,
    ROLE_RESULT,   // of calling `origin`
    ROLE_NEGATION, // of `origin`
    ROLE_MEMBER,   // the attribute `name` of `origin`
    ROLE_AWAITED,  // stands for the callee `origin` in one call, which is an io
    ROLE_CALLED,   // the same for a plain call
} Role;

// `object.state` is its Role.
typedef struct Unknown {
    Object object;
    Value label;
    Value origin; // UNBOUND once it is forgotten
    Value name;
    Value truth; // UNBOUND until it is chosen
    Value kept;  // a dict of attributes by name, and of answers by (question, other); or UNBOUND
} Unknown;

static inline Unknown *unknown_of(const Machine *machine, Value value) {
    return object_of(machine, value);
}

static inline Role role_of(const Machine *machine, Value unknown) {
    return unknown_of(machine, unknown)->object.state;
}

// unknown.c

Value unknown_new(Machine *machine, Value label, Role role, Value origin);
// `head`, and the rest unless that is long already.
Value label_joined(Machine *machine, const char *head, const char *joint, const char *tail);
// The attribute of that name, as one that nothing has assigned is.
Value unknown_attribute(Machine *machine, Value self, Value name);

// call.c

Value unknown_call(Machine *machine, Value self, const Value *args, uint32_t count, Value keywords);
Value unknown_await(Machine *machine, Value self);
// Awaits a special method that gives `result`.
Value unknown_await_method(Machine *machine, Value self, Symbol name, Value result);

// gap.c

// Marks a gap in the trace, and gives an unknown to fill it.
Value gap_note(Machine *machine, Value reason);
