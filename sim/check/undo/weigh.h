// Whether something that an uncancelled task would have done is owed by a cancelled one. Much that
// a task does next is merely its work, and a false alarm is a fault, so each kind needs its
// evidence.
#pragma once

#include "check/undo/obligations.h"

// What the other counterfactuals say of an undo.
typedef struct Evidence {
    bool follows_error;     // the task comes to it after an error too
    bool comes_on_any_path; // whatever the unknowns that the task tests
    bool is_given_back;     // it closes a link that the cancelled task gives back to a pool
} Evidence;

// Fills in the obligation if it is owed. The machine is as it was at the fork.
bool weigh_undo(Machine *machine, const Undo *undo, Evidence evidence, Obligation *obligation);
// The same for a clean-up that goes through many things whatever error each may raise, and that a
// cancel makes skip the rest. `caught_at` is as in Counterfactual.
bool weigh_round_of_cleanups(const Machine *machine, uint32_t caught_at, Obligation *obligation);
// Whether it cancels a task that the function started, and that is no orphan without that: an
// attribute or a waiting generator holds it, or a shield was around it.
bool stops_own_task(const Machine *machine, const Undo *undo);

// The two halves of weigh_undo, for an undo with a change and for one without.
bool weigh_change(Machine *machine, const Undo *undo, Obligation *obligation);
bool weigh_release(Machine *machine, const Undo *undo, Evidence evidence, Obligation *obligation);
// The part of the second for an event that is set, a waiter that is failed or a status.
bool weigh_telling(Machine *machine, const Undo *undo, Evidence evidence, Obligation *obligation);
