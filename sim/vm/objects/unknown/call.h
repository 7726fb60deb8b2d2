// Calls of unknown code, as the checks see them.
#pragma once

#include "vm/objects/objects.h"

// The `reason` of an EVENT_UNKNOWN_CALLED.
typedef enum CallPhase {
    CALL_BEGAN,    // an await of it begins; a cancel may keep it from ending
    CALL_RETURNED, // a plain call has only this phase, or the next
    CALL_RAISED,   // with the exception as the event's `other`
} CallPhase;

// The `subject` of that event, and the same object in each phase. Entering and leaving an unknown
// context manager are calls of its __enter__ and __exit__, or __aenter__ and __aexit__. Where the
// result of a plain call is awaited later, that is a second call of the same callee, which has no
// arguments. Awaiting any other unknown is a call of its __await__.
typedef struct UnknownCall {
    Object object;
    bool is_awaited;
    Value label;     // a string, as the trace names the call
    Value callee;    // the same object each time that it is read from its receiver
    Value receiver;  // what the callee was read from: an unknown, an instance, a class; or UNBOUND
    Value name;      // a string: the attribute that it was read as, or else its label
    Value arguments; // a tuple
    Value keywords;  // a dict, or UNBOUND
    Value result;    // what it gives if it returns
} UnknownCall;

static inline const UnknownCall *unknown_call_of(const Machine *machine, const Event *event) {
    return object_of(machine, event->subject);
}

// What an unknown was read from as an attribute, or UNBOUND.
Value unknown_owner(const Machine *machine, Value unknown);

// For an io that stands for a call: it begins, or its time is up. The second gives the outcome.
void unknown_call_begin(Machine *machine, Value call, SiteId site);
Value unknown_call_end(Machine *machine, Value call, SiteId site);
