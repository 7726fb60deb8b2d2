// Exceptions as they travel. What Python code can do with one is in objects/.
#pragma once

#include "vm/core/memory/heap.h"

// An exception's `object.state`.
typedef enum ExceptionSource {
    EXCEPTION_OF_PROGRAM,
    EXCEPTION_GUESSED,    // a search guessed that unknown code raises it
    EXCEPTION_OF_GAP,     // see `unmodelled`; no program catches it
    EXCEPTION_OF_WRAPPER, // a TypeError about an instance whose native base might have done
} ExceptionSource;

// `object.flags` is the nearest built-in class, an ExceptionId.
typedef struct Exception {
    Object object;
    Ref cancel;     // the Cancel that a CancelledError carries out, or 0
    Value class;    // TYPE_EXCEPTION_CLASS, or a class of the user's
    Value args;     // a tuple, or UNBOUND for none
    Ref extra;      // objects/' own: attributes, a cause, a group's members
    Ref seen_by;    // the task whose user code it is passing through
    Seq last_event; // the cause of the next thing that happens to it
    SiteId site;    // where it was first raised
} Exception;

// For an exception's Type, which objects/ defines.
#define EXCEPTION_LAYOUT                                                                           \
    {                                                                                              \
        .size = sizeof(Exception),                                                                 \
        .refs = FIELD(Exception, cancel) | FIELD(Exception, extra) | FIELD(Exception, seen_by),    \
        .values = FIELD(Exception, class) | FIELD(Exception, args),                                \
        .trace = FIELD(Exception, last_event)                                                      \
    }

static inline Exception *exception_new(Machine *machine, ExceptionId id) {
    Exception *exception = heap_new(machine, TYPE_EXCEPTION, sizeof *exception);
    exception->object.flags = (uint16_t)id;
    exception->class = VALUE_OF(TYPE_EXCEPTION_CLASS, id);
    return exception;
}

static inline bool is_exception(Value value) {
    return has_type(value, TYPE_EXCEPTION);
}

static inline bool is_cancellation(const Machine *machine, Value value) {
    return is_exception(value) &&
           ((const Object *)object_of(machine, value))->flags == CLASS_CANCELLED_ERROR;
}

static inline bool exception_is_guessed(const Machine *machine, Value value) {
    return is_exception(value) &&
           ((const Object *)object_of(machine, value))->state == EXCEPTION_GUESSED;
}

// Each of these returns RAISED.
static inline Value raise_value(Machine *machine, Value exception) {
    machine->exception = exception;
    return RAISED;
}

static inline Value raise_class(Machine *machine, ExceptionId id) {
    return raise_value(machine, value_of(machine, exception_new(machine, id)));
}

// The exception that the running task or callback is handling, or UNBOUND.
Value exception_being_handled(const Machine *machine);
// The same for a bare `raise`, which also sees what is being handled around the task.
Value exception_to_reraise(const Machine *machine);
