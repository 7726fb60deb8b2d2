// What a program's uncancelled runs put back, a cancelled run must put back.
//
// Take `self.busy = True; await fetch(); self.busy = False`. The first store is a Change, which the
// task keeps. When a cancel is delivered at the await, the run is forked, and the task goes on
// alone three times: as if the await had returned, had raised an error, and had been cancelled. The
// first Counterfactual lowers the flag, which is an Undo, and the last does not. So the real run
// gets an Obligation, which any task or callback may still meet. One that is left at the end is a
// finding.
#pragma once

#include "vm/core/frame.h"

// Adds this check to a loaded machine that has the other hazards' types.
void undo_watch(Machine *machine, bool is_left_alone);
// Giving back a lock never waits, though the exit of one that is unknown seems to.
bool is_leaving_lock(const Machine *machine, const Frame *frame);
void undo_on_delivery(Machine *machine, const Event *event);
