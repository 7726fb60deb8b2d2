// Gaps in the model: where it cannot work out an expression, the result is unknown.
#pragma once

#include "vm/core/frame.h"
#include "vm/objects/objects.h"

// frame_execute, which raises a gap where that would refuse.
Value execute_forgivingly(Machine *machine, Frame *frame, const Instruction *first);
const Instruction *gap_bridge_over(Machine *machine, Frame *frame);

// The frame's instruction has raised. Gives the instruction to go on from if that was no error of
// the program's, and else NULL.
static inline const Instruction *gap_bridge(Machine *machine, Frame *frame) {
    const Object *exception = object_of(machine, machine->exception);
    return exception->state >= EXCEPTION_OF_GAP ? gap_bridge_over(machine, frame) : NULL;
}
