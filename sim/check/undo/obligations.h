// What a cancelled run still owes: an uncancelled one would have done it, and nobody has yet.
#pragma once

#include "check/undo/counterfactual.h"

// `object.state` is the HazardId that it becomes.
typedef struct Obligation {
    Object object;
    Ref task;
    Ref change;        // that is to be undone, or 0
    SiteId site;       // where the finding points
    SiteId skipped;    // the statement that the cancel passed by
    SiteId handler;    // the `except` that this is in, or 0
    uint32_t taken_by; // the Effect whose result is the resource, counted from 1
    Seq delivered;
    bool is_risk;
    bool is_round;       // the rest of a loop of clean-ups, which nobody can make up for
    bool is_handed_over; // a future has brought the resource, so there is no `act`
    bool is_holding;     // `act` is the take, and any release of its kind meets it
    bool is_asked_again; // of a reply: the next request has been sent
    Act act;             // that would have met it
    Value resource;      // what that releases, or UNBOUND if it was not there yet
} Obligation;

extern const Type obligation_type;

// Fills in the rest, and keeps a copy unless the run has such a one already.
void obligation_add(Machine *machine, const Obligation *obligation, const Event *delivery);
bool obligations_are_open(const Machine *machine);
// Whether `other` gives back to a pool, as it is, the link that was to be closed.
bool spoils_pool(const Machine *machine, const Act *closing, const Act *other);
// Takes in what any task or callback does. What undoes its own change makes up for no other's.
void obligations_note(Machine *machine, const Act *act, bool undoes_own_change);
// Whether two calls release one thing, as `link.close()` and `pool.discard(link)` do.
bool releases_alike(const Machine *machine, const Act *release, Value resource, const Act *other);
void obligations_at_end(Machine *machine, Outcome outcome);

// In obligation_text.c.
void obligation_report(Machine *machine, const Obligation *obligation);
